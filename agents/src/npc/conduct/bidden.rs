//! What steering from outside does to an NPC's goals.

use townsfolk_runtime::{NpcId, Point, Tick};

use super::choosing::best_plan;
use super::{Agenda, Condition, Pursuit};
use crate::npc::consulting::Options;
use crate::npc::{Cx, Npc};
use crate::reasoning::phrase;
use crate::rulebook::{Players, Rulebook, State};
use crate::{Alternative, Happening, Renaming, Rules};

impl Npc {
    /// Whether a player has a say in what it does now.
    pub fn can_be_played(&self, book: &Rulebook) -> bool {
        let is_bound = |own: &Pursuit| {
            book.conduct.goals[usize::from(own.goal)].players == Some(Players::Obey)
                || own.activity(book).is_some_and(|action| action.is_atomic)
        };
        !self.is_held() && !self.is_down() && !self.pursuit().is_some_and(is_bound)
    }

    /// Why it, who is `me`, could not take up the goal of this number toward `them`, if it could not.
    pub fn hindrance(
        &self,
        (me, them): (NpcId, Option<NpcId>),
        number: u16,
        rules: &Rules,
        now: Tick,
    ) -> Option<String> {
        let (goal, mut scope) =
            (rules.book.conduct.goals.get(usize::from(number))?, self.scope(me, rules, now)?);
        them.into_iter().for_each(|them| scope.face(them, 0));
        // A promise needs no condition of its own.
        let unmet = scope
            .unmet(&goal.when)
            .filter(|_| goal.state != State::Future)
            .map(|unmet| format!("this does not hold: {unmet}"));
        let planless =
            || best_plan(goal, &scope).is_none().then(|| "none of its plans can be followed".to_owned());
        self.bar(number, &rules.book, now).map(str::to_owned).or(unmet).or_else(planless)
    }

    pub(in crate::npc) fn drop_pursuit(&mut self, cx: &mut Cx<'_>) {
        self.end_pursuit(Happening::Drops, cx);
    }

    /// Drops its plan, and does whatever one in its new hands does with none.
    pub(in crate::npc) fn begin_anew(&mut self, cx: &mut Cx<'_>) {
        self.withdraw_question(true, cx);
        self.drop_pursuit(cx);
        if self.condition() != Condition::Awake || self.is_held() {
            return;
        }
        // A goal that was raised for the other sort of hands must not be taken up.
        let (goals, is_player) = (&cx.rules().book.conduct.goals, self.is_player());
        let is_stale =
            |raised: &mut Box<Pursuit>| goals[usize::from(raised.goal)].players.is_some() != is_player;
        self.agenda.iter_mut().for_each(|agenda| drop(agenda.raised.take_if(is_stale)));
        self.agenda.iter_mut().for_each(|agenda| agenda.is_off_routine = false);
        self.carry_on(cx);
        if !goals.is_empty() {
            self.review(cx);
        }
    }

    /// Asks an outside mind whether to take up what it has `chosen`, or another goal.
    pub(super) fn ponder_goal(&mut self, chosen: &Pursuit, cx: &mut Cx<'_>) {
        let Some(scope) = self.view(cx).filter(|_| self.open_question(true).is_none()) else { return };
        let goals = (0..=u16::MAX)
            .zip(&cx.rules().book.conduct.goals)
            .filter(|(_, goal)| goal.state != State::Unforeseen);
        let (options, named): (Vec<_>, Vec<_>) = goals
            .filter_map(|(number, goal)| {
                let ((_, plan), (_, worth, _)) = self.rate(number, goal, &scope, cx)?;
                Some((
                    (number, plan, worth),
                    Alternative::new(&goal.name, phrase![goal.name.as_str()], Some(worth)),
                ))
            })
            .unzip();
        match options.iter().position(|option| option.0 == chosen.goal).filter(|_| options.len() > 1) {
            Some(usual) => self.put_question(
                phrase!["which goal to pursue"],
                (Options::Goals(options), named),
                usual,
                cx,
            ),
            None => self.take_up((chosen.goal, chosen.plan, chosen.worth), cx),
        }
    }

    /// Takes over which goals the `old` one had met, given up or been promised.
    pub(in crate::npc) fn inherit_agenda(&mut self, here: Point, old: &Self, renaming: &Renaming<'_>) {
        self.note_position(here);
        let Some((agenda, Agenda { barred, promised, .. })) = self.agenda.as_mut().zip(old.agenda.as_deref())
        else {
            return;
        };
        agenda.barred =
            barred.iter().filter_map(|&(goal, until)| Some((renaming.goals.get(goal)?, until))).collect();
        let promise = |&(goal, by): &(u16, Option<_>)| {
            Some((renaming.goals.get(goal)?, by.and_then(|by| renaming.agent(by))))
        };
        agenda.promised = promised.iter().filter_map(promise).collect();
    }
}
