//! Why an NPC chose as it did, and why its ties moved. Only those in [`crate::Rules::explained`] record this.

use std::sync::RwLock;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use townsfolk_runtime::{NpcId, Point};

use crate::Story;

/// Those who record their reasons. Who they are can change while a world runs, and changes nothing else.
#[derive(Debug, Default)]
pub struct Explained {
    /// A bit for each remainder of their indexes, so that nearly all others are passed over with no lock.
    sieve: AtomicU64,
    ids: RwLock<Vec<NpcId>>,
}

impl Explained {
    /// Whether an NPC is one of them.
    #[inline]
    pub fn contains(&self, id: &NpcId) -> bool {
        self.sieve.load(Ordering::Relaxed) >> (id.index() % 64) & 1 == 1
            && self.ids.read().is_ok_and(|ids| ids.contains(id))
    }

    /// Makes them these.
    pub fn set(&self, ids: Vec<NpcId>) {
        self.sieve.store(ids.iter().fold(0, |sieve, id| sieve | 1 << (id.index() % 64)), Ordering::Relaxed);
        self.ids.write().into_iter().zip([ids]).for_each(|(mut own, ids)| *own = ids);
    }
}

/// A part of a phrase. Names and texts are found only for a reader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is what its name says")]
pub enum Word {
    Text(String),
    Person(NpcId),
    Story(Story),
    /// The name of a story, in place of its text.
    Name(Story),
    Place(Point),
}

macro_rules! words_from {
    ($($from:ty => $word:ident),*) => {$(
        impl From<$from> for Word {
            fn from(value: $from) -> Self {
                Self::$word(value.into())
            }
        }
    )*};
}
words_from!(&str => Text, String => Text, NpcId => Person, Story => Story, Point => Place);

macro_rules! phrase {
    ($($word:expr),*) => { vec![$($crate::Word::from($word)),*] };
}
pub(crate) use phrase;

/// One option of a choice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weighed {
    /// What it is.
    pub what: Vec<Word>,
    /// Its score, or why it could not be chosen.
    pub score: Result<f32, String>,
    /// The terms of that score, in plain words.
    pub terms: Vec<(String, f32)>,
    /// Whether it was chosen.
    pub is_chosen: bool,
}

impl Weighed {
    pub(crate) fn new(what: Vec<Word>, score: f32, terms: Vec<(String, f32)>) -> Self {
        Self { what, score: Ok(score), terms, is_chosen: false }
    }

    /// An option whose score is the sum of these terms.
    pub(crate) fn of(what: Vec<Word>, terms: &[(&str, f32)]) -> Self {
        let kept = terms.iter().filter(|term| term.1 != 0.0).map(|&(words, value)| (words.to_owned(), value));
        Self::new(what, terms.iter().map(|term| term.1).sum(), kept.collect())
    }

    pub(crate) fn barred(what: Vec<Word>, reason: String) -> Self {
        Self { what, score: Err(reason), terms: Vec::new(), is_chosen: false }
    }

    pub(crate) fn chosen_if(self, is_chosen: bool) -> Self {
        Self { is_chosen, ..self }
    }
}

/// A choice, with every option. The agent that records it is the one who chose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reasoning {
    /// What was to be decided, and how scores decide it.
    pub question: Vec<Word>,
    /// The options.
    pub options: Vec<Weighed>,
}

/// What has moved a tie, by itself or through the triggers that it set off.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Occasion {
    /// The scenario begins so.
    Start,
    /// The two have spoken.
    Talk,
    /// One of them has given an opinion.
    Opinion {
        /// Of what, if the NPC still has that in mind.
        topic: Option<u16>,
        /// Whether the other shared it.
        agrees: bool,
    },
    /// A friend has spoken of them.
    Mention {
        /// The friend.
        speaker: NpcId,
        /// Whether the NPC had not known them.
        is_introduction: bool,
    },
    /// An exchange that the NPC took part in.
    Exchange(Story),
    /// Something that it has learnt.
    News(Story),
    /// An action, its own or another's.
    Action,
    /// A trigger that goes by time, a talk or a change in the NPC.
    Trigger,
    /// A player has spoken aggressively, or has broken into its conversation.
    Rudeness,
    /// A game has said so.
    Bidding,
}

/// A change in a tie. The agent that records it holds the tie.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shift {
    /// Toward whom.
    pub toward: NpcId,
    /// Its level before, if there was a tie.
    pub before: Option<f32>,
    /// Its level after, unless a full table had no room for it.
    pub after: Option<f32>,
    /// Whether a quota held it back.
    pub is_held: bool,
    /// What moved it.
    pub why: Occasion,
}
