//! What the vector loops share.

use fearless_simd::Simd;

use crate::Pixel;

/// Pixels as the plain integers that they are. It compiles to nothing.
#[inline(always)]
pub fn cast<P: Pixel, T: Copy + Default, const N: usize>(
    pixels: [P; N],
    plain: impl Fn(u32) -> T,
) -> [T; N] {
    let mut out = [T::default(); N];
    for index in 0..N {
        out[index] = plain(pixels[index].widen());
    }
    out
}

/// Whether the level has an instruction that looks bytes up in a vector. SSE2 has none.
#[inline(always)]
pub fn shuffles_bytes<S: Simd>(simd: S) -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return simd.level().as_sse4_2().is_some();
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    return !simd.level().is_fallback();
}

/// Asks for the memory `ahead` elements on from `values`, a stretch of the same length, to be
/// brought into the cache. It need not exist.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<S: Simd, T>(simd: S, values: &[T], ahead: usize) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = simd.level().as_sse2() {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address)
            }
        );
        let start = values.as_ptr().wrapping_add(ahead).cast::<i8>();
        for line in 0..size_of_val(values).div_ceil(64) {
            hint(sse2, start.wrapping_add(64 * line));
        }
    }
}
