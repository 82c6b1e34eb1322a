//! Items and relationships, when letters are lost, repeated and delayed.

use std::sync::Arc;

use rand::{RngExt, SeedableRng};
use townsfolk_agents::{Character, Letter, Nature, Npc, looks};
use townsfolk_runtime::*;
use townsfolk_scenario::{Kind, NoKeys};

use crate::desk::*;
use crate::minds::*;

const FICKLE: &str = "
[item]
coins = {}
food = {}
[relationship]
dating = { limit = 1 }
friends = { limit = 2 }
[exchanges]
cooldown = 0
[exchange]
buy = { desire = 'random()', response = 1, gives = { coins = 2 }, gets = { food = 1 } }
court = { desire = 'random()', response = 1, starts = 'dating' }
befriend = { desire = 'random()', response = 1, starts = 'friends' }
jilt = { desire = '0.7 * random()', neutral = { initiator = 'end(dating, them)', receiver = 'end(friends, them)' } }
";

/// Four NPCs deal for five minutes by bad post, and then have an hour of good post and no contacts.
fn muddle(seed: u64) -> Vec<Solo<Npc>> {
    let scenario = plain(FICKLE, &[&format!("seed={seed}")]);
    let (rules, mut rng) =
        (Arc::new(Npc::rules(NoKeys {}, scenario.town()).unwrap()), Rng::seed_from_u64(seed));
    let id = |at: usize| NpcId::new(KindId(0), at as u32);
    let start = |at: usize| {
        let nature = Nature { goods: [(0, 6), (1, 3)].into_iter().collect(), ..Nature::default() };
        Solo::start(
            id(at),
            Npc::new(id(at), Character { nature, ..Character::default() }, &rules),
            rules.clone(),
            scenario.town().clock,
        )
        .unwrap()
    };
    let (mut npcs, mut post): (Vec<_>, Vec<(u32, usize, usize, Letter)>) =
        ((0..4).map(start).collect(), Vec::new());
    for now in 1..40_000 {
        let is_bad = now < 3000;
        for (from, npc) in npcs.iter_mut().enumerate() {
            npc.run_until(Tick(now)).unwrap();
            if is_bad && rng.random_bool(0.05) {
                let other = Contact {
                    id: id((from + rng.random_range(1..4)) % 4),
                    look: looks::NPC,
                    at: Point::default(),
                };
                npc.give(Input::Contacts(&[other])).unwrap();
            }
            for (to, letter) in npc.letters() {
                // Parcels fare worst, and some copies outlive every timeout.
                let (loss, longest) = if matches!(letter, Letter::Post(_)) {
                    (0.4, [1, 30, 400, 3000][rng.random_range(0..4)])
                } else {
                    (0.05, 3)
                };
                let copies = if !is_bad {
                    1
                } else if rng.random_bool(loss) {
                    0
                } else {
                    rng.random_range(1..3)
                };
                post.extend((0..copies).map(|_| {
                    (
                        now + if is_bad { rng.random_range(1..=longest) } else { 1 },
                        from,
                        to.index() as usize,
                        letter.clone(),
                    )
                }));
            }
        }
        for (_, from, to, letter) in post.extract_if(.., |posted| posted.0 == now) {
            npcs[to].give(Input::Letter { from: id(from), letter }).unwrap();
        }
    }
    assert!(post.is_empty());
    npcs
}

#[test]
fn however_bad_the_post_trades_are_whole_and_relationships_end_up_reciprocal() {
    let (mut trades, mut pacts) = (0, 0);
    for seed in 0..60 {
        let npcs = muddle(seed);
        let minds: Vec<_> = npcs.iter().map(|npc| npc.agent().psyche().unwrap()).collect();
        assert_eq!(
            [0, 1].map(|item| minds.iter().map(|mind| mind.stock(item)).sum::<u64>()),
            [24, 12],
            "seed {seed}"
        );
        for (at, mind) in minds.iter().enumerate() {
            assert_eq!(
                mind.stock(0) + 2 * mind.stock(1),
                12,
                "nobody gains or loses by a trade; seed {seed}"
            );
            for (bond, other) in mind.pacts() {
                assert!(
                    minds[other.index() as usize].has_pact(NpcId::new(KindId(0), at as u32), bond),
                    "seed {seed}"
                );
            }
            assert!(
                [(3, 1), (4, 2)].iter().all(|&(bond, limit)| mind
                    .pacts()
                    .filter(|pact| pact.0 == bond)
                    .count()
                    <= limit)
            );
            pacts += mind.pacts().count();
        }
        trades += npcs.iter().map(|npc| npc.tally().get("exchanges.buy.positive")).sum::<u64>();
    }
    assert!(trades > 500 && pacts > 100, "{trades} {pacts}");
}

#[test]
fn in_a_town_every_item_is_accounted_for_and_relationships_are_reciprocal_on_either_host() {
    let (mut passed, mut pacts) = (0, 0);
    for seed in 0..20 {
        // Exchanges stop well before the end, so that all word has arrived.
        let text = "include = 'town'\n[norm.curfew]\ndesire = '-1000 if time > 19m'\n[trigger.falling_out]\nwhen = ['friendship(them) < 0', 'time < 19m']";
        let scenario = try_load(text, &[&format!("seed={seed}"), "npcs=150", "duration=20m"]).unwrap();
        let host = if seed % 5 == 0 { Host::Live { threads: 2, speed: f64::INFINITY } } else { ONE_THREAD };
        let mut world = start(&scenario, host);
        let accounts = |world: &mut World| {
            let tally = world.tally().unwrap();
            let balance = |item: &townsfolk_agents::rulebook::Item| {
                let [held, made, used, sent, received, ..] =
                    item.counters.each_ref().map(|counter| tally.get(counter));
                held + sent + used - received - made
            };
            scenario.town().rulebook().items.iter().map(balance).collect::<Vec<_>>()
        };
        let first = accounts(&mut world);
        for tick in [4003, 8007, scenario.end().0] {
            world.run_until(Tick(tick)).unwrap();
            assert_eq!(accounts(&mut world), first, "seed {seed}");
        }
        let tally = world.tally().unwrap();
        assert_eq!(tally.get("items.coins.held"), first[0]);
        let npcs = world.agents::<Npc>().unwrap();
        for (id, (bond, other)) in
            npcs.iter().flat_map(|(id, npc)| npc.psyche().unwrap().pacts().map(move |pact| (*id, pact)))
        {
            assert!(npcs[other.index() as usize].1.psyche().unwrap().has_pact(id, bond), "seed {seed}");
            pacts += 1;
        }
        passed += tally.get("items.coins.received");
    }
    assert!(passed > 200 && pacts > 100, "{passed} {pacts}");
}

#[test]
fn one_who_leaves_ends_its_relationships_and_takes_its_things() {
    let text = "item.coins.start = 5\nrelationship.dating.pairs = [['Ann', 'Bob']]\n".to_owned()
        + &standing("Ann", 0, "")
        + &standing("Bob", 9, "leaves = '5s'");
    let scenario = plain(&text, &[]);
    let mut world = run(&scenario);
    assert!(Minds::of(&scenario, &mut world).held("Ann").is_empty());
    assert_eq!(
        ["held", "used"].map(|account| world.tally().unwrap().get(&format!("items.coins.{account}"))),
        [5, 5]
    );
}
