//! The little arithmetic that several stages share.

/// `value` to the nearest whole number, halves up; 0 if it is negative.
pub fn whole(value: f64) -> usize {
    (value + 0.5) as usize
}

/// The value that would stand at `rank`, from 0, if `values` were sorted.
///
/// It settles one bit at a time by counting, which vectorises and needs no copy to sort.
#[inline(always)]
pub fn ranked(values: impl Iterator<Item = u16> + Clone, rank: usize) -> u16 {
    let top = values.clone().fold(0, u16::max);
    let mut found = 0;
    for bit in (0..u16::BITS - top.leading_zeros()).rev() {
        let trial = found | 1 << bit;
        let below: u32 = values.clone().map(|value| u32::from(value < trial)).sum();
        found = if below as usize <= rank { trial } else { found };
    }
    found
}

/// The second moments of weighted points.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    weight: f64,
    row: f64,
    column: f64,
    squares: Spread,
}

/// Sums of squares and products of rows and columns.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    pub rows: f64,
    pub columns: f64,
    pub both: f64,
}

impl Spread {
    pub fn add(&mut self, row: f64, column: f64, weight: f64) {
        self.rows += weight * row * row;
        self.columns += weight * column * column;
        self.both += weight * row * column;
    }

    pub fn merge(&mut self, other: Self) {
        self.rows += other.rows;
        self.columns += other.columns;
        self.both += other.both;
    }

    /// The larger and the smaller eigenvalue.
    pub fn extremes(self) -> (f64, f64) {
        let (mean, half) = ((self.rows + self.columns) / 2.0, (self.rows - self.columns) / 2.0);
        let radius = libm::sqrt(half * half + self.both * self.both);
        (mean + radius, mean - radius)
    }
}

impl Moments {
    pub fn add(&mut self, row: f64, column: f64, weight: f64) {
        self.weight += weight;
        self.row += weight * row;
        self.column += weight * column;
        self.squares.add(row, column, weight);
    }

    pub fn weight(self) -> f64 {
        self.weight
    }

    /// The sums of squares about the centroid.
    pub fn spread(self) -> Spread {
        let weight = self.weight.max(1.0);
        Spread {
            rows: self.squares.rows - self.row * self.row / weight,
            columns: self.squares.columns - self.column * self.column / weight,
            both: self.squares.both - self.row * self.column / weight,
        }
    }
}
