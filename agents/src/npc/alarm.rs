//! A witness runs to the nearest guardian, tells it at once, and goes back to its routine.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Gait, Order, Point, Serial};

use super::{Cx, Npc, Wait};
use crate::{Ending, Fact, Scene, counted};

/// How near the witness comes to the guardian.
const AT_HAND: f64 = 0.5;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Errand {
    pub fact: Serial,
    /// Where it left its routine.
    from: Point,
}

impl Npc {
    pub(super) fn raise_alarm(&mut self, scene: &Scene, seen: &Fact, here: Point, cx: &mut Cx<'_>) {
        let rules = cx.rules().alarm;
        let guardians = scene.guardians.iter().map(|&(id, at)| (cx.space().distance(here, at), id));
        let nearest = guardians.min_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, guardian)) = nearest.filter(|&(distance, _)| distance <= rules.range.into()) else {
            return;
        };
        if self.guardian || self.errand.is_some() || self.is_steered() {
            return;
        }
        self.close(Ending::Interrupted, cx);
        // What it has seen may have become part of a fuller account.
        let fact = self.memory.covering(seen, &cx.rules().book).map_or(seen.id, |held| held.fact.id);
        self.errand = Some(Box::new(Errand { fact, from: here }));
        cx.count(counted::ALARMS);
        cx.order(Order::Gait(Gait::follow(guardian, AT_HAND)));
        cx.order(Order::Speed(self.routine.1 * rules.haste));
        cx.wake_at(Wait::Errand, cx.now().after(rules.patience));
    }

    pub(super) fn end_errand(&mut self, cx: &mut Cx<'_>) {
        let Some(errand) = self.errand.take() else { return };
        cx.cancel(Wait::Errand);
        cx.order(Order::Speed(self.routine.1));
        if self.is_resting() || self.pursuing().is_some() {
            self.carry_on(cx)
        } else {
            self.resume_routine(errand.from, cx)
        }
    }
}
