//! Turns running out of memory, as under `ulimit -v`, from an abort into a refusal.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

struct Refusing;

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

fn granted(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() {
        // Nothing here may allocate.
        let megabytes = bytes.div_ceil(1_000_000);
        let _ = writeln!(
            std::io::stderr(),
            "  error: this is too large for the limit on memory: a request for {megabytes} MB more was refused"
        );
        std::process::exit(super::BAD_INPUT.into());
    }
    memory
}

// SAFETY: each call goes to the system's allocator as it is, and what that returns is passed on.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(memory, layout, size) }, size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}
