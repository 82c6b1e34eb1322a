//! Tables, written as Parquet in bounded memory, with a copy as CSV on request.

mod cell;
mod parts;
mod read;
mod spreadsheet;

use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{Field, Schema, SchemaRef};

use self::cell::Column;
pub(crate) use self::cell::{Cell, Shown, Type};
use self::parts::Parts;
pub(crate) use self::parts::files_of;
pub(crate) use self::read::{Batch, scan};
use crate::RecordError;
use crate::files::Draft;

/// The rows that are held before they are encoded.
const BATCH: usize = 1 << 13;

/// The name of a table, and its columns.
pub(crate) struct Layout(pub &'static str, pub &'static [(&'static str, Type)]);

/// Adds a row to a [`Table`].
macro_rules! row {
    ($table:expr, $($cell:expr),+ $(,)?) => {{ $($table.put($cell);)+ }};
}
pub(crate) use row;

/// A table that is being written. After a failure it takes no more rows, until `check` reports that.
pub(crate) struct Table {
    schema: SchemaRef,
    columns: Vec<Column>,
    /// The column of the next cell, and the rows that are held.
    at: usize,
    rows: usize,
    parts: Option<Parts>,
    csv: Option<Draft>,
    failure: Option<RecordError>,
}

impl Table {
    /// Begins a table in each of these files, by its extension: `csv`, or else Parquet.
    pub fn create<N: AsRef<str>>(files: &[&Path], columns: &[(N, Type)]) -> Result<Self, RecordError> {
        let fields = columns.iter().map(|(name, form)| Field::new(name.as_ref(), form.arrow(), true));
        let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));
        let columns = columns.iter().map(|column| Column::new(column.1)).collect();
        let mut table = Self { schema, columns, at: 0, rows: 0, parts: None, csv: None, failure: None };
        for &file in files {
            if file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("csv")) {
                let csv = table.csv.insert(Draft::create(file.to_owned())?);
                csv.write(|out| spreadsheet::header(out, &table.schema))?;
            } else {
                table.parts = Some(Parts::create(file, table.schema.clone()).map_err(RecordError::at(file))?);
            }
        }
        Ok(table)
    }

    /// Begins `NAME.parquet` in a folder, and `NAME.csv` too if that is wanted.
    pub fn create_in<N: AsRef<str>>(
        folder: &Path,
        name: &str,
        columns: &[(N, Type)],
        csv: bool,
    ) -> Result<Self, RecordError> {
        let [parquet, copy] = ["parquet", "csv"].map(|extension| folder.join(name).with_extension(extension));
        Self::create(&[&*parquet, &*copy][..1 + usize::from(csv)], columns)
    }

    /// Fills the next cell. The one after the last of a row is the first of the next.
    #[inline]
    pub fn put(&mut self, cell: impl Cell) {
        cell.put(&mut self.columns[self.at]);
        self.at += 1;
        if self.at == self.columns.len() {
            (self.at, self.rows) = (0, self.rows + 1);
            if self.rows == BATCH {
                self.spill();
            }
        }
    }

    fn spill(&mut self) {
        let arrays = self.columns.iter_mut().map(Column::take).collect();
        let batch = RecordBatch::try_new(self.schema.clone(), arrays).expect("every row is whole");
        if std::mem::take(&mut self.rows) > 0 && self.failure.is_none() {
            let written =
                self.parts.as_mut().map_or(Ok(()), |parts| parts.attempt(|parts| parts.write(&batch)));
            let copy = |csv: &mut Draft| csv.write(|out| spreadsheet::rows(out, &batch));
            self.failure = written.and_then(|()| self.csv.as_mut().map_or(Ok(()), copy)).err();
        }
    }

    /// Leaves every row so far in a file that opens, whatever happens next.
    pub fn flush(&mut self) -> Result<(), RecordError> {
        self.spill();
        self.check()?;
        self.csv.as_mut().map_or(Ok(()), |csv| csv.write(Write::flush))?;
        self.parts.as_mut().map_or(Ok(()), |parts| parts.attempt(Parts::seal))
    }

    /// Gives the failure, if there has been one. The table must then be dropped.
    pub fn check(&mut self) -> Result<(), RecordError> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub fn finish(mut self) -> Result<(), RecordError> {
        self.flush()?;
        self.csv.map_or(Ok(()), Draft::keep)?;
        self.parts.map_or(Ok(()), |mut parts| parts.attempt(Parts::join))
    }
}
