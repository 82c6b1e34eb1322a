//! Reports: each one HTML file, with no script and nothing to fetch.

mod chart;
mod drawings;
mod futures;
mod news;
mod page;
mod society;
mod strain;
mod sweep;

use maud::{Markup, html};
use townsfolk_scenario::Problem;

use self::chart::{Chart, Line, Style};
pub use self::futures::{Contrast, Difference};
use self::page::{card, figures, hue, page, section};
pub use self::strain::of_strain;
pub use self::sweep::of_sweep;
use crate::folder::read_json;
use crate::record::ground::Ground;
use crate::words::{clock, count};
use crate::{Cascades, Communities, Folder, Series};

/// The most moments of one curve.
const MOMENTS: usize = 400;

/// All that the report of a run is drawn from.
struct Run<'a> {
    folder: &'a Folder,
    series: Series,
    communities: Communities,
    cascades: Cascades<'a>,
    ground: Option<Ground>,
}

impl Run<'_> {
    fn last(&self, figure: &str) -> f64 {
        self.series.get(figure).and_then(|points| points.last()).map_or(0.0, |point| point[1])
    }

    /// A curve for each figure that is ever other than 0, with its label.
    fn curves<'n>(&self, figures: impl IntoIterator<Item = (String, &'n str)>) -> Option<Chart<'_>> {
        let found = figures
            .into_iter()
            .enumerate()
            .filter_map(|(at, (figure, label))| Some(Line::new(label, at, self.series.get(&figure)?)));
        let mut lines: Vec<Line> =
            found.filter(|line| line.points.iter().any(|point| point[1] != 0.0)).collect();
        for at in 1..lines.len() {
            // It would hide the one beneath it.
            if lines[..at].iter().any(|under| under.points == lines[at].points) {
                lines[at].style = Style::Dashed;
            }
        }
        (!lines.is_empty()).then(|| Chart { lines, marks: &self.folder.manifest.changes, ..Chart::default() })
    }

    /// The colour of someone's community at the end.
    fn colour(&self, person: u32) -> String {
        let community = self.communities.partition.communities.get(person as usize).copied().flatten();
        hue(community.and_then(|at| self.communities.history.last()?.lineages.get(at as usize).copied()))
    }

    fn headline(&self) -> Markup {
        let (found, mut all) = (&self.communities, Vec::new());
        for (figure, label) in
            [("conversations.completed", "conversations"), ("tellings.new", "new tellings")]
        {
            all.extend(
                (self.last(figure) > 0.0).then(|| (count(self.last(figure) as u64), label.to_owned())),
            );
        }
        if let Some((fact, reached)) = self.facts().first() {
            all.push((
                format!("{:.0}%", 100.0 * reached / self.folder.names.len() as f64),
                format!("learnt of {fact}"),
            ));
        }
        if found.count > 0 {
            all.push((count(found.shape.edges), found.graph.into()));
            all.push((count(found.count), "communities".into()));
            all.push((
                format!("{:.2}", found.modularity),
                format!("modularity, against {:.2} by chance", found.null_modularity),
            ));
        }
        figures(&all)
    }

    fn measures(&self) -> Markup {
        let chart = |name: &String| {
            let (lines, marks) =
                (vec![Line::new("", 0, self.series.get(name)?)], &self.folder.manifest.changes[..]);
            Some(card(name, "", Chart { lines, marks, ..Chart::default() }))
        };
        section("Your measures", self.folder.manifest.measures.iter().filter_map(chart))
    }

    fn dialogue(&self) -> Markup {
        let scene = |lines: &Vec<[String; 2]>| {
            html! { div.card.talk { @for [speaker, text] in lines {
                @let is_other = *speaker != lines[0][0];
                p.other[is_other] { b.(page::class(is_other.into())) { (speaker) } (text) }
            } } }
        };
        section("Overheard", self.folder.manifest.dialogue.iter().map(scene))
    }
}

/// What a reader must know before any figure: that a record is not whole, what its scenario may not mean, and what was done to its world.
fn warnings(folder: &Folder) -> Markup {
    html! {
        @if let Some(caveat) = folder.caveat() { p.warning { b { "Take care: " } (caveat) "." } }
        @for note in folder.summary.iter().filter_map(|summary| summary["warnings"].as_array()).flatten().take(10) {
            p.warning { (note.as_str().unwrap_or_default()) }
        }
        @for (seconds, what) in folder.manifest.changes.iter().take(10) { p.warning { b { "At " (clock(*seconds)) ": " } (what) } }
    }
}

/// The report of a run.
pub fn of_run(folder: &Folder) -> Result<String, Problem> {
    let (manifest, ground) = (&folder.manifest, folder.path.join("ground.json"));
    let told =
        || Cascades::read(folder, |fact| manifest.events.is_empty() || manifest.events.contains_key(fact));
    let (communities, (cascades, (zones, reputations))) = rayon::join(
        || Communities::of_run(folder, None, 1.0, None),
        || rayon::join(told, || rayon::join(|| news::zones(folder), || society::reputations(folder))),
    );
    let ground = ground.is_file().then(|| read_json(&ground)).transpose()?;
    let run = Run {
        folder,
        series: folder.series(MOMENTS)?,
        communities: communities?,
        cascades: cascades?,
        ground,
    };
    let (news, communities) = rayon::join(|| zones.map(|zones| run.news(&zones)), || run.communities());

    let summary = |key: &str| folder.summary.as_ref().and_then(|summary| summary[key].as_str());
    let from = if manifest.from_seconds > 0.0 {
        format!("from {} to ", clock(manifest.from_seconds))
    } else {
        String::new()
    };
    let stopped = summary("stopped").map(|condition| format!(", stopped on {condition}")).unwrap_or_default();
    let stopped = if folder.summary.as_ref().is_some_and(|summary| summary["interrupted"] == true) {
        ", interrupted".into()
    } else {
        stopped
    };
    let lead = format!(
        "{} agents, {from}{} of their time{stopped}, seed {}",
        count(folder.names.len()),
        clock(manifest.to_seconds),
        manifest.seed
    );
    let body = html! {
        (warnings(folder)) (run.headline()) (run.maps()) (run.measures()) (news?) (communities) (run.society(reputations?)) (run.dialogue())
        footer {
            "Made by townsfolk " (manifest.version) " on the " (manifest.host) " host. "
            @if let Some(digest) = summary("digest").filter(|_| manifest.host == "lockstep") {
                "Running the scenario.toml beside this file repeats it, and ends in the digest " code { (digest) } "."
            }
        }
    };
    Ok(page(&manifest.scenario, &lead, &body))
}
