//! The number by which a client colours each body in its view.

use townsfolk_agents::rulebook::Rulebook;
use townsfolk_agents::{Credence, Npc, Party, Rules, Spreader};
use townsfolk_runtime::{NpcId, Tick};
use townsfolk_scenario::Problem;

use crate::Game;
use crate::protocol::{Refusal, Tint};
use crate::stage::{Wanted, regard};

/// The simulated seconds after which tints are found again.
const EVERY: f64 = 0.5;
/// The emotions of the standard library that make a mood, and whether each is pleasant.
const EMOTIONS: [(&str, bool); 8] = [
    ("joy", true),
    ("satisfaction", true),
    ("pride", true),
    ("acceptance", true),
    ("sadness", false),
    ("fear", false),
    ("disgust", false),
    ("shame", false),
];

/// A [`Tint`] with its names found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Tinting {
    Fact(Wanted),
    Community,
    /// Statuses, each with the weight of its share of its range.
    Statuses(Vec<(usize, f32)>),
    Reputation(Party),
}

impl Tinting {
    fn of(&self, npc: &Npc, rules: &Rules, now: Tick) -> f32 {
        match self {
            Self::Fact(wanted) => match wanted.freshest(npc, |belief| belief.credence != Credence::Doubted) {
                Some(belief) => 0.3 + 0.7 * belief.freshness(now, rules.fading),
                None => wanted.freshest(npc, |_| true).map_or(0.0, |_| -1.0),
            },
            Self::Statuses(statuses) => {
                let share = |&(status, weight): &(usize, f32)| {
                    let gauge = rules.book.statuses[status].gauge;
                    Some(
                        weight * (npc.psyche()?.status(status, &rules.book, now) - gauge.low)
                            / (gauge.high - gauge.low),
                    )
                };
                statuses
                    .iter()
                    .filter_map(share)
                    .filter(|share| share.is_finite())
                    .sum::<f32>()
                    .clamp(-1.0, 1.0)
            }
            &Self::Reputation(of) => regard(npc, of, rules, now).score,
            Self::Community => -1.0,
        }
    }
}

fn status(book: &Rulebook, name: &str) -> Result<usize, Problem> {
    let names = || book.statuses.iter().map(|status| &*status.name);
    names().position(|known| known == name).ok_or_else(|| Problem::unknown("status", name, names()))
}

impl Game {
    pub(crate) fn tinting(&self, tint: &Tint) -> Result<Tinting, Refusal> {
        let book = self.stage.simulation.town().rulebook();
        let emotion = |&(name, is_pleasant): &(&str, bool)| {
            Some((status(book, name).ok()?, if is_pleasant { 1.0 } else { -1.0 }))
        };
        Ok(match tint {
            Tint::Fact(which) => Tinting::Fact(self.stage.wanted(which)?),
            Tint::Community => Tinting::Community,
            Tint::Mood => Tinting::Statuses(EMOTIONS.iter().filter_map(emotion).collect()),
            Tint::Reputation(of) => Tinting::Reputation(self.stage.party(of)?),
            Tint::Status(name) => Tinting::Statuses(vec![(status(book, name)?, 1.0)]),
        })
    }

    /// The tints that the client at this place has yet to be told.
    pub(crate) fn fresh_tints(&mut self, client: usize) -> Result<Vec<(u32, f64)>, Refusal> {
        let (now, town, view) = (self.stage.now(), self.stage.town(), &mut self.clients.all[client].view);
        let Some(tinting) = view.tint.clone() else { return Ok(Vec::new()) };
        // With no tick between, a command has called for this look, and may have changed any mind.
        let is_due = view.tinted.is_none_or(|last| {
            self.is_stale && self.time.is_paused || town.seconds(Tick(now.since(last))) >= EVERY
        });
        view.tinted = if is_due { Some(now) } else { view.tinted };
        let is_cheap = tinting == Tinting::Community;
        let ids: Vec<NpcId> = view
            .shown
            .iter()
            .filter(|(_, shown)| is_due || is_cheap || shown.tint.is_none())
            .map(|(&id, _)| id)
            .collect();
        let world = self.stage.world();
        let tints: Vec<(NpcId, f64)> = match tinting {
            Tinting::Community => {
                ids.into_iter().map(|id| (id, self.communities.of(id).map_or(-1.0, f64::from))).collect()
            }
            Tinting::Fact(wanted) if wanted.is_rumor() => world.visit(ids, |_, spreader: &Spreader, _| {
                Some(if spreader.is_spreading() {
                    1.0
                } else {
                    0.3 * f64::from(u8::from(spreader.is_informed()))
                })
            })?,
            _ => world.visit(ids, move |_, npc: &Npc, rules| {
                Some(f64::from((tinting.of(npc, rules, now) * 20.0).round()) / 20.0 + 0.0)
            })?,
        };
        let is_new = |&(id, tint): &(NpcId, f64)| {
            view.shown.get_mut(&id).is_some_and(|shown| shown.tint.replace(tint) != Some(tint))
        };
        Ok(tints.into_iter().filter(is_new).map(|(id, tint)| (id.bits(), tint)).collect())
    }
}
