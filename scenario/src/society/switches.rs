//! Each mechanism has a switch. One that the scenario leaves alone follows the preset.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::keys::file::File;

/// Each preset has all that the one before it has.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Preset {
    None,
    News,
    Gossip,
    All,
}

#[derive(Clone, Copy)]
pub(crate) enum Mechanism {
    News,
    Alarms,
    Willingness,
    Observation,
    Topics,
    Ties,
    Quotas,
    Refusal,
    LongTerm,
    Secrets,
    Questions,
    Impressions,
    Groups,
    Hangouts,
    SeekFriends,
    Introductions,
    Adoption,
    FadingTies,
    Exchanges,
    Reputation,
    Lies,
    Corrections,
    Eavesdropping,
    Distortion,
}

impl File {
    pub(crate) fn has(&self, mechanism: Mechanism) -> bool {
        let (switch, from) = match mechanism {
            Mechanism::News => (self.news.enabled, Preset::News),
            Mechanism::Alarms => (self.news.alarms, Preset::News),
            Mechanism::Willingness => (self.talk.willingness, Preset::News),
            Mechanism::Observation => (self.talk.observation, Preset::Gossip),
            Mechanism::Topics => (self.topics.enabled, Preset::Gossip),
            Mechanism::Ties => (self.ties.enabled, Preset::Gossip),
            Mechanism::Quotas => (self.ties.quotas, Preset::Gossip),
            Mechanism::Refusal => (self.ties.refuse, Preset::Gossip),
            Mechanism::LongTerm => (self.memory.long_term, Preset::Gossip),
            // A secret stays one under any preset, unless the scenario says in so many words.
            Mechanism::Secrets => (self.news.secrets, Preset::None),
            Mechanism::Questions => (self.talk.questions, Preset::Gossip),
            Mechanism::Impressions => (self.ties.impressions, Preset::Gossip),
            Mechanism::Groups => (self.talk.groups, Preset::All),
            Mechanism::Hangouts => (self.hangouts.enabled, Preset::All),
            Mechanism::SeekFriends => (self.ties.seek_friends, Preset::All),
            Mechanism::Introductions => (self.ties.introductions, Preset::All),
            Mechanism::Adoption => (self.topics.adopt, Preset::All),
            Mechanism::FadingTies => (self.ties.fading, Preset::All),
            Mechanism::Exchanges => (self.exchanges.enabled, Preset::All),
            // These do nothing until the scenario has deeds, and then it means them to.
            Mechanism::Reputation => (self.reputation.enabled, Preset::None),
            Mechanism::Lies => (self.hearsay.lies, Preset::None),
            Mechanism::Corrections => (self.hearsay.corrections, Preset::None),
            Mechanism::Eavesdropping => (self.hearsay.eavesdropping, Preset::All),
            Mechanism::Distortion => (self.hearsay.distortion, Preset::All),
        };
        switch.unwrap_or(self.preset >= from)
    }
}
