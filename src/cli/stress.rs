//! `stress`. Each trial is a process of its own, so that its memory is its own and its death is a finding.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bytesize::ByteSize;
use townsfolk_analysis::{Limit, Loss, Record, RecordError, Strain, Trial, report, write_json, write_text};
use townsfolk_runtime::Tick;
use townsfolk_scenario::{Kinds, Override, Problem, Scenario, Source, Span};
use townsfolk_study::{Demands, Pace, Ramp, Recording};

use super::args::{HostName, Setup, speed, threads};
use super::interrupt::Interrupt;
use super::{Failure, answer, tell};

#[derive(clap::Args)]
pub(super) struct StressArgs {
    #[command(flatten)]
    setup: Setup,
    /// The key to raise, or lower: KEY=FROM..TO, or KEY=FROM.. for no end [default: npcs, from the scenario's own]
    #[arg(long, value_name = "KEY=RANGE")]
    vary: Option<Ramp>,
    /// How much simulated time each trial runs for
    #[arg(long = "for", value_name = "TIME", default_value = "30s")]
    length: Span,
    /// The least simulated seconds for each real one
    #[arg(long, value_name = "X", default_value = "1", value_parser = speed)]
    speed: f64,
    /// The most memory, as in 2GB [default: four fifths of the machine's]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// A condition on the series that must hold, beside the scenario's `invariant`
    #[arg(long, value_name = "CONDITION")]
    invariant: Vec<String>,
    /// How the agents are run
    #[arg(long, value_enum, default_value = "lockstep")]
    host: HostName,
    /// How many threads [default: as many as the machine has and the population can use]
    #[arg(long, value_name = "N", value_parser = threads())]
    threads: Option<u16>,
    /// Write stress.json and report.html to this folder, which must be new or empty [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Write no folder
    #[arg(long, conflicts_with = "out")]
    no_record: bool,
    /// Make only the trial of this value, in this process, and print it as JSON
    #[arg(long, value_name = "VALUE")]
    at: Option<f64>,
}

impl StressArgs {
    fn load(&self, more: Option<Override>, kinds: &Kinds) -> Result<Scenario, Problem> {
        let (source, set) =
            (Source::find(&self.setup.scenario)?, self.setup.overrides().into_iter().chain(more));
        let mut scenario =
            Scenario::load(source, &set.collect::<Vec<_>>(), kinds)?.with_invariants(&self.invariant)?;
        scenario.run_on(Tick(0), self.length).map(|()| scenario)
    }
}

/// Runs this same command for one value.
fn trial(value: f64) -> Result<Trial, Failure> {
    let mut words = std::env::args_os().skip(1);
    let before: Vec<_> = words.by_ref().take_while(|word| word != "stress").collect();
    let output = std::env::current_exe()
        .and_then(|program| {
            Command::new(program)
                .args(before)
                .args(["stress", &format!("--at={value}")])
                .args(words)
                .stdin(Stdio::null())
                .output()
        })
        .map_err(|error| Failure::other(format_args!("cannot start a trial: {error}")))?;
    Ok(serde_json::from_slice(&output.stdout).unwrap_or_else(|_| {
        let said = String::from_utf8_lossy(&output.stderr);
        let words = format!(
            "the process ended with {}. {}",
            output.status,
            said.lines().next().unwrap_or("It may have run out of memory")
        );
        Trial { value, lost: Some(Loss { limit: Limit::Crash, words }), ..Trial::default() }
    }))
}

pub(super) fn stress(args: StressArgs, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let (base, demands) =
        (args.load(None, kinds)?, Demands { speed: args.speed, memory: args.memory.map(|size| size.0) });
    let usual = || format!("npcs={}..", base.town().roster.size().max(1)).parse().map_err(Failure::other);
    let ramp: Ramp = args.vary.clone().map_or_else(usual, Ok)?;
    if let Some(value) = args.at {
        drop(base);
        let pace = Pace {
            threads: args.threads.map(usize::from),
            live: (args.host == HostName::Live).then_some(f64::INFINITY),
        };
        let trial = match args.load(Some(ramp.setting(value)), kinds) {
            Ok(scenario) => demands.try_out(scenario, value, pace)?,
            Err(problem) => Trial {
                value,
                lost: Some(Loss { limit: Limit::Refused, words: problem.brief() }),
                ..Trial::default()
            },
        };
        return answer(true, &trial, "");
    }
    super::warn(&args.load(ramp.next(&[], demands).map(|first| ramp.setting(first)), kinds)?);
    Recording { folder: args.out.clone(), csv: false }.check()?;

    let (interrupt, mut trials) = (Interrupt::watch()?, Vec::new());
    while let Some(value) = ramp.next(&trials, demands) {
        let trial = trial(value)?;
        if interrupt.is_raised() {
            break;
        }
        tell(&trial);
        trials.push(trial);
    }
    let [held, lost] = ramp.edge(&trials).map(|trial| trial.cloned());
    let new_folder = || Record::new_folder(Path::new("runs"), &format!("{}-stress", base.name()));
    let folder = (!args.no_record).then(|| args.out.map_or_else(new_folder, Ok)).transpose()?;
    let host = if args.host == HostName::Live { "live" } else { "lockstep" };
    let strain = Strain { scenario: base.name().into(), host, key: ramp.key, held, lost, trials, folder };
    answer(json, &strain, &strain)?;
    if let Some(folder) = &strain.folder {
        std::fs::create_dir_all(folder).map_err(RecordError::at(folder))?;
        write_json(&folder.join("stress.json"), &strain)?;
        write_text(&folder.join("report.html"), &report::of_strain(&strain))?;
    }
    if interrupt.is_raised() { Err(Failure::Interrupted) } else { Ok(()) }
}
