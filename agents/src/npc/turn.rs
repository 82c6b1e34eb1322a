//! The proposer's choice of what a turn is for.

use serde::{Deserialize, Serialize};
use townsfolk_runtime::Tick;

use super::consulting::Options;
use super::conversation::Conversation;
use super::{Cx, Npc};
use crate::reasoning::phrase;
use crate::topics::roulette;
use crate::{
    Alternative, Answer, Ending, Matter, Move, Reason, Reasoning, Say, Side, Story, Subject, Weighed, Word,
};

/// A move that both sides accept.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Candidate {
    pub what: Move,
    pub speaker: Side,
    pub telling: u32,
    pub weight: f32,
    pub is_public: bool,
}

/// The best telling in either direction, a topic, a question and a mention.
type Candidates = [Option<Candidate>; 4];

impl Candidate {
    fn describe(&self) -> Vec<Word> {
        let is_own = self.speaker == Side::Proposer;
        match self.what {
            Move::News(_) => phrase![if is_own { "telling its news" } else { "hearing their news" }],
            Move::Topic(topic) => {
                phrase![if is_own { "raising " } else { "hearing of " }, Story::Topic(topic)]
            }
            Move::Ask(Subject::Person(person)) => phrase!["asking about ", person],
            Move::Ask(Subject::Item(_)) => phrase!["asking for an item"],
            Move::Mention(person) => phrase!["speaking of ", person],
            Move::Exchange(_) => phrase!["an exchange"],
        }
    }
}

impl Npc {
    /// The proposer's step: it picks from the responder's hand, and draws one of the moves.
    pub(super) fn choose(&mut self, answer: &Answer, asked: Tick, cx: &mut Cx<'_>) {
        let mut others = self.consults(Matter::Move).then(Vec::new);
        let chosen = self.bidden_move(cx).or_else(|| self.draw_move(answer, asked, &mut others, cx));
        match (chosen, others.filter(|others| !others.is_empty()), &self.conversation) {
            (Some(chosen), Some(others), Some(talk)) => {
                let (about, moves) =
                    (phrase!["what to do with ", talk.partner], [vec![chosen], others].concat());
                let named = moves.iter().map(|one| self.name_move(one, cx)).collect();
                self.put_question(about, (Options::Moves(moves), named), 0, cx);
            }
            (Some(chosen), ..) => self.make_move(chosen, cx),
            _ => self.close(Ending::Declined(Reason::NothingToSay), cx),
        }
    }

    fn name_move(&self, one: &Candidate, cx: &Cx<'_>) -> Alternative {
        let (book, mut what) = (&cx.rules().book, one.describe());
        let name = match one.what {
            Move::News(fact) => {
                let held = self
                    .memory
                    .get(fact)
                    .map(|belief| &belief.fact)
                    .filter(|_| one.speaker == Side::Proposer);
                what.extend(held.into_iter().flat_map(|fact| phrase![": ", fact.story.clone()]));
                "news"
            }
            Move::Topic(_) => "topic",
            Move::Ask(_) => "ask",
            Move::Mention(_) => "mention",
            Move::Exchange(overture) => {
                what = overture.describe(book);
                &book.verbs[usize::from(overture.verb)].name
            }
        };
        Alternative::new(name, what, Some(one.weight))
    }

    pub(super) fn make_move(
        &mut self,
        Candidate { what, speaker, telling, is_public, .. }: Candidate,
        cx: &mut Cx<'_>,
    ) {
        let Some(conversation) = &mut self.conversation else { return };
        conversation.is_public = is_public && !conversation.is_urgent;
        self.reply(Say::Begin { what, speaker, telling }, cx);
        self.begin(what, speaker == Side::Proposer, telling, cx);
    }

