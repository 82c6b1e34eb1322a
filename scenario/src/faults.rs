//! From `[faults]` and each `[fault.NAME]` to what the runtime inflicts.

use toml::{Table, Value};
use townsfolk_runtime::{Among, Faults, Harm, NpcId, Strike, Tick};

use crate::document::{Fault, KeyPath, typed};
use crate::keys::faults::{Does, FaultKeys};
use crate::keys::values::{Names, Span};
use crate::{Problem, Town};

const NAMES: [(&str, Does); 7] = [
    ("stall", Does::Stall),
    ("crash", Does::Crash),
    ("cut", Does::Cut),
    ("leave", Does::Leave),
    ("arrive", Does::Arrive),
    ("crowd", Does::Crowd),
    ("storm", Does::Storm),
];
const MOST_FAULTS: usize = 1000;
const LASTS: Span = Span::seconds(10);
const RADIUS: f64 = 10.0;
const SHARE: f64 = 0.1;
const RATE: f64 = 10.0;

/// What a fault does, if it has no key that would mean nothing for that.
fn does(name: &str, keys: &FaultKeys, path: &KeyPath) -> Result<Does, Fault> {
    let named = NAMES.iter().find(|known| keys.does.map_or(known.0 == name, |does| does == known.1));
    let &(word, does) = named.ok_or_else(|| {
        let problem = Problem::unknown("fault", name, NAMES.map(|known| known.0));
        let help =
            format!("call it one of {}, or say which it `does`", NAMES.map(|known| known.0).join(", "));
        Fault { at_key: true, ..path.blame(problem.help(help)) }
    })?;
    let is_placed = ![Does::Crowd, Does::Storm].contains(&does);
    let idle = [
        ("rate", keys.rate.is_some() && does != Does::Storm),
        ("who", keys.who.is_some() && does == Does::Storm),
        ("share", keys.share.is_some() && does == Does::Storm),
        ("every", keys.every.is_some() && [Does::Storm, Does::Arrive].contains(&does)),
        ("lasts", keys.lasts.is_some() && [Does::Leave, Does::Crowd].contains(&does)),
        ("at", keys.at.is_some() && does == Does::Arrive),
    ];
    if let Some((key, _)) = idle.into_iter().find(|key| key.1) {
        return Err(path.join(key).refuse(format_args!("`{key}` means nothing for `{word}`"), "remove it"));
    } else if is_placed && keys.at.is_some() && keys.who.is_some() {
        return Err(path.join("at").refuse("`who` and `at` both say whom it reaches", "keep one"));
    } else if is_placed && keys.at.is_none() && keys.radius.is_some() {
        return Err(path.join("radius").refuse("this region has no centre", "add `at`"));
    }
    Ok(does)
}

/// The names of the faults that have become events, each with the number of its event.
pub(crate) struct Storms(Vec<(String, String)>);

impl Storms {
    /// Makes each storm in a scenario's keys the recurring event that it stands for.
    pub fn lower(written: &mut Table) -> Result<Self, Fault> {
        let faults = written.get("fault").and_then(Value::as_table).cloned().unwrap_or_default();
        let mut storms = Vec::new();
        for (name, table) in faults.iter().filter_map(|(name, keys)| Some((name, keys.as_table()?))) {
            let path = KeyPath::of("fault").join(name);
            let keys: FaultKeys = typed(table.clone(), &path)?;
            if does(name, &keys, &path)? != Does::Storm {
                continue;
            }
            let (time, rate) = (keys.time.unwrap_or(Span::seconds(0)), keys.rate.map_or(RATE, |rate| rate.0));
            let until = Span(time.0.saturating_add(keys.lasts.unwrap_or(LASTS).0));
            let mut event: Table =
                table.clone().into_iter().filter(|key| ["at", "radius"].contains(&&*key.0)).collect();
            // Where there are no places, each reaches one NPC at random.
            let has_places = !written.contains_key("graph")
                && ["contacts", "graph"]
                    .iter()
                    .all(|key| written.get("space").and_then(|space| space.get(key)).is_none());
            if has_places {
                event.entry("at").or_insert("anywhere".into());
            }
            let times = [("name", name.clone()), ("time", time.to_string()), ("until", until.to_string())];
            event.extend(times.map(|(key, value)| (key.into(), value.into())));
            event.insert("every".into(), (1.0 / rate).into());
            written["fault"].as_table_mut().map(|faults| faults.remove(name));
            if let (Value::Array(events), true) =
                (written.entry("event").or_insert(Value::Array(Vec::new())), rate > 0.0)
            {
                storms.push((name.clone(), events.len().to_string()));
                events.push(event.into());
            }
        }
        Ok(Self(storms))
    }

