//! Casts: a row for each agent, whose columns are the keys of an `[[npc]]`.

use toml::Value;

use super::table::{Row, Table, by_name, is_comment, key, usual_width};
use crate::Problem;
use crate::document::{Fault, KeyPath};
use crate::schema::{Properties, is_text};

const NAME_HEADINGS: &[&str] =
    &["name", "names", "id", "npc", "person", "character", "full_name", "node", "label", "who"];
const MOVEMENTS: &[&str] = &["movement", "patrol", "roam", "go_to", "follow"];
const MOST_COLUMNS: usize = 1024;
const ADD_HEADER: &str =
    "add a header row, such as `name,x,y`, or list the columns in the population's `columns`";

/// How the cells of a column are read.
#[derive(Clone, Copy, PartialEq)]
enum Cells {
    Text,
    /// Names between commas or semicolons, or a list as TOML has it.
    Names,
    Truths,
    Values,
}

/// What a column says.
#[derive(Clone, PartialEq)]
enum Column {
    /// The key at this path.
    Key(Vec<String>, Cells),
    /// One coordinate of `at`.
    Coordinate(usize),
    /// The row number that pandas and R write under an empty heading.
    Unheaded,
}

impl Column {
    fn text(path: &[&str]) -> Self {
        Self::Key(path.iter().map(|&step| step.to_owned()).collect(), Cells::Text)
    }

    /// A heading that is no key is a trait, unless it is likely a slip for a key.
    fn new(heading: &str, is_name: bool, known: &Properties) -> Result<Self, Problem> {
        let is_table =
            |(first, _): &(&str, &str)| ["interests", "interest", "tags"].contains(&key(first).as_str());
        let parts = heading.split_once(['.', ':']).or(heading.split_once(['_', ' ']).filter(is_table));
        let (first, rest) = parts.map_or((heading, None), |(first, rest)| (first, Some(rest)));
        let (whole, first) = (key(heading), key(first));
        let is_slip =
            |known: &&String| known.len() > 5 && strsim::osa_distance(known, &first) <= known.len() / 6;
        Ok(match known.get(&first) {
            _ if is_name => Self::text(&["name"]),
            _ if whole.is_empty() => Self::Unheaded,
            _ if whole == "x" || whole == "y" => Self::Coordinate((whole == "y").into()),
            Some(schema) => {
                let cells = match first.as_str() {
                    "traits" | "follow" => Cells::Text,
                    _ if is_text(schema) => Cells::Text,
                    _ if schema["type"] == "boolean" => Cells::Truths,
                    _ if schema["items"]["type"][0] == "string" => Cells::Names,
                    _ => Cells::Values,
                };
                Self::Key(
                    [first.clone()]
                        .into_iter()
                        .chain(rest.map(|rest| {
                            if first == "ties" { rest.trim().into() } else { rest.trim().to_lowercase() }
                        }))
                        .collect(),
                    cells,
                )
            }
            None => match known.keys().find(is_slip) {
                Some(meant) => {
                    let help = format!("did you mean `{meant}`? If not, head it `traits.{whole}`");
                    return Err(Problem::new(format_args!("unknown column `{heading}`")).help(help));
                }
                None => Self::text(&["traits", &whole]),
            },
        })
    }
}

pub(crate) struct Cast<'a> {
    table: Table<'a>,
    columns: Vec<Column>,
    /// In order of name, so that their order in the file changes nothing.
    rows: Vec<Row>,
}

fn name_column(headings: &[&str]) -> Option<usize> {
    NAME_HEADINGS.iter().find_map(|name| headings.iter().position(|heading| key(heading) == *name))
}

/// The reading of a file, and the index of its header row if it has one.
fn sniff<'a>(name: &'a str, text: &'a str, known: &Properties) -> (Table<'a>, Option<usize>) {
    let header = |table: Table<'a>| {
        let rows: Vec<Row> = table.sample().collect();
        let is_number = |cell: &str| matches!(table.number(cell), Ok(Some(_)));
        let is_key = |cell: &str| ["x", "y"].contains(&key(cell).as_str()) || known.contains_key(&key(cell));
        // A title is narrower than the rows below it, or else is cut up by its own spaces.
        let headers = rows.iter().enumerate().take(10).filter(|&(at, row)| {
            let headings: Vec<&str> = row.cells.iter().collect();
            let is_narrower = |above: &Row| table.is_spaced() || above.cells.len() < row.cells.len().max(2);
            let is_titled =
                headings.iter().any(|cell| key(cell) == "name") || rows[..at].iter().all(is_narrower);
            let names = name_column(&headings).is_some()
                || headings.iter().skip(1).filter(|cell| is_key(cell)).count() > 1;
            let fits = !table.is_spaced()
                || rows.get(at + 1).is_none_or(|below| below.cells.len() == row.cells.len());
            is_titled && names && fits && !headings.iter().any(|cell| is_number(cell))
        });
        // A later row may be the header again, or have such a word in it, and the rows above that must not be lost.
        let first = headers.map(|(at, _)| at).reduce(|first, at| {
            let is_title =
                at == first + 1 && (table.is_spaced() || rows[first].cells.len() < rows[at].cells.len());
            if is_title && rows[at].cells.iter().any(|cell| key(cell) == "name") { at } else { first }
        })?;
        Some((table, first, rows[first].cells.len()))
    };
    if let Some((table, at, _)) =
        Table::readings(name, text).filter_map(header).min_by_key(|found| found.2 == 1)
    {
        return (table, Some(at));
    }
    let is_cut = |table: &Table<'a>| {
        let rows: Vec<Row> = table.sample().filter(|row| !is_comment(row)).collect();
        let width = usual_width(rows.iter());
        width > 1 && (!table.is_spaced() || rows.iter().skip(1).all(|row| row.cells.len() == width))
    };
    (Table::readings(name, text).find(is_cut).unwrap_or(Table::column(name, text)), None)
}

