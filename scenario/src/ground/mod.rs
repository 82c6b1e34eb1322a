//! The space with its walls and places, and how a scenario's coordinates and names map into it.

mod floors;
mod places;
mod scaling;

pub(crate) use self::scaling::resize;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use townsfolk_agents::{Atlas, Districts};
use townsfolk_runtime::{Cell, Length, Map, Point, Space};

use self::floors::Floor;
use crate::document::{Fault, KeyPath};
use crate::keys::file::File;
use crate::keys::values::Place;
use crate::keys::world::Spot;
use crate::people::People;
use crate::{Mark, Problem, Source};

pub(crate) struct Ground {
    pub space: Space,
    pub map: Option<Arc<Map>>,
    pub atlas: Arc<Atlas>,
    /// For each place, the entry of `[[place]]` that it is from, unless it is a map's own.
    pub entries: Vec<Option<usize>>,
    /// With no map there is one, of the size that the scenario has before scaling.
    floors: Vec<Floor>,
    scale: f64,
    /// All that has a name or a class, by that in lower case. It lies in the first district.
    marks: BTreeMap<String, Vec<Mark>>,
    /// A cell of the main ground: the enclosure that has the most places and starting points, or else the largest.
    open: Cell,
}

impl Mark {
    pub(crate) fn point(at: [f64; 2]) -> Self {
        Self { name: String::new(), class: String::new(), corners: [at; 2], line: Vec::new() }
    }

    pub(crate) fn centre(&self) -> Point {
        let [x, y] = [0, 1].map(|axis| self.corners[0][axis].midpoint(self.corners[1][axis]));
        Point::new(x, y)
    }

    pub(crate) fn is_point(&self) -> bool {
        self.corners[0] == self.corners[1]
    }
}

impl Ground {
    fn open(space: Space, written: [f64; 2], scale: f64) -> Self {
        let (map, atlas, entries, marks, open) = Default::default();
        Self {
            space,
            map,
            atlas,
            entries,
            floors: vec![Floor { name: String::new(), top: 0.0, size: written }],
            scale,
            marks,
            open,
        }
    }

    /// The stand-in for a space when contacts come from a trace.
    pub fn nowhere() -> Self {
        Self::open(Space::new(1.0, 1.0, false), [Length::MAX_UNITS; 2], 0.0)
    }

    /// Reads the maps or settles the size of the space, and scales that and the populations to the key `npcs`.
    pub fn fit(
        file: &mut File,
        people: &mut People,
        source: &mut Source,
        notes: &mut Vec<String>,
    ) -> Result<Self, Fault> {
        let (before, written) =
            (people.size(), file.space.size.map_or_else(|| scaling::roomy(file, people), |size| size.get()));
        file.npcs.map_or(Ok(()), |npcs| scaling::resize(people, npcs.0))?;
        let (mut ground, districts) = match floors::lay(file, people.size(), source, notes)? {
            Some(walled) => walled,
            None => (
                Self::scaled_to(
                    file,
                    written,
                    file.npcs.map_or(1.0, |npcs| (f64::from(npcs.0) / before as f64).sqrt()),
                )?,
                Districts::default(),
            ),
        };
        ground.chart(file, districts)?;
        ground.settle(people);
        let is_cut_off = |place: &&townsfolk_agents::Place| {
            let is_reachable = |cell: Cell| ground.is_reachable(cell.centre());
            ground.map.as_ref().is_some_and(|map| {
                map.nearest(place.centre.cell(), place.shape.radius().min(64.0) as i32, is_reachable)
                    .is_none()
            })
        };
        let cut_off = ground.atlas.places.iter().find(is_cut_off);
        notes.extend(cut_off.map(|place| {
            format!("walls part the place `{}` from the main ground, so few can reach it", place.name)
        }));
        Ok(ground)
    }

    fn scaled_to(file: &File, written: [f64; 2], scale: f64) -> Result<Self, Fault> {
        let ([width, height], radius) = (written.map(|side| side * scale), file.space.contact_radius.0);
        let culprit = KeyPath::of(if file.npcs.is_some() { "npcs" } else { "space.size" });
        if width.max(height) > Length::MAX_UNITS {
            let message = format!(
                "the space would be {width:.0} by {height:.0}, over the limit of {}",
                Length::MAX_UNITS
            );
            return Err(culprit.refuse(message, "use fewer agents, or a larger unit of length"));
        }
        let space = Space::new(width, height, file.space.wrap);
        if !space.fits(Length::new(radius)) {
            let message = format!(
                "a wrapped space of {width:.2} by {height:.2} is too small for a contact radius of {radius}"
            );
            return Err(culprit.refuse(message, "make each side over twice the radius"));
        }
        Ok(Self::open(space, written, scale))
    }

    /// A village may be smaller than the wilds outside its wall, so what the scenario names decides.
    fn settle(&mut self, people: &People) {
        let Some(map) = &self.map else { return };
        let profiles = people.listed().chain(people.generated.iter().map(|many| &many.profile));
        let starts = profiles.filter_map(|profile| self.points(profile.person.at.as_ref()?).ok()).flatten();
        let mut votes = BTreeMap::new();
        for cell in starts.chain(self.atlas.places.iter().map(|place| place.centre)).map(Point::cell) {
            map.enclosure(cell)
                .into_iter()
                .for_each(|enclosure| votes.entry(enclosure).or_insert((0, cell)).0 += 1);
        }
        let most = votes
            .into_iter()
            .max_by_key(|&(enclosure, (count, _))| (count, map.enclosure_sizes()[enclosure as usize]));
        self.open = most.map_or(self.open, |(_, (_, cell))| cell);
    }

