//! Whether a fact is believed, and what it does to the accounts that an NPC holds already.

use std::sync::Arc;

use smallvec::SmallVec;
use townsfolk_runtime::NpcId;

use super::{Cx, Npc};
use crate::reasoning::phrase;
use crate::rulebook::{Adjust, Bond, Change, Facet, Given};
use crate::{Basis, Belief, Credence, Occasion, Outcome, Reasoning, Update, Weighed, counted};

/// The word of one who is wholly trusted weighs this many times a stranger's...
const TRUSTED: f32 = 4.0;
/// ...and never more than this share of seeing it.
const SHORT_OF_SEEING: f32 = 0.9;
/// A friendship counts for this much of the same level of trust.
const FRIENDSHIP: f32 = 0.5;
/// One who only passed on a false account loses this share of the trust that its witness does.
const MESSENGER: f32 = 0.1;

impl Npc {
    /// From 0 for one who is wholly distrusted, through 1 for a stranger.
    fn credit(&self, other: NpcId, cx: &Cx<'_>) -> f32 {
        let trust = self
            .psyche()
            .and_then(|psyche| psyche.feeling(other, Bond::TRUST, Facet::Own, &cx.rules().book, cx.now()));
        let trust = (trust.unwrap_or(0.0) + FRIENDSHIP * self.level(other, cx).unwrap_or(0.0)) / 100.0;
        (1.0 + trust * if trust > 0.0 { TRUSTED - 1.0 } else { 1.0 }).clamp(0.0, TRUSTED)
    }

    /// The weight of a telling, by its trust in the speaker and in the one who is said to have seen it.
    pub(super) fn weight_of_word(&self, speaker: NpcId, witness: NpcId, cx: &Cx<'_>) -> f32 {
        let (rules, of_witness) =
            (cx.rules().hearsay, if witness == speaker { 1.0 } else { self.credit(witness, cx) });
        (rules.told * self.credit(speaker, cx) * of_witness).min(rules.told.max(rules.seen * SHORT_OF_SEEING))
    }

    /// Takes in a fact that it does not hold, or that it holds at `doubted` and does not believe.
    pub(super) fn weigh_anew(&mut self, mut new: Belief, doubted: Option<usize>, cx: &mut Cx<'_>) -> Outcome {
        if self.psyche.is_none() {
            return if self.keep(new, cx) { Outcome::New } else { Outcome::Ignored };
        }
        if let Some(old) = doubted.map(|at| self.memory.remove(at)) {
            new.corroborate(&old);
            new = new.of(old.fact);
        }
        let book = &cx.rules().book;
        // A liar passes on nothing that gives its lie away, and knows that the teller is not at fault.
        if self.memory.rivals(&new.fact, book).any(|(_, held)| held.credence == Credence::Feigned) {
            self.keep(Belief { credence: Credence::Doubted, ..new }, cx);
            return Outcome::Doubted;
        }
        let rivals: SmallVec<[(usize, f32); 2]> = self
            .memory
            .rivals(&new.fact, book)
            .filter(|(_, held)| held.credence == Credence::Believed)
            .map(|(at, held)| (at, held.support()))
            .collect();
        let strongest = rivals.iter().map(|rival| rival.1).reduce(f32::max);
        let is_credible = self.finds_credible(&new, cx);
        let is_believed = is_credible && strongest.is_none_or(|strongest| new.support() > strongest);
        if !rivals.is_empty() {
            self.explain_rivals(&new, &rivals, is_believed, cx);
        }
        if !is_believed {
            new.credence = Credence::Doubted;
            let refuted = strongest.filter(|_| doubted.is_none()).map(|by| (new.clone(), by));
            self.keep(new, cx);
            refuted.into_iter().for_each(|(refuted, by)| self.lose_trust(&refuted, by, cx));
            return Outcome::Doubted;
        }
        self.psyche.iter_mut().for_each(|psyche| psyche.stop_doubting(new.fact.id));
        let mut overturned = None;
        for (at, _) in rivals {
            self.memory.at_mut(at).credence = Credence::Doubted;
            let old = self.memory.beliefs()[at].clone();
            cx.count(counted::CHANGED_MINDS);
            self.lose_trust(&old, new.support(), cx);
            overturned = Some(old);
        }
        self.come_to_believe(new, overturned, cx)
    }

    fn explain_rivals(&self, new: &Belief, rivals: &[(usize, f32)], is_believed: bool, cx: &mut Cx<'_>) {
        self.explain(cx, |_| {
            let weigh = |belief: &Belief| {
                let words = if belief.hops == 0 { " as it saw for itself" } else { " on the word of " };
                let mut what = phrase![belief.fact.story.clone(), words];
                what.extend((belief.hops > 0).then(|| belief.witness.into()));
                Weighed::of(what, &[("the evidence, scaled by trust", belief.support())])
            };
            let held =
                rivals.iter().map(|rival| weigh(&self.memory.beliefs()[rival.0]).chosen_if(!is_believed));
            let options = held.chain([weigh(new).chosen_if(is_believed)]).collect();
            Reasoning { question: phrase!["which account to believe, by the highest score"], options }
        });
    }

