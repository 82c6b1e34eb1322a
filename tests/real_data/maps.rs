//! The benchmark maps are Nathan Sturtevant's (2012). The Tiled maps are by The Mana World team, the
//! Tuxemon team, the authors of rs-tiled, and Park et al. (2023).

#[path = "../../scenario/tests/scenario/watcher.rs"]
mod watcher;

use std::path::Path;

use townsfolk::runtime::{Cell, Host, World};
use townsfolk::scenario::{Kinds, MapFile, Override, Scenario, Source};

use crate::shell::Shell;

pub fn routes_are_optimal(data: &Path) {
    for (name, open) in
        [("den312d", 2445), ("brc202d", 43_151), ("AR0011SR", 120_458), ("Berlin_0_256", 48_147)]
    {
        let path = data.join(format!("movingai/{name}.map"));
        let (map, rows) = (
            MapFile::read(&path, None).unwrap().walls(),
            std::fs::read_to_string(path.with_added_extension("scen")).unwrap(),
        );
        assert_eq!(map.enclosure_sizes().iter().sum::<u64>(), open);
        let rows: Vec<Vec<f64>> = rows
            .lines()
            .map(|row| row.split_whitespace().skip(4).map(|cell| cell.parse().unwrap()).collect())
            .collect();
        let rows: Vec<_> = rows.iter().filter(|row| !row.is_empty()).collect();
        let cell = |at: &[f64]| Cell { x: at[0] as i32, y: at[1] as i32 };
        for row in &rows {
            assert!(
                (map.route(cell(row), cell(&row[2..])).unwrap().length() - row[4]).abs() < 0.01,
                "{name}: {row:?}"
            );
        }
        let last = rows[rows.len() - 1];
        let route = Shell::new().json(&format!(
            "route {} {},{} {},{}",
            path.display(),
            last[0],
            last[1],
            last[2],
            last[3]
        ));
        assert!((route["length"].as_f64().unwrap() - last[4]).abs() < 0.01);
        println!("{name}: {} routes", rows.len());
    }
}

pub fn tiled_maps_load(data: &Path) {
    let check = |file: &str| Shell::new().json(&format!("check {}", data.join("tiled").join(file).display()));
    for (file, expected) in [
        ("manaworld/maps/001-1.tmx", [140, 140, 14_864, 7, 3540]),
        ("tuxemon/maps/taba_town.tmx", [64, 60, 1283, 3, 1557]),
        ("smallville/the_ville.tmx", [140, 100, 2064, 17, 7519]),
        ("smallville/the_ville_jan7.json", [140, 100, 2064, 17, 7519]),
    ] {
        let map = check(file);
        assert_eq!(
            ["width", "height", "blocked", "regions", "largest_region"].map(|key| map[key].as_u64().unwrap()),
            expected
        );
    }
    let infinite = check("infinite/tiled_base64_zlib_infinite.tmx");
    assert_eq!([0, 1, 2].map(|at| infinite["layers"][at]["tiles"].as_u64().unwrap()), [2304, 273, 3]);
    assert!(infinite["objects"] == 4 && infinite["origin"][0] == -32);
}

/// The map's largest open region is the forest outside the village, so the places must decide where NPCs start.
pub fn a_day_in_smallville(data: &Path) {
    let text = "include = 'standard'\nduration = '24h'\ntick = '1s'\ntalk.again = '2m'
        place = [{ name = 'green', at = [96, 31], radius = 6 }, { name = 'college', at = [114, 24], radius = 10, hangout = false }]
        [[population]]\ncount = 400\nwork = 'college'\nroam = 30\n[[population]]\ncount = 100\nwork = 'green'
        [goal.work]\nhours = [8, 13]\nsteps = ['go(work)', 'linger(1h)']\n[goal.sleep]\nhours = [22, 7]\nsteps = ['go(home)', \"do('sleep')\"]
        [action.sleep]\nasleep = true\ntakes = '9h'";
    let map = Override::new("space.map", data.join("tiled/smallville/the_ville.tmx").to_str().unwrap());
    let scenario = Scenario::load(Source::text("smallville", text), &[map], &Kinds::default()).unwrap();
    let maze = std::fs::read_to_string(data.join("tiled/smallville/collision_maze.csv")).unwrap();
    let is_open = |at: i32| scenario.town().map().unwrap().is_open(Cell { x: at % 140, y: at / 140 });
    assert!((0..).zip(maze.split(',')).all(|(at, tile)| is_open(at) == (tile.trim() == "0")));

    let mut plan = scenario.plan().unwrap();
    watcher::Watcher::add(&mut plan);
    let mut world = World::new(plan, Host::Lockstep { threads: 1 }).unwrap();
    world.run_until(scenario.end()).unwrap();
    let tally = world.tally().unwrap();
    assert_eq!(["watched", "in_walls", "conduct.stuck"].map(|name| tally.get(name)), [500 * 86_401, 0, 0]);
    assert!(tally.get("goals.work.finished") > 1500 && tally.get("conversations.completed") > 10_000);
}