    fn name(&mut self, names: [&str; 2], mark: &Mark) {
        let mut names = Vec::from(names.map(|name| name.trim().to_owned()));
        names.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
        for name in names.into_iter().filter(|name| !name.is_empty()) {
            self.marks.entry(key(&name)).or_default().push(mark.clone());
        }
    }

    /// Where the scenario's coordinates are in the space, on the map of this name.
    pub fn locate(&self, place: Place, map: Option<&str>) -> Result<[f64; 2], Problem> {
        let floor = map.map_or(Ok(&self.floors[0]), |name| {
            let names =
                || self.floors.iter().map(|floor| floor.name.as_str()).filter(|name| !name.is_empty());
            self.floors
                .iter()
                .find(|floor| floor.name == name)
                .ok_or_else(|| Problem::unknown("map", name, names()))
        })?;
        let ([x, y], [width, height]) = (place.get(), floor.size);
        if x > width || y > height {
            return Err(Problem::new(format_args!(
                "[{x}, {y}] is outside the space, which is {width} by {height}"
            ))
            .help(if self.map.is_some() {
                "move it inside"
            } else {
                "move it inside, or enlarge `space.size`"
            }));
        }
        Ok([x * self.scale, floor.top + y * self.scale])
    }

    /// All that a spot stands for, in the first district. There is at least one.
    pub fn find(&self, spot: &Spot) -> Result<Cow<'_, [Mark]>, Problem> {
        match spot {
            Spot::At(place, map) => {
                // On a map, whole numbers name a cell.
                let middle =
                    |along: f64| if self.map.is_some() && along.fract() == 0.0 { along + 0.5 } else { along };
                Ok(vec![Mark::point(self.locate(*place, map.as_deref())?.map(middle))].into())
            }
            Spot::Named(name) => {
                let found = self.marks.get(&key(name)).map(|marks| marks.as_slice().into());
                found.ok_or_else(|| {
                    Problem::unknown(
                        "place, or object of a map,",
                        name,
                        self.marks.keys().map(String::as_str),
                    )
                })
            }
        }
    }

    /// A point of a mark that is in no wall: its centre, or else the nearest open cell within it.
    pub fn footing(&self, mark: &Mark) -> Result<Point, Problem> {
        let (centre, [from, to]) = (mark.centre(), mark.corners);
        let Some(map) = self.map.as_ref().filter(|map| !map.is_open(centre.cell())) else {
            return Ok(centre);
        };
        let reach = ((to[0] - from[0]).max(to[1] - from[1]) / 2.0).ceil().min(Map::MAX_SIDE.into());
        map.nearest(centre.cell(), reach as i32, |_| true).map(Cell::centre).ok_or_else(|| {
            let top = self.floors[map.floor(centre)].top as i32;
            let own = |cell: Cell| format!("[{}, {}]", cell.x, cell.y - top);
            let open = map.nearest(centre.cell(), 64, |cell| map.floor(cell.centre()) == map.floor(centre));
            Problem::new(format_args!("{} is in a wall", own(centre.cell()))).help(
                open.map_or("move it to open ground".into(), |open| {
                    format!("the nearest open cell is {}", own(open))
                }),
            )
        })
    }

    /// A point in each thing that a spot stands for, in the first district.
    pub fn points(&self, spot: &Spot) -> Result<Vec<Point>, Problem> {
        self.find(spot)?.iter().map(|mark| self.footing(mark)).collect()
    }

    /// The one point of a spot, in the middle district.
    pub fn point(&self, spot: &Spot, path: &KeyPath) -> Result<Point, Fault> {
        let districts = &self.atlas.districts;
        let middle = districts.across[1] / 2 * districts.across[0] + districts.across[0] / 2;
        Ok(districts.copy(self.points(spot).map_err(|problem| path.blame(problem))?[0], middle))
    }

    /// The corners of the first district, on its first map.
    pub fn whole(&self) -> [[f64; 2]; 2] {
        [[0.0; 2], if self.map.is_some() { self.floors[0].size } else { self.space.size() }]
    }

    /// `at`, or else the nearest cell to it from which there is a way to `with`, or to the main ground.
    pub fn reachable(&self, at: Point, with: Option<Point>) -> Point {
        let Some(map) = &self.map else { return at };
        // Nothing joins a wall, so a search for what does would cross the whole map.
        let anchor = with.map(Point::cell).filter(|&cell| map.is_open(cell)).unwrap_or(self.open);
        let is_joined = |cell: Cell| map.joins(cell, anchor).is_ok();
        let moved = (!is_joined(at.cell())).then(|| map.nearest(at.cell(), Map::MAX_SIDE as i32, is_joined));
        moved.flatten().map_or(at, Cell::centre)
    }

    /// Whether a point is open, and joined to the main ground.
    pub fn is_reachable(&self, at: Point) -> bool {
        self.map.as_ref().is_none_or(|map| map.joins(at.cell(), self.open).is_ok())
    }
}

/// Names match in any letter case, but for the single letters of a grid.
fn key(name: &str) -> String {
    if name.chars().count() == 1 { name.to_owned() } else { name.to_lowercase() }
}
