//! Subscriptions, and the patches and wishes that they bring. The bodies that any client wants are fetched in one pass.

use foldhash::HashSet;
use townsfolk_agents::looks;
use townsfolk_runtime::{Body, Gait, NpcId, Point, Pose};
use townsfolk_scenario::Town;

use crate::claims::{Aspect, of_aspect};
use crate::clients::Client;
use crate::protocol::{Code, Event, Feed, Patch, Refusal, Role, Subscription, Tint, Who, Wish};
use crate::view::{Rectangle, View, lot};
use crate::{ClientId, Game};

/// The most bodies in one client's patches, and in a player's.
const MOST_BODIES: [u32; 2] = [20_000, 2000];
/// How far a player sees along each axis.
const PLAYERS_SIGHT: f64 = 40.0;
/// A patch is cut into messages of about this many bytes, since Godot's buffer holds 65,535 by default.
const MESSAGE_BYTES: usize = 48_000;

/// For each cell of a coarse grid, the thickest sample that any client takes of it.
struct Demand {
    side: usize,
    scale: [f64; 2],
    cuts: Vec<Option<u32>>,
    listed: HashSet<NpcId>,
    /// A bit for each remainder of the listed ids, which spares nearly all others the search.
    sieve: [u64; 16],
}

impl Demand {
    fn of<'a>(views: impl Iterator<Item = &'a View>, town: &Town) -> Self {
        let side = (town.roster.size().isqrt() as usize / 2).clamp(1, 256);
        let scale = town.space().map_or([0.0; 2], |space| space.size().map(|length| side as f64 / length));
        let mut demand =
            Self { side, scale, cuts: vec![None; side * side], listed: HashSet::default(), sieve: [0; 16] };
        for view in views {
            demand.listed.extend(&view.listed);
            let Some(Rectangle([left, top, right, bottom])) = view.area else { continue };
            let ([left, top], [right, bottom]) = (demand.cell(left, top), demand.cell(right, bottom));
            for row in demand.cuts.chunks_mut(side).take(bottom + 1).skip(top) {
                row[left..=right].iter_mut().for_each(|cut| *cut = (*cut).max(Some(view.cut)));
            }
        }
        demand
            .listed
            .iter()
            .for_each(|id| demand.sieve[id.index() as usize / 64 % 16] |= 1 << (id.index() % 64));
        demand
    }

    #[inline]
    fn cell(&self, x: f64, y: f64) -> [usize; 2] {
        [x * self.scale[0], y * self.scale[1]].map(|along| (along as usize).min(self.side - 1))
    }

    #[inline]
    fn wants(&self, id: NpcId, at: Point) -> bool {
        let [x, y] = self.cell(at.x(), at.y());
        self.cuts[y * self.side + x].is_some_and(|cut| lot(id) <= cut)
            || (self.sieve[id.index() as usize / 64 % 16] >> (id.index() % 64) & 1 == 1
                && self.listed.contains(&id))
    }
}

/// Cuts a patch into messages that each fit. A body's name comes no later than the body.
fn split(whole: Patch) -> Vec<Patch> {
    fn deal<T>(
        parts: &mut Vec<(usize, Patch)>,
        items: Vec<T>,
        bytes: impl Fn(&T) -> usize,
        list: impl Fn(&mut Patch) -> &mut Vec<T>,
    ) {
        for item in items {
            if let Some((_, last)) = parts.last().filter(|last| last.0 + bytes(&item) > MESSAGE_BYTES) {
                parts.push((0, Patch { sample: last.sample, ..Patch::default() }));
            }
            let (size, patch) = parts.last_mut().expect("there is a first part");
            *size += bytes(&item);
            list(patch).push(item);
        }
    }
    let Patch { reset, sample, bodies, names, tints, gone } = whole;
    let mut parts = vec![(0, Patch { reset, sample, ..Patch::default() })];
    deal(&mut parts, gone, |_| 11, |patch| &mut patch.gone);
    deal(&mut parts, names, |name| 16 + 2 * name.1.len(), |patch| &mut patch.names);
    deal(&mut parts, bodies, |_| 52, |patch| &mut patch.bodies);
    deal(&mut parts, tints, |_| 26, |patch| &mut patch.tints);
    parts.into_iter().map(|part| part.1).collect()
}

