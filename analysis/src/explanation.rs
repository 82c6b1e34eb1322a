//! An NPC's reasons for a choice, in words.

use std::fmt::Write;

use townsfolk_agents::{Reasoning, Story, Word};
use townsfolk_runtime::Row;
use townsfolk_scenario::Town;

use crate::chronicle::{printable, time};

/// A term under this would be shown as 0.
const SLIGHT: f32 = 0.005;

fn words(words: &[Word], town: &Town) -> String {
    let word = |word: &Word| match word {
        Word::Text(text) => text.clone(),
        Word::Person(person) => town.roster.name(*person).to_string(),
        Word::Story(story @ Story::Topic(_)) => town.story_text(story).into_owned(),
        Word::Story(story) => format!("\"{}\"", town.story_text(story)),
        Word::Place(place) => town.place_name(*place),
    };
    printable(&words.iter().map(word).collect::<String>())
}

/// A choice with its options from the best to the worst, each with its terms. The one taken has an arrow.
pub fn explanation(Row { tick, agent, value: reasoning }: &Row<Reasoning>, town: &Town) -> String {
    let (when, who) = (time(*tick, town), town.roster.name(*agent));
    let mut text = format!("{when:>8}  {who} decides {}\n", words(&reasoning.question, town));
    let mut options: Vec<_> = reasoning.options.iter().collect();
    let rank = |score: &Result<f32, String>| *score.as_ref().unwrap_or(&f32::MIN);
    options.sort_by(|a, b| rank(&b.score).total_cmp(&rank(&a.score)));
    for option in options {
        let (mark, what) = (if option.is_chosen { '→' } else { ' ' }, words(&option.what, town));
        // Writing to a string cannot fail.
        let _ = match &option.score {
            Ok(score) => writeln!(text, "        {mark} {score:>8.2}  {what}"),
            Err(reason) => writeln!(text, "          {:>8}  {what}: {}", "barred", printable(reason)),
        };
        for (reason, value) in option.terms.iter().filter(|term| term.1.abs() >= SLIGHT) {
            let _ = writeln!(text, "                    {value:>+8.2}  {}", printable(reason));
        }
    }
    text + "\n"
}
