//! Observation and the choice of topic, against Perrie and Li's section 2.2.

use townsfolk_agents::TopicKind::{Activity, Belief};
use townsfolk_agents::*;
use townsfolk_runtime::Rng;

#[test]
fn the_papers_example_gives_56_and_44_percent() {
    let shares = kind_shares([(Activity, 12), (Activity, 16), (Activity, 5), (Belief, 8), (Belief, 9)]);
    assert_eq!(shares.map(|share| (share * 100.0).round()), [0.0, 56.0, 0.0, 44.0, 0.0]);
    assert_eq!(kind_shares([(Activity, -5), (Belief, 3)])[3], 1.0);
}

#[test]
fn a_score_has_the_range_of_table_2() {
    let mut rng = Rng::new(1, 1);
    for (listener, range) in [(Some(false), (5, 25)), (Some(true), (-5, 15)), (None, (0, 8))] {
        let scores: Vec<i32> =
            (0..2000).map(|_| topic_score(Stance { topic: 0, likes: false }, listener, &mut rng)).collect();
        assert_eq!((*scores.iter().min().unwrap(), *scores.iter().max().unwrap()), range);
    }
}

#[test]
fn the_listener_picks_each_topic_as_often_as_a_sum_over_all_scores_says() {
    let rules = TopicRules {
        topics: vec![Topic::new(0, Belief), Topic::new(1, Activity), Topic::new(2, Activity)],
        adoption: 0.0,
    };
    // They agree on the belief, disagree on one activity, and only the speaker knows the other.
    let mut expected = 0.0;
    for (agreed, disputed, unknown) in
        (5..=25).flat_map(|a| (-5..=15).flat_map(move |d| (0..=8).map(move |u| (a, d, u))))
    {
        expected += f64::from(agreed)
            / (f64::from(agreed) + (f64::from(disputed + unknown) / 2.0).max(0.0))
            / (21.0 * 21.0 * 9.0);
    }
    let (offered, mut rng, mut picks) =
        ([0, 1, 2].map(|topic| Stance { topic, likes: true }), Rng::new(1, 1), [0.0; 3]);
    for _ in 0..40_000 {
        picks[usize::from(
            rules.choose(&offered, |topic| (topic < 2).then_some(topic == 0), &mut rng).unwrap(),
        )] += 1.0 / 40_000.0;
    }
    let rest = (1.0 - expected) / 2.0;
    assert!(
        picks.iter().zip([expected, rest, rest]).all(|(share, expected)| (share - expected).abs() < 0.01),
        "{picks:?}"
    );
}

#[test]
fn the_row_is_the_observer_and_every_trait_must_pass() {
    let gender = Matrix { chances: vec![vec![0.95, 0.85], vec![0.80, 0.95]] };
    let observation =
        Observation { matrices: vec![gender, Matrix { chances: vec![vec![1.0, 0.5, 0.5]; 3] }] };
    let look = |values: [Option<usize>; 2]| observation.appearance(|at| values[at]);
    let (man, woman, aged_woman) =
        (look([Some(0), Some(0)]), look([Some(1), None]), look([Some(1), Some(2)]));
    assert_eq!(
        [(man, woman), (woman, man), (man, aged_woman)].map(|(a, b)| observation.chance(a, b)),
        [0.85, 0.80, 0.425]
    );
    assert_eq!(
        [-100.0, -50.0, 0.0, 50.0, 100.0].map(|level| swayed(0.5, level)),
        [0.0, 0.25, 0.5, 0.75, 1.0]
    );
}
