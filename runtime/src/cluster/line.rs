//! A socket as timely sees it.
//!
//! timely panics when a socket closes, and waits for good on one that is silent. A line reports either, and then
//! keeps timely's thread until nothing depends on it.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};

use crossbeam_channel::{Receiver, Sender};
use timely::communication::allocator::zero_copy::stream::Stream;

pub(super) struct Line {
    pub socket: TcpStream,
    pub peer: usize,
    /// Takes the peer, and whether it fell silent, when there is nothing more to read. It closes once every line is done.
    pub lost: Option<Sender<(usize, bool)>>,
    /// Closes when the dataflow is gone.
    pub released: Receiver<()>,
}

impl Read for Line {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let is_silent = loop {
            match self.socket.read(buffer).map_err(|error| error.kind()) {
                Ok(read @ 1..) => return Ok(read),
                Err(ErrorKind::Interrupted) => {}
                end => break matches!(end, Err(ErrorKind::WouldBlock | ErrorKind::TimedOut)),
            }
        };
        let _ = self.lost.take().map(|lost| lost.send((self.peer, is_silent)));
        let _ = self.released.recv();
        // Unlike a panic, this prints nothing.
        std::panic::resume_unwind(Box::new(()))
    }
}

/// A failure to write is left for the reader to find, since the peer's last words may still be unread.
impl Write for Line {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let _ = self.socket.write_all(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Stream for Line {
    fn try_clone(&self) -> io::Result<Self> {
        let (lost, released) = (self.lost.clone(), self.released.clone());
        Ok(Self { socket: self.socket.try_clone()?, peer: self.peer, lost, released })
    }

    fn set_nonblocking(&self, is_nonblocking: bool) -> io::Result<()> {
        self.socket.set_nonblocking(is_nonblocking)
    }

    fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        let _ = self.socket.shutdown(how);
        Ok(())
    }
}
