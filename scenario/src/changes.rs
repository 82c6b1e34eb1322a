//! Changes to a running world. They are part of its scenario, so a run that had them repeats from its start.

use std::sync::Arc;

use toml::{Table, Value};
use townsfolk_runtime::{NpcId, Tick};

use crate::document::{Fault, KeyPath, typed};
use crate::keys::study::ChangeKeys;
use crate::keys::values::Names;
use crate::kinds::{NPC, SPREADER};
use crate::{Override, Problem, Scenario, Span, rulebook, sheets};

const MOST_CHANGES: usize = 10_000;

/// The keys that can change while a world runs. Others have done their work at its start.
const OPEN: &str = "action checks deed duration exchange exchanges explain faults game goal goals gossip hangouts.choices hangouts.mingle \
    hangouts.pull hearsay invariant item line mailbox measure memory.fade memory.lasts memory.threshold network news norm \
    parameters record relationship reputation senses space.contact_radius space.crowd spread.chance spread.lasts \
    spread.recovery spread.stifling spread.threshold status stop talk ties topics.adopt topics.adopt_chance trigger";
/// The exceptions among those.
const CLOSED: &str = "news.common_tag ties.directed ties.file ties.level";

/// Something that is done to a world between two ticks.
#[derive(Clone)]
pub struct Change {
    /// The tick after which it is made.
    pub after: Tick,
    /// The scenario from then on, if this change has altered any key.
    pub next: Option<Arc<Scenario>>,
    /// The agents who leave.
    pub removed: Vec<NpcId>,
    /// The spreaders who learn the rumor.
    pub told: Vec<NpcId>,
    /// Whether spreaders recover at another rate from then on.
    pub alters_recovery: bool,
    /// What it does, in words.
    pub words: String,
    keys: ChangeKeys,
}

/// A change that a program asks for.
#[derive(Clone, Debug, Default)]
pub struct Intervention {
    /// Keys with their new values.
    pub set: Vec<Override>,
    /// The names of those who leave.
    pub remove: Vec<String>,
    /// The keys of an event to add.
    pub plant: Option<Table>,
}

impl Intervention {
    /// Whether it asks for nothing.
    pub fn is_empty(&self) -> bool {
        self.set.is_empty() && self.remove.is_empty() && self.plant.is_none()
    }
}

/// Each value that is no table, with the keys that lead to it.
fn leaves<'a>(table: &'a Table, path: &KeyPath) -> Vec<(KeyPath, &'a Value)> {
    let inner = |(key, value): (&String, &'a Value)| match value {
        Value::Table(table) => leaves(table, &path.join(key)),
        _ => vec![(path.join(key), value)],
    };
    table.iter().flat_map(inner).collect()
}

