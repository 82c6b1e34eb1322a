//! What must hold of an NPC after every input. Each test is worked out anew, apart from the code that keeps it.

use townsfolk_runtime::{Audit, NpcId, Point};

use super::{Condition, Npc, Wait};
use crate::rulebook::Sort;
use crate::{Content, Dealing, Fact, Goods, Letter, Reply, Say};

/// A tie may lose this much to rounding between the test of trust and the end of the same input.
const ROUNDING: f32 = 0.1;

/// What an NPC has undertaken toward its body and others, for the invariants of a whole world.
#[derive(Debug, Default)]
pub struct Commitments {
    /// Whether it has reason to keep its body halted.
    pub is_halting: bool,
    /// The point that it waits to arrive at.
    pub bound: Option<Point>,
    /// The keeper of the object that it is using.
    pub using: Option<u32>,
    /// Its relationships, each with whom.
    pub pacts: Vec<(u8, NpcId)>,
    /// Those to whom it is sending a parcel.
    pub writing_to: Vec<NpcId>,
    /// The goods in those parcels.
    pub escrow: Goods,
}

fn ensure(holds: bool, breach: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(breach()) }
}

/// The facts that a letter shows its receiver, but for the account of an exchange that both are in.
fn disclosed(letter: &Letter) -> Vec<&Fact> {
    let tale = match letter {
        Letter::Talk(talk) => match &talk.say {
            Say::Propose(bid) => return bid.hand.offers.iter().map(|offer| &*offer.fact).collect(),
            Say::Accept(answer) => return answer.hand.offers.iter().map(|offer| &*offer.fact).collect(),
            Say::Tell(Content::News(tale)) | Say::Relay { content: Content::News(tale), .. } => tale,
            Say::Heard(Reply::Knows(Some(tale), _) | Reply::Corrects(tale)) => tale,
            _ => return Vec::new(),
        },
        Letter::Overheard(aside) => &aside.0,
        Letter::Deal(dealing) => match &**dealing {
            Dealing::Word(_, tale) => tale,
            _ => return Vec::new(),
        },
        _ => return Vec::new(),
    };
    vec![&tale.fact]
}

impl Npc {
    /// What it has undertaken, unless it is dead.
    pub fn commitments(&self) -> Option<Commitments> {
        let (talk, bag) =
            (self.conversation.as_ref(), self.psyche().and_then(|psyche| psyche.mailbag.as_ref()));
        let is_diverted = self.errand.is_some() || talk.is_some_and(|talk| talk.has_walked);
        (self.condition() != Condition::Dead).then(|| Commitments {
            is_halting: self.is_held() || talk.is_some_and(|talk| talk.has_begun),
            bound: self.awaited_arrival().filter(|_| !is_diverted),
            using: self.object_in_use(),
            pacts: self.psyche().into_iter().flat_map(|psyche| psyche.pacts()).collect(),
            writing_to: bag.into_iter().flat_map(|bag| bag.parcels()).map(|parcel| parcel.0).collect(),
            escrow: bag.into_iter().flat_map(|bag| bag.escrow()).collect(),
        })
    }

    pub(super) fn check_invariants(&self, audit: &Audit<'_, Self>) -> Result<(), String> {
        self.check_ties(audit)?;
        self.check_memory(audit)?;
        self.check_secrets(audit)?;
        self.check_psyche(audit)?;
        self.check_waits(audit)
    }

    fn check_ties(&self, &Audit { id, now, rules, .. }: &Audit<'_, Self>) -> Result<(), String> {
        let mut ties: Vec<_> = self.ties.iter(now, &rules.ties).collect();
        ties.sort_unstable_by_key(|tie| tie.to);
        ensure(ties.len() <= rules.ties.size, || {
            format!("it has {} ties, which is over their bound", ties.len())
        })?;
        ensure(ties.iter().all(|tie| tie.to != id), || "it has a tie to itself".into())?;
        ensure(ties.is_sorted_by(|a, b| a.to < b.to), || "it has two ties to one NPC".into())?;
        for (ladder, sign) in [(rules.ties.friends, 1.0), (rules.ties.enemies, -1.0)] {
            for (threshold, quota) in ladder.thresholds.into_iter().zip(ladder.quotas) {
                let count = ties.iter().filter(|tie| sign * tie.level >= threshold).count();
                ensure(count <= quota, || {
                    format!("{count} ties are past {}, and the quota is {quota}", sign * threshold)
                })?;
            }
        }
        Ok(())
    }

