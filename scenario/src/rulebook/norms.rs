//! Compiles norms, and adds up those that bear on each exchange.

use indexmap::IndexSet;
use townsfolk_agents::rulebook::{Custom, Expr, Rule};

use super::exchanges::FACING;
use crate::Town;
use crate::document::{Fault, KeyPath};
use crate::language::{Lexicon, Site, plus};

/// What one norm adds for one side.
struct Influence<'a> {
    name: &'a str,
    /// 0 for the initiator, and 1 for the receiver.
    side: usize,
    /// The verbs that it bears on, if not all.
    on: Option<Vec<u16>>,
    rule: Rule,
    fresh: Expr,
}

pub(super) fn compile(lexicon: &mut Lexicon, town: &Town) -> Result<(), Fault> {
    let (mut influences, site) = (Vec::new(), Site::new(town, FACING));
    for (name, keys) in &town.file.norm {
        let path = KeyPath::of("norm").join(name);
        let on = keys
            .on
            .as_ref()
            .map(|names| lexicon.verbs(names, &path.join("on"), true, town))
            .transpose()?
            .map(|on| on.0);
        for (side, (key, terms)) in
            [("desire", &keys.desire), ("response", &keys.response)].into_iter().enumerate()
        {
            let rule = lexicon.score(terms, &path.join(key), site)?;
            let fresh = lexicon.score(terms, &path.join(key), Site { is_fresh: true, ..site })?.whole;
            influences.push(Influence { name, side, on: on.clone(), rule, fresh });
        }
        lexicon.book.norms.push(name.clone());
    }
    let mut sets = IndexSet::new();
    for exchange in &mut lexicon.book.exchanges {
        exchange.customs = [0, 1].map(|side| {
            let bears = |one: &Influence<'_>| {
                one.side == side && one.on.as_ref().is_none_or(|on| on.contains(&exchange.verb))
            };
            sets.insert_full(Vec::from_iter((0..influences.len()).filter(|&at| bears(&influences[at])))).0
                as u16
        });
    }
    lexicon.book.customs = sets.iter().map(|set| custom(set.iter().map(|&at| &influences[at]))).collect();
    Ok(())
}

fn custom<'a>(influences: impl Iterator<Item = &'a Influence<'a>>) -> Custom {
    let (mut custom, add) =
        (Custom::default(), |sum: &mut Expr, term: &Expr| *sum = plus(std::mem::take(sum), term.clone()));
    for Influence { name, rule, fresh, .. } in influences {
        if rule.reads.history || rule.reads.chance {
            add(&mut custom.varying, &rule.whole);
            add(&mut custom.fresh, fresh);
        } else {
            add(&mut custom.steady, &rule.whole);
        }
        custom.terms.parts.extend(
            rule.parts.iter().map(|(words, term)| (format!("{words} (norm `{name}`)"), term.clone())),
        );
    }
    custom
}
