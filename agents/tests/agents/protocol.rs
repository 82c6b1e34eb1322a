use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use townsfolk_agents::*;
use townsfolk_runtime::{Order, Report, Tick};

use crate::meeting::{Meeting, clock, fact, id};

fn news(number: u32) -> std::sync::Arc<Fact> {
    fact(number, &[("news", 10.0 + number as f32)])
}

/// The first of two has news, and proposes at tick 100. The telling runs from tick 102 to 142.
fn proposing(mut meeting: Meeting) -> Meeting {
    meeting.learn(0, &news(0));
    meeting.run_until(100);
    meeting.sees(0, 1);
    meeting
}

#[test]
fn a_new_telling_is_learnt_when_it_ends_and_refreshes_both_copies() {
    let mut meeting = proposing(Meeting::of(2));
    meeting.run_until(142);
    assert!(meeting.belief(1, &news(0)).is_none());
    meeting.run_until(150);
    let [speaker, listener] = [0, 1].map(|who| meeting.belief(who, &news(0)).unwrap());
    assert_eq!((listener.refreshed, listener.source, listener.hops - speaker.hops), (Tick(143), id(0), 1));
    assert_eq!((speaker.refreshed, meeting.counted(counted::COMPLETED)), (Tick(144), 1));
    meeting.assert_all_free();
}

#[test]
fn a_repeat_refreshes_only_if_the_switch_is_on() {
    for (switch, expected) in [(false, [0, 0]), (true, [144, 143])] {
        let mut rules = Rules::thesis(clock());
        rules.refresh_on_repeat = switch;
        let mut meeting = Meeting::new(vec![Character::default(); 2], rules);
        meeting.learn(1, &news(0));
        let mut meeting = proposing(meeting);
        meeting.run_until(150);
        assert_eq!([0, 1].map(|who| meeting.belief(who, &news(0)).unwrap().refreshed.0), expected);
    }
}

/// A trait of 0.5 refills 0.1 a second: 10 s from empty, and 8 s after a telling of 4 s.
#[test]
fn willingness_starts_empty_drains_in_talk_and_refills_at_a_fifth_of_the_trait() {
    let mut meeting = Meeting::of(2);
    meeting.learn(0, &news(0));
    let (mut seeks, mut opens) = (Vec::new(), Vec::new());
    for tick in 1..300 {
        meeting.run_until(tick);
        if tick == 100 {
            meeting.sees(0, 1);
        }
        let is_seeking =
            |order: &Order| matches!(order, Order::Subscribe(wish) if wish.report == Report::Entering);
        let is_open = |order: &Order| matches!(order, Order::Look(look) if look.has(looks::OPEN));
        seeks.extend(meeting.npcs[0].orders().filter(is_seeking).map(|_| tick));
        opens.extend(meeting.npcs[1].orders().filter(is_open).map(|_| tick));
    }
    assert_eq!((seeks, opens), (vec![100, 142 + 80], vec![100, 143 + 80]));
}

#[test]
fn a_resting_npc_declines_for_two_seconds() {
    for (asked, tellings) in [(164, 1), (165, 2)] {
        let mut rules = Rules::thesis(clock());
        rules.talk.drain = 0.0;
        let mut meeting = proposing(Meeting::new(vec![Character::default(); 3], rules));
        meeting.learn(2, &news(1));
        // The second hears the close at tick 145.
        meeting.run_until(asked);
        meeting.sees(2, 1);
        meeting.run_until(300);
        assert_eq!(meeting.tellings().len(), tellings);
    }
}

#[test]
fn turns_go_on_while_both_are_willing_and_nothing_is_told_straight_back() {
    let mut rules = Rules::thesis(clock());
    rules.talk.turns = 4;
    let mut meeting = Meeting::new(vec![Character::default(); 2], rules);
    [1, 2].into_iter().for_each(|number| meeting.learn(1, &news(number)));
    let mut meeting = proposing(meeting);
    meeting.run_until(400);
    assert_eq!((meeting.tellings(), meeting.counted(counted::COMPLETED)), (vec![(1, 2), (0, 0)], 1));
    meeting.assert_all_free();
}

