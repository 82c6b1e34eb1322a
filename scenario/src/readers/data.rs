//! Tables of values that are analysed, and are no part of a scenario.

use std::path::Path;

use toml::Value;

use super::table::{Dialect, Row, Table, is_comment, is_missing, usual_width};
use crate::Problem;
use crate::source::{LARGEST_TABLE, read_text};

/// A table in any separator, without its title, comments and empty rows.
pub struct DataFile {
    pub(super) name: String,
    text: String,
    dialect: Dialect,
    pub(super) rows: Vec<Row>,
}

impl DataFile {
    /// Reads it. Its header, if it has one, is its first row.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let (name, text) = (path.display().to_string(), read_text(path, LARGEST_TABLE)?);
        let width = |table: Table<'_>| {
            usual_width(table.sample().filter(|row| !is_comment(row)).collect::<Vec<_>>().iter())
        };
        // One column of numbers with decimal commas has a header that no comma cuts.
        let is_cut = |table: Table<'_>| {
            let is_wordy = |row: &Row| row.cells.iter().any(|cell| cell.parse::<f64>().is_err());
            let words: Vec<Row> = table.sample().filter(is_wordy).collect();
            width(table) >= 2 && (words.is_empty() || words.iter().any(|row| row.cells.len() >= 2))
        };
        let table =
            Table::readings(&name, &text).find(|&table| is_cut(table)).unwrap_or(Table::column(&name, &text));
        let (width, mut rows): (_, Vec<Row>) = (width(table), table.rows().collect());
        let is_numeric = |row: &Row| row.cells.iter().all(|cell| matches!(table.number(cell), Ok(Some(_))));
        let first = rows.iter().position(|row| !is_comment(row) && row.cells.len() >= width).unwrap_or(0);
        // Spaces also cut a title, so there the header is the last row of words above rows of numbers.
        let words = rows
            .iter()
            .take(4)
            .position(is_numeric)
            .filter(|&at| table.is_spaced() && rows[at..].iter().all(is_numeric));
        let mut first = words.map_or(first, |words| words.saturating_sub(1).max(first));
        // NumPy writes its header as a comment.
        if let Some(above) =
            first.checked_sub(1).filter(|&above| is_comment(&rows[above]) && is_numeric(&rows[first]))
        {
            let cells = rows[above].cells.iter().map(|cell| cell.trim_start_matches(['#', '%', ' ']));
            let cells: csv::StringRecord = cells.filter(|cell| !cell.is_empty()).collect();
            if cells.len() == width {
                (rows[above].cells, first) = (cells, above);
            }
        }
        rows.drain(..first);
        rows.retain(|row| !is_comment(row));
        if let Some(row) = rows.iter().find(|row| table.is_unclosed(row)) {
            return Err(table.blame(
                row,
                None,
                Problem::new("a quote in this row is never closed").help("close it"),
            ));
        }
        if rows.is_empty() {
            return Err(Problem::new("this file has no rows")
                .from(name)
                .help("give it a header, and rows below that"));
        }
        Ok(Self { dialect: table.dialect, name, text, rows })
    }

    fn table(&self) -> Table<'_> {
        Table::new(&self.name, &self.text, self.dialect)
    }

    /// How many rows it has, with the header.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    /// The cells of a row, up to the last that is not empty.
    pub fn cells(&self, row: usize) -> Vec<&str> {
        self.rows[row].cells.iter().collect()
    }

    /// A cell as a scenario would have it: a number, other TOML, or else text. An empty or missing one is `None`.
    pub fn value(&self, row: usize, column: usize) -> Result<Option<Value>, Problem> {
        let cell = self.rows[row].cell(column);
        if cell.is_empty() || is_missing(cell) {
            return Ok(None);
        }
        Ok(Some(
            match self.table().number(cell).map_err(|problem| self.blame(row, Some(column), problem))? {
                Some(number) => cell.parse::<i64>().map_or(number.into(), Value::from),
                None => cell
                    .to_lowercase()
                    .parse::<bool>()
                    .map(Value::from)
                    .or(cell.parse())
                    .unwrap_or(cell.into()),
            },
        ))
    }

    /// Gives a problem the place of a cell, or of a whole row.
    pub fn blame(&self, row: usize, column: Option<usize>, problem: Problem) -> Problem {
        self.table().blame(&self.rows[row], column, problem)
    }

    /// Refuses a row that has more cells than there are headings.
    pub fn check_width(&self, headings: usize) -> Result<(), Problem> {
        self.rows.iter().position(|row| row.cells.len() > headings).map_or(Ok(()), |row| {
            let problem = Problem::new(format_args!("this row has more cells than the {headings} headings"));
            Err(self.blame(
                row,
                Some(headings),
                problem.help("head each column, and put text with a separator in quotes"),
            ))
        })
    }
}
