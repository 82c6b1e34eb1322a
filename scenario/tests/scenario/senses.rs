//! Sight, hearing, smell and touch, and what each tells.

use std::collections::BTreeMap;
use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use townsfolk_agents::{Basis, Credence, Telling};
use townsfolk_runtime::Rng;
use townsfolk_scenario::Scenario;

use crate::desk::*;
use crate::doings::*;
use crate::minds::*;

const KILLING: &str = "[deed.attack]\ndegrees = { 'shot at' = 20, killed = 80 }
[[event]]\nname = 'e'\ntime = '1s'\ndeed = 'killed'\nby = 'Mal'\nagainst = 'Tom'\nclear = 1\n";

fn sensed(scenario: &Scenario) -> BTreeMap<String, Basis> {
    let rows = run(scenario).take::<Telling>().into_iter().rev();
    rows.map(|row| (scenario.town().roster.name(row.agent).to_string(), row.value.origin.basis)).collect()
}

#[test]
fn sight_and_hearing_equal_a_brute_force_reference() {
    let mut outcomes = BTreeMap::new();
    for seed in 0..20 {
        let mut rng = Rng::seed_from_u64(seed);
        let walls: Vec<bool> = (0..900).map(|at| at != 465 && at > 1 && rng.random::<f64>() < 0.06).collect();
        let rows: Vec<String> = walls
            .chunks(30)
            .map(|row| row.iter().map(|&wall| if wall { '#' } else { '.' }).collect())
            .collect();
        let (hour, light) = [(12, 1.0), (2, 0.4)][seed as usize % 2];
        let mut text = format!(
            "seed = {seed}\npreset = 'none'\nduration = '2s'\nstarts_at = {hour}\n[space]\ngrid = '''{}'''\n",
            rows.join("\n")
        );
        text += &format!(
            "[senses]\nfield_of_view = 120\nnight = 0.4\n{KILLING}at = [15.3, 15.6]\nradius = 12\nnoise = 9\n"
        );
        text +=
            "[[npc]]\nname = 'Mal'\nat = [0, 0]\nspeed = 0\n[[npc]]\nname = 'Tom'\nat = [1, 0]\nspeed = 0\n";
        let mut expected = BTreeMap::new();
        for n in 0..150 {
            let [x, y, turn] =
                [29.0, 29.0, std::f64::consts::TAU].map(|most| 0.5 + most * rng.random::<f64>());
            // It faces the way of a step that stays in its own cell.
            let [x, y] = [x, y].map(|along| along.floor() + 0.1 + 0.8 * along.fract());
            let [to_x, to_y] = [x + 0.09 * libm::cos(turn), y + 0.09 * libm::sin(turn)];
            let is_wall = |x: f64, y: f64| walls[y as usize * 30 + x as usize];
            if is_wall(x, y) {
                continue;
            }
            writeln!(text, "[[npc]]\nname = 'n{n}'\nat = [{x}, {y}]\ngo_to = [{to_x}, {to_y}]").unwrap();
            let (dx, dy) = (15.3 - to_x, 15.6 - to_y);
            let (distance, off) = (libm::hypot(dx, dy), libm::cos(libm::atan2(dy, dx) - turn));
            let is_clear = (0..20_000)
                .map(|step| f64::from(step) / 20_000.0)
                .all(|t| !is_wall(to_x + t * dx, to_y + t * dy));
            let sees = is_clear && distance <= 12.0 * light && (off >= 0.5 || distance <= 1.0);
            let hears = distance <= if is_clear { 9.0 } else { 4.5 };
            expected.extend(
                (sees || hears).then(|| (format!("n{n}"), if sees { Basis::Whole } else { Basis::Heard })),
            );
            *outcomes.entry((sees, hears, is_clear)).or_insert(0) += 1;
        }
        assert_eq!(sensed(&load(&text)), expected, "seed {seed}");
    }
    assert!(outcomes.len() == 6 && outcomes.values().all(|&count| count >= 10), "{outcomes:?}");
}

fn in_the_dark(event: &str, more: &str) -> Scenario {
    let cast = [("Mal", 90), ("Tom", 95), ("Ann", 10), ("Bob", 14), ("Cy", 18)]
        .map(|(name, x)| standing(name, x, ""));
    plain(
        &format!("[senses]\nnight = 0\n{KILLING}at = [10.5, 5]\n{event}\n{}{more}", cast.concat()),
        &["duration=30s"],
    )
}

