//! The stored form of a world, and the digest of that form.
//!
//! A world is a set of pieces, each filed under an agent. No piece holds a trace of shards,
//! regions or hosts, so a world saved by any host resumes on any other.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::slices::Ids;
use crate::{Error, NpcId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Part {
    /// The agent, with its timers.
    Mind,
    Body,
    /// A letter on its way to the agent.
    Letter,
    /// A signal or survey that the agent has asked for.
    Call,
    /// A letter that a fault has delayed, with its tick.
    Delayed,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Piece {
    pub id: NpcId,
    pub part: Part,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

/// Takes in the pieces of a world, in any order.
#[derive(Serialize, Deserialize)]
pub(crate) struct Sieve {
    pub ids: Ids,
    pub digest: Digest,
    /// `None` when only the digest is wanted.
    pub kept: Option<Vec<Piece>>,
    #[serde(skip)]
    scratch: Vec<u8>,
}

impl Sieve {
    pub fn new(ids: Ids, keep: bool) -> Self {
        Self { ids, digest: Digest(0), kept: keep.then(Vec::new), scratch: Vec::new() }
    }

    /// A sieve that wants the same pieces, for another thread to fill.
    pub fn fork(&self) -> Self {
        Self::new(self.ids, self.kept.is_some())
    }

    pub fn join(&mut self, other: Self) {
        self.digest.0 = self.digest.0.wrapping_add(other.digest.0);
        if let (Some(kept), Some(more)) = (&mut self.kept, other.kept) {
            kept.extend(more);
        }
    }

    pub fn offer(&mut self, id: NpcId, part: Part, value: &impl Serialize) {
        if !self.ids.contains(id) {
            return;
        }
        self.scratch.clear();
        put(&mut self.scratch, value);
        self.digest.add(id, part, &self.scratch);
        if let Some(kept) = &mut self.kept {
            kept.push(Piece { id, part, bytes: self.scratch.clone() });
        }
    }
}

const SERIALISES: &str = "an agent, its timers and its letters must serialise with postcard";

/// Nearly all that postcard writes is a few bytes long, and its own sinks call `memcpy` for each.
struct Sink<'a>(&'a mut Vec<u8>);

impl postcard::ser_flavors::Flavor for Sink<'_> {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        // A number has just been written there byte by byte, so a wider read would have to wait.
        if bytes.len() <= 10 {
            bytes.iter().for_each(|&byte| self.0.push(byte))
        } else {
            self.0.extend_from_slice(bytes)
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    put(&mut bytes, value);
    bytes
}

/// Adds a value to the end of `out`.
pub(crate) fn put(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    postcard::serialize_with_flavor(value, Sink(out)).expect(SERIALISES)
}

/// Takes a value from the front of `bytes`.
pub(crate) fn take<T: DeserializeOwned>(what: &'static str, bytes: &mut &[u8]) -> Result<T, Error> {
    let (value, rest) = postcard::take_from_bytes(bytes).map_err(|source| Error::State { what, source })?;
    *bytes = rest;
    Ok(value)
}

pub(crate) fn decode<T: DeserializeOwned>(what: &'static str, mut bytes: &[u8]) -> Result<T, Error> {
    let value = take(what, &mut bytes)?;
    bytes
        .is_empty()
        .then_some(value)
        .ok_or(Error::State { what, source: postcard::Error::DeserializeBadEncoding })
}

/// A fingerprint of a world: the wrapping sum of the hashes of its minds, timers, bodies and
/// letters in flight. It prints as 16 hexadecimal digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub u64);

impl Digest {
    fn add(&mut self, id: NpcId, part: Part, bytes: &[u8]) {
        self.0 = self.0.wrapping_add(xxh3_64_with_seed(bytes, u64::from(id.0) << 8 | part as u64));
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
