//! The keeper: a bodiless agent that decides who may use one object.
//!
//! Each use is granted up to a stated tick, and the user stops then whatever becomes of the letters.
//! So no loss, delay or repeat can put an object over its occupancy, or leave it taken for good.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Agent, Audit, Context, Input, Serial, Tick};

use crate::rulebook::Rulebook;
use crate::{Dealing, Letter, Taken};

/// Keeps one object in one district.
#[derive(Debug, Serialize, Deserialize)]
pub struct Keeper {
    object: u16,
    /// The claim of each user, and when its turn ends.
    users: Vec<(Serial, Tick)>,
    /// The uses since it was last mended.
    wear: u32,
    /// When it can next be used.
    mended: Tick,
}

impl Keeper {
    /// The keeper of this index. Those of one district follow one another.
    pub fn new(index: u32, book: &Rulebook) -> Self {
        let object = book.conduct.kept_by(index);
        Self { object, users: Vec::new(), wear: 0, mended: Tick(0) }
    }

    /// Takes over the wear of the same object in an older world.
    pub fn inherit(&mut self, old: &Self) {
        (self.wear, self.mended) = (old.wear, old.mended);
    }

    /// Whether its object is broken or used up.
    pub fn is_broken(&self, now: Tick) -> bool {
        now < self.mended && self.users.iter().all(|user| user.1 <= now)
    }

    fn grant(&mut self, claim: Serial, now: Tick, book: &Rulebook) -> Result<Tick, Taken> {
        let object = &book.conduct.objects[usize::from(self.object)];
        self.users.retain(|user| user.1 > now);
        if let Some(&(_, until)) = self.users.iter().find(|user| user.0 == claim) {
            return Ok(until);
        }
        if now < self.mended {
            return Err(Taken::Broken);
        } else if self.users.len() >= object.occupancy {
            return Err(Taken::Busy);
        }
        let until = now.after(object.takes).after(1);
        self.users.push((claim, until));
        self.wear += 1;
        if object.durability.is_some_and(|uses| self.wear >= uses) {
            (self.wear, self.mended) = (0, until.after(object.repair));
        }
        Ok(until)
    }
}

impl Agent for Keeper {
    const KIND: &'static str = "keeper";
    type Letter = Letter;
    type Timer = ();
    type Rules = Arc<Rulebook>;

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        let Input::Letter { from, letter: Letter::Deal(dealing) } = input else { return };
        match *dealing {
            Dealing::Claim(claim) => {
                let until = self.grant(claim, cx.now(), cx.rules());
                cx.send(from, Dealing::Turn { claim, until }.into());
            }
            Dealing::Release(claim) => self.users.retain(|user| user.0 != claim),
            _ => {}
        }
    }

    fn check(&self, audit: &Audit<'_, Self>) -> Result<(), String> {
        let (object, users) = (&audit.rules.conduct.objects[usize::from(self.object)], self.users.len());
        if users > object.occupancy {
            Err(format!("{users} have a turn at its `{}`", object.name))
        } else {
            Ok(())
        }
    }
}
