//! Loads a scenario: every check is made here, so that nothing can be refused once a run has begun.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use toml::{Table, Value};
use townsfolk_runtime::{self as runtime, Clock, Length, NpcId, Plan, Tick};

use crate::document::{Document, Fault, KeyPath, typed};
use crate::faults::{self, Storms};
use crate::include::Layer;
use crate::keys::file::{FORMAT, File};
use crate::kinds::{NPC, RUMOR, SPREADER};
use crate::past::Past;
use crate::people::Reader;
use crate::setting::Setting;
use crate::sheets;
use crate::society::{Society, streets};
use crate::{
    Arrival, Change, Kinds, Measures, NamedEvent, Override, Problem, Source, Span, Town, events, placement,
    rulebook, schema,
};

const TICKS: std::ops::RangeInclusive<Duration> = Duration::from_millis(1)..=Duration::from_secs(86_400);

/// A checked scenario, from which any number of identical worlds can be made.
#[derive(Clone)]
pub struct Scenario {
    pub(crate) town: Arc<Town>,
    pub(crate) kinds: Kinds,
    /// The entries and the kinds' own tables, as they were written.
    written: Table,
    /// Its text is the resolved scenario.
    pub(crate) source: Source,
    end: Tick,
    /// In order of time.
    pub(crate) changes: Vec<Change>,
    pub(crate) notes: Vec<String>,
    files: Vec<PathBuf>,
}

impl Scenario {
    /// Reads and checks a scenario and every file that it names.
    pub fn load(source: Source, overrides: &[Override], kinds: &Kinds) -> Result<Self, Problem> {
        let (document, table) =
            Document::parse(Layer::new(&source.origin, &source.text, source.path.clone()), overrides)?;
        let mut rows = sheets::Rows::default();
        let checked = Self::check(source, table, kinds, &mut rows);
        Ok(Self { files: document.files(), ..checked.map_err(|fault| document.locate(rows.locate(fault)))? })
    }

    pub(crate) fn check(
        mut source: Source,
        mut written: Table,
        kinds: &Kinds,
        rows: &mut sheets::Rows,
    ) -> Result<Self, Fault> {
        if let Some(format) = written.get("format").filter(|format| format.as_integer() != Some(FORMAT)) {
            return Err(KeyPath::of("format").blame(unknown_format(format)));
        }
        let schema = kinds.schema();
        schema::check_keys(&written, &schema)?;
        let (storms, mut whole, mut notes) = (Storms::lower(&mut written)?, written.clone(), Vec::new());
        rows.expand(&mut whole, &schema, &mut source, &mut notes)?;
        let mut file: File = typed(whole, &KeyPath::default())?;
        let clock = clock(&file)?;
        let planned = std::mem::take(&mut file.change);
        crate::generated::add_blocks(&file, &mut written);
        let people = Reader::new(kinds, file.spread.is_some()).read(&mut written, &mut source, &mut notes)?;
        let Setting { roster, ground, network, natural_end, ties } =
            Setting::new(&mut file, people, clock, &mut source, &mut notes)?;
        let end = file.duration.map_or(natural_end, |duration| duration.tick(clock));
        if end > Tick::LAST {
            let message = format!("a run can last at most {} at this tick", Span(clock.time(Tick::LAST)));
            return Err(KeyPath::of("duration").refuse(message, "shorten the run, or lengthen `tick`"));
        }
        if roster.count(NPC) == 0 {
            file.drop_rules();
        }
        // Where a run stops must not depend on the pieces that it is run in.
        if !file.stop.0.is_empty() {
            file.record.every = Some(file.record.every(clock.time(end), &roster, file.tick));
        }
        file.name.get_or_insert_with(|| source.name.clone());

        let ((events, happenings, society, tags, sources, book, natures, explained), junctions) =
            (Default::default(), streets(&file, &ground)?);
        let mut town = Town {
            clock,
            roster,
            events,
            event_names: Default::default(),
            measures: Measures::default(),
            file,
            ground,
            network,
            junctions,
            society,
            happenings,
            tags,
            sharpest: 0.0,
            sources,
            book,
            natures,
            past: Past::default(),
            asked: Vec::new(),
            explained,
            game: Default::default(),
            faults: Default::default(),
        };
        for profile in town.roster.groups().map(|group| &group.profile) {
            placement::check(profile, &town).map_err(|fault| profile.locate(fault))?;
        }
        town.society = Society::new(&town, ties.as_ref(), &mut notes)?;
        town.past = Past::new(&town)?;
        let mut lexicon = rulebook::declare(&town)?;
        events::schedule(&mut town, &mut lexicon, &mut notes).map_err(|fault| storms.locate(fault))?;
        town.faults = faults::read(&town, end, &mut notes)?;
        if town.roster.count(SPREADER) > 0 {
            town.sources = crate::kinds::sources(&town)?;
            town.name_event(NamedEvent { name: RUMOR.into(), text: "the rumor".into() })?;
        }
        let (book, natures, measures, game) = rulebook::compile(lexicon, &town, &mut notes)?;
        (town.book, town.natures, town.measures, town.game) = (Arc::new(book), natures, measures, game);
        town.asked = town.find_npcs(town.file.explain.as_ref(), &KeyPath::of("explain"))?;
        town.explain([]);
        if town.happenings.iter().map(|event| event.time).min().is_some_and(|first| first >= end) {
            notes.push(format!("no event happens within the `duration` of {}", Span(clock.time(end))));
        }

        source.text = resolve(&town.file, &written);
        let mut scenario = Self {
            town: Arc::new(town),
            kinds: kinds.clone(),
            written,
            source,
            end,
            changes: Vec::new(),
            notes,
            files: Vec::new(),
        };
        scenario.try_plan()?;
        scenario.schedule(planned)?;
        Ok(scenario)
    }

