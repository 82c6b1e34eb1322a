//! Each way in which an event reaches NPCs.

use townsfolk_agents::Telling;
use townsfolk_runtime::*;

use crate::desk::*;

/// An NPC who neither moves nor speaks, with further keys between semicolons.
fn mute(name: &str, x: f64, more: &str) -> String {
    let movement = if more.contains("go_to") || more.contains("patrol") { "" } else { "movement = 'stand'" };
    format!(
        "[[npc]]\nname = '{name}'\nat = [{x}, 0]\nassertiveness = 0\n{movement}\n{}\n",
        more.replace(';', "\n")
    )
}

fn event(keys: &str) -> String {
    format!("[[event]]\nname = 'e'\n{}\n", keys.replace(';', "\n"))
}

fn listeners(text: &str) -> Vec<String> {
    learning(&load(text)).into_iter().map(|one| one.listener).collect()
}

#[test]
fn a_witness_is_within_its_own_sight_and_the_events_radius() {
    let npcs = [("near", 4.0, ""), ("far", 4.1, ""), ("keen", 9.0, "sight = 9"), ("dim", 2.0, "sight = 1")];
    let npcs: String = npcs.map(|(name, x, more)| mute(name, x, more)).concat();
    assert_eq!(listeners(&(event("at = [0, 0]") + &npcs)), ["near", "keen"]);
    assert_eq!(listeners(&(event("at = [0, 0]; radius = 8") + &npcs)), ["near", "far"]);
}

#[test]
fn an_event_that_nobody_sees_is_known_to_nobody() {
    let mut world = run(&try_load(
        &(event("at = [50, 50]; alarm = true") + "[[population]]\narea = [[0, 0], [20, 20]]"),
        &["preset=news"],
    )
    .unwrap());
    assert_eq!((reached(&mut world, "e"), world.accounts().unwrap().0.sent), (0, 0));
}

#[test]
fn a_lasting_event_is_seen_by_those_who_pass_while_it_lasts() {
    let walkers = mute("soon", 14.0, "go_to = [0, 0]") + &mute("late", 34.0, "go_to = [0, 0]");
    let learnt = learning(&load(&(event("at = [0, 0]; lasts = '20s'") + &walkers)));
    assert!(
        matches!(&learnt[..], [one] if one.listener == "soon" && (10.0..=10.5).contains(&one.seconds)),
        "{learnt:?}"
    );
}

#[test]
fn a_trap_fires_once_for_whoever_steps_on_it_first() {
    let walkers =
        [("second", 9.1), ("first", 9.0), ("third", 20.0)].map(|(name, x)| mute(name, x, "go_to = [0, 0]"));
    assert_eq!(listeners(&(event("at = [5, 0]; trap = true; radius = 0.25") + &walkers.concat())), ["first"]);
}

#[test]
fn an_event_with_no_place_reaches_those_named_or_else_anyone() {
    let npcs = ["a", "b", "c"].map(|name| mute(name, 0.0, "")).concat();
    assert_eq!(listeners(&(event("to = ['c', 'a']; time = '1m'") + &npcs)), ["a", "c"]);
    let mut drawn: Vec<_> =
        (0..30).flat_map(|seed| listeners(&format!("seed = {seed}\n{}{npcs}", event("")))).collect();
    assert_eq!(drawn.len(), 30);
    drawn.sort();
    drawn.dedup();
    assert_eq!(drawn, ["a", "b", "c"]);
}

#[test]
fn a_recurring_event_comes_at_its_rate_for_each_so_many_npcs() {
    let text = "duration = '1000s'\n[[population]]\ncount = 400\nassertiveness = 0\n".to_owned()
        + &event("every = '2s'; per = 100");
    let mut world = run(&load(&text));
    // A Poisson count with a mean of 2,000 has a deviation of 45.
    assert!((1820..2180).contains(&world.take::<Telling>().len()));
    assert!((380..=400).contains(&reached(&mut world, "e")));
}

#[test]
fn one_who_forgets_and_learns_again_is_reached_once() {
    let rival = "[[event]]\nto = 'a'\ntime = '5s'\ntags = { everyone = 99 }\n";
    let text = event("to = 'a'; every = '2m'") + rival + &mute("a", 0.0, "memory_size = 1");
    let scenario = try_load(&text, &["duration=1h"]).unwrap();
    assert!(learning(&scenario).iter().filter(|one| one.fact == "e").count() > 2);
    assert_eq!(reached(&mut run(&scenario), "e"), 1);
}

#[test]
fn news_is_alive_for_as_long_as_its_preset_says() {
    for (lasts, alive, dead) in
        [("minutes", "4m", "5m"), ("days", "2days", "3days"), ("months", "60days", "70days")]
    {
        for (duration, expected) in [(alive, 1), (dead, 0)] {
            let sets = [format!("memory.lasts={lasts}"), format!("duration={duration}")];
            let scenario = try_load(&(event("") + &mute("a", 0.0, "")), &[&sets[0], &sets[1]]).unwrap();
            let tally = run(&scenario).tally().unwrap();
            assert_eq!([tally.get("facts.e.present"), tally.get("facts.e.alive")], [1, expected], "{sets:?}");
        }
    }
}

#[test]
fn a_witness_of_an_alarm_runs_to_the_nearest_guardian_within_seven_and_goes_back() {
    let guards = mute("further", 3.2, "guardian = true")
        + &mute("nearer", 16.5, "guardian = true; cooperativeness = 0");
    let scenario =
        load(&(event("at = [10, 0]; radius = 1; alarm = true") + &mute("witness", 10.0, "") + &guards));
    // 3.94 units at 1.6 a second bring the guardian in range, and the telling takes 4 s.
    let learnt = learning(&scenario);
    assert!(
        matches!(&learnt[..], [_, told] if told.listener == "nearer" && (6.5..7.2).contains(&told.seconds)),
        "{learnt:?}"
    );
    let witness = scenario.town().roster.find("witness").unwrap();
    assert_eq!(
        run(&scenario).body(witness).unwrap().map(|body| (body.at, body.speed)),
        Some((Point::new(10.0, 0.0), 1.0))
    );

    let too_far = event("at = [10, 0]; radius = 1; alarm = true")
        + &mute("witness", 10.0, "")
        + &mute("guard", 17.5, "guardian = true");
    assert_eq!(listeners(&too_far), ["witness"]);
}

#[test]
fn two_who_stay_near_each_other_talk_again() {
    let pair = mute("a", 0.0, "").replace("assertiveness = 0", "assertiveness = 1") + &mute("b", 1.0, "");
    let text = event("to = 'a'; time = '1m'") + &pair;
    assert_eq!(listeners(&text), ["a", "b"]);
    assert_eq!(listeners(&format!("[talk]\nagain = 'never'\n{text}")), ["a"]);
}

#[test]
fn a_tag_that_nobody_cares_for_is_noted_and_never_told() {
    let text = event("to = 'npc 1'; tags = { Wod = 100 }") + "[[population]]\ninterests = { wood = 1 }";
    assert_eq!(load(&text).notes(), ["no NPC has an interest in the tag `wod`; did you mean `wood`?"]);
    assert_eq!(listeners(&text), ["npc 1"]);
    assert!(listeners(&format!("news.common_tag = 'WOD'\n{text}")).len() > 50);
}
