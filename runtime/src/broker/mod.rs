//! The broker: it owns the bodies of one region, and decides who meets whom.
//!
//! Like an agent it has no I/O. Each host carries its batches: frontiers to the other brokers,
//! and dispatches to the minds.

mod replay;
mod stored;

use std::sync::Arc;

use foldhash::HashMap;
use townsfolk_spatial::{Body, BodyId, Border, Neighbour, Point, Pose, Region};

use crate::host::Wanted;
use crate::layout::Layout;
use crate::outbox::{Ask, Call, Change};
use crate::percepts::{Dispatch, Nearest, Notice, Percepts};
use crate::plan::Blueprint;
use crate::{NpcId, Tally, Tick};

/// What one broker sends to another after moving its bodies.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Frontier {
    border: Border,
    /// Signals and surveys that reach into the receiver's region.
    pub calls: Vec<Call>,
    /// The bodies that the sender's are following.
    leaders: Vec<BodyId>,
}

impl AsMut<Border> for Frontier {
    fn as_mut(&mut self) -> &mut Border {
        &mut self.border
    }
}

pub(crate) struct Broker {
    blueprint: Arc<Blueprint>,
    layout: Layout,
    region: Region,
    calls: Vec<Call>,
}

impl Broker {
    pub fn new(blueprint: Arc<Blueprint>, layout: Layout, number: usize) -> Self {
        let mut region = Region::new(blueprint.physics.clone(), layout.regions, number);
        region.pave(blueprint.junctions.clone());
        if number < layout.regions {
            // A little over an even share, for those who stray in and for the ghosts of the border.
            let share =
                blueprint.kinds.iter().map(|kind| kind.founders() as usize).sum::<usize>() / layout.regions;
            region.reserve(share + share / 16);
        }
        Self { blueprint, layout, region, calls: Vec::new() }
    }

    pub fn apply_all(&mut self, changes: &mut Vec<(NpcId, Change)>) {
        let mut changes = changes.drain(..);
        while !changes.as_slice().is_empty() {
            self.region
                .expect(changes.as_slice().iter().take(Region::EXPECTED).map(|change| change.0.into()));
            changes.by_ref().take(Region::EXPECTED).for_each(|(id, change)| self.apply(id, change));
        }
    }

    pub fn apply(&mut self, id: NpcId, change: Change) {
        match change {
            Change::Enter(body) => self.region.insert(id.into(), *body),
            Change::Order(order) => self.region.order(id.into(), order),
            Change::Remove => self.region.remove(id.into()),
            Change::Call(mut call) => {
                call.area.centre = call.area.centre.or_else(|| Some(self.region.find(id.into())?.at));
                self.calls.push(*call);
            }
        }
    }

    /// The first half of a tick: moves the bodies, and fills a frontier for each region.
    pub fn walk(&mut self, tick: Tick, frontiers: &mut [Frontier], dispatches: &mut [Dispatch]) {
        if self.blueprint.network.is_some() {
            return frontiers[0].calls.append(&mut self.calls);
        }
        let layout = &self.layout;
        self.region.step(tick.0, |id, end| {
            percepts(dispatches, layout, id.into()).notices.push((id.into(), Notice::WalkEnded(end)));
        });
        let leaders = self.region.leaders();
        self.region.export(frontiers, |id, region| {
            percepts(dispatches, layout, id.into()).moved.push((id.into(), region as u16));
        });
        for (region, frontier) in frontiers.iter_mut().enumerate() {
            let reaches = |call: &&Call| layout.strips.touches(region, centre(call), call.area.radius);
            frontier.calls.extend(self.calls.iter().filter(reaches).cloned());
            frontier.leaders.clone_from(&leaders);
        }
        self.calls.clear();
    }

