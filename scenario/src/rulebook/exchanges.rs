//! Compiles exchanges.

use townsfolk_agents::Verdict;
use townsfolk_agents::rulebook::{Ending, Exchange, Expr, Given, Rule, Sort, Thing};

use super::norms;
use crate::document::{Fault, KeyPath};
use crate::keys::rules::ExchangeKeys;
use crate::keys::values::Names;
use crate::language::{Lexicon, Meaning, Scene, Site};
use crate::society::Mechanism;
use crate::{Problem, Town};

pub(super) const FACING: Scene = Scene::THEM.and(Scene::EXCHANGE);

pub(super) fn compile(lexicon: &mut Lexicon, town: &Town, notes: &mut Vec<String>) -> Result<(), Fault> {
    let file = &town.file;
    for (verb, (name, keys)) in (file.deed.len() as u16..).zip(&file.exchange) {
        let exchange = exchange(lexicon, verb, name, keys, town)?;
        lexicon.book.exchanges.push(exchange);
    }
    norms::compile(lexicon, town)?;
    if !file.exchange.is_empty() && file.exchanges.enabled.is_none() && !file.has(Mechanism::Exchanges) {
        notes.push(
            "nobody begins an exchange under this `preset`; `exchanges.enabled = true` lets them".into(),
        );
    }
    let is_for_players =
        |keys: &ExchangeKeys| keys.when.0.iter().any(|clause| clause.text.trim() == "player");
    for (name, _) in
        file.exchange.iter().filter(|(_, keys)| keys.desire.0.is_empty() && !is_for_players(keys))
    {
        notes.push(format!("the exchange `{name}` has no `desire`, so only a norm can make anyone begin it"));
    }
    Ok(())
}

fn exchange(
    lexicon: &mut Lexicon,
    verb: u16,
    name: &str,
    keys: &ExchangeKeys,
    town: &Town,
) -> Result<Exchange, Fault> {
    let (path, site) = (KeyPath::of("exchange").join(name), |scene: Scene| Site::new(town, scene));
    let with_third = if keys.third.is_some() { FACING.and(Scene::THIRD) } else { FACING };
    let whole = if keys.thing.is_some() { with_third.and(Scene::THING) } else { with_third };
    let (revealed, reveals) = reveals(lexicon, &keys.reveals, &path.join("reveals"), town)?;
    let told = Site { revealed: &revealed, ..site(whole) };

    let mut when = lexicon.condition(&keys.when, &path.join("when"), site(FACING))?;
    if keys.claims.is_some() && !town.file.has(Mechanism::Lies) {
        when = Rule { parts: vec![("lies are on".into(), Expr::Number(0.0))], ..Rule::default() };
    }
    let third = keys
        .third
        .as_ref()
        .map(|third| lexicon.condition(third, &path.join("third"), site(with_third)))
        .transpose()?;
    let thresholds =
        keys.thresholds.map_or([0.0; 2], |thresholds| thresholds.get().map(|value| value as f32));
    if thresholds[0] > thresholds[1] {
        return Err(path.join("thresholds").refuse("these are not in order", "write the lower number first"));
    }
    if keys.claims.is_some() && third.is_none() {
        return Err(path
            .join("claims")
            .refuse("this lie has nobody to accuse", "give the exchange a `third`"));
    }
    let mut ending = |verdict: Verdict| {
        let (keys_of_ending, path) = (keys.endings()[verdict as usize], path.join(verdict.name()));
        let initiator = lexicon.effects(&keys_of_ending.initiator, &path.join("initiator"), told)?;
        let receiver = lexicon.effects(&keys_of_ending.receiver, &path.join("receiver"), told)?;
        let harm = keys_of_ending.harm.or(keys.harm).map_or(0.0, |harm| harm.0 as f32);
        Ok::<_, Fault>(Ending {
            effects: [initiator, receiver],
            harm,
            cue: super::props::cue(keys_of_ending.cue.as_ref(), &path, town)?,
            counter: format!("exchanges.{name}.{}", verdict.name()),
        })
    };
    let endings = [ending(Verdict::Negative)?, ending(Verdict::Neutral)?, ending(Verdict::Positive)?];
    let item = |key: &str, name: &String| {
        lexicon
            .item(name)
            .map_err(|problem| Fault { at_key: true, ..path.join(key).join(name).blame(problem) })
    };
    let given = |name: &String| {
        if name == "thing" && keys.thing.is_some() {
            Ok(Thing::Chosen)
        } else {
            item("gives", name).map(Thing::Item)
        }
    };
    let gives =
        keys.gives.iter().map(|(name, count)| Ok((given(name)?, count.0))).collect::<Result<_, Fault>>()?;
    let gets = keys
        .gets
        .iter()
        .map(|(name, count)| Ok((item("gets", name)?, count.0)))
        .collect::<Result<_, Fault>>()?;
    let starts = keys.starts.as_ref().map(|name| lexicon.bond("relationship", name, Sort::is_relationship));
    let claims = keys.claims.as_ref().map(|name| lexicon.deed(name));
    Ok(Exchange {
        verb,
        intention: lexicon
            .intentions
            .get_index_of(keys.intention.as_ref().map_or(name, |word| &word.0))
            .unwrap_or(0) as u16,
        when,
        third: third.map(|third| (lexicon.thirds(&third), third)),
        thing: keys
            .thing
            .as_ref()
            .map(|thing| lexicon.condition(thing, &path.join("thing"), site(whole)))
            .transpose()?,
        volitions: [
            lexicon.score(&keys.desire, &path.join("desire"), site(whole))?,
            lexicon.score(&keys.response, &path.join("response"), told)?,
        ],
        customs: [0; 2],
        thresholds,
        endings,
        gives,
        gets,
        starts: starts.transpose().map_err(|problem| path.join("starts").blame(problem))?,
        reveals,
        claims: claims.transpose().map_err(|problem| path.join("claims").blame(problem))?,
        secrecy: keys.secret.and_then(|secret| secret.0).filter(|_| town.file.has(Mechanism::Secrets)),
        takes: keys.takes.unwrap_or(town.file.talk.chat).tick(town.clock).0,
    })
}

/// The names of what is revealed, and their slots.
fn reveals(
    lexicon: &mut Lexicon,
    names: &Names,
    path: &KeyPath,
    town: &Town,
) -> Result<(Vec<String>, Vec<u16>), Fault> {
    if names.0.len() > Given::REVEALED {
        return Err(path.refuse(
            format_args!("an exchange can reveal at most {} values", Given::REVEALED),
            "remove some",
        ));
    }
    let reveal = |(at, name): (usize, &crate::keys::values::Name)| {
        let slot = match lexicon.meaning(&name.0, town).map_err(|problem| path.join(at).blame(problem))? {
            Some(Meaning::Status(status)) => lexicon.book.status_slot(status.into()),
            Some(Meaning::Trait(slot, _)) => slot,
            _ => {
                let own = lexicon
                    .names
                    .iter()
                    .filter(|(_, meaning)| matches!(meaning, Meaning::Status(_) | Meaning::Trait(..)));
                let known = own.map(|(name, _)| name.as_str()).chain(town.roster.trait_names());
                return Err(path.join(at).blame(Problem::unknown("status or trait", &name.0, known)));
            }
        };
        Ok((name.0.clone(), slot))
    };
    names.0.iter().enumerate().map(reveal).collect()
}
