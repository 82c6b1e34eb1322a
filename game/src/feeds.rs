//! From the rows that agents record to the messages of those who follow them. Words are found only for a reader.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};

use indexmap::IndexMap;
use townsfolk_agents::{
    Act, Addressed, Decided, Npc, Outcome, Played, Progress, Question, Reason, Reasoning, Reception, Remark,
    Shift, Telling,
};
use townsfolk_analysis::{describe, explanation, plan_of, shift};
use townsfolk_runtime::{NpcId, Plan, Pose, Row, Tick, World};
use townsfolk_scenario::Town;

use crate::claims::Aspect;
use crate::clients::Client;
use crate::protocol::{Event, Feed, Person, Refusal, Role};
use crate::tints::Tinting;
use crate::{ClientId, Game};

/// The most NPCs that one client watches, and the most reasons that are kept of each.
const WATCHED: usize = 8;
const REASONS: usize = 16;

/// The NPCs who have been asked why, each with who asked and its last reasons; the latest last.
#[derive(Default)]
pub(crate) struct Watched {
    npcs: IndexMap<NpcId, (Vec<ClientId>, VecDeque<String>)>,
    /// The town that has been told of them.
    town: Weak<Town>,
}

/// All that agents have recorded since the last look.
pub(crate) struct Rows {
    remarks: Vec<Row<Remark>>,
    tellings: Vec<Row<Telling>>,
    progress: Vec<Row<Progress>>,
    cues: Vec<Row<Played>>,
    reasons: Vec<Row<Reasoning>>,
    shifts: Vec<Row<Shift>>,
    addresses: Vec<Row<Addressed>>,
}

impl Rows {
    /// Has agents record these, and their questions.
    pub fn ask(plan: &mut Plan) {
        plan.record::<Remark>();
        plan.record::<Telling>();
        plan.record::<Progress>();
        plan.record::<Played>();
        plan.record::<Reasoning>();
        plan.record::<Shift>();
        plan.record::<Question>();
        plan.record::<Decided>();
        plan.record::<Addressed>();
    }

    fn take(world: &mut World) -> Self {
        Self {
            remarks: world.take(),
            tellings: world.take(),
            progress: world.take(),
            cues: world.take(),
            reasons: world.take(),
            shifts: world.take(),
            addresses: world.take(),
        }
    }
}

/// Whether a player makes out a line: it is said by it or to it, or else aloud and within earshot.
fn is_audible(row: &Row<Remark>, player: NpcId, poses: &[(NpcId, Pose)], town: &Town) -> bool {
    let at = |id: NpcId| Some(poses[poses.binary_search_by_key(&id, |body| body.0).ok()?].1.at);
    let is_near = |(from, to)| {
        town.space().is_some_and(|space| space.distance(from, to) <= town.earshot())
            && town.map().is_none_or(|map| map.is_clear(from, to))
    };
    [row.agent, row.value.listener].contains(&player)
        || (!row.value.is_whispered && at(row.agent).zip(at(player)).is_some_and(is_near))
}

impl Game {
    /// Has an NPC give its reasons to a client from now on, and gives those that are kept.
    pub(crate) fn watch(&mut self, client: ClientId, id: NpcId) -> Vec<String> {
        let npcs = &mut self.watched.npcs;
        let (mut clients, reasons) = npcs.shift_remove(&id).unwrap_or_default();
        let own = npcs.values_mut().rev().filter(|(clients, _)| clients.contains(&client));
        own.skip(WATCHED - 1).for_each(|(clients, _)| clients.retain(|&other| other != client));
        clients.extend((!clients.contains(&client)).then_some(client));
        let kept = reasons.iter().cloned().collect();
        npcs.insert(id, (clients, reasons));
        self.explain();
        kept
    }

    pub(crate) fn stop_watching(&mut self, client: ClientId) {
        self.watched.npcs.values_mut().for_each(|(clients, _)| clients.retain(|&other| other != client));
        self.explain();
    }

    fn explain(&mut self) {
        let town = self.stage.town();
        self.watched.npcs.retain(|_, (clients, _)| !clients.is_empty());
        town.explain(self.watched.npcs.keys().copied());
        self.watched.town = Arc::downgrade(&town);
    }

