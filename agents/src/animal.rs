//! Animals, after Carter (2010): flocks that steer by their neighbours, and beasts with three drives.

use rand::RngExt;
use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Agent, Area, Contact, Context, Filter, Gait, Input, Order, Point, Tally, Tick};

use crate::looks;

type Cx<'a> = Context<'a, Animal>;
type Vector = [f32; 2];

/// The seconds from one decision to the next.
const BEAT: f32 = 1.0;
/// How many of the nearest bodies it heeds.
const HEEDED: u32 = 8;
/// The multiple of its own speed at which it flees.
const FLIGHT: f32 = 2.5;
/// Another's call adds this much fear, and never brings it past `UNEASY`. It takes 1 to flee, so calls start no panic.
const CALL: f32 = 0.3;
const UNEASY: f32 = 0.9;

/// The rules of the animals.
#[derive(Clone, Copy, Debug)]
pub struct Instincts {
    /// How far one sees and is heard.
    pub sight: f64,
    /// How near is too near in a flock.
    pub spacing: f32,
    /// The weights of separation, alignment and cohesion.
    pub steering: [f32; 3],
    /// The seconds in which hunger and tiredness grow from 0 to 1, and in which fear falls from 1 to 0.
    pub drives: [f32; 3],
}

/// What an animal is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is what its name says")]
pub enum Occupied {
    Roaming,
    Grazing,
    Resting,
    Fleeing,
}

impl Occupied {
    /// The counter of those who are doing it.
    pub fn counter(self) -> &'static str {
        ["animals.roaming", "animals.grazing", "animals.resting", "animals.fleeing"][self as usize]
    }
}

/// A cry of alarm, with the species that gives it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Call(u8);

/// A bird of a flock, or a beast.
#[derive(Debug, Serialize, Deserialize)]
pub struct Animal {
    species: u8,
    flocks: bool,
    /// How near a person may come.
    wary: f32,
    speed: f32,
    /// Where it is, or will be at the end of this beat.
    pub at: Point,
    /// A unit vector.
    pub heading: Vector,
    /// Its hunger, tiredness and fear.
    pub drives: [f32; 3],
    /// What it is doing.
    pub state: Occupied,
}

fn unit([x, y]: Vector) -> Vector {
    let length = (x * x + y * y).sqrt();
    if length > 0.0 { [x / length, y / length] } else { [0.0; 2] }
}

fn add(sum: Vector, part: Vector, weight: f32) -> Vector {
    [0, 1].map(|axis| sum[axis] + weight * part[axis])
}

impl Animal {
    /// One that stands at a point. Only those of one `species` flock together and heed each other's calls.
    pub fn new(species: u8, flocks: bool, wary: f32, speed: f32, at: Point) -> Self {
        Self {
            species,
            flocks,
            wary,
            speed,
            at,
            heading: [0.0; 2],
            drives: [0.0; 3],
            state: Occupied::Roaming,
        }
    }

    /// Its species and its heading, as others see them.
    fn appearance(&self) -> u32 {
        let [x, y] = self.heading.map(|along| (along * 7.0 + 7.5) as u32);
        u32::from(self.species) << 8 | x << 4 | y
    }

    fn next_state(&self) -> Occupied {
        let [hunger, tiredness, fear] = self.drives;
        match self.state {
            _ if fear >= 1.0 => Occupied::Fleeing,
            _ if self.flocks => Occupied::Roaming,
            Occupied::Grazing if hunger > 0.0 => Occupied::Grazing,
            Occupied::Resting if tiredness > 0.0 => Occupied::Resting,
            _ if hunger >= 1.0 => Occupied::Grazing,
            _ if tiredness >= 1.0 => Occupied::Resting,
            _ => Occupied::Roaming,
        }
    }

