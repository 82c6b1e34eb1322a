//! Where two runs first differ, and how to find that in their records alone.

use std::fmt::{self, Display, Formatter};
use std::hash::BuildHasher;

use serde::Serialize;
use serde_json::{Map, Value};
use townsfolk_scenario::Problem;

use crate::Folder;
use crate::table::Layout;
use crate::words::{clock, printable};

/// The tables whose rows come in order of time, each with the column of the agent that recorded the row.
const LOGS: [(&str, &str); 4] =
    [("tellings", "listener"), ("conversations", "proposer"), ("exchanges", "receiver"), ("actions", "npc")];
/// The most characters of a value that are printed.
const SHOWN: usize = 300;

/// The first thing in which two runs differ.
#[derive(Clone, Debug, Serialize)]
pub struct Discrepancy {
    /// The tick after which they do.
    pub tick: u32,
    /// Its simulated time.
    pub seconds: f64,
    /// The name of the agent.
    pub npc: String,
    /// What of it differs, in words.
    pub part: String,
    /// Which field of that, if it can be told.
    pub field: String,
    /// Its value in each run, which is null where it is missing.
    pub values: [Value; 2],
}

impl Display for Discrepancy {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { tick, seconds, npc, part, field, values } = self;
        let field = if field.is_empty() { String::new() } else { format!(", at {}", printable(field)) };
        writeln!(
            f,
            "They first differ at tick {tick} ({}), about {}: in {part}{field}.",
            clock(*seconds),
            printable(npc)
        )?;
        ["first", "second"].iter().zip(values).try_for_each(|(side, value)| {
            let text = if value.is_null() { "none".into() } else { printable(&value.to_string()) };
            writeln!(f, "  {side:7} {text:.SHOWN$}{}", if text.chars().count() > SHOWN { "…" } else { "" })
        })
    }
}

type Cells = Map<String, Value>;

impl Folder {
    /// Shows `each` the rows of a log from one simulated time up to another.
    fn rows(
        &self,
        table: &'static str,
        [from, to]: [f64; 2],
        mut each: impl FnMut(f64, &mut dyn Iterator<Item = (&str, Option<String>)>),
    ) -> Result<(), Problem> {
        self.scan(&Layout(table, &[]), &[], |batch| {
            let (seconds, mut columns) = (batch.numbers("seconds"), batch.as_text(0).collect::<Vec<_>>());
            for time in seconds {
                let cells: Vec<_> =
                    columns.iter_mut().map(|(name, cells)| (*name, cells.next().flatten())).collect();
                // A conversation that was under way at a resume has no beginning in that record.
                let mut cells = cells.into_iter().filter(|cell| cell.0 != "began");
                time.filter(|&time| from < time && time <= to)
                    .into_iter()
                    .for_each(|time| each(time, &mut cells));
            }
        })
    }

    /// The first row in which this record's logs differ from `other`'s, in the time that both cover.
    pub fn first_discrepancy(&self, other: &Self, tick_seconds: f64) -> Result<Option<Discrepancy>, Problem> {
        let (own, theirs, hasher) = (&self.manifest, &other.manifest, foldhash::fast::FixedState::default());
        let from = Some(own.from_seconds.max(theirs.from_seconds)).filter(|&from| from > 0.0).unwrap_or(-1.0);
        let (span, mut found) = ([from, own.to_seconds.min(theirs.to_seconds)], Vec::new());
        for (table, who) in LOGS {
            let hashes = |folder: &Self| {
                let mut hashes = Vec::new();
                folder
                    .rows(table, span, |_, cells| hashes.push(hasher.hash_one(cells.collect::<Vec<_>>())))
                    .map(|()| hashes)
            };
            let (own, theirs) = (hashes(self)?, hashes(other)?);
            let Some(at) = (0..own.len().max(theirs.len())).find(|&at| own.get(at) != theirs.get(at)) else {
                continue;
            };
            let row = |folder: &Self| {
                let (mut places, mut row) = (0.., None::<(f64, Cells)>);
                folder
                    .rows(table, span, |time, cells| {
                        if places.next() == Some(at) {
                            row = Some((
                                time,
                                cells
                                    .filter_map(|(name, cell)| Some((name.to_owned(), cell?.into())))
                                    .collect(),
                            ));
                        }
                    })
                    .map(|()| row)
            };
            let rows = [row(self)?, row(other)?];
            let Some((seconds, first)) = rows.iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0)).cloned()
            else {
                continue;
            };
            found.push(Discrepancy {
                tick: (seconds / tick_seconds).round() as u32,
                seconds,
                npc: first.get(who).and_then(Value::as_str).unwrap_or_default().into(),
                part: format!("a row of the table `{table}`"),
                field: String::new(),
                values: rows
                    .map(|row| row.filter(|row| row.0 == seconds).map_or(Value::Null, |row| row.1.into())),
            });
        }
        Ok(found.into_iter().min_by_key(|discrepancy| discrepancy.tick))
    }
}
