//! Bodiless agents that each own one event and make it happen: a herald one of the scenario's, and an envoy one
//! that a game has raised.

use std::sync::Arc;

use rand::RngExt;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{
    Agent, Area, Cell, Contact, Context, Filter, Input, KindId, Map, NpcId, Point, Serial, Tick,
};

use crate::{Fact, Keeping, Letter, Origin, Rank, Renaming, Scene, Story, Tags, looks};

/// Witnesses choose among this many guardians, the nearest to the event. If each witness searched
/// for itself, an alarm in a crowd would cost the square of the crowd.
const GUARDIANS: u32 = 16;
/// Seconds between two showings of a lasting event.
const PULSE: f64 = 0.5;

/// Something that a scenario makes happen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    /// When it first happens.
    pub time: Tick,
    /// The mean ticks between recurrences, which come at random. Each makes a new fact.
    pub every: Option<f64>,
    /// It does not recur at this tick or later.
    pub until: Tick,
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
    /// What its facts say.
    pub story: Story,
    /// Whether it is true. Those who are named as learning of a lie are its liars.
    pub origin: Origin,
    /// Who learns of it.
    pub reach: Reach,
}

/// Who learns of an event at first hand.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    /// One at random of the first so many agents of a kind.
    Anyone(KindId, u32),
}

/// The rules of the heralds: herald `n` owns event `n`.
pub type Programme = Vec<Event>;

/// A fact that is in view, or a trap that is set.
#[derive(Debug, Serialize, Deserialize)]
struct Standing {
    fact: Arc<Fact>,
    until: Tick,
}

/// How far an event has got.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Course {
    /// When it next happens, in ticks with their fraction; infinity for never.
    next: f64,
    standing: Vec<Standing>,
    /// Facts that wait for the answer to a survey.
    surveys: Vec<(Serial, Arc<Fact>)>,
}

/// Owns one event of the scenario, and leaves the world when that is over.
#[derive(Debug, Serialize, Deserialize)]
pub struct Herald {
    event: u32,
    course: Course,
}

/// Does the same for an event that it carries with it. It is a kind of its own so that it never takes the id
/// of a herald whom a later change brings in.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Envoy {
    event: Option<Event>,
    course: Course,
}

/// Either of the two.
trait Crier: Agent<Letter = Letter, Timer = ()> {}
impl Crier for Herald {}
impl Crier for Envoy {}

impl Herald {
    /// The herald of event number `event`.
    pub fn new(event: u32, programme: &Programme) -> Self {
        Self { event, course: Course::of(&programme[event as usize]) }
    }

    /// Goes on at `now` from where the `old` herald of its event had got, if there was one and it had begun.
    /// Otherwise its event happens at its own time, or at once if that is past.
    pub fn inherit(&mut self, old: Option<(&Self, &Event)>, renaming: &mut Renaming<'_>, now: Tick) {
        self.course.next = self.course.next.max(now.0.into());
        if let Some((Self { course, .. }, _)) = old.filter(|(_, event)| event.time <= now) {
            self.course = course.carried(renaming);
        }
    }
}

impl Envoy {
    /// One that makes this happen.
    pub fn new(event: Event) -> Self {
        Self { course: Course::of(&event), event: Some(event) }
    }

    /// What goes on showing its event in a world whose content has been edited, if it still shows anything.
    pub fn carried(&self, renaming: &mut Renaming<'_>) -> Option<Self> {
        let (mut event, course) = (self.event.clone()?, self.course.carried(renaming));
        if let Reach::Witnesses { touch, .. } = &mut event.reach {
            *touch = None;
        }
        (!course.standing.is_empty()).then_some(Self { event: Some(event), course })
    }
}

impl Course {
    fn of(event: &Event) -> Self {
        Self { next: event.time.0.into(), ..Self::default() }
    }

    fn carried(&self, renaming: &mut Renaming<'_>) -> Self {
        let standing = |old: &Standing| Some(Standing { fact: renaming.fact(&old.fact)?, until: old.until });
        Self {
            next: self.next,
            standing: self.standing.iter().filter_map(standing).collect(),
            surveys: Vec::new(),
        }
    }

    fn handle<A: Crier>(&mut self, event: &Event, input: Input<'_, A>, cx: &mut Context<'_, A>) {
        match input {
            Input::Start | Input::Timer(()) => self.proceed(event, cx),
            Input::Survey { id, found } => self.answered(id, found, event, cx),
            _ => {}
        }
        if self.next.is_infinite() && self.standing.is_empty() && self.surveys.is_empty() {
            cx.leave();
        }
    }

    fn happen(&mut self, event: &Event, cx: &mut Context<'_, impl Crier>) {
        let (place, lasts) = match event.reach {
            Reach::Witnesses { at, lasts, .. } => (Some(at.unwrap_or_else(|| anywhere(cx))), lasts),
            Reach::Trap { at, .. } => (Some(at), u32::MAX),
            Reach::Named(_) | Reach::Anyone(..) => (event.place, 0),
        };
        let (story, tags, time) = (event.story.clone(), event.tags.clone(), cx.now());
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

    fn show(&mut self, fact: Arc<Fact>, event: &Event, cx: &mut Context<'_, impl Crier>) {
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
            Reach::Anyone(kind, count) => {
                let index = cx.rng().random_range(0..count.max(1));
                cx.send(NpcId::new(kind, index), Letter::News(fact));
            }
        }
    }

    fn answered(
        &mut self,
        survey: Serial,
        found: &[Contact],
        event: &Event,
        cx: &mut Context<'_, impl Crier>,
    ) {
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

    fn proceed(&mut self, event: &Event, cx: &mut Context<'_, impl Crier>) {
        let now = cx.now();
        while self.next < f64::from(now.0) + 1.0 {
            self.happen(event, cx);
            let wait = |mean: f64| -mean * libm::log(1.0 - cx.rng().random::<f64>());
            self.next += event.every.map_or(f64::INFINITY, wait);
            if self.next >= event.until.0.into() {
                self.next = f64::INFINITY;
            }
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

fn anywhere(cx: &mut Context<'_, impl Crier>) -> Point {
    let [x, y] = cx.space().size().map(|side| side * cx.rng().random::<f64>());
    let at = Point::new(x, y);
    let walled = cx.map().filter(|map| !map.is_open(at.cell()));
    walled.and_then(|map| map.nearest(at.cell(), Map::MAX_SIDE as i32, |_| true)).map_or(at, Cell::centre)
}

/// Shows a fact to whoever can sense it.
fn stage(fact: Arc<Fact>, guardians: &[Contact], event: &Event, cx: &mut Context<'_, impl Crier>) {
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
        self.course.handle(&cx.rules()[self.event as usize], input, cx);
    }
}

impl Agent for Envoy {
    const KIND: &'static str = "envoy";
    type Letter = Letter;
    type Timer = ();
    type Rules = ();

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        match &self.event {
            Some(event) => self.course.handle(event, input, cx),
            None => cx.leave(),
        }
    }
}
