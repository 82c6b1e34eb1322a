//! Where a scenario's text and the files that it names come from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use townsfolk_runtime::{Checkpoint, Tick};

use crate::problem::nearest;
use crate::{BUILTINS, Builtin, GenesisMap, MapFile, Problem};

const MEGABYTE: u64 = 1 << 20;
/// The largest scenario or Genesis map.
pub(crate) const LARGEST_TEXT: u64 = 32 * MEGABYTE;
/// The largest cast, trace or map, once it is unpacked.
pub(crate) const LARGEST_TABLE: u64 = 1024 * MEGABYTE;

/// The text of a scenario, not yet checked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Source {
    /// What errors call it.
    #[serde(skip)]
    pub(crate) origin: String,
    /// What the run is called, unless the scenario says.
    pub(crate) name: String,
    pub(crate) text: String,
    /// Where the scenario itself ends, if a run of it was told to end elsewhere.
    pub(crate) own_end: Option<Tick>,
    /// The map that the text was made from, if it was.
    #[serde(skip)]
    pub map: Option<Arc<GenesisMap>>,
    /// The files that it names, by absolute path. A checkpoint carries them, so that it resumes
    /// even if they have moved or changed.
    files: BTreeMap<String, Arc<Vec<u8>>>,
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
    /// Whether it may name no file but those that it carries.
    #[serde(skip)]
    pub(crate) is_sealed: bool,
}

impl Source {
    /// A scenario held in memory. The paths in it are relative to the working folder.
    pub fn text(name: &str, text: impl Into<String>) -> Self {
        let (origin, name) = (name.to_owned(), name.to_owned());
        Self {
            origin,
            name,
            text: text.into(),
            own_end: None,
            map: None,
            files: BTreeMap::new(),
            path: None,
            is_sealed: false,
        }
    }

    /// A scenario file or a map.
    pub fn file(path: &Path) -> Result<Self, Problem> {
        if Checkpoint::is_at(path) {
            return Err(Problem::new("this is a checkpoint")
                .from(path.display())
                .help("go on from it with `resume`"));
        }
        let (origin, text) = (path.display().to_string(), read_text(path, LARGEST_TEXT)?);
        if MapFile::is_in(&text) {
            return Ok(Self::around_map(path));
        }
        if text.trim().is_empty() {
            return Err(Problem::new("this file is empty")
                .from(origin)
                .help("`new FILE` writes a scenario to start from"));
        }
        let map = GenesisMap::is_in(&text).then(|| GenesisMap::parse(&origin, &text)).transpose()?;
        let (origin, text) = map
            .as_ref()
            .map_or((origin.clone(), text), |map| (format!("{origin}, as imported"), map.scenario()));
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Ok(Self { origin, map: map.map(Arc::new), path: Some(path.to_owned()), ..Self::text(&name, text) })
    }

    /// A scenario of plain NPCs on the map at `path`.
    fn around_map(path: &Path) -> Self {
        let file = toml::Value::from(path.file_name().unwrap_or_default().to_string_lossy().as_ref());
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let text = format!("[space]\nmap = {file}\n");
        Self { origin: path.display().to_string(), path: Some(path.to_owned()), ..Self::text(&name, text) }
    }

    /// The file at `name` if there is one, and else the built-in of that name.
    pub fn find(name: impl AsRef<Path>) -> Result<Self, Problem> {
        let (path, name) = (name.as_ref(), name.as_ref().to_string_lossy());
        match Builtin::named(&name) {
            Ok(builtin) if !path.is_file() => Ok(Self::text(builtin.name, builtin.text)),
            Err(_) if !path.exists() && !name.contains(['.', '/', '\\']) => {
                let problem =
                    Problem::new(format_args!("`{name}` is neither a file nor a built-in scenario"));
                Err(match nearest(&name, BUILTINS.iter().map(|builtin| builtin.name)) {
                    Some(builtin) => problem.help(format_args!("did you mean `{builtin}`?")),
                    None => problem.help("`list` shows the built-ins, and `new FILE` starts a file"),
                })
            }
            _ => Self::file(path),
        }
    }

    /// The SHA-256 of its text.
    pub fn hash(&self) -> String {
        sha256(self.text.as_bytes())
    }

    /// Each file that has been read for it, with its hash.
    pub(crate) fn hashes(&self) -> BTreeMap<String, String> {
        self.files.iter().map(|(path, bytes)| (path.clone(), sha256(bytes))).collect()
    }

    /// Reads a table that the scenario names, and makes `path` absolute.
    pub(crate) fn table(&mut self, path: &mut String) -> Result<(String, String), Problem> {
        let found = self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(&*path);
        let name = found.display().to_string();
        if !self.files.contains_key(path) {
            if self.is_sealed {
                return Err(Problem::new(format_args!("the checkpoint does not carry {name}"))
                    .help("name it from the start of a run"));
            }
            let bytes =
                File::open(&found).and_then(|file| read_within(file, LARGEST_TABLE)).map_err(|error| {
                    Problem::new(format_args!("cannot read {name}: {error}"))
                        .help("paths are relative to the scenario file")
                })?;
            *path = std::path::absolute(&found).unwrap_or(found).display().to_string();
            self.files.insert(path.clone(), bytes.into());
        }
        decode(&name, &self.files[path], LARGEST_TABLE).map(|text| (name, text))
    }
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub(crate) fn read_text(path: &Path, limit: u64) -> Result<String, Problem> {
    let name = path.display().to_string();
    let bytes = File::open(path).and_then(|file| read_within(file, limit)).map_err(|error| {
        Problem::new(format_args!("cannot read {name}: {error}"))
            .help("check the path, which is from the working folder")
    })?;
    decode(&name, &bytes, limit)
}

fn read_within(from: impl Read, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(io::Error::other(format!("it is over the limit of {} MB", limit / MEGABYTE)));
    }
    Ok(bytes)
}

/// Unpacks gzip, and reads UTF-8, or UTF-16 that has a byte-order mark.
fn decode(name: &str, bytes: &[u8], limit: u64) -> Result<String, Problem> {
    let unpacked = bytes.starts_with(&[0x1F, 0x8B]).then(|| read_within(MultiGzDecoder::new(bytes), limit));
    let unpacked = unpacked.transpose().map_err(|error| {
        Problem::new(format_args!("cannot unpack this file: {error}"))
            .from(name)
            .help("use a whole copy, or a smaller one")
    })?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(unpacked.as_deref().unwrap_or(bytes));
    match text.find(|c| c == '\0' || (is_malformed && c == char::REPLACEMENT_CHARACTER)) {
        Some(at) => Err(Problem::new("this is not UTF-8 text")
            .at(name, &text, at..at + 1)
            .help("save it as UTF-8; in a spreadsheet, choose \"CSV UTF-8\"")),
        None => Ok(text.into_owned()),
    }
}
