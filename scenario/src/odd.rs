//! A scenario described by the ODD protocol (Grimm et al. 2006, 2020), as journals ask for a model.

use std::fmt::{self, Formatter};

use toml::{Table, Value};
use townsfolk_runtime::Network;

use crate::document::RULES;
use crate::keys::baselines::Model;
use crate::kinds::{NPC, SPREADER};
use crate::society::Mechanism;
use crate::{Scenario, Span};

/// The tables of parameters that only NPCs go by.
const OF_NPCS: [&str; 11] = [
    "memory",
    "talk",
    "news",
    "ties",
    "topics",
    "hangouts",
    "exchanges",
    "reputation",
    "hearsay",
    "senses",
    "goals",
];

/// Users' text as Markdown's code, in which nothing is markup, on one line of a table.
fn code(text: impl fmt::Display) -> String {
    format!("`{}`", text.to_string().replace(char::is_control, " ").replace('`', "'").replace('|', "¦"))
}

fn list<T: fmt::Display>(all: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 60;
    let all: Vec<String> = all.into_iter().map(code).collect();
    match all.len() {
        0 => "none".into(),
        1..=MOST => all.join(", "),
        count => format!("{} and {} more", all[..MOST].join(", "), count - MOST),
    }
}

impl Scenario {
    /// Its active mechanisms and their parameters in the ODD form, as Markdown.
    pub fn odd(&self) -> String {
        let table = self.table();
        fmt::from_fn(|f| {
            self.overview(f)?;
            self.concepts(f)?;
            self.details(f, &table)?;
            self.submodels(f, &table)
        })
        .to_string()
    }

    fn has_npcs(&self) -> bool {
        self.town().roster.count(NPC) > 0
    }

    /// Each mechanism, with whether it is on and has something to work on.
    fn mechanisms(&self) -> impl Iterator<Item = (Mechanism, &'static str, &'static str, bool)> {
        let (town, book) = (self.town(), self.town().rulebook());
        Mechanism::ALL.into_iter().map(move |(mechanism, key, does)| {
            let has_work = match mechanism {
                Mechanism::Exchanges => !book.exchanges.is_empty(),
                Mechanism::Reputation | Mechanism::Corrections | Mechanism::Distortion => {
                    !book.verbs.is_empty()
                }
                Mechanism::Hangouts => town.space().is_some(),
                Mechanism::SeekFriends => town.tie_rules().seeking > 0.0,
                _ => true,
            };
            (mechanism, key, does, self.has_npcs() && has_work && town.file.has(mechanism))
        })
    }

    fn overview(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (town, version) = (self.town(), env!("CARGO_PKG_VERSION"));
        writeln!(f, "# ODD description of {}\n", code(self.name()))?;
        writeln!(
            f,
            "Written by townsfolk {version} from the scenario, by the ODD protocol of Grimm et al. (2020).\n"
        )?;
        writeln!(f, "## 1. Purpose and patterns\n")?;
        writeln!(
            f,
            "The model shows how news, ties and communities arise from encounters between individuals."
        )?;
        writeln!(
            f,
            "*To be completed by the author: the question of this study, and the patterns that it must reproduce.*\n"
        )?;
        writeln!(f, "## 2. Entities, state variables and scales\n")?;
        for (kind, count) in town.roster.kinds() {
            let state = match kind {
                "npc" => {
                    "beliefs (each with its freshness, source and support), interests, opinions, ties and a conversation"
                }
                "spreader" => {
                    "whether it has the rumor, whether it still tells it, and its hops from a source"
                }
                _ => "the state of its kind",
            };
            writeln!(f, "- {count} agents of kind {}. Each holds {state}.", code(kind))?;
        }
        writeln!(f, "- Traits: {}.", list(town.roster.trait_names()))?;
        match (town.space(), town.network()) {
            (Some(space), _) => {
                let ([width, height], radius) =
                    (space.size().map(|side| side as f32), town.file.space.contact_radius.0);
                let form = if space.wraps() {
                    "a torus"
                } else if town.map().is_some() {
                    "with walls"
                } else {
                    "bounded"
                };
                writeln!(
                    f,
                    "- Space is continuous, {width} by {height} units, {form}. Each agent has a position and a gait."
                )?;
                writeln!(f, "- Agents within {radius} units of each other are in contact.")?;
            }
            (_, Some(Network::Trace(_))) => {
                writeln!(f, "- There is no space. Contacts replay a recorded trace.")?
            }
            (_, Some(Network::Mixture(_))) => {
                writeln!(f, "- There is no space. Contacts are drawn at random at each tick.")?
            }
            _ => writeln!(f, "- There is no space. Contacts are the edges of a fixed graph.")?,
        }
        writeln!(
            f,
            "- A tick is {}, and a run lasts {}.\n",
            town.file.tick,
            Span(town.clock.time(self.end()))
        )?;
        writeln!(f, "## 3. Process overview and scheduling\n")?;
        writeln!(
            f,
            "On the lockstep host, each tick first moves every body, and then finds the contacts. Each agent then takes"
        )?;
        writeln!(
            f,
            "its letters, its timers, and what it senses, in that order. Letters are taken in a seeded random order of"
        )?;
        writeln!(
            f,
            "senders, and take one tick. Updating is synchronous: no agent sees what another did in the same tick.\n"
        )
    }

