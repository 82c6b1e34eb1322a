//! Declares what rules can name: parameters, bonds, statuses, traits, items and verbs.

use indexmap::IndexMap;
use townsfolk_agents::rulebook::{Bond, Degree, Gauge, Item, Sort, Status, Verb};
use townsfolk_agents::{Keeping, Tags};
use townsfolk_runtime::NpcId;

use crate::document::{Fault, KeyPath};
use crate::keys::file::File;
use crate::keys::rules::{DeedKeys, Parameter, RelationshipKeys, StatusKeys};
use crate::keys::weights::ByTag;
use crate::kinds::NPC;
use crate::language::{Lexicon, Meaning, TraitSource};
use crate::society::Mechanism;
use crate::{Span, Town, Weight};

/// The weight of news that has no tags: the thesis's for common news.
pub(crate) const COMMON: f32 = 10.0;
/// The same for an exchange.
const SLIGHT: f32 = 3.0;
const OCCASION: Span = Span::seconds(3600);
/// The most entries of one table, and the most bonds of all sorts together.
const MOST: usize = 255;
/// The most items, deeds, exchanges or triggers.
const MOST_CONTENT: usize = 4096;

/// Tags as news has them, or else `common` for everyone.
pub(crate) fn tags(written: Option<&ByTag<Weight>>, common: f32, file: &File) -> Tags {
    let Some(ByTag(tags)) = written else { return Tags::default().for_everyone(common) };
    let common_tag = file.news.common_tag.to_lowercase();
    let own = tags
        .iter()
        .filter(|(tag, _)| **tag != common_tag)
        .map(|(tag, weight)| (tag.as_str(), weight.0 as f32));
    Tags::new(own).for_everyone(tags.get(&common_tag).map_or(0.0, |weight| weight.0 as f32))
}

fn entries<'a, T>(
    table: &'a str,
    entries: &'a IndexMap<String, T>,
) -> impl Iterator<Item = (KeyPath, &'a String, &'a T)> {
    entries.iter().map(move |(name, keys)| (KeyPath::of(table).join(name), name, keys))
}

fn check_counts(file: &File) -> Result<(), Fault> {
    let counts = [
        ("status", file.status.len(), MOST),
        (
            "network",
            3 + file.network.len()
                + file.relationship.len()
                + file.status.values().filter(|s| s.toward).count(),
            MOST,
        ),
        ("item", file.item.len(), MOST_CONTENT),
        ("deed", file.deed.len(), MOST_CONTENT),
        ("exchange", file.exchange.len(), MOST_CONTENT),
        ("norm", file.norm.len(), MOST),
        ("trigger", file.trigger.len(), MOST_CONTENT),
        ("goal", file.goal.len(), MOST_CONTENT),
        ("action", file.action.len(), MOST_CONTENT),
    ];
    counts.into_iter().find(|count| count.1 > count.2).map_or(Ok(()), |(table, _, most)| {
        Err(KeyPath::of(table)
            .refuse(format_args!("there are over {most} entries of this kind"), "remove some"))
    })
}

/// The slots of a frame follow one another in the order in which things are declared here.
pub(crate) fn declare(town: &Town) -> Result<Lexicon, Fault> {
    let (file, mut lexicon) = (&town.file, Lexicon::default());
    check_counts(file)?;
    lexicon.book.group =
        file.reputation.groups.as_ref().and_then(|name| town.society.visible.find(name)).map(|found| found.0);
    declare_bonds(&mut lexicon, town)?;
    for (path, name, keys) in entries("status", &file.status).filter(|entry| !entry.2.toward) {
        let meaning = Meaning::Status(lexicon.book.statuses.len() as u16);
        name_it(&mut lexicon, &path, meaning)?;
        lexicon.book.statuses.push(Status { name: name.clone(), gauge: gauge(keys, &path, town)? });
    }
    for (path, _, &Parameter { value, is_truth }) in entries("parameters", &file.parameters) {
        name_it(&mut lexicon, &path, Meaning::Parameter { value, is_truth })?;
    }
    for (path, name, keys) in entries("personality", &file.personality) {
        let source = match (keys.share, &keys.draw) {
            (Some(_), Some(_)) => {
                return Err(path.join("draw").refuse("`share` and `draw` both say who has it", "keep one"));
            }
            (Some(_), None) => TraitSource::Truth,
            (None, _) => TraitSource::Number,
        };
        let slot = lexicon.add_trait(name).map_err(|problem| path.blame(problem))?;
        name_it(&mut lexicon, &path, Meaning::Trait(slot, source))?;
    }
    for (path, name, keys) in entries("item", &file.item) {
        let mut tastes = Vec::new();
        for tag in keys.tags.0.iter().map(|tag| tag.0.to_lowercase()) {
            if !lexicon.tastes.contains_key(&tag) {
                let slot = lexicon
                    .add_trait(&format!("taste for {tag}"))
                    .map_err(|problem| path.join("tags").blame(problem))?;
                lexicon.tastes.insert(tag.clone(), slot);
            }
            tastes.push(lexicon.tastes[&tag]);
        }
        let meaning = Meaning::Item(lexicon.book.items.len() as u16);
        name_it(&mut lexicon, &path, meaning)?;
        lexicon.book.items.push(Item::new(name, tastes));
    }
    declare_verbs(&mut lexicon, town)?;
    Ok(lexicon)
}