pub(crate) fn has_header(name: &str, text: &str, known: &Properties) -> bool {
    sniff(name, text, known).1.is_some()
}

/// The headings of a file that has none: a name, a place if two numbers follow, and traits.
fn guess(table: &Table<'_>, rows: &[Row]) -> Result<Vec<String>, Problem> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(1);
    let is_number = |row: &Row, column: usize| matches!(table.number(row.cell(column)), Ok(Some(_)));
    let is_numeric = |column: usize| {
        column < width && rows.iter().skip(usize::from(rows.len() > 1)).all(|row| is_number(row, column))
    };
    if (0..width).any(|column| is_numeric(column) && !is_number(&rows[0], column)) {
        let problem =
            Problem::new("this row has text where the others have numbers, and no column is called `name`");
        return Err(table.blame(
            &rows[0],
            None,
            problem.help("if it is the header, call the column of names `name`"),
        ));
    }
    let known: &[&str] = if is_numeric(1) && is_numeric(2) { &["name", "x", "y"] } else { &["name"] };
    if let Some(column) = (known.len()..width).find(|&column| is_numeric(column)) {
        return Err(table.blame(
            &rows[0],
            Some(column),
            Problem::new("nothing says what this number is").help(ADD_HEADER),
        ));
    }
    Ok(known
        .iter()
        .map(|&heading| heading.to_owned())
        .chain((1..=width - known.len()).map(|n| format!("trait_{n}")))
        .collect())
}

impl<'a> Cast<'a> {
    pub fn read(
        name: &'a str,
        text: &'a str,
        given: Option<&[String]>,
        known: &Properties,
        notes: &mut Vec<String>,
    ) -> Result<Self, Problem> {
        let (table, header) = sniff(name, text, known);
        let mut rows: Vec<Row> = table.rows().collect();
        let width = usual_width(rows.iter());
        let titles =
            rows.iter().take_while(|row| is_comment(row) || (width > 1 && row.cells.len() == 1)).count();
        let header =
            rows.drain(..header.map_or(titles, |at| at + 1)).next_back().filter(|_| header.is_some());
        rows.retain(|row| {
            !row.cell(0).starts_with("# ")
                && row.cell(0) != "#"
                && header.as_ref().is_none_or(|h| h.cells != row.cells)
        });
        if rows.is_empty() {
            return Err(table.refuse(
                Problem::new("this table has no rows").help("give each entry a row, with its name"),
            ));
        }
        if let Some(row) = header.iter().chain(&rows).find(|row| row.cells.len() > MOST_COLUMNS) {
            let problem = Problem::new(format_args!("this row has over {MOST_COLUMNS} cells"));
            return Err(table.blame(
                row,
                Some(MOST_COLUMNS),
                problem.help("give each entry a row, and each key a column"),
            ));
        }
        let headings: Vec<String> = match (given, &header) {
            (Some(given), _) => given.to_vec(),
            (None, Some(header)) => header.cells.iter().map(str::to_owned).collect(),
            (None, None) => guess(&table, &rows)?,
        };
        if given.is_none() && header.is_none() && headings.iter().any(|heading| heading.starts_with("trait_"))
        {
            notes.push(format!(
                "{name} has no header, so its columns are read as {}; `columns` names them",
                headings.join(", ")
            ));
        }

        let headings: Vec<&str> = headings.iter().map(String::as_str).collect();
        let names =
            name_column(&headings).or(headings.iter().position(|heading| !heading.is_empty())).unwrap_or(0);
        let mut columns = Vec::new();
        for (at, heading) in headings.iter().enumerate() {
            let column = Column::new(heading, at == names, known).and_then(|column| {
                let is_twice = column != Column::Unheaded && columns.contains(&column);
                if is_twice {
                    Err(Problem::new(format_args!("two columns are `{heading}`")).help("remove one"))
                } else {
                    Ok(column)
                }
            });
            columns.push(column.map_err(|problem| match header.as_ref().filter(|_| given.is_none()) {
                Some(header) => table.blame(header, Some(at), problem),
                None => table.refuse(problem),
            })?);
        }
        rows.sort_by(|a, b| by_name(a.cell(names), b.cell(names)));
        let cast = Self { table, columns, rows };
        cast.check_rows(names).map(|()| cast)
    }

