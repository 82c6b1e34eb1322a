//! Reputation from the deeds that an NPC believes, after Carter.

use townsfolk_agents::{Credence, counted};
use townsfolk_scenario::Scenario;

use crate::desk::*;
use crate::minds::*;

pub const DEEDS: &str = "[deed.attack]\ndegrees = { 'shot at' = 20, wounded = 40, killed = 80 }\n[deed.aid]\ndegrees = { helped = -30 }\n";

/// A deed that reaches its witness at `second`. An empty `by` is unknown.
pub fn seen(second: u32, witness: &str, by: &str, deed: &str, against: &str) -> String {
    let by = if by.is_empty() { String::new() } else { format!("by = '{by}'") };
    format!("[[event]]\ntime = {second}\nto = '{witness}'\n{by}\ndeed = '{deed}'\nagainst = '{against}'\n")
}

/// Bob and Lisa stand together. Rex, Sly, Tom and Val are far from them and from each other.
fn village(events: &str, bob: &str, sets: &[&str]) -> Scenario {
    let far =
        [("Rex", "bandits"), ("Sly", "bandits"), ("Tom", "farmers"), ("Val", "farmers")].into_iter().zip(2..);
    let far: String =
        far.map(|((name, side), at)| standing(name, 15 * at, &format!("traits.side = '{side}'"))).collect();
    plain(&format!("{DEEDS}{events}{}{}{far}", standing("Bob", 1, bob), standing("Lisa", 2, "")), sets)
}

fn hates(minds: &Minds<'_>, name: &str) -> Vec<(String, f32)> {
    minds
        .held(name)
        .into_iter()
        .filter(|held| held.0.starts_with("hate") || held.0.starts_with("like"))
        .collect()
}

fn meters(expected: &[(&str, f32)]) -> Vec<(String, f32)> {
    expected.iter().map(|&(name, value)| (name.to_owned(), value)).collect()
}

