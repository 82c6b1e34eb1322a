//! Lines of dialogue, and the finding of words for a remark.

use std::borrow::Cow;

use townsfolk_agents::{Act, Remark, Story, Verdict};
use townsfolk_runtime::Row;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::wording::{DEED_SLOTS, Template, Voice};
use crate::document::{Fault, KeyPath};
use crate::keys::file::File;
use crate::keys::values::as_key;
use crate::{Problem, Town};

/// The lines that NPCs speak unless a scenario has its own, as a sheet to start from.
pub const DEFAULT_LINES: &str = include_str!("../../builtin/lines.csv");

/// Lines that are only ever part of others, with their slots.
const PHRASES: [(&str, &[&str]); 9] = [
    ("greeting", &[]),
    ("i", &[]),
    ("me", &[]),
    ("you", &[]),
    ("someone", &[]),
    ("one_of", &["group"]),
    ("untrue", &["fact"]),
    ("deed", DEED_SLOTS),
    ("exchange", &["subject", "object", "name"]),
];
const COMMON_SLOTS: [&str; 3] = ["speaker", "listener", "greeting"];
const EXCHANGE_SLOTS: [&str; 4] = ["fact", "person", "third", "item"];

struct Line {
    id: String,
    template: Template,
}

/// The lines for one purpose.
struct Repertoire {
    when: String,
    slots: Vec<&'static str>,
    lines: Vec<Line>,
}

/// A remark in words.
#[derive(Clone, Debug, PartialEq)]
pub struct Spoken<'a> {
    /// The id of the line.
    pub line: &'a str,
    /// The line with its slots filled.
    pub text: String,
}

/// The lines of each act, then of each phrase, and then of each exchange and its three verdicts.
#[derive(Default)]
pub(crate) struct Dialogue(Vec<Repertoire>);

impl Repertoire {
    fn new(when: &str, slots: Vec<&'static str>) -> Self {
        Self { when: as_key(when), slots, lines: Vec::new() }
    }

    fn add(&mut self, id: String, text: &str) -> Result<(), Problem> {
        self.lines.push(Line { id, template: Template::new(text, &self.slots)? });
        Ok(())
    }
}

impl Dialogue {
    /// A scenario's `[[line]]` entries take the place of all other lines that have the same `when`.
    pub fn new(file: &File) -> Result<Self, Fault> {
        let acts = Act::ALL.iter().map(|act| Repertoire::new(act.1, [&COMMON_SLOTS, act.2].concat()));
        let mut dialogue =
            Self(acts.chain(PHRASES.map(|(when, slots)| Repertoire::new(when, slots.to_vec()))).collect());
        for row in csv::Reader::from_reader(DEFAULT_LINES.as_bytes()).deserialize() {
            let [id, when, text]: [String; 3] = row.expect("every test loads these");
            dialogue.find(&when)?.add(id, &text)?;
        }
        for (name, keys) in &file.exchange {
            let (path, endings) = (KeyPath::of("exchange").join(name), keys.endings());
            let answers =
                Verdict::NAMED.map(|(verdict, word)| (path.join(word), &endings[verdict as usize].says));
            for (path, says) in [(path.clone(), &keys.says)].into_iter().chain(answers) {
                let mut lines = Repertoire::new(
                    &path.to_string(),
                    keys.slots(&[&COMMON_SLOTS[..], &EXCHANGE_SLOTS].concat()),
                );
                for (at, text) in says.0.iter().enumerate() {
                    let id = format!("{}-{}", path.0.join("-"), at + 1);
                    lines.add(id, text).map_err(|problem| path.join("says").join(at).blame(problem))?;
                }
                dialogue.0.push(lines);
            }
        }

        let (mut ids, mut replaced) = (std::collections::HashSet::new(), std::collections::HashSet::new());
        for (at, line) in file.line.iter().enumerate() {
            let path = KeyPath::of("line").join(at);
            let lines = dialogue.find(&line.when).map_err(|problem| path.join("when").blame(problem))?;
            if !ids.insert(&line.id.0) {
                return Err(path
                    .join("id")
                    .refuse(format_args!("two lines have the id `{}`", line.id.0), "rename one"));
            }
            if replaced.insert(lines.when.clone()) {
                lines.lines.clear();
            }
            lines.add(line.id.0.clone(), &line.text).map_err(|problem| path.join("text").blame(problem))?;
        }
        // So that the order of a sheet's rows changes nothing.
        dialogue.0.iter_mut().for_each(|lines| lines.lines.sort_by(|a, b| a.id.cmp(&b.id)));
        Ok(dialogue)
    }

