//! Goals, plans, actions, objects and animation cues, in compiled form. Times are in ticks.

use townsfolk_runtime::{KindId, NpcId, Point};

use super::{Cue, Effects, Expr, Rule, Who};

/// The states of Franco et al., from the least pressing to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// A part of the routine.
    Workaday,
    /// An ambition, which comes before the routine.
    Future,
    /// An answer to something that has happened, which interrupts all else.
    Unforeseen,
}

impl State {
    /// Its name in scenarios and records.
    pub fn name(self) -> &'static str {
        ["workaday", "future", "unforeseen"][self as usize]
    }
}

/// How a player comes by a goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Players {
    /// It asks for it, and can drop it at any time.
    Choose,
    /// A belief or an effect raises it, and the player has no say until it ends.
    Obey,
}

/// Something that an NPC may want.
#[derive(Debug)]
pub struct Goal {
    /// Its name.
    pub name: String,
    /// How pressing it is.
    pub state: State,
    /// Makes it a goal of players alone, who have no others.
    pub players: Option<Players>,
    /// The beliefs that raise it.
    pub on: Option<Cue>,
    /// It is not taken up unless this holds.
    pub when: Rule,
    /// What it is worth.
    pub worth: Rule,
    /// From when until when in the day it is pursued. They may lie either side of midnight.
    pub hours: Option<[u32; 2]>,
    /// How long after it is met it can be taken up again.
    pub again: u32,
    /// The ways to meet it.
    pub plans: Vec<Plan>,
    /// The counters of the times that it was begun, finished, dropped and given up.
    pub counters: [String; 4],
}

/// One way to meet a goal.
#[derive(Debug)]
pub struct Plan {
    /// Its name.
    pub name: String,
    /// It is not chosen unless this holds.
    pub when: Rule,
    /// What it is worth.
    pub worth: Rule,
    /// The multiple of its own speed at which the NPC walks. Above 1 it stops for nobody.
    pub haste: f32,
    /// How long it looks, chases or queues in one step.
    pub patience: u32,
    /// What it does, in order.
    pub steps: Vec<Step>,
}

/// One step of a plan.
#[derive(Debug)]
pub struct Step {
    /// As it was written.
    pub text: String,
    /// It is skipped unless this is true.
    pub when: Expr,
    /// What it is.
    pub doing: Doing,
}

/// Where a step goes.
#[derive(Debug)]
pub enum Whither {
    /// The NPC's home.
    Home,
    /// Its place of work.
    Work,
    /// Where the fact that raised the goal happened.
    Scene,
    /// The nearest of these places.
    Nearest(Vec<u16>),
    /// One of these places in a district beside the NPC's own.
    Abroad(Vec<u16>),
}

/// What a step does. Its times are in seconds.
#[derive(Debug)]
pub enum Doing {
    /// Has an effect at once.
    Effect(Effects),
    /// Walks somewhere.
    Go(Whither),
    /// Walks this far away from the last person or scene.
    Flee(Expr),
    /// Stands for a time.
    Wait(Expr),
    /// Moves about the place that it is in for a time.
    Linger(Expr),
    /// Follows its own movement for a time.
    Roam(Expr),
    /// Hides, or stops hiding.
    Hide(bool),
    /// Walks to the best of these objects, each with what it offers, and uses it.
    Use(Vec<(u16, f32)>),
    /// Looks out, as far as the second, for one of whom the first holds.
    Seek(Box<[Expr; 2]>),
    /// Thinks of the nearest guardian within a distance, walls or no.
    SeekGuardian(Expr),
    /// Follows someone until it is this near.
    Chase(Who, Expr),
    /// Tells someone the fact that raised the goal.
    Tell(Who),
    /// Looks for someone within a distance, and believes this verb and degree of them if they are not there.
    Expect(Who, Expr, (u16, u8)),
    /// Does the action of this number.
    Do(u16, Option<Who>),
    /// Goes back to the first step.
    Repeat,
    /// Ends the plan.
    Stop,
}

/// What follows from one side winning a contest.
#[derive(Debug, Default)]
pub struct Upshot {
    /// The effects on the actor.
    pub actor: Effects,
    /// The effects on the target.
    pub target: Effects,
    /// The verb and degree of the deed that this is.
    pub deed: Option<(u16, u8)>,
}