fn wish(body: &Body, town: &Town) -> Wish {
    let mut wish = Wish { speed: body.speed, ..Wish::default() };
    match &body.gait {
        _ if body.is_halted() => {}
        Gait::Wander { .. } => wish.wander = true,
        &Gait::Follow { leader, within } => (wish.follow, wish.within) = (Some(leader.0), within.units()),
        gait => wish.to = gait.goal(town.junctions()).map(|to| [to.x(), to.y()]),
    }
    wish
}

impl Game {
    pub(crate) fn subscribe(&mut self, client: ClientId, mut asked: Subscription) -> Result<(), Refusal> {
        let (town, is_player) = (self.stage.town(), self.clients.all[&client].role == Role::Player);
        let reads_minds = asked.everyone
            || !asked.npcs.is_empty()
            || asked.tint.is_some()
            || asked.feeds.contains(&Feed::Stats);
        if is_player && reads_minds {
            return Err(Refusal::new(
                Code::Forbidden,
                "a player senses only what is around it; leave out `everyone`, `npcs`, `tint` and `stats`",
            ));
        }
        let most = MOST_BODIES[usize::from(is_player)];
        if !(1..=most).contains(&asked.limit) || asked.npcs.len() > most as usize {
            return Err(Refusal::invalid(format_args!(
                "`limit` is from 1 to {most}, and `npcs` can list that many"
            )));
        } else if asked.area.is_some_and(|[left, top, right, bottom]| !(left <= right && top <= bottom)) {
            return Err(Refusal::invalid("`area` is left, top, right and bottom, in that order"));
        }
        let listed: HashSet<NpcId> =
            asked.npcs.iter().map(|who| self.stage.id(who)).collect::<Result<_, _>>()?;
        let tint = asked.tint.as_ref().map(|tint| self.tinting(tint)).transpose()?;
        let name = |who: &mut Who| {
            if let Some(id) = self.stage.id(who).ok().filter(|&id| town.roster.kind_name(id).is_some()) {
                *who = Who::Name(town.roster.name(id).to_string());
            }
        };
        asked.npcs.iter_mut().for_each(name);
        if let Some(Tint::Reputation(of)) = &mut asked.tint {
            name(of);
        }

        let view = &mut self.clients.all[&client].view;
        let (area, size) = (
            asked.area.or(asked.everyone.then_some([0.0, 0.0, f64::MAX, f64::MAX])),
            town.space().map_or([1.0; 2], |space| space.size()),
        );
        // The first sample is sized as if bodies were spread evenly. One of nearly the same size is kept, so that panning shows the same bodies.
        let extent = |area: Option<[f64; 4]>| {
            area.map_or(0.0, |edges| {
                (0..2)
                    .map(|axis| {
                        (edges[axis + 2].min(size[axis]) - edges[axis].max(0.0)).max(0.0) / size[axis]
                    })
                    .product()
            })
        };
        let (before, after) = (extent(view.area.map(|area| area.0)), extent(area));
        if view.asked.is_none() || !(0.7..1.4).contains(&(after / before)) {
            view.cut = (f64::from(asked.limit) / (after * f64::from(town.roster.size()))
                * f64::from(u32::MAX))
            .min(u32::MAX.into()) as u32;
        }
        if !asked.feeds.contains(&Feed::Patch) {
            view.cut = u32::MAX;
        }
        if view.tint != tint {
            view.shown.values_mut().for_each(|shown| shown.tint = None);
        }
        view.must_reset |= std::mem::take(&mut asked.reset) || !view.wants(Feed::Patch);
        (view.area, view.listed, view.tint, view.asked) = (area.map(Rectangle), listed, tint, Some(asked));
        if !view.looks() {
            view.shown.clear();
        }
        self.is_stale = true;
        Ok(())
    }

    /// The same in a world that may no longer have all that it names.
    pub(crate) fn subscribe_again(&mut self, client: ClientId, mut asked: Subscription) {
        asked.npcs.retain(|who| self.stage.id(who).is_ok());
        asked.tint = asked.tint.filter(|tint| self.tinting(tint).is_ok());
        drop(self.subscribe(client, asked));
    }

