//! What an NPC is about, after Franco et al.: the goal that it pursues, by which plan, and how far it has got.

mod acting;
mod bidden;
mod body;
mod choosing;
mod cues;
mod looking;
mod objects;
mod steps;
mod walking;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;
use townsfolk_runtime::{NpcId, Point, Serial, Tick};

use super::{Cx, Npc};
use crate::rulebook::{Activity, Doing, Given, Plan, Rulebook, Scope};
use crate::{Belief, Dealing, Fact, Happening, Obstacle, Progress, Taken};

/// Whether an NPC can sense and act.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Condition {
    /// It can.
    #[default]
    Awake,
    /// A loud noise wakes it.
    Asleep,
    /// Nothing does, until its time is up.
    Unconscious,
    /// It is a body.
    Dead,
}

/// What a step is waiting for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Stage {
    /// Its timer.
    #[default]
    Waiting,
    /// The end of a walk, which has this place as its last.
    Walking(Option<(u32, u16)>),
    /// The answer to a survey.
    Looking(Serial),
    /// The end of a walk to the object of this keeper.
    Nearing(u32),
    /// The keeper's answer to a claim.
    Queuing(u32, Serial),
    /// The end of its turn.
    Using(u32, Serial),
    /// The target's answer to a blow.
    Striking(Serial),
}

