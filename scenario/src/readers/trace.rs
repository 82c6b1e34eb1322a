//! Contact traces: rows of a time and two people, as SocioPatterns publishes them.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use jiff::civil::DateTime;
use jiff::{Timestamp, tz::Offset};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use townsfolk_runtime::{Clock, Rng, Tick};

use super::table::{Row, Table, by_name, is_comment, is_missing, key, person, usual_width};
use super::trace_columns::{Columns, people_columns, time_column};
use crate::keys::file::SpaceKeys;
use crate::{Problem, Span};

const LAYOUT: &str =
    "a row is a time and two people; for another order, set `space.columns = [\"i\", \"j\", \"time\"]`";

pub(crate) struct Person {
    pub name: String,
    pub attributes: Vec<(String, String)>,
}

/// A trace, in a form that does not depend on the order of its rows.
pub(crate) struct Contacts {
    /// In order of name.
    pub people: Vec<Person>,
    /// Ticks from the first row, and two indexes into `people`.
    pub rows: Vec<(Tick, u32, u32)>,
}

/// Seconds, from a number of `unit` or a date that starts with its year.
fn time(cell: &str, table: &Table<'_>, unit: Span) -> Result<Option<f64>, Problem> {
    if let Some(number) = table.number(cell)? {
        return Ok(number.is_finite().then_some(number * unit.0.as_secs_f64()));
    }
    let cell = cell.replace('/', "-");
    // A spreadsheet leaves out the zeros before a month, a day or an hour.
    let unpadded = |error| {
        let forms = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%d %H:%M"].into_iter().filter(|_| cell.find('-') == Some(4));
        { forms }.find_map(|form| DateTime::strptime(form, &cell).ok()).ok_or(error)
    };
    let stamp =
        cell.parse::<Timestamp>().or_else(|_| Offset::UTC.to_timestamp(cell.parse().or_else(unpadded)?));
    Ok(stamp.ok().map(|stamp| stamp.as_duration().as_secs_f64()))
}

/// A reading of the file, and where its contacts begin.
struct Layout<'a> {
    table: Table<'a>,
    columns: Columns,
    /// The title and the header.
    preamble: Vec<Row>,
    /// The heading of the times, if a header or the scenario has picked them out.
    time_heading: Option<String>,
}

impl<'a> Layout<'a> {
    /// Finds the first row that reads as a contact, taking the row above it for the header.
    fn find(table: Table<'a>, keys: &SpaceKeys) -> Option<Self> {
        let mut preamble: Vec<Row> = Vec::new();
        for row in table.sample() {
            let is_header = |above: &&Row| {
                above.cells.len() >= 3 && above.cells.iter().all(|cell| cell.parse::<f64>().is_err())
            };
            let header = preamble
                .last()
                .filter(is_header)
                .filter(|above| !table.is_spaced() || above.cells.len() <= row.cells.len() + 1);
            let headings: Vec<String> = match (&keys.columns, header) {
                (Some(columns), _) => columns.iter().map(|heading| key(heading)).collect(),
                (None, Some(header)) => {
                    let is_marker = table.is_spaced() && ["#", "%"].contains(&header.cell(0));
                    header.cells.iter().skip(is_marker.into()).map(key).collect()
                }
                (None, None) => Vec::new(),
            };
            let columns = Columns::new(&headings, row.cells.len());
            let is_timed = !matches!(time(row.cell(columns.time), &table, keys.time_unit), Ok(None));
            if is_timed
                && !is_comment(&row)
                && columns.people.iter().all(|&column| !row.cell(column).is_empty())
            {
                let is_told = keys.columns.is_some()
                    || time_column(&headings).is_some()
                    || people_columns(&headings).is_some();
                let time_heading = headings.get(columns.time).filter(|_| is_told).cloned();
                return Some(Self { table, columns, preamble, time_heading });
            }
            preamble.push(row);
        }
        None
    }

