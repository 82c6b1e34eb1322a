//! Exchanges, against Morais et al. and the faults that users of Ensemble have met.

use townsfolk_agents::{Reasoning, Word};
use townsfolk_runtime::Tick;
use townsfolk_scenario::Scenario;

use crate::desk::*;
use crate::minds::*;

/// Ann and Bob stand together, and only she begins anything: once, unless `sets` say otherwise.
fn pair(rules: &str, ann: &str, bob: &str, more: &str, sets: &[&str]) -> Scenario {
    let cast = standing("Ann", 1, ann) + &standing("Bob", 2, &format!("assertiveness = 0\n{bob}")) + more;
    let fixed = ["duration=2m", "explain=Ann", "exchanges.cooldown=1h", "talk.willingness=true"];
    plain(&format!("{rules}\n{cast}"), &[&fixed, sets].concat())
}

fn happenings(scenario: &Scenario) -> Vec<String> {
    exchanges(scenario, &mut run(scenario))
}

/// The volition toward the exchange `name` each time that Ann weighs it, with its terms.
fn volitions(scenario: &Scenario, name: &str) -> Vec<(f32, Vec<(String, f32)>)> {
    let options = run(scenario).take::<Reasoning>().into_iter().flat_map(|row| row.value.options);
    options
        .filter(|option| option.what[0] == Word::from(name))
        .filter_map(|option| Some((option.score.ok()?, option.terms)))
        .collect()
}

#[test]
fn the_papers_worked_volitions_are_12_and_2() {
    let rules = "[status]\nhappiness.start = 4\ndisgust.start = 0\nhunger.start = 1
        [exchange.sum]\ndesire = ['3 * happiness', '-1 * disgust', '0 * hunger']
        [exchange.goal]\ndesire = 'wish(friendship, them)'";
    let scenario = pair(rules, "ties.Bob = 3\nbegins = \"goal(friendship, 'Bob') = 5\"", "", "", &[]);
    assert_eq!([volitions(&scenario, "sum")[0].0, volitions(&scenario, "goal")[0].0], [12.0, 2.0]);
    assert_eq!(happenings(&scenario), ["Ann sum Bob neutral"]);
}

#[test]
fn two_thresholds_give_three_outcomes_each_with_its_own_effects_and_line() {
    let ending = |(name, at)| {
        format!(
            "{name} = {{ initiator = 'x += {at}', receiver = 'x += {at}0', says = 'I am {name}, {{listener}}.' }}\n"
        )
    };
    let endings: String = [("negative", 1), ("neutral", 2), ("positive", 3)].map(ending).concat();
    let rules = format!(
        "status.x = {{}}\n[exchange.hug]\nsays = 'Come here.'\ndesire = 1\nresponse = 'friendship(them)'\nthresholds = [-5, 10]\n{endings}"
    );
    for (tie, outcome, at) in
        [(-6, "negative", 1.0), (-5, "neutral", 2.0), (10, "neutral", 2.0), (11, "positive", 3.0)]
    {
        let scenario = pair(&rules, "", &format!("ties.Ann = {tie}"), "", &[]);
        let minds = Minds::after(&scenario);
        assert_eq!(happenings(&scenario), [format!("Ann hug Bob {outcome}")]);
        assert_eq!([minds.status("Ann", "x"), minds.status("Bob", "x")], [at, 10.0 * at]);
        assert_eq!(
            script(&scenario)[2..4],
            ["Ann: Come here.".to_owned(), format!("Bob: I am {outcome}, Ann.")]
        );
    }
}

#[test]
fn when_a_likes_b_and_b_dislikes_a_then_bs_own_rules_decide_and_preconditions_bind_only_a() {
    let rules = "[exchange.hug]\nwhen = 'friendship(them) > 0'\ndesire = 'friendship(them)'\nresponse = 'friendship(them) + 20'";
    assert_eq!(
        happenings(&pair(rules, "ties.Bob = 90", "ties.Ann = -40", "", &[])),
        ["Ann hug Bob negative"]
    );
    assert_eq!(
        happenings(&pair(rules, "ties.Bob = 90", "ties.Ann = -10", "", &[])),
        ["Ann hug Bob positive"]
    );
    assert!(happenings(&pair(rules, "ties.Bob = -10", "ties.Ann = 90", "", &[])).is_empty());
}

