//! `NdM+K` dice and seeded random streams.

use std::{fmt, str::FromStr};

use rand::{RngExt, SeedableRng};
use serde::{Serialize, Serializer};

/// Unlike `StdRng`, this generator is the same on every platform and in every version.
pub type Rng = rand::rngs::Xoshiro256PlusPlus;

/// Derives an independent stream from `seed` and `purpose`, so that draws from one stream never affect another.
pub fn create_rng_stream(seed: u64, purpose: &str) -> Rng {
    Rng::seed_from_u64(xxhash_rust::xxh3::xxh3_64_with_seed(purpose.as_bytes(), seed))
}

pub fn roll_chance(rng: &mut Rng, percent: i32) -> bool {
    rng.random_range(0..100) < percent
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Dice {
    pub count: i32,
    pub sides: i32,
    pub bonus: i32,
}

impl Dice {
    const MAX_COUNT: i64 = 50;
    const MAX_SIDES: i64 = 100;
    const MAX_BONUS: i64 = 10_000;

    pub fn roll(self, rng: &mut Rng) -> i32 {
        (0..self.count).map(|_| rng.random_range(1..=self.sides)).sum::<i32>() + self.bonus
    }

    pub fn compute_mean(self) -> f64 {
        f64::from(self.count * (self.sides + 1)) / 2.0 + f64::from(self.bonus)
    }

    /// Returns the mean multiplied by 10, for code that must use integer arithmetic.
    pub fn compute_mean_tenths(self) -> i32 {
        self.count * (self.sides + 1) * 5 + self.bonus * 10
    }

    pub fn is_zero(self) -> bool {
        self == Self::default()
    }
}

impl FromStr for Dice {
    type Err = String;

    /// Parses `2d6+1`, `2D6 - 1`, `d6` or a non-negative integer.
    fn from_str(text: &str) -> Result<Self, String> {
        let parse_number = |digits: &str| {
            let digits = digits.trim();
            if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(format!("`{text}` is not dice; write them like \"2d6+1\""));
            }
            Ok(digits.parse().unwrap_or(i64::MAX))
        };
        let (count, sides, bonus) = match text.split_once(['d', 'D']) {
            None => (0, 0, parse_number(text)?),
            Some((count, rest)) => {
                let count = if count.trim().is_empty() { 1 } else { parse_number(count)? };
                let (sides, bonus) = match (rest.split_once('+'), rest.split_once('-')) {
                    (Some((sides, bonus)), _) => (parse_number(sides)?, parse_number(bonus)?),
                    (_, Some((sides, penalty))) => (parse_number(sides)?, -parse_number(penalty)?),
                    _ => (parse_number(rest)?, 0),
                };
                if !(1..=Self::MAX_COUNT).contains(&count) {
                    return Err(format!("`{text}` must roll 1 to {} dice", Self::MAX_COUNT));
                }
                if !(1..=Self::MAX_SIDES).contains(&sides) {
                    return Err(format!("the dice of `{text}` must have 1 to {} sides", Self::MAX_SIDES));
                }
                (count, sides, bonus)
            }
        };
        if bonus.abs() > Self::MAX_BONUS {
            return Err(format!("`{text}` adds more than the limit of {}", Self::MAX_BONUS));
        }
        Ok(Self { count: count as i32, sides: sides as i32, bonus: bonus as i32 })
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.count, self.bonus) {
            (0, bonus) => write!(f, "{bonus}"),
            (count, 0) => write!(f, "{count}d{}", self.sides),
            (count, bonus) => write!(f, "{count}d{}{bonus:+}", self.sides),
        }
    }
}

impl Serialize for Dice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
