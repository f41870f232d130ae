//! From rows of pixels to runs, and back.