    /// Whether it would believe a fact that had no rival.
    fn finds_credible(&mut self, new: &Belief, cx: &mut Cx<'_>) -> bool {
        let (rule, fact) = (&cx.rules().book.gossip.believe, &new.fact);
        // It knows what it has made up itself, when that comes round again.
        let is_own_lie = new.witness == cx.id() && fact.origin.is_misnamed;
        let usual = !is_own_lie && new.support() > 0.0;
        let (Some(rule), Some(psyche), false) = (rule, &mut self.psyche, new.hops == 0 || is_own_lie) else {
            return usual || new.hops == 0;
        };
        let tellers = psyche.count_teller(fact.id, new.source);
        let judge = |cx: &Cx<'_>, wants_reason: bool| {
            let Some(mut scope) = self.view(cx) else { return (usual, None) };
            scope.face_for(rule, new.source, self.looks_of(new.source));
            scope.consider(new);
            scope.give(Given::Tellers, tellers as f32);
            scope.give(Given::Usual, usual);
            (scope.holds(rule), wants_reason.then(|| scope.unmet(rule)).flatten())
        };
        self.explain(cx, |cx| {
            let option = match judge(cx, true) {
                (false, unmet) => Weighed::barred(
                    phrase!["yes"],
                    format!("this does not hold: {}", unmet.unwrap_or_default()),
                ),
                (true, _) => Weighed::of(phrase!["yes"], &[("the evidence, scaled by trust", new.support())])
                    .chosen_if(true),
            };
            let question = phrase!["whether to believe ", new.source, " that ", fact.story.clone()];
            Reasoning { question, options: vec![option] }
        });
        judge(cx, false).0
    }

    /// The further an account falls short of the evidence against it, the more its sources lose.
    fn lose_trust(&mut self, refuted: &Belief, against: f32, cx: &mut Cx<'_>) {
        let loss = cx.rules().hearsay.betrayal * (1.0 - refuted.support() / against.max(f32::MIN_POSITIVE));
        let messenger = (refuted.source != refuted.witness).then_some((refuted.source, MESSENGER));
        let blamed = messenger
            .into_iter()
            .chain([(refuted.witness, 1.0)])
            .filter(|&(who, _)| who != cx.id() && loss > 0.0);
        let changes = blamed
            .map(|(who, share)| Change::Feeling(who, Bond::TRUST, Facet::Own, Adjust::By(-loss * share)));
        self.apply(changes.collect(), Occasion::News(refuted.fact.story.clone()), cx);
    }

    /// Files an account by the seven rules, and is moved by whatever is new in it.
    fn come_to_believe(&mut self, mut new: Belief, overturned: Option<Belief>, cx: &mut Cx<'_>) -> Outcome {
        let book = &cx.rules().book;
        let kin = self.memory.kin(&new.fact, book).filter(|(_, held, _)| held.credence == Credence::Believed);
        let met = kin.map(|(at, _, update)| (update, at)).min().filter(|met| met.0 < Update::Add);
        let mut before = overturned.map(|old| old.fact);
        if let Some((update, at)) = met {
            let old = self.memory.beliefs()[at].clone();
            let (Some(&was), Some(&told)) = (old.fact.story.deed(), new.fact.story.deed()) else {
                return Outcome::Repeat;
            };
            let is_same_deed = was.object == told.object;
            match update {
                Update::Ignore if is_same_deed && was.subject.is(told.subject) => {
                    return self.hold_again(at, &new, cx);
                }
                Update::Ignore => return Outcome::Repeat,
                _ if is_same_deed => new = piece_together(old.clone(), new, cx),
                _ => {}
            }
            self.memory.remove(at);
            before = before.or(is_same_deed.then_some(old.fact));
        }
        let (belief, is_kept) = (new.clone(), self.keep(new, cx));
        self.appraise(&belief, before, cx);
        if is_kept { Outcome::New } else { Outcome::Ignored }
    }
}

/// The evidence for an account is that for whom it names, since that is what a rival disputes.
fn piece_together(old: Belief, mut new: Belief, cx: &mut Cx<'_>) -> Belief {
    let (Some(&was), Some(&told)) = (old.fact.story.deed(), new.fact.story.deed()) else { return new };
    let whole = was.with(&told);
    let named_by = if whole.subject == told.subject { &new } else { &old };
    let fact = match whole == told {
        true => Arc::clone(&new.fact),
        false => new.fact.version(cx.serial(), whole, Basis::Pieced, named_by.fact.origin.is_misnamed),
    };
    if was.subject.is(told.subject) {
        new.corroborate(&old);
    } else if whole.subject == was.subject {
        new = Belief { refreshed: new.refreshed, ..old };
    }
    new.of(fact)
}
