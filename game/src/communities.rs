//! The communities of a running world, for those who colour by them. Ties are read a slice at a time and Leiden runs
//! on a thread of its own, so no tick waits for either.

use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use townsfolk_agents::{Npc, Rank};
use townsfolk_graphs::{Graph, Partition};
use townsfolk_runtime::{Error, NpcId, World};

/// How many NPCs' ties are read at a time.
const SLICE: u32 = 4000;
/// They are found again after this long, or after this many times as long as finding them took.
const REST: (Duration, u32) = (Duration::from_secs(3), 10);

#[derive(Default)]
pub(crate) struct Communities {
    /// For each NPC by index, the lowest index in its community.
    labels: Vec<Option<u32>>,
    /// The first NPC whose ties are still to be read, and the friendships of those before it.
    reading: (u32, Vec<[u32; 2]>),
    finding: Option<JoinHandle<(Vec<Option<u32>>, Duration)>>,
    due: Option<Instant>,
}

fn find(count: u32, arcs: Vec<[u32; 2]>) -> (Vec<Option<u32>>, Duration) {
    let start = Instant::now();
    let partition = Partition::of(
        &Graph::mutual(count as usize, arcs.into_iter().filter(|arc| arc[0].max(arc[1]) < count)),
        1.0,
    );
    let lowest: Vec<Option<u32>> =
        partition.members().iter().map(|members| members.iter().copied().min()).collect();
    (partition.communities.iter().map(|&community| lowest[community? as usize]).collect(), start.elapsed())
}

impl Communities {
    pub fn of(&self, id: NpcId) -> Option<u32> {
        *self.labels.get(id.bits() as usize)?
    }

    /// Does the next small piece of the work.
    pub fn work(&mut self, world: &mut World) -> Result<(), Error> {
        if let Some((labels, took)) =
            self.finding.take_if(|finding| finding.is_finished()).and_then(|finding| finding.join().ok())
        {
            (self.labels, self.due) = (labels, Some(Instant::now() + REST.0.max(took * REST.1)));
        }
        let Some(kind) = world
            .kind::<Npc>()
            .filter(|_| self.finding.is_none() && self.due.is_none_or(|due| due <= Instant::now()))
        else {
            return Ok(());
        };
        let (count, now, (from, arcs)) =
            (world.numbered()?[usize::from(kind.0)], world.now(), &mut self.reading);
        let friends = world.visit(
            (*from..count.min(*from + SLICE)).map(|index| NpcId::new(kind, index)),
            move |_, npc: &Npc, rules| {
                let fond = npc
                    .ties()
                    .iter(now, &rules.ties)
                    .filter(|tie| rules.ties.rank(Some(tie.level)) >= Rank::Friend);
                Some(fond.map(|tie| tie.to.bits()).collect::<Vec<u32>>())
            },
        )?;
        arcs.extend(
            friends.iter().flat_map(|(id, friends)| friends.iter().map(|&friend| [id.index(), friend])),
        );
        *from += SLICE;
        if *from >= count {
            let (_, arcs) = std::mem::take(&mut self.reading);
            self.finding =
                std::thread::Builder::new().name("communities".into()).spawn(move || find(count, arcs)).ok();
        }
        Ok(())
    }
}

impl Drop for Communities {
    fn drop(&mut self) {
        drop(self.finding.take().map(JoinHandle::join));
    }
}
