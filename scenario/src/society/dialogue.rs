//! Lines with slots, and the finding of words for a remark.

use std::fmt::Write;

use townsfolk_agents::{Act, Remark};
use townsfolk_runtime::Row;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::document::{Fault, KeyPath};
use crate::keys::social::LineKeys;
use crate::keys::values::as_key;
use crate::{Problem, Town};

/// The lines that NPCs speak unless a scenario has its own, as a sheet to start from.
pub const DEFAULT_LINES: &str = include_str!("../../builtin/lines.csv");

/// The lines that fill the slot of this name. They have no slots of their own.
const GREETING: &str = "greeting";
const COMMON_SLOTS: [&str; 3] = ["speaker", "listener", GREETING];

enum Piece {
    Words(String),
    Slot(&'static str),
}

struct Line {
    id: String,
    pieces: Vec<Piece>,
}

/// A remark in words.
#[derive(Clone, Debug, PartialEq)]
pub struct Spoken<'a> {
    /// The id of the line.
    pub line: &'a str,
    /// The line with its slots filled.
    pub text: String,
}

/// The lines of each act, and then the greetings.
#[derive(Default)]
pub(crate) struct Dialogue(Vec<Vec<Line>>);

/// Cuts a text at its slots, which are written `{name}` or `{{ name }}`.
fn pieces(mut text: &str, slots: &[&'static str]) -> Result<Vec<Piece>, Problem> {
    let mut pieces = Vec::new();
    while let Some((words, rest)) = text.split_once('{') {
        let (open, close) = rest.strip_prefix('{').map_or((rest, "}"), |inner| (inner, "}}"));
        let unclosed = || Problem::new("a slot is never closed").help("write a slot as {listener}");
        let (name, rest) = open.split_once(close).ok_or_else(unclosed)?;
        let slot = slots.iter().find(|slot| slot.eq_ignore_ascii_case(name.trim()));
        let slot = slot.ok_or_else(|| Problem::unknown("slot", name.trim(), slots.iter().copied()))?;
        pieces.extend([Piece::Words(words.to_owned()), Piece::Slot(slot)]);
        text = rest;
    }
    pieces.push(Piece::Words(text.to_owned()));
    Ok(pieces)
}

impl Dialogue {
    /// A scenario's own lines for an act take the place of all the default ones for it.
    pub fn new(own: &[LineKeys]) -> Result<Self, Fault> {
        let mut defaults = csv::Reader::from_reader(DEFAULT_LINES.as_bytes());
        let defaults: Vec<[String; 3]> =
            defaults.deserialize().collect::<Result<_, _>>().expect("every test loads these");
        let mut dialogue = Self::read(own.iter().map(|line| [line.id.0.as_str(), &line.when, &line.text]))?;
        let defaults = Self::read(defaults.iter().map(|line| line.each_ref().map(String::as_str)))?;
        dialogue
            .0
            .iter_mut()
            .zip(defaults.0)
            .filter(|(own, _)| own.is_empty())
            .for_each(|(own, default)| *own = default);
        Ok(dialogue)
    }

    fn read<'a>(lines: impl Iterator<Item = [&'a str; 3]>) -> Result<Self, Fault> {
        let names = || Act::ALL.iter().map(|act| act.1).chain([GREETING]);
        let (mut dialogue, mut ids) =
            (Self(names().map(|_| Vec::new()).collect()), std::collections::HashSet::new());
        for (at, [id, when, text]) in lines.enumerate() {
            let path = KeyPath::of("line").join(at);
            let act = names().position(|name| name == as_key(when));
            let act =
                act.ok_or_else(|| path.join("when").blame(Problem::unknown("`when`,", when, names())))?;
            if !ids.insert(id) {
                return Err(path
                    .join("id")
                    .refuse(format_args!("two lines have the id `{id}`"), "rename one"));
            }
            let slots = Act::ALL.get(act).map_or(Vec::new(), |act| [&COMMON_SLOTS, act.2].concat());
            let pieces = pieces(text, &slots).map_err(|problem| path.join("text").blame(problem))?;
            dialogue.0[act].push(Line { id: id.to_owned(), pieces });
        }
        // So that the order of a sheet's rows changes nothing.
        dialogue.0.iter_mut().for_each(|lines| lines.sort_by(|a, b| a.id.cmp(&b.id)));
        Ok(dialogue)
    }

    /// The choice among lines is a hash of who says what and when, so it needs no state.
    pub fn speak(&self, row: &Row<Remark>, town: &Town) -> Spoken<'_> {
        let remark = &row.value;
        let line = |act: usize| {
            let who = [row.agent.index(), row.tick.0, act as u32].map(u32::to_le_bytes);
            &self.0[act]
                [(xxh3_64_with_seed(who.as_flattened(), town.seed()) % self.0[act].len() as u64) as usize]
        };
        let (chosen, mut text) = (line(remark.act as usize), String::new());
        for piece in &chosen.pieces {
            let name = |id| town.roster.name(id);
            // Writing to a string cannot fail.
            let _ = match *piece {
                Piece::Words(ref words) => text.write_str(words),
                Piece::Slot("speaker") => write!(text, "{}", name(row.agent)),
                Piece::Slot("listener") => write!(text, "{}", name(remark.listener)),
                Piece::Slot("person" | "source") => {
                    remark.person.map_or(Ok(()), |person| write!(text, "{}", name(person)))
                }
                Piece::Slot("place") => text.write_str(
                    &remark.place.map_or("some place".into(), |at| town.society.places.name(at, town)),
                ),
                Piece::Slot("item") => {
                    text.write_str(remark.story.as_ref().map_or("", |story| town.story(story).0))
                }
                Piece::Slot(GREETING) => {
                    line(Act::ALL.len()).pieces.iter().try_for_each(|piece| match piece {
                        Piece::Words(words) => text.write_str(words),
                        Piece::Slot(_) => Ok(()),
                    })
                }
                Piece::Slot(_) => text.write_str(
                    remark.story.as_ref().map_or("", |story| town.story(story).1.trim_end_matches('.')),
                ),
            };
        }
        Spoken { line: &chosen.id, text }
    }
}
