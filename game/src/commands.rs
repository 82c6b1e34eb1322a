//! Who may ask for what, and where each command goes.

use townsfolk_analysis::Portrait;
use townsfolk_runtime::NpcId;

use crate::claims::{Aspect, Terms};
use crate::protocol::{Code, Command, Feed, Matter, Refusal, Reply, Role, Subscription, Who};
use crate::stage::patience;
use crate::{ClientId, Game};

/// The most characters that players can bring into one world.
const MOST_CHARACTERS: u32 = 10_000;

/// Whether a player may send it. Those that name an NPC are then held to its own.
fn is_for_players(command: &Command) -> bool {
    use Command::*;
    matches!(command, Ping {} | Describe {} | Walls { .. } | Objects { .. } | Subscribe(_))
        || matches!(
            command,
            Mind { .. } | Knows { .. } | Opinion { .. } | BestRumor { to: None, .. } | Choices { .. }
        )
        || matches!(
            command,
            Join { .. } | Quit { .. } | Walk { .. } | Say { .. } | Pursue { .. } | Answer { .. }
        )
}

fn forbidden(what: &str) -> Refusal {
    Refusal::new(Code::Forbidden, format_args!("a player cannot {what}; that takes an owner's connection"))
}

/// The help for an unknown name lists those that there are, and a player is not to know every person and event.
fn without_hints(mut refusal: Refusal) -> Refusal {
    if let Some(end) = refusal.message.find("`; ").filter(|_| refusal.message.starts_with("unknown ")) {
        refusal.message.truncate(end + 1);
    }
    refusal
}

impl Game {
    /// The NPC that a command is about. A player's is always its own.
    fn subject(&mut self, client: ClientId, npc: Option<&Who>) -> Result<NpcId, Refusal> {
        let (role, own) = (self.clients.all[&client].role, self.clients.all[&client].player());
        match npc {
            Some(npc) if role == Role::Owner => self.stage.id(npc),
            Some(npc) if own.is_none() || self.stage.id(npc).ok() != own => {
                Err(forbidden("read or steer another's mind"))
            }
            _ => own
                .ok_or_else(|| Refusal::invalid("this client has no player; `join` first, or name an `npc`")),
        }
    }

    fn mind_of(&mut self, client: ClientId, npc: Option<&Who>) -> Result<NpcId, Refusal> {
        let id = self.subject(client, npc)?;
        self.stage.npc(&id.bits().into())
    }

    /// The same, for a command that steers it: no other client may have its mind.
    fn steered_by(&mut self, client: ClientId, npc: Option<&Who>) -> Result<Option<Who>, Refusal> {
        let id = self.subject(client, npc)?;
        match self
            .claims
            .get(&(Aspect::Mind, id))
            .filter(|claim| claim.client != client && claim.terms == Terms::Played)
        {
            Some(_) => {
                Err(Refusal::new(Code::Taken, format_args!("another client plays {}", self.person(id).name)))
            }
            None => Ok(Some(id.bits().into())),
        }
    }

    pub(crate) fn execute(&mut self, client: ClientId, command: Command) -> Result<Reply, Refusal> {
        match self.clients.all[&client].role {
            Role::Owner => self.dispatch(client, Role::Owner, command),
            Role::Player if is_for_players(&command) => {
                self.dispatch(client, Role::Player, command).map_err(without_hints)
            }
            Role::Player => Err(forbidden("read minds or run the world")),
        }
    }

