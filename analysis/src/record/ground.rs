//! `ground.json`: as much of a run's space as its report draws, so that a report needs no file outside the folder.

use serde::{Deserialize, Serialize};
use townsfolk_agents::{Place, Shape};
use townsfolk_runtime::Cell;
use townsfolk_scenario::Town;

/// The most cells along a side. A larger map is drawn coarser.
const CELLS: f64 = 400.0;
const PLACES: usize = 2000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Site {
    pub name: String,
    pub kind: String,
    pub centre: [f32; 2],
    /// Half its width and height.
    pub reach: [f32; 2],
    pub is_round: bool,
}

/// The first district. A space that has no districts is one.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ground {
    /// How many there are, across and down.
    pub districts: [u32; 2],
    /// The size of each.
    pub size: [f32; 2],
    /// The side of a cell of `walls`.
    pub stride: u32,
    /// Each run of walls in a row: its column, its row and its length.
    pub walls: Vec<[u32; 3]>,
    pub places: Vec<Site>,
}

fn site(place: &Place) -> Site {
    let (reach, is_round) = match place.shape {
        Shape::Disc(radius) => ([radius; 2], true),
        Shape::Box(reach) => (reach, false),
    };
    let [centre, reach] =
        [[place.centre.x(), place.centre.y()], reach].map(|pair| pair.map(|along| along as f32));
    Site { name: place.name.clone(), kind: place.kind.clone(), centre, reach, is_round }
}

impl Ground {
    pub fn of(town: &Town) -> Option<Self> {
        let (whole, atlas) = (town.space()?.size(), town.atlas());
        let size = [0, 1].map(|axis| whole[axis].min(atlas.districts.size[axis]));
        let (stride, mut walls) = ((size[0].max(size[1]) / CELLS).ceil() as u32, Vec::<[u32; 3]>::new());
        let [columns, rows] = size.map(|side| if town.map().is_some() { side as u32 / stride } else { 0 });
        for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
            let cell = Cell { x: (x * stride) as i32, y: (y * stride) as i32 };
            match walls.last_mut() {
                _ if town.map().is_some_and(|map| map.is_open(cell)) => {}
                Some([from, row, length]) if (*from + *length, *row) == (x, y) => *length += 1,
                _ => walls.push([x, y, 1]),
            }
        }
        let places = atlas.places.iter().take(PLACES).map(site).collect();
        Some(Self {
            districts: atlas.districts.across,
            size: size.map(|side| side as f32),
            stride,
            walls,
            places,
        })
    }
}
