//! The median of a long window within one row, which is kept sorted as it slides.

use super::reflect;

/// Filters one row. `sorted` is scratch of the window's length.
pub(super) fn filter_row<T: Copy + Ord>(row: &[T], sorted: &mut [T], out: &mut [T]) {
    let length = sorted.len();
    let at = |index: usize| row[reflect(index as isize - (length / 2) as isize, row.len())];
    sorted.iter_mut().enumerate().for_each(|(index, value)| *value = at(index));
    sorted.sort_unstable();
    for (column, out) in out.iter_mut().enumerate() {
        *out = sorted[length / 2];
        let (leaving, coming) = (at(column), at(column + length));
        let from = sorted.partition_point(|&value| value < leaving);
        let to = sorted.partition_point(|&value| value < coming);
        if from < to {
            sorted.copy_within(from + 1..to, from);
            sorted[to - 1] = coming;
        } else {
            sorted.copy_within(to..from, to + 1);
            sorted[to] = coming;
        }
    }
}
