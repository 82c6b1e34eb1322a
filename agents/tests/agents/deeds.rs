//! Carter's seven rules, a row each, and the case that his lecture leaves out.

use townsfolk_agents::{Deed, Party, Update};

use crate::meeting::id;

const SHOT_AT: u8 = 0;
const WOUNDED: u8 = 1;
const KILLED: u8 = 2;
const PLAYER: Option<usize> = Some(1);
const BANDIT: Option<usize> = Some(2);
const UNKNOWN: Option<usize> = None;

fn deed(subject: Option<usize>, degree: u8, object: usize) -> Deed {
    let party = |who: Option<usize>| Party { who: who.map(id), group: None };
    Deed { subject: party(subject), degree, object: party(Some(object)), ..Deed::default() }
}

fn meet(old: Deed, new: Deed) -> Update {
    old.meet(&new, KILLED)
}

#[test]
fn row_1_an_account_of_the_same_victim_that_is_no_greater_is_ignored() {
    for (subject, degree) in [(PLAYER, SHOT_AT), (PLAYER, WOUNDED), (UNKNOWN, SHOT_AT), (UNKNOWN, WOUNDED)] {
        assert_eq!(meet(deed(PLAYER, WOUNDED, 7), deed(subject, degree, 7)), Update::Ignore);
    }
    assert_eq!(meet(deed(UNKNOWN, WOUNDED, 7), deed(UNKNOWN, WOUNDED, 7)), Update::Ignore);
}

#[test]
fn row_2_nothing_is_added_against_one_who_has_done_the_worst() {
    for degree in [SHOT_AT, KILLED] {
        assert_eq!(meet(deed(PLAYER, KILLED, 7), deed(PLAYER, degree, 8)), Update::Ignore);
    }
}

#[test]
fn row_3_a_greater_account_of_the_same_victim_raises_the_old_and_keeps_its_subject() {
    for subject in [PLAYER, UNKNOWN] {
        let (old, new) = (deed(PLAYER, SHOT_AT, 7), deed(subject, KILLED, 7));
        assert_eq!((meet(old, new), old.with(&new)), (Update::Raise, deed(PLAYER, KILLED, 7)));
    }
}

#[test]
fn row_4_a_known_subject_replaces_an_unknown_one_and_the_greater_magnitude_stays() {
    for (degree, kept) in [(SHOT_AT, WOUNDED), (KILLED, KILLED)] {
        let (old, new) = (deed(UNKNOWN, WOUNDED, 7), deed(PLAYER, degree, 7));
        assert_eq!((meet(old, new), old.with(&new)), (Update::Replace, deed(PLAYER, kept, 7)));
    }
}

#[test]
fn row_5_the_worst_deed_replaces_a_lesser_one_of_the_same_subject_against_another() {
    assert_eq!(meet(deed(PLAYER, WOUNDED, 7), deed(PLAYER, KILLED, 8)), Update::Replace);
}

#[test]
fn row_6_another_victim_is_added_when_either_subject_is_unknown() {
    for (old, new) in [(PLAYER, UNKNOWN), (UNKNOWN, PLAYER), (UNKNOWN, UNKNOWN)] {
        assert_eq!(meet(deed(old, KILLED, 7), deed(new, KILLED, 8)), Update::Add);
    }
}

#[test]
fn row_7_another_victim_of_the_same_subject_is_added_when_neither_is_the_worst() {
    assert_eq!(meet(deed(PLAYER, WOUNDED, 7), deed(PLAYER, SHOT_AT, 8)), Update::Add);
}

#[test]
fn two_subjects_for_one_victim_are_rivals_and_so_are_a_charge_and_its_denial() {
    let denial = |subject| Deed { is_denial: true, ..deed(subject, KILLED, 7) };
    assert_eq!(meet(deed(PLAYER, KILLED, 7), deed(BANDIT, SHOT_AT, 7)), Update::Rival);
    assert_eq!(meet(deed(PLAYER, KILLED, 7), deed(BANDIT, KILLED, 8)), Update::Add);
    assert_eq!(meet(deed(PLAYER, SHOT_AT, 7), denial(PLAYER)), Update::Rival);
    assert_eq!(meet(deed(PLAYER, KILLED, 7), denial(BANDIT)), Update::Add);
    assert_eq!(meet(denial(PLAYER), denial(BANDIT)), Update::Add);
}

#[test]
fn a_group_says_less_than_one_of_its_members_and_something_else_than_another_group() {
    let by = |who: Option<usize>, group| Deed {
        subject: Party { who: who.map(id), group: Some(group) },
        ..deed(None, WOUNDED, 7)
    };
    assert_eq!(meet(by(UNKNOWN, 0), by(BANDIT, 0)), Update::Replace);
    assert_eq!(meet(by(BANDIT, 0), by(UNKNOWN, 0)), Update::Ignore);
    assert_eq!(meet(by(BANDIT, 0), by(UNKNOWN, 1)), Update::Rival);
}
