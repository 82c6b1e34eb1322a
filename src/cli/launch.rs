//! `run` and `resume`, as far as a world that is ready to go. Nothing is written until then.

use metrics_exporter_prometheus::PrometheusBuilder;
use townsfolk_analysis::Folder;
use townsfolk_runtime::Tick;
use townsfolk_scenario::{Kinds, Override, Problem, Scenario, Source};
use townsfolk_study::{Error, Options, Pace, Recording, Saved, Share, Simulation};
use tracing_subscriber::EnvFilter;

use super::args::{HostName, Resume, Run, Running};
use super::interrupt::Interrupt;
use super::session::Session;
use super::sharing::Part;
use super::watch::Watch;
use super::{Failure, destination};

pub(super) fn run(Run { setup, watch, mut running }: Run, kinds: &Kinds, json: bool) -> Result<(), Failure> {
    let set: Vec<Override> = setup.overrides().into_iter().chain(implied(&running)).collect();
    // No one scenario would repeat a run whose rules are edited.
    running.no_record |= watch;
    let load = || {
        let mut scenario = Scenario::load(Source::find(&setup.scenario)?, &set, kinds)?;
        running.length.map_or(Ok(()), |length| scenario.run_on(Tick(0), length)).map(|()| scenario)
    };
    let (scenario, mut part) = (load()?, running.sharing.part()?);
    part.iter_mut().for_each(|part| part.insist_on(Share::fingerprint(&scenario)));
    if let Some(part) = part.take_if(|part| part.is_follower()) {
        drop(scenario);
        return follow(part, &running, kinds);
    }
    super::warn(&scenario);
    let recorded = setup.scenario.parent().filter(|_| setup.scenario.ends_with("scenario.toml"));
    if let Some(path) = recorded.and_then(|run| Folder::open(run).ok()?.changed_input(&scenario)) {
        super::warn_of(&[format!(
            "{path} has changed since this scenario was recorded, so the run will differ"
        )]);
    }
    let watch = watch.then(|| Watch::new(&scenario, &load)).transpose()?;
    launch(&running, part, watch, json, |options| Simulation::start(scenario, options))
}

fn follow(part: Part, flags: &Running, kinds: &Kinds) -> Result<(), Failure> {
    start_tracing(flags.follow.as_deref());
    part.follow(kinds)
}

/// The keys that flags stand for.
fn implied(flags: &Running) -> Vec<Override> {
    let origin = || format!("--explain {}", flags.explain.join(" --explain "));
    let explained =
        (!flags.explain.is_empty()).then(|| Override::new("explain", flags.explain.clone()).from(origin()));
    explained.into_iter().chain(flags.check.then(|| Override::new("checks.enabled", true))).collect()
}

pub(super) fn resume(
    Resume { from, change, running }: Resume,
    kinds: &Kinds,
    json: bool,
) -> Result<(), Failure> {
    let mut part = running.sharing.part()?;
    // Only process 0 needs the file.
    if let Some(part) = part.take_if(|part| part.is_follower()) {
        return follow(part, &running, kinds);
    }
    let (mut saved, implied) = (Saved::open(&from, kinds)?, implied(&running));
    if !implied.is_empty() {
        saved.scenario = saved.scenario.with(&implied)?;
    }
    saved.run_on(running.length)?;
    saved.intervene(change.intervention())?;
    launch(&running, part, None, json, |options| Simulation::resume(saved, options))
}

fn pace(flags: &Running) -> Result<Pace, Problem> {
    let live = match (flags.host, flags.speed) {
        (HostName::Live, speed) => Some(speed.unwrap_or(1.0)),
        (HostName::Lockstep, None) => None,
        (HostName::Lockstep, Some(_)) => {
            let problem = Problem::new("the lockstep host has no clock to pace, and runs as fast as it can");
            return Err(problem.from("--speed").help("add `--host live`, or leave out `--speed`"));
        }
    };
    Ok(Pace { threads: flags.threads.map(usize::from), live })
}

fn launch(
    flags: &Running,
    part: Option<Part>,
    watch: Option<Watch<'_>>,
    json: bool,
    make: impl FnOnce(Options) -> Result<Simulation, Error>,
) -> Result<(), Failure> {
    destination::check(flags)?;
    let record = (!flags.no_record).then(|| Recording { folder: flags.out.clone(), csv: flags.csv });
    let metrics = record.as_ref().and_then(|_| PrometheusBuilder::new().install_recorder().ok());
    let Running { log, transcript, .. } = *flags;
    let (pace, interrupt, traced) =
        (pace(flags)?, Interrupt::watch()?, flags.follow.as_deref().map(conversation_filter));
    record.iter().try_for_each(Recording::check)?;
    if part.is_some() && pace.live.is_some() {
        return Err(Problem::new("the live host runs in one process")
            .from("--host live")
            .help("leave out this, or `--processes` and `--hosts`")
            .into());
    }
    let (_children, share) = part.map(|part| part.lead(&interrupt, traced.as_deref())).transpose()?.unzip();
    let options =
        Options { pace, share, record, narrate: !json, log, transcript, explain: true, ..Options::default() };
    start_tracing(flags.follow.as_deref());
    Session { simulation: make(options)?, flags, interrupt, metrics }.run(watch, json)
}

fn conversation_filter(id: &str) -> String {
    format!("[conversation{{id={id}}}]=debug")
}

/// Traces one conversation, or whatever `RUST_LOG` asks for.
pub(super) fn start_tracing(follow: Option<&str>) {
    let filter = follow.map(|id| EnvFilter::new(conversation_filter(id)));
    if let Some(filter) = filter.or_else(|| EnvFilter::try_from_default_env().ok()) {
        let subscriber = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
        // A program that has a subscriber of its own keeps it.
        drop(subscriber.without_time().with_target(false).try_init());
    }
}
