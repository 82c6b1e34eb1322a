//! A choice that a scenario's rule may take over.

use super::{Cx, Npc};
use crate::rulebook::{Given, Rule, Scope};

/// Where the terms of a score go, if anyone wants them.
pub(super) type Terms = Option<Vec<(String, f32)>>;

/// Scores the options of one choice.
pub(super) struct Ruling<'a>(Option<(&'a Rule, Scope<'a>)>);

impl Npc {
    #[inline]
    pub(super) fn ruling<'a>(&'a self, rule: &'a Option<Rule>, cx: &Cx<'a>) -> Ruling<'a> {
        Ruling::new(rule, || self.view(cx))
    }
}

impl<'a> Ruling<'a> {
    #[inline]
    pub fn new(rule: &'a Option<Rule>, scope: impl FnOnce() -> Option<Scope<'a>>) -> Self {
        Self(rule.as_ref().and_then(|rule| Some((rule, scope()?))))
    }

    /// The sum of the `usual` terms, or else what the rule gives once it is turned to this option.
    #[inline]
    pub fn weigh(
        &mut self,
        usual: &[(&str, f32)],
        terms: &mut Terms,
        turn: impl FnOnce(&Rule, &mut Scope<'_>),
    ) -> f32 {
        let sum = usual.iter().map(|term| term.1).sum();
        let Some((rule, scope)) = &mut self.0 else {
            let named =
                usual.iter().filter(|term| term.1 != 0.0).map(|&(words, value)| (words.to_owned(), value));
            if let Some(terms) = terms {
                terms.extend(named);
            }
            return sum;
        };
        turn(rule, scope);
        scope.give(Given::Usual, sum);
        terms.iter_mut().for_each(|terms| *terms = scope.terms(rule));
        scope.score(rule)
    }
}