    /// What follows any command that has changed something.
    pub(crate) fn after_change(&mut self) {
        self.is_stale = true;
        self.unsaved.get_or_insert_default();
        self.follow_questions();
        self.tell_the_time();
    }

    /// Tells clients what commands have done, where no tick is coming to do so.
    pub(crate) fn refresh(&mut self) {
        let is_tinting = self.clients.all.values().any(|client| client.view.tint == Some(Tinting::Community));
        if (self.is_stale || is_tinting) && !self.time.has_failed {
            self.publish(false).unwrap_or_else(|refusal| self.fail(&refusal));
        }
    }

    /// Tells each client what has happened since the last time.
    pub(crate) fn publish(&mut self, is_skipping: bool) -> Result<(), Refusal> {
        let (town, mut rows) = (self.stage.town(), Rows::take(self.stage.world()));
        if self.watched.town.as_ptr() != Arc::as_ptr(&town) {
            self.explain();
        }
        if is_skipping {
            (rows.remarks, rows.progress, rows.cues) = Default::default();
        }
        if self.clients.all.values().any(|client| client.view.tint == Some(Tinting::Community)) {
            self.communities.work(self.stage.world())?;
        }
        let poses = self.send_patches()?;
        self.send_wishes()?;
        self.send_lines(rows.remarks, &poses, &town);
        self.follow_questions();
        self.send_learning(&rows.tellings, &town);
        self.send_conduct(&rows.progress, &rows.cues, &town);
        self.send_reasons(&rows.reasons, &rows.shifts, &town);
        self.send_outcomes(&rows.addresses, &town)?;
        self.send_figures(&rows.tellings, &town);
        self.is_stale = false;
        self.tell_the_time();
        self.drop_failed();
        Ok(())
    }

    /// Sends an event to each client that passes `is_reader`. It is made only if there is one.
    fn tell(&mut self, tick: Tick, is_reader: impl Fn(&Client) -> bool, event: impl FnOnce() -> Event) {
        let (event, town) = (std::cell::LazyCell::new(event), self.stage.simulation.town());
        self.clients
            .all
            .values_mut()
            .filter(|client| is_reader(client))
            .for_each(|client| client.send(tick, client.as_known(event.clone(), town)));
    }

    fn has_readers(&self, feed: Feed) -> bool {
        self.clients.all.values().any(|client| client.view.wants(feed) || !client.players.is_empty())
    }

    fn send_lines(&mut self, remarks: Vec<Row<Remark>>, poses: &[(NpcId, Pose)], town: &Town) {
        for row in remarks.iter().take(if self.has_readers(Feed::Line) { usize::MAX } else { 0 }) {
            let sides = [row.agent, row.value.listener];
            let is_reader = |client: &Client| match (client.role, client.player()) {
                (Role::Player, player) => player.is_some_and(|player| is_audible(row, player, poses, town)),
                (Role::Owner, _) => sides
                    .iter()
                    .any(|side| client.view.follows(*side, Feed::Line) || client.players.contains(side)),
            };
            let readers: Vec<ClientId> =
                self.clients.all.iter().filter(|(_, client)| is_reader(client)).map(|(&id, _)| id).collect();
            if !readers.is_empty() {
                let (spoken, [npc, to]) = (town.speak(row), sides.map(|side| Person::of(side, town)));
                let (conversation, act) =
                    (row.value.conversation.to_string(), Act::ALL[row.value.act as usize].1);
                self.say(
                    row,
                    readers,
                    Event::Line {
                        npc,
                        to,
                        conversation,
                        act,
                        line: Some(spoken.line.to_owned()),
                        text: spoken.text,
                    },
                );
            }
        }
        self.release_lines();
    }

    fn send_learning(&mut self, tellings: &[Row<Telling>], town: &Town) {
        let has_readers = self.has_readers(Feed::Learn);
        for Row { tick, agent, value } in
            tellings.iter().filter(|row| has_readers && row.value.outcome == Outcome::New)
        {
            let is_reader = |client: &Client| {
                client.players.contains(agent)
                    || (client.role == Role::Owner && client.view.follows(*agent, Feed::Learn))
            };
            self.tell(*tick, is_reader, || Event::Learn {
                npc: Person::of(*agent, town),
                fact: town.story_name(&value.story).into_owned(),
                fact_id: value.fact.map(|id| id.to_string()),
                text: town.story_text(&value.story).into_owned(),
                from: value.speaker.map(|speaker| Person::of(speaker, town)),
                hops: value.hops,
            });
        }
    }

