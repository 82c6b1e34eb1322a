//! The pictures of a run: its map, its friends, its communities over time, and a cascade.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write;

use indexmap::IndexSet;
use maud::{Markup, html};
use townsfolk_graphs::{Partition, lay_out};

use super::chart::ticks;
use super::page::hue;
use crate::cascades::Node;
use crate::record::ground::Ground;
use crate::words::{clock, count};
use crate::{Communities, Moment};

/// The most people in a drawing of the graph, the most of one community, and the most communities.
const DRAWN: [usize; 3] = [1200, 250, 80];
/// The most districts in a map, across and down.
pub(super) const DISTRICTS: [u32; 2] = [7, 5];
const EDGES: usize = 8000;
const DOTS: usize = 6000;
/// With this few people, they are named.
const NAMED: usize = 40;
/// The communities that are followed in the picture.
const RIBBONS: usize = 28;
pub(super) const BRANCHES: usize = 1500;

/// Dots as strokes of no length, with one path for each colour. That is a fifth the size of circles.
fn dots(dots: impl Iterator<Item = ([f32; 2], String)>, width: f32) -> Markup {
    let mut paths: BTreeMap<String, String> = BTreeMap::new();
    dots.for_each(|([x, y], colour)| _ = write!(paths.entry(colour).or_default(), "M{x:.1} {y:.1}h0"));
    html! { @for (colour, path) in paths { path.dots stroke=(colour) stroke-width=(width) d=(path) {} } }
}

/// The districts that lie around `centre`. `name` tells it from the other maps of its page.
pub(super) fn map(
    name: &str,
    ground: &Ground,
    centre: [f32; 2],
    positions: &[Option<[f32; 2]>],
    colour: impl Fn(u32) -> String,
) -> Markup {
    let (tile, stride) = (ground.size, ground.stride);
    let across = [0, 1].map(|axis| ground.districts[axis].min(DISTRICTS[axis]));
    let first = |axis: usize| {
        ((centre[axis] / tile[axis]) as u32)
            .saturating_sub(across[axis] / 2)
            .min(ground.districts[axis] - across[axis])
    };
    let ([left, top], [width, height]) = (
        [0, 1].map(|axis| first(axis) as f32 * tile[axis]),
        [0, 1].map(|axis| across[axis] as f32 * tile[axis]),
    );
    let inside = |(who, at): (u32, &Option<[f32; 2]>)| {
        at.map(|[x, y]| (who, [x - left, y - top]))
            .filter(|(_, [x, y])| (0.0..=width).contains(x) && (0.0..=height).contains(y))
    };
    let seen = (0..).zip(positions).filter_map(inside);
    let (many, side) = (seen.clone().count(), width.max(height));
    let shown = seen.step_by(many.div_ceil(DOTS).max(1)).map(|(who, at)| (at, colour(who)));
    let walls: String =
        ground.walls.iter().map(|[x, y, length]| format!("M{x} {y}h{length}v1h-{length}z")).collect();
    let mut kinds = IndexSet::new();
    html! {
        svg viewBox=(format!("0 0 {width} {height}")) role="img" {
            rect.floor width=(width) height=(height) {}
            g id=(name) {
                @for place in &ground.places {
                    @let ([x, y], [across, down]) = (place.centre, place.reach);
                    rect x=(x - across) y=(y - down) width=(2.0 * across) height=(2.0 * down) rx=(if place.is_round { across } else { 0.0 })
                        fill=(hue(Some(kinds.insert_full(&place.kind).0 as u32))) opacity=(if across * down > tile[0] * tile[1] / 8.0 { "0" } else { ".1" }) {
                        title { (place.name) }
                    }
                }
                path.wall opacity=".35" transform=(format!("scale({stride})")) d=(walls) {}
            }
            @for at in 1..across[0] * across[1] {
                use href=(format!("#{name}")) x=((at % across[0]) as f32 * tile[0]) y=((at / across[0]) as f32 * tile[1]) {}
            }
            (dots(shown, side / (3.0 * (many.min(DOTS) as f32).sqrt()).max(55.0)))
        }
    }
}

