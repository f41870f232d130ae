//! Thresholds from a histogram.
