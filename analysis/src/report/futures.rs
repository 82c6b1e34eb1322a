//! Two runs side by side, such as the futures of one checkpoint.

use std::fmt::{self, Display, Formatter};

use indexmap::{IndexMap, IndexSet};
use maud::html;
use serde::Serialize;
use townsfolk_scenario::Problem;

use super::chart::{Chart, Line, Style};
use super::page::{card, page, section, table};
use super::{MOMENTS, society, warnings};
use crate::words::{clock, figure, printable};
use crate::{Communities, Folder, Series};

const CHARTS: usize = 12;
const ROWS: usize = 24;
const STRUCTURE: [&str; 3] = ["communities", "modularity", "null_modularity"];

/// A figure at the ends of two runs.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Difference {
    /// In the run that is compared against.
    pub before: Option<f64>,
    /// In the other.
    pub after: Option<f64>,
}

/// How one run differs from another.
#[derive(Serialize)]
pub struct Contrast {
    /// Each figure of the series that ends differently, the most telling first; and then those of the communities.
    pub figures: IndexMap<String, Difference>,
    /// The report.
    #[serde(skip)]
    pub report: String,
    #[serde(skip)]
    names: [String; 2],
}

impl Difference {
    fn cells(self, name: &str) -> [String; 4] {
        let change = self.after.zip(self.before).map(|(after, before)| after - before);
        [
            name.into(),
            figure(self.before),
            figure(self.after),
            format!("{}{}", if change > Some(0.0) { "+" } else { "" }, figure(change)),
        ]
    }

    /// The difference beside the chance variation of a count of this size.
    fn weight(self) -> f64 {
        let [before, after] = [self.before, self.after].map(|value| value.unwrap_or(0.0));
        (after - before).abs() / (before.abs() + after.abs() + 1.0).sqrt()
    }
}

impl Contrast {
    /// Compares `after` against `before`.
    pub fn of(before: &Folder, after: &Folder) -> Result<Self, Problem> {
        let study = |run: &Folder| {
            Ok::<_, Problem>((run.series(MOMENTS)?, Communities::of_run(run, None, 1.0, None)?))
        };
        let (old, new) = rayon::join(|| study(before), || study(after));
        let ((old_series, old), (new_series, new)) = (old?, new?);
        let mut names = [before, after]
            .map(|run| run.path.file_name().unwrap_or_default().to_string_lossy().into_owned());
        if names[0] == names[1] {
            names = [before, after].map(|run| run.path.display().to_string());
        }
        let last = |series: &Series, name: &str| {
            let end = series.values().filter_map(|points| Some(points.last()?[0])).fold(0.0, f64::max);
            series.get(name)?.last().filter(|point| point[0] == end).map(|point| point[1])
        };
        let all: IndexSet<&String> = new_series.keys().chain(old_series.keys()).collect();
        let ends = all.into_iter().map(|name| {
            (name.clone(), Difference { before: last(&old_series, name), after: last(&new_series, name) })
        });
        let mut figures: IndexMap<String, Difference> = ends
            .filter(|(_, ends)| ends.before != ends.after && ends.before.xor(ends.after) != Some(0.0))
            .collect();
        let is_standard = |name: &String| !after.manifest.measures.contains(name);
        figures.sort_by(|a, one, b, other| {
            is_standard(a).cmp(&is_standard(b)).then(other.weight().total_cmp(&one.weight()))
        });

        let chart = |name: &String| {
            let line = |(at, series): (usize, &Series)| {
                Some(Line {
                    style: [Style::Dashed, Style::Solid][at],
                    ..Line::new(&names[at], [7, 1][at], series.get(name)?)
                })
            };
            let lines = [&old_series, &new_series].into_iter().enumerate().filter_map(line).collect();
            card(name, "", Chart { lines, marks: &after.manifest.changes, ..Chart::default() })
        };
        let head = ["", &names[0], &names[1], "difference"];
        let rows = figures.iter().take(ROWS).map(|(name, ends)| ends.cells(name));
        let structure = society::structure(&old)
            .into_iter()
            .zip(society::structure(&new))
            .map(|([label, old], [_, new])| [label, old, new]);
        let tables = [
            Some(card(
                "The series",
                if figures.is_empty() { "No figure differs." } else { "The figures that differ most." },
                table(&head, rows),
            )),
            (old.count + new.count > 0).then(|| {
                card("The communities", &format!("Of {}.", new.graph), table(&head[..3], structure))
            }),
        ];
        let body = html! {
            @if before.caveat().is_some() { (warnings(before)) }
            (warnings(after))
            (section("At the end", tables.into_iter().flatten()))
            (section("Over time", figures.keys().take(CHARTS).map(chart)))
            footer {
                "Any change also sends later chances another way, so a part of each difference here is chance. "
                "To tell effect from chance, sweep both scenarios over many seeds."
            }
        };
        let [from, to, other] =
            [after.manifest.from_seconds, after.manifest.to_seconds, before.manifest.to_seconds].map(clock);
        let lead = format!("{} from {from} to {to}, against {} up to {other}", names[1], names[0]);
        let report = page(&format!("{}: two futures", after.manifest.scenario), &lead, &body);
        if old.count + new.count > 0 {
            let [old, new] =
                [&old, &new].map(|found| [found.count as f64, found.modularity, found.null_modularity]);
            let ends = old
                .into_iter()
                .zip(new)
                .map(|(before, after)| Difference { before: Some(before), after: Some(after) });
            figures.extend(STRUCTURE.map(String::from).into_iter().zip(ends));
        }
        Ok(Self { figures, report, names })
    }
}

impl Display for Contrast {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let head = ["", &self.names[0], &self.names[1], "difference"].map(String::from);
        let shown = self
            .figures
            .iter()
            .enumerate()
            .filter(|(at, (name, _))| *at < CHARTS || STRUCTURE.contains(&name.as_str()));
        for [name, before, after, change] in
            [head].into_iter().chain(shown.map(|(_, (name, ends))| ends.cells(name)))
        {
            writeln!(
                f,
                "{}",
                printable(&format!("  {name:32.32} {before:>14.14} {after:>14.14} {change:>12}"))
            )?;
        }
        if self.figures.is_empty() { writeln!(f, "  No figure differs.") } else { Ok(()) }
    }
}
