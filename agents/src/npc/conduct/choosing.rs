//! Which goal an NPC pursues, and by which plan: in each case the one that is worth the most.

use rand::RngExt;
use townsfolk_runtime::{Gait, NpcId, Order, Tick};

use super::{Condition, Pursuit};
use crate::choice::first_best;
use crate::npc::appraisal::is_cued;
use crate::npc::{Cx, Npc, Wait};
use crate::reasoning::phrase;
use crate::rulebook::{Goal, Rule, Rulebook, Scope, State};
use crate::{Belief, Ending, Happening, Matter, Reasoning, Reception, Weighed};

/// A goal's state, its worth, and whether the NPC is pursuing it.
type Standing = (State, f32, bool);

pub(super) fn best_plan(goal: &Goal, scope: &Scope<'_>) -> Option<u8> {
    let possible = (0..=u8::MAX).zip(&goal.plans).filter(|(_, plan)| scope.holds(&plan.when));
    first_best(possible.map(|(number, plan)| (number, scope.score(&plan.worth)))).map(|best| best.0)
}

fn weigh(name: &str, when: &Rule, worth: &Rule, scope: &Scope<'_>) -> Weighed {
    match scope.unmet(when) {
        Some(unmet) => Weighed::barred(phrase![name], format!("this does not hold: {unmet}")),
        None => Weighed::new(phrase![name], scope.score(worth), scope.terms(worth)),
    }
}

impl Npc {
    pub(in crate::npc) fn note_start(&mut self, cx: &Cx<'_>) {
        self.note_place(self.agenda.as_ref().map_or(self.outing.home, |agenda| agenda.here), cx);
    }

    pub(in crate::npc) fn open_agenda(&mut self, cx: &mut Cx<'_>) {
        let conduct = &cx.rules().book.conduct;
        if !conduct.goals.is_empty() && !self.is_down() {
            self.agenda().lag = cx.rng().random_range(0..=conduct.stagger);
            self.review(cx);
        }
        if self.pursuing().is_none() && self.routine.0 != Gait::Stand {
            self.leave_place();
        }
    }

    /// The tick of its own day.
    fn time_of_day(&self, book: &Rulebook, now: Tick) -> u32 {
        let lag = self.agenda.as_ref().map_or(0, |agenda| agenda.lag % book.day);
        ((u64::from(book.time_of_day(now)) + u64::from(book.day - lag)) % u64::from(book.day)) as u32
    }

