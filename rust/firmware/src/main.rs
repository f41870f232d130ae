//! Runs the glottis stream and G-UN-MM on a Cortex-M4F, and fails unless the answers are the host's.

#![no_std]
#![no_main]

extern crate alloc;

use core::panic::PanicInfo;

// It provides the critical section that the heap and the console need.
use cortex_m as _;
use cortex_m_rt::{ExceptionFrame, entry, exception};
use cortex_m_semihosting::{debug, hprintln};

mod memory;
mod work;

include!(concat!(env!("OUT_DIR"), "/host.rs"));

#[entry]
fn main() -> ! {
    memory::start_heap();
    let Ok(areas) = work::areas() else { panic!("the stream refused its input") };
    assert!(areas == HOST_AREAS, "the areas are not the host's");
    hprintln!("{} areas equal the host's", areas.len());
    drop(areas);

    let Ok(thresholds) = work::thresholds() else { panic!("G-UN-MM refused its input") };
    assert!(thresholds == HOST_THRESHOLDS, "the thresholds are not the host's");
    hprintln!("{} thresholds equal the host's", thresholds.len());

    memory::report();
    exit(debug::EXIT_SUCCESS)
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

#[panic_handler]
fn panic(info: &PanicInfo<'_>) -> ! {
    hprintln!("{}", info);
    exit(debug::EXIT_FAILURE)
}

#[exception]
unsafe fn HardFault(_: &ExceptionFrame) -> ! {
    panic!("hard fault")
}