    fn find(&mut self, when: &str) -> Result<&mut Repertoire, Problem> {
        let key = as_key(when);
        match self.0.iter().position(|lines| lines.when == key) {
            Some(at) => Ok(&mut self.0[at]),
            None => Err(Problem::unknown("`when`,", when, self.0.iter().map(|lines| lines.when.as_str()))),
        }
    }

    /// The first line of one of the [`PHRASES`].
    pub(super) fn phrase(&self, name: &str) -> &Template {
        let at = PHRASES.iter().position(|phrase| phrase.0 == name).unwrap_or(0);
        &self.0[Act::ALL.len() + at].lines[0].template
    }

    /// An exchange's own lines for a remark if it has any, and else the act's.
    fn repertoire(&self, remark: &Remark, town: &Town) -> usize {
        let deed = remark
            .story
            .as_ref()
            .and_then(Story::deed)
            .filter(|_| matches!(remark.act, Act::Advance | Act::Respond));
        let own = deed.and_then(|deed| {
            let exchange = usize::from(deed.verb).checked_sub(town.file.deed.len())?;
            Some(
                Act::ALL.len()
                    + PHRASES.len()
                    + 4 * exchange
                    + deed.verdict.map_or(0, |verdict| verdict as usize + 1),
            )
        });
        own.filter(|&at| self.0.get(at).is_some_and(|own| !own.lines.is_empty()))
            .unwrap_or(remark.act as usize)
    }

    /// The choice among lines is a hash of who says what and when, so it needs no state.
    pub fn speak(&self, row: &Row<Remark>, town: &Town) -> Spoken<'_> {
        let (remark, story) = (&row.value, row.value.story.as_ref());
        let line = |at: usize| {
            let (who, lines) =
                ([row.agent.index(), row.tick.0, at as u32].map(u32::to_le_bytes), &self.0[at].lines);
            &lines[(xxh3_64_with_seed(who.as_flattened(), town.seed()) % lines.len() as u64) as usize]
        };
        let voice =
            Voice { speaker: Some(row.agent), listener: Some(remark.listener), strangers: &remark.strangers };
        let chosen = line(self.repertoire(remark, town));
        let text = chosen.template.fill(|slot| match (slot, story) {
            ("speaker", _) => town.roster.name(row.agent).to_string(),
            ("listener", _) => voice.name(remark.listener, town),
            ("person" | "source" | "third", _) => {
                remark.person.map(|person| voice.name(person, town)).unwrap_or_default()
            }
            ("place", _) => remark.place.map_or("some place".into(), |at| town.place_name(at)),
            ("greeting", _) => line(Act::ALL.len()).template.fill(|_| String::new()),
            ("item", Some(Story::Deed(deed))) => town.item_name(deed.thing).to_owned(),
            ("item", Some(story)) => town.plain_story(story).0.to_owned(),
            (_, Some(story)) => tell(story, voice, town).trim_end_matches('.').to_owned(),
            (_, None) => String::new(),
        });
        // A fact that ends in a mark of its own takes no full stop from the line.
        let is_doubled = text.contains("!.") || text.contains("?.");
        Spoken {
            line: &chosen.id,
            text: if is_doubled { text.replace("!.", "!").replace("?.", "?") } else { text },
        }
    }
}

/// What is said of a story, by nobody in particular unless `voice` says.
fn tell<'a>(story: &'a Story, voice: Voice<'_>, town: &'a Town) -> Cow<'a, str> {
    match story {
        Story::Deed(deed) => {
            let text = town.society.accounts.tell(deed, voice, town);
            let mut letters = text.chars();
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>().into()
        }
        _ => town.plain_story(story).1.into(),
    }
}

impl Town {
    /// What people say of a story.
    pub fn story_text<'a>(&'a self, story: &'a Story) -> Cow<'a, str> {
        tell(story, Voice::default(), self)
    }
}
