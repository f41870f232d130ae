//! Temporal total variation.
