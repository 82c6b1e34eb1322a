//! Sleep, fainting and death.

use townsfolk_runtime::{Gait, Order, Subscription};

use super::{Condition, Flow};
use crate::npc::{Cx, Npc, Wait};
use crate::{
    Basis, Deed, Ending, Fact, Happening, Letter, Obstacle, Party, Reception, Scene, counted, looks,
};

/// The seconds between two showings of a body.
const PULSE: f32 = 2.0;

impl Npc {
    /// Whether it is dead or unconscious.
    pub(super) fn is_down(&self) -> bool {
        matches!(self.condition(), Condition::Unconscious | Condition::Dead)
    }

    /// Wakes it if it sleeps, and tells whether it is awake.
    pub(in crate::npc) fn rouse(&mut self, cx: &mut Cx<'_>) -> bool {
        if self.condition() == Condition::Asleep {
            self.follow(Flow::Fail(Obstacle::Woken), cx);
        }
        self.condition() == Condition::Awake
    }

    /// Makes it faint for so many ticks, or else die.
    pub(in crate::npc) fn strike_down(&mut self, faint: Option<u32>, cx: &mut Cx<'_>) {
        let agenda = self.agenda();
        if agenda.condition != Condition::Dead {
            (agenda.is_struck_down, agenda.died) = (true, cx.now());
            agenda.condition = if faint.is_some() { Condition::Unconscious } else { Condition::Dead };
            cx.wake_at(Wait::Body, cx.now().after(faint.unwrap_or(0)));
        }
    }

    /// Drops all that it was about.
    pub(super) fn fall(&mut self, cx: &mut Cx<'_>) {
        self.close(Ending::Interrupted, cx);
        self.end_address(Reception::Interrupted, cx);
        self.withdraw_question(true, cx);
        self.stop_walking();
        self.end_errand(cx);
        self.end_pursuit(Happening::Drops, cx);
        let agenda = self.agenda();
        (agenda.raised, agenda.is_off_routine, agenda.is_struck_down) = (None, true, false);
        cx.order(Order::Gait(Gait::Stand));
        if self.condition() != Condition::Dead {
            return self.report(Happening::Faints, cx);
        }
        self.report(Happening::Dies, cx);
        cx.count(counted::DEATHS);
        self.wind_up(cx);
        cx.order(Order::Look(looks::DEAD.with(looks::showing(self.appearance), true)));
        cx.order(Order::Subscribe(Subscription::NOBODY));
    }

    /// A body shows what was done to it, and not by whom.
    pub(super) fn leave_remains(&mut self, fact: &Fact, cx: &mut Cx<'_>) {
        let deed = fact.story.deed().map(|&deed| Deed { subject: Party::UNKNOWN, ..deed });
        self.agenda().remains = deed.map(|deed| fact.version(cx.serial(), deed, Basis::Found, false));
    }

    /// One who fainted comes round. A body shows itself, with a smell that grows, until it is gone.
    pub(in crate::npc) fn body_is_due(&mut self, cx: &mut Cx<'_>) {
        let (book, agenda) = (&cx.rules().book, self.agenda());
        let (age, lies, [visible, smell]) =
            (cx.now().since(agenda.died), book.conduct.remains, book.conduct.body_carries);
        if agenda.condition == Condition::Unconscious {
            agenda.condition = Condition::Awake;
            return self.review(cx);
        }
        match agenda.remains.clone() {
            _ if age >= lies => cx.leave(),
            Some(fact) => {
                let scene = Scene { smell: smell * age as f32 / lies as f32, ..Scene::seen(fact, visible) };
                cx.signal(scene.area(None, visible.into()), Letter::Scene(scene.into()));
                cx.wake_at(Wait::Body, cx.now().after(book.ticks(PULSE)));
            }
            None => cx.wake_at(Wait::Body, agenda.died.after(lies)),
        }
    }
}
