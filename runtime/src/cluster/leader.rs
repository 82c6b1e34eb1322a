//! The engine of process 0: its own workers, and a request to the other processes for each thing asked of it.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::Instant;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Cluster, Lane};
use crate::checkpoint::StoredKind;
use crate::faults::Cut;
use crate::host::{Census, Engine, Inspection, Numbering, Wanted, Whom};
use crate::intrusion::Intrusion;
use crate::layout::Layout;
use crate::lockstep::Lockstep;
use crate::outbox::Harvest;
use crate::piece::{Part, Piece, Sieve, decode, encode, take};
use crate::plan::Blueprint;
use crate::rows::Rows;
use crate::{Body, Error, KindId, NpcId, Pose, Tick};

/// The agents of other processes that are looked at in this one at a time.
const VISITORS: u32 = 4096;

/// It goes with the number of a world, since two exist while one is replanned. All but `Close` are answered.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Open { recipe: ByteBuf, kinds: Vec<StoredKind>, numbering: Numbering, threads: usize },
    Close,
    Found,
    Restore(Vec<Piece>),
    Advance { next: Tick, until: Tick },
    Reap,
    Census(Tick),
    Sift(Sieve),
    Agents(KindId, Whom),
    Poses,
    Bodies(Vec<NpcId>),
    Intrude(Tick, Vec<(NpcId, Intrusion)>),
    Number(KindId, u32),
    Cut(Vec<Cut>),
}

pub(crate) struct Leader {
    own: Lockstep,
    world: u32,
    cluster: Cluster,
    /// To the processes from 1 on.
    lanes: Vec<Lane>,
    blueprint: Arc<Blueprint>,
    rows: Rows,
    layout: Layout,
}

impl Leader {
    pub fn new(
        blueprint: &Arc<Blueprint>,
        rows: &Rows,
        numbering: Numbering,
        threads: usize,
        (cluster, recipe): (Cluster, Vec<u8>),
    ) -> Result<Self, Error> {
        static WORLDS: AtomicU32 = AtomicU32::new(0);
        assert_eq!(cluster.rank(), 0, "only process 0 makes worlds; the others follow");
        let mut leader = Self {
            own: Lockstep::new(blueprint, rows, numbering.clone(), threads, Some(cluster.clone()))?,
            world: WORLDS.fetch_add(1, Relaxed),
            lanes: (1..cluster.processes()).map(|process| cluster.lane(process, None)).collect(),
            layout: Layout::new(blueprint, threads * cluster.processes(), 1),
            cluster,
            blueprint: blueprint.clone(),
            rows: rows.empty(),
        };
        let kinds = StoredKind::list(blueprint, &numbering.0);
        leader.all(&Request::Open { recipe: recipe.into(), kinds, numbering, threads }, |_| Ok(()))?;
        Ok(leader)
    }

    /// Sends each other process its request, does `job` here meanwhile, and gives what came of that with their answers.
    fn each<T>(
        &mut self,
        request: impl Fn(&Self, usize) -> Vec<u8>,
        job: impl FnOnce(&mut Lockstep) -> Result<T, Error>,
    ) -> Result<(T, Vec<Vec<u8>>), Error> {
        self.lanes.iter().for_each(|lane| lane.send(request(self, lane.process)));
        let own = self.cluster.guard(|| job(&mut self.own));
        let answers: Result<_, Error> = self.lanes.iter().map(Lane::receive).collect();
        Ok((own?, answers?))
    }

    fn ask<T, R: DeserializeOwned>(
        &mut self,
        request: &Request,
        job: impl FnOnce(&mut Lockstep) -> Result<T, Error>,
    ) -> Result<(T, Vec<R>), Error> {
        let request = encode(&(self.world, request));
        let (own, answers) = self.each(|_, _| request.clone(), job)?;
        Ok((own, answers.iter().map(|bytes| decode("an answer", bytes)).collect::<Result<_, _>>()?))
    }

    /// The same, for a request whose answer is empty.
    fn all<T>(
        &mut self,
        request: &Request,
        job: impl FnOnce(&mut Lockstep) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.ask::<T, ()>(request, job).map(|(own, _)| own)
    }

    fn process_of(&self, id: NpcId) -> usize {
        self.layout.shard(id) * self.cluster.processes() / self.layout.shards
    }
}

impl Drop for Leader {
    fn drop(&mut self) {
        self.lanes.iter().for_each(|lane| lane.send(encode(&(self.world, Request::Close))));
    }
}

impl Engine for Leader {
    fn found(&mut self) -> Result<(), Error> {
        self.all(&Request::Found, Lockstep::found)
    }

