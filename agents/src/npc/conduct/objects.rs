//! The step that uses an object: it walks there, tries another or waits its turn, and then uses whatever must follow.

use townsfolk_runtime::{NpcId, Point, Serial, Tick};

use super::{Flow, Stage};
use crate::npc::{Cx, Npc, Wait};
use crate::rulebook::{Doing, Owner};
use crate::{Dealing, Happening, Obstacle, Taken};

/// An object this far away seems half as good.
const FAR: f64 = 20.0;
/// The seconds after which it asks again for an object.
const AGAIN: f32 = 2.0;

fn write(keeper: u32, dealing: Dealing, cx: &mut Cx<'_>) {
    cx.rules()
        .book
        .conduct
        .keepers
        .into_iter()
        .for_each(|kind| cx.send(NpcId::new(kind, keeper), dealing.clone().into()));
}

impl Npc {
    /// The keeper and the place of the object that offers most for its distance. One that has not turned
    /// it away comes first, and then one that is only busy.
    fn best_object(&mut self, cx: &Cx<'_>) -> Option<(u32, Point)> {
        let (rules, space, home, here) = (cx.rules(), cx.space(), self.outing.home, self.agenda().here);
        let (objects, districts) = (&rules.book.conduct.objects, &rules.atlas.districts);
        let (district, household) =
            (districts.of(here), std::cell::LazyCell::new(|| rules.atlas.place_at(home, space)));
        let pursuit = self.pursuit()?;
        let offers = match (pursuit.after, pursuit.doing(&rules.book)?) {
            (Some(keeper), _) => &rules.book.conduct.object(keeper).then,
            (None, Doing::Use(offers)) => offers,
            _ => return None,
        };
        // One that is untried comes first, and then one that was refused for the better reason.
        let hope = |keeper: u32| {
            let refusal = pursuit.refusals.iter().rfind(|one| one.0 == keeper).map(|one| one.1);
            (refusal.is_none(), refusal)
        };
        let open = offers.iter().filter_map(|&(number, offer)| {
            let object = &objects[usize::from(number)];
            let (district, is_own) = match object.owner {
                Owner::Nobody => (district, true),
                Owner::Person(owner) => (districts.of(home), owner == cx.id()),
                Owner::Household(place) => (districts.of(home), *household == Some(place)),
            };
            let at = districts.copy(object.at, district);
            let is_open = is_own && cx.map().is_none_or(|map| map.joins(here.cell(), at.cell()).is_ok());
            let keeper = district * objects.len() as u32 + u32::from(number);
            is_open.then(|| (keeper, at, f64::from(offer) / (1.0 + space.distance(here, at) / FAR)))
        });
        open.max_by(|a, b| hope(a.0).cmp(&hope(b.0)).then(a.2.total_cmp(&b.2)))
            .map(|(keeper, at, _)| (keeper, at))
    }

    pub(super) fn approach_object(&mut self, after: Option<u32>, cx: &mut Cx<'_>) -> Flow {
        self.pursuit_mut()
            .into_iter()
            .for_each(|pursuit| (pursuit.after, pursuit.refusals) = (after, Default::default()));
        match self.best_object(cx) {
            Some((keeper, at)) => self.walk(at, Stage::Nearing(keeper), cx),
            None => Flow::Fail(Obstacle::NoObject),
        }
    }

    pub(super) fn queue(&mut self, keeper: u32, cx: &mut Cx<'_>) -> Flow {
        let (book, now) = (&cx.rules().book, cx.now());
        self.pursuit_mut()
            .into_iter()
            .for_each(|pursuit| pursuit.until = now.after(pursuit.plan(book).patience));
        self.claim(keeper, cx.serial(), cx)
    }

    pub(super) fn claim(&mut self, keeper: u32, claim: Serial, cx: &mut Cx<'_>) -> Flow {
        write(keeper, Dealing::Claim(claim), cx);
        // The answer takes two ticks.
        cx.wake_at(Wait::Step, cx.now().after(cx.rules().book.ticks(AGAIN).max(3)));
        self.enter_stage(Stage::Queuing(keeper, claim))
    }

    pub(super) fn take_turn(
        &mut self,
        from: NpcId,
        claim: Serial,
        until: Result<Tick, Taken>,
        cx: &mut Cx<'_>,
    ) {
        let keeper = from.index();
        let Some(pursuit) = self.pursuit_mut().filter(|own| own.stage == Stage::Queuing(keeper, claim))
        else {
            return;
        };
        match until {
            Ok(until) if until > cx.now() => {
                self.enter_stage(Stage::Using(keeper, claim));
                self.report(Happening::Uses(keeper), cx);
                cx.wake_at(Wait::Step, until);
            }
            Err(taken) if !pursuit.refusals.contains(&(keeper, taken)) => {
                pursuit.refusals.push((keeper, taken));
                if let Some((other, at)) = self.best_object(cx).filter(|best| best.0 != keeper) {
                    cx.cancel(Wait::Step);
                    let flow = self.walk(at, Stage::Nearing(other), cx);
                    self.follow(flow, cx);
                }
            }
            _ => {}
        }
    }

    pub(super) fn release(&mut self, cx: &mut Cx<'_>) {
        let Some(stage @ (Stage::Queuing(keeper, claim) | Stage::Using(keeper, claim))) =
            self.pursuit().map(|own| own.stage)
        else {
            return;
        };
        write(keeper, Dealing::Release(claim), cx);
        if let Stage::Using(..) = stage {
            self.report(Happening::Leaves(keeper), cx);
        }
        self.enter_stage(Stage::Waiting);
    }

    pub(super) fn finish_use(&mut self, keeper: u32, cx: &mut Cx<'_>) -> Flow {
        let object = cx.rules().book.conduct.object(keeper);
        self.report(Happening::Leaves(keeper), cx);
        self.enter_stage(Stage::Waiting);
        self.undergo(&object.effects, cx);
        if object.then.is_empty() || self.is_down() {
            Flow::Next
        } else {
            self.approach_object(Some(keeper), cx)
        }
    }
}