    fn check_person(&self, row: &Row, column: usize) -> Result<(), Problem> {
        let name = row.cell(column);
        let is_clock =
            || name.len() <= 12 && name.split_once(':').is_some_and(|(hours, _)| hours.parse::<u8>().is_ok());
        let problem = if name.is_empty() || name.contains(char::is_control) || is_missing(name) {
            Problem::new("this row does not name two people").help(LAYOUT)
        } else if is_clock() && name.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte)) {
            Problem::new(format_args!("`{name}` looks like a time, not a person"))
                .help("join it to its date: 2013-06-24T08:00:20")
        } else {
            return Ok(());
        };
        Err(self.table.blame(row, None, problem))
    }

    fn bad_time(&self, row: &Row) -> Problem {
        let problem = Problem::new(format_args!("`{}` is not a time", row.cell(self.columns.time)));
        let help = "write seconds, or a date and time that starts with the year: 2013-06-24 08:00:20";
        self.table.blame(row, Some(self.columns.time), problem.help(help))
    }
}

/// The people of a trace, in the order in which they turn up.
#[derive(Default)]
struct Register {
    numbers: HashMap<String, u32>,
    people: Vec<Person>,
    /// Attributes that changed within one person, and so describe the contact instead.
    unsteady: HashSet<usize>,
}

impl Register {
    fn enter(&mut self, row: &Row, side: usize, columns: &Columns) -> u32 {
        let name = person(row.cell(columns.people[side]));
        let attributes = columns.attributes.iter().map(|(name, pair)| (name, row.cell(pair[side])));
        if let Some(&number) = self.numbers.get(name) {
            let known = attributes.zip(&self.people[number as usize].attributes).enumerate();
            self.unsteady.extend(known.filter(|(_, (now, before))| now.1 != before.1).map(|(at, _)| at));
            return number;
        }
        let attributes = attributes.map(|(name, value)| (name.clone(), value.to_owned())).collect();
        self.numbers.insert(name.to_owned(), self.people.len() as u32);
        self.people.push(Person { name: name.to_owned(), attributes });
        self.people.len() as u32 - 1
    }
}

impl Contacts {
    /// Deals the times out again among the rows, whatever their order in the file.
    pub fn shuffle(&mut self, seed: u64) {
        self.rows.iter_mut().for_each(|row| *row = (row.0, row.1.min(row.2), row.1.max(row.2)));
        self.rows.sort_unstable();
        self.rows.dedup();
        let mut times: Vec<Tick> = self.rows.iter().map(|row| row.0).collect();
        times.shuffle(&mut Rng::seed_from_u64(crate::generated::stream(seed, "shuffle")));
        self.rows.iter_mut().zip(times).for_each(|(row, time)| row.0 = time);
    }

