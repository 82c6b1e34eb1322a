//! How accounts go astray, and are put right: glimpses, distortion, eavesdropping and denial.

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IteratorRandom;
use townsfolk_runtime::{Area, Filter, NpcId};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::learning::Source;
use super::{Cx, Npc};
use crate::{
    Basis, Belief, Credence, Deed, Fact, Keeping, Letter, Party, Rank, Tale, Update, counted, looks,
};

impl Npc {
    /// What a witness who is far off makes of a deed. A lasting one looks the same each time.
    pub(super) fn glimpse(&self, fact: &Arc<Fact>, cx: &mut Cx<'_>) -> Arc<Fact> {
        let Some(&deed) = fact.story.deed() else { return fact.clone() };
        let who = [fact.id.bits(), cx.id().bits().into()].map(u64::to_le_bytes);
        let draws = xxh3_64_with_seed(who.as_flattened(), cx.rules().book.seed);
        let misses =
            |at: usize| f32::from((draws >> (16 * at)) as u16) < cx.rules().hearsay.misses[at] * 65_536.0;
        let subject = if misses(0) { Party::UNKNOWN } else { deed.subject };
        let seen = Deed { subject, degree: if misses(1) { 0 } else { deed.degree }, ..deed };
        if seen == deed { fact.clone() } else { fact.version(cx.serial(), seen, Basis::Glimpsed, false) }
    }

    /// Now and then a retelling makes a deed greater, loses who did it, or lays it at the door of one
    /// whom the teller dislikes.
    pub(super) fn distort(&self, tale: &mut Tale, listener: NpcId, cx: &mut Cx<'_>) {
        let (fact, rules) = (&tale.fact, cx.rules());
        let is_exposed = tale.hops > 0 && fact.keeping != Keeping::Pinned && rules.hearsay.distortion > 0.0;
        let Some(&deed) = fact.story.deed().filter(|deed| is_exposed && !deed.is_denial) else { return };
        if !cx.chance(rules.hearsay.distortion) {
            return;
        }
        let is_apart = |who: NpcId| ![deed.subject.who, deed.object.who, Some(listener)].contains(&Some(who));
        let disliked = self
            .ties
            .iter(cx.now(), &rules.ties)
            .filter(|tie| rules.ties.rank(Some(tie.level)) <= Rank::Unliked && is_apart(tie.to));
        let scapegoat = disliked.choose(cx.rng()).filter(|_| rules.book.harm(&deed) > 0.0);
        let top = rules.book.verb(&deed).map_or(0, |verb| verb.top());
        let versions = [
            (deed.degree < top).then(|| (Deed { degree: deed.degree + 1, ..deed }, fact.origin.is_misnamed)),
            (deed.subject != Party::UNKNOWN).then_some((Deed { subject: Party::UNKNOWN, ..deed }, false)),
            scapegoat.map(|tie| (Deed { subject: Party { who: Some(tie.to), group: None }, ..deed }, true)),
        ];
        if let Some((version, is_misnamed)) = versions.into_iter().flatten().choose(cx.rng()) {
            cx.count(counted::DISTORTIONS);
            tale.fact = fact.version(cx.serial(), version, Basis::Distorted, is_misnamed);
        }
    }

    /// Now and then a telling carries to all within earshot, and it always does to a player. A secret is
    /// whispered, and never does.
    pub(super) fn let_carry(&self, tale: &Tale, listener: NpcId, cx: &mut Cx<'_>) {
        let (rules, aside) = (cx.rules().hearsay, || Letter::Overheard(Arc::new((tale.clone(), listener))));
        if tale.fact.secrecy.is_some() {
            return;
        }
        if rules.eavesdropping > 0.0 && cx.rng().random::<f32>() < rules.eavesdropping {
            cx.signal(Area::here(rules.earshot).only(Filter::ANY.with(looks::NPC)), aside());
        } else {
            self.conversation
                .iter()
                .flat_map(|talk| &talk.listeners)
                .for_each(|&player| cx.send(player, aside()));
        }
    }

    pub(super) fn eavesdrop(&mut self, speaker: NpcId, (tale, listener): &(Tale, NpcId), cx: &mut Cx<'_>) {
        let is_guest = self
            .conversation
            .as_ref()
            .is_some_and(|talk| talk.group.is_some() && [speaker, *listener].contains(&talk.partner));
        if *listener != cx.id() && !is_guest {
            let Tale { fact, hops, witness } = tale.clone();
            cx.count(counted::OVERHEARD);
            self.learn(fact, Source::Told { speaker, hops, witness, conversation: None }, cx);
        }
    }

    /// One who is wrongly accused denies it, and so does one who did it, if its rule says so.
    pub(super) fn face_accusation(&mut self, fact: &Arc<Fact>, cx: &mut Cx<'_>) {
        let (me, rules) = (cx.id(), cx.rules());
        let Some(&deed) = fact.story.deed().filter(|deed| deed.subject.who == Some(me) && !deed.is_denial)
        else {
            return;
        };
        let is_innocent = fact.origin.is_misnamed;
        let is_denial = |held: &Belief| {
            held.fact.story.deed().is_some_and(|held| held.is_denial && held.subject.who == Some(me))
        };
        if !rules.hearsay.corrections
            || self.memory.rivals(fact, &rules.book).any(|(_, held)| is_denial(held))
        {
            return;
        }
        let is_brazen = || {
            let Some((rule, mut scope)) = rules.book.gossip.deny.as_ref().zip(self.view(cx)) else {
                return false;
            };
            scope.consider(&Belief::new(fact.clone(), self.interests.appeal(&fact.tags), cx.now(), me, 0));
            scope.holds(rule)
        };
        if is_innocent || is_brazen() {
            let denial = Deed { is_denial: true, event: None, ..deed };
            let denial = fact.version(
                cx.serial(),
                denial,
                if is_innocent { Basis::Denial } else { Basis::Lie },
                false,
            );
            cx.count(counted::DENIALS);
            if is_innocent {
                // Nobody can talk it into a deed that it did not do.
                let sure = Belief::new(denial, self.interests.appeal(&fact.tags), cx.now(), me, 0)
                    .attested(me, f32::MAX);
                self.keep(sure, cx);
            } else {
                self.feign(denial, cx);
            }
        }
    }

    /// The place of an account of its own that is against what it has heard, or else that is fuller.
    pub(super) fn knows_better(&self, heard: &Fact, speaker: NpcId, cx: &Cx<'_>) -> Option<(usize, bool)> {
        let book = &cx.rules().book;
        let answers = self.memory.kin(heard, book).filter_map(|(at, held, update)| {
            let (own, theirs, top) = book.kin(&held.fact, heard)?;
            let is_fuller = own.object == theirs.object
                && matches!(theirs.meet(own, top), Update::Raise | Update::Replace);
            let is_answer = update == Update::Rival || (is_fuller && held.credence == Credence::Believed);
            (is_answer && self.would_tell(held, speaker, cx)).then_some((at, update == Update::Rival))
        });
        answers.max_by_key(|&(_, is_rival)| is_rival).filter(|_| cx.rules().hearsay.corrections)
    }
}
