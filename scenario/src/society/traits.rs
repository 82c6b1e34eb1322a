//! The traits that NPCs can see in one another, and their matrices.

use std::collections::BTreeSet;

use townsfolk_agents::rulebook::Digit;
use townsfolk_agents::{Matrix, Observation, looks};
use townsfolk_runtime::NpcId;

use crate::document::{Fault, KeyPath};
use crate::keys::social::TraitKeys;
use crate::keys::values::{Name, Names};
use crate::keys::weights::Trait;
use crate::{Chance, Problem, Roster, Town};

/// The values that Perrie and Li give their traits.
const PAPER_VALUES: [(&str, &[&str]); 4] = [
    ("extraversion", &["introvert", "extravert"]),
    ("gender", &["male", "female"]),
    ("age", &["child", "teenager", "young adult", "adult", "middle age", "elderly"]),
    ("class", &["lower", "middle", "upper", "royal"]),
];
/// Their Table 1, the only matrix that they give.
const GENDER: [[f32; 2]; 2] = [[0.95, 0.85], [0.80, 0.95]];

#[derive(Default)]
pub(crate) struct Visible {
    /// The name of each trait, and its values in lower case.
    traits: Vec<(String, Vec<String>)>,
    pub observation: Observation,
}

impl Visible {
    pub fn new(town: &Town) -> Result<Self, Fault> {
        let (mut visible, mut appearances) = (Self::default(), 1);
        let groups =
            town.file.reputation.groups.as_ref().filter(|name| !town.file.traits.contains_key(*name));
        let groups = groups.map(|name| (KeyPath::of("reputation.groups"), name, worn(name, town)));
        let declared =
            town.file.traits.iter().map(|(name, keys)| (KeyPath::of("traits").join(name), name, keys));
        for (path, name, keys) in
            declared.chain(groups.as_ref().map(|(path, name, keys)| (path.clone(), *name, keys)))
        {
            if !town.roster.trait_names().contains(name.as_str()) {
                let problem = Problem::unknown("trait", name, town.roster.trait_names());
                let problem = if town.roster.trait_names().is_empty() {
                    problem.help("give it to NPCs, in their `traits`")
                } else {
                    problem
                };
                return Err(Fault { at_key: true, ..path.blame(problem) });
            }
            let values = values(name, keys, &path)?;
            appearances *= values.len() + 1;
            if appearances > looks::APPEARANCES as usize {
                let message = format!("the traits together have over {} combinations", looks::APPEARANCES);
                return Err(path.refuse(message, "remove a trait, or some of its values"));
            }
            visible.observation.matrices.push(matrix(name, keys, values.len(), &path)?);
            check_values(name, &values, town)?;
            visible.traits.push((name.clone(), values));
        }
        Ok(visible)
    }

    /// Where a trait is in an appearance, and its values, if it is visible.
    pub fn find(&self, name: &str) -> Option<(Digit, &[String])> {
        let (at, base) =
            (self.traits.iter().position(|own| own.0 == name)?, |own: &(String, Vec<String>)| {
                own.1.len() as u32 + 1
            });
        Some((
            Digit { unit: self.traits[..at].iter().map(base).product(), base: base(&self.traits[at]) },
            &self.traits[at].1,
        ))
    }

    /// The groups that have reputations.
    pub fn groups(&self, town: &Town) -> Option<&[String]> {
        Some(self.find(town.file.reputation.groups.as_ref()?)?.1)
    }

    pub fn appearance(&self, id: NpcId, roster: &Roster) -> u32 {
        self.observation.appearance(|at| {
            let (name, values) = &self.traits[at];
            let own = roster.trait_of(id, name)?.to_lowercase();
            values.iter().position(|value| *value == own)
        })
    }
}

/// The keys of a trait that shows, and that keeps nobody from speaking to anybody.
fn worn(name: &str, town: &Town) -> TraitKeys {
    let values: BTreeSet<String> =
        town.npcs().flat_map(|(group, _)| group.trait_values(name)).map(str::to_lowercase).collect();
    TraitKeys {
        values: Some(Names(values.into_iter().map(Name).collect())),
        matrix: None,
        unlike: Some(Chance(1.0)),
    }
}

fn values(name: &str, keys: &TraitKeys, path: &KeyPath) -> Result<Vec<String>, Fault> {
    let given =
        keys.values.as_ref().map(|values| values.0.iter().map(|value| value.0.to_lowercase()).collect());
    let papers = PAPER_VALUES
        .iter()
        .find(|paper| paper.0 == name)
        .map(|paper| paper.1.iter().map(|&value| value.to_owned()).collect());
    let values: Vec<String> = given.or(papers).unwrap_or_default();
    if !(1..=255).contains(&values.len()) || (1..values.len()).any(|at| values[..at].contains(&values[at])) {
        return Err(path
            .join("values")
            .refuse(format_args!("`{name}` needs its values"), "list 1 to 255 different ones in `values`"));
    }
    Ok(values)
}

fn matrix(name: &str, keys: &TraitKeys, size: usize, path: &KeyPath) -> Result<Matrix, Fault> {
    let help = format!("`{name}` has {size} values, so write {size} rows of {size} chances");
    let chances = match (&keys.matrix, keys.unlike) {
        (Some(_), Some(_)) => {
            return Err(path
                .join("unlike")
                .refuse("`matrix` and `unlike` both give the chances", "keep one"));
        }
        (Some(rows), None) if rows.len() != size => {
            return Err(path.join("matrix").refuse(format_args!("this has {} rows", rows.len()), help));
        }
        (Some(rows), None) => match rows.iter().position(|row| row.len() != size) {
            Some(row) => {
                return Err(path
                    .join("matrix")
                    .join(row)
                    .refuse(format_args!("this row has {} chances", rows[row].len()), help));
            }
            None => rows.iter().map(|row| row.iter().map(|chance| chance.0 as f32).collect()).collect(),
        },
        (None, Some(unlike)) => (0..size)
            .map(|row| (0..size).map(|column| if row == column { 1.0 } else { unlike.0 as f32 }).collect())
            .collect(),
        (None, None) if name == "gender" && size == 2 => GENDER.map(Vec::from).into(),
        (None, None) => {
            return Err(
                path.refuse(format_args!("`{name}` has no chances"), "give it a `matrix`, or `unlike = 0.5`")
            );
        }
    };
    Ok(Matrix { chances })
}

/// Refuses any value that an NPC could have and the trait does not.
fn check_values(name: &str, values: &[String], town: &Town) -> Result<(), Fault> {
    for (group, _) in town.npcs() {
        let (profile, is_own) = (&group.profile, group.profile.person.traits.get(name));
        let problem = match group.trait_values(name).find(|value| !values.contains(&value.to_lowercase())) {
            Some(value) => {
                Problem::unknown(&format!("value of `{name}`,"), value, values.iter().map(String::as_str))
            }
            None if matches!(is_own, Some(Trait::Number(_))) => {
                Problem::new("a visible trait cannot be a distribution").help("list its values")
            }
            None => continue,
        };
        return Err(match is_own {
            Some(_) => profile.locate(profile.path.join("traits").join(name).blame(problem)),
            None => KeyPath::of("traits").join(name).join("values").blame(problem),
        });
    }
    Ok(())
}