    pub fn read(
        name: &str,
        text: &str,
        keys: &SpaceKeys,
        clock: Clock,
        notes: &mut Vec<String>,
    ) -> Result<Self, Problem> {
        // Spaces separate cells only if nothing else does, or a date in words would be cut up.
        let is_cut = |table: Table<'_>| {
            !table.is_spaced() && usual_width(table.sample().collect::<Vec<_>>().iter()) >= 3
        };
        let is_spaced = !Table::readings(name, text).any(is_cut);
        let readings = Table::readings(name, text).filter(|table| is_spaced || !table.is_spaced());
        let layouts = readings.filter_map(|table| Layout::find(table, keys));
        let layout =
            layouts.min_by_key(|layout| layout.preamble.len()).ok_or_else(|| no_contacts(name, text))?;
        let Layout { table, columns, preamble, .. } = &layout;
        if let (Some(doubt), Some(header)) = (&columns.doubt, preamble.last()) {
            let help =
                "name each column in `space.columns`, using \"time\", \"i\" and \"j\" for those that count";
            return Err(table.blame(header, None, Problem::new(doubt).help(help)));
        }
        if !columns.unused.is_empty() && keys.columns.is_none() {
            let unused = columns.unused.join("`, `");
            notes.push(format!("{name}: no use is made of `{unused}`; each row lasts for `space.interval`"));
        }
        let (mut register, mut rows) = (Register::default(), Vec::new());
        let is_header = |row: &Row| preamble.last().is_some_and(|header| header.cells == row.cells);
        for row in table.rows().skip(preamble.len()).filter(|row| !is_comment(row) && !is_header(row)) {
            let seconds = time(row.cell(columns.time), table, keys.time_unit);
            let seconds = seconds.map_err(|problem| table.blame(&row, Some(columns.time), problem))?;
            let seconds = seconds.ok_or_else(|| layout.bad_time(&row))?;
            columns.people.iter().try_for_each(|&column| layout.check_person(&row, column))?;
            rows.push((seconds, register.enter(&row, 0, columns), register.enter(&row, 1, columns)));
        }
        // A first row with a slip in its time must not pass for a title.
        let names_people =
            |row: &&Row| columns.people.iter().any(|&column| register.numbers.contains_key(row.cell(column)));
        let is_headings = |row: &&Row| {
            let headings: Vec<String> = row.cells.iter().map(key).collect();
            time_column(&headings).and(people_columns(&headings)).is_some()
        };
        let above = || preamble.iter().filter(|row| !is_comment(row));
        let under_header = above().skip_while(|row| !is_headings(row)).find(|row| !is_headings(row));
        if let Some(row) = above().filter(|row| row.cells.len() >= 3).find(names_people).or(under_header) {
            columns.people.iter().try_for_each(|&column| layout.check_person(row, column))?;
            return Err(layout.bad_time(row));
        }
        let is_counted = |row: Row| matches!(table.number(row.cell(columns.time)), Ok(Some(_)));
        if keys.time_unit.0 == Duration::from_secs(1)
            && table.rows().nth(preamble.len()).is_some_and(is_counted)
            && let Some((unit, span)) = other_unit(layout.time_heading.as_deref().unwrap_or_default(), &rows)
        {
            let problem = Problem::new(format_args!("these times seem to be in {unit}"));
            return Err(table.refuse(problem.help(format_args!("set `space.time_unit = \"{span}\"`, or count them in seconds from 0 under the heading `seconds`"))));
        }
        if layout.time_heading.is_none() && has_time_last(&rows, &register) {
            return Err(table.refuse(Problem::new("the time seems to be in the third column").help(LAYOUT)));
        }
        for (_, (attribute, _)) in
            columns.attributes.iter().enumerate().filter(|(at, _)| register.unsteady.contains(at))
        {
            notes.push(format!(
                "{name}: a pair of extra columns changes within one person, so it is no trait"
            ));
            register
                .people
                .iter_mut()
                .for_each(|person| person.attributes.retain(|(name, _)| name != attribute));
        }
        Self::order(register.people, &rows, clock).map_err(|problem| table.refuse(problem))
    }

    fn order(people: Vec<Person>, rows: &[(f64, u32, u32)], clock: Clock) -> Result<Self, Problem> {
        let mut stamps: Vec<f64> = rows.iter().map(|row| row.0).collect();
        stamps.sort_unstable_by(f64::total_cmp);
        stamps.dedup();
        let tick = |seconds: f64| Tick(((seconds - stamps[0]) / clock.tick_seconds()).round() as u32);
        if stamps.last().is_some_and(|&last| tick(last) > Tick::LAST) {
            let problem =
                Problem::new(format_args!("this trace is longer than {}", Span(clock.time(Tick::LAST))));
            return Err(problem
                .help("if its times are not in seconds, set `space.time_unit`; or else lengthen `tick`"));
        }
        // News passes one hop in a tick, so two stamps in one tick would lose the paths through both.
        if let Some(close) = stamps.windows(2).find(|pair| tick(pair[0]) == tick(pair[1])) {
            let problem =
                Problem::new(format_args!("the times {} and {} fall in one tick", close[0], close[1]));
            return Err(
                problem.help("if they are not seconds, set `space.time_unit`; or else shorten `tick`")
            );
        }
        let mut people: Vec<(usize, Person)> = people.into_iter().enumerate().collect();
        people.sort_unstable_by(|a, b| by_name(&a.1.name, &b.1.name));
        let mut places = vec![0; people.len()];
        people.iter().enumerate().for_each(|(place, &(number, _))| places[number] = place as u32);
        let rows = rows
            .iter()
            .map(|&(seconds, a, b)| (tick(seconds), places[a as usize], places[b as usize]))
            .collect();
        Ok(Self { people: people.into_iter().map(|(_, person)| person).collect(), rows })
    }
}

