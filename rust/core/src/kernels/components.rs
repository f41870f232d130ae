//! Connected components of a mask held as runs.
