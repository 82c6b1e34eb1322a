//! Finds what a scenario has declared by its name, for rules and for a game's commands alike.

use townsfolk_agents::Party;
use townsfolk_agents::rulebook::Rulebook;
use townsfolk_runtime::NpcId;

use crate::{Problem, Town};

/// The verb and the degree that a name stands for: a degree's own, or else the greatest.
pub(crate) fn deed(book: &Rulebook, name: &str) -> Result<(u16, u8), Problem> {
    let deeds = || (0..=u16::MAX).zip(&book.verbs).filter(|(_, verb)| !verb.degrees.is_empty());
    let names = || {
        let degrees = deeds().flat_map(|(number, verb)| {
            (0..=u8::MAX).zip(&verb.degrees).map(move |(at, degree)| (degree.name.as_str(), number, at))
        });
        degrees.chain(deeds().map(|(number, verb)| (verb.name.as_str(), number, verb.top())))
    };
    let found =
        names().find(|named| named.0.eq_ignore_ascii_case(name)).map(|(_, verb, degree)| (verb, degree));
    found.ok_or_else(|| match deeds().next() {
        Some(_) => Problem::unknown("deed", name, names().map(|named| named.0)),
        None => Problem::new(format_args!("unknown deed `{name}`"))
            .help("declare it in [deed.NAME], or write include = \"standard\""),
    })
}

/// The person or else the group of this name.
pub(crate) fn party(book: &Rulebook, name: &str, town: &Town) -> Result<Party, Problem> {
    let groups = town.society.visible.groups(town);
    let group = groups.and_then(|groups| groups.iter().position(|group| *group == name.to_lowercase()));
    match (town.roster.find(name), group) {
        (Ok(id), _) => Ok(book.party(id, town.appearance(id))),
        (_, Some(group)) => Ok(Party { who: None, group: Some(group as u8) }),
        (Err(problem), None) => {
            Err(match crate::problem::nearest(name, groups.into_iter().flatten().map(String::as_str)) {
                Some(group) => problem.help(format_args!("did you mean `{group}`?")),
                None => problem,
            })
        }
    }
}

impl Town {
    /// The verb and the degree of a deed, by the name of either.
    pub fn deed(&self, name: &str) -> Result<(u16, u8), Problem> {
        deed(&self.book, name)
    }

    /// The person or else the group of this name.
    pub fn party(&self, name: &str) -> Result<Party, Problem> {
        party(&self.book, name, self)
    }

    /// What others see of an agent.
    pub fn appearance(&self, id: NpcId) -> u32 {
        self.society.visible.appearance(id, &self.roster)
    }

    /// The name and the text of each topic, by number.
    pub fn topics(&self) -> impl Iterator<Item = (&str, &str)> + Clone {
        self.society.topics.topics.iter().map(|topic| (&*topic.name, &*topic.text))
    }

    /// The name of each item that can be asked for, by number.
    pub fn wares(&self) -> impl Iterator<Item = &str> + Clone {
        self.society.items.keys().map(String::as_str)
    }

    /// What those who have not been introduced call an NPC.
    pub fn nickname(&self, id: NpcId) -> Option<&str> {
        Some(&self.npc_keys(id)?.nickname.as_ref()?.0)
    }
}