/// The people who are drawn: whole communities, from the largest and on to those that it is joined to. A
/// community that is too large is cut down to a connected part.
fn excerpt(found: &Communities) -> Vec<u32> {
    let (graph, communities, members) =
        (&found.named.graph, &found.partition.communities, found.partition.members());
    let (mut taken, mut people) = (IndexSet::new(), IndexSet::new());
    let mut queue: VecDeque<u32> = (0..members.len() as u32).collect();
    while let Some(community) = queue.pop_front().filter(|_| taken.len() < DRAWN[2]) {
        let size = members[community as usize]
            .len()
            .min(DRAWN[1])
            .min((DRAWN[0] / members.len().min(12)).max(DRAWN[1] / 2));
        if people.len() + size > DRAWN[0] || !taken.insert(community) {
            continue;
        }
        let (mut next, end) = (people.len(), people.len() + size);
        people.insert(members[community as usize][0]);
        while let Some(&person) = people.get_index(next) {
            for (&other, theirs) in
                graph.neighbours(person).iter().map(|other| (other, communities[*other as usize]))
            {
                match theirs {
                    Some(theirs) if theirs != community && !taken.contains(&theirs) => {
                        queue.push_front(theirs)
                    }
                    Some(theirs) if theirs == community && people.len() < end => drop(people.insert(other)),
                    _ => {}
                }
            }
            next += 1;
        }
    }
    people.into_iter().collect()
}

/// The drawing, and how many people are in it.
pub(super) fn friends(found: &Communities, colour: impl Fn(u32) -> String) -> (Markup, usize) {
    let (people, mut numbers) = (excerpt(found), IndexSet::new());
    let graph = found.named.graph.among(&people);
    let communities = people
        .iter()
        .map(|&who| Some(numbers.insert_full(found.partition.communities[who as usize]).0 as u32))
        .collect();
    let partition = Partition { communities, sizes: vec![0; numbers.len()], modularity: 0.0 };
    // Names need room.
    let (is_small, spots) = (people.len() <= NAMED, lay_out(&graph, &partition).into_iter().flatten());
    let spots: Vec<[f32; 2]> =
        spots.map(|[x, y]| if is_small { [1.9 * x, 1.9 * y] } else { [x, y] }).collect();
    let bound = |axis: usize, pick: fn(f32, f32) -> f32| {
        spots.iter().map(|spot| spot[axis]).reduce(pick).unwrap_or(0.0)
    };
    let [left, top, right, bottom] = [
        bound(0, f32::min) - 3.0,
        bound(1, f32::min) - 3.0,
        bound(0, f32::max) + 3.0,
        bound(1, f32::max) + 3.0,
    ];
    let edges = |between: bool| {
        let shown = graph
            .edges()
            .step_by(graph.size().div_ceil(EDGES).max(1))
            .filter(|&edge| partition.parts(edge) == between);
        let ends = shown.map(|edge| edge.map(|end| spots[end as usize]));
        ends.map(|[[x, y], [u, v]]| format!("M{x:.1} {y:.1}L{u:.1} {v:.1}")).collect::<String>()
    };
    let drawing = html! {
        svg viewBox=(format!("{left} {top} {} {}", right - left, bottom - top)) role="img" style="max-height:480px" {
            path.edge stroke-width=(if is_small { ".05" } else { ".1" }) opacity=".3" d=(edges(true)) {}
            path.edge stroke-width=(if is_small { ".05" } else { ".1" }) opacity=".5" d=(edges(false)) {}
            @for (&who, [x, y]) in people.iter().zip(&spots) {
                @let name = &found.named.names[who as usize];
                circle cx=(format!("{x:.1}")) cy=(format!("{y:.1}")) r=(if is_small { ".4" } else { ".8" }) fill=(colour(who)) { title { (name) } }
                @if is_small { text x=(x) y=(y + 1.1) text-anchor="middle" style="font-size:.7px" { (name.chars().take(16).collect::<String>()) } }
            }
        }
    };
    (drawing, people.len())
}

