//! Which client steers which NPC. Whatever a client has claimed goes back to its own ways when that client goes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use townsfolk_agents::{Matters, Npc, Steering};
use townsfolk_runtime::{Mover, NpcId};

use crate::protocol::{Code, Command, Matter, Refusal, Who, Wish};
use crate::{ClientId, Game};

/// What of an NPC can be claimed. An engine may have its body while a service has its mind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Aspect {
    Hold,
    Body,
    Mind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Terms {
    Held,
    Owned { contacts: bool },
    Lent { matters: Matters, lines: bool, ticks: u32 },
    Played,
}

impl Terms {
    pub fn aspect(self) -> Aspect {
        match self {
            Self::Held => Aspect::Hold,
            Self::Owned { .. } => Aspect::Body,
            Self::Lent { .. } | Self::Played => Aspect::Mind,
        }
    }

    /// The part of them that the world itself holds, if any. Lines are no part of a run.
    fn in_world(self) -> Option<Self> {
        match self {
            Self::Lent { matters, ticks, .. } => {
                matters.contains(&true).then_some(Self::Lent { matters, lines: false, ticks })
            }
            _ => Some(self),
        }
    }
}

/// A claim by the name of its NPC, which outlasts a load.
pub(crate) type Named = (String, Terms);

pub(crate) struct Claim {
    pub client: ClientId,
    pub terms: Terms,
    /// The last wish that was sent, of a body.
    pub wish: Option<Wish>,
    /// Whether a player's game is over.
    pub has_ended: bool,
}

pub(crate) type Claims = BTreeMap<(Aspect, NpcId), Claim>;

pub(crate) fn of_aspect(aspect: Aspect) -> std::ops::RangeInclusive<(Aspect, NpcId)> {
    (aspect, NpcId::from_bits(0))..=(aspect, NpcId::from_bits(u32::MAX))
}

impl Game {
    /// Each player, with its claim.
    pub(crate) fn players(&self) -> impl Iterator<Item = (NpcId, &Claim)> {
        let own = |client: &crate::clients::Client| client.players.clone();
        self.clients
            .all
            .values()
            .flat_map(own)
            .filter_map(|id| Some((id, self.claims.get(&(Aspect::Mind, id))?)))
    }

    /// Has the world steer these NPCs by these terms, or no longer.
    fn steer(&mut self, ids: &[NpcId], terms: Terms, is_on: bool) -> Result<(), Refusal> {
        let npcs: Vec<Who> = ids.iter().map(|id| id.bits().into()).collect();
        let commands = match terms.in_world().filter(|_| !ids.is_empty()) {
            None => Vec::new(),
            Some(Terms::Held) => vec![Command::Hold { npcs, held: is_on }],
            Some(Terms::Owned { contacts }) => vec![Command::Own { npcs, owned: is_on, contacts }],
            Some(Terms::Lent { matters, ticks, .. }) => {
                let takes = Matter::CHOICES.into_iter().zip(matters).filter(|one| one.1 && is_on);
                let deadline = crate::stage::deadline(ticks, self.stage.world().clock());
                vec![Command::Lend {
                    npcs,
                    takes: takes.map(|one| one.0).collect(),
                    deadline: Some(deadline),
                }]
            }
            Some(Terms::Played) if is_on => {
                npcs.into_iter().map(|npc| Command::Join { npc: Some(npc), name: None }).collect()
            }
            Some(Terms::Played) => npcs.into_iter().map(|npc| Command::Quit { npc: Some(npc) }).collect(),
        };
        commands.into_iter().try_for_each(|command| self.stage.apply(command).map(drop))
    }

    fn steer_each(&mut self, mut all: Vec<(Terms, NpcId)>, is_on: bool) -> Result<(), Refusal> {
        all.sort_unstable();
        all.chunk_by(|a, b| a.0 == b.0).try_for_each(|alike| {
            self.steer(&alike.iter().map(|one| one.1).collect::<Vec<_>>(), alike[0].0, is_on)
        })
    }

    fn check_free(&self, client: ClientId, ids: &[NpcId], aspect: Aspect) -> Result<(), Refusal> {
        match ids
            .iter()
            .find(|&&id| self.claims.get(&(aspect, id)).is_some_and(|claim| claim.client != client))
        {
            Some(&id) => {
                Err(Refusal::new(Code::Taken, format_args!("another client has {}", self.person(id).name)))
            }
            None => Ok(()),
        }
    }

    fn note(&mut self, client: ClientId, id: NpcId, terms: Terms) {
        self.claims.insert((terms.aspect(), id), Claim { client, terms, wish: None, has_ended: false });
        if let Some(client) = self.clients.all.get_mut(&client).filter(|_| terms == Terms::Played) {
            client.players.retain(|&own| own != id);
            client.players.push(id);
        }
    }

    /// Claims NPCs that are present, for a client.
    pub(crate) fn claim(&mut self, client: ClientId, ids: &[NpcId], terms: Terms) -> Result<(), Refusal> {
        self.check_free(client, ids, terms.aspect())?;
        let held = |id: NpcId| self.claims.get(&(terms.aspect(), id)).map(|claim| claim.terms);
        let mut changed: Vec<NpcId> = ids.iter().copied().filter(|&id| held(id) != Some(terms)).collect();
        changed.sort_unstable();
        changed.dedup();
        if terms.aspect() == Aspect::Mind {
            self.release(client, &changed, Aspect::Mind)?;
        }
        self.steer(&changed, terms, true)?;
        changed.into_iter().for_each(|id| self.note(client, id, terms));
        Ok(())
    }

