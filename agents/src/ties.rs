//! Ties: one-way levels from -100 to 100, with ranks, quotas and fading.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Tick};

use crate::PlaceId;

/// Steps of a stored level in one point.
const STEPS: f32 = 256.0;
const HIGHEST: f32 = 100.0;
/// Stored levels are rewritten once they have faded by this much, which keeps them within 16 bits.
const STALE: f32 = 0.9;

/// What one NPC is to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names are the paper's")]
pub enum Rank {
    ArchEnemy,
    Enemy,
    Unliked,
    Stranger,
    Acquaintance,
    Friend,
    CloseFriend,
    BestFriend,
}

impl Rank {
    /// Every rank from the worst to the best, with its name in summaries and files.
    pub const NAMED: [(Self, &'static str); 8] = [
        (Self::ArchEnemy, "arch_enemy"),
        (Self::Enemy, "enemy"),
        (Self::Unliked, "unliked"),
        (Self::Stranger, "stranger"),
        (Self::Acquaintance, "acquaintance"),
        (Self::Friend, "friend"),
        (Self::CloseFriend, "close_friend"),
        (Self::BestFriend, "best_friend"),
    ];

    /// Its name in summaries and files.
    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].1
    }
}

/// The three ranks on one side of 0, from the mildest.
#[derive(Clone, Copy, Debug)]
pub struct Ladder {
    /// How far from 0 each begins.
    pub thresholds: [f32; 3],
    /// How many may hold each rank or a stronger one. Counted so, a tie that weakens always has a place.
    pub quotas: [usize; 3],
    /// The ticks in which a level fades by a factor of e.
    pub fade: f32,
}

/// How ties change.
#[derive(Clone, Copy, Debug)]
pub struct TieRules {
    /// Friend, close friend and best friend.
    pub friends: Ladder,
    /// Unliked, enemy and arch enemy.
    pub enemies: Ladder,
    /// The most ties that an NPC keeps; 0 switches ties off.
    pub size: usize,
    /// The change when two agree.
    pub agree: f32,
    /// The change when they disagree.
    pub disagree: f32,
    /// The chance of refusing one who is unliked, an enemy or an arch enemy.
    pub refusal: [f32; 3],
    /// The level at which a friend's friend starts, if introductions are on.
    pub introduction: Option<f32>,
    /// How far a tie moves toward what a friend says of its object, if impressions are on.
    pub impression: Option<f32>,
    /// How strongly NPCs prefer friends who are present, and go where friends were last seen; 0 for not at all.
    pub seeking: f32,
}

impl TieRules {
    /// The usual ranks and steps, with no fading and none of what makes communities.
    pub const PLAIN: Self = Self {
        friends: Ladder { thresholds: [20.0, 50.0, 80.0], quotas: [15, 5, 1], fade: f32::INFINITY },
        enemies: Ladder { thresholds: [20.0, 50.0, 80.0], quotas: [10, 3, 1], fade: f32::INFINITY },
        size: 48,
        agree: 4.0,
        disagree: -5.0,
        refusal: [0.8, 1.0, 1.0],
        introduction: None,
        impression: None,
        seeking: 0.0,
    };

    /// The rank of a level, or of no tie.
    pub fn rank(&self, level: Option<f32>) -> Rank {
        let Some(level) = level else { return Rank::Stranger };
        let rungs =
            self.ladder(level).thresholds.iter().filter(|&&threshold| level.abs() >= threshold).count();
        let ranks = match level < 0.0 {
            true => [Rank::Acquaintance, Rank::Unliked, Rank::Enemy, Rank::ArchEnemy],
            false => [Rank::Acquaintance, Rank::Friend, Rank::CloseFriend, Rank::BestFriend],
        };
        ranks[rungs]
    }

    fn ladder(&self, level: f32) -> &Ladder {
        if level < 0.0 { &self.enemies } else { &self.friends }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Stored {
    to: NpcId,
    /// As of the table's `epoch`.
    steps: i16,
    seen: PlaceId,
}

/// A tie as it stands at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tie {
    /// Toward whom.
    pub to: NpcId,
    /// From -100 to 100.
    pub level: f32,
    /// The hangout where they were last seen, or said to be.
    pub seen: PlaceId,
}

/// The points that one stored step is worth now, for a friendship and for a grudge.
#[derive(Clone, Copy)]
struct Scale([f32; 2]);

impl Scale {
    fn of(self, is_grudge: bool) -> f32 {
        self.0[usize::from(is_grudge)]
    }

    fn read(self, tie: &Stored) -> Tie {
        Tie { to: tie.to, level: f32::from(tie.steps) * self.of(tie.steps < 0), seen: tie.seen }
    }
}

/// A table of ties as it stands at one tick, for many readings.
#[derive(Clone, Copy)]
pub(crate) struct Levels<'a>(&'a [Stored], Scale);

