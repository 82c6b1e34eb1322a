//! Rules about a whole world, whose names are the columns of its series. They count in 64 bits, since a
//! world's counts pass the 16 million that an NPC's own numbers hold exactly.

use townsfolk_agents::counted;

use super::syntax::{Ast, Node, parse};
use super::{Lexicon, Meaning};
use crate::problem::slip_for;
use crate::{NamedEvent, Problem, Readings};

const FUNCTIONS: [&str; 7] = ["reached", "present", "alive", "counted", "min", "max", "abs"];

type Evaluate = dyn Fn(&Readings) -> f64 + Send + Sync;

/// A compiled formula. It gives NaN where a figure is missing, and no comparison with that holds.
pub(crate) struct Formula {
    evaluate: Box<Evaluate>,
    is_truth: bool,
}

/// What a formula can name.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a> {
    /// The formula at hand.
    pub text: &'a str,
    pub series: &'a [String],
    pub events: &'a [NamedEvent],
    pub lexicon: &'a Lexicon,
}

fn number(evaluate: impl Fn(&Readings) -> f64 + Send + Sync + 'static) -> Formula {
    Formula { evaluate: Box::new(evaluate), is_truth: false }
}

fn dotted(ast: &Ast<'_>) -> Option<String> {
    match &ast.node {
        Node::Field(of, field) => Some(format!("{}.{}", dotted(of)?, field.word()?)),
        _ => ast.word().map(str::to_owned),
    }
}

fn joined(sign: &str, left: Formula, right: Formula) -> Formula {
    let (apply, is_truth): (fn(f64, f64) -> f64, bool) = match sign {
        "+" => (|a, b| a + b, false),
        "-" => (|a, b| a - b, false),
        "*" => (|a, b| a * b, false),
        "/" => (|a, b| if b == 0.0 { f64::NAN } else { a / b }, false),
        "min" => (|a, b| if a.is_nan() || a < b { a } else { b }, false),
        "max" => (|a, b| if a.is_nan() || a > b { a } else { b }, false),
        "or" => (f64::max, true),
        "and" => (f64::min, true),
        "==" => (|a, b| (a == b).into(), true),
        "!=" => (|a, b| ((a - b).abs() > 0.0).into(), true),
        "<" => (|a, b| (a < b).into(), true),
        "<=" => (|a, b| (a <= b).into(), true),
        ">" => (|a, b| (a > b).into(), true),
        _ => (|a, b| (a >= b).into(), true),
    };
    Formula { is_truth, ..number(move |now| apply(left.of(now), right.of(now))) }
}

impl Formula {
    pub fn of(&self, readings: &Readings) -> f64 {
        (self.evaluate)(readings)
    }
}

