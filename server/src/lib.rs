//! Serves a [`Game`] over WebSocket, with the viewer and Prometheus metrics. It holds no model logic.

mod access;
mod routes;
mod socket;
mod viewer;

use std::any::Any;
use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::atomic::AtomicUsize;
use std::sync::mpsc;
use std::thread::JoinHandle;

use actix_web::dev::{Extensions, ServerHandle};
use actix_web::{App, HttpServer, rt, web};
use metrics_exporter_prometheus::PrometheusHandle;
use townsfolk_game::{Game, Remote, Runner};

pub use self::access::{Access, Tokens, secret};

/// The most connections of any sort to one worker.
const CONNECTIONS: usize = 2048;

/// What every request can reach.
struct Shared {
    remote: Remote,
    access: Access,
    metrics: Option<PrometheusHandle>,
    /// The open sockets of owners, and of players.
    sockets: [AtomicUsize; 2],
}

/// A game that keeps to the wall clock, and the threads that serve it.
pub struct Server {
    runner: Runner,
    address: SocketAddr,
    http: (ServerHandle, JoinHandle<io::Result<()>>),
}

/// Keeps a second handle on each socket, by which one that has stopped reading can be cut off.
fn keep_socket(stream: &dyn Any, data: &mut Extensions) {
    if let Some(socket) = stream
        .downcast_ref::<rt::net::TcpStream>()
        .and_then(|stream| socket2::SockRef::from(stream).try_clone().ok())
    {
        data.insert(socket);
    }
}

impl Server {
    /// Starts to serve on a socket that is bound already. One beyond loopback is refused without tokens.
    pub fn start(
        game: Game,
        listener: TcpListener,
        access: Access,
        metrics: Option<PrometheusHandle>,
    ) -> io::Result<Self> {
        let address = listener.local_addr()?;
        if !address.ip().is_loopback() && access.tokens.is_none() {
            return Err(io::Error::other("a server that listens beyond loopback needs tokens"));
        }
        let runner = Runner::start(game, true)?;
        let shared = web::Data::new(Shared {
            remote: runner.remote().clone(),
            access,
            metrics,
            sockets: Default::default(),
        });
        // The world has the better use for most of the cores.
        let workers = std::thread::available_parallelism().map_or(1, |cores| cores.get().div_ceil(4));
        let (ready, started) = mpsc::channel();
        let thread = std::thread::Builder::new().name("townsfolk server".into()).spawn(move || {
            rt::System::new().block_on(async {
                let server = HttpServer::new(move || {
                    App::new().app_data(shared.clone()).default_service(web::to(routes::answer))
                });
                let server = server
                    .on_connect(keep_socket)
                    .workers(workers)
                    .max_connections(CONNECTIONS)
                    .tcp_nodelay(true);
                let server = server.disable_signals().shutdown_timeout(2).listen(listener)?.run();
                drop(ready.send(server.handle()));
                server.await
            })
        })?;
        match started.recv() {
            Ok(handle) => Ok(Self { runner, address, http: (handle, thread) }),
            Err(_) => Err(thread
                .join()
                .ok()
                .and_then(Result::err)
                .unwrap_or_else(|| io::Error::other("the server did not start"))),
        }
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whether the game's thread has died, so that there is nothing left to serve.
    pub fn has_died(&self) -> bool {
        self.runner.has_died()
    }

    /// Stops the clock and hands the game to `last`, unless its thread has died. Clients are dropped with the game,
    /// and then the server's threads are joined.
    pub fn stop<T>(self, last: impl FnOnce(Game) -> T) -> Option<T> {
        let Self { runner, http: (handle, thread), .. } = self;
        let outcome = runner.stop().map(last);
        drop(handle.stop(true));
        drop(thread.join());
        outcome
    }
}