    fn restore(&mut self, pieces: Vec<Piece>) -> Result<(), Error> {
        // A body concerns both its region and its mind.
        let share = |leader: &Self, process: usize| -> Vec<Piece> {
            let is_for = |piece: &&Piece| match piece.part {
                Part::Body => true,
                Part::Call => process == 0,
                _ => leader.process_of(piece.id) == process,
            };
            pieces.iter().filter(is_for).cloned().collect()
        };
        let own = share(self, 0);
        let request =
            |leader: &Self, process| encode(&(leader.world, Request::Restore(share(leader, process))));
        self.each(request, |engine| engine.restore(own)).map(drop)
    }

    fn advance(&mut self, next: Tick, until: Tick, deadline: Option<Instant>) -> Result<Tick, Error> {
        self.all(&Request::Advance { next, until }, |engine| engine.advance(next, until, deadline))
    }

    fn reap(&mut self) -> Result<Vec<Harvest>, Error> {
        let (mut harvests, answers) =
            self.each(|leader, _| encode(&(leader.world, Request::Reap)), Lockstep::reap)?;
        for mut bytes in answers.iter().map(Vec::as_slice) {
            while !bytes.is_empty() {
                let counted: Harvest = take("a harvest", &mut bytes)?;
                harvests.push(Harvest { rows: self.rows.unpack(&mut bytes)?, ..counted });
            }
        }
        Ok(harvests)
    }

    fn census(&mut self, now: Tick) -> Result<Census, Error> {
        let (mut whole, parts) = self.ask(&Request::Census(now), |engine| engine.census(now))?;
        parts.iter().for_each(|part| whole.merge(part));
        Ok(whole)
    }

    fn sift(&mut self, sieve: &mut Sieve) -> Result<(), Error> {
        let ((), parts) = self.ask(&Request::Sift(sieve.fork()), |engine| engine.sift(sieve))?;
        parts.into_iter().for_each(|part| sieve.join(part));
        Ok(())
    }

    /// A look cannot be sent, so the agents come to it, a few at a time.
    fn inspect(&mut self, inspection: Inspection) -> Result<(), Error> {
        let Inspection { kind, whom, look } = inspection.clone();
        let parts: Vec<Whom> = match whom {
            Whom::Listed(indexes) => {
                indexes.chunks(VISITORS as usize).map(|part| Whom::Listed(part.into())).collect()
            }
            Whom::Within(Range { start, end }) => {
                let end = end.min(self.own.numbering()?.0[kind.index()]);
                (start..end)
                    .step_by(VISITORS as usize)
                    .map(|first| Whom::Within(first..end.min(first + VISITORS)))
                    .collect()
            }
        };
        self.own.inspect(inspection)?;
        for part in parts {
            let ((), visitors) =
                self.ask::<_, Vec<(NpcId, ByteBuf)>>(&Request::Agents(kind, part), |_| Ok(()))?;
            for (id, bytes) in visitors.iter().flatten() {
                self.blueprint.kinds[kind.index()].show(bytes, &|agent, rules| look(0, *id, agent, rules))?;
            }
        }
        Ok(())
    }

    fn poses(&mut self, wanted: Wanted) -> Result<Vec<(NpcId, Pose)>, Error> {
        let (mut poses, more) =
            self.ask::<_, Vec<(NpcId, Pose)>>(&Request::Poses, |engine| engine.poses(wanted.clone()))?;
        poses.extend(more.into_iter().flatten().filter(|(id, pose)| wanted(*id, pose.at)));
        Ok(poses)
    }

    fn bodies(&mut self, ids: Vec<NpcId>) -> Result<Vec<(NpcId, Body)>, Error> {
        let (own, more) =
            self.ask::<_, Vec<_>>(&Request::Bodies(ids.clone()), |engine| engine.bodies(ids))?;
        Ok(own.into_iter().chain(more.into_iter().flatten()).collect())
    }

    fn intrude(&mut self, now: Tick, intrusions: Vec<(NpcId, Intrusion)>) -> Result<(), Error> {
        self.all(&Request::Intrude(now, intrusions.clone()), |engine| engine.intrude(now, intrusions))
    }

    fn numbering(&mut self) -> Result<Numbering, Error> {
        self.own.numbering()
    }

    fn number(&mut self, kind: KindId, count: u32) -> Result<Range<u32>, Error> {
        self.all(&Request::Number(kind, count), |engine| engine.number(kind, count))
    }

    fn cut(&mut self, cuts: &[Cut]) -> Result<(), Error> {
        self.all(&Request::Cut(cuts.to_vec()), |_| Ok(()))
    }
}
