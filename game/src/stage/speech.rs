//! What a player can say, and what its words mean to its character.

use townsfolk_agents::rulebook::{Overture, Players};
use townsfolk_agents::{Credence, Deed, Intent, Party, Stance, Story, Subject, Tags};
use townsfolk_runtime::NpcId;

use super::Stage;
use super::lookup::{check_text, number};
use crate::protocol::{Choices, Code, Likeness, Offer, Refusal, Saying, Which, Who};

/// How much a text that a player makes up appeals to everyone: more than common news, and less than rare.
const APPEAL: f32 = 100.0;
/// The most topics, wares and people that `choices` lists, each.
const LISTED: usize = 48;

impl Stage {
    /// The exchanges whose preconditions hold for a player toward another.
    fn overtures(&mut self, [id, to]: [NpcId; 2]) -> Result<Vec<Overture>, Refusal> {
        let (now, looks) = (self.now(), self.town().appearance(to));
        self.read(id, move |npc, rules| {
            let Some(mut scope) = npc.scope(id, rules, now) else { return Vec::new() };
            scope.face(to, looks);
            scope.possible_exchanges().into_iter().map(|possible| possible.0).collect()
        })
    }

    pub(super) fn intend(&mut self, pair @ [id, to]: [NpcId; 2], what: &Saying) -> Result<Intent, Refusal> {
        let town = self.town();
        let item = |name: &Option<String>| {
            name.as_deref()
                .map(|name| number("item", name, town.rulebook().items.iter().map(|item| &*item.name)))
                .transpose()
        };
        let topic = |name: &str, likes| {
            Ok(Intent::Topic(Stance {
                topic: number("topic", name, town.topics().map(|topic| topic.0))?,
                likes,
            }))
        };
        match what {
            _ if id == to => Err(Refusal::invalid("a player cannot speak to itself")),
            Saying::Like(name) => topic(name, true),
            Saying::Dislike(name) => topic(name, false),
            Saying::AskAbout(who) => Ok(Intent::Ask(Subject::Person(self.someone(who)?))),
            Saying::AskFor(ware) => Ok(Intent::Ask(Subject::Item(number("ware", ware, town.wares())?))),
            Saying::Tell(which) => {
                let wanted = self.wanted(which)?;
                let held = self.read(id, move |npc, _| {
                    Some(wanted.freshest(npc, |belief| belief.credence != Credence::Doubted)?.fact.id)
                })?;
                held.map(Intent::Tell)
                    .ok_or_else(|| Refusal::invalid("the player believes no such thing; `lie` makes one up"))
            }
            Saying::Lie { text: Some(text), deed: None, by: None, against: None } => {
                check_text(text).map(|()| {
                    Intent::Lie(Story::Own(text.as_str().into()), Tags::default().for_everyone(APPEAL))
                })
            }
            Saying::Lie { text: None, deed: Some(deed), by, against } => {
                let party = |who: &Option<Who>| {
                    who.as_ref().map_or(Ok(Party::UNKNOWN), |who| {
                        self.someone(who).map(|id| town.rulebook().party(id, town.appearance(id)))
                    })
                };
                let ((verb, degree), subject, object) = (town.deed(deed)?, party(by)?, party(against)?);
                Ok(Intent::Lie(
                    Story::Deed(Deed { verb, degree, subject, object, ..Deed::default() }),
                    Tags::default(),
                ))
            }
            Saying::Lie { .. } => {
                Err(Refusal::invalid("a lie is a `text`, or else a `deed` with its `by` and `against`"))
            }
            Saying::Exchange { name, third, item: thing } => {
                let book = town.rulebook();
                let at = number(
                    "exchange",
                    name,
                    book.exchanges.iter().map(|exchange| &*book.verbs[usize::from(exchange.verb)].name),
                )?;
                let (third, thing) =
                    (third.as_ref().map(|third| self.someone(third)).transpose()?, item(thing)?);
                let own = self
                    .overtures(pair)?
                    .into_iter()
                    .filter(|own| own.verb == book.exchanges[usize::from(at)].verb);
                let meant =
                    own.map(|own| Overture { third: third.or(own.third), thing: thing.or(own.thing), ..own });
                self.first_allowed(pair, meant.collect())?.ok_or_else(|| {
                    Refusal::new(
                        Code::Busy,
                        format_args!(
                            "the preconditions of `{name}` do not hold; `choices` lists what can be said"
                        ),
                    )
                })
            }
            Saying::Trade { give, get } => {
                let (give, get) = (item(give)?, item(get)?);
                let fits = |own: Overture| {
                    let (exchange, own) =
                        (town.rulebook().exchange(own.verb)?, Overture { thing: own.thing.and(give), ..own });
                    let moves = |wanted: Option<u16>, goods: &[(u16, u64)]| {
                        wanted.map_or(goods.is_empty(), |wanted| goods.iter().any(|one| one.0 == wanted))
                    };
                    let price: Vec<_> = exchange.price(own.thing).collect();
                    (give.or(get).is_some() && moves(give, &price) && moves(get, &exchange.goods()))
                        .then_some(own)
                };
                let meant = self.overtures(pair)?.into_iter().filter_map(fits).collect();
                self.first_allowed(pair, meant)?.ok_or_else(|| {
                    Refusal::new(
                        Code::Busy,
                        "no exchange that the player can begin now gives and gets just these",
                    )
                })
            }
        }
    }

