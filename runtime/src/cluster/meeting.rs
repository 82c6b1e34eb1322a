//! How processes find one another. All dial process 0, which checks them and tells each where the rest are.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Cluster;
use super::courier::Courier;
use super::greeting::Greeting;
use crate::Error;

const RETRY: Duration = Duration::from_millis(10);
/// How long one who has connected may take over a word, and one who dials over connecting.
const MANNERS: Duration = Duration::from_secs(3);

/// What a process must know to join a cluster.
#[derive(Clone)]
pub struct Meeting {
    /// The host and port of each process, by rank. Only the first is needed; any that is left out takes a free port.
    /// A process listens on its own if that is an IP address or `localhost`, and otherwise on all of its machine's.
    pub hosts: Vec<(String, u16)>,
    /// How many processes there are, up to [`Cluster::MAX_PROCESSES`].
    pub processes: usize,
    /// The number of this one. Process 0 leads.
    pub rank: usize,
    /// What all must know. It is never sent.
    pub secret: Vec<u8>,
    /// A fingerprint of what this process means to run. With none it takes whatever the leader runs.
    pub scenario: Option<String>,
    /// How long to wait for the others to start.
    pub wait: Duration,
    /// A process that is silent for this long has failed.
    pub silence: Duration,
    /// Raised in every process once it is raised in any. It also ends the wait for the others.
    pub interrupt: Arc<AtomicBool>,
}

type Address = (String, u16);

#[derive(Serialize, Deserialize)]
struct Hello {
    version: String,
    rank: usize,
    processes: usize,
    scenario: Option<String>,
    address: Address,
}

/// A process that listens, and has yet to meet the others.
pub struct Lobby {
    meeting: Meeting,
    listener: TcpListener,
    deadline: Instant,
    /// By rank.
    peers: Vec<Option<(Greeting, Address)>>,
}

fn name(rank: usize, (host, port): &Address) -> String {
    format!("process {rank} at {host}:{port}")
}

impl Meeting {
    /// Starts to listen.
    ///
    /// # Panics
    /// If there is no host, or the rank is not below the number of processes.
    pub fn listen(self) -> Result<Lobby, Error> {
        assert!(self.rank < self.processes, "a rank must be below the number of processes");
        let (host, port) = self.hosts.get(self.rank).cloned().unwrap_or_else(|| (self.hosts[0].0.clone(), 0));
        // A machine's own name often stands for a loopback address, which no other could reach.
        let ip =
            match if host == "localhost" { Ok(Ipv4Addr::LOCALHOST.into()) } else { host.parse::<IpAddr>() } {
                Ok(ip) if self.rank < self.hosts.len() || ip.is_loopback() => ip,
                Ok(IpAddr::V6(_)) => std::net::Ipv6Addr::UNSPECIFIED.into(),
                _ => Ipv4Addr::UNSPECIFIED.into(),
            };
        let listener = TcpListener::bind((ip, port))
            .and_then(|listener| listener.set_nonblocking(true).map(|()| listener));
        let listener = listener.map_err(|error| {
            Error::Cluster(format!(
                "process {} cannot listen at {host}:{port}: {error}; give it a free port of its own machine",
                self.rank
            ))
        })?;
        let peers = (0..self.processes).map(|_| None).collect();
        Ok(Lobby { deadline: Instant::now() + self.wait, meeting: self, listener, peers })
    }
}

impl Lobby {
    /// The port that it listens on.
    pub fn port(&self) -> u16 {
        self.listener.local_addr().map_or(0, |address| address.port())
    }

    /// Waits until all have come, proved the secret, and agreed on the version and the scenario. `warn` is told
    /// of each stranger that is turned away meanwhile.
    pub fn meet(mut self, warn: &dyn Fn(&str)) -> Result<Cluster, Error> {
        if self.meeting.rank == 0 { self.lead(warn) } else { self.attend(warn) }.map_err(Error::Cluster)?;
        let named = |(rank, peer): (usize, Option<(Greeting, Address)>)| {
            peer.map(|(greeting, address)| (greeting.socket, name(rank, &address)))
        };
        let courier = Courier::start(&self.meeting, self.peers.into_iter().enumerate().map(named).collect());
        courier.map(|courier| Cluster(Arc::new(courier))).map_err(|error| Error::Thread(error.to_string()))
    }

    fn lead(&mut self, warn: &dyn Fn(&str)) -> Result<(), String> {
        let verdict: Result<Vec<Address>, String> =
            self.admit(warn).map(|()| self.peers.iter().flatten().map(|peer| peer.1.clone()).collect());
        // One that has gone since is found by its line.
        self.peers.iter_mut().flatten().for_each(|peer| drop(peer.0.say(&verdict)));
        verdict.map(drop)
    }

    fn attend(&mut self, warn: &dyn Fn(&str)) -> Result<(), String> {
        let first = self.meeting.hosts[0].clone();
        let told: io::Result<Result<Vec<Address>, String>> = self.dial(0, first.clone())?.hear();
        let addresses = told.map_err(|_| format!("{} went before all had come", name(0, &first)))??;
        self.deadline = Instant::now() + self.meeting.wait;
        for (rank, address) in (1..self.meeting.rank).zip(addresses) {
            self.dial(rank, address)?;
        }
        self.admit(warn)
    }

