//! The series of a run: the figures that every run has, the scenario's own measures, and its stops.

use std::sync::Arc;

use townsfolk_agents::rulebook::Rule;
use townsfolk_agents::{Counters, Npc, Rank, Rules, counted};
use townsfolk_runtime::{Error, NpcId, Tally, Tick, World};

use crate::document::{Fault, KeyPath};
use crate::keys::rules::{Clause, Clauses};
use crate::keys::study::{MeasureKeys, Sample};
use crate::kinds::NPC;
use crate::language::{Formula, Lexicon, Scene, Site, Terms};
use crate::{Problem, Span, Town};

const MOST_MEASURES: usize = 255;
/// The other columns of a sweep's rows, and the words of a formula.
const TAKEN: [&str; 16] = [
    "run",
    "point",
    "seed",
    "error",
    "digest",
    "stopped",
    "sim_seconds",
    "score",
    "time",
    "seconds",
    "npcs",
    "communities",
    "modularity",
    "null_modularity",
    "assortativity",
    "nmi",
];

/// Puts the values of the NPCs together. There may be none.
type Fold = fn(&[f64]) -> f64;

fn sum(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |sum, value| sum + value)
}

fn mean(values: &[f64]) -> f64 {
    sum(values) / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    mean(&values.iter().map(|value| (value - centre) * (value - centre)).collect::<Vec<_>>()).sqrt()
}

struct Survey {
    rule: Rule,
    among: Rule,
    fold: Fold,
    /// In order.
    sampled: Vec<NpcId>,
}

enum Measure {
    Each(Box<Survey>),
    World(Formula),
    /// The value of one who is named in the sample of the figure of this number.
    One(usize, NpcId),
}

/// How a world is divided for the table `zones`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Zones {
    /// By the name of the smallest place that an agent stands in.
    Places,
    /// Into three rows of three.
    Grid,
    /// By a trait.
    Trait(String),
    /// Not at all.
    #[default]
    Whole,
}

/// What a scenario has its runs measure.
#[derive(Default)]
pub struct Measures {
    /// The name of each figure of the series. The scenario's own come last.
    pub names: Vec<String>,
    /// The time between two records of all ties, if the scenario says.
    pub ties_every: Option<Span>,
    /// The same for the zones.
    pub zones_every: Option<Span>,
    /// What those are.
    pub zones: Zones,
    own: Vec<Measure>,
    stops: Vec<(String, Formula)>,
    invariants: Vec<(String, Formula)>,
}

/// The series at one moment.
pub struct Readings {
    /// When.
    pub seconds: f64,
    /// The value of each of [`Measures::names`]; NaN where there is none, as for a mean of nobody.
    pub values: Vec<f64>,
    /// The own values of sampled NPCs, each with the number of its measure.
    pub samples: Vec<(usize, NpcId, f32)>,
    /// The condition of `stop` that holds, if one does.
    pub stop: Option<String>,
    pub(crate) npcs: u32,
    pub(crate) tally: Tally,
}

fn standard(town: &Town) -> Vec<String> {
    let facts = town.events.iter().map(|event| Counters::new(&event.name));
    let facts = facts.flat_map(|Counters { reached, present, alive }| [reached, present, alive]);
    let talk =
        [counted::PROPOSED, counted::COMPLETED, counted::DECLINED, counted::TIMED_OUT, counted::INTERRUPTED];
    let ties = counted::TIES.into_iter().filter(|name| !name.ends_with(Rank::Stranger.name()));
    let social = [counted::REPEATED].into_iter().chain(talk).chain(counted::TOPICS).chain(ties);
    let others =
        [counted::WITNESSED, counted::NEW].into_iter().chain(social.filter(|_| town.roster.count(NPC) > 0));
    facts.chain(others.map(str::to_owned)).collect()
}

