//! `run` and `resume`, as far as a world that is ready to go. Nothing is written until then.

use townsfolk_runtime::{Checkpoint, Error, Host, Plan, Tick, World};
use townsfolk_scenario::{Kinds, Override, Problem, Scenario, Source, Span};
use tracing_subscriber::EnvFilter;

use super::args::{Resume, Run, Running};
use super::session::Session;
use super::watch::Watch;
use super::{Failure, destination, machine, reading};

pub(super) fn run(
    Run { scenario, seed, npcs, mut set, watch, mut running }: Run,
    kinds: &Kinds,
    json: bool,
) -> Result<(), Failure> {
    set.extend(seed.map(|seed| Override::new("seed", seed.to_string()).from(format!("--seed {seed}"))));
    set.extend(npcs.map(|npcs| {
        Override::new("npcs", i64::try_from(npcs).unwrap_or(i64::MAX)).from(format!("--npcs {npcs}"))
    }));
    set.extend(explained(&running));
    // No one scenario would repeat a run whose rules change.
    running.no_record |= watch;
    let load = || {
        let mut scenario = Scenario::load(Source::find(&scenario)?, &set, kinds)?;
        running.length.map_or(Ok(()), |length| run_on(&mut scenario, Tick(0), length)).map(|()| scenario)
    };
    let scenario = load()?;
    super::warn(&scenario);
    let watch = watch.then(|| Watch::new(&scenario, &load)).transpose()?;
    launch(scenario, &running, watch, json, World::new)
}

fn explained(flags: &Running) -> Option<Override> {
    let origin = || format!("--explain {}", flags.explain.join(" --explain "));
    (!flags.explain.is_empty()).then(|| Override::new("explain", flags.explain.clone()).from(origin()))
}

pub(super) fn resume(Resume { from, running }: Resume, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let checkpoint = Checkpoint::open(&if from.is_dir() { from.join("checkpoint") } else { from.clone() })?;
    let mut scenario = Scenario::restore(checkpoint.scenario(), kinds)
        .map_err(|problem| problem.help("resume it with the program that saved it"))?;
    if let Some(explained) = explained(&running) {
        scenario = scenario.with(&[explained])?;
    }
    let saved = checkpoint.tick();
    match (running.length, scenario.end_after(saved)) {
        (Some(length), _) => run_on(&mut scenario, saved, length)?,
        (None, Some(end)) => scenario.end_at(end),
        (None, None) => {
            let problem = Problem::new(format_args!(
                "this run reached its end at {}",
                Span(scenario.town().clock.time(saved))
            ));
            return Err(problem
                .from(from.display())
                .help("say how much longer it should go, as in `--for 10m`")
                .into());
        }
    }
    launch(scenario, &running, None, json, |plan, host| World::resume(plan, host, checkpoint))
}

/// Makes the run end `length` after `from`.
fn run_on(scenario: &mut Scenario, from: Tick, length: Span) -> Result<(), Problem> {
    let clock = scenario.town().clock;
    let end = from.after(length.tick(clock).0);
    if end > Tick::LAST {
        let problem = Problem::new(format_args!(
            "a run can last at most {} at this tick",
            Span(clock.time(Tick::LAST))
        ));
        return Err(problem.from(format_args!("--for {length}")).help("ask for less"));
    }
    scenario.end_at(end);
    Ok(())
}

fn launch(
    scenario: Scenario,
    flags: &Running,
    watch: Option<Watch<'_>>,
    json: bool,
    make: impl FnOnce(Plan, Host) -> Result<World, Error>,
) -> Result<(), Failure> {
    destination::check(flags)?;
    let host = machine::host(flags, &scenario)?;
    let plan = reading::plan(&scenario, flags, json)?;
    start_tracing(flags.follow.as_deref());
    Session::begin(scenario, make(plan, host)?, host, flags, json)?.run(watch)
}

/// Traces one conversation, or whatever `RUST_LOG` asks for.
fn start_tracing(follow: Option<&str>) {
    let filter = follow.map(|id| EnvFilter::new(format!("[conversation{{id={id}}}]=debug")));
    if let Some(filter) = filter.or_else(|| EnvFilter::try_from_default_env().ok()) {
        let subscriber = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        // A program that has a subscriber of its own keeps it.
        drop(subscriber.without_time().with_target(false).try_init());
    }
}