    /// Blames a storm for what is wrong with its event.
    pub fn locate(&self, fault: Fault) -> Fault {
        let [list, number, key, ..] = &fault.path.0[..] else { return fault };
        let Some((name, _)) = self.0.iter().find(|storm| list == "event" && storm.1 == *number) else {
            return fault;
        };
        Fault {
            path: KeyPath::of("fault").join(name).join(if key == "every" { "rate" } else { key }),
            ..fault
        }
    }
}

fn listed(names: &Names, path: &KeyPath, town: &Town) -> Result<Vec<NpcId>, Fault> {
    let mut ids = Vec::new();
    for (at, name) in names.0.iter().enumerate() {
        match town.roster.find(&name.0) {
            Ok(id) => ids.push(id),
            Err(problem) if town.roster.groups().all(|group| group.name != name.0) => {
                return Err(path.join(at).blame(problem));
            }
            Err(_) => ids.extend(
                town.roster.groups().filter(|group| group.name == name.0).flat_map(|group| group.ids()),
            ),
        }
    }
    ids.sort_unstable();
    Ok(ids)
}

fn strike(name: &str, keys: &FaultKeys, town: &Town) -> Result<Strike, Fault> {
    let (path, clock) = (KeyPath::of("fault").join(name), town.clock);
    let (does, radius) = (does(name, keys, &path)?, keys.radius.map_or(RADIUS, |radius| radius.0));
    if town.space().is_none() && (keys.at.is_some() || does == Does::Crowd) {
        return Err(path.refuse(
            "a trace or a graph has no places",
            "pick victims with `who` or `share`, and gather no crowd",
        ));
    }
    let at = keys.at.as_ref().map(|spot| town.ground.point(spot, &path.join("at"))).transpose()?;
    let harm = match does {
        Does::Stall => Harm::Stall,
        Does::Crash => Harm::Crash,
        Does::Cut => Harm::Cut,
        Does::Leave => Harm::Leave,
        Does::Arrive => Harm::Arrive,
        Does::Crowd | Does::Storm => {
            let [x, y] = town.ground.space.size();
            Harm::Gather(
                at.unwrap_or_else(|| {
                    town.ground.reachable(townsfolk_runtime::Point::new(x / 2.0, y / 2.0), None)
                }),
                radius,
            )
        }
    };
    let among = match (&keys.who, at.filter(|_| does != Does::Crowd)) {
        (Some(names), _) => Among::Listed(listed(names, &path.join("who"), town)?),
        (_, Some(centre)) => Among::Within(centre, radius),
        _ => Among::Everyone,
    };
    let every = keys.every.map(|every| every.tick(clock).0);
    if every == Some(0) {
        return Err(path.join("every").refuse("this is shorter than a tick", "lengthen it"));
    }
    Ok(Strike {
        harm,
        during: keys.time.map_or(Tick(0), |time| time.tick(clock))..town.file.faults.until.tick(clock),
        every,
        lasts: keys.lasts.unwrap_or(LASTS).tick(clock).0,
        share: keys.share.map_or(if let Among::Everyone = among { SHARE } else { 1.0 }, |share| share.0),
        among,
    })
}

/// `end` is the last tick of a run.
pub(crate) fn read(town: &Town, end: Tick, notes: &mut Vec<String>) -> Result<Faults, Fault> {
    let (keys, named, clock) = (&town.file.faults, &town.file.fault, town.clock);
    let (during, delay) = (keys.from.tick(clock)..keys.until.tick(clock), keys.delay.tick(clock).0);
    if named.len() > MOST_FAULTS {
        return Err(KeyPath::of("fault")
            .refuse(format_args!("there are over {MOST_FAULTS} faults"), "let some recur, with `every`"));
    } else if keys.from.0 > keys.until.0 {
        return Err(KeyPath::of("faults.until")
            .refuse("the faults would end before they began", "write a time after `from`"));
    } else if delay == Tick::NEVER.0 {
        return Err(
            KeyPath::of("faults.delay").refuse("a delay must end", "write a shorter time, or set `loss`")
        );
    } else if delay == 0 && !keys.delay.0.is_zero() {
        notes.push(format!(
            "a `faults.delay` of {} is under half a tick, so no letter is delayed",
            keys.delay
        ));
    }
    let strikes: Vec<Strike> =
        named.iter().map(|(name, keys)| strike(name, keys, town)).collect::<Result<_, _>>()?;
    for (name, Strike { during, .. }) in named.keys().zip(&strikes) {
        let bound = if during.is_empty() {
            "`faults.until`"
        } else if during.start > end {
            "the end of the `duration`"
        } else {
            continue;
        };
        notes.push(format!("the fault `{name}` comes after {bound}"));
    }
    Ok(Faults {
        loss: keys.loss.0,
        duplicate: keys.duplicate.0,
        reorder: keys.reorder.0,
        delay,
        during,
        strikes,
    })
}