#[test]
fn what_was_sensed_decides_how_complete_a_belief_is() {
    let account =
        |event: &str, more: &str| Minds::after(&in_the_dark(event, more)).accounts("Bob", Credence::Believed);
    assert_eq!(account("radius = 8", ""), [""; 0]);
    assert_eq!(
        account("radius = 8", "[[place]]\nname = 'lamp'\nat = [10, 5]\nlight = 1\nhangout = false"),
        ["Mal killed Tom"]
    );
    assert_eq!(account("noise = 8", ""), ["Someone shot at Tom"]);
    assert_eq!(account("smell = 8", ""), ["Someone killed Tom"]);
}

#[test]
fn a_smell_grows_and_goes_around_walls_and_a_touch_moves_a_status() {
    let scenario =
        in_the_dark("lasts = '20s'\nsmell = 0\nlast_smell = 10\ntouch = 'pain += 1'", "[status.pain]");
    let times: Vec<_> =
        learning(&scenario).into_iter().map(|one| (one.listener, one.seconds.round())).collect();
    assert_eq!(times, [("Ann".into(), 1.0), ("Bob".into(), 8.0), ("Cy".into(), 16.0)]);
    let minds = Minds::after(&scenario);
    assert_eq!([minds.status("Ann", "pain"), minds.status("Bob", "pain")], [40.0, 0.0]);

    let fainted = in_the_dark(
        "lasts = '20s'\ntouch = 'pain += 1'",
        "[status.pain]\n[trigger.t]\nafter = 'start'\ndo = 'faint(1h)'",
    );
    assert_eq!(Minds::after(&fainted).status("Ann", "pain"), 40.0);

    let smells = |reach: u32| {
        let text = format!(
            "[space]\ngrid = '''\n.#.\n.#.\n...'''\n[[npc]]\nat = [2, 0]\nspeed = 0\n[[event]]\nname = 'e'\nat = [0, 0]\nsmell = {reach}"
        );
        reached(&mut run(&load(&text)), "e")
    };
    assert_eq!([smells(5), smells(6)], [0, 1]);
}

#[test]
fn a_sleeper_senses_nothing_but_a_loud_noise_and_the_unconscious_not_even_that() {
    let abed = |steps: &str| {
        let rules =
            format!("[action.sleep]\nasleep = true\ntakes = '1h'\n[goal.bed]\nsteps = [\"{steps}\"]\n");
        let scenario = plain(
            &format!(
                "{rules}[[event]]\nat = [10, 5]\nradius = 20\nnoise = 10\ntime = '1s'\n{}{}",
                standing("Ann", 14, ""),
                standing("Bob", 17, "")
            ),
            &["duration=30s"],
        );
        (
            sensed(&scenario).into_keys().collect::<Vec<_>>(),
            Doings::after(&scenario).has("Ann gives up: it was woken"),
        )
    };
    assert_eq!(abed("do('sleep')"), (vec!["Ann".into()], true));
    assert_eq!(abed("faint(1h)"), (vec![], false));
    assert_eq!(abed("wait(1h)").0.len(), 2);
}

#[test]
fn an_npc_notices_a_guard_who_is_off_his_post() {
    let rules = "[deed.absence]\ndegrees = { 'is off his post' = 5 }\ntext = '{subject} {degree}'
        [goal.inspect]\nwhen = 'guardian'\nsteps = [\"expect('Bob', 5, 'absence')\"]\n";
    let noticed = |x: u32, keys: &str| {
        let scenario = plain(
            &format!("{rules}{}{}", standing("Ann", 10, "guardian = true"), standing("Bob", x, keys)),
            &["duration=5s"],
        );
        Minds::after(&scenario).accounts("Ann", Credence::Believed)
    };
    assert_eq!((noticed(14, ""), noticed(16, "")), (vec![], vec!["Bob is off his post".into()]));
    for fallen in ["begins = 'die()'", "begins = 'faint(1h)'"] {
        assert_eq!(noticed(14, fallen), noticed(16, ""), "{fallen}");
    }
}