    /// The scenario with its files, for the checkpoint of a world that has had `made` of its changes.
    pub fn store(&self, made: usize) -> Vec<u8> {
        let newcomers = self.after(made).town.roster.newcomers.read();
        postcard::to_stdvec(&(&self.source, made, &newcomers.by_id)).expect("text and bytes always serialise")
    }

    /// Loads what [`Scenario::store`] was given. It reads no file, whatever the bytes name, since they may be a stranger's.
    pub fn restore(stored: &[u8], kinds: &Kinds) -> Result<(Self, usize), Problem> {
        let forged = || Problem::new("this checkpoint holds no scenario");
        let (mut source, made, newcomers): (Source, usize, BTreeMap<NpcId, Arrival>) =
            postcard::from_bytes(stored).map_err(|_| forged())?;
        if source.text.parse::<Table>().is_ok_and(|table| table.contains_key("include")) {
            return Err(forged());
        }
        (source.origin, source.is_sealed) = ("the scenario in the checkpoint".into(), true);
        let scenario = Self::load(source, &[], kinds)?;
        let (made, town) =
            (made.min(scenario.changes.len()), &scenario.after(made.min(scenario.changes.len())).town);
        for (id, arrival) in newcomers {
            if arrival.model.is_some_and(|model| !town.roster.has(model))
                || town.kind_of(&arrival)? != id.kind()
            {
                return Err(forged());
            }
            town.expect(id, arrival);
        }
        Ok((scenario, made))
    }

    /// The same scenario, with these keys set.
    pub fn with(self, overrides: &[Override]) -> Result<Self, Problem> {
        let changed = Self::load(self.source.clone(), overrides, &self.kinds)?;
        for made in 0..=self.changes.len().min(changed.changes.len()) {
            changed.after(made).town.remember(&self.after(made).town);
        }
        Ok(changed)
    }

    /// The same scenario, with these conditions beside those of its `invariant`.
    pub fn with_invariants(self, conditions: &[String]) -> Result<Self, Problem> {
        let own = self.town.file.invariant.0.iter().map(|clause| (&clause.words, &clause.text));
        let all: Table = own
            .chain(conditions.iter().zip(conditions))
            .map(|(words, text)| (words.clone(), text.as_str().into()))
            .collect();
        if conditions.is_empty() {
            Ok(self)
        } else {
            self.with(&[Override::new("invariant", all).from("--invariant".into())])
        }
    }

    /// Where a run that has got to `now` should go on to: the end that it was given, or else the
    /// scenario's own.
    pub fn end_after(&self, now: Tick) -> Option<Tick> {
        [self.end].into_iter().chain(self.source.own_end).find(|&end| end > now)
    }

    /// Makes runs end `length` after the tick `from`.
    pub fn run_on(&mut self, from: Tick, length: Span) -> Result<(), Problem> {
        let (clock, end) = (self.town.clock, from.after(length.tick(self.town.clock).0));
        if end > Tick::LAST {
            let problem = Problem::new(format_args!(
                "a run can last at most {} at this tick",
                Span(clock.time(Tick::LAST))
            ));
            return Err(problem.from(format_args!("--for {length}")).help("ask for less"));
        }
        self.end_at(end);
        Ok(())
    }

    /// Makes runs end at `end`.
    pub fn end_at(&mut self, end: Tick) {
        self.source.own_end.get_or_insert(self.end);
        let mut resolved = self.table();
        resolved.insert("duration".into(), Span(self.town.clock.time(end)).to_string().into());
        (self.end, self.source.text) = (end, resolved.to_string());
    }

    /// The [resolved](Self::resolved) keys.
    pub(crate) fn table(&self) -> Table {
        self.source.text.parse().expect("it was written as TOML")
    }

