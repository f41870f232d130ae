//! The tissue that each pixel would show if the glottis were shut, and from it the level below
//! which the pixel is glottis.

use fearless_simd::dispatch;

use super::constants::*;
use super::numbers::whole;
use super::patch::{Patch, Room, Window};
use super::ramp::{CONTRAST, FLOOR, Ramp, of_contrast};
use super::reading::Reader;
use crate::kernels::morphology::Filter::{BlurAcross, BlurDown, Dilate, Erode};
use crate::kernels::morphology::{Plane, Radius, mean_up};
use crate::{Frame, Level, Pixel, Shape};

/// A patch and what is made from it.
pub struct Reflectance<P> {
    pub reader: Reader<P>,
    /// The zone's pixels, smoothed once the tissue is found.
    pixels: Plane<u8>,
    /// The bins; later their local mean.
    bins: Plane<u8>,
    /// The darkest level near each bin.
    darkest: Plane<u8>,
    /// The tissue, filled in from both sides alone. It follows a shadow that crosses the axis.
    walls: Plane<u8>,
    /// The tissue, filled in along the axis too.
    tissue: Plane<u8>,
    /// A row for each bin of the zone, and a column for each pixel.
    threshold: Plane<u8>,
    spare: Plane<u8>,
}

impl<P: Pixel> Reflectance<P> {
    pub fn new(room: Room) -> Self {
        let plane = || Plane::with_capacity(room.pixels);
        Self {
            reader: Reader::new(room.line),
            pixels: plane(),
            bins: plane(),
            darkest: plane(),
            walls: plane(),
            tissue: plane(),
            threshold: plane(),
            spare: plane(),
        }
    }

    pub fn read(&mut self, level: Level, patch: &Patch, frame: Frame<'_, P>, ramp: Ramp) {
        let (pixels, bins) =
            (self.pixels.reset(patch.pixels.shape), self.bins.reset(patch.bins.shape));
        self.reader.read(level, patch, frame, ramp, pixels, bins);
    }

    /// The noise of the patch just read, as a share of the contrast. Stripes and the honeycomb of
    /// a fibre bundle count too.
    pub fn noise(&self, patch: &Patch) -> f64 {
        let (zone, grain) = (patch.zone(), patch.grain);
        let Radius { rows: top, columns: left } = patch.pixels.margin;
        // A slit bends the profile far more than noise does.
        let (mut sum, most) = (0, of_contrast(NOISE_BEND));
        for row in top..top + zone.rows {
            let taps = [left - grain, left, left + grain]
                .map(|at| &self.pixels.row(row)[at..][..zone.columns]);
            let bends = taps[0].iter().zip(taps[1]).zip(taps[2]);
            let row: u32 =
                bends.map(|((&a, &b), &c)| u32::from(mean_up(a, c).abs_diff(b).min(most))).sum();
            sum += u64::from(row);
        }
        sum as f64 / zone.pixels() as f64 / CONTRAST
    }

    /// Smooths the patch just read and estimates its tissue: an opening takes out the highlights,
    /// and a closing fills in the glottis.
    pub fn find_tissue(&mut self, level: Level, patch: &Patch) {
        let Self { pixels, bins, darkest, walls, tissue, spare, .. } = self;
        for filter in patch.smoothing() {
            pixels.filter(level, &[filter], spare);
        }
        if patch.size.noise > MUCH_NOISE {
            bins.filter(level, &[BlurDown(1)], spare);
        }
        let (along, across) = (Radius::new(TISSUE_BINS, 0), Radius::new(0, patch.gap));
        darkest.filter_from(level, bins, &[Erode(Radius::new(1, patch.speck))], spare);
        let fill = [Dilate(Radius::new(1, patch.speck + patch.gap)), Erode(across)];
        walls.filter_from(level, darkest, &fill, spare);
        tissue.filter_from(level, walls, &[Dilate(along), Erode(along)], spare);
    }

    /// Makes the threshold from the tissue.
    ///
    /// Blur keeps a thin slit from reaching the floor, and a fold's edge is dimmer than its middle,
    /// so the threshold is a weighted mean of the tissue, the floor, the local mean and the darkest
    /// level nearby.
    pub fn find_threshold(&mut self, level: Level, patch: &Patch, edge_level: f64) {
        let Self { bins: mean, darkest, walls, tissue, spare, .. } = self;
        let rest = Radius::new(NEAR_BINS - 1, patch.near.saturating_sub(patch.speck));
        darkest.filter(level, &[Erode(rest)], spare);
        let [fine, coarse] = [1, 2].map(|step| BlurAcross(step * patch.spread));
        mean.filter(level, &[BlurDown(1), fine, coarse, coarse], spare);

        let Window { shape, margin, .. } = patch.bins;
        let rows = margin.rows..shape.rows - margin.rows;
        let out = spare.reset(Shape::new(rows.len(), shape.columns));
        let [mean, darkest, walls, tissue] =
            [mean, darkest, walls, tissue].map(|plane| plane.rows(rows.clone()));
        let shares = [MEAN_SHARE, DARKEST_SHARE, 1.0 - edge_level - LOCAL_SHARE]
            .map(|share| whole(256.0 * share) as u16);
        dispatch!(level, _simd => weigh(out, [tissue, walls, mean, darkest], shares));
        let pairs = self.threshold.reset(Shape::new(rows.len(), 2 * shape.columns));
        dispatch!(level, _simd => {
            for (pair, &edge) in pairs.as_chunks_mut::<2>().0.iter_mut().zip(&*out) {
                *pair = (257 * u16::from(edge)).to_ne_bytes();
            }
        });
    }

    /// A row of the zone, smoothed.
    #[inline(always)]
    pub fn pixels(&self, patch: &Patch, row: usize) -> &[u8] {
        let margin = patch.pixels.margin;
        &self.pixels.row(margin.rows + row)[margin.columns..]
    }

    /// The tissue of a row of the zone's bins.
    pub fn tissue(&self, patch: &Patch, bin: usize) -> &[u8] {
        let margin = patch.bins.margin;
        &self.tissue.row(margin.rows + bin)[margin.columns..]
    }

    /// The threshold for the pixels of a row of the zone's bins.
    #[inline(always)]
    pub fn threshold(&self, patch: &Patch, bin: usize) -> &[u8] {
        &self.threshold.row(bin)[2 * patch.bins.margin.columns..]
    }

    /// Memory for an image of up to a frame's size, once the patch is done with.
    pub fn canvas(&mut self, shape: Shape) -> &mut [u8] {
        self.spare.reset(shape)
    }
}

#[inline(always)]
fn weigh(out: &mut [u8], [tissue, walls, mean, darkest]: [&[u8]; 4], shares: [u16; 3]) {
    let cap = FLOOR + of_contrast(MOST_DEPTH);
    let (least_depth, valley_depth) = (of_contrast(LEAST_DEPTH), of_contrast(VALLEY_DEPTH));
    let inputs = tissue.iter().zip(walls).zip(mean.iter().zip(darkest));
    for (out, ((&tissue, &walls), (&mean, &darkest))) in out.iter_mut().zip(inputs) {
        let tissue = tissue.min(cap);
        let drop = shares[0] * u16::from(tissue.saturating_sub(mean))
            + shares[1] * u16::from(tissue.saturating_sub(darkest))
            + shares[2] * u16::from(tissue.saturating_sub(FLOOR).max(least_depth));
        *out = tissue.saturating_sub((drop >> 8) as u8).min(walls.saturating_sub(valley_depth));
    }
}
