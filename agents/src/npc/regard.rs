//! What an NPC's ties make it do: whom it approaches, whom it refuses, and whom it trusts.

use smallvec::SmallVec;
use townsfolk_runtime::{Contact, NpcId, Tick};

use super::ruling::{Ruling, Terms};
use super::{Cx, Npc};
use crate::reasoning::phrase;
use crate::rulebook::{Bond, Cue};
use crate::topics::roulette;
use crate::{
    Deed, Fact, Occasion, PlaceId, Rank, Reasoning, Rules, Shift, Tie, Weighed, Word, counted, looks, swayed,
};

/// To one who seeks friends, each so many points of a tie weigh as much as one more stranger.
const FONDNESS: f32 = 4.0;

impl Npc {
    pub(super) fn level(&self, other: NpcId, cx: &Cx<'_>) -> Option<f32> {
        self.ties.get(other, cx.now(), &cx.rules().ties).map(|tie| tie.level)
    }

    pub(super) fn rank(&self, other: NpcId, cx: &Cx<'_>) -> Rank {
        self.ties.rank(other, cx.now(), &cx.rules().ties)
    }

    /// The friends whom it seeks out.
    pub(super) fn sought<'a>(&'a self, cx: &Cx<'a>) -> impl Iterator<Item = Tie> + use<'a> {
        let rules = &cx.rules().ties;
        self.ties.iter(cx.now(), rules).filter(|tie| rules.seeking > 0.0 && tie.level > 0.0)
    }

    /// Moves a tie, and fires the triggers that watch for that.
    pub(super) fn shift_tie(
        &mut self,
        other: NpcId,
        change: f32,
        seen: PlaceId,
        why: Occasion,
        cx: &mut Cx<'_>,
    ) {
        if self.move_tie(other, change, seen, why, cx) {
            self.fire(&Cue::Bond(Bond::FRIENDSHIP), Some((other, self.looks_of(other))), cx);
        }
    }

    /// Tells whether that is a change.
    pub(super) fn move_tie(
        &mut self,
        other: NpcId,
        change: f32,
        seen: PlaceId,
        why: Occasion,
        cx: &mut Cx<'_>,
    ) -> bool {
        if other == cx.id() || cx.rules().ties.size == 0 {
            return false;
        }
        let before = cx.rules().explained.contains(&cx.id()).then(|| self.level(other, cx));
        let hit = self.ties.shift(other, change, seen, cx.now(), &cx.rules().ties);
        if let Some(before) = before.filter(|before| before.is_none() || change != 0.0) {
            cx.record(Shift { toward: other, before, after: self.level(other, cx), is_held: hit.quota, why });
        }
        for (is_hit, cap) in [(hit.quota, counted::CAP_QUOTA), (hit.size, counted::CAP_TIES)] {
            if is_hit {
                cx.count(cap);
            }
        }
        change != 0.0
    }

    /// Moves its tie to one who is here, and so notes where it saw them.
    pub(super) fn meet(&mut self, other: NpcId, change: f32, why: Occasion, cx: &mut Cx<'_>) {
        self.shift_tie(other, change, self.outing.here(), why, cx);
    }

    /// Picks one of those it has met, looks them over, and gives them if it cares to speak.
    pub(super) fn observe<'a>(&self, others: &'a [Contact], cx: &mut Cx<'_>) -> Option<&'a Contact> {
        let rules = cx.rules();
        let other = self.single_out(others, cx)?;
        // Or it would turn someone away, and greet them in the next breath.
        if self.last.is_some_and(|last| last.creator == other.id)
            && self.chance_of_refusing(other.id, cx) > 0.0
        {
            return None;
        }
        let Some(observation) = &rules.observation else { return Some(other) };
        let by_looks = observation.chance(self.appearance, looks::appearance(other.look));
        let chance = swayed(by_looks, self.level(other.id, cx).unwrap_or(0.0));
        let speaks = chance >= 1.0 || cx.chance(chance);
        if chance < 1.0 {
            let terms = [("their looks", by_looks), ("its tie to them", chance - by_looks)];
            self.explain_chance(|| phrase!["speak to ", other.id], &terms, speaks, cx);
        }
        if !speaks {
            cx.count(counted::PASSED_BY);
        }
        speaks.then_some(other)
    }

