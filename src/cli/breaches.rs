//! The commands that look for what is wrong: `swarm` and `diff`.

use std::path::PathBuf;

use townsfolk_scenario::{Kinds, Override, Span};
use townsfolk_study::{Contender, Diff, Swarm};

use super::args::{npcs, threads};
use super::{Failure, answer, progress};

#[derive(clap::Args)]
pub(super) struct SwarmArgs {
    /// The scenario to try faults on [default: each seed varies a built-in at random]
    scenario: Option<PathBuf>,
    /// How many seeds
    #[arg(long, value_name = "N", default_value = "100", value_parser = clap::value_parser!(u32).range(1..))]
    seeds: u32,
    /// The first of them
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u64).range(..1 << 62))]
    seed: u64,
    /// How long each run lasts [default: 2m]
    #[arg(long = "for", value_name = "TIME")]
    length: Option<Span>,
    /// Scale the generated population to this many in all
    #[arg(long, value_name = "N", requires = "scenario")]
    npcs: Option<u64>,
    /// Set a key in every run, over whatever is drawn
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = threads())]
    threads: Option<u16>,
}

#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// A run's folder, a checkpoint, a scenario or the name of a built-in
    first: PathBuf,
    /// Another [default: the first again, on another number of threads]
    second: Option<PathBuf>,
    /// Set a key in the second
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    /// Compare only up to this simulated time
    #[arg(long = "for", value_name = "TIME")]
    length: Option<Span>,
    /// Scale the generated population of both to this many
    #[arg(long, value_name = "N")]
    npcs: Option<u64>,
}

pub(super) fn swarm(args: SwarmArgs, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let swarm = Swarm {
        scenario: args.scenario,
        set: args.set.into_iter().chain(args.npcs.map(npcs)).collect(),
        length: args.length,
        seeds: args.seed..args.seed + u64::from(args.seeds),
        threads: args.threads.map(usize::from),
        program: std::env::args_os().next().unwrap_or_default().display().to_string(),
    };
    let found = progress::track("seeds", |go_on| swarm.run(kinds, go_on))?;
    answer(json, &found, &found)?;
    if found.breaches.is_empty() { Ok(()) } else { Err(Failure::Said) }
}

pub(super) fn diff(args: DiffArgs, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let length = args
        .length
        .map(|length| Override::new("duration", length.to_string()).from(format!("--for {length}")));
    let both: Vec<Override> = length.into_iter().chain(args.npcs.map(npcs)).collect();
    let threads = |count: usize| (args.second.is_none() && args.set.is_empty()).then_some(count);
    let first = Contender { path: &args.first, set: both.clone(), threads: threads(1) };
    let second = Contender {
        path: args.second.as_ref().unwrap_or(&args.first),
        set: [&both[..], &args.set].concat(),
        threads: threads(2),
    };
    let diff = progress::track("ticks", |go_on| Diff::of([&first, &second], kinds, go_on))?;
    answer(json, &diff, &diff)?;
    if diff.same { Ok(()) } else { Err(Failure::Said) }
}
