//! What each NPC starts with for the rules: its statuses, traits, tastes, items and opening.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rand::RngExt;
use townsfolk_agents::Nature;
use townsfolk_runtime::{NpcId, Rng};

use crate::document::{Fault, KeyPath};
use crate::keys::rules::Clauses;
use crate::keys::values::Amount;
use crate::keys::weights::Trait;
use crate::kinds::NpcKeys;
use crate::language::{Lexicon, Meaning, Scene, Site, TraitSource};
use crate::problem::slip_for;
use crate::roster::Group;
use crate::{Draw, Problem, Town};

/// A number that an NPC's `traits` can give, by its name.
struct Own {
    name: String,
    /// `None` if no NPC has a trait of this name.
    source: Option<TraitSource>,
    labels: BTreeMap<String, f32>,
    /// Whether it counts things, and so is whole and not below 0.
    is_count: bool,
}

impl Own {
    fn new(name: &str, source: TraitSource, town: &Town) -> Self {
        let labels = town.file.personality.get(name).into_iter().flat_map(|keys| &keys.labels);
        let labels = labels.map(|(label, value)| (label.to_lowercase(), value.0 as f32)).collect();
        Self {
            name: name.to_owned(),
            source: town.roster.trait_names().contains(name).then_some(source),
            labels,
            is_count: town.file.item.contains_key(name),
        }
    }

    fn of_trait(name: &str, lexicon: &Lexicon, town: &Town) -> Self {
        match lexicon.names.get(name) {
            Some(Meaning::Trait(_, source)) => Self::new(name, source.clone(), town),
            _ => Self::new(name, TraitSource::Number, town),
        }
    }

    fn read(&self, value: &str) -> Option<f32> {
        self.labels.get(&value.to_lowercase()).copied().or_else(|| self.source.as_ref()?.read(value))
    }

    fn of(&self, id: NpcId, town: &Town) -> Option<f32> {
        self.read(&self.source.as_ref().and_then(|_| town.roster.trait_of(id, &self.name))?)
    }

    /// Refuses any value of a group's that is not of the right kind.
    fn check(&self, group: &Group) -> Result<(), Fault> {
        let is_truth = matches!(self.source, Some(TraitSource::Truth));
        let is_drawn = matches!(group.profile.person.traits.get(&self.name), Some(Trait::Number(_)));
        let is_good = |number: f32| !self.is_count || (number >= 0.0 && number.fract() == 0.0);
        let bad = self.source.as_ref().and_then(|_| {
            group.trait_values(&self.name).find(|value| !self.read(value).is_some_and(is_good))
        });
        let Some(bad) = bad.or((is_truth && is_drawn).then_some("a draw")) else { return Ok(()) };
        let labels: String = self.labels.keys().map(|label| format!(", or \"{label}\"")).collect();
        let kind = match (is_truth, self.is_count) {
            (true, _) => "true or false",
            (_, true) => "a whole number from 0",
            _ => "a number",
        };
        let problem = Problem::new(format_args!("the rules cannot read `{bad}` as `{}`", self.name))
            .help(format_args!("write {kind}{labels}"));
        Err(group.profile.locate(group.profile.path.join("traits").join(&self.name).blame(problem)))
    }
}

/// Where the value of a trait comes from, for an NPC who does not give it.
enum Otherwise {
    Nothing,
    Share(f64),
    Draw(Draw<Amount>),
    Taste(String),
}

#[derive(Default)]
pub(crate) struct Natures {
    statuses: Vec<(Own, Option<Draw<Amount>>)>,
    traits: Vec<(Own, Otherwise)>,
    items: Vec<Own>,
    /// The traits that measures can name, and that NPCs do not store.
    unstored: Vec<Own>,
    /// The text of each of the book's openings.
    openings: IndexSet<Vec<String>>,
}

fn texts(clauses: &Clauses) -> Vec<String> {
    clauses.0.iter().map(|clause| clause.text.clone()).collect()
}

/// A warning for each trait that no rule names, and whose name is nearly one that is declared.
pub(super) fn slips<'a>(lexicon: &'a Lexicon, town: &'a Town) -> impl Iterator<Item = String> + 'a {
    let file = &town.file;
    let declared = || file.status.keys().chain(file.item.keys()).chain(file.personality.keys());
    let unused = town.roster.trait_names().into_iter().filter(|&name| !lexicon.names.contains_key(name));
    unused.filter_map(move |name| {
        let meant = slip_for(name, declared().map(String::as_str))?;
        Some(format!("no rule reads the trait `{name}`; did you mean `{meant}`?"))
    })
}

