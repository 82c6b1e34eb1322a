//! Social exchanges, and the two choices in each (CiF-Ex, section 3.1.1): which to begin, and how
//! to take it.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use townsfolk_runtime::NpcId;

use super::{Among, Effects, Expr, Given, Role, Rule, Rulebook, Scope, Thing, Who};
use crate::reasoning::{Weighed, Word, phrase};
use crate::{Goods, Party, Rank, Side, Verdict};

/// What follows from one verdict.
#[derive(Debug, Default)]
pub struct Ending {
    /// The effects on the initiator, and on the receiver.
    pub effects: [Effects; 2],
    /// What it does to the receiver, in the eyes of those who learn of it.
    pub harm: f32,
    /// The animation that both then play, for as long as the exchange took.
    pub cue: Option<u8>,
    /// Its counter.
    pub counter: String,
}

/// A social exchange.
#[derive(Debug)]
pub struct Exchange {
    /// Its number among the verbs.
    pub verb: u16,
    /// The number of its intention.
    pub intention: u16,
    /// Its preconditions, which bind only the initiator.
    pub when: Rule,
    /// Who can be its third party, if it has one.
    pub third: Option<(Among, Rule)>,
    /// Which of the initiator's items it can be about, if it is about one.
    pub thing: Option<Rule>,
    /// The influence rules of the initiator, and of the receiver.
    pub volitions: [Rule; 2],
    /// The number of the [`Custom`] that bears on each of the two.
    pub customs: [u16; 2],
    /// A response below the first is negative, and one above the second is positive.
    pub thresholds: [f32; 2],
    /// What follows from each verdict.
    pub endings: [Ending; 3],
    /// What the initiator gives if it ends positively.
    pub gives: Vec<(Thing, u32)>,
    /// What it gets then.
    pub gets: Vec<(u16, u32)>,
    /// The relationship that begins then.
    pub starts: Option<u8>,
    /// The slots whose values each side tells the other.
    pub reveals: Vec<u16>,
    /// The verb and degree of a deed that the initiator makes up, and lays at the third party's door.
    pub claims: Option<(u16, u8)>,
    /// If it is done in secret, the least that a listener must be to be told of it.
    pub secrecy: Option<Rank>,
    /// How many ticks it takes.
    pub takes: u32,
}

/// The sum of the norms, or microtheories, that bear on one side of some exchanges.
#[derive(Debug, Default)]
pub struct Custom {
    /// Those that are the same for each of the exchanges, and so are worked out once for a pair.
    pub steady: Expr,
    /// The others.
    pub varying: Expr,
    /// The others as they are when none of the NPC's last few exchanges was of the kind at hand.
    pub fresh: Expr,
    /// Each term in the designer's words, for explanations.
    pub terms: Rule,
}

/// An exchange as its initiator means it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overture {
    /// The exchange's number among the verbs.
    pub verb: u16,
    /// Its third party.
    pub third: Option<NpcId>,
    /// The item that it is about.
    pub thing: Option<u16>,
}

impl Overture {
    pub(crate) fn describe(self, book: &Rulebook) -> Vec<Word> {
        let mut what = phrase![book.verbs[usize::from(self.verb)].name.as_str()];
        what.extend(self.third.into_iter().flat_map(|third| phrase![", about ", third]));
        let thing = self.thing.map(|thing| book.items[usize::from(thing)].name.as_str());
        what.extend(thing.into_iter().flat_map(|thing| phrase![", with ", thing]));
        what
    }
}

/// Why an exchange cannot be begun.
enum Bar {
    Unmet,
    Because(&'static str),
}

/// The steady part of each custom that has been worked out.
type Known = SmallVec<[(u16, f32); 8]>;

impl Exchange {
    /// What the initiator gives, if `thing` is the item that it is about.
    pub fn price(&self, thing: Option<u16>) -> impl Iterator<Item = (u16, u64)> + Clone {
        let item = move |given: Thing| if let Thing::Item(item) = given { Some(item) } else { thing };
        self.gives.iter().filter_map(move |&(given, count)| Some((item(given)?, count.into())))
    }

