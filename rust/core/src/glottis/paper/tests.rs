use alloc::vec::Vec;

use super::*;
use crate::glottis::{Method, Status};
use crate::{Shape, Video};

const SHAPE: Shape = Shape::new(60, 70);
const FRAMES: usize = 24;

/// A slit 30 rows long that opens and shuts, under light that grows down the frame.
fn recording(half_width: impl Fn(usize) -> usize) -> Vec<u8> {
    let pixel = |at: usize| {
        let (frame, row, column) = (at / SHAPE.pixels(), at / 70 % 60, at % 70);
        let open = (15..45).contains(&row) && (2 * column + 1).abs_diff(70) < 2 * half_width(frame);
        let noise = (at as u32).wrapping_mul(at as u32).wrapping_mul(2_654_435_761) >> 30;
        ((100 + 2 * row) / if open { 10 } else { 1 }) as u8 + noise as u8
    };
    (0..FRAMES * SHAPE.pixels()).map(pixel).collect()
}

fn segment(method: &impl Method<u8>, data: &[u8]) -> Vec<(Status, u32)> {
    let mut found = Vec::new();
    crate::glottis::segment(method, Video::new(data, SHAPE).unwrap(), |frame| {
        found.push((frame.verdict.status, frame.mask.iter().map(|run| run.pixels()).sum()));
    })
    .unwrap();
    found
}

#[test]
fn planar_measures_a_slit_under_a_ramp() {
    let half_width = |frame: usize| [0, 0, 3, 6, 6, 3][frame % 6];
    let data = recording(half_width);
    for (_, level) in crate::simd::available() {
        let settings = PlanarSettings { k: 0.0, ..PlanarSettings::default() };
        let planar = Planar::new(SHAPE, None, settings, level).unwrap();
        for (frame, (status, area)) in segment(&planar, &data).into_iter().enumerate() {
            assert_eq!(status, if half_width(frame) == 0 { Status::Closed } else { Status::Open });
            assert_eq!(area, 60 * half_width(frame) as u32);
        }
    }
}

#[test]
fn a_motionless_slit_is_not_found() {
    let (data, level) = (recording(|_| 4), crate::simd::best());
    let planar = Planar::new(SHAPE, None, PlanarSettings::default(), level).unwrap();
    let rayleigh = Rayleigh::new(SHAPE, None, PlanarSettings::default(), level).unwrap();
    assert_eq!(segment(&planar, &data), [(Status::NotFound, 0); FRAMES]);
    assert_eq!(segment(&rayleigh, &data), [(Status::NotFound, 0); FRAMES]);
}
