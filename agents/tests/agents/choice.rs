//! What gets told, against the thesis's worked values and a plain reading of its algorithms.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use townsfolk_agents::*;
use townsfolk_runtime::Tick;

use crate::meeting::{Meeting, clock, fact, interests};

/// The score of a fact that the speaker holds at `freshness` and the listener does not know.
fn score(cares: &[(&str, f32)], tags: &[(&str, f32)], freshness: f32) -> f32 {
    let (cares, fact) = (interests(cares), fact(0, tags));
    let offer = Offer { worth: cares.appeal(&fact.tags) * freshness, fact };
    let own = Memory::new(3).listener(&cares, Tick(0), Fading::new(1.0))(&offer.fact, None);
    offer.wanted(own, true).score
}

#[test]
fn the_worked_values_of_table_3_2_hold() {
    let (cat, king) = ([("kill", 20.0), ("cat", 5.0)], [("kill", 20.0), ("king", 500.0)]);
    let both = [("kill", 0.5), ("cat", 0.25), ("king", 0.25)];
    assert_eq!([score(&both, &cat, 0.7), score(&both, &king, 0.3)], [19.125, 175.5]);
    assert_eq!([score(&[("cat", 1.0)], &cat, 0.7), score(&[("cat", 1.0)], &king, 0.3)], [8.5, 0.0]);
}

#[test]
fn interests_are_scaled_to_one_and_a_common_weight_appeals_to_all() {
    let tags = Tags::new([("Wood", 100.0), ("rock", 10.0)]);
    assert_eq!(interests(&[("wood", 3.0), ("cat", 1.0)]).appeal(&tags), 75.0);
    assert_eq!(interests(&[]).appeal(&tags.for_everyone(7.0)), 7.0);
}

const TAGS: [&str; 3] = ["kill", "cat", "king"];
const NOW: u32 = 4000;

/// An NPC as the reference sees it, with its mind open.
#[derive(Clone, Debug)]
struct Person {
    interests: [u8; 3],
    speaks: bool,
    listens: bool,
    capacity: u8,
    /// Facts by number, with their ages in ticks.
    knows: Vec<(usize, u32)>,
}

type Weights = [u8; 3];

impl Person {
    fn appeal(&self, fact: Weights) -> f64 {
        let sum = f64::from(self.interests.iter().sum::<u8>().max(1));
        self.interests
            .iter()
            .zip(fact)
            .map(|(&interest, weight)| f64::from(interest) / sum * f64::from(weight))
            .sum()
    }

    fn freshness(age: u32) -> f64 {
        libm::exp(-f64::from(age) / 320.0)
    }

    /// Algorithm 3.2, with the dead going first.
    fn would_keep(&self, fact: Weights, facts: &[Weights]) -> bool {
        let worth = |&(held, age): &(usize, u32)| self.appeal(facts[held]) * Self::freshness(age);
        let dead: Vec<_> = self.knows.iter().filter(|known| Self::freshness(known.1) < 0.0001).collect();
        let candidates = if dead.is_empty() { self.knows.iter().collect() } else { dead };
        let least = candidates.into_iter().map(worth).fold(f64::INFINITY, f64::min);
        self.knows.len() < self.capacity.into() || self.appeal(fact) > least
    }
}

/// Algorithm 3.1 in both directions: the score of every telling that may happen.
fn reference(people: &[Person; 2], facts: &[Weights]) -> Vec<(f64, (usize, u32))> {
    let mut scores = Vec::new();
    for (who, speaker, listener) in [(0, &people[0], &people[1]), (1, &people[1], &people[0])] {
        for &(fact, age) in speaker.knows.iter().filter(|_| speaker.speaks && listener.listens) {
            let known = listener.knows.iter().find(|known| known.0 == fact);
            let listeners_part =
                listener.appeal(facts[fact]) * known.map_or(1.0, |known| Person::freshness(known.1));
            let is_welcome = known.is_some() || listener.would_keep(facts[fact], facts);
            if Person::freshness(age) >= 0.0001 && listeners_part > 0.0 && is_welcome {
                scores.push((
                    speaker.appeal(facts[fact]) * Person::freshness(age) + listeners_part,
                    (who, fact as u32),
                ));
            }
        }
    }
    scores
}

prop_compose! {
    fn person()(
        interests in prop::array::uniform3(prop_oneof![Just(0u8), 1..9u8]),
        speaks in prop::bool::weighted(0.85),
        listens in prop::bool::weighted(0.85),
        knows in prop::collection::btree_map(0..7usize, prop_oneof![3 => 1..900u32, 1 => 2800..3100u32], 0..5),
        spare in prop_oneof![2 => Just(0u8), 1 => 1..3u8],
    ) -> Person {
        Person { interests, speaks, listens, capacity: (knows.len() as u8 + spare).max(1), knows: knows.into_iter().collect() }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_negotiated_telling_is_the_one_that_reading_both_minds_would_choose(
        people in [person(), person()],
        weights in prop::collection::vec(prop::array::uniform3(prop_oneof![Just(0u8), 1..250u8]), 7),
        delay in 1..9u32,
    ) {
        let named = |weights: Weights| TAGS.into_iter().zip(weights.map(f32::from)).collect::<Vec<_>>();
        let character = |person: &Person| Character {
            interests: interests(&named(person.interests)),
            assertiveness: person.speaks.into(),
            cooperativeness: person.listens.into(),
            memory: person.capacity,
            ..Character::default()
        };
        let mut meeting = Meeting::new(people.iter().map(character), Rules::thesis(clock()));
        let mut lessons: Vec<_> = (0..2).flat_map(|who| people[who].knows.iter().map(move |&(fact, age)| (NOW - age, who, fact))).collect();
        lessons.sort();
        for (tick, who, number) in lessons {
            meeting.run_until(tick);
            meeting.learn(who, &fact(number as u32, &named(weights[number])));
        }
        meeting.run_until(NOW);
        meeting.postman = Box::new(move |_| vec![delay]);
        meeting.sees(0, 1);
        meeting.sees(1, 0);
        meeting.run_until(NOW + 200);

        let scores = reference(&people, &weights);
        let best = scores.iter().map(|score| score.0).fold(0.0, f64::max);
        // The NPC computes in f32, so it may take either of two that all but tie.
        let winners: Vec<_> = scores.iter().filter(|score| score.0 >= best * (1.0 - 1e-5)).map(|score| score.1).collect();
        match meeting.tellings()[..] {
            [] => prop_assert!(winners.is_empty(), "nothing was told, but {:?} should be", winners),
            [told] => prop_assert!(winners.contains(&told), "{:?} was told, of {:?}", told, scores),
            _ => prop_assert!(false, "more than one telling"),
        }
        meeting.assert_all_free();
    }
}
