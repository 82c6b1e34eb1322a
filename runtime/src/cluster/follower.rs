//! What every process but the first does: it holds its share of each world, and answers the leader.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use serde_bytes::ByteBuf;

use super::Cluster;
use super::courier::Ending;
use super::leader::Request;
use crate::checkpoint::StoredKind;
use crate::host::{Engine, Inspection};
use crate::intrusion::Intrusion;
use crate::live::lock;
use crate::lockstep::Lockstep;
use crate::piece::{decode, put};
use crate::plan::Blueprint;
use crate::{Error, Plan};

type Share = (Lockstep, Arc<Blueprint>);

impl Cluster {
    /// Works for process 0 until that is done. `plan` makes what the leader has [shared](Plan::share), from its recipe.
    pub fn follow(self, plan: impl Fn(&[u8]) -> Result<Plan, String>) -> Result<(), Error> {
        let (lane, mut shares) = (self.lane(0, None), BTreeMap::<u32, Share>::new());
        let mut serve = || {
            let mut out = Vec::new();
            match decode("a request", &lane.receive()?)? {
                (world, Request::Close) => {
                    shares.remove(&world);
                    return Ok(());
                }
                (world, Request::Open { recipe, kinds, numbering, threads }) => {
                    let Plan { blueprint, rows, .. } = plan(&recipe).map_err(Error::Cluster)?;
                    if blueprint.kinds.len() != kinds.len()
                        || StoredKind::list(&blueprint, &numbering.0) != kinds
                    {
                        let why =
                            "its kinds of agent are not those of process 0; run the same program on all";
                        return Err(Error::Cluster(why.into()));
                    }
                    let blueprint = Arc::new(blueprint);
                    let engine = Lockstep::new(&blueprint, &rows, numbering, threads, Some(self.clone()))?;
                    shares.insert(world, (engine, blueprint));
                }
                (world, request) => {
                    match answer(request, shares.get_mut(&world).expect("it was opened"), &mut out) {
                        // The leader has met the same one, and reports it.
                        Ok(()) | Err(Error::Panic(_)) => {}
                        Err(error) => return Err(error),
                    }
                }
            }
            lane.send(out);
            Ok(())
        };
        while self.guard(&mut serve).is_ok() {}
        if let Some(Ending::Failed(why)) = self.0.ending() { Err(Error::Cluster(why)) } else { Ok(()) }
    }
}

fn answer(request: Request, (engine, blueprint): &mut Share, out: &mut Vec<u8>) -> Result<(), Error> {
    match request {
        Request::Open { .. } | Request::Close => {}
        Request::Found => engine.found()?,
        Request::Restore(pieces) => engine.restore(pieces)?,
        Request::Advance { next, until } => drop(engine.advance(next, until, None)?),
        Request::Reap => {
            for harvest in engine.reap()? {
                put(out, &harvest);
                harvest.rows.pack(out);
            }
        }
        Request::Census(now) => put(out, &engine.census(now)?),
        Request::Sift(mut sieve) => {
            engine.sift(&mut sieve)?;
            put(out, &sieve);
        }
        Request::Agents(kind, whom) => {
            let (stored, of) = (Arc::new(Mutex::new(Vec::new())), blueprint.kinds[kind.index()].clone());
            let filled = stored.clone();
            let look = move |_, id, agent: &dyn std::any::Any, _: &dyn std::any::Any| {
                let bytes = ByteBuf::from(of.encode_agent(agent));
                lock(&filled).push((id, bytes));
            };
            engine.inspect(Inspection { kind, whom, look: Arc::new(look) })?;
            put(out, &*lock(&stored));
        }
        Request::Poses => put(out, &engine.poses(Arc::new(|_, _| true))?),
        Request::Bodies(ids) => put(out, &engine.bodies(ids)?),
        Request::Intrude(now, mut intrusions) => {
            for (id, intrusion) in &mut intrusions {
                if let Intrusion::Letter(letter) = intrusion {
                    letter.open(&*blueprint.kinds[id.kind().index()])?;
                }
            }
            engine.intrude(now, intrusions)?;
        }
        Request::Number(kind, count) => _ = engine.number(kind, count)?,
        Request::Cut(cuts) => blueprint.set_cuts(cuts),
    }
    Ok(())
}
