//! What NPCs did about their goals, in words and as `actions.csv`, and their animations as `cues.csv`.

use std::io;

use townsfolk_agents::rulebook::{Goal, Plan};
use townsfolk_agents::{Contest, Happening, Played, Progress};
use townsfolk_runtime::Row;
use townsfolk_scenario::Town;

use crate::chronicle::{printable, time};
use crate::tables::Sheet;

fn plan_of<'a>(progress: &Progress, town: &'a Town) -> Option<(&'a Goal, &'a Plan)> {
    let (goal, plan) = progress.plan?;
    let goal = town.rulebook().conduct.goals.get(usize::from(goal))?;
    Some((goal, goal.plans.get(usize::from(plan))?))
}

/// What happened in a word or two, and to what.
fn describe(progress: &Progress, town: &Town) -> (&'static str, String) {
    let (conduct, plan) = (&town.rulebook().conduct, plan_of(progress, town));
    let object = |keeper: u32| conduct.objects[keeper as usize % conduct.objects.len()].name.clone();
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

impl<W: io::Write> Sheet<W> {
    pub fn actions(&mut self, rows: impl Iterator<Item = Row<Progress>>, town: &Town) -> io::Result<()> {
        self.header(["seconds", "npc", "state", "goal", "plan", "event", "detail"])?;
        for Row { tick, agent, value } in rows {
            let (plan, (what, detail)) = (plan_of(&value, town), describe(&value, town));
            self.seconds(tick, town)?;
            self.cell(town.roster.name(agent))?;
            self.maybe(plan.map(|(goal, _)| goal.state.name()))?;
            self.maybe(plan.map(|(goal, _)| &goal.name))?;
            self.maybe(plan.map(|(_, plan)| &plan.name))?;
            self.cell(what)?;
            self.cell(detail)?;
            self.end_row()?;
        }
        self.flush()
    }

    pub fn cues(&mut self, rows: impl Iterator<Item = Row<Played>>, town: &Town) -> io::Result<()> {
        self.header(["seconds", "npc", "region", "cue", "priority", "blend"])?;
        let conduct = &town.rulebook().conduct;
        for Row { tick, agent, value: Played { region, cue } } in rows {
            let cue = cue.map(|cue| &conduct.cues[usize::from(cue)]);
            self.seconds(tick, town)?;
            self.cell(town.roster.name(agent))?;
            self.cell(&conduct.regions[usize::from(region)])?;
            self.maybe(cue.map(|cue| &cue.name))?;
            self.maybe(cue.map(|cue| cue.priority))?;
            self.maybe(cue.map(|cue| cue.blend))?;
            self.end_row()?;
        }
        self.flush()
    }
}