    /// What the receiver gives.
    pub fn goods(&self) -> Goods {
        self.gets.iter().map(|&(item, count)| (item, count.into())).collect()
    }
}

impl<'a> Scope<'a> {
    /// The exchange that it most wants with the one whom it faces, and its volition, if any is above 0.
    pub fn best_exchange(&mut self) -> Option<(Overture, f32)> {
        let (mut known, mut best) = (Known::new(), None);
        for exchange in &self.book.exchanges {
            match self.desire(exchange, &mut known) {
                Ok((overture, volition)) if volition > best.map_or(0.0, |(_, best)| best) => {
                    best = Some((overture, volition));
                }
                _ => {}
            }
        }
        best
    }

    /// Each exchange whose preconditions hold toward the one whom it faces, as it would mean it, with its volition.
    pub fn possible_exchanges(&mut self) -> Vec<(Overture, f32)> {
        let (book, mut known) = (self.book, Known::new());
        book.exchanges.iter().filter_map(|exchange| self.desire(exchange, &mut known).ok()).collect()
    }

    /// Whether this third party and this item fit an exchange that is [possible](Self::possible_exchanges).
    pub fn allows(&mut self, overture: Overture) -> bool {
        let Some(exchange) = self.book.exchange(overture.verb) else { return false };
        self.turn_to(overture, Side::Proposer);
        let has_thing = overture.thing.is_some_and(|thing| self.psyche.stock(thing) > 0);
        exchange
            .third
            .as_ref()
            .map_or(overture.third.is_none(), |(_, fits)| overture.third != self.them() && self.holds(fits))
            && exchange.thing.as_ref().map_or(overture.thing.is_none(), |fits| has_thing && self.holds(fits))
            && self.psyche.can_spare(exchange.price(overture.thing))
    }

    fn them(&self) -> Option<NpcId> {
        self.party(Who::Role(Role::Them)).who
    }

    #[inline]
    fn desire(&mut self, exchange: &'a Exchange, known: &mut Known) -> Result<(Overture, f32), Bar> {
        let mut overture = Overture { verb: exchange.verb, third: None, thing: None };
        let is_about_itself = exchange.when.reads.history || exchange.when.reads.chance;
        if !is_about_itself && !self.holds(&exchange.when) {
            return Err(Bar::Unmet);
        }
        let is_new = self.turn_to(overture, Side::Proposer);
        if is_about_itself && !self.holds(&exchange.when) {
            return Err(Bar::Unmet);
        }
        if let Some((bond, them)) = exchange.starts.zip(self.them())
            && (self.psyche.has_pact(them, bond) || !self.psyche.has_room_for(them, bond, self.book))
        {
            return Err(Bar::Because("they have that relationship already, or it has no room for another"));
        }
        let own = match (&exchange.third, &exchange.thing) {
            (None, None) if exchange.gives.is_empty() => self.score(&exchange.volitions[0]),
            _ => self.best_way(exchange, &mut overture)?,
        };
        Ok((overture, own + self.norms(exchange, Side::Proposer, is_new, known)))
    }

    /// Picks the one third party and item that it most wants, so that nobody counts twice.
    fn best_way(&mut self, exchange: &'a Exchange, overture: &mut Overture) -> Result<f32, Bar> {
        let (thirds, them, psyche) =
            (exchange.third.as_ref().map(|third| self.among(third.0)), self.them(), self.psyche);
        let (mut best, mut bar) = (None, "it knows of nobody who fits as the third party");
        for at in 0..thirds.as_ref().map_or(1, |thirds| thirds.len()) {
            let third = thirds.as_ref().map(|thirds| thirds[at]);
            self.cast(Role::Third, Party { who: third, group: None });
            if exchange.third.as_ref().is_some_and(|(_, fits)| third == them || !self.holds(fits)) {
                continue;
            }
            bar = "it has not got what it would have to give";
            let mut weigh = |thing: Option<u16>| {
                self.thing = thing;
                if exchange.thing.as_ref().is_none_or(|fits| self.holds(fits))
                    && psyche.can_spare(exchange.price(thing))
                {
                    let volition = self.score(&exchange.volitions[0]);
                    if best.is_none_or(|best| volition > best) {
                        (best, overture.third, overture.thing) = (Some(volition), third, thing);
                    }
                }
            };
            match exchange.thing {
                Some(_) => psyche.belongings().for_each(|(item, _)| weigh(Some(item))),
                None => weigh(None),
            }
        }
        self.cast(Role::Third, Party { who: overture.third, group: None });
        self.thing = overture.thing;
        best.ok_or(Bar::Because(bar))
    }

