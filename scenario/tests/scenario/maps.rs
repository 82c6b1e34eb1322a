//! Maps in each format and encoding, and living on them.

use std::io::Write;

use base64::Engine;
use townsfolk_runtime::{Cell, Contact};
use townsfolk_scenario::{Kinds, MapFile, Scenario, Source};

use crate::desk::*;
use crate::doings::*;

const WALLS: [&str; 3] = ["#..#", ".##.", "...#"];
/// Flipped tiles block too.
const TILES: [u32; 12] = [1, 0, 0, 0x8000_0002, 0, 7, 0x2000_0001, 0, 0, 0, 0, 3];

fn read(files: &[(&str, &str)], collision: Option<&str>) -> Result<MapFile, String> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    MapFile::read(&folder.path().join(files[0].0), collision).map_err(|problem| problem.to_string())
}

fn picture(map: &MapFile) -> Vec<String> {
    let sign = |x: u32, y: u32| if map.is_blocked(Cell { x: x as i32, y: y as i32 }) { '#' } else { '.' };
    (0..map.height).map(|y| (0..map.width).map(|x| sign(x, y)).collect()).collect()
}

fn tmx(size: [u32; 2], inside: &str) -> String {
    let [width, height] = size;
    format!(
        r#"<?xml version="1.0"?><map orientation="orthogonal" width="{width}" height="{height}" tilewidth="10" tileheight="10">{inside}</map>"#
    )
}

fn packed(compression: &str) -> String {
    let bytes = TILES.map(u32::to_le_bytes).concat();
    let (mut zlib, mut gzip) = (
        flate2::write::ZlibEncoder::new(Vec::new(), Default::default()),
        flate2::write::GzEncoder::new(Vec::new(), Default::default()),
    );
    zlib.write_all(&bytes).and(gzip.write_all(&bytes)).unwrap();
    base64::engine::general_purpose::STANDARD.encode(match compression {
        "zlib" => zlib.finish().unwrap(),
        "gzip" => gzip.finish().unwrap(),
        "zstd" => zstd::encode_all(&bytes[..], 0).unwrap(),
        _ => bytes,
    })
}

