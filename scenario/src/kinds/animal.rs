//! The animal's keys, and its rules from the table `[animal]`.

use schemars::JsonSchema;
use serde::Deserialize;
use townsfolk_agents::{Animal, Instincts};
use townsfolk_runtime::Gait;

use crate::keys::values::{Extent, Few};
use crate::{Birth, Distance, Kind, Problem, Span, Town, Weight};

/// What can be said of one animal.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct AnimalKeys {
    /// Only animals of one number flock together, and heed each other's calls. By default 1.
    species: Few,
    /// Makes it fly with its flock, where a beast roams, grazes and rests.
    flock: bool,
    /// How near a person may come before it flees. By default 3.
    wary: Distance,
}

impl Default for AnimalKeys {
    fn default() -> Self {
        Self { species: Few(1), flock: false, wary: Distance(3.0) }
    }
}

/// How animals behave.
#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub struct AnimalSettings {
    /// How far one sees and is heard. By default 8.
    notices: Distance,
    /// How near is too near in a flock. By default 1.5.
    spacing: Extent,
    /// How strongly it steers away from those who are too near. By default 1.
    separation: Weight,
    /// How strongly it takes its neighbours' heading. By default 0.6.
    alignment: Weight,
    /// How strongly it steers toward them. By default 0.3.
    cohesion: Weight,
    /// How long a beast takes to grow hungry. By default a minute.
    hungry_in: Span,
    /// How long it takes to tire. By default 3 minutes.
    tired_in: Span,
    /// How long it takes to lose its fear. By default 10 seconds.
    calm_in: Span,
}

impl Default for AnimalSettings {
    fn default() -> Self {
        let ([separation, alignment, cohesion], [hungry_in, tired_in, calm_in]) =
            ([1.0, 0.6, 0.3].map(Weight), [60, 180, 10].map(Span::seconds));
        Self {
            notices: Distance(8.0),
            spacing: Extent(1.5),
            separation,
            alignment,
            cohesion,
            hungry_in,
            tired_in,
            calm_in,
        }
    }
}

impl Kind for Animal {
    type Keys = AnimalKeys;
    type Settings = AnimalSettings;

    fn rules(keys: AnimalSettings, _: &Town) -> Result<Instincts, Problem> {
        Ok(Instincts {
            sight: keys.notices.0,
            spacing: keys.spacing.0 as f32,
            steering: [keys.separation, keys.alignment, keys.cohesion].map(|weight| weight.0 as f32),
            drives: [keys.hungry_in, keys.tired_in, keys.calm_in].map(|time| time.0.as_secs_f32().max(1.0)),
        })
    }

    fn create(keys: &AnimalKeys, _: &Instincts, birth: &mut Birth<'_>) -> Self {
        birth.body.gait = Gait::Stand;
        Self::new(keys.species.0, keys.flock, keys.wary.0 as f32, birth.body.speed, birth.body.at)
    }
}
