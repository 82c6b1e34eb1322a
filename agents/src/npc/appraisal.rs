//! What coming to believe a fact does to an NPC: to the reputations that it keeps, and through triggers.

use std::sync::Arc;

use smallvec::SmallVec;

use super::effects::Changes;
use super::{Cx, Npc};
use crate::psyche::Moved;
use crate::rulebook::{Adjust, Cue, Given, Role, Rulebook};
use crate::{Belief, Fact, Meter, Occasion, Party, Repute, counted};

/// What is new in a belief, for the triggers.
#[derive(Clone, Copy)]
struct News {
    subject: Party,
    harm: f32,
    blame: f32,
    care: f32,
    /// Whether it had no account of this before.
    is_first: bool,
    /// Whether it had not believed this of the subject.
    is_new_subject: bool,
}

impl Moved {
    /// What its culprit, and their group, have earned: hate above 0, and liking below.
    fn due(&self, book: &Rulebook) -> [f32; 2] {
        let (effect, share) = book.reputation.map_or((0.0, 0.0), |share| (self.harm * self.care, share));
        if self.culprit.who.is_some() { [effect, effect * share] } else { [0.0, effect] }
    }
}

impl Npc {
    /// Is moved by what is new in `belief`, which has taken the place of the account `before`.
    pub(super) fn appraise(&mut self, belief: &Belief, before: Option<Arc<Fact>>, cx: &mut Cx<'_>) {
        let (book, fact) = (&*cx.rules().book, &belief.fact);
        let deed = fact.story.deed();
        if deed.is_none() && !book.triggers.iter().any(|trigger| is_cued(&trigger.cue, fact)) {
            return self.raise_for(belief, cx);
        }
        let occasion = deed.and_then(|deed| book.verb(deed)).map_or(0, |verb| verb.occasion);
        let old = self.psyche.as_mut().and_then(|psyche| psyche.ledger.take(fact, occasion));
        let care = old.map_or_else(|| self.care(belief, cx), |old| old.care);
        // An account that was too light to stay in the ledger has still had its effect.
        let old = old.or_else(|| {
            let was = before.as_ref()?.story.deed().filter(|was| !was.is_denial)?;
            let moved = Moved { culprit: was.subject, harm: book.harm(was), ..Moved::new(fact, care) };
            Some(Moved { applied: moved.due(book), ..moved })
        });
        let was = old.unwrap_or(Moved::new(fact, care));
        let mut now = was;
        match deed {
            Some(deed) if deed.is_denial && deed.subject.who == was.culprit.who => {
                now.culprit = Party::UNKNOWN
            }
            Some(deed) if deed.is_denial && old.is_none() => return,
            Some(deed) if !deed.is_denial => {
                let harm = book.harm(deed);
                now.harm = if harm.abs() > was.harm.abs() { harm } else { was.harm };
                now.culprit = if deed.subject.is_vaguer_than(was.culprit) || deed.subject.is(was.culprit) {
                    was.culprit
                } else {
                    deed.subject
                };
            }
            _ => {}
        }
        let is_new_subject = now.culprit != was.culprit;
        let has_changed = is_new_subject || now.harm != was.harm;
        if has_changed {
            self.shift_reputations(&was, was.applied.map(|applied| -applied), cx);
            now.applied = self.shift_reputations(&now, now.due(book), cx);
        }
        self.psyche.iter_mut().for_each(|psyche| psyche.ledger.put(now));

        let mut changes = Changes::new();
        let unchanged = News {
            subject: was.culprit,
            harm: 0.0,
            blame: 0.0,
            care,
            is_first: false,
            is_new_subject: false,
        };
        if is_new_subject && was.culprit != Party::UNKNOWN {
            self.react(belief, News { blame: -was.harm, ..unchanged }, &mut changes, cx);
        }
        if old.is_none() || (has_changed && deed.is_some_and(|deed| !deed.is_denial)) {
            let (harm, is_first) = (now.harm - was.harm, old.is_none());
            let subject = if deed.is_some() { now.culprit } else { Party { who: fact.subject, group: None } };
            let blame = if is_new_subject { now.harm } else { harm };
            self.react(
                belief,
                News { subject, harm, blame, care, is_first, is_new_subject },
                &mut changes,
                cx,
            );
        }
        self.apply(changes, Occasion::News(belief.fact.story.clone()), cx);
        if old.is_none() || has_changed {
            self.raise_for(belief, cx);
        }
    }

    fn care(&self, belief: &Belief, cx: &Cx<'_>) -> f32 {
        let Some(mut scope) = self.view(cx).filter(|_| belief.fact.story.deed().is_some()) else {
            return 0.0;
        };
        scope.consider(belief);
        scope.score(&cx.rules().book.care).clamp(-1.0, 1.0)
    }

    /// Moves the meters of a culprit and their group by `steps`, and gives how far they did move. The
    /// meters are those that the deed first moved, so a step back undoes it.
    fn shift_reputations(&mut self, moved: &Moved, mut steps: [f32; 2], cx: &mut Cx<'_>) -> [f32; 2] {
        let (book, Party { who, group }) = (&cx.rules().book, moved.culprit);
        let (meter, sign) =
            if moved.harm * moved.care > 0.0 { (Meter::Hate, 1.0) } else { (Meter::Like, -1.0) };
        let reputed = [who.filter(|&who| who != cx.id()).map(Repute::Person), group.map(Repute::Group)];
        for (of, step) in reputed.into_iter().zip(&mut steps) {
            *step = match (of, &mut self.psyche) {
                (Some(of), Some(psyche)) if *step != 0.0 && who != Some(cx.id()) => {
                    let written = psyche.repute(of, meter, Adjust::By(sign * *step), book, cx.now());
                    cx.count_by(counted::CAP_REPUTATIONS, written.was_full.into());
                    sign * written.step
                }
                _ => 0.0,
            };
        }
        steps
    }

    /// A trigger fires when a fact is first believed, and again only if something that it names is new.
    fn react<'r>(&self, belief: &Belief, news: News, changes: &mut Changes<'r>, cx: &Cx<'r>) {
        let due: SmallVec<[_; 8]> = cx
            .rules()
            .book
            .triggers
            .iter()
            .filter(|trigger| {
                let reads = trigger.effects.reads;
                is_cued(&trigger.cue, &belief.fact)
                    && (news.is_first || reads.harm || (news.is_new_subject && reads.subject))
            })
            .collect();
        let Some(mut scope) = (!due.is_empty()).then(|| self.view(cx)).flatten() else { return };
        if belief.hops > 0 && due.iter().any(|trigger| trigger.effects.reads.them) {
            scope.face(belief.source, self.looks_of(belief.source));
        }
        scope.consider(belief);
        scope.cast(Role::Subject, news.subject);
        scope.give(Given::Harm, news.harm);
        scope.give(Given::Blame, news.blame);
        scope.give(Given::Care, news.care);
        for trigger in due.into_iter().filter(|trigger| scope.holds(&trigger.when)) {
            scope.plan(&trigger.effects, changes);
        }
    }
}

pub(super) fn is_cued(cue: &Cue, fact: &Fact) -> bool {
    let Cue::Belief { verbs, events } = cue else { return false };
    fact.story.deed().is_some_and(|deed| verbs.contains(&deed.verb))
        || fact.story.event().is_some_and(|event| events.contains(&event))
}
