//! A broker's bodies and calls in stored form.

use serde::{Deserialize, Serialize};

use super::Broker;
use crate::outbox::{Ask, Call};
use crate::piece::{Part, Piece, Sieve, decode};
use crate::{Area, Error, Serial};

#[derive(Serialize, Deserialize)]
enum StoredAsk {
    Signal(Vec<u8>),
    Nearest(u32),
}

impl Broker {
    pub fn sift(&self, sieve: &mut Sieve) {
        let ids = sieve.ids.clone();
        for (id, body) in self.region.bodies(|id| ids.contains(&id.into())) {
            sieve.offer(id.into(), Part::Body, &body);
        }
        for Call { id, area, ask } in self.calls.iter().filter(|call| ids.contains(&call.id.creator)) {
            let kind = &self.blueprint.kinds[id.creator.kind().index()];
            let ask = match ask {
                Ask::Signal(letter) => StoredAsk::Signal(kind.encode_signal(&**letter)),
                Ask::Nearest(limit) => StoredAsk::Nearest(*limit),
            };
            sieve.offer(id.creator, Part::Call, &(id.number, area, ask));
        }
    }

    pub fn restore_call(&mut self, piece: &Piece) -> Result<(), Error> {
        let (number, area, ask): (u32, Area, StoredAsk) = decode("a signal", &piece.bytes)?;
        let kind = &self.blueprint.kinds[piece.id.kind().index()];
        let ask = match ask {
            StoredAsk::Signal(bytes) => Ask::Signal(kind.decode_signal(&bytes)?),
            StoredAsk::Nearest(limit) => Ask::Nearest(limit),
        };
        self.calls.push(Call { id: Serial { creator: piece.id, number }, area, ask });
        Ok(())
    }
}
