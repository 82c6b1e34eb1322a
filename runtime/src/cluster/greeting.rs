//! The first words between two processes, each proved by the shared secret.
//!
//! Both send a fresh nonce. Every message after that carries an HMAC-SHA256 of both nonces, its direction, its
//! number and its bytes, and is not decoded unless that holds. The one who dials speaks first, so a stranger who
//! connects learns nothing to test guesses against.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;

use crate::piece::{decode, encode};

const MAGIC: &[u8; 16] = b"townsfolk peer 1";
const NONCE: usize = 32;
const PROOF: usize = 32;

pub(super) struct Greeting {
    pub socket: TcpStream,
    key: Hmac<Sha256>,
    has_dialled: bool,
    /// The messages so far, both ways.
    count: u8,
}

impl Greeting {
    /// The other side has `patience` for each answer.
    pub fn begin(
        mut socket: TcpStream,
        secret: &[u8],
        has_dialled: bool,
        patience: Duration,
    ) -> io::Result<Self> {
        socket.set_nonblocking(false)?;
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(patience))?;
        let (mut own, mut theirs) = ([0; NONCE], [0; MAGIC.len() + NONCE]);
        getrandom::fill(&mut own).map_err(|error| io::Error::other(error.to_string()))?;
        socket.write_all(&[&MAGIC[..], &own].concat())?;
        socket.read_exact(&mut theirs)?;
        let theirs = theirs
            .strip_prefix(MAGIC)
            .ok_or_else(|| io::Error::other("it does not speak as townsfolk does"))?;
        let nonces = if has_dialled { [&own, theirs] } else { [theirs, &own] };
        let key =
            Hmac::new_from_slice(secret).expect("a key can have any length").chain_update(nonces.concat());
        Ok(Self { socket, key, has_dialled, count: 0 })
    }

    fn proof(&mut self, is_own: bool, bytes: &[u8]) -> Hmac<Sha256> {
        self.count += 1;
        self.key.clone().chain_update([u8::from(is_own == self.has_dialled), self.count]).chain_update(bytes)
    }

    pub fn say(&mut self, message: &impl Serialize) -> io::Result<()> {
        let bytes = encode(message);
        let length = u16::try_from(bytes.len())
            .map_err(|_| io::Error::other("the names of the hosts are too long"))?;
        let proof = self.proof(true, &bytes).finalize().into_bytes();
        self.socket.write_all(&[&length.to_le_bytes()[..], &bytes, &proof].concat())
    }

    pub fn hear<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let mut length = [0; 2];
        self.socket.read_exact(&mut length)?;
        let mut bytes = vec![0; usize::from(u16::from_le_bytes(length)) + PROOF];
        self.socket.read_exact(&mut bytes)?;
        let (bytes, proof) = bytes.split_at(bytes.len() - PROOF);
        let wrong = |_| io::Error::new(ErrorKind::PermissionDenied, "it has the wrong secret");
        self.proof(false, bytes).verify_slice(proof).map_err(wrong)?;
        decode("a greeting", bytes).map_err(|_| io::Error::other("it is another version of townsfolk"))
    }
}
