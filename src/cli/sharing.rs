//! The flags that spread a run over processes, and the start of those processes.

use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use townsfolk_runtime::{Cluster, Meeting};
use townsfolk_scenario::{Kinds, Problem, Span};
use townsfolk_study::{Error, Share};

use super::interrupt::Interrupt;
use super::{Failure, hosts, tell};

const SECRET: &str = "TOWNSFOLK_SECRET";
/// Anyone who can watch two processes greet can test guesses, so a secret must be long.
const SHORTEST_SECRET: usize = 16;
/// Where Open MPI, MPICH and Slurm put the rank of a process, and how many there are.
const LAUNCHERS: [[&str; 2]; 3] = [
    ["OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"],
    ["PMI_RANK", "PMI_SIZE"],
    ["SLURM_PROCID", "SLURM_NTASKS"],
];
/// How long the processes that this one has started get to end by themselves.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "On several processes")]
pub(super) struct Sharing {
    /// Spread the world over this many processes: on this machine, or in all with --hosts
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=Cluster::MAX_PROCESSES as i64))]
    processes: Option<u16>,
    /// Where the processes are, by rank: HOST:PORT,HOST:PORT, a file of those, or "slurm". The first is enough
    #[arg(long, value_name = "LIST")]
    hosts: Option<String>,
    /// The number of this process, from 0 [default: from mpirun or Slurm]
    #[arg(long, value_name = "N", requires = "hosts")]
    rank: Option<usize>,
    /// A file with the secret that all of them know [default: the variable TOWNSFOLK_SECRET]
    #[arg(long, value_name = "FILE", requires = "hosts")]
    secret_file: Option<PathBuf>,
    /// How long to wait for the others to start
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = patience)]
    wait: Duration,
    /// How long one may be silent before the rest give up
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = patience)]
    silence: Duration,
}

fn patience(text: &str) -> Result<Duration, String> {
    let span = text.parse::<Span>()?.0;
    Some(span)
        .filter(|span| (1..=7 * 86_400).contains(&span.as_secs()))
        .ok_or("write a time from 1s to 7 days".into())
}

fn secret(file: Option<&Path>) -> Result<Vec<u8>, Problem> {
    let help = format!(
        "give every process the same {SHORTEST_SECRET} or more random characters, in {SECRET} or with --secret-file"
    );
    let secret = match file {
        Some(file) => std::fs::read_to_string(file)
            .map_err(|error| Problem::new(format_args!("cannot read {}: {error}", file.display()))),
        None => {
            std::env::var(SECRET).map_err(|_| Problem::new("processes on several machines need a secret"))
        }
    };
    let secret = secret.map_err(|problem| problem.from("--hosts").help(&help))?;
    let too_short = || Problem::new("this secret is too short").from("--hosts").help(&help);
    Some(secret.trim()).filter(|secret| secret.len() >= SHORTEST_SECRET).map(Into::into).ok_or_else(too_short)
}

/// The processes that this one has started. None outlives it, even if it is frozen.
pub(super) struct Children(Vec<Child>);

impl Drop for Children {
    fn drop(&mut self) {
        let deadline = Instant::now() + GRACE;
        for child in &mut self.0 {
            while child.try_wait().is_ok_and(|status| status.is_none()) && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(2));
            }
            drop((child.kill(), child.wait()));
        }
    }
}

/// The part that this process has in a cluster.
pub(super) struct Part {
    meeting: Meeting,
    /// Whether it is to start the others itself.
    is_parent: bool,
}

