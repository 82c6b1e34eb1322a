//! Ctrl-C, SIGTERM and a closed terminal. The first asks the run to stop at the end of a tick; a second ends it at once.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Failure;

/// What shells report for a program that Ctrl-C has ended.
pub(super) const STATUS: u8 = 130;

pub(super) struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn watch() -> Result<Self, Failure> {
        Self::listen().map_err(|error| Failure::other(format_args!("cannot watch for Ctrl-C: {error}")))
    }

    fn listen() -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let raised = Arc::new(AtomicBool::new(false));
        let entered = runtime.enter();
        #[cfg(unix)]
        let signals = {
            use std::io::IsTerminal;

            use tokio::signal::unix::{SignalKind, signal};
            // Under `nohup` neither stream is a terminal, and a hang-up must stay ignored.
            let is_attended = io::stdout().is_terminal() || io::stderr().is_terminal();
            let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter();
            kinds.chain(is_attended.then(SignalKind::hangup)).map(signal).collect::<io::Result<Vec<_>>>()?
        };
        #[cfg(windows)]
        let signals = [tokio::signal::windows::ctrl_c()?];
        for mut signal in signals {
            let raised = raised.clone();
            runtime.spawn(async move {
                signal.recv().await;
                raised.store(true, Ordering::Relaxed);
                // `timeout` and some shells deliver one signal twice, which is no second request.
                tokio::time::sleep(std::time::Duration::from_millis(200)).await;
                let _ = tokio::time::timeout(std::time::Duration::ZERO, signal.recv()).await;
                signal.recv().await;
                std::process::exit(STATUS.into());
            });
        }
        drop(entered);
        std::thread::Builder::new().spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(Self(raised))
    }

    /// What it raises.
    pub fn flag(&self) -> Arc<AtomicBool> {
        self.0.clone()
    }

    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