fn name_it(lexicon: &mut Lexicon, path: &KeyPath, meaning: Meaning) -> Result<(), Fault> {
    let name = path.0.last().map_or("", String::as_str);
    lexicon.declare(name, meaning).map_err(|problem| Fault { at_key: true, ..path.blame(problem) })
}

/// How far something drifts in a tick, if it takes `drift` to go `width`.
fn rate(drift: Option<Span>, width: f64, path: &KeyPath, town: &Town) -> Result<f32, Fault> {
    match drift {
        Some(drift) if drift.0.is_zero() => {
            Err(path.join("drift").refuse("`drift` cannot be 0", "write a time above 0, or \"never\""))
        }
        _ => Ok((width / drift.unwrap_or(Span::NEVER).in_ticks(town.clock).max(1.0)) as f32),
    }
}

fn gauge(keys: &StatusKeys, path: &KeyPath, town: &Town) -> Result<Gauge, Fault> {
    let [low, high] = keys.range.map_or([0.0, 100.0], |range| range.get()).map(|end| end as f32);
    if low >= high {
        return Err(path.join("range").refuse("this range is empty", "write the lower number first"));
    }
    let rest = keys.rest.map_or(0f32.clamp(low, high), |rest| rest.0 as f32);
    if !(low..=high).contains(&rest) {
        return Err(path.join("rest").refuse(
            "this is outside the range",
            format_args!("write a number from {low} to {high}, or widen `range`"),
        ));
    }
    if keys.toward && keys.start.is_some() {
        return Err(path.join("start").refuse(
            "a status toward someone starts at rest",
            "set it for those you mean, in an NPC's `begins`",
        ));
    }
    Ok(Gauge { low, high, rest, rate: rate(keys.drift, f64::from(high - low), path, town)? })
}

fn declare_bonds(lexicon: &mut Lexicon, town: &Town) -> Result<(), Fault> {
    let (file, own) =
        (&town.file, [("friendship", Sort::Network), ("trust", Sort::Network), ("introduced", Sort::Flag)]);
    let add = |lexicon: &mut Lexicon, path: &KeyPath, name: &str, sort: Sort, gauge: Gauge| {
        name_it(lexicon, path, Meaning::Bond(lexicon.book.bonds.len() as u8))?;
        lexicon.book.bonds.push(Bond { name: name.to_owned(), sort, gauge });
        Ok::<_, Fault>(())
    };
    for (name, sort) in own {
        let gauge = if sort.is_network() { Gauge::LEVEL } else { Gauge::FLAG };
        add(lexicon, &KeyPath::of(name), name, sort, gauge)?;
    }
    for (path, name, keys) in entries("network", &file.network) {
        if !["friendship", "trust"].contains(&name.as_str()) {
            add(lexicon, &path, name, Sort::Network, Gauge::LEVEL)?;
        }
        let bond = lexicon.bond("network", name, Sort::is_network)?;
        if bond == Bond::FRIENDSHIP && keys.drift.is_some() {
            return Err(path
                .join("drift")
                .refuse("friendships are ties, and fade as those do", "set `ties.fade`"));
        }
        lexicon.book.bonds[usize::from(bond)].gauge.rate = rate(keys.drift, 100.0, &path, town)?;
        lexicon.goals.insert(bond, keys.goal.clone());
    }
    for (path, name, keys) in entries("status", &file.status).filter(|entry| entry.2.toward) {
        add(lexicon, &path, name, Sort::Feeling, gauge(keys, &path, town)?)?;
    }
    for (path, name, keys) in entries("relationship", &file.relationship) {
        let limit = keys.limit.map_or(1, |limit| limit.0.into());
        let sort = Sort::Relationship {
            limit,
            pairs: pairs(keys, limit, &path, town)?,
            counter: format!("relationships.{name}"),
        };
        add(lexicon, &path, name, sort, Gauge::FLAG)?;
    }
    Ok(())
}

