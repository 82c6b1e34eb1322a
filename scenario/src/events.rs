//! From the entries `[[event]]` to what the heralds do.

use std::collections::{BTreeMap, BTreeSet};

use townsfolk_agents::rulebook::Rulebook;
use townsfolk_agents::{Basis, Deed, Event, Fact, Keeping, Origin, Party, Reach, Story, Tag};
use townsfolk_runtime::Point;

use crate::document::{Fault, KeyPath};
use crate::keys::event::EventKeys;
use crate::keys::values::Name;
use crate::keys::world::Spot;
use crate::kinds::{NPC, NpcKeys};
use crate::language::{Lexicon, Scene, Site};
use crate::problem::nearest;
use crate::rulebook::{COMMON, tags};
use crate::society::Mechanism;
use crate::{NamedEvent, Problem, Span, Town, names};

/// How near an NPC must step to spring a trap that has no radius.
pub(crate) const TRAP_RADIUS: f64 = 0.5;
/// The most events in a scenario. Each NPC keeps a bit for each.
const MOST_EVENTS: usize = 10_000;
/// The most recurrences of one event in a tick, on average.
const MOST_A_TICK: f64 = 10_000.0;
/// The most recurrences of one event that are in view at once, on average.
const MOST_IN_VIEW: f64 = 100_000.0;

/// Fills in a town's events. A town with no NPCs has none, since nobody could learn of them.
pub(crate) fn schedule(town: &mut Town, lexicon: &mut Lexicon, notes: &mut Vec<String>) -> Result<(), Fault> {
    let keys = std::mem::take(&mut town.file.event);
    if keys.len() > MOST_EVENTS {
        let message = format!("{} events are over the limit of {MOST_EVENTS}", keys.len());
        return Err(KeyPath::of("event").join(MOST_EVENTS).refuse(message, "let some recur, with `every`"));
    }
    if town.roster.count(NPC) == 0 {
        notes.extend(
            (!keys.is_empty()).then(|| "the events are left out, since only NPCs can learn of them".into()),
        );
        return Ok(());
    }
    town.sharpest =
        npcs(town).filter_map(|keys| keys.sight.as_ref()).map(|sight| sight.most()).fold(0.0, f64::max);
    for (at, keys) in keys.iter().enumerate() {
        let path = KeyPath::of("event").join(at);
        let name = keys.name.as_ref().map_or_else(|| format!("event-{}", at + 1), |name| name.0.clone());
        town.happenings.push(event(keys, (&path, Some(at as u32)), &lexicon.book, town)?);
        let named = NamedEvent { text: keys.text.clone().unwrap_or_else(|| name.clone()), name };
        town.name_event(named).map_err(|problem| path.join("name").blame(problem))?;
    }
    for (at, touch) in keys.iter().enumerate().filter_map(|(at, keys)| Some((at, keys.touch.as_ref()?))) {
        let effects = lexicon.effects(
            touch,
            &KeyPath::of("event").join(at).join("touch"),
            Site::new(town, Scene::ALONE),
        )?;
        if let Reach::Witnesses { touch, .. } = &mut town.happenings[at].reach {
            *touch = Some(lexicon.book.conduct.touches.len() as u16);
        }
        lexicon.book.conduct.touches.push(effects);
    }
    (town.tags, town.file.event) = (check_tags(&keys, town, notes)?, keys);
    Ok(())
}

fn npcs(town: &Town) -> impl Iterator<Item = &NpcKeys> {
    town.npcs().map(|(_, keys)| keys)
}

/// Where an event is written, and its number if it is the scenario's.
type Entry<'a> = (&'a KeyPath, Option<u32>);

fn deed(
    keys: &EventKeys,
    (path, event): Entry<'_>,
    book: &Rulebook,
    town: &Town,
) -> Result<Option<Deed>, Fault> {
    let Some(name) = &keys.deed else {
        let needs =
            [("by", keys.by.is_some()), ("against", keys.against.is_some()), ("clear", keys.clear.is_some())];
        return needs.into_iter().find(|key| key.1).map_or(Ok(None), |(key, _)| {
            Err(path.join(key).refuse(format_args!("`{key}` is for a deed"), "say which, in `deed`"))
        });
    };
    if keys.about.is_some() {
        return Err(path.join("about").refuse("a deed is about whoever did it", "name them in `by`"));
    }
    let (verb, degree) = names::deed(book, name).map_err(|problem| path.join("deed").blame(problem))?;
    let party = |key: &str, name: &Option<Name>| {
        name.as_ref().map_or(Ok(Party::UNKNOWN), |name| {
            names::party(book, &name.0, town).map_err(|problem| path.join(key).blame(problem))
        })
    };
    let (subject, object) = (party("by", &keys.by)?, party("against", &keys.against)?);
    Ok(Some(Deed {
        verb,
        degree,
        subject,
        object,
        event: event.map(|event| event as u16),
        ..Deed::default()
    }))
}

