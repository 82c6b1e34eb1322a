//! Fits a run to this machine: its threads, and whether there is memory for it.

use townsfolk_agents::Npc;
use townsfolk_runtime::{Agent, Host};
use townsfolk_scenario::{Problem, Scenario};

use super::args::{HostName, Running};

/// With fewer agents than this for each, threads spend more on meeting than they save.
const AGENTS_A_THREAD: usize = 2000;
/// Bytes for each agent beyond its own type: its body and its share of the buffers...
const LOCKSTEP_BYTES: u64 = 300;
/// ...and on the live host also its actor and mailbox.
const LIVE_BYTES: u64 = 1500;

/// The beliefs and ties that an NPC soon has.
const MIND_BYTES: u64 = 700;
/// What it keeps for the rules, if there are any.
const PSYCHE_BYTES: u64 = 1500;

pub(super) fn host(flags: &Running, scenario: &Scenario) -> Result<Host, Problem> {
    let (town, cores) = (scenario.town(), std::thread::available_parallelism().map_or(1, usize::from));
    // A trace has one broker, and few contacts at a time.
    let useful = if town.space().is_some() { town.roster.size() as usize / AGENTS_A_THREAD } else { 1 };
    let threads = flags.threads.map_or(cores.min(useful).clamp(1, Host::MAX_THREADS), usize::from);
    let (host, bytes) = match (flags.host, flags.speed) {
        (HostName::Live, speed) => (Host::Live { threads, speed: speed.unwrap_or(1.0) }, LIVE_BYTES),
        (HostName::Lockstep, None) => (Host::Lockstep { threads }, LOCKSTEP_BYTES),
        (HostName::Lockstep, Some(_)) => {
            let problem = Problem::new("the lockstep host has no clock to pace, and runs as fast as it can");
            return Err(problem.from("--speed").help("add `--host live`, or leave out `--speed`"));
        }
    };
    let (npcs, has) = (u64::from(town.roster.size()), memory());
    let minds: u64 =
        town.roster.kinds().filter(|&(kind, _)| kind == Npc::KIND).map(|(_, count)| u64::from(count)).sum();
    let mind = MIND_BYTES + if town.rulebook().is_on() { PSYCHE_BYTES } else { 0 };
    let needs = scenario.agent_bytes() + npcs * bytes + minds * mind;
    if has > 0 && needs > has {
        let [needs_gb, has_gb] = [needs, has].map(|bytes| bytes as f64 / 1e9);
        let problem = Problem::new(format_args!(
            "{npcs} agents need about {needs_gb:.1} GB, and this machine has {has_gb:.1}"
        ));
        return Err(problem
            .help(format_args!("ask for at most `--npcs {}`", (npcs as f64 * has_gb / needs_gb) as u64)));
    }
    Ok(host)
}

/// The bytes that this process may use, or 0 if the system does not say.
fn memory() -> u64 {
    let Ok(mut system) = sysinfo::System::new() else { return 0 };
    system.refresh_memory();
    system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory).min(system.total_memory())
}
