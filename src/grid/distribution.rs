//! The exact probability distribution of a dice total.

use super::Dice;

#[derive(Clone, Debug)]
pub struct Distribution {
    min: i32,
    probabilities: Vec<f64>,
}

impl Distribution {
    /// Returns the uniform distribution over `min..=max`.
    pub fn uniform(min: i32, max: i32) -> Self {
        let count = max - min + 1;
        Self { min, probabilities: vec![1.0 / f64::from(count); count as usize] }
    }

    pub fn from_dice(dice: Dice) -> Self {
        Self::uniform(0, 0).add_dice(dice)
    }

    pub fn add_dice(mut self, dice: Dice) -> Self {
        for _ in 0..dice.count {
            let sides = dice.sides as usize;
            let mut sums = vec![0.0; self.probabilities.len() + sides - 1];
            for (offset, probability) in self.probabilities.iter().enumerate() {
                let face_probability = probability / f64::from(dice.sides);
                for sum in &mut sums[offset..offset + sides] {
                    *sum += face_probability;
                }
            }
            self.probabilities = sums;
        }
        self.min += dice.count + dice.bonus;
        self
    }

    /// Iterates over `(total, probability)` pairs by ascending total.
    pub fn iter_totals(&self) -> impl Iterator<Item = (i32, f64)> {
        (self.min..).zip(self.probabilities.iter().copied())
    }
}