fn zones(town: &Town) -> Result<Zones, Fault> {
    let (path, traits, has_space) =
        (KeyPath::of("record.zones"), town.roster.trait_names(), town.space().is_some());
    match town.file.record.zones.as_deref() {
        Some(name) if traits.contains(name) => Ok(Zones::Trait(name.to_owned())),
        Some("places" | "grid") if !has_space => {
            Err(path.refuse("a trace or a graph has no places", "name a trait"))
        }
        Some("places") => Ok(Zones::Places),
        Some("grid") => Ok(Zones::Grid),
        Some(name) => {
            Err(path.blame(Problem::unknown("zones", name, ["places", "grid"].into_iter().chain(traits))))
        }
        None if !has_space => {
            Ok(town.compared_by().map_or(Zones::Whole, |name| Zones::Trait(name.to_owned())))
        }
        None => Ok(if town.atlas().places.len() > 1 { Zones::Places } else { Zones::Grid }),
    }
}

impl Measures {
    pub(crate) fn new(lexicon: &mut Lexicon, town: &Town) -> Result<Self, Fault> {
        let (file, mut names, mut own) = (&town.file, standard(town), Vec::new());
        if file.measure.len() > MOST_MEASURES {
            return Err(KeyPath::of("measure")
                .refuse(format_args!("there are over {MOST_MEASURES} measures"), "remove some"));
        }
        for (name, keys) in &file.measure {
            let path = KeyPath::of("measure").join(name);
            if TAKEN.contains(&name.as_str()) || name.contains(['.', '[']) || name.is_empty() {
                let problem = path.refuse(
                    format_args!("a measure cannot be called `{name}`"),
                    "choose another name, with no dot or bracket",
                );
                return Err(Fault { at_key: true, ..problem });
            }
            own.push(measure(keys, &path, &names, lexicon, town)?);
            names.push(name.clone());
            if let Some(Sample::Named(people)) = &keys.sample {
                let (of, people) = (names.len() - 1, town.find_npcs(Some(people), &path.join("sample"))?);
                for id in people.into_iter().collect::<indexmap::IndexSet<_>>() {
                    own.push(Measure::One(of, id));
                    names.push(format!("{name}[{}]", town.roster.name(id)));
                }
            }
        }
        let terms = terms(&names, lexicon, town);
        let conditions = |key: &str, clauses: &Clauses| -> Result<Vec<_>, Fault> {
            let compile = |clause: &Clause| {
                let path = clause.step.iter().fold(KeyPath::of(key), |path, step| path.join(step));
                Ok((
                    clause.words.clone(),
                    terms.condition(&clause.text).map_err(|problem| path.blame(problem))?,
                ))
            };
            clauses.0.iter().map(compile).collect()
        };
        Ok(Self {
            stops: conditions("stop", &file.stop)?,
            invariants: conditions("invariant", &file.invariant)?,
            ties_every: file.record.ties_every,
            zones_every: file.record.zones_every,
            zones: zones(town)?,
            names,
            own,
        })
    }

    /// How many of the [names](Self::names) every run has.
    pub fn standard(&self) -> usize {
        self.names.len() - self.own.len()
    }

    /// Whether a run may end early.
    pub fn can_stop(&self) -> bool {
        !self.stops.is_empty()
    }

    pub(crate) fn has_invariants(&self) -> bool {
        !self.invariants.is_empty()
    }

    /// The first of the scenario's invariants that does not hold.
    pub(crate) fn broken(&self, readings: &Readings) -> Option<&str> {
        self.invariants
            .iter()
            .find(|invariant| invariant.1.of(readings) == 0.0)
            .map(|invariant| &*invariant.0)
    }
}

fn terms<'a>(series: &'a [String], lexicon: &'a Lexicon, town: &'a Town) -> Terms<'a> {
    Terms { text: "", series, events: &town.events, lexicon }
}

