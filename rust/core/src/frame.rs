//! Frames as cameras and arrays hold them: grey or colour, at any stride. They become grey only
//! where a stage looks, so no recording is converted or copied whole.

use alloc::vec::Vec;

use crate::kernels::grey::gather_grey;
use crate::{Error, Image, Level, Pixel, Rect, Result, Shape};

/// Where a frame's values lie in its buffer. Strides count elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The frame's size.
    pub shape: Shape,
    /// From one row to the next.
    pub row_stride: usize,
    /// From one pixel to the next.
    pub column_stride: usize,
    /// From one colour to the next; `None` for a grey frame.
    pub channel_stride: Option<usize>,
    /// Whether the colours are blue, green and red rather than red, green and blue.
    pub blue_first: bool,
}

impl Layout {
    /// Grey pixels, row after row.
    pub const fn grey(shape: Shape) -> Self {
        let row_stride = shape.columns;
        Self { shape, row_stride, column_stride: 1, channel_stride: None, blue_first: false }
    }

    /// Red, green and blue for each pixel, row after row.
    pub const fn rgb(shape: Shape) -> Self {
        let row_stride = 3 * shape.columns;
        Self { row_stride, column_stride: 3, channel_stride: Some(1), ..Self::grey(shape) }
    }

    /// Blue, green and red for each pixel, row after row.
    pub const fn bgr(shape: Shape) -> Self {
        Self { blue_first: true, ..Self::rgb(shape) }
    }

    /// The elements from a frame's first value to its last.
    pub fn span(self) -> usize {
        if self.shape.pixels() == 0 {
            return 0;
        }
        (self.shape.rows - 1)
            .saturating_mul(self.row_stride)
            .saturating_add((self.shape.columns - 1).saturating_mul(self.column_stride))
            .saturating_add(self.channel_stride.unwrap_or(0).saturating_mul(2))
            .saturating_add(1)
    }
}

/// One borrowed frame.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a, P> {
    data: &'a [P],
    layout: Layout,
}

impl<'a, P: Pixel> Frame<'a, P> {
    /// Views `data` as a frame.
    pub fn new(data: &'a [P], layout: Layout) -> Result<Self> {
        Ok(Video::strided(data, 1, 0, layout)?.frame(0))
    }

    /// The frame's size.
    pub fn shape(&self) -> Shape {
        self.layout.shape
    }

    /// Brings `rect` into the cache. A processor fetches ahead of plain loads in the order of
    /// memory, so this is several times quicker than waiting for each row when it is needed.
    pub(crate) fn warm(&self, rect: Rect) {
        let Layout { row_stride, column_stride, .. } = self.layout;
        let cache_line = 64 / size_of::<P>();
        if column_stride > cache_line / 4 {
            return;
        }
        let length = (rect.right - rect.left - 1) * column_stride + 1;
        let mut seen = 0;
        for row in rect.top..rect.bottom {
            let line = &self.data[row * row_stride + rect.left * column_stride..][..length];
            seen ^= line
                .iter()
                .step_by(cache_line)
                .fold(line[length - 1].widen(), |seen, pixel| seen ^ pixel.widen());
        }
        core::hint::black_box(seen);
    }

    /// The grey levels inside `rect`; it may panic if that is not in the frame. Grey rows are borrowed as they
    /// are, and `buffer` is left alone; anything else is converted into it.
    pub fn grey<'b>(&self, level: Level, rect: Rect, buffer: &'b mut Vec<P>) -> Image<'b, P>
    where
        'a: 'b,
    {
        let Layout { row_stride, column_stride, channel_stride, .. } = self.layout;
        let shape = rect.shape();
        let data = &self.data[rect.top * row_stride + rect.left * column_stride..];
        if column_stride == 1 && channel_stride.is_none() {
            return Image::strided(data, shape, row_stride);
        }
        if buffer.len() < shape.pixels() {
            buffer.resize(shape.pixels(), P::default());
        }
        gather_grey(level, data, Layout { shape, ..self.layout }, &mut buffer[..shape.pixels()]);
        Image::strided(buffer, shape, shape.columns)
    }
}

/// Borrowed frames of one layout.
#[derive(Clone, Copy, Debug)]
pub struct Video<'a, P> {
    data: &'a [P],
    frames: usize,
    frame_stride: usize,
    layout: Layout,
}

impl<'a, P: Pixel> Video<'a, P> {
    /// Views `data` as grey frames, one after another.
    pub fn new(data: &'a [P], shape: Shape) -> Result<Self> {
        let frames = data.len().div_ceil(shape.pixels().max(1));
        Self::strided(data, frames, shape.pixels(), Layout::grey(shape))
    }

    /// Views `data` as `frames` frames that start `frame_stride` elements apart.
    pub fn strided(
        data: &'a [P],
        frames: usize,
        frame_stride: usize,
        layout: Layout,
    ) -> Result<Self> {
        if layout.shape.pixels() == 0 {
            return Err(Error::Invalid("a frame needs at least one row and one column"));
        }
        let expected = frames
            .checked_sub(1)
            .map_or(0, |last| last.saturating_mul(frame_stride).saturating_add(layout.span()));
        if data.len() < expected {
            return Err(Error::Length { expected, found: data.len() });
        }
        Ok(Self { data, frames, frame_stride, layout })
    }

    /// The number of frames.
    pub fn len(&self) -> usize {
        self.frames
    }

    /// Whether there are no frames.
    pub fn is_empty(&self) -> bool {
        self.frames == 0
    }

    /// The size of each frame.
    pub fn shape(&self) -> Shape {
        self.layout.shape
    }

    /// One frame. Panics, as a slice does, if there is no such frame.
    pub fn frame(&self, index: usize) -> Frame<'a, P> {
        assert!(index < self.frames, "frame {index} of {}", self.frames);
        Frame { data: &self.data[index * self.frame_stride..], layout: self.layout }
    }

    /// The frames in `range`, cut to those that exist.
    pub fn slice(&self, range: core::ops::Range<usize>) -> Self {
        let frames = range.end.min(self.frames).saturating_sub(range.start);
        let data = if frames == 0 { &[] } else { &self.data[range.start * self.frame_stride..] };
        Self { data, frames, ..*self }
    }
}
