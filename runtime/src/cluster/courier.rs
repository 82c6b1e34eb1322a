//! The thread of each process that runs the dataflow: an input, an exchange by process, and a sink.
//!
//! It also keeps a pulse going however long a tick takes, so that silence means a frozen process or a broken network.

use std::io;
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};
use dashmap::DashMap;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use timely::WorkerConfig;
use timely::communication::Hooks;
use timely::communication::allocator::zero_copy::initialize::initialize_networking_from_sockets;
use timely::communication::allocator::{Allocator, ProcessBuilder};
use timely::dataflow::channels::pact::Exchange;
use timely::dataflow::operators::Operator;
use timely::dataflow::operators::vec::input::Handle;
use timely::worker::Worker;

use super::Meeting;
use super::line::Line;

const PULSE: Duration = Duration::from_millis(100);
/// How long an ending waits for its farewells to be taken.
const PARTING: Duration = Duration::from_secs(2);

/// The thread that a lane starts from, and that of the other process; `None` for the leader's requests.
pub(super) type Threads = Option<[usize; 2]>;
/// A lane, by the other process.
type Source = (usize, Threads);
type Inbox = (Sender<Vec<u8>>, Receiver<Vec<u8>>);

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Ending {
    Done,
    Failed(String),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Packet {
    Batch(Source, ByteBuf),
    /// With whether its sender has been asked to stop.
    Pulse(bool),
    /// Each process passes on the first ending that it knows of, so that all name the same cause.
    Farewell(Ending),
}

#[derive(Default)]
struct Shared {
    /// Lockstep bounds these: no worker is more than one exchange ahead.
    inboxes: DashMap<Source, Inbox>,
    ending: OnceLock<Ending>,
    /// How many others have said farewell, or are lost.
    parted: AtomicUsize,
    interrupt: Arc<AtomicBool>,
}

impl Shared {
    fn inbox(&self, source: Source) -> Inbox {
        self.inboxes.entry(source).or_insert_with(unbounded).clone()
    }

    fn take(&self, packet: Packet) {
        match packet {
            Packet::Batch(source, bytes) => drop(self.inbox(source).0.send(bytes.into_vec())),
            Packet::Pulse(is_interrupted) => drop(self.interrupt.fetch_or(is_interrupted, Relaxed)),
            Packet::Farewell(ending) => self.part(ending),
        }
    }

    fn part(&self, ending: Ending) {
        drop(self.ending.set(ending));
        self.parted.fetch_add(1, Relaxed);
    }
}

pub(super) struct Courier {
    pub rank: usize,
    pub processes: usize,
    /// Closes when there is an ending.
    pub over: Receiver<()>,
    outbox: Sender<(usize, Packet)>,
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Courier {
    /// `peers` has the socket and the name of each other process.
    pub fn start(meeting: &Meeting, peers: Vec<Option<(TcpStream, String)>>) -> io::Result<Self> {
        let ((lost, losses), (release, released)) = (unbounded(), bounded(0));
        let mut lines = Vec::new();
        for (peer, link) in peers.iter().enumerate() {
            let socket = link.as_ref().map(|link| link.0.try_clone()).transpose()?;
            socket.iter().try_for_each(|socket| socket.set_read_timeout(Some(meeting.silence)))?;
            lines.push(socket.map(|socket| Line {
                socket,
                peer,
                lost: Some(lost.clone()),
                released: released.clone(),
            }));
        }
        let (hooks, rank, processes, silence) =
            (Hooks::default(), meeting.rank, peers.len(), meeting.silence);
        let own = ProcessBuilder::new_typed_vector(1, hooks.refill.clone(), None);
        let (mut builders, guard) = initialize_networking_from_sockets(own, lines, rank, 1, hooks)?;
        // Dropping it would panic over threads that a line has ended.
        std::mem::forget(guard);

        let shared = Arc::new(Shared { interrupt: meeting.interrupt.clone(), ..Shared::default() });
        let ((outbox, packets), (going, over), state) = (unbounded(), bounded(0), shared.clone());
        let thread = std::thread::Builder::new().name("courier".into()).spawn(move || {
            // A worker with no clock never sleeps.
            let clock = Some(Instant::now());
            let worker =
                Worker::new(WorkerConfig::default(), Allocator::Tcp(builders.remove(0).build()), clock);
            let loss = || {
                let (peer, is_silent) = losses.try_recv().ok()?;
                let name = peers[peer].as_ref().map_or("", |link: &(TcpStream, String)| &link.1);
                Some(match is_silent {
                    true => format!(
                        "{name} has been silent for {silence:?}: it is frozen, or its network is down"
                    ),
                    false => {
                        format!("{name} has gone: it was killed, has crashed or has lost its connection")
                    }
                })
            };
            let deadline = carry(worker, &state, &packets, loss, going);
            while losses.recv_deadline(deadline).is_ok() {}
            peers.iter().flatten().for_each(|link| drop(link.0.shutdown(Shutdown::Both)));
            drop::<Sender<()>>(release);
        })?;
        Ok(Self { rank, processes, over, outbox, shared, thread: Some(thread) })
    }

    pub fn inbox(&self, source: Source) -> Receiver<Vec<u8>> {
        self.shared.inbox(source).1
    }

    /// After an ending this does nothing, and the next wait finds that.
    pub fn send(&self, to: usize, packet: Packet) {
        drop(self.outbox.send((to, packet)));
        self.rouse();
    }

    /// Only the first ending counts.
    pub fn end(&self, ending: Ending) {
        drop(self.shared.ending.set(ending));
        self.rouse();
    }

    pub fn ending(&self) -> Option<Ending> {
        self.shared.ending.get().cloned()
    }

    fn rouse(&self) {
        self.thread.iter().for_each(|thread| thread.thread().unpark());
    }
}

impl Drop for Courier {
    fn drop(&mut self) {
        let failure = || Ending::Failed(format!("process {} has panicked", self.rank));
        self.end(if std::thread::panicking() { failure() } else { Ending::Done });
        drop(self.thread.take().map(JoinHandle::join));
    }
}

/// Runs the dataflow until there is an ending, and all know of it. `loss` says which peer is lost, if one is.
/// Gives the time by which to be gone.
fn carry(
    mut worker: Worker,
    shared: &Arc<Shared>,
    packets: &Receiver<(usize, Packet)>,
    loss: impl Fn() -> Option<String>,
    going: Sender<()>,
) -> Instant {
    let (mut input, sink) = (Handle::<u64, (usize, Packet)>::new(), shared.clone());
    worker.dataflow(|scope| {
        let by_process = Exchange::new(|sent: &(usize, Packet)| sent.0 as u64);
        input.to_stream(scope).sink(by_process, "Deliver", move |(arrived, _)| {
            arrived.for_each(|_, packets| packets.drain(..).for_each(|(_, packet)| sink.take(packet)));
        });
    });
    let (rank, processes, mut next_pulse) = (worker.index(), worker.peers(), Instant::now());
    let note_loss = |worker: &mut Worker| {
        if let Some(why) = loss() {
            // A farewell that came before the line closed says more.
            worker.step();
            shared.part(Ending::Failed(why));
        }
    };
    loop {
        note_loss(&mut worker);
        let mut news = shared.ending.get().cloned().map(Packet::Farewell);
        let is_over = news.is_some();
        if Instant::now() >= next_pulse {
            news.get_or_insert(Packet::Pulse(shared.interrupt.load(Relaxed)));
            next_pulse = Instant::now() + PULSE;
        }
        let mut batch: Vec<_> = packets.try_iter().collect();
        batch.extend(
            (0..processes).filter(|&other| other != rank).filter_map(|other| Some((other, news.clone()?))),
        );
        if !batch.is_empty() {
            input.send_batch(&mut batch);
            input.advance_to(input.time() + 1);
        }
        if is_over {
            break;
        }
        worker.step_or_park(Some(next_pulse.saturating_duration_since(Instant::now())));
    }
    drop(going);
    // timely passes on nothing that it reads together with the end of a line, so none is ended before its farewell is answered.
    let deadline = Instant::now() + PARTING;
    worker.step();
    while shared.parted.load(Relaxed) + 1 < processes && Instant::now() < deadline {
        worker.step_or_park(Some(PULSE));
        note_loss(&mut worker);
    }
    deadline
}
