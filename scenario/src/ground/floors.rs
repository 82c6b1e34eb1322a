//! Lays a scenario's maps in one space, one below another, or its one map side by side as districts.

use std::path::PathBuf;

use townsfolk_agents::Districts;
use townsfolk_runtime::{Cell, Map};

use super::Ground;
use crate::document::{Fault, KeyPath};
use crate::keys::file::File;
use crate::readers::map::check_size;
use crate::{MapFile, Problem, Source};

/// The most doors. Each walk between enclosures goes through their list.
const MOST_DOORS: usize = 4096;

pub(super) struct Floor {
    pub name: String,
    pub top: f64,
    pub size: [f64; 2],
}

type Keys<'a> = (Option<&'a mut String>, Option<&'a String>, Option<&'a str>);

/// `path` is the table that has the keys, and `key` the one that names a file there.
fn read(
    (file, grid, collision): Keys<'_>,
    path: &KeyPath,
    key: &str,
    source: &mut Source,
) -> Result<MapFile, Fault> {
    match (file, grid) {
        (Some(file), None) => source
            .table(file)
            .and_then(|(name, text)| MapFile::parse(&name, &text, &PathBuf::from(&*file), collision, source))
            .map_err(|problem| path.join(key).blame(problem)),
        (None, Some(grid)) => MapFile::typed(grid).map_err(|problem| path.join("grid").blame(problem)),
        _ => Err(path.refuse(format_args!("a map needs either `{key}` or `grid`"), "give one of them")),
    }
}

fn read_all(file: &mut File, source: &mut Source) -> Result<Vec<(String, MapFile)>, Fault> {
    let (space, mut maps) = (&mut file.space, Vec::new());
    if space.map.is_some() || space.grid.is_some() {
        let keys = (space.map.as_mut(), space.grid.as_ref(), space.collision.as_deref());
        maps.push((String::new(), read(keys, &KeyPath::of("space"), "map", source)?));
    }
    for (name, own) in &mut file.map {
        let keys = (own.file.as_mut(), own.grid.as_ref(), own.collision.as_deref());
        maps.push((name.clone(), read(keys, &KeyPath::of("map").join(name), "file", source)?));
    }
    Ok(maps)
}

fn check_keys(file: &File, maps: usize) -> Result<(), Fault> {
    let (space, is_walled) = (&file.space, maps > 0);
    let refusals = [
        ("space.size", is_walled && space.size.is_some(), "a map has its own size"),
        ("space.wrap", is_walled && space.wrap, "a map cannot wrap"),
        (
            "space.streets",
            is_walled && space.streets.is_some(),
            "on a map the streets are what its walls leave",
        ),
        ("junction", is_walled && !file.junction.is_empty(), "on a map the streets are what its walls leave"),
        (
            "space.collision",
            space.map.is_none() && space.collision.is_some(),
            "there is no `space.map` to have this layer",
        ),
        ("door", !is_walled && !file.door.is_empty(), "doors need a map"),
        (
            "space.district",
            space.district.is_some() && (maps != 1 || !file.door.is_empty()),
            "districts are copies of one map, with no doors",
        ),
    ];
    refusals
        .into_iter()
        .find(|refusal| refusal.1)
        .map_or(Ok(()), |(key, _, why)| Err(KeyPath::of(key).refuse(why, "remove this")))
}

/// The ground of a scenario that has maps, for this many agents.
pub(super) fn lay(
    file: &mut File,
    agents: u64,
    source: &mut Source,
    notes: &mut Vec<String>,
) -> Result<Option<(Ground, Districts)>, Fault> {
    let maps = read_all(file, source)?;
    check_keys(file, maps.len())?;
    let Some(width) = maps.iter().map(|map| map.1.width).max() else { return Ok(None) };
    let rows: Vec<(&MapFile, i32)> =
        maps.iter().flat_map(|(_, map)| (0..=map.height as i32).map(move |y| (map, y))).collect();
    let height = rows.len() as u32 - 1;
    let count = file.space.district.map_or(1.0, |each| (agents as f64 / f64::from(each.0)).max(1.0));
    let columns = count.sqrt().round();
    let across = [columns as u32, (count / columns).round() as u32];
    let [whole_width, whole_height] =
        [u64::from(width) * u64::from(across[0]), u64::from(height) * u64::from(across[1])];
    check_size(whole_width, whole_height)
        .map_err(|problem| KeyPath::of(if count > 1.0 { "space.district" } else { "map" }).blame(problem))?;
    let columns: Vec<i32> = (0..width as i32).cycle().take(whole_width as usize).collect();
    let lines: Vec<_> = rows[..height as usize].iter().cycle().take(whole_height as usize).collect();
    let is_blocked = |cell: Cell| {
        let &(map, y) = lines[cell.y as usize];
        map.is_blocked(Cell { x: columns[cell.x as usize], y })
    };
    let tops = || (0..).zip(&rows).filter(|(_, row)| row.1 == 0).map(|(top, _)| top);
    let map =
        Map::new(whole_width as u32, whole_height as u32, is_blocked).with_floors(tops().skip(1).collect());

    let mut ground = Ground::open(
        townsfolk_runtime::Space::new(whole_width as f64, whole_height as f64, false),
        [0.0; 2],
        1.0,
    );
    ground.floors.clear();
    for ((name, own), top) in maps.iter().zip(tops().map(f64::from)) {
        notes.extend_from_slice(&own.notes);
        ground.floors.push(Floor { name: name.clone(), top, size: [own.width, own.height].map(f64::from) });
        for mut mark in own.marks.iter().cloned() {
            mark.corners.iter_mut().chain(&mut mark.line).for_each(|at| at[1] += top);
            ground.name([&mark.name, &mark.class], &mark);
        }
    }
    ground.map = Some(map.into());
    ground.hang_doors(file)?;
    Ok(Some((ground, Districts { across, size: [width, height].map(f64::from) })))
}

impl Ground {
    fn hang_doors(&mut self, file: &File) -> Result<(), Fault> {
        if file.door.len() > MOST_DOORS {
            return Err(
                KeyPath::of("door").refuse(format_args!("there are over {MOST_DOORS} doors"), "remove some")
            );
        }
        let mut doors = Vec::new();
        for (at, door) in file.door.iter().enumerate() {
            let path = KeyPath::of("door").join(at).join("between");
            let side = |side: usize| {
                self.points(&door.between[side]).map_err(|problem| path.join(side).blame(problem))
            };
            let mut ends = [side(0)?, side(1)?].concat();
            // One name may mark both ends.
            ends = ends
                .iter()
                .enumerate()
                .filter(|&(at, end)| !ends[..at.min(3)].contains(end))
                .map(|end| *end.1)
                .collect();
            let &[one, other] = &ends[..] else {
                return Err(path.refuse(
                    format_args!("a door has two ends, and this has {}", ends.len()),
                    "name two different spots",
                ));
            };
            doors.push([one.cell(), other.cell()]);
        }
        let Some(map) = self.map.take().and_then(std::sync::Arc::into_inner) else { return Ok(()) };
        let (sizes, [width, height]) = (map.enclosure_sizes(), self.floors[0].size.map(|side| side as i32));
        let cells = (0..height).flat_map(|y| (0..width).map(move |x| Cell { x, y }));
        let largest = cells.filter_map(|cell| Some((sizes[map.enclosure(cell)? as usize], cell))).max();
        self.open = largest
            .ok_or_else(|| {
                Problem::new("every cell of the map is a wall").help("check which layer has the walls")
            })?
            .1;
        self.map = Some(map.with_doors(&doors).into());
        Ok(())
    }
}
