//! What one client has in view, and what it has been told of that.

use foldhash::{HashMap, HashSet};
use townsfolk_agents::looks;
use townsfolk_runtime::{Look, NpcId, Point, Pose, Tick};

use crate::protocol::{Feed, Moving, Patch, Subscription};
use crate::tints::Tinting;

/// A body is sent again once it is this far from where its last velocity would have taken it...
const DRIFT: f32 = 0.1;
/// ...or its velocity has changed by this much.
const SWERVE: f32 = 0.5;
/// A sample is thinned to this share of the limit, so that it is not thinned again at every tick.
const HEADROOM: f64 = 0.9;

/// Left, top, right and bottom.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rectangle(pub [f64; 4]);

impl Rectangle {
    #[inline]
    pub fn holds(self, at: Point) -> bool {
        let ([left, top, right, bottom], x, y) = (self.0, at.x(), at.y());
        (left..=right).contains(&x) && (top..=bottom).contains(&y)
    }
}

/// A body is in a sample if this is at most the sample's cut, so a thinner sample is a part of a thicker one.
#[inline]
pub(crate) fn lot(id: NpcId) -> u32 {
    (u64::from(id.bits()).wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32
}

pub(crate) struct Shown {
    sent: Moving,
    tick: Tick,
    /// The number of the last look in which it was seen.
    seen: u32,
    pub tint: Option<f64>,
    /// Whether a player knows it only by its nickname.
    pub is_stranger: bool,
}

#[derive(Default)]
pub(crate) struct View {
    /// The subscription, with names in place of ids.
    pub asked: Option<Subscription>,
    pub area: Option<Rectangle>,
    pub listed: HashSet<NpcId>,
    pub tint: Option<Tinting>,
    /// When all its tints were last found.
    pub tinted: Option<Tick>,
    pub cut: u32,
    pub shown: HashMap<NpcId, Shown>,
    pub must_reset: bool,
    looks: u32,
}

fn flags(look: Look, is_player: bool) -> u8 {
    let is_busy = look.has(looks::NPC) && !look.has(looks::FREE);
    let all = [
        is_busy,
        look.has(looks::GUARDIAN),
        look.has(looks::HIDDEN),
        look.has(looks::DEAD),
        look.has(looks::ANIMAL),
        is_player,
    ];
    (0..).zip(all).fold(0, |flags, (bit, is_set)| flags | u8::from(is_set) << bit)
}

impl Moving {
    fn of(id: NpcId, pose: &Pose, is_player: bool) -> Self {
        // Adding 0 turns -0 to 0.
        let [x, y, vx, vy] = [pose.at.x() as f32, pose.at.y() as f32, pose.velocity[0], pose.velocity[1]]
            .map(|value| (value * 100.0).round() / 100.0 + 0.0);
        Self(id.bits(), x, y, vx, vy, flags(pose.look, is_player))
    }

    /// Whether a client that was sent this, so many seconds ago, has the body near enough to how it is `now`.
    fn still_tells(self, now: Self, seconds: f32) -> bool {
        let is_still = |body: Self| (body.3, body.4) == (0.0, 0.0);
        let drift = (self.1 + self.3 * seconds - now.1).abs().max((self.2 + self.4 * seconds - now.2).abs());
        let swerve = (self.3 - now.3).abs().max((self.4 - now.4).abs());
        drift <= DRIFT && swerve <= SWERVE && self.5 == now.5 && is_still(self) == is_still(now)
    }
}

impl View {
    pub fn wants(&self, feed: Feed) -> bool {
        self.asked.as_ref().is_some_and(|asked| asked.feeds.contains(&feed))
    }

    /// Whether it wants this feed of this agent.
    #[inline]
    pub fn follows(&self, id: NpcId, feed: Feed) -> bool {
        self.asked.as_ref().is_some_and(|asked| {
            (asked.everyone || self.shown.contains_key(&id) || self.listed.contains(&id))
                && asked.feeds.contains(&feed)
        })
    }

    /// Whether it has to know where bodies are.
    pub fn looks(&self) -> bool {
        self.wants(Feed::Patch)
            || (self.area.is_some() && self.asked.as_ref().is_some_and(|asked| !asked.everyone))
    }

    /// Thins or thickens the sample, by how many of those that it held were in the area.
    fn resample(&mut self, held: usize) {
        let limit = self
            .asked
            .as_ref()
            .filter(|_| self.wants(Feed::Patch))
            .map_or(f64::MAX, |asked| asked.limit.into());
        let share = limit * HEADROOM / held.max(1) as f64;
        if held as f64 > limit || share > 1.0 / (HEADROOM * HEADROOM) {
            self.cut = ((f64::from(self.cut) + 1.0) * share.min(16.0)) as u32;
        }
    }

    /// Takes in where bodies are, and gives what the client must be told. `names` has the ids of those that are new.
    pub fn look(
        &mut self,
        poses: &[(NpcId, Pose)],
        (now, tick_seconds): (Tick, f32),
        is_seen: impl Fn(NpcId, &Pose) -> bool,
        is_player: impl Fn(NpcId) -> bool,
    ) -> Patch {
        let (area, drawn_by) = (self.area, self.cut);
        let is_in_area = |&&(id, pose): &&(NpcId, Pose)| {
            area.is_some_and(|area| area.holds(pose.at)) && lot(id) <= drawn_by && is_seen(id, &pose)
        };
        let mut within: Vec<&(NpcId, Pose)> = poses.iter().filter(is_in_area).collect();
        self.resample(within.len());
        let cut = self.cut.min(drawn_by);
        within.retain(|body| lot(body.0) <= cut && !self.listed.contains(&body.0));
        within.truncate(
            self.asked
                .as_ref()
                .filter(|_| self.wants(Feed::Patch))
                .map_or(usize::MAX, |asked| asked.limit as usize),
        );
        within.extend(
            self.listed
                .iter()
                .filter_map(|id| Some(&poses[poses.binary_search_by_key(id, |body| body.0).ok()?])),
        );

        let mut patch = Patch {
            reset: std::mem::take(&mut self.must_reset),
            sample: (f64::from(cut) / f64::from(u32::MAX)) as f32,
            ..Patch::default()
        };
        if patch.reset {
            self.shown.clear();
        }
        self.looks = self.looks.wrapping_add(1);
        for &&(id, ref pose) in &within {
            let (sent, mut is_new) = (Moving::of(id, pose, is_player(id)), false);
            let shown = self.shown.entry(id).or_insert_with(|| {
                is_new = true;
                Shown { sent, tick: now, seen: 0, tint: None, is_stranger: false }
            });
            shown.seen = self.looks;
            if is_new || !shown.sent.still_tells(sent, now.since(shown.tick) as f32 * tick_seconds) {
                (shown.sent, shown.tick) = (sent, now);
                patch.bodies.push(sent);
                patch.names.extend(is_new.then(|| (id.bits(), String::new())));
            }
        }
        if self.shown.len() > within.len() {
            patch
                .gone
                .extend(self.shown.extract_if(|_, shown| shown.seen != self.looks).map(|(id, _)| id.bits()));
        }
        patch
    }
}
