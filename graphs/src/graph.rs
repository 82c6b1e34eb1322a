//! The graph itself.

/// An undirected graph with no weights, loops or second edges. Its nodes are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    /// Where the neighbours of each node begin, and then where those of the last end.
    pub(crate) starts: Vec<usize>,
    pub(crate) ends: Vec<u32>,
}

impl Graph {
    /// A graph of `edges` in any order and either direction. Loops are left out, and repeats count once.
    ///
    /// # Panics
    /// If an edge names a node that is not there.
    pub fn new(nodes: usize, edges: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let mut edges: Vec<[u32; 2]> =
            edges.into_iter().filter(|[a, b]| a != b).map(|[a, b]| [a.min(b), a.max(b)]).collect();
        edges.sort_unstable_by_key(|&edge| key(edge));
        edges.dedup();
        let mut starts = vec![0; nodes + 1];
        edges.as_flattened().iter().for_each(|&node| starts[node as usize + 1] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let (mut next, mut ends) = (starts.clone(), vec![0; 2 * edges.len()]);
        for [from, to] in edges.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            ends[next[from as usize]] = to;
            next[from as usize] += 1;
        }
        Self { starts, ends }
    }

    /// The graph of the pairs that `arcs` has in both directions.
    pub fn mutual(nodes: usize, arcs: impl IntoIterator<Item = [u32; 2]>) -> Self {
        let mut arcs: Vec<(u64, bool)> = arcs.into_iter().map(|[a, b]| (key([a, b]), a < b)).collect();
        arcs.sort_unstable();
        arcs.dedup();
        let pairs = arcs.windows(2).filter(|two| two[0].0 == two[1].0);
        Self::new(nodes, pairs.map(|two| [(two[0].0 >> 32) as u32, two[0].0 as u32]))
    }

    /// How many nodes it has.
    pub fn order(&self) -> usize {
        self.starts.len() - 1
    }

    /// How many edges it has.
    pub fn size(&self) -> usize {
        self.ends.len() / 2
    }

    /// Every node.
    pub fn nodes(&self) -> std::ops::Range<u32> {
        0..self.order() as u32
    }

    /// The neighbours of a node, in order.
    #[inline]
    pub fn neighbours(&self, node: u32) -> &[u32] {
        &self.ends[self.starts[node as usize]..self.starts[node as usize + 1]]
    }

    /// How many neighbours a node has.
    #[inline]
    pub fn degree(&self, node: u32) -> usize {
        self.neighbours(node).len()
    }

    /// Each edge once, with its lower end first, in order.
    pub fn edges(&self) -> impl Iterator<Item = [u32; 2]> + Clone {
        self.nodes().flat_map(|a| self.neighbours(a).iter().filter(move |&&b| a < b).map(move |&b| [a, b]))
    }

    /// The edges among `nodes`, which are numbered anew in the order given.
    pub fn among(&self, nodes: &[u32]) -> Self {
        let numbers: foldhash::HashMap<u32, u32> = nodes.iter().copied().zip(0..).collect();
        let numbers = &numbers;
        let star = |(&node, own): (&u32, u32)| {
            self.neighbours(node).iter().filter_map(move |other| Some([own, *numbers.get(other)?]))
        };
        Self::new(nodes.len(), nodes.iter().zip(0..).flat_map(star))
    }
}

/// An edge as one number, whichever end comes first.
pub(crate) fn key([a, b]: [u32; 2]) -> u64 {
    u64::from(a.min(b)) << 32 | u64::from(a.max(b))
}
