//! Bad scenarios. Each message must name the place and the fix.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use townsfolk_scenario::Builtin;

use crate::desk::*;

#[test]
fn a_misspelt_key_is_shown_in_its_line_with_the_nearest_name() {
    let message = try_load("[[npc]]\nname = \"Bob\"\nintrests = { wood = 1.0 }", &[]).err().unwrap();
    let expected = "\
error: unknown key `intrests`
 --> s.toml:3:1
  |
3 | intrests = { wood = 1.0 }
  | ^^^^^^^^
  |
  = help: did you mean `interests`?";
    assert_eq!(message, expected);
}

#[test]
fn each_bad_file_is_refused_at_its_place() {
    let cases: &[(&str, &[&str])] = &[
        ("[talk]\ncontact_radius = 2", &["s.toml:2:1", "belongs in [space]"]),
        ("[space]\nseed = 2", &["s.toml:2:1", "at the top"]),
        ("[spaec]", &["s.toml:1:2", "`space`"]),
        ("[npc]\nname = 'a'", &["s.toml:1:", "[[npc]]"]),
        ("[event]\nname = 'a'", &["s.toml:1:", "[[event]]"]),
        ("[[space]]", &["s.toml:1:", "[space]"]),
        ("[[population]]\nspeed = { unifrom = [1, 2] }", &["s.toml:2:11", "`uniform`"]),
        ("[[population]]\nspeed = { uniform = [2, 1] }", &["s.toml:2:9", "lower number first"]),
        ("[space]\ncontact_radius = -1", &["s.toml:2:18", "from 0 to 60000"]),
        ("[space]\nsize = [nan, 4]", &["s.toml:2:8", "nan"]),
        ("[space]\nwrap = 'yes'", &["s.toml:2:8", "true or false"]),
        ("[[event]]\n[[event]]\ntags = { wood = inf }", &["s.toml:3:17", "inf"]),
        ("[[population]]\ncount = 1_000_000_000_000", &["s.toml:2:9", "100000000"]),
        ("[[population]]\ncount = 9e7\n[[population]]\ncount = 9e7", &["over the limit"]),
        ("[[population]]\ncount = 2.5", &["s.toml:2:9", "whole number"]),
        ("duration = '20 parsecs'", &["s.toml:1:12", "\"20m\""]),
        ("duration = 20m", &["s.toml:1:", "quotes"]),
        ("duration = '100years'", &["s.toml:1:12", "`tick`"]),
        ("tick = 0", &["s.toml:1:8", "1ms"]),
        ("format = 2\nnovelty = 1", &["s.toml:1:10", "later release"]),
        ("[space]\ncontacts = 'gone.csv'", &["s.toml:2:12", "gone.csv"]),
        ("[space]\nsize = [4, 9]\nwrap = true", &["s.toml:2:8", "twice the radius"]),
        ("space.size = [9, 9]\n[[npc]]\npatrol = [[1, 1], [10, 1]]", &["s.toml:3:10", "outside the space"]),
        ("[[npc]]\npatrol = [[1, 1]]\ngo_to = [2, 2]", &["s.toml:3:9", "keep one"]),
        ("[[npc]]\nmovement = 'stnd'", &["s.toml:2:12", "`stand`"]),
        ("[[npc]]\nname = 'Bob'\n[[npc]]\nname = 'Bob'", &["s.toml:4:8", "two agents"]),
        ("[[npc]]\nname = 'Bob'\n[[npc]]\nfollow = 'Bobb'", &["s.toml:4:10", "`Bob`?"]),
        ("[[npc]]\nkind = 'spredder'", &["s.toml:2:8", "`spreader`?"]),
        ("[[npc]]\ninterests = { wood = 1, Wood = 2 }", &["s.toml:2:13", "twice"]),
        ("[[event]]\nname = 'a'\n[[event]]\nname = 'a'", &["s.toml:4:8", "two facts"]),
        ("[[event]]\nto = ['npc 1', 'npc 101']", &["s.toml:2:16", "npc 101"]),
        ("[[event]]\nevery = 0", &["s.toml:2:9", "lengthen"]),
        ("[[event]]\nevery = 1\nlasts = 'forever'", &["s.toml:2:9", "pile up"]),
        ("[spread]\nchance = 50", &["s.toml:2:10", "from 0 to 1"]),
        ("[spread]\nsources = ['nobody']", &["s.toml:2:12", "nobody"]),
    ];
    cases.iter().for_each(|(text, expected)| assert_refused(try_load(text, &[]), expected));
    assert_refused(try_load(&format!("a = {}", "[".repeat(100_000)), &[]), &["s.toml:1:"]);
}

#[test]
fn a_bad_override_is_blamed_on_its_flag() {
    let cases: &[(&str, &str)] = &[
        ("space.contact_raduis=2", "`contact_radius`?"),
        ("spase.wrap=true", "`space`?"),
        ("space.contact_radius=-2", "from 0 to"),
        ("npc.Bbo.speed=2", "unknown"),
        ("event.7.time=1s", "entry"),
        ("format.x=1", "has no keys"),
        ("npcs=0", "at least 1"),
    ];
    for (set, expected) in cases {
        assert_refused(try_load(Builtin::STARTER, &[set]), &[&format!("--set {set}"), expected]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_value_in_any_key_is_refused_or_runs(
        key in prop::sample::select(every_key()),
        value in prop::sample::select(&[
            "0", "1", "-1", "1e-9", "255", "59999", "1e9", "1e300", "nan", "true", "never", "\"\"", "[]", "[0, 0]", "[[0, 0]]",
            "{}", "Bob", "1ms", "1day", "{ normal = [1, 1e15] }", "{ a = 0 }", "{ a = 1e9, b = 1e9 }",
        ][..]),
    ) {
        match try_load(Builtin::STARTER, &["population.count=20", &format!("{key}={value}")]) {
            Ok(scenario) if scenario.town().roster.size() < 1000 => {
                prop_assert!(start(&scenario, ONE_THREAD).run_until(townsfolk_runtime::Tick(150)).is_ok());
            }
            Ok(_) => prop_assert!(key == "npcs" || key.ends_with("count")),
            Err(message) => prop_assert!(message.contains("-->") && message.contains("help: "), "{}", message),
        }
    }
}

fn every_key() -> Vec<String> {
    let schema = townsfolk_scenario::Kinds::default().schema();
    let keys = |(table, schema): (&String, &serde_json::Value)| {
        match schema.get("items").unwrap_or(schema)["properties"].as_object() {
            Some(keys) => keys
                .keys()
                .map(|key| format!("{table}{}.{key}", if schema["items"].is_null() { "" } else { ".0" }))
                .collect(),
            None => vec![table.clone()],
        }
    };
    schema["properties"].as_object().unwrap().iter().flat_map(keys).collect()
}
