//! What befalls a letter, at the tick at which it would have arrived.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use townsfolk_spatial::hash::{Purpose, mix, salt, unit};

use crate::outbox::{Envelope, Harvest};
use crate::piece::{Part, Piece, Sieve, decode};
use crate::plan::Blueprint;
use crate::{Error, NpcId, Tick};

/// The ticks for which a reordered letter is held. After one, it would still be served before the next from its sender.
const OVERTAKING: u32 = 2;

/// Some agents who are cut off from the rest.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Cut {
    /// The last tick at which they are.
    pub until: Tick,
    /// In order.
    pub members: Vec<NpcId>,
}

/// The letters of one kind that are delayed, by the tick at which they arrive.
pub(crate) struct Transit<L>(BTreeMap<Tick, Vec<Envelope<L>>>);

impl<L> Default for Transit<L> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<L: Clone + Serialize + serde::de::DeserializeOwned> Transit<L> {
    /// Hands each copy of a letter that arrives `now` to `arrive`, and keeps those that are delayed.
    pub fn carry<T: Copy>(
        &mut self,
        letters: impl IntoIterator<Item = (Envelope<L>, T)>,
        now: Tick,
        blueprint: &Blueprint,
        harvest: &mut Harvest,
        mut arrive: impl FnMut(Envelope<L>, T),
    ) {
        let (faults, cuts) = (&blueprint.faults, blueprint.cuts());
        let (salt, is_on) = (salt(blueprint.setting.seed, Purpose::Mishap, 0), faults.during.contains(&now));
        let [mut lost, mut severed, mut delayed] = [0; 3];
        for (envelope, tag) in letters {
            let (hash, ends) = (mix(salt, envelope.id.bits()), [envelope.id.creator, envelope.to]);
            let happens = |draw: u64, chance: f64| is_on && unit(mix(hash, draw)) < chance;
            let parts = |cut: &Cut| {
                let [from, to] = ends.map(|end| cut.members.binary_search(&end).is_ok());
                from != to
            };
            if cuts.iter().any(|cut| now <= cut.until && parts(cut)) {
                severed += 1;
                continue;
            } else if happens(0, faults.loss) {
                lost += 1;
                continue;
            }
            let twin = happens(1, faults.duplicate).then(|| envelope.clone());
            harvest.letters.duplicated += u64::from(twin.is_some());
            for (copy, draw) in [envelope].into_iter().chain(twin).zip([2, 4]) {
                let way = if is_on { mix(hash, draw) % (u64::from(faults.delay) + 1) } else { 0 };
                let due =
                    now.after(way as u32).after(OVERTAKING * u32::from(happens(draw + 1, faults.reorder)));
                if due == now {
                    arrive(copy, tag);
                } else {
                    delayed += 1;
                    self.0.entry(due).or_default().push(copy);
                }
            }
        }
        harvest.letters.dropped += lost + severed;
        for (name, count) in [("faults.lost", lost), ("faults.severed", severed), ("faults.delayed", delayed)]
        {
            harvest.tally.add(name, count);
        }
    }

    /// Takes out the delayed letters whose tick has come.
    pub fn due(&mut self, now: Tick) -> impl Iterator<Item = Envelope<L>> {
        self.0.extract_if(..=now, |_, _| true).flat_map(|(_, letters)| letters)
    }

    pub fn next_due(&self) -> Tick {
        self.0.first_key_value().map_or(Tick::NEVER, |(&tick, _)| tick)
    }

    pub fn count(&self) -> u64 {
        self.0.values().map(|letters| letters.len() as u64).sum()
    }

    pub fn sift(&self, sieve: &mut Sieve) {
        for (due, letters) in &self.0 {
            letters.iter().for_each(|envelope| sieve.offer(envelope.to, Part::Delayed, &(due, envelope)));
        }
    }

    pub fn restore(&mut self, piece: &Piece) -> Result<(), Error> {
        let (due, envelope): (Tick, Envelope<L>) = decode("a delayed letter", &piece.bytes)?;
        self.0.entry(due).or_default().push(Envelope { to: piece.id, ..envelope });
        Ok(())
    }
}