    fn check_memory(&self, &Audit { id, rules, .. }: &Audit<'_, Self>) -> Result<(), String> {
        let (memory, long) = (&self.memory, rules.long_term.map_or(0, |long_term| long_term.size));
        // Its own topics and stock are kept whatever the size.
        let own = memory
            .long_term()
            .iter()
            .filter(|belief| belief.is_own_stock() || (belief.stance().is_some() && belief.hops == 0));
        ensure(
            memory.long_term().len() <= long + own.count() && memory.short_term().len() <= memory.capacity(),
            || format!("it holds {} beliefs, which is over their bound", memory.beliefs().len()),
        )?;
        let mut facts: Vec<_> = memory.beliefs().iter().map(|belief| belief.fact.id).collect();
        facts.sort_unstable();
        ensure(facts.is_sorted_by(|a, b| a < b), || "it holds one fact twice".into())?;
        let unsourced = memory.beliefs().iter().find(|belief| (belief.hops == 0) != (belief.source == id));
        unsourced.map_or(Ok(()), |belief| {
            Err(format!(
                "its belief in {} has come {} hops from {}",
                belief.fact.id, belief.hops, belief.source
            ))
        })
    }

    fn check_secrets(&self, audit: &Audit<'_, Self>) -> Result<(), String> {
        let addressee = |letter: &Letter| match letter {
            Letter::Deal(dealing) => {
                if let Dealing::Word(to, _) = **dealing {
                    Some(to)
                } else {
                    None
                }
            }
            _ => None,
        };
        let sent = audit.sent().map(|(to, letter)| (Some(to), letter));
        // A player may tell anything.
        for (to, letter) in sent
            .chain(audit.signalled().map(|letter| (addressee(letter), letter)))
            .filter(|_| !self.is_player())
        {
            let tie = to.and_then(|to| self.ties.get(to, audit.now, &audit.rules.ties));
            let rank = audit.rules.ties.rank(tie.map(|tie| tie.level + ROUNDING));
            if let Some(secret) = disclosed(letter).into_iter().find(|fact| fact.secrecy > Some(rank)) {
                return Err(format!(
                    "it has let the secret {} out to one whose rank is {}",
                    secret.id,
                    rank.name()
                ));
            }
        }
        Ok(())
    }

    fn check_psyche(&self, &Audit { now, rules, .. }: &Audit<'_, Self>) -> Result<(), String> {
        let (Some(psyche), book) = (self.psyche(), &*rules.book) else { return Ok(()) };
        for (number, status) in book.statuses.iter().enumerate() {
            let value = psyche.status(number, book, now);
            ensure((status.gauge.low..=status.gauge.high).contains(&value), || {
                format!("its `{}` is {value}", status.name)
            })?;
        }
        ensure(psyche.is_within_bounds(book), || {
            "its feelings, reputations or beliefs about ties are out of bounds".into()
        })?;
        (0..).zip(&book.bonds).try_for_each(|(number, bond)| {
            let count = psyche.pacts().filter(|pact| pact.0 == number).count();
            let limit = if let Sort::Relationship { limit, .. } = bond.sort { limit } else { 0 };
            ensure(count <= limit, || format!("it has {count} of `{}`, and the limit is {limit}", bond.name))
        })
    }

    /// No NPC is stuck: whatever it waits for, a timer ends the wait.
    fn check_waits(&self, audit: &Audit<'_, Self>) -> Result<(), String> {
        let is_alive = self.condition() != Condition::Dead;
        let waits = [
            (self.conversation.is_some(), Wait::Talk, "in a conversation"),
            (self.errand.is_some(), Wait::Errand, "on an errand"),
            (
                is_alive && self.psyche().is_some_and(|psyche| psyche.mailbag.is_some()),
                Wait::Post,
                "with a parcel",
            ),
            (is_alive && self.is_resting(), Wait::Rest, "at rest"),
            (self.awaits_step(), Wait::Step, "in a step of its plan"),
            (
                matches!(self.condition(), Condition::Unconscious | Condition::Dead),
                Wait::Body,
                "on the ground",
            ),
        ];
        waits.into_iter().try_for_each(|(is_waiting, timer, state)| {
            ensure(!is_waiting || audit.is_set(timer), || {
                format!("it is stuck {state}, with no timer to end that")
            })
        })
    }
}
