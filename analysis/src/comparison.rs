//! A run broken down by the trait that its scenario names in `compare`.

use std::collections::BTreeMap;

use serde::Serialize;
use townsfolk_agents::{Act, Remark, Story, counted};
use townsfolk_runtime::{Error, NpcId, Row, World};
use townsfolk_scenario::Town;

use crate::{Friendships, ties};

/// The NPCs who have one value of the trait.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Cohort {
    /// How many they are.
    pub npcs: u64,
    /// The conversations that they opened and that came to a turn.
    pub conversations: u64,
    /// The topics that they raised, by kind.
    pub topics: BTreeMap<&'static str, u64>,
    /// The ties that they hold at the end, by rank.
    pub ties: BTreeMap<&'static str, u64>,
}

/// A run broken down by a trait. After a resume, conversations and topics are from the checkpoint on.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The trait.
    pub by: String,
    /// Those of each value. Agents who lack the trait have the empty value.
    pub cohorts: BTreeMap<String, Cohort>,
    /// The graph of mutual friends, labelled by the trait.
    pub friendships: Friendships,
    /// Each agent in order of id, with its value.
    #[serde(skip)]
    members: Vec<(NpcId, String)>,
}

impl Comparison {
    /// An empty comparison, if the scenario asks for one.
    pub fn new(town: &Town) -> Option<Self> {
        let by = town.compared_by()?.to_owned();
        let value = |(id, _)| (id, town.roster.trait_of(id, &by).unwrap_or_default());
        let (members, mut cohorts): (Vec<_>, BTreeMap<String, Cohort>) =
            (town.roster.agents().map(value).collect(), BTreeMap::new());
        members.iter().for_each(|(_, value)| cohorts.entry(value.clone()).or_default().npcs += 1);
        Some(Self { by, cohorts, friendships: Friendships::default(), members })
    }

    fn node(&self, id: NpcId) -> Option<usize> {
        self.members.binary_search_by_key(&id, |member| member.0).ok()
    }

    fn cohort(&mut self, id: NpcId) -> Option<&mut Cohort> {
        self.cohorts.get_mut(&self.members[self.node(id)?].1)
    }

    /// Counts what was said.
    pub fn add(&mut self, remarks: &[Row<Remark>], town: &Town) {
        for Row { agent, value: remark, .. } in remarks {
            match (remark.act, &remark.story) {
                (Act::Greet, _) if remark.conversation.creator == *agent => {
                    self.cohort(*agent).into_iter().for_each(|cohort| cohort.conversations += 1);
                }
                (Act::Like | Act::Dislike, &Some(Story::Topic(topic))) => {
                    if let Some((kind, cohort)) = town.topic_kind(topic).zip(self.cohort(*agent)) {
                        *cohort
                            .topics
                            .entry(counted::TOPICS[kind as usize].trim_start_matches("topics."))
                            .or_default() += 1;
                    }
                }
                _ => {}
            }
        }
    }

    /// Reads the ties as they stand.
    pub fn finish(mut self, world: &mut World, town: &Town) -> Result<Self, Error> {
        let (rules, held) = (town.tie_rules(), ties(world)?);
        for (from, ties) in &held {
            let Some(cohort) = self.cohort(*from) else { continue };
            ties.iter().for_each(|tie| *cohort.ties.entry(rules.rank(Some(tie.1)).name()).or_default() += 1);
        }
        self.friendships = Friendships::of(&held, town);
        Ok(self)
    }
}
