//! A small U-Net of separable convolutions, in 32-bit floats.
//!
//! Vectors run across a layer's output channels, and no multiplication is fused with its addition.
//! So every sum has the same order, and every processor gives the same bits.
//!
//! A network is one list of floats:
//!
//! | Part | Floats |
//! |---|---|
//! | Header | The stem's stride in rows and in columns, its channels, and the number of layers |
//! | Stem | Weights by (row, column, input, output) over a window two larger than the stride; biases |
//! | Each layer | Its step (0 same, 1 down, 2 up) and channels; 3x3 weights by (row, column, input); weights by (input, output); biases |
//! | Head | Weights by (input, output); [`LANES`] biases |
//!
//! All but the head end in `max(0, ·)`. A layer that keeps its grid and channels adds its input
//! before that. A step down has a stride of 2. A step up first repeats each cell 2x2 and adds the
//! cells from before the latest step down. Only a step down may add channels. Beyond the border
//! everything is 0.

mod layers;
mod map;

use alloc::vec::Vec;

use fearless_simd::dispatch;

use crate::{Error, Level, Result, Shape};
use layers::{Dense, MOST_INPUTS};
pub use map::Vector;
use map::{Layout, Map};

/// The channels of a vector. Every layer has a multiple of this many, and the head exactly these.
pub const LANES: usize = 16;
/// The channels of the picture that goes in.
pub const INPUTS: usize = 3;
const MOST_GRIDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Step {
    Same,
    Down,
    Up,
}

#[derive(Clone, Copy)]
struct Layer<'a> {
    step: Step,
    spatial: &'a [f32],
    mix: Dense<'a>,
}

/// A network's weights.
///
/// ```
/// use rima_core::kernels::network::{INPUTS, LANES, Network, Vector, Workspace};
/// use rima_core::{Shape, simd};
///
/// // A stem that sums its 3x3 window, no layer, and a head that takes the mean of the channels.
/// let parts = [&[1.0, 1.0, 16.0, 0.0][..], &[1.0; 27 * 16], &[0.0; 16], &[0.0625; 256], &[0.0; 16]];
/// let (weights, shape) = (parts.concat(), Shape::new(1, 3));
/// let network = Network::new(&weights)?;
/// let mut workspace = Workspace::new(&[(network, shape)]);
/// let picture = [[1.0; INPUTS], [0.0; INPUTS], [2.0; INPUTS]];
/// let cells = network.run(simd::best(), shape, |row, out| out.copy_from_slice(&picture), &mut workspace);
/// assert_eq!(cells.values, [3.0, 9.0, 6.0].map(|sum| Vector([sum; LANES])));
/// # Ok::<(), rima_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Network<'a> {
    stride: Shape,
    stem: Dense<'a>,
    layer_count: usize,
    /// The floats of the layers and the head.
    rest: &'a [f32],
}

/// What a network says of each of its cells, row after row.
#[derive(Clone, Copy, Debug)]
pub struct Cells<'a> {
    /// The grid's size.
    pub shape: Shape,
    /// The head's channels.
    pub values: &'a [Vector],
}

impl<'a> Network<'a> {
    /// Checks that `floats` are a whole network.
    pub fn new(floats: &'a [f32]) -> Result<Self> {
        Self::read(floats).ok_or(Error::Invalid("these floats are no network"))
    }

    fn read(mut floats: &'a [f32]) -> Option<Self> {
        let [rows, columns, channels, layer_count] = counts(&mut floats)?;
        let stride = (rows.min(columns) > 0).then_some(Shape::new(rows, columns))?;
        let stem = Dense::read(&mut floats, (rows + 2) * (columns + 2) * INPUTS, channels)?;
        let network = Self { stride, stem, layer_count, rest: floats };
        let mut channels = [stem.outputs(); MOST_GRIDS];
        let mut grid = 0usize;
        for _ in 0..layer_count {
            let Layer { step, mix, .. } = read_layer(&mut floats, channels[grid])?;
            (step == Step::Down || mix.outputs() <= channels[grid]).then_some(())?;
            grid = match step {
                Step::Same => grid,
                Step::Down => grid + 1,
                Step::Up => grid.checked_sub(1).filter(|&up| channels[up] == channels[grid])?,
            };
            *channels.get_mut(grid)? = mix.outputs();
        }
        Dense::read(&mut floats, channels[grid], LANES)?;
        floats.is_empty().then_some(network)
    }

