//! An NPC that is steered from outside: held for a scene, played, or lent to an outside mind.

use serde::{Deserialize, Serialize};
use smallvec::smallvec;
use townsfolk_runtime::{Gait, Order, Serial};

use super::consulting::Consulting;
use super::playing::Address;
use super::{Cx, Npc, Wait};
use crate::rulebook::{Adjust, Change};
use crate::{Bidding, Ending, Matters, Occasion, PlaceId, Reception};

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Helm {
    pub is_held: bool,
    pub is_player: bool,
    /// Whether it has its state from an older world, and has yet to start in this one.
    pub is_heir: bool,
    /// Whether the player is on its way somewhere, and so is not to be stopped.
    pub is_walking: bool,
    pub address: Option<Address>,
    /// The survey by which a player finds who is talking within earshot.
    pub listening: Option<Serial>,
    pub consulting: Consulting,
}

/// How an NPC is steered from outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Steering {
    /// Whether it is held.
    pub is_held: bool,
    /// Whether it is played.
    pub is_player: bool,
    /// What it puts to an outside mind, and how many ticks it waits.
    pub consults: (Matters, u32),
}

impl Npc {
    pub(super) fn helm(&mut self) -> &mut Helm {
        self.helm.get_or_insert_default()
    }

    /// How it is steered from outside.
    pub fn steering(&self) -> Steering {
        let of = |helm: &Helm| Steering {
            is_held: helm.is_held,
            is_player: helm.is_player,
            consults: helm.consulting.terms,
        };
        self.helm.as_deref().map(of).unwrap_or_default()
    }

    /// Whether it is a player's character.
    #[inline]
    pub fn is_player(&self) -> bool {
        self.helm.as_ref().is_some_and(|helm| helm.is_player)
    }

    #[inline]
    pub(super) fn is_held(&self) -> bool {
        self.helm.as_ref().is_some_and(|helm| helm.is_held)
    }

    /// Whether it has no routine, and takes up nothing by itself.
    #[inline]
    pub(super) fn is_steered(&self) -> bool {
        self.helm.as_ref().is_some_and(|helm| helm.is_held || helm.is_player)
    }

    pub(super) fn obey(&mut self, bidding: Bidding, cx: &mut Cx<'_>) {
        let may_act = self.is_player() && self.can_be_played(&cx.rules().book);
        match bidding {
            Bidding::Hold(is_held) if is_held != self.is_held() => {
                self.change_hands(|helm| helm.is_held = is_held, cx);
                cx.order(if is_held { Order::Halt } else { Order::Proceed });
            }
            Bidding::Play(is_player) if is_player != self.is_player() => {
                self.change_hands(|helm| helm.is_player = is_player, cx);
                if is_player { self.listen_around(cx) } else { cx.cancel(Wait::Listen) }
            }
            Bidding::Consult(matters, patience) => self.consult(matters, patience, cx),
            Bidding::Decide(question, choice) => self.take_decision(question, Some(choice), cx),
            Bidding::Walk(gait) if may_act => self.set_off(gait, cx),
            Bidding::Address(to, intent, manner) if may_act => self.address(to, intent, manner, cx),
            Bidding::Pursue(goal, here, them) if may_act => {
                self.set_off(Gait::Stand, cx);
                self.note_place(here, cx);
                self.raise_named(goal, them, cx);
            }
            Bidding::Pursue(goal, here, them) if !self.is_player() => {
                self.note_position(here);
                self.raise_named(goal, them, cx);
            }
            Bidding::Status(status, to) => {
                self.apply(smallvec![Change::Status(status, Adjust::To(to))], Occasion::Bidding, cx)
            }
            Bidding::Item(item, count) => {
                let held = self.psyche().map_or(0, |psyche| psyche.stock(item));
                let change = if count < held {
                    Change::Use(item, held - count)
                } else {
                    Change::Make(item, count - held)
                };
                self.apply(smallvec![change], Occasion::Bidding, cx);
            }
            Bidding::Tie(other, to) => {
                let change = to - self.level(other, cx).unwrap_or(0.0);
                self.shift_tie(other, change, PlaceId::NONE, Occasion::Bidding, cx);
            }
            _ => {}
        }
        self.drop_idle_helm();
    }

    pub(super) fn drop_idle_helm(&mut self) {
        self.helm.take_if(|helm| !(helm.is_held || helm.is_player || helm.consulting.is_on()));
    }

    /// Drops what it was about, and begins anew as `change` leaves it.
    fn change_hands(&mut self, change: impl FnOnce(&mut Helm), cx: &mut Cx<'_>) {
        change(self.helm());
        self.helm().is_walking = false;
        self.end_address(Reception::Interrupted, cx);
        self.close(Ending::Interrupted, cx);
        self.end_errand(cx);
        self.begin_anew(cx);
    }
}
