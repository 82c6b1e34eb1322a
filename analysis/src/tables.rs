//! The tables of a run, as CSV.

use std::fmt::{Display, Write as _};
use std::fs::File;
use std::io;

use townsfolk_agents::{Outcome, Telling};
use townsfolk_runtime::Row;
use townsfolk_scenario::Town;

pub(crate) struct Sheet {
    out: csv::Writer<File>,
    cell: String,
}

impl Sheet {
    pub fn new(file: File) -> Self {
        Self {
            out: csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(file),
            cell: String::new(),
        }
    }

    /// A cell that a spreadsheet would take for a formula gets a leading apostrophe.
    fn cell(&mut self, value: impl Display) -> io::Result<()> {
        self.cell.clear();
        write!(self.cell, "{value}").map_err(io::Error::other)?;
        if self.cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && self.cell.parse::<f64>().is_err() {
            self.cell.insert(0, '\'');
        }
        Ok(self.out.write_field(&self.cell)?)
    }

    fn maybe(&mut self, value: Option<impl Display>) -> io::Result<()> {
        match value {
            Some(value) => self.cell(value),
            None => self.cell(""),
        }
    }

    fn end_row(&mut self) -> io::Result<()> {
        Ok(self.out.write_record(None::<&str>)?)
    }

    fn header<'a>(&mut self, headings: impl IntoIterator<Item = &'a str>) -> io::Result<()> {
        headings.into_iter().try_for_each(|heading| self.cell(heading))?;
        self.end_row()
    }

    pub fn close(self) -> io::Result<()> {
        self.out.into_inner().map(drop).map_err(|error| error.into_error())
    }

    /// Every agent that the scenario starts with, and its traits.
    pub fn npcs(&mut self, town: &Town) -> io::Result<()> {
        let (fixed, traits) = (["id", "name", "kind"], town.roster.trait_names());
        let heading =
            |name: &&str| if fixed.contains(name) { format!("trait_{name}") } else { (*name).to_owned() };
        let headings: Vec<String> = traits.iter().map(heading).collect();
        self.header(fixed.into_iter().chain(headings.iter().map(String::as_str)))?;
        for (id, kind) in town.roster.agents() {
            self.cell(id)?;
            self.cell(town.roster.name(id))?;
            self.cell(kind)?;
            traits.iter().try_for_each(|name| self.maybe(town.roster.trait_of(id, name)))?;
            self.end_row()?;
        }
        Ok(())
    }

    /// Who told whom what. A witness has no speaker.
    pub fn tellings(&mut self, rows: impl Iterator<Item = Row<Telling>>, town: &Town) -> io::Result<()> {
        self.header([
            "seconds",
            "speaker",
            "listener",
            "fact",
            "outcome",
            "hops",
            "fact_id",
            "conversation",
        ])?;
        for Row { agent, value: telling, .. } in rows {
            self.cell(town.clock.time(telling.told).as_nanos() as f64 / 1e9)?;
            self.maybe(telling.speaker.map(|speaker| town.roster.name(speaker)))?;
            self.cell(town.roster.name(agent))?;
            self.cell(town.story(&telling.story).0)?;
            self.cell(match telling.outcome {
                Outcome::New => "new",
                Outcome::Repeat => "repeat",
                Outcome::Ignored => "ignored",
            })?;
            self.cell(telling.hops)?;
            self.maybe(telling.fact)?;
            self.maybe(telling.conversation)?;
            self.end_row()?;
        }
        Ok(())
    }
}
