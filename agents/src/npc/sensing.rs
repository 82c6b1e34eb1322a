//! What an NPC makes of a scene. How it sensed a deed decides how much of it it believes.

use std::sync::Arc;

use super::effects::Changes;
use super::learning::Source;
use super::{Condition, Cx, Npc};
use crate::senses::Vantage;
use crate::{Basis, Deed, Fact, Occasion, Outcome, Party, Scene, Sense};

impl Npc {
    pub(super) fn witness(&mut self, scene: &Scene, from: &Vantage<'_>, cx: &mut Cx<'_>) {
        let rules = cx.rules();
        self.note_position(from.here);
        let touch = scene
            .touch
            .filter(|_| from.touches())
            .and_then(|at| rules.book.conduct.touches.get(usize::from(at)));
        if let Some(effects) = touch {
            let mut changes = Changes::new();
            self.view(cx).into_iter().for_each(|scope| scope.plan(effects, &mut changes));
            self.apply(changes, Occasion::News(scene.fact.story.clone()), cx);
            self.rouse(cx);
        }
        let was_asleep = self.condition() != Condition::Awake;
        let took_part = scene.fact.exchange().is_some_and(|deed| deed.subject.who == Some(cx.id()));
        if took_part || (was_asleep && !(rules.senses.wakes(scene, from) && self.rouse(cx))) {
            return;
        }
        let sight = self.sight.unwrap_or(scene.visible) * rules.light_at(from.at, from.space, cx.now());
        let sense =
            if was_asleep { Some(Sense::Hearing) } else { rules.senses.perceive(scene, sight.into(), from) };
        let fact = match sense {
            None => return,
            Some(Sense::Sight) => scene.fact.clone(),
            Some(Sense::Glimpse) => self.glimpse(&scene.fact, cx),
            Some(Sense::Touch) => unseen(&scene.fact, Basis::Felt, cx),
            Some(Sense::Hearing) => unseen(&scene.fact, Basis::Heard, cx),
            Some(Sense::Smell) => unseen(&scene.fact, Basis::Smelt, cx),
        };
        if self.learn(fact.clone(), Source::Seen, cx) == Outcome::New {
            self.raise_alarm(scene, &fact, from.here, cx);
        }
    }
}

/// Only sight tells who did a deed, and a sound does not tell how grave it was.
fn unseen(fact: &Arc<Fact>, basis: Basis, cx: &mut Cx<'_>) -> Arc<Fact> {
    let Some(&deed) = fact.story.deed() else { return fact.clone() };
    let sensed =
        Deed { subject: Party::UNKNOWN, degree: if basis == Basis::Heard { 0 } else { deed.degree }, ..deed };
    if sensed == deed { fact.clone() } else { fact.version(cx.serial(), sensed, basis, false) }
}