#[test]
fn nothing_is_begun_without_a_positive_volition_and_a_cooldown_follows_its_rule() {
    assert!(happenings(&pair("[exchange.hug]\ndesire = 0", "", "", "", &[])).is_empty());
    let count = |shy: bool| {
        let sets = ["exchanges.cooldown=60s + 140s * shy", "duration=30m"];
        happenings(&pair(
            "personality.shy.share = 0\n[exchange.hug]\ndesire = 1",
            &format!("traits.shy = {shy}"),
            "",
            "",
            &sets,
        ))
        .len()
    };
    // Each takes 4 s, after a wait of up to 10 s for the next look round.
    assert!(
        (24..=29).contains(&count(false)) && (8..=9).contains(&count(true)),
        "{} {}",
        count(false),
        count(true)
    );
}

#[test]
fn a_rule_about_a_third_party_does_not_count_again_for_each_bystander() {
    let rules = "[exchange.moan]\nthird = 'friendship(third) < 0'\ndesire = ['5', '-0.1 * friendship(third)']
        [norm.n]\ndesire = '7 if any(friendship(someone) < 0)'";
    for bystanders in [1, 2, 12] {
        let ties: String = (1..=bystanders)
            .map(|at| format!("ties.'extra {at}' = {}\n", if at == bystanders { -30 } else { -10 }))
            .collect();
        let extras = format!(
            "[[population]]\nname = 'extra'\ncount = {bystanders}\nat = [4, 5]\nmovement = 'stand'\nassertiveness = 0\ncooperativeness = 0"
        );
        let scenario = pair(rules, &ties, "", &extras, &[]);
        assert_eq!(volitions(&scenario, "moan")[0].0, 15.0);
        assert_eq!(happenings(&scenario), [format!("Ann moan Bob neutral about extra {bystanders}")]);
    }
}

#[test]
fn a_rule_can_name_one_character_and_want_something_for_a_third() {
    let rules = "[exchange.match]\nwhen = \"them == 'Bob'\"\nthird = \"third == 'Cy'\"\ndesire = '50 - friendship(them, third)'\nresponse = 1
        positive = { receiver = 'friendship(third) += 25', initiator = 'friendship(them, third) += 50' }";
    let others = standing("Cy", 50, "") + &standing("Di", 0, "assertiveness = 0");
    let scenario = pair(rules, "", "", &others, &["exchanges.cooldown=0", "duration=10m"]);
    assert_eq!(happenings(&scenario), ["Ann match Bob positive about Cy"]);
    assert_eq!(Minds::after(&scenario).bond("Bob", "friendship(Cy)"), 25.0);
}

#[test]
fn every_options_score_is_explained_term_by_term_and_that_changes_nothing() {
    let rules = "[exchange.hug]\nintention = 'warm'\ndesire = { 'is fond' = '0.5 * friendship(them)', 'is no hugger' = -3, 'is idle' = 0 }
        [exchange.hit]\nwhen = { 'is awake' = true, 'hates them' = 'friendship(them) < 0' }\ndesire = 99
        [exchange.nod]\ndesire = 1\n[norm.custom]\non = 'warm'\ndesire = { 'it is the custom' = 2 }";
    let scenario = pair(rules, "ties.Bob = 20", "", "", &[]);
    let choices = run(&scenario).take::<Reasoning>();
    let options = &choices.iter().find(|row| row.value.options.len() == 3).unwrap().value.options;
    let got: Vec<_> = options.iter().map(|option| (option.score.clone(), option.is_chosen)).collect();
    assert_eq!(
        got,
        [(Ok(9.0), true), (Err("this does not hold: hates them".into()), false), (Ok(1.0), false)]
    );
    let terms = [("is fond", 10.0), ("is no hugger", -3.0), ("it is the custom (norm `custom`)", 2.0)];
    assert_eq!(options[0].terms, terms.map(|(words, value)| (words.to_owned(), value)));

    let [plain, explained] = ["explain=[]", "explain=['villager 1', 'villager 2', 'guard 1']"]
        .map(|set| builtin("town", &["npcs=200", set]));
    let (mut plain, mut explained) = (run(&plain), run(&explained));
    assert_eq!(plain.digest().unwrap(), explained.digest().unwrap());
    assert!(plain.take::<Reasoning>().is_empty());
    let choices = explained.take::<Reasoning>();
    for kind in [
        "whom to approach",
        "whether to",
        "what news to offer",
        "what news to hear",
        "which kind",
        "what to do",
        "which exchange",
        "how to take",
        "where to go",
        "what a topic",
    ] {
        assert!(
            choices
                .iter()
                .any(|row| matches!(&row.value.question[0], Word::Text(text) if text.starts_with(kind))),
            "{kind}"
        );
    }
    for option in choices.iter().flat_map(|row| &row.value.options).filter(|option| !option.terms.is_empty())
    {
        let (score, sum) =
            (option.score.clone().unwrap(), option.terms.iter().map(|term| term.1).sum::<f32>());
        assert!((score - sum).abs() < 1e-3 * score.abs().max(1.0), "{option:?}");
    }
}

