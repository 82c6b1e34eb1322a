//! What makes a scenario playable: who the player is, and how the game ends.

use townsfolk_agents::rulebook::Rule;
use townsfolk_runtime::NpcId;

use crate::document::{Fault, KeyPath};
use crate::kinds::NPC;
use crate::language::{Lexicon, Scene, Site};
use crate::{Problem, Town};

/// The table `[game]`, checked. A scenario with none has an empty one.
#[derive(Default)]
pub struct Playable {
    /// The NPC whom a player becomes.
    pub player: Option<NpcId>,
    /// What the game is called.
    pub title: String,
    /// What a player is told at the start.
    pub brief: String,
    /// The statuses and items that a player always has in view.
    pub shows: Vec<String>,
    /// The ways in which it can end, in the order in which they are tried.
    pub endings: Vec<Finale>,
}

/// One way for a player's game to end.
pub struct Finale {
    /// Its name.
    pub name: String,
    /// What must hold of the player.
    pub when: Rule,
    /// Whether it is a win.
    pub is_won: bool,
    /// What the player is told.
    pub text: String,
}

pub(super) fn compile(lexicon: &mut Lexicon, town: &Town) -> Result<Playable, Fault> {
    let (keys, path) = (&town.file.game, KeyPath::of("game"));
    let player = keys.player.as_ref().map(|name| town.roster.find_of_kind(&name.0, NPC));
    let player = player.transpose().map_err(|problem| path.join("player").blame(problem))?;
    let known = || {
        lexicon
            .book
            .statuses
            .iter()
            .map(|one| &*one.name)
            .chain(lexicon.book.items.iter().map(|one| &*one.name))
    };
    if let Some((at, name)) =
        keys.shows.0.iter().enumerate().find(|(_, name)| known().all(|known| known != name.0))
    {
        return Err(path.join("shows").join(at).blame(Problem::unknown("status or item", &name.0, known())));
    }
    let mut endings = Vec::new();
    for (name, keys) in &keys.ending {
        let path = path.join("ending").join(name);
        if keys.when.0.is_empty() {
            return Err(Fault {
                at_key: true,
                ..path.refuse("nothing says when this ending is reached", "give it `when`")
            });
        }
        let when = lexicon.condition(&keys.when, &path.join("when"), Site::new(town, Scene::ALONE))?;
        endings.push(Finale { name: name.clone(), when, is_won: keys.won, text: keys.text.clone() });
    }
    let shows = keys.shows.0.iter().map(|name| name.0.clone()).collect();
    Ok(Playable { player, title: keys.title.clone(), brief: keys.brief.clone(), shows, endings })
}
