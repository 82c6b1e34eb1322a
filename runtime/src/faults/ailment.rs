//! An agent that has stalled or crashed, and what waits for it meanwhile.

use serde::{Deserialize, Serialize};
use townsfolk_spatial::Impasse;

use crate::mind::{Desk, Fate, Mind};
use crate::piece::{decode, encode};
use crate::{Agent, Contact, Input, NpcId, Point, Serial, Tick};

#[derive(Serialize, Deserialize)]
enum Held<L> {
    Letter(NpcId, L),
    /// One from outside, which is in no count.
    Handed(L),
    WalkEnded(Result<Point, Impasse>),
    Survey(Serial, Vec<Contact>),
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Ailment<L> {
    /// The tick at which it goes on.
    pub until: Tick,
    is_crash: bool,
    held: Vec<Held<L>>,
}

impl<L> Ailment<L> {
    /// How many letters wait for it.
    pub fn letters(&self) -> u64 {
        self.held.iter().filter(|held| matches!(held, Held::Letter(..))).count() as u64
    }

    /// Keeps a letter if it can, and tells whether it did.
    pub fn keep(&mut self, from: NpcId, letter: L, mailbox: u32) -> bool {
        let is_kept = !self.is_crash && self.held.len() < mailbox as usize;
        self.held.extend(is_kept.then_some(Held::Letter(from, letter)));
        is_kept
    }

    /// Keeps what the agent would otherwise wait for without end.
    pub fn hold<A: Agent<Letter = L>>(&mut self, input: Input<'_, A>, mailbox: u32) {
        let has_room = self.held.len() < mailbox as usize;
        self.held.extend(match input {
            Input::Letter { letter, .. } if has_room => Some(Held::Handed(letter)),
            Input::Arrived(at) => Some(Held::WalkEnded(Ok(at))),
            Input::Stuck(impasse) => Some(Held::WalkEnded(Err(impasse))),
            Input::Survey { id, found } => Some(Held::Survey(id, found.to_vec())),
            _ => None,
        });
    }
}

impl<A: Agent> Mind<A> {
    pub fn ail(&mut self, id: NpcId, until: Tick, is_crash: bool, desk: &mut Desk<'_, A>) {
        let ailment =
            self.ailment.get_or_insert_with(|| Ailment { until, is_crash, held: Vec::new() }.into());
        (ailment.until, ailment.is_crash) = (ailment.until.max(until), ailment.is_crash | is_crash);
        if is_crash {
            desk.outbox.harvest.letters.dropped += ailment.letters();
            ailment.held.retain(|held| !matches!(held, Held::Letter(..)));
        }
        desk.alarms.extend(self.needs_alarm().map(|tick| (tick, id)));
    }

    /// Ends its ailment, and hands it all that has waited.
    #[cold]
    pub fn recover(&mut self, id: NpcId, desk: &mut Desk<'_, A>) -> Fate {
        let Some(ailment) = self.ailment.take() else { return Fate::Stays };
        let mut fate = Fate::Stays;
        match ailment.is_crash.then(|| decode::<A>(A::KIND, &encode(&self.agent))) {
            Some(Ok(mut agent)) => {
                agent.restored(desk.rules);
                self.agent = agent;
            }
            Some(Err(error)) => {
                desk.fail(id, "its restart", error.to_string(), true);
                fate = self.depart(id, desk);
            }
            None => {}
        }
        for held in ailment.held {
            fate = match held {
                _ if fate == Fate::Gone => {
                    desk.outbox.harvest.letters.undeliverable += u64::from(matches!(held, Held::Letter(..)));
                    continue;
                }
                Held::Letter(from, letter) => {
                    desk.outbox.harvest.letters.delivered += 1;
                    self.wake_closely(id, Input::Letter { from, letter }, desk)
                }
                Held::Handed(letter) => self.wake_closely(id, Input::Letter { from: id, letter }, desk),
                Held::WalkEnded(end) => {
                    self.wake_closely(id, end.map_or_else(Input::Stuck, Input::Arrived), desk)
                }
                Held::Survey(survey, found) => {
                    self.wake_closely(id, Input::Survey { id: survey, found: &found }, desk)
                }
            };
        }
        fate
    }
}