    /// Gives `visit` each layer with the number of its grid, and returns the head with its own.
    #[inline(always)]
    fn walk(&self, mut visit: impl FnMut(Layer<'a>, usize)) -> (Dense<'a>, usize) {
        let (mut floats, mut channels, mut grid) = (self.rest, self.stem.outputs(), 0);
        for _ in 0..self.layer_count {
            let layer = read_layer(&mut floats, channels).expect("`new` has read it");
            grid =
                grid + usize::from(layer.step == Step::Down) - usize::from(layer.step == Step::Up);
            channels = layer.mix.outputs();
            visit(layer, grid);
        }
        (Dense::read(&mut floats, channels, LANES).expect("`new` has read it"), grid)
    }

    /// The cells of grid number `grid` on a picture of `shape`.
    fn grid(&self, shape: Shape, grid: usize) -> Shape {
        let cells = |side: usize, stride: usize| (side / stride).div_ceil(1 << grid);
        Shape::new(cells(shape.rows, self.stride.rows), cells(shape.columns, self.stride.columns))
    }

    /// Runs on a picture of `shape`. `fill` is given each row's number and pixels to write.
    /// It allocates only if `workspace` was made for something smaller.
    pub fn run<'w>(
        &self,
        level: Level,
        shape: Shape,
        fill: impl FnMut(usize, &mut [[f32; INPUTS]]),
        workspace: &'w mut Workspace,
    ) -> Cells<'w> {
        let (Workspace { strip, maps }, slack) = (workspace, self.layers_in_place());
        strip.clear();
        strip.resize(self.strip_pixels(shape), [0.0; INPUTS]);
        maps[0].reset(self.grid(shape, 0), self.stem.outputs(), slack[0]);
        dispatch!(level, simd => layers::stem(simd, self.stem, self.stride, shape, fill, strip, &mut maps[0]));
        let (head, last) = self.walk(|layer, grid| {
            let (finer, coarser) = maps.split_at_mut(grid);
            let (own, coarser) = coarser.split_first_mut().expect("`new` has counted the grids");
            dispatch!(level, simd => if layer.step == Step::Down {
                own.reset(self.grid(shape, grid), layer.mix.outputs(), slack[grid]);
                layers::down(simd, layer, &finer[grid - 1], own);
            } else {
                if layer.step == Step::Up {
                    layers::add_enlarged(simd, &coarser[0], own);
                }
                layers::in_place(simd, layer, own);
            });
        });
        let map = &mut maps[last];
        dispatch!(level, simd => layers::head(simd, head, map));
        Cells { shape: map.layout.shape, values: &map.values[..map.layout.shape.pixels()] }
    }

    /// For each grid, the layers that overwrite their input.
    fn layers_in_place(&self) -> [usize; MOST_GRIDS] {
        let mut counts = [0; MOST_GRIDS];
        self.walk(|layer, grid| counts[grid] += usize::from(layer.step != Step::Down));
        counts
    }

    /// The rows of a picture under one row of the stem's windows, with their border.
    fn strip_pixels(&self, shape: Shape) -> usize {
        (self.stride.rows + 2) * (shape.columns + 2)
    }
}

/// The memory in which networks run: one map for each grid.
pub struct Workspace {
    strip: Vec<[f32; INPUTS]>,
    maps: [Map; MOST_GRIDS],
}

impl Workspace {
    /// Makes room for each of these networks in turn, on a picture of its shape.
    pub fn new(uses: &[(Network<'_>, Shape)]) -> Self {
        let (mut pixels, mut vectors) = (0, [0; MOST_GRIDS]);
        for &(network, shape) in uses {
            let slack = network.layers_in_place();
            let mut need = |grid: usize, channels| {
                let layout = Layout::new(network.grid(shape, grid), channels, slack[grid]);
                vectors[grid] = vectors[grid].max(layout.end());
            };
            need(0, network.stem.outputs());
            network.walk(|layer, grid| need(grid, layer.mix.outputs()));
            pixels = pixels.max(network.strip_pixels(shape));
        }
        Self { strip: Vec::with_capacity(pixels), maps: vectors.map(Map::with_capacity) }
    }
}

fn counts<const N: usize>(floats: &mut &[f32]) -> Option<[usize; N]> {
    let counts: &[f32; N] = floats.split_off(..N)?.first_chunk()?;
    let in_range = counts.iter().all(|count| (0.0..=MOST_INPUTS as f32).contains(count));
    in_range.then(|| counts.map(|count| count as usize))
}

fn read_layer<'a>(floats: &mut &'a [f32], inputs: usize) -> Option<Layer<'a>> {
    let [step, outputs] = counts(floats)?;
    Some(Layer {
        step: *[Step::Same, Step::Down, Step::Up].get(step)?,
        spatial: floats.split_off(..9 * inputs)?,
        mix: Dense::read(floats, inputs, outputs)?,
    })
}
