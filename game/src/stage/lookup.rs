//! From the names and numbers in a command to the things of a world.

use townsfolk_agents::{Belief, Fact, Npc, Spreader, Story};
use townsfolk_runtime::{Body, NpcId, Point, Serial};
use townsfolk_scenario::{Problem, Town};

use super::Stage;
use crate::protocol::{Found, Likeness, Refusal, Which, Who};

/// How many cells from a wall a point is moved.
const LEEWAY: i32 = 16;
/// The most characters of a text that a client makes up.
const LONGEST_TEXT: usize = 1000;

/// The number of `name` among `names`.
pub(super) fn number<'a>(
    what: &str,
    name: &str,
    names: impl Iterator<Item = &'a str> + Clone,
) -> Result<u16, Refusal> {
    let found = names
        .clone()
        .position(|known| known == name)
        .or_else(|| names.clone().position(|known| known.eq_ignore_ascii_case(name)));
    Ok(found.ok_or_else(|| Problem::unknown(what, name, names))? as u16)
}

pub(crate) fn check_text(text: &str) -> Result<(), Refusal> {
    match text.chars().count() {
        1..=LONGEST_TEXT => Ok(()),
        _ => Err(Refusal::invalid(format_args!("a text has from 1 to {LONGEST_TEXT} characters"))),
    }
}

/// A test on facts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Wanted {
    event: Option<u32>,
    verb: Option<u16>,
    text: Option<String>,
    /// The scenario's events that have that text.
    worded: Vec<u32>,
    id: Option<Serial>,
    by: Option<NpcId>,
    against: Option<NpcId>,
}

impl Wanted {
    /// The same story as `fact`, in any version.
    pub fn kin_of(fact: &Fact) -> Self {
        match &fact.story {
            Story::Deed(deed) => Self { verb: Some(deed.verb), against: deed.object.who, ..Self::default() },
            _ => Self { id: Some(fact.id), ..Self::default() },
        }
    }

    /// A denial is no account of the deed, unless it is asked for by its id.
    pub fn fits(&self, fact: &Fact) -> bool {
        let (story, deed) = (&fact.story, fact.story.deed());
        self.id.map_or(deed.is_none_or(|deed| !deed.is_denial), |id| id == fact.id)
            && self.event.is_none_or(|event| story.event() == Some(event))
            && self.verb.is_none_or(|verb| deed.is_some_and(|deed| deed.verb == verb))
            && self.text.as_deref().is_none_or(|text| {
                matches!(story, Story::Own(own) if **own == *text)
                    || story.event().is_some_and(|event| self.worded.contains(&event))
            })
            && self.by.is_none_or(|by| fact.subject == Some(by))
            && self.against.is_none_or(|against| deed.is_some_and(|deed| deed.object.who == Some(against)))
    }

    /// The freshest of those that an NPC holds and that pass `is_fit`.
    pub fn freshest<'a>(&self, npc: &'a Npc, is_fit: impl Fn(&Belief) -> bool) -> Option<&'a Belief> {
        let held = npc
            .memory()
            .beliefs()
            .iter()
            .filter(|belief| belief.stance().is_none() && self.fits(&belief.fact) && is_fit(belief));
        held.max_by_key(|belief| (belief.refreshed != Belief::LONG_AGO, belief.refreshed))
    }

    /// Whether it is the one fact of the plain spreaders.
    pub fn is_rumor(&self) -> bool {
        self.event == Some(Spreader::EVENT)
    }
}

fn id_of(who: &Who, town: &Town) -> Result<NpcId, Refusal> {
    match who {
        &Who::Id(id) => Ok(NpcId::from_bits(id)),
        Who::Name(name) => Ok(town.roster.find(name)?),
    }
}

impl Stage {
    /// The id of an agent, who may since have left.
    pub fn id(&self, who: &Who) -> Result<NpcId, Refusal> {
        id_of(who, self.simulation.town())
    }

