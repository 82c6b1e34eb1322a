//! A social exchange. The initiator's rules choose it, and the receiver's own decide how it ends.

use std::sync::Arc;

use townsfolk_runtime::{Gait, NpcId, Order, Tick};

use crate::npc::conversation::Conversation;
use crate::npc::effects::Changes;
use crate::npc::learning::Source;
use crate::npc::{Cx, Npc, news_of};
use crate::psyche::Past;
use crate::reasoning::phrase;
use crate::rulebook::{Exchange, Overture, Rulebook, Scope};
use crate::{
    Act, Advance, Basis, Deed, Exchanged, Fact, Letter, Occasion, Origin, Party, Reasoning, Reply, Revealed,
};
use crate::{Rules, Scene, Side, Story, Tale, Terms, Verdict, Weighed, Word, counted};

/// What the receiver's rules make of an exchange.
struct Decision {
    verdict: Verdict,
    /// Its volition.
    response: f32,
    /// Whether it has what a positive verdict takes.
    is_able: bool,
    /// What it reveals.
    own: Revealed,
}

impl Npc {
    /// When it may next begin an exchange.
    pub(in crate::npc) fn exchanges_from(&self, rules: &Rules) -> Tick {
        let psyche = self.psyche().filter(|psyche| rules.talk.weights.exchange > 0.0 && !psyche.is_resting);
        psyche.map_or(Tick::NEVER, |psyche| psyche.ready)
    }

    fn facing<'a>(&'a self, other: NpcId, cx: &Cx<'a>) -> Option<Scope<'a>> {
        let mut scope = self.view(cx)?;
        scope.face(other, self.looks_of(other));
        Some(scope)
    }

    /// The exchange that it most wants with its partner, and how many ticks that takes.
    pub(in crate::npc) fn wanted_exchange(
        &self,
        talk: &Conversation,
        cx: &mut Cx<'_>,
    ) -> Option<(Overture, u32)> {
        let chosen = self.facing(talk.partner, cx)?.best_exchange().map(|(overture, _)| overture);
        self.explain(cx, |cx| Reasoning {
            question: phrase![
                "which exchange to begin with ",
                talk.partner,
                ", by the highest score above 0"
            ],
            options: self
                .facing(talk.partner, cx)
                .map(|mut scope| scope.weigh_exchanges(chosen))
                .unwrap_or_default(),
        });
        Some((chosen?, self.time_for(chosen?, &cx.rules().book)))
    }

    /// Each exchange that it could begin with its partner, with its ticks and its volition.
    pub(in crate::npc) fn possible_exchanges(
        &self,
        talk: &Conversation,
        cx: &Cx<'_>,
    ) -> Vec<(Overture, u32, f32)> {
        let possible =
            self.facing(talk.partner, cx).map(|mut scope| scope.possible_exchanges()).unwrap_or_default();
        possible
            .into_iter()
            .map(|(overture, volition)| (overture, self.time_for(overture, &cx.rules().book), volition))
            .collect()
    }

    fn time_for(&self, overture: Overture, book: &Rulebook) -> u32 {
        let way = book.reach.filter(|_| self.routine.1 > 0.0).map_or(0.0, |[near, far]| far - near);
        let walk = (way / f64::from(self.routine.1.max(f32::MIN_POSITIVE)) / book.tick_seconds) as u32;
        book.exchange(overture.verb).map_or(0, |exchange| exchange.takes).saturating_add(walk)
    }

    /// The initiator walks up to the receiver, if they may be further apart than its reach.
    pub(in crate::npc) fn walk_up(&mut self, cx: &mut Cx<'_>) {
        if let (Some([near, _]), Some(talk)) = (cx.rules().book.reach, &mut self.conversation) {
            talk.has_walked = true;
            cx.order(Order::Gait(Gait::follow(talk.partner, near)));
            cx.order(Order::Proceed);
        }
    }

    /// The initiator's part.
    pub(super) fn advance(
        &mut self,
        receiver: NpcId,
        overture: Overture,
        cx: &mut Cx<'_>,
    ) -> Option<Box<Advance>> {
        let (book, me) = (&*cx.rules().book, cx.rules().book.party(cx.id(), self.appearance));
        let exchange = book.exchange(overture.verb)?;
        let (revealed, cooldown) = {
            let scope = self.facing(receiver, cx)?;
            (scope.reveal(exchange), book.ticks(scope.score(&book.cooldown)))
        };
        self.psyche.as_mut()?.ready = cx.now().after(cooldown);
        let Overture { verb, third, thing } = overture;
        let deed = Deed {
            verb,
            third,
            thing,
            subject: me,
            object: book.party(receiver, self.looks_of(receiver)),
            ..Deed::default()
        };
        self.remark(Act::Advance, receiver, cx)
            .about(&Story::Deed(deed))
            .naming(third)
            .hushed(exchange.secrecy)
            .record(cx);
        let claim = exchange.claims.and_then(|(verb, degree)| {
            let lie = Deed {
                verb,
                degree,
                subject: Party { who: third, group: None },
                object: me,
                ..Deed::default()
            };
            let origin = Origin { basis: Basis::Lie, parent: None, is_misnamed: true };
            let fact = Arc::new(Fact { origin, ..news_of(lie, cx)? });
            self.feign(fact.clone(), cx);
            let tale = Tale { fact, hops: 0, witness: cx.id() };
            cx.count(counted::LIES);
            self.voice(Act::News, receiver, &tale, cx);
            Some(tale)
        });
        Some(Box::new(Advance { overture, revealed, claim }))
    }

