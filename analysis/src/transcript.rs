//! Remarks gathered into conversations, so that a run reads as a script.

use std::collections::BTreeMap;
use std::fmt::Write;

use townsfolk_agents::{Act, Remark};
use townsfolk_runtime::{Row, Serial, Tick};
use townsfolk_scenario::Town;

use crate::chronicle::{printable, time};

/// Guests answer within this many ticks of the opener's farewell.
const STRAGGLERS: u32 = 8;
/// The most lines of the conversation that is kept as a sample.
const SAMPLE: usize = 9;

#[derive(Default)]
struct Scene {
    remarks: Vec<Row<Remark>>,
    /// When its opener left, if it has.
    ended: Option<Tick>,
}

/// Holds each conversation until it has ended.
#[derive(Default)]
pub struct Transcript {
    open: BTreeMap<Serial, Scene>,
    /// The first of those with the most kinds of line that fit in a summary.
    sample: (usize, Vec<Row<Remark>>),
}

fn script(remarks: &[Row<Remark>], town: &Town) -> String {
    let mut script = String::new();
    for (at, row) in remarks.iter().enumerate() {
        let (when, who) =
            (if at == 0 { time(row.tick, town) } else { String::new() }, town.roster.name(row.agent));
        // Writing to a string cannot fail.
        let _ = writeln!(script, "{when:>8}  {who}: {}", printable(&town.speak(row).text));
    }
    script + "\n"
}

impl Transcript {
    /// Takes remarks in order of time, and gives the script of the conversations that are over by `now`.
    pub fn add(&mut self, remarks: Vec<Row<Remark>>, now: Tick, town: &Town) -> String {
        for row in remarks {
            let Remark { conversation, act, .. } = row.value;
            if self.open.contains_key(&conversation) || matches!(act, Act::Greet | Act::Refuse) {
                let scene = self.open.entry(conversation).or_default();
                if act == Act::Refuse || (act == Act::Farewell && row.agent == conversation.creator) {
                    scene.ended = Some(row.tick);
                }
                scene.remarks.push(row);
            }
        }
        let is_over = |_: &Serial, scene: &mut Scene| {
            now == Tick::NEVER || scene.ended.is_some_and(|end| now.since(end) >= STRAGGLERS)
        };
        let mut over: Vec<Scene> = self.open.extract_if(.., is_over).map(|(_, scene)| scene).collect();
        // By their ends, which is the one order that does not depend on when this is called.
        over.sort_by_key(|scene| scene.ended.unwrap_or(Tick::NEVER));
        for scene in over.iter().filter(|scene| scene.remarks.len() <= SAMPLE) {
            let variety =
                scene.remarks.iter().fold(0u32, |acts, row| acts | 1 << row.value.act as u32).count_ones()
                    as usize;
            if variety > self.sample.0 {
                self.sample = (variety, scene.remarks.clone());
            }
        }
        over.iter().map(|scene| script(&scene.remarks, town)).collect()
    }

    /// The script of one conversation that is worth reading.
    pub fn sample(&self, town: &Town) -> String {
        if self.sample.1.is_empty() { String::new() } else { script(&self.sample.1, town) }
    }
}
