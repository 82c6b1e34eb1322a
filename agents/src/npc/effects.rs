//! Carries out what rules do, and the triggers that this sets off in turn.

use rand::RngExt;
use smallvec::{SmallVec, smallvec};
use townsfolk_runtime::NpcId;

use super::{Cx, Npc, Wait};
use crate::rulebook::{Adjust, Bond, Change, Cue, Facet, Trigger};
use crate::{Goods, Occasion, PlaceId, Terms, counted};

pub(super) type Changes<'r> = SmallVec<[Change<'r>; 8]>;

/// Something that has changed, with whom it is toward.
type Cause = (Cue, Option<NpcId>);

impl Npc {
    /// What the rules have it do at its start.
    pub(super) fn open_book(&mut self, cx: &mut Cx<'_>) {
        let (book, Some(psyche)) = (&*cx.rules().book, self.psyche()) else { return };
        let known = self
            .ties
            .iter(cx.now(), &cx.rules().ties)
            .map(|tie| tie.to)
            .chain(psyche.pacts().map(|pact| pact.1));
        let introduced = |other| Change::Feeling(other, Bond::INTRODUCED, Facet::Own, Adjust::To(1.0));
        let mut changes: Changes<'_> =
            known.filter(|&other| book.is_nicknamed(other)).map(introduced).collect();
        if let Some((opening, scope)) =
            psyche.opening.and_then(|at| book.openings.get(at as usize)).zip(self.view(cx))
        {
            scope.plan(opening, &mut changes);
        }
        self.apply(changes, Occasion::Start, cx);
        self.fire(&Cue::Start, None, cx);
    }

    /// Sets the timers of the triggers that fire at intervals.
    pub(super) fn set_triggers(&mut self, cx: &mut Cx<'_>) {
        for (number, trigger) in (0..=u16::MAX).zip(&cx.rules().book.triggers) {
            if let Cue::Every(period) = trigger.cue {
                // Not all in one tick.
                let first = cx.rng().random_range(1..=period.max(1));
                cx.wake_at(Wait::Trigger(number), cx.now().after(first));
            }
        }
    }

    pub(super) fn recur(&mut self, number: u16, cx: &mut Cx<'_>) {
        let trigger = cx.rules().book.triggers.get(usize::from(number));
        if let Some(trigger @ &Trigger { cue: Cue::Every(period), .. }) = trigger {
            cx.wake_at(Wait::Trigger(number), cx.now().after(period));
            let changes = self.planned([trigger].into_iter(), None, cx);
            self.apply(changes, Occasion::Trigger, cx);
        }
    }

    /// Fires the triggers of a cue, toward someone with their looks or toward nobody.
    #[inline]
    pub(super) fn fire(&mut self, cue: &Cue, toward: Option<(NpcId, u32)>, cx: &mut Cx<'_>) {
        let triggers = cx.rules().book.triggers.iter().filter(|trigger| trigger.cue == *cue);
        if triggers.clone().next().is_some() {
            let changes = self.planned(triggers, toward, cx);
            self.cascade(
                changes,
                smallvec![(cue.clone(), toward.map(|toward| toward.0))],
                Occasion::Trigger,
                cx,
            );
        }
    }

    fn planned<'r>(
        &self,
        triggers: impl Iterator<Item = &'r Trigger>,
        toward: Option<(NpcId, u32)>,
        cx: &Cx<'r>,
    ) -> Changes<'r> {
        let (mut changes, mut triggers) = (Changes::new(), triggers.peekable());
        if let Some(mut scope) = triggers.peek().and_then(|_| self.view(cx)) {
            toward.into_iter().for_each(|(them, looks)| scope.face(them, looks));
            triggers
                .filter(|trigger| scope.holds(&trigger.when))
                .for_each(|trigger| scope.plan(&trigger.effects, &mut changes));
        }
        changes
    }

    pub(super) fn apply<'r>(&mut self, changes: Changes<'r>, why: Occasion, cx: &mut Cx<'r>) {
        self.cascade(changes, SmallVec::new(), why, cx);
    }

    /// Each cause fires its triggers once in a cascade, so triggers that set each other off end.
    fn cascade<'r>(
        &mut self,
        mut changes: Changes<'r>,
        mut causes: SmallVec<[Cause; 2]>,
        why: Occasion,
        cx: &mut Cx<'r>,
    ) {
        let (triggers, mut next) = (&cx.rules().book.triggers, causes.len());
        loop {
            for change in changes {
                let cause = self.carry_out(change, &why, cx);
                let is_due = |cause: &Cause| {
                    triggers.iter().any(|trigger| trigger.cue == cause.0) && !causes.contains(cause)
                };
                causes.extend(cause.filter(is_due));
            }
            let Some((cue, toward)) = causes.get(next) else { return };
            let toward = toward.map(|them| (them, self.looks_of(them)));
            changes = self.planned(triggers.iter().filter(|trigger| trigger.cue == *cue), toward, cx);
            next += 1;
        }
    }

    /// Makes one change, and gives what it has changed if a trigger can watch that.
    fn carry_out(&mut self, change: Change<'_>, why: &Occasion, cx: &mut Cx<'_>) -> Option<Cause> {
        let (book, now, psyche) = (&*cx.rules().book, cx.now(), self.psyche.as_mut()?);
        let mut cap = |name: &str, was_full: bool| {
            if was_full {
                cx.count(name);
            }
        };
        match change {
            Change::Status(status, adjust) => {
                return psyche
                    .adjust_status(status.into(), adjust, book, now)
                    .then_some((Cue::Status(status), None));
            }
            Change::Feeling(other, Bond::FRIENDSHIP, Facet::Own, adjust) => {
                let level = self.level(other, cx).unwrap_or(0.0);
                let has_moved =
                    self.move_tie(other, adjust.from(level) - level, PlaceId::NONE, why.clone(), cx);
                return has_moved.then_some((Cue::Bond(Bond::FRIENDSHIP), Some(other)));
            }
            Change::Feeling(other, bond, facet, adjust) => {
                let written = psyche.feel((other, bond, facet), adjust, book, now);
                cap(counted::CAP_FEELINGS, written.was_full);
                return (facet == Facet::Own && written.step != 0.0)
                    .then_some((Cue::Bond(bond), Some(other)));
            }
            Change::TieBelief(ends, bond, adjust) => {
                cap(counted::CAP_TIE_BELIEFS, psyche.suppose(ends, bond, adjust, book, now).was_full);
            }
            Change::Repute(of, meter, adjust) => {
                cap(counted::CAP_REPUTATIONS, psyche.repute(of, meter, adjust, book, now).was_full);
            }
            Change::Use(item, number) => self.use_up(&smallvec![(item, number)], cx),
            Change::Make(item, number) => self.make(&smallvec![(item, number)], cx),
            Change::Give(item, number, to) => {
                if self.can_deal() {
                    self.send_goods(to, &smallvec![(item, number)], Goods::new(), cx);
                }
            }
            Change::End(bond, other) => {
                let pact = psyche.set_pact(other, bond, None)?;
                self.send_parcel(other, Terms::End(bond, pact), cx);
                return Some((Cue::Bond(bond), Some(other)));
            }
            Change::Rest(ticks) => self.rest(ticks, cx),
            Change::Fall(faint) => self.strike_down(faint, cx),
            Change::Pursue(goal, them) => self.raise_named(goal, them, cx),
            Change::Tally(counter) => cx.count(counter),
        }
        None
    }
}
