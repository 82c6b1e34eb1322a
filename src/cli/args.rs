//! The commands and their flags.

use std::path::PathBuf;

use clap::{Parser, Subcommand, ValueEnum};
use townsfolk_runtime::{Cell, Host, Serial};
use townsfolk_scenario::{Intervention, Override, Span};

use super::breaches::{DiffArgs, SwarmArgs};
use super::experiments::{SweepArgs, WhatIfArgs};
use super::inquiry::{CascadesArgs, CommunitiesArgs, ReportArgs, WhyArgs};
use super::serving::ServeArgs;
use super::sharing::Sharing;
use super::stress::StressArgs;

/// Towns of NPCs who walk, meet and pass on the news.
#[derive(Parser)]
#[command(name = "townsfolk", version)]
pub(super) struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run a scenario, say what happened, and record it in a new folder under runs/
    Run(Run),
    /// Go on from a checkpoint
    Resume(Resume),
    /// Hold a share of the world that process 0 of a cluster runs, with no files of its own
    Join {
        #[command(flatten)]
        sharing: Sharing,
        /// Leave it to process 0 to say what has gone wrong
        #[arg(long)]
        quiet: bool,
    },
    /// Raise the population, or any key, until real time, memory or an invariant is lost
    Stress(StressArgs),
    /// Run many seeds under random faults, and print the command that repeats any breach
    Swarm(SwarmArgs),
    /// Name the first tick and NPC at which two runs differ
    Diff(DiffArgs),
    /// Serve a scenario in real time: a viewer, a WebSocket for games, and metrics
    Serve(ServeArgs),
    /// Serve a scenario to play in the browser, such as stolen-ring or relics
    Play(ServeArgs),
    /// Repeat a play-through from the log that a server has kept, and check its digests
    Replay {
        /// A folder under `plays` in the server's folder
        play: PathBuf,
        /// How many threads
        #[arg(long, value_name = "N", value_parser = threads())]
        threads: Option<u16>,
    },
    /// Run a scenario over a grid, a sample or a table of keys, times seeds, and plot the means
    Sweep(SweepArgs),
    /// Run the two futures of a checkpoint, with a change and without, and compare them
    WhatIf(WhatIfArgs),
    /// Draw the report of a run, or of how it differs from another
    Report(ReportArgs),
    /// Find the communities of a run or a graph, beside what chance would give
    Communities(CommunitiesArgs),
    /// Say how far each fact of a run went, or show the tree of one
    Cascades(CascadesArgs),
    /// Explain an NPC's belief, tie or choice in a run
    Why(WhyArgs),
    /// Describe a scenario or a run in the ODD form, with the hashes of its inputs
    Describe(Setup),
    /// List the built-in scenarios
    List,
    /// Write a commented scenario to start from
    New {
        /// The file to write
        file: PathBuf,
        /// Start from this built-in
        #[arg(long, value_name = "NAME")]
        from: Option<String>,
    },
    /// Check a scenario or a map, and say what it holds
    Check {
        /// The file, or the name of a built-in
        file: PathBuf,
        /// Set a key of the scenario first
        #[arg(long, value_name = "KEY=VALUE")]
        set: Vec<Override>,
        /// The layer of a Tiled map that has the walls [default: collision or collisions]
        #[arg(long, value_name = "LAYER")]
        collision: Option<String>,
    },
    /// Find the shortest walk between two cells of a map
    Route {
        /// A Tiled or Moving AI map
        map: PathBuf,
        /// Where it starts, counted from 0,0 at the top left
        #[arg(value_name = "X,Y", value_parser = cell)]
        from: Cell,
        /// Where it ends
        #[arg(value_name = "X,Y", value_parser = cell)]
        to: Cell,
        /// The layer of a Tiled map that has the walls [default: collision or collisions]
        #[arg(long, value_name = "LAYER")]
        collision: Option<String>,
    },
    /// Print a Genesis map as a scenario
    Import {
        /// The map
        file: PathBuf,
    },
    /// Print the JSON Schema of scenarios, for editors
    Schema {
        /// Print that of the protocol between games and worlds
        #[arg(long)]
        protocol: bool,
    },
    /// Print the default lines of dialogue as CSV, to edit or translate
    Lines,
    /// Print the standard library of rules, which `include = "standard"` takes in
    Rules {
        /// Print the library that `include = "combat"` adds to that
        #[arg(long)]
        combat: bool,
    },
}

/// A scenario, with the flags that set its keys.
#[derive(clap::Args)]
pub(super) struct Setup {
    /// A TOML file, a map, or the name of a built-in
    #[arg(default_value = "town")]
    pub scenario: PathBuf,
    /// The seed of every chance [default: the scenario's, or 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Scale the generated population to this many in all, and its area with it
    #[arg(long, value_name = "N")]
    npcs: Option<u64>,
    /// Set any key of the scenario, as in space.contact_radius=3 or npc.Bob.speed=2
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
}

pub(super) fn npcs(count: u64) -> Override {
    Override::new("npcs", i64::try_from(count).unwrap_or(i64::MAX)).from(format!("--npcs {count}"))
}

