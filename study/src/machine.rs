//! Fits a run to this machine: its threads, and whether there is memory for it.

use townsfolk_agents::Npc;
use townsfolk_runtime::{Agent, Host};
use townsfolk_scenario::{Problem, Scenario};

use crate::Options;

/// With fewer agents than this for each, threads spend more on meeting than they save.
const AGENTS_A_THREAD: usize = 2000;
/// Bytes for each agent beyond its own type: its body and its share of the buffers...
const LOCKSTEP_BYTES: u64 = 300;
/// ...and on the live host also its actor and mailbox.
const LIVE_BYTES: u64 = 1500;

/// The beliefs and ties that an NPC soon has.
const MIND_BYTES: u64 = 700;
/// What it keeps for the rules, if there are any, with the fuller memory that goes with them.
const PSYCHE_BYTES: u64 = 2500;

/// Each edge of a graph can be a contact and a letter in the same tick.
const NETWORK_COPIES: u64 = 4;

/// Which host a run asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// How many threads. By default as many as the machine has and the population can use.
    pub threads: Option<usize>,
    /// For the live host, the simulated seconds in each real one.
    pub live: Option<f64>,
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(Host::MAX_THREADS)
}

/// The threads that are worth giving to a scenario, out of `cores`.
pub(crate) fn threads(scenario: &Scenario, cores: usize) -> usize {
    let town = scenario.town();
    // A trace has one broker, and few contacts at a time.
    let useful = if town.space().is_some() { town.roster.size() as usize / AGENTS_A_THREAD } else { 1 };
    cores.min(useful).max(1)
}

impl Options {
    /// The host, unless this machine has too little memory for its part of the world.
    pub(crate) fn host(&self, scenario: &Scenario) -> Result<Host, Problem> {
        let (here, processes) =
            self.share.as_ref().map_or((1, 1), |share| (share.neighbours, share.cluster.processes()));
        let usual = || (threads(scenario, cores() / here * processes) / processes).max(1);
        let threads = self.pace.threads.unwrap_or_else(usual).clamp(1, Host::MAX_THREADS);
        let (needs, has) = (self.pace.needs(scenario) / processes as u64 * here as u64, memory());
        if needs > has {
            let (npcs, [needs_gb, has_gb]) =
                (scenario.town().roster.size(), [needs, has].map(|bytes| bytes as f64 / 1e9));
            let problem = Problem::new(format_args!(
                "{npcs} agents need about {needs_gb:.1} GB, and this machine has {has_gb:.1}"
            ));
            return Err(problem.help(format_args!(
                "ask for at most `--npcs {}`",
                (f64::from(npcs) * has_gb / needs_gb) as u64
            )));
        }
        Ok(self.pace.live.map_or(Host::Lockstep { threads }, |speed| Host::Live { threads, speed }))
    }
}

impl Pace {
    pub(crate) fn needs(self, scenario: &Scenario) -> u64 {
        let town = scenario.town();
        let minds: u64 = town
            .roster
            .kinds()
            .filter(|&(kind, _)| kind == Npc::KIND)
            .map(|(_, count)| u64::from(count))
            .sum();
        let mind = MIND_BYTES + if town.rulebook().is_on() { PSYCHE_BYTES } else { 0 };
        let hosting = if self.live.is_some() { LIVE_BYTES } else { LOCKSTEP_BYTES };
        let contacts = town.network().map_or(0, |network| NETWORK_COPIES * network.bytes() as u64);
        contacts + scenario.agent_bytes() + u64::from(town.roster.size()) * hosting + minds * mind
    }
}

/// The bytes that this process may use. It has no limit if the system does not say.
pub(crate) fn memory() -> u64 {
    static BYTES: std::sync::LazyLock<u64> = std::sync::LazyLock::new(|| {
        let Ok(mut system) = sysinfo::System::new() else { return u64::MAX };
        system.refresh_memory();
        let bytes =
            system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory());
        if bytes == 0 { u64::MAX } else { bytes }
    });
    *BYTES
}

/// The bytes that this process holds now; 0 if the system does not say.
pub(crate) fn resident() -> u64 {
    let read = || {
        let (mut system, pid) = (sysinfo::System::new().ok()?, sysinfo::get_current_pid().ok()?);
        let only = sysinfo::ProcessRefreshKind::nothing().without_tasks().with_memory();
        let _ = system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::Some(&[pid]), false, only);
        Some(system.process(pid)?.memory())
    };
    read().unwrap_or(0)
}