#[test]
fn each_row_of_the_table_leaves_the_right_accounts_and_the_right_meters() {
    type Account = (&'static str, &'static str, &'static str);
    let rows: [([Account; 2], &[&str], f32); 7] = [
        ([("Rex", "wounded", "Tom"), ("", "shot at", "Tom")], &["Rex wounded Tom"], 20.0),
        ([("Rex", "killed", "Tom"), ("Rex", "wounded", "Val")], &["Rex killed Tom"], 40.0),
        ([("Rex", "shot at", "Tom"), ("", "killed", "Tom")], &["Rex killed Tom"], 40.0),
        ([("", "wounded", "Tom"), ("Rex", "shot at", "Tom")], &["Rex wounded Tom"], 20.0),
        ([("Rex", "shot at", "Tom"), ("Rex", "killed", "Val")], &["Rex killed Val"], 50.0),
        (
            [("Rex", "wounded", "Tom"), ("", "killed", "Val")],
            &["Rex wounded Tom", "Someone killed Val"],
            20.0,
        ),
        (
            [("Rex", "wounded", "Tom"), ("Rex", "shot at", "Val")],
            &["Rex wounded Tom", "Rex shot at Val"],
            30.0,
        ),
    ];
    for (row, (accounts, kept, hate)) in rows.into_iter().enumerate() {
        let events: String = accounts
            .iter()
            .zip(1..)
            .map(|((by, deed, against), second)| seen(second, "Bob", by, deed, against))
            .collect();
        let scenario = village(&events, "", &[]);
        let minds = Minds::after(&scenario);
        assert_eq!(minds.accounts("Bob", Credence::Believed), kept, "row {}", row + 1);
        assert_eq!(hates(&minds, "Bob"), meters(&[("hate(Rex)", hate)]), "row {}", row + 1);
    }
}

#[test]
fn accounts_from_different_occasions_are_of_different_deeds() {
    let scenario = village(
        &(seen(1, "Bob", "Rex", "wounded", "Tom") + &seen(4000, "Bob", "Sly", "wounded", "Tom")),
        "",
        &["duration=2h"],
    );
    assert_eq!(hates(&Minds::after(&scenario), "Bob"), meters(&[("hate(Rex)", 20.0), ("hate(Sly)", 20.0)]));
}

#[test]
fn bob_saw_shot_at_and_lisa_killed_and_one_talk_leaves_both_with_the_fuller_account_counted_once() {
    let mute = ["npc.Bob.assertiveness=1", "npc.Bob.assertiveness=0", "npc.Lisa.assertiveness=0"];
    for (lisas_subject, who_speaks, seed) in ["Rex", ""]
        .into_iter()
        .flat_map(|by| mute.map(|set| (by, set)))
        .flat_map(|(by, set)| (0..5).map(move |seed| (by, set, seed)))
    {
        let events =
            seen(0, "Bob", "Rex", "shot at", "Tom") + &seen(0, "Lisa", lisas_subject, "killed", "Tom");
        let sets = [
            "news.enabled=true",
            "talk.willingness=true",
            "talk.turns=1",
            "talk.cooldown=1h",
            who_speaks,
            &format!("seed={seed}"),
        ];
        let scenario = village(&events, "", &sets);
        let mut world = run(&scenario);
        let minds = Minds::of(&scenario, &mut world);
        assert_eq!(world.tally().unwrap().get(counted::COMPLETED), 1);
        for name in ["Bob", "Lisa"] {
            assert_eq!(
                minds.accounts(name, Credence::Believed),
                ["Rex killed Tom"],
                "{name} {lisas_subject} {who_speaks}"
            );
            assert_eq!(hates(&minds, name), meters(&[("hate(Rex)", 40.0)]));
        }
    }
}

#[test]
fn a_deed_counts_by_how_the_npc_feels_about_its_object() {
    let cases = [
        ("ties.Tom = 50", "wounded", "Tom", ("hate(Rex)", 40.0)),
        ("ties.Tom = -75", "wounded", "Tom", ("like(Rex)", 10.0)),
        ("", "wounded", "Bob", ("hate(Rex)", 40.0)),
        ("", "helped", "Tom", ("like(Rex)", 15.0)),
        ("ties.Tom = -100", "helped", "Tom", ("hate(Rex)", 15.0)),
    ];
    for (bob, deed, against, expected) in cases {
        assert_eq!(
            hates(&Minds::after(&village(&seen(1, "Bob", "Rex", deed, against), bob, &[])), "Bob"),
            meters(&[expected])
        );
    }
}

#[test]
fn a_group_answers_for_an_unknown_member_in_full_and_for_a_known_one_in_part() {
    let (vague, named) =
        (seen(1, "Bob", "bandits", "wounded", "Tom"), seen(2, "Bob", "Rex", "wounded", "Tom"));
    let held = |events: &str| {
        let scenario = village(events, "", &["reputation.groups=side"]);
        let minds = Minds::after(&scenario);
        (minds.accounts("Bob", Credence::Believed), hates(&minds, "Bob"))
    };
    assert_eq!(
        held(&vague),
        (vec!["One of the bandits wounded Tom".into()], meters(&[("hate(bandits)", 20.0)]))
    );
    assert_eq!(
        held(&(vague + &named)),
        (vec!["Rex wounded Tom".into()], meters(&[("hate(Rex)", 20.0), ("hate(bandits)", 5.0)]))
    );
    // Harm to one of a hated group is minded less.
    let revenge = held(&(named + &seen(3, "Bob", "Val", "killed", "Sly")));
    assert!(revenge.1.contains(&("hate(Val)".into(), 36.0)), "{revenge:?}");
}

#[test]
fn a_crime_with_no_witness_changes_nobodys_opinion_and_a_body_blames_nobody() {
    let crime = |x: u32, by: &str| {
        format!("[[event]]\nat = [{x}, 5]\nlasts = '1m'\ndeed = 'killed'\n{by}\nagainst = 'Tom'\n")
    };
    for (events, believed) in [(crime(12, "by = 'Rex'"), 0), (crime(1, ""), 2)] {
        let scenario = village(&events, "", &["news.enabled=true"]);
        let minds = Minds::after(&scenario);
        assert!(minds.names().iter().all(|name| minds.held(name).is_empty()));
        assert_eq!(
            minds.names().iter().flat_map(|name| minds.accounts(name, Credence::Believed)).count(),
            believed
        );
    }
}

#[test]
fn a_far_witness_may_miss_who_did_it_or_see_only_the_lesser_deed() {
    let crowd = |name: &str, x: u32| {
        format!("[[population]]\nname = '{name}'\ncount = 400\nat = [{x}, 5]\nmovement = 'stand'\n")
    };
    let event =
        "[[event]]\nat = [10, 5]\nradius = 6\nlasts = '20s'\ndeed = 'killed'\nby = 'Rex'\nagainst = 'Tom'\n";
    let scenario = village(
        &(event.to_owned() + &crowd("near", 13) + &crowd("far", 14)),
        "",
        &["duration=30s", "hearsay.miss_degree=0.25"],
    );
    let minds = Minds::after(&scenario);
    let share = |crowd: &str, account: &str| {
        (1..=400)
            .filter(|at| minds.accounts(&format!("{crowd} {at}"), Credence::Believed) == [account])
            .count() as f32
            / 400.0
    };
    assert_eq!(share("near", "Rex killed Tom"), 1.0);
    for (account, expected) in [
        ("Rex killed Tom", 0.375),
        ("Someone killed Tom", 0.375),
        ("Rex shot at Tom", 0.125),
        ("Someone shot at Tom", 0.125),
    ] {
        assert!((share("far", account) - expected).abs() < 0.07, "{account}");
    }
}

#[test]
fn a_rumor_that_circles_among_three_friends_moves_each_once_though_they_forget_it() {
    let friend = |name: &str, x: u32| standing(name, x, "memory_size = 1");
    let noise = "[[event]]\nevery = '20s'\ntags = { everyone = 9 }\n[status.shock]\n[trigger.t]\non = 'attack'\ndo = ['shock += 1', 'friendship(subject) -= blame']\n";
    let cast = friend("A", 1)
        + &friend("B", 2)
        + &friend("C", 3)
        + &standing("Rex", 50, "")
        + &standing("Tom", 70, "");
    let text = format!(
        "{DEEDS}{}{noise}{cast}",
        seen(0, "A", "Rex", "wounded", "Tom").replace("[[event]]", "[[event]]\nname = 'fight'")
    );
    let scenario =
        plain(&text, &["news.enabled=true", "news.refresh_on_repeat=true", "duration=30m", "talk.again=1s"]);
    let learnt = learning(&scenario).into_iter().filter(|one| one.fact == "fight").count();
    assert!(learnt > 6, "it must go round: {learnt}");
    let minds = Minds::after(&scenario);
    for name in ["A", "B", "C"] {
        assert_eq!(
            [minds.bond(name, "hate(Rex)"), minds.bond(name, "friendship(Rex)"), minds.status(name, "shock")],
            [20.0, -40.0, 1.0]
        );
    }
}

#[test]
fn reputations_outlast_the_news_and_are_bounded_in_number() {
    let thugs = "[[population]]\nname = 'thug'\ncount = 40\nat = [99, 9]\nmovement = 'stand'\n";
    let events: String = (1..=40)
        .map(|at| {
            seen(
                at,
                "Bob",
                &format!("thug {at}"),
                if at == 3 { "killed" } else { "shot at" },
                &format!("thug {}", at % 40 + 1),
            )
        })
        .collect();
    let scenario = village(&(events + thugs), "", &["reputation.size=4", "duration=5h", "reputation.care=1"]);
    let minds = Minds::after(&scenario);
    assert!(hates(&minds, "Bob").len() == 8 && minds.bond("Bob", "hate(thug 3)") == 80.0);
}
