//! The Leiden algorithm for modularity (Traag, Waltman and van Eck, 2019).
//!
//! The `leiden-rs` crate stops well short of `leidenalg` on graphs with little structure, such as a
//! rewired one. That would lower the null, and so flatter every modularity that is read beside it.

use std::borrow::Cow;
use std::collections::VecDeque;

use rand::seq::SliceRandom;

use crate::{Graph, Rng};

/// A graph whose nodes stand for sets of the original's. It leaves out the edges within each.
#[derive(Clone)]
pub(crate) struct Level {
    starts: Vec<usize>,
    /// The other end of each edge, with its weight.
    links: Vec<(u32, u32)>,
    /// The sum of the degrees in each node.
    masses: Vec<f64>,
    /// The resolution over the sum of all degrees.
    cost: f64,
}

/// The weight from one node to each community, with a list of those that have any.
struct Reach {
    weights: Vec<u32>,
    touched: Vec<u32>,
}

impl Reach {
    fn new(communities: usize) -> Self {
        Self { weights: vec![0; communities], touched: Vec::new() }
    }

    #[inline]
    fn add(&mut self, community: u32, weight: u32) {
        let sum = &mut self.weights[community as usize];
        if *sum == 0 {
            self.touched.push(community);
        }
        *sum += weight;
    }

    #[inline]
    fn drain(&mut self) -> impl Iterator<Item = (u32, u32)> {
        let weights = &mut self.weights;
        self.touched.drain(..).map(|community| (community, std::mem::take(&mut weights[community as usize])))
    }
}

/// Numbers labels from 0 in order of first use, and returns how many there are. All are under `bound`.
pub(crate) fn renumber(labels: &mut [u32], bound: usize) -> usize {
    let (mut numbers, mut count) = (vec![u32::MAX; bound], 0);
    for label in labels {
        let number = &mut numbers[*label as usize];
        if *number == u32::MAX {
            (*number, count) = (count, count + 1);
        }
        *label = *number;
    }
    count as usize
}

impl Level {
    pub fn of(graph: &Graph, resolution: f64) -> Self {
        Self {
            starts: graph.starts.clone(),
            links: graph.ends.iter().map(|&end| (end, 1)).collect(),
            masses: graph.nodes().map(|node| graph.degree(node) as f64).collect(),
            cost: resolution / graph.ends.len().max(1) as f64,
        }
    }

    fn len(&self) -> usize {
        self.masses.len()
    }

    #[inline]
    fn links(&self, node: u32) -> &[(u32, u32)] {
        &self.links[self.starts[node as usize]..self.starts[node as usize + 1]]
    }

    fn totals(&self, communities: &[u32]) -> Vec<f64> {
        let mut totals = vec![0.0; self.len()];
        communities
            .iter()
            .zip(&self.masses)
            .for_each(|(&community, mass)| totals[community as usize] += mass);
        totals
    }

    /// One pass of the whole algorithm, from these communities to better ones.
    pub fn improve(&self, found: &mut [u32], rng: &mut Rng) {
        let (mut level, mut communities) = (Cow::Borrowed(self), found.to_vec());
        let mut homes: Vec<u32> = (0..self.len() as u32).collect();
        loop {
            let mut order: Vec<u32> = (0..level.len() as u32).collect();
            order.shuffle(rng);
            level.move_nodes(&mut communities, &order);
            let count = renumber(&mut communities, level.len());
            if count == level.len() {
                break;
            }
            let mut parts = level.refine(&communities, &order);
            let mut size = renumber(&mut parts, level.len());
            if size == level.len() {
                (parts, size) = (communities.clone(), count);
            }
            let mut coarse = vec![0; size];
            parts.iter().zip(communities).for_each(|(&part, community)| coarse[part as usize] = community);
            homes.iter_mut().for_each(|home| *home = parts[*home as usize]);
            (level, communities) = (Cow::Owned(level.aggregate(&parts, size)), coarse);
        }
        found.iter_mut().zip(homes).for_each(|(found, home)| *found = communities[home as usize]);
    }

    /// Moves each node to the community that gains most, and looks again at the neighbours that it leaves.
    fn move_nodes(&self, communities: &mut [u32], order: &[u32]) {
        let (mut totals, mut reach) = (self.totals(communities), Reach::new(self.len()));
        let mut empty: Vec<u32> = (0..self.len() as u32).filter(|&at| totals[at as usize] == 0.0).collect();
        let (mut queue, mut is_queued) = (VecDeque::from(order.to_vec()), vec![true; self.len()]);
        while let Some(node) = queue.pop_front() {
            let (own, mass) = (communities[node as usize], self.masses[node as usize]);
            is_queued[node as usize] = false;
            self.links(node).iter().for_each(|&(to, weight)| reach.add(communities[to as usize], weight));
            totals[own as usize] -= mass;
            let gain = |to: u32, weight: u32| f64::from(weight) - self.cost * mass * totals[to as usize];
            let stay = (own, gain(own, reach.weights[own as usize]));
            let gains = reach.drain().map(|(to, weight)| (to, gain(to, weight)));
            let (mut best, most) = gains.fold(stay, |best, one| if one.1 > best.1 { one } else { best });
            if most < 0.0 {
                best = empty.pop().unwrap_or(best);
            }
            totals[best as usize] += mass;
            if best == own {
                continue;
            }
            communities[node as usize] = best;
            empty.extend((totals[own as usize] == 0.0).then_some(own));
            for &(other, _) in self.links(node) {
                if !is_queued[other as usize] && communities[other as usize] != best {
                    is_queued[other as usize] = true;
                    queue.push_back(other);
                }
            }
        }
    }

    /// Splits each community into connected parts, by letting each node that is still alone join one.
    fn refine(&self, communities: &[u32], order: &[u32]) -> Vec<u32> {
        let (mut parts, mut totals) = ((0..self.len() as u32).collect::<Vec<_>>(), self.masses.clone());
        let mut reach = Reach::new(self.len());
        for &node in order {
            let (own, mass) = (communities[node as usize], self.masses[node as usize]);
            if totals[node as usize] != mass {
                continue;
            }
            let fellows = self.links(node).iter().filter(|link| communities[link.0 as usize] == own);
            fellows.for_each(|&(to, weight)| reach.add(parts[to as usize], weight));
            let gains = reach
                .drain()
                .map(|(to, weight)| (to, f64::from(weight) - self.cost * mass * totals[to as usize]));
            let (best, _) = gains.fold((node, 0.0), |best, one| if one.1 > best.1 { one } else { best });
            totals[node as usize] -= mass;
            totals[best as usize] += mass;
            parts[node as usize] = best;
        }
        parts
    }

    fn aggregate(&self, parts: &[u32], size: usize) -> Self {
        let mut members: Vec<u32> = (0..self.len() as u32).collect();
        members.sort_by_key(|&node| parts[node as usize]);
        let (mut starts, mut links, mut reach) = (vec![0], Vec::new(), Reach::new(size));
        for part in members.chunk_by(|&a, &b| parts[a as usize] == parts[b as usize]) {
            let outward = part
                .iter()
                .flat_map(|&node| self.links(node))
                .map(|&(to, weight)| (parts[to as usize], weight));
            outward
                .filter(|link| link.0 != parts[part[0] as usize])
                .for_each(|(to, weight)| reach.add(to, weight));
            links.extend(reach.drain());
            starts.push(links.len());
        }
        let mut masses = self.totals(parts);
        masses.truncate(size);
        Self { starts, links, masses, cost: self.cost }
    }
}
