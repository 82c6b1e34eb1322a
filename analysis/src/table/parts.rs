//! A Parquet file opens only once its footer is written. So a table grows as small whole files in the folder
//! `NAME.partial`, and those are joined into `NAME.parquet` at the end.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, ZstdLevel};
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::ParquetMetaDataReader;
use parquet::file::properties::{EnabledStatistics, WriterProperties};

use crate::RecordError;

/// The rows of a group, which is held in memory until it is full.
const GROUP: usize = 1 << 17;
/// The part that is being written. Readers of folders pass over a name that starts with a dot.
const OPEN: &str = ".open";

pub(super) struct Parts {
    path: PathBuf,
    folder: PathBuf,
    schema: SchemaRef,
    open: Option<ArrowWriter<File>>,
    sealed: usize,
}

/// The system's own words for a full disk, and not the library's around them.
fn plain(error: ParquetError) -> io::Error {
    match error {
        ParquetError::External(inner) => inner.downcast().map_or_else(io::Error::other, |error| *error),
        other => io::Error::other(other),
    }
}

/// The file of a table if it is whole, and else the parts that there are, in order.
pub(crate) fn files_of(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    (1..)
        .map(|number| part(&path.with_extension("partial"), number))
        .take_while(|part| part.is_file())
        .collect()
}

fn part(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("{number:06}.parquet"))
}

impl Parts {
    pub fn create(path: &Path, schema: SchemaRef) -> io::Result<Self> {
        let folder = path.with_extension("partial");
        fs::create_dir_all(&folder)?;
        Ok(Self { path: path.to_owned(), folder, schema, open: None, sealed: 0 })
    }

    pub fn attempt(
        &mut self,
        what: impl FnOnce(&mut Self) -> Result<(), ParquetError>,
    ) -> Result<(), RecordError> {
        what(self).map_err(plain).map_err(RecordError::at(&self.path))
    }

    fn writer(&self) -> Result<ArrowWriter<File>, ParquetError> {
        let properties = WriterProperties::builder()
            .set_compression(Compression::ZSTD(ZstdLevel::default()))
            .set_max_row_group_row_count(Some(GROUP))
            .set_statistics_enabled(EnabledStatistics::None)
            .set_column_statistics_enabled("seconds".into(), EnabledStatistics::Chunk)
            // Few of these values repeat, so a dictionary would only cost time.
            .set_column_dictionary_enabled("conversation".into(), false)
            .set_column_dictionary_enabled("level".into(), false)
            .set_offset_index_disabled(true);
        ArrowWriter::try_new(
            File::create(self.folder.join(OPEN))?,
            self.schema.clone(),
            Some(properties.build()),
        )
    }

    pub fn write(&mut self, batch: &RecordBatch) -> Result<(), ParquetError> {
        let writer = self.open.take().map_or_else(|| self.writer(), Ok)?;
        self.open.insert(writer).write(batch)
    }

    /// Ends the open part. A table with no rows gets an empty one, which has its columns.
    pub fn seal(&mut self) -> Result<(), ParquetError> {
        if self.open.is_some() || self.sealed == 0 {
            self.open.take().map_or_else(|| self.writer(), Ok)?.close()?;
            self.sealed += 1;
            fs::rename(self.folder.join(OPEN), part(&self.folder, self.sealed))?;
        }
        Ok(())
    }

    /// Copies the groups of all parts into one file, as they are encoded.
    pub fn join(&mut self) -> Result<(), ParquetError> {
        let mut whole = part(&self.folder, 1);
        if self.sealed > 1 {
            let (mut writer, _) = self.writer()?.into_serialized_writer()?;
            for number in 1..=self.sealed {
                let file = File::open(part(&self.folder, number))?;
                for group in ParquetMetaDataReader::new().parse_and_finish(&file)?.row_groups() {
                    let mut copy = writer.next_row_group()?;
                    for column in group.columns() {
                        let (bytes_written, rows_written) =
                            (column.compressed_size() as u64, group.num_rows() as u64);
                        let (metadata, bloom_filter, column_index, offset_index) =
                            (column.clone(), None, None, None);
                        let closed = ColumnCloseResult {
                            bytes_written,
                            rows_written,
                            metadata,
                            bloom_filter,
                            column_index,
                            offset_index,
                        };
                        copy.append_column(&file, closed)?;
                    }
                    copy.close()?;
                }
            }
            writer.close()?;
            whole = self.folder.join(OPEN);
        }
        fs::rename(whole, &self.path)?;
        (1..=self.sealed).for_each(|number| drop(fs::remove_file(part(&self.folder, number))));
        // A folder of this name that held anything else is left.
        drop(fs::remove_dir(&self.folder));
        Ok(())
    }
}
