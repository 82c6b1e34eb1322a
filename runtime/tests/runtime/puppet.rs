//! An agent that does whatever a test's script says.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::*;

pub type Cx<'a> = Context<'a, Puppet>;
type Script = fn(&mut Puppet, Input<'_, Puppet>, &mut Cx<'_>);

#[derive(Default, Serialize, Deserialize)]
pub struct Puppet {
    pub state: u64,
}

impl Agent for Puppet {
    const KIND: &'static str = "puppet";
    type Letter = u32;
    type Timer = u8;
    type Rules = Script;

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Cx<'_>) {
        (cx.rules())(self, input, cx);
    }

    fn census(&self, _: &Script, _: Tick, tally: &mut Tally) {
        tally.add("puppets", 1);
    }

    fn check(&self, audit: &Audit<'_, Self>) -> Result<(), String> {
        if audit.sent().any(|(_, &letter)| letter == TABOO) { Err("it has said it".into()) } else { Ok(()) }
    }
}

/// A letter that breaks a puppet's invariant.
pub const TABOO: u32 = u32::MAX;
pub const ONE_THREAD: Host = Host::Lockstep { threads: 1 };
pub const THREE_THREADS: Host = Host::Lockstep { threads: 3 };
/// Unpaced, so that no test waits on the wall clock.
pub const LIVE: Host = Host::Live { threads: 2, speed: f64::INFINITY };

pub fn id(index: u32) -> NpcId {
    NpcId::new(KindId(0), index)
}

pub fn me(cx: &Cx<'_>) -> u32 {
    cx.id().index()
}

pub fn at(x: f64, y: f64) -> Body {
    Body::at(Point::new(x, y))
}

pub fn clock() -> Clock {
    Clock::new(Duration::from_secs(1))
}

pub fn plan_on(ground: Ground, bodies: Vec<Body>, script: Script) -> Plan {
    let mut plan = Plan::new(1, clock(), ground);
    plan.add(script, bodies.len() as u32, move |index, _, _| {
        (Puppet::default(), Some(bodies[index as usize].clone()))
    });
    plan.record::<String>();
    plan
}

/// Puppets with these bodies, in a space of 90 by 90 where contact is within 2.
pub fn plan(bodies: Vec<Body>, script: Script) -> Plan {
    plan_on(
        Ground::Plane { space: Space::new(90.0, 90.0, false), radius: Length::new(2.0), crowd: 32 },
        bodies,
        script,
    )
}

/// Puppets that are too far apart to meet.
pub fn apart(count: u32, script: Script) -> Plan {
    plan((0..count).map(|n| at(f64::from(n % 20) * 4.0, f64::from(n / 20) * 4.0)).collect(), script)
}

pub fn run(plan: Plan, host: Host, until: u32) -> World {
    let mut world = World::new(plan, host).unwrap();
    world.run_until(Tick(until)).unwrap();
    world
}

/// What the puppets have recorded, as "index: text", by agent and then by time.
pub fn said(world: &mut World) -> Vec<String> {
    balanced(world);
    let mut rows = world.take::<String>();
    rows.sort_by_key(|row| row.agent);
    rows.into_iter().map(|row| format!("{}: {}", row.agent.index(), row.value)).collect()
}

/// The letters, once it is checked that each is accounted for.
pub fn balanced(world: &mut World) -> Letters {
    let (letters, _) = world.accounts().unwrap();
    assert_eq!(
        letters.sent + letters.duplicated,
        letters.delivered + letters.undeliverable + letters.dropped + letters.in_flight
    );
    letters
}

pub fn indexes(contacts: &[Contact]) -> Vec<u32> {
    contacts.iter().map(|contact| contact.id.index()).collect()
}

macro_rules! on_every_host {
    ($($test:ident,)*) => {
        mod one_thread { $(#[test] fn $test() { super::$test(super::ONE_THREAD) })* }
        mod three_threads { $(#[test] fn $test() { super::$test(super::THREE_THREADS) })* }
        mod live { $(#[test] fn $test() { super::$test(super::LIVE) })* }
    };
}
pub(crate) use on_every_host;
