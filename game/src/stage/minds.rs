//! What a dialogue system asks of an NPC. None of it changes the world.

use townsfolk_agents::rulebook::{Bond, Facet};
use townsfolk_agents::{Belief, Credence, Npc, Party, Rules};
use townsfolk_analysis::Remembered;
use townsfolk_runtime::{NpcId, Tick};

use super::lookup::number;
use super::{Stage, Wanted};
use crate::protocol::{Link, Opinion, Person, Refusal, Which, Who, Why};

/// What an NPC thinks of someone.
pub(crate) fn regard(npc: &Npc, of: Party, rules: &Rules, now: Tick) -> Opinion {
    let (book, psyche) = (&rules.book, npc.psyche());
    let level = of.who.and_then(|who| npc.ties().get(who, now, &rules.ties)).map(|tie| tie.level);
    let [like, hate] = psyche.map_or([0.0; 2], |psyche| psyche.reputation(of, book, now));
    let trust =
        psyche.zip(of.who).and_then(|(psyche, who)| psyche.feeling(who, Bond::TRUST, Facet::Own, book, now));
    let (tie, rank) = (level.unwrap_or(0.0), rules.ties.rank(level).name());
    Opinion {
        score: ((tie + like - hate) / 100.0).clamp(-1.0, 1.0),
        tie,
        rank,
        like,
        hate,
        trust: trust.unwrap_or(0.0),
    }
}

impl Stage {
    pub fn knows(&mut self, id: NpcId, fact: &Which) -> Result<Option<Remembered>, Refusal> {
        let (wanted, town, now) = (self.wanted(fact)?, self.town(), self.now());
        self.read(id, move |npc, rules| {
            let belief = wanted.freshest(npc, |belief| belief.credence == Credence::Believed)?;
            Some(Remembered::of(id, belief, rules, now, &town))
        })
    }

    /// A person, or else a group that has a reputation.
    pub fn party(&self, who: &Who) -> Result<Party, Refusal> {
        let town = self.simulation.town();
        match who {
            Who::Name(name) => Ok(town.party(name)?),
            Who::Id(_) => self.id(who).map(|id| town.rulebook().party(id, town.appearance(id))),
        }
    }

    pub fn opinion(&mut self, id: NpcId, of: Option<&Who>, topic: Option<&str>) -> Result<Opinion, Refusal> {
        let now = self.now();
        match (of, topic) {
            (Some(of), None) => {
                self.party(of).and_then(|of| self.read(id, move |npc, rules| regard(npc, of, rules, now)))
            }
            (None, Some(topic)) => {
                let topic = number("topic", topic, self.town().topics().map(|topic| topic.0))?;
                let likes = self.read(id, move |npc, _| npc.memory().opinion(topic))?;
                Ok(Opinion {
                    score: likes.map_or(0.0, |likes| if likes { 1.0 } else { -1.0 }),
                    ..Opinion::default()
                })
            }
            _ => Err(Refusal::invalid("give one of `of` and `topic`")),
        }
    }

    pub fn best_rumor(&mut self, id: NpcId, to: Option<NpcId>) -> Result<Option<Remembered>, Refusal> {
        let (town, now) = (self.town(), self.now());
        let listener = to.map(|to| (to, town.appearance(to)));
        let mut rumors: Vec<(Belief, Remembered)> = self.read(id, move |npc, rules| {
            let told = |belief: &Belief| (belief.clone(), Remembered::of(id, belief, rules, now, &town));
            npc.rumors(id, listener, rules, now).into_iter().map(told).collect()
        })?;
        if let Some(to) = to {
            let offered = std::mem::take(&mut rumors);
            rumors = self.read(to, move |npc, rules| {
                offered.iter().filter(|one| npc.is_news(&one.0.fact, rules)).cloned().collect()
            })?;
        }
        Ok(rumors.into_iter().next().map(|best| best.1))
    }

    pub fn why(&mut self, id: NpcId, believes: Option<&Which>, tie: Option<&Who>) -> Result<Why, Refusal> {
        let (town, now, mut why) = (self.town(), self.now(), Why::default());
        let mut next = believes.map(|which| self.wanted(which)).transpose()?.map(|wanted| (id, wanted));
        while let Some((holder, wanted)) = next.take() {
            let (shared, npc) = (town.clone(), Person::of(holder, &town));
            let held = self.world().visit([holder], move |_, npc: &Npc, rules| {
                let belief = wanted.freshest(npc, |_| true)?;
                Some((
                    Remembered::of(holder, belief, rules, now, &shared),
                    belief.source,
                    Wanted::kin_of(&belief.fact),
                ))
            })?;
            let (belief, onward) =
                held.into_iter().next().map(|(_, (belief, source, kin))| (belief, (source, kin))).unzip();
            why.chain.push(Link { npc, belief });
            // One who has forgotten a fact can hear it again from those it told.
            next = onward.filter(|(source, _)| why.chain.iter().all(|link| link.npc.id != source.bits()));
        }
        if let Some(of) = tie.map(|who| self.party(who)).transpose()? {
            (why.opinion, why.beliefs) = self.read(id, move |npc, rules| {
                let about = npc
                    .memory()
                    .believed()
                    .filter(|belief| belief.fact.subject.is_some() && belief.fact.subject == of.who);
                (
                    Some(regard(npc, of, rules, now)),
                    about.map(|belief| Remembered::of(id, belief, rules, now, &town)).collect(),
                )
            })?;
        }
        Ok(why)
    }
}
