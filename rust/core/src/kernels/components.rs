//! Connected components of a mask held as runs. Time is close to linear in the number of runs.

use alloc::vec::Vec;

use crate::Run;

/// Which pixels are neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Connectivity {
    /// Those that share a side.
    Four,
    /// Those that share a side or a corner.
    Eight,
}

/// The memory for labelling masks. It allocates only for a mask of more runs than its capacity.
///
/// ```
/// use rima_core::Run;
/// use rima_core::kernels::components::{Components, Connectivity};
///
/// // #..#
/// // .#.#
/// let runs = [(0, 0, 1), (0, 3, 4), (1, 1, 2), (1, 3, 4)].map(|(row, start, stop)| Run { row, start, stop });
/// let mut components = Components::with_capacity(runs.len());
/// assert_eq!(components.label(&runs, Connectivity::Four), (&[0, 1, 2, 1][..], 3));
/// assert_eq!(components.label(&runs, Connectivity::Eight), (&[0, 1, 0, 1][..], 2));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Components {
    parents: Vec<u32>,
}

impl Components {
    /// Makes room for masks of up to `runs` runs.
    pub fn with_capacity(runs: usize) -> Self {
        Self { parents: Vec::with_capacity(runs) }
    }

    /// Each run's component, and how many there are. Components are numbered from 0, in the
    /// reading order of their first pixels.
    pub fn label(&mut self, runs: &[Run], connectivity: Connectivity) -> (&[u32], usize) {
        let reach = u64::from(connectivity == Connectivity::Eight);
        // Rows and columns as one number, so that one comparison orders any two places.
        let place = |row: u16, column: u16| u64::from(row) << 32 | u64::from(column);
        let next_row = 1 << 32;
        self.parents.clear();
        self.parents.extend(0..runs.len() as u32);
        let mut above = 0;
        for (index, run) in runs.iter().enumerate() {
            let (start, stop) = (place(run.row, run.start), place(run.row, run.stop));
            while place(runs[above].row, runs[above].stop) + next_row + reach <= start {
                above += 1;
            }
            let mut other = above;
            while place(runs[other].row, runs[other].start) + next_row < stop + reach {
                unite(&mut self.parents, other as u32, index as u32);
                other += 1;
            }
        }
        let count = number(&mut self.parents);
        (&self.parents, count)
    }
}

/// Joins two sets of a forest in which no node comes before its parent.
#[inline(always)]
pub(crate) fn unite(parents: &mut [u32], mut a: u32, mut b: u32) {
    // Rem's algorithm: climb on the side of the later parent, and hang that side on the other.
    loop {
        let (above_a, above_b) = (parents[a as usize], parents[b as usize]);
        let (later, above_later) = if above_a > above_b { (a, above_a) } else { (b, above_b) };
        let earlier = above_a.min(above_b);
        parents[later as usize] = earlier;
        if above_later == later || above_later == earlier {
            return;
        }
        (a, b) = (above_later, earlier);
    }
}

/// Replaces each node's parent with the number of its set, and returns how many sets there are.
pub(crate) fn number(parents: &mut [u32]) -> usize {
    let mut count = 0;
    for index in 0..parents.len() {
        let parent = parents[index] as usize;
        // A root reads back the new number, so there is no branch to mispredict.
        parents[index] = count;
        parents[index] = parents[parent];
        count += u32::from(parent == index);
    }
    count as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label(picture: &[&str], connectivity: Connectivity) -> (Vec<u32>, usize) {
        let mut runs = Vec::new();
        for (row, text) in picture.iter().enumerate() {
            let bytes: Vec<u8> = text.bytes().map(|byte| u8::from(byte == b'#')).collect();
            fearless_simd::dispatch!(crate::simd::best(), simd => {
                crate::kernels::runs::push_nonzero(simd, &bytes, row, 0, &mut runs)
            });
        }
        let mut components = Components::default();
        let (numbers, count) = components.label(&runs, connectivity);
        (numbers.to_vec(), count)
    }

    #[test]
    fn arms_that_meet_lower_down_are_one_component() {
        let (numbers, count) = label(&["#.#.#.#", "#.###.#", "###...#"], Connectivity::Four);
        assert_eq!((&numbers[..], count), (&[0, 0, 0, 1, 0, 0, 1, 0, 1][..], 2));
    }

    #[test]
    fn an_empty_row_parts_components() {
        assert_eq!(label(&["##", "..", "##"], Connectivity::Eight).1, 2);
        assert_eq!(label(&[".."], Connectivity::Eight).1, 0);
    }

    #[test]
    fn corners_join_only_when_asked() {
        let picture = [".#.", "#.#", ".#."];
        assert_eq!(label(&picture, Connectivity::Four).1, 4);
        assert_eq!(label(&picture, Connectivity::Eight).1, 1);
    }
}
