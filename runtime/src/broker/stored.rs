//! A broker's bodies and calls in stored form.

use super::Broker;
use crate::outbox::Call;
use crate::piece::{Part, Piece, Sieve, decode};
use crate::{Error, Serial};

impl Broker {
    pub fn sift(&self, sieve: &mut Sieve) {
        let ids = sieve.ids;
        for (id, body) in self.region.bodies(|id| ids.contains(id.into())) {
            sieve.offer(id.into(), Part::Body, &body);
        }
        for Call { id, area, ask } in &self.calls {
            sieve.offer(id.creator, Part::Call, &(id.number, area, ask));
        }
    }

    pub fn restore_call(&mut self, piece: &Piece) -> Result<(), Error> {
        let (number, area, ask) = decode("a signal", &piece.bytes)?;
        let mut call = Call { id: Serial { creator: piece.id, number }, area, ask };
        call.open(&self.blueprint).map(|()| self.calls.push(call))
    }
}
