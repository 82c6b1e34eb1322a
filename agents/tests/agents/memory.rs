use townsfolk_agents::*;
use townsfolk_runtime::Tick;

use crate::meeting::{Meeting, clock, fact, id};

fn belief(number: u32, appeal: f32, refreshed: u32) -> Belief {
    Belief::new(fact(number, &[]), appeal, Tick(refreshed), id(0), 0)
}

fn held(memory: &Memory) -> Vec<u32> {
    memory.beliefs().iter().map(|belief| belief.fact.id.number).collect()
}

#[test]
fn freshness_falls_by_e_in_32_seconds_and_news_dies_in_five_minutes() {
    let (belief, fading) = (belief(0, 1.0, 0), Rules::thesis(clock()).fading);
    assert!((belief.freshness(Tick(320), fading) - 0.367_879).abs() < 1e-5);
    // 32 s × ln 10,000 = 294.73 s
    assert!(belief.is_alive(Tick(2947), fading) && !belief.is_alive(Tick(2948), fading));
    assert_eq!(belief.freshness(Tick::LAST, Fading::new(f64::INFINITY)), 1.0);
}

#[test]
fn a_full_memory_gives_up_its_weakest_belief_only_for_a_better() {
    let (mut memory, fading) = (Memory::new(2), Fading::new(320.0));
    assert!(
        memory.keep(belief(0, 100.0, 0), fading).is_kept && memory.keep(belief(1, 50.0, 320), fading).is_kept
    );
    // The first is now worth 100 / e = 36.8.
    assert!(!memory.keep(belief(2, 36.0, 320), fading).is_kept);
    assert!(memory.keep(belief(3, 37.0, 320), fading).is_kept);
    assert_eq!(held(&memory), [3, 1]);
}

#[test]
fn a_dead_belief_is_present_goes_first_and_is_never_told() {
    let (mut memory, fading) = (Memory::new(2), Fading::new(320.0));
    memory.keep(belief(0, 19_000.0, 0), fading);
    memory.keep(belief(1, 1.0, 3000), fading);
    assert_eq!(memory.news(Tick(3000), fading).map(|belief| belief.fact.id.number).collect::<Vec<_>>(), [1]);
    assert!(memory.keep(belief(2, 2.0, 3000), fading).is_kept);
    assert_eq!(held(&memory), [2, 1]);
}

#[test]
fn a_fact_is_freed_with_its_last_holder() {
    let character = Character { memory: 1, ..Character::default() };
    let (mut meeting, old) = (Meeting::new([character], Rules::thesis(clock())), fact(0, &[("a", 1.0)]));
    meeting.learn(0, &old);
    assert_eq!(std::sync::Arc::strong_count(&old), 2);
    meeting.learn(0, &fact(1, &[("a", 2.0)]));
    assert_eq!(std::sync::Arc::strong_count(&old), 1);
}

fn lasting(number: u32, appeal: f32, keeping: Keeping) -> std::sync::Arc<Fact> {
    Fact { keeping, ..Fact::clone(&fact(number, &[("a", appeal)])) }.into()
}

fn with_long_term(size: usize) -> Meeting {
    let mut rules = Rules::thesis(clock());
    rules.long_term = Some(LongTerm { size, threshold: 8.0 });
    Meeting::new([Character { memory: 1, ..Character::default() }], rules)
}

fn long_term(meeting: &Meeting) -> Vec<u32> {
    meeting.npcs[0].agent().memory().long_term().iter().map(|belief| belief.fact.id.number).collect()
}

#[test]
fn strength_doubles_with_each_repetition_and_the_third_makes_a_belief_last() {
    let (mut meeting, news) = (with_long_term(2), fact(0, &[("a", 1.0)]));
    for (strength, lasts) in [(1.0, false), (2.0, false), (4.0, false), (8.0, true)] {
        meeting.learn(0, &news);
        assert_eq!(
            (meeting.belief(0, &news).unwrap().strength(), long_term(&meeting) == [0]),
            (strength, lasts)
        );
    }
    meeting.learn(0, &fact(1, &[("a", 500.0)]));
    assert_eq!(held(meeting.npcs[0].agent().memory()), [0, 1]);
}

#[test]
fn a_full_long_term_memory_gives_up_the_least_important_but_never_what_is_pinned() {
    let mut meeting = with_long_term(2);
    for (number, appeal, keeping) in
        [(0, 1.0, Keeping::Pinned), (1, 50.0, Keeping::Significant), (2, 60.0, Keeping::Significant)]
    {
        meeting.learn(0, &lasting(number, appeal, keeping));
    }
    assert_eq!(long_term(&meeting), [0, 2]);
    meeting.learn(0, &lasting(3, 55.0, Keeping::Significant));
    assert_eq!((long_term(&meeting), meeting.counted(counted::CAP_LONG_TERM)), (vec![0, 2], 2));
    meeting.learn(0, &lasting(4, 2.0, Keeping::Pinned));
    meeting.learn(0, &lasting(5, 999.0, Keeping::Pinned));
    assert_eq!(long_term(&meeting), [0, 4]);
}

/// An NPC has 3 KB in all. Its 40 beliefs take 1,280 bytes of that, and its 48 ties 384.
#[test]
fn the_hot_types_stay_small() {
    assert!(size_of::<Belief>() <= 32 && size_of::<Spreader>() <= 8);
    assert!(size_of::<Npc>() <= 448, "{}", size_of::<Npc>());
    assert!(size_of::<Letter>() <= 64, "{}", size_of::<Letter>());
}
