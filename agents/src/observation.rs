//! Observation: whether one NPC cares to speak to another, by the look of them.

/// The chances that go with one visible trait.
#[derive(Clone, Debug)]
pub struct Matrix {
    /// A row for each value of the observer's, with a chance for each value of the observed.
    pub chances: Vec<Vec<f32>>,
}

/// The visible traits of a world.
///
/// An NPC's *appearance* is all its values as one number, which fits in a body's look. Each trait is
/// a digit of it, which is 0 for one who lacks the trait.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// A matrix for each trait.
    pub matrices: Vec<Matrix>,
}

impl Observation {
    /// The appearance of one who has these values, as an index into each matrix.
    pub fn appearance(&self, value: impl Fn(usize) -> Option<usize>) -> u32 {
        let digits = self.matrices.iter().enumerate().rev();
        digits.fold(0, |rest, (at, matrix)| {
            rest * (matrix.chances.len() + 1) + value(at).map_or(0, |value| value + 1)
        }) as u32
    }

    /// The chance that every trait passes. A trait that either lacks always does.
    pub fn chance(&self, observer: u32, observed: u32) -> f32 {
        let (mut observer, mut observed, mut chance) = (observer as usize, observed as usize, 1.0);
        for Matrix { chances } in &self.matrices {
            let base = chances.len() + 1;
            if let (Some(row), Some(column)) =
                ((observer % base).checked_sub(1), (observed % base).checked_sub(1))
            {
                chance *= chances[row][column];
            }
            (observer, observed) = (observer / base, observed / base);
        }
        chance
    }
}

/// A good tie raises a chance toward 1, and a bad one lowers it toward 0.
pub fn swayed(chance: f32, level: f32) -> f32 {
    chance + level / 100.0 * if level > 0.0 { 1.0 - chance } else { chance }
}
