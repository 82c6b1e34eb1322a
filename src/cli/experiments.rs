//! The commands that make several runs: `sweep` and `what-if`.

use std::path::PathBuf;

use serde_json::json;
use townsfolk_scenario::{Kinds, Source, Span};
use townsfolk_study::{Design, Observed, Recording, Sweep, WhatIf};

use super::args::{ChangeArgs, Setup, threads};
use super::{Failure, answer, progress, tell};

#[derive(clap::Args)]
pub(super) struct SweepArgs {
    #[command(flatten)]
    setup: Setup,
    /// A key and its values: KEY=A,B,C or KEY=LOW..HIGH:STEP. Several make a grid
    #[arg(long, value_name = "KEY=VALUES")]
    vary: Vec<String>,
    /// Draw this many points by a Latin hypercube, in place of the grid. A range then needs no step
    #[arg(long, value_name = "N", requires = "vary")]
    samples: Option<usize>,
    /// Take the points from the rows of this table, whose header has the keys
    #[arg(long, value_name = "FILE", conflicts_with = "vary")]
    table: Option<PathBuf>,
    /// The keys of that table's columns, if it has no header
    #[arg(long, value_name = "KEY,KEY", value_delimiter = ',', requires = "table")]
    keys: Vec<String>,
    /// How many seeds each point is run with, from --seed on
    #[arg(long, value_name = "N", default_value = "10")]
    seeds: usize,
    /// How long each run lasts [default: the scenario's duration]
    #[arg(long = "for", value_name = "TIME")]
    length: Option<Span>,
    /// Score each run against this table of observed values, or against the series of this run's folder
    #[arg(long, value_name = "FILE_OR_RUN")]
    observed: Option<PathBuf>,
    /// Score by only these of the observed figures
    #[arg(long, value_name = "FIGURE,FIGURE", value_delimiter = ',', requires = "observed")]
    score: Vec<String>,
    /// The folder to write. If it holds a part of this sweep, that goes on
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also write each table as CSV
    #[arg(long)]
    csv: bool,
    /// How many cores to use [default: all]
    #[arg(long, value_name = "N", value_parser = threads())]
    threads: Option<u16>,
}

#[derive(clap::Args)]
pub(super) struct WhatIfArgs {
    /// A file that --checkpoint or Ctrl-C has written
    checkpoint: PathBuf,
    #[command(flatten)]
    change: ChangeArgs,
    /// How much simulated time both futures run for [default: to the scenario's end]
    #[arg(long = "for", value_name = "TIME")]
    length: Option<Span>,
    /// The folder to write, which must be new or empty [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write each table as CSV
    #[arg(long)]
    csv: bool,
    /// How many threads
    #[arg(long, value_name = "N", value_parser = threads())]
    threads: Option<u16>,
}

pub(super) fn sweep(args: SweepArgs, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let sweep = Sweep {
        source: Source::find(&args.setup.scenario)?,
        set: args.setup.overrides(),
        length: args.length,
        design: args.table.map_or_else(
            || Design::read(&args.vary, args.samples),
            |table| Design::table(&table, &args.keys),
        )?,
        seeds: args.seeds,
        observed: args
            .observed
            .map(|path| Observed::read(&path, &args.score))
            .transpose()?
            .unwrap_or_default(),
        folder: args.out,
        csv: args.csv,
        threads: args.threads.map(usize::from),
    };
    let results = progress::track("runs", |go_on| sweep.run(kinds, go_on)).inspect_err(|failure| {
        if let Failure::Interrupted = failure {
            tell("Stopped early. The same command goes on from here.");
        }
    })?;
    super::warn_of(&results.warnings);
    answer(json, &results, &results)?;
    match results.failed {
        0 => {}
        failed if failed == results.runs => return Err(Failure::other("every run failed")),
        failed => tell(format_args!(
            "warning: {failed} runs failed, and are in no mean; the column `error` says why"
        )),
    }
    Ok(())
}

pub(super) fn what_if(
    WhatIfArgs { checkpoint, change, length, out, csv, threads }: WhatIfArgs,
    kinds: &Kinds,
    json: bool,
) -> Result<(), Failure> {
    let (record, threads) = (Recording { folder: out, csv }, threads.map(usize::from));
    let question = WhatIf { checkpoint, intervention: change.intervention(), length, record, threads };
    let (folder, contrast) = progress::track("ticks", |go_on| question.run(kinds, go_on))?;
    let report = folder.join("report.html");
    answer(
        json,
        &json!({ "folder": folder, "report": report, "figures": contrast.figures }),
        format_args!("{contrast}\nWrote {}\n", report.display()),
    )
}
