//! The command line. Results go to standard output, and everything else to standard error.

mod args;
mod authoring;
mod breaches;
mod destination;
mod experiments;
mod failure;
mod hosts;
mod inquiry;
mod interrupt;
mod launch;
mod maps;
mod progress;
mod serving;
mod session;
mod sharing;
mod stress;
mod watch;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use townsfolk_analysis::words::printable;
use townsfolk_scenario::{Kinds, MapFile, Scenario};

use self::args::{Args, Command};
use self::failure::Failure;

/// Runs the whole command line, with `kinds` as the kinds of agent that scenarios can use.
pub fn main(kinds: Kinds) -> ExitCode {
    let Args { command, json } = Args::parse();
    let done = match command {
        Command::Run(args) => launch::run(args, &kinds, json),
        Command::Resume(args) => launch::resume(args, &kinds, json),
        Command::Join { sharing, quiet } => sharing::join(&sharing, quiet, &kinds),
        Command::Stress(args) => stress::stress(args, &kinds, json),
        Command::Swarm(args) => breaches::swarm(args, &kinds, json),
        Command::Diff(args) => breaches::diff(args, &kinds, json),
        Command::Serve(args) => serving::serve(args, false, &kinds, json),
        Command::Play(args) => serving::serve(args, true, &kinds, json),
        Command::Replay { play, threads } => serving::replay(&play, threads, &kinds, json),
        Command::Sweep(args) => experiments::sweep(args, &kinds, json),
        Command::WhatIf(args) => experiments::what_if(args, &kinds, json),
        Command::Report(args) => inquiry::report(args, json),
        Command::Communities(args) => inquiry::communities(args, json),
        Command::Cascades(args) => inquiry::cascades(args, json),
        Command::Why(args) => inquiry::why(args, &kinds, json),
        Command::Describe(setup) => inquiry::describe(&setup, &kinds, json),
        Command::List => authoring::list(json),
        Command::New { file, from } => authoring::new(&file, from.as_deref(), &kinds, json),
        Command::Check { file, set, collision }
            if collision.is_some() || (set.is_empty() && MapFile::is_at(&file)) =>
        {
            maps::check(&file, collision.as_deref(), json)
        }
        Command::Check { file, set, .. } => authoring::check(&file, &set, &kinds, json),
        Command::Route { map, from, to, collision } => {
            maps::route(&map, [from, to], collision.as_deref(), json)
        }
        Command::Import { file } => authoring::import(&file, &kinds, json),
        Command::Lines => authoring::lines(json),
        Command::Rules { combat } => authoring::rules(combat, json),
        Command::Schema { protocol: true } => {
            print(format_args!("{:#}\n", townsfolk_game::protocol::schema()))
        }
        Command::Schema { .. } => print(format_args!("{:#}\n", kinds.schema())),
    };
    done.map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}

/// Writes to standard output. A reader that has seen enough, such as `head`, is no failure.
fn print(text: impl Display) -> Result<(), Failure> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::other(format_args!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// Prints a result, for a script or for a person.
fn answer(json: bool, value: &impl serde::Serialize, text: impl Display) -> Result<(), Failure> {
    match json {
        true => print(serde_json::to_string_pretty(value).map_err(Failure::other)? + "\n"),
        false => print(text),
    }
}

/// Writes a line to standard error. If that fails there is nowhere to say so, and the exit status stands.
fn tell(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

fn warn(scenario: &Scenario) {
    warn_of(&scenario.notes());
}

fn warn_of(notes: &[String]) {
    const SHOWN: usize = 20;
    notes.iter().take(SHOWN).for_each(|note| tell(format_args!("warning: {}", printable(note))));
    if notes.len() > SHOWN {
        tell(format_args!("warning: and {} more, which `--json` lists", notes.len() - SHOWN));
    }
}
