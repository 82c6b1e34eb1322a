//! The rule language: from a designer's text to the checked expressions that NPCs evaluate.

mod algebra;
mod calls;
mod formula;
mod lexicon;
mod statements;
mod steps;
mod syntax;
mod tokens;
mod values;
mod words;

use indexmap::IndexMap;
use townsfolk_agents::rulebook::{Among, Effects, Expr, Op, Role, Rule, Step};

pub(crate) use self::algebra::plus;
pub(crate) use self::formula::{Formula, Terms};
pub(crate) use self::lexicon::{Lexicon, Meaning, TraitSource, Values};
use self::values::Compiler;
pub(crate) use self::words::Scene;
use crate::Town;
use crate::document::{Fault, KeyPath};
use crate::keys::rules::{Clause, Clauses, Texts};
use crate::keys::values::Amount;

/// The most terms, conditions or effects under one key.
const MOST_CLAUSES: usize = 255;

/// Where a rule stands, which says what it may speak of.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub town: &'a Town,
    pub scene: Scene,
    /// The names of what the other side has revealed.
    pub revealed: &'a [String],
    /// Whether it is compiled for an NPC none of whose last few exchanges was of the kind at hand.
    pub is_fresh: bool,
}

impl<'a> Site<'a> {
    pub fn new(town: &'a Town, scene: Scene) -> Self {
        Self { town, scene, revealed: &[], is_fresh: false }
    }
}

impl Lexicon {
    /// Compiles each clause with `compile`, and gives it with the designer's words for it.
    fn each<T>(
        &mut self,
        clauses: &Clauses,
        path: &KeyPath,
        site: Site<'_>,
        compile: impl Fn(&mut Compiler<'_>, &str) -> Result<T, crate::Problem>,
    ) -> Result<(Vec<(String, T)>, townsfolk_agents::rulebook::Reads), Fault> {
        if clauses.0.len() > MOST_CLAUSES {
            return Err(path.refuse(format_args!("there are over {MOST_CLAUSES} rules here"), "remove some"));
        }
        let (mut compiler, mut parts) = (Compiler::new(self, site), Vec::new());
        for clause in &clauses.0 {
            let path = clause.step.as_ref().map_or(path.clone(), |step| path.join(step));
            compiler.salt(&path);
            let compiled = compile(&mut compiler, &clause.text).map_err(|problem| path.blame(problem))?;
            parts.push((clause.words.clone(), compiled));
        }
        Ok((parts, compiler.reads))
    }

    /// Terms that are added up.
    pub fn score(&mut self, clauses: &Clauses, path: &KeyPath, site: Site<'_>) -> Result<Rule, Fault> {
        let (parts, reads) =
            self.each(clauses, path, site, |compiler, text| compiler.number(&syntax::parse(text)?))?;
        let whole = parts.iter().fold(Expr::Number(0.0), |sum, part| algebra::plus(sum, part.1.clone()));
        Ok(Rule { whole, parts, reads })
    }

    /// Checks the rule for a network's goal, which is compiled anew wherever that goal is named.
    pub fn goal_rule(&mut self, clauses: &Clauses, path: &KeyPath, town: &Town) -> Result<(), Fault> {
        let check = |compiler: &mut Compiler<'_>, text: &str| {
            compiler.is_in_goal = true;
            compiler.number(&syntax::parse(text)?)
        };
        if clauses.0.iter().map(|clause| clause.text.len()).sum::<usize>() > tokens::LONGEST {
            return Err(
                path.refuse(format_args!("this goal is over {} bytes long", tokens::LONGEST), "shorten it")
            );
        }
        self.each(clauses, path, Site::new(town, Scene::THEM), check).map(drop)
    }

    /// Conditions that must all hold.
    pub fn condition(&mut self, clauses: &Clauses, path: &KeyPath, site: Site<'_>) -> Result<Rule, Fault> {
        let (parts, reads) =
            self.each(clauses, path, site, |compiler, text| compiler.truth(&syntax::parse(text)?))?;
        let all = parts
            .iter()
            .rev()
            .map(|part| part.1.clone())
            .reduce(|rest, one| algebra::binary(Op::And, one, rest));
        Ok(Rule { whole: all.unwrap_or(Expr::Number(1.0)), parts, reads })
    }

    /// A list of effects.
    pub fn effects(&mut self, clauses: &Clauses, path: &KeyPath, site: Site<'_>) -> Result<Effects, Fault> {
        let (parts, reads) = self.each(clauses, path, site, |compiler, text| compiler.statement(text))?;
        Ok(Effects { statements: parts.into_iter().filter_map(|part| part.1).collect(), reads })
    }

    /// The inner product of weights with the NPC's own values of their names.
    pub fn product(
        &mut self,
        weights: &IndexMap<String, Amount>,
        path: &KeyPath,
        site: Site<'_>,
    ) -> Result<Rule, Fault> {
        let term = |(name, weight): (&String, &Amount)| Clause {
            step: Some(name.clone()),
            words: name.clone(),
            text: format!("{} * {name}", weight.0),
        };
        let unplaced = |fault: Fault| Fault { at_key: true, problem: fault.problem.whole(), ..fault };
        self.score(&Clauses(weights.iter().map(term).collect()), path, site).map_err(unplaced)
    }

    /// The steps of a plan.
    pub fn steps(&mut self, texts: &Texts, path: &KeyPath, site: Site<'_>) -> Result<Vec<Step>, Fault> {
        let clause = |(at, text): (usize, &String)| Clause {
            step: Some(at.to_string()),
            words: String::new(),
            text: text.clone(),
        };
        let (steps, _) = self.each(
            &Clauses(texts.0.iter().enumerate().map(clause).collect()),
            path,
            site,
            |compiler, text| compiler.step(text),
        )?;
        Ok(steps.into_iter().map(|step| step.1).collect())
    }

    /// Whom an NPC must go through to find all for whom a condition on the third party holds.
    pub fn thirds(&self, condition: &Rule) -> Among {
        algebra::among(&condition.whole, Role::Third, &self.book)
    }
}