    fn beat(&mut self, cx: &mut Cx<'_>) {
        self.state = self.next_state();
        let sated = |by: Occupied| if self.state == by { -4.0 } else { 1.0 };
        let rates = [sated(Occupied::Grazing), sated(Occupied::Resting), -1.0];
        for ((drive, rate), seconds) in self.drives.iter_mut().zip(rates).zip(cx.rules().drives) {
            *drive = (*drive + rate * BEAT / seconds).clamp(0.0, 2.0);
        }
        cx.survey(Area::here(cx.rules().sight), HEEDED);
        let speed = self.speed * if self.state == Occupied::Fleeing { FLIGHT } else { 1.0 };
        let whim = [(); 2].map(|()| cx.rng().random_range(-1.0..1.0));
        self.heading = unit(add(self.heading, whim, if self.flocks { 0.1 } else { 0.4 }));
        let [x, y] = self.heading.map(|along| f64::from(along * speed * BEAT));
        let ahead = Point::new(self.at.x() + x, self.at.y() + y);
        let to = cx.space().contain(ahead);
        let is_open =
            (to == ahead || cx.space().wraps()) && cx.map().is_none_or(|map| map.is_clear(self.at, to));
        match self.state {
            Occupied::Roaming | Occupied::Fleeing if is_open && speed > 0.0 => {
                cx.order(Order::Speed(speed));
                cx.order(Order::Gait(Gait::GoTo(to)));
            }
            _ => {
                self.heading = unit(add(whim, self.heading, -1.0));
                cx.wake_in((), std::time::Duration::from_secs_f32(BEAT));
            }
        }
        cx.order(Order::Look(looks::ANIMAL.with(looks::showing(self.appearance()), true)));
    }

    fn heed(&mut self, others: &[Contact], cx: &mut Cx<'_>) {
        let (Instincts { spacing, steering, sight, .. }, mut pulls) = (*cx.rules(), [[0.0; 2]; 3]);
        for other in others {
            let toward = cx.space().toward(self.at, other.at).map(|along| along as f32);
            let (distance, looks) =
                (cx.space().distance(self.at, other.at) as f32, looks::appearance(other.look));
            if other.look.has(looks::NPC) && !other.look.has(looks::HIDDEN) && distance < self.wary {
                if self.state != Occupied::Fleeing {
                    cx.signal(Area::here(sight).only(Filter::ANY.with(looks::ANIMAL)), Call(self.species));
                    cx.count("animals.startled");
                }
                (self.drives[2], self.heading) =
                    (1.0 + (1.0 - distance / self.wary) / 2.0, unit(toward.map(|along| -along)));
                return;
            }
            if self.flocks && other.look.has(looks::ANIMAL) && looks >> 8 == u32::from(self.species) {
                let heading = [looks >> 4, looks].map(|bits| (bits & 15) as f32 - 7.0);
                let crowding = (1.0 - distance / spacing).max(0.0);
                pulls = [
                    add(pulls[0], unit(toward), -crowding),
                    add(pulls[1], heading, 1.0),
                    add(pulls[2], toward, 1.0),
                ];
            }
        }
        let pulls = [pulls[0], unit(pulls[1]), unit(pulls[2])];
        self.heading = unit(
            pulls.into_iter().zip(steering).fold(self.heading, |sum, (pull, weight)| add(sum, pull, weight)),
        );
    }
}

impl Agent for Animal {
    const KIND: &'static str = "animal";
    type Letter = Call;
    type Timer = ();
    type Rules = Instincts;

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Cx<'_>) {
        match input {
            Input::Start => {
                self.drives = [cx.rng().random(), cx.rng().random(), 0.0];
                self.beat(cx);
            }
            Input::Timer(()) | Input::Stuck(_) => self.beat(cx),
            Input::Arrived(at) => {
                self.at = at;
                self.beat(cx);
            }
            Input::Survey { found, .. } => self.heed(found, cx),
            Input::Signal { letter: Call(species), .. } if species == self.species => {
                self.drives[2] = self.drives[2].max((self.drives[2] + CALL).min(UNEASY));
            }
            _ => {}
        }
    }

    fn census(&self, _: &Instincts, _: Tick, tally: &mut Tally) {
        tally.add(self.state.counter(), 1);
    }
}
