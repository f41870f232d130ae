//! Does the firmware's work on the host, and keeps the answers for the firmware to compare with.

extern crate alloc;

use std::path::Path;
use std::{env, fs};

#[path = "src/work.rs"]
mod work;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (areas, thresholds) = (work::areas()?, work::thresholds()?);
    let answers = format!(
        "const HOST_AREAS: &[Option<u32>] = &{areas:?};\n\
         const HOST_THRESHOLDS: &[u8] = &{thresholds:?};\n"
    );
    fs::write(Path::new(&env::var("OUT_DIR")?).join("host.rs"), answers)?;
    println!("cargo::rustc-link-search={}", env::var("CARGO_MANIFEST_DIR")?);
    println!("cargo::rustc-link-arg=-Tlink.x");
    println!("cargo::rerun-if-changed=memory.x");
    Ok(())
}
