//! A kind of agent of one's own: a town crier, whose cries the NPCs hear and pass on.
//!
//! Try `cargo run --release --example crier -- run examples/crier.toml`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use townsfolk::prelude::*;

/// The keys of an `[[npc]]` or `[[population]]` that has `kind = "crier"`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
struct Crier {
    /// What it cries.
    cry: String,
    /// How far its voice carries.
    voice: Distance,
    /// The time between two cries.
    pause: Span,
}

impl Agent for Crier {
    const KIND: &'static str = "crier";
    type Letter = Letter;
    type Timer = ();
    type Rules = ();

    fn handle(&mut self, input: Input<'_, Self>, cx: &mut Context<'_, Self>) {
        if let Input::Start | Input::Timer(()) = input {
            let fact = Fact::new(cx, &self.cry, Tags::default().for_everyone(50.0));
            cx.signal(Area::here(self.voice.0), Letter::News(fact));
            cx.count("cries");
            cx.wake_in((), self.pause.0);
        }
    }
}

impl Kind for Crier {
    type Keys = Self;
    type Settings = NoKeys;

    fn rules(_: NoKeys, _: &Town) -> Result<(), Problem> {
        Ok(())
    }

    fn create(keys: &Self, _: &(), _: &mut Birth<'_>) -> Self {
        keys.clone()
    }
}

fn main() -> std::process::ExitCode {
    townsfolk::main(Kinds::default().with::<Crier>())
}
