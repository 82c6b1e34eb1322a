//! Walls: which cells are blocked, what can be seen from where, and the routes around them.

mod bits;
mod doors;
mod enclosures;
mod search;
mod sight;

use std::sync::Arc;

use quick_cache::sync::Cache;
use serde::{Deserialize, Serialize};

use self::bits::Bits;
use self::doors::Doors;
use self::enclosures::Enclosures;
use self::search::Manner;
use crate::point::GRAINS;
use crate::{Point, Space};

/// How many routes are kept for reuse.
const CACHED: usize = 1 << 16;
/// A route between cells nearer than this is found faster than it is looked up.
const SHORT: i64 = 48;
/// A body that sets out for a cell further than this takes a nearly shortest route.
const FAR: i64 = 256;

/// A square of one unit. Cell (0, 0) is at the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cell {
    /// Its column.
    pub x: i32,
    /// Its row.
    pub y: i32,
}

impl Cell {
    /// Its middle.
    pub fn centre(self) -> Point {
        Point::new(f64::from(self.x) + 0.5, f64::from(self.y) + 0.5)
    }

    /// The point of it that is nearest to `at`.
    pub(crate) fn clamp_point(self, at: Point) -> Point {
        let within =
            |along: i32, cell: i32| along.clamp(cell * GRAINS as i32, (cell + 1) * GRAINS as i32 - 1);
        Point { x: within(at.x, self.x), y: within(at.y, self.y) }
    }

    fn gap_squared(self, other: Self) -> i64 {
        i64::from(self.x - other.x).pow(2) + i64::from(self.y - other.y).pow(2)
    }
}

impl Point {
    /// The cell that holds it. A cell holds its top and left edges.
    #[inline]
    pub fn cell(self) -> Cell {
        Cell { x: self.x.div_euclid(GRAINS as i32), y: self.y.div_euclid(GRAINS as i32) }
    }
}

/// Why there is no way to a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Impasse {
    /// One end is in a wall.
    InWall,
    /// Walls part the two ends.
    CutOff,
}

impl Impasse {
    /// The reason in words.
    pub fn reason(self) -> &'static str {
        match self {
            Self::InWall => "the goal is in a wall",
            Self::CutOff => "no way leads there",
        }
    }
}

/// A shortest walk on one floor, by steps in eight directions that cut no corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Route {
    /// Both ends, and cells between them, each straight or diagonal from the last.
    turns: Arc<[Cell]>,
}

impl Route {
    /// Every cell of it, with both ends.
    pub fn cells(&self) -> impl Iterator<Item = Cell> {
        let leg = |&[from, to]: &[Cell; 2]| {
            let (dx, dy) = (to.x - from.x, to.y - from.y);
            (1..=dx.abs().max(dy.abs()))
                .map(move |n| Cell { x: from.x + n * dx.signum(), y: from.y + n * dy.signum() })
        };
        self.turns.first().copied().into_iter().chain(self.turns.array_windows().flat_map(leg))
    }

    /// Its length, with √2 for a diagonal step.
    pub fn length(&self) -> f64 {
        self.turns.array_windows().map(|&[from, to]| (from.gap_squared(to) as f64).sqrt()).sum()
    }
}

/// A grid of open and blocked cells. All beyond its edge is blocked.
///
/// It may be cut into **floors**, which lie one below another with a blocked row between them. Only
/// doors lead from one to the next.
pub struct Map {
    rows: Bits,
    /// The same with x and y swapped, so that a column is scanned as fast as a row.
    columns: Bits,
    enclosures: Enclosures,
    doors: Doors,
    /// The first row of each floor but the first.
    floors: Vec<i32>,
    /// A route depends on its key alone, so what this holds changes nothing but speed.
    routes: Cache<([Cell; 2], Manner), Route>,
}

impl std::fmt::Debug for Map {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Map({:?})", self.size())
    }
}

impl Map {
    /// The most cells along either side.
    pub const MAX_SIDE: u32 = 16_384;

    /// A map of one floor.
    ///
    /// # Panics
    /// If a side is over [`Map::MAX_SIDE`].
    pub fn new(width: u32, height: u32, is_blocked: impl Fn(Cell) -> bool) -> Self {
        assert!(width.max(height) <= Self::MAX_SIDE, "this map is too large");
        let rows = Bits::new(width as i32, height as i32, |x, y| !is_blocked(Cell { x, y }));
        let (columns, enclosures) = (rows.transposed(), Enclosures::new(&rows));
        Self {
            rows,
            columns,
            enclosures,
            doors: Doors::default(),
            floors: Vec::new(),
            routes: Cache::new(CACHED),
        }
    }

    /// The same, with a floor that starts at each of these rows, in order.
    pub fn with_floors(self, floors: Vec<i32>) -> Self {
        Self { floors, ..self }
    }

