//! The herald: a bodiless agent that owns one event of a scenario and makes it happen.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{
    Agent, Area, Cell, Contact, Context, Filter, Input, KindId, Map, NpcId, Point, Serial, Tick,
};

use crate::{Deed, Fact, Keeping, Letter, Origin, Rank, Scene, Story, Tags, looks};

/// Witnesses choose among this many guardians, the nearest to the event. If each witness searched
/// for itself, an alarm in a crowd would cost the square of the crowd.
const GUARDIANS: u32 = 16;
/// Seconds between two showings of a lasting event.
const PULSE: f64 = 0.5;

/// Something that a scenario makes happen.
#[derive(Clone, Debug)]
pub struct Event {
    /// When it first happens.
    pub time: Tick,
    /// The mean ticks between recurrences, which come at random. Each makes a new fact.
    pub every: Option<f64>,
    /// What it is about.
    pub tags: Tags,
    /// How many ticks it takes to tell.
    pub telling: u32,
    /// Whom it is about.
    pub subject: Option<NpcId>,
    /// The item whose whereabouts it gives.
    pub item: Option<u16>,
    /// Where that is, if the event has no place of its own.
    pub place: Option<Point>,
    /// If it is a secret, the least that a listener must be to the teller.
    pub secrecy: Option<Rank>,
    /// How it is remembered.
    pub keeping: Keeping,
    /// Who did what to whom, if it is a deed.
    pub deed: Option<Deed>,
    /// Whether it is true. Those who are named as learning of a lie are its liars.
    pub origin: Origin,
    /// Who learns of it.
    pub reach: Reach,
}

/// Who learns of an event at first hand.
#[derive(Clone, Debug)]
pub enum Reach {
    /// Those who see it.
    Witnesses {
        /// Where, or `None` for a random place each time.
        at: Option<Point>,
        /// How far it is seen by an NPC with no sight radius of its own.
        visible: f64,
        /// The share of a witness's range within which it misses nothing.
        clear: f64,
        /// How far the sharpest eyes can see it.
        furthest: f64,
        /// How far it is heard.
        noise: f32,
        /// How far it is smelt at its start, and at its end.
        smell: [f32; 2],
        /// The number of its effects on one who touches it.
        touch: Option<u16>,
        /// For how many ticks it stays in view, like a broken sign.
        lasts: u32,
        /// If witnesses run to a guardian, how far they will go.
        alarm: Option<f64>,
    },
    /// The first NPC to step into a circle, and no other.
    Trap {
        /// The centre.
        at: Point,
        /// The radius.
        radius: f64,
    },
    /// These NPCs, wherever they are.
    Named(Vec<NpcId>),
    /// One NPC at random.
    Anyone,
}

/// The rules of the heralds.
#[derive(Debug)]
pub struct Programme {
    /// The events; herald `n` owns event `n`.
    pub events: Vec<Event>,
    /// The kind of the NPCs, and how many the world began with.
    pub audience: (KindId, u32),
}

/// A fact that is in view, or a trap that is set.
#[derive(Debug, Serialize, Deserialize)]
struct Standing {
    fact: Arc<Fact>,
    until: Tick,
}

/// Owns one event, and leaves the world when that is over.
#[derive(Debug, Serialize, Deserialize)]
pub struct Herald {
    event: u32,
    /// When it next happens, in ticks with their fraction; infinity for never.
    next: f64,
    standing: Vec<Standing>,
    /// Facts that wait for the answer to a survey.
    surveys: Vec<(Serial, Arc<Fact>)>,
}

impl Herald {
    /// The herald of event number `event`.
    pub fn new(event: u32, programme: &Programme) -> Self {
        let next = f64::from(programme.events[event as usize].time.0);
        Self { event, next, standing: Vec::new(), surveys: Vec::new() }
    }

    fn happen(&mut self, event: &Event, cx: &mut Context<'_, Self>) {
        let (place, lasts) = match event.reach {
            Reach::Witnesses { at, lasts, .. } => (Some(at.unwrap_or_else(|| anywhere(cx))), lasts),
            Reach::Trap { at, .. } => (Some(at), u32::MAX),
            Reach::Named(_) | Reach::Anyone => (event.place, 0),
        };
        let (story, tags, time) =
            (event.deed.map_or(Story::Event(self.event), Story::Deed), event.tags.clone(), cx.now());
        let Event { telling, subject, item, secrecy, keeping, origin, .. } = *event;
        let fact = Arc::new(Fact {
            id: cx.serial(),
            story,
            tags,
            time,
            place,
            telling,
            subject,
            item,
            secrecy,
            keeping,
            origin,
        });
        if lasts > 0 {
            self.standing.push(Standing { fact, until: time.after(lasts) });
        } else {
            self.show(fact, event, cx);
        }
    }