    /// Why it cannot take up a goal now, whatever the goal's own condition.
    pub(super) fn bar(&self, number: u16, book: &Rulebook, now: Tick) -> Option<&'static str> {
        let time = self.time_of_day(book, now);
        let is_due = |[from, until]: [u32; 2]| {
            if from < until { (from..until).contains(&time) } else { !(until..from).contains(&time) }
        };
        let mut barred = self.agenda.iter().flat_map(|agenda| &agenda.barred);
        match book.conduct.goals[usize::from(number)].hours {
            Some(hours) if !is_due(hours) => Some("these are not its hours"),
            _ => barred
                .any(|&(goal, until)| goal == number && until > now)
                .then_some("it was lately met or given up"),
        }
    }

    /// A goal with its best plan, and its rank, if it can be taken up. One that it is pursuing need not meet
    /// its condition again, and wins a tie.
    #[inline]
    pub(super) fn rate(
        &self,
        number: u16,
        goal: &Goal,
        scope: &Scope<'_>,
        cx: &Cx<'_>,
    ) -> Option<((u16, u8), Standing)> {
        if self.bar(number, &cx.rules().book, cx.now()).is_some() {
            return None;
        }
        let is_own = self.pursuing().is_some_and(|own| own.0 == number) && goal.state != State::Unforeseen;
        let is_possible = || self.promise(number).is_some() || scope.holds(&goal.when);
        let plan = if is_own { 0 } else { is_possible().then(|| best_plan(goal, scope)).flatten()? };
        Some(((number, plan), (goal.state, scope.score(&goal.worth), is_own)))
    }

    /// The most pressing of the goals that pass `is_open`, and of those the one that is worth the most.
    fn choose_goal(
        &self,
        occasion: Pursuit,
        is_open: impl Fn(u16, &Goal) -> bool,
        cx: &mut Cx<'_>,
    ) -> Option<Pursuit> {
        let (goals, own) = (&cx.rules().book.conduct.goals, self.pursuing().map(|own| own.0));
        let is_own_sort = |goal: &Goal| goal.players.is_some() == self.is_player();
        let open =
            || (0..=u16::MAX).zip(goals).filter(|(number, goal)| is_open(*number, goal) && is_own_sort(goal));
        let chosen = {
            let mut scope = self.view(cx)?;
            occasion.inform(&mut scope);
            let possible = open().filter_map(|(number, goal)| self.rate(number, goal, &scope, cx));
            first_best(possible)
        };
        if chosen.is_none_or(|(_, (.., is_own))| !is_own) && (chosen.is_some() || own.is_some()) {
            self.explain_choice(&occasion, open(), chosen.map(|chosen| chosen.0), cx);
        }
        chosen.map(|((goal, plan), (_, worth, _))| Pursuit { goal, plan, worth, ..occasion })
    }

    fn explain_choice<'r>(
        &self,
        occasion: &Pursuit,
        goals: impl Iterator<Item = (u16, &'r Goal)>,
        chosen: Option<(u16, u8)>,
        cx: &mut Cx<'r>,
    ) {
        let Some(mut scope) = cx.rules().explained.contains(&cx.id()).then(|| self.view(cx)).flatten() else {
            return;
        };
        occasion.inform(&mut scope);
        let options = goals.map(|(number, goal)| match self.bar(number, &cx.rules().book, cx.now()) {
            Some(reason) => Weighed::barred(phrase![goal.name.as_str()], reason.into()),
            None => weigh(&goal.name, &goal.when, &goal.worth, &scope)
                .chosen_if(chosen.is_some_and(|chosen| chosen.0 == number)),
        });
        let question = phrase!["which goal to pursue, by the most pressing state and then the highest score"];
        let reasoning = Reasoning { question, options: options.collect() };
        cx.record(reasoning);
        let Some((goal, chosen)) =
            chosen.map(|(goal, plan)| (&cx.rules().book.conduct.goals[usize::from(goal)], plan))
        else {
            return;
        };
        let plans = (0..=u8::MAX).zip(&goal.plans);
        let options = plans.map(|(number, plan)| {
            weigh(&plan.name, &plan.when, &plan.worth, &scope).chosen_if(number == chosen)
        });
        let question = phrase!["which plan to follow for ", goal.name.as_str(), ", by the highest score"];
        cx.record(Reasoning { question, options: options.collect() });
    }

    fn promise(&self, goal: u16) -> Option<Option<NpcId>> {
        self.agenda.as_ref()?.promised.iter().find(|promise| promise.0 == goal).map(|promise| promise.1)
    }

    fn is_atomic(&self, book: &Rulebook) -> bool {
        self.pursuit().and_then(|pursuit| pursuit.activity(book)).is_some_and(|action| action.is_atomic)
    }

    /// Thinks again about its routine and its ambitions.
    pub(in crate::npc) fn review(&mut self, cx: &mut Cx<'_>) {
        if self.is_steered() {
            return self.idle(cx);
        }
        let (book, now) = (&*cx.rules().book, cx.now());
        let (conduct, time) = (&book.conduct, self.time_of_day(book, now));
        let until = |hour: u32| if hour > time { hour - time } else { book.day - time + hour };
        let next = conduct
            .goals
            .iter()
            .flat_map(|goal| goal.hours)
            .flatten()
            .map(until)
            .fold(conduct.review, u32::min);
        let barred = &mut self.agenda().barred;
        barred.retain(|barred| barred.1 > now);
        cx.wake_at(Wait::Review, barred.iter().map(|barred| barred.1).fold(now.after(next), Tick::min));
        if self.is_pressed(cx) {
            return;
        }
        match self.choose_goal(Pursuit::default(), |_, goal| goal.state != State::Unforeseen, cx) {
            Some(chosen) if self.pursuing().is_some_and(|own| own.0 == chosen.goal) => {}
            Some(chosen) if self.consults(Matter::Goal) => self.ponder_goal(&chosen, cx),
            Some(chosen) => self.take_up((chosen.goal, chosen.plan, chosen.worth), cx),
            None => {
                self.end_pursuit(Happening::Drops, cx);
                self.idle(cx);
            }
        }
    }

    /// Whether it is about something that no review can take it from.
    fn is_pressed(&self, cx: &Cx<'_>) -> bool {
        let book = &cx.rules().book;
        let is_pressing = |(own, _): (u16, u8)| match book.conduct.goals[usize::from(own)].state {
            State::Workaday => false,
            State::Future => self.bar(own, book, cx.now()).is_none(),
            State::Unforeseen => true,
        };
        self.pursuing().is_some_and(is_pressing)
            || self.is_atomic(book)
            || self.condition() == Condition::Unconscious
    }

    /// Takes up what a review has chosen, unless something more pressing has come up since.
    pub(in crate::npc) fn take_up(&mut self, (goal, plan, worth): (u16, u8, f32), cx: &mut Cx<'_>) {
        if !self.is_pressed(cx) && self.pursuing().is_none_or(|own| own.0 != goal) {
            let them = self.promise(goal).flatten().map(|them| (them, 0));
            self.adopt(Pursuit { goal, plan, worth, them, ..Pursuit::default() }, cx);
        }
    }

    /// With no plan, it goes back to its own ways.
    fn idle(&mut self, cx: &mut Cx<'_>) {
        if self.pursuing().is_none()
            && std::mem::take(&mut self.agenda().is_off_routine)
            && !self.is_preoccupied()
        {
            self.carry_on(cx);
        }
    }

    /// Raises the best of the goals that a new belief calls for.
    pub(in crate::npc) fn raise_for(&mut self, belief: &Belief, cx: &mut Cx<'_>) {
        let is_open = |_, goal: &Goal| goal.on.as_ref().is_some_and(|cue| is_cued(cue, &belief.fact));
        if cx.rules().book.conduct.goals.iter().any(|goal| is_open(0, goal)) {
            let them = (belief.hops > 0).then(|| (belief.source, self.looks_of(belief.source)));
            let occasion = Pursuit {
                them,
                them_at: belief.fact.place,
                cause: Some(belief.clone().into()),
                ..Pursuit::default()
            };
            let chosen = self.choose_goal(occasion, is_open, cx);
            self.line_up(chosen, &cx.rules().book);
        }
    }

    /// Raises a goal that an effect names. A future goal stays with it until it is met.
    pub(in crate::npc) fn raise_named(&mut self, goal: u16, them: Option<NpcId>, cx: &mut Cx<'_>) {
        if cx.rules().book.conduct.goals[usize::from(goal)].state == State::Future {
            let is_new = self.promise(goal).is_none();
            self.agenda().promised.extend(is_new.then_some((goal, them)));
            return cx.wake_at(Wait::Review, cx.now());
        }
        let occasion = Pursuit { them: them.map(|them| (them, self.looks_of(them))), ..Pursuit::default() };
        let chosen = self.choose_goal(occasion, |number, _| number == goal, cx);
        self.line_up(chosen, &cx.rules().book);
    }

    /// A goal that is raised waits its turn, unless one that is as pressing is ahead of it.
    fn line_up(&mut self, chosen: Option<Pursuit>, book: &Rulebook) {
        let Some(chosen) = chosen else { return };
        let (agenda, rank) = (self.agenda(), |one: &Pursuit| {
            let goal = &book.conduct.goals[usize::from(one.goal)];
            (goal.state, goal.players, one.worth)
        });
        let mut ahead = agenda.pursuit.iter().chain(agenda.raised.as_deref());
        if ahead.all(|other| rank(&chosen) > rank(other) && chosen.goal != other.goal) {
            agenda.raised = Some(chosen.into());
        }
    }

    /// Acts on whatever this input has done to it. That waits until now, so that no step of a
    /// conversation finds the conversation gone from under it.
    #[inline]
    pub(in crate::npc) fn settle(&mut self, cx: &mut Cx<'_>) {
        let Some(agenda) =
            self.agenda.as_ref().filter(|agenda| agenda.is_struck_down || agenda.raised.is_some())
        else {
            return;
        };
        if !agenda.is_struck_down
            && !self.is_atomic(&cx.rules().book)
            && agenda.condition != Condition::Unconscious
            && !self.is_held()
        {
            self.agenda().raised.take().into_iter().for_each(|raised| self.adopt(*raised, cx));
            // Its first steps may have raised another.
            if self.agenda().raised.is_some() {
                cx.wake_at(Wait::Settle, cx.now());
            }
        }
        if std::mem::take(&mut self.agenda().is_struck_down) {
            self.fall(cx);
        }
    }

    fn adopt(&mut self, pursuit: Pursuit, cx: &mut Cx<'_>) {
        let book = &cx.rules().book;
        self.end_pursuit(Happening::Drops, cx);
        let (haste, goal) = (pursuit.plan(book).haste, &book.conduct.goals[usize::from(pursuit.goal)]);
        self.agenda().pursuit = Some(Pursuit { began: cx.now(), ..pursuit });
        cx.count(&goal.counters[0]);
        self.report(Happening::Begins, cx);
        if haste != 1.0 {
            cx.order(Order::Speed(self.routine.1 * haste));
        }
        if goal.state == State::Unforeseen {
            self.end_address(Reception::Interrupted, cx);
            self.stop_walking();
            self.close(Ending::Interrupted, cx);
        }
        self.proceed(cx);
    }

    /// Ends its plan, if it has one, and takes up no other.
    pub(super) fn end_pursuit(&mut self, how: Happening, cx: &mut Cx<'_>) {
        self.leave_step(cx);
        let (book, now, Some(pursuit)) = (&cx.rules().book, cx.now(), self.pursuit()) else { return };
        let (number, goal) = (pursuit.goal, &book.conduct.goals[usize::from(pursuit.goal)]);
        let (counter, pause) = match how {
            // A plan that takes no time would be chosen again without end.
            Happening::Finishes if pursuit.began == now && goal.state != State::Unforeseen => {
                (1, goal.again.max(book.conduct.review))
            }
            Happening::Finishes => (1, goal.again),
            Happening::GivesUp(_) => (3, book.conduct.retry),
            _ => (2, 0),
        };
        if pursuit.plan(book).haste != 1.0 {
            cx.order(Order::Speed(self.routine.1));
        }
        cx.count(&goal.counters[counter]);
        self.report(how, cx);
        let agenda = self.agenda();
        agenda.promised.retain(|promise| promise.0 != number || how != Happening::Finishes);
        agenda.barred.retain(|barred| barred.0 != number);
        agenda.barred.extend((pause > 0).then(|| (number, now.after(pause))));
        (agenda.pursuit, agenda.is_hidden) = (None, false);
    }
}
