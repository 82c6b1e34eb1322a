//! Parcels, which arrive exactly once and in order however letters are lost, repeated or delayed.
//!
//! ```text
//! sender                      receiver
//!    Parcel      ──▶          again and again, until a receipt comes; opened the first time
//!                ◀──  Receipt again and again, until it is settled
//!    Settled     ──▶          its number is forgotten once no copy can still be good
//! ```

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Serial, Tick};

use crate::Goods;

/// A copy of a parcel is good for this many timeouts.
const LIFE: u32 = 16;
/// The wait between copies doubles up to this many timeouts.
const LONGEST_WAIT: u32 = 64;
/// An NPC with this many parcels in hand makes no further deal.
const MOST: usize = 32;

/// What is in a parcel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Terms {
    /// Goods, which are kept only if the price can be paid. Either may be empty.
    Trade {
        /// What is enclosed.
        goods: Goods,
        /// What is asked in return.
        price: Goods,
    },
    /// The sender has agreed to a relationship.
    Start(u8, Serial),
    /// That agreement is over, or never held.
    End(u8, Serial),
}

/// A step in the carrying of a parcel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Post {
    /// A copy of a parcel, with the tick at which it was sent.
    Parcel(Serial, Tick, Terms),
    /// The parcel has been opened.
    Receipt(Serial),
    /// The sender will send no more copies.
    Settled(Serial),
}

#[derive(Debug, Serialize, Deserialize)]
enum Duty {
    /// Holds the terms in escrow. Only the first parcel for each receiver is on its way.
    Send(NpcId, Terms),
    Acknowledge,
    Remember,
}

#[derive(Debug, Serialize, Deserialize)]
struct Entry {
    id: Serial,
    duty: Duty,
    due: Tick,
    /// The timeouts to wait after the next copy.
    wait: u32,
}

/// The parcels that an NPC is sending or has lately had.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Mailbag(Vec<Entry>);

impl Mailbag {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each parcel that has no receipt yet, with its receiver.
    pub fn parcels(&self) -> impl Iterator<Item = (NpcId, &Terms)> {
        self.0.iter().filter_map(|entry| {
            if let Duty::Send(to, terms) = &entry.duty { Some((*to, terms)) } else { None }
        })
    }

    /// The goods in those.
    pub fn escrow(&self) -> impl Iterator<Item = (u16, u64)> {
        self.parcels()
            .flat_map(|(_, terms)| if let Terms::Trade { goods, .. } = terms { &goods[..] } else { &[] })
            .copied()
    }

    pub fn is_full(&self) -> bool {
        self.parcels().count() >= MOST
    }

    pub fn add(&mut self, id: Serial, to: NpcId, terms: Terms, now: Tick) {
        let due = if self.first_for(to).is_some() { Tick::NEVER } else { now };
        self.0.push(Entry { id, duty: Duty::Send(to, terms), due, wait: 1 });
    }

    fn first_for(&mut self, receiver: NpcId) -> Option<&mut Entry> {
        self.0.iter_mut().find(|entry| matches!(entry.duty, Duty::Send(to, _) if to == receiver))
    }

    /// Takes a step from `from`, and gives the terms of a parcel that is new and any answer at once.
    pub fn take(
        &mut self,
        from: NpcId,
        post: Post,
        now: Tick,
        timeout: u32,
    ) -> (Option<Terms>, Option<Post>) {
        let life = timeout.saturating_mul(LIFE);
        match post {
            Post::Parcel(id, _, _) if self.0.iter().any(|entry| entry.id == id) => {
                (None, Some(Post::Receipt(id)))
            }
            Post::Parcel(id, sent, terms) if now.since(sent) <= life => {
                self.0.push(Entry { id, duty: Duty::Acknowledge, due: now, wait: 1 });
                (Some(terms), None)
            }
            Post::Parcel(..) => (None, None),
            Post::Receipt(id) => {
                if self.0.extract_if(.., |entry| entry.id == id).count() > 0 {
                    self.first_for(from).into_iter().for_each(|next| next.due = now);
                }
                (None, Some(Post::Settled(id)))
            }
            Post::Settled(id) => {
                let open = self
                    .0
                    .iter_mut()
                    .filter(|entry| entry.id == id && matches!(entry.duty, Duty::Acknowledge));
                open.for_each(|entry| (entry.duty, entry.due) = (Duty::Remember, now.after(life).after(1)));
                (None, None)
            }
        }
    }

    /// Hands over each step that is due with its receiver, and gives the tick of the next.
    pub fn dispatch(&mut self, now: Tick, timeout: u32, mut send: impl FnMut(NpcId, Post)) -> Tick {
        self.0.retain_mut(|entry| {
            match &entry.duty {
                _ if entry.due > now => return true,
                Duty::Send(to, terms) => send(*to, Post::Parcel(entry.id, now, terms.clone())),
                Duty::Acknowledge => send(entry.id.creator, Post::Receipt(entry.id)),
                Duty::Remember => return false,
            }
            entry.due = now.after(timeout.saturating_mul(entry.wait));
            entry.wait = (2 * entry.wait).min(LONGEST_WAIT);
            true
        });
        self.0.iter().map(|entry| entry.due).min().unwrap_or(Tick::NEVER)
    }

    /// One last copy of every parcel, from an NPC who is leaving.
    pub fn last_copies(&self, now: Tick) -> impl Iterator<Item = (NpcId, Post)> {
        self.0.iter().filter_map(move |entry| match &entry.duty {
            Duty::Send(to, terms) => Some((*to, Post::Parcel(entry.id, now, terms.clone()))),
            _ => None,
        })
    }
}
