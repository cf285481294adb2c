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

/// glibc hands large blocks back to the kernel, and takes page faults to get them again, until it has seen a block of
/// their size freed. Freeing one of nearly its limit, which is never touched, makes it keep them from the start.
pub fn keep_freed_blocks() {
    let Ok(layout) = Layout::array::<u8>(31 << 20) else { return };
    // SAFETY: the size is not zero, and a block is freed with the layout that it was given with.
    unsafe {
        let block = std::hint::black_box(System.alloc(layout));
        if !block.is_null() {
            System.dealloc(block, layout);
        }
    }
}