    fn check_rows(&self, names: usize) -> Result<(), Problem> {
        let (table, width) = (&self.table, self.columns.len());
        for (at, row) in self.rows.iter().enumerate() {
            let cells = row.cells.len();
            if cells > width || (cells < width && table.is_spaced()) {
                let problem =
                    Problem::new(format_args!("this row has {cells} cells, and there are {width} columns"));
                return Err(table.blame(
                    row,
                    None,
                    problem.help("put a cell that holds the separator in double quotes"),
                ));
            }
            if table.is_unclosed(row) {
                let problem = Problem::new("a quote in this row is never closed");
                return Err(table.blame(
                    row,
                    None,
                    problem.help("close it; a quote inside a cell is written twice"),
                ));
            }
            if row.cell(names).is_empty() {
                return Err(table.blame(
                    row,
                    None,
                    Problem::new("this row has no name").help("name it, or remove it"),
                ));
            }
            if at > 0 && self.rows[at - 1].cell(names) == row.cell(names) {
                let problem = Problem::new(format_args!("two rows are named `{}`", row.cell(names)));
                return Err(table.blame(row, Some(names), problem.help("rename or remove one")));
            }
        }
        Ok(())
    }

    /// Gives `read` the keys of each row, laid over the population's, and where the row starts.
    /// Its faults are blamed on cells.
    pub fn profiles<T>(
        &self,
        population: &toml::Table,
        path: &KeyPath,
        read: impl Fn(toml::Table, usize) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let profile = |row: &Row| {
            read(self.keys(row, population.clone())?, row.start).map_err(|fault| {
                let inner = fault.path.0.get(path.0.len()..).unwrap_or_default();
                let is_cause = |(at, column): &(usize, &Column)| match column {
                    _ if row.cell(*at).is_empty() || inner.is_empty() => false,
                    Column::Key(key, _) => inner.starts_with(key) || key.starts_with(inner),
                    Column::Coordinate(_) => inner[0] == "at",
                    Column::Unheaded => false,
                };
                match self.columns.iter().enumerate().find(is_cause) {
                    Some((column, _)) => self.table.blame(row, Some(column), fault.problem).into(),
                    None => fault,
                }
            })
        };
        self.rows.iter().map(profile).collect()
    }

    fn keys(&self, row: &Row, mut keys: toml::Table) -> Result<toml::Table, Problem> {
        let mut at = [None, None];
        for (index, (column, cell)) in
            self.columns.iter().zip(&row.cells).enumerate().filter(|(_, (_, cell))| !cell.is_empty())
        {
            let value = || self.value(cell).map_err(|problem| self.table.blame(row, Some(index), problem));
            match column {
                Column::Unheaded => {}
                Column::Coordinate(axis) => at[*axis] = Some(value()?),
                Column::Key(path, cells) => {
                    let value = match cells {
                        Cells::Text
                            if path[0] == "traits" && matches!(self.table.number(cell), Ok(Some(_))) =>
                        {
                            cell.replace(',', ".").into()
                        }
                        Cells::Text => cell.into(),
                        Cells::Names if !cell.starts_with('[') && cell.contains([',', ';']) => {
                            let names = cell.split([',', ';']).map(str::trim).filter(|name| !name.is_empty());
                            names.collect::<Vec<_>>().into()
                        }
                        Cells::Truths if ["y", "t", "1", "x"].contains(&cell.to_lowercase().as_str()) => {
                            true.into()
                        }
                        Cells::Truths if ["n", "f", "0"].contains(&cell.to_lowercase().as_str()) => {
                            false.into()
                        }
                        Cells::Names | Cells::Truths | Cells::Values => value()?,
                    };
                    if MOVEMENTS.contains(&path[0].as_str()) {
                        keys.retain(|key, _| !MOVEMENTS.contains(&key));
                    }
                    match (path.get(1), keys.get_mut(&path[0])) {
                        (Some(inner), Some(Value::Table(table))) => table.insert(inner.clone(), value),
                        (Some(inner), _) => keys
                            .insert(path[0].clone(), toml::Table::from_iter([(inner.clone(), value)]).into()),
                        (None, _) => keys.insert(path[0].clone(), value),
                    };
                }
            }
        }
        match at {
            [Some(x), Some(y)] => drop(keys.insert("at".into(), vec![x, y].into())),
            [None, None] => {}
            _ => {
                return Err(self.table.blame(
                    row,
                    None,
                    Problem::new("this row has half a place").help("give both `x` and `y`"),
                ));
            }
        }
        Ok(keys)
    }

    fn value(&self, cell: &str) -> Result<Value, Problem> {
        Ok(match (self.table.number(cell)?, cell.to_lowercase().as_str()) {
            (Some(number), _) if number.fract() == 0.0 && number.abs() < 1e15 => (number as i64).into(),
            (Some(number), _) => number.into(),
            (None, "true" | "yes") => true.into(),
            (None, "false" | "no") => false.into(),
            (None, "stand" | "wander" | "junctions") => cell.to_lowercase().into(),
            (None, _) => cell.parse().unwrap_or_else(|_| cell.into()),
        })
    }
}
