//! How a fact becomes a belief, whether it was seen or heard.

use std::sync::Arc;

use townsfolk_runtime::{NpcId, Point, Serial, Tally, Tick};

use super::{Cx, Npc};
use crate::{Belief, Counters, Fact, Herald, Keeping, Kept, Outcome, Rules, Scene, Story, Telling, counted};

/// A distance is held to 1/16,384 of a unit and a sight radius as an `f32`; the edge is in view.
const EDGE: f64 = 1e-3;

/// How a fact reached an NPC.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Seen,
    Told { speaker: NpcId, hops: u8, conversation: Option<Serial> },
}

fn event<'a>(fact: &Fact, rules: &'a Rules) -> Option<(usize, &'a Counters)> {
    let Story::Event(number) = fact.story else { return None };
    Some((number as usize, rules.events.get(number as usize)?))
}

/// Counts the memories that were full, and tells whether the belief was kept.
pub(super) fn count_caps(kept: Kept, cx: &mut Cx<'_>) -> bool {
    for (was_full, cap) in
        [(kept.short_was_full, counted::CAP_SHORT_TERM), (kept.long_was_full, counted::CAP_LONG_TERM)]
    {
        if was_full {
            cx.count(cap);
        }
    }
    kept.is_kept
}

impl Npc {
    pub(super) fn hear_news(&mut self, from: NpcId, fact: Arc<Fact>, cx: &mut Cx<'_>) {
        let told = Source::Told { speaker: from, hops: 0, conversation: None };
        self.learn(fact, if cx.is::<Herald>(from) { Source::Seen } else { told }, cx);
    }

    pub(super) fn witness(&mut self, scene: &Scene, at: Point, here: Point, cx: &mut Cx<'_>) {
        let is_in_view =
            cx.space().distance(here, at) <= f64::from(self.sight.unwrap_or(scene.visible)) + EDGE;
        if is_in_view && self.learn(scene.fact.clone(), Source::Seen, cx) == Outcome::New {
            self.raise_alarm(scene, here, cx);
        }
    }

    pub(super) fn learn(&mut self, fact: Arc<Fact>, source: Source, cx: &mut Cx<'_>) -> Outcome {
        let (now, rules, id, story) = (cx.now(), cx.rules(), fact.id, fact.story.clone());
        let (speaker, hops, conversation) = match source {
            Source::Seen => (None, 0, None),
            Source::Told { speaker, hops, conversation } => {
                (Some(speaker), hops.saturating_add(1), conversation)
            }
        };
        let event = event(&fact, rules);
        let outcome = if let Some(at) = self.memory.find(id) {
            // Seeing a thing again keeps it fresh, whatever a repeated telling does.
            if speaker.is_none() || rules.refresh_on_repeat {
                self.memory.refresh(at, now);
            }
            if speaker.is_some() {
                self.repeat(at, cx);
            }
            Outcome::Repeat
        } else {
            let (appeal, is_lasting) = (self.interests.appeal(&fact.tags), fact.keeping != Keeping::Passing);
            let belief = Belief::new(fact, appeal, now, speaker.unwrap_or(cx.id()), hops);
            let kept = match rules.long_term.filter(|_| is_lasting) {
                Some(long_term) => self.memory.keep_long(belief, long_term.size, rules.fading),
                None => self.memory.keep(belief, rules.fading),
            };
            if count_caps(kept, cx) { Outcome::New } else { Outcome::Ignored }
        };

        match (outcome, speaker) {
            (Outcome::New, None) => cx.count(counted::WITNESSED),
            (Outcome::New, Some(_)) => cx.count(counted::NEW),
            (Outcome::Repeat, Some(_)) => cx.count(counted::REPEATED),
            (Outcome::Ignored, Some(_)) => {}
            // A lasting event shows itself twice a second, which would flood the log.
            (_, None) => return outcome,
        }
        if let Some((number, counters)) = event.filter(|_| outcome == Outcome::New)
            && self.believes_for_the_first_time(number)
        {
            cx.count(&counters.reached);
        }
        cx.record(Telling {
            told: now,
            speaker,
            story,
            fact: Some(id),
            hops: hops.into(),
            outcome,
            conversation,
        });
        outcome
    }

    /// Strengthens the belief at `at`, which may move it.
    pub(super) fn repeat(&mut self, at: usize, cx: &mut Cx<'_>) {
        if self.memory.repeat(at, cx.rules().long_term) {
            cx.count(counted::CAP_LONG_TERM);
        }
    }

    fn believes_for_the_first_time(&mut self, event: usize) -> bool {
        let (word, bit) = (event / 64, 1 << (event % 64));
        if self.believed.len() <= word {
            self.believed.resize(word + 1, 0);
        }
        let is_first = self.believed[word] & bit == 0;
        self.believed[word] |= bit;
        is_first
    }

    /// Counts this NPC once for each event that it holds, however many recurrences of it.
    pub(super) fn count_beliefs(&self, rules: &Rules, now: Tick, tally: &mut Tally) {
        let beliefs = self.memory.beliefs();
        for (at, belief) in beliefs.iter().enumerate().filter(|(_, belief)| belief.stance().is_none()) {
            let is_same = |other: &&Belief| other.fact.story == belief.fact.story;
            if let Some((_, counters)) = event(&belief.fact, rules)
                && !beliefs[..at].iter().any(|other| is_same(&other))
            {
                let is_alive =
                    beliefs[at..].iter().filter(is_same).any(|belief| belief.is_alive(now, rules.fading));
                tally.add(&counters.present, 1);
                tally.add(&counters.alive, is_alive.into());
            }
        }
    }
}
