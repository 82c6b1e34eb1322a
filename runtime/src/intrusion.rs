//! What is done to an agent from outside, between two ticks.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::agent::read;
use crate::mind::{Desk, Fate, Mind};
use crate::missive::Missive;
use crate::outbox::Change;
use crate::{Agent, Contact, Input, NpcId, Order, Tick};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Intrusion {
    Start,
    Removal,
    /// A letter of the agent's kind.
    Letter(Missive),
    Contacts(Arc<[Contact]>),
    /// For its body. The agent is not woken.
    Order(Order),
    Ailment {
        until: Tick,
        is_crash: bool,
    },
}

impl<A: Agent> Mind<A> {
    /// One that has not started does so first.
    pub fn suffer(&mut self, id: NpcId, intrusion: &Intrusion, desk: &mut Desk<'_, A>) -> Fate {
        if self.start(id, desk) == Fate::Gone {
            return Fate::Gone;
        }
        let input = match intrusion {
            Intrusion::Start => None,
            &Intrusion::Ailment { until, is_crash } => {
                self.ail(id, until, is_crash, desk);
                None
            }
            Intrusion::Removal if self.recover(id, desk) == Fate::Gone => return Fate::Gone,
            Intrusion::Removal => Some(Input::Removed),
            Intrusion::Letter(letter) => {
                read::<A>(letter.letter()).map(|letter| Input::Letter { from: id, letter })
            }
            Intrusion::Contacts(others) => Some(Input::Contacts(others)),
            Intrusion::Order(order) => {
                let change = |region| (region, id, Change::Order(order.clone()));
                desk.outbox.changes.extend(self.fittings.region.map(change));
                None
            }
        };
        input.map_or(Fate::Stays, |input| self.wake_closely(id, input, desk))
    }
}