    /// Sends each client what has changed in its view, and gives every body that any has in view.
    pub(crate) fn send_patches(&mut self) -> Result<Vec<(NpcId, Pose)>, Refusal> {
        if !self
            .clients
            .all
            .values()
            .any(|client| client.view.asked.is_some() && (client.view.looks() || client.role == Role::Player))
        {
            return Ok(Vec::new());
        }
        let (town, now, players): (_, _, HashSet<NpcId>) =
            (self.stage.town(), self.stage.now(), self.players().map(|player| player.0).collect());
        let bodies = if players.is_empty() {
            Vec::new()
        } else {
            self.stage.world().bodies(players.iter().copied())?
        };
        for client in self.clients.all.values_mut().filter(|client| client.role == Role::Player) {
            let at = bodies
                .iter()
                .find(|body| Some(body.0) == client.player())
                .map(|body| [body.1.at.x(), body.1.at.y()]);
            client.view.area = at.map(|[x, y]| {
                Rectangle([x - PLAYERS_SIGHT, y - PLAYERS_SIGHT, x + PLAYERS_SIGHT, y + PLAYERS_SIGHT])
            });
            client.view.listed = client.player().into_iter().collect();
        }
        let demand = Demand::of(
            self.clients.all.values().map(|client| &client.view).filter(|view| view.looks()),
            &town,
        );
        let poses = self.stage.world().poses(move |id, at| demand.wants(id, at))?;
        for at in 0..self.clients.all.len() {
            let Client { role, view, .. } = &mut self.clients.all[at];
            if !view.looks() {
                continue;
            }
            let is_seen = |_, pose: &Pose| *role == Role::Owner || !pose.look.has(looks::HIDDEN);
            let mut patch = view.look(&poses, (now, town.clock.tick_seconds() as f32), is_seen, |id| {
                !players.is_empty() && players.contains(&id)
            });
            if view.wants(Feed::Patch) {
                patch
                    .names
                    .iter_mut()
                    .for_each(|(id, name)| *name = town.roster.name(NpcId::from_bits(*id)).to_string());
                self.hide_names(at, &mut patch)?;
                patch.tints = self.fresh_tints(at)?;
                split(patch).into_iter().for_each(|part| self.clients.all[at].send(now, Event::Patch(part)));
            }
        }
        Ok(poses)
    }

    /// A player knows one who has a nickname by that, until they have been introduced.
    fn hide_names(&mut self, client: usize, patch: &mut Patch) -> Result<(), Refusal> {
        let (town, now, client) = (self.stage.town(), self.stage.now(), &mut self.clients.all[client]);
        let Some(player) =
            client.player().filter(|_| client.role == Role::Player && !town.rulebook().nicknamed.is_empty())
        else {
            return Ok(());
        };
        let nicknamed: Vec<NpcId> =
            client.view.shown.keys().copied().filter(|&id| town.rulebook().is_nicknamed(id)).collect();
        let known = self.stage.world().visit([player], move |_, npc: &townsfolk_agents::Npc, rules| {
            Some(
                nicknamed
                    .iter()
                    .map(|&id| (id, npc.knows_name([player, id], rules, now)))
                    .collect::<Vec<_>>(),
            )
        })?;
        for (id, is_known) in known.into_iter().flat_map(|known| known.1) {
            if client
                .view
                .shown
                .get_mut(&id)
                .is_some_and(|shown| std::mem::replace(&mut shown.is_stranger, !is_known) == is_known)
            {
                let name = town
                    .nickname(id)
                    .filter(|_| !is_known)
                    .map_or_else(|| town.roster.name(id).to_string(), str::to_owned);
                patch.names.retain(|named| named.0 != id.bits());
                patch.names.push((id.bits(), name));
            }
        }
        Ok(())
    }

    /// Tells the owner of each body if that would now move otherwise.
    pub(crate) fn send_wishes(&mut self) -> Result<(), Refusal> {
        let ids: Vec<NpcId> = self.claims.range(of_aspect(Aspect::Body)).map(|(key, _)| key.1).collect();
        if ids.is_empty() {
            return Ok(());
        }
        let (town, now) = (self.stage.town(), self.stage.now());
        for (id, body) in self.stage.world().bodies(ids)? {
            let (wish, claim) = (wish(&body, &town), self.claims.get_mut(&(Aspect::Body, id)));
            if let Some(claim) = claim.filter(|claim| claim.wish.as_ref() != Some(&wish)) {
                let (client, _) = (claim.client, claim.wish.insert(wish.clone()));
                let npc = self.person(id);
                self.clients.send(client, now, Event::Wish { npc, wish });
            }
        }
        Ok(())
    }
}
