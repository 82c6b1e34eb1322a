//! What NPCs did about their goals, in words.

use townsfolk_agents::rulebook::{Goal, Plan};
use townsfolk_agents::{Contest, Happening, Progress};
use townsfolk_runtime::Row;
use townsfolk_scenario::Town;

use crate::words::{printable, time};

/// The goal and the plan that a step belongs to.
pub fn plan_of<'a>(progress: &Progress, town: &'a Town) -> Option<(&'a Goal, &'a Plan)> {
    let (goal, plan) = progress.plan?;
    let goal = town.rulebook().conduct.goals.get(usize::from(goal))?;
    Some((goal, goal.plans.get(usize::from(plan))?))
}

/// What happened in a word or two, and to what.
pub fn describe(progress: &Progress, town: &Town) -> (&'static str, String) {
    let (conduct, plan) = (&town.rulebook().conduct, plan_of(progress, town));
    let object = |keeper: u32| conduct.object(keeper).name.clone();
    let aim = || plan.map(|(goal, _)| goal.name.clone()).unwrap_or_default();
    match progress.what {
        Happening::Begins => {
            let means = plan
                .filter(|(goal, _)| goal.plans.len() > 1)
                .map(|(_, plan)| format!(", by the plan {}", plan.name));
            ("takes up", aim() + &means.unwrap_or_default())
        }
        Happening::Step(step) => {
            ("does", plan.map(|(_, plan)| plan.steps[usize::from(step)].text.clone()).unwrap_or_default())
        }
        Happening::Arrives(at) => ("arrives at", town.place_name(at)),
        Happening::Uses(keeper) => ("uses", object(keeper)),
        Happening::Leaves(keeper) => ("leaves", object(keeper)),
        Happening::Finishes => ("finishes", aim()),
        Happening::Drops => ("drops", aim()),
        Happening::GivesUp(obstacle) => ("gives up", format!("{}: {}", aim(), obstacle.reason())),
        Happening::Contest(Contest { action, actor, rolls: [attempt, against], power }) => {
            let (action, actor) = (&conduct.actions[usize::from(action)].name, town.roster.name(actor));
            let force = if power != 0.0 && attempt >= against {
                format!(", with a power of {power:.1}")
            } else {
                String::new()
            };
            (
                if attempt >= against { "loses" } else { "wins" },
                format!("{actor}'s {action}, by {against:.1} against {attempt:.1}{force}"),
            )
        }
        Happening::Faints => ("faints", String::new()),
        Happening::Dies => ("dies", String::new()),
    }
}

/// One step of an NPC's conduct as a line of the log.
pub fn doing(row: &Row<Progress>, town: &Town) -> String {
    let (what, detail) = describe(&row.value, town);
    printable(
        format!("{:>8}  {} {what} {detail}", time(row.tick, town), town.roster.name(row.agent)).trim_end(),
    )
}
