//! Jump point search (Harabor and Grastien, 2014), scanning 63 cells at a time.
//!
//! Of all the equally short ways across open ground it follows one, the diagonal steps first, and so
//! needs to stop only where a wall ends beside it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use super::bits::Bits;
use super::{Cell, Map};

const STRAIGHT: u64 = 1 << 30;
const DIAGONAL: u64 = (STRAIGHT as f64 * std::f64::consts::SQRT_2) as u64;
const DIRECTIONS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// The length of the shortest way across open ground.
fn octile(from: Cell, to: Cell) -> u64 {
    let (dx, dy) = (u64::from(from.x.abs_diff(to.x)), u64::from(from.y.abs_diff(to.y)));
    dx.min(dy) * DIAGONAL + dx.abs_diff(dy) * STRAIGHT
}

/// The first cell along a row at which a wall beside it has just ended, or which is `goal`.
#[inline]
fn scan(bits: &Bits, from: i32, row: i32, step: i32, goal: Option<i32>) -> Option<i32> {
    let mut x = from;
    let (stop, is_open) = loop {
        let ahead = if step > 0 {
            let [above, own, below] = [-1, 0, 1].map(|side| bits.window(x, row + side));
            ((above & !(above << 1) | below & !(below << 1) | !own) & !1).trailing_zeros()
        } else {
            let [above, own, below] = [-1, 0, 1].map(|side| bits.window(x - 63, row + side));
            ((above & !(above >> 1) | below & !(below >> 1) | !own) & u64::MAX >> 1).leading_zeros()
        };
        x += step * ahead.min(63) as i32;
        if ahead < 64 {
            break (x, bits.get(x, row));
        }
    };
    let is_on_the_way = |goal: &i32| (goal - from) * step > 0 && (stop - goal) * step >= 0;
    goal.filter(is_on_the_way).or(is_open.then_some(stop))
}

fn straight(map: &Map, Cell { x, y }: Cell, (dx, dy): (i32, i32), goal: Cell) -> Option<Cell> {
    if dy == 0 {
        scan(&map.rows, x, y, dx, (goal.y == y).then_some(goal.x)).map(|x| Cell { x, y })
    } else {
        scan(&map.columns, y, x, dy, (goal.x == x).then_some(goal.y)).map(|y| Cell { x, y })
    }
}

fn jump(map: &Map, mut at: Cell, (dx, dy): (i32, i32), goal: Cell) -> Option<Cell> {
    if dx == 0 || dy == 0 {
        return straight(map, at, (dx, dy), goal);
    }
    while [(dx, 0), (0, dy), (dx, dy)].iter().all(|(x, y)| map.rows.get(at.x + x, at.y + y)) {
        at = Cell { x: at.x + dx, y: at.y + dy };
        if at == goal
            || straight(map, at, (dx, 0), goal).or_else(|| straight(map, at, (0, dy), goal)).is_some()
        {
            return Some(at);
        }
    }
    None
}

/// Whether a shortest way that reached `at` going `came` may need to leave it going `next`.
fn may_turn(map: &Map, at: Cell, came: (i32, i32), next: (i32, i32)) -> bool {
    let side = match came {
        (0, 0) => return true,
        _ if next.0 * came.0 < 0 || next.1 * came.1 < 0 => return false,
        (_, 0) => (0, next.1),
        (0, _) => (next.0, 0),
        _ => return true,
    };
    side == (0, 0) || !map.rows.get(at.x + side.0 - came.0, at.y + side.1 - came.1)
}

/// Which way a search finds.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Manner {
    /// Whether it breaks ties the other way.
    pub is_mirrored: bool,
    /// Whether it settles for a way that is up to a quarter longer than the shortest (Pohl's weighted A*). Among houses
    /// its work then grows with the distance, and not with the square of that.
    pub is_hasty: bool,
}

/// The cells at which the way may turn, with both ends.
pub(super) fn search(
    map: &Map,
    start: Cell,
    goal: Cell,
    Manner { is_mirrored, is_hasty }: Manner,
) -> Option<Vec<Cell>> {
    let guess = |from: Cell| octile(from, goal) + if is_hasty { octile(from, goal) / 4 } else { 0 };
    let mut best = HashMap::<Cell, (u64, Cell)>::with_capacity_and_hasher(256, Default::default());
    let mut open = BinaryHeap::from([(Reverse(guess(start)), 0, 0, start)]);
    best.insert(start, (0, start));
    while let Some((_, walked, _, at)) = open.pop() {
        let (least, before) = best[&at];
        if at == goal {
            let back = std::iter::successors(Some(goal), |&at| (at != start).then(|| best[&at].1));
            let mut turns: Vec<Cell> = back.collect();
            turns.reverse();
            return Some(turns);
        }
        let came = ((at.x - before.x).signum(), (at.y - before.y).signum());
        let ways = DIRECTIONS.into_iter().filter(|&next| walked == least && may_turn(map, at, came, next));
        for next in ways.filter_map(|way| jump(map, at, way, goal)) {
            let (walked, known) = (walked + octile(at, next), best.entry(next).or_insert((u64::MAX, at)));
            if walked < known.0 {
                *known = (walked, at);
                open.push((
                    Reverse(walked + guess(next)),
                    walked,
                    (next.x - next.y) * if is_mirrored { -1 } else { 1 },
                    next,
                ));
            }
        }
    }
    None
}
