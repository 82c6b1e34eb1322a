//! Effects: assignments and actions.

use townsfolk_agents::Meter;
use townsfolk_agents::rulebook::{Action, Bond, Expr, Role, Sort, Statement, Target, Who};

use super::Meaning;
use super::algebra::{plus, times};
use super::calls::check_arguments;
use super::syntax::{Ast, Node, parse_statement};
use super::values::Compiler;
use super::words::{ACTIONS, name_of};
use crate::Problem;
use crate::keys::conduct::StateKey;

/// The start of the name of a counter of `tally`, which keeps it apart from the program's own.
const TALLY: &str = "rules.";

/// Parts what is done from a closing `if` that has no `else`.
pub(super) fn guarded<'a, 'b>(ast: &'b Ast<'a>) -> (&'b Ast<'a>, Option<&'b Ast<'a>>) {
    match &ast.node {
        Node::If(what, when, None) => (what, Some(when)),
        _ => (ast, None),
    }
}

/// What is called, and with what. A bare name is called with nothing.
pub(super) fn call_of<'a, 'b>(ast: &'b Ast<'a>) -> (&'b Ast<'a>, &'b [Ast<'a>]) {
    if let Node::Call(callee, arguments) = &ast.node { (callee, arguments) } else { (ast, &[]) }
}

