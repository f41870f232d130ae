//! Koç and Çiloğlu's method, and the baseline that they compare it with.