    fn dispatch(&mut self, client: ClientId, role: Role, command: Command) -> Result<Reply, Refusal> {
        Ok(match command {
            Command::Ping {} => Reply::Done,
            Command::Describe {} => Reply::World(self.stage.describe(role).into()),
            Command::Walls { cells } => Reply::Walls(self.stage.walls(cells)?),
            Command::Objects { at } => Reply::Objects(self.stage.objects(at)?),
            Command::Subscribe(subscription) => self.subscribe(client, subscription).map(|()| Reply::Done)?,
            Command::Find { npc } => Reply::Agent(self.stage.id(&npc).and_then(|id| self.stage.find(id))?),
            Command::Mind { npc } => {
                let (id, town) = (self.subject(client, npc.as_ref())?, self.stage.town());
                self.stage.body(id)?;
                Reply::Mind(Portrait::of(id, self.stage.world(), &town)?.into())
            }
            Command::Knows { npc, fact } => {
                Reply::Belief(self.mind_of(client, npc.as_ref()).and_then(|id| self.stage.knows(id, &fact))?)
            }
            Command::Opinion { npc, of, topic } => {
                let id = self.mind_of(client, npc.as_ref())?;
                Reply::Opinion(self.stage.opinion(id, of.as_ref(), topic.as_deref())?)
            }
            Command::BestRumor { npc, to } => {
                let (id, to) = (self.mind_of(client, npc.as_ref())?, self.stage.npcs(to.as_ref())?.pop());
                Reply::Belief(self.stage.best_rumor(id, to)?)
            }
            Command::Why { npc, believes, tie } => {
                let id = self.stage.npc(&npc)?;
                let why = self.stage.why(id, believes.as_ref(), tie.as_ref())?;
                Reply::Why(crate::protocol::Why { reasons: self.watch(client, id), ..why })
            }
            Command::Choices { npc, to } => {
                let (id, to) = (self.mind_of(client, npc.as_ref())?, self.stage.npcs(to.as_ref())?.pop());
                Reply::Choices(self.stage.choices(id, to)?)
            }
            Command::Digest {} => Reply::Text(self.stage.digest()?.to_string()),
            Command::Save { slot } => self.save_to(slot.as_deref())?,
            command => {
                let reply = self.change(client, command);
                self.after_change();
                reply?
            }
        })
    }

    /// The commands after which clients have something to hear.
    fn change(&mut self, client: ClientId, command: Command) -> Result<Reply, Refusal> {
        match command {
            Command::Hold { npcs, held: false } => self.give_back(client, &npcs, Aspect::Hold)?,
            Command::Own { npcs, owned: false, .. } => self.give_back(client, &npcs, Aspect::Body)?,
            Command::Lend { npcs, takes, .. } if takes.is_empty() => {
                self.give_back(client, &npcs, Aspect::Mind)?
            }
            Command::Hold { npcs, .. } => {
                self.stage.npcs(&npcs).and_then(|ids| self.claim(client, &ids, Terms::Held))?
            }
            Command::Own { npcs, contacts, .. } => self
                .stage
                .present(&npcs)
                .and_then(|ids| self.claim(client, &ids, Terms::Owned { contacts }))?,
            Command::Lend { npcs, takes, deadline } => {
                let (ids, ticks) = (self.stage.npcs(&npcs)?, patience(deadline, self.stage.world().clock())?);
                let matters = Matter::CHOICES.map(|matter| takes.contains(&matter));
                self.claim(
                    client,
                    &ids,
                    Terms::Lent { matters, lines: takes.contains(&Matter::Line), ticks },
                )?
            }
            Command::Spawn { .. } => return self.spawn(command),
            Command::Join { npc, name } => return self.join(client, npc, name),
            Command::Quit { npc } => {
                self.subject(client, npc.as_ref()).and_then(|id| self.release(client, &[id], Aspect::Mind))?
            }
            Command::Place { bodies } => {
                for (who, ..) in &bodies {
                    let id = self.stage.id(who)?;
                    if self.claims.get(&(Aspect::Body, id)).is_none_or(|claim| claim.client != client) {
                        return Err(Refusal::invalid(format_args!(
                            "this client does not own the body of {}; send `own` first",
                            self.person(id).name
                        )));
                    }
                }
                return self.stage.apply(Command::Place { bodies });
            }
            Command::Answer { question, choice, text } => self.answer(client, &question, choice, text)?,
            Command::Walk { npc, to } => {
                return self
                    .steered_by(client, npc.as_ref())
                    .and_then(|npc| self.stage.apply(Command::Walk { npc, to }));
            }
            Command::Say { npc, to, what, aggressive, interrupt } => {
                let npc = self.steered_by(client, npc.as_ref())?;
                let pair = [self.subject(client, npc.as_ref())?, self.stage.id(&to)?];
                self.stage.apply(Command::Say { npc, to, what, aggressive, interrupt })?;
                // Where an engine decides who meets whom, its own word that one speaks to the other is enough.
                let is_apart = |&id: &NpcId| {
                    let claim = self.claims.get(&(Aspect::Body, id));
                    claim.is_some_and(|claim| {
                        claim.client == client && claim.terms == Terms::Owned { contacts: true }
                    })
                };
                if pair.iter().any(is_apart) {
                    self.stage.apply(Command::Meet { pairs: vec![pair.map(|id| id.bits().into())] })?;
                }
            }
            Command::Pursue { npc, goal, them } => {
                return self
                    .steered_by(client, npc.as_ref())
                    .and_then(|npc| self.stage.apply(Command::Pursue { npc, goal, them }));
            }
            Command::Raise(raising) => {
                let text = raising.keys.get("text").and_then(|text| text.as_str()).map(str::to_owned);
                self.stage.apply(Command::Raise(raising))?;
                text.into_iter().for_each(|text| self.figures.follow(text));
            }
            Command::Pause { paused } => self.time.is_paused = paused,
            Command::Speed { speed } => self.set_speed(speed)?,
            Command::Step { ticks } => self.step(ticks)?,
            Command::Skip { seconds, until } => self.skip_to(seconds, until)?,
            Command::Load { slot, bytes } => {
                return self.load_from(client, slot.as_deref(), bytes.as_deref()).map(Reply::Edits);
            }
            Command::Reload {} => return self.reload().map(Reply::Edits),
            Command::Restart {} => self.restart()?,
            command => return self.stage.apply(command),
        }
        Ok(Reply::Done)
    }

