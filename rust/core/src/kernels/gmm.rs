//! Gaussian mixtures, fitted by expectation and maximisation.
