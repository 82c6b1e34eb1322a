//! Rows as CSV that is safe to open in a spreadsheet.

use std::io::{self, Write};

use arrow_array::cast::AsArray;
use arrow_array::types::{Float32Type, Float64Type, Int64Type};
use arrow_array::{Array, RecordBatch};
use arrow_schema::{DataType, Schema};

/// Text that a spreadsheet would take for a formula gets a leading apostrophe.
fn inert(text: String) -> String {
    let is_formula = text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']);
    if is_formula && !text.parse().is_ok_and(f64::is_finite) { format!("'{text}") } else { text }
}

pub(super) fn text(column: &dyn Array, row: usize) -> Option<String> {
    Some(match column.data_type() {
        _ if column.is_null(row) => return None,
        DataType::Float64 => column.as_primitive::<Float64Type>().value(row).to_string(),
        DataType::Float32 => column.as_primitive::<Float32Type>().value(row).to_string(),
        DataType::Int64 => column.as_primitive::<Int64Type>().value(row).to_string(),
        DataType::Boolean => column.as_boolean().value(row).to_string(),
        _ => column.as_string_opt::<i32>()?.value(row).to_owned(),
    })
}

pub(super) fn header(out: impl Write, schema: &Schema) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    out.write_record(schema.fields().iter().map(|field| inert(field.name().clone())))?;
    out.flush()
}

pub(super) fn rows(out: impl Write, batch: &RecordBatch) -> io::Result<()> {
    let mut out = csv::Writer::from_writer(out);
    (0..batch.num_rows()).try_for_each(|row| {
        out.write_record(batch.columns().iter().map(|column| inert(text(column, row).unwrap_or_default())))
    })?;
    out.flush()
}