    pub(crate) fn release(&mut self, client: ClientId, ids: &[NpcId], aspect: Aspect) -> Result<(), Refusal> {
        self.check_free(client, ids, aspect)?;
        let given: BTreeMap<NpcId, Terms> =
            ids.iter().filter_map(|&id| Some((id, self.claims.remove(&(aspect, id))?.terms))).collect();
        if let Some(client) = self.clients.all.get_mut(&client).filter(|_| aspect == Aspect::Mind) {
            client.players.retain(|id| !given.contains_key(id));
        }
        let present = self.stage.world().bodies(given.keys().copied())?;
        self.steer_each(present.iter().map(|body| (given[&body.0], body.0)).collect(), false)
    }

    /// A client's claims by name, with its players last and in the order in which they joined.
    pub(crate) fn named(&self, client: ClientId) -> Vec<Named> {
        let own =
            self.claims.iter().filter(|(_, claim)| claim.client == client && claim.terms != Terms::Played);
        let players = self
            .clients
            .all
            .get(&client)
            .into_iter()
            .flat_map(|client| &client.players)
            .map(|&id| (id, Terms::Played));
        own.map(|(&(_, id), claim)| (id, claim.terms))
            .chain(players)
            .map(|(id, terms)| (self.person(id).name, terms))
            .collect()
    }

    /// Releases all that a client has. A world that has failed takes no input, and is not told.
    pub(crate) fn give_up(&mut self, client: ClientId) {
        for aspect in [Aspect::Hold, Aspect::Body, Aspect::Mind] {
            let own = self.claims.range(of_aspect(aspect)).filter(|(_, claim)| claim.client == client);
            let ids: Vec<NpcId> = own.map(|(key, _)| key.1).collect();
            if let Err(refusal) = self.release(client, &ids, aspect) {
                tracing::warn!("a client's NPCs were not released: {refusal}");
            }
        }
    }

    /// Those of `named` that are in the world.
    fn resolve(&mut self, named: Vec<Named>) -> Result<Vec<(NpcId, Terms)>, Refusal> {
        let town = self.stage.town();
        let mut found: Vec<_> = named
            .into_iter()
            .filter_map(|(name, terms)| Some((town.roster.find(&name).ok()?, terms)))
            .collect();
        let (present, kind) =
            (self.stage.world().bodies(found.iter().map(|one| one.0))?, self.stage.world().kind::<Npc>());
        found.retain(|&(id, terms)| {
            present.binary_search_by_key(&id, |body| body.0).is_ok()
                && (terms.aspect() == Aspect::Body || Some(id.kind()) == kind)
        });
        Ok(found)
    }

    /// Gives a client who has come back whatever nobody else has taken meanwhile.
    pub(crate) fn claim_again(&mut self, client: ClientId, named: Vec<Named>) -> Result<(), Refusal> {
        let mut free = self.resolve(named)?;
        free.retain(|&(id, terms)| !self.claims.contains_key(&(terms.aspect(), id)));
        free.iter().for_each(|&(id, terms)| self.note(client, id, terms));
        self.steer_each(free.into_iter().map(|(id, terms)| (terms, id)).collect(), true)
    }

    /// How the world itself has its NPCs steered.
    fn steered(&mut self) -> Result<BTreeMap<(Aspect, NpcId), Terms>, Refusal> {
        let world = self.stage.world();
        let minds = world
            .inspect(.., |_, npc: &Npc, _| Some(npc.steering()).filter(|own| *own != Steering::default()))?;
        let minds = minds.into_iter().flat_map(
            |(id, Steering { is_held, is_player, consults: (matters, ticks) })| {
                let mind = if is_player {
                    Some(Terms::Played)
                } else {
                    Terms::Lent { matters, lines: false, ticks }.in_world()
                };
                mind.into_iter().chain(is_held.then_some(Terms::Held)).map(move |terms| (id, terms))
            },
        );
        let bodies = world.poses(|_, _| true)?.into_iter().filter(|(_, pose)| pose.mover != Mover::Gait);
        let bodies = bodies.map(|(id, pose)| (id, Terms::Owned { contacts: pose.mover == Mover::Apart }));
        Ok(minds.chain(bodies).map(|(id, terms)| ((terms.aspect(), id), terms)).collect())
    }

    /// Brings a world that has just been loaded in line with what clients had `claimed` before. Whatever else it
    /// has steered goes to the `heir`, or with none back to its own ways. Where all agrees, the world is not touched.
    pub(crate) fn reclaim(
        &mut self,
        claimed: Vec<(ClientId, Vec<Named>)>,
        heir: Option<ClientId>,
    ) -> Result<(), Refusal> {
        let (mut steered, mut wanting, mut unwanted) = (self.steered()?, Vec::new(), Vec::new());
        self.claims.clear();
        self.clients.all.values_mut().for_each(|client| client.players.clear());
        for (client, named) in claimed {
            for (id, terms) in self.resolve(named)? {
                self.note(client, id, terms);
                let found = steered.remove(&(terms.aspect(), id));
                if found != terms.in_world() {
                    unwanted.extend(found.map(|found| (found, id)));
                    wanting.push((terms, id));
                }
            }
        }
        for ((_, id), terms) in steered {
            match heir {
                Some(heir) => self.note(heir, id, terms),
                None => unwanted.push((terms, id)),
            }
        }
        self.steer_each(unwanted, false)?;
        self.steer_each(wanting, true)
    }
}
