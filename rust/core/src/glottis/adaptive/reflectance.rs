//! The tissue that each pixel would show if the glottis were shut, and from it the level below
//! which the pixel is glottis.

use fearless_simd::dispatch;

use super::constants::*;
use super::numbers::whole;
use super::patch::{Buffers, Patch};
use super::ramp::{CONTRAST, FLOOR, Ramp, of_contrast};
use crate::kernels::morphology::Filter::{BlurAcross, BlurDown, Dilate, Erode};
use crate::kernels::morphology::{Plane, Radius, mean_up};
use crate::{Frame, Level, Pixel, Shape};

/// A patch and what is made from it. All but `smooth` have one row for each bin.
pub struct Reflectance<P> {
    pub buffers: Buffers<P>,
    smooth: Plane<u8>,
    smooth_spare: Plane<u8>,
    /// The bins; later their local mean.
    binned: Plane<u8>,
    /// The darkest level near each pixel.
    darkest: Plane<u8>,
    /// The tissue, filled in from both sides alone. It follows a shadow that crosses the axis.
    walls: Plane<u8>,
    /// The tissue, filled in along the axis too.
    tissue: Plane<u8>,
    /// The threshold, once it is made.
    spare: Plane<u8>,
}

impl<P: Pixel> Reflectance<P> {
    pub fn new(capacity: usize) -> Self {
        let (full, half) =
            (|| Plane::with_capacity(capacity), || Plane::with_capacity(capacity / 2));
        Self {
            buffers: Buffers::new(capacity),
            smooth: full(),
            smooth_spare: full(),
            binned: half(),
            darkest: half(),
            walls: half(),
            tissue: half(),
            spare: half(),
        }
    }

    /// Reads the patch, unsmoothed.
    pub fn read(&mut self, level: Level, patch: &Patch, frame: Frame<'_, P>, ramp: Ramp) {
        patch.read(level, frame, ramp, &mut self.buffers, self.smooth.reset(patch.shape));
    }

    /// The noise of the patch just read, as a share of the contrast. Stripes and the honeycomb of
    /// a fibre bundle count too.
    pub fn noise(&self, patch: &Patch) -> f64 {
        let (zone, (top, left), grain) = (patch.zone(), patch.origin, patch.grain);
        let mut sum = 0;
        for row in top..top + zone.rows {
            let taps = [left - grain, left, left + grain]
                .map(|at| &self.smooth.row(row)[at..][..zone.columns]);
            let bends = taps[0].iter().zip(taps[1]).zip(taps[2]);
            let row: u32 = bends.map(|((&a, &b), &c)| u32::from(mean_up(a, c).abs_diff(b))).sum();
            sum += u64::from(row);
        }
        sum as f64 / zone.pixels() as f64 / CONTRAST
    }

    /// Smooths the patch just read and estimates its tissue: an opening takes out the highlights,
    /// and a closing fills in the glottis.
    pub fn find_tissue(&mut self, level: Level, patch: &Patch) {
        for filter in patch.smoothing() {
            self.smooth.filter(level, &[filter], &mut self.smooth_spare);
        }
        self.bin(level, patch);
        let Self { binned, darkest, walls, tissue, spare, .. } = self;
        let (along, across) = (Radius::new(TISSUE_BINS, 0), Radius::new(0, patch.gap));
        darkest.filter_from(level, binned, &[Erode(Radius::new(1, patch.speck))], spare);
        let fill = [Dilate(Radius::new(1, patch.speck + patch.gap)), Erode(across)];
        walls.filter_from(level, darkest, &fill, spare);
        tissue.filter_from(level, walls, &[Dilate(along), Erode(along)], spare);
    }