    fn send_conduct(&mut self, progress: &[Row<Progress>], cues: &[Row<Played>], town: &Town) {
        for Row { tick, agent, value } in
            progress.iter().take(if self.has_readers(Feed::Goal) { usize::MAX } else { 0 })
        {
            let is_reader = |client: &Client| {
                client.players.contains(agent)
                    || (client.role == Role::Owner && client.view.follows(*agent, Feed::Goal))
            };
            self.tell(*tick, is_reader, || {
                let ((what, detail), (goal, plan)) = (
                    describe(value, town),
                    plan_of(value, town).map(|(goal, plan)| (goal.name.clone(), plan.name.clone())).unzip(),
                );
                Event::Goal { npc: Person::of(*agent, town), goal, plan, what, detail }
            });
        }
        let conduct = &town.rulebook().conduct;
        for Row { tick, agent, value } in cues {
            self.tell(
                *tick,
                |client| client.view.follows(*agent, Feed::Cue),
                || {
                    let (region, cue) = (
                        conduct.regions[usize::from(value.region)].clone(),
                        value.cue.map(|cue| &conduct.cues[usize::from(cue)]),
                    );
                    Event::Cue {
                        npc: Person::of(*agent, town),
                        region,
                        cue: cue.map(|cue| cue.name.clone()),
                        blend: cue.map_or(0.0, |cue| cue.blend),
                    }
                },
            );
        }
    }

    fn send_reasons(&mut self, choices: &[Row<Reasoning>], shifts: &[Row<Shift>], town: &Town) {
        let tie = |row: &Row<Shift>| {
            format!("{}  (toward {})", shift(row, town), town.roster.name(row.value.toward))
        };
        let choices =
            choices.iter().map(|row| (row.tick, row.agent, explanation(row, town).trim_end().to_owned()));
        let mut reasons: Vec<_> =
            choices.chain(shifts.iter().map(|row| (row.tick, row.agent, tie(row)))).collect();
        reasons.sort_by_key(|reason| reason.0);
        for (tick, id, text) in reasons {
            let Some((clients, kept)) = self.watched.npcs.get_mut(&id) else { continue };
            clients.iter().for_each(|&client| {
                self.clients.send(
                    client,
                    tick,
                    Event::Reason { npc: Person::of(id, town), text: text.clone() },
                )
            });
            kept.drain(..(kept.len() + 1).saturating_sub(REASONS));
            kept.push_back(text);
        }
    }

    /// Tells players what came of their words, and whether their game is over.
    fn send_outcomes(&mut self, addresses: &[Row<Addressed>], town: &Arc<Town>) -> Result<(), Refusal> {
        for Row { tick, agent, value } in addresses {
            let outcome = match value.outcome {
                Reception::Heard => "heard",
                Reception::Declined(Reason::Disliked) => "disliked",
                Reception::Declined(_) => "busy",
                Reception::OutOfReach => "out_of_reach",
                Reception::Interrupted => "interrupted",
            };
            self.tell(
                *tick,
                |client| client.players.contains(agent),
                || Event::Addressed {
                    npc: Person::of(*agent, town),
                    to: Person::of(value.to, town),
                    outcome,
                },
            );
        }
        let playing = self.players().filter(|(_, claim)| !claim.has_ended && !town.game.endings.is_empty());
        let (playing, shared, now): (Vec<NpcId>, _, _) =
            (playing.map(|player| player.0).collect(), town.clone(), self.stage.now());
        let reached = self.stage.world().visit(playing, move |id, npc: &Npc, rules| {
            let scope = npc.scope(id, rules, now)?;
            shared.game.endings.iter().position(|ending| scope.holds(&ending.when))
        })?;
        for (id, ending) in reached.into_iter().map(|(id, at)| (id, &town.game.endings[at])) {
            self.claims.get_mut(&(Aspect::Mind, id)).into_iter().for_each(|claim| claim.has_ended = true);
            let event = || Event::Ending {
                npc: Person::of(id, town),
                name: ending.name.clone(),
                won: ending.is_won,
                text: ending.text.clone(),
            };
            self.tell(now, |client| client.players.contains(&id), event);
        }
        Ok(())
    }
}
