//! The tables of a run, as CSV.

use std::fmt::{Display, Write as _};
use std::io;

use townsfolk_agents::{Exchanged, Outcome, Remark, Story, Telling, Verdict};
use townsfolk_runtime::{Row, Tick};
use townsfolk_scenario::Town;

pub(crate) struct Sheet<W: io::Write> {
    out: csv::Writer<W>,
    cell: String,
}

impl<W: io::Write> Sheet<W> {
    pub fn new(out: W) -> Self {
        Self { out: csv::Writer::from_writer(out), cell: String::new() }
    }

    /// A cell that a spreadsheet would take for a formula gets a leading apostrophe.
    pub fn cell(&mut self, value: impl Display) -> io::Result<()> {
        self.cell.clear();
        write!(self.cell, "{value}").map_err(io::Error::other)?;
        if self.cell.starts_with(['=', '+', '-', '@', '\t', '\r']) && self.cell.parse::<f64>().is_err() {
            self.cell.insert(0, '\'');
        }
        Ok(self.out.write_field(&self.cell)?)
    }

    pub fn maybe(&mut self, value: Option<impl Display>) -> io::Result<()> {
        match value {
            Some(value) => self.cell(value),
            None => self.cell(""),
        }
    }

    pub fn end_row(&mut self) -> io::Result<()> {
        Ok(self.out.write_record(None::<&str>)?)
    }

    pub fn header<'a>(&mut self, headings: impl IntoIterator<Item = &'a str>) -> io::Result<()> {
        headings.into_iter().try_for_each(|heading| self.cell(heading))?;
        self.end_row()
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    pub fn seconds(&mut self, tick: Tick, town: &Town) -> io::Result<()> {
        self.cell(town.clock.time(tick).as_nanos() as f64 / 1e9)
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
        self.flush()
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
            "witness",
            "basis",
            "version_of",
            "account",
        ])?;
        for Row { agent, value: telling, .. } in rows {
            self.seconds(telling.told, town)?;
            self.maybe(telling.speaker.map(|speaker| town.roster.name(speaker)))?;
            self.cell(town.roster.name(agent))?;
            self.cell(town.story_name(&telling.story))?;
            self.cell(match telling.outcome {
                Outcome::New => "new",
                Outcome::Repeat => "repeat",
                Outcome::Ignored => "ignored",
                Outcome::Doubted => "doubted",
            })?;
            self.cell(telling.hops)?;
            self.maybe(telling.fact)?;
            self.maybe(telling.conversation)?;
            self.maybe(telling.witness.map(|witness| town.roster.name(witness)))?;
            self.cell(telling.origin.basis.name())?;
            self.maybe(telling.origin.parent)?;
            self.maybe(telling.story.deed().map(|_| town.story_text(&telling.story)))?;
            self.end_row()?;
        }
        self.flush()
    }

    /// Every exchange, as it really went.
    pub fn exchanges(&mut self, rows: impl Iterator<Item = Row<Exchanged>>, town: &Town) -> io::Result<()> {
        self.header([
            "seconds",
            "exchange",
            "initiator",
            "receiver",
            "third",
            "item",
            "outcome",
            "response",
            "fact_id",
            "conversation",
        ])?;
        for Row { tick, value: Exchanged { deed, response, fact, conversation }, .. } in rows {
            self.seconds(tick, town)?;
            self.cell(town.story_name(&Story::Deed(deed)))?;
            let people = [deed.subject.who, deed.object.who, deed.third];
            people
                .into_iter()
                .try_for_each(|person| self.maybe(person.map(|person| town.roster.name(person))))?;
            self.cell(town.item_name(deed.thing))?;
            self.maybe(deed.verdict.map(Verdict::name))?;
            self.cell(response)?;
            self.cell(fact)?;
            self.maybe(conversation)?;
            self.end_row()?;
        }
        self.flush()
    }

    /// Every line that was spoken, with the ids that a game needs to translate or voice it.
    pub fn lines(&mut self, rows: impl Iterator<Item = Row<Remark>>, town: &Town) -> io::Result<()> {
        self.header(["seconds", "conversation", "speaker", "listener", "line", "about", "person", "text"])?;
        for row in rows {
            let (remark, spoken) = (&row.value, town.speak(&row));
            self.seconds(row.tick, town)?;
            self.cell(remark.conversation)?;
            self.cell(town.roster.name(row.agent))?;
            self.cell(town.roster.name(remark.listener))?;
            self.cell(spoken.line)?;
            self.maybe(remark.story.as_ref().map(|story| town.story_name(story)))?;
            self.maybe(remark.person.map(|person| town.roster.name(person)))?;
            self.cell(spoken.text)?;
            self.end_row()?;
        }
        self.flush()
    }
}