    /// The second half: empties the frontiers that came, and fills a dispatch for each thread.
    pub fn sense(
        &mut self,
        tick: Tick,
        frontiers: &mut [Frontier],
        dispatches: &mut [Dispatch],
        tally: &mut Tally,
    ) {
        let layout = &self.layout;
        if let Some(network) = &self.blueprint.network {
            replay::contacts(
                network,
                &self.region,
                self.blueprint.setting.seed,
                tick,
                reporter(dispatches, layout),
            );
        } else {
            self.region.import(frontiers);
            tally.add(Tally::CROWDED, self.region.contacts(tick.0, reporter(dispatches, layout)));
        }
        for frontier in frontiers {
            frontier.calls.drain(..).for_each(|call| self.answer(&call, tick, dispatches));
            // Every broker is told, since the follower may just have passed to any of them.
            for leader in frontier.leaders.drain(..).filter_map(|id| self.region.find(id)) {
                dispatches.iter_mut().for_each(|dispatch| dispatch.leaders.push((leader.id, leader.at)));
            }
        }
    }

    fn answer(&self, call: &Call, tick: Tick, dispatches: &mut [Dispatch]) {
        let (id, at) = (call.id, centre(call));
        let mut notify =
            |to: NpcId, notice: Notice| percepts(dispatches, &self.layout, to).notices.push((to, notice));
        match &call.ask {
            Ask::Signal(letter) => self.reach(call, tick, |body, facing| {
                notify(
                    body.id.into(),
                    Notice::Signal { id, at, here: body.at, facing, letter: letter.clone() },
                );
            }),
            Ask::Nearest(limit) => {
                let (space, mut found) = (self.blueprint.setting.space, Vec::new());
                self.reach(call, tick, |body, _| found.push((space.distance(at, body.at), body.into())));
                notify(id.creator, Notice::Survey { id, nearest: Nearest::new(found, *limit as usize) });
            }
        }
    }

    /// Visits each body here that a call reaches.
    fn reach(&self, call: &Call, tick: Tick, mut visit: impl FnMut(Neighbour, [f32; 2])) {
        let walls = self.blueprint.setting.map.as_ref().filter(|_| !call.area.through_walls);
        let mut visit = |body: Neighbour, facing: [f32; 2]| {
            if body.id != call.id.creator.into()
                && walls.is_none_or(|map| map.is_clear(centre(call), body.at))
            {
                visit(body, facing);
            }
        };
        match &self.blueprint.network {
            Some(network) => replay::company(
                network,
                &self.region,
                (self.blueprint.setting.seed, tick),
                call.id.creator,
                call.area.filter,
            )
            .into_iter()
            .for_each(|body| visit(body, [1.0, 0.0])),
            None => self.region.within(centre(call), call.area.radius, call.area.filter, visit),
        }
    }

    /// Steers the followers, with the answers that came in `dispatches`.
    pub fn pursue(&mut self, dispatches: &mut [Dispatch]) {
        if dispatches.iter().any(|dispatch| !dispatch.leaders.is_empty()) {
            let leaders: HashMap<BodyId, Point> =
                dispatches.iter_mut().flat_map(|d| d.leaders.drain(..)).collect();
            self.region.pursue(|leader| leaders.get(&leader).copied());
        }
    }

    pub fn poses(&self, wanted: &Wanted) -> Vec<(NpcId, Pose)> {
        self.region.poses(|id, at| wanted(id.into(), at)).map(|(id, pose)| (id.into(), pose)).collect()
    }

    pub fn bodies(&self, ids: &[NpcId]) -> Vec<(NpcId, Body)> {
        ids.iter().filter_map(|&id| Some((id, self.region.body(id.into())?))).collect()
    }

    /// The next tick at which this broker has work, if it is sent no changes after `tick`.
    pub fn next_due(&self, tick: Tick) -> Tick {
        match &self.blueprint.network {
            Some(network) => replay::next_due(network, &self.region, tick),
            None => self.region.next_due(tick.0).map_or(Tick::NEVER, Tick),
        }
    }
}

fn centre(call: &Call) -> Point {
    call.area.centre.unwrap_or_default()
}

fn reporter<'a>(dispatches: &'a mut [Dispatch], layout: &'a Layout) -> impl FnMut(BodyId, &[Neighbour]) + 'a {
    #[inline(always)]
    |id, others| percepts(dispatches, layout, id.into()).meet(id.into(), others)
}

#[inline(always)]
fn percepts<'a>(dispatches: &'a mut [Dispatch], layout: &Layout, id: NpcId) -> &'a mut Percepts {
    &mut dispatches[layout.shard(id)].percepts[id.kind().index()]
}
