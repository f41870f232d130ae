//! Histograms of grey levels.
