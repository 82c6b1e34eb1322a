//! A run, told to a person.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};
use std::time::Duration;

use townsfolk_agents::Rank;
use townsfolk_scenario::{Span, Town};

use crate::chronicle::{PERIODS, Thread};
use crate::words::{count, figure, printable};
use crate::{Chronicle, Comparison, FactCounts, Friendships, Summary, sentence};

/// The most events in the table, and the most whose stories are told.
const EVENTS: usize = 16;
const STORIES: usize = 3;
/// The most counts on one line.
const NAMED: usize = 7;

/// The parts that are not 0, as in "3 declined, 1 timed out".
fn parts(parts: &[(u64, &str)]) -> String {
    let shown: Vec<String> =
        parts.iter().filter(|part| part.0 > 0).map(|&(n, what)| format!("{} {what}", count(n))).collect();
    shown.join(", ")
}

/// Counts by name, the highest first.
fn named(counts: &BTreeMap<&str, u64>) -> String {
    let mut counts: Vec<(u64, &str)> = counts.iter().map(|(&name, &count)| (count, name)).collect();
    counts.sort_by_key(|&(count, _)| std::cmp::Reverse(count));
    let more = counts.iter().skip(NAMED).filter(|part| part.0 > 0).count();
    counts.truncate(NAMED);
    parts(&counts).replace('_', " ")
        + &if more > 0 { format!(", and {more} other kinds") } else { String::new() }
}

/// Ties by rank, the best first.
fn ranked(ties: &BTreeMap<&str, u64>) -> String {
    let counts: Vec<(u64, &str)> =
        Rank::NAMED.iter().rev().filter_map(|&(_, name)| Some((*ties.get(name)?, name))).collect();
    parts(&counts).replace('_', " ")
}

fn compare(f: &mut Formatter<'_>, Comparison { by, cohorts, friendships, .. }: &Comparison) -> fmt::Result {
    let by = printable(by);
    for (value, cohort) in cohorts.iter().take(EVENTS) {
        writeln!(
            f,
            "  {by} {}: {} NPCs, {} conversations",
            printable(value),
            count(cohort.npcs),
            count(cohort.conversations)
        )?;
        let lines = [("topics", named(&cohort.topics)), ("ties", ranked(&cohort.ties))];
        lines
            .iter()
            .filter(|line| !line.1.is_empty())
            .try_for_each(|(label, text)| writeln!(f, "    {label:8}{text}"))?;
    }
    let Friendships { pairs, befriended, alike, assortativity, communities, modularity, null_modularity } =
        *friendships;
    if pairs > 0 {
        let (pairs, befriended, alike) =
            (count(pairs as u64), 100.0 * befriended, 100.0 * alike.unwrap_or(0.0));
        let assortativity = assortativity.map_or("undefined".into(), |value| format!("{value:.2}"));
        writeln!(
            f,
            "  {pairs} pairs of mutual friends: {befriended:.0}% have one, and {alike:.0}% of pairs share a {by} (assortativity {assortativity})"
        )?;
        writeln!(
            f,
            "  {communities} communities, with a modularity of {modularity:.2}, against {null_modularity:.2} for the same graph rewired"
        )?;
    }
    writeln!(f)
}

fn sparkline(thread: &Thread) -> String {
    const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let most = thread.learnt.iter().copied().max().unwrap_or(0).max(1);
    thread.learnt.iter().map(|&learnt| BARS[(learnt * 8).div_ceil(most) as usize]).collect()
}

