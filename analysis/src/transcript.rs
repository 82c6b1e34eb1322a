//! Remarks gathered into conversations, so that a run reads as a script.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use townsfolk_agents::{Act, Remark};
use townsfolk_runtime::{Row, Serial, Tick};
use townsfolk_scenario::Town;

use crate::words::{printable, time};

/// Guests answer within this many ticks of the opener's farewell.
const STRAGGLERS: u32 = 8;
/// How many conversations are kept as samples, and the most lines of one.
const SAMPLES: usize = 4;
const LINES: usize = 9;

/// The remarks of one conversation.
pub type Scene = Vec<Row<Remark>>;

/// Holds each conversation until it has ended.
#[derive(Default)]
pub struct Transcript {
    /// Each with when its opener left, if it has.
    open: BTreeMap<Serial, (Scene, Option<Tick>)>,
}

/// A conversation as a script.
pub fn script(scene: &Scene, town: &Town) -> String {
    let mut script = String::new();
    for (at, row) in scene.iter().enumerate() {
        let (when, who) =
            (if at == 0 { time(row.tick, town) } else { String::new() }, town.roster.name(row.agent));
        // Writing to a string cannot fail.
        let _ = writeln!(script, "{when:>8}  {who}: {}", printable(&town.speak(row).text));
    }
    script + "\n"
}

impl Transcript {
    /// Takes remarks in order of time, and gives the conversations that are over by `now`.
    pub fn add(&mut self, remarks: impl IntoIterator<Item = Row<Remark>>, now: Tick) -> Vec<Scene> {
        let mut over = Vec::new();
        for row in remarks {
            let Remark { conversation, act, .. } = row.value;
            // What comes too late is left out whether or not a call has come between.
            if self
                .open
                .get(&conversation)
                .and_then(|open| open.1)
                .is_some_and(|end| row.tick.since(end) > STRAGGLERS)
            {
                over.extend(self.open.remove_entry(&conversation));
            }
            if self.open.contains_key(&conversation) || matches!(act, Act::Greet | Act::Refuse) {
                let (scene, ended) = self.open.entry(conversation).or_default();
                if act == Act::Refuse || (act == Act::Farewell && row.agent == conversation.creator) {
                    *ended = Some(row.tick);
                }
                scene.push(row);
            }
        }
        let is_over =
            |ended: Option<Tick>| now == Tick::NEVER || ended.is_some_and(|end| now.since(end) >= STRAGGLERS);
        over.extend(self.open.extract_if(.., |_, open| is_over(open.1)));
        // By their ends, which is the one order that does not depend on when this is called.
        over.sort_by_key(|&(id, (_, ended))| (ended.unwrap_or(Tick::NEVER), id));
        over.into_iter().map(|(_, (scene, _))| scene).collect()
    }
}

/// A few conversations that are worth reading: the first of those with the most kinds of line, no two alike.
#[derive(Default)]
pub struct Anthology {
    transcript: Transcript,
    /// Each with a bit for each act in it; the best first.
    best: Vec<(u32, Scene)>,
}

impl Anthology {
    /// Takes remarks as [`Transcript::add`] does.
    pub fn add(&mut self, remarks: impl IntoIterator<Item = Row<Remark>>, now: Tick) {
        for scene in self.transcript.add(remarks, now).into_iter().filter(|scene| scene.len() <= LINES) {
            let acts = scene.iter().fold(0u32, |acts, row| acts | 1 << row.value.act as u32);
            if self.best.iter().all(|kept| kept.0 != acts) {
                self.best.push((acts, scene));
                self.best.sort_by_key(|kept| Reverse(kept.0.count_ones()));
                self.best.truncate(SAMPLES);
            }
        }
    }

    /// The script of the best.
    pub fn script(&self, town: &Town) -> String {
        self.best.first().map(|(_, scene)| script(scene, town)).unwrap_or_default()
    }

    /// Each, as its speakers with their lines.
    pub fn dialogue(&self, town: &Town) -> Vec<Vec<[String; 2]>> {
        let line = |row: &Row<Remark>| [town.roster.name(row.agent).to_string(), town.speak(row).text];
        self.best.iter().map(|(_, scene)| scene.iter().map(line).collect()).collect()
    }
}