/// The largest communities of each moment as blocks, joined by ribbons as wide as the members that they share.
pub(super) fn history(moments: &[Moment]) -> Markup {
    const SIZE: [f64; 2] = [1080.0, 340.0];
    // Each moment shows those that hold most of the people of the last moment's largest.
    let followed = &moments[moments.len() - 1].partition.communities;
    let column = |moment: &Moment| {
        let mut held: Vec<(Reverse<usize>, usize)> =
            (0..moment.lineages.len()).map(|at| (Reverse(0), at)).collect();
        let own = moment
            .partition
            .communities
            .iter()
            .zip(followed)
            .filter(|(_, last)| last.is_some_and(|last| (last as usize) < RIBBONS / 2));
        own.filter_map(|(own, _)| *own)
            .for_each(|own| held.get_mut(own as usize).into_iter().for_each(|held| held.0.0 += 1));
        held.sort_unstable();
        held.retain(|held| held.0.0 > 0 || moment.lineages.len() <= RIBBONS);
        let mut column: Vec<(u32, usize)> =
            held.iter().take(RIBBONS).map(|&(_, at)| (moment.lineages[at], at)).collect();
        column.sort_unstable();
        column
    };
    let columns: Vec<Vec<(u32, usize)>> = moments.iter().map(column).collect();
    let total = |(moment, column): (&Moment, &Vec<(u32, usize)>)| {
        column.iter().map(|one| moment.partition.sizes[one.1]).sum::<usize>()
    };
    let scale = (SIZE[1] - 3.0 * RIBBONS as f64)
        / moments.iter().zip(&columns).map(total).max().unwrap_or(1).max(1) as f64;
    let x = |at: usize| 30.0 + at as f64 * (SIZE[0] - 70.0) / (moments.len() - 1).max(1) as f64;
    let tops = |at: usize| {
        let (mut tops, mut y) = (
            vec![0.0; moments[at].lineages.len()],
            (SIZE[1] - total((&moments[at], &columns[at])) as f64 * scale - 3.0 * columns[at].len() as f64)
                / 2.0,
        );
        for &(_, community) in &columns[at] {
            (tops[community], y) = (y, y + moments[at].partition.sizes[community] as f64 * scale + 3.0);
        }
        tops
    };
    let ribbons = |at: usize| {
        let ([before, after], mut shared) = ([&moments[at - 1], &moments[at]], BTreeMap::new());
        let shown =
            |at: usize, own: Option<u32>| columns[at].iter().find(|one| own == Some(one.1 as u32)).copied();
        let moves = before.partition.communities.iter().zip(&after.partition.communities);
        moves
            .filter_map(|(&old, &new)| Some([shown(at - 1, old)?, shown(at, new)?]))
            .for_each(|pair| *shared.entry(pair).or_insert(0.0) += scale);
        let (mut left, mut right, from, to) = (tops(at - 1), tops(at), x(at - 1) + 10.0, x(at));
        let ribbon = move |([(lineage, old), (_, new)], width): ([(u32, usize); 2], f64)| {
            let [start, end] =
                [&mut left[old], &mut right[new]].map(|y| std::mem::replace(y, *y + width) + width / 2.0);
            (
                lineage,
                width,
                format!(
                    "M{from:.0} {start:.1}C{0:.0} {start:.1} {0:.0} {end:.1} {to:.0} {end:.1}",
                    (from + to) / 2.0
                ),
            )
        };
        shared.into_iter().map(ribbon)
    };
    html! {
        svg viewBox=(format!("0 0 {} {}", SIZE[0], SIZE[1] + 36.0)) role="img" {
            @for (lineage, width, path) in (1..moments.len()).flat_map(ribbons) {
                path fill="none" opacity=".3" stroke=(hue(Some(lineage))) stroke-width=(format!("{width:.1}")) d=(path) {}
            }
            @for (at, moment) in moments.iter().enumerate() {
                @for &(lineage, community) in &columns[at] {
                    @let size = moment.partition.sizes[community];
                    rect x=(x(at)) y=(tops(at)[community]) width="10" height=(size as f64 * scale) rx="2" fill=(hue(Some(lineage))) {
                        title { "community " (lineage) ": " (count(size)) }
                    }
                }
                @if at % moments.len().div_ceil(13) == 0 {
                    text x=(x(at) + 5.0) y=(SIZE[1] + 16.0) text-anchor="middle" { (clock(moment.seconds)) }
                    text x=(x(at) + 5.0) y=(SIZE[1] + 31.0) text-anchor="middle" { (count(moment.count)) " in all" }
                }
            }
        }
    }
}

