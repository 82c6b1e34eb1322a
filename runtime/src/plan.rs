//! What a world starts from.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use serde::Serialize;
use serde::de::DeserializeOwned;
use townsfolk_spatial::hash::{Purpose, salt};
use townsfolk_spatial::{Body, Junctions, Length, Map, Physics, Space};

use crate::faults::Cut;
use crate::kind::{AnyKind, Kind};
use crate::rows::Rows;
use crate::{Agent, Clock, Cluster, Faults, KindId, Network, NpcId, Row};

/// The generator behind every agent's chances. Unlike `StdRng`, its stream never changes.
pub type Rng = rand_pcg::Pcg32;

/// Where contacts come from.
#[derive(Clone)]
pub enum Ground {
    /// Bodies move in a space, and meet when they are near.
    Plane {
        /// The space.
        space: Space,
        /// The distance of a contact. It must [fit](Space::fits) the space.
        radius: Length,
        /// The most bodies that one body notices in a tick; at least 1.
        crowd: usize,
    },
    /// Bodies stay still, and meet as a trace or a graph says.
    Network(Network),
}

/// What every agent may read of its world.
#[derive(Clone)]
pub(crate) struct Setting {
    pub seed: u64,
    pub clock: Clock,
    pub space: Space,
    pub map: Option<Arc<Map>>,
    /// The name of each kind.
    pub kinds: Vec<&'static str>,
    pub mind_salt: u64,
    pub mailbox: u32,
    pub is_checked: bool,
    pub is_gauged: bool,
    pub outlives_panics: bool,
}

impl Setting {
    pub fn new(seed: u64, clock: Clock, space: Space, kinds: Vec<&'static str>) -> Self {
        let (mind_salt, (map, is_checked, is_gauged, outlives_panics)) =
            (salt(seed, Purpose::Mind, 0), Default::default());
        Self {
            seed,
            clock,
            space,
            map,
            kinds,
            mind_salt,
            mailbox: Plan::MAILBOX,
            is_checked,
            is_gauged,
            outlives_panics,
        }
    }
}

/// The ground, the kinds of agent with their rules, and how to make the first agents.
pub struct Plan {
    pub(crate) blueprint: Blueprint,
    pub(crate) rows: Rows,
    /// The cluster that shares it, and the bytes from which its other processes make it.
    pub(crate) shared: Option<(Cluster, Vec<u8>)>,
}

/// The part of a plan that threads share.
pub(crate) struct Blueprint {
    pub setting: Setting,
    pub physics: Physics,
    pub network: Option<Network>,
    pub junctions: Arc<Junctions>,
    pub kinds: Vec<Arc<dyn AnyKind>>,
    /// For each kind, how far down the space each founder starts.
    pub depths: Vec<Box<dyn Fn(u32) -> f64 + Send + Sync>>,
    pub faults: Faults,
    /// These change only between ticks.
    cuts: RwLock<Vec<Cut>>,
}

impl Blueprint {
    pub fn cuts(&self) -> RwLockReadGuard<'_, Vec<Cut>> {
        self.cuts.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_cuts(&self, cuts: Vec<Cut>) {
        *self.cuts.write().unwrap_or_else(PoisonError::into_inner) = cuts;
    }

    /// Whether a founder that has just been made is kept out until a fault brings it in.
    #[inline]
    pub fn is_late(&self, id: NpcId, body: &Option<Body>) -> bool {
        body.is_some() && self.faults.arrival(self.setting.seed, id).is_some()
    }
}

impl Plan {
    /// How many letters may wait for one agent, unless [`Plan::mailbox`] says otherwise.
    pub const MAILBOX: u32 = 4096;

    /// A plan with no kinds yet.
    pub fn new(seed: u64, clock: Clock, ground: Ground) -> Self {
        let (space, radius, crowd, network) = match ground {
            Ground::Plane { space, radius, crowd } => (space, radius, crowd, None),
            Ground::Network(network) => (Space::new(1.0, 1.0, false), Length::default(), 1, Some(network)),
        };
        let physics = Physics { space, radius, crowd, seed, tick_seconds: clock.tick_seconds(), map: None };
        let setting = Setting::new(seed, clock, space, Vec::new());
        let blueprint = Blueprint {
            setting,
            physics,
            network,
            junctions: Arc::default(),
            kinds: Vec::new(),
            depths: Vec::new(),
            faults: Faults::default(),
            cuts: RwLock::default(),
        };
        Self { blueprint, rows: Rows::default(), shared: None }
    }

