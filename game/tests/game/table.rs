//! A game with any number of clients, each of which keeps all that it is sent.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use townsfolk_game::protocol::{Message, Request, Role};
use townsfolk_game::{ClientId, Game, Setup};

/// Three who stand within talking distance, and one who is far off.
pub const ROOM: &str = r#"
include = "standard"
topic = [{ name = "tax" }, { name = "fishing" }]
space.size = [40, 20]
exchanges.enabled = false
hearsay = { eavesdropping = false, distortion = false }
npc = [
    { name = "Ann", at = [5, 5], movement = "stand", likes = ["tax"], has = { food = 5, coins = 0 }, traits = { generous = true } },
    { name = "Bob", at = [6, 5], movement = "stand", likes = ["tax"] },
    { name = "Cy", at = [30, 15], movement = "stand", likes = ["fishing"], ties = { Pat = -90 } },
    { name = "Pat", at = [20, 10], movement = "stand", speed = 4, likes = [], has = { coins = 5, food = 0 } },
]
event = [{ name = "fire", text = "The mill is on fire", time = "never", tags = { everyone = 200 } }]
"#;

#[derive(Clone)]
pub struct Seat {
    pub id: ClientId,
    inbox: Arc<Mutex<Vec<Value>>>,
}

pub struct Table {
    pub game: Game,
    /// An owner.
    pub own: Seat,
}

fn sit(game: &mut Game, role: Role, resume: Option<&str>) -> Seat {
    static SESSIONS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    let (inbox, session) =
        (Arc::<Mutex<Vec<Value>>>::default(), SESSIONS.fetch_add(1, std::sync::atomic::Ordering::Relaxed));
    let kept = inbox.clone();
    let sink = move |message: Message| {
        let text = message.to_json();
        assert!(
            text.len() < 65_000 || text.contains(r#""type":"result""#),
            "a message of {} bytes",
            text.len()
        );
        kept.lock().unwrap().push(serde_json::from_str(&text).unwrap());
        true
    };
    Seat { id: game.connect(role, resume, format!("session {session}"), Box::new(sink)), inbox }
}

impl Seat {
    /// Takes the messages of a type.
    pub fn take(&self, kind: &str) -> Vec<Value> {
        self.inbox.lock().unwrap().extract_if(.., |message| message["type"] == kind).collect()
    }

    pub fn types(&self) -> std::collections::BTreeSet<String> {
        self.inbox
            .lock()
            .unwrap()
            .iter()
            .map(|message| message["type"].as_str().unwrap().to_owned())
            .collect()
    }
}

impl Table {
    pub fn open(setup: Setup) -> Self {
        let mut game = Game::open(setup).unwrap_or_else(|error| panic!("{error}"));
        Self { own: sit(&mut game, Role::Owner, None), game }
    }

    pub fn of(text: &str) -> Self {
        Self::open(Setup::text(text))
    }

    pub fn sit(&mut self, role: Role, resume: Option<&str>) -> Seat {
        sit(&mut self.game, role, resume)
    }

    /// The one `result` or `error` that a command gets.
    pub fn send(&mut self, seat: &Seat, mut command: Value) -> Value {
        command["id"] = 7.into();
        self.game.request(seat.id, Request::parse(&command.to_string()));
        let mut answers: Vec<Value> =
            seat.inbox.lock().unwrap().extract_if(.., |message| message["id"] == 7).collect();
        assert_eq!(answers.len(), 1, "{command}");
        answers.remove(0)
    }

    #[track_caller]
    pub fn ask(&mut self, seat: &Seat, command: Value) -> Value {
        let answer = self.send(seat, command.clone());
        assert_eq!(answer["type"], "result", "{command}: {answer}");
        answer["value"].clone()
    }

    #[track_caller]
    pub fn ok(&mut self, command: Value) -> Value {
        self.ask(&self.own.clone(), command)
    }

    /// The code and the message of a refusal, on one line.
    #[track_caller]
    pub fn refusal(&mut self, seat: &Seat, command: Value) -> String {
        let answer = self.send(seat, command.clone());
        assert_eq!(answer["type"], "error", "{command}: {answer}");
        format!("{}: {}", answer["code"].as_str().unwrap(), answer["message"].as_str().unwrap())
    }

    #[track_caller]
    pub fn refused(&mut self, command: Value) -> String {
        self.refusal(&self.own.clone(), command)
    }

    pub fn run(&mut self, seconds: u32) {
        (0..10 * seconds).for_each(|_| self.game.step(1).unwrap());
    }

    /// Steps until a client is sent a message of this type, and gives the first.
    #[track_caller]
    pub fn until(&mut self, seat: &Seat, kind: &str) -> Value {
        for _ in 0..6000 {
            let mut inbox = seat.inbox.lock().unwrap();
            if let Some(at) = inbox.iter().position(|message| message["type"] == kind) {
                return inbox.remove(at);
            }
            drop(inbox);
            self.game.step(1).unwrap();
        }
        panic!("no `{kind}` in ten minutes");
    }

    /// Has a player speak, and gives the outcome.
    #[track_caller]
    pub fn say(&mut self, seat: &Seat, to: &str, what: Value) -> String {
        self.ask(seat, json!({ "type": "say", "to": to, "what": what, "interrupt": true }));
        self.until(seat, "addressed")["outcome"].as_str().unwrap().to_owned()
    }

    pub fn mind(&mut self, npc: &str) -> Value {
        self.ok(json!({ "type": "mind", "npc": npc }))
    }

    pub fn at(&mut self, npc: &str) -> [f64; 2] {
        serde_json::from_value(self.ok(json!({ "type": "find", "npc": npc }))["at"].clone()).unwrap()
    }

    pub fn tie(&mut self, npc: &str, of: &str) -> f32 {
        self.game.opinion(npc, of).unwrap().tie
    }

    pub fn knows(&mut self, npc: &str, fact: Value) -> bool {
        !self.ok(json!({ "type": "knows", "npc": npc, "fact": fact })).is_null()
    }

    pub fn digest(&mut self) -> Value {
        self.ok(json!({ "type": "digest" }))
    }
}
