//! An allocator that counts the bytes that each thread asks for.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local!(static REQUESTED: Cell<usize> = const { Cell::new(0) });

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    // Growing a vector counts too, since the default `realloc` calls this.
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        REQUESTED.set(REQUESTED.get().wrapping_add(layout.size()));
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// What `work` returns, and the bytes that it allocated.
pub fn bytes_allocated<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = REQUESTED.get();
    (work(), REQUESTED.get().wrapping_sub(before))
}
