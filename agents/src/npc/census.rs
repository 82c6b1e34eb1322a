//! What an NPC adds to a world's tally of how things stand.

use townsfolk_runtime::{Tally, Tick};

use super::Npc;
use super::conversation::Conversation;
use crate::rulebook::{Item, Sort};
use crate::{Rules, counted};

impl Npc {
    pub(super) fn count_state(&self, rules: &Rules, now: Tick, tally: &mut Tally) {
        if self.condition() == super::Condition::Dead {
            return;
        }
        tally.add(counted::OPEN, self.conversation.as_deref().is_some_and(Conversation::is_own).into());
        for (event, is_alive) in self.events(rules, now) {
            if let Some(counters) = rules.events.get(event as usize) {
                tally.add(&counters.present, 1);
                tally.add(&counters.alive, is_alive.into());
            }
        }
        let mut ranks = [0; counted::TIES.len()];
        self.ties
            .iter(now, &rules.ties)
            .for_each(|tie| ranks[rules.ties.rank(Some(tie.level)) as usize] += 1);
        counted::TIES
            .iter()
            .zip(ranks)
            .filter(|&(_, count)| count > 0)
            .for_each(|(name, count)| tally.add(name, count));
        let Some(psyche) = self.psyche() else { return };
        for (item, count) in psyche.belongings() {
            tally.add(&rules.book.items[usize::from(item)].counters[Item::HELD], count);
        }
        for (bond, _) in psyche.pacts() {
            if let Sort::Relationship { counter, .. } = &rules.book.bonds[usize::from(bond)].sort {
                tally.add(counter, 1);
            }
        }
    }

    /// Each of the scenario's events that it believes, once however many recurrences of it, and whether it
    /// would still tell it. The dead believe nothing.
    pub fn events(&self, rules: &Rules, now: Tick) -> impl Iterator<Item = (u32, bool)> + use<> {
        let mut events = smallvec::SmallVec::<[(u32, bool); 32]>::new();
        if self.condition() != super::Condition::Dead {
            for belief in self.memory.believed() {
                if let Some(event) = belief.fact.story.event() {
                    events.push((event, belief.is_alive(now, rules.fading)));
                }
            }
        }
        events.sort_unstable_by_key(|&(event, is_alive)| (event, !is_alive));
        events.dedup_by_key(|event| event.0);
        events.into_iter()
    }
}
