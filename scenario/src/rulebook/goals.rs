//! Compiles goals, their plans and actions.

use indexmap::IndexMap;
use townsfolk_agents::rulebook::{Activity, Cue, Expr, Goal, Plan, Players, Rule, State, Upshot};

use crate::document::{Fault, KeyPath};
use crate::keys::conduct::{ActionKeys, GoalKeys, PlanKeys, PlayersKey, StateKey, UpshotKeys};
use crate::keys::rules::Clauses;
use crate::keys::values::Amount;
use crate::language::{Lexicon, Scene, Site, plus};
use crate::{Span, Town};

/// The most plans of one goal.
const MOST_PLANS: usize = 255;
/// How near the target of an action must be, unless that says.
const RANGE: f32 = 1.5;
const ACTING: Scene = Scene::THEM.and(Scene::PLAN);

pub(super) fn compile(lexicon: &mut Lexicon, town: &Town) -> Result<(), Fault> {
    let (file, ticks) = (&town.file, |span: Span| span.tick(town.clock).0);
    for (name, keys) in &file.action {
        let action = action(lexicon, name, keys, town)?;
        lexicon.book.conduct.actions.push(action);
    }
    for (name, keys) in &file.goal {
        let goal = goal(lexicon, name, keys, town)?;
        lexicon.book.conduct.goals.push(goal);
    }
    let conduct = &mut lexicon.book.conduct;
    (conduct.review, conduct.retry) = (ticks(file.goals.review).max(1), ticks(file.goals.retry).max(1));
    conduct.stagger = (file.goals.stagger.0 * f64::from(ticks(file.day_length))) as u32;
    (conduct.remains, conduct.body_carries) =
        (ticks(file.bodies.last), [file.news.sight, file.bodies.smell].map(|far| far.0 as f32));
    Ok(())
}

/// The inner product of `values` with the NPC's own, and any further terms.
fn worth(
    lexicon: &mut Lexicon,
    values: &IndexMap<String, Amount>,
    urge: &Clauses,
    path: &KeyPath,
    site: Site<'_>,
) -> Result<Rule, Fault> {
    let mut worth = lexicon.product(values, &path.join("values"), site)?;
    let urge = lexicon.score(urge, &path.join("urge"), site)?;
    worth.parts.extend(urge.parts);
    Ok(Rule { whole: plus(worth.whole, urge.whole), ..worth })
}

fn goal(lexicon: &mut Lexicon, name: &str, keys: &GoalKeys, town: &Town) -> Result<Goal, Fault> {
    let path = KeyPath::of("goal").join(name);
    let state = match (keys.state, keys.on.is_some() || keys.players.is_some()) {
        (Some(StateKey::Unforeseen), _) | (None, true) => State::Unforeseen,
        (Some(_), true) => {
            return Err(path.join("state").refuse(
                "a goal that a belief raises is unforeseen, and so is a player's",
                "remove `state`",
            ));
        }
        (Some(StateKey::Future), _) => State::Future,
        _ => State::Workaday,
    };
    let site = Site::new(town, if keys.on.is_some() { ACTING.and(Scene::ABOUT_A_FACT) } else { ACTING });
    let on = keys.on.as_ref().map(|names| lexicon.verbs(names, &path.join("on"), false, town)).transpose()?;
    let own = PlanKeys { steps: keys.steps.clone(), haste: keys.haste, ..PlanKeys::default() };
    let plans = match (keys.plan.len(), keys.steps.0.is_empty()) {
        (0, false) => vec![plan(lexicon, name, &own, &path, site)?],
        (1..=MOST_PLANS, true) if keys.haste.is_none() => {
            let compile =
                |(name, keys): (&String, _)| plan(lexicon, name, keys, &path.join("plan").join(name), site);
            keys.plan.iter().map(compile).collect::<Result<_, _>>()?
        }
        (1.., true) if keys.haste.is_some() => {
            return Err(path.join("haste").refuse("each plan has its own `haste`", "move this to a plan"));
        }
        _ => {
            let help = format!(
                "give it `steps`, or else up to {MOST_PLANS} tables [goal.{name}.plan.NAME] that have their own `steps` and `haste`"
            );
            return Err(Fault {
                at_key: true,
                ..path.refuse("a goal needs one plan, or several to choose from", help)
            });
        }
    };
    let day = f64::from(town.file.day_length.tick(town.clock).0.max(1));
    Ok(Goal {
        name: name.to_owned(),
        state,
        players: keys.players.map(|players| match players {
            PlayersKey::Choose => Players::Choose,
            PlayersKey::Obey => Players::Obey,
        }),
        on: on.map(|(verbs, events)| Cue::Belief { verbs, events }),
        when: lexicon.condition(&keys.when, &path.join("when"), site)?,
        worth: worth(lexicon, &keys.values, &keys.urge, &path, site)?,
        hours: keys.hours.map(|hours| hours.get().map(|hour| (hour / 24.0 * day % day) as u32)),
        again: keys
            .again
            .or((state == State::Future).then_some(Span::NEVER))
            .map_or(0, |again| again.tick(town.clock).0),
        plans,
        counters: ["begun", "finished", "dropped", "given_up"].map(|end| format!("goals.{name}.{end}")),
    })
}

