//! Everything that an agent can do.

use std::time::Duration;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use townsfolk_spatial::hash::mix;
use townsfolk_spatial::{Body, Filter, Length, Map, Order, Point, Space};

use crate::mind::{Desk, Fittings};
use crate::missive::Missive;
use crate::outbox::{Ask, Call, Change, Envelope, Spawn};
use crate::piece::encode;
use crate::{Agent, Clock, KindId, NpcId, Rng, Serial, Tick};

/// A circle, and a test on the looks of the bodies in it. It leaves out those behind a wall from its centre.
///
/// Where contacts come from a trace or a graph there are no places, and every area holds those who are in
/// contact with the caller.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Area {
    pub(crate) centre: Option<Point>,
    pub(crate) radius: Length,
    pub(crate) filter: Filter,
    pub(crate) through_walls: bool,
}

impl Area {
    /// The circle around the caller's own body.
    pub fn here(radius: f64) -> Self {
        Self { centre: None, radius: Length::new(radius), filter: Filter::ANY, through_walls: false }
    }

    /// The circle around a point.
    pub fn around(centre: Point, radius: f64) -> Self {
        Self { centre: Some(centre), ..Self::here(radius) }
    }

    /// The same, for looks that pass `filter`.
    pub fn only(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// The same, with those behind walls, if they are on the same floor of the map.
    pub fn through_walls(self) -> Self {
        Self { through_walls: true, ..self }
    }
}

/// An agent's only way to act, for the length of one input.
pub struct Context<'a, A: Agent> {
    pub(crate) id: NpcId,
    pub(crate) fittings: &'a mut Fittings<A::Timer>,
    pub(crate) desk: Desk<'a, A>,
    pub(crate) rng: Option<Rng>,
    pub(crate) leaving: bool,
}

impl<'a, A: Agent> Context<'a, A> {
    /// The agent's own id.
    #[inline]
    pub fn id(&self) -> NpcId {
        self.id
    }

    /// The present tick.
    #[inline]
    pub fn now(&self) -> Tick {
        self.desk.now
    }

