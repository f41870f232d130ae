//! The heap, and how much of the flash and RAM is in use.

use core::alloc::{GlobalAlloc, Layout};
use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicUsize, Ordering};

use cortex_m_rt::STACK_PAINT_VALUE;
use cortex_m_semihosting::hprintln;
use embedded_alloc::LlffHeap;

/// What is left of the RAM is the stack.
const HEAP_BYTES: usize = 458 * 1024;

static mut ARENA: [MaybeUninit<u8>; HEAP_BYTES] = [MaybeUninit::uninit(); HEAP_BYTES];

#[global_allocator]
static HEAP: Heap = Heap { inner: LlffHeap::empty(), reach: AtomicUsize::new(0) };

/// Remembers how far into the arena it has reached, which counts the holes too.
struct Heap {
    inner: LlffHeap,
    reach: AtomicUsize,
}

// SAFETY: every request goes to the inner heap unchanged.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let pointer = unsafe { self.inner.alloc(layout) };
        let end = (pointer.addr() + layout.size()).saturating_sub((&raw const ARENA).addr());
        self.reach.fetch_max(end, Ordering::Relaxed);
        pointer
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { self.inner.dealloc(pointer, layout) }
    }
}

// The linker script's marks.
unsafe extern "C" {
    static __sdata: u32;
    static __edata: u32;
    static __sidata: u32;
    static _stack_end: u32;
    static _stack_start: u32;
}

pub fn start_heap() {
    // SAFETY: nothing else uses the arena, and `init` panics if it is called twice.
    unsafe { HEAP.inner.init((&raw mut ARENA).addr(), HEAP_BYTES) }
}

/// Prints the bytes used, and fails if the stack has reached the memory below it.
pub fn report() {
    let (bottom, top) = ((&raw const _stack_end).addr(), (&raw const _stack_start).addr());
    // SAFETY: the start-up code painted these words, and they lie in RAM.
    let painted = |at: &usize| unsafe { (*at as *const u32).read_volatile() } == STACK_PAINT_VALUE;
    let deepest = (bottom..top).step_by(4).find(|at| !painted(at)).unwrap_or(top);
    assert!(deepest - bottom >= 1024, "the stack came within 1 KiB of overflowing");

    // The first values of the variables come last in the flash, which starts at address 0.
    let variables = (&raw const __sdata).addr();
    let flash = (&raw const __sidata).addr() + (&raw const __edata).addr() - variables;
    let (heap, stack) = (HEAP.reach.load(Ordering::Relaxed), top - deepest);
    let ram = bottom - variables - HEAP_BYTES + heap + stack;
    hprintln!("bytes: flash {}, RAM {}, heap {}, stack {}", flash, ram, heap, stack);
}