impl Compiler<'_> {
    /// `false` is no effect, so that one from an included file can be switched off.
    pub fn statement(&mut self, text: &str) -> Result<Option<Statement>, Problem> {
        let (left, assigned) = parse_statement(text)?;
        let (what, when) = guarded(assigned.as_ref().map_or(&left, |(_, value)| value));
        let (action, value) = match &assigned {
            Some((sign, _)) => self.assignment(&left, sign, what)?,
            None if matches!(left.node, Node::Name("false")) => return Ok(None),
            None => self.action(what)?,
        };
        let when = when.map_or(Ok(Expr::Number(1.0)), |when| self.truth(when))?;
        Ok(Some(Statement { when, action, value }))
    }

    fn assignment(&mut self, left: &Ast<'_>, sign: &str, value: &Ast<'_>) -> Result<(Action, Expr), Problem> {
        let target = self.target(left)?;
        if let Target::Bond(bond, _) = target
            && matches!(
                self.lexicon.book.bonds[usize::from(bond)].sort,
                Sort::Flag | Sort::Relationship { .. }
            )
        {
            if sign != "=" {
                return Err(left
                    .refuse("this is true or false, and cannot be added to", "write `= true` or `= false`"));
            }
            return Ok((Action::Set(target), self.truth(value)?));
        }
        let value = times(self.number(value)?, if sign == "-=" { -1.0 } else { 1.0 });
        Ok(match target {
            _ if sign == "=" => (Action::Set(target), value),
            Target::Goal(bond, toward) => (Action::Set(target), plus(self.goal(bond, toward, left)?, value)),
            _ => (Action::Add(target), value),
        })
    }

    fn target(&mut self, ast: &Ast<'_>) -> Result<Target, Problem> {
        // Reading it finds any unknown name or wrong argument.
        self.value(ast)?;
        let (name, arguments) = match &ast.node {
            Node::Call(name, arguments) => (name.word(), &arguments[..]),
            Node::Field(who, name) if who.word() == Some("me") => (name.word(), &[][..]),
            Node::Name(name) => (Some(*name), &[][..]),
            _ => (None, &[][..]),
        };
        let name = name.unwrap_or_default();
        match (self.lexicon.names.get(name).cloned(), name) {
            (Some(Meaning::Status(status)), _) => Ok(Target::Status(status)),
            (Some(Meaning::Bond(bond)), _) => {
                let ends = self.ends(name, arguments, ast)?;
                if ends.contains(&Who::Role(Role::Me)) && self.lexicon.book.bonds[usize::from(bond)].sort.is_relationship() {
                    let help = format!("an exchange begins one with `starts = \"{name}\"`, and `end({name}, them)` ends it");
                    return Err(ast.refuse("both sides must agree to a relationship", help));
                }
                self.lexicon.moves_ties |= bond == Bond::FRIENDSHIP && ends[0] == Who::Role(Role::Me);
                Ok(Target::Bond(bond, ends))
            }
            (_, "goal") => Ok(Target::Goal(self.bond_named("network", &arguments[0], Sort::is_network)?, self.person(&arguments[1])?)),
            (_, "like") => Ok(Target::Repute(self.party(&arguments[0])?, Meter::Like)),
            (_, "hate") => Ok(Target::Repute(self.party(&arguments[0])?, Meter::Hate)),
            (Some(Meaning::Item(_)), _) => {
                Err(ast.refuse("items are accounted for, and cannot be set", format_args!("write `give(1, {name}, them)`, `use(1, {name})` or `make(1, {name})`")))
            }
            _ => Err(ast.refuse(
                "an effect cannot change this",
                "it can change the NPC's own statuses, networks, goals, beliefs, `like` and `hate`; declare more in [status.NAME]",
            )),
        }
    }

    fn count(&mut self, ast: &Ast<'_>) -> Result<Expr, Problem> {
        match self.number(ast)? {
            Expr::Number(count) if count < 0.0 || count.fract() != 0.0 => Err(ast.refuse(
                "items come in whole numbers from 0",
                "for an amount that is not whole, declare a status",
            )),
            count => Ok(count),
        }
    }

    fn action(&mut self, ast: &Ast<'_>) -> Result<(Action, Expr), Problem> {
        let (callee, arguments) = call_of(ast);
        let name = callee.word().unwrap_or_default();
        let Some(form) = ACTIONS.into_iter().find(|&form| name_of(form) == name) else {
            let help = match crate::problem::nearest(name, ACTIONS.map(name_of)) {
                Some(action) if !arguments.is_empty() => format!("did you mean `{action}`?"),
                _ => format!(
                    "change something with `=`, `+=` or `-=`, or use one of: {}",
                    ACTIONS.map(name_of).join(", ")
                ),
            };
            return Err(ast.refuse("this does nothing", help));
        };
        check_arguments(form, arguments, ast)?;
        let nothing = Expr::Number(0.0);
        let Some(first) = arguments.first() else { return Ok((Action::Die, nothing)) };
        Ok(match name {
            "give" => {
                (Action::Give(self.thing(&arguments[1])?, self.person(&arguments[2])?), self.count(first)?)
            }
            "use" => (Action::Use(self.thing(&arguments[1])?), self.count(first)?),
            "make" => (Action::Make(self.thing(&arguments[1])?), self.count(first)?),
            "end" => (
                Action::End(
                    self.bond_named("relationship", first, Sort::is_relationship)?,
                    self.person(&arguments[1])?,
                ),
                nothing,
            ),
            "faint" => (Action::Faint, self.number(first)?),
            "pursue" => {
                let (goals, word) = (&self.site.town.file.goal, first.word().unwrap_or_default());
                let unknown =
                    || first.blame(Problem::unknown("goal", word, goals.keys().map(String::as_str)));
                let (number, _, keys) = goals.get_full(word).ok_or_else(unknown)?;
                let is_raised = keys.on.is_some() || keys.players.is_some();
                if !is_raised && keys.state.is_none_or(|state| state == StateKey::Workaday) {
                    return Err(first.refuse(
                        "a workaday goal cannot be raised",
                        "give it state = \"unforeseen\", or \"future\" for one that lasts",
                    ));
                }
                (Action::Pursue(number as u16), nothing)
            }
            "rest" => (Action::Rest, self.number(first)?),
            _ => match first.word() {
                Some(counter) => (Action::Tally(format!("{TALLY}{counter}")), nothing),
                None => return Err(first.refuse("this is no name", "name the counter in quotes")),
            },
        })
    }
}
