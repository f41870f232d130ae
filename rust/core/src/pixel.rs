//! The pixel types of camera frames.

/// An 8- or 16-bit grey level.
pub trait Pixel:
    Copy + Ord + Default + Into<u16> + Into<u32> + core::fmt::Debug + Send + Sync + 'static
{
    /// The bits of storage. A camera may use fewer.
    const BITS: u32;
    /// The brightest level.
    const MAX: Self;

    /// The level as a `u32`.
    #[inline(always)]
    fn widen(self) -> u32 {
        self.into()
    }

    /// The low bits of `level`.
    fn narrow(level: u32) -> Self;
}

macro_rules! pixel {
    ($type:ty) => {
        impl Pixel for $type {
            const BITS: u32 = <$type>::BITS;
            const MAX: Self = <$type>::MAX;

            #[inline(always)]
            fn narrow(level: u32) -> Self {
                level as Self
            }
        }
    };
}

pixel!(u8);
pixel!(u16);