fn plan(
    lexicon: &mut Lexicon,
    name: &str,
    keys: &PlanKeys,
    path: &KeyPath,
    site: Site<'_>,
) -> Result<Plan, Fault> {
    Ok(Plan {
        name: name.to_owned(),
        when: lexicon.condition(&keys.when, &path.join("when"), site)?,
        worth: worth(lexicon, &keys.values, &keys.urge, path, site)?,
        haste: keys.haste.map_or(1.0, |haste| haste.0 as f32),
        patience: keys.patience.unwrap_or(site.town.file.goals.patience).tick(site.town.clock).0,
        steps: lexicon.steps(&keys.steps, &path.join("steps"), site)?,
    })
}

fn action(lexicon: &mut Lexicon, name: &str, keys: &ActionKeys, town: &Town) -> Result<Activity, Fault> {
    let (path, site) = (KeyPath::of("action").join(name), Site::new(town, ACTING));
    let deed = |lexicon: &Lexicon, name: &Option<String>, path: KeyPath| {
        name.as_ref().map(|name| lexicon.deed(name).map_err(|problem| path.blame(problem))).transpose()
    };
    let mut upshot = |key: &str, keys: &UpshotKeys| {
        let path = path.join(key);
        let (actor, target) = (
            lexicon.effects(&keys.actor, &path.join("actor"), site)?,
            lexicon.effects(&keys.target, &path.join("target"), site)?,
        );
        Ok::<_, Fault>(Upshot { actor, target, deed: deed(lexicon, &keys.deed, path.join("deed"))? })
    };
    Ok(Activity {
        name: name.to_owned(),
        upshots: [upshot("failure", &keys.failure)?, upshot("success", &keys.success)?],
        takes: lexicon.score(&keys.takes, &path.join("takes"), site)?,
        is_atomic: keys.atomic,
        is_sleep: keys.asleep,
        entry: lexicon.effects(&keys.entry, &path.join("entry"), site)?,
        run: lexicon.effects(&keys.run, &path.join("run"), site)?,
        every: keys.every.unwrap_or(Span::seconds(1)).tick(town.clock).0,
        exit: lexicon.effects(&keys.exit, &path.join("exit"), site)?,
        range: match &keys.range {
            Some(range) => lexicon.score(range, &path.join("range"), site)?,
            None => Rule { whole: Expr::Number(RANGE), ..Rule::default() },
        },
        attempt: lexicon.score(&keys.attempt, &path.join("attempt"), site)?,
        against: lexicon.score(&keys.against, &path.join("against"), site)?,
        power: lexicon.score(&keys.power, &path.join("power"), site)?,
        fatal: deed(lexicon, &keys.fatal, path.join("fatal"))?,
        carries: [
            keys.seen_within.unwrap_or(town.file.news.sight).0 as f32,
            keys.noise.map_or(0.0, |noise| noise.0 as f32),
        ],
        cue: super::props::cue(keys.cue.as_ref(), &path, town)?,
    })
}