/// A tree with time running to the right. Each leaf has a row, and a teller lies amid those whom it told.
pub(super) fn cascade<'a>(
    nodes: &[Node],
    name: impl Fn(u32) -> &'a str,
    colour: impl Fn(u32) -> String,
) -> Markup {
    let (nodes, mut children) =
        (&nodes[..nodes.len().min(BRANCHES)], vec![Vec::new(); nodes.len().min(BRANCHES) + 1]);
    nodes
        .iter()
        .enumerate()
        .for_each(|(at, node)| children[node.parent.map_or(nodes.len(), |parent| parent as usize)].push(at));
    let (mut rows, mut leaves, mut stack) = (vec![0.0; nodes.len()], 0.0, children[nodes.len()].clone());
    while let Some(at) = stack.pop() {
        (rows[at], leaves) = (leaves, leaves + f64::from(children[at].is_empty()));
        stack.extend(&children[at]);
    }
    for at in (0..nodes.len()).rev() {
        children[at]
            .first()
            .zip(children[at].last())
            .into_iter()
            .for_each(|(&first, &last)| rows[at] = (rows[first] + rows[last]) / 2.0);
    }
    let is_small = nodes.len() <= NAMED;
    let (first, height) = (nodes[0].seconds, (leaves * 26.0).min(460.0));
    let span = nodes.iter().map(|node| node.seconds - first).fold(1.0, f64::max);
    let x = |seconds: f64| 30.0 + (seconds - first) / span * if is_small { 930.0 } else { 1020.0 };
    let spot = |at: usize| [x(nodes[at].seconds), 8.0 + (rows[at] + 0.5) / leaves * height];
    let link = |(at, node): (usize, &Node)| {
        let ([x, y], [u, v]) = (spot(node.parent? as usize), spot(at));
        Some(format!("M{x:.1} {y:.1}C{0:.1} {y:.1} {0:.1} {v:.1} {u:.1} {v:.1}", (x + u) / 2.0))
    };
    html! {
        svg viewBox=(format!("0 0 1080 {}", height + 36.0)) role="img" {
            @for tick in ticks([first, first + span], true) {
                line.grid x1=(x(tick)) x2=(x(tick)) y1="0" y2=(height + 14.0) {}
                text x=(x(tick)) y=(height + 30.0) text-anchor="middle" { (clock(tick)) }
            }
            path.edge opacity=".5" stroke-width=(if is_small { "1.2" } else { ".6" }) d=(nodes.iter().enumerate().filter_map(link).collect::<String>()) {}
            @for (at, node) in nodes.iter().enumerate() {
                @let [x, y] = spot(at).map(|along| format!("{along:.1}"));
                circle cx=(x) cy=(y) r=(if is_small { "5" } else { "2.3" }) fill=(colour(node.person)) { title { (name(node.person)) } }
                @if is_small { text x=(x) y=(y) dx="7" dy="-4" { (name(node.person).chars().take(20).collect::<String>()) } }
            }
        }
    }
}
