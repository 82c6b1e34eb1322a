//! The figures of a run. Scripts read these names, so they do not change.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use townsfolk_agents::rulebook::Sort;
use townsfolk_agents::{Counters, Rank, Verdict, counted};
use townsfolk_runtime::{Error, Host, Letters, World};
use townsfolk_scenario::Scenario;

use crate::Comparison;

/// The figures of a run. After a resume, the counts are from tick 0.
#[derive(Clone, Debug, Serialize)]
pub struct Summary {
    /// The name of the scenario.
    pub scenario: String,
    /// The seed.
    pub seed: u64,
    /// How many agents the scenario starts with.
    pub npcs: u32,
    /// The last tick.
    pub ticks: u32,
    /// The simulated time at that tick.
    pub sim_seconds: f64,
    /// The real time from the first tick to the last.
    pub step_seconds: f64,
    /// The fingerprint of the world at the end.
    pub digest: String,
    /// What became of the letters.
    pub letters: Letters,
    /// How the conversations ended.
    pub conversations: Conversations,
    /// How far each of the scenario's events has spread.
    #[serde(serialize_with = "as_map")]
    pub facts: Vec<(String, FactCounts)>,
    /// The scenario's own measures at the end. One that has no value is NaN, and null in JSON.
    pub measures: IndexMap<String, f64>,
    /// The condition of `stop` that ended the run, if one did.
    pub stopped: Option<String>,
    /// How facts were learnt.
    pub tellings: Tellings,
    /// The turns spent on each kind of topic.
    pub topics: BTreeMap<&'static str, u64>,
    /// The ties held at the end, by rank.
    pub ties: BTreeMap<&'static str, u64>,
    /// How often each of the other social moves was made.
    pub social: BTreeMap<&'static str, u64>,
    /// For each exchange, how often it ended each way.
    pub exchanges: BTreeMap<String, BTreeMap<&'static str, u64>>,
    /// For each relationship, how many sides hold it: twice its pairs, once all word has arrived.
    pub relationships: BTreeMap<String, u64>,
    /// The accounts of each item.
    pub items: BTreeMap<String, ItemCounts>,
    /// How often each cap was hit. A cap can shape a result unseen.
    pub caps: BTreeMap<&'static str, u64>,
    /// The run by a trait, if the scenario asks for that.
    pub comparison: Option<Comparison>,
    /// Whatever else agents have counted.
    pub counters: BTreeMap<String, u64>,
    /// `lockstep` or `live`.
    pub host: &'static str,
    /// How many threads held agents, in each process.
    pub threads: usize,
    /// How many processes did.
    pub processes: usize,
    /// The bytes of the batches that those sent one another, since the start or the resume.
    pub exchanged_bytes: u64,
    /// The furthest that the live host fell behind its clock, in real time.
    pub lag_seconds: f64,
    /// Whether the run was interrupted before its end.
    pub interrupted: bool,
    /// What the scenario allows but may not mean.
    pub warnings: Vec<String>,
    /// Where the run is recorded.
    pub folder: Option<PathBuf>,
}

/// `proposed` is the sum of the rest. A conversation ends as its proposer saw it end.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Conversations {
    /// All of them.
    pub proposed: u64,
    /// Closed after at least one telling.
    pub completed: u64,
    /// Came to no telling.
    pub declined: u64,
    /// An answer never came.
    pub timed_out: u64,
    /// One side left part-way.
    pub interrupted: u64,
    /// Still going.
    pub open: u64,
}

/// The spread of one event, or of any of its recurrences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct FactCounts {
    /// How many have ever believed it.
    pub reached: u64,
    /// How many still hold it.
    pub present: u64,
    /// How many would still tell it.
    pub alive: u64,
}

/// `held + in_flight + used` is `began + made`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct ItemCounts {
    /// What NPCs had as they came into the world.
    pub began: u64,
    /// In NPCs' hands.
    pub held: u64,
    /// Given, and not yet received.
    pub in_flight: u64,
    /// Used up by rules, or taken away by one who left.
    pub used: u64,
    /// Made by rules.
    pub made: u64,
    /// How many times one has changed hands.
    pub passed: u64,
}