    /// Adds a kind, with `count` agents to begin with.
    ///
    /// `create` makes the agent of an index, and its body if it has one. It may run on any thread
    /// and in any order, so it must take its chances from the generator that it is given.
    ///
    /// # Panics
    /// If the kind's name is taken, or there are more kinds or agents than ids.
    pub fn add<A: Agent>(
        &mut self,
        rules: A::Rules,
        count: u32,
        create: impl Fn(u32, &A::Rules, &mut Rng) -> (A, Option<Body>) + Send + Sync + 'static,
    ) -> KindId {
        let Blueprint { setting, kinds, depths, .. } = &mut self.blueprint;
        assert!(!setting.kinds.contains(&A::KIND), "two kinds are named `{}`", A::KIND);
        assert!(kinds.len() < KindId::LIMIT && count <= NpcId::LIMIT, "too many kinds or agents");
        let id = KindId(kinds.len() as u8);
        setting.kinds.push(A::KIND);
        depths.push(Box::new(f64::from));
        kinds.push(Arc::new(Kind {
            id,
            seed: setting.seed,
            rules,
            founders: count,
            create: Box::new(create),
        }));
        id
    }

    /// Says how far down the space the founder of each index starts, roughly and in any unit, so that neighbours can
    /// share a thread. By default they are taken to be numbered from top to bottom. It changes nothing but speed.
    pub fn locate(&mut self, kind: KindId, depth: impl Fn(u32) -> f64 + Send + Sync + 'static) {
        self.blueprint.depths[kind.index()] = Box::new(depth);
    }

    /// Gives the space streets, for bodies whose gait is [`crate::Gait::Junctions`].
    pub fn pave(&mut self, junctions: Arc<Junctions>) {
        self.blueprint.junctions = junctions;
    }

    /// Gives the space walls.
    ///
    /// # Panics
    /// If the space is not the [map's own](Map::space).
    pub fn wall(&mut self, map: Arc<Map>) {
        let Blueprint { setting, physics, .. } = &mut self.blueprint;
        assert_eq!(physics.space, map.space(), "a map must cover its space");
        (setting.map, physics.map) = (Some(map.clone()), Some(map));
    }

    /// Sets how many letters may wait for one agent. Any more are dropped, and counted.
    pub fn mailbox(&mut self, letters: u32) {
        self.blueprint.setting.mailbox = letters;
    }

    /// Has things go wrong.
    pub fn inflict(&mut self, faults: Faults) {
        self.blueprint.faults = faults;
    }

    /// Has each agent [check](Agent::check) its invariants after each input. That changes nothing else.
    pub fn check(&mut self) {
        self.blueprint.setting.is_checked = true;
    }

    /// Has the host read its [vitals](crate::World::take_vitals).
    pub fn gauge(&mut self) {
        self.blueprint.setting.is_gauged = true;
    }

    /// Lets the world go on when an agent panics. That agent is taken out, and [named](crate::World::take_set_aside).
    pub fn outlive_panics(&mut self) {
        self.blueprint.setting.outlives_panics = true;
    }

    /// Spreads a lockstep world over the processes of a cluster that this one leads, with the host's threads in each.
    /// The others [make](Cluster::follow) this same plan from `recipe`.
    pub fn share(&mut self, cluster: &Cluster, recipe: Vec<u8>) {
        self.shared = Some((cluster.clone(), recipe));
    }

    /// Keeps the rows of type `R` that agents record, until they are [taken](crate::World::take).
    pub fn record<R: Serialize + DeserializeOwned + Send + 'static>(&mut self) {
        self.record_if::<R>(|_| true);
    }

    /// The same, for only those rows that `keep` picks.
    pub fn record_if<R: Serialize + DeserializeOwned + Send + 'static>(
        &mut self,
        keep: impl Fn(&Row<R>) -> bool + Send + Sync + 'static,
    ) {
        self.rows.open::<R>(Arc::new(keep));
    }
}
