//! The animations that go with what an NPC is doing.

use townsfolk_runtime::{Gait, Tick};

use super::{Condition, Stage};
use crate::Played;
use crate::npc::{Cx, Npc};
use crate::rulebook::{Doing, Rulebook};

impl Npc {
    /// The cue of its last exchange's ending, and when that stops playing, unless it has.
    pub(in crate::npc) fn gesture(&self, book: &Rulebook, now: Tick) -> Option<(u8, Tick)> {
        let last = self.psyche().filter(|_| !book.conduct.cues.is_empty())?.history().last()?;
        let exchange = book.exchange(last.verb)?;
        Some((exchange.endings[last.verdict as usize].cue?, last.time.after(exchange.takes)))
            .filter(|own| own.1 > now)
    }

    fn active_cues(&self, book: &Rulebook, now: Tick) -> u64 {
        let (pursuit, is_talking) =
            (self.pursuit(), self.conversation.as_ref().is_some_and(|talk| talk.has_begun));
        let has_gait = self.routine.0 != Gait::Stand;
        let is_moving = match pursuit.map(|pursuit| (pursuit.bound, pursuit.doing(book))) {
            _ if is_talking || self.condition() != Condition::Awake || self.is_held() => false,
            _ if self.errand.is_some() => true,
            Some((Some(_), _) | (_, Some(Doing::Chase(..)))) => true,
            Some((_, doing)) => has_gait && matches!(doing, Some(Doing::Roam(_))),
            None if self.is_player() => self.is_preoccupied(),
            None => self.outing.is_on_its_way().unwrap_or(has_gait && !self.is_resting()),
        };
        let is_hasty = self.errand.is_some() || pursuit.is_some_and(|pursuit| pursuit.plan(book).haste > 1.0);
        let states =
            [true, is_moving, is_moving && is_hasty, is_talking, self.condition() == Condition::Dead];
        let own = pursuit.and_then(|pursuit| match pursuit.stage {
            Stage::Using(keeper, _) => book.conduct.object(keeper).cue,
            _ => pursuit.activity(book)?.cue,
        });
        let usual =
            book.conduct.usual_cues.into_iter().zip(states).filter_map(|(cue, is_so)| cue.filter(|_| is_so));
        usual
            .chain(own)
            .chain(self.gesture(book, now).map(|gesture| gesture.0))
            .fold(0, |active, cue| active | 1 << cue)
    }

    /// Records each region of its body on which another cue now plays.
    #[inline]
    pub(in crate::npc) fn animate(&mut self, cx: &mut Cx<'_>) {
        let book = &cx.rules().book;
        if book.conduct.cues.is_empty() {
            return;
        }
        let active = self.active_cues(book, cx.now());
        let before = std::mem::replace(&mut self.agenda().cues, active);
        for region in (0..book.conduct.regions.len() as u8).filter(|_| active != before) {
            let cue = book.conduct.playing(active, region);
            if cue != book.conduct.playing(before, region) {
                cx.record(Played { region, cue });
            }
        }
    }
}
