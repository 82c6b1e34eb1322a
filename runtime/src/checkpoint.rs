//! The checkpoint file.
//!
//! ```text
//! "townsfolk checkpoint\n" | format, u32 | zstd( header, slice, slice, ... ) | XXH3 of all that, u64
//! ```
//!
//! The header and each slice of pieces is postcard, behind its length as a `u64`. Numbers are
//! little-endian. The checksum is verified before anything is decoded.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, Take, Write};
use std::path::{Path, PathBuf};

use crossbeam_channel::{Receiver, bounded};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use crate::faults::Cut;
use crate::host::Numbering;
use crate::piece::{Piece, decode, put};
use crate::plan::Blueprint;
use crate::{Error, Letters, NpcId, Tally, Tick};

const MAGIC: &[u8] = b"townsfolk checkpoint\n";
const FORMAT: u32 = 1;
const PREAMBLE: u64 = MAGIC.len() as u64 + 4;
const CHECKSUM: u64 = 8;
/// One of zstd's fast levels, so that packing keeps up with the threads that make the slices.
const LEVEL: i32 = -2;
/// Far above a slice of the largest world, and low enough to refuse a forged length.
const LONGEST_FRAME: u64 = 8 << 30;

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(with = "serde_bytes")]
    pub scenario: Vec<u8>,
    pub next: Tick,
    pub kinds: Vec<StoredKind>,
    pub letters: Letters,
    pub tally: Tally,
    pub cuts: Vec<Cut>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredKind {
    name: String,
    version: u32,
    founders: u32,
    /// How many ids have been given out.
    numbered: u32,
}

impl StoredKind {
    pub fn list(blueprint: &Blueprint, numbered: &[u32]) -> Vec<Self> {
        let kinds = blueprint.setting.kinds.iter().zip(&blueprint.kinds).zip(numbered);
        kinds
            .map(|((&name, kind), &numbered)| Self {
                name: name.to_owned(),
                version: kind.version(),
                founders: kind.founders(),
                numbered,
            })
            .collect()
    }
}

/// A checkpoint file whose checksum holds, ready for [`crate::World::resume`].
pub struct Checkpoint {
    path: PathBuf,
    pub(crate) header: Header,
    frames: Box<dyn BufRead + Send>,
}

impl Checkpoint {
    /// Opens and verifies a checkpoint.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::read(path, File::open(path))
    }

    /// Verifies what [`crate::World::to_bytes`] has given. Errors call it `name`.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        Self::read(name.as_ref(), Ok(io::Cursor::new(bytes)))
    }

    fn read(path: &Path, from: io::Result<impl Read + Seek + Send + 'static>) -> Result<Self, Error> {
        let open = || -> io::Result<Self> {
            let mut frames = Box::new(BufReader::new(zstd::Decoder::new(verify(from?)?)?));
            let header = read_frame(&mut frames, &mut Vec::new())?.ok_or(io::ErrorKind::UnexpectedEof)?;
            Ok(Self { path: path.to_owned(), header, frames })
        };
        open().map_err(|error| Error::Checkpoint { path: path.to_owned(), problem: error.to_string() })
    }

    /// Whether `path` is a file that starts as a checkpoint does.
    pub fn is_at(path: &Path) -> bool {
        let mut magic = [0; MAGIC.len()];
        File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok() && magic == MAGIC
    }

    /// What was given to [`crate::World::save`].
    pub fn scenario(&self) -> &[u8] {
        &self.header.scenario
    }

    /// The last tick that the saved world ran.
    pub fn tick(&self) -> Tick {
        Tick(self.header.next.0.saturating_sub(1))
    }

    pub(crate) fn refuse(&self, problem: impl Display) -> Error {
        Error::Checkpoint { path: self.path.clone(), problem: problem.to_string() }
    }

    /// Checks that each kind that the saved world used is the same in the plan.
    pub(crate) fn numbering(&self, blueprint: &Blueprint) -> Result<Numbering, Error> {
        let founders: Vec<u32> = blueprint.kinds.iter().map(|kind| kind.founders()).collect();
        let planned = StoredKind::list(blueprint, &founders);
        let identity = |kinds: &[StoredKind], at: usize| {
            let kind = kinds.get(at)?;
            Some((kind.name.clone(), kind.version, kind.founders))
        };
        let stored = &self.header.kinds;
        for at in 0..stored.len().max(planned.len()) {
            let used = [stored.get(at), planned.get(at)].into_iter().flatten().find(|kind| kind.numbered > 0);
            if let Some(kind) = used.filter(|_| identity(stored, at) != identity(&planned, at)) {
                return Err(self.refuse(format_args!(
                    "its agents of kind `{}` are not those of this program; resume it with the program that saved it",
                    kind.name
                )));
            }
        }
        let numbered =
            |at: usize| stored.get(at).map_or(0, |kind| kind.numbered.clamp(founders[at], NpcId::LIMIT));
        Ok(Numbering((0..planned.len()).map(numbered).collect()))
    }

    /// Hands over each slice, while another thread unpacks the next.
    pub(crate) fn each_slice(
        &mut self,
        mut take: impl FnMut(Vec<Piece>) -> Result<(), String>,
    ) -> Result<(), Error> {
        let ((sender, slices), frames, mut buffer) = (bounded(1), &mut self.frames, Vec::new());
        let unpacked = std::iter::from_fn(move || read_frame(frames, &mut buffer).transpose());
        let outcome = std::thread::scope(|scope| {
            scope.spawn(move || { unpacked }.try_for_each(|slice| sender.send(slice)));
            slices.into_iter().try_for_each(|slice| take(slice.map_err(|error| error.to_string())?))
        });
        outcome.map_err(|problem| self.refuse(problem))
    }
}

