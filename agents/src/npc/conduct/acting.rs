//! Actions, and the contests by which one is done to someone. Each side rolls by its own rules.

use std::sync::Arc;

use townsfolk_runtime::{Contact, NpcId, Point, Serial};

use super::{Condition, Flow, Stage};
use crate::npc::effects::Changes;
use crate::npc::learning::Source;
use crate::npc::{Cx, Npc, Wait, news_of};
use crate::rulebook::{Activity, Given, Who};
use crate::{Blow, Contest, Dealing, Deed, Fact, Happening, Letter, Obstacle, Occasion, Scene};

fn activity<'r>(action: u16, cx: &Cx<'r>) -> &'r Activity {
    &cx.rules().book.conduct.actions[usize::from(action)]
}

impl Npc {
    pub(super) fn begin_action(&mut self, action: u16, target: Option<Who>, cx: &mut Cx<'_>) -> Flow {
        if target.is_some_and(|who| self.turn_to(who, cx).is_none()) {
            self.pursuit_mut().into_iter().for_each(|pursuit| pursuit.is_in_step = false);
            return Flow::Fail(Obstacle::Unknown);
        }
        let own = activity(action, cx);
        // One who has chased its target keeps at its heels.
        if target.is_none() {
            self.resume_step(cx);
        }
        self.undergo(&own.entry, cx);
        if own.is_sleep && !self.is_down() {
            self.agenda().condition = Condition::Asleep;
        }
        let until = self.allow(&own.takes.whole, cx);
        if !own.run.statements.is_empty() {
            cx.wake_at(Wait::Step, cx.now().after(own.every).min(until));
        }
        Flow::Busy
    }

    pub(super) fn go_on_with_action(&mut self, action: u16, has_target: bool, cx: &mut Cx<'_>) -> Flow {
        let (own, until) = (activity(action, cx), self.pursuit().map_or(cx.now(), |pursuit| pursuit.until));
        self.undergo(&own.run, cx);
        if cx.now() < until {
            cx.wake_at(Wait::Step, cx.now().after(own.every).min(until));
            return Flow::Busy;
        }
        if has_target {
            return self.look_again(cx);
        }
        self.undergo(&own.upshots[1].actor, cx);
        if let Some(deed) = own.upshots[1].deed {
            let (subject, at) = (cx.rules().book.party(cx.id(), self.appearance), self.agenda().here);
            self.stage_deed(own, Deed { verb: deed.0, degree: deed.1, subject, ..Deed::default() }, at, cx);
        }
        Flow::Next
    }

    /// Shows a deed to all around, and takes it in itself.
    fn stage_deed(&mut self, action: &Activity, deed: Deed, at: Point, cx: &mut Cx<'_>) -> Option<Arc<Fact>> {
        let (fact, [visible, noise]) =
            (Arc::new(Fact { place: Some(at), ..news_of(deed, cx)? }), action.carries);
        let scene = Scene { clear: Scene::CLEAR, noise, ..Scene::seen(fact.clone(), visible) };
        cx.signal(scene.area(None, visible.into()), Letter::Scene(scene.into()));
        if !self.is_down() {
            self.learn(fact.clone(), Source::Seen, cx);
        }
        Some(fact)
    }

    pub(super) fn strike(&mut self, action: u16, target: &Contact, cx: &mut Cx<'_>) -> Flow {
        let (own, id) = (activity(action, cx), cx.serial());
        let [attempt, power] = [&own.attempt, &own.power].map(|rule| self.reckon(&rule.whole, cx));
        cx.send(
            target.id,
            Dealing::Blow(Blow { id, action, attempt, power, appearance: self.appearance, at: target.at })
                .into(),
        );
        self.agenda().is_hidden = false;
        self.pursuit_mut().into_iter().for_each(|pursuit| (pursuit.power, pursuit.won) = (power, false));
        cx.wake_at(Wait::Step, cx.now().after(cx.rules().talk.timeout));
        self.enter_stage(Stage::Striking(id))
    }

    pub(super) fn take_blow(&mut self, actor: NpcId, blow: Blow, cx: &mut Cx<'_>) {
        let (book, Blow { id, action, attempt, power, appearance, at }) = (&*cx.rules().book, blow);
        let (own, mut changes) = (activity(action, cx), Changes::new());
        if self.agenda().blow.replace(id) == Some(id) {
            return;
        }
        self.note_position(at);
        let Some(mut scope) = self.view(cx) else { return };
        scope.face(actor, appearance);
        scope.give(Given::Power, power);
        // One who cannot sense it coming does not resist.
        let against = if self.condition() == Condition::Awake { scope.score(&own.against) } else { attempt };
        let (won, upshot) = (attempt >= against, &own.upshots[usize::from(attempt >= against)]);
        scope.plan(&upshot.target, &mut changes);
        self.report(Happening::Contest(Contest { action, actor, rolls: [attempt, against], power }), cx);
        self.apply(changes, Occasion::Action, cx);

        let slain = self.condition() == Condition::Dead;
        let (subject, object) = (book.party(actor, appearance), book.party(cx.id(), self.appearance));
        let deed = own.fatal.filter(|_| slain).or(upshot.deed).map(|(verb, degree)| Deed {
            verb,
            degree,
            subject,
            object,
            ..Deed::default()
        });
        if deed.is_some() {
            self.rouse(cx);
        }
        let fact = deed.and_then(|deed| self.stage_deed(own, deed, at, cx));
        if let Some(fact) = fact.as_ref().filter(|_| slain) {
            self.leave_remains(fact, cx);
        }
        cx.send(actor, Dealing::Upshot { blow: id, won, slain, fact }.into());
    }

    pub(super) fn learn_upshot(
        &mut self,
        blow: Serial,
        won: bool,
        slain: bool,
        fact: Option<Arc<Fact>>,
        cx: &mut Cx<'_>,
    ) {
        if let Some(fact) = fact {
            self.learn(fact, Source::Seen, cx);
        }
        let Some(pursuit) = self.pursuit_mut().filter(|pursuit| pursuit.stage == Stage::Striking(blow))
        else {
            return;
        };
        (pursuit.won, pursuit.slain) = (won, slain);
        if let Some(action) = pursuit.activity(&cx.rules().book) {
            self.undergo(&action.upshots[usize::from(won)].actor, cx);
        }
        self.follow(Flow::Next, cx);
    }
}
