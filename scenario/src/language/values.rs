//! Gives each part of a rule its type, and compiles it.

use std::sync::Arc;

use townsfolk_agents::Verdict;
use townsfolk_agents::rulebook::{Expr, Given, Op, Reads, Role, Thing, Who};
use xxhash_rust::xxh3::xxh3_64;

use super::algebra::{binary, choose, not, plus, times};
use super::syntax::{Ast, Node};
use super::words::{FUNCTIONS, WORDS, Word, name_of};
use super::{Lexicon, Meaning, Scene, Site, TraitSource, Values};
use crate::Problem;
use crate::document::KeyPath;

pub(super) enum Value {
    Number(Expr),
    /// Always 0 or 1, and so also good as a number.
    Truth(Expr),
    /// A number that is also good as a condition: whether there are any.
    Count(Expr),
    Person(Who),
    /// A name in quotes, whose meaning comes from what it is used for.
    Text(String),
    /// What it is a value of, which one, and the values.
    Label(String, Expr, Values),
    Fact,
}

impl Value {
    fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) | Self::Count(_) => "a number",
            Self::Truth(_) => "true or false",
            Self::Person(_) => "a person",
            Self::Text(_) => "a name in quotes",
            Self::Label(..) => "a label",
            Self::Fact => "a fact",
        }
    }
}

pub(super) struct Compiler<'a> {
    pub lexicon: &'a mut Lexicon,
    pub site: Site<'a>,
    pub reads: Reads,
    /// Whom `them` stands for. It is another only within the goal of a network.
    pub them: Who,
    pub is_in_goal: bool,
    /// Numbers the chances of a rule by its place, so that editing one rule moves no draw of another.
    pub chances: u32,
}

pub(super) fn given(given: Given) -> Expr {
    Expr::Slot(given as u16)
}

pub(super) fn label<T: AsRef<str>>(of: &str, value: Expr, values: impl IntoIterator<Item = T>) -> Value {
    Value::Label(
        of.to_owned(),
        value,
        Arc::new(values.into_iter().map(|value| value.as_ref().to_lowercase()).collect()),
    )
}

impl<'a> Compiler<'a> {
    pub fn new(lexicon: &'a mut Lexicon, site: Site<'a>) -> Self {
        Self {
            lexicon,
            site,
            reads: Reads::default(),
            them: Who::Role(Role::Them),
            is_in_goal: false,
            chances: 0,
        }
    }

    pub fn salt(&mut self, path: &KeyPath) {
        self.chances = xxh3_64(path.to_string().as_bytes()) as u32;
    }

    pub fn number(&mut self, ast: &Ast<'_>) -> Result<Expr, Problem> {
        match self.value(ast)? {
            Value::Number(number) | Value::Truth(number) => Ok(number),
            other => Err(mismatch(ast, &other, "a number")),
        }
    }

    pub fn truth(&mut self, ast: &Ast<'_>) -> Result<Expr, Problem> {
        match self.typed(ast)? {
            Value::Truth(truth) => Ok(truth),
            Value::Count(count) => Ok(not(not(count))),
            other => Err(mismatch(ast, &other, "true or false")),
        }
    }

    /// A person, or a group.
    pub fn party(&mut self, ast: &Ast<'_>) -> Result<Who, Problem> {
        let value = self.value(ast)?;
        self.as_party(value, ast)
    }

    fn as_party(&self, value: Value, ast: &Ast<'_>) -> Result<Who, Problem> {
        match value {
            Value::Person(who) => Ok(who),
            Value::Text(name) => {
                self.lexicon.party(&name, self.site.town).map(Who::Named).map_err(|p| ast.blame(p))
            }
            other => Err(mismatch(ast, &other, "a person")),
        }
    }

    pub fn person(&mut self, ast: &Ast<'_>) -> Result<Who, Problem> {
        let who = self.party(ast)?;
        no_group(who, ast)
    }