    fn single_out<'a>(&self, others: &'a [Contact], cx: &mut Cx<'_>) -> Option<&'a Contact> {
        if let ([only], None) = (others, &cx.rules().book.gossip.approach) {
            return Some(only);
        }
        let mut fondness = SmallVec::<[f32; 32]>::from_elem(0.0, others.len());
        for tie in self.sought(cx) {
            if let Ok(at) = others.binary_search_by_key(&tie.to, |other| other.id) {
                fondness[at] = tie.level * cx.rules().ties.seeking / FONDNESS;
            }
        }
        let weigh = |ruling: &mut Ruling<'_>, (other, &fondness): (&Contact, &f32), terms: &mut Terms| {
            let usual = [("they are at hand", 1.0), ("it is fond of them", fondness)];
            ruling.weigh(&usual, terms, |rule, scope| {
                scope.face_for(rule, other.id, looks::appearance(other.look))
            })
        };
        let weights: SmallVec<[f32; 32]> = {
            let mut ruling = self.ruling(&cx.rules().book.gossip.approach, cx);
            others.iter().zip(&fondness).map(|other| weigh(&mut ruling, other, &mut None)).collect()
        };
        let chosen = roulette(weights.iter().copied(), cx.rng()).map(|at| &others[at]);
        self.explain(cx, |cx| {
            let mut ruling = self.ruling(&cx.rules().book.gossip.approach, cx);
            let options = others.iter().zip(&fondness).map(|other| {
                let mut terms = Some(Vec::new());
                let weight = weigh(&mut ruling, other, &mut terms);
                Weighed::new(phrase![other.0.id], weight, terms.unwrap_or_default())
                    .chosen_if(Some(other.0) == chosen)
            });
            Reasoning { question: phrase!["whom to approach, drawn by weight"], options: options.collect() }
        });
        chosen
    }

    /// Explains a thing that it does by a chance, which is the sum of `terms`.
    pub(super) fn explain_chance(
        &self,
        what: impl FnOnce() -> Vec<Word>,
        terms: &[(&str, f32)],
        does: bool,
        cx: &mut Cx<'_>,
    ) {
        self.explain(cx, |_| {
            let question = [phrase!["whether to "], what(), phrase![", by chance"]].concat();
            let rest = 1.0 - terms.iter().map(|term| term.1).sum::<f32>();
            let (yes, no) =
                (Weighed::of(phrase!["yes"], terms), Weighed::new(phrase!["no"], rest, Vec::new()));
            Reasoning { question, options: vec![yes.chosen_if(does), no.chosen_if(!does)] }
        });
    }

    fn chance_of_refusing(&self, other: NpcId, cx: &Cx<'_>) -> f32 {
        let [unliked, enemy, arch_enemy] = cx.rules().ties.refusal;
        match self.rank(other, cx) {
            Rank::Unliked => unliked,
            Rank::Enemy => enemy,
            Rank::ArchEnemy => arch_enemy,
            _ => 0.0,
        }
    }

    pub(super) fn refuses(&self, other: NpcId, cx: &mut Cx<'_>) -> bool {
        let chance = self.chance_of_refusing(other, cx);
        chance > 0.0 && !self.is_player() && {
            let refuses = cx.chance(chance);
            self.explain_chance(
                || phrase!["turn away ", other],
                &[("it dislikes them", chance)],
                refuses,
                cx,
            );
            refuses
        }
    }

    /// A secret goes only to one who is trusted enough, and nobody tells of their own misdeeds. With no
    /// listener, it is of a stranger.
    #[inline]
    pub(super) fn is_safe_to_tell(
        &self,
        fact: &Fact,
        (me, listener): (NpcId, Option<NpcId>),
        rules: &Rules,
        now: Tick,
    ) -> bool {
        let is_shameful =
            |deed: &Deed| deed.subject.who == Some(me) && !deed.is_denial && rules.book.harm(deed) > 0.0;
        let rank = || listener.map_or(Rank::Stranger, |listener| self.ties.rank(listener, now, &rules.ties));
        !fact.story.deed().is_some_and(is_shameful) && fact.secrecy.is_none_or(|least| rank() >= least)
    }

    /// A player may tell anything.
    pub(super) fn may_tell(&self, fact: &Fact, listener: NpcId, cx: &Cx<'_>) -> bool {
        self.is_safe_to_tell(fact, (cx.id(), Some(listener)), cx.rules(), cx.now()) || self.is_addressing()
    }
}