impl Terms<'_> {
    pub fn value(&self, text: &str) -> Result<Formula, Problem> {
        Terms { text, ..*self }.compile(&parse(text)?)
    }

    pub fn condition(&self, text: &str) -> Result<Formula, Problem> {
        Terms { text, ..*self }.truth(&parse(text)?)
    }

    fn truth(&self, ast: &Ast<'_>) -> Result<Formula, Problem> {
        let refusal =
            || ast.refuse("this is a number, where true or false is needed", "compare it, as in `... > 0`");
        Some(self.compile(ast)?).filter(|formula| formula.is_truth).ok_or_else(refusal)
    }

    fn compile(&self, ast: &Ast<'_>) -> Result<Formula, Problem> {
        Ok(match &ast.node {
            Node::Number(value) => self.text[ast.span.clone()]
                .parse()
                .map_or(constant(*value, false), |exact| number(move |_| exact)),
            Node::Name(_) | Node::Text(_) | Node::Field(..) => {
                self.named(&dotted(ast).unwrap_or_default(), ast)?
            }
            Node::Call(name, arguments) => self.call(name, arguments)?,
            Node::Unary("not", inner) => joined("==", self.truth(inner)?, constant(0.0, false)),
            Node::Unary(sign, inner) => joined(sign, constant(0.0, false), self.compile(inner)?),
            Node::Chain(first, rest) => {
                let is_logic = rest.iter().any(|(sign, _)| ["and", "or"].contains(sign));
                let side = |ast| if is_logic { self.truth(ast) } else { self.compile(ast) };
                rest.iter().try_fold(side(first)?, |left, (sign, right)| {
                    side(right).map(|right| joined(sign, left, right))
                })?
            }
            Node::If(value, condition, otherwise) => {
                let otherwise =
                    otherwise.as_ref().map_or(Ok(constant(0.0, true)), |ast| self.compile(ast))?;
                let (value, condition) = (self.compile(value)?, self.truth(condition)?);
                let is_truth = value.is_truth && otherwise.is_truth;
                let choose = move |now: &Readings| {
                    if condition.of(now) != 0.0 { value.of(now) } else { otherwise.of(now) }
                };
                Formula { is_truth, ..number(choose) }
            }
        })
    }

    fn named(&self, name: &str, ast: &Ast<'_>) -> Result<Formula, Problem> {
        match (name, self.series.iter().position(|known| known == name), self.lexicon.names.get(name)) {
            (_, Some(at), _) => Ok(number(move |now| now.values[at])),
            ("time", ..) => Ok(number(|now| now.seconds)),
            ("npcs", ..) => Ok(number(|now| now.npcs.into())),
            ("true" | "false", ..) => Ok(constant((name == "true").into(), true)),
            (.., Some(&Meaning::Parameter { value, is_truth })) => Ok(constant(value, is_truth)),
            (.., Some(_)) => Err(ast.refuse(
                format_args!("each NPC has its own `{name}`, and this is about the whole world"),
                format_args!("name a measure of it, such as [measure.mean_{name}] with mean = \"{name}\""),
            )),
            _ => {
                let known = self.series.iter().rev().map(String::as_str).chain(["time", "npcs"]);
                Err(ast.blame(Problem::unknown("figure of the series,", name, known)))
            }
        }
    }

    fn call(&self, function: &Ast<'_>, arguments: &[Ast<'_>]) -> Result<Formula, Problem> {
        let name = function.word().unwrap_or_default();
        let word = |ast: &Ast<'_>| {
            dotted(ast).ok_or_else(|| ast.refuse("a name is needed here", "write it in quotes"))
        };
        match (name, arguments) {
            ("min" | "max", [one, other]) => Ok(joined(name, self.compile(one)?, self.compile(other)?)),
            ("abs", [one]) => self.compile(one).map(|inner| number(move |now| inner.of(now).abs())),
            ("counted", [one]) => {
                // Any agent can count under any name, so only a slip for one of our own can be caught.
                let (counter, own) = (word(one)?, counted::SOCIAL.into_iter().chain(counted::CAPS));
                let own: Vec<&str> = own
                    .chain(self.series.iter().map(String::as_str).filter(|name| name.contains('.')))
                    .collect();
                match slip_for(&counter, own.iter().copied()).filter(|_| !own.contains(&counter.as_str())) {
                    Some(meant) => Err(one.refuse(
                        format_args!("nothing counts `{counter}`"),
                        format_args!("did you mean `{meant}`?"),
                    )),
                    None => Ok(number(move |now| now.tally.get(&counter) as f64)),
                }
            }
            ("reached" | "present" | "alive", [one]) => match word(one)? {
                event if self.events.iter().any(|known| known.name == event) => {
                    self.named(&format!("facts.{event}.{name}"), one)
                }
                event => Err(one.blame(Problem::unknown(
                    "event",
                    &event,
                    self.events.iter().map(|known| known.name.as_str()),
                ))),
            },
            ("min" | "max", _) => {
                Err(function.refuse(format_args!("`{name}` takes two values"), "write both"))
            }
            _ if FUNCTIONS.contains(&name) => {
                Err(function.refuse(format_args!("`{name}` takes one value"), "write one"))
            }
            _ => Err(function.blame(Problem::unknown("function of the whole world,", name, FUNCTIONS))),
        }
    }
}

/// The number as it was written, and not the nearest that 32 bits hold.
fn constant(value: f32, is_truth: bool) -> Formula {
    let value: f64 = value.to_string().parse().unwrap_or(value.into());
    Formula { is_truth, ..number(move |_| value) }
}
