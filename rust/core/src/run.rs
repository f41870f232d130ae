//! Masks as runs of pixels.

/// The pixels `start..stop` of one row. A mask is a list of runs, in reading order, that neither
/// overlap nor abut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Run {
    /// The row.
    pub row: u16,
    /// The first column.
    pub start: u16,
    /// One past the last column.
    pub stop: u16,
}

impl Run {
    /// The number of pixels.
    #[inline(always)]
    pub fn pixels(self) -> u32 {
        u32::from(self.stop - self.start)
    }
}
