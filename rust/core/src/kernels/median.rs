//! The median filter.
