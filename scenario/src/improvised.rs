//! Events that a game raises while its world runs.

use std::sync::LazyLock;

use serde_json::{Value, json};
use townsfolk_agents::{Event, Reach};
use townsfolk_runtime::{Point, Tick};

use crate::document::{KeyPath, typed};
use crate::events::{TRAP_RADIUS, event, site};
use crate::keys::event::EventKeys;
use crate::keys::world::Spot;
use crate::{Problem, Town, schema};

static KEYS: LazyLock<Value> = LazyLock::new(|| json!({ "properties": schema::properties::<EventKeys>() }));

impl Town {
    /// An event that happens once, `now`. It is the scenario's event of this `name` with other parties or witnesses,
    /// or else a new one. `keys` are those of an `[[event]]`, and `at` is a point of the world.
    pub fn improvise(
        &self,
        name: Option<&str>,
        keys: toml::Table,
        at: Option<Point>,
        now: Tick,
    ) -> Result<Event, Problem> {
        let path = KeyPath::default();
        schema::check_keys(&keys, &KEYS).map_err(|fault| fault.problem)?;
        let is_fixed = |key: &&String| match name {
            Some(_) => !["by", "against", "about", "to", "at"].contains(&key.as_str()),
            None => ["name", "time", "every", "until", "per", "touch"].contains(&key.as_str()),
        };
        if let Some(key) = keys.keys().find(is_fixed) {
            return Err(Problem::new(format_args!("`{key}` cannot be given here"))
                .help("write it in an [[event]] of the scenario, and raise that"));
        }
        let given: EventKeys = typed(keys, &path).map_err(|fault| fault.problem)?;
        let number = name.map(|name| {
            let names = || self.events[..self.happenings.len()].iter().map(|event| &*event.name);
            names().position(|known| known == name).ok_or_else(|| Problem::unknown("event", name, names()))
        });
        let number = number.transpose()?;
        let mut keys = number.map_or_else(|| given.clone(), |number| self.file.event[number].clone());
        if number.is_none() && keys.text.is_some() == keys.deed.is_some() {
            return Err(Problem::new("this does not say one thing that has happened")
                .help("give one of `event`, `text` and `deed`"));
        }
        (keys.by, keys.against, keys.about) =
            (given.by.or(keys.by), given.against.or(keys.against), given.about.or(keys.about));
        let spot = given.at.clone().or(keys.at.take());
        let place = at.map_or_else(
            || site(&EventKeys { at: given.at.clone(), ..EventKeys::default() }, &path, self),
            |at| Ok(Some(at)),
        );
        let place = place.map_err(|fault| fault.problem)?;
        if given.to.is_some() {
            let (radius, trap, lasts, alarm, noise, smell, last_smell, touch) = Default::default();
            keys = EventKeys {
                to: given.to,
                radius,
                trap,
                lasts,
                alarm,
                noise,
                smell,
                last_smell,
                touch,
                ..keys
            };
        } else if place.is_some() {
            (keys.to, keys.at) = (None, Some(Spot::Named("anywhere".into())));
        } else {
            keys.at = spot;
        }
        let is_trap = std::mem::take(&mut keys.trap);
        let mut event = event(&keys, (&path, number.map(|number| number as u32)), &self.book, self)
            .map_err(|fault| fault.problem)?;
        if let Reach::Witnesses { at, touch, .. } = &mut event.reach {
            *at = place.or(*at);
            if let Some(&Reach::Witnesses { touch: own, .. }) =
                number.map(|number| &self.happenings[number].reach)
            {
                *touch = own;
            }
            if let Some(at) = at.filter(|_| is_trap) {
                event.reach = Reach::Trap { at, radius: keys.radius.map_or(TRAP_RADIUS, |radius| radius.0) };
            }
        }
        Ok(Event { time: now, every: None, place: place.or(event.place), ..event })
    }
}
