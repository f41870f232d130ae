//! The two networks, as `training/train.py` made them from simulated scenes, and as
//! [`Network`](crate::kernels::network::Network) takes them.

macro_rules! floats {
    ($file:literal) => {{
        const BYTES: &[[u8; 4]] = include_bytes!($file).as_chunks().0;
        static FLOATS: [f32; BYTES.len()] = {
            let (mut floats, mut index) = ([0.0; BYTES.len()], 0);
            while index < floats.len() {
                floats[index] = f32::from_le_bytes(BYTES[index]);
                index += 1;
            }
            floats
        };
        &FLOATS
    }};
}

/// The network that proposes where in a shrunk frame the glottis is.
pub static FINDER: &[f32] = floats!("weights/finder.f32");
/// The network that judges and outlines the glottis in an upright patch.
pub static OUTLINER: &[f32] = floats!("weights/outliner.f32");