impl Natures {
    pub fn new(lexicon: &mut Lexicon, town: &Town) -> Result<Self, Fault> {
        let (file, mut natures) = (&town.file, Self::default());
        for (group, keys) in town.npcs() {
            natures
                .admit(lexicon, &group.profile.path, keys, town)
                .map_err(|fault| group.profile.locate(fault))?;
        }
        let (book, number) = (&lexicon.book, |name: &str| Own::new(name, TraitSource::Number, town));
        natures.statuses = book
            .statuses
            .iter()
            .map(|status| (number(&status.name), file.status[&status.name].start.clone()))
            .collect();
        natures.items = book.items.iter().map(|item| number(&item.name)).collect();
        for (at, name) in book.traits.iter().enumerate() {
            let taste = lexicon.tastes.iter().find(|taste| *taste.1 == book.trait_slot(at));
            let otherwise = match (taste, file.personality.get(name)) {
                (Some((tag, _)), _) => Otherwise::Taste(tag.clone()),
                (_, Some(keys)) => keys
                    .share
                    .map(|share| Otherwise::Share(share.0))
                    .or(keys.draw.clone().map(Otherwise::Draw))
                    .unwrap_or(Otherwise::Nothing),
                (None, None) => Otherwise::Nothing,
            };
            natures.traits.push((Own::of_trait(name, lexicon, town), otherwise));
        }
        let own = natures
            .statuses
            .iter()
            .map(|one| &one.0)
            .chain(natures.traits.iter().map(|one| &one.0))
            .chain(&natures.items);
        own.filter(|own| own.source.is_some())
            .try_for_each(|own| town.npcs().try_for_each(|(group, _)| own.check(group)))?;
        Ok(natures)
    }

    /// Takes note of the book's traits past the first `stored`.
    pub fn measure(&mut self, lexicon: &Lexicon, stored: usize, town: &Town) -> Result<(), Fault> {
        self.unstored =
            lexicon.book.traits[stored..].iter().map(|name| Own::of_trait(name, lexicon, town)).collect();
        self.unstored.iter().try_for_each(|own| town.npcs().try_for_each(|(group, _)| own.check(group)))
    }

    pub fn unstored(&self, id: NpcId, town: &Town) -> Vec<f32> {
        self.unstored.iter().map(|own| own.of(id, town).unwrap_or(0.0)).collect()
    }

    /// Checks the keys of one entry, and compiles its opening.
    fn admit(
        &mut self,
        lexicon: &mut Lexicon,
        path: &KeyPath,
        keys: &NpcKeys,
        town: &Town,
    ) -> Result<(), Fault> {
        let at_key = |table: &str, key: &str, problem| Fault {
            at_key: true,
            ..path.join(table).join(key).blame(problem)
        };
        keys.has.keys().try_for_each(|item| {
            lexicon.item(item).map(drop).map_err(|problem| at_key("has", item, problem))
        })?;
        if let Some(tag) = keys.tastes.0.keys().find(|tag| !lexicon.tastes.contains_key(*tag)) {
            return Err(at_key(
                "tastes",
                tag,
                Problem::unknown("tag of an item,", tag, lexicon.tastes.keys().map(String::as_str)),
            ));
        }
        if !keys.begins.0.is_empty() && self.openings.insert(texts(&keys.begins)) {
            let opening =
                lexicon.effects(&keys.begins, &path.join("begins"), Site::new(town, Scene::ALONE))?;
            lexicon.book.openings.push(opening);
        }
        Ok(())
    }

    /// Whether the trait of this number holds a word, which the rules keep as a code.
    pub fn is_label(&self, number: usize) -> bool {
        matches!(self.traits.get(number), Some((Own { source: Some(TraitSource::Label(_)), .. }, _)))
    }

    pub fn of(&self, id: NpcId, keys: &NpcKeys, town: &Town, rng: &mut Rng) -> Nature {
        let given: Vec<Option<f32>> = self.traits.iter().map(|(own, _)| own.of(id, town)).collect();
        let is_personality =
            |otherwise: &Otherwise| matches!(otherwise, Otherwise::Share(_) | Otherwise::Draw(_));
        // A writer who has said what one character is like does not want more drawn for it.
        let is_written = given
            .iter()
            .zip(&self.traits)
            .any(|(given, (_, otherwise))| given.is_some() && is_personality(otherwise))
            && town.roster.group(id).is_some_and(|group| group.numbered_from.is_none());
        let traits = given.into_iter().zip(&self.traits).map(|(given, (_, otherwise))| {
            given.unwrap_or_else(|| match otherwise {
                Otherwise::Taste(tag) => {
                    keys.tastes.0.get(tag).unwrap_or(&Draw::uniform(-1.0, 1.0)).draw(rng) as f32
                }
                Otherwise::Share(share) if !is_written => (rng.random::<f64>() < *share).into(),
                Otherwise::Draw(draw) if !is_written => draw.draw(rng) as f32,
                _ => 0.0,
            })
        });
        let traits = traits.collect();
        let status = |(own, start): &(Own, Option<Draw<Amount>>)| {
            own.of(id, town).or_else(|| Some(start.as_ref()?.draw(rng) as f32)).unwrap_or(0.0)
        };
        let statuses = self.statuses.iter().map(status).collect();
        let goods = (0..).zip(&self.items).zip(town.file.item.values()).map(|((item, own), declared)| {
            let given = keys.has.get(&own.name).map(|has| has.draw(rng)).or(own.of(id, town).map(f64::from));
            (item, given.or_else(|| Some(declared.start.as_ref()?.draw(rng))).unwrap_or(0.0).round() as u64)
        });
        let opening = self.openings.get_index_of(&texts(&keys.begins)).map(|at| at as u32);
        Nature { statuses, traits, goods: goods.filter(|goods| goods.1 > 0).collect(), opening }
    }
}