    /// Makes ready for one side of an exchange, and tells whether none of its last few was of this kind.
    #[inline]
    pub(crate) fn turn_to(&mut self, overture: Overture, side: Side) -> bool {
        let (them, mut counts, mut last) = (self.them(), [0.0; 3], None);
        for past in
            self.psyche.history().iter().filter(|past| past.verb == overture.verb && past.side == side)
        {
            let is_with_them = Some(past.partner) == them;
            counts[0] += 1.0;
            counts[1] += f32::from(is_with_them && past.verdict == Verdict::Negative);
            counts[2] += f32::from(is_with_them && past.verdict == Verdict::Neutral);
            last = Some(past.time);
        }
        let lull = last.map_or(Expr::LIMIT, |last| self.since(Some(last)));
        self.frame[Given::Repeats as usize..=Given::Lull as usize]
            .copy_from_slice(&[counts[0], counts[1], counts[2], lull]);
        self.cast(Role::Third, Party { who: overture.third, group: None });
        (self.thing, self.nonce) = (overture.thing, overture.verb.into());
        last.is_none()
    }

    #[inline]
    fn norms(&self, exchange: &Exchange, side: Side, is_new: bool, known: &mut Known) -> f32 {
        let number = exchange.customs[side as usize];
        let custom = &self.book.customs[usize::from(number)];
        let steady = known.iter().find(|known| known.0 == number).map(|known| known.1).unwrap_or_else(|| {
            let steady = self.value(&custom.steady);
            known.push((number, steady));
            steady
        });
        steady + self.value(if is_new { &custom.fresh } else { &custom.varying })
    }

    /// Takes in what the other has revealed.
    pub(crate) fn hear(&mut self, revealed: &[f32]) {
        let slots = self.frame[Given::Revealed as usize..].iter_mut().take(Given::REVEALED);
        slots.zip(revealed).for_each(|(slot, &value)| *slot = value);
    }

    /// What it reveals itself.
    pub(crate) fn reveal(&self, exchange: &Exchange) -> SmallVec<[f32; Given::REVEALED]> {
        exchange.reveals.iter().map(|&slot| self.frame[usize::from(slot)]).collect()
    }

    /// The receiver's volition toward the exchange that it has turned to.
    pub(crate) fn response(&self, exchange: &Exchange) -> f32 {
        self.score(&exchange.volitions[1]) + self.norms(exchange, Side::Responder, false, &mut Known::new())
    }

    /// One side's volition, term by term.
    pub(crate) fn reasons(&self, exchange: &Exchange, side: Side) -> Vec<(String, f32)> {
        let custom = &self.book.customs[usize::from(exchange.customs[side as usize])];
        [self.terms(&exchange.volitions[side as usize]), self.terms(&custom.terms)].concat()
    }

    /// Every exchange as [`Scope::best_exchange`] weighs it.
    pub(crate) fn weigh_exchanges(&mut self, chosen: Option<Overture>) -> Vec<Weighed> {
        let book = self.book;
        let weigh = |exchange: &'a Exchange| {
            let name = book.verbs[usize::from(exchange.verb)].name.as_str();
            match self.desire(exchange, &mut Known::new()) {
                Ok((overture, volition)) => {
                    Weighed::new(overture.describe(book), volition, self.reasons(exchange, Side::Proposer))
                        .chosen_if(chosen == Some(overture))
                }
                Err(Bar::Unmet) => {
                    let unmet = self.unmet(&exchange.when).unwrap_or_default();
                    Weighed::barred(phrase![name], format!("this does not hold: {unmet}"))
                }
                Err(Bar::Because(reason)) => Weighed::barred(phrase![name], reason.to_owned()),
            }
        };
        book.exchanges.iter().map(weigh).collect()
    }
}