fn is_open(key: &str) -> bool {
    let lists = |list: &str| {
        list.split(' ')
            .any(|known| key.strip_prefix(known).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
    };
    let is_at_start = key.ends_with(".start") && (key.starts_with("status.") || key.starts_with("item."));
    lists(OPEN) && !lists(CLOSED) && !is_at_start
}

fn fixed(key: &str) -> Problem {
    Problem::new(format_args!("a running world cannot take a change in `{key}`"))
        .help("set it from the start of a run")
}

impl Scenario {
    /// What is done to its world from outside, in order of time.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The scenario that is in force once `made` of its changes are made.
    pub fn after(&self, made: usize) -> &Self {
        self.changes[..made].iter().rev().find_map(|change| change.next.as_deref()).unwrap_or(self)
    }

    /// Checks that a world of `running` can [go on](townsfolk_runtime::World::replan) by this scenario:
    /// that the two differ only in what can change, and that what NPCs have stored keeps its meaning.
    pub fn check_replaces(&self, running: &Self) -> Result<(), Problem> {
        let (old, new) = (running.table(), self.table());
        let [old, new] = [&old, &new].map(|table| leaves(table, &KeyPath::default()));
        let differs = |leaf: &&(KeyPath, &Value)| {
            !(is_open(&leaf.0.to_string()) || (old.contains(leaf) && new.contains(leaf)))
        };
        let checked = match old.iter().chain(&new).find(differs) {
            Some((path, _)) => Err(fixed(&path.to_string())),
            None => rulebook::check_succession(&running.town().book, &self.town().book),
        };
        checked.map_err(|problem| problem.from(&self.source.origin))
    }

    /// The same scenario with one more change, which comes after all that are made by the end of `now`.
    pub fn changed(
        &self,
        now: Tick,
        Intervention { set, remove, plant }: Intervention,
    ) -> Result<Self, Problem> {
        let set: Table = set.iter().map(|set| (set.key().to_owned(), set.value().clone())).collect();
        let mut entry =
            Table::from_iter([("time".into(), Span(self.town().clock.time(now)).to_string().into())]);
        entry.extend((!set.is_empty()).then(|| ("set".into(), set.into())));
        entry.extend((!remove.is_empty()).then(|| ("remove".into(), remove.into())));
        entry.extend(plant.map(|plant| ("plant".into(), plant.into())));

        let (mut changed, mut table) = (self.clone(), self.table());
        let later = changed.changes.split_off(self.changes.partition_point(|change| change.after <= now));
        let keys = typed(entry.clone(), &KeyPath::default()).map_err(|fault| fault.problem)?;
        let planned = [keys].into_iter().chain(later.into_iter().map(|change| change.keys));
        changed.schedule(planned.collect()).map_err(|fault| fault.problem)?;
        if let Value::Array(entries) = table.entry("change").or_insert(Value::Array(Vec::new())) {
            entries.push(entry.into());
        }
        changed.source.text = table.to_string();
        Ok(changed)
    }

    /// Checks changes, and adds them after those that it has.
    pub(crate) fn schedule(&mut self, planned: Vec<ChangeKeys>) -> Result<(), Fault> {
        if self.changes.len() + planned.len() > MOST_CHANGES {
            return Err(KeyPath::of("change")
                .refuse(format_args!("there are over {MOST_CHANGES} changes"), "make fewer"));
        }
        let mut planned: Vec<(usize, ChangeKeys)> = planned.into_iter().enumerate().collect();
        planned.sort_by_key(|(_, keys)| keys.time.0);
        for (at, keys) in planned {
            let change = self.after(self.changes.len()).change(keys, &KeyPath::of("change").join(at))?;
            let notes =
                change.next.iter().flat_map(|next| &next.notes).filter(|note| !self.notes.contains(note));
            self.notes.extend(notes.filter(|note| !note.contains("`duration`")).cloned().collect::<Vec<_>>());
            self.changes.push(change);
        }
        Ok(())
    }

    fn change(&self, keys: ChangeKeys, path: &KeyPath) -> Result<Change, Fault> {
        let (town, set) = (self.town(), leaves(&keys.set, &KeyPath::default()));
        let mut words: Vec<String> =
            set.iter().map(|(key, value)| format!("{key} becomes {value}")).collect();
        let mut find =
            |names: &Names, key: &str, does: &str, find: &dyn Fn(&str) -> Result<NpcId, Problem>| {
                words.push(format!(
                    "{} {does}",
                    names.0.iter().map(|name| name.0.as_str()).collect::<Vec<_>>().join(", ")
                ));
                let found = names.0.iter().map(|name| find(&name.0));
                found.collect::<Result<Vec<_>, _>>().map_err(|problem| path.join(key).blame(problem))
            };
        let removed = keys
            .remove
            .as_ref()
            .map(|names| find(names, "remove", "removed", &|name| town.roster.find(name)));
        let (removed, mut told, mut event) =
            (removed.transpose()?.unwrap_or_default(), Vec::new(), keys.plant.clone());
        if let Some(plant) = event.take_if(|_| town.roster.count(NPC) == 0) {
            let Some(Ok(names)) = plant.get("to").cloned().map(Names::try_from) else {
                return Err(path
                    .join("plant")
                    .refuse("this does not say who learns the rumor", "name them in `to`"));
            };
            told = find(&names, "plant", "told the rumor", &|name| town.roster.find_of_kind(name, SPREADER))?;
        }
        let next =
            (!set.is_empty() || event.is_some()).then(|| self.altered(&set, event.clone(), keys.time, path));
        let next = next.transpose()?.map(Arc::new);
        let planted = event.and(next.as_ref()).map(|next| &next.town().events[town.happenings.len()]);
        words.extend(planted.map(|event| format!("\"{}\" planted", event.text)));
        if words.is_empty() {
            return Err(path.refuse("this change does nothing", "give it `set`, `remove` or `plant`"));
        }
        let alters_recovery =
            set.iter().any(|(key, _)| ["spread.recovery", "spread.lasts"].contains(&&*key.to_string()));
        Ok(Change {
            after: keys.time.tick(town.clock),
            next,
            removed,
            told,
            alters_recovery,
            words: words.join("; "),
            keys,
        })
    }

    fn altered(
        &self,
        set: &[(KeyPath, &Value)],
        event: Option<Table>,
        time: Span,
        path: &KeyPath,
    ) -> Result<Self, Fault> {
        let (mut table, events) = (self.table(), self.town().happenings.len());
        table.remove("change");
        if let Some(mut event) = event {
            if event.insert("time".into(), time.to_string().into()).is_some() {
                return Err(path
                    .join("plant")
                    .join("time")
                    .refuse("it happens at the `time` of its change", "remove this"));
            }
            let names =
                (1..).map(|number| if number == 1 { "planted".into() } else { format!("planted-{number}") });
            let name = { names }.find(|name| self.town().events.iter().all(|event| event.name != *name));
            event.entry("name").or_insert(name.unwrap_or_default().into());
            if let Value::Array(events) = table.entry("event").or_insert(Value::Array(Vec::new())) {
                events.push(event.into());
            }
        }
        let (mut root, at) = (Value::Table(table), |key: &KeyPath| {
            key.0.iter().fold(path.join("set"), |path, step| path.join(step))
        });
        for &(ref key, value) in set {
            Override::new(&key.to_string(), value.clone())
                .apply(&mut root)
                .map_err(|problem| at(key).blame(problem))?;
        }
        let Value::Table(table) = root else { unreachable!("an override has at least one step") };
        let relocate = |fault: Fault| match &fault.path.0[..] {
            [list, index, rest @ ..] if list == "event" && *index == events.to_string() => {
                Fault { path: rest.iter().fold(path.join("plant"), |path, step| path.join(step)), ..fault }
            }
            _ => Fault { path: at(&fault.path), ..fault },
        };
        let mut next = Self::check(self.source.clone(), table, &self.kinds, &mut sheets::Rows::default())
            .map_err(relocate)?;
        if let Some((key, _)) =
            set.iter().find(|(key, _)| !is_open(&key.to_string()) || key.0 == ["duration"])
        {
            return Err(at(key).blame(fixed(&key.to_string())));
        }
        let has_interval = self.town().file.record.every.is_some()
            || set.iter().any(|(key, _)| key.to_string() == "record.every");
        if next.town().measures.can_stop() && !has_interval {
            return Err(path
                .join("set")
                .refuse("nothing says how often this `stop` is tried", "set `record.every` too"));
        }
        rulebook::check_succession(&self.town().book, &next.town().book)
            .map_err(|problem| path.blame(problem))?;
        // No key that is open alters these, and they are most of a town's memory.
        if let Some(town) = Arc::get_mut(&mut next.town) {
            (town.network, town.ground.map) = (self.town.network.clone(), self.town.ground.map.clone());
        }
        Ok(next)
    }
}
