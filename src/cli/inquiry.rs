//! The commands that ask of a run that is over: `report`, `communities`, `cascades`, `why` and `describe`.

use std::path::{Path, PathBuf};

use serde_json::json;
use townsfolk_analysis::words::printable;
use townsfolk_analysis::{Cascades, Communities, Folder};
use townsfolk_scenario::{Kinds, Problem, Scenario, Source, Span};
use townsfolk_study::{Replay, compare, write_report};

use super::args::Setup;
use super::{Failure, answer, destination, progress, warn_of};

#[derive(clap::Args)]
pub(super) struct ReportArgs {
    /// A run's folder
    run: PathBuf,
    /// Compare it with this other run
    #[arg(long, value_name = "RUN")]
    against: Option<PathBuf>,
    /// The file to write [default: report.html or comparison.html, in the run's folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct CommunitiesArgs {
    /// A run's folder, or a graph: an edge list, CSV, GML or GraphML
    #[arg(value_name = "GRAPH_OR_RUN")]
    of: PathBuf,
    /// A table of more traits to hold the communities against: a name in each row, and then its values
    #[arg(long, value_name = "FILE")]
    traits: Option<PathBuf>,
    /// Take a run's ties at this time, in place of its end
    #[arg(long, value_name = "TIME")]
    at: Option<Span>,
    /// Above 1 gives smaller communities, and below 1 larger
    #[arg(long, value_name = "X", default_value = "1", value_parser = resolution)]
    resolution: f64,
    /// Write who is in which to this new .csv or .parquet file
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct CascadesArgs {
    /// A run's folder
    run: PathBuf,
    /// Show the largest cascade of this fact in full: its name, or an id from the tellings
    fact: Option<String>,
    /// Write a row for each cascade to this new .csv or .parquet file
    #[arg(long, value_name = "FILE", conflicts_with = "fact")]
    out: Option<PathBuf>,
}

#[derive(clap::Args)]
pub(super) struct WhyArgs {
    /// A run's folder
    run: PathBuf,
    /// Whom to ask about. With no more than this, it lists what the NPC learnt
    npc: String,
    /// How it came to believe this fact, hop by hop: its name, or an id from the tellings
    #[arg(long, value_name = "FACT", group = "question")]
    believes: Option<String>,
    /// How its tie to this other came to be, by a replay
    #[arg(long, value_name = "NAME", group = "question")]
    tie: Option<String>,
    /// Its last choices with every option's terms, by a replay; only those that mention TEXT, if that is given
    #[arg(long, value_name = "TEXT", group = "question", num_args = 0..=1, default_missing_value = "")]
    chose: Option<String>,
    /// The choices up to this time, in place of the end
    #[arg(long, value_name = "TIME", requires = "chose")]
    at: Option<Span>,
    /// How many choices
    #[arg(long, value_name = "N", default_value = "3", requires = "chose")]
    last: usize,
}

fn resolution(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|number| (1e-6..=1e6).contains(number))
        .ok_or("write a number above 0, up to a million")
}

fn open(path: &Path) -> Result<Folder, Problem> {
    Folder::open(path).inspect(|folder| warn_of(folder.caveat().as_slice()))
}

pub(super) fn report(ReportArgs { run, against, out }: ReportArgs, json: bool) -> Result<(), Failure> {
    destination::check_new(out.as_deref(), &["html", "htm"])?;
    open(&run)?;
    let Some(against) = against else {
        let file = write_report(&run, out.as_deref())?;
        return answer(json, &json!({ "report": file }), format_args!("Wrote {}\n", file.display()));
    };
    let file = out.unwrap_or_else(|| run.join("comparison.html"));
    let contrast = compare(&open(&against)?.path, &run, &file)?;
    answer(
        json,
        &json!({ "report": file, "figures": contrast.figures }),
        format_args!("{contrast}\nWrote {}\n", file.display()),
    )
}

pub(super) fn communities(
    CommunitiesArgs { of, traits, at, resolution, out }: CommunitiesArgs,
    json: bool,
) -> Result<(), Failure> {
    destination::check_new(out.as_deref(), destination::TABLES)?;
    let found = match at {
        _ if of.is_dir() => Communities::of_run(&open(&of)?, at, resolution, traits.as_deref())?,
        Some(_) => {
            return Err(Problem::new("a graph's file has no times")
                .from("--at")
                .help("name a run's folder")
                .into());
        }
        None => Communities::of_file(&of, resolution, traits.as_deref())?,
    };
    warn_of(&found.warnings);
    out.iter().try_for_each(|file| found.write_members(file))?;
    answer(json, &found, &found)
}

pub(super) fn cascades(CascadesArgs { run, fact, out }: CascadesArgs, json: bool) -> Result<(), Failure> {
    destination::check_new(out.as_deref(), destination::TABLES)?;
    let folder = open(&run)?;
    match fact {
        Some(fact) => {
            Cascades::about(&folder, &fact)?.detail(&fact).map(|detail| answer(json, &detail, &detail))?
        }
        None => {
            Cascades::read(&folder, |_| true)?.overview(out.as_deref()).map(|all| answer(json, &all, &all))?
        }
    }
}

pub(super) fn why(
    WhyArgs { run, npc, believes, tie, chose, at, last }: WhyArgs,
    kinds: &Kinds,
    json: bool,
) -> Result<(), Failure> {
    let folder = open(&run)?;
    folder.find(&npc)?;
    if let Some(fact) = believes {
        let provenance = Cascades::about(&folder, &fact)?.provenance(&npc, &fact)?;
        answer(json, &provenance, &provenance)
    } else if let Some(other) = tie {
        let history =
            progress::track("ticks", |go_on| Replay::new(&folder, &npc, kinds)?.tie(&other, go_on))?;
        answer(json, &history, &history)
    } else if let Some(about) = chose {
        let choices = progress::track("ticks", |go_on| {
            Replay::new(&folder, &npc, kinds)?.choices(at, &about, last, go_on)
        })?;
        answer(json, &choices, &choices)
    } else {
        let learnt = Cascades::read(&folder, |_| true)?.learnt(&npc)?;
        let facts = if learnt.is_empty() {
            "nothing".into()
        } else {
            learnt.keys().cloned().collect::<Vec<_>>().join(", ")
        };
        let text = printable(&format!("{npc} learnt of: {facts}."))
            + "\nAsk with --believes FACT, --tie NAME or --chose.\n";
        answer(json, &json!({ "npc": npc, "learnt": learnt }), text)
    }
}

pub(super) fn describe(setup: &Setup, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let odd = match Folder::is_at(&setup.scenario) {
        true if setup.overrides().is_empty() => open(&setup.scenario)?.odd()?,
        true => {
            return Err(Problem::new("a run that is over takes no keys")
                .help("describe its scenario.toml")
                .into());
        }
        false => Scenario::load(Source::find(&setup.scenario)?, &setup.overrides(), kinds)?.odd(),
    };
    answer(json, &json!({ "odd": odd }), &odd)
}