/// What a step leads to.
#[derive(Clone, Copy)]
enum Flow {
    Busy,
    Next,
    Stop,
    Fail(Obstacle),
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Pursuit {
    goal: u16,
    plan: u8,
    step: u8,
    worth: f32,
    began: Tick,
    /// Whom `them` stands for, with their looks.
    them: Option<(NpcId, u32)>,
    /// Where they were last seen.
    them_at: Option<Point>,
    /// The belief that raised the goal.
    cause: Option<Box<Belief>>,
    stage: Stage,
    /// Whether the step has begun, and so has something to undo.
    is_in_step: bool,
    /// When the step ends, or its patience does.
    until: Tick,
    /// Where the body has been sent.
    bound: Option<Point>,
    /// The keepers that have turned it away in this step.
    refusals: ThinVec<(u32, Taken)>,
    /// The keeper of the object that it has just used, if another must follow that.
    after: Option<u32>,
    /// Whether it won its last contest.
    won: bool,
    /// Whether the last one whom it chased or struck is dead.
    slain: bool,
    /// The power of its last action.
    power: f32,
}

impl Pursuit {
    fn plan<'r>(&self, book: &'r Rulebook) -> &'r Plan {
        &book.conduct.goals[usize::from(self.goal)].plans[usize::from(self.plan)]
    }

    fn doing<'r>(&self, book: &'r Rulebook) -> Option<&'r Doing> {
        self.plan(book).steps.get(usize::from(self.step)).filter(|_| self.is_in_step).map(|step| &step.doing)
    }

    fn activity<'r>(&self, book: &'r Rulebook) -> Option<&'r Activity> {
        let &Doing::Do(action, _) = self.doing(book)? else { return None };
        book.conduct.actions.get(usize::from(action))
    }

    /// Turns a scope to all that its steps can name.
    fn inform(&self, scope: &mut Scope<'_>) {
        self.cause.iter().for_each(|cause| scope.consider(cause));
        self.them.into_iter().for_each(|(them, looks)| scope.face(them, looks));
        scope.give(Given::Won, self.won);
        scope.give(Given::Slain, self.slain);
        scope.give(Given::Power, self.power);
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Agenda {
    pursuit: Option<Pursuit>,
    /// A goal that has been raised, and waits for the end of this input or of an atomic action.
    raised: Option<Box<Pursuit>>,
    /// Goals that it leaves alone until a tick.
    barred: ThinVec<(u16, Tick)>,
    /// The future goals that effects have given it, each with whoever gave it.
    promised: ThinVec<(u16, Option<NpcId>)>,
    condition: Condition,
    /// Whether it has died or fainted in this input.
    is_struck_down: bool,
    is_hidden: bool,
    /// Whether a plan has changed its gait.
    is_off_routine: bool,
    /// Where it last knew itself to be.
    here: Point,
    work: Option<Point>,
    /// The ticks by which its day runs behind the clock.
    lag: u32,
    /// A bit for each animation cue that is active.
    cues: u64,
    /// What its body tells whoever finds it.
    remains: Option<Arc<Fact>>,
    /// The last blow that it took.
    blow: Option<Serial>,
    /// When it died.
    died: Tick,
}

impl Agenda {
    pub fn new(here: Point, work: Option<Point>) -> Self {
        Self { here, work, ..Self::default() }
    }
}

impl Npc {
    fn pursuit(&self) -> Option<&Pursuit> {
        self.agenda.as_ref()?.pursuit.as_ref()
    }

    fn pursuit_mut(&mut self) -> Option<&mut Pursuit> {
        self.agenda.as_mut()?.pursuit.as_mut()
    }

    fn agenda(&mut self) -> &mut Agenda {
        let home = self.outing.home;
        self.agenda.get_or_insert_with(|| Agenda::new(home, None).into())
    }

    /// What the steps of its plan can see.
    fn purview<'a>(&'a self, cx: &Cx<'a>) -> Option<Scope<'a>> {
        let mut scope = self.view(cx)?;
        self.pursuit()?.inform(&mut scope);
        scope.give(Given::Hidden, self.is_hidden());
        Some(scope)
    }

    fn report(&self, what: Happening, cx: &mut Cx<'_>) {
        cx.record(Progress { plan: self.pursuing(), what });
    }

    /// The numbers of the goal and the plan that it is pursuing.
    pub fn pursuing(&self) -> Option<(u16, u8)> {
        self.pursuit().map(|pursuit| (pursuit.goal, pursuit.plan))
    }

    /// The point that its plan waits to arrive at.
    pub(super) fn awaited_arrival(&self) -> Option<Point> {
        self.pursuit().filter(|own| matches!(own.stage, Stage::Walking(_) | Stage::Nearing(_)))?.bound
    }

    /// Whether its plan waits for anything but its broker, which always answers.
    pub(super) fn awaits_step(&self) -> bool {
        self.awaited_arrival().is_none()
            && self.pursuit().is_some_and(|own| !matches!(own.stage, Stage::Looking(_)))
    }

    pub(super) fn object_in_use(&self) -> Option<u32> {
        if let Stage::Using(keeper, _) = self.pursuit()?.stage { Some(keeper) } else { None }
    }

    /// Whether it is awake, asleep, unconscious or dead.
    #[inline]
    pub fn condition(&self) -> Condition {
        self.agenda.as_ref().map_or(Condition::Awake, |agenda| agenda.condition)
    }

    #[inline]
    pub(super) fn is_hidden(&self) -> bool {
        self.agenda.as_ref().is_some_and(|agenda| agenda.is_hidden)
    }

    /// Whether what it is about leaves it free to talk.
    #[inline]
    pub(super) fn is_sociable(&self, book: &Rulebook) -> bool {
        let is_absorbed = |pursuit: &Pursuit| {
            pursuit.plan(book).haste > 1.0 || pursuit.activity(book).is_some_and(|action| action.is_atomic)
        };
        !self.is_held()
            && self.agenda.as_ref().is_none_or(|agenda| {
                agenda.condition == Condition::Awake
                    && !agenda.is_hidden
                    && !agenda.pursuit.as_ref().is_some_and(is_absorbed)
            })
    }

    pub(super) fn deal(&mut self, from: NpcId, dealing: Dealing, cx: &mut Cx<'_>) {
        match dealing {
            Dealing::Turn { claim, until } => self.take_turn(from, claim, until, cx),
            Dealing::Blow(blow) => self.take_blow(from, blow, cx),
            Dealing::Upshot { blow, won, slain, fact } => self.learn_upshot(blow, won, slain, fact, cx),
            Dealing::Word(to, tale) if to == cx.id() && self.rouse(cx) => {
                self.take_word(from, tale, cx);
            }
            Dealing::Listen => self.be_overheard(from),
            Dealing::Word(..) | Dealing::Claim(_) | Dealing::Release(_) => {}
        }
    }
}
