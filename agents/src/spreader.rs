//! The plain spreader: the baseline that passes one rumor to its contacts by chance.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Agent, Context, Filter, Input, NpcId, Order, Subscription, Tally, Tick};

use crate::{Counters, Origin, Outcome, Story, Telling, counted, looks};

/// The rules of the spreaders.
#[derive(Debug)]
pub struct Spread {
    /// The chance that a contact is told.
    pub chance: f32,
    /// Whether every contact of a tick may be told, or one of them.
    pub tell_all: bool,
    /// The rumor's number among the scenario's events.
    pub event: u32,
    /// The rumor's counters.
    pub counters: Counters,
}

/// The letter of a spreader.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Rumor {
    /// When it was told.
    pub told: Tick,
    /// The teller's hops from a source.
    pub hops: u16,
}

/// Knows the rumor or does not, and never forgets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Spreader {
    /// The tick after it was told. On the live host a letter can arrive within the tick of its
    /// telling, and the rumor must still not travel two hops in one tick.
    speaks_from: Tick,
    hops: u16,
}

impl Spreader {
    /// A spreader that knows the rumor from the start, or does not.
    pub fn new(is_source: bool) -> Self {
        Self { speaks_from: if is_source { Tick(0) } else { Tick::NEVER }, hops: 0 }
    }

    /// Whether it knows the rumor.
    pub fn is_informed(&self) -> bool {
        self.speaks_from != Tick::NEVER
    }

    /// Only the telling that informs is recorded: repeats soon outnumber those a hundredfold.
    fn learnt(&self, speaker: Option<NpcId>, told: Tick, cx: &mut Context<'_, Self>) {
        let rules = cx.rules();
        cx.count(&rules.counters.reached);
        cx.count(if speaker.is_some() { counted::NEW } else { counted::WITNESSED });
        let (story, outcome) = (Story::Event(rules.event), Outcome::New);
        cx.record(Telling {
            told,
            speaker,
            story,
            fact: None,
            hops: self.hops,
            outcome,
            conversation: None,
            witness: None,
            origin: Origin::default(),
        });
    }

    fn start(&self, cx: &mut Context<'_, Self>) {
        let contacts = if cx.rules().tell_all { Subscription::all() } else { Subscription::one() };
        cx.order(Order::Look(looks::SPREADER));
        cx.order(Order::Subscribe(contacts.only(Filter::ANY.with(looks::SPREADER))));
        if self.is_informed() {
            self.learnt(None, cx.now(), cx);
        }
    }
}

impl Agent for Spreader {
    const KIND: &'static str = "spreader";
    type Letter = Rumor;
    type Timer = ();
    type Rules = Spread;

    #[inline]
    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        match input {
            Input::Start => self.start(cx),
            Input::Contacts(others) if cx.now() >= self.speaks_from => {
                for other in others {
                    if cx.chance(cx.rules().chance) {
                        cx.send(other.id, Rumor { told: cx.now(), hops: self.hops });
                    }
                }
            }
            Input::Letter { from, letter } if !self.is_informed() => {
                *self = Self { speaks_from: letter.told.after(1), hops: letter.hops.saturating_add(1) };
                self.learnt(Some(from), letter.told, cx);
            }
            _ => {}
        }
    }

    fn census(&self, rules: &Spread, _: Tick, tally: &mut Tally) {
        if self.is_informed() {
            tally.add(&rules.counters.present, 1);
            tally.add(&rules.counters.alive, 1);
        }
    }
}