impl Levels<'_> {
    #[inline]
    pub fn of(&self, other: NpcId) -> Option<f32> {
        self.0.iter().find(|tie| tie.to == other).map(|tie| self.1.read(tie).level)
    }

    #[inline]
    pub fn each(&self, mut take: impl FnMut(NpcId, f32)) {
        self.0.iter().for_each(|tie| take(tie.to, self.1.read(tie).level));
    }
}

/// The caps that a change has run into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hit {
    /// A rank had no vacancy, so the level stayed below its threshold.
    pub quota: bool,
    /// The table was full, so the weakest tie went.
    pub size: bool,
}

/// One NPC's ties. They fade together from one epoch, so a tie takes eight bytes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ties {
    ties: Vec<Stored>,
    epoch: Tick,
}

impl Ties {
    fn scale(&self, now: Tick, rules: &TieRules) -> Scale {
        let age = now.since(self.epoch) as f32;
        Scale([rules.friends.fade, rules.enemies.fade].map(|fade| libm::expf(-age / fade) / STEPS))
    }

    #[inline]
    pub(crate) fn prefetch(&self) {
        townsfolk_runtime::prefetch(self.ties.as_slice());
    }

    #[inline]
    pub(crate) fn levels(&self, now: Tick, rules: &TieRules) -> Levels<'_> {
        Levels(&self.ties, self.scale(now, rules))
    }

    /// Every tie, in no particular order.
    pub fn iter(&self, now: Tick, rules: &TieRules) -> impl ExactSizeIterator<Item = Tie> + Clone + use<'_> {
        let scale = self.scale(now, rules);
        self.ties.iter().map(move |tie| scale.read(tie))
    }

    /// The tie to `other`, if there is one.
    pub fn get(&self, other: NpcId, now: Tick, rules: &TieRules) -> Option<Tie> {
        self.ties.iter().find(|tie| tie.to == other).map(|tie| self.scale(now, rules).read(tie))
    }

    /// What `other` is to this NPC.
    pub fn rank(&self, other: NpcId, now: Tick, rules: &TieRules) -> Rank {
        rules.rank(self.get(other, now, rules).map(|tie| tie.level))
    }

    /// Moves the tie to `other` by `change`, making one if there is none, and notes where they are.
    pub fn shift(&mut self, other: NpcId, change: f32, seen: PlaceId, now: Tick, rules: &TieRules) -> Hit {
        let (scale, mut hit) = (self.refresh(now, rules), Hit::default());
        let at = self.ties.iter().position(|tie| tie.to == other);
        let old = at.map_or(Tie { to: other, level: 0.0, seen }, |at| scale.read(&self.ties[at]));
        let mut level = (old.level + change).clamp(-HIGHEST, HIGHEST);

        let (ladder, sign) = (rules.ladder(level), 1f32.copysign(level));
        for (&threshold, &quota) in ladder.thresholds.iter().zip(&ladder.quotas) {
            let holds = |level: f32| level * sign >= threshold;
            if holds(level)
                && !holds(old.level)
                && self.ties.iter().filter(|tie| holds(scale.read(tie).level)).count() >= quota
            {
                (level, hit.quota) = (sign * (threshold - 1.0).max(old.level * sign), true);
            }
        }
        // Rounding away from 0 could cross a threshold that has no vacancy.
        let steps = (level / scale.of(level < 0.0)) as i16;
        let tie = Stored { to: other, steps, seen: if seen == PlaceId::NONE { old.seen } else { seen } };
        match at {
            Some(at) => self.ties[at] = tie,
            None if self.ties.len() < rules.size => {
                self.ties.reserve_exact(if self.ties.len() == self.ties.capacity() {
                    16.min(rules.size - self.ties.len())
                } else {
                    0
                });
                self.ties.push(tie);
            }
            None => {
                let strength = |tie: &Stored| scale.read(tie).level.abs();
                let weakest = self.ties.iter_mut().min_by(|a, b| strength(a).total_cmp(&strength(b)));
                hit.size = weakest.is_some();
                weakest
                    .filter(|weakest| strength(weakest) <= strength(&tie))
                    .into_iter()
                    .for_each(|weakest| *weakest = tie);
            }
        }
        hit
    }

    fn refresh(&mut self, now: Tick, rules: &TieRules) -> Scale {
        let scale = self.scale(now, rules);
        if scale.0.iter().all(|&step| step * STEPS > STALE) {
            return scale;
        }
        self.ties.iter_mut().for_each(|tie| tie.steps = (scale.read(tie).level * STEPS) as i16);
        self.epoch = now;
        self.scale(now, rules)
    }
}
