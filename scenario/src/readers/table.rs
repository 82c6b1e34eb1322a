//! Rows of cells, however a person or a spreadsheet has separated them.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use csv::{ReaderBuilder, StringRecord};

use crate::Problem;
use crate::keys::values::as_key;

/// Separators, the least likely to be part of a cell first.
const SEPARATORS: [u8; 5] = *b"\t;,| ";
/// Rows that are read to find the separator.
pub(super) const SAMPLE: usize = 200;
const MINUS: char = '\u{2212}';

#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    name: &'a str,
    text: &'a str,
    pub dialect: Dialect,
}

/// How a text is cut into cells, and how it writes numbers.
#[derive(Clone, Copy)]
pub(super) struct Dialect {
    separator: u8,
    /// Whether a point may part thousands, as it does where spreadsheets separate cells by semicolons.
    points_may_group: bool,
}

/// A row that is not empty, with its cells trimmed and no empty cells at its end.
#[derive(Clone, Default)]
pub(super) struct Row {
    pub cells: StringRecord,
    /// Where it starts in the text.
    pub start: usize,
}

impl Row {
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }
}

impl<'a> Table<'a> {
    /// The text as each separator cuts it.
    pub fn readings(name: &'a str, text: &'a str) -> impl Iterator<Item = Self> {
        SEPARATORS.into_iter().map(move |separator| {
            let points_may_group = separator == b';' && !has_decimal_point(text);
            Self::new(name, text, Dialect { separator, points_may_group })
        })
    }

    pub fn new(name: &'a str, text: &'a str, dialect: Dialect) -> Self {
        Self { name, text, dialect }
    }

    /// The first rows, which are enough to judge a reading by.
    pub fn sample(self) -> impl Iterator<Item = Row> + use<'a> {
        self.rows().take(SAMPLE)
    }

    /// A table of one column.
    pub fn column(name: &'a str, text: &'a str) -> Self {
        Self::new(name, text, Dialect { separator: b'\t', points_may_group: false })
    }

    pub fn is_spaced(&self) -> bool {
        self.dialect.separator == b' '
    }

    pub fn rows(self) -> impl Iterator<Item = Row> + use<'a> {
        let reader = ReaderBuilder::new()
            .delimiter(self.dialect.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.text.as_bytes());
        // Text that is flexibly cut at an ASCII byte cannot fail to parse.
        reader.into_records().map_while(Result::ok).filter_map(move |record| {
            let start = record.position().map_or(0, |position| position.byte() as usize);
            let start = self.text.len() - self.text[start..].trim_start_matches(['\r', '\n']).len();
            let is_clean = record.iter().all(|cell| !cell.is_empty() && cell.trim().len() == cell.len());
            let cells =
                if is_clean && !record.as_slice().contains('\t') { record } else { self.tidy(&record) };
            // Markdown draws a rule under the header.
            let is_rule = |cell: &str| cell.trim_matches([':', '-']).is_empty();
            let is_idle = cells.is_empty() || (cells.as_slice().contains("---") && cells.iter().all(is_rule));
            (!is_idle).then_some(Row { cells, start })
        })
    }

    fn tidy(&self, record: &StringRecord) -> StringRecord {
        let mut cells: Vec<&str> = match self.is_spaced() {
            true => record
                .iter()
                .flat_map(|cell| cell.split('\t'))
                .map(str::trim)
                .filter(|cell| !cell.is_empty())
                .collect(),
            false => record.iter().map(|cell| unquote(cell.trim(), cell)).collect(),
        };
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        cells.into()
    }

    /// Whether a stray quote has made one cell of several rows.
    pub fn is_unclosed(&self, row: &Row) -> bool {
        let is_a_row = |line: &str| {
            line.bytes().filter(|&byte| byte == self.dialect.separator).count() + 1 >= row.cells.len().max(2)
        };
        let swallowed = || row.cells.iter().flat_map(|cell| cell.lines().skip(1));
        let is_last = || self.text[row.start..].matches('"').count() % 2 == 1;
        swallowed().next().is_some() && (is_last() || swallowed().filter(|line| is_a_row(line)).count() > 1)
    }

    /// Reads a number, which may have a decimal comma.
    pub fn number(&self, cell: &str) -> Result<Option<f64>, Problem> {
        if let Some((whole, part)) =
            cell.split_once(if self.dialect.points_may_group { &[',', '.'][..] } else { &[','] })
            && may_be_thousands(whole, part)
        {
            let problem = Problem::new(format_args!("`{cell}` could be {whole}{part} or {whole}.{part}"));
            return Err(problem.help(format_args!("write {whole}{part}, or {whole}.{part}0")));
        }
        Ok(number(cell))
    }

    /// Gives a problem the place of a cell, or of the whole row.
    pub fn blame(&self, row: &Row, column: Option<usize>, problem: Problem) -> Problem {
        let (start, rest) = (row.start, &self.text[row.start..]);
        let mut span = start..self.text.len();
        let mut from = 0;
        for cell in row.cells.iter().take(column.map_or(0, |column| column + 1)) {
            from += rest[from..].find(cell).unwrap_or(0);
            span = start + from..start + from + cell.len();
            from = rest.ceil_char_boundary(from + cell.len());
        }
        problem.at(self.name, self.text, span)
    }

    pub fn refuse(&self, problem: Problem) -> Problem {
        problem.from(self.name)
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn may_be_thousands(whole: &str, part: &str) -> bool {
    let whole = whole.trim_start_matches(['-', MINUS]);
    is_digits(whole) && is_digits(part) && part.len() == 3 && whole.len() <= 3 && !whole.starts_with('0')
}

/// Whether the start of a text has a number whose point can only be a decimal one.
fn has_decimal_point(text: &str) -> bool {
    let words =
        text[..text.floor_char_boundary(1 << 16)].split(|c: char| !c.is_ascii_digit() && !".,:".contains(c));
    { words.filter_map(|word| word.split_once('.')) }
        .any(|(whole, part)| is_digits(whole) && is_digits(part) && !may_be_thousands(whole, part))
}

/// A number, which may have a decimal comma or a typographer's minus.
pub(super) fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| cell.replacen(',', ".", 1).replacen(MINUS, "-", 1).parse().ok())
}

