//! Speaking of a third person: introductions, and second-hand impressions.

use rand::seq::IteratorRandom;
use townsfolk_runtime::NpcId;

use crate::npc::{Cx, Npc};
use crate::{Act, Impression, Move, Occasion, Rank, counted};

impl Npc {
    /// To a friend, it may speak of another friend or of one whom it dislikes.
    pub(in crate::npc) fn mention(&self, listener: NpcId, cx: &mut Cx<'_>) -> Option<(Move, f32)> {
        let (weight, rules) = (cx.rules().talk.weights.mention, &cx.rules().ties);
        if weight == 0.0 || self.rank(listener, cx) < Rank::Friend {
            return None;
        }
        let is_notable = |level: f32| match rules.rank(Some(level)) {
            Rank::Acquaintance => false,
            rank => rank >= Rank::Friend || rules.impression.is_some(),
        };
        let notable =
            self.ties.iter(cx.now(), rules).filter(|tie| tie.to != listener && is_notable(tie.level));
        notable.choose(cx.rng()).map(|tie| (Move::Mention(tie.to), weight))
    }

    /// Says what it thinks of someone, if it knows them.
    pub(super) fn speak_of(&self, listener: NpcId, person: NpcId, cx: &mut Cx<'_>) -> Option<Impression> {
        let tie = self.ties.get(person, cx.now(), &cx.rules().ties)?;
        let act = match cx.rules().ties.rank(Some(tie.level)) {
            rank if rank >= Rank::Friend => Act::Praise,
            rank if rank <= Rank::Unliked => Act::Complain,
            _ => Act::KnowPerson,
        };
        self.remark(act, listener, cx).naming(person).record(cx);
        Some(Impression { of: person, level: tie.level, seen: tie.seen })
    }

    /// Heeds what a friend says of someone, and tells whether that was an introduction. A tie moves
    /// only toward the friend's own, so an impression that circles cannot grow.
    pub(super) fn take_impression(&mut self, speaker: NpcId, heard: Impression, cx: &mut Cx<'_>) -> bool {
        let (rules, own) = (&cx.rules().ties, self.level(heard.of, cx));
        if heard.of == cx.id() || self.rank(speaker, cx) < Rank::Friend {
            return false;
        }
        let introduction =
            rules.introduction.filter(|_| own.is_none() && rules.rank(Some(heard.level)) >= Rank::Friend);
        let (counter, change) = match (introduction, rules.impression) {
            (Some(level), _) => (counted::INTRODUCTIONS, level),
            (None, Some(share)) => (counted::IMPRESSIONS, share * (heard.level - own.unwrap_or(0.0))),
            (None, None) => return false,
        };
        cx.count(counter);
        let why = Occasion::Mention { speaker, is_introduction: introduction.is_some() };
        self.shift_tie(heard.of, change, heard.seen, why, cx);
        introduction.is_some()
    }
}
