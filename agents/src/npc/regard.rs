//! What an NPC's ties make it do: whom it approaches, whom it refuses, and whom it trusts.

use townsfolk_runtime::{Contact, NpcId};

use super::{Cx, Npc};
use crate::topics::roulette;
use crate::{Fact, PlaceId, Rank, counted, looks, swayed};

/// To one who seeks friends, each so many points of a tie weigh as much as one more stranger.
const FONDNESS: f32 = 4.0;

impl Npc {
    pub(super) fn level(&self, other: NpcId, cx: &Cx<'_>) -> Option<f32> {
        self.ties.get(other, cx.now(), &cx.rules().ties).map(|tie| tie.level)
    }

    pub(super) fn rank(&self, other: NpcId, cx: &Cx<'_>) -> Rank {
        self.ties.rank(other, cx.now(), &cx.rules().ties)
    }

    pub(super) fn shift_tie(&mut self, other: NpcId, change: f32, seen: PlaceId, cx: &mut Cx<'_>) {
        if other == cx.id() || cx.rules().ties.size == 0 {
            return;
        }
        let hit = self.ties.shift(other, change, seen, cx.now(), &cx.rules().ties);
        for (is_hit, cap) in [(hit.quota, counted::CAP_QUOTA), (hit.size, counted::CAP_TIES)] {
            if is_hit {
                cx.count(cap);
            }
        }
    }

    /// Moves its tie to one who is here, and so notes where it saw them.
    pub(super) fn meet(&mut self, other: NpcId, change: f32, cx: &mut Cx<'_>) {
        self.shift_tie(other, change, self.outing.here(), cx);
    }

    /// Picks one of those it has met, looks them over, and gives them if it cares to speak.
    pub(super) fn observe<'a>(&self, others: &'a [Contact], cx: &mut Cx<'_>) -> Option<&'a Contact> {
        let rules = cx.rules();
        let other = match others {
            [only] => only,
            _ => {
                let ties = self
                    .ties
                    .iter(cx.now(), &rules.ties)
                    .filter(|tie| rules.ties.seek_friends && tie.level > 0.0);
                let mut weights = smallvec::SmallVec::<[f32; 32]>::from_elem(1.0, others.len());
                for tie in ties {
                    if let Ok(at) = others.binary_search_by_key(&tie.to, |other| other.id) {
                        weights[at] += tie.level / FONDNESS;
                    }
                }
                &others[roulette(weights.iter().copied(), cx.rng())?]
            }
        };
        // Or it would turn someone away, and greet them in the next breath.
        if self.last.is_some_and(|last| last.creator == other.id)
            && self.chance_of_refusing(other.id, cx) > 0.0
        {
            return None;
        }
        let Some(observation) = &rules.observation else { return Some(other) };
        let chance = observation.chance(self.appearance, looks::appearance(other.look));
        let chance = swayed(chance, self.level(other.id, cx).unwrap_or(0.0));
        if chance < 1.0 && !cx.chance(chance) {
            cx.count(counted::PASSED_BY);
            return None;
        }
        Some(other)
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
        chance > 0.0 && cx.chance(chance)
    }

    /// A secret goes only to one who is trusted enough.
    pub(super) fn may_tell(&self, fact: &Fact, listener: NpcId, cx: &Cx<'_>) -> bool {
        fact.secrecy.is_none_or(|least| self.rank(listener, cx) >= least)
    }
}