#[test]
fn crossed_proposals_become_one_conversation() {
    let mut meeting = proposing(Meeting::of(2));
    meeting.learn(1, &news(1));
    meeting.sees(1, 0);
    meeting.run_until(200);
    assert_eq!(meeting.tellings(), [(1, 1)]);
    assert_eq!(
        [counted::PROPOSED, counted::COMPLETED, counted::DECLINED].map(|name| meeting.counted(name)),
        [2, 1, 1]
    );
}

#[test]
fn a_third_is_declined_as_busy() {
    let mut meeting = proposing(Meeting::of(3));
    meeting.learn(2, &news(1));
    meeting.run_until(120);
    meeting.sees(2, 1);
    meeting.run_until(200);
    assert!(
        meeting
            .sent
            .iter()
            .any(|posted| posted.to == 2 && matches!(posted.say(), Say::Decline(Reason::Busy)))
    );
    assert_eq!(meeting.tellings(), [(0, 0)]);
}

#[test]
fn an_acceptance_that_comes_after_the_timeout_leaves_both_free() {
    let mut meeting = proposing(Meeting::of(2));
    meeting.postman = Box::new(|posted| vec![if matches!(posted.say(), Say::Accept(_)) { 55 } else { 1 }]);
    meeting.run_until(160);
    assert_eq!((meeting.tellings(), meeting.counted(counted::TIMED_OUT)), (vec![], 1));
    meeting.assert_all_free();
}

#[test]
fn a_partner_that_falls_silent_in_mid_talk_is_given_up() {
    for silent in [0, 1] {
        let mut meeting = proposing(Meeting::of(2));
        meeting.run_until(120);
        meeting.postman = Box::new(move |posted| if posted.from == silent { vec![] } else { vec![1] });
        meeting.run_until(142 + 55);
        assert_eq!(meeting.counted(counted::COMPLETED), 0);
        meeting.assert_all_free();
    }
}

#[test]
fn one_who_leaves_in_mid_talk_frees_the_other_at_once() {
    let leaving = Character { leaves: Tick(120), ..Character::default() };
    let mut meeting = proposing(Meeting::new([Character::default(), leaving], Rules::thesis(clock())));
    meeting.run_until(121);
    assert_eq!(meeting.counted(counted::INTERRUPTED), 1);
    meeting.assert_all_free();
}

#[test]
fn a_second_copy_of_every_letter_changes_nothing() {
    for gap in [0, 1, 20, 60] {
        let mut meeting = proposing(Meeting::of(2));
        meeting.postman = Box::new(move |_| vec![1, 1 + gap]);
        meeting.run_until(500);
        let counts = [counted::COMPLETED, counted::NEW, counted::REPEATED].map(|name| meeting.counted(name));
        assert_eq!((meeting.tellings(), counts), (vec![(0, 0)], [1, 2, 0]));
        meeting.assert_all_free();
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn whatever_is_lost_repeated_or_late_nobody_is_left_stuck(
        fates in prop::collection::vec(prop::collection::vec(prop_oneof![4 => 1..4u32, 1 => 1..90u32], 0..3), 1..60),
        contacts in prop::collection::vec((0..4usize, 1..4usize, 0..40u32), 1..60),
        guests in 0..3usize,
    ) {
        let mut rules = Rules::thesis(clock());
        (rules.talk.turns, rules.talk.drain, rules.talk.guests) = (3, 0.0, guests);
        let mut meeting = Meeting::new(vec![Character::default(); 4], rules);
        (0..4).for_each(|who| meeting.learn(who, &news(who as u32)));
        let mut fates = fates.into_iter().cycle();
        meeting.postman = Box::new(move |_| fates.next().unwrap());
        meeting.run_until(100);
        for (who, offset, pause) in contacts {
            meeting.run_until(meeting.now + pause);
            meeting.sees(who, (who + offset) % 4);
        }
        meeting.run_until(meeting.now + 1500);
        prop_assert!(meeting.post.is_empty());
        meeting.assert_all_free();
        // Nobody knows what nobody finished telling them.
        for (who, npc) in meeting.npcs.iter().enumerate() {
            for number in npc.agent().memory().beliefs().iter().map(|belief| belief.fact.id.number) {
                let told = |posted: &crate::meeting::Posted| matches!(posted.say(), Say::Tell(Content::News(Tale { fact, .. })) | Say::Relay { content: Content::News(Tale { fact, .. }), .. } if fact.id.number == number);
                prop_assert!(number == who as u32 || meeting.sent.iter().any(|posted| posted.to == who && told(posted)));
            }
        }
    }
}
