//! The allocator. It puts large data on huge pages, and turns running out of memory, as under `ulimit -v`, from an
//! abort into a refusal.

use mimalloc::MiMalloc;
use std::alloc::{GlobalAlloc, Layout};
use std::io::Write;

struct Refusing;

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

/// Huge pages spare a large solve most of its page faults, but clearing one can take longer than a small solve.
#[cfg(target_os = "linux")]
fn choose_pages(bytes: usize) {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    /// The first block of this many bytes shows that the problem is large.
    const LARGE: usize = 1 << 20;
    static NEXT_CHOICE: AtomicUsize = AtomicUsize::new(0);
    if bytes >= NEXT_CHOICE.load(Relaxed) {
        NEXT_CHOICE.store(if bytes < LARGE { LARGE } else { usize::MAX }, Relaxed);
        let _ = rustix::thread::disable_transparent_huge_pages(bytes < LARGE);
    }
}

/// Nothing here may allocate.
fn granted(bytes: usize, request: impl FnOnce() -> *mut u8) -> *mut u8 {
    #[cfg(target_os = "linux")]
    choose_pages(bytes);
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
        granted(layout.size(), || unsafe { MiMalloc.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(size, || unsafe { MiMalloc.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { MiMalloc.dealloc(memory, layout) }
    }
}
