//! Deals out a plan's strikes. Each comes straight after its tick, so a checkpoint of that tick has had it.

use townsfolk_spatial::hash::{mix, unit};

use super::World;
use crate::faults::Cut;
use crate::intrusion::Intrusion;
use crate::plan::Blueprint;
use crate::{Among, Error, Harm, KindId, NpcId, Order, Point, Strike, Tally, Tick};

pub(super) fn arrivals(Blueprint { faults, kinds, setting, .. }: &Blueprint) -> Vec<(Tick, NpcId)> {
    let has_any = faults.strikes.iter().any(|strike| strike.harm == Harm::Arrive);
    let kinds = (0..).map(KindId).zip(kinds).filter(|_| has_any);
    let founders = kinds.flat_map(|(id, kind)| (0..kind.founders()).map(move |index| NpcId::new(id, index)));
    let mut arrivals: Vec<_> =
        founders.filter_map(|id| Some((faults.arrival(setting.seed, id)?, id))).collect();
    arrivals.sort_unstable();
    arrivals
}

/// A point drawn evenly from a circle.
fn scatter(centre: Point, radius: f64, hash: u64) -> Point {
    let (far, (sin, cos)) =
        (radius * unit(hash).sqrt(), libm::sincos(std::f64::consts::TAU * unit(mix(hash, 0))));
    Point::new(centre.x() + far * cos, centre.y() + far * sin)
}

impl World {
    fn arrivals_from(&self, tick: Tick) -> &[(Tick, NpcId)] {
        &self.arrivals[self.arrivals.partition_point(|arrival| arrival.0 < tick)..]
    }

    /// The first tick that is not yet run after which anything strikes.
    pub(super) fn next_strike(&self) -> Tick {
        let arrival = self.arrivals_from(self.next).first().map_or(Tick::NEVER, |arrival| arrival.0);
        self.blueprint.faults.strikes.iter().map(|strike| strike.next(self.next)).fold(arrival, Tick::min)
    }

    pub(super) fn strike(&mut self) -> Result<(), Error> {
        let (now, blueprint) = (self.now(), self.blueprint.clone());
        self.let_in()?;
        for (number, strike) in blueprint.faults.strikes.iter().enumerate() {
            let Strike { harm, lasts, .. } = *strike;
            if harm == Harm::Arrive || strike.next(now) != now {
                continue;
            }
            let (victims, last) = (self.victims(number)?, now.after(lasts));
            self.count_victims(harm, victims.len());
            let intrusion = |hash: u64| match harm {
                Harm::Leave => Intrusion::Removal,
                Harm::Gather(centre, radius) => {
                    Intrusion::Order(Order::Teleport(scatter(centre, radius, hash)))
                }
                _ => Intrusion::Ailment { until: last.after(1), is_crash: harm == Harm::Crash },
            };
            if harm == Harm::Cut {
                let mut cuts: Vec<Cut> =
                    blueprint.cuts().iter().filter(|cut| cut.until > now).cloned().collect();
                cuts.push(Cut { until: last, members: victims.iter().map(|victim| victim.0).collect() });
                self.set_cuts(cuts)?;
            } else {
                self.intrude(victims.into_iter().map(|(id, hash)| (id, intrusion(hash))))?;
            }
        }
        Ok(())
    }

    /// Each with a hash of its own, in order of id.
    fn victims(&mut self, number: usize) -> Result<Vec<(NpcId, u64)>, Error> {
        let (now, blueprint) = (self.now(), self.blueprint.clone());
        let picked = self.poses(move |id, at| {
            let Blueprint { faults, setting, .. } = &*blueprint;
            let is_beyond = matches!(faults.strikes[number].among, Among::Within(centre, radius) if setting.space.distance(centre, at) > radius);
            !is_beyond && faults.picks(setting.seed, number, now, id).is_some()
        })?;
        let Blueprint { faults, setting, .. } = &*self.blueprint;
        Ok(picked
            .iter()
            .filter_map(|&(id, _)| Some((id, faults.picks(setting.seed, number, now, id)?)))
            .collect())
    }

    fn let_in(&mut self) -> Result<(), Error> {
        let now = self.now();
        let due = self.arrivals_from(now).iter().take_while(|arrival| arrival.0 == now);
        let mut ids: Vec<NpcId> = due.map(|arrival| arrival.1).collect();
        if ids.is_empty() {
            return Ok(());
        }
        // A successor has had all its founders admitted already.
        let present = self.bodies(ids.iter().copied())?;
        ids.retain(|id| present.binary_search_by_key(id, |body| body.0).is_err());
        self.settle()?;
        let admitted = self.bring_in(&ids, |newcomer| newcomer.body.is_some())?;
        self.count_victims(Harm::Arrive, admitted.len());
        Ok(())
    }

    fn count_victims(&mut self, harm: Harm, victims: usize) {
        let mut tally = Tally::default();
        tally.add(harm.counter(), victims as u64);
        tally.publish();
        self.tally.merge(&tally);
    }
}
