//! Items and relationships change hands by [parcel](crate::Post), so none is lost or doubled, and
//! both sides come to agree once letters get through.

use townsfolk_runtime::{NpcId, Serial};

use super::{Cx, Npc, Wait};
use crate::rulebook::{Cue, Item};
use crate::{Goods, Letter, Post, Terms};

fn count(goods: &Goods, account: usize, cx: &mut Cx<'_>) {
    let items = &cx.rules().book.items;
    goods.iter().for_each(|&(item, count)| cx.count_by(&items[usize::from(item)].counters[account], count));
}

impl Npc {
    /// Whether it has sent a parcel of which it has no receipt yet.
    pub fn has_parcels(&self) -> bool {
        self.psyche()
            .and_then(|psyche| psyche.mailbag.as_ref())
            .is_some_and(|bag| bag.parcels().next().is_some())
    }

    /// Whether it has few enough parcels in hand to agree to anything more.
    pub(super) fn can_deal(&self) -> bool {
        self.psyche().is_some_and(|psyche| psyche.mailbag.as_ref().is_none_or(|bag| !bag.is_full()))
    }

    pub(super) fn take_stock(&self, cx: &mut Cx<'_>) {
        self.psyche().into_iter().for_each(|psyche| count(&psyche.belongings().collect(), Item::BEGAN, cx));
    }

    pub(super) fn use_up(&mut self, goods: &Goods, cx: &mut Cx<'_>) {
        self.psyche.iter_mut().for_each(|psyche| count(&psyche.take_out(goods), Item::USED, cx));
    }

    pub(super) fn make(&mut self, goods: &Goods, cx: &mut Cx<'_>) {
        self.psyche.iter_mut().for_each(|psyche| psyche.take_in(goods));
        count(goods, Item::MADE, cx);
    }

    /// Sends as much of `goods` as it has, to be kept by one who can pay the `price`.
    pub(super) fn send_goods(&mut self, to: NpcId, goods: &Goods, price: Goods, cx: &mut Cx<'_>) {
        // Another kind of agent would never open the parcel.
        let Some(psyche) = self.psyche.as_mut().filter(|_| cx.is::<Self>(to)) else { return };
        let goods = psyche.take_out(goods);
        if !(goods.is_empty() && price.is_empty()) {
            count(&goods, Item::SENT, cx);
            self.send_parcel(to, Terms::Trade { goods, price }, cx);
        }
    }

    pub(super) fn send_parcel(&mut self, to: NpcId, terms: Terms, cx: &mut Cx<'_>) {
        let Some(psyche) = &mut self.psyche else { return };
        psyche.mailbag.get_or_insert_default().add(cx.serial(), to, terms, cx.now());
        self.dispatch(cx);
    }

    /// Sends what is due, and sets a timer for the rest.
    pub(super) fn dispatch(&mut self, cx: &mut Cx<'_>) {
        let Some(psyche) = &mut self.psyche else { return };
        let (now, timeout) = (cx.now(), cx.rules().talk.timeout);
        if let Some(bag) = &mut psyche.mailbag {
            let next = bag.dispatch(now, timeout, |to, post| cx.send(to, Letter::Post(post.into())));
            cx.wake_at(Wait::Post, next);
        }
        psyche.mailbag.take_if(|bag| bag.is_empty());
    }

    pub(super) fn take_post(&mut self, from: NpcId, post: Post, cx: &mut Cx<'_>) {
        let Some(psyche) = &mut self.psyche else { return };
        let (terms, answer) =
            psyche.mailbag.get_or_insert_default().take(from, post, cx.now(), cx.rules().talk.timeout);
        answer.into_iter().for_each(|answer| cx.send(from, Letter::Post(answer.into())));
        match terms {
            Some(Terms::Trade { goods, price }) => {
                let can_pay = psyche.can_spare(price.iter().copied());
                psyche.take_in(&goods);
                count(&goods, Item::RECEIVED, cx);
                self.send_goods(from, if can_pay { &price } else { &goods }, Goods::new(), cx);
            }
            Some(Terms::Start(bond, pact)) => {
                // Of two agreements that have crossed, both sides keep the same one.
                if psyche.has_room_for(from, bond, &cx.rules().book) && psyche.pact(from, bond) < Some(pact) {
                    self.enter(from, bond, pact, cx);
                } else {
                    self.send_parcel(from, Terms::End(bond, pact), cx);
                }
            }
            Some(Terms::End(bond, pact)) if psyche.pact(from, bond) == Some(pact) => {
                psyche.set_pact(from, bond, None);
                self.fire(&Cue::Bond(bond), Some((from, self.looks_of(from))), cx);
            }
            Some(Terms::End(..)) | None => {}
        }
        self.dispatch(cx);
    }

    /// Takes up its side of a relationship. Whoever drops an agreement says so, even for a newer one.
    pub(super) fn enter(&mut self, other: NpcId, bond: u8, pact: Serial, cx: &mut Cx<'_>) {
        match self.psyche.as_mut().and_then(|psyche| psyche.set_pact(other, bond, Some(pact))) {
            Some(old) => self.send_parcel(other, Terms::End(bond, old), cx),
            None => self.fire(&Cue::Bond(bond), Some((other, self.looks_of(other))), cx),
        }
    }

    /// One who leaves the world ends its relationships, and what it has goes with it.
    pub(super) fn wind_up(&mut self, cx: &mut Cx<'_>) {
        let Some(psyche) = &mut self.psyche else { return };
        let (goods, mut bag) = (psyche.belongings().collect(), psyche.mailbag.take().unwrap_or_default());
        for (bond, other) in psyche.pacts() {
            psyche
                .pact(other, bond)
                .into_iter()
                .for_each(|pact| bag.add(cx.serial(), other, Terms::End(bond, pact), cx.now()));
        }
        count(&bag.escrow().collect(), Item::ABANDONED, cx);
        bag.last_copies(cx.now()).for_each(|(to, post)| cx.send(to, Letter::Post(post.into())));
        self.use_up(&goods, cx);
    }
}
