//! Prints the glottal area of each raw 8-bit grey frame on standard input, as it comes:
//!
//! ```text
//! ffmpeg -v error -i recording.avi -f rawvideo -pix_fmt gray - | cargo run --release --example areas ROWS COLUMNS
//! ```

use std::error::Error;
use std::io::{BufRead, Read, stdin};

use rima_core::glottis::adaptive::{Adaptive, AdaptiveSettings};
use rima_core::glottis::{Decision, GlottisStream, Pace};
use rima_core::{Frame, Layout, Shape, simd};

fn print(decision: Decision<'_>) {
    let area = decision.area().map(|area| area.to_string()).unwrap_or_default();
    println!("{},{area}", decision.frame);
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [rows, columns] = &arguments[..] else {
        return Err("give the frames' rows and columns".into());
    };
    let (shape, level) = (Shape::new(rows.parse()?, columns.parse()?), simd::best());
    let method = Adaptive::new(shape, None, AdaptiveSettings::default(), level)?;
    let mut stream = GlottisStream::new(method, Pace::default(), level)?;

    println!("frame,area_px");
    let (mut input, mut pixels) = (stdin().lock(), vec![0u8; shape.pixels()]);
    while !input.fill_buf()?.is_empty() {
        input.read_exact(&mut pixels)?;
        stream.push(Frame::new(&pixels, Layout::grey(shape))?, print)?;
    }
    Ok(stream.finish(print)?)
}
