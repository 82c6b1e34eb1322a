//! The tables that have a row for each thing that happens.

use foldhash::HashMap;
use townsfolk_agents::{Conversing, Exchanged, Played, Progress, Remark, Telling, Verdict};
use townsfolk_runtime::{Row, Serial, Tick};

use super::names::Cast;
use crate::conduct::{describe, plan_of};
use crate::table::Type::{Count, Level, Number, Text};
use crate::table::{Layout, Shown, Table, row};

/// A row that agents record, and its table.
pub(super) trait Logged: Send + Sized + 'static {
    const LAYOUT: Layout;
    fn write(row: Row<Self>, table: &mut Table, cast: &Cast);
}

pub(crate) const TELLINGS: Layout = Telling::LAYOUT;

impl Logged for Telling {
    #[rustfmt::skip]
    const LAYOUT: Layout = Layout("tellings", &[
        ("seconds", Number), ("speaker", Text), ("listener", Text), ("fact", Text), ("outcome", Text), ("hops", Count),
        ("fact_id", Text), ("conversation", Text), ("witness", Text), ("basis", Text), ("version_of", Text),
        ("account", Text),
    ]);

    fn write(Row { agent, value: told, .. }: Row<Self>, table: &mut Table, cast: &Cast) {
        let (town, name) = (&cast.town, |id| cast.name(id));
        row!(
            table,
            town.seconds(told.told),
            told.speaker.map(name),
            name(agent),
            town.story_name(&told.story)
        );
        row!(table, told.outcome.name(), told.hops, told.fact.map(Shown), told.conversation.map(Shown));
        row!(table, told.witness.map(name), told.origin.basis.name(), told.origin.parent.map(Shown));
        row!(table, told.story.deed().map(|_| town.story_text(&told.story)));
    }
}

impl Logged for Exchanged {
    #[rustfmt::skip]
    const LAYOUT: Layout = Layout("exchanges", &[
        ("seconds", Number), ("exchange", Text), ("initiator", Text), ("receiver", Text), ("third", Text),
        ("item", Text), ("outcome", Text), ("response", Level), ("fact_id", Text), ("conversation", Text),
    ]);

    fn write(Row { tick, value, .. }: Row<Self>, table: &mut Table, cast: &Cast) {
        let (Self { deed, response, fact, conversation }, town) = (value, &cast.town);
        row!(table, town.seconds(tick), town.rulebook().verb(&deed).map(|verb| &verb.name));
        [deed.subject.who, deed.object.who, deed.third]
            .into_iter()
            .for_each(|who| table.put(who.map(|id| cast.name(id))));
        row!(table, town.item_name(deed.thing), deed.verdict.map(Verdict::name), response, Shown(fact));
        row!(table, conversation.map(Shown));
    }
}

impl Logged for Remark {
    #[rustfmt::skip]
    const LAYOUT: Layout = Layout("lines", &[
        ("seconds", Number), ("conversation", Text), ("speaker", Text), ("listener", Text), ("line", Text),
        ("about", Text), ("person", Text), ("text", Text),
    ]);

    fn write(row: Row<Self>, table: &mut Table, cast: &Cast) {
        let (town, remark, name) = (&cast.town, &row.value, |id| cast.name(id));
        let spoken = town.speak(&row);
        row!(
            table,
            town.seconds(row.tick),
            Shown(remark.conversation),
            name(row.agent),
            name(remark.listener)
        );
        row!(
            table,
            spoken.line,
            remark.story.as_ref().map(|story| town.story_name(story)),
            remark.person.map(name)
        );
        row!(table, spoken.text);
    }
}

impl Logged for Progress {
    #[rustfmt::skip]
    const LAYOUT: Layout = Layout("actions", &[
        ("seconds", Number), ("npc", Text), ("state", Text), ("goal", Text), ("plan", Text), ("event", Text),
        ("detail", Text),
    ]);

    fn write(Row { tick, agent, value }: Row<Self>, table: &mut Table, cast: &Cast) {
        let ((goal, plan), (what, detail)) =
            (plan_of(&value, &cast.town).unzip(), describe(&value, &cast.town));
        row!(table, cast.town.seconds(tick), cast.name(agent), goal.map(|goal| goal.state.name()));
        row!(table, goal.map(|goal| &goal.name), plan.map(|plan| &plan.name), what, detail);
    }
}

impl Logged for Played {
    #[rustfmt::skip]
    const LAYOUT: Layout = Layout("cues", &[
        ("seconds", Number), ("npc", Text), ("region", Text), ("cue", Text), ("priority", Level), ("blend", Level),
    ]);

    fn write(Row { tick, agent, value: Self { region, cue } }: Row<Self>, table: &mut Table, cast: &Cast) {
        let conduct = &cast.town.rulebook().conduct;
        let cue = cue.map(|cue| &conduct.cues[usize::from(cue)]);
        row!(table, cast.town.seconds(tick), cast.name(agent), &conduct.regions[usize::from(region)]);
        row!(table, cue.map(|cue| &cue.name), cue.map(|cue| cue.priority), cue.map(|cue| cue.blend));
    }
}

#[rustfmt::skip]
pub(super) const CONVERSATIONS: Layout = Layout("conversations", &[
    ("conversation", Text), ("proposer", Text), ("responder", Text), ("began", Number), ("seconds", Number),
    ("ending", Text), ("reason", Text), ("turns", Count), ("guests", Count),
]);

/// The conversations that have begun and not ended. There is at most one for each NPC.
#[derive(Default)]
pub(super) struct Talks(HashMap<Serial, (Tick, Conversing)>);

impl Talks {
    pub fn take(&mut self, Row { tick, value: talk, .. }: Row<Conversing>, table: &mut Table, cast: &Cast) {
        match talk.ending {
            None => drop(self.0.insert(talk.id, (tick, talk))),
            Some(_) => {
                write_talk(&talk, [self.0.remove(&talk.id).map(|open| open.0), Some(tick)], table, cast)
            }
        }
    }

    pub fn close(&mut self, table: &mut Table, cast: &Cast) {
        let mut open: Vec<_> = self.0.drain().map(|(_, open)| open).collect();
        open.sort_unstable_by_key(|(began, talk)| (*began, talk.id));
        open.iter().for_each(|(began, talk)| write_talk(talk, [Some(*began), None], table, cast));
    }
}

fn write_talk(talk: &Conversing, times: [Option<Tick>; 2], table: &mut Table, cast: &Cast) {
    let [began, ended] = times.map(|tick| tick.map(|tick| cast.town.seconds(tick)));
    row!(table, Shown(talk.id), cast.name(talk.id.creator), cast.name(talk.partner), began, ended);
    let (ending, reason) = talk.ending.map_or(("open", None), |ending| ending.names());
    row!(table, ending, reason);
    row!(table, ended.map(|_| talk.turns), ended.map(|_| talk.guests));
}
