//! Takes what agents record as a run goes, and hands it to whoever reads it.

use std::io::Write;

use townsfolk_agents::{Exchanged, Played, Progress, Reasoning, Remark, Telling};
use townsfolk_analysis::{Chronicle, Comparison, Record, Transcript, doing, explanation, sentence};
use townsfolk_runtime::{Plan, Tick, World};
use townsfolk_scenario::{Problem, Scenario, Town};

use super::Failure;
use super::args::Running;

/// Dialogue is put in words unasked for up to this many NPC-hours. Nobody reads more.
const SCRIPTED: f64 = 500.0;

pub(super) struct Readers {
    pub chronicle: Chronicle,
    pub comparison: Option<Comparison>,
    pub record: Option<Record>,
    transcript: Option<Transcript>,
}

fn has_transcript(scenario: &Scenario, flags: &Running, json: bool) -> bool {
    let town = scenario.town();
    let npc_hours = f64::from(town.roster.size()) * town.clock.time(scenario.end()).as_secs_f64() / 3600.0;
    flags.transcript || (npc_hours <= SCRIPTED && !(json && flags.no_record))
}

/// A plan whose agents record only what someone will read.
pub(super) fn plan(scenario: &Scenario, flags: &Running, json: bool) -> Result<Plan, Problem> {
    let mut plan = scenario.plan()?;
    if !flags.no_record {
        plan.record::<Exchanged>();
        plan.record::<Played>();
    }
    if !flags.no_record || flags.log {
        plan.record::<Progress>();
    }
    if scenario.town().has_explanations() {
        plan.record::<Reasoning>();
    }
    if !(json && flags.no_record) || flags.log {
        plan.record::<Telling>();
    }
    if has_transcript(scenario, flags, json) || scenario.town().compared_by().is_some() {
        plan.record::<Remark>();
    }
    Ok(plan)
}

impl Readers {
    pub fn new(scenario: &Scenario, now: Tick, record: Option<Record>, flags: &Running, json: bool) -> Self {
        let transcript = has_transcript(scenario, flags, json).then(Transcript::default);
        Self {
            chronicle: Chronicle::new(now..=scenario.end()),
            comparison: Comparison::new(scenario.town()),
            record,
            transcript,
        }
    }

    /// Reads what has been recorded. Conversations that are over by `now` go into the transcript.
    pub fn read(
        &mut self,
        world: &mut World,
        now: Tick,
        town: &Town,
        flags: &Running,
        bar: &indicatif::ProgressBar,
    ) -> Result<(), Failure> {
        let (tellings, mut remarks) = (world.take::<Telling>(), world.take::<Remark>());
        self.chronicle.add(&tellings);
        self.comparison.iter_mut().for_each(|comparison| comparison.add(&remarks, town));
        let mut script = String::new();
        match &mut self.transcript {
            Some(transcript) => {
                (script, self.chronicle.sample) =
                    (transcript.add(remarks.clone(), now, town), transcript.sample(town))
            }
            None => remarks.clear(),
        }

        let (actions, mut log) = (world.take::<Progress>(), Vec::new());
        if flags.log {
            log.extend(tellings.iter().map(|row| (row.value.told, sentence(row, town))));
            log.extend(actions.iter().map(|row| (row.tick, doing(row, town))));
            log.sort_by_key(|line| line.0);
        }
        let log = log.into_iter().map(|line| line.1 + "\n");
        let reasons: String = world.take::<Reasoning>().iter().map(|row| explanation(row, town)).collect();
        let aloud: String =
            log.chain([reasons.clone()]).chain(flags.transcript.then(|| script.clone())).collect();
        if !aloud.is_empty() {
            // A reader that has seen enough does not end the run.
            drop(bar.suspend(|| std::io::stderr().write_all(aloud.as_bytes())));
        }
        let Some(record) = &mut self.record else { return Ok(()) };
        record.add_tellings(tellings)?;
        record.add_exchanges(world.take())?;
        record.add_conduct(actions, world.take())?;
        record.add_reasons(reasons)?;
        Ok(record.add_dialogue(remarks, script)?)
    }
}