    pub fn thing(&mut self, ast: &Ast<'_>) -> Result<Thing, Problem> {
        match ast.word().unwrap_or_default() {
            "thing" => self.value(ast).map(|_| Thing::Chosen),
            name => self.lexicon.item(name).map(Thing::Item).map_err(|problem| ast.blame(problem)),
        }
    }

    /// Its value, with a count as a plain number.
    pub fn value(&mut self, ast: &Ast<'_>) -> Result<Value, Problem> {
        self.typed(ast)
            .map(|value| if let Value::Count(count) = value { Value::Number(count) } else { value })
    }

    fn typed(&mut self, ast: &Ast<'_>) -> Result<Value, Problem> {
        Ok(match &ast.node {
            &Node::Number(number) => Value::Number(Expr::Number(number)),
            &Node::Text(text) => Value::Text(text.to_owned()),
            &Node::Name(name) => self.name(name, ast)?,
            Node::Field(who, field) => self.field(who, field)?,
            Node::Call(name, arguments) => self.call(name, arguments, ast)?,
            Node::Unary("not", operand) => Value::Truth(not(self.truth(operand)?)),
            Node::Unary(sign, operand) => {
                Value::Number(times(self.number(operand)?, if *sign == "-" { -1.0 } else { 1.0 }))
            }
            Node::Chain(first, rest) => self.chain(first, rest)?,
            Node::If(yes, truth, no) => {
                let (yes_value, truth) = (self.value(yes)?, self.truth(truth)?);
                let no_value = no.as_ref().map(|no| self.value(no)).transpose()?;
                match (yes_value, no_value.unwrap_or(Value::Number(Expr::Number(0.0)))) {
                    (Value::Truth(yes), Value::Truth(no)) => Value::Truth(choose(truth, yes, no)),
                    (Value::Truth(yes) | Value::Number(yes), Value::Truth(no) | Value::Number(no)) => {
                        Value::Number(choose(truth, yes, no))
                    }
                    (Value::Truth(_) | Value::Number(_), other) => {
                        return Err(mismatch(no.as_ref().unwrap_or(yes), &other, "a number"));
                    }
                    (other, _) => return Err(mismatch(yes, &other, "a number")),
                }
            }
        })
    }

