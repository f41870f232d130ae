//! Label images of connected components.
