//! Topics, secrets, mentions and groups, each between a few NPCs.

use std::sync::Arc;

use townsfolk_agents::*;
use townsfolk_runtime::Tick;

use crate::meeting::{Meeting, clock, fact, id};

/// Rules with ties and one topic, and these starting ties as (from, to, level).
fn rules(ties: &[(usize, usize, f32)]) -> Rules {
    let mut rules = Rules::thesis(clock());
    (rules.ties, rules.talk.weights.topic) = (TieRules::PLAIN, 1.0);
    rules.topics.topics.push(Topic::new(0, TopicKind::Belief));
    ties.iter().for_each(|&(from, to, level)| {
        rules.starting_ties.entry(id(from)).or_default().push((id(to), level))
    });
    rules
}

/// NPCs with these opinions of the topic, of whom the first proposes to the second at tick 100.
fn meet(opinions: &[Option<bool>], rules: Rules, news: Option<Arc<Fact>>) -> Meeting {
    let character = |likes: &Option<bool>| Character {
        stances: Vec::from_iter(likes.map(|likes| Stance { topic: 0, likes })),
        ..Character::default()
    };
    let mut meeting = Meeting::new(opinions.iter().map(character), rules);
    news.inspect(|news| meeting.learn(0, news));
    meeting.run_until(100);
    meeting.sees(0, 1);
    meeting
}

fn level(meeting: &Meeting, from: usize, to: usize) -> Option<f32> {
    meeting.npcs[from].agent().ties().get(id(to), Tick(meeting.now), &TieRules::PLAIN).map(|tie| tie.level)
}

fn over(mut meeting: Meeting) -> Meeting {
    meeting.run_until(400);
    meeting.assert_all_free();
    meeting
}

#[test]
fn agreeing_adds_4_to_both_ties_and_disagreeing_takes_5() {
    for (opinions, change) in [([true, true], 4.0), ([false, false], 4.0), ([true, false], -5.0)] {
        let meeting = over(meet(&opinions.map(Some), rules(&[]), None));
        assert_eq!([level(&meeting, 0, 1), level(&meeting, 1, 0)], [Some(change); 2]);
    }
}

#[test]
fn only_a_friends_opinion_is_adopted() {
    for (start, likes, end) in [(19.0, false, 14.0), (20.0, true, 24.0)] {
        let mut rules = rules(&[(1, 0, start)]);
        rules.topics.adoption = 1.0;
        let meeting = over(meet(&[Some(true), Some(false)], rules, None));
        assert_eq!(
            (meeting.npcs[1].agent().memory().opinion(0), level(&meeting, 1, 0)),
            (Some(likes), Some(end))
        );
    }
}

#[test]
fn one_who_is_liked_but_dislikes_back_refuses_by_its_own_tie() {
    let meeting = over(meet(&[Some(true); 2], rules(&[(0, 1, 90.0), (1, 0, -50.0)]), None));
    assert!(matches!(meeting.sent[1].say(), Say::Decline(Reason::Disliked)));
    assert_eq!(level(&meeting, 0, 1), Some(90.0));
}

fn secret() -> Arc<Fact> {
    Fact { secrecy: Some(Rank::CloseFriend), ..Fact::clone(&fact(0, &[("a", 9.0)])) }.into()
}

#[test]
fn a_secret_is_neither_told_nor_offered_to_one_who_is_not_trusted_enough() {
    for (trust, is_told) in [(49.0, false), (50.0, true)] {
        let meeting = over(meet(&[None; 2], rules(&[(0, 1, trust), (1, 0, 100.0)]), Some(secret())));
        assert_eq!((meeting.belief(1, &secret()).is_some(), !meeting.sent.is_empty()), (is_told, is_told));
    }
}

fn grouped(opinions: &[Option<bool>], guests: usize, news: Option<Arc<Fact>>) -> Meeting {
    let mut rules = rules(&[(0, 1, 60.0), (0, 2, 60.0)]);
    rules.talk.guests = guests;
    let mut meeting = meet(opinions, rules, news);
    meeting.run_until(110);
    (2..opinions.len()).for_each(|guest| meeting.sees(guest, 0));
    over(meeting)
}

#[test]
fn guests_hear_the_speaker_and_answer_until_the_group_is_full() {
    let meeting = grouped(&[true, true, true, false, true].map(Some), 2, None);
    assert_eq!([2, 3, 4].map(|guest| level(&meeting, guest, 0)), [Some(4.0), Some(-5.0), None]);
    assert_eq!([2, 3, 4].map(|guest| level(&meeting, 0, guest)), [Some(64.0), Some(-5.0), None]);
    assert_eq!(
        [counted::JOINS, counted::CAP_GROUP, counted::COMPLETED].map(|name| meeting.counted(name)),
        [2, 1, 3]
    );
}

#[test]
fn a_guest_learns_news_from_the_speaker_but_nobody_joins_a_secret() {
    for (news, is_heard) in [(fact(0, &[("a", 9.0)]), true), (secret(), false)] {
        let meeting = grouped(&[None, None, Some(true)], 4, Some(news.clone()));
        assert_eq!(meeting.belief(2, &news).map(|belief| belief.source), is_heard.then_some(id(0)));
        assert!(meeting.belief(1, &news).is_some());
    }
}

/// The first speaks to the second of the third, and this gives the second's tie to the third.
fn after_mention(ties: &[(usize, usize, f32)]) -> Option<f32> {
    let mut rules = rules(&[&[(0, 1, 30.0)], ties].concat());
    (rules.talk.weights.topic, rules.talk.weights.mention) = (1e-9, 1.0);
    (rules.ties.introduction, rules.ties.impression) = (Some(8.0), Some(0.25));
    level(&over(meet(&[Some(true); 3], rules, None)), 1, 2)
}

#[test]
fn a_friend_introduces_a_friend_and_sways_a_tie_but_an_acquaintance_does_neither() {
    assert_eq!(after_mention(&[(0, 2, 60.0), (1, 0, 30.0)]), Some(8.0));
    assert_eq!(after_mention(&[(0, 2, 60.0), (1, 0, 30.0), (1, 2, -20.0)]), Some(0.0));
    assert_eq!(after_mention(&[(0, 2, -40.0), (1, 0, 30.0)]), Some(-10.0));
    assert_eq!(after_mention(&[(0, 2, 60.0), (1, 0, 10.0)]), None);
}

#[test]
fn hangouts_near_a_point_are_those_that_sorting_them_all_gives() {
    use townsfolk_runtime::{Point, Space};
    let (space, point) = (Space::new(900.0, 300.0, false), |n: u32| {
        Point::new(f64::from(n * n * 37 % 900), f64::from(n * 101 % 293))
    });
    let hangouts = Hangouts::new((0..200).map(|n| (point(n), 1.0)).collect(), &space);
    for (at, count) in (500..560).map(point).zip([1, 12, 250].into_iter().cycle()) {
        let mut distances: Vec<f64> = (0..200).map(|n| space.distance(at, point(n))).collect();
        distances.sort_by(f64::total_cmp);
        let near =
            hangouts.near(at, count).into_iter().map(|place| space.distance(at, point(place.0.into())));
        assert!(near.eq(distances.into_iter().take(count)));
    }
}