/// Something that takes time to do, alone or to someone.
#[derive(Debug)]
pub struct Activity {
    /// Its name.
    pub name: String,
    /// Its length in seconds.
    pub takes: Rule,
    /// Whether nothing but death or fainting can interrupt it.
    pub is_atomic: bool,
    /// Whether the NPC is asleep in it.
    pub is_sleep: bool,
    /// The effects at its start.
    pub entry: Effects,
    /// The effects each time that `every` has passed.
    pub run: Effects,
    /// The time between those.
    pub every: u32,
    /// The effects at its end, however it ends.
    pub exit: Effects,
    /// How near a target must be.
    pub range: Rule,
    /// The actor's roll.
    pub attempt: Rule,
    /// The target's.
    pub against: Rule,
    /// A number that the actor works out, for the effects to use.
    pub power: Rule,
    /// What follows from losing, and from winning. One that has no target is won if it is finished.
    pub upshots: [Upshot; 2],
    /// The deed that it is if the target dies of it.
    pub fatal: Option<(u16, u8)>,
    /// How far its deed is seen, and how far heard.
    pub carries: [f32; 2],
    /// Its animation.
    pub cue: Option<u8>,
}

/// Who may use an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    /// Anyone.
    Nobody,
    /// One NPC.
    Person(NpcId),
    /// Those whose home is in this place.
    Household(u16),
}

/// A thing that stands somewhere, and that NPCs take turns to use.
#[derive(Debug)]
pub struct Object {
    /// Its name. Several can have one.
    pub name: String,
    /// Where it is, in the first district.
    pub at: Point,
    /// Whose it is.
    pub owner: Owner,
    /// How many can use it at once.
    pub occupancy: usize,
    /// How long a use takes.
    pub takes: u32,
    /// What a whole use does.
    pub effects: Effects,
    /// The objects of which one must be used next, each with a weight of 1.
    pub then: Vec<(u16, f32)>,
    /// The uses after which it is broken.
    pub durability: Option<u32>,
    /// How long it then takes to mend.
    pub repair: u32,
    /// The animation of its user.
    pub cue: Option<u8>,
}

/// An animation that an engine can play.
#[derive(Debug)]
pub struct Animation {
    /// Its name.
    pub name: String,
    /// On each region, the highest plays. Of two that are equal, the first does.
    pub priority: f32,
    /// A bit for each region of the body that it moves.
    pub regions: u64,
    /// The seconds that it takes to blend in.
    pub blend: f32,
}

/// All that a scenario says of how its NPCs conduct themselves.
#[derive(Debug, Default)]
pub struct Conduct {
    /// The goals.
    pub goals: Vec<Goal>,
    /// The actions.
    pub actions: Vec<Activity>,
    /// The objects of each district.
    pub objects: Vec<Object>,
    /// The kind of their keepers.
    pub keepers: Option<KindId>,
    /// What events do to one who touches them.
    pub touches: Vec<Effects>,
    /// The animation cues; at most 64.
    pub cues: Vec<Animation>,
    /// The names of the regions of a body.
    pub regions: Vec<String>,
    /// The cues that have the names in [`Conduct::USUAL_CUES`].
    pub usual_cues: [Option<u8>; 5],
    /// The longest time for which an NPC does not think again about its goals.
    pub review: u32,
    /// How long a goal that was given up is left alone.
    pub retry: u32,
    /// The most by which an NPC's day runs behind the clock.
    pub stagger: u32,
    /// How long a body lies.
    pub remains: u32,
    /// How far it is seen, and how far its smell has spread by the end.
    pub body_carries: [f32; 2],
}

impl Conduct {
    /// The number of the object that a keeper has. Each district has a keeper for each object.
    pub fn kept_by(&self, keeper: u32) -> u16 {
        (keeper as usize % self.objects.len()) as u16
    }

    /// That object.
    pub fn object(&self, keeper: u32) -> &Object {
        &self.objects[usize::from(self.kept_by(keeper))]
    }

    /// The cues that play by themselves.
    pub const USUAL_CUES: [&str; 5] = ["idle", "walk", "run", "talk", "dead"];

    /// The cue that plays on a region, of those that have their bit in `active`.
    pub fn playing(&self, active: u64, region: u8) -> Option<u8> {
        let cues = (0..).zip(&self.cues).filter(|(at, cue)| active >> at & cue.regions >> region & 1 == 1);
        crate::choice::first_best(cues.map(|(at, cue)| (at, cue.priority))).map(|best| best.0)
    }
}
