//! From the tables of a scenario that hold rules to the book that NPCs go by.

mod declarations;
mod exchanges;
mod game;
mod goals;
mod natures;
mod norms;
mod props;
mod triggers;

use townsfolk_agents::HearsayRules;
use townsfolk_agents::rulebook::{Goal, Gossip, Plan, Rulebook, Sizes};

pub(crate) use self::declarations::{COMMON, declare, tags};
pub use self::game::{Finale, Playable};
pub(crate) use self::natures::Natures;
use crate::document::{Fault, KeyPath};
use crate::keys::file::File;
use crate::keys::rules::Clauses;
use crate::language::{Lexicon, Scene, Site};
use crate::society::Mechanism;
use crate::{Measures, Problem, Town};

/// Compiles every rule, once the things that they can name are known.
pub(crate) fn compile(
    mut lexicon: Lexicon,
    town: &Town,
    notes: &mut Vec<String>,
) -> Result<(Rulebook, Natures, Measures, Playable), Fault> {
    let (file, site) = (&town.file, |scene: Scene| Site::new(town, scene));
    for (name, network) in &file.network {
        lexicon.goal_rule(&network.goal, &KeyPath::of("network").join(name).join("goal"), town)?;
    }
    exchanges::compile(&mut lexicon, town, notes)?;
    triggers::compile(&mut lexicon, town)?;
    props::compile(&mut lexicon, town)?;
    goals::compile(&mut lexicon, town)?;
    let gossip = gossip(&mut lexicon, town)?;
    let cooldown =
        lexicon.score(&file.exchanges.cooldown, &KeyPath::of("exchanges.cooldown"), site(Scene::THEM))?;
    let care =
        lexicon.score(&file.reputation.care, &KeyPath::of("reputation.care"), site(Scene::ABOUT_A_FACT))?;
    let playable = game::compile(&mut lexicon, town)?;
    let mut natures = Natures::new(&mut lexicon, town)?;
    let is_on =
        has_rules(file) || !lexicon.book.openings.is_empty() || !lexicon.book.conduct.touches.is_empty();
    // A trait that only a measure names takes no room in any NPC, so measuring changes no digest.
    let stored = lexicon.book.traits.len();
    let measures = Measures::new(&mut lexicon, town)?;
    natures.measure(&lexicon, if is_on { stored } else { 0 }, town)?;
    lexicon.book.traits.truncate(stored);
    notes.extend(natures::slips(&lexicon, town));
    if lexicon.moves_ties && file.ties.enabled.is_none() && !file.has(Mechanism::Ties) {
        notes.push(
            "effects on `friendship` do nothing under this `preset`; `ties.enabled = true` lets them".into(),
        );
    }

    let (mut book, far) = (lexicon.book, file.space.contact_radius.0);
    (book.gossip, book.cooldown, book.care) = (gossip, cooldown, care);
    book.reputation = file.has(Mechanism::Reputation).then_some(file.reputation.group_share.0 as f32);
    book.seen_within = file.exchanges.seen_within.0;
    book.reach =
        file.exchanges.reach.filter(|near| near.0 < far && town.network.is_none()).map(|near| [near.0, far]);
    book.nicknamed = town
        .npcs()
        .filter(|(_, keys)| keys.nickname.is_some())
        .filter_map(|(group, _)| group.span())
        .collect();
    let [feelings, tie_beliefs, reputations] =
        [file.exchanges.feelings, file.exchanges.tie_beliefs, file.reputation.size].map(|size| size.0.into());
    book.sizes = Sizes { feelings, tie_beliefs, reputations };
    (book.seed, book.tick_seconds, book.day) =
        (town.seed(), town.clock.tick_seconds(), file.day_length.tick(town.clock).0.max(1));
    book.opens = (file.starts_at.0 / 24.0 * f64::from(book.day)) as u32 % book.day;
    book.close(is_on);
    Ok((book, natures, measures, playable))
}

impl File {
    /// Only NPCs go by rules. Without any, the rules may name events and traits that are not there.
    pub(crate) fn drop_rules(&mut self) {
        (self.gossip, self.reputation, self.exchanges, self.network, self.relationship) = Default::default();
        (self.status, self.item, self.deed, self.exchange, self.norm, self.trigger) = Default::default();
        (self.goal, self.action, self.object, self.cue, self.game) = Default::default();
    }
}

