//! Takes an NPC through the steps of its plan.

use townsfolk_runtime::{Gait, NpcId, Order, Tick};

use super::{Condition, Flow, Stage};
use crate::npc::effects::Changes;
use crate::npc::{Cx, Npc, Wait};
use crate::rulebook::{Doing, Effects, Expr, Who};
use crate::{Ending, Happening, Obstacle, Occasion};

impl Npc {
    /// The value of an expression in its plan.
    pub(super) fn reckon(&self, expr: &Expr, cx: &Cx<'_>) -> f32 {
        match *expr {
            Expr::Number(number) => number,
            _ => self.purview(cx).map_or(0.0, |scope| scope.value(expr)),
        }
    }

    /// The one whom a step names, who is `them` from now on.
    pub(super) fn turn_to(&mut self, who: Who, cx: &Cx<'_>) -> Option<NpcId> {
        let other = self.purview(cx)?.party(who).who.filter(|&other| other != cx.id())?;
        let pursuit = self.pursuit_mut()?;
        if pursuit.them.is_none_or(|them| them.0 != other) {
            (pursuit.them, pursuit.slain) = (Some((other, 0)), false);
        }
        Some(other)
    }

    pub(super) fn undergo<'r>(&mut self, effects: &'r Effects, cx: &mut Cx<'r>) {
        let mut changes = Changes::new();
        if let Some(scope) = (!effects.statements.is_empty()).then(|| self.purview(cx)).flatten() {
            scope.plan(effects, &mut changes);
        }
        self.apply(changes, Occasion::Action, cx);
    }

    /// Lets the step last for the seconds that `time` gives.
    pub(super) fn allow(&mut self, time: &Expr, cx: &mut Cx<'_>) -> Tick {
        let until = cx.now().after(cx.rules().book.ticks(self.reckon(time, cx)));
        self.pursuit_mut().into_iter().for_each(|pursuit| pursuit.until = until);
        cx.wake_at(Wait::Step, until);
        until
    }

    pub(super) fn enter_stage(&mut self, stage: Stage) -> Flow {
        self.pursuit_mut().into_iter().for_each(|pursuit| pursuit.stage = stage);
        Flow::Busy
    }

    /// Begins steps until one takes time, or the plan is over.
    pub(super) fn proceed(&mut self, cx: &mut Cx<'_>) {
        let mut flow = Flow::Next;
        while let (Flow::Next, Some(pursuit)) = (flow, self.pursuit().filter(|_| !self.is_down())) {
            let (number, plan) = (pursuit.step, pursuit.plan(&cx.rules().book));
            let Some(step) = plan.steps.get(usize::from(number)) else { return self.follow(Flow::Stop, cx) };
            if self.reckon(&step.when, cx) != 0.0 {
                let until = cx.now().after(plan.patience);
                self.pursuit_mut()
                    .into_iter()
                    .for_each(|own| (own.is_in_step, own.stage, own.until) = (true, Stage::Waiting, until));
                self.report(Happening::Step(number), cx);
                flow = self.begin_step(&step.doing, cx);
            }
            if matches!(flow, Flow::Next) {
                self.pass_step(cx);
            }
        }
        if !matches!(flow, Flow::Next) {
            self.follow(flow, cx);
        }
    }

    fn pass_step(&mut self, cx: &mut Cx<'_>) {
        self.leave_step(cx);
        self.pursuit_mut().into_iter().for_each(|pursuit| pursuit.step += 1);
    }

    /// Goes on from what a step has led to.
    pub(super) fn follow(&mut self, flow: Flow, cx: &mut Cx<'_>) {
        let how = match flow {
            Flow::Busy => {
                if self.conversation.is_some() && !self.is_sociable(&cx.rules().book) {
                    self.close(Ending::Interrupted, cx);
                }
                return;
            }
            Flow::Next => {
                self.pass_step(cx);
                // A goal that was raised in an atomic action comes before the next step.
                let has_more = self
                    .pursuit()
                    .is_some_and(|own| usize::from(own.step) < own.plan(&cx.rules().book).steps.len());
                return if has_more && self.agenda().raised.is_some() {
                    self.end_pursuit(Happening::Drops, cx)
                } else {
                    self.proceed(cx)
                };
            }
            Flow::Stop => Happening::Finishes,
            Flow::Fail(obstacle) => Happening::GivesUp(obstacle),
        };
        self.end_pursuit(how, cx);
        if !self.is_down() && self.agenda().raised.is_none() {
            self.review(cx);
        }
    }

    fn begin_step<'r>(&mut self, doing: &'r Doing, cx: &mut Cx<'r>) -> Flow {
        match doing {
            Doing::Effect(effects) => {
                self.undergo(effects, cx);
                Flow::Next
            }
            Doing::Go(whither) => self.set_out(whither, cx),
            Doing::Flee(distance) => self.flee(self.reckon(distance, cx).into(), cx),
            Doing::Wait(time) | Doing::Linger(time) | Doing::Roam(time) => {
                self.allow(time, cx);
                self.resume_step(cx);
                if let Doing::Linger(_) = doing { self.linger(cx) } else { Flow::Busy }
            }
            &Doing::Hide(is_hidden) => {
                self.agenda().is_hidden = is_hidden;
                Flow::Next
            }
            Doing::Use(_) => self.approach_object(None, cx),
            Doing::Seek(_) | Doing::SeekGuardian(_) => self.look_out(cx),
            &Doing::Chase(who, _) | &Doing::Expect(who, ..) => match self.turn_to(who, cx) {
                Some(_) => self.look_out(cx),
                None => Flow::Fail(Obstacle::Unknown),
            },
            &Doing::Tell(who) => self.pass_on(who, cx),
            &Doing::Do(action, target) => self.begin_action(action, target, cx),
            Doing::Repeat => {
                cx.wake_at(Wait::Step, cx.now());
                Flow::Busy
            }
            Doing::Stop => Flow::Stop,
        }
    }

    /// Gives the body the gait that its step calls for, and tells whether it has a step.
    pub(in crate::npc) fn resume_step(&mut self, cx: &mut Cx<'_>) -> bool {
        let Some(pursuit) = self.pursuit() else { return self.condition() != Condition::Awake };
        let gait = match (pursuit.doing(&cx.rules().book), pursuit.bound, pursuit.them) {
            (_, Some(bound), _) => Gait::GoTo(bound),
            (Some(Doing::Roam(_)), ..) => {
                self.routine_from(self.agenda.as_ref().map_or(self.outing.home, |own| own.here), cx)
            }
            // Well within the distance, so that it still is when it next looks.
            (Some(Doing::Chase(_, near)), _, Some((them, _))) => {
                Gait::follow(them, 0.5 * f64::from(self.reckon(near, cx)))
            }
            _ => Gait::Stand,
        };
        if matches!(
            gait,
            Gait::Wander { .. } | Gait::Patrol { .. } | Gait::Junctions { .. } | Gait::Follow { .. }
        ) {
            self.leave_place();
        }
        self.agenda().is_off_routine = true;
        if self.errand.is_none() {
            cx.order(Order::Gait(gait));
        }
        true
    }

    pub(in crate::npc) fn step_is_due(&mut self, cx: &mut Cx<'_>) {
        let Some((pursuit, doing)) = self.pursuit().and_then(|own| Some((own, own.doing(&cx.rules().book)?)))
        else {
            return;
        };
        let is_over = cx.now() >= pursuit.until;
        let flow = match (doing, pursuit.stage) {
            (Doing::Repeat, _) => {
                self.leave_step(cx);
                self.pursuit_mut().into_iter().for_each(|pursuit| pursuit.step = 0);
                return self.proceed(cx);
            }
            (_, Stage::Using(keeper, _)) => self.finish_use(keeper, cx),
            (_, Stage::Queuing(..)) if is_over => Flow::Fail(Obstacle::Occupied),
            (_, Stage::Queuing(keeper, claim)) => self.claim(keeper, claim, cx),
            (_, Stage::Striking(_)) => Flow::Next,
            (&Doing::Do(action, target), _) => self.go_on_with_action(action, target.is_some(), cx),
            (Doing::Seek(_) | Doing::Chase(..), _) if is_over => Flow::Fail(Obstacle::NotFound),
            (Doing::Seek(_) | Doing::Chase(..), _) => self.look_again(cx),
            (Doing::Linger(_), _) if !is_over => self.linger(cx),
            _ => Flow::Next,
        };
        self.follow(flow, cx);
    }

    /// Undoes whatever the present step holds, however it ends.
    pub(super) fn leave_step(&mut self, cx: &mut Cx<'_>) {
        let book = &*cx.rules().book;
        let Some(pursuit) = self.pursuit().filter(|pursuit| pursuit.is_in_step) else { return };
        let (stage, action, haste) = (pursuit.stage, pursuit.activity(book), pursuit.plan(book).haste);
        cx.cancel(Wait::Step);
        match stage {
            Stage::Queuing(..) | Stage::Using(..) => self.release(cx),
            Stage::Walking(Some(_)) => cx.order(Order::Speed(self.routine.1 * haste)),
            _ => {}
        }
        self.pursuit_mut()
            .into_iter()
            .for_each(|own| (own.is_in_step, own.stage, own.bound) = (false, Stage::Waiting, None));
        if self.condition() == Condition::Asleep {
            self.agenda().condition = Condition::Awake;
        }
        action.into_iter().for_each(|action| self.undergo(&action.exit, cx));
    }
}
