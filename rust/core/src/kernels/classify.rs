//! Labels for pixels, from thresholds.