fn measure(
    keys: &MeasureKeys,
    path: &KeyPath,
    above: &[String],
    lexicon: &mut Lexicon,
    town: &Town,
) -> Result<Measure, Fault> {
    let forms: [(_, _, Fold); 7] = [
        ("mean", &keys.mean, mean),
        ("sum", &keys.sum, sum),
        ("min", &keys.min, |values| values.iter().copied().fold(f64::NAN, f64::min)),
        ("max", &keys.max, |values| values.iter().copied().fold(f64::NAN, f64::max)),
        ("deviation", &keys.deviation, deviation),
        ("share", &keys.share, mean),
        ("count", &keys.count, sum),
    ];
    let given: Vec<_> =
        forms.into_iter().filter_map(|(key, rule, fold)| Some((key, rule.as_ref()?, fold))).collect();
    let (key, clauses, fold) = match (&given[..], &keys.value) {
        ([], Some(_)) if keys.among.is_some() || keys.sample.is_some() => {
            return Err(path
                .join("value")
                .refuse("a `value` is of the whole world", "remove `where` and `sample`"));
        }
        ([], Some(text)) => {
            let formula = terms(above, lexicon, town).value(text);
            return formula.map(Measure::World).map_err(|problem| path.join("value").blame(problem));
        }
        (&[one], None) => one,
        _ => {
            let help = "give it just one of mean, sum, min, max, deviation, share, count and value";
            return Err(path.refuse("this does not say what to measure", help));
        }
    };
    let (count, site) = (town.roster.count(NPC), Site::new(town, Scene::ALONE));
    if count == 0 {
        let help = "measure the whole world, as in value = \"reached('rumor') / npcs\"";
        return Err(path.join(key).refuse("only NPCs can be measured one by one, and there are none", help));
    }
    let compile = if ["share", "count"].contains(&key) { Lexicon::condition } else { Lexicon::score };
    let mut sampled = match &keys.sample {
        Some(Sample::Named(names)) => town.find_npcs(Some(names), &path.join("sample"))?,
        Some(Sample::Some(some)) => {
            let some = u64::from(some.0.min(count));
            (0..some).map(|at| NpcId::new(NPC, (at * u64::from(count) / some) as u32)).collect()
        }
        None => Vec::new(),
    };
    sampled.sort_unstable();
    let rule = compile(lexicon, clauses, &path.join(key), site)?;
    let among = lexicon.condition(&keys.among.clone().unwrap_or_default(), &path.join("where"), site)?;
    Ok(Measure::Each(Survey { rule, among, fold, sampled }.into()))
}

impl Town {
    /// The ticks between two samples of the series, in a run of so many.
    pub fn sampling(&self, ticks: u32) -> u32 {
        self.file
            .record
            .every(self.clock.time(Tick(ticks)), &self.roster, self.file.tick)
            .tick(self.clock)
            .0
            .max(1)
    }

    /// Reads the series off a world of this town. That changes nothing in the world.
    pub fn read(self: &Arc<Self>, world: &mut World) -> Result<Readings, Error> {
        let (measures, tally, now, town) = (&self.measures, world.tally()?, world.now(), self.clone());
        let ask = move |id: NpcId, npc: &Npc, rules: &Rules| {
            let scope = npc.measured(id, rules, now, &town.natures.unstored(id, &town));
            let value = |measure: &Measure| match measure {
                Measure::Each(survey) if scope.holds(&survey.among) => scope.score(&survey.rule),
                _ => f32::NAN,
            };
            (npc.condition() != townsfolk_agents::Condition::Dead)
                .then(|| town.measures.own.iter().map(value).collect())
        };
        let asks = measures.own.iter().any(|measure| matches!(measure, Measure::Each(_)));
        let answers: Vec<(NpcId, Vec<f32>)> = if asks { world.inspect(.., ask)? } else { Vec::new() };

        let values =
            measures.names[..measures.standard()].iter().map(|name| tally.get(name) as f64).collect();
        let (seconds, npcs) = (self.seconds(now), self.roster.size());
        let mut readings = Readings { seconds, values, samples: Vec::new(), stop: None, npcs, tally };
        for (at, measure) in measures.own.iter().enumerate() {
            let value = match measure {
                Measure::World(formula) => formula.of(&readings),
                &Measure::One(of, id) => readings
                    .samples
                    .iter()
                    .find(|one| (one.0, one.1) == (of, id))
                    .map_or(f64::NAN, |one| one.2.into()),
                Measure::Each(survey) => {
                    let given =
                        || answers.iter().map(|(id, values)| (*id, values[at])).filter(|one| !one.1.is_nan());
                    let sampled = given().filter(|one| survey.sampled.binary_search(&one.0).is_ok());
                    readings.samples.extend(sampled.map(|(id, value)| (measures.standard() + at, id, value)));
                    (survey.fold)(&given().map(|one| one.1.into()).collect::<Vec<f64>>())
                }
            };
            readings.values.push(value);
        }
        readings.stop =
            measures.stops.iter().find(|stop| stop.1.of(&readings) != 0.0).map(|stop| stop.0.clone());
        Ok(readings)
    }
}
