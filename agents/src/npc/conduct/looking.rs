//! The steps that look for someone, or speak to them.

use std::sync::Arc;

use townsfolk_runtime::{Area, Contact, Filter, Serial};

use super::{Flow, Stage};
use crate::npc::learning::Source;
use crate::npc::{Cx, Npc, Wait, news_of};
use crate::rulebook::{Doing, Who};
use crate::{Dealing, Deed, Fact, Obstacle, Party, looks};

/// Among how many of the nearest it looks.
const NOTICED: u32 = 64;
/// The seconds from one look to the next.
const GLANCE: f32 = 0.5;

impl Npc {
    pub(super) fn look_out(&mut self, cx: &mut Cx<'_>) -> Flow {
        self.resume_step(cx);
        self.look_again(cx)
    }

    pub(super) fn look_again(&mut self, cx: &mut Cx<'_>) -> Flow {
        let (rules, here, visible) = (cx.rules(), self.agenda().here, Filter::ANY.without(looks::HIDDEN));
        let around = |distance| Area::here(self.reckon(distance, cx).into());
        let area = match self.pursuit().and_then(|pursuit| pursuit.doing(&rules.book)) {
            Some(Doing::Seek(parts)) => {
                let range = self.reckon(&parts[1], cx) * rules.light_at(here, cx.space(), cx.now());
                Area::here(range.into()).only(visible.with(looks::NPC))
            }
            Some(Doing::SeekGuardian(range)) => {
                around(range).only(visible.with(looks::GUARDIAN)).through_walls()
            }
            Some(Doing::Chase(_, range)) => around(range).only(visible),
            Some(Doing::Expect(_, range, _)) => {
                around(range).only(visible.without(looks::DEAD).without(looks::SENSELESS))
            }
            Some(&Doing::Do(action, _)) => {
                around(&rules.book.conduct.actions[usize::from(action)].range.whole).only(visible)
            }
            _ => return Flow::Next,
        };
        self.enter_stage(Stage::Looking(cx.survey(area, NOTICED)))
    }

    pub(in crate::npc) fn take_survey(&mut self, id: Serial, found: &[Contact], cx: &mut Cx<'_>) {
        let book = &*cx.rules().book;
        let Some(pursuit) = self.pursuit().filter(|pursuit| pursuit.stage == Stage::Looking(id)) else {
            return;
        };
        let (Some(doing), them) = (pursuit.doing(book), pursuit.them.map(|them| them.0)) else { return };
        let seen = match (doing, self.purview(cx)) {
            (Doing::Seek(parts), Some(mut scope)) => found.iter().find(|other| {
                scope.face(other.id, looks::appearance(other.look));
                scope.value(&parts[0]) != 0.0
            }),
            (Doing::SeekGuardian(_), _) => found.first(),
            _ => found.iter().find(|other| Some(other.id) == them),
        };
        if let Some((seen, pursuit)) = seen.zip(self.pursuit_mut()) {
            (pursuit.them, pursuit.them_at) = (Some((seen.id, looks::appearance(seen.look))), Some(seen.at));
            pursuit.slain = seen.look.has(looks::DEAD);
        }
        let flow = match (doing, seen) {
            (&Doing::Do(action, _), Some(target)) if target.look.has(looks::NPC) => {
                self.strike(action, target, cx)
            }
            (Doing::Do(..), _) => {
                self.pursuit_mut().into_iter().for_each(|pursuit| pursuit.won = false);
                Flow::Next
            }
            (Doing::Seek(_) | Doing::Chase(..), None) => {
                cx.wake_at(Wait::Step, cx.now().after(book.ticks(GLANCE)));
                self.enter_stage(Stage::Waiting)
            }
            (Doing::SeekGuardian(_), None) => Flow::Fail(Obstacle::NotFound),
            (&Doing::Expect(.., (verb, degree)), None) => {
                let deed =
                    Deed { verb, degree, subject: Party { who: them, group: None }, ..Deed::default() };
                let place = Some(self.agenda().here);
                if let Some(fact) = news_of(deed, cx) {
                    self.learn(Arc::new(Fact { place, ..fact }), Source::Seen, cx);
                }
                Flow::Next
            }
            (Doing::Chase(..), Some(seen)) => {
                self.note_place(seen.at, cx);
                Flow::Next
            }
            _ => Flow::Next,
        };
        self.follow(flow, cx);
    }

    /// Says the fact that raised its goal, in the fullest form that it has, to one who is within earshot.
    pub(super) fn pass_on(&mut self, who: Who, cx: &mut Cx<'_>) -> Flow {
        let (rules, listener) = (cx.rules(), self.turn_to(who, cx));
        let Some((listener, cause)) = listener.zip(self.pursuit().and_then(|pursuit| pursuit.cause.as_ref()))
        else {
            return Flow::Fail(Obstacle::Unknown);
        };
        if let Some(tale) =
            self.confide(listener, self.memory.covering(&cause.fact, &rules.book).unwrap_or(cause), cx)
        {
            let earshot = Area::here(rules.hearsay.earshot).only(Filter::ANY.with(looks::NPC));
            cx.signal(earshot, Dealing::Word(listener, tale).into());
        }
        Flow::Next
    }
}