    fn first_allowed(
        &mut self,
        [id, to]: [NpcId; 2],
        overtures: Vec<Overture>,
    ) -> Result<Option<Intent>, Refusal> {
        let (now, looks) = (self.now(), self.town().appearance(to));
        self.read(id, move |npc, rules| {
            let mut scope = npc.scope(id, rules, now)?;
            scope.face(to, looks);
            overtures.iter().copied().find(|&overture| scope.allows(overture)).map(Intent::Exchange)
        })
    }

    pub fn choices(&mut self, id: NpcId, to: Option<NpcId>) -> Result<Choices, Refusal> {
        let (town, now) = (self.town(), self.now());
        let overtures = to.map(|to| self.overtures([id, to])).transpose()?;
        self.read(id, move |npc, rules| {
            let goals = (0..).zip(&rules.book.conduct.goals);
            let goals = goals.filter(|&(at, goal)| {
                goal.players == Some(Players::Choose) && npc.hindrance((id, to), at, rules, now).is_none()
            });
            let mut choices = Choices {
                sayings: Vec::new(),
                goals: goals.map(|goal| goal.1.name.clone()).collect(),
                is_bound: !npc.can_be_played(&rules.book),
            };
            let Some(overtures) = &overtures else { return choices };
            let mut offer =
                |label: &str, what: Saying| choices.sayings.push(Offer { label: label.to_owned(), what });
            for &Overture { verb, third, thing } in overtures {
                let name = rules.book.verbs[usize::from(verb)].name.clone();
                let item = thing.map(|_| town.item_name(thing).to_owned());
                let parts = [
                    Some(name.replace('_', " ")),
                    third.map(|third| town.roster.name(third).to_string()),
                    item.clone(),
                ];
                offer(
                    &parts.into_iter().flatten().collect::<Vec<_>>().join(": "),
                    Saying::Exchange { name, third: third.map(|third| third.bits().into()), item },
                );
            }
            town.wares().take(LISTED).for_each(|ware| offer(ware, Saying::AskFor(ware.to_owned())));
            let news = || {
                npc.memory()
                    .beliefs()
                    .iter()
                    .filter(|belief| belief.stance().is_none() && belief.credence != Credence::Doubted)
            };
            let known = news()
                .filter_map(|belief| belief.fact.subject)
                .chain(npc.ties().iter(now, &rules.ties).map(|tie| tie.to));
            let known: indexmap::IndexSet<NpcId> =
                known.filter(|&other| other != id && Some(other) != to).collect();
            known.into_iter().take(LISTED).for_each(|other| {
                offer(&town.roster.name(other).to_string(), Saying::AskAbout(other.bits().into()))
            });
            for belief in news() {
                let which =
                    Which::Like(Likeness { id: Some(belief.fact.id.to_string()), ..Likeness::default() });
                offer(&town.story_text(&belief.fact.story), Saying::Tell(which));
            }
            for (name, text) in town.topics().take(if rules.talk.weights.topic > 0.0 { LISTED } else { 0 }) {
                offer(text, Saying::Like(name.to_owned()));
                offer(text, Saying::Dislike(name.to_owned()));
            }
            choices
        })
    }
}