fn has_rules(file: &File) -> bool {
    let crate::keys::rules::GossipKeys { approach, tell, believe, deny, tie, go } = &file.gossip;
    let tables = [
        file.status.len(),
        file.relationship.len(),
        file.item.len(),
        file.deed.len(),
        file.exchange.len(),
        file.trigger.len(),
        file.goal.len(),
        file.personality.len(),
        file.game.ending.len(),
    ];
    tables.iter().any(|&entries| entries > 0)
        || [approach, tell, believe, deny, tie, go].iter().any(|rule| rule.is_some())
}

fn gossip(lexicon: &mut Lexicon, town: &Town) -> Result<Gossip, Fault> {
    let (keys, facing) = (&town.file.gossip, Scene::USUAL.and(Scene::THEM));
    let mut rule = |key: &str, clauses: &Option<Clauses>, scene: Scene, is_condition: bool| {
        let (path, site) = (KeyPath::of("gossip").join(key), Site::new(town, scene));
        let compile = if is_condition { Lexicon::condition } else { Lexicon::score };
        clauses.as_ref().map(|clauses| compile(lexicon, clauses, &path, site)).transpose()
    };
    Ok(Gossip {
        approach: rule("approach", &keys.approach, facing, false)?,
        tell: rule("tell", &keys.tell, facing.and(Scene::ABOUT_A_FACT), false)?,
        believe: rule("believe", &keys.believe, facing.and(Scene::ABOUT_A_FACT).and(Scene::BELIEVING), true)?,
        deny: rule("deny", &keys.deny, Scene::ABOUT_A_FACT, true)?.filter(|_| town.file.has(Mechanism::Lies)),
        tie: rule("tie", &keys.tie, facing.and(Scene::TOPIC), false)?,
        go: rule("go", &keys.go, Scene::USUAL.and(Scene::PLACE), false)?,
    })
}

pub(crate) fn hearsay(file: &File) -> HearsayRules {
    let (keys, chance) =
        (&file.hearsay, |chance: crate::Chance, switch| if file.has(switch) { chance.0 as f32 } else { 0.0 });
    HearsayRules {
        seen: keys.seen.0 as f32,
        told: keys.told.0 as f32,
        betrayal: keys.betrayal.0 as f32,
        eavesdropping: chance(keys.eavesdrop_chance, Mechanism::Eavesdropping),
        earshot: keys.earshot.0,
        distortion: chance(keys.distort_chance, Mechanism::Distortion),
        corrections: file.has(Mechanism::Corrections),
        misses: [keys.miss_subject, keys.miss_degree].map(|chance| chance.0 as f32),
    }
}

/// Checks that what NPCs have stored under the `old` book means the same under the `new`.
pub(crate) fn check_succession(old: &Rulebook, new: &Rulebook) -> Result<(), Problem> {
    let steps = |goal: &Goal| {
        let texts =
            |plan: &Plan| plan.steps.iter().map(|step| format!("{}\n", step.text)).collect::<String>();
        goal.plans.iter().map(|plan| format!("{} {}", goal.name, texts(plan))).collect::<Vec<_>>()
    };
    let layout = |book: &Rulebook| {
        let timers = book.triggers.iter().enumerate().filter(|(_, trigger)| trigger.cue.is_timed());
        [
            ("whether there are any rules", vec![book.is_on().to_string()]),
            ("the traits that rules use", book.traits.clone()),
            ("the statuses", book.statuses.iter().map(|status| status.name.clone()).collect()),
            (
                "the networks, feelings and relationships",
                book.bonds.iter().map(|bond| format!("{} {:?}", bond.name, bond.sort)).collect(),
            ),
            ("the items", book.items.iter().map(|item| item.name.clone()).collect()),
            ("the goals, their plans or their steps", book.conduct.goals.iter().flat_map(steps).collect()),
            ("the actions", book.conduct.actions.iter().map(|action| action.name.clone()).collect()),
            ("the groups", vec![format!("{:?}", book.group)]),
            ("the triggers that have `every`", timers.map(|(at, _)| at.to_string()).collect()),
            (
                "the deeds and exchanges",
                book.verbs
                    .iter()
                    .take(old.verbs.len())
                    .map(|verb| format!("{} {}", verb.name, verb.degrees.len()))
                    .collect(),
            ),
        ]
    };
    match layout(old).into_iter().zip(layout(new)).find(|(old, new)| old != new) {
        Some(((what, _), _)) => {
            Err(Problem::new(format_args!("a running world cannot take a change in {what}"))
                .help("start the run again; rules can be edited, and exchanges added at the end"))
        }
        None => Ok(()),
    }
}
