//! Files that are whole or not there. Each has `.partial` after its name until it is whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// A file of a record could not be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {source}", path.display())]
pub struct RecordError {
    path: PathBuf,
    source: io::Error,
}

impl RecordError {
    /// Blames an error on a file.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self { path: path.to_owned(), source }
    }
}

/// A file that is being written.
pub(crate) struct Draft {
    pub path: PathBuf,
    pub out: BufWriter<File>,
}

impl Draft {
    pub fn create(path: PathBuf) -> Result<Self, RecordError> {
        let file = File::create(path.with_added_extension("partial")).map_err(RecordError::at(&path))?;
        Ok(Self { out: BufWriter::with_capacity(1 << 16, file), path })
    }

    pub fn write(
        &mut self,
        write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<(), RecordError> {
        write(&mut self.out).map_err(RecordError::at(&self.path))
    }

    pub fn keep(mut self) -> Result<(), RecordError> {
        self.write(Write::flush)?;
        drop(self.out);
        fs::rename(self.path.with_added_extension("partial"), &self.path).map_err(RecordError::at(&self.path))
    }
}

pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<(), RecordError> {
    let mut draft = Draft::create(path.to_owned())?;
    draft.write(write)?;
    draft.keep()
}

/// Writes a text file, whole or not at all.
pub fn write_text(path: &Path, text: &str) -> Result<(), RecordError> {
    write_whole(path, |out| out.write_all(text.as_bytes()))
}

/// The same for JSON.
pub fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<(), RecordError> {
    write_whole(path, |out| writeln!(out, "{}", serde_json::to_string_pretty(value)?))
}

/// The same, in a file that only its owner can read.
pub fn write_private_json(path: &Path, value: &impl serde::Serialize) -> Result<(), RecordError> {
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(&serde_json::to_vec(value)?)?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    write().map_err(RecordError::at(path))
}