    /// Those who have left the world can be given back too, so that one death does not hold a whole scene.
    fn give_back(&mut self, client: ClientId, npcs: &[Who], aspect: Aspect) -> Result<(), Refusal> {
        let ids: Vec<NpcId> = npcs.iter().map(|who| self.stage.id(who)).collect::<Result<_, _>>()?;
        self.release(client, &ids, aspect)
    }

    fn spawn(&mut self, command: Command) -> Result<Reply, Refusal> {
        self.stage.apply(command).inspect(|reply| {
            if let Reply::Agent(newcomer) = reply {
                self.clients.disown(&newcomer.name);
            }
        })
    }

    fn join(&mut self, client: ClientId, npc: Option<Who>, name: Option<String>) -> Result<Reply, Refusal> {
        let (town, own) = (self.stage.town(), &self.clients.all[&client]);
        let (is_owner, asked) = (own.role == Role::Owner, npc.map(|npc| self.stage.id(&npc)).transpose()?);
        let character = own
            .character
            .as_ref()
            .filter(|_| !is_owner || name.is_none())
            .and_then(|name| town.roster.find(name).ok());
        let character = character.filter(|&id| self.stage.body(id).is_ok());
        let usual = town.game.player.filter(|_| !is_owner || name.is_none()).or(character);
        if !is_owner && asked.is_some() && asked != usual {
            return Err(forbidden("choose whom to play"));
        }
        let id = match asked.or(usual) {
            Some(id) => id,
            None => self.make_character(client, name)?,
        };
        self.stage.npc(&id.bits().into())?;
        self.claim(client, &[id], Terms::Played)?;
        if !is_owner && self.clients.all[&client].view.asked.is_none() {
            // It overhears those whom it has in view.
            self.subscribe(client, Subscription { feeds: vec![Feed::Line], ..Subscription::default() })?;
        }
        Ok(Reply::Agent(self.stage.find(id)?))
    }

    fn make_character(&mut self, client: ClientId, name: Option<String>) -> Result<NpcId, Refusal> {
        let town = self.stage.town();
        let newcomers = self.stage.world().numbered()?[0].saturating_sub(town.roster.npcs());
        if town.roster.npcs() == 0 {
            return Err(Refusal::invalid("this scenario has no NPCs for a player to be one of"));
        } else if self.clients.all[&client].role == Role::Player && newcomers >= MOST_CHARACTERS {
            return Err(Refusal::new(
                Code::Busy,
                format_args!("this world has had its {MOST_CHARACTERS} newcomers"),
            ));
        }
        let name = name
            .or_else(|| {
                (1..).map(|number| format!("player {number}")).find(|name| town.roster.find(name).is_err())
            })
            .unwrap_or_default();
        let spawn = Command::Spawn { name: name.clone(), like: None, at: None, traits: Default::default() };
        self.spawn(spawn)?;
        let id = town.roster.find(name.trim())?;
        self.clients.all[&client].character = Some(name.trim().to_owned());
        Ok(id)
    }
}