impl Setup {
    pub fn overrides(&self) -> Vec<Override> {
        let seed =
            self.seed.map(|seed| Override::new("seed", seed.to_string()).from(format!("--seed {seed}")));
        self.set.iter().cloned().chain(seed).chain(self.npcs.map(npcs)).collect()
    }
}

/// What is done to a world as it goes on from a checkpoint.
#[derive(clap::Args)]
pub(super) struct ChangeArgs {
    /// Change a key from here on, as in ties.agree=2
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Override>,
    /// Take this agent out of the world
    #[arg(long, value_name = "NAME")]
    remove: Vec<String>,
    /// Plant a rumor: its text, or the keys of an event, as in '{ text = "Fire!", at = [3, 4] }'
    #[arg(long, value_name = "TEXT")]
    plant: Option<String>,
    /// Who learns of it at first hand [default: one NPC at random]
    #[arg(long, value_name = "NAME", requires = "plant")]
    to: Vec<String>,
}

impl ChangeArgs {
    pub fn intervention(self) -> Intervention {
        let plant = self.plant.map(|text| {
            let mut keys = Override::read(&text)
                .as_table()
                .cloned()
                .unwrap_or_else(|| [("text".into(), text.into())].into_iter().collect());
            keys.extend((!self.to.is_empty()).then(|| ("to".into(), self.to.into())));
            keys
        });
        Intervention { set: self.set, remove: self.remove, plant }
    }
}

#[derive(clap::Args)]
pub(super) struct Run {
    #[command(flatten)]
    pub setup: Setup,
    /// Take up the scenario's rules anew whenever their files are saved; best with --host live
    #[arg(long, conflicts_with = "out")]
    pub watch: bool,
    #[command(flatten)]
    pub running: Running,
}

#[derive(clap::Args)]
pub(super) struct Resume {
    /// A file that --checkpoint or Ctrl-C has written
    #[arg(value_name = "CHECKPOINT")]
    pub from: PathBuf,
    #[command(flatten)]
    pub change: ChangeArgs,
    #[command(flatten)]
    pub running: Running,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum HostName {
    /// Fastest, and repeats exactly
    Lockstep,
    /// An actor for each NPC, paced to the clock
    Live,
}

/// The flags that `run` and `resume` share.
#[derive(clap::Args)]
pub(super) struct Running {
    /// How much simulated time to run for, such as 90s or 20m [default: to the scenario's end]
    #[arg(long = "for", value_name = "TIME", allow_hyphen_values = true)]
    pub length: Option<Span>,
    /// How many threads [default: as many as the machine has and the population can use]
    #[arg(long, value_name = "N", value_parser = threads())]
    pub threads: Option<u16>,
    /// How the agents are run
    #[arg(long, value_enum, default_value = "lockstep")]
    pub host: HostName,
    /// Simulated seconds for each real one on the live host, or "max" [default: 1]
    #[arg(long, value_name = "X", value_parser = speed, allow_hyphen_values = true)]
    pub speed: Option<f64>,
    /// Record the run in this folder, which must be new or empty
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write no folder
    #[arg(long, conflicts_with = "out")]
    pub no_record: bool,
    /// Also write each table as CSV
    #[arg(long, conflicts_with = "no_record")]
    pub csv: bool,
    /// Leave the report for the command `report` to draw
    #[arg(long)]
    pub no_report: bool,
    /// Save the world to this file at the end, and on Ctrl-C
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// Also save it each time this much simulated time has passed
    #[arg(long, value_name = "TIME", requires = "checkpoint")]
    pub checkpoint_every: Option<Span>,
    /// Say who tells whom what, and what each does about its goals, on standard error, as it happens
    #[arg(long)]
    pub log: bool,
    /// Print every conversation on standard error, and record it [default: recorded for small runs]
    #[arg(long)]
    pub transcript: bool,
    /// Give this NPC's reasons for each of its choices, term by term, on standard error
    #[arg(long, value_name = "NAME")]
    pub explain: Vec<String>,
    /// Trace both sides of one conversation on standard error, by its id in the table of conversations
    #[arg(long, value_name = "ID", value_parser = conversation)]
    pub follow: Option<String>,
    /// Check the invariants as it runs, and fail at a breach
    #[arg(long)]
    pub check: bool,
    #[command(flatten)]
    pub sharing: Sharing,
}

pub(super) fn threads() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..=Host::MAX_THREADS as i64)
}

fn cell(text: &str) -> Result<Cell, &'static str> {
    let number = |text: &str| text.trim().parse::<u16>().ok().map(i32::from);
    let cell = text.split_once(',').and_then(|(x, y)| Some(Cell { x: number(x)?, y: number(y)? }));
    cell.ok_or("write a column and a row, as in 12,30")
}

pub(super) fn speed(text: &str) -> Result<f64, &'static str> {
    let speed = if text == "max" { Some(f64::INFINITY) } else { text.trim_end_matches('x').parse().ok() };
    speed.filter(|&speed| speed >= 0.001).ok_or("write a number of at least 0.001, or max")
}

fn conversation(text: &str) -> Result<String, &'static str> {
    let id: Result<Serial, _> = text.parse();
    id.map(|id| id.to_string())
        .map_err(|_| "copy an id such as k0n12s7 from the `conversation` column of a run's tables")
}
