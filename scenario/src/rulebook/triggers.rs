//! Compiles triggers, and the lists of names that say what a trigger or a norm is on.

use townsfolk_agents::rulebook::{Cue, Trigger};

use crate::document::{Fault, KeyPath};
use crate::keys::rules::{Moment, TriggerKeys};
use crate::keys::values::Names;
use crate::language::{Lexicon, Meaning, Scene, Site};
use crate::{Problem, Town};

pub(super) fn compile(lexicon: &mut Lexicon, town: &Town) -> Result<(), Fault> {
    for (name, keys) in &town.file.trigger {
        let path = KeyPath::of("trigger").join(name);
        let (cue, scene) = cue(lexicon, keys, &path, town)?;
        let when = lexicon.condition(&keys.when, &path.join("when"), Site::new(town, scene))?;
        let mut effects = lexicon.effects(&keys.effects, &path.join("do"), Site::new(town, scene))?;
        effects.reads.them |= when.reads.them;
        effects.reads.subject |= when.reads.subject;
        lexicon.book.triggers.push(Trigger { cue, when, effects });
    }
    Ok(())
}

fn cue(lexicon: &Lexicon, keys: &TriggerKeys, path: &KeyPath, town: &Town) -> Result<(Cue, Scene), Fault> {
    Ok(match (&keys.on, &keys.changes, keys.after, keys.every) {
        (Some(names), None, None, None) => {
            let (verbs, events) = lexicon.verbs(names, &path.join("on"), false, town)?;
            (Cue::Belief { verbs, events }, Scene::ABOUT_A_FACT.and(Scene::APPRAISAL).and(Scene::THEM))
        }
        (None, Some(name), None, None) => match lexicon.names.get(name) {
            Some(&Meaning::Status(status)) => (Cue::Status(status), Scene::ALONE),
            Some(&Meaning::Bond(bond)) => (Cue::Bond(bond), Scene::THEM),
            _ => {
                let changing = lexicon
                    .names
                    .iter()
                    .filter(|(_, meaning)| matches!(meaning, Meaning::Status(_) | Meaning::Bond(_)));
                let known = changing.map(|(name, _)| name.as_str());
                return Err(path.join("changes").blame(Problem::unknown(
                    "status, network or relationship",
                    name,
                    known,
                )));
            }
        },
        (None, None, Some(Moment::Start), None) => (Cue::Start, Scene::ALONE),
        (None, None, Some(Moment::Talk), None) => (Cue::Talk, Scene::THEM),
        (None, None, Some(Moment::Rest), None) => (Cue::Rest, Scene::ALONE),
        (None, None, None, Some(every)) if every.0.is_zero() => {
            return Err(path.join("every").refuse("`every` cannot be 0", "write a time above 0"));
        }
        (None, None, None, Some(every)) => (Cue::Every(every.tick(town.clock).0.max(1)), Scene::ALONE),
        _ => {
            let help = "give it exactly one of `on`, `changes`, `after` and `every`";
            return Err(Fault {
                at_key: true,
                ..path.refuse("a trigger needs one thing to set it off", help)
            });
        }
    })
}

impl Lexicon {
    /// The verbs and the events that go by any of `names`. For a norm there are only exchanges.
    pub(super) fn verbs(
        &self,
        names: &Names,
        path: &KeyPath,
        is_norm: bool,
        town: &Town,
    ) -> Result<(Vec<u16>, Vec<u32>), Fault> {
        let mut known: Vec<(&str, Option<u16>, Option<u32>)> = Vec::new();
        for (number, verb) in (0..).zip(&self.book.verbs) {
            let intention = self
                .book
                .exchange(number)
                .map(|exchange| self.intentions[usize::from(exchange.intention)].as_str());
            let own =
                [verb.name.as_str()].into_iter().filter(|_| intention.is_some() || !is_norm).chain(intention);
            known.extend(
                own.chain(["deed", "anything"].into_iter().filter(|_| !is_norm))
                    .map(|name| (name, Some(number), None)),
            );
        }
        for (number, event) in (0..).zip(&town.events).filter(|_| !is_norm) {
            known.extend([event.name.as_str(), "anything"].map(|name| (name, None, Some(number))));
        }
        if let Some((at, name)) =
            names.0.iter().enumerate().find(|(_, name)| known.iter().all(|known| known.0 != name.0))
        {
            let what = if is_norm { "intention or exchange" } else { "event, deed, exchange or intention" };
            let mut known: Vec<&str> = known.iter().map(|known| known.0).collect();
            known.sort_unstable();
            known.dedup();
            return Err(path.join(at).blame(self.if_degree(&name.0, Problem::unknown(what, &name.0, known))));
        }
        known.retain(|known| names.0.iter().any(|name| name.0 == known.0));
        Ok((
            known.iter().filter_map(|known| known.1).collect(),
            known.iter().filter_map(|known| known.2).collect(),
        ))
    }
}
