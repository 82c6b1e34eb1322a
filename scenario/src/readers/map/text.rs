//! Maps with a character for each cell.

use townsfolk_runtime::Cell;

use super::{MapFile, Mark};
use crate::Problem;

/// Each line that is not blank, with where it starts.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let start = |line: &str| line.as_ptr() as usize - text.as_ptr() as usize;
    text.split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(move |line| (start(line), line))
}

fn word(line: &str) -> String {
    line.split_whitespace().next().unwrap_or_default().to_lowercase()
}

pub(super) fn is_moving_ai(text: &str) -> bool {
    let mut words = lines(text).take(6).filter(|line| !line.1.contains('=')).map(|line| word(line.1));
    words.next().is_some_and(|first| ["type", "height", "width"].contains(&first.as_str()))
}

/// The format of Sturtevant's benchmarks.
pub(super) fn moving_ai(name: &str, text: &str) -> Result<MapFile, Problem> {
    let mut rows = lines(text);
    let header: Vec<&str> =
        rows.by_ref().map(|line| line.1).take(6).take_while(|line| word(line) != "map").collect();
    let side = |key: &str| {
        let number =
            header.iter().find(|line| word(line) == key).and_then(|line| line.split_whitespace().nth(1));
        number.and_then(|number| number.parse().ok()).ok_or_else(|| {
            Problem::new(format_args!("this map gives no {key}"))
                .help(format_args!("write `{key} 40` above the line `map`"))
        })
    };
    let mut map = MapFile::open(side("width")?, side("height")?)?;
    let (width, height, found) = (map.width, map.height, rows.clone().count());
    if found != height as usize {
        return Err(Problem::new(format_args!("this map has {found} rows, and its height is {height}"))
            .help("use a whole copy, with the line `map` above the rows"));
    }
    for (y, (start, row)) in (0..).zip(rows) {
        if let Some(at) = row.find(|sign: char| !".GS@OTW".contains(sign.to_ascii_uppercase())) {
            let problem = Problem::new("this is no kind of cell")
                .help("open cells are . G S, and blocked ones @ O T W");
            return Err(problem.at(name, text, start + at..start + at + 1));
        }
        if row.len() != width as usize {
            let problem =
                Problem::new(format_args!("this row has {} cells, and the width is {width}", row.len()));
            return Err(problem.help("give every row as many").at(name, text, start..start + row.len()));
        }
        let walls = (0..).zip(row.bytes()).filter(|(_, sign)| b"@OTW".contains(&sign.to_ascii_uppercase()));
        walls.for_each(|(x, _)| map.block(Cell { x, y }));
    }
    Ok(map)
}

/// `#` is a wall, `.` or a space is open, and a letter or digit is open and names its patch.
pub(super) fn grid(text: &str) -> Result<MapFile, Problem> {
    let width = lines(text).next().map_or(0, |row| row.1.chars().count());
    let mut map = MapFile::open(width as u64, lines(text).count() as u64)?;
    let (mut signs, rows) = (Vec::new(), text.trim());
    if let Some(blank) = rows.lines().find(|line| line.trim().is_empty() && line.len() >= width) {
        let start = blank.as_ptr() as usize - text.as_ptr() as usize;
        let problem = Problem::new("this row is all spaces, and may be open ground or no row at all");
        return Err(problem
            .help("write it with . for each cell, or remove it")
            .within(start..start + blank.len()));
    }
    for (start, row) in lines(text) {
        if let Some((at, sign)) =
            row.char_indices().find(|&(_, sign)| !sign.is_alphanumeric() && !"#. ".contains(sign))
        {
            let help = "write # for a wall, . for open ground, and a letter or digit to name a patch";
            return Err(Problem::new(format_args!("a grid cannot have {sign:?}"))
                .help(help)
                .within(start + at..start + at + 1));
        }
        if row.chars().count() != width {
            let problem = Problem::new(format_args!(
                "this row has {} cells, and the first has {width}",
                row.chars().count()
            ));
            return Err(problem
                .help("give every row as many, with . for open ground at its ends")
                .within(start..start + row.len()));
        }
        signs.extend(row.chars());
    }
    map.blocked = signs.iter().map(|&sign| sign == '#').collect();
    for first in 0..signs.len() {
        let sign = signs[first];
        if !sign.is_alphanumeric() {
            continue;
        }
        let start = Cell { x: (first % width) as i32, y: (first / width) as i32 };
        let (mut edge, mut low, mut high) = (vec![start], start, start);
        while let Some(cell @ Cell { x, y }) = edge.pop() {
            if let Some(at) = map.index(cell).filter(|&at| signs[at] == sign) {
                signs[at] = '.';
                (low.x, high.x, high.y) = (low.x.min(x), high.x.max(x), high.y.max(y));
                edge.extend([(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)].map(|(x, y)| Cell { x, y }));
            }
        }
        let corners = [[low.x, low.y], [high.x + 1, high.y + 1]].map(|corner| corner.map(f64::from));
        map.marks.push(Mark { name: sign.into(), class: String::new(), corners, line: Vec::new() });
    }
    Ok(map)
}