fn pairs(
    keys: &RelationshipKeys,
    limit: usize,
    path: &KeyPath,
    town: &Town,
) -> Result<Vec<[NpcId; 2]>, Fault> {
    let (path, mut pairs) = (path.join("pairs"), std::collections::BTreeSet::new());
    for (at, names) in keys.pairs.iter().enumerate() {
        let find = |end: usize| {
            town.roster
                .find_of_kind(&names[end].0, NPC)
                .map_err(|problem| path.join(at).join(end).blame(problem))
        };
        let (one, other) = (find(0)?, find(1)?);
        if one == other {
            return Err(path.join(at).refuse("a relationship takes two", "name two different NPCs"));
        }
        pairs.extend([[one, other], [other, one]]);
    }
    let pairs = Vec::from_iter(pairs);
    let over = pairs
        .chunk_by(|a, b| a[0] == b[0])
        .find(|own| own.len() > limit)
        .map(|own| town.roster.name(own[0][0]));
    over.map_or(Ok(()), |name| {
        Err(path.refuse(
            format_args!("{name} is in over {limit} of these pairs"),
            "raise `limit`, or remove a pair",
        ))
    })?;
    Ok(pairs)
}

fn degrees(keys: &DeedKeys, path: &KeyPath) -> Result<Vec<Degree>, Fault> {
    let mut degrees: Vec<Degree> =
        keys.degrees.iter().map(|(name, harm)| Degree { name: name.clone(), harm: harm.0 as f32 }).collect();
    degrees.sort_by(|a, b| a.harm.abs().total_cmp(&b.harm.abs()));
    if !(1..=MOST).contains(&degrees.len()) {
        return Err(path.join("degrees").refuse(
            format_args!("a deed needs 1 to {MOST} degrees"),
            "write them as in degrees = { \"shot at\" = 20, killed = 80 }",
        ));
    }
    if degrees.iter().any(|degree| degree.harm < 0.0) && degrees.iter().any(|degree| degree.harm > 0.0) {
        return Err(path
            .join("degrees")
            .refuse("the degrees of one deed must all harm or all help", "make two deeds of it"));
    }
    Ok(degrees)
}

fn declare_verbs(lexicon: &mut Lexicon, town: &Town) -> Result<(), Fault> {
    let file = &town.file;
    let keeping = |significant: bool| {
        if significant && file.has(Mechanism::LongTerm) { Keeping::Significant } else { Keeping::Passing }
    };
    for (path, name, keys) in entries("deed", &file.deed) {
        let (tags, occasion) =
            (tags(keys.tags.as_ref(), COMMON, file), keys.occasion.unwrap_or(OCCASION).tick(town.clock).0);
        lexicon.book.verbs.push(Verb {
            name: name.clone(),
            degrees: degrees(keys, &path)?,
            occasion,
            tags,
            keeping: keeping(keys.significant),
        });
    }
    for (path, name, keys) in entries("exchange", &file.exchange) {
        if file.deed.contains_key(name) {
            return Err(Fault {
                at_key: true,
                ..path.refuse(format_args!("`{name}` is a deed as well"), "rename one")
            });
        }
        lexicon.intentions.insert(keys.intention.as_ref().map_or(name, |word| &word.0).clone());
        let tags = tags(keys.tags.as_ref(), SLIGHT, file);
        lexicon.book.verbs.push(Verb {
            name: name.clone(),
            degrees: Vec::new(),
            occasion: 0,
            tags,
            keeping: keeping(keys.significant),
        });
    }
    Ok(())
}