pub(crate) fn event(
    keys: &EventKeys,
    entry @ (path, number): Entry<'_>,
    book: &Rulebook,
    town: &Town,
) -> Result<Event, Fault> {
    let (clock, deed) = (town.clock, deed(keys, entry, book, town)?);
    let verb = deed.and_then(|deed| book.verb(&deed));
    let own = || Story::Own(keys.text.as_deref().unwrap_or_default().into());
    let tags = match (&keys.tags, verb) {
        (None, Some(verb)) => verb.tags.clone(),
        (written, _) => tags(written.as_ref(), COMMON, &town.file),
    };
    if keys.lie
        && (keys.at.is_some() || keys.radius.is_some() || keys.lasts.is_some() || keys.alarm)
        && keys.to.is_none()
    {
        return Err(path.join("lie").refuse("nobody can see a lie happen", "name its liars in `to`"));
    }
    let (basis, culprit) =
        (if keys.lie { Basis::Lie } else { Basis::Whole }, deed.and_then(|deed| deed.subject.who));
    let copies = keys.per.map_or(1.0, |per| f64::from(town.roster.size()) / f64::from(per.0));
    let every = keys.every.map(|every| every.in_ticks(clock) / copies).filter(|every| every.is_finite());
    let needs = [("per", "scales", keys.per.is_some()), ("until", "ends", keys.until.is_some())];
    if let Some((key, does, _)) = needs.into_iter().find(|need| need.2 && keys.every.is_none()) {
        let help = format!("add `every`, or remove `{key}`");
        return Err(path.join(key).refuse(format_args!("`{key}` {does} `every`, which is missing"), help));
    }
    if every.is_some_and(|every| every * MOST_A_TICK < 1.0) {
        return Err(path
            .join("every")
            .refuse(format_args!("this is over {MOST_A_TICK} events a tick"), "lengthen it"));
    }
    let lasts = if keys.trap { Span::NEVER } else { keys.lasts.unwrap_or(Span::seconds(0)) };
    if every.is_some_and(|every| lasts.in_ticks(clock) / every > MOST_IN_VIEW) {
        let help = "shorten `lasts`, or lengthen `every`; a trap cannot recur";
        return Err(path.join("every").refuse("these events would pile up without end", help));
    }
    let subject = keys
        .about
        .as_ref()
        .map(|name| town.roster.find(&name.0).map_err(|problem| path.join("about").blame(problem)));
    let keeping = match (keys.pinned, keys.significant) {
        _ if !town.file.has(Mechanism::LongTerm) => Keeping::Passing,
        (true, _) => Keeping::Pinned,
        (_, true) => Keeping::Significant,
        _ => verb.map_or(Keeping::Passing, |verb| verb.keeping),
    };
    let place = site(keys, path, town)?.filter(|_| keys.to.is_some() && keys.item.is_some());
    Ok(Event {
        story: deed.map(Story::Deed).or(number.map(Story::Event)).unwrap_or_else(own),
        origin: Origin { basis, parent: None, is_misnamed: keys.lie && culprit.is_some() },
        subject: subject.transpose()?.or(culprit),
        item: keys.item.as_ref().map(|item| town.society.item(&item.0)),
        place,
        secrecy: keys.secret.and_then(|secret| secret.0).filter(|_| town.file.has(Mechanism::Secrets)),
        keeping,
        time: keys.time.unwrap_or(Span::seconds(0)).tick(clock),
        every,
        until: keys.until.unwrap_or(Span::NEVER).tick(clock),
        tags,
        telling: keys.telling.unwrap_or(Span(Fact::TELLING)).tick(clock).0,
        reach: reach(keys, path, town)?,
    })
}

