//! Flocks and beasts.

use townsfolk_agents::{Animal, Occupied, Telling};
use townsfolk_runtime::Tick;

use crate::desk::*;
use crate::doings::watch;

#[test]
fn a_flock_comes_to_fly_one_way_and_birds_that_do_not_align_do_not() {
    let order = |sets: &[&str]| {
        let text = "duration = '3m'\n[space]\nsize = [40, 40]\nwrap = true\n[[population]]\nkind = 'animal'\ncount = 60\nflock = true\nspeed = 2";
        let birds = run(&try_load(text, sets).unwrap()).agents::<Animal>().unwrap();
        let [x, y] = [0, 1].map(|axis| birds.iter().map(|bird| bird.1.heading[axis]).sum::<f32>() / 60.0);
        (x * x + y * y).sqrt()
    };
    let (flock, loose) = (order(&[]), order(&["animal.alignment=0", "animal.cohesion=0"]));
    assert!(flock > 0.8 && loose < 0.4, "{flock} {loose}");
}

#[test]
fn beasts_roam_graze_and_rest_within_their_walls() {
    let scenario = load(
        "duration = '6m'\n[space]\ngrid = '''\n......\n.##...\n...#..\n......'''\n[[population]]\nkind = 'animal'\ncount = 30",
    );
    let tally = watch(&scenario).tally().unwrap();
    assert!(
        [Occupied::Roaming, Occupied::Grazing, Occupied::Resting]
            .iter()
            .all(|state| tally.get(state.counter()) > 0)
    );
    assert_eq!([tally.get("in_walls"), tally.get(Occupied::Fleeing.counter())], [0, 0]);
}

#[test]
fn one_that_a_person_startles_flees_and_its_call_starts_no_panic() {
    let text = "[[npc]]\nat = [10, 10]\nspeed = 0\n[[npc]]\nkind = 'animal'\nat = [11, 10]\nspeed = 0
        [[population]]\nkind = 'animal'\ncount = 5\nat = [16, 10]\nspeed = 0";
    let mut world = start(&load(text), ONE_THREAD);
    world.run_until(Tick(15)).unwrap();
    let animals = world.agents::<Animal>().unwrap();
    let (startled, herd) = animals.split_first().unwrap();
    assert!(startled.1.state == Occupied::Fleeing && startled.1.heading[0] > 0.5);
    assert!(herd.iter().all(|one| one.1.state != Occupied::Fleeing && one.1.drives[2] > 0.0));
    assert!(world.take::<Telling>().is_empty());
}
