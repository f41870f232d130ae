//! Any method at either depth, in batches or live, behind one type.

use pyo3::PyResult;
use rima_core::glottis::{GlottisStream, Method, Pace};
use rima_core::{Error, Pixel, Result, Shape, Video};

use super::batch::Batch;
use super::decided::Decided;
use crate::support::{simd, value_error};

#[derive(Clone, Copy)]
pub enum Mode {
    Batch { threads: usize },
    Live(Pace),
}

/// Runs a method over a recording that comes in pieces.
pub trait Driver<P>: Send + Sync {
    fn push(&mut self, video: Video<'_, P>, decided: &mut Decided) -> Result<()>;

    fn finish(self: Box<Self>, _decided: &mut Decided) -> Result<()> {
        Ok(())
    }
}

pub enum AnyDriver {
    U8(Box<dyn Driver<u8>>),
    U16(Box<dyn Driver<u16>>),
}

pub trait AnyMethod: Send {
    fn driver(self: Box<Self>, mode: Mode, bits: u32) -> Result<AnyDriver>;
}

impl<M: Method<u8> + Method<u16> + 'static> AnyMethod for M {
    fn driver(self: Box<Self>, mode: Mode, bits: u32) -> Result<AnyDriver> {
        match bits {
            8 => driver(*self, mode).map(AnyDriver::U8),
            16 => driver(*self, mode).map(AnyDriver::U16),
            _ => Err(Error::Invalid("pixels must have 8 or 16 bits")),
        }
    }
}

fn driver<P: Pixel, M: Method<P> + 'static>(method: M, mode: Mode) -> Result<Box<dyn Driver<P>>> {
    Ok(match mode {
        Mode::Batch { threads } => Box::new(Batch::new(method, threads)),
        Mode::Live(pace) => Box::new(GlottisStream::new(method, pace, simd::level())?),
    })
}

impl<P: Pixel, M: Method<P>> Driver<P> for GlottisStream<P, M> {
    fn push(&mut self, video: Video<'_, P>, decided: &mut Decided) -> Result<()> {
        (0..video.len()).try_for_each(|index| {
            GlottisStream::push(self, video.frame(index), |frame| {
                decided.push(frame.mask, frame.verdict);
            })
        })
    }

    fn finish(self: Box<Self>, decided: &mut Decided) -> Result<()> {
        GlottisStream::finish(*self, |frame| decided.push(frame.mask, frame.verdict))
    }
}

/// Passes `video` on if its frames have the shape agreed.
pub fn of_shape<P: Pixel>(video: Video<'_, P>, expected: Shape) -> PyResult<Video<'_, P>> {
    if video.shape() != expected {
        return Err(value_error(Error::Shape { expected, found: video.shape() }));
    }
    Ok(video)
}