impl Chronicle {
    /// The run in a screenful: what was said, how far it went, and the accounts.
    pub fn narrate<'a>(&'a self, summary: &'a Summary, town: &'a Town) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            let simulated = Span(town.clock.time(townsfolk_runtime::Tick(summary.ticks)));
            let stopped = match &summary.stopped {
                Some(condition) => format!(", stopped on `{}`", printable(condition)),
                None => if summary.interrupted { ", stopped early" } else { "" }.into(),
            };
            let (name, npcs, seed) = (printable(&summary.scenario), count(summary.npcs), summary.seed);
            writeln!(f, "{name}: {npcs} NPCs, {simulated} of their time{stopped}, seed {seed}\n")?;
            let mut facts: Vec<(u32, &(String, FactCounts))> =
                town.event_numbers().zip(&summary.facts).collect();
            facts.sort_by_key(|(_, (_, counts))| std::cmp::Reverse(counts.reached));
            self.stories(f, &facts, town)?;
            f.write_str(&self.sample)?;
            f.write_str(&self.feelings)?;
            self.table(f, &facts, summary.npcs)?;
            summary.comparison.as_ref().map_or(Ok(()), |comparison| compare(f, comparison))?;
            self.accounts(f, summary, town)
        })
    }

    fn stories(
        &self,
        f: &mut Formatter<'_>,
        facts: &[(u32, &(String, FactCounts))],
        town: &Town,
    ) -> fmt::Result {
        let threads = facts.iter().filter_map(|(event, _)| self.threads.get(event)).take(STORIES);
        let mut rows: Vec<_> = threads
            .flat_map(|thread| [&thread.first_seen, &thread.first_told, &thread.furthest])
            .flatten()
            .collect();
        rows.sort_by_key(|row| (row.tick, row.agent));
        rows.dedup();
        rows.iter().try_for_each(|row| writeln!(f, "{}", sentence(row, town)))?;
        if rows.is_empty() { Ok(()) } else { writeln!(f) }
    }

    fn table(&self, f: &mut Formatter<'_>, facts: &[(u32, &(String, FactCounts))], npcs: u32) -> fmt::Result {
        let heard = facts.partition_point(|(_, (_, counts))| counts.reached > 0);
        let shown =
            &facts[..if facts.len() - heard > STORIES { heard.max(1) } else { facts.len() }.min(EVENTS)];
        let Some(width) = shown.iter().map(|(_, (name, _))| name.chars().count().clamp(4, 30)).max() else {
            return Ok(());
        };
        writeln!(
            f,
            "  {:width$} {:>16} {:>10} {:>10}   {:PERIODS$}",
            "News", "reached", "still held", "still told", "when it was learnt"
        )?;
        for (event, (name, FactCounts { reached, present, alive })) in shown {
            let share = format!("{:.0}%", 100.0 * *reached as f64 / f64::from(npcs.max(1)));
            let chart = self.threads.get(event).map(sparkline).unwrap_or_default();
            let [reached, present, alive] = [*reached, *present, *alive].map(count);
            writeln!(
                f,
                "  {name:width$.width$} {reached:>11} {share:>4} {present:>10} {alive:>10}   {}",
                chart.trim_end()
            )?;
        }
        if facts.len() > shown.len() {
            let which = if heard <= shown.len() { "reached nobody" } else { "--json lists" };
            writeln!(f, "  and {} more, which {which}", facts.len() - shown.len())?;
        }
        writeln!(f)
    }

    fn accounts(&self, f: &mut Formatter<'_>, summary: &Summary, town: &Town) -> fmt::Result {
        let Summary { conversations: talks, tellings, letters, host, threads, .. } = summary;
        let mut line = |label: &str, text: String| {
            if text.is_empty() { Ok(()) } else { writeln!(f, "  {label:14} {text}") }
        };
        let ends =
            [(talks.completed, "completed"), (talks.declined, "declined"), (talks.timed_out, "timed out")];
        line(
            "Conversations",
            parts(&[&ends[..], &[(talks.interrupted, "interrupted"), (talks.open, "still going")]].concat()),
        )?;
        let learnt =
            [(tellings.new, "new"), (tellings.repeated, "old news"), (tellings.witnessed, "at first hand")];
        line(
            "Tellings",
            parts(
                &[
                    &learnt[..],
                    &[(tellings.secrets, "in confidence"), (tellings.alarms, "ran to a guardian")],
                ]
                .concat(),
            ),
        )?;
        let measures = summary.measures.iter().map(|(name, &value)| format!("{name} {}", figure(value)));
        line("Measures", printable(&measures.collect::<Vec<_>>().join(", ")))?;
        line("Topics", named(&summary.topics))?;
        let exchanges = summary.exchanges.iter().map(|(name, ends)| (name.as_str(), ends.values().sum()));
        line("Exchanges", printable(&named(&exchanges.collect())))?;
        let hearsay = ["overheard", "distortions", "lies", "denials", "corrections", "changed_minds"];
        line(
            "Hearsay",
            named(&hearsay.into_iter().filter_map(|name| Some((name, *summary.social.get(name)?))).collect()),
        )?;
        let pairs = summary.relationships.iter().map(|(name, sides)| (name.as_str(), sides / 2));
        line("Pairs", printable(&named(&pairs.collect())))?;
        line("Ties", ranked(&summary.ties))?;
        line("Caps hit", named(&summary.caps))?;
        let fates = [
            (letters.delivered, "delivered"),
            (letters.undeliverable, "undeliverable"),
            (letters.dropped, "dropped"),
        ];
        line("Letters", parts(&[&fates[..], &[(letters.in_flight, "on their way")]].concat()))?;
        let faults =
            summary.counters.iter().filter_map(|(name, &count)| Some((name.strip_prefix("faults.")?, count)));
        line("Faults", named(&faults.collect()))?;
        let counters: Vec<(u64, &str)> = summary
            .counters
            .iter()
            .filter(|counter| !["goals.", "faults."].iter().any(|start| counter.0.starts_with(start)))
            .map(|(name, &count)| (count, name.as_str()))
            .collect();
        line("Counted", printable(&parts(&counters)))?;

        let covered =
            Duration::from_secs_f64(summary.sim_seconds).saturating_sub(town.clock.time(*self.ticks.start()));
        let pace = covered.as_secs_f64() / summary.step_seconds.max(1e-6);
        let pace = if pace < 10.0 { format!("{pace:.1}") } else { count(pace as u64) };
        let (seconds, plural) = (summary.step_seconds, if *threads == 1 { "" } else { "s" });
        let lag = if *host == "live" {
            format!(", at worst {:.0} ms behind", summary.lag_seconds * 1e3)
        } else {
            String::new()
        };
        let spread =
            if summary.processes > 1 { format!(" in each of {} processes", summary.processes) } else { lag };
        line(
            "Speed",
            format!("{seconds:.2} s, {pace}x real time, {host} on {threads} thread{plural}{spread}"),
        )?;
        line("Digest", summary.digest.clone())?;
        line(
            "Recorded in",
            summary.folder.as_ref().map(|folder| folder.display().to_string()).unwrap_or_default(),
        )
    }
}