    fn bin(&mut self, level: Level, patch: &Patch) {
        let Shape { rows, columns } = patch.shape;
        let (smooth, bin) = (&self.smooth, patch.bin);
        let binned = self.binned.reset(Shape::new(rows / bin, columns));
        // Smoothing has mixed the rows already, so two of them stand for a bin.
        let (upper, lower) = (bin / 4, bin - 1 - bin / 4);
        let count = (rows - lower) * columns;
        let pairs = [upper, lower].map(|row| &smooth.rows(row..rows)[..count]);
        let means = self.smooth_spare.reset(patch.shape);
        dispatch!(level, _simd => {
            for ((mean, &a), &b) in means.iter_mut().zip(pairs[0]).zip(pairs[1]) {
                *mean = mean_up(a, b);
            }
        });
        for (out, means) in binned.chunks_exact_mut(columns).zip(means.chunks(bin * columns)) {
            out.copy_from_slice(&means[..columns]);
        }
    }

    /// Makes the threshold from the tissue.
    ///
    /// Blur keeps a thin slit from reaching the floor, and a fold's edge is dimmer than its middle,
    /// so the threshold is a weighted mean of the tissue, the floor, the local mean and the darkest
    /// level nearby.
    pub fn find_threshold(&mut self, level: Level, patch: &Patch, edge_level: f64) {
        let Self { binned: mean, darkest, walls, tissue, spare, .. } = self;
        let rest = Radius::new(NEAR_BINS - 1, patch.near.saturating_sub(patch.speck));
        darkest.filter(level, &[Erode(rest)], spare);
        let [a, b, c] = [1, 2, 4].map(|step| BlurAcross(step * patch.spread));
        mean.filter(level, &[BlurDown(1), a, b, c, c], spare);

        let bins = Shape::new(patch.shape.rows / patch.bin, patch.shape.columns);
        let rows = patch.origin.0 / patch.bin..bins.rows - patch.origin.0 / patch.bin;
        let out = &mut spare.reset(bins)[rows.start * bins.columns..rows.end * bins.columns];
        let [mean, darkest, walls, tissue] =
            [mean, darkest, walls, tissue].map(|plane| plane.rows(rows.clone()));
        let shares = [MEAN_SHARE, DARKEST_SHARE, 1.0 - edge_level - LOCAL_SHARE]
            .map(|share| whole(256.0 * share) as u16);
        let cap = FLOOR + of_contrast(MOST_DEPTH);
        let (least_depth, valley_depth) = (of_contrast(LEAST_DEPTH), of_contrast(VALLEY_DEPTH));
        dispatch!(level, _simd => {
            let inputs = tissue.iter().zip(walls).zip(mean.iter().zip(darkest));
            for (out, ((&tissue, &walls), (&mean, &darkest))) in out.iter_mut().zip(inputs) {
                let tissue = tissue.min(cap);
                let drop = shares[0] * u16::from(tissue.saturating_sub(mean))
                    + shares[1] * u16::from(tissue.saturating_sub(darkest))
                    + shares[2] * u16::from(tissue.saturating_sub(FLOOR).max(least_depth));
                *out = tissue.saturating_sub((drop >> 8) as u8).min(walls.saturating_sub(valley_depth));
            }
        });
    }

    /// A row of the zone in the patch as smoothed, to the end of the patch's row.
    #[inline(always)]
    pub fn smooth(&self, patch: &Patch, row: usize) -> &[u8] {
        &self.smooth.row(patch.origin.0 + row)[patch.origin.1..]
    }

    /// A bin of the zone and its tissue, between `find_tissue` and `find_threshold`.
    pub fn bin_and_tissue(&self, patch: &Patch, bin: usize) -> [&[u8]; 2] {
        [&self.binned, &self.tissue].map(|plane| of_zone(plane, patch, bin))
    }

    /// The threshold of a bin of the zone.
    #[inline(always)]
    pub fn threshold(&self, patch: &Patch, bin: usize) -> &[u8] {
        of_zone(&self.spare, patch, bin)
    }

    /// Memory for an image of up to a patch's size, once the patch is done with.
    pub fn canvas(&mut self, shape: Shape) -> &mut [u8] {
        self.smooth_spare.reset(shape)
    }
}

#[inline(always)]
fn of_zone<'a>(plane: &'a Plane<u8>, patch: &Patch, bin: usize) -> &'a [u8] {
    &plane.row(patch.origin.0 / patch.bin + bin)[patch.origin.1..]
}
