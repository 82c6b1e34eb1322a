//! The outlines of Tiled's objects, and the cells that they block.

use std::f64::consts::TAU;

use serde::Deserialize;
use townsfolk_runtime::Cell;

use super::{MapFile, Mark};

/// An ellipse is taken as a polygon of this many sides.
const SIDES: u32 = 32;

#[derive(Deserialize)]
struct Corner {
    x: f64,
    y: f64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    name: String,
    /// Tiled 1.9 alone writes `class`.
    #[serde(rename = "type", alias = "class")]
    pub class: String,
    pub gid: Option<u32>,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    rotation: f64,
    ellipse: bool,
    polygon: Option<Vec<Corner>>,
    polyline: Option<Vec<Corner>>,
}

impl Object {
    /// Its outline in cells, given where a point in pixels is.
    fn outline(&self, to_cells: impl Fn([f64; 2]) -> [f64; 2]) -> Vec<[f64; 2]> {
        let (width, height) = (self.width, self.height);
        // A tile hangs up from its position, and all else down.
        let top = if self.gid.is_some() { -height } else { 0.0 };
        let own: Vec<[f64; 2]> = match self.polygon.as_ref().or(self.polyline.as_ref()) {
            Some(corners) if !corners.is_empty() => {
                corners.iter().map(|corner| [corner.x, corner.y]).collect()
            }
            _ if self.ellipse => (0..SIDES)
                .map(|side| libm::sincos(f64::from(side) * TAU / f64::from(SIDES)))
                .map(|(sin, cos)| [(1.0 + cos) * width / 2.0, (1.0 + sin) * height / 2.0])
                .collect(),
            _ => vec![[0.0, top], [width, top], [width, top + height], [0.0, top + height]],
        };
        let (sin, cos) = libm::sincos(self.rotation.to_radians());
        own.into_iter()
            .map(|[x, y]| to_cells([self.x + x * cos - y * sin, self.y + x * sin + y * cos]))
            .collect()
    }

    pub fn mark(&self, to_cells: impl Fn([f64; 2]) -> [f64; 2]) -> Mark {
        let outline = self.outline(to_cells);
        let corner = |pick: fn(f64, f64) -> f64| {
            [0, 1].map(|axis| outline.iter().map(|at| at[axis]).fold(outline[0][axis], pick))
        };
        let (corners, is_line) =
            ([corner(f64::min), corner(f64::max)], self.polygon.is_some() || self.polyline.is_some());
        Mark {
            name: self.name.clone(),
            class: self.class.clone(),
            corners,
            line: if is_line { outline } else { Vec::new() },
        }
    }

    /// Blocks each cell whose middle it covers. A line, or a shape thinner than a cell, blocks each that it crosses.
    pub fn block(&self, map: &mut MapFile, to_cells: impl Fn([f64; 2]) -> [f64; 2]) {
        let (outline, [[left, top], [right, bottom]]) =
            (self.outline(&to_cells), self.mark(&to_cells).corners);
        let [origin, far] = [[0.0; 2], [self.width, self.height]].map(&to_cells);
        let is_thin = (right - left).min(bottom - top) < 1.0 - 1e-6
            || (self.polygon.is_none() && (far[0] - origin[0]).min(far[1] - origin[1]) < 1.0 - 1e-6);
        let closing = [outline[outline.len() - 1], outline[0]];
        let edges = || outline.array_windows().copied().chain(self.polyline.is_none().then_some(closing));
        let [width, height] = [map.width, map.height].map(f64::from);
        for y in top.max(0.0) as i32..=bottom.min(height) as i32 {
            let mut fill = |from: f64, to: f64| {
                (from.max(0.0) as i32..to.min(width) as i32).for_each(|x| map.block(Cell { x, y }))
            };
            let x_at = |[a, b]: [[f64; 2]; 2], y: f64| {
                a[0] + (b[0] - a[0]) * ((y - a[1]) / (b[1] - a[1])).clamp(0.0, 1.0)
            };
            let (row, middle) = (f64::from(y), f64::from(y) + 0.5);
            if is_thin {
                // One that only touches a cell's top or left edge leaves it open, unless it lies along that edge.
                let is_in_row = |&[a, b]: &[[f64; 2]; 2]| {
                    a[1].min(b[1]) < row + 1.0 && (a[1].max(b[1]) > row || top == row && bottom == row)
                };
                for edge @ [a, b] in edges().filter(is_in_row) {
                    let [one, other] =
                        if a[1] == b[1] { [a[0], b[0]] } else { [row, row + 1.0].map(|y| x_at(edge, y)) };
                    fill(one.min(other).floor(), one.max(other).ceil().max(left.floor() + 1.0));
                }
            } else {
                let crossed = edges().filter(|[a, b]| (a[1] <= middle) != (b[1] <= middle));
                let mut crossings: Vec<f64> = crossed.map(|edge| x_at(edge, middle)).collect();
                crossings.sort_by(f64::total_cmp);
                crossings
                    .as_chunks()
                    .0
                    .iter()
                    .for_each(|[from, to]| fill((from - 0.5).ceil(), (to - 0.5).ceil()));
            }
        }
    }
}