    /// Waits a moment, and tells whether there is time left.
    fn has_time(&self) -> Result<bool, String> {
        std::thread::sleep(RETRY);
        let is_interrupted = self.meeting.interrupt.load(Relaxed);
        if is_interrupted {
            Err(format!("process {} was interrupted", self.meeting.rank))
        } else {
            Ok(Instant::now() < self.deadline)
        }
    }

    fn dial(&mut self, rank: usize, address: Address) -> Result<&mut Greeting, String> {
        let (Meeting { secret, wait, .. }, other) = (&self.meeting, name(rank, &address));
        let connect = || {
            let mut all = (address.0.as_str(), address.1)
                .to_socket_addrs()?
                .map(|one| TcpStream::connect_timeout(&one, MANNERS));
            let first = all.next().unwrap_or_else(|| Err(ErrorKind::NotFound.into()));
            first.or_else(|error| all.find(Result::is_ok).unwrap_or(Err(error)))
        };
        let socket = loop {
            match connect() {
                Ok(socket) => break socket,
                Err(_) if self.has_time()? => {}
                Err(error) => {
                    return Err(format!(
                        "{other} did not answer within {wait:?} ({error}); start it, and check its address"
                    ));
                }
            }
        };
        let greet = || {
            let hello = self.hello(socket.local_addr()?);
            let mut greeting = Greeting::begin(socket, secret, true, *wait + MANNERS)?;
            greeting.say(&hello).map(|()| greeting)
        };
        let mut greeting = greet().map_err(|error: io::Error| format!("cannot greet {other}: {error}"))?;
        let verdict: io::Result<Result<(), String>> = greeting.hear();
        verdict.map_err(|error| match error.kind() {
            ErrorKind::WouldBlock | ErrorKind::TimedOut => format!("{other} did not answer within {wait:?}"),
            _ => format!("{other} and this one do not have the same secret; give every process the same"),
        })??;
        Ok(&mut self.peers[rank].insert((greeting, address)).0)
    }

    /// `local` is this end of a connection to another.
    fn hello(&self, local: SocketAddr) -> Hello {
        let Meeting { hosts, rank, processes, scenario, .. } = self.meeting.clone();
        // One that reaches process 0 by loopback is on its machine, and is found as that is.
        let host = if local.ip().is_loopback() { hosts[0].0.clone() } else { local.ip().to_string() };
        let address = (hosts.get(rank).map_or(host, |own| own.0.clone()), self.port());
        Hello { version: env!("CARGO_PKG_VERSION").into(), rank, processes, scenario, address }
    }

    /// Waits for every process of a higher rank.
    fn admit(&mut self, warn: &dyn Fn(&str)) -> Result<(), String> {
        let mut turned_away = String::new();
        loop {
            let missing =
                (self.meeting.rank + 1..self.peers.len()).filter(|&rank| self.peers[rank].is_none());
            let named = |rank: usize| {
                self.meeting.hosts.get(rank).map_or(format!("process {rank}"), |host| name(rank, host))
            };
            let missing: Vec<String> = missing.map(named).collect();
            if missing.is_empty() {
                return Ok(());
            } else if !self.has_time()? {
                return Err(format!(
                    "{} did not come within {:?}{turned_away}",
                    missing.join(" and "),
                    self.meeting.wait
                ));
            }
            let Ok((socket, from)) = self.listener.accept() else { continue };
            let greeted = Greeting::begin(socket, &self.meeting.secret, false, MANNERS);
            match greeted.and_then(|mut greeting| Ok((greeting.hear::<Hello>()?, greeting))) {
                Ok((hello, mut greeting)) => {
                    let verdict = self.judge(&hello);
                    drop(greeting.say(&verdict));
                    verdict?;
                    self.peers[hello.rank] = Some((greeting, hello.address));
                }
                // A stranger must not be able to end the meeting.
                Err(error) => {
                    let news = format!("a process at {} was turned away: {error}", from.ip());
                    warn(&news);
                    turned_away = format!("; {news}");
                }
            }
        }
    }

    fn judge(&self, hello: &Hello) -> Result<(), String> {
        let (Meeting { rank, processes, scenario, .. }, version) = (&self.meeting, env!("CARGO_PKG_VERSION"));
        let fault = if hello.version != version {
            format!(
                "is version {}, and process {rank} is {version}; install one version on all",
                hello.version
            )
        } else if hello.processes != *processes {
            format!(
                "counts {} processes, and process {rank} counts {processes}; give all the same",
                hello.processes
            )
        } else if hello.rank <= *rank || self.peers.get(hello.rank).is_none_or(Option::is_some) {
            "has the rank of another; give each its own".into()
        } else if scenario.as_ref().zip(hello.scenario.as_ref()).is_some_and(|(own, theirs)| own != theirs) {
            format!("has another scenario than process {rank}; give all the same files, keys and seed")
        } else {
            return Ok(());
        };
        Err(format!("{} {fault}", name(hello.rank, &hello.address)))
    }
}