    /// Lists the `others` that it could have made, if there is a list for them.
    fn draw_move(
        &self,
        answer: &Answer,
        asked: Tick,
        others: &mut Option<Vec<Candidate>>,
        cx: &mut Cx<'_>,
    ) -> Option<Candidate> {
        let (conversation, rules) = (self.conversation.as_ref()?, cx.rules());
        let has_floor = answer.listens && !conversation.is_urgent && self.assertiveness.is_full(asked);
        let candidates = self.candidates(conversation, answer, asked, has_floor, cx);
        let weights = candidates.map(|one| one.map_or(0.0, |one| one.weight));
        let mut exchange =
            if has_floor && self.exchanges_from(rules) <= asked { rules.talk.weights.exchange } else { 0.0 };
        if let Some(others) = others {
            let exchanges =
                (exchange > 0.0).then(|| self.possible_exchanges(conversation, cx)).into_iter().flatten();
            let exchanges = exchanges.map(|(overture, telling, weight)| Candidate {
                what: Move::Exchange(overture),
                speaker: Side::Proposer,
                telling,
                weight,
                is_public: false,
            });
            others.extend(candidates.into_iter().flatten().filter(|one| one.weight > 0.0).chain(exchanges));
        }
        // Exchanges are scored only if one is drawn. With none wanted, the rest are drawn from again.
        let chosen = loop {
            match roulette(weights.into_iter().chain([exchange]), cx.rng()) {
                Some(at) if at == weights.len() => match self.wanted_exchange(conversation, cx) {
                    Some((overture, telling)) => {
                        let (what, speaker) = (Move::Exchange(overture), Side::Proposer);
                        break Some(Candidate { what, speaker, telling, weight: exchange, is_public: false });
                    }
                    None => exchange = 0.0,
                },
                drawn => break drawn.and_then(|at| candidates[at]),
            }
        };
        others
            .iter_mut()
            .for_each(|others| others.retain(|one| chosen.is_some_and(|chosen| chosen.what != one.what)));
        self.explain(cx, |_| {
            let weigh = |what, weight: f32| Weighed::of(what, &[("the weight of such a move", weight)]);
            let is_chosen = |one: &Candidate| chosen.is_some_and(|chosen| chosen.what == one.what);
            let moves = candidates
                .iter()
                .flatten()
                .map(|one| weigh(one.describe(), one.weight).chosen_if(is_chosen(one)));
            let is_exchange = matches!(chosen, Some(Candidate { what: Move::Exchange(_), .. }));
            let exchange =
                (exchange > 0.0).then(|| weigh(phrase!["an exchange"], exchange).chosen_if(is_exchange));
            let question = phrase!["what to do with ", conversation.partner, ", drawn by weight"];
            let mut options: Vec<Weighed> = moves.chain(exchange).collect();
            if options.is_empty() {
                options.push(Weighed::barred(phrase!["anything"], "neither has more to say".into()));
            }
            Reasoning { question, options }
        });
        chosen
    }

    fn candidates(
        &self,
        conversation: &Conversation,
        answer: &Answer,
        asked: Tick,
        has_floor: bool,
        cx: &mut Cx<'_>,
    ) -> Candidates {
        let (rules, theirs) = (&cx.rules().talk, self.pick(conversation.partner, &answer.hand, asked, cx));
        let own = answer.picks.news.map(|wanted| (Side::Proposer, wanted));
        let best = own.into_iter().chain(theirs.news.map(|wanted| (Side::Responder, wanted)));
        let best = best.reduce(|own, theirs| if theirs.1.score > own.1.score { theirs } else { own });
        let news = best.map(|(speaker, wanted)| {
            let held = self.memory.get(wanted.fact).map(|belief| &belief.fact).into_iter();
            let offered =
                answer.hand.offers.iter().map(|offer| &offer.fact).filter(|fact| fact.id == wanted.fact);
            let is_public = held.chain(offered).all(|fact| fact.secrecy.is_none());
            let weight = match (wanted.is_new, wanted.is_gossip) {
                _ if conversation.is_urgent => 1.0,
                (true, false) => rules.weights.news,
                (true, true) => rules.weights.gossip,
                (false, _) => rules.weights.old_news,
            };
            Candidate { what: Move::News(wanted.fact), speaker, telling: wanted.telling, weight, is_public }
        });

        let chat = |what, speaker, weight, is_public| Candidate {
            what,
            speaker,
            telling: rules.chat,
            weight,
            is_public,
        };
        // The one who opens raises the topic, as in the paper, unless it has run out of breath.
        let topic = answer.picks.topic.map(|topic| (topic, Side::Proposer));
        let topic = topic.or(theirs.topic.map(|topic| (topic, Side::Responder)));
        let topic =
            topic.map(|(topic, speaker)| chat(Move::Topic(topic), speaker, rules.weights.topic, true));
        if !has_floor {
            return [news, topic, None, None];
        }
        let aside = |(what, weight): (Move, f32)| {
            self.is_unsaid(what).then(|| chat(what, Side::Proposer, weight, false))
        };
        let (question, mention) =
            (self.question(conversation.partner, cx), self.mention(conversation.partner, cx));
        [news, topic, question.and_then(aside), mention.and_then(aside)]
    }
}