    /// A plan for a new world. Its [changes](Self::changes) are left to whoever runs it.
    pub fn plan(&self) -> Result<Plan, Problem> {
        self.try_plan().map_err(|fault| fault.problem)
    }

    fn try_plan(&self) -> Result<Plan, Fault> {
        let (town, keys) = (&self.town, &self.town.file.space);
        let (space, radius, crowd) =
            (town.ground.space, Length::new(keys.contact_radius.0), crate::kinds::crowd(town));
        let ground = town
            .network
            .clone()
            .map_or(runtime::Ground::Plane { space, radius, crowd }, runtime::Ground::Network);
        let mut plan = Plan::new(town.seed(), town.clock, ground);
        plan.pave(town.junctions.clone());
        town.ground.map.iter().for_each(|map| plan.wall(map.clone()));
        plan.mailbox(town.file.mailbox.0);
        plan.inflict(town.faults.clone());
        if town.file.checks.enabled {
            plan.check();
        }
        self.kinds.install(&mut plan, town, &self.written)?;
        Ok(plan)
    }

    /// What its runs are called.
    pub fn name(&self) -> &str {
        self.town.file.name.as_deref().unwrap_or_default()
    }

    /// Its people, events and ground.
    pub fn town(&self) -> &Arc<Town> {
        &self.town
    }

    /// The last tick of a run.
    pub fn end(&self) -> Tick {
        self.end
    }

    /// The scenario as TOML with the overrides applied, the rules' defaults filled in and paths
    /// made absolute. Running it repeats the run.
    pub fn resolved(&self) -> &str {
        &self.source.text
    }

    /// Its own file and those that it includes.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The SHA-256 of each file of data that it names, by path.
    pub fn inputs(&self) -> BTreeMap<String, String> {
        self.source.hashes()
    }

    /// The SHA-256 of the [resolved](Self::resolved) text.
    pub fn hash(&self) -> String {
        self.source.hash()
    }

    /// What is allowed but may not be meant.
    pub fn notes(&self) -> Vec<String> {
        let late = self.changes.iter().find(|change| change.after >= self.end).map(|change| {
            format!(
                "the change at {} comes too late for any figure of the series",
                Span(self.town.clock.time(change.after))
            )
        });
        self.notes.iter().cloned().chain(late).collect()
    }

    /// The bytes that the agents' own types take, before anything that they or a host allocate.
    pub fn agent_bytes(&self) -> u64 {
        let bytes = |kind| self.kinds.get(kind).bytes as u64;
        self.town.roster.groups().map(|group| u64::from(group.count) * bytes(group.profile.kind)).sum()
    }
}

pub(crate) fn unknown_format(format: &Value) -> Problem {
    let help = format!("this release reads `format = {FORMAT}`; a later format needs a later release");
    Problem::new(format_args!("unknown format {format}")).help(help)
}

fn clock(file: &File) -> Result<Clock, Fault> {
    if !TICKS.contains(&file.tick.0) {
        return Err(
            KeyPath::of("tick").refuse(format_args!("a tick cannot be {}", file.tick), "write 1ms to 1 day")
        );
    }
    let clock = Clock::new(file.tick.0);
    let positive = [
        ("memory.fade", file.memory.fade),
        ("ties.fade", file.ties.fade),
        ("ties.grudge_fade", file.ties.grudge_fade),
        ("day_length", Some(file.day_length)),
        ("hangouts.mingle", Some(file.hangouts.mingle)),
        ("space.time_unit", Some(file.space.time_unit)),
        ("space.interval", Some(file.space.interval)),
        ("checks.every", file.checks.every),
        ("record.every", file.record.every),
        ("record.ties_every", file.record.ties_every),
        ("record.zones_every", file.record.zones_every),
        ("spread.lasts", file.spread.as_ref().and_then(|keys| keys.lasts)),
    ];
    if let Some((key, _)) = positive.into_iter().find(|(_, span)| span.is_some_and(|span| span.0.is_zero())) {
        return Err(KeyPath::of(key).refuse(format_args!("`{key}` cannot be 0"), "write a time above 0"));
    }
    if file.senses.daylight.0[0] >= file.senses.daylight.0[1] {
        return Err(KeyPath::of("senses.daylight")
            .refuse("the sun would set before it rose", "write the earlier first"));
    }
    if file.talk.again != Span::NEVER && file.talk.again.tick(clock).0 > u16::MAX.into() {
        let help = format!("write at most {}, or \"never\"", Span(clock.time(Tick(u16::MAX.into()))));
        return Err(KeyPath::of("talk.again").refuse("this is too long at this tick", help));
    }
    Ok(clock)
}

fn resolve(file: &File, written: &Table) -> String {
    let mut resolved = Table::try_from(file).expect("the keys were read from TOML");
    for (key, value) in written {
        resolved.entry(key).or_insert_with(|| Value::clone(value));
    }
    resolved.to_string()
}
