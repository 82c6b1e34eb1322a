//! Functions, and bonds applied to people.

use townsfolk_agents::Meter;
use townsfolk_agents::rulebook::{Expr, Facet, Fold, Given, Op, Recall, Role, Sort, Thing, Who};

use super::algebra::{among, binary, not, plus, times};
use super::syntax::{Ast, parse};
use super::values::{Compiler, Value, given};
use super::words::{ACTIONS, FUNCTIONS, name_of};
use super::{Meaning, Scene};
use crate::Problem;

const ME: Who = Who::Role(Role::Me);
const THEM: Who = Who::Role(Role::Them);

/// Checks the number of arguments against the form in which a function is written.
pub(super) fn check_arguments(form: &str, arguments: &[Ast<'_>], call: &Ast<'_>) -> Result<(), Problem> {
    let most = if form.ends_with("()") { 0 } else { form.matches(',').count() + 1 };
    match (most - form.matches('[').count()..=most).contains(&arguments.len()) {
        true => Ok(()),
        false => Err(call.refuse("this has the wrong number of arguments", format_args!("write `{form}`"))),
    }
}

impl Compiler<'_> {
    pub fn call(
        &mut self,
        callee: &Ast<'_>,
        arguments: &[Ast<'_>],
        call: &Ast<'_>,
    ) -> Result<Value, Problem> {
        let name = callee.word().unwrap_or_default();
        if let Some(form) = FUNCTIONS.into_iter().find(|&form| name_of(form) == name) {
            check_arguments(form, arguments, call)?;
            return self.function(name, arguments, call);
        }
        match self.lexicon.names.get(name) {
            Some(&Meaning::Bond(bond)) => {
                let ends = self.ends(name, arguments, call)?;
                Ok(self.bond(bond, ends))
            }
            Some(_) => Err(call
                .refuse(format_args!("`{name}` is not toward anyone"), format_args!("write just `{name}`"))),
            None if ACTIONS.map(name_of).contains(&name) => Err(callee.refuse(
                format_args!("`{name}` is an effect, and has no value"),
                "put it in a list of effects, by itself",
            )),
            None => Err(self.unknown(name, callee)),
        }
    }

    /// Whose a bond is, and toward whom.
    pub fn ends(&mut self, name: &str, arguments: &[Ast<'_>], call: &Ast<'_>) -> Result<[Who; 2], Problem> {
        match arguments {
            [to] => Ok([ME, self.person(to)?]),
            [from, to] => Ok([self.person(from)?, self.person(to)?]),
            _ => Err(call.refuse(
                "this has the wrong number of arguments",
                format_args!("write `{name}(them)` for its own, or `{name}(them, me)` for what it believes of another's"),
            )),
        }
    }

    fn bond(&mut self, bond: u8, ends: [Who; 2]) -> Value {
        let book = &self.lexicon.book;
        let value = match ends {
            [ME, THEM] => Expr::Slot(book.bond_slot(bond, Facet::Own)),
            [THEM, ME] => Expr::Slot(book.bond_slot(bond, Facet::Theirs)),
            _ => Expr::Bond(bond, ends.into()),
        };
        self.reads.pair |= matches!(value, Expr::Slot(_));
        match book.bonds[usize::from(bond)].sort {
            Sort::Network | Sort::Feeling => Value::Number(value),
            Sort::Flag | Sort::Relationship { .. } => Value::Truth(value),
        }
    }

    /// The number of the bond that `ast` names, if it is of the sort that `is_right` asks for.
    pub fn bond_named(&self, what: &str, ast: &Ast<'_>, is_right: fn(&Sort) -> bool) -> Result<u8, Problem> {
        self.lexicon
            .bond(what, ast.word().unwrap_or_default(), is_right)
            .map_err(|problem| ast.blame(problem))
    }

    /// The goal that is set, or else the network's own rule with `them` standing for `toward`.
    pub fn goal(&mut self, bond: u8, toward: Who, call: &Ast<'_>) -> Result<Expr, Problem> {
        if self.is_in_goal {
            return Err(
                call.refuse("a goal cannot depend on a goal", "write it from traits, statuses and networks")
            );
        }
        let clauses = self.lexicon.goals.get(&bond).cloned().unwrap_or_default();
        let (site, them) = (self.site, std::mem::replace(&mut self.them, toward));
        (self.site.scene, self.site.revealed, self.is_in_goal) = (Scene::THEM, &[], true);
        let usual = clauses
            .0
            .iter()
            .try_fold(Expr::Number(0.0), |sum, clause| Ok(plus(sum, self.number(&parse(&clause.text)?)?)));
        (self.site, self.them, self.is_in_goal) = (site, them, false);
        self.reads.pair |= toward == THEM;
        usual
            .map(|usual| match toward {
                THEM => Expr::Unless(self.lexicon.book.bond_slot(bond, Facet::Goal), usual.into()),
                _ => Expr::Goal(bond, (toward, usual).into()),
            })
            .map_err(|problem: Problem| call.blame(problem))
    }

    fn random(&mut self) -> Expr {
        (self.reads.chance, self.chances) = (true, self.chances.wrapping_add(1));
        Expr::Random(self.chances)
    }

    fn function(&mut self, name: &str, arguments: &[Ast<'_>], call: &Ast<'_>) -> Result<Value, Problem> {
        let (town, [first, rest @ ..]) = (self.site.town, arguments) else {
            return Ok(Value::Number(self.random()));
        };
        let word = first.word().unwrap_or_default();
        Ok(Value::Number(match name {
            "min" => binary(Op::Min, self.number(first)?, self.number(&rest[0])?),
            "max" => binary(Op::Max, self.number(first)?, self.number(&rest[0])?),
            "abs" => binary(Op::Distance, self.number(first)?, Expr::Number(0.0)),
            "clamp" => match (self.number(first)?, self.number(&rest[0])?, self.number(&rest[1])?) {
                (_, Expr::Number(low), Expr::Number(high)) if low > high => {
                    return Err(call.refuse("these bounds are not in order", "write `clamp(A, LOW, HIGH)`"));
                }
                (value, low, high) => binary(Op::Min, binary(Op::Max, value, low), high),
            },
            "chance" => match (self.random(), self.number(first)?) {
                (_, Expr::Number(chance)) if !(0.0..=1.0).contains(&chance) => {
                    return Err(first.refuse("a chance is from 0 to 1", "write 0.3 for 30%"));
                }
                (draw, chance) => return Ok(Value::Truth(binary(Op::Less, draw, chance))),
            },
            "known" => return Ok(Value::Truth(Expr::Same([self.person(first)?; 2].into()))),
            "roll" => binary(Op::Roll, self.random(), self.number(first)?),
            "within" => {
                let (atlas, named) =
                    (town.atlas(), town.ground.places_called(word).map_err(|problem| first.blame(problem))?);
                let is_within =
                    |place: usize| f32::from(named.iter().any(|&outer| atlas.is_within(place as u16, outer)));
                return Ok(Value::Truth(Expr::ByPlace((0..atlas.places.len()).map(is_within).collect())));
            }
            "gear" | "load" => {
                let items = (0..).zip(town.file.item.values());
                let having = items.filter_map(|(item, keys)| {
                    Some((Expr::Stock(Thing::Item(item)), keys.attributes.get(word)?.0 as f32))
                });
                let whole = match name {
                    "load" => having.map(|(count, each)| times(count, each)).reduce(plus),
                    _ => having
                        .map(|(count, each)| times(not(not(count)), each))
                        .reduce(|best, one| binary(Op::Max, best, one)),
                };
                let known =
                    town.file.item.values().flat_map(|keys| keys.attributes.keys()).map(String::as_str);
                whole.ok_or_else(|| first.blame(Problem::unknown("attribute of an item,", word, known)))?
            }
            "any" | "count" | "sum" | "most" => return self.search(name, first, call),
            "goal" | "wish" => {
                let (bond, toward) =
                    (self.bond_named("network", first, Sort::is_network)?, self.person(&rest[0])?);
                match (self.goal(bond, toward, call)?, self.bond(bond, [ME, toward])) {
                    (goal, Value::Number(current)) if name == "wish" => plus(goal, times(current, -1.0)),
                    (goal, _) => goal,
                }
            }
            "like" | "hate" | "reputation" => {
                let of = self.party(first)?;
                self.reads.pair |= of == THEM;
                let [like, hate] = match of {
                    THEM => [Given::Like, Given::Hate].map(given),
                    _ => [Meter::Like, Meter::Hate].map(|meter| Expr::Repute(of, meter)),
                };
                if name == "reputation" {
                    plus(like, times(hate, -1.0))
                } else if name == "like" {
                    like
                } else {
                    hate
                }
            }
            "remembers" | "since" => {
                let verbs = self.lexicon.book.verbs.iter().map(|verb| verb.name.as_str());
                let verb = verbs.clone().position(|verb| verb == word);
                let verb = verb.ok_or_else(|| {
                    first.blame(
                        self.lexicon.if_degree(word, Problem::unknown("deed or exchange", word, verbs)),
                    )
                })? as u16;
                let mut party = |at: usize| {
                    rest.get(at)
                        .filter(|who| who.word() != Some("anyone"))
                        .map(|who| self.party(who))
                        .transpose()
                };
                let recalled = Expr::Recall(
                    Recall { verb, parties: [party(0)?, party(1)?], is_since: name == "since" }.into(),
                );
                if name == "remembers" {
                    return Ok(Value::Count(recalled));
                }
                recalled
            }
            "knows" => {
                let events = town.events.iter().map(|event| event.name.as_str());
                let event = events.clone().position(|event| event == word);
                return Ok(Value::Truth(Expr::Knows(
                    event.ok_or_else(|| first.blame(Problem::unknown("event", word, events)))? as u32,
                )));
            }
            "opinion" => {
                Expr::Opinion(town.society.topics.number(word).map_err(|problem| first.blame(problem))?)
            }
            "taste" if !self.lexicon.names.contains_key(word) && self.lexicon.tastes.contains_key(word) => {
                Expr::Slot(self.lexicon.tastes[word])
            }
            "taste" => Expr::Taste(self.thing(first)?),
            _ => Expr::Stock(self.thing(first)?),
        }))
    }

    fn search(&mut self, name: &str, body: &Ast<'_>, call: &Ast<'_>) -> Result<Value, Problem> {
        let scene = self.site.scene;
        if scene.has(Scene::SEARCH) || self.is_in_goal {
            return Err(call.refuse(
                format_args!("`{name}` cannot stand inside another search, or in a goal"),
                "keep the result in a status, by a trigger",
            ));
        }
        self.site.scene = scene.and(Scene::SEARCH);
        let body = if matches!(name, "any" | "count") { self.truth(body) } else { self.number(body) };
        self.site.scene = scene;
        let (body, fold) = (body?, if matches!(name, "any" | "most") { Fold::Most } else { Fold::Sum });
        let search = Expr::Over(fold, among(&body, Role::Someone, &self.lexicon.book), body.into());
        Ok(if name == "any" { Value::Truth(search) } else { Value::Number(search) })
    }
}
