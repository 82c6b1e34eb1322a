//! A whole space on one thread, cut into any number of regions.

use std::collections::BTreeMap;

use townsfolk_spatial::*;

pub type Met = BTreeMap<u32, Vec<u32>>;

pub struct Plane {
    pub regions: Vec<Region>,
    pub tick: u32,
    pub arrivals: Vec<(u32, u32)>,
    pub impasses: Vec<(u32, u32, Impasse)>,
    strips: Strips,
}

pub fn physics(width: f64, height: f64, wrap: bool, radius: f64) -> Physics {
    let space = Space::new(width, height, wrap);
    Physics { space, radius: Length::new(radius), crowd: 32, seed: 7, tick_seconds: 1.0, map: None }
}

impl Plane {
    pub fn new(physics: Physics, count: usize, bodies: impl IntoIterator<Item = Body>) -> Self {
        let strips = Strips::new(physics.space, count);
        let mut regions: Vec<_> =
            (0..count).map(|number| Region::new(physics.clone(), count, number)).collect();
        for (id, body) in bodies.into_iter().enumerate() {
            regions[strips.owner(body.at)].insert(BodyId(id as u32), body);
        }
        Self { regions, tick: 0, arrivals: Vec::new(), impasses: Vec::new(), strips }
    }

    pub fn order(&mut self, id: u32, order: Order) {
        self.regions.iter_mut().for_each(|region| region.order(BodyId(id), order.clone()));
    }

    pub fn step(&mut self) -> Met {
        self.tick += 1;
        let (tick, count) = (self.tick, self.regions.len());
        let mut inbound: Vec<Vec<Border>> = (0..count).map(|_| Vec::new()).collect();
        for region in &mut self.regions {
            region.step(tick, |id, end| match end {
                Ok(_) => self.arrivals.push((tick, id.0)),
                Err(impasse) => self.impasses.push((tick, id.0, impasse)),
            });
            let mut borders: Vec<_> = (0..count).map(|_| Border::default()).collect();
            region.export(&mut borders, |_, _| {});
            inbound.iter_mut().zip(borders).for_each(|(inbound, border)| inbound.push(border));
        }
        let mut met = Met::new();
        for (region, inbound) in self.regions.iter_mut().zip(&mut inbound) {
            region.import(inbound);
            region.contacts(tick, |id, others| {
                assert!(met.insert(id.0, others.iter().map(|other| other.id.0).collect()).is_none());
            });
        }
        let places = self.places();
        self.regions.iter_mut().for_each(|region| region.pursue(|id| places.get(id.0 as usize).copied()));
        met
    }

    pub fn places(&self) -> Vec<Point> {
        let bodies = self.regions.iter().flat_map(|region| region.bodies(|_| true));
        bodies.map(|(id, body)| (id, body.at)).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    pub fn within(&self, centre: Point, radius: f64) -> Vec<u32> {
        let (radius, mut found) = (Length::new(radius), Vec::new());
        for (number, region) in self.regions.iter().enumerate() {
            if self.strips.touches(number, centre, radius) {
                region.within(centre, radius, Filter::ANY, |body, _| found.push(body.id.0));
            }
        }
        found.sort();
        found
    }
}