/// Checks the preamble and the checksum, and returns the bytes between them.
fn verify<R: Read + Seek>(mut file: R) -> io::Result<Take<R>> {
    let length = file.seek(io::SeekFrom::End(0))?;
    file.rewind()?;
    let mut preamble = Vec::new();
    (&mut file).take(PREAMBLE).read_to_end(&mut preamble)?;
    if preamble.is_empty() || !preamble.iter().zip(MAGIC).all(|(a, b)| a == b) {
        return Err(io::Error::other("this is not a checkpoint; `run --checkpoint FILE` writes one"));
    }
    let damaged =
        || io::Error::other("this checkpoint is cut short or damaged; use another copy, or an earlier one");
    let body = length.checked_sub(PREAMBLE + CHECKSUM).ok_or_else(damaged)?;
    let mut hasher = Summed::new(io::sink());
    hasher.write_all(&preamble)?;
    io::copy(&mut BufReader::with_capacity(1 << 17, (&mut file).take(body)), &mut hasher)?;
    if read_u64(&mut file)? != hasher.sum.digest() {
        return Err(damaged());
    }
    if preamble[MAGIC.len()..] != FORMAT.to_le_bytes() {
        return Err(io::Error::other(
            "a later release wrote this checkpoint; upgrade townsfolk to resume it",
        ));
    }
    file.seek(io::SeekFrom::Start(PREAMBLE))?;
    Ok(file.take(body))
}

fn read_u64(from: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; 8];
    from.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

fn read_frame<T: DeserializeOwned>(from: &mut impl BufRead, bytes: &mut Vec<u8>) -> io::Result<Option<T>> {
    if from.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let length = read_u64(from)?;
    if length > LONGEST_FRAME {
        return Err(io::Error::other("a part of this checkpoint is larger than any that townsfolk writes"));
    }
    bytes.clear();
    from.take(length).read_to_end(bytes)?;
    decode("the checkpoint", bytes).map(Some).map_err(io::Error::other)
}

/// Writes beside `path` and then renames, so that a failure or a kill leaves the old file.
pub(crate) fn replace(path: &Path, write: impl FnOnce(&mut File) -> Result<(), Error>) -> Result<(), Error> {
    let failed = |source: io::Error| Error::Save { path: path.to_owned(), source };
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let prefix = format!(".{}.saving-", path.file_name().unwrap_or_default().display());
    // What a killed save has left can be as large as a checkpoint.
    let left = folder.read_dir().into_iter().flatten().flatten();
    left.filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
        .for_each(|entry| drop(std::fs::remove_file(entry.path())));
    let file = tempfile::Builder::new().prefix(&prefix).make_in(folder, |path| File::create_new(path));
    let mut file = file.map_err(failed)?;
    write(file.as_file_mut())?;
    file.as_file().sync_all().map_err(failed)?;
    file.persist(path).map(drop).map_err(|error| failed(error.error))
}

/// Another thread packs each slice while the next is made. Errors speak of `path`.
pub(crate) fn write(
    (out, path): (&mut (dyn Write + Send), &Path),
    header: &Header,
    slices: impl Iterator<Item = Result<Vec<Piece>, Error>>,
) -> Result<(), Error> {
    let (sender, made) = bounded(1);
    std::thread::scope(|scope| {
        let packer = scope.spawn(|| pack(out, header, made));
        // A packer that has failed takes no more, and says why itself.
        let sent = slices.map_while(|slice| slice.map(|slice| sender.send(slice).ok()).transpose()).collect();
        drop(sender);
        let packed = packer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        packed.map_err(|source| Error::Save { path: path.to_owned(), source }).and(sent)
    })
}

fn pack(out: impl Write, header: &Header, slices: Receiver<Vec<Piece>>) -> io::Result<()> {
    let (mut out, mut buffer) = (Summed::new(out), Vec::new());
    out.write_all(&[MAGIC, &FORMAT.to_le_bytes()].concat())?;
    let mut frames = zstd::Encoder::new(out, LEVEL)?;
    write_frame(&mut frames, header, &mut buffer)?;
    slices.iter().try_for_each(|slice| write_frame(&mut frames, &slice, &mut buffer))?;
    let Summed { mut inner, sum } = frames.finish()?;
    inner.write_all(&sum.digest().to_le_bytes())
}

fn write_frame(to: &mut impl Write, value: &impl Serialize, bytes: &mut Vec<u8>) -> io::Result<()> {
    bytes.clear();
    put(bytes, value);
    to.write_all(&(bytes.len() as u64).to_le_bytes())?;
    to.write_all(bytes)
}

/// A writer that hashes what passes through it.
struct Summed<W> {
    inner: W,
    sum: Xxh3,
}

impl<W> Summed<W> {
    fn new(inner: W) -> Self {
        Self { inner, sum: Xxh3::new() }
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.inner.write(bytes)?;
        self.sum.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
