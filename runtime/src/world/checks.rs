//! Checks a world against the runtime's own invariants, and against another world.

use serde_json::Value;

use super::World;
use crate::piece::{Part, Piece};
use crate::slices::{Ids, slices};
use crate::{Error, Letters, NpcId, Tally};

/// The first thing in which two worlds differ.
#[derive(Clone, Debug, PartialEq)]
pub struct Divergence {
    /// The agent with the lowest id that anything differs about.
    pub agent: NpcId,
    /// What of it, in words.
    pub part: &'static str,
    /// The first field of that which differs, as in `agent.memory.beliefs[3].hops`; empty if that cannot be told.
    pub field: String,
    /// Its value in each world, which is null where it is missing.
    pub values: [Value; 2],
}

/// Follows two values down to the first leaf in which they differ.
fn narrow(field: &mut String, [a, b]: [&Value; 2]) -> [Value; 2] {
    let step = match (a, b) {
        (Value::Object(a), Value::Object(b)) => {
            let mut both = a.iter().filter_map(|(key, a)| Some((format!(".{key}"), [a, b.get(key)?])));
            both.find(|(_, [a, b])| a != b)
        }
        (Value::Array(x), Value::Array(y)) => (0..x.len().max(y.len()))
            .find(|&at| a[at] != b[at])
            .map(|at| (format!("[{at}]"), [&a[at], &b[at]])),
        _ => None,
    };
    let Some((name, inner)) = step else { return [a.clone(), b.clone()] };
    field.push_str(if field.is_empty() { name.trim_start_matches('.') } else { &name });
    narrow(field, inner)
}

impl World {
    /// Checks that every letter is accounted for, and that every body is in the space and in no wall. Gives the [tally](Self::tally).
    pub fn check(&mut self) -> Result<Tally, Error> {
        let ((letters, tally), blueprint, tick) = (self.accounts()?, self.blueprint.clone(), self.now());
        let Letters { sent, duplicated, delivered, undeliverable, dropped, in_flight } = letters;
        if sent + duplicated != delivered + undeliverable + dropped + in_flight {
            return Err(Error::Breach {
                tick,
                what: format!("not every letter is accounted for: {letters:?}"),
            });
        }
        let astray = self.poses(move |_, at| {
            let (space, map) = (blueprint.setting.space, &blueprint.setting.map);
            space.contain(at) != at || map.as_ref().is_some_and(|map| !map.is_open(at.cell()))
        })?;
        astray.first().map_or(Ok(tally), |(id, pose)| {
            let what = format!("the body of {id} is in a wall or out of the space, at {:?}", pose.at);
            Err(Error::Breach { tick, what })
        })
    }

    /// What first differs between this world and another of the same kinds, if their digests do.
    pub fn diverges_from(&mut self, other: &mut Self) -> Result<Option<Divergence>, Error> {
        let counts = self.numbered()?.into_iter().zip(other.numbered()?).map(|(own, theirs)| own.max(theirs));
        let each = counts.enumerate().flat_map(|(kind, count)| slices(kind, count));
        let found: Vec<_> = each.map(|ids| self.diverges_within(other, ids)).collect::<Result<_, _>>()?;
        Ok(found.into_iter().flatten().min_by_key(|divergence| divergence.agent))
    }

    fn diverges_within(&mut self, other: &mut Self, ids: Ids) -> Result<Option<Divergence>, Error> {
        let (own, theirs) = (self.pieces(ids)?, other.pieces(ids)?);
        let Some(at) = (0..own.len().max(theirs.len())).find(|&at| own.get(at) != theirs.get(at)) else {
            return Ok(None);
        };
        let pair = [own.get(at), theirs.get(at)];
        let (agent, part) =
            pair.iter().flatten().map(|piece| (piece.id, piece.part)).min().expect("one is there");
        let describe =
            |piece: Option<&Piece>| match piece.filter(|piece| (piece.id, piece.part) == (agent, part)) {
                Some(piece) => {
                    self.blueprint.kinds[agent.kind().index()].describe(piece).unwrap_or("present".into())
                }
                None => Value::Null,
            };
        let mut field = String::new();
        let values = narrow(&mut field, pair.map(describe).each_ref());
        let part = match part {
            Part::Mind => "its mind",
            Part::Body => "its body",
            Part::Letter | Part::Delayed => "a letter to it",
            Part::Call => "a signal or survey of its own",
        };
        Ok(Some(Divergence { agent, part, field, values }))
    }
}
