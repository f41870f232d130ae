//! Choosing the instruction set. Every kernel takes a [`Level`] and gives the same answer at each.

use alloc::vec::Vec;

pub use fearless_simd::Level;

/// The best level of this processor; without the `std` feature, the target's baseline.
pub fn best() -> Level {
    Level::try_detect().unwrap_or(Level::baseline())
}

/// Every level that this processor runs, with its name, the best one last.
pub fn available() -> Vec<(&'static str, Level)> {
    let best = best();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let levels = [
        ("scalar", best.is_fallback().then_some(best)),
        ("sse2", best.as_sse2().map(Level::Sse2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("avx512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let levels = [(if cfg!(target_arch = "aarch64") { "neon" } else { "baseline" }, Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}
