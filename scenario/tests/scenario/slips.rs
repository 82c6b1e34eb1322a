//! Slips in rules that would run, and do something other than what was meant.

use crate::desk::*;
use crate::minds::*;

const DECLARED: &str = "
[parameters]
close = 2
rate1 = 1
[status.hunger]
range = [0, 1e9]
[item.coins]
[deed.hit]
degrees = { slapped = 10, killed = 80 }
[exchange.flirt.desire]
'has a ready wit' = 1
";

fn with_effect(effect: &str) -> String {
    format!("{DECLARED}[trigger.t]\nafter = 'start'\ndo = \"{effect}\"\n{}", standing("Ann", 1, ""))
}

#[test]
fn a_set_that_nearly_names_a_declaration_is_refused_and_a_new_name_is_not() {
    for (set, meant) in [
        ("parameters.clos=3", "`close`"),
        ("status.hungr.drift=1m", "`hunger`"),
        ("exchange.flrt.when=false", "`flirt`"),
        ("exchange.flirt.desire.has a redy wit=5", "`has a ready wit`"),
    ] {
        assert_refused(try_load(DECLARED, &[set]), &["did you mean", meant, set]);
    }
    try_load(DECLARED, &["parameters.rate2=3", "status.thirst.drift=1m"]).unwrap();
}

#[test]
fn constants_that_cannot_be_meant_are_refused() {
    for (effect, expected) in [
        ("hunger = 1 if hour > 9h", "from 0 to 24"),
        ("hunger = chance(30)", "0.3 for 30%"),
        ("hunger = clamp(5, 10, 0)", "not in order"),
        ("make(1.9, coins)", "whole numbers"),
        ("use(-3, coins)", "whole numbers"),
        ("hunger = remembers('slapped')", "a degree of `hit`"),
    ] {
        assert_refused(try_load(&with_effect(effect), &[]), &[expected, "s.toml:"]);
    }
    for key in ["text", "says"] {
        assert_refused(
            try_load(DECLARED, &[&format!("exchange.flirt.{key}='of {{third}}'")]),
            &["slot `third`"],
        );
    }
}

#[test]
fn times_are_written_in_rules_as_they_are_elsewhere() {
    for (time, seconds) in [("1m 30s", 90.0), ("2 * 1h 1m 1s", 7322.0), ("never", 1e9)] {
        let scenario = plain(&with_effect(&format!("hunger = {time}")), &["duration=1s"]);
        assert_eq!(Minds::after(&scenario).status("Ann", "hunger"), seconds);
    }
}

#[test]
fn a_cell_that_is_no_number_or_no_count_is_refused_with_its_row() {
    let scenario = format!("{}[[population]]\nfile = 'data'", with_effect("hunger = wealth"));
    for (row, expected) in
        [("Di,NA,1", "`NA`"), ("Di,2,2.7", "a whole number"), ("Di,2,-4", "a whole number")]
    {
        assert_refused(
            with_file(&scenario, format!("name,wealth,coins\nCy,5,1\n{row}\n")),
            &[expected, "data:3"],
        );
    }
}

#[test]
fn what_would_do_nothing_is_warned_of() {
    let notes = |text: &str, sets: &[&str]| try_load(text, sets).unwrap().notes().join("\n");
    assert!(notes(&(with_effect("false") + "traits.hungr = 5"), &[]).contains("did you mean `hunger`"));
    let befriends = with_effect("friendship('Bob') += 30") + &standing("Bob", 2, "");
    assert!(notes(&befriends, &["preset=news"]).contains("`ties.enabled = true`"));
    assert!(!notes(&befriends, &["preset=gossip"]).contains("ties.enabled"));
}
