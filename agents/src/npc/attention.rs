//! What an NPC shows, and whom it looks for. Brokers filter on these, so an NPC with nothing to
//! say is never woken by a passer-by, and one that would not listen is never asked.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{Filter, Look, Order, Subscription, Tick};

use super::{Cx, Npc, Wait};
use crate::looks;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Seeking {
    #[default]
    Nobody,
    Listener,
    Guardian,
    /// The one whom a player means to address.
    Addressee,
}

/// What the body was last told, so that only changes are ordered.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Shown {
    look: Look,
    seeking: Seeking,
}

impl Npc {
    /// Brings the body in line with the mind, and sets a timer for the next change.
    pub(super) fn attend(&mut self, cx: &mut Cx<'_>) {
        let (now, rules) = (cx.now(), cx.rules());
        let free = self.is_sociable(&rules.book)
            && !self.conversation.as_ref().is_some_and(|conversation| conversation.has_begun);
        let at_ease = free && self.errand.is_none() && !self.is_preoccupied();
        let listens_from = if at_ease { self.rested.max(self.cooperativeness.full) } else { Tick::NEVER };
        let has_news = rules.talk.weights.news > 0.0 && self.memory.has_news(now, rules.fading);
        let has_words_from = match has_news || self.has_topics || self.has_questions(rules) {
            _ if !at_ease || self.is_resting() || self.is_player() => Tick::NEVER,
            true => now,
            false => self.exchanges_from(rules),
        };
        let speaks_from = has_words_from.max(self.rested).max(self.assertiveness.full);

        let look = looks::NPC
            .with(looks::GUARDIAN, self.guardian)
            .with(looks::FREE, free)
            .with(looks::SENSELESS, self.condition() != super::Condition::Awake)
            .with(looks::HIDDEN, self.is_hidden() || self.is_held());
        let is_open =
            listens_from <= now || self.conversation.as_ref().is_some_and(|talk| talk.has_room(&rules.talk));
        let look = look.with(looks::OPEN, is_open).with(looks::showing(self.appearance), true);
        if look != self.shown.look {
            cx.order(Order::Look(look));
        }
        let (seeking, subscription) = if free && self.errand.is_some() {
            (Seeking::Guardian, Subscription::all().only(Filter::ANY.with(looks::GUARDIAN).with(looks::FREE)))
        } else if free && self.is_addressing() {
            (Seeking::Addressee, Subscription::all().only(Filter::ANY.with(looks::NPC)))
        } else if speaks_from <= now {
            (
                Seeking::Listener,
                Subscription::entering().every(rules.talk.again).only(Filter::ANY.with(looks::OPEN)),
            )
        } else {
            (Seeking::Nobody, Subscription::NOBODY)
        };
        if seeking != self.shown.seeking {
            cx.order(Order::Subscribe(subscription));
        }
        self.shown = Shown { look, seeking };
        let gesture_ends = self.gesture(&rules.book, now).map_or(now, |gesture| gesture.1);
        let next_change =
            [listens_from, speaks_from, gesture_ends].into_iter().filter(|&from| from > now).min();
        cx.wake_at(Wait::Ready, next_change.unwrap_or(Tick::NEVER));
    }
}
