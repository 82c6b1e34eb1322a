//! The rule language: what rules come to, and what is refused.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::desk::*;
use crate::minds::*;

const DECLARED: &str = "
[parameters]
two = 2
wait = '90s'
[personality]
brave = { share = 1 }
shy = { share = 0 }
[status]
a = { range = [-10, 10], start = 3 }
b = { range = [-10, 10], start = -2 }
huge = { range = [-1e9, 1e9], start = 1e9 }
anger = { toward = true }
[network.respect]
goal = '5 + 10 * brave'
[relationship.dating]
pairs = [['Ann', 'Cy']]
[item]
coins = { start = 7 }
wine = { tags = ['fine', 'foreign'] }
[deed.theft]
degrees = { robbed = 30 }
[[event]]
name = 'fire'
to = 'Ann'
[[event]]
name = 'flood'
to = 'Bob'
[[event]]
deed = 'robbed'
by = 'Bob'
against = 'Cy'
to = 'Ann'
[[topic]]
name = 'tax'
";

/// The value of each rule to Ann, ten seconds after her start.
fn values(rules: &[String]) -> Result<Vec<f32>, String> {
    let statuses: String =
        (0..rules.len()).map(|at| format!("[status.r{at}]\nrange = [-1e9, 1e9]\n")).collect();
    let effects: Vec<toml::Value> =
        rules.iter().enumerate().map(|(at, rule)| format!("r{at} = 0 + ({rule})").into()).collect();
    let ann = "ties = { Bob = 30, Cy = -20, Di = 60 }\ntraits = { job = 'smith', age = 41 }\ntastes = { fine = 0.5, foreign = -0.125 }\ndislikes = 'tax'
        begins = [\"anger('Bob') = 40\", \"anger('Ed') = 10\", \"respect('Bob') = 3\", \"goal(respect, 'Cy') = -5\", \"respect('Bob', 'Cy') = 9\", \"respect('Bob', me) = 4\"]";
    let others: String = ["Bob", "Cy", "Di", "Ed"]
        .iter()
        .zip(1..)
        .map(|(name, at)| standing(name, 10 * at, "traits.job = 'baker'"))
        .collect();
    let trigger = format!(
        "[trigger.t]\non = 'bell'\ndo = {}\n[[event]]\nname = 'bell'\ntime = '9.9s'\nto = 'Ann'\n",
        toml::Value::from(effects)
    );
    let text = format!("{DECLARED}{statuses}{trigger}{}{others}", standing("Ann", 0, ann));
    let scenario = try_load(&text, &["duration=11s", "preset=gossip", "day_length=40s"])?;
    let minds = Minds::after(&scenario);
    Ok((0..rules.len()).map(|at| minds.status("Ann", &format!("r{at}"))).collect())
}

#[test]
fn each_part_of_the_language_gives_its_value() {
    let cases = [
        ("1 + 2 * 3 - 8 / 4", 5.0),
        ("10 - 3 - 2 + -a", 2.0),
        ("24 / a / 2 * b", -8.0),
        ("a / 0", 0.0),
        ("huge * huge * 5", 1e9),
        ("1m + wait + 500ms + .5", 151.0),
        ("5 if a > b else 7 if brave else 9", 5.0),
        ("5 if a < b else 7 if shy else 9", 9.0),
        ("not shy and a >= 3 or b > 0", 1.0),
        ("not (brave and a != 3)", 1.0),
        ("min(a, b) + max(a, two) + abs(b) + clamp(a, 0, 1)", 4.0),
        ("me.a + age", 44.0),
        ("job == 'Smith' and job != 'baker'", 1.0),
        ("time + hour", 16.0),
        ("friendship('Bob') + friendship(me, 'Cy') + friendship('Ed')", 10.0),
        ("respect('Bob', 'Cy') + 10 * respect('Bob', me) + 100 * respect('Cy', 'Bob')", 49.0),
        ("goal(respect, 'Bob') + goal(respect, 'Cy')", 10.0),
        ("wish(respect, 'Bob')", 12.0),
        ("dating('Cy') + 2 * dating('Bob') + 4 * dating('Cy', me)", 5.0),
        ("count(friendship(someone) >= 30) + 10 * count(friendship(someone) < 30)", 22.0),
        ("sum(anger(someone)) + most(anger(someone) if friendship(someone) == 0)", 60.0),
        ("any(dating(someone) and friendship(someone) < 0) + 2 * any(anger(someone) > 40)", 1.0),
        ("coins + stock(wine) + (100 if wine) + (10 if coins)", 17.0),
        ("taste(wine) + taste('fine')", 0.875),
        ("knows('fire') + 2 * knows('flood')", 1.0),
        (
            "remembers('theft') + 2 * remembers('theft', 'Bob', 'Cy') + 4 * remembers('theft', anyone, 'Bob')",
            3.0,
        ),
        ("since('theft', 'Bob') + (since('theft', 'Cy') > 1000h)", 11.0),
        ("opinion('tax')", -1.0),
        ("hate('Bob') + like('Bob') + 2 * reputation('Bob')", -9.0),
        ("fact == 'bell' and seen and hops == 0 and fact != 'theft'", 1.0),
        ("chance(1) + 2 * chance(0) + 4 * (random() < 1)", 5.0),
    ];
    let got = values(&cases.map(|case| case.0.to_owned())).unwrap_or_else(|problem| panic!("{problem}"));
    for ((rule, expected), got) in cases.into_iter().zip(got) {
        assert!((got - expected).abs() <= 0.05, "`{rule}` gives {got}, not {expected}");
    }
}

/// A rule with the value that plain arithmetic gives it. Whole numbers keep both exact.
fn number() -> impl Strategy<Value = (String, f64)> {
    let named = [
        ("a", 3.0),
        ("b", -2.0),
        ("two", 2.0),
        ("brave", 1.0),
        ("shy", 0.0),
        ("coins", 7.0),
        ("respect('Bob')", 3.0),
    ];
    let leaf = prop_oneof![
        (0..5).prop_map(|n| (format!("{n}"), f64::from(n))),
        prop::sample::select(named.to_vec()).prop_map(|(name, value)| (name.to_owned(), value))
    ];
    leaf.prop_recursive(3, 16, 4, |inner| {
        (0..12, inner.clone(), inner.clone(), inner.clone(), inner).prop_map(
            |(form, (p, x), (q, y), (r, z), (s, w))| match form {
                0 => (format!("({p} + {q} - {r})"), x + y - z),
                1 => (format!("({p} * {q})"), x * y),
                2 => (format!("({p} - {q} * {r})"), x - y * z),
                3 => (format!("(-{p})"), -x),
                4 => (format!("({p} if {q} < {r} else {s})"), if y < z { x } else { w }),
                5 => (format!("({p} if {q} >= {r})"), if y >= z { x } else { 0.0 }),
                6 => (format!("({p} <= {q} and {r} != {s})"), f64::from(x <= y && z != w)),
                7 => (format!("({p} > {q} or not {r} == {s})"), f64::from(x > y || z != w)),
                8 => (format!("min({p}, {q})"), x.min(y)),
                9 => (format!("max({p}, abs({q}))"), x.max(y.abs())),
                10 => (format!("({p} * {q} / {q})"), if y == 0.0 { 0.0 } else { x }),
                _ => (format!("clamp({p}, -2, 4)"), x.clamp(-2.0, 4.0)),
            },
        )
    })
}

const TOKENS: &[&str] = &[
    "a",
    "huge",
    "1e9",
    "0",
    "0.000001",
    "-",
    "+",
    "*",
    "/",
    "(",
    ")",
    ",",
    ".",
    "if",
    "else",
    "and",
    "not",
    "==",
    "<",
    "=",
    "+=",
    "me",
    "them",
    "someone",
    "subject",
    "'Bob'",
    "'",
    "sum(",
    "any(",
    "goal(",
    "wish(respect,",
    "respect",
    "anger(",
    "random()",
    "give(",
    "since('theft')",
    "job",
    "fact",
    "thing",
    "taste(",
    "é",
    "\u{1F980}",
    "\\",
    "\n",
    "5x",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn compiled_rules_equal_plain_arithmetic(cases in prop::collection::vec(number(), 100)) {
        let cases: Vec<_> = cases.into_iter().filter(|case| case.0.len() < 980).collect();
        let got = values(&cases.iter().map(|case| case.0.clone()).collect::<Vec<_>>()).unwrap();
        for ((rule, expected), got) in cases.iter().zip(got) {
            prop_assert_eq!(f64::from(got), *expected, "{}", rule);
        }
    }

    #[test]
    fn no_arithmetic_gives_a_value_that_is_not_finite(
        rules in prop::collection::vec(prop::collection::vec((prop::sample::select(&["+", "-", "*", "/"][..]), prop::sample::select(
            &["huge", "-huge", "0", "shy", "1e9", "1e-38", "1e-45", "(huge * huge)", "(1 / huge / huge / huge / huge)", "since('theft', me)", "sum(huge)", "random()"][..],
        )), 1..20), 100),
    ) {
        let rules: Vec<String> = rules.iter().map(|terms| terms.iter().fold("a".into(), |rule: String, (sign, term)| format!("{rule} {sign} {term}"))).collect();
        // A NaN is unequal to itself, which shows before any status can bound it.
        let sound = values(&rules.iter().map(|rule| format!("abs({rule}) <= 1e9")).collect::<Vec<_>>()).unwrap();
        prop_assert!(sound.iter().all(|&is_sound| is_sound == 1.0));
    }

    #[test]
    fn any_text_is_either_refused_with_its_place_or_runs(rules in prop::collection::vec(prop::collection::vec(prop::sample::select(TOKENS), 0..7), 25)) {
        for rule in rules {
            match values(&[rule.join(" ")]) {
                Ok(got) => prop_assert!(got[0].is_finite()),
                Err(message) => prop_assert!(message.contains("s.toml:") && message.contains("help: "), "{}", message),
            }
        }
    }

    #[test]
    fn a_narrowed_search_finds_what_a_full_one_does(bond in prop::sample::select(&["friendship", "anger", "respect"][..]), limit in -3..7i32) {
        let limit = 10 * limit;
        let tests = ["<", "<=", "==", "!=", ">=", ">"].into_iter().flat_map(|sign| [format!("{bond}(someone) {sign} {limit}"), format!("{limit} {sign} {bond}(someone)")]);
        // An `or` hides the bounds from the compiler.
        let both: Vec<String> = tests.flat_map(|test| [format!("count({test})"), format!("count({test} or a > 9)")]).collect();
        prop_assert!(values(&both).unwrap().chunks(2).all(|pair| pair[0] == pair[1]));
    }
}

fn with_exchange(keys: &str) -> Result<townsfolk_scenario::Scenario, String> {
    try_load(
        &format!("include = 'standard'\n[[npc]]\nname = 'Ann'\ntraits.job = 'smith'\n[exchange.own]\n{keys}"),
        &[],
    )
}

#[test]
fn a_misspelt_name_is_refused_with_its_place_and_the_nearest_valid_one() {
    let cases = [
        ("desire = '2 * hungr'", "s.toml:6:15", "hunger"),
        ("desire = { 'is fond' = 'frendship(them)' }", "s.toml:6:25", "friendship"),
        ("when = ['brave', \"them == 'Anne'\"]", "s.toml:6:27", "Ann"),
        ("when = \"job == 'smth'\"", "s.toml:6:16", "smith"),
        ("when = \"remembers('insutl')\"", "s.toml:6:19", "insult"),
        ("desire = 'wish(atraction, them)'", "s.toml:6:16", "attraction"),
        ("desire = 'clmp(joy, 0, 1)'", "s.toml:6:11", "clamp"),
        ("positive.receiver = 'give(1, coin, them)'", "s.toml:6:30", "coins"),
        ("positive.receiver = 'gve(1, coins, them)'", "s.toml:6:22", "give"),
        ("gives = { fod = 1 }", "s.toml:6:11", "food"),
        ("starts = 'datng'", "s.toml:6:10", "dating"),
        ("desier = 1", "s.toml:6:1", "desire"),
        ("says = 'Hello, {lisener}'", "s.toml:6:8", "listener"),
        ("[norm.n]\non = 'romantik'", "s.toml:7:6", "romantic"),
        ("[trigger.t]\non = ['flirt', 'thef']", "s.toml:7:16", "theft"),
        ("[trigger.t]\nchanges = 'angr'", "s.toml:7:11", "anger"),
    ];
    for (keys, place, nearest) in cases {
        assert_refused(with_exchange(keys), &[place, &format!("did you mean `{nearest}`?")]);
    }
    assert_refused(
        try_load("include = 'standard'", &["exchange.joke.desire=wity"]),
        &["--set exchange.joke.desire=wity", "`witty`"],
    );
}

#[test]
fn a_key_in_the_wrong_table_is_told_where_it_belongs() {
    assert_refused(with_exchange("receiver = 'joy += 1'"), &["s.toml:6:1", "[exchange.NAME.positive]"]);
    assert_refused(
        with_exchange("[trigger.t]\ndesire = 1"),
        &["s.toml:7:1", "in [exchange.NAME] or in [norm.NAME]"],
    );
    assert_refused(try_load("[[exchange]]\nname = 'hug'", &[]), &["s.toml:1:", "[exchange.NAME]"]);
}

#[test]
fn a_wrong_type_or_a_slip_in_the_grammar_is_refused_with_its_fix() {
    let cases: [(&str, &[&str]); 19] = [
        ("when = 'hunger'", &["6:9", "is a number, and true or false is needed", "> 20"]),
        ("desire = 'them + 1'", &["6:11", "is a person, and a number is needed"]),
        ("desire = 'anger'", &["`anger(them)`"]),
        ("desire = 'joy(them)'", &["just `joy`"]),
        ("desire = 'anger(3)'", &["6:17", "a person is needed"]),
        ("desire = 'min(1)'", &["min(A, B)"]),
        ("when = 'them == Ann'", &["in quotes: 'Ann'"]),
        ("when = 'joy = 3'", &["6:13", "`==`"]),
        ("when = 'brave && shy'", &["6:15", "`and`"]),
        ("when = '1 < joy < 3'", &["chained"]),
        ("desire = '(joy + 1'", &["where `)` should be"]),
        ("desire = '2joy'", &["`*`"]),
        ("desire = '1e12'", &["too large"]),
        ("desire = 'harm'", &["means nothing here", "about a fact"]),
        ("desire = 'anger(third)'", &["has a `third`"]),
        ("positive.receiver = 'joy + 1'", &["does nothing", "`+=`"]),
        ("positive.receiver = 'coins += 1'", &["make(1, coins)"]),
        ("positive.receiver = 'dating(them) = true'", &["both sides must agree"]),
        ("positive.receiver = 'brave = true'", &["cannot change this"]),
    ];
    cases.into_iter().for_each(|(keys, expected)| assert_refused(with_exchange(keys), expected));
}

#[test]
fn a_rule_cannot_see_into_another_mind() {
    assert_refused(
        with_exchange("desire = 'them.hunger'"),
        &["does not know another's `hunger`", "`reveals`"],
    );
    assert_refused(with_exchange("reveals = 'hunger'\ndesire = 'them.hunger'"), &["s.toml:7:16"]);
    assert_refused(with_exchange("when = \"them.job == 'smith'\""), &["[traits.job]"]);
    assert_refused(with_exchange("positive.initiator = 'them.joy += 1'"), &["does not know"]);
    assert_refused(
        with_exchange("reveals = 'joy'\npositive.initiator = 'them.joy += 1'"),
        &["cannot change this"],
    );
    assert!(with_exchange("reveals = 'hunger'\nresponse = 'them.hunger'").is_ok());
}

#[test]
fn nesting_and_length_past_their_limits_are_refused() {
    let nested = |depth: usize, open: &str, close: &str| {
        with_exchange(&format!("desire = '{}1{}'", open.repeat(depth), close.repeat(depth)))
    };
    for (open, close) in [("(", ")"), ("-", ""), ("abs(", ")"), ("0 if shy else ", "")] {
        assert!(nested(31, open, close).is_ok());
        assert_refused(nested(32, open, close), &["s.toml:6:", "nested over 32 deep"]);
    }
    assert!(nested(249, "joy*", "").is_ok());
    assert_refused(nested(100_000, "(", ""), &["over 1000 bytes"]);
    assert_refused(with_exchange("when = 'any(any(brave))'"), &["inside another search"]);
    assert_refused(
        with_exchange("[network.respect]\ngoal = 'wish(respect, them)'"),
        &["s.toml:7:9", "cannot depend on a goal"],
    );
}

#[test]
fn declarations_that_cannot_work_are_refused() {
    let cases: [(&str, &[&str]); 9] = [
        ("[status.min]", &["word of the rule language"]),
        ("[status.'lamp oil']", &["could not name"]),
        ("[item.joy]", &["declared twice"]),
        ("[status.s]\nrange = [5, 1]", &["lower number first"]),
        ("[deed.d]", &["degrees"]),
        ("[trigger.t]\ndo = 'joy += 1'", &["exactly one of"]),
        ("[relationship.dating]\npairs = [['Ann', 'Ann']]", &["takes two"]),
        ("[[npc]]\ntraits.brave = 'very'", &["s.toml:7:16", "true or false"]),
        ("[[event]]\ndeed = 'kiled'", &["did you mean `killed`?"]),
    ];
    cases.into_iter().for_each(|(keys, expected)| assert_refused(with_exchange(keys), expected));
}

#[test]
fn triggers_that_set_each_other_off_end_and_each_fires_once() {
    let text = "[status]\na = {}\nb = {}\nanger = { toward = true }
        [trigger.ab]\nchanges = 'a'\ndo = ['b += 1', \"anger('Bob') += 1\"]
        [trigger.ba]\nchanges = 'b'\ndo = ['a += 10', 'b += 2']
        [trigger.spite]\nchanges = 'anger'\ndo = ['anger(them) += 5', \"anger('Cy') += 20\", 'a += 30']\n";
    let cast = standing("Ann", 0, "begins = 'a = 1'") + &standing("Bob", 10, "") + &standing("Cy", 20, "");
    let scenario = plain(&(text.to_owned() + &cast), &[]);
    let minds = Minds::after(&scenario);
    assert_eq!([minds.status("Ann", "a"), minds.status("Ann", "b")], [71.0, 3.0]);
    assert_eq!([minds.bond("Ann", "anger(Bob)"), minds.bond("Ann", "anger(Cy)")], [6.0, 45.0]);
}

#[test]
fn statuses_stay_in_their_range_and_drift_to_rest_and_a_timed_trigger_recurs() {
    let text = "[status]\nhunger = { rest = 100, drift = '200s' }\njoy = { drift = '50s' }\nanger = { toward = true, drift = '400s' }\nbeats = {}
        [trigger.heart]\nevery = '10s'\ndo = ['beats += 1', \"tally('beats')\"]\n";
    let scenario = plain(
        &(text.to_owned()
            + &standing("Ann", 0, "begins = ['joy = 500', \"anger('Bob') = 60\"]")
            + &standing("Bob", 9, "")),
        &[],
    );
    let mut world = start(&scenario, ONE_THREAD);
    for (seconds, expected) in [(20, [10.0, 60.0, 2.0, 55.0]), (300, [100.0, 0.0, 30.0, 0.0])] {
        world.run_until(townsfolk_runtime::Tick(10 * seconds)).unwrap();
        let minds = Minds::of(&scenario, &mut world);
        let got = ["hunger", "joy", "beats"]
            .map(|status| minds.status("Ann", status))
            .into_iter()
            .chain([minds.bond("Ann", "anger(Bob)")]);
        assert!(
            got.clone().zip(expected).all(|(got, expected)| (got - expected).abs() < 1e-3),
            "{:?}",
            Vec::from_iter(got)
        );
    }
    assert_eq!(world.tally().unwrap().get("rules.beats"), 60);
}

#[test]
fn chances_follow_the_seed_and_differ_between_npcs_and_between_rules() {
    let text = "[status]\nx = {}\ny = {}\n[[population]]\ncount = 2000\nbegins = ['x = chance(0.3)', 'y = chance(0.3)']";
    let draws = |seed: &str| {
        let scenario = plain(text, &[seed, "duration=1s"]);
        let minds = Minds::after(&scenario);
        minds
            .names()
            .iter()
            .map(|name| [minds.status(name, "x"), minds.status(name, "y")])
            .collect::<Vec<_>>()
    };
    let (first, share) = (draws("seed=1"), |draws: &[[f32; 2]], of: fn(&[f32; 2]) -> f32| {
        draws.iter().map(of).sum::<f32>() / 2000.0
    });
    assert!(
        (share(&first, |xy| xy[0]) - 0.3).abs() < 0.04
            && (share(&first, |xy| xy[0] * xy[1]) - 0.09).abs() < 0.025
    );
    assert!(first == draws("seed=1") && first != draws("seed=2"));
}
