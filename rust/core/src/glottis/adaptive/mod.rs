//! The default method.
