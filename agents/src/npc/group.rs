//! Talk in groups. The opener of a conversation owns its roster and its turns, and each guest's
//! stay is a conversation of its own with the opener. Guests hear the news and the topics of both
//! speakers, answer with their opinions, and leave when they have heard enough.

use townsfolk_runtime::{NpcId, Serial};

use super::conversation::{Conversation, Stage, say};
use super::{Cx, Npc};
use crate::{Act, Bid, Content, Ending, Reply, Say, TalkRules, counted};

impl Conversation {
    /// The ticks of the turn under way, if this side opened the conversation and the turn is public.
    fn public_turn(&self) -> Option<u32> {
        match self.stage {
            Stage::Speaking { telling, .. } | Stage::Listening { telling, .. }
                if self.is_own() && self.is_public =>
            {
                Some(telling)
            }
            _ => None,
        }
    }

    pub fn has_room(&self, rules: &TalkRules) -> bool {
        self.guests.len() < rules.guests && self.public_turn().is_some()
    }
}

impl Npc {
    /// Makes a proposer a guest if it can, and tells whether the proposal is dealt with.
    pub(super) fn admit(&mut self, stay: Serial, bid: &Bid, cx: &mut Cx<'_>) -> bool {
        let Some(group) = &mut self.conversation else { return false };
        if group.guests.contains(&stay) {
            return true;
        }
        let is_new =
            stay.creator != group.partner && group.guests.iter().all(|guest| guest.creator != stay.creator);
        let Some(telling) =
            group.public_turn().filter(|_| is_new && bid.listens && cx.rules().talk.guests > 0)
        else {
            return false;
        };
        if !group.has_room(&cx.rules().talk) {
            cx.count(counted::CAP_GROUP);
            return false;
        }
        group.guests.push(stay);
        say(stay.creator, stay, group.turn, Say::Gather { group: group.id, telling }, cx);
        true
    }

    pub(super) fn tell_guests(&self, what: impl Fn(Serial) -> Say, cx: &mut Cx<'_>) {
        if let Some(group) = &self.conversation {
            group.guests.iter().for_each(|guest| say(guest.creator, *guest, group.turn, what(group.id), cx));
        }
    }

    /// Passes what was just said on to the guests, if it is for their ears.
    pub(super) fn relay(&mut self, speaker: NpcId, content: &Content, cx: &mut Cx<'_>) {
        let is_secret = matches!(content, Content::News(tale) if tale.fact.secrecy.is_some());
        let Some(group) = self.conversation.as_ref().filter(|group| group.is_public && !is_secret) else {
            return;
        };
        if speaker == cx.id() && matches!(content, Content::Topic(_)) {
            self.polled.clone_from(&group.guests);
        }
        self.tell_guests(|_| Say::Relay { speaker, content: content.clone() }, cx);
    }

    /// Takes a letter from a guest, and tells whether it was from one.
    pub(super) fn hear_guest(&mut self, stay: Serial, said: &Say, cx: &mut Cx<'_>) -> bool {
        if let (&Say::Heard(Reply::Agrees(agrees)), Some(at)) =
            (said, self.polled.iter().position(|&guest| guest == stay))
        {
            self.polled.swap_remove(at);
            self.take_opinion(stay.creator, None, agrees, cx);
        }
        let Some(group) = self.conversation.as_mut().filter(|group| group.guests.contains(&stay)) else {
            return false;
        };
        group.guests.retain(|&guest| guest != stay || !matches!(said, Say::Close));
        true
    }

    /// The guest's side of `Gather`.
    pub(super) fn gather(&mut self, group: Serial, telling: u32, cx: &mut Cx<'_>) {
        let Some(stay) = &mut self.conversation else { return };
        let (is_joining, opener) = (stay.group.replace(group).is_none(), stay.partner);
        if is_joining {
            cx.count(counted::JOINS);
            self.remark(Act::Join, opener, cx).record(cx);
        }
        self.halt(cx);
        self.wait_in(
            Stage::Guest { since: cx.now(), telling },
            telling.saturating_add(2 * cx.rules().talk.timeout),
            cx,
        );
    }

    /// The guest's side of `Relay`. It stays for more only if it liked what it heard.
    pub(super) fn overhear(&mut self, turn: u8, speaker: NpcId, content: Content, cx: &mut Cx<'_>) {
        let Some(stay) = self.conversation.as_mut().filter(|stay| stay.turn <= turn) else { return };
        stay.turn = turn.saturating_add(1);
        if let Stage::Guest { since, telling } = stay.stage {
            self.tire(since, cx.now().since(since).min(telling), false, cx);
        }
        let reply = self.listen(speaker, content, None, cx);
        let stays = matches!(reply, Reply::New(true) | Reply::Agrees(true));
        self.reply(Say::Heard(reply), cx);
        self.wait_in(Stage::Guest { since: cx.now(), telling: 0 }, 2 * cx.rules().talk.timeout, cx);
        if !stays {
            self.close(Ending::Completed, cx);
        }
    }
}
