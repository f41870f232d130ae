//! From runs to the midline, the edges and the side areas.