/// The unit, if it is not the second, that a heading names or that the numbers betray.
fn other_unit(heading: &str, rows: &[(f64, u32, u32)]) -> Option<(&'static str, &'static str)> {
    let all = |is_so: fn(f64) -> bool| rows.iter().all(|row| is_so(row.0));
    let is_fine = |row: &(f64, u32, u32)| (row.0 * 1e3 - (row.0 * 1e3).round()).abs() > 1e-3;
    match heading
        .rsplit('_')
        .find(|word| !word.is_empty())
        .map(|word| word.trim_matches(['(', ')', '[', ']']))
    {
        Some("s" | "sec" | "seconds") => None,
        Some("ms" | "millis" | "milliseconds") => Some(("milliseconds", "1ms")),
        Some("min" | "mins" | "minute" | "minutes") => Some(("minutes", "1m")),
        Some("hour" | "hours") => Some(("hours", "1h")),
        Some("day" | "days") => Some(("days", "1d")),
        // Counted from 1970, these would be seconds of the year 5000 or later.
        _ if all(|time| (1e11..1e14).contains(&time)) => Some(("milliseconds", "1ms")),
        _ if all(|time| (30_000.0..60_000.0).contains(&time)) && rows.iter().any(is_fine) => {
            Some(("days, as a spreadsheet counts dates", "1d"))
        }
        _ => None,
    }
}

/// Whether the first two columns share their values while the last two share almost none.
fn has_time_last(rows: &[(f64, u32, u32)], register: &Register) -> bool {
    let seconds: HashSet<u32> = rows.iter().map(|row| row.1).collect();
    let thirds: HashSet<u32> = rows.iter().map(|row| row.2).collect();
    let firsts: HashSet<u64> = rows.iter().map(|row| row.0.to_bits()).collect();
    let number = |person: &u32| register.people[*person as usize].name.parse::<f64>().ok();
    let also_first =
        seconds.iter().filter_map(number).filter(|number| firsts.contains(&number.to_bits())).count();
    let is_numeric = thirds.iter().all(|third| number(third).is_some());
    let highest = seconds.iter().filter_map(number).fold(f64::MIN, f64::max);
    let is_telling =
        rows.len() >= 20 || (rows.len() >= 3 && thirds.iter().all(|third| number(third) > Some(highest)));
    is_numeric
        && is_telling
        && 2 * also_first > seconds.len()
        && 10 * seconds.intersection(&thirds).count() < thirds.len()
}

/// Why no reading found a contact.
fn no_contacts(name: &str, text: &str) -> Problem {
    let rows = Table::readings(name, text)
        .filter_map(|table| Some((table, table.sample().filter(|row| row.cells.len() >= 3).last()?)));
    match rows.into_iter().find(|(_, row)| row.cell(0).starts_with(|c: char| c.is_ascii_digit())) {
        Some((table, row)) => {
            Layout { table, columns: Columns::new(&[], 3), preamble: Vec::new(), time_heading: None }
                .bad_time(&row)
        }
        None => Problem::new("no row of this file reads as a contact").from(name).help(LAYOUT),
    }
}