    fn concepts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Mechanism as M;
        let (town, measures) = (self.town(), &self.town().measures);
        let active = |wanted: &[Mechanism]| {
            let on = self.mechanisms().filter(|one| one.3 && wanted.contains(&one.0));
            let does = on.map(|one| one.2).collect::<Vec<_>>().join("; ");
            if does.is_empty() {
                "None.".into()
            } else {
                format!("{}{}.", does[..1].to_uppercase(), &does[1..])
            }
        };
        let either = |npcs: &str, spreaders: &str| if self.has_npcs() { npcs } else { spreaders }.to_owned();
        let concepts = [
            (
                "Basic principles",
                either(
                    "Agents have private state, and affect one another only by messages.",
                    "Contagion by contact.",
                ),
            ),
            (
                "Emergence",
                either(
                    "The reach of each fact, the network of ties, and its communities.",
                    "The reach of the rumor.",
                ),
            ),
            ("Adaptation", active(&[M::Observation, M::Refusal, M::SeekFriends, M::Exchanges, M::Alarms])),
            (
                "Objectives",
                format!(
                    "Goals, chosen by their urge: {}.",
                    list(town.rulebook().conduct.goals.iter().map(|goal| &goal.name))
                ),
            ),
            ("Learning", active(&[M::LongTerm, M::Ties, M::Impressions, M::Adoption, M::Reputation])),
            ("Prediction", "None.".into()),
            (
                "Sensing",
                either(
                    "An agent senses the position and visible traits of its contacts, and events within range.",
                    "Its contacts.",
                ),
            ),
            (
                "Interaction",
                either(
                    "Conversations, which are proposed, accepted or declined, and go by turns.",
                    "One-way tellings.",
                ),
            ),
            (
                "Stochasticity",
                format!(
                    "Every chance is a function of the seed, {}. A lockstep run repeats exactly.",
                    town.seed()
                ),
            ),
            ("Collectives", active(&[M::Groups, M::Hangouts, M::Introductions])),
            (
                "Observation",
                format!(
                    "The series is sampled every {} ticks: {}.",
                    town.sampling(self.end().0),
                    list(&measures.names)
                ),
            ),
        ];
        writeln!(f, "## 4. Design concepts\n")?;
        concepts.iter().try_for_each(|(concept, text)| writeln!(f, "- **{concept}.** {text}"))
    }

    fn details(&self, f: &mut Formatter<'_>, table: &Table) -> fmt::Result {
        let entries = |key: &str| table.get(key).and_then(Value::as_array).into_iter().flatten();
        writeln!(f, "\n## 5. Initialization\n")?;
        writeln!(f, "- Named agents: {}.", list(entries("npc").filter_map(|npc| npc.get("name")?.as_str())))?;
        entries("population")
            .try_for_each(|population| writeln!(f, "- A population: {}", code(population)))?;
        table
            .get("npcs")
            .into_iter()
            .try_for_each(|npcs| writeln!(f, "- The populations are scaled to {npcs} agents in all."))?;
        table.get("past").filter(|_| self.has_npcs()).into_iter().try_for_each(|past| {
            writeln!(f, "- Generated NPCs bring ties and memories from before the run: {}", code(past))
        })?;
        entries("event").take(60).try_for_each(|event| writeln!(f, "- An event: {}", code(event)))?;
        for (words, key) in [("Faults of letters", "faults"), ("Faults of agents", "fault")] {
            let faults = &self.town().faults;
            let is_on = !faults.strikes.is_empty()
                || faults.delay > 0
                || faults.loss + faults.duplicate + faults.reorder > 0.0;
            table
                .get(key)
                .filter(|_| is_on)
                .into_iter()
                .try_for_each(|keys| writeln!(f, "- {words}: {}", code(keys)))?;
        }
        for change in self.changes() {
            writeln!(
                f,
                "- A change at {}: {}",
                Span(self.town().clock.time(change.after)),
                code(&change.words)
            )?;
        }
        table
            .get("stop")
            .into_iter()
            .try_for_each(|stop| writeln!(f, "- A run ends early on {}.", code(stop)))?;
        writeln!(f, "\n## 6. Input data\n\n| Input | SHA-256 |\n|---|---|")?;
        writeln!(f, "| the resolved scenario | `{}` |", self.hash())?;
        self.inputs().iter().try_for_each(|(path, hash)| {
            // This page is made to be published, and the folders are no reader's business.
            writeln!(
                f,
                "| {} | `{hash}` |",
                code(std::path::Path::new(path).file_name().unwrap_or_default().display())
            )
        })
    }

    fn submodels(&self, f: &mut Formatter<'_>, table: &Table) -> fmt::Result {
        let town = self.town();
        writeln!(f, "\n## 7. Submodels\n")?;
        if town.roster.count(SPREADER) > 0 {
            let does = match town.file.spread.as_ref().and_then(|keys| keys.model).unwrap_or(Model::Si) {
                Model::Si => "One who has the rumor tells each contact by `chance`, for ever",
                Model::Sir => {
                    "One who has the rumor tells each contact by `chance`, and recovers after a geometric time"
                }
                Model::MakiThompson => {
                    "One who has the rumor tells a contact, and stops on finding that they knew it"
                }
                Model::Threshold => {
                    "An agent takes up the rumor once the share `threshold` of its contacts have it"
                }
            };
            writeln!(f, "- `spread`: {does}.")?;
        }
        self.mechanisms()
            .filter(|one| one.3)
            .try_for_each(|(_, key, does, _)| writeln!(f, "- `{key}`: {does}."))?;
        if self.has_npcs() {
            writeln!(
                f,
                "- Off, or with nothing to work on: {}.",
                list(self.mechanisms().filter(|one| !one.3).map(|one| one.1))
            )?;
            for (key, rules) in RULES.iter().filter_map(|&key| Some((key, table.get(key)?.as_table()?))) {
                writeln!(
                    f,
                    "- Under `{key}` the resolved scenario has the rules of {}.",
                    list(rules.keys())
                )?;
            }
        }
        let schema = self.kinds.schema();
        writeln!(f, "\n| Parameter | Value | Meaning |\n|---|---|---|")?;
        for name in
            ["space", "graph", "spread"].into_iter().chain(OF_NPCS.into_iter().filter(|_| self.has_npcs()))
        {
            for (key, value) in
                table.get(name).and_then(Value::as_table).into_iter().flatten().filter(|key| key.0 != "grid")
            {
                let meaning =
                    schema["properties"][name]["properties"][key]["description"].as_str().unwrap_or_default();
                writeln!(f, "| `{name}.{key}` | {} | {} |", code(value), meaning.replace('\n', " "))?;
            }
        }
        Ok(())
    }
}
