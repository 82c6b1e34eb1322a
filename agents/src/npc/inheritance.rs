//! An NPC of an edited scenario takes over what its namesake in an older world has lived through.

use townsfolk_runtime::{NpcId, Point, Tick};

use super::Npc;
use crate::belief::{Mark, verb_mark};
use crate::{Belief, PlaceId, Renaming, Rules, Stance, Ties};

impl Npc {
    /// Keeps its own character, and whatever it holds of things that are new. All else is the `old` one's,
    /// which must be at rest: in no conversation, and with no parcel on its way. It is now `at` a point.
    pub fn inherit(
        &mut self,
        (me, at): (NpcId, Point),
        old: &Self,
        renaming: &mut Renaming<'_>,
        rules: &Rules,
        now: Tick,
    ) {
        let mut retold = Vec::new();
        let mut carry = |belief: &Belief| {
            let new = carried(belief, me, renaming, rules)?;
            retold.push((belief.fact.clone(), new.fact.clone()));
            Some(new)
        };
        let fresh = self.memory.inherit(&old.memory, &mut carry);
        for opinion in
            fresh.into_iter().filter(|own| own.stance().is_some_and(|own| renaming.topics.is_new(own.topic)))
        {
            self.memory.keep_long(opinion, usize::MAX, rules.fading);
        }
        self.has_topics = rules.talk.weights.topic > 0.0
            && self.memory.long_term().iter().any(|own| own.stance().is_some());

        let ties =
            old.ties.iter(now, &renaming.old.1).filter_map(|tie| Some((renaming.agent(tie.to)?, tie.level)));
        let added =
            rules.starting_ties.get(&me).into_iter().flatten().copied().filter(|tie| renaming.is_new(tie.0));
        self.ties = Ties::default();
        for (other, level) in ties.chain(added).filter(|_| rules.ties.size > 0) {
            self.ties.shift(other, level, PlaceId::NONE, now, &rules.ties);
        }
        if let Some((psyche, old)) = self.psyche.as_mut().zip(old.psyche()) {
            psyche.inherit(me, old, (renaming, &retold), &rules.book, now);
        }
        let believed = (0..old.believed.len() as u32 * 64)
            .filter(|event| old.believed[*event as usize / 64] >> (event % 64) & 1 == 1);
        believed
            .filter_map(|event| renaming.events.get(event))
            .for_each(|event| _ = self.believes_for_the_first_time(event as usize));
        self.inherit_agenda(at, old, renaming);
        self.helm().is_heir = true;
    }
}

fn carried(old: &Belief, me: NpcId, renaming: &mut Renaming<'_>, rules: &Rules) -> Option<Belief> {
    let (fact, mark) = match old.stance() {
        Some(stance) => {
            let topic = renaming.topics.get(stance.topic)?;
            (
                rules.topics.topics.get(usize::from(topic))?.fact.clone(),
                Mark::topic(Stance { topic, ..stance }),
            )
        }
        // It opens its shop again as it starts.
        None if old.is_own_stock()
            && old.fact.subject.and_then(|seller| renaming.agent(seller)) == Some(me) =>
        {
            return None;
        }
        None => renaming.fact(&old.fact).map(|fact| (fact.clone(), Mark::fact(fact.id)))?,
    };
    let [source, witness] = [old.source, old.witness].map(|who| renaming.agent(who).unwrap_or(me));
    let verb = fact.story.deed().map_or(0, |deed| verb_mark(deed.verb));
    Some(Belief { fact, mark, verb, source, witness, ..old.clone() })
}
