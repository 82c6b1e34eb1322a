//! Reads a table back, a batch at a time, whether it is whole or in parts.

use std::error::Error;
use std::fs::File;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int64Type};
use arrow_array::{Array, Float32Array, Float64Array, Int64Array, RecordBatch, StringArray};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use townsfolk_scenario::Problem;

use super::{BATCH, Layout, files_of, spreadsheet};
use crate::folder::unreadable;

/// Some rows, of the columns that were asked for.
pub(crate) struct Batch(RecordBatch);

impl Batch {
    pub fn rows(&self) -> std::ops::Range<usize> {
        0..self.0.num_rows()
    }

    /// Text by row, which is empty where it is missing.
    pub fn text<'a>(&'a self, name: &str) -> impl Fn(usize) -> &'a str + use<'a> {
        let column: &StringArray = self.0[name].as_string();
        move |row| if column.is_null(row) { "" } else { column.value(row) }
    }

    pub fn numbers(&self, name: &str) -> &Float64Array {
        self.0[name].as_primitive::<Float64Type>()
    }

    pub fn levels(&self, name: &str) -> &Float32Array {
        self.0[name].as_primitive::<Float32Type>()
    }

    pub fn counts(&self, name: &str) -> &Int64Array {
        self.0[name].as_primitive::<Int64Type>()
    }

    /// Each column after the first `skipped`, with its name and its cells as text.
    pub fn as_text(
        &self,
        skipped: usize,
    ) -> impl Iterator<Item = (&str, impl Iterator<Item = Option<String>>)> {
        let columns = self.0.schema_ref().fields().iter().zip(self.0.columns()).skip(skipped);
        columns.map(|(field, column)| {
            (field.name().as_str(), self.rows().map(|row| spreadsheet::text(column, row)))
        })
    }
}

/// Shows `each` the rows of a table in `folder`, with these columns or, if none are named, with all. A table
/// that is not there has no rows.
pub(crate) fn scan(
    folder: &Path,
    layout: &Layout,
    columns: &[&str],
    mut each: impl FnMut(&Batch),
) -> Result<(), Problem> {
    let mut read = |file: &Path| -> Result<(), Box<dyn Error>> {
        let mut reader = ParquetRecordBatchReaderBuilder::try_new(File::open(file)?)?.with_batch_size(BATCH);
        for (name, form) in layout.1 {
            if *reader.schema().field_with_name(name)?.data_type() != form.arrow() {
                return Err(format!("its column `{name}` is of another type").into());
            }
        }
        if !columns.is_empty() {
            let mask = ProjectionMask::columns(reader.parquet_schema(), columns.iter().copied());
            reader = reader.with_projection(mask);
        }
        Ok(reader.build()?.try_for_each(|batch| batch.map(|batch| each(&Batch(batch))))?)
    };
    let files = files_of(&folder.join(layout.0).with_extension("parquet"));
    files.iter().try_for_each(|file| read(file).map_err(|error| unreadable(file, &*error)))
}
