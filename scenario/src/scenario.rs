//! Loads a scenario: every check is made here, so that nothing can be refused once a run has begun.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use toml::{Table, Value};
use townsfolk_runtime::{self as runtime, Clock, Length, Plan, Tick};

use crate::document::{Document, Fault, KeyPath, typed};
use crate::include::Layer;
use crate::keys::file::{FORMAT, File, SpreadKeys};
use crate::kinds::{NPC, RUMOR, SPREADER};
use crate::past::Past;
use crate::people::Reader;
use crate::setting::Setting;
use crate::sheets;
use crate::society::{Society, streets};
use crate::{Kinds, NamedEvent, Override, Problem, Source, Span, Town, events, placement, rulebook, schema};

const TICKS: std::ops::RangeInclusive<Duration> = Duration::from_millis(1)..=Duration::from_secs(86_400);

/// The keys that can change while a world runs.
const RELOADED: [&str; 21] = [
    "goal",
    "goals",
    "action",
    "senses",
    "duration",
    "explain",
    "parameters",
    "status",
    "network",
    "relationship",
    "item",
    "deed",
    "exchange",
    "exchanges",
    "norm",
    "trigger",
    "gossip",
    "reputation",
    "hearsay",
    "line",
    "talk",
];

/// A checked scenario, from which any number of identical worlds can be made.
pub struct Scenario {
    town: Arc<Town>,
    kinds: Kinds,
    /// The entries and the kinds' own tables, as they were written.
    written: Table,
    /// Its text is the resolved scenario.
    source: Source,
    end: Tick,
    notes: Vec<String>,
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

    fn check(
        mut source: Source,
        mut written: Table,
        kinds: &Kinds,
        rows: &mut sheets::Rows,
    ) -> Result<Self, Fault> {
        if let Some(format) = written.get("format").filter(|format| format.as_integer() != Some(FORMAT)) {
            return Err(KeyPath::of("format").blame(unknown_format(format)));
        }
        let (schema, mut whole, mut notes) = (kinds.schema(), written.clone(), Vec::new());
        schema::check_keys(&written, &schema)?;
        rows.expand(&mut whole, &schema, &mut source, &mut notes)?;
        let mut file: File = typed(whole, &KeyPath::default())?;
        let clock = clock(&file)?;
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
        file.name.get_or_insert_with(|| source.name.clone());

        let ((events, happenings, society, tags, sources, book, natures, explained), junctions) =
            (Default::default(), streets(&file, &ground)?);
        let mut town = Town {
            clock,
            roster,
            events,
            file,
            ground,
            network,
            junctions,
            society,
            happenings,
            tags,
            sources,
            book,
            natures,
            past: Past::default(),
            explained,
        };
        for profile in town.roster.groups().map(|group| &group.profile) {
            placement::check(profile, &town).map_err(|fault| profile.locate(fault))?;
        }
        town.society = Society::new(&town, ties.as_ref(), &mut notes)?;
        town.past = Past::new(&town)?;
        let mut lexicon = rulebook::declare(&town)?;
        events::schedule(&mut town, &mut lexicon, &mut notes)?;
        let (book, natures) = rulebook::compile(lexicon, &town, &mut notes)?;
        (town.book, town.natures) = (Arc::new(book), natures);
        town.explained = town.find_npcs(town.file.explain.as_ref(), &KeyPath::of("explain"))?;
        if town.happenings.iter().map(|event| event.time).min().is_some_and(|first| first >= end) {
            notes.push(format!("no event happens within the `duration` of {}", Span(clock.time(end))));
        }
        if town.roster.count(SPREADER) > 0 {
            town.sources = crate::kinds::sources(
                town.file.spread.as_ref().unwrap_or(&SpreadKeys::default()),
                &town.roster,
                town.seed(),
            )?;
            town.name_event(NamedEvent { name: RUMOR.into(), text: "the rumor".into() })?;
        }

        source.text = resolve(&town.file, &written);
        let scenario = Self {
            town: Arc::new(town),
            kinds: kinds.clone(),
            written,
            source,
            end,
            notes,
            files: Vec::new(),
        };
        scenario.try_plan()?;
        Ok(scenario)
    }

    /// The scenario with its files, for a checkpoint to carry.
    pub fn store(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.source).expect("text and bytes always serialise")
    }

    /// Loads what [`Scenario::store`] gave.
    pub fn restore(stored: &[u8], kinds: &Kinds) -> Result<Self, Problem> {
        let mut source: Source =
            postcard::from_bytes(stored).map_err(|_| Problem::new("this checkpoint holds no scenario"))?;
        source.origin = "the scenario in the checkpoint".into();
        Self::load(source, &[], kinds)
    }

    /// The same scenario, with these keys set.
    pub fn with(self, overrides: &[Override]) -> Result<Self, Problem> {
        Self::load(self.source, overrides, &self.kinds)
    }

    /// Where a run that has got to `now` should go on to: the end that it was given, or else the
    /// scenario's own.
    pub fn end_after(&self, now: Tick) -> Option<Tick> {
        [self.end].into_iter().chain(self.source.own_end).find(|&end| end > now)
    }

    /// Makes runs end at `end`.
    pub fn end_at(&mut self, end: Tick) {
        self.source.own_end.get_or_insert(self.end);
        let mut resolved: Table = self.source.text.parse().expect("it was written as TOML");
        resolved.insert("duration".into(), Span(self.town.clock.time(end)).to_string().into());
        (self.end, self.source.text) = (end, resolved.to_string());
    }

    /// A plan for a new world.
    pub fn plan(&self) -> Result<Plan, Problem> {
        self.try_plan().map_err(|fault| fault.problem)
    }

    fn try_plan(&self) -> Result<Plan, Fault> {
        let (town, keys) = (&self.town, &self.town.file.space);
        let (space, radius, crowd) =
            (town.ground.space, Length::new(keys.contact_radius.0), keys.crowd.0 as usize);
        let ground = town
            .network
            .clone()
            .map_or(runtime::Ground::Plane { space, radius, crowd }, runtime::Ground::Network);
        let mut plan = Plan::new(town.seed(), town.clock, ground);
        plan.pave(town.junctions.clone());
        town.ground.map.iter().for_each(|map| plan.wall(map.clone()));
        plan.mailbox(town.file.mailbox.0);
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

    /// Checks that a world of `running` can [go on](townsfolk_runtime::World::replan) by this scenario:
    /// that the two differ only in rules, and that what NPCs have stored keeps its meaning.
    pub fn check_replaces(&self, running: &Self) -> Result<(), Problem> {
        let [old, new] =
            [running, self].map(|scenario| scenario.resolved().parse::<Table>().unwrap_or_default());
        let differs = |key: &&String| !RELOADED.contains(&key.as_str()) && old.get(*key) != new.get(*key);
        let checked = match old.keys().chain(new.keys()).find(differs) {
            Some(key) => Err(Problem::new(format_args!("a running world cannot take a change in `{key}`"))
                .help("start the run again")),
            None => rulebook::check_succession(&running.town.book, &self.town.book),
        };
        checked.map_err(|problem| problem.from(&self.source.origin))
    }

    /// What is allowed but may not be meant.
    pub fn notes(&self) -> &[String] {
        &self.notes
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
