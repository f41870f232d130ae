//! A simple larynx drawn in integers, so that every processor draws the same one. The tests, the
//! benchmark and the firmware share it.

use rima_core::Shape;

/// A cycle's length in 256ths of a frame: 11.3 frames, so that no two cycles look alike.
const PERIOD: i32 = 2893;
const GLOTTIS_LEVEL: i32 = 20;

/// Draws frame `number` of an upright glottis into `pixels`, and returns its true area.
pub fn draw(shape: Shape, number: usize, pixels: &mut [u8]) -> u32 {
    let (rows, columns) = (shape.rows as i32, shape.columns as i32);
    let half_length = rows.min(columns) / 3;
    // From -256 to 256 over the open three quarters of a cycle.
    let phase = (number as i32 * 256 % PERIOD) * 683 / PERIOD - 256;
    let opening = (256 - phase * phase / 256).max(0);
    let mut noise = (number as u32).wrapping_mul(0x9e37_79b9);
    let mut area = 0;
    for (row, pixels) in (0..).zip(pixels.chunks_exact_mut(shape.columns)) {
        let along = (row - rows / 2) * 256 / half_length;
        // Lengths across the glottis are in 256ths of a pixel.
        let half_width = (256 - along * along / 256).max(0) * opening * half_length / (256 * 4);
        let tissue = 140 + 40 * row / rows;
        for (column, pixel) in (0..).zip(pixels) {
            let across = (column * 256 + 128 - columns / 2 * 256).abs();
            let open = (half_width - across + 128).clamp(0, 256);
            noise = noise.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            *pixel = (tissue - (tissue - GLOTTIS_LEVEL) * open / 256 + (noise >> 29) as i32) as u8;
            area += u32::from(open > 128);
        }
    }
    area
}
