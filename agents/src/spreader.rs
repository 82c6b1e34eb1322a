//! The plain spreader: the baselines that pass one rumor among contacts.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{
    Agent, Contact, Context, Filter, Input, Look, NpcId, Order, Subscription, Tally, Tick,
};

use crate::{Counters, Origin, Outcome, Story, Telling, counted, looks};

/// How the rumor is caught, and how one ceases to tell it.
#[derive(Debug)]
pub enum Contagion {
    /// Whoever is told tells it for ever.
    Lasting,
    /// SIR: after each tick of telling, one stops by this chance.
    Recovery(f64),
    /// Maki and Thompson: a teller who finds that the other knows it stops, by this chance.
    Stifling(f32),
    /// One takes it up when at least its own share of its contacts have. The shares are by index.
    Threshold(Vec<f64>),
}

/// The rules of the spreaders.
#[derive(Debug)]
pub struct Spread {
    /// The model.
    pub contagion: Contagion,
    /// The chance that a contact is told, or that one who is past its threshold takes the rumor up.
    pub chance: f32,
    /// Whether every contact of a tick may be told, or one of them.
    pub tell_all: bool,
    /// The rumor's counters.
    pub counters: Counters,
}

/// The letter of a spreader.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Rumor {
    /// The rumor itself. From outside the world, it makes its receiver a source.
    Told {
        /// When it was told.
        at: Tick,
        /// The teller's hops from a source.
        hops: u16,
    },
    /// The answer of one who knew it already.
    Rebuff,
    /// The chance of recovery has changed. The wait has no memory, so it is simply drawn anew.
    Redraw,
}

/// Knows the rumor or does not, and never forgets.
#[derive(Debug, Serialize, Deserialize)]
pub struct Spreader {
    /// The first tick at which it may tell. On the live host a letter can arrive within the tick of its
    /// telling, and the rumor must still not travel two hops in one tick.
    speaks_from: Tick,
    hops: u16,
    is_informed: bool,
}

type Cx<'a> = Context<'a, Spreader>;

impl Spreader {
    /// The number of the rumor as an event. It is apart from the others', which a change can add to.
    pub const EVENT: u32 = u32::MAX;

    /// A spreader that knows the rumor from the start, or does not.
    pub fn new(is_source: bool) -> Self {
        Self { speaks_from: if is_source { Tick(0) } else { Tick::NEVER }, hops: 0, is_informed: is_source }
    }

    /// Whether it knows the rumor.
    pub fn is_informed(&self) -> bool {
        self.is_informed
    }

    /// Whether it still passes the rumor on.
    pub fn is_spreading(&self) -> bool {
        self.speaks_from != Tick::NEVER
    }

    fn learn(&mut self, teller: Option<(NpcId, u16)>, told: Tick, cx: &mut Cx<'_>) {
        let hops = teller.map_or(0, |(_, hops)| hops.saturating_add(1));
        *self = Self { speaks_from: told.after(1), hops, is_informed: true };
        self.learnt(teller.map(|teller| teller.0), told, cx);
    }

    /// Only the telling that informs is recorded: repeats soon outnumber those a hundredfold.
    fn learnt(&self, speaker: Option<NpcId>, told: Tick, cx: &mut Cx<'_>) {
        let rules = cx.rules();
        cx.count(&rules.counters.reached);
        cx.count(if speaker.is_some() { counted::NEW } else { counted::WITNESSED });
        let (story, outcome) = (Story::Event(Self::EVENT), Outcome::New);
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
        match rules.contagion {
            Contagion::Recovery(chance) => recover(self.speaks_from.after(1), chance, cx),
            // Its look says that it has the rumor, and from how far, so that no letter is needed.
            Contagion::Threshold(_) => {
                let shown = looks::showing(u32::from(self.hops.min(u16::MAX - 1)) + 1);
                cx.order(Order::Look(Look(looks::SPREADER.0 | shown.0)));
                cx.order(Order::Subscribe(Subscription::NOBODY));
            }
            _ => {}
        }
    }

    fn start(&self, cx: &mut Cx<'_>) {
        let contacts = if cx.rules().tell_all { Subscription::all() } else { Subscription::one() };
        cx.order(Order::Look(looks::SPREADER));
        cx.order(Order::Subscribe(contacts.only(Filter::ANY.with(looks::SPREADER))));
        if self.is_informed {
            self.learnt(None, cx.now(), cx);
        }
    }

    #[inline]
    fn tell(&mut self, others: &[Contact], cx: &mut Cx<'_>) {
        for other in others {
            if cx.chance(cx.rules().chance) {
                cx.send(other.id, Rumor::Told { at: cx.now(), hops: self.hops });
            }
        }
        // It waits for the answer. One more telling before it stopped would not be the paper's model.
        if let Contagion::Stifling(_) = cx.rules().contagion {
            self.speaks_from = cx.now().after(2);
        }
    }

    fn conform(&mut self, others: &[Contact], threshold: f64, cx: &mut Cx<'_>) {
        let hops = |other: &Contact| Some((other.id, looks::appearance(other.look).checked_sub(1)? as u16));
        let converts = others.iter().filter_map(hops);
        if let Some(nearest) = converts.clone().min_by_key(|convert| convert.1)
            && converts.count() as f64 / others.len() as f64 >= threshold
            && cx.chance(cx.rules().chance)
        {
            self.learn(Some(nearest), cx.now(), cx);
        }
    }

    fn stop(&mut self, cx: &mut Cx<'_>) {
        self.speaks_from = Tick::NEVER;
        cx.order(Order::Subscribe(Subscription::NOBODY));
    }
}

/// Sets the tick at which it no longer tells: `earliest`, or a geometric number later.
fn recover(earliest: Tick, chance: f64, cx: &mut Cx<'_>) {
    let further = libm::log(1.0 - cx.rng().random::<f64>()) / libm::log1p(-chance);
    cx.wake_at((), if chance > 0.0 { earliest.after(further as u32) } else { Tick::NEVER });
}

impl Agent for Spreader {
    const KIND: &'static str = "spreader";
    type Letter = Rumor;
    type Timer = ();
    type Rules = Spread;

    #[inline]
    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Cx<'_>) {
        match (input, &cx.rules().contagion) {
            (Input::Start, _) => self.start(cx),
            (Input::Contacts(others), Contagion::Threshold(shares)) if !self.is_informed => {
                self.conform(others, shares.get(cx.id().index() as usize).copied().unwrap_or(1.0), cx);
            }
            (Input::Contacts(others), _) if cx.now() >= self.speaks_from => self.tell(others, cx),
            (Input::Letter { from, letter }, contagion) => match (letter, contagion) {
                (Rumor::Told { at, hops }, _) if !self.is_informed => {
                    self.learn((from != cx.id()).then_some((from, hops)), at, cx)
                }
                (Rumor::Told { .. }, Contagion::Stifling(_)) if from != cx.id() => {
                    cx.send(from, Rumor::Rebuff)
                }
                (Rumor::Rebuff, &Contagion::Stifling(chance)) if cx.chance(chance) => self.stop(cx),
                (Rumor::Redraw, &Contagion::Recovery(chance)) if self.is_spreading() => {
                    recover(self.speaks_from.max(cx.now()).after(1), chance, cx);
                }
                _ => {}
            },
            (Input::Timer(()), _) => self.stop(cx),
            _ => {}
        }
    }

    fn census(&self, rules: &Spread, _: Tick, tally: &mut Tally) {
        if self.is_informed {
            tally.add(&rules.counters.present, 1);
            tally.add(&rules.counters.alive, self.is_spreading().into());
        }
    }
}