    fn chain(&mut self, first: &Ast<'_>, rest: &[(&str, Ast<'_>)]) -> Result<Value, Problem> {
        let (sign, second) = (rest[0].0, &rest[0].1);
        Ok(match sign {
            "==" => Value::Truth(self.equal(first, second)?),
            "!=" => Value::Truth(not(self.equal(first, second)?)),
            "<" | "<=" | ">" | ">=" => {
                let (left, right, op) = (
                    self.number(first)?,
                    self.number(second)?,
                    if sign.len() == 1 { Op::Less } else { Op::AtMost },
                );
                if let (Expr::Hour, &Expr::Number(hour)) | (&Expr::Number(hour), Expr::Hour) = (&left, &right)
                    && hour > 24.0
                {
                    return Err(
                        second.refuse("`hour` runs from 0 to 24", "write it with no unit, as in `hour > 9`")
                    );
                }
                Value::Truth(if sign.starts_with('<') {
                    binary(op, left, right)
                } else {
                    binary(op, right, left)
                })
            }
            "and" | "or" => {
                let (op, first) = (if sign == "and" { Op::And } else { Op::Or }, self.truth(first)?);
                Value::Truth(
                    rest.iter().try_fold(first, |all, (_, next)| {
                        Ok::<_, Problem>(binary(op, all, self.truth(next)?))
                    })?,
                )
            }
            _ => {
                let first = self.number(first)?;
                Value::Number(rest.iter().try_fold(first, |left, (sign, next)| {
                    let right = self.number(next)?;
                    Ok::<_, Problem>(match *sign {
                        "+" => plus(left, right),
                        "-" => plus(left, times(right, -1.0)),
                        "*" => binary(Op::Times, left, right),
                        _ => binary(Op::Over, left, right),
                    })
                })?)
            }
        })
    }

    fn equal(&mut self, left: &Ast<'_>, right: &Ast<'_>) -> Result<Expr, Problem> {
        let (mut one, mut other) = ((self.value(left)?, left), (self.value(right)?, right));
        if matches!(one.0, Value::Text(_)) {
            std::mem::swap(&mut one, &mut other);
        }
        let (other, at) = other;
        match (one.0, other) {
            (Value::Number(one) | Value::Truth(one), Value::Number(other) | Value::Truth(other)) => {
                Ok(binary(Op::Equal, one, other))
            }
            (Value::Person(one), other) => {
                Ok(Expr::Same([one, no_group(self.as_party(other, at)?, at)?].into()))
            }
            (Value::Label(of, value, values), Value::Text(text)) => {
                match values.get_index_of(&text.trim().to_lowercase()) {
                    Some(number) => Ok(binary(Op::Equal, value, Expr::Number(number as f32 + 1.0))),
                    None => Err(at.blame(Problem::unknown(
                        &format!("value of `{of}`,"),
                        &text,
                        values.iter().map(String::as_str),
                    ))),
                }
            }
            // Two who both lack a trait are not alike in it.
            (Value::Label(of, one, _), Value::Label(other_of, other, _)) if of == other_of => {
                Ok(binary(Op::And, not(not(one.clone())), binary(Op::Equal, one, other)))
            }
            (Value::Fact, Value::Text(name)) => self.is_fact(&name).map_err(|problem| at.blame(problem)),
            (Value::Label(of, _, values), _) => {
                let example = values.first().map_or("...", String::as_str);
                Err(at.refuse(
                    format_args!("this is no value of `{of}`"),
                    format_args!("write one in quotes, such as '{example}'"),
                ))
            }
            (one, other) => Err(at.refuse(
                format_args!("{} cannot be compared with {}", one.kind(), other.kind()),
                "compare like with like; names of people, facts and values go in quotes",
            )),
        }
    }

    /// Whether the fact at hand goes by this name: that of its event, its verb, its degree or its intention.
    fn is_fact(&self, name: &str) -> Result<Expr, Problem> {
        let is =
            |what: Given, number: usize| binary(Op::Equal, given(what), Expr::Number(number as f32 + 1.0));
        let (lexicon, events) = (&self.lexicon, self.site.town.events.iter().enumerate());
        let verbs = || lexicon.book.verbs.iter().enumerate();
        let degrees = verbs().flat_map(|(verb, declared)| {
            let each = declared.degrees.iter().enumerate();
            each.map(move |(at, degree)| {
                (&degree.name, binary(Op::And, is(Given::Verb, verb), is(Given::Degree, at)))
            })
        });
        let named: Vec<(&String, Expr)> = events
            .map(|(at, event)| (&event.name, is(Given::Event, at)))
            .chain(verbs().map(|(at, verb)| (&verb.name, is(Given::Verb, at))))
            .chain(
                lexicon
                    .intentions
                    .iter()
                    .enumerate()
                    .map(|(at, intention)| (intention, is(Given::Intention, at))),
            )
            .chain(degrees)
            .collect();
        let tests = named.iter().filter(|named| named.0 == name).map(|named| named.1.clone());
        let unknown = || Problem::unknown("fact", name, named.iter().map(|named| named.0.as_str()));
        tests.reduce(|any, test| binary(Op::Or, any, test)).ok_or_else(unknown)
    }

    fn name(&mut self, name: &str, ast: &Ast<'_>) -> Result<Value, Problem> {
        let town = self.site.town;
        if let Some(&(_, scene, word)) = WORDS.iter().find(|word| word.0 == name) {
            if self.site.scene.has(scene) {
                return Ok(self.word(word, scene));
            }
            if !town.roster.trait_names().contains(name) {
                return Err(ast.refuse(
                    format_args!("`{name}` means nothing here"),
                    format_args!("it is for {}", scene.rules()),
                ));
            }
        }
        self.own(name, ast)
    }

    /// Something that the NPC has.
    fn own(&mut self, name: &str, ast: &Ast<'_>) -> Result<Value, Problem> {
        let meaning = self.lexicon.meaning(name, self.site.town).map_err(|problem| ast.blame(problem))?;
        Ok(match meaning {
            Some(Meaning::Parameter { value, is_truth: true }) => Value::Truth(Expr::Number(value)),
            Some(Meaning::Parameter { value, .. }) => Value::Number(Expr::Number(value)),
            Some(Meaning::Status(status)) => {
                Value::Number(Expr::Slot(self.lexicon.book.status_slot(status.into())))
            }
            Some(Meaning::Item(item)) => Value::Count(Expr::Stock(Thing::Item(item))),
            Some(Meaning::Trait(slot, source)) => of_trait(name, Expr::Slot(slot), source),
            Some(Meaning::Bond(_)) => {
                return Err(ast.refuse(
                    format_args!("`{name}` is toward someone"),
                    format_args!("say whom, as in `{name}(them)`"),
                ));
            }
            None => return Err(self.unknown(name, ast)),
        })
    }

    pub fn unknown(&self, name: &str, ast: &Ast<'_>) -> Problem {
        let town = self.site.town;
        if let Some(form) = FUNCTIONS.into_iter().find(|&form| name_of(form) == name) {
            return ast.refuse(format_args!("`{name}` is a function"), format_args!("write `{form}`"));
        }
        let is_fact = town.events.iter().any(|event| event.name == name)
            || self.lexicon.book.verbs.iter().any(|verb| verb.name == name);
        if is_fact || town.roster.find(name).is_ok() {
            return ast.refuse(
                format_args!("unknown name `{name}`"),
                format_args!("put the name of a person or a fact in quotes: '{name}'"),
            );
        }
        let at_hand = WORDS.iter().filter(|word| self.site.scene.has(word.1)).map(|word| word.0);
        let traits =
            town.roster.trait_names().into_iter().filter(|&name| !self.lexicon.names.contains_key(name));
        let declared = self.lexicon.names.keys().map(String::as_str).chain(traits);
        ast.blame(Problem::unknown("name", name, declared.chain(at_hand).chain(FUNCTIONS.map(name_of))))
    }

    fn word(&mut self, word: Word, scene: Scene) -> Value {
        self.reads.them |= scene == Scene::THEM;
        self.reads.history |= scene == Scene::EXCHANGE;
        self.reads.subject |= matches!(word, Word::Person(Role::Subject));
        self.reads.harm |= matches!(word, Word::Number(Given::Harm | Given::Blame));
        match word {
            Word::Constant(truth) => Value::Truth(Expr::Number(truth.into())),
            Word::Person(Role::Them) => Value::Person(self.them),
            Word::Person(role) => Value::Person(Who::Role(role)),
            Word::Number(number) if scene == Scene::EXCHANGE && self.site.is_fresh => {
                Value::Number(Expr::Number(if number == Given::Lull { Expr::LIMIT } else { 0.0 }))
            }
            Word::Number(number) => Value::Number(given(number)),
            Word::Truth(truth) => Value::Truth(given(truth)),
            Word::Usual if self.site.scene.has(Scene::BELIEVING) => Value::Truth(given(Given::Usual)),
            Word::Usual => Value::Number(given(Given::Usual)),
            Word::Seen => Value::Truth(not(given(Given::Hops))),
            Word::Time => Value::Number(Expr::Time),
            Word::Hour => Value::Number(Expr::Hour),
            Word::Light => Value::Number(Expr::Light),
            Word::Climate(of) => Value::Number(Expr::ByPlace(
                self.site.town.atlas().places.iter().map(|place| place.climate[of]).collect(),
            )),
            Word::Fact => Value::Fact,
            Word::Outcome => label("outcome", given(Given::Verdict), Verdict::NAMED.map(|verdict| verdict.1)),
            Word::Place => label("place", given(Given::Place), self.site.town.society.places.hangout_names()),
            Word::Thing => {
                label("thing", Expr::Chosen, self.lexicon.book.items.iter().map(|item| &item.name))
            }
        }
    }

    /// A rule sees all of its own NPC, and of others only what shows or has been said.
    fn field(&mut self, who: &Ast<'_>, field: &Ast<'_>) -> Result<Value, Problem> {
        let (town, name, is_them) =
            (self.site.town, field.word().unwrap_or_default(), who.word() == Some("them"));
        let (person, visible) = (self.person(who)?, town.society.visible.find(name));
        let is_group = town.file.reputation.groups.as_deref() == Some(name);
        let revealed = self.site.revealed.iter().position(|revealed| revealed == name).filter(|_| is_them);
        Ok(match (person, visible, revealed) {
            (Who::Role(Role::Me), ..) if !is_them => self.own(name, field)?,
            (Who::Role(Role::Them), _, Some(at)) => {
                let slot = Expr::Slot(Given::Revealed as u16 + at as u16);
                match self.lexicon.names.get(name) {
                    Some(Meaning::Trait(_, source)) => of_trait(name, slot, source.clone()),
                    _ => Value::Number(slot),
                }
            }
            (Who::Role(Role::Them), Some((digit, values)), _) => label(name, Expr::Shown(digit), values),
            (Who::Role(role @ (Role::Subject | Role::Object)), Some((_, values)), _) if is_group => {
                label(name, Expr::Group(role), values)
            }
            // A goal is read toward others too, whose looks are not before it.
            (_, Some((_, values)), _) if is_them => label(name, Expr::Number(0.0), values),
            _ => return Err(self.unseen(name, is_them, field)),
        })
    }

    fn unseen(&mut self, name: &str, is_them: bool, field: &Ast<'_>) -> Problem {
        let help = match self.lexicon.meaning(name, self.site.town) {
            Ok(Some(Meaning::Bond(_))) => format!("write `{name}(them, me)` for what it believes of that"),
            Ok(Some(Meaning::Trait(_, TraitSource::Label(_)))) if is_them => {
                format!("make it visible, in [traits.{name}]")
            }
            Ok(Some(_)) if is_them => {
                "an exchange can list it in `reveals`, for its `response` and its effects to read".into()
            }
            Ok(Some(_)) => "it sees the looks of `them`, and the group of a `subject` or an `object`".into(),
            Ok(None) | Err(_) => return self.unknown(name, field),
        };
        field.refuse(format_args!("an NPC does not know another's `{name}`"), help)
    }
}

fn of_trait(name: &str, value: Expr, source: TraitSource) -> Value {
    match source {
        TraitSource::Number => Value::Number(value),
        TraitSource::Truth => Value::Truth(value),
        TraitSource::Label(values) => Value::Label(name.to_owned(), value, values),
    }
}

fn no_group(who: Who, ast: &Ast<'_>) -> Result<Who, Problem> {
    match who {
        Who::Named(party) if party.who.is_none() => {
            Err(ast.refuse("this is a group, and a person is needed", "name one person"))
        }
        _ => Ok(who),
    }
}

fn mismatch(ast: &Ast<'_>, found: &Value, needed: &str) -> Problem {
    let help = match found {
        Value::Number(_) if needed != "a person" => "compare it with something, as in `> 20`",
        Value::Person(_) => "ask something about them, as in `friendship(them) > 20` or `them == 'Ann'`",
        Value::Label(..) | Value::Fact if needed != "a person" => {
            "compare it with a name in quotes, using `==`"
        }
        Value::Text(_) => "take the quotes off a number or a declared name",
        _ => "write `them`, `me` or another part, or a name in quotes",
    };
    ast.refuse(format_args!("this is {}, and {needed} is needed", found.kind()), help)
}
