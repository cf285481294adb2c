//! The allocator. It chooses the size of pages, and turns running out of memory, as under `ulimit -v`, from an
//! abort into a refusal.

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

struct Refusing;

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

/// A zeroed block of this size, while data is being read, is a matrix that a reader fills out of order. Huge pages then
/// save a third of its time. A virtual machine can take 5 ms to find one, so other problems go without them.
const LARGE: usize = 1 << 20;
/// With a block of this size, page faults outweigh that at any stage.
const VERY_LARGE: usize = 100 << 20;

static HAS_STARTED: AtomicBool = AtomicBool::new(false);
static IS_READING: AtomicBool = AtomicBool::new(true);

fn allow_huge_pages(is_allowed: bool) {
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(!is_allowed);
    #[cfg(not(target_os = "linux"))]
    let _ = is_allowed;
}

pub fn finish_reading() {
    IS_READING.store(false, Relaxed);
}

/// Nothing here may allocate.
fn granted(bytes: usize, request: impl FnOnce() -> *mut u8) -> *mut u8 {
    // The first block is asked for before `main` begins.
    if bytes >= VERY_LARGE || !HAS_STARTED.load(Relaxed) {
        HAS_STARTED.store(true, Relaxed);
        allow_huge_pages(bytes >= VERY_LARGE);
    }
    let memory = request();
    if memory.is_null() {
        let megabytes = bytes.div_ceil(1_000_000);
        let _ = writeln!(
            std::io::stderr(),
            "  error: this is too large for the limit on memory: a request for {megabytes} MB more was refused"
        );
        std::process::exit(super::BAD_INPUT.into());
    }
    memory
}

// SAFETY: each call goes to mimalloc as it is, and what that returns is passed on.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(layout.size(), || unsafe { MiMalloc.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LARGE && IS_READING.load(Relaxed) {
            allow_huge_pages(true);
        }
        granted(layout.size(), || unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(size, || unsafe { MiMalloc.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}
