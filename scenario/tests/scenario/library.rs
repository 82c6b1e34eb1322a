//! The standard library, and `camp`.

use std::collections::BTreeSet;

use townsfolk_agents::rulebook::Sort;
use townsfolk_runtime::{Host, Tick};
use townsfolk_scenario::Builtin;

use crate::desk::*;
use crate::minds::*;

#[test]
fn the_library_is_as_large_as_the_papers_and_uses_all_that_it_declares() {
    let scenario = builtin("camp", &[]);
    let (book, text) = (scenario.town().rulebook(), Builtin::STANDARD.text);
    let bonds = |is_right: fn(&Sort) -> bool| book.bonds.iter().filter(|bond| is_right(&bond.sort)).count();
    assert!(
        book.exchanges.len() >= 15
            && book.traits.len() >= 13 + 5
            && book.statuses.len() >= 15
            && scenario.notes().is_empty()
    );
    assert!(bonds(Sort::is_network) >= 3 && bonds(Sort::is_relationship) >= 2);
    for norm in ["dating", "friendship", "envy", "memory_outcome", "memory_frequency", "memory_decay"] {
        assert!(book.norms.iter().any(|name| name == norm));
    }
    let names =
        book.statuses.iter().map(|status| &status.name).chain(book.bonds.iter().map(|bond| &bond.name));
    for name in names.chain(&book.traits).filter(|name| !name.starts_with("taste")) {
        let uses = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| word == name).count();
        assert!(uses >= 2, "`{name}`");
    }
}

#[test]
fn every_exchange_of_the_library_happens_and_none_is_over_half_of_them() {
    let camps = (0..30).map(|seed| builtin("camp", &[&format!("seed={seed}"), "duration=1h"]));
    let mut all = Vec::new();
    for scenario in camps.chain([
        builtin("town", &["npcs=400", "duration=2h"]),
        builtin("camp", &["relationship.dating.pairs=[['Lydia', 'Farkas']]"]),
    ]) {
        all.extend(
            run(&scenario).take::<townsfolk_agents::Exchanged>().into_iter().map(|row| row.value.deed.verb),
        );
    }
    let scenario = builtin("camp", &[]);
    let book = scenario.town().rulebook();
    for exchange in &book.exchanges {
        let count = all.iter().filter(|&&verb| verb == exchange.verb).count();
        assert!(
            count > 0 && count < all.len() / 2,
            "{}: {count} of {}",
            book.verbs[usize::from(exchange.verb)].name,
            all.len()
        );
    }
}

/// Farkas's envy of Benor at its height, and how often he goes against him.
fn envy(seed: u32, more: &str) -> (f32, usize) {
    let scenario = try_load(&format!("include = 'camp'\nseed = {seed}\n{more}"), &[])
        .unwrap_or_else(|problem| panic!("{problem}"));
    let (mut world, mut most) = (start(&scenario, ONE_THREAD), 0f32);
    for minute in 1..=20 {
        world.run_until(Tick(600 * minute)).unwrap();
        most = most.max(Minds::of(&scenario, &mut world).bond("Farkas", "envy(Benor)"));
    }
    let is_hostile = |one: &&String| {
        ["insult Benor", "sneer Benor", "threaten Benor", "slander"]
            .iter()
            .any(|what| one.starts_with(&format!("Farkas {what}")))
    };
    (most, exchanges(&scenario, &mut world).iter().filter(is_hostile).count())
}

#[test]
fn envy_arises_in_camp_from_beliefs_alone() {
    let sum = |more: &str| {
        (0..20)
            .map(|seed| envy(seed, more))
            .fold([0, 0], |sum, (envy, acts)| [sum[0] + usize::from(envy > 20.0), sum[1] + acts])
    };
    let seen = sum("");
    // The two court just as before, where he can neither see nor hear of it.
    let unseen = sum("exchanges.seen_within = 0\nnews.enabled = false\ntalk.questions = false");
    // Nobody courts at all, and he is made to believe that Benor does.
    let imagined = sum(
        "norm.romance.desire = -999\n[trigger.fancy]\nafter = 'start'\nwhen = \"me == 'Farkas'\"\ndo = \"attraction('Benor', 'Lydia') = 60\"",
    );
    let unimagined = sum("norm.romance.desire = -999");
    println!(
        "seeds of 20 with envy, and hostile acts: seen {seen:?}, unseen {unseen:?}, imagined {imagined:?}, neither {unimagined:?}"
    );
    assert!(
        seen[0] == 20 && seen[1] >= 40 && unseen[0] == 0 && unseen[1] <= seen[1] / 10,
        "{seen:?} {unseen:?}"
    );
    assert!(imagined[1] >= 20 && unimagined[1] <= imagined[1] / 5, "{imagined:?} {unimagined:?}");
}

#[test]
fn a_named_npc_has_only_the_traits_that_it_lists_and_others_draw_theirs() {
    let text = format!(
        "include = 'standard'\n{}[[population]]\ncount = 2000\ntraits.extraversion = 'introvert'",
        standing("Ann", 0, "traits.brave = true")
    );
    let scenario = plain(&text, &["duration=0s"]);
    let (minds, book) = (Minds::after(&scenario), scenario.town().rulebook());
    let value = |npc: &townsfolk_agents::Npc, name: &str| {
        npc.psyche().unwrap().trait_value(book.traits.iter().position(|one| one == name).unwrap(), book)
    };
    let has: BTreeSet<&str> = book
        .traits
        .iter()
        .map(String::as_str)
        .filter(|name| !name.starts_with("taste") && value(minds.npc("Ann"), name) != 0.0)
        .collect();
    assert_eq!(has, ["brave"].into());
    let mean = |name: &str| minds.npcs[1..].iter().map(|npc| value(&npc.1, name)).sum::<f32>() / 2000.0;
    assert!(
        (mean("friendly") - 0.25).abs() < 0.03
            && (mean("extraversion") + 0.7).abs() < 1e-3
            && mean("openness").abs() < 0.03
    );
}

#[test]
fn new_rules_take_over_a_running_world_and_the_same_rules_change_nothing() {
    let (scenario, host) = (builtin("camp", &[]), Host::Lockstep { threads: 2 });
    let go_on = |text: &str| {
        let (new, mut world) = (load(text), start(&scenario, host));
        world.run_until(Tick(3003)).unwrap();
        new.check_replaces(&scenario).map_err(|problem| problem.to_string())?;
        world.replan(new.plan().unwrap(), host).unwrap();
        world.run_until(scenario.end()).unwrap();
        Ok::<_, String>(world)
    };
    assert_eq!(
        go_on("include = 'camp'\nname = 'camp'").unwrap().digest().unwrap(),
        run(&scenario).digest().unwrap()
    );
    assert!(
        go_on("include = 'camp'\nname = 'camp'\n[exchange.bow]\ndesire = 999\nresponse = 99")
            .unwrap()
            .tally()
            .unwrap()
            .get("exchanges.bow.positive")
            > 10
    );
    for (change, what) in [
        ("status.mood = {}", "the statuses"),
        ("deed.oath.degrees.swore = 1", "the deeds"),
        ("space.wrap = true\nspace.size = [40, 40]", "`space.size`"),
    ] {
        assert!(
            go_on(&format!("include = 'camp'\nname = 'camp'\n{change}"))
                .is_err_and(|message| message.contains(what))
        );
    }
}
