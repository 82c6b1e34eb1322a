//! The commands that change a world. Each is checked whole before anything is done, and logged once it is.

use std::collections::BTreeMap;

use townsfolk_agents::rulebook::Players;
use townsfolk_agents::{Bidding, Envoy, Letter, Manner};
use townsfolk_runtime::{Clock, Gait, Mover, NpcId, Order, Serial};
use townsfolk_scenario::{Arrival, toml};

use super::Stage;
use super::journal::Entry;
use super::lookup::{check_text, number};
use crate::protocol::{Code, Command, Matter, Pick, Raising, Refusal, Reply, Who};

/// The seconds that a player has for an answer.
const PLAYERS_PATIENCE: f64 = 20.0;
/// The seconds that an outside mind has unless it says, and the most that it can ask for.
const PATIENCE: [f64; 2] = [5.0, 600.0];

/// A deadline in ticks.
pub(crate) fn patience(deadline: Option<f64>, clock: Clock) -> Result<u32, Refusal> {
    match deadline.unwrap_or(PATIENCE[0]) {
        seconds if seconds > 0.0 && seconds <= PATIENCE[1] => {
            Ok(((seconds / clock.tick_seconds()).round() as u32).max(1))
        }
        _ => {
            Err(Refusal::invalid(format_args!("`deadline` is in seconds, above 0 and up to {}", PATIENCE[1])))
        }
    }
}

/// A deadline in seconds, which gives these ticks again.
pub(crate) fn deadline(ticks: u32, clock: Clock) -> f64 {
    (f64::from(ticks) * clock.tick_seconds()).min(PATIENCE[1])
}

impl Stage {
    /// Does a command in which nothing is left to a client's defaults.
    pub fn apply(&mut self, command: Command) -> Result<Reply, Refusal> {
        let reply = self.carry_out(&command)?;
        let logged = self.log(self.now(), |_| Ok(Entry::Input(command)));
        logged.map(|()| reply).map_err(|error| {
            Refusal::new(Code::Failed, format_args!("this was done, but the log ends before it: {error}"))
        })
    }

    fn bid(&mut self, npcs: &[NpcId], bidding: Bidding) -> Result<(), Refusal> {
        Ok(self.world().hand(npcs, Letter::from(bidding))?)
    }

    fn carry_out(&mut self, command: &Command) -> Result<Reply, Refusal> {
        let clock = self.world().clock();
        match command {
            Command::Spawn { name, like, at, traits } => {
                return self.spawn(name, like.as_deref(), *at, traits);
            }
            Command::Remove { npcs } => {
                let ids = self.present(npcs)?;
                self.world().remove(&ids)?;
            }
            Command::Raise(raising) => self.raise(raising)?,
            Command::Adjust { npc, statuses, items, ties } => self.adjust(npc, statuses, items, ties)?,
            Command::Pursue { npc: Some(npc), goal, them } => self.pursue(npc, goal, them.as_ref())?,
            Command::Hold { npcs, held } => {
                self.npcs(npcs).and_then(|ids| self.bid(&ids, Bidding::Hold(*held)))?
            }
            Command::Own { npcs, owned, contacts } => {
                self.point([0.0; 2])?;
                let mover = [Mover::Gait, Mover::Outside, Mover::Apart]
                    [usize::from(*owned) * (1 + usize::from(*contacts))];
                let ids = self.present(npcs)?;
                self.world().order(ids.into_iter().map(|id| (id, Order::HandTo(mover))))?;
            }
            Command::Place { bodies } => {
                let put =
                    |&(ref who, x, y): &(Who, f64, f64)| Ok((self.id(who)?, Order::Put(self.point([x, y])?)));
                let orders: Vec<_> = bodies.iter().map(put).collect::<Result<_, Refusal>>()?;
                self.world().order(orders)?;
            }
            Command::Meet { pairs } => {
                let ids = self.present(pairs.iter().flatten())?;
                self.world().meet(ids.as_chunks().0)?;
            }
            Command::Lend { npcs, takes, deadline } => {
                let matters = Matter::CHOICES.map(|matter| takes.contains(&matter));
                let (ids, patience) = (self.npcs(npcs)?, patience(*deadline, clock)?);
                self.bid(&ids, Bidding::Consult(matters, patience))?;
            }
            Command::Answer { question, choice: Some(Pick::Number(choice)), .. } => {
                let question: Serial = question.parse().map_err(Refusal::invalid)?;
                self.bid(&[question.creator], Bidding::Decide(question, *choice))?;
            }
            Command::Join { npc: Some(npc), .. } | Command::Quit { npc: Some(npc) } => {
                let (id, plays) = (self.npc(npc)?, matches!(command, Command::Join { .. }));
                self.bid(&[id], Bidding::Play(plays))?;
                self.bid(
                    &[id],
                    Bidding::Consult([false, plays, false], patience(Some(PLAYERS_PATIENCE), clock)?),
                )?;
            }
            Command::Walk { npc: Some(npc), to } => {
                let id = self.free_player(npc)?;
                let from = self.body(id)?.at;
                let gait =
                    to.map(|to| self.footing(to, Some(from))).transpose()?.map_or(Gait::Stand, Gait::GoTo);
                self.bid(&[id], Bidding::Walk(gait))?;
            }
            Command::Say { npc: Some(npc), to, what, aggressive, interrupt } => {
                let pair @ [id, to] = [self.free_player(npc)?, self.npc(to)?];
                let (intent, manner) =
                    (self.intend(pair, what)?, Manner { is_aggressive: *aggressive, interrupts: *interrupt });
                self.bid(&[id], Bidding::Address(to, intent, manner))?;
            }
            _ => return Err(Refusal::invalid("this command is no input")),
        }
        Ok(Reply::Done)
    }

