//! Goals, plans, actions, objects and animation cues.

use std::collections::BTreeMap;

use townsfolk_agents::{Happening, Played, Progress};
use townsfolk_runtime::{Host, World};

use crate::desk::*;
use crate::doings::*;
use crate::minds::*;

fn ann(rules: &str, sets: &[&str]) -> townsfolk_scenario::Scenario {
    plain(
        &format!("{rules}\n{}", standing("Ann", 10, "")),
        &[&["goals.stagger=0", "day_length=24m"], sets].concat(),
    )
}

#[test]
fn a_routine_follows_the_hours_and_an_ambition_comes_before_it() {
    let rules = "[[place]]\nname = 'mill'\nat = [40, 5]\nradius = 0\nhangout = false
        [goal.work]\nhours = [8, 17]\nsteps = [\"go('mill')\", 'wait(1h)']
        [goal.sleep]\nhours = [22, 6]\nsteps = ['go(home)', 'wait(1h)']
        [goal.pray]\nstate = 'future'\nwhen = 'hour >= 12'\nsteps = ['wait(30s)']";
    let doings = Doings::after(&ann(rules, &["duration=33m"]));
    let minutes = |line: &str| doings.times(line).iter().map(|seconds| seconds / 60.0).collect::<Vec<_>>();
    assert_eq!(minutes("Ann begins sleep"), [0.0, 22.0]);
    assert_eq!(minutes("Ann begins work"), [8.0, 12.5, 32.0]);
    assert_eq!(minutes("Ann begins pray"), [12.0]);
    assert_eq!(
        (doings.times("Ann at mill")[0].round(), minutes("Ann drops work")),
        (510.0, vec![12.0, 17.0])
    );
}

#[test]
fn an_action_has_entry_run_and_exit_and_is_interrupted_unless_it_is_atomic() {
    let rules = "[status]\nentered = {}\nran = {}\nleft = {}\ndone = {}
        [action.forge]\ntakes = '10s'\nentry = 'entered += 1'\nrun = 'ran += 1'\nexit = 'left += 1'\nsuccess.actor = 'done += 1'
        [goal.work]\nwhen = 'time < 1'\nsteps = [\"do('forge')\", 'wait(1h)']
        [goal.gape]\non = 'bell'\nsteps = ['wait(1h)']\n[[event]]\nname = 'bell'\nto = 'Ann'\ntime = '3.5s'";
    for (atomic, answered, statuses) in
        [(false, 3.6, [1.0, 3.0, 1.0, 0.0]), (true, 10.0, [1.0, 10.0, 1.0, 1.0])]
    {
        let scenario = ann(rules, &[&format!("action.forge.atomic={atomic}"), "duration=1m"]);
        assert_eq!(Doings::after(&scenario).times("Ann begins gape"), [answered]);
        assert_eq!(
            ["entered", "ran", "left", "done"].map(|name| Minds::after(&scenario).status("Ann", name)),
            statuses
        );
    }
}

#[test]
fn an_unreachable_goal_is_given_up_with_its_reason_and_left_alone_for_a_minute() {
    let text =
        "duration = '150s'\n[space]\ngrid = '..#x'\n[[place]]\nname = 'vault'\nat = 'x'\nhangout = false
        [[npc]]\nname = 'Ann'\nat = [0, 0]\nmovement = 'stand'\n[goal.rob]\nsteps = [\"go('vault')\"]";
    assert!(load(text).notes()[0].contains("walls part the place `vault`"));
    assert_eq!(Doings::after(&load(text)).times("Ann gives up: no way leads there"), [0.1, 60.2, 120.3]);
}

#[test]
fn places_nest_and_have_a_climate_and_their_borders_take_their_time() {
    let place = |name: &str, x: u32, more: &str| {
        format!("[[place]]\nname = '{name}'\nat = [{x}, 5]\nhangout = false\n{more}\n")
    };
    let rules = place("north", 90, "radius = 8\ntemperature = -5")
        + &place("cave", 90, "radius = 1\nwithin = 'north'\nkind = 'shelter'\naltitude = 7")
        + &place("pass", 50, "radius = 1\nborders = { cave = '5s' }")
        + &place("farm", 10, "radius = 1\nborders = { pass = '20s', cave = '2m' }")
        + "[status.felt]\nrange = [-99, 99]\n[goal.go]\nagain = 'never'
        steps = [\"go('shelter')\", \"felt = temperature * altitude if within('north') and not within('farm')\"]";
    let scenario = ann(&rules, &["duration=1m"]);
    let doings = Doings::after(&scenario);
    assert_eq!([doings.times("Ann at pass"), doings.times("Ann at cave")], [[20.0], [25.0]]);
    assert_eq!(Minds::after(&scenario).status("Ann", "felt"), -35.0);
}

#[test]
fn needs_lead_to_objects_by_what_they_offer_and_whose_they_are() {
    let rules = "object = [
          { name = 'basin', at = [20, 5] }, { name = 'privy', at = [15, 5], then = 'basin', satisfies = { need = 10 }, durability = 1 },
          { name = 'crust', at = [11, 5], satisfies = { hunger = 5 } }, { name = 'stew', at = [30, 5], satisfies = { hunger = 60 } },
          { name = 'feast', at = [11, 5], satisfies = { hunger = 99 }, owner = 'Bob' },
        ]\n[status]\nhunger.start = 80\nneed.start = 20
        [goal.eat]\nwhen = ['not guardian', 'hunger > 50']\nurge = 1\nsteps = ['satisfy(hunger)']
        [goal.go]\nwhen = ['not guardian', 'need > 0']\nsteps = ['satisfy(need)']\n";
    let scenario = ann(&(rules.to_owned() + &standing("Bob", 90, "guardian = true")), &["duration=3m"]);
    let broken = "Ann gives up: the object stayed in use, or broken";
    Doings::after(&scenario).assert_order(&[
        "Ann uses stew",
        "Ann uses privy",
        "Ann uses basin",
        "Ann finishes go",
        broken,
    ]);
    let minds = Minds::after(&scenario);
    assert_eq!([minds.status("Ann", "hunger"), minds.status("Ann", "need")], [20.0, 10.0]);
}

#[test]
fn no_object_is_ever_over_its_occupancy() {
    let text = "duration = '5m'\ngoals.patience = '15s'\ngoals.retry = '5s'\nspace.size = [12, 12]
        object = [{ name = 'well', at = [3, 3], takes = '4s' }, { name = 'bench', at = [9, 9], occupancy = 3, takes = '9s', then = 'well' }]
        [[population]]\ncount = 40\n[[event]]\nname = 'bell'\nat = 'anywhere'\nevery = '5s'
        [goal.gape]\non = 'bell'\nsteps = ['wait(1s)']\n[goal.sit]\nplan.a = { urge = 'random()', steps = [\"visit('bench')\"] }\nplan.b = { urge = 0.3, steps = [\"visit('well')\"] }";
    let hosts = [ONE_THREAD, Host::Lockstep { threads: 3 }, Host::Live { threads: 2, speed: f64::INFINITY }];
    for (seed, host) in (0..21).zip(hosts.into_iter().cycle()) {
        let scenario = try_load(text, &[&format!("seed={seed}")]).unwrap();
        let mut plan = scenario.plan().unwrap();
        plan.record::<Progress>();
        let mut world = World::new(plan, host).unwrap();
        world.run_until(scenario.end()).unwrap();
        let mut changes = BTreeMap::new();
        for row in world.take::<Progress>() {
            match row.value.what {
                Happening::Uses(keeper) => *changes.entry((keeper, row.tick)).or_insert(0) += 1,
                Happening::Leaves(keeper) => *changes.entry((keeper, row.tick)).or_insert(0) -= 1,
                _ => {}
            }
        }
        let (mut users, mut most) = ([0; 2], [0; 2]);
        for ((keeper, _), change) in changes {
            users[keeper as usize] += change;
            most[keeper as usize] = users[keeper as usize].max(most[keeper as usize]);
        }
        assert_eq!(most, [1, 3], "seed {seed}");
    }
}

#[test]
fn one_who_hides_cannot_be_found_and_a_belief_makes_one_offer_a_quest_to_one_it_trusts() {
    let rules = "[[place]]\nname = 'den'\nat = [60, 5]\nhangout = false\n[[event]]\nname = 'wolves'\nto = 'Ann'
        [action.offer]\nrange = 3\nsuccess.target = \"pursue('hunt')\"\n[goal.hunt]\nstate = 'future'\nwhen = false\nsteps = [\"go('den')\"]
        [goal.get_help]\non = 'wolves'\nsteps = ['seek(trust(them) > 0, 20)', 'chase(them, 2)', \"do('offer', them)\"]
        [[event]]\nname = 'bell'\nto = ['Bob', 'Di']\ntime = '25s'\n[goal.gape]\non = 'bell'\nsteps = ['wait(1s)']
        [goal.lie_low]\nwhen = 'shy'\nsteps = ['hide()', 'wait(1h)']\n[personality.shy]\nshare = 0\n";
    let hunters = |bob: &str| {
        let ann = standing("Ann", 10, "begins = [\"trust('Bob') = 9\", \"trust('Di') = 9\"]");
        let cast = [ann, standing("Cy", 12, ""), standing("Bob", 16, bob), standing("Di", 25, "")].concat();
        let doings = Doings::after(&plain(&format!("{rules}{cast}"), &["duration=2m"]));
        ["Bob", "Cy", "Di"].map(|name| doings.has(&format!("{name} at den")))
    };
    assert_eq!([hunters(""), hunters("traits.shy = true")], [[true, false, false], [false, false, true]]);
}

#[test]
fn on_each_region_of_the_body_the_cue_of_the_highest_priority_plays() {
    let rules = "[cue]\nidle = {}\nwalk = { priority = 1, regions = ['legs', 'arms'] }\nwave = { priority = 5, regions = ['arms', 'head'] }
        [[place]]\nname = 'gate'\nat = [15, 5]\nradius = 0\nhangout = false\n[action.wave]\ntakes = '2s'\ncue = 'wave'
        [goal.greet]\nagain = 'never'\nsteps = [\"go('gate')\", \"do('wave')\", 'wait(1h)']";
    let scenario = ann(rules, &["duration=10s"]);
    let (conduct, rows) = (&scenario.town().rulebook().conduct, watch(&scenario).take::<Played>());
    let played = rows.iter().map(|row| {
        format!(
            "{} {} {}",
            row.tick.0,
            conduct.regions[usize::from(row.value.region)],
            conduct.cues[usize::from(row.value.cue.unwrap())].name
        )
    });
    let expected = "0 legs walk, 0 arms walk, 0 head idle, 50 legs idle, 50 arms wave, 50 head wave, 70 arms idle, 70 head idle";
    assert_eq!(played.collect::<Vec<_>>().join(", "), expected);
}

#[test]
fn goals_that_cannot_work_are_refused_with_their_place() {
    for (goal, expected) in [
        ("steps = ['wiat(1s)']", "did you mean `wait`"),
        ("steps = [\"go('mil')\"]", "did you mean `mill`"),
        ("steps = [\"do('hit')\"]", "is done to someone"),
        ("steps = ['satisfy(hunger)']", "no object satisfies `hunger`"),
        ("steps = ['chase(them)']", "chase(PERSON, DISTANCE)"),
        ("values = { hungr = 1 }\nsteps = ['stop()']", "did you mean `hunger`"),
        ("steps = [\"pursue('g')\"]", "a workaday goal cannot be raised"),
        ("steps = ['go(scene)']", "needs a fact"),
        ("when = 'true'", "needs one plan"),
    ] {
        let text = format!(
            "[status.hunger]\n[[place]]\nname = 'mill'\nat = [1, 1]\n[action.hit]\nagainst = 5\n[goal.g]\n{goal}"
        );
        assert_refused(try_load(&text, &[]), &[expected, "s.toml:"]);
    }
}

#[test]
fn one_who_finds_an_object_taken_or_broken_tries_another() {
    let beds = "object = [{ name = 'bed', at = [11, 5], takes = '1h' }, { name = 'bed', at = [14, 5], takes = '1h' }]
        [goal.rest]\nsteps = [\"visit('bed')\"]\n";
    let doings = Doings::after(&ann(&(beds.to_owned() + &standing("Bob", 9, "")), &["duration=10s"]));
    assert!(doings.has("Ann uses bed") && doings.has("Bob uses bed"));
    let water = "status.thirst = {}\ngoal.drink.steps = ['satisfy(thirst)']\nobject = [
        { name = 'well', at = [11, 5], durability = 1, satisfies = { thirst = 50 } }, { name = 'tap', at = [30, 5], satisfies = { thirst = 50 } }]";
    Doings::after(&ann(water, &["duration=1m"])).assert_order(&["Ann uses well", "Ann uses tap"]);
}

#[test]
fn a_goal_comes_again_when_it_says_and_one_on_patrol_is_in_no_place() {
    let doings = Doings::after(&ann("[goal.nod]\nagain = '20s'\nsteps = ['wait(5s)']", &["duration=1m"]));
    assert_eq!(doings.times("Ann begins nod"), [0.0, 25.0, 50.0]);
    let inn = "[[place]]\nname = 'inn'\nat = [5, 5]\n[status.inside]\n[trigger.t]\nevery = '5s'\ndo = \"inside = within('inn')\"\n";
    let cast = standing("Ann", 5, "") + "[[npc]]\nname = 'Bob'\npatrol = [[5, 5], [90, 5]]";
    let scenario = plain(&(inn.to_owned() + &cast), &["duration=1m"]);
    assert_eq!(["Ann", "Bob"].map(|name| Minds::after(&scenario).status(name, "inside")), [1.0, 0.0]);
}

#[test]
fn both_sides_play_the_cue_of_an_exchanges_ending_for_as_long_as_it_took() {
    let text = "duration = '1m'\ntalk.willingness = false\ntopics.enabled = false\nexchanges.cooldown = 100\n[cue]\nbow = {}\nscowl = {}
        [exchange.greet]\nwhen = \"me == 'Ann'\"\ndesire = 5\nresponse = 5\ntakes = '2s'\npositive.cue = 'bow'\nnegative.cue = 'scowl'
        [[npc]]\nname = 'Ann'\nat = [5, 5]\nmovement = 'stand'\n[[npc]]\nname = 'Bob'\nat = [6, 5]\nmovement = 'stand'";
    let rows = watch(&load(text)).take::<Played>();
    for npc in 0..2 {
        let own: Vec<_> = rows
            .iter()
            .filter(|row| row.agent.index() == npc)
            .map(|row| (row.tick.0, row.value.cue))
            .collect();
        assert_eq!(own, [(own[0].0, Some(0)), (own[0].0 + 20, None)]);
    }
}
