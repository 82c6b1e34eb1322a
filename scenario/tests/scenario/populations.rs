use townsfolk_runtime::*;

use crate::desk::*;

fn bodies(scenario: &townsfolk_scenario::Scenario) -> Vec<Body> {
    let mut world = start(scenario, ONE_THREAD);
    scenario.town().roster.agents().map(|(id, _)| world.body(id).unwrap().unwrap()).collect()
}

#[test]
fn an_empty_scenario_is_a_hundred_wanderers() {
    let scenario = load("");
    assert_eq!((scenario.town().roster.size(), scenario.town().space().unwrap().size()), (100, [50.0, 50.0]));
    assert!(bodies(&scenario).iter().all(|body| body.gait == Gait::WANDER));
}

#[test]
fn npcs_scales_the_populations_in_proportion_and_keeps_the_density() {
    let text = "space.size = [40, 10]\n[[npc]]\nat = [40, 5]\n[[population]]\nname = 'a'\ncount = 33\n[[population]]\nname = 'b'\ncount = 66";
    let scenario = try_load(text, &["npcs=400"]).unwrap();
    let roster = &scenario.town().roster;
    assert_eq!((roster.size(), scenario.town().space().unwrap().size()), (400, [80.0, 20.0]));
    assert!(roster.find("a 133").is_ok() && roster.find("a 134").is_err() && roster.find("b 266").is_ok());
    assert_eq!(bodies(&scenario)[0].at, Point::new(80.0, 10.0));
}

#[test]
fn each_distribution_has_its_mean_and_deviation() {
    let forms = [
        ("{ uniform = [1, 4] }", 2.5, 0.866),
        ("{ normal = [5, 0.5] }", 5.0, 0.5),
        ("{ choice = [1, 1, 4] }", 2.0, 1.414),
    ];
    for (form, mean, deviation) in forms {
        let bodies = bodies(&load(&format!("[[population]]\ncount = 1500\nspeed = {form}")));
        let moment = |power: i32| {
            bodies.iter().map(|body| (f64::from(body.speed) - mean).powi(power)).sum::<f64>() / 1500.0
        };
        assert!(
            moment(1).abs() < 0.1 * deviation && (moment(2).sqrt() / deviation - 1.0).abs() < 0.07,
            "{form}"
        );
    }
}

#[test]
fn traits_follow_their_weights_and_change_no_run() {
    let (plain, traits) = (
        "duration = '5s'\n[[population]]\ncount = 2000\n",
        "traits = { camp = { red = 3, blue = 1 }, town = 'Ys' }",
    );
    let scenario = load(&format!("{plain}{traits}"));
    let roster = &scenario.town().roster;
    let having = |name, value: &str| {
        roster.agents().filter(|&(id, _)| roster.trait_of(id, name).as_deref() == Some(value)).count()
    };
    assert!(
        (1420..1580).contains(&having("camp", "red"))
            && having("camp", "red") + having("camp", "blue") == 2000
    );
    assert_eq!(having("town", "Ys"), 2000);
    assert_eq!(run(&scenario).digest().unwrap(), run(&load(plain)).digest().unwrap());
}

#[test]
fn a_follower_ends_at_the_heel_of_one_who_goes_to_a_point() {
    let scenario = load(
        "[[npc]]\nname = 'dog'\nat = [0, 0]\nfollow = 'Ann'\n[[npc]]\nname = 'Ann'\nat = [2, 0]\ngo_to = [30, 0]",
    );
    let dog = run(&scenario).body(scenario.town().roster.find("dog").unwrap()).unwrap().unwrap();
    assert!((dog.at.x() - 29.0).abs() < 0.01);
}

#[test]
fn an_override_picks_an_entry_by_name_or_index_or_needs_neither() {
    let text = "[[npc]]\nname = 'Ann'\n[[npc]]\nname = 'Bo'\n[[population]]\ncount = 9";
    let scenario =
        try_load(text, &["npc.Bo.speed=2", "npc[0].speed=3", "population.count=1", "population.speed=4"])
            .unwrap();
    assert_eq!(bodies(&scenario).iter().map(|body| body.speed).collect::<Vec<_>>(), [3.0, 2.0, 4.0]);
}

#[test]
fn any_scenario_becomes_its_own_baseline_with_a_spread() {
    let scenario = builtin("town", &["npcs=200", "spread.share=0.1", "duration=0s"]);
    assert_eq!(Vec::from_iter(scenario.town().roster.kinds()), [("spreader", 200)]);
    assert_eq!(reached(&mut run(&scenario), "rumor"), 20);
}

#[test]
fn a_time_can_be_spelt_in_several_ways() {
    for spelling in ["'90s'", "'1m 30s'", "'1.5 min'", "'1M30S'", "90", "90.0", "'90'"] {
        assert_eq!(load(&format!("duration = {spelling}")).end(), Tick(900), "{spelling}");
    }
}
