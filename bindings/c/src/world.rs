//! A game, on the caller's thread or its own, with the buffers that the caller reads from.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use townsfolk_game::protocol::{Event, Message, Refusal, Reply, Request};
use townsfolk_game::{Background, Game, Setup};
use townsfolk_scenario::{Override, toml};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    scenario: Option<PathBuf>,
    text: Option<String>,
    set: BTreeMap<String, toml::Value>,
    threads: Option<usize>,
    folder: Option<PathBuf>,
    background: bool,
}

enum Place {
    Here(Box<Game>),
    Apart(Background),
}

/// A world. One thread at a time may use it.
pub struct TownsfolkWorld {
    place: Place,
    /// Whether a call is under way, or has panicked and left it in doubt.
    is_busy: bool,
    result: CString,
    message: CString,
    save: Vec<u8>,
}

fn keep(buffer: &mut CString, json: String) -> *const c_char {
    *buffer = CString::new(json).expect("JSON escapes NUL");
    buffer.as_ptr()
}

impl TownsfolkWorld {
    pub(crate) fn open(options: &str) -> Result<Self, String> {
        let Options { scenario, text, set, threads, folder, background } =
            serde_json::from_str(options).map_err(|error| format!("bad options: {error}"))?;
        let setup = match (scenario, text) {
            (Some(_), Some(_)) => return Err("give one of `scenario` and `text`".into()),
            (_, Some(text)) => Setup::text(text),
            (scenario, None) => Setup::new(scenario.unwrap_or_else(|| "town".into())),
        };
        let set = set.into_iter().map(|(key, value)| Override::new(&key, value)).collect();
        let game = Game::open(Setup { set, threads, folder, ..setup }).map_err(|error| error.to_string())?;
        let place = if background {
            Place::Apart(Background::start(game).map_err(|error| error.to_string())?)
        } else {
            Place::Here(game.into())
        };
        let (result, message, save) = Default::default();
        Ok(Self { place, is_busy: false, result, message, save })
    }

    pub(crate) fn carefully<T>(
        &mut self,
        job: impl FnOnce(&mut Self) -> Result<T, String>,
    ) -> Result<T, String> {
        if std::mem::replace(&mut self.is_busy, true) {
            return Err("this world has met a fault; close it".into());
        }
        let outcome = job(self);
        self.is_busy = false;
        outcome
    }

    /// Does `job`, and waits for it.
    pub(crate) fn with<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&mut Game) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, String> {
        let outcome = match &mut self.place {
            Place::Here(game) => job(game),
            Place::Apart(background) => background.with(job).flatten(),
        };
        outcome.map_err(|refusal| refusal.message)
    }

    pub(crate) fn advance(&mut self, elapsed: Duration) -> Result<(), String> {
        match &self.place {
            Place::Here(_) => self.with(move |game| game.advance(elapsed).map(drop)),
            Place::Apart(background) => background.advance(elapsed).map_err(|refusal| refusal.message),
        }
    }

    pub(crate) fn submit(&mut self, request: Request) -> Result<(), String> {
        match &mut self.place {
            Place::Here(game) => {
                game.submit(request);
                Ok(())
            }
            Place::Apart(background) => background.submit(request).map_err(|refusal| refusal.message),
        }
    }

    pub(crate) fn call(&mut self, command: String) -> Result<*const c_char, String> {
        let json = self.with(move |game| Ok(game.json(&command)))?;
        Ok(keep(&mut self.result, json))
    }

    pub(crate) fn poll(&mut self) -> *const c_char {
        let next = match &mut self.place {
            Place::Here(game) => game.events().next(),
            Place::Apart(background) => background.events().next(),
        };
        next.map_or(std::ptr::null(), |message| keep(&mut self.message, message.to_json()))
    }

    pub(crate) fn save(&mut self) -> Result<&[u8], String> {
        self.save = self.with(Game::save)?;
        Ok(&self.save)
    }

    pub(crate) fn load(&mut self, bytes: Vec<u8>) -> Result<*const c_char, String> {
        let json = self.with(move |game| {
            let event = game.load(&bytes).map_or_else(
                |refusal| refusal.about(Some(0)),
                |edits| Event::Result { id: 0, value: Reply::Edits(edits) },
            );
            Ok(Message { tick: game.tick(), event }.to_json())
        })?;
        Ok(keep(&mut self.result, json))
    }
}