    /// The ids of agents that are all present, in the order given.
    pub fn present<'a>(&mut self, all: impl IntoIterator<Item = &'a Who>) -> Result<Vec<NpcId>, Refusal> {
        let ids: Vec<NpcId> = all.into_iter().map(|who| self.id(who)).collect::<Result<_, _>>()?;
        let bodies = self.world().bodies(ids.iter().copied())?;
        match ids.iter().find(|id| bodies.binary_search_by_key(*id, |body| body.0).is_err()) {
            Some(&id) => Err(self.absent(id)),
            None => Ok(ids),
        }
    }

    fn absent(&self, id: NpcId) -> Refusal {
        let roster = &self.simulation.town().roster;
        match roster.kind_name(id) {
            Some(_) => Refusal::invalid(format_args!("{} has left the world", roster.name(id))),
            None => Refusal::invalid(format_args!(
                "no agent has the id {}; take one from a patch, or give a name",
                id.bits()
            )),
        }
    }

    /// The same, for those that must be NPCs.
    pub fn npcs<'a>(&mut self, all: impl IntoIterator<Item = &'a Who>) -> Result<Vec<NpcId>, Refusal> {
        let (ids, kind) = (self.present(all)?, self.world().kind::<Npc>());
        match ids.iter().find(|id| Some(id.kind()) != kind) {
            Some(&id) => Err(Refusal::invalid(format_args!(
                "{} is no NPC, and only an NPC has such a mind",
                self.town().roster.name(id)
            ))),
            None => Ok(ids),
        }
    }

    pub fn npc(&mut self, who: &Who) -> Result<NpcId, Refusal> {
        Ok(self.npcs([who])?[0])
    }

    pub fn body(&mut self, id: NpcId) -> Result<Body, Refusal> {
        self.world().body(id)?.ok_or_else(|| self.absent(id))
    }

    pub fn find(&mut self, id: NpcId) -> Result<Found, Refusal> {
        let at = self.body(id)?.at;
        Ok(Found { id: id.bits(), name: self.town().roster.name(id).to_string(), at: [at.x(), at.y()] })
    }

    /// What `read` finds in one NPC.
    pub fn read<T: Send + 'static>(
        &mut self,
        id: NpcId,
        read: impl Fn(&Npc, &townsfolk_agents::Rules) -> T + Send + Sync + 'static,
    ) -> Result<T, Refusal> {
        let found = self.world().visit([id], move |_, npc, rules| Some(read(npc, rules)))?.pop();
        found.map(|found| found.1).ok_or_else(|| self.absent(id))
    }

    /// That point, or else the nearest cell that is open and to which there is a way `from` another.
    pub fn footing(&self, at: [f64; 2], from: Option<Point>) -> Result<Point, Refusal> {
        let (point, Some(map)) = (self.point(at)?, self.simulation.town().map()) else {
            return self.point(at);
        };
        let cell = map.nearest(point.cell(), LEEWAY, |cell| {
            from.is_none_or(|from| map.joins(from.cell(), cell).is_ok())
        });
        cell.map(|cell| if cell == point.cell() { point } else { cell.centre() }).ok_or_else(|| {
            Refusal::invalid(format_args!(
                "no ground within {LEEWAY} of {at:?} can be reached; name a point in the open"
            ))
        })
    }

    /// The id of someone who is or has been in the world.
    pub fn someone(&self, who: &Who) -> Result<NpcId, Refusal> {
        let id = self.id(who)?;
        self.simulation.town().roster.kind_name(id).map(|_| id).ok_or_else(|| self.absent(id))
    }

    pub fn point(&self, [x, y]: [f64; 2]) -> Result<Point, Refusal> {
        let space = self.simulation.town().space();
        let [width, height] =
            space.ok_or_else(|| Refusal::invalid("a trace or a graph has no places"))?.size();
        match (0.0..=width).contains(&x) && (0.0..=height).contains(&y) {
            true => Ok(Point::new(x, y)),
            false => Err(Refusal::invalid(format_args!(
                "[{x}, {y}] is outside the space, which is {width} by {height}"
            ))),
        }
    }

    pub fn wanted(&self, which: &Which) -> Result<Wanted, Refusal> {
        let town = self.simulation.town();
        let Likeness { name, text, id, by, against } = match which {
            Which::Name(name) => Likeness { name: Some(name.clone()), ..Likeness::default() },
            Which::Like(like) => like.clone(),
        };
        let [by, against] = [by, against].map(|who| who.map(|who| id_of(&who, town)).transpose());
        let id = id.map(|id| id.parse().map_err(Refusal::invalid)).transpose()?;
        let worded = town
            .events
            .iter()
            .zip(town.event_numbers())
            .filter(|(event, _)| Some(&event.text) == text.as_ref());
        let mut wanted = Wanted {
            worded: worded.map(|event| event.1).collect(),
            text,
            id,
            by: by?,
            against: against?,
            ..Wanted::default()
        };
        if let Some(name) = name {
            let (events, verbs) = (
                town.events.iter().map(|event| &*event.name),
                town.rulebook().verbs.iter().map(|verb| &*verb.name),
            );
            // As in records, a deed whose name an event has too is followed by what it is.
            let deed =
                name.strip_suffix(" (deed)").and_then(|deed| verbs.clone().position(|verb| verb == deed));
            let at = deed.map_or_else(
                || number("event, deed or exchange,", &name, events.chain(verbs)).map(usize::from),
                |at| Ok(at + town.events.len()),
            )?;
            match at.checked_sub(town.events.len()) {
                Some(verb) => wanted.verb = Some(verb as u16),
                None => wanted.event = town.event_numbers().nth(at),
            }
        }
        Ok(wanted)
    }
}
