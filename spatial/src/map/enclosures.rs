//! Which open cells can be walked between, so that a hopeless search is never begun.

use petgraph::unionfind::UnionFind;

use super::Cell;
use super::bits::Bits;

/// The enclosure of each stretch of open cells. That takes far less room than a label for each cell.
pub(super) struct Enclosures {
    /// Where each row begins in `runs`, and the end.
    rows: Vec<usize>,
    /// The first column of each stretch, and its enclosure; none if there is but one enclosure.
    runs: Vec<(i32, u32)>,
    pub sizes: Vec<u64>,
}

impl Enclosures {
    pub fn new(bits: &Bits) -> Self {
        let (mut rows, mut runs) = (vec![0], Vec::new());
        for y in 0..bits.height {
            runs.extend(bits.runs(y));
            rows.push(runs.len());
        }
        let mut sets = UnionFind::<u32>::new(runs.len());
        for &[top, middle, bottom] in rows.array_windows() {
            let (mut above, mut below) = (top, middle);
            while above < middle && below < bottom {
                if runs[above].start < runs[below].end && runs[below].start < runs[above].end {
                    sets.union(above as u32, below as u32);
                }
                if runs[above].end < runs[below].end { above += 1 } else { below += 1 }
            }
        }
        let (mut numbers, mut sizes) = (vec![None; runs.len()], Vec::new());
        let label = |(run, set): (std::ops::Range<i32>, u32)| {
            let number = *numbers[set as usize].get_or_insert(sizes.len() as u32);
            sizes.resize(sizes.len().max(number as usize + 1), 0);
            sizes[number as usize] += run.len() as u64;
            (run.start, number)
        };
        let runs = runs.into_iter().zip(sets.into_labeling()).map(label).collect();
        Self { rows, runs: if sizes.len() > 1 { runs } else { Vec::new() }, sizes }
    }

    /// The enclosure of an open cell.
    pub fn of(&self, cell: Cell) -> u32 {
        if self.runs.is_empty() {
            return 0;
        }
        let row = &self.runs[self.rows[cell.y as usize]..self.rows[cell.y as usize + 1]];
        row[row.partition_point(|run| run.0 <= cell.x) - 1].1
    }
}
