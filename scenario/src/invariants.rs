//! What must hold of a whole town: the built-in invariants that no one agent can see, and the scenario's own.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use townsfolk_agents::{Commitments, Npc, counted};
use townsfolk_runtime::{Body, Error, Gait, Harm, NpcId, Tally, Tick, World};

use crate::{Span, Town};

/// By default a run is checked each second, but at most this often.
const CHECKS: u32 = 1000;

/// Those of the living, in order of id.
type All = [(NpcId, Commitments)];

fn conversations(tally: &Tally) -> Option<String> {
    let ends =
        [counted::COMPLETED, counted::DECLINED, counted::TIMED_OUT, counted::INTERRUPTED, counted::OPEN];
    let (proposed, ended) =
        (tally.get(counted::PROPOSED), ends.map(|name| tally.get(name)).iter().sum::<u64>());
    (proposed != ended)
        .then(|| format!("{proposed} conversations were proposed, and {ended} have ended or are open"))
}

impl Town {
    /// The ticks between two checks in a run of so many, unless there is nothing to check.
    pub fn checking(&self, ticks: u32) -> Option<u32> {
        let usual = Span(Duration::from_secs(1)).tick(self.clock).0.max(ticks / CHECKS);
        let every = self.file.checks.every.map_or(usual, |every| every.tick(self.clock).0);
        (self.file.checks.enabled || self.measures.has_invariants()).then_some(every.max(1))
    }

    /// Checks a world of this town. That changes nothing in the world.
    pub fn check(self: &Arc<Self>, world: &mut World) -> Result<(), Error> {
        let (tick, mut breach): (Tick, _) = (world.now(), None);
        if self.file.checks.enabled {
            let (tally, all) = (world.check()?, world.inspect(.., |_, npc: &Npc, _| npc.commitments())?);
            let bodies = world.bodies(all.iter().map(|one| one.0))?;
            breach = conversations(&tally)
                .or_else(|| self.items(&tally, &all))
                .or_else(|| self.relationships(&all));
            breach = breach.or_else(|| self.bodies(&all, &bodies)).or_else(|| self.objects(&all));
        }
        if breach.is_none() && self.measures.has_invariants() {
            breach = self.measures.broken(&self.read(world)?).map(|words| format!("`{words}` does not hold"));
        }
        breach.map_or(Ok(()), |what| Err(Error::Breach { tick, what }))
    }

    /// An agent that has stalled or crashed is behind the times, and cannot be blamed for that.
    fn can_lag(&self) -> bool {
        self.faults.strikes.iter().any(|strike| matches!(strike.harm, Harm::Stall | Harm::Crash))
    }

    fn items(&self, tally: &Tally, all: &All) -> Option<String> {
        (0..).zip(&self.book.items).find_map(|(number, item)| {
            let [held, made, used, sent, received, began, abandoned] = item.counters.each_ref().map(|name| i128::from(tally.get(name)));
            let escrow = all.iter().flat_map(|one| &one.1.escrow).filter(|goods| goods.0 == number);
            let (escrow, passing) = (escrow.map(|goods| i128::from(goods.1)).sum::<i128>(), sent - received);
            (held + passing + used != began + made || !(0..=escrow + abandoned).contains(&passing)).then(|| {
                format!(
                    "`{}` is not conserved: of {} there are {held} held, {used} used and {passing} on their way, with {escrow} in escrow",
                    item.name,
                    began + made
                )
            })
        })
    }

    /// Two who are present disagree about a relationship only while one is still telling the other.
    fn relationships(&self, all: &All) -> Option<String> {
        let mut sides = all
            .iter()
            .flat_map(|(id, own)| own.pacts.iter().map(move |&(bond, other)| (*id, own, bond, other)));
        sides.find_map(|(id, own, bond, other)| {
            let theirs = &all[all.binary_search_by_key(&other, |one| one.0).ok()?].1;
            let is_settled = theirs.pacts.contains(&(bond, id))
                || own.writing_to.contains(&other)
                || theirs.writing_to.contains(&id);
            let (bond, [one, other]) =
                (&self.book.bonds[usize::from(bond)].name, [id, other].map(|id| self.roster.name(id)));
            (!is_settled).then(|| {
                format!("{one} has `{bond}` with {other}, who has not, and no word of that is on its way")
            })
        })
    }

    fn bodies(&self, all: &All, bodies: &[(NpcId, Body)]) -> Option<String> {
        let can_lag = self.can_lag();
        all.iter().find_map(|(id, own)| {
            let state = match bodies.binary_search_by_key(id, |body| body.0).map(|at| &bodies[at].1) {
                Err(_) => "has no body",
                Ok(body) if body.is_halted() && !own.is_halting => {
                    "is stuck: it stands halted, and is in no conversation"
                }
                Ok(body) if !can_lag && own.bound.is_some_and(|bound| body.gait != Gait::GoTo(bound)) => {
                    "is stuck: it waits to arrive where its body is not going"
                }
                Ok(_) => return None,
            };
            Some(format!("{} {state}", self.roster.name(*id)))
        })
    }

    fn objects(&self, all: &All) -> Option<String> {
        let mut users = BTreeMap::<u32, usize>::new();
        all.iter().filter_map(|one| one.1.using).for_each(|keeper| *users.entry(keeper).or_default() += 1);
        users.into_iter().filter(|_| !self.can_lag()).find_map(|(keeper, users)| {
            let object = self.book.conduct.object(keeper);
            (users > object.occupancy).then(|| {
                format!("{users} use one `{}`, whose occupancy is {}", object.name, object.occupancy)
            })
        })
    }
}
