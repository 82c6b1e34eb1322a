//! Maps: Tiled's two formats, Moving AI's, and grids typed as text.

mod shapes;
mod text;
mod tiled;
mod tiles;
mod tmx;

use std::path::Path;

use townsfolk_runtime::{Cell, Map};

use crate::source::LARGEST_TABLE;
use crate::{Problem, Source};

/// Something that a map names: an object of Tiled's, or a patch of one letter in a grid.
#[derive(Clone, Debug)]
pub struct Mark {
    /// Its name, which may be empty.
    pub name: String,
    /// Its class, which may be empty.
    pub class: String,
    /// Its top left and its bottom right, in cells. They are the same for a point.
    pub corners: [[f64; 2]; 2],
    /// Its points in order, if it is a line or a polygon.
    pub line: Vec<[f64; 2]>,
}

/// One map as its file has it.
#[derive(Debug)]
pub struct MapFile {
    /// Its width in cells.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// Where its top left cell is in the editor. Only in an infinite map is that not (0, 0).
    pub origin: [i64; 2],
    /// Each tile layer, with how many tiles it has.
    pub layers: Vec<(String, u64)>,
    /// What it names.
    pub marks: Vec<Mark>,
    /// What is allowed but may not be meant.
    pub notes: Vec<String>,
    /// By row.
    blocked: Vec<bool>,
}

pub(crate) fn check_size(width: u64, height: u64) -> Result<(), Problem> {
    let problem = Problem::new(format_args!("a map of {width} by {height} cells is over the limit"));
    match (width.min(height), width.max(height)) {
        (0, _) => Err(Problem::new("this map has no cells").help("give it a width and a height")),
        (_, long) if long <= Map::MAX_SIDE.into() => Ok(()),
        _ => Err(problem.help(format_args!("use at most {} along each side", Map::MAX_SIDE))),
    }
}

impl MapFile {
    fn open(width: u64, height: u64) -> Result<Self, Problem> {
        check_size(width, height)?;
        let (blocked, (origin, layers, marks, notes)) =
            (vec![false; (width * height) as usize], Default::default());
        Ok(Self { width: width as u32, height: height as u32, origin, layers, marks, notes, blocked })
    }

    /// Whether a text is in one of the formats of a map file.
    pub(crate) fn is_in(text: &str) -> bool {
        text.trim_start().starts_with(['<', '{']) || text::is_moving_ai(text)
    }

    /// Whether the file at `path` is a map, and so no scenario.
    pub fn is_at(path: &Path) -> bool {
        crate::source::read_text(path, LARGEST_TABLE).is_ok_and(|text| Self::is_in(&text))
    }

    /// Reads a map file. Its walls are in the layer `collision` if that is given.
    pub fn read(path: &Path, collision: Option<&str>) -> Result<Self, Problem> {
        let (name, text) = (path.display().to_string(), crate::source::read_text(path, LARGEST_TABLE)?);
        Self::parse(&name, &text, path, collision, &mut Source::text("", ""))
    }

    /// `source` reads the files that the one at `path` refers to.
    pub(crate) fn parse(
        name: &str,
        text: &str,
        path: &Path,
        collision: Option<&str>,
        source: &mut Source,
    ) -> Result<Self, Problem> {
        let read = match text.trim_start().chars().next() {
            Some('<' | '{') => tiled::read(name, text, path, collision, source),
            _ if text::is_moving_ai(text) => text::moving_ai(name, text),
            _ => Err(Problem::new("this is not a map that can be read").help(
                "use Tiled's .tmx or JSON, or a Moving AI .map; a grid can be typed in a scenario's `grid`",
            )),
        };
        let mut map =
            read.map_err(|problem| if problem.has_place() { problem } else { problem.from(name) })?;
        map.notes.iter_mut().for_each(|note| *note = format!("{name} {note}"));
        Ok(map)
    }

    pub(crate) fn typed(grid: &str) -> Result<Self, Problem> {
        text::grid(grid)
    }

    fn index(&self, Cell { x, y }: Cell) -> Option<usize> {
        ((x as u32) < self.width && (y as u32) < self.height)
            .then(|| y as usize * self.width as usize + x as usize)
    }

    fn block(&mut self, cell: Cell) {
        self.index(cell).into_iter().for_each(|at| self.blocked[at] = true);
    }

    /// Whether a cell is a wall, or beyond the edge.
    #[inline]
    pub fn is_blocked(&self, cell: Cell) -> bool {
        self.index(cell).is_none_or(|at| self.blocked[at])
    }

    /// Its walls, ready for routes.
    pub fn walls(&self) -> Map {
        Map::new(self.width, self.height, |cell| self.is_blocked(cell))
    }
}
