//! Reads what NPCs do about their goals.

use townsfolk_agents::{Happening, Played, Progress, Reasoning, Telling};
use townsfolk_runtime::{Contact, Row, World};
use townsfolk_scenario::{Scenario, Town};

use crate::desk::ONE_THREAD;
use crate::watcher::Watcher;

/// Runs a scenario with every row recorded, and a watcher.
pub fn watch(scenario: &Scenario) -> World {
    let mut plan = scenario.plan().unwrap();
    Watcher::add(&mut plan);
    plan.record::<Progress>();
    plan.record::<Played>();
    plan.record::<Telling>();
    plan.record::<Reasoning>();
    if scenario.town().roster.size() < 100 {
        plan.record::<Vec<Contact>>();
    }
    let mut world = World::new(plan, ONE_THREAD).unwrap();
    world.run_until(scenario.end()).unwrap();
    world
}

fn words(Progress { plan, what }: &Progress, town: &Town) -> String {
    let conduct = &town.rulebook().conduct;
    let plan = plan.map(|(goal, plan)| (&conduct.goals[usize::from(goal)], usize::from(plan)));
    let object = |keeper: u32| &conduct.object(keeper).name;
    match (*what, plan) {
        (Happening::Begins, Some((goal, plan))) => format!("begins {}", goal.plans[plan].name),
        (Happening::Step(step), Some((goal, plan))) => goal.plans[plan].steps[usize::from(step)].text.clone(),
        (Happening::Finishes, Some((goal, _))) => format!("finishes {}", goal.name),
        (Happening::Drops, Some((goal, _))) => format!("drops {}", goal.name),
        (Happening::GivesUp(why), _) => format!("gives up: {}", why.reason()),
        (Happening::Arrives(at), _) => format!("at {}", town.place_name(at)),
        (Happening::Uses(keeper), _) => format!("uses {}", object(keeper)),
        (Happening::Leaves(keeper), _) => format!("leaves {}", object(keeper)),
        (Happening::Contest(contest), _) => {
            let end = if contest.rolls[0] >= contest.rolls[1] { "suffers" } else { "resists" };
            format!("{end} {}", conduct.actions[usize::from(contest.action)].name)
        }
        (other, _) => format!("{other:?}").to_lowercase(),
    }
}

/// Each thing done as "Ann begins work", with its second.
pub struct Doings(pub Vec<(f64, String)>);

impl Doings {
    pub fn of(scenario: &Scenario, world: &mut World) -> Self {
        let town = scenario.town();
        let line = |row: Row<Progress>| {
            (
                town.clock.time(row.tick).as_secs_f64(),
                format!("{} {}", town.roster.name(row.agent), words(&row.value, town)),
            )
        };
        Self(world.take().into_iter().map(line).collect())
    }

    pub fn after(scenario: &Scenario) -> Self {
        Self::of(scenario, &mut watch(scenario))
    }

    pub fn times(&self, line: &str) -> Vec<f64> {
        self.0.iter().filter(|own| own.1 == line).map(|own| own.0).collect()
    }

    pub fn has(&self, line: &str) -> bool {
        !self.times(line).is_empty()
    }

    pub fn has_in_order(&self, lines: &[&str]) -> bool {
        let mut own = self.0.iter();
        lines.iter().all(|line| own.any(|own| own.1 == *line))
    }

    #[track_caller]
    pub fn assert_order(&self, lines: &[&str]) {
        assert!(
            self.has_in_order(lines),
            "{lines:#?} are not in this order in {:?}",
            &self.0[..self.0.len().min(80)]
        );
    }
}
