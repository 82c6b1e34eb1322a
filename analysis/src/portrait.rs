//! One agent of a running world, in words and numbers.

use std::sync::Arc;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Serialize;
use townsfolk_agents::{Belief, Npc, Reading, Rules, Spreader};
use townsfolk_runtime::{Agent, Error, NpcId, Tick, World};
use townsfolk_scenario::Town;

/// A belief.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Remembered {
    /// The name of its event or its deed.
    pub fact: String,
    /// Which version of which occurrence.
    pub fact_id: String,
    /// What it says.
    pub text: String,
    /// `believed`, `doubted` or `feigned`.
    pub credence: String,
    /// Who told it; nobody for a witness.
    pub source: Option<String>,
    /// The tellings between a witness and the holder.
    pub hops: u8,
    /// From 1 when it is new, down to 0.
    pub freshness: f32,
}

impl Remembered {
    /// A belief of the NPC `holder`.
    pub fn of(holder: NpcId, belief: &Belief, rules: &Rules, now: Tick, town: &Town) -> Self {
        Self {
            fact: town.story_name(&belief.fact.story).into(),
            fact_id: belief.fact.id.to_string(),
            text: town.story_text(&belief.fact.story).into(),
            credence: format!("{:?}", belief.credence).to_lowercase(),
            source: (belief.source != holder).then(|| town.roster.name(belief.source).to_string()),
            hops: belief.hops,
            freshness: belief.freshness(now, rules.fading),
        }
    }
}

/// A tie.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Tied {
    /// From -100 to 100.
    pub level: f32,
    /// Its rank.
    pub rank: &'static str,
}

/// A row of the table `bonds`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[expect(missing_docs, reason = "they are the columns of that table")]
pub struct Regard {
    pub bond: String,
    pub facet: &'static str,
    pub of: Option<String>,
    pub toward: String,
    pub value: f32,
}

/// An agent as it is now. What its kind does not have is empty.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Portrait {
    /// Its name.
    pub name: String,
    /// Whether it is still in the world.
    pub present: bool,
    /// Where it is, if there is a space.
    pub position: Option<[f64; 2]>,
    /// The traits that the scenario gave it.
    pub traits: IndexMap<String, String>,
    /// `awake`, `asleep`, `dead` and the like; for a spreader, `ignorant`, `spreading` or `stopped`.
    pub state: Option<String>,
    /// The goal that it pursues.
    pub goal: Option<String>,
    /// What it holds of news.
    pub beliefs: Vec<Remembered>,
    /// Whether it likes each topic that it knows.
    pub opinions: IndexMap<String, bool>,
    /// Its ties by name, from the best.
    pub ties: IndexMap<String, Tied>,
    /// Its feelings and needs.
    pub statuses: IndexMap<String, f32>,
    /// What it owns.
    pub items: IndexMap<String, u64>,
    /// What else it holds of others.
    pub bonds: Vec<Regard>,
}

fn of_npc(id: NpcId, npc: &Npc, rules: &Rules, now: Tick, town: &Town) -> Portrait {
    let (book, name) = (&*rules.book, |id: NpcId| town.roster.name(id).to_string());
    let (topics, news): (Vec<&Belief>, _) =
        npc.memory().beliefs().iter().partition(|one| one.stance().is_some());
    let belief = |belief: &Belief| Remembered::of(id, belief, rules, now, town);
    let opinion =
        |belief: &Belief| Some((town.story_name(&belief.fact.story).into_owned(), belief.stance()?.likes));
    let regard = |reading: Reading<'_>| Regard {
        bond: reading.name.into(),
        facet: reading.facet(),
        of: reading.of.map(name),
        toward: crate::standing::name(reading.toward, town),
        value: reading.value,
    };
    let mut ties: Vec<_> = npc.ties().iter(now, &rules.ties).collect();
    ties.sort_by(|a, b| b.level.total_cmp(&a.level));
    let mut portrait = Portrait {
        state: Some(format!("{:?}", npc.condition()).to_lowercase()),
        goal: npc.pursuing().map(|(goal, _)| book.conduct.goals[usize::from(goal)].name.clone()),
        beliefs: news.into_iter().map(belief).collect(),
        opinions: topics.into_iter().filter_map(opinion).collect(),
        ties: ties
            .iter()
            .map(|tie| {
                (name(tie.to), Tied { level: tie.level, rank: rules.ties.rank(Some(tie.level)).name() })
            })
            .collect(),
        ..Portrait::default()
    };
    if let Some(psyche) = npc.psyche() {
        portrait.statuses = book
            .statuses
            .iter()
            .enumerate()
            .map(|(at, status)| (status.name.clone(), psyche.status(at, book, now)))
            .collect();
        portrait.items =
            psyche.belongings().map(|(item, count)| (town.item_name(Some(item)).to_owned(), count)).collect();
        portrait.bonds = psyche.readings(id, book, now).into_iter().map(regard).collect();
    }
    portrait
}

fn read<A: Agent>(
    world: &mut World,
    id: NpcId,
    read: impl Fn(&A, &A::Rules) -> Portrait + Send + Sync + 'static,
) -> Result<Option<Portrait>, Error> {
    Ok(world.visit([id], move |_, agent, rules| Some(read(agent, rules)))?.pop().map(|one| one.1))
}

impl Portrait {
    /// Looks into an agent. That changes nothing in the world.
    pub fn of(id: NpcId, world: &mut World, town: &Arc<Town>) -> Result<Self, Error> {
        let (now, shared, body) = (world.now(), town.clone(), world.body(id)?);
        let npc = read(world, id, move |npc, rules| of_npc(id, npc, rules, now, &shared))?;
        let spreader = read(world, id, |spreader: &Spreader, _| {
            let state = if spreader.is_spreading() {
                "spreading"
            } else if spreader.is_informed() {
                "stopped"
            } else {
                "ignorant"
            };
            Self { state: Some(state.into()), ..Self::default() }
        })?;
        let traits = town
            .roster
            .trait_names()
            .into_iter()
            .filter_map(|name| Some((name.to_owned(), town.roster.trait_of(id, name)?)));
        Ok(Self {
            name: town.roster.name(id).to_string(),
            present: body.is_some(),
            position: body.filter(|_| town.space().is_some()).map(|body| [body.at.x(), body.at.y()]),
            traits: traits.collect(),
            ..npc.or(spreader).unwrap_or_default()
        })
    }
}
