use townsfolk_runtime::Point;
use townsfolk_scenario::{Kinds, Scenario, Source};

use crate::desk::*;

/// Four columns of three cells, with an NPC who paces, a guardian who stands, and one of each message.
const MAP: &str = "0|3 -1 -1;-1 -1 4;-1 -1 -1;-1 -1 -1|6 6 3;6 6 3;6 6 6;6 6 6|n 1 0 0|-2 1#@1 1#5 2&A notice&Wood 30|\
-2 1;Al \"the\" Elder;0,0,0,0,0,0,0,0,0;Wood 3,Rock 1;;0,1,7;0;1;0#-9 4&Old news&Rock 1@\
1 -1;Al \"the\" Elder;0,0,0,0,0,0,0,0,0;Wood 1;;;0;1;1#-9 4&Old news&Rock 1|\
-0.5 1 0.3 5#A trap#Wood 20|90.5#0&4&A message&Wood 64,Rock 38";

fn import(map: &str) -> Result<(Scenario, [usize; 3]), String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("map.txt"), map).unwrap();
    let mut source = Source::file(&folder.path().join("map.txt")).map_err(|problem| problem.to_string())?;
    let size = source.map.take().map_or([0; 3], |map| [map.width, map.height, map.blocked]);
    Ok((Scenario::load(source, &[], &Kinds::default()).map_err(|problem| problem.to_string())?, size))
}

#[test]
fn a_map_keeps_its_people_places_and_every_kind_of_message() {
    let (scenario, size) = import(MAP).unwrap();
    assert_eq!(size, [4, 3, 2]);
    let guardian = scenario.town().roster.find("Al \"the\" Elder 2").unwrap();
    // (1, -1) is the centre of the cell in column 3 and row 2.
    assert_eq!(run(&scenario).body(guardian).unwrap().unwrap().at, Point::new(3.5, 2.5));
    let learnt: Vec<_> = learning(&scenario).into_iter().map(|one| (one.fact, one.seconds as u32)).collect();
    let expected = [("known", 0), ("known", 0), ("spawner", 1), ("notice", 3), ("message-0", 90)];
    assert_eq!(learnt, expected.map(|(fact, seconds)| (fact.to_owned(), seconds)));
}

#[test]
fn a_damaged_map_is_refused_at_its_place() {
    let column = MAP.find("90.5").unwrap() + 1;
    assert_refused(
        import(&MAP.replace("90.5", "9o.5")).map(|map| map.0),
        &[&format!("map.txt:1:{column}"), "a number"],
    );
    for cut in (2..MAP.find("|-0.5").unwrap()).step_by(7) {
        assert_refused(import(&MAP[..cut]).map(|map| map.0), &["map.txt"]);
    }
}