    fn show(&mut self, fact: Arc<Fact>, event: &Event, cx: &mut Context<'_, Self>) {
        let around = |radius: f64, look| {
            Area::around(fact.place.unwrap_or_default(), radius).only(Filter::ANY.with(look))
        };
        match event.reach {
            Reach::Witnesses { furthest, alarm: Some(range), .. } => {
                self.surveys.push((
                    cx.survey(around(furthest + range, looks::GUARDIAN).through_walls(), GUARDIANS),
                    fact,
                ));
            }
            Reach::Witnesses { .. } => stage(fact, &[], event, cx),
            Reach::Trap { radius, .. } => self.surveys.push((cx.survey(around(radius, looks::NPC), 1), fact)),
            Reach::Named(ref ids) => ids.iter().for_each(|&id| cx.send(id, Letter::News(fact.clone()))),
            Reach::Anyone => {
                let (kind, count) = cx.rules().audience;
                let index = cx.rng().random_range(0..count.max(1));
                cx.send(NpcId::new(kind, index), Letter::News(fact));
            }
        }
    }

    fn answered(&mut self, survey: Serial, found: &[Contact], event: &Event, cx: &mut Context<'_, Self>) {
        let Some(at) = self.surveys.iter().position(|(id, _)| *id == survey) else { return };
        let (_, fact) = self.surveys.remove(at);
        if !matches!(event.reach, Reach::Trap { .. }) {
            return stage(fact, found, event, cx);
        }
        if let Some(first) = found.first() {
            // Another survey may be out already, and the trap must not fire twice.
            self.surveys.retain(|(_, other)| other.id != fact.id);
            self.standing.retain(|standing| standing.fact.id != fact.id);
            cx.send(first.id, Letter::News(fact));
        }
    }

    fn proceed(&mut self, event: &Event, cx: &mut Context<'_, Self>) {
        let now = cx.now();
        while self.next < f64::from(now.0) + 1.0 {
            self.happen(event, cx);
            let wait = |mean: f64| -mean * libm::log(1.0 - cx.rng().random::<f64>());
            self.next += event.every.map_or(f64::INFINITY, wait);
        }
        self.standing.retain(|standing| standing.until > now);
        for at in 0..self.standing.len() {
            self.show(self.standing[at].fact.clone(), event, cx);
        }
        let pulse = match event.reach {
            _ if self.standing.is_empty() => u32::MAX,
            Reach::Trap { .. } => 1,
            _ => (PULSE / cx.clock().tick_seconds()) as u32,
        };
        cx.wake_at((), now.after(pulse).min(Tick(self.next as u32)));
    }
}

fn anywhere(cx: &mut Context<'_, Herald>) -> Point {
    let [x, y] = cx.space().size().map(|side| side * cx.rng().random::<f64>());
    let at = Point::new(x, y);
    let walled = cx.map().filter(|map| !map.is_open(at.cell()));
    walled.and_then(|map| map.nearest(at.cell(), Map::MAX_SIDE as i32, |_| true)).map_or(at, Cell::centre)
}

/// Shows a fact to whoever can sense it.
fn stage(fact: Arc<Fact>, guardians: &[Contact], event: &Event, cx: &mut Context<'_, Herald>) {
    let (
        &Reach::Witnesses { visible, clear, furthest, noise, smell: [first, last], touch, lasts, .. },
        Some(at),
    ) = (&event.reach, fact.place)
    else {
        return;
    };
    let guardians = guardians.iter().map(|guardian| (guardian.id, guardian.at)).collect();
    let smell = first + (last - first) * cx.now().since(fact.time).min(lasts) as f32 / lasts.max(1) as f32;
    let scene = Scene { fact, visible: visible as f32, clear: clear as f32, noise, smell, touch, guardians };
    cx.signal(scene.area(Some(at), furthest), Letter::Scene(scene.into()));
}

impl Agent for Herald {
    const KIND: &'static str = "herald";
    type Letter = Letter;
    type Timer = ();
    type Rules = Programme;

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        let event = &cx.rules().events[self.event as usize];
        match input {
            Input::Start | Input::Timer(()) => self.proceed(event, cx),
            Input::Survey { id, found } => self.answered(id, found, event, cx),
            _ => {}
        }
        if self.next.is_infinite() && self.standing.is_empty() && self.surveys.is_empty() {
            cx.leave();
        }
    }
}
