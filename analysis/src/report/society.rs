//! The parts of a run's report about ties, communities, topics and reputations.

use foldhash::HashMap;
use maud::{Markup, html};
use townsfolk_agents::{Rank, counted};
use townsfolk_scenario::Problem;

use super::page::{bars, card, section, table, wide_card};
use super::{Run, drawings};
use crate::record::people::BONDS;
use crate::words::{count, figure};
use crate::{Communities, Folder};

const NAMED: usize = 5;

/// For each name, the sum of a meter and how many hold it.
type Sums = HashMap<String, (f64, usize)>;

/// The most liked and the most hated, each with the sum of what others hold of them, as bars.
pub(super) fn reputations(folder: &Folder) -> Result<Vec<(String, f64, usize)>, Problem> {
    let mut sums: [Sums; 2] = Default::default();
    folder.scan(&BONDS, &["bond", "toward", "value"], |batch| {
        let (bond, toward, values) = (batch.text("bond"), batch.text("toward"), batch.levels("value"));
        for (row, meter) in batch
            .rows()
            .filter_map(|row| Some((row, ["like", "hate"].iter().position(|&name| name == bond(row))?)))
        {
            let (sum, holders) = sums[meter].entry(toward(row).to_owned()).or_default();
            (*sum, *holders) = (*sum + f64::from(values.value(row)), *holders + 1);
        }
    })?;
    let most = |(sums, (how, colour)): (Sums, (&'static str, usize))| {
        let mut sums = Vec::from_iter(sums);
        sums.sort_by(|a, b| b.1.0.total_cmp(&a.1.0).then_with(|| a.0.cmp(&b.0)));
        sums.into_iter()
            .take(NAMED)
            .map(move |(name, (sum, holders))| (format!("{name}, {how} by {}", count(holders)), sum, colour))
    };
    Ok(sums.into_iter().zip([("liked", 2), ("hated", 1)]).flat_map(most).collect())
}

pub(super) fn structure(found: &Communities) -> Vec<[String; 2]> {
    let shape = &found.shape;
    let rows = [
        ("Communities", count(found.count)),
        ("Modularity", format!("{:.3}", found.modularity)),
        ("The same, with the edges rewired", format!("{:.3}", found.null_modularity)),
        ("Largest community", count(found.sizes.first().copied().unwrap_or(0))),
        ("Mean degree", figure(shape.mean_degree)),
        ("With no edge", count(shape.degrees.first().copied().unwrap_or(0))),
        ("Clustering", figure(shape.clustering)),
        ("Assortativity by degree", figure(shape.degree_assortativity)),
        ("Edges between communities", count(found.edges_between)),
        ("Bridges", count(shape.bridges)),
    ];
    rows.into_iter().map(|(label, value)| [label.into(), value]).collect()
}

impl Run<'_> {
    pub(super) fn communities(&self) -> Markup {
        let found = &self.communities;
        if found.count == 0 {
            return html! {};
        }
        let (drawing, drawn) = drawings::friends(found, |who| self.colour(who));
        let joined: usize = found.sizes.iter().sum();
        let part = if drawn < joined {
            format!(" {} of {} are drawn.", count(drawn), count(joined))
        } else {
            String::new()
        };
        let graph = card(
            "The graph",
            &format!("Its edges are {}, and its colours are communities by Leiden.{part}", found.graph),
            drawing,
        );
        let traits = found
            .traits
            .iter()
            .take(8)
            .map(|(name, one)| [name.clone(), figure(one.nmi), figure(one.assortativity)]);
        let measures = html! {
            (table::<&str, _>(&[], structure(found)))
            @if !found.traits.is_empty() { (table(&["Trait", "agreement with communities (NMI)", "assortativity"], traits)) }
        };
        let note =
            "A sparse graph has a high modularity by chance. Only the gap to the rewired graph is structure.";
        let history = (found.history.len() > 1).then(|| {
            let [born, split, merged, died] = Communities::fates(&found.history[1..]).map(count);
            let note = format!("The largest at the end, and where their members came from; a ribbon is the members that two share. In all, {born} were born, {split} split off, {merged} merged and {died} died.");
            wide_card("Communities over time", &note, drawings::history(&found.history))
        });
        section(
            "Communities",
            [graph, card("Is it more than chance?", note, measures)].into_iter().chain(history),
        )
    }

    pub(super) fn society(&self, reputations: Vec<(String, f64, usize)>) -> Markup {
        let label = |counter: &'static str| counter.split_once('.').map_or(counter, |(_, name)| name);
        let totals = |counters: &mut dyn Iterator<Item = (&'static str, usize)>| {
            let all = counters
                .map(|(counter, colour)| (label(counter).replace('_', " "), self.last(counter), colour));
            Some(all.collect::<Vec<_>>())
                .filter(|all| all.iter().any(|bar| bar.1 > 0.0))
                .map(|all| bars(&all))
        };
        let ranks = || {
            counted::TIES.into_iter().zip(Rank::NAMED).rev().filter(|(_, (rank, _))| *rank != Rank::Stranger)
        };
        let side = |rank: Rank| {
            if rank >= Rank::Friend {
                2
            } else if rank <= Rank::Unliked {
                1
            } else {
                7
            }
        };
        let labels: Vec<_> = ranks()
            .filter(|(_, (rank, _))| side(*rank) != 7)
            .map(|(counter, (_, name))| (counter, name.replace('_', " ")))
            .collect();
        let over_time =
            self.curves(labels.iter().map(|(counter, name)| ((*counter).to_owned(), name.as_str())));
        let exchanges =
            self.folder.summary.iter().filter_map(|summary| summary["exchanges"].as_object()).flatten();
        let total = |ends: &serde_json::Value| {
            ends.as_object().into_iter().flatten().filter_map(|end| end.1.as_f64()).sum()
        };
        let mut exchanges: Vec<(String, f64, usize)> = exchanges
            .map(|(name, ends)| (name.replace('_', " "), total(ends), 3))
            .filter(|bar| bar.1 > 0.0)
            .collect();
        exchanges.sort_by(|a, b| b.1.total_cmp(&a.1));
        exchanges.truncate(2 * NAMED);
        let cards = [
            over_time.map(|chart| {
                card("Ties over time", "One-way ties of each rank, but for acquaintances.", chart)
            }),
            totals(&mut ranks().map(|(counter, (rank, _))| (counter, side(rank))))
                .map(|bars| card("Ranks", "The ties held at the end.", bars)),
            totals(&mut counted::TOPICS.into_iter().map(|counter| (counter, 0)))
                .map(|bars| card("Topics", "The turns spent on each kind.", bars)),
            (!exchanges.is_empty())
                .then(|| card("Exchanges", "The commonest, however they ended.", bars(&exchanges))),
            (!reputations.is_empty()).then(|| {
                card("Reputations", "The sum of the like or the hate that others hold.", bars(&reputations))
            }),
        ];
        section("Society", cards.into_iter().flatten())
    }
}
