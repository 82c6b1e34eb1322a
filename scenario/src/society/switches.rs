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

#[derive(Clone, Copy, PartialEq)]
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

impl Mechanism {
    /// Each with its switch, and what it does.
    pub const ALL: [(Self, &str, &str); 24] = [
        (
            Self::News,
            "news.enabled",
            "NPCs pass on what they believe, by its appeal to both sides and its freshness (Saldanha 2018)",
        ),
        (Self::Alarms, "news.alarms", "witnesses of an alarm run to a guardian (Saldanha 2018)"),
        (
            Self::Willingness,
            "talk.willingness",
            "speaking and listening tire, and silence restores (Saldanha 2018)",
        ),
        (
            Self::Observation,
            "talk.observation",
            "an NPC speaks to another by a chance that depends on their visible traits and its tie (Perrie and Li 2014)",
        ),
        (Self::Topics, "topics.enabled", "NPCs talk of topics, and agree or disagree (Perrie and Li 2014)"),
        (
            Self::Ties,
            "ties.enabled",
            "agreeing raises a one-way tie, and disagreeing lowers it (Perrie and Li 2014)",
        ),
        (Self::Quotas, "ties.quotas", "each rank of tie has room for so many (Perrie and Li 2014)"),
        (Self::Refusal, "ties.refuse", "the disliked are turned away (Perrie and Li 2014)"),
        (
            Self::LongTerm,
            "memory.long_term",
            "repeated and significant beliefs pass into long-term memory (Perrie and Li 2014)",
        ),
        (Self::Secrets, "news.secrets", "a secret goes only to the trusted (Perrie and Li 2014)"),
        (
            Self::Questions,
            "talk.questions",
            "NPCs ask about people and items, and answer from memory (Perrie and Li 2014)",
        ),
        (
            Self::Impressions,
            "ties.impressions",
            "what a friend says of someone moves the listener's tie to them",
        ),
        (Self::Groups, "talk.groups", "others may join a conversation"),
        (Self::Hangouts, "hangouts.enabled", "NPCs go out to hangouts at set hours"),
        (
            Self::SeekFriends,
            "ties.seek_friends",
            "NPCs prefer friends who are present, and go where friends were last seen",
        ),
        (Self::Introductions, "ties.introductions", "friends introduce their friends"),
        (Self::Adoption, "topics.adopt", "an NPC may take up a friend's opinion"),
        (Self::FadingTies, "ties.fading", "ties fade exponentially"),
        (
            Self::Exchanges,
            "exchanges.enabled",
            "NPCs begin the social exchange that they most want, and the other answers by its own rules (Morais et al. 2019)",
        ),
        (
            Self::Reputation,
            "reputation.enabled",
            "deeds that are seen or heard of move like and hate toward the doer and their group (Carter 2010)",
        ),
        (Self::Lies, "hearsay.lies", "NPCs may lie, and deny what they did"),
        (Self::Corrections, "hearsay.corrections", "a listener who knows better says so"),
        (Self::Eavesdropping, "hearsay.eavesdropping", "tellings are overheard"),
        (Self::Distortion, "hearsay.distortion", "accounts change in the retelling"),
    ];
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