    /// Converts between ticks and time.
    #[inline]
    pub fn clock(&self) -> &'a Clock {
        &self.desk.setting.clock
    }

    /// The space that bodies are in.
    pub fn space(&self) -> &'a Space {
        &self.desk.setting.space
    }

    /// The walls, if the space has any.
    pub fn map(&self) -> Option<&'a Map> {
        self.desk.setting.map.as_deref()
    }

    /// The rules of the agent's kind.
    #[inline]
    pub fn rules(&self) -> &'a A::Rules {
        self.desk.rules
    }

    /// Whether `id` names an agent of kind `B`.
    pub fn is<B: Agent>(&self, id: NpcId) -> bool {
        self.desk.setting.kinds.get(id.kind().index()) == Some(&B::KIND)
    }

    /// A new name for something that the agent makes.
    #[inline]
    pub fn serial(&mut self) -> Serial {
        let number = self.fittings.serial;
        self.fittings.serial = number.wrapping_add(1);
        Serial { creator: self.id, number }
    }

    /// The agent's own stream of chance, for use with `rand`.
    #[inline]
    pub fn rng(&mut self) -> &mut Rng {
        // Seeding it from a serial at each input leaves no generator to store in a million minds.
        if self.rng.is_none() {
            let serial = self.serial().bits();
            self.rng = Some(Rng::new(mix(self.desk.setting.mind_salt, serial), serial));
        }
        self.rng.as_mut().expect("it was just seeded")
    }

    /// True with a probability of `chance`.
    #[inline]
    pub fn chance(&mut self, chance: f32) -> bool {
        self.rng().random::<f32>() < chance
    }

    /// Sends a letter. In lockstep it arrives at the next tick, however far it goes.
    #[inline]
    pub fn send(&mut self, to: NpcId, letter: A::Letter) {
        if to.kind() != self.id.kind() {
            return self.send_as::<A>(to, letter);
        }
        let id = self.serial();
        self.desk.outbox.harvest.letters.sent += 1;
        self.desk.letters.push(Envelope { to, id, letter });
    }

    /// Sends a letter of the type that kind `B` receives.
    pub fn send_as<B: Agent>(&mut self, to: NpcId, letter: B::Letter) {
        let id = self.serial();
        self.desk.outbox.harvest.letters.sent += 1;
        self.desk.outbox.foreign.push(Envelope { to, id, letter: Box::new(letter) });
    }

    /// Sets `timer` to run out at `tick`, or at the next tick if that is later. It replaces any
    /// earlier setting of the same timer.
    pub fn wake_at(&mut self, timer: A::Timer, tick: Tick) {
        self.cancel(timer);
        if tick != Tick::NEVER {
            self.fittings.timers.push((timer, tick.max(self.now().after(1))));
        }
    }

    /// Sets `timer` to run out after `span` of simulated time.
    pub fn wake_in(&mut self, timer: A::Timer, span: Duration) {
        self.wake_at(timer, self.now().after(self.clock().ticks(span)));
    }

    /// Clears `timer`, if it is set.
    pub fn cancel(&mut self, timer: A::Timer) {
        self.fittings.timers.retain(|(set, _)| *set != timer);
    }

    /// Changes the agent's body before the next tick.
    ///
    /// # Panics
    /// If the agent has no body.
    pub fn order(&mut self, order: Order) {
        let region = self.region();
        self.desk.outbox.changes.push((region, self.id, Change::Order(order)));
    }

    /// At the next tick, gives `letter` as a signal to every other body in `area`.
    ///
    /// # Panics
    /// If the area is around the agent's body and it has none.
    pub fn signal(&mut self, area: Area, letter: A::Letter) {
        self.call(area, Ask::Signal(Missive::new(letter)));
    }

    /// Asks for the other bodies in `area` that are nearest to its centre, at most `limit` of them.
    /// The answer comes at the next tick, even if it is empty.
    ///
    /// # Panics
    /// If the area is around the agent's body and it has none.
    pub fn survey(&mut self, area: Area, limit: u32) -> Serial {
        self.call(area, Ask::Nearest(limit))
    }

    fn call(&mut self, area: Area, ask: Ask) -> Serial {
        let id = self.serial();
        let region = if area.centre.is_some() { self.fittings.region.unwrap_or(0) } else { self.region() };
        self.desk.outbox.changes.push((region, self.id, Change::Call(Box::new(Call { id, area, ask }))));
        id
    }

    fn region(&self) -> u16 {
        self.fittings.region.expect("this agent has no body")
    }

    /// Adds an agent to the world. It gets its id at the end of this tick, and starts at the next.
    ///
    /// # Panics
    /// If kind `B` is not in the world's plan.
    pub fn spawn<B: Agent>(&mut self, agent: B, body: Option<Body>) {
        let kind = self.desk.setting.kinds.iter().position(|&kind| kind == B::KIND);
        let kind = kind.unwrap_or_else(|| panic!("kind `{}` is not registered in this world", B::KIND));
        let spawn = Spawn { id: self.serial(), kind: KindId(kind as u8), agent: encode(&agent).into(), body };
        self.desk.outbox.spawns.push(spawn);
    }

    /// Removes the agent and its body once this input is handled. What it has sent still arrives.
    pub fn leave(&mut self) {
        self.leaving = true;
    }

    /// Adds 1 to a named counter of the world.
    pub fn count(&mut self, name: &str) {
        self.count_by(name, 1);
    }

    /// Adds `amount` to a named counter of the world.
    pub fn count_by(&mut self, name: &str, amount: u64) {
        self.desk.outbox.harvest.tally.add(name, amount);
    }

    /// Records a row, if the plan [asks for](crate::Plan::record) rows of its type. An agent
    /// cannot tell whether it did, so recording never changes a run.
    pub fn record<R: Send + 'static>(&mut self, row: R) {
        self.desk.outbox.harvest.rows.push(self.desk.now, self.id, row);
    }
}