/// Where an event is, unless that is anywhere.
pub(crate) fn site(keys: &EventKeys, path: &KeyPath, town: &Town) -> Result<Option<Point>, Fault> {
    let spot = keys
        .at
        .as_ref()
        .filter(|spot| !matches!(spot, Spot::Named(name) if name.eq_ignore_ascii_case("anywhere")));
    spot.map(|spot| town.ground.point(spot, &path.join("at"))).transpose()
}

fn reach(keys: &EventKeys, path: &KeyPath, town: &Town) -> Result<Reach, Fault> {
    let sited = [
        // Those who are told of an item need not be where it is.
        ("at", keys.at.is_some() && (keys.to.is_none() || keys.item.is_none())),
        ("radius", keys.radius.is_some()),
        ("trap", keys.trap),
        ("lasts", keys.lasts.is_some()),
        ("alarm", keys.alarm),
        ("noise", keys.noise.is_some()),
        ("smell", keys.smell.is_some()),
        ("last_smell", keys.last_smell.is_some()),
        ("touch", keys.touch.is_some()),
    ];
    let Some((sited, _)) = sited.into_iter().find(|key| key.1) else {
        let named = |names| town.find_npcs(Some(names), &path.join("to")).map(Reach::Named);
        return keys.to.as_ref().map_or(Ok(Reach::Anyone(NPC, town.roster.count(NPC))), named);
    };
    if keys.to.is_some() {
        return Err(path
            .join(sited)
            .refuse(format_args!("`to` and `{sited}` both say who learns of it"), "keep one"));
    }
    if town.network.is_some() {
        return Err(path
            .join(sited)
            .refuse("a trace or a graph has no places", "say who learns of it with `to`"));
    }
    let at = site(keys, path, town)?;
    let (radius, news) = (keys.radius.map(|radius| radius.0), &town.file.news);
    match at {
        _ if !keys.trap => Ok(Reach::Witnesses {
            at,
            visible: radius.unwrap_or(news.sight.0),
            clear: keys.clear.map_or(townsfolk_agents::Scene::CLEAR.into(), |clear| clear.0),
            furthest: radius.unwrap_or(news.sight.0.max(town.sharpest)),
            noise: keys.noise.map_or(0.0, |noise| noise.0 as f32),
            smell: [keys.smell, keys.last_smell.or(keys.smell)]
                .map(|smell| smell.map_or(0.0, |smell| smell.0 as f32)),
            touch: None,
            lasts: keys.lasts.map_or(0, |lasts| lasts.tick(town.clock).0),
            alarm: (keys.alarm && town.file.has(Mechanism::Alarms)).then_some(news.alarm_range.0),
        }),
        Some(at)
            if keys.lasts.is_none()
                && !keys.alarm
                && keys.noise.or(keys.smell).or(keys.last_smell).is_none()
                && keys.touch.is_none() =>
        {
            Ok(Reach::Trap { at, radius: radius.unwrap_or(TRAP_RADIUS) })
        }
        _ => Err(path.join("trap").refuse(
            "this cannot be a trap",
            "give it a point in `at`, and no `lasts`, `alarm`, `noise`, `smell` or `touch`",
        )),
    }
}

/// Notes each tag that nobody cares for, and returns how many tags the events have.
fn check_tags(events: &[EventKeys], town: &Town, notes: &mut Vec<String>) -> Result<usize, Fault> {
    let common_tag = town.file.news.common_tag.to_lowercase();
    let used = events.iter().flat_map(|event| &event.tags).flat_map(|tags| tags.0.keys());
    let used: BTreeSet<&str> = used.filter(|tag| **tag != common_tag).map(String::as_str).collect();
    let cared_for: BTreeSet<&str> = npcs(town)
        .flat_map(|npc| &npc.interests)
        .flat_map(|tags| tags.0.keys())
        .map(String::as_str)
        .collect();
    let mut by_hash = BTreeMap::new();
    for tag in used.union(&cared_for) {
        if let Some(other) = by_hash.insert(Tag::new(tag), tag) {
            return Err(Problem::new(format_args!("the tags `{other}` and `{tag}` have one hash"))
                .help("rename one")
                .into());
        }
    }
    if npcs(town).all(|npc| npc.interests.is_some()) {
        notes.extend(used.difference(&cared_for).map(|tag| {
            let guess =
                nearest(tag, cared_for.iter().copied()).map(|other| format!("; did you mean `{other}`?"));
            format!("no NPC has an interest in the tag `{tag}`{}", guess.unwrap_or_default())
        }));
    }
    Ok(used.len())
}