    /// The receiver's part. It makes the fact, since it is the first to know how the exchange ends.
    pub(super) fn respond(
        &mut self,
        initiator: NpcId,
        advance: Advance,
        chosen: Option<Verdict>,
        cx: &mut Cx<'_>,
    ) -> Reply {
        let (book, Advance { overture, revealed, claim }) = (&*cx.rules().book, advance);
        let Some(exchange) = book.exchange(overture.verb) else { return Reply::New(false) };
        let Some(Decision { verdict, response, is_able, own }) =
            self.decide(initiator, exchange, overture, &revealed, cx)
        else {
            return Reply::New(false);
        };
        let verdict = chosen.filter(|&chosen| chosen != Verdict::Positive || is_able).unwrap_or(verdict);
        let Overture { verb, third, thing } = overture;
        let (subject, object) =
            (book.party(initiator, self.looks_of(initiator)), book.party(cx.id(), self.appearance));
        let deed = Deed { verb, third, thing, subject, object, verdict: Some(verdict), ..Deed::default() };
        let Some(fact) = news_of(deed, cx) else { return Reply::New(false) };
        let fact = Arc::new(Fact { secrecy: exchange.secrecy, ..fact });
        cx.count(&exchange.endings[verdict as usize].counter);
        cx.record(Exchanged { deed, response, fact: fact.id, conversation: self.forum() });
        self.remark(Act::Respond, initiator, cx)
            .about(&fact.story)
            .naming(third)
            .hushed(exchange.secrecy)
            .record(cx);

        if verdict == Verdict::Positive {
            self.send_goods(initiator, &exchange.goods(), exchange.price(thing).collect(), cx);
            if let Some(bond) = exchange.starts {
                self.send_parcel(initiator, Terms::Start(bond, fact.id), cx);
                self.enter(initiator, bond, fact.id, cx);
            }
        }
        if let Some(claim) = claim.filter(|_| verdict != Verdict::Negative) {
            self.take_word(initiator, claim, cx);
        }
        if exchange.secrecy.is_none() && book.seen_within > 0.0 {
            let scene = Scene::seen(fact.clone(), book.seen_within as f32);
            cx.signal(scene.area(None, book.seen_within), Letter::Scene(scene.into()));
        }
        self.conclude(fact.clone(), &revealed, cx);
        Reply::Verdict(fact, own.into())
    }

    /// The verdict of its own rules, whether it could give a positive one, and what it is asked in words.
    pub(in crate::npc) fn incline(
        &self,
        initiator: NpcId,
        advance: &Advance,
        cx: &mut Cx<'_>,
    ) -> Option<(Verdict, bool, Vec<Word>)> {
        let (book, overture) = (&*cx.rules().book, advance.overture);
        let Decision { verdict, is_able, .. } =
            self.decide(initiator, book.exchange(overture.verb)?, overture, &advance.revealed, cx)?;
        Some((
            verdict,
            is_able,
            [phrase!["how to take ", initiator, "'s "], overture.describe(book)].concat(),
        ))
    }

    fn decide(
        &self,
        initiator: NpcId,
        exchange: &Exchange,
        overture: Overture,
        revealed: &Revealed,
        cx: &mut Cx<'_>,
    ) -> Option<Decision> {
        let (book, psyche) = (&cx.rules().book, self.psyche()?);
        let mut scope = self.facing(initiator, cx)?;
        scope.turn_to(overture, Side::Responder);
        scope.hear(revealed);
        let (response, [low, high]) = (scope.response(exchange), exchange.thresholds);
        let is_deal = exchange.starts.is_some() || !(exchange.gets.is_empty() && exchange.gives.is_empty());
        let is_able = !is_deal
            || (self.can_deal()
                && psyche.can_spare(exchange.goods().iter().copied())
                && exchange.starts.is_none_or(|bond| psyche.has_room_for(initiator, bond, book)));
        let verdict = match response {
            _ if response < low => Verdict::Negative,
            _ if response > high && is_able => Verdict::Positive,
            _ => Verdict::Neutral,
        };
        self.explain(cx, |_| {
            let name = book.verbs[usize::from(exchange.verb)].name.as_str();
            let bounds = format!(": negatively below {low}, and positively above {high}");
            let unable =
                if response > high && !is_able { ", since it has not got what is asked" } else { "" };
            let taken = Weighed::new(
                phrase![verdict.name(), unable],
                response,
                scope.reasons(exchange, Side::Responder),
            );
            Reasoning {
                question: phrase!["how to take ", initiator, "'s ", name, bounds],
                options: vec![taken.chosen_if(true)],
            }
        });
        Some(Decision { verdict, response, is_able, own: scope.reveal(exchange) })
    }

    /// What follows for either side, once it knows how the exchange has ended.
    pub(super) fn conclude(&mut self, fact: Arc<Fact>, revealed: &Revealed, cx: &mut Cx<'_>) {
        let Some(&Deed { verb, third, thing, subject, object, verdict: Some(verdict), .. }) =
            fact.story.deed()
        else {
            return;
        };
        let (side, partner) =
            if object.who == Some(cx.id()) { (Side::Responder, subject) } else { (Side::Proposer, object) };
        let (Some(partner), Some(exchange)) = (partner.who, cx.rules().book.exchange(verb)) else { return };
        let mut changes = Changes::new();
        if let Some(mut scope) = self.facing(partner, cx) {
            scope.turn_to(Overture { verb, third, thing }, side);
            scope.hear(revealed);
            scope.plan(&exchange.endings[verdict as usize].effects[side as usize], &mut changes);
        }
        self.psyche
            .iter_mut()
            .for_each(|psyche| psyche.bear_in_mind(Past { verb, side, verdict, partner, time: cx.now() }));
        self.apply(changes, Occasion::Exchange(fact.story.clone()), cx);
        self.learn(fact, Source::Seen, cx);
    }
}