/// How facts were learnt.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Tellings {
    /// At first hand.
    pub witnessed: u64,
    /// From a telling.
    pub new: u64,
    /// Tellings of what an NPC held already.
    pub repeated: u64,
    /// Witnesses who ran to a guardian.
    pub alarms: u64,
    /// Tellings of secrets.
    pub secrets: u64,
}

fn as_map<S: Serializer>(facts: &[(String, FactCounts)], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(facts.iter().map(|(name, counts)| (name, counts)))
}

impl Summary {
    /// Sums up a world of `scenario` that has run on `host` for `stepping` of real time.
    pub fn of(scenario: &Scenario, world: &mut World, host: Host, stepping: Duration) -> Result<Self, Error> {
        let ((letters, tally), town) = (world.accounts()?, scenario.town());
        let mut rest = tally.sorted();
        let mut take = |name: &str| rest.remove(name).unwrap_or(0);
        let conversations = Conversations {
            proposed: take(counted::PROPOSED),
            completed: take(counted::COMPLETED),
            declined: take(counted::DECLINED),
            timed_out: take(counted::TIMED_OUT),
            interrupted: take(counted::INTERRUPTED),
            open: take(counted::OPEN),
        };
        let [witnessed, new, repeated, alarms, secrets] =
            [counted::WITNESSED, counted::NEW, counted::REPEATED, counted::ALARMS, counted::SECRETS]
                .map(&mut take);
        let [topics, mut ties, social, caps] =
            [&counted::TOPICS[..], &counted::TIES, &counted::SOCIAL, &counted::CAPS].map(|names| {
                names
                    .iter()
                    .map(|name| (name.split_once('.').map_or(*name, |(_, short)| short), take(name)))
                    .collect::<BTreeMap<_, _>>()
            });
        ties.remove(Rank::Stranger.name());
        let book = town.rulebook();
        let exchanges = book.exchanges.iter().map(|exchange| {
            let ends = Verdict::NAMED
                .map(|(verdict, name)| (name, take(&exchange.endings[verdict as usize].counter)));
            (book.verbs[usize::from(exchange.verb)].name.clone(), ends.into())
        });
        let exchanges = exchanges.collect();
        let relationships = book.bonds.iter().filter_map(|bond| match &bond.sort {
            Sort::Relationship { counter, .. } => Some((bond.name.clone(), take(counter))),
            _ => None,
        });
        let relationships = relationships.collect();
        let items = book.items.iter().map(|item| {
            let [held, made, used, sent, passed, began, _] =
                item.counters.each_ref().map(|counter| take(counter));
            (
                item.name.clone(),
                ItemCounts { began, held, in_flight: sent.saturating_sub(passed), used, made, passed },
            )
        });
        let items = items.collect();
        let facts = town.events.iter().map(|event| {
            let Counters { reached, present, alive } = Counters::new(&event.name);
            (
                event.name.clone(),
                FactCounts { reached: take(&reached), present: take(&present), alive: take(&alive) },
            )
        });
        let (Host::Lockstep { threads } | Host::Live { threads, .. }) = host;
        Ok(Self {
            scenario: scenario.name().to_owned(),
            seed: town.seed(),
            npcs: town.roster.size(),
            ticks: world.now().0,
            sim_seconds: town.clock.time(world.now()).as_secs_f64(),
            step_seconds: stepping.as_secs_f64(),
            digest: world.digest()?.to_string(),
            letters,
            conversations,
            facts: facts.collect(),
            measures: IndexMap::new(),
            stopped: None,
            tellings: Tellings { witnessed, new, repeated, alarms, secrets },
            topics,
            ties,
            social,
            exchanges,
            relationships,
            items,
            caps,
            comparison: None,
            counters: rest.into_iter().map(|(name, count)| (name.to_owned(), count)).collect(),
            host: host.name(),
            threads,
            processes: world.processes(),
            exchanged_bytes: world.traffic(),
            lag_seconds: world.lag().as_secs_f64(),
            interrupted: false,
            warnings: scenario.notes(),
            folder: None,
        })
    }
}
