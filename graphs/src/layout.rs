//! Places for the nodes of a drawing.

use crate::{Graph, Partition};

const STEPS: usize = 40;
/// The turn between two seeds of a sunflower, in radians.
const GOLDEN: f32 = 2.399_963;

type Spot = [f32; 2];

fn sunflower(number: usize) -> Spot {
    let ((sin, cos), reach) = (libm::sincosf(number as f32 * GOLDEN), (number as f32 + 0.5).sqrt());
    [reach * cos, reach * sin]
}

/// Moves discs of these radii so that those with an edge come together, and none lies on another.
fn settle(spots: &mut [Spot], radii: &[f32], edges: &[([u32; 2], f32)]) {
    for step in 0..STEPS {
        // The last steps only part the discs.
        let heat = (1.0 - step as f32 / (0.8 * STEPS as f32)).max(0.0);
        spots.iter_mut().for_each(|spot| *spot = spot.map(|at| at * (1.0 - 0.06 * heat)));
        for &([a, b], pull) in edges {
            let [from, to] = [spots[a as usize], spots[b as usize]];
            shift(spots, [a as usize, b as usize], [0, 1].map(|axis| (to[axis] - from[axis]) * pull * heat));
        }
        for (a, b) in (0..radii.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let ([x, y], room) = ([0, 1].map(|axis| spots[b][axis] - spots[a][axis]), radii[a] + radii[b]);
            if x * x + y * y < room * room {
                let apart = (x * x + y * y).sqrt().max(1e-3);
                shift(spots, [a, b], [x + 1e-3, y].map(|along| along / apart * (apart - room) * 0.6));
            }
        }
    }
}

fn shift(spots: &mut [Spot], [a, b]: [usize; 2], by: Spot) {
    for axis in 0..2 {
        spots[a][axis] += by[axis];
        spots[b][axis] -= by[axis];
    }
}

/// A place for each node that is in a community, about 2 apart, with each community in a disc of its own.
/// It takes the square of the largest community, and of their number, so it is for a few thousand nodes.
pub fn lay_out(graph: &Graph, partition: &Partition) -> Vec<Option<Spot>> {
    let members = partition.members();
    let inner = |nodes: &Vec<u32>| {
        let (own, mut spots): (_, Vec<Spot>) =
            (graph.among(nodes), (0..nodes.len()).map(sunflower).collect());
        let pull = |[a, b]: [u32; 2]| ([a, b], 0.25 / own.degree(a).max(own.degree(b)) as f32);
        settle(&mut spots, &vec![1.1; nodes.len()], &own.edges().map(pull).collect::<Vec<_>>());
        let centre = [0, 1].map(|axis| spots.iter().map(|spot| spot[axis]).sum::<f32>() / spots.len() as f32);
        spots.into_iter().map(|[x, y]| [x - centre[0], y - centre[1]]).collect::<Vec<Spot>>()
    };
    let inners: Vec<Vec<Spot>> = members.iter().map(inner).collect();
    let radius =
        |spots: &Vec<Spot>| spots.iter().map(|[x, y]| (x * x + y * y).sqrt()).fold(0.0, f32::max) + 2.5;
    let radii: Vec<f32> = inners.iter().map(radius).collect();

    let community = |node: u32| partition.communities[node as usize];
    let outer =
        Graph::new(members.len(), graph.edges().filter_map(|[a, b]| Some([community(a)?, community(b)?])));
    let pulls: Vec<_> =
        outer.edges().map(|[a, b]| ([a, b], 0.1 / outer.degree(a).max(outer.degree(b)) as f32)).collect();
    let spread = 1.3 * radii.iter().sum::<f32>() / radii.len().max(1) as f32;
    let mut centres: Vec<Spot> =
        (0..members.len()).map(|at| sunflower(at).map(|along| along * spread)).collect();
    settle(&mut centres, &radii, &pulls);

    let mut places = vec![None; graph.order()];
    for ((nodes, spots), [x, y]) in members.iter().zip(inners).zip(centres) {
        nodes
            .iter()
            .zip(spots)
            .for_each(|(&node, spot)| places[node as usize] = Some([x + spot[0], y + spot[1]]));
    }
    places
}
