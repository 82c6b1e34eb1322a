//! The commands for maps: `route`, and `check` of a map file.

use std::path::Path;

use serde_json::json;
use townsfolk_runtime::{Cell, Impasse, Map};
use townsfolk_scenario::{MapFile, Problem};

use super::Failure;
use super::answer;
use super::authoring::table;

fn read(file: &Path, collision: Option<&str>) -> Result<MapFile, Problem> {
    MapFile::read(file, collision).inspect(|map| super::warn_of(&map.notes))
}

pub(super) fn check(file: &Path, collision: Option<&str>, json: bool) -> Result<(), Failure> {
    let map = read(file, collision)?;
    let (MapFile { width, height, origin, .. }, walls) = (&map, map.walls());
    let (blocked, enclosures) = (walls.blocked(), walls.enclosure_sizes());
    let largest = enclosures.iter().max().unwrap_or(&0);
    let names =
        map.marks.iter().flat_map(|mark| [mark.name.as_str(), &mark.class]).filter(|name| !name.is_empty());
    let names = Vec::from_iter(names.collect::<std::collections::BTreeSet<_>>());
    let value = json!({
        "width": width,
        "height": height,
        "blocked": blocked,
        "origin": origin,
        "regions": enclosures.len(),
        "largest_region": largest,
        "layers": map.layers.iter().map(|(name, tiles)| json!({ "name": name, "tiles": tiles })).collect::<Vec<_>>(),
        "objects": map.marks.len(),
        "names": names,
        "warnings": map.notes,
    });
    let lines = [
        ("size", format!("{width} by {height} cells, {blocked} of them blocked")),
        (
            "origin",
            if *origin == [0; 2] {
                String::new()
            } else {
                format!("cell 0,0 is the editor's {},{}", origin[0], origin[1])
            },
        ),
        ("open", format!("{} regions, the largest of {largest} cells", enclosures.len())),
        ("layers", map.layers.iter().map(|layer| layer.0.as_str()).collect::<Vec<_>>().join(", ")),
        ("names", names.join(", ")),
    ];
    answer(json, &value, format!("{} is sound.\n{}", file.display(), table(&lines)))
}

fn check_end(map: &Map, cell: Cell) -> Result<(), Problem> {
    let ([width, height], Cell { x, y }) = (map.size(), cell);
    if x as u32 >= width || y as u32 >= height {
        return Err(Problem::new(format_args!("{x},{y} is outside the map, which is {width} by {height}"))
            .help("cells count from 0,0 at the top left"));
    }
    let open = map.nearest(cell, 64, |_| true);
    let help = open.map_or("choose an open cell".into(), |open| {
        format!("the nearest open cell is {},{}", open.x, open.y)
    });
    if map.is_open(cell) {
        Ok(())
    } else {
        Err(Problem::new(format_args!("{x},{y} is in a wall")).help(help))
    }
}

pub(super) fn route(
    file: &Path,
    [from, to]: [Cell; 2],
    collision: Option<&str>,
    json: bool,
) -> Result<(), Failure> {
    let (map, blame) = (read(file, collision)?.walls(), |problem: Problem| problem.from(file.display()));
    check_end(&map, from).and(check_end(&map, to)).map_err(blame)?;
    let route = map.route(from, to).map_err(|_: Impasse| {
        let problem = Problem::new(format_args!(
            "there is no route from {},{} to {},{}: walls part them",
            from.x, from.y, to.x, to.y
        ));
        blame(problem.help("`check` counts the map's open regions"))
    })?;
    let cells: Vec<[i32; 2]> = route.cells().map(|cell| [cell.x, cell.y]).collect();
    let words: Vec<String> = cells.iter().map(|[x, y]| format!("{x},{y}")).collect();
    let text = format!("length {:.4}, through {} cells\n{}\n", route.length(), cells.len(), words.join(" "));
    answer(json, &json!({ "length": route.length(), "cells": cells }), &text)
}
