//! Grey morphology.
