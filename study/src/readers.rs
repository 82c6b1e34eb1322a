//! Takes what agents record as a run goes, and hands it to whoever reads it.

use townsfolk_agents::{Conversing, Exchanged, Played, Progress, Reasoning, Remark, Telling};
use townsfolk_analysis::{Anthology, Chronicle, Comparison, Happenings, Transcript};
use townsfolk_analysis::{doing, explanation, script, sentence};
use townsfolk_runtime::{Plan, Row, Tick, World};
use townsfolk_scenario::{Problem, Scenario, Town};

use crate::Options;

/// Dialogue is recorded unasked for up to this many NPC-hours. Nobody reads more.
const SCRIPTED: f64 = 500.0;
/// Samples of it are picked from the conversations that the first so many NPCs open.
const OVERHEARD: u32 = 40;

pub(crate) struct Readers {
    pub chronicle: Chronicle,
    pub comparison: Option<Comparison>,
    pub anthology: Anthology,
    /// What is to be said aloud, and has not been taken yet.
    pub aloud: String,
    spoken: Transcript,
    /// Whether the record gets every line.
    is_scripted: bool,
}

/// The rows that are kept.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Wants {
    logs: bool,
    progress: bool,
    tellings: bool,
    reasons: bool,
    remarks: bool,
    /// A few of the remarks.
    samples: bool,
}

impl Wants {
    pub fn ask(self, plan: &mut Plan) {
        if self.logs {
            plan.record::<Conversing>();
            plan.record::<Exchanged>();
            plan.record::<Played>();
        }
        if self.progress {
            plan.record::<Progress>();
        }
        if self.tellings {
            plan.record::<Telling>();
        }
        if self.reasons {
            plan.record::<Reasoning>();
        }
        if self.remarks {
            plan.record::<Remark>();
        } else if self.samples {
            plan.record_if(is_overheard);
        }
    }
}

fn is_overheard(row: &Row<Remark>) -> bool {
    row.value.conversation.creator.index() < OVERHEARD
}

impl Readers {
    pub fn new(scenario: &Scenario, from: Tick, options: &Options) -> Self {
        let town = scenario.town();
        let npc_hours =
            f64::from(town.roster.size()) * town.seconds(Tick(scenario.end().since(from))) / 3600.0;
        Self {
            chronicle: Chronicle::new(from..=scenario.end()),
            comparison: Comparison::new(town).filter(|_| !options.bare),
            anthology: Anthology::default(),
            aloud: String::new(),
            spoken: Transcript::default(),
            is_scripted: options.record.is_some() && (options.transcript || npc_hours <= SCRIPTED),
        }
    }

    /// A plan of `scenario` whose agents record only what someone will read.
    pub fn plan(&self, scenario: &Scenario, options: &Options) -> Result<Plan, Problem> {
        let (is_recorded, mut plan) = (options.record.is_some(), scenario.plan()?);
        let wants = Wants {
            logs: is_recorded,
            progress: is_recorded || options.log,
            tellings: is_recorded || options.log || options.narrate,
            reasons: is_recorded || options.explain,
            remarks: self.is_scripted || options.transcript || self.comparison.is_some(),
            samples: is_recorded || options.narrate,
        };
        wants.ask(&mut plan);
        match (&options.share, options.also) {
            (Some(_), Some(_)) => {
                return Err(Problem::new("`also` cannot reach the other processes of a cluster"));
            }
            (Some(share), _) => share.offer(&mut plan, scenario, wants),
            (_, also) => also.into_iter().for_each(|also| also(&mut plan)),
        }
        Ok(plan)
    }

    /// Reads what has been recorded, and gives it for the record. Conversations that are over by `now` are scripted.
    pub fn read(&mut self, world: &mut World, now: Tick, town: &Town, options: &Options) -> Happenings {
        let (tellings, mut remarks, actions) =
            (world.take::<Telling>(), world.take::<Remark>(), world.take::<Progress>());
        self.chronicle.add(&tellings);
        self.comparison.iter_mut().for_each(|comparison| comparison.add(&remarks, town));
        self.anthology.add(remarks.iter().filter(|row| is_overheard(row)).cloned(), now);
        if options.log {
            let told = tellings.iter().map(|row| (row.value.told, sentence(row, town)));
            let mut log: Vec<_> =
                told.chain(actions.iter().map(|row| (row.tick, doing(row, town)))).collect();
            log.sort_by_key(|line| line.0);
            self.aloud.extend(log.into_iter().map(|line| line.1 + "\n"));
        }
        let mut reasons = String::new();
        if options.explain || options.record.is_some() {
            reasons.extend(world.take::<Reasoning>().iter().map(|row| explanation(row, town)));
            self.aloud += if options.explain { &reasons } else { "" };
        }
        if options.transcript {
            self.aloud.extend(self.spoken.add(remarks.clone(), now).iter().map(|scene| script(scene, town)));
        }
        remarks.retain(|_| self.is_scripted);
        Happenings {
            tellings,
            conversations: world.take(),
            exchanges: world.take(),
            actions,
            cues: world.take(),
            remarks,
            reasons,
        }
    }
}
