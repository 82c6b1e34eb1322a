//! The steps of a plan.

use townsfolk_agents::rulebook::{Doing, Effects, Expr, Step, Whither};

use super::Meaning;
use super::calls::check_arguments;
use super::statements::{call_of, guarded};
use super::syntax::{Ast, Node, parse_statement};
use super::values::Compiler;
use super::words::{ACTIONS, STEPS, name_of};
use crate::Problem;

impl Compiler<'_> {
    pub fn step(&mut self, text: &str) -> Result<Step, Problem> {
        let (left, assigned) = parse_statement(text)?;
        let (what, when) = guarded(&left);
        let (callee, arguments) = call_of(what);
        let (name, words) = (callee.word().unwrap_or_default(), text.to_owned());
        if assigned.is_some() || ACTIONS.map(name_of).contains(&name) || name == "false" {
            let mut statements = Vec::from_iter(self.statement(text)?);
            let when = statements
                .first_mut()
                .map(|own| std::mem::replace(&mut own.when, Expr::Number(1.0)))
                .unwrap_or_default();
            return Ok(Step {
                text: words,
                when,
                doing: Doing::Effect(Effects { statements, ..Effects::default() }),
            });
        }
        let unknown =
            || callee.blame(Problem::unknown("step", name, STEPS.into_iter().chain(ACTIONS).map(name_of)));
        check_arguments(
            STEPS.into_iter().find(|&form| name_of(form) == name).ok_or_else(unknown)?,
            arguments,
            what,
        )?;
        let when = when.map_or(Ok(Expr::Number(1.0)), |when| self.truth(when))?;
        Ok(Step { text: words, when, doing: self.doing(name, arguments)? })
    }

    fn doing(&mut self, name: &str, arguments: &[Ast<'_>]) -> Result<Doing, Problem> {
        let [first, rest @ ..] = arguments else {
            return Ok(match name {
                "repeat" => Doing::Repeat,
                "stop" => Doing::Stop,
                _ => Doing::Hide(name == "hide"),
            });
        };
        let (town, word) = (self.site.town, first.word().unwrap_or_default());
        let places = || town.ground.places_called(word).map_err(|problem| first.blame(problem));
        if (name == "tell" || (name == "go" && matches!(first.node, Node::Name("scene"))))
            && !self.site.scene.has(super::Scene::FACT)
        {
            return Err(first.refuse("this step needs a fact", "give the goal an `on`"));
        }
        Ok(match name {
            "go" => Doing::Go(match first.node {
                Node::Name("home") => Whither::Home,
                Node::Name("work") => Whither::Work,
                Node::Name("scene") => Whither::Scene,
                _ => Whither::Nearest(places()?),
            }),
            "travel" => Doing::Go(Whither::Abroad(places()?)),
            "flee" => Doing::Flee(self.number(first)?),
            "wait" => Doing::Wait(self.number(first)?),
            "linger" => Doing::Linger(self.number(first)?),
            "roam" => Doing::Roam(self.number(first)?),
            "visit" => Doing::Use(self.lexicon.objects_called(word).map_err(|problem| first.blame(problem))?),
            "satisfy" => {
                self.value(first)?;
                let is_status = matches!(self.lexicon.names.get(word), Some(Meaning::Status(_)));
                let offers = (0..).zip(&self.lexicon.objects).filter_map(|(number, &entry)| {
                    Some((number, town.file.object[entry].satisfies.get(word)?.0 as f32))
                });
                let offers: Vec<_> = offers.filter(|offer| is_status && offer.1 > 0.0).collect();
                if offers.is_empty() {
                    let help = format!("give an [[object]] `satisfies = {{ {word} = 50 }}`");
                    return Err(first.refuse(format_args!("no object satisfies `{word}`"), help));
                }
                Doing::Use(offers)
            }
            "seek" => Doing::Seek([self.truth(first)?, self.number(&rest[0])?].into()),
            "seek_guardian" => Doing::SeekGuardian(self.number(first)?),
            "chase" => Doing::Chase(self.person(first)?, self.number(&rest[0])?),
            "tell" => Doing::Tell(self.person(first)?),
            "expect" => {
                let deed = self
                    .lexicon
                    .deed(rest[1].word().unwrap_or_default())
                    .map_err(|problem| rest[1].blame(problem))?;
                Doing::Expect(self.person(first)?, self.number(&rest[0])?, deed)
            }
            _ => {
                let actions = &town.file.action;
                let unknown =
                    || first.blame(Problem::unknown("action", word, actions.keys().map(String::as_str)));
                let (number, _, keys) = actions.get_full(word).ok_or_else(unknown)?;
                if rest.is_empty()
                    && !(keys.against.0.is_empty()
                        && keys.success.target.0.is_empty()
                        && keys.fatal.is_none())
                {
                    return Err(first.refuse(
                        format_args!("`{word}` is done to someone"),
                        format_args!("say whom, as in `do('{word}', them)`"),
                    ));
                }
                Doing::Do(number as u16, rest.first().map(|target| self.person(target)).transpose()?)
            }
        })
    }
}
