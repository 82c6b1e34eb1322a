use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use townsfolk_agents::*;
use townsfolk_runtime::Tick;

use crate::meeting::id;

fn shift(ties: &mut Ties, other: usize, change: f32, tick: u32, rules: &TieRules) -> Hit {
    ties.shift(id(other), change, PlaceId::NONE, Tick(tick), rules)
}

fn level(ties: &Ties, other: usize, tick: u32, rules: &TieRules) -> Option<f32> {
    ties.get(id(other), Tick(tick), rules).map(|tie| tie.level)
}

fn fading() -> TieRules {
    let TieRules { friends, enemies, .. } = TieRules::PLAIN;
    TieRules {
        friends: Ladder { fade: 1000.0, ..friends },
        enemies: Ladder { fade: 5000.0, ..enemies },
        ..TieRules::PLAIN
    }
}

#[test]
fn each_rank_begins_at_its_threshold() {
    let levels =
        [-80.0, -79.9, -20.0, -19.9, 19.9, 20.0, 50.0, 80.0].map(|level| TieRules::PLAIN.rank(Some(level)));
    let (acquaintance, unliked) = (Rank::Acquaintance, Rank::Unliked);
    assert_eq!(
        levels,
        [
            Rank::ArchEnemy,
            Rank::Enemy,
            unliked,
            acquaintance,
            acquaintance,
            Rank::Friend,
            Rank::CloseFriend,
            Rank::BestFriend
        ]
    );
    assert_eq!(TieRules::PLAIN.rank(None), Rank::Stranger);
}

#[test]
fn with_no_vacancy_a_level_stays_below_the_threshold_until_one_opens() {
    let (mut ties, rules) = (Ties::default(), &TieRules::PLAIN);
    assert!(!shift(&mut ties, 1, 500.0, 0, rules).quota && shift(&mut ties, 2, 90.0, 0, rules).quota);
    assert_eq!([1, 2].map(|other| level(&ties, other, 0, rules)), [Some(100.0), Some(79.0)]);
    shift(&mut ties, 1, -25.0, 0, rules);
    shift(&mut ties, 2, 4.0, 0, rules);
    assert_eq!(ties.rank(id(2), Tick(0), rules), Rank::BestFriend);
}

#[test]
fn a_full_table_loses_its_weakest_tie_whichever_its_sign() {
    let (mut ties, rules) = (Ties::default(), &TieRules { size: 2, ..TieRules::PLAIN });
    let hits = [(1, -9.0), (2, 4.0), (3, 5.0), (4, 1.0)]
        .map(|(other, change)| shift(&mut ties, other, change, 0, rules).size);
    assert_eq!(hits, [false, false, true, true]);
    assert_eq!([1, 2, 3, 4].map(|other| level(&ties, other, 0, rules)), [Some(-9.0), None, Some(5.0), None]);
}

#[test]
fn a_grudge_fades_slower_than_a_friendship_however_often_the_table_is_written() {
    let (mut ties, rules) = (Ties::default(), &fading());
    shift(&mut ties, 1, 60.0, 0, rules);
    shift(&mut ties, 2, -60.0, 0, rules);
    (1..1000).for_each(|tick| _ = shift(&mut ties, 3, 0.0, tick, rules));
    // 60 / e, and 60 / e^0.2
    assert!((level(&ties, 1, 1000, rules).unwrap() - 22.07).abs() < 0.05);
    assert!((level(&ties, 2, 1000, rules).unwrap() + 49.12).abs() < 0.05);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_quota_and_no_bound_is_ever_exceeded(
        changes in prop::collection::vec((0..70usize, prop_oneof![-120.0f32..120.0, Just(4.0), Just(-5.0), Just(0.0)], 0..9u32), 1..1500),
    ) {
        let (mut ties, rules, mut tick) = (Ties::default(), &fading(), 0);
        for (other, change, pause) in changes {
            tick += pause;
            shift(&mut ties, other, change, tick, rules);
            let at_least = |least: f32| ties.iter(Tick(tick), rules).filter(|tie| tie.level / least >= 1.0).count();
            let counts = [20.0, 50.0, 80.0, -20.0, -50.0, -80.0, 100.01, -100.01].map(at_least);
            prop_assert!(counts.iter().zip([15, 5, 1, 10, 3, 1, 0, 0]).all(|(&count, quota)| count <= quota), "{:?}", counts);
            prop_assert!(ties.iter(Tick(tick), rules).len() <= 48);
        }
    }
}
