//! Compiles objects and animation cues.

use indexmap::IndexSet;
use townsfolk_agents::rulebook::{Action, Animation, Conduct, Expr, Object, Owner, Statement, Target};
use townsfolk_runtime::{NpcId, Point};

use crate::document::{Fault, KeyPath};
use crate::keys::values::Name;
use crate::keys::world::ObjectKeys;
use crate::kinds::{KEEPER, NPC};
use crate::language::{Lexicon, Meaning, Scene, Site};
use crate::{Problem, Span, Town};

/// The most cues, and the most regions of a body.
const MOST_CUES: usize = 64;
/// The most objects in one district.
const MOST_OBJECTS: usize = 4096;

pub(super) fn compile(lexicon: &mut Lexicon, town: &Town) -> Result<(), Fault> {
    cues(&mut lexicon.book.conduct, town)?;
    lexicon.book.conduct.keepers = Some(KEEPER);
    for (entry, keys) in town.file.object.iter().enumerate() {
        let path = KeyPath::of("object").join(entry);
        let points = town.ground.points(&keys.at).map_err(|problem| path.join("at").blame(problem))?;
        let count = lexicon.objects.len() + points.len();
        if count > MOST_OBJECTS
            || count as u64 * u64::from(town.ground.atlas.districts.count()) > NpcId::LIMIT.into()
        {
            return Err(path.refuse(
                format_args!("there are over {MOST_OBJECTS} objects, or {} in all districts", NpcId::LIMIT),
                "place fewer",
            ));
        }
        let objects = points
            .into_iter()
            .map(|at| object(lexicon, keys, at, &path, town))
            .collect::<Result<Vec<_>, _>>()?;
        lexicon.book.conduct.objects.extend(objects);
        lexicon.objects.resize(count, entry);
    }
    Ok(())
}

fn object(
    lexicon: &mut Lexicon,
    keys: &ObjectKeys,
    at: Point,
    path: &KeyPath,
    town: &Town,
) -> Result<Object, Fault> {
    let mut effects = lexicon.effects(&keys.effects, &path.join("do"), Site::new(town, Scene::ALONE))?;
    for (name, amount) in &keys.satisfies {
        let Some(&Meaning::Status(status)) = lexicon.names.get(name) else {
            let problem = Problem::unknown(
                "status",
                name,
                lexicon.book.statuses.iter().map(|status| status.name.as_str()),
            );
            return Err(Fault { at_key: true, ..path.join("satisfies").join(name).blame(problem) });
        };
        let (when, value) = (Expr::Number(1.0), Expr::Number(-amount.0 as f32));
        effects.statements.push(Statement { when, action: Action::Add(Target::Status(status)), value });
    }
    let owner = match keys.owner.as_ref().map(|owner| owner.0.as_str()) {
        None => Ok(Owner::Nobody),
        Some("household") => {
            town.ground.atlas.place_at(at, &town.ground.space).map(Owner::Household).ok_or_else(|| {
                Problem::new("this object is in no place, so it has no household")
                    .help("add a [[place]] around it")
            })
        }
        Some(name) => town.roster.find_of_kind(name, NPC).map(Owner::Person),
    };
    let then = keys.then.as_ref().map(|name| lexicon.objects_called(&name.0)).transpose();
    Ok(Object {
        name: keys.name.0.clone(),
        at,
        owner: owner.map_err(|problem| path.join("owner").blame(problem))?,
        occupancy: keys.occupancy.map_or(1, |most| most.0 as usize),
        takes: keys.takes.unwrap_or(Span::seconds(10)).tick(town.clock).0.max(1),
        effects,
        then: then.map_err(|problem| path.join("then").blame(problem))?.unwrap_or_default(),
        durability: keys.durability.map(|uses| uses.0),
        repair: keys.repair.unwrap_or(Span::NEVER).tick(town.clock).0,
        cue: cue(keys.cue.as_ref(), path, town)?,
    })
}

impl Lexicon {
    /// The objects of this name, each with a weight of 1.
    pub(crate) fn objects_called(&self, name: &str) -> Result<Vec<(u16, f32)>, Problem> {
        let objects = &self.book.conduct.objects;
        let found: Vec<_> = (0..)
            .zip(objects)
            .filter(|(_, one)| one.name.eq_ignore_ascii_case(name))
            .map(|(number, _)| (number, 1.0))
            .collect();
        let known: IndexSet<&str> = objects.iter().map(|object| object.name.as_str()).collect();
        if found.is_empty() { Err(Problem::unknown("object", name, known)) } else { Ok(found) }
    }
}

/// The number of the cue that the key `cue` of the table at `path` names.
pub(super) fn cue(name: Option<&Name>, path: &KeyPath, town: &Town) -> Result<Option<u8>, Fault> {
    let (cues, Some(Name(name))) = (&town.file.cue, name) else { return Ok(None) };
    let unknown = || path.join("cue").blame(Problem::unknown("cue", name, cues.keys().map(String::as_str)));
    Ok(Some(cues.get_index_of(name).ok_or_else(unknown)? as u8))
}

fn cues(conduct: &mut Conduct, town: &Town) -> Result<(), Fault> {
    let cues = &town.file.cue;
    let mut regions: IndexSet<&str> =
        cues.values().flat_map(|keys| &keys.regions.0).map(|name| name.0.as_str()).collect();
    regions.extend(regions.is_empty().then_some("body"));
    if cues.len().max(regions.len()) > MOST_CUES {
        return Err(KeyPath::of("cue")
            .refuse(format_args!("there are over {MOST_CUES} cues or regions"), "remove some"));
    }
    for (name, keys) in cues {
        let named = keys.regions.0.iter().filter_map(|region| regions.get_index_of(region.0.as_str()));
        conduct.cues.push(Animation {
            name: name.clone(),
            priority: keys.priority.map_or(0.0, |priority| priority.0 as f32),
            regions: named.map(|region| 1 << region).reduce(|all, one| all | one).unwrap_or(u64::MAX),
            blend: keys.blend.map_or(0.2, |blend| blend.0.as_secs_f32()),
        });
    }
    conduct.regions = regions.into_iter().map(str::to_owned).collect();
    conduct.usual_cues = Conduct::USUAL_CUES.map(|name| cues.get_index_of(name).map(|at| at as u8));
    Ok(())
}
