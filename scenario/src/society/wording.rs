//! Texts with slots, and the words for an account of a deed.

use std::fmt::Write;

use townsfolk_agents::{Deed, Party, Verdict};
use townsfolk_runtime::NpcId;

use crate::document::{Fault, KeyPath};
use crate::{Problem, Town};

enum Piece {
    Words(String),
    Slot(&'static str),
}

/// A text whose slots are known to be right.
pub(super) struct Template(Vec<Piece>);

impl Template {
    /// Cuts a text at its slots, which are written `{name}` or `{{ name }}`.
    pub fn new(mut text: &str, slots: &[&'static str]) -> Result<Self, Problem> {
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
        Ok(Self(pieces))
    }

    pub fn fill(&self, mut slot: impl FnMut(&'static str) -> String) -> String {
        self.0.iter().fold(String::new(), |mut text, piece| {
            // Writing to a string cannot fail.
            let _ = match piece {
                Piece::Words(words) => text.write_str(words),
                Piece::Slot(name) => text.write_str(&slot(name)),
            };
            text
        })
    }
}

pub(super) const DEED_SLOTS: &[&str] = &["subject", "degree", "object"];
const EXCHANGE_SLOTS: &[&str] = &["subject", "object", "third", "item"];

/// Who is speaking to whom, which decides who is "I", who is "you" and who has only a nickname.
#[derive(Clone, Copy, Default)]
pub(super) struct Voice<'a> {
    pub speaker: Option<NpcId>,
    pub listener: Option<NpcId>,
    pub strangers: &'a [NpcId],
}

impl Voice<'_> {
    pub fn name(&self, id: NpcId, town: &Town) -> String {
        let nickname = self.strangers.contains(&id).then(|| town.nickname(id)).flatten();
        nickname.map_or_else(|| town.roster.name(id).to_string(), str::to_owned)
    }
}

/// What people say of deeds and exchanges.
#[derive(Default)]
pub(crate) struct Accounts {
    /// For each verb, the text of each verdict.
    verbs: Vec<[Option<Template>; 3]>,
    /// For each event that is a deed, its own text.
    events: Vec<Option<Template>>,
}

impl Accounts {
    pub fn new(town: &Town) -> Result<Self, Fault> {
        let (file, mut accounts) = (&town.file, Self::default());
        let read = |text: Option<&String>, path: KeyPath, slots: &[&'static str]| {
            text.map(|text| Template::new(text, slots).map_err(|problem| path.join("text").blame(problem)))
                .transpose()
        };
        for (name, keys) in &file.deed {
            accounts.verbs.push([
                read(keys.text.as_ref(), KeyPath::of("deed").join(name), DEED_SLOTS)?,
                None,
                None,
            ]);
        }
        for (name, keys) in &file.exchange {
            let path = KeyPath::of("exchange").join(name);
            let slots = keys.slots(EXCHANGE_SLOTS);
            let [negative, neutral, positive] =
                Verdict::NAMED.map(|(verdict, word)| match &keys.endings()[verdict as usize].text {
                    Some(text) => read(Some(text), path.join(word), &slots),
                    None => read(keys.text.as_ref(), path.clone(), &slots),
                });
            accounts.verbs.push([negative?, neutral?, positive?]);
        }
        for (at, keys) in file.event.iter().enumerate() {
            accounts.events.push(read(
                keys.deed.as_ref().and(keys.text.as_ref()),
                KeyPath::of("event").join(at),
                DEED_SLOTS,
            )?);
        }
        Ok(accounts)
    }

    /// An account in words, which name nobody whom it does not.
    pub(super) fn tell(&self, deed: &Deed, voice: Voice<'_>, town: &Town) -> String {
        let (book, phrase) = (town.rulebook(), |name: &str| town.society.dialogue.phrase(name));
        let party = |party: Party, me: &str| match (party.who, party.group) {
            (Some(who), _) if Some(who) == voice.speaker => phrase(me).fill(|_| String::new()),
            (Some(who), _) if Some(who) == voice.listener => phrase("you").fill(|_| String::new()),
            (Some(who), _) => voice.name(who, town),
            (None, Some(group)) => phrase("one_of").fill(|_| town.group_name(group).to_owned()),
            (None, None) => phrase("someone").fill(|_| String::new()),
        };
        let (verb, of_verb) = (book.verb(deed), self.verbs.get(usize::from(deed.verb)));
        let own = deed.event.and_then(|event| self.events.get(usize::from(event))?.as_ref());
        let own = own.or_else(|| of_verb?[deed.verdict.map_or(0, |verdict| verdict as usize)].as_ref());
        let is_exchange = book.exchange(deed.verb).is_some();
        let text =
            own.unwrap_or(phrase(if is_exchange { "exchange" } else { "deed" })).fill(|slot| match slot {
                "subject" => party(deed.subject, "i"),
                "object" => party(deed.object, "me"),
                "third" => party(Party { who: deed.third, group: None }, "me"),
                "item" => town.item_name(deed.thing).to_owned(),
                "name" => verb.map(|verb| verb.name.replace('_', " ")).unwrap_or_default(),
                _ => verb
                    .and_then(|verb| verb.degrees.get(usize::from(deed.degree)))
                    .map(|degree| degree.name.clone())
                    .unwrap_or_default(),
            });
        if deed.is_denial { phrase("untrue").fill(|_| text.clone()) } else { text }
    }
}