/// Whether a cell is what R, pandas, a database or a spreadsheet writes for no value.
pub(super) fn is_missing(cell: &str) -> bool {
    ["NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL", "null", "None"].contains(&cell)
}

/// The name in a cell. pandas writes 2 as 2.0 in a column that has ever had a gap.
pub(super) fn person(cell: &str) -> &str {
    cell.strip_suffix(".0").filter(|whole| is_digits(whole)).unwrap_or(cell)
}

/// The reader takes quotes only right after a separator, and people type a space there.
fn unquote<'a>(trimmed: &'a str, cell: &str) -> &'a str {
    let inner = trimmed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inner.filter(|_| cell.starts_with(' ')).unwrap_or(trimmed)
}

pub(super) fn is_comment(row: &Row) -> bool {
    const ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    // A spreadsheet's error is a bad cell, and its row must not be dropped in silence.
    row.cell(0).starts_with(['#', '%']) && !ERRORS.contains(&row.cell(0))
}

/// A heading as a key, without the mark of a comment.
pub(super) fn key(heading: &str) -> String {
    as_key(heading.trim_start_matches('#'))
}

/// Orders names whatever their order in a file: numbers by value, then the rest by spelling.
pub(super) fn by_name(a: &str, b: &str) -> Ordering {
    let number = |name: &str| Reverse(name.parse::<u64>().ok().map(Reverse));
    number(a).cmp(&number(b)).then_with(|| a.cmp(b))
}

/// The most common number of cells in a row.
pub(super) fn usual_width<'a>(rows: impl Iterator<Item = &'a Row>) -> usize {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    rows.for_each(|row| *counts.entry(row.cells.len()).or_default() += 1);
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(0, |(width, _)| width)
}