/// What a norm of the standard library adds to Ann's wish for an exchange of `intention`, each time.
fn norm(name: &str, intention: &str, rules: &str, ann: &str, response: i32) -> Vec<f32> {
    let rules = format!(
        "include = 'standard'\n{rules}\n[exchange.own]\nintention = '{intention}'\ndesire = 1000\nresponse = {response}\nthresholds = [-500, 500]"
    );
    let ann = format!("{ann}\ntraits.friendly = false");
    let scenario = pair(
        &rules,
        &ann,
        "",
        &standing("Cy", 50, ""),
        &["exchanges.cooldown=0", "duration=1m", "talk.willingness=false", "talk.turns=1", "talk.again=1s"],
    );
    let of_norm = |terms: Vec<(String, f32)>| {
        terms
            .iter()
            .filter(|term| term.0.ends_with(&format!("`{name}`)")))
            .fold(0.0, |sum, term| sum + term.1)
    };
    volitions(&scenario, "own").into_iter().map(|volition| of_norm(volition.1)).collect()
}

#[test]
fn those_who_are_dating_or_friends_want_positive_exchanges() {
    let pact = |name: &str| format!("relationship.{name}.pairs = [['Ann', 'Bob']]");
    assert_eq!(
        ["positive", "romantic", "negative"].map(|intention| norm(
            "dating",
            intention,
            &pact("dating"),
            "",
            0
        )[0]),
        [8.0, 8.0, 0.0]
    );
    assert_eq!(
        ["positive", "romantic"].map(|intention| norm("friendship", intention, &pact("friends"), "", 0)[0]),
        [5.0, 0.0]
    );
    assert_eq!(
        [norm("dating", "positive", "", "", 0)[0], norm("friendship", "positive", "", "", 0)[0]],
        [0.0, 0.0]
    );
}

#[test]
fn envy_takes_love_and_any_of_three_beliefs() {
    let envy = |begins: &[&str]| norm("envy", "negative", "", &format!("begins = {begins:?}"), 0)[0];
    for belief in
        ["attraction('Bob', 'Cy') = 30", "attraction('Cy', 'Bob') = 30", "admiration('Cy', 'Bob') = 30"]
    {
        assert_eq!(
            [envy(&["attraction('Cy') = 70", belief]), envy(&["attraction('Cy') = 20", belief])],
            [10.0, 0.0]
        );
    }
    assert_eq!(envy(&["attraction('Cy') = 70"]), 0.0);
}

#[test]
fn memory_of_outcome_frequency_and_age_weigh_on_an_exchange() {
    assert_eq!(
        [-999, 0, 999].map(|response| norm("memory_outcome", "x", "", "", response)[2]),
        [-24.0, -8.0, 0.0]
    );
    assert_eq!(norm("memory_frequency", "x", "", "", 999)[..3], [0.0, -5.0, -10.0]);
    assert_eq!(norm("memory_frequency", "x", "", "traits.obnoxious = true", 999)[..3], [0.0, -2.0, -4.0]);
    let rules = "include = 'standard'\n[exchange.own]\ndesire = 1000";
    let scenario = pair(rules, "traits.friendly = false", "", "", &["exchanges.cooldown=5m", "duration=6m"]);
    let eased =
        volitions(&scenario, "own")[1].1.iter().find(|term| term.0.contains("memory_decay")).unwrap().1;
    assert!((2.5..2.6).contains(&eased), "{eased}");
}

