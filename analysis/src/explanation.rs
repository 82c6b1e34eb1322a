//! An NPC's reasons for a choice, and for a change in a tie, in words.

use std::fmt::Write;

use townsfolk_agents::{Occasion, Reasoning, Shift, Story, Word};
use townsfolk_runtime::Row;
use townsfolk_scenario::Town;

use crate::words::{printable, time};

/// A term under this would be shown as 0.
const SLIGHT: f32 = 0.005;

/// A phrase with its names and texts found.
pub fn phrase(words: &[Word], town: &Town) -> String {
    let word = |word: &Word| match word {
        Word::Text(text) => text.clone(),
        Word::Person(person) => town.roster.name(*person).to_string(),
        Word::Story(story @ Story::Topic(_)) => town.story_text(story).into_owned(),
        Word::Story(story) => format!("\"{}\"", town.story_text(story)),
        Word::Name(story) => town.story_name(story).into_owned(),
        Word::Place(place) => town.place_name(*place),
    };
    printable(&words.iter().map(word).collect::<String>())
}

/// A choice with its options from the best to the worst, each with its terms. The one taken has an arrow.
pub fn explanation(Row { tick, agent, value: reasoning }: &Row<Reasoning>, town: &Town) -> String {
    let (when, who) = (time(*tick, town), town.roster.name(*agent));
    let mut text = format!("{when:>8}  {who} decides {}\n", phrase(&reasoning.question, town));
    let mut options: Vec<_> = reasoning.options.iter().collect();
    let rank = |score: &Result<f32, String>| *score.as_ref().unwrap_or(&f32::MIN);
    options.sort_by(|a, b| rank(&b.score).total_cmp(&rank(&a.score)));
    for option in options {
        let (mark, what) = (if option.is_chosen { '→' } else { ' ' }, phrase(&option.what, town));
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

/// What moved a tie, as a clause.
pub fn occasion(why: &Occasion, town: &Town) -> String {
    printable(&match why {
        Occasion::Start => "the scenario begins so".into(),
        Occasion::Talk => "they talk, and it has no tie to them".into(),
        Occasion::Opinion { topic, agrees } => {
            let about = topic.map(|topic| format!(" about {}", town.story_text(&Story::Topic(topic))));
            format!("they {}{}", if *agrees { "agree" } else { "disagree" }, about.unwrap_or_default())
        }
        Occasion::Mention { speaker, is_introduction: true } => {
            format!("{} introduces them", town.roster.name(*speaker))
        }
        Occasion::Mention { speaker, .. } => format!("{} speaks of them", town.roster.name(*speaker)),
        Occasion::Rudeness => "they speak rudely".into(),
        Occasion::Bidding => "the game says so".into(),
        Occasion::Exchange(story) => town.story_text(story).into_owned(),
        Occasion::News(story) => format!("it learns: \"{}\"", town.story_text(story)),
        Occasion::Action => "an action has that effect".into(),
        Occasion::Trigger => "a trigger fires".into(),
    })
}

/// A change in a tie as a line of a log: its time, its size, the level and rank after it, and its cause.
pub fn shift(Row { tick, value: shift, .. }: &Row<Shift>, town: &Town) -> String {
    let (before, after) = (shift.before.unwrap_or(0.0), shift.after.unwrap_or(0.0));
    let remark = match (shift.after, shift.is_held) {
        (None, _) => " (it has no room for another tie)",
        (_, true) => " (the next rank is full)",
        _ => "",
    };
    let (rank, why) =
        (town.tie_rules().rank(shift.after).name().replace('_', " "), occasion(&shift.why, town));
    format!("{:>8}  {:>+6.1} {after:>6.1}  {rank:<12}  {why}{remark}", time(*tick, town), after - before)
}