impl Sharing {
    /// `None` for a run in one process.
    pub fn part(&self) -> Result<Option<Part>, Failure> {
        let number = |name: &str| std::env::var(name).ok()?.trim().parse::<usize>().ok();
        let launched = LAUNCHERS.iter().find_map(|[rank, size]| number(rank).zip(number(size)));
        let (hosts, rank, processes, secret) = match (&self.hosts, self.processes.map(usize::from)) {
            (None, None | Some(1)) => return Ok(None),
            (None, Some(processes)) => {
                let random =
                    || getrandom::u64().map(|number| format!("{number:016x}")).map_err(Failure::other);
                (vec![("127.0.0.1".into(), 0)], 0, processes, (random()? + &random()?).into())
            }
            (Some(list), processes) => {
                let hosts = hosts::read(list).map_err(|problem| problem.from("--hosts"))?;
                let missing = || {
                    Problem::new("this process has no rank")
                        .from("--hosts")
                        .help("give each its `--rank`, or start them with mpirun or srun")
                };
                let rank = self.rank.or(launched.map(|launched| launched.0)).ok_or_else(missing)?;
                let processes = processes
                    .or(launched.filter(|_| self.rank.is_none()).map(|launched| launched.1))
                    .unwrap_or(hosts.len());
                if rank >= processes || hosts.len() > processes || processes > Cluster::MAX_PROCESSES {
                    let problem = Problem::new(format_args!(
                        "rank {rank} and {} hosts do not fit {processes} processes",
                        hosts.len()
                    ));
                    let help = format!(
                        "count ranks from 0, and list each of up to {} processes or give `--processes`",
                        Cluster::MAX_PROCESSES
                    );
                    return Err(problem.from("--hosts").help(help).into());
                }
                (hosts, rank, processes, secret(self.secret_file.as_deref())?)
            }
        };
        let (wait, silence, interrupt) = (self.wait, self.silence, Default::default());
        let meeting = Meeting { hosts, processes, rank, secret, scenario: None, wait, silence, interrupt };
        Ok((processes > 1).then_some(Part { meeting, is_parent: self.hosts.is_none() }))
    }
}

fn warn(news: &str) {
    tell(format_args!("warning: {news}"));
}

impl Part {
    pub fn is_follower(&self) -> bool {
        self.meeting.rank > 0
    }

    /// Makes the others agree on a scenario.
    pub fn insist_on(&mut self, fingerprint: String) {
        self.meeting.scenario = Some(fingerprint);
    }

    /// Works for process 0. Ctrl-C is passed on to that, which stops and saves.
    pub fn follow(self, kinds: &Kinds) -> Result<(), Failure> {
        let meeting = Meeting { interrupt: Interrupt::watch()?.flag(), ..self.meeting };
        Ok(Share::follow(meeting.listen().and_then(|lobby| lobby.meet(&warn)).map_err(Error::from)?, kinds)?)
    }

    /// Waits for the others. Those that it starts itself trace what `tracing` asks for.
    pub fn lead(self, interrupt: &Interrupt, tracing: Option<&str>) -> Result<(Children, Share), Failure> {
        let (meeting, mut children) =
            (Meeting { interrupt: interrupt.flag(), ..self.meeting }, Children(Vec::new()));
        let lobby = meeting.clone().listen().map_err(Error::from)?;
        for rank in (1..meeting.processes).filter(|_| self.is_parent) {
            let flags = [
                format!("--hosts=127.0.0.1:{}", lobby.port()),
                format!("--rank={rank}"),
                format!("--processes={}", meeting.processes),
                format!("--wait={}", Span(meeting.wait)),
                format!("--silence={}", Span(meeting.silence)),
            ];
            let child = std::env::current_exe().and_then(|program| {
                let mut command = Command::new(program);
                command
                    .args(["join", "--quiet"])
                    .args(flags)
                    .env(SECRET, &*String::from_utf8_lossy(&meeting.secret));
                command
                    .envs(tracing.map(|filter| ("RUST_LOG", filter)))
                    .stdin(Stdio::null())
                    .stdout(Stdio::null())
                    .spawn()
            });
            children.0.push(
                child
                    .map_err(|error| Failure::other(format_args!("cannot start process {rank}: {error}")))?,
            );
        }
        let listed = meeting.hosts.iter().filter(|host| host.0 == meeting.hosts[0].0).count();
        let neighbours = if self.is_parent { meeting.processes } else { listed };
        Ok((children, Share { cluster: lobby.meet(&warn).map_err(Error::from)?, neighbours }))
    }
}

/// The command `join`. With `is_quiet`, a failure is left for process 0 to report.
pub(super) fn join(sharing: &Sharing, is_quiet: bool, kinds: &Kinds) -> Result<(), Failure> {
    let part = sharing.part()?.filter(Part::is_follower).ok_or_else(|| {
        Problem::new("`join` is for the processes from 1 on")
            .help("give `--hosts` and a `--rank` above 0; process 0 is a `run` or a `resume`")
    })?;
    super::launch::start_tracing(None);
    part.follow(kinds).map_err(|failure| if is_quiet { Failure::Said } else { failure })
}