#[test]
fn the_initiator_walks_up_and_tires_and_the_exhausted_rest_at_home() {
    let rules = "include = 'standard'\n[exchange.own]\ndesire = 1000";
    let ann = "traits = { friendly = false, tiredness = 90 }\nassertiveness = 1";
    let cast = standing("Ann", 1, ann) + &standing("Bob", 7, "assertiveness = 0");
    let sets = [
        "talk.willingness=true",
        "space.contact_radius=7",
        "exchanges.reach=1",
        "exchanges.cooldown=0",
        "parameters.rest_time=5m",
    ];
    let scenario = plain(&format!("{rules}\n{cast}"), &sets);
    let (mut world, ann, mut furthest) =
        (start(&scenario, ONE_THREAD), scenario.town().roster.find("Ann").unwrap(), 0f64);
    for second in 1..=240 {
        world.run_until(Tick(10 * second)).unwrap();
        furthest = furthest.max(world.body(ann).unwrap().unwrap().at.x());
    }
    assert!((5.8..6.2).contains(&furthest), "{furthest}");
    assert_eq!(exchanges(&scenario, &mut world).len(), 3);
    assert!(
        world.body(ann).unwrap().unwrap().at.x() < 1.1
            && Minds::of(&scenario, &mut world).status("Ann", "tiredness") == 100.0
    );
    world.run_until(Tick(6000)).unwrap();
    assert!(
        exchanges(&scenario, &mut world).len() > 3
            && Minds::of(&scenario, &mut world).status("Ann", "tiredness") < 70.0
    );
}

#[test]
fn a_nickname_is_used_until_the_two_are_introduced() {
    let lines = "[[line]]\nid = 'g'\nwhen = 'greet'\ntext = 'Hail, {listener}.'\n[[line]]\nid = 'i'\nwhen = 'exchange.introduce'\ntext = 'Who are you?'";
    let scenario = pair(
        "include = 'standard'\nexchange.joke.desire = 20",
        "traits.shy = false",
        "nickname = 'Horned Man'\ntraits.shy = false",
        lines,
        &["exchanges.cooldown=0"],
    );
    let said: Vec<String> = script(&scenario)
        .into_iter()
        .filter(|line| line.starts_with("Ann: Hail") || line.contains("Who are"))
        .collect();
    assert_eq!(said[..3], ["Ann: Hail, Horned Man.", "Ann: Who are you?", "Ann: Hail, Bob."]);
}

#[test]
fn a_gift_is_chosen_and_taken_by_the_cultural_tags_of_the_things() {
    let rules = "[item]\nwine.tags = ['fine']\nale.tags = ['plain']\nmud = {}
        [exchange.gift]\nthing = \"thing != 'mud'\"\ndesire = '2 - taste(thing)'\nresponse = 'taste(thing)'\ngives = { thing = 2 }";
    let ann = "has = { wine = 2, ale = 2, mud = 9 }\ntastes = { fine = 1, plain = -1 }";
    for (taste, ale) in [(0.5, 2), (-0.5, 0)] {
        let scenario = pair(rules, ann, &format!("tastes = {{ fine = 1, plain = {taste} }}"), "", &[]);
        let minds = Minds::after(&scenario);
        assert_eq!(
            [minds.stock("Bob", "ale"), minds.stock("Ann", "ale"), minds.stock("Bob", "wine")],
            [ale, 2 - ale, 0]
        );
    }
}

#[test]
fn a_trade_needs_both_to_have_their_part() {
    let rules = "[item]\ncoins = {}\nfood = {}\n[exchange.buy]\ndesire = 1\nresponse = 1\ngives = { coins = 2 }\ngets = { food = 1 }";
    for (coins, food, ends, after) in [
        (3, 1, vec!["Ann buy Bob positive"], [1, 1, 2, 0]),
        (3, 0, vec!["Ann buy Bob neutral"], [3, 0, 0, 0]),
        (1, 1, vec![], [1, 0, 0, 1]),
    ] {
        let scenario = pair(rules, &format!("has.coins = {coins}"), &format!("has.food = {food}"), "", &[]);
        let minds = Minds::after(&scenario);
        assert_eq!(happenings(&scenario), ends);
        assert_eq!(
            [("Ann", "coins"), ("Ann", "food"), ("Bob", "coins"), ("Bob", "food")]
                .map(|(who, item)| minds.stock(who, item)),
            after
        );
    }
}
