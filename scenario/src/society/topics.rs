//! The topics of a scenario, and who starts with which opinion.

use std::collections::BTreeMap;

use rand::RngExt;
use serde::Deserialize;
use townsfolk_agents::{Stance, Topic, TopicKind};
use townsfolk_runtime::{NpcId, Rng};

use crate::document::{Fault, KeyPath};
use crate::keys::social::{Liked, TopicKeys};
use crate::kinds::NpcKeys;
use crate::{Problem, Roster, Town};

/// The most topics that an NPC can be expected to start with.
const MOST_KNOWN: f64 = 255.0;

pub(crate) struct Listed {
    pub name: String,
    pub text: String,
    pub kind: TopicKind,
    known: f64,
    liked: Liked,
}

#[derive(Default)]
pub(crate) struct Catalogue {
    pub topics: Vec<Listed>,
    /// By name in lower case.
    numbers: BTreeMap<String, u16>,
}

/// The topics of a scenario that has none of its own.
fn everyday() -> Vec<TopicKeys> {
    #[derive(Deserialize)]
    struct Everyday {
        topic: Vec<TopicKeys>,
    }
    toml::from_str::<Everyday>(include_str!("../../builtin/everyday-topics.toml"))
        .expect("every test loads these")
        .topic
}

impl Catalogue {
    pub fn new(town: &Town) -> Result<Self, Fault> {
        let everyday = if town.file.topic.is_empty() { everyday() } else { Vec::new() };
        let mut catalogue = Self::default();
        for (at, keys) in town.file.topic.iter().chain(&everyday).enumerate() {
            let (path, name) = (KeyPath::of("topic").join(at), keys.name.0.clone());
            if at >= Topic::LIMIT {
                return Err(
                    path.refuse(format_args!("there are over {} topics", Topic::LIMIT), "remove some")
                );
            }
            if catalogue.numbers.insert(name.to_lowercase(), at as u16).is_some() {
                return Err(path
                    .join("name")
                    .refuse(format_args!("two topics are named `{name}`"), "rename one"));
            }
            if let Some(Liked::ByTrait(name, shares)) = &keys.liked {
                check_trait(name, shares, &town.roster)
                    .map_err(|problem| path.join("liked").blame(problem))?;
            }
            let (known, liked) =
                (keys.known.map_or(1.0, |known| known.0), keys.liked.clone().unwrap_or(Liked::ByAll(0.5)));
            catalogue.topics.push(Listed {
                text: keys.text.clone().unwrap_or(name.clone()),
                name,
                kind: keys.kind.into(),
                known,
                liked,
            });
        }
        let is_drawn = town.npcs().any(|(_, npc)| npc.likes.is_none() && npc.dislikes.is_none());
        if is_drawn && catalogue.topics.iter().map(|topic| topic.known).sum::<f64>() > MOST_KNOWN {
            return Err(KeyPath::of("topic").refuse(
                format_args!("each NPC would know over {MOST_KNOWN} topics"),
                "lower their `known`",
            ));
        }
        town.npcs().try_for_each(|(group, npc)| {
            catalogue.own(npc, &group.profile.path).map(drop).map_err(|f| group.profile.locate(f))
        })?;
        Ok(catalogue)
    }

    pub fn rules(&self) -> Vec<Topic> {
        (0..).zip(&self.topics).map(|(number, topic)| Topic::new(number, topic.kind)).collect()
    }

    pub fn number(&self, name: &str) -> Result<u16, Problem> {
        let unknown = || Problem::unknown("topic", name, self.topics.iter().map(|topic| topic.name.as_str()));
        self.numbers.get(&name.to_lowercase()).copied().ok_or_else(unknown)
    }

    /// The opinions that an NPC's keys list.
    fn own(&self, npc: &NpcKeys, path: &KeyPath) -> Result<Vec<Stance>, Fault> {
        let mut stances: Vec<Stance> = Vec::new();
        for (key, names, likes) in [("likes", &npc.likes, true), ("dislikes", &npc.dislikes, false)] {
            for (at, name) in names.iter().flat_map(|names| &names.0).enumerate() {
                let topic = self.number(&name.0).map_err(|problem| path.join(key).join(at).blame(problem))?;
                if stances.iter().any(|stance| stance.topic == topic) {
                    return Err(path
                        .join(key)
                        .join(at)
                        .refuse(format_args!("`{}` is listed twice", name.0), "remove one"));
                }
                stances.push(Stance { topic, likes });
            }
        }
        Ok(stances)
    }

    /// The opinions that an NPC starts with: those that it lists, or else a draw.
    pub fn stances(&self, npc: &NpcKeys, id: NpcId, roster: &Roster, rng: &mut Rng) -> Vec<Stance> {
        if npc.likes.is_some() || npc.dislikes.is_some() {
            return self.own(npc, &KeyPath::default()).unwrap_or_default();
        }
        let draw = |(topic, listed): (u16, &Listed)| {
            let liked = || match &listed.liked {
                Liked::ByAll(share) => *share,
                Liked::ByTrait(name, shares) => roster
                    .trait_of(id, name)
                    .and_then(|value| shares.get(&value.to_lowercase()).copied())
                    .unwrap_or(0.5),
            };
            (rng.random::<f64>() < listed.known)
                .then(|| Stance { topic, likes: rng.random::<f64>() < liked() })
        };
        (0..).zip(&self.topics).filter_map(draw).collect()
    }
}

fn check_trait(name: &str, shares: &BTreeMap<String, f64>, roster: &Roster) -> Result<(), Problem> {
    let values: Vec<String> =
        roster.groups().flat_map(|group| group.trait_values(name)).map(str::to_lowercase).collect();
    if values.is_empty() {
        return Err(Problem::unknown("trait", name, roster.trait_names()));
    }
    match shares.keys().find(|value| !values.contains(value)) {
        Some(value) => {
            Err(Problem::unknown(&format!("value of `{name}`,"), value, values.iter().map(String::as_str)))
        }
        None => Ok(()),
    }
}
