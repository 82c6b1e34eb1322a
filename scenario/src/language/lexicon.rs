//! The names that a scenario has declared, and the book that its rules are compiled into.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use townsfolk_agents::Party;
use townsfolk_agents::rulebook::{Expr, Rulebook, Sort};

use super::syntax::KEYWORDS;
use super::tokens::is_in_name;
use super::words::{ACTIONS, FUNCTIONS, WORDS, name_of};
use crate::keys::rules::Clauses;
use crate::keys::weights::Trait;
use crate::{Problem, Town};

/// The most traits and tastes that rules can name.
const MOST_TRAITS: usize = 255;
/// What spreadsheets and statistics programs write for a missing number.
const GAPS: [&str; 8] = ["na", "n/a", "#n/a", "nan", "null", "none", "-", "?"];

/// The values of a label, in lower case. A rule holds one as its number from 1, or 0 for none.
pub(crate) type Values = Arc<IndexSet<String>>;

/// What a name stands for.
#[derive(Clone)]
pub(crate) enum Meaning {
    Parameter { value: f32, is_truth: bool },
    Status(u16),
    Bond(u8),
    Item(u16),
    Trait(u16, TraitSource),
}

/// How the value of an NPC's trait is read.
#[derive(Clone)]
pub(crate) enum TraitSource {
    Number,
    Truth,
    Label(Values),
}

impl TraitSource {
    /// The number that a value stands for, if it is one of this kind.
    pub fn read(&self, value: &str) -> Option<f32> {
        let value = value.trim().to_lowercase();
        match (self, value.as_str()) {
            (Self::Label(values), _) => values.get_index_of(&value).map(|at| at as f32 + 1.0),
            (_, "true" | "yes" | "1") => Some(1.0),
            (_, "false" | "no" | "0") => Some(0.0),
            (Self::Truth, _) => None,
            (Self::Number, _) => {
                value.parse().ok().filter(|n: &f32| n.is_finite()).map(|n| n.clamp(-Expr::LIMIT, Expr::LIMIT))
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Lexicon {
    pub book: Rulebook,
    pub names: IndexMap<String, Meaning>,
    /// The goal that each network has where none is set, by the number of the bond.
    pub goals: IndexMap<u8, Clauses>,
    /// The slot of the taste for each cultural tag.
    pub tastes: IndexMap<String, u16>,
    pub intentions: IndexSet<String>,
    /// For each of the book's objects, the entry of `[[object]]` that it is from.
    pub objects: Vec<usize>,
    /// Whether any effect changes the NPC's own `friendship`.
    pub moves_ties: bool,
}

impl Lexicon {
    /// Gives a name its meaning.
    pub fn declare(&mut self, name: &str, meaning: Meaning) -> Result<(), Problem> {
        let own = WORDS.iter().map(|word| word.0).chain(FUNCTIONS.into_iter().chain(ACTIONS).map(name_of));
        if !name.chars().all(is_in_name) || !name.starts_with(|c: char| c.is_alphabetic()) {
            Err(Problem::new(format_args!("a rule could not name `{name}`"))
                .help("use letters, digits and `_`, with a letter first"))
        } else if own.chain(KEYWORDS).chain(["anyone", "never"]).any(|word| word == name) {
            Err(Problem::new(format_args!("`{name}` is a word of the rule language"))
                .help("choose another name"))
        } else if self.names.insert(name.to_owned(), meaning).is_some() {
            Err(Problem::new(format_args!("`{name}` is declared twice"))
                .help("rename one; an included file may have the other"))
        } else {
            Ok(())
        }
    }

    /// Gives each NPC one more fixed number, and returns its slot.
    pub fn add_trait(&mut self, name: &str) -> Result<u16, Problem> {
        if self.book.traits.len() >= MOST_TRAITS {
            return Err(Problem::new(format_args!("rules can use at most {MOST_TRAITS} traits and tastes"))
                .help("remove some"));
        }
        self.book.traits.push(name.to_owned());
        Ok(self.book.trait_slot(self.book.traits.len() - 1))
    }

    /// What a name stands for. A trait from the NPCs' own `traits` takes room once a rule names it.
    pub fn meaning(&mut self, name: &str, town: &Town) -> Result<Option<Meaning>, Problem> {
        if !self.names.contains_key(name) && town.roster.trait_names().contains(name) {
            let meaning = Meaning::Trait(self.add_trait(name)?, kind_of_trait(name, town));
            self.names.insert(name.to_owned(), meaning);
        }
        Ok(self.names.get(name).cloned())
    }

    /// The number of the bond of this name, if it is `what` that `is_right` asks for.
    pub fn bond(&self, what: &str, name: &str, is_right: fn(&Sort) -> bool) -> Result<u8, Problem> {
        let right = || (0..=u8::MAX).zip(&self.book.bonds).filter(|(_, bond)| is_right(&bond.sort));
        let found = right().find(|(_, bond)| bond.name == name).map(|(number, _)| number);
        found.ok_or_else(|| Problem::unknown(what, name, right().map(|(_, bond)| bond.name.as_str())))
    }

    pub fn item(&self, name: &str) -> Result<u16, Problem> {
        match self.names.get(name) {
            Some(&Meaning::Item(item)) => Ok(item),
            _ if self.book.items.is_empty() => Err(Problem::new(format_args!("unknown item `{name}`"))
                .help(format_args!("declare it, as [item.{name}]"))),
            _ => Err(Problem::unknown("item", name, self.book.items.iter().map(|item| item.name.as_str()))),
        }
    }

    /// The person or else the group of this name.
    pub fn party(&self, name: &str, town: &Town) -> Result<Party, Problem> {
        crate::names::party(&self.book, name, town)
    }

    /// Adds to a refusal of `name` that it is a degree, if it is one.
    pub fn if_degree(&self, name: &str, problem: Problem) -> Problem {
        match self.deed(name).map(|(verb, _)| &self.book.verbs[usize::from(verb)].name) {
            Ok(deed) if deed != name => problem.help(format_args!(
                "it is a degree of `{deed}`; name that, and test the degree with `fact == '{name}'`"
            )),
            _ => problem,
        }
    }

    /// The verb and the degree that a name stands for: a degree's own, or else the greatest.
    pub fn deed(&self, name: &str) -> Result<(u16, u8), Problem> {
        crate::names::deed(&self.book, name)
    }
}

fn kind_of_trait(name: &str, town: &Town) -> TraitSource {
    if let Some((_, values)) = town.society.visible.find(name) {
        return TraitSource::Label(Arc::new(values.iter().cloned().collect()));
    }
    let groups = || town.npcs().map(|(group, _)| group);
    let values: BTreeSet<String> = groups()
        .flat_map(|group| group.trait_values(name))
        .map(|value| value.trim().to_lowercase())
        .collect();
    let is_drawn =
        groups().any(|group| matches!(group.profile.person.traits.get(name), Some(Trait::Number(_))));
    let is_all = |source: TraitSource| values.iter().all(|value| source.read(value).is_some());
    let is_number = |value: &String| TraitSource::Number.read(value).is_some();
    match () {
        () if !is_drawn && is_all(TraitSource::Truth) && !values.contains("0") && !values.contains("1") => {
            TraitSource::Truth
        }
        () if is_all(TraitSource::Number) => TraitSource::Number,
        // Reading it as numbers finds the row that has the gap.
        () if values.iter().any(is_number)
            && values.iter().all(|v| is_number(v) || GAPS.contains(&v.as_str())) =>
        {
            TraitSource::Number
        }
        () => TraitSource::Label(Arc::new(values.into_iter().collect())),
    }
}