    fn free_player(&mut self, who: &Who) -> Result<NpcId, Refusal> {
        let id = self.npc(who)?;
        match self.read(id, |npc, rules| (npc.is_player(), npc.can_be_played(&rules.book)))? {
            (false, _) => Err(Refusal::invalid("this NPC is no player; `join` makes it one")),
            (_, false) => Err(Refusal::new(Code::Busy, "the player has no say just now")),
            _ => Ok(id),
        }
    }

    fn spawn(
        &mut self,
        name: &str,
        like: Option<&str>,
        at: Option<[f64; 2]>,
        traits: &BTreeMap<String, String>,
    ) -> Result<Reply, Refusal> {
        let (town, name, at) = (self.town(), name.trim(), at.map(|at| self.footing(at, None)).transpose()?);
        let model = like.map(|like| town.model(like, at)).transpose()?;
        let arrival = Arrival { name: name.to_owned(), model, at, traits: traits.clone() };
        let kind = town.kind_of(&arrival)?;
        if town.roster.find(name).is_ok_and(|namesake| self.body(namesake).is_ok()) {
            return Err(Refusal::invalid(format_args!(
                "{name} is in the world already; choose another name"
            )));
        }
        let id = NpcId::new(kind, self.world().numbered()?[usize::from(kind.0)]);
        town.expect(id, arrival);
        self.world().admit(kind, 1, |_| true)?;
        Ok(Reply::Agent(self.find(id)?))
    }

    fn raise(&mut self, Raising { event, at, witnesses, keys }: &Raising) -> Result<(), Refusal> {
        let (town, at, mut keys) = (self.town(), at.map(|at| self.point(at)).transpose()?, keys.clone());
        keys.retain(|_, value| !value.is_null());
        for (_, value) in keys.iter_mut().filter(|key| ["by", "against", "about"].contains(&key.0.as_str())) {
            if let Some(id) = value.as_u64().and_then(|id| u32::try_from(id).ok()) {
                *value = town.roster.name(NpcId::from_bits(id)).to_string().into();
            }
        }
        if let Some(witnesses) = witnesses {
            let ids = self.npcs(witnesses)?;
            keys.insert("to".into(), ids.into_iter().map(|id| town.roster.name(id).to_string()).collect());
        }
        keys.get("text").and_then(serde_json::Value::as_str).map_or(Ok(()), check_text)?;
        let keys = toml::Table::try_from(keys).map_err(Refusal::invalid)?;
        let mut envoy = Some(Envoy::new(town.improvise(event.as_deref(), keys, at, self.now())?));
        let kind = self.world().kind::<Envoy>().expect("every scenario has envoys");
        self.world().admit(kind, 1, |mut blank| {
            blank.agent::<Envoy>().zip(envoy.take()).map(|((blank, _), envoy)| *blank = envoy).is_some()
        })?;
        Ok(())
    }

    fn adjust(
        &mut self,
        npc: &Who,
        statuses: &BTreeMap<String, f32>,
        items: &BTreeMap<String, u32>,
        ties: &BTreeMap<String, f32>,
    ) -> Result<(), Refusal> {
        let (town, id) = (self.town(), self.npc(npc)?);
        if statuses.values().chain(ties.values()).any(|value| !value.is_finite()) {
            return Err(Refusal::invalid("a value is too large to hold"));
        } else if !ties.is_empty() && !town.has_ties() {
            return Err(Refusal::invalid("ties are off in this scenario"));
        }
        let book = town.rulebook();
        let statuses = statuses.iter().map(|(name, &to)| {
            Ok(Bidding::Status(number("status", name, book.statuses.iter().map(|one| &*one.name))?, to))
        });
        let items = items.iter().map(|(name, &to)| {
            Ok(Bidding::Item(number("item", name, book.items.iter().map(|one| &*one.name))?, to.into()))
        });
        let ties = ties.iter().map(|(name, &to)| Ok(Bidding::Tie(town.roster.find(name)?, to)));
        let biddings: Vec<Bidding> = statuses.chain(items).chain(ties).collect::<Result<_, Refusal>>()?;
        biddings.into_iter().try_for_each(|bidding| self.bid(&[id], bidding))
    }

    fn pursue(&mut self, npc: &Who, goal: &str, them: Option<&Who>) -> Result<(), Refusal> {
        let (town, id, them) = (self.town(), self.npc(npc)?, self.present(them)?.pop());
        let (goals, is_player) = (&town.rulebook().conduct.goals, self.read(id, |npc, _| npc.is_player())?);
        let at = number("goal", goal, goals.iter().map(|goal| &*goal.name))?;
        if goals[usize::from(at)].players != is_player.then_some(Players::Choose) {
            return Err(Refusal::invalid(format_args!(
                "`{goal}` is not a goal that {} can choose",
                town.roster.name(id)
            )));
        } else if is_player {
            self.free_player(npc)?;
        }
        let now = self.now();
        self.read(id, move |npc, rules| npc.hindrance((id, them), at, rules, now))?
            .map_or(Ok(()), |reason| {
                Err(Refusal::new(Code::Busy, format_args!("`{goal}` cannot be taken up: {reason}")))
            })?;
        let here = self.body(id)?.at;
        self.bid(&[id], Bidding::Pursue(at, here, them))
    }
}