#[test]
fn every_format_and_encoding_gives_the_same_walls() {
    let csv = TILES.map(|tile| tile.to_string()).join(",\n");
    let layer = |data: String| {
        tmx([4, 3], &format!(r#"<group name="g"><layer name="COLLISIONS">{data}</layer></group>"#))
    };
    let json = |layer: String| {
        format!(
            r#"{{"width":4,"height":3,"tilewidth":10,"tileheight":10,"layers":[{{"name":"Collision",{layer}}}]}}"#
        )
    };
    let mut files = vec![
        "type octile\r\nheight 3\r\nwidth 4\r\nmap\r\n@.GT\r\nSOW.\r\n...@\r\n\r\n".to_owned(),
        layer(format!(r#"<data encoding="csv">{csv}</data>"#)),
        layer(format!(
            "<data>{}</data>",
            TILES
                .map(|tile| if tile == 0 { "<tile/>".into() } else { format!(r#"<tile gid="{tile}"/>"#) })
                .concat()
        )),
        layer(format!(
            r#"<data encoding="csv"><chunk x="-4" y="8" width="4" height="3">{csv}</chunk></data>"#
        )),
        json(format!(r#""data":[{csv}]"#)),
        json(format!(r#""chunks":[{{"x":-4,"y":8,"width":4,"height":3,"data":[{csv}]}}]"#)),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = packed(compression);
        files.push(layer(format!(
            "<data encoding=\"base64\" compression=\"{compression}\">\n {data}\n</data>"
        )));
        files.push(json(format!(r#""encoding":"base64","compression":"{compression}","data":"{data}""#)));
    }
    for text in files {
        assert_eq!(
            picture(&read(&[("m", &text)], None).unwrap_or_else(|error| panic!("{error}"))),
            WALLS,
            "{text}"
        );
    }
    let typed = load("[space]\ngrid = '''\n  #.a#\n  .##.\n  ...#\n'''");
    let map = typed.town().map().unwrap();
    assert!((0..12).all(|at| map.is_open(Cell { x: at % 4, y: at / 4 }) == (TILES[at as usize] == 0)));
}

#[test]
fn objects_block_the_cells_that_they_cover() {
    for (object, expected) in [
        (r#"<object x="10" y="0" width="20" height="20"/>"#, [".##.", ".##.", "....", "...."]),
        (r#"<object x="30" y="0" width="30" height="10" rotation="90"/>"#, ["..#.", "..#.", "..#.", "...."]),
        (
            r#"<object x="0" y="0" width="40" height="40"><ellipse/></object>"#,
            [".##.", "####", "####", ".##."],
        ),
        (
            r#"<object x="0" y="0"><polygon points="0,0 42,0 0,42"/></object>"#,
            ["####", "###.", "##..", "#..."],
        ),
        (
            r#"<object x="5" y="5"><polyline points="0,0 30,0 30,20"/></object>"#,
            ["####", "...#", "...#", "...."],
        ),
        (r#"<object x="0" y="21" width="30" height="2"/>"#, ["....", "....", "###.", "...."]),
        (r#"<object gid="1" x="0" y="20" width="10" height="10"/>"#, ["....", "#...", "....", "...."]),
        (r#"<object template="t.tx" x="20" y="20"/>"#, ["....", "....", "..##", "...."]),
    ] {
        let map = tmx([4, 4], &format!(r#"<objectgroup name="Walls">{object}</objectgroup>"#));
        let template = r#"<template><object width="20" height="10"/></template>"#;
        assert_eq!(
            picture(&read(&[("m.tmx", &map), ("t.tx", template)], Some("walls")).unwrap()),
            expected,
            "{object}"
        );
    }
}

#[test]
fn a_map_that_cannot_be_used_gets_a_message_that_names_the_cause() {
    let plain = tmx([4, 3], r#"<objectgroup name="Walls"/>"#);
    let layer = |data: &str| {
        tmx([4, 3], &format!(r#"<layer name="collision"><data encoding="csv">{data}</data></layer>"#))
    };
    for (text, expected) in [
        (
            tmx([4, 3], r#"<tileset firstgid="1" source="stone set.tsx"/>"#),
            "the tileset `stone set.tsx` is missing",
        ),
        (plain.replace("orthogonal", "isometric"), "this map is isometric"),
        (tmx([20_000, 20_000], ""), "20000 by 20000 cells is over the limit"),
        (layer("1,0"), "the layer `collision`: it does not have the 12 tiles"),
        (plain[..plain.len() - 9].to_owned(), "not Tiled's XML"),
        ("<map>".repeat(100_000), "nested over 64 deep"),
        ("{\"width\": 4,\n oops".into(), "m:2"),
        ("type octile\nheight 2\nwidth 3\nmap\n...\n..\n".into(), "m:6"),
        ("type octile\nheight 2\nwidth 3\nmap\n...\n".into(), "has 1 rows"),
        ("type octile\nheight 99999999\nwidth 3\nmap\n".into(), "over the limit"),
    ] {
        let message = read(&[("m", &text)], None).unwrap_err();
        assert!(
            message.contains(expected) && message.contains("help: "),
            "`{expected}` is not in:\n{message}"
        );
    }
    assert!(read(&[("m", &plain)], None).unwrap().notes[0].contains("no layer named `collision`"));
    assert!(read(&[("m", &plain)], Some("Wals")).unwrap_err().contains("did you mean `Walls`"));
    for (entry, expected) in [
        ("[[npc]]\nat = [1, 0]", &["[1, 0] is in a wall", "s.toml:4", "nearest open cell is"][..]),
        ("[[event]]\nat = [1, 0]", &["in a wall"]),
        ("[[npc]]\npatrol = [[0, 0], [2, 0]]", &["no way leads"]),
        ("[[npc]]\nat = 'tavern'", &["`tavern`"]),
        ("[[door]]\nbetween = [[0, 0], [0, 0]]", &["a door has two ends"]),
        ("wrap = true", &["cannot wrap"]),
    ] {
        assert_refused(try_load(&format!("[space]\ngrid = '.#.'\n{entry}"), &[]), expected);
    }
    assert_refused(try_load("[space]\ngrid = '''\n...\n..\n'''", &[]), &["this row has 2 cells", "s.toml:4"]);
}

#[test]
fn a_maps_objects_are_places_spawn_points_and_patrols_and_a_checkpoint_carries_it() {
    let objects = r#"<tileset firstgid="1" source="./s.tsx"/><objectgroup name="collision"><object x="50" y="0" width="10" height="80"/></objectgroup>
        <objectgroup name="things" offsetx="10"><object name="Inn" type="place" x="60" y="0" width="30" height="30"/>
        <object type="spawn" x="5" y="15"><point/></object><object gid="2" x="0" y="90" width="10" height="10"/>
        <object name="beat" x="5" y="45"><polyline points="0,0 70,0"/></object></objectgroup>"#;
    let folder = tempfile::tempdir().unwrap();
    let text = "duration = '1m'\npreset = 'none'\n[space]\nmap = 'm.tmx'\n[[npc]]\nname = 'Guard'\npatrol = 'beat'\nguardian = true
        [[population]]\ncount = 2\nat = 'spawn'\n[goal.drink]\nwhen = 'not guardian'\nsteps = [\"go('inn')\", 'wait(1h)']";
    for (name, text) in [
        ("m.tmx", tmx([10, 10], objects).as_str()),
        ("s.tsx", r#"<tileset><tile id="1" type="spawn"/></tileset>"#),
        ("s.toml", text),
    ] {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let stored = Scenario::load(Source::file(&folder.path().join("s.toml")).unwrap(), &[], &Kinds::default())
        .unwrap()
        .store(0);
    drop(folder);
    let scenario = Scenario::restore(&stored, &Kinds::default()).unwrap().0;
    let mut world = watch(&scenario);
    let ticks = world.take::<Vec<Contact>>();
    let cell = |tick: usize, index: u32| {
        ticks[tick].value.iter().find(|body| body.id.index() == index).unwrap().at.cell()
    };
    assert_eq!([cell(0, 1), cell(0, 2)].map(|cell| (cell.x, cell.y)), [(1, 1), (1, 8)]);
    assert!(
        [(1, 4), (5, 8), (8, 4)]
            .iter()
            .all(|&(x, y)| (0..ticks.len()).any(|tick| cell(tick, 0) == Cell { x, y }))
    );
    let doings = Doings::of(&scenario, &mut world);
    assert!(doings.has("npc 1 at Inn") && doings.has("npc 2 at Inn"));
}

#[test]
fn nobody_talks_through_a_wall_and_a_door_joins_two_maps() {
    let reach = |grid: &str, more: &str| {
        let cast = "[[npc]]\nname = 'Ann'\nat = [0, 0]\nmovement = 'stand'\n[[event]]\nname = 'e'\nto = 'Ann'\n[[npc]]\nname = 'Bob'";
        reached(&mut run(&load(&format!("preset = 'news'\n[space]\ngrid = '{grid}'\n{cast}\n{more}"))), "e")
    };
    let standing = "at = [2, 0]\nmovement = 'stand'";
    assert_eq!([reach("...", standing), reach(".#.", standing)], [2, 1]);
    assert_eq!(reach("a.#..a", "at = [3, 0]\ngo_to = [1, 0]\n[[door]]\nbetween = ['a', 'a']"), 2);
    let cellar = "at = ['cellar', 0, 0]\ngo_to = [1, 0]\n[map.cellar]\ngrid = '.....'\n";
    assert_eq!(
        [
            reach("...", cellar),
            reach("...", &format!("{cellar}[[door]]\nbetween = [[2, 0], ['cellar', 4, 0]]"))
        ],
        [1, 2]
    );
}

#[test]
fn a_row_of_spaces_in_a_grid_is_not_dropped_in_silence() {
    assert_refused(try_load("space.grid = '''\n###\n   \n#.#\n'''", &[]), &["s.toml:3:1", "all spaces"]);
}