    /// The same, with doors. One who steps into either cell of a door on its way comes out at the other.
    pub fn with_doors(self, doors: &[[Cell; 2]]) -> Self {
        Self { doors: Doors::new(doors, &self.enclosures), ..self }
    }

    /// Width and height in cells.
    pub fn size(&self) -> [u32; 2] {
        [self.rows.width as u32, self.rows.height as u32]
    }

    /// The space that it covers.
    pub fn space(&self) -> Space {
        Space::new(self.rows.width.into(), self.rows.height.into(), false)
    }

    /// Whether a cell can be walked on and seen through.
    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.rows.get(cell.x, cell.y)
    }

    /// How many cells are blocked.
    pub fn blocked(&self) -> u64 {
        self.rows.width as u64 * self.rows.height as u64 - self.enclosure_sizes().iter().sum::<u64>()
    }

    /// The number of cells in each set of open cells that walls part from the rest.
    pub fn enclosure_sizes(&self) -> &[u64] {
        &self.enclosures.sizes
    }

    /// The number of the enclosure that holds a cell, if that is open.
    pub fn enclosure(&self, cell: Cell) -> Option<u32> {
        self.is_open(cell).then(|| self.enclosures.of(cell))
    }

    /// The number of the floor that holds a point.
    pub fn floor(&self, at: Point) -> usize {
        self.floors.partition_point(|&top| top <= at.cell().y)
    }

    /// Whether any walk, through doors if need be, joins two cells.
    pub fn joins(&self, from: Cell, to: Cell) -> Result<(), Impasse> {
        self.leg(from, to).map(drop)
    }

    pub(crate) fn has_doors(&self) -> bool {
        !self.doors.is_empty()
    }

    /// Where a walk should go first: to its goal, or else to a door, which is given with its far side.
    pub(crate) fn leg(&self, from: Cell, to: Cell) -> Result<(Cell, Option<Cell>), Impasse> {
        let (here, there) = self.enclosure(from).zip(self.enclosure(to)).ok_or(Impasse::InWall)?;
        if here == there {
            return Ok((to, None));
        }
        self.doors.toward(from, here, there).map(|[near, far]| (near, Some(far))).ok_or(Impasse::CutOff)
    }

    /// A shortest route that uses no door.
    pub fn route(&self, from: Cell, to: Cell) -> Result<Route, Impasse> {
        self.variant(from, to, Manner::default())
    }

    fn variant(&self, from: Cell, to: Cell, manner: Manner) -> Result<Route, Impasse> {
        if self.leg(from, to)?.1.is_some() {
            return Err(Impasse::CutOff);
        }
        let find = || {
            let turns = search::search(self, from, to, manner).ok_or(Impasse::CutOff)?;
            Ok(Route { turns: turns.into() })
        };
        if from.gap_squared(to) < SHORT * SHORT {
            find()
        } else {
            self.routes.get_or_insert_with(&([from, to], manner), find)
        }
    }

    /// Empties the cache of routes.
    pub fn forget_routes(&self) {
        self.routes.clear();
    }

    /// The points that a body walks through on its way, the last first, and not its goal.
    ///
    /// Its `lot` picks one of four equally short routes: found from either end, with ties broken either
    /// way. Each keeps to the right in a lane of its own, so those who meet pass each other.
    pub(crate) fn waypoints(&self, from: Cell, to: Cell, lot: u32) -> Result<Vec<Point>, Impasse> {
        let _span = tracing::trace_span!("route").entered();
        let (end, beyond) = self.leg(from, to)?;
        let manner = Manner { is_mirrored: lot & 2 == 0, is_hasty: from.gap_squared(end) > FAR * FAR };
        let turns: Vec<Cell> = match lot % 2 {
            0 => self.variant(from, end, manner)?.turns.iter().rev().copied().collect(),
            _ => self.variant(end, from, manner)?.turns.to_vec(),
        };
        let lane = (GRAINS * (0.1 + 0.25 * f64::from(lot) / f64::from(u32::MAX))) as i32;
        let aside = |&[turn, before]: &[Cell; 2]| {
            let Point { x, y } = turn.centre();
            Point { x: x - lane * (turn.y - before.y).signum(), y: y + lane * (turn.x - before.x).signum() }
        };
        Ok(beyond.map(|_| end.centre()).into_iter().chain(turns.array_windows().skip(1).map(aside)).collect())
    }

    /// The cell that passes `wanted` in the smallest square around `near`, if any does within `reach`.
    pub fn nearest(&self, near: Cell, reach: i32, wanted: impl Fn(Cell) -> bool) -> Option<Cell> {
        (0..=reach).find_map(|ring| {
            let sides = (-ring..=ring).flat_map(|n| [(n, -ring), (n, ring), (-ring, n), (ring, n)]);
            let cells = sides.map(|(dx, dy)| Cell { x: near.x + dx, y: near.y + dy });
            cells.filter(|&cell| self.is_open(cell) && wanted(cell)).min_by_key(|cell| cell.gap_squared(near))
        })
    }
}
