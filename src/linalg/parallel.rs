//! Shares large loops between threads. A small loop runs in place and never starts the thread pool.
//!
//! Solvers alternate short parallel loops with serial work, and waking a thread can take longer than such a loop.
//! So the caller takes shares itself and never sleeps, and a helper stays awake for a moment after each loop.

use super::vector;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// The work that repays one more thread. The unit of work is the time that a sparse product spends on one entry.
const WORK_PER_THREAD: usize = 200_000;

/// How long a helper waits for the next loop before it sleeps.
const LINGER: Duration = Duration::from_millis(10);

/// How many threads a loop of this much `work` deserves.
pub fn threads(work: usize) -> usize {
    match work / WORK_PER_THREAD {
        0 | 1 => 1,
        most => most.min(rayon::current_num_threads()),
    }
}

/// Keeps this pool thread looking for jobs, unless enough threads do so already.
fn linger(helpers: usize) {
    static AWAKE: AtomicUsize = AtomicUsize::new(0);
    if AWAKE.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |awake| (awake < helpers).then_some(awake + 1)).is_ok()
    {
        rayon::spawn(|| {
            let mut last_job = Instant::now();
            while last_job.elapsed() < LINGER {
                match rayon::yield_now() {
                    Some(rayon::Yield::Executed) => last_job = Instant::now(),
                    _ => std::thread::yield_now(),
                }
            }
            AWAKE.fetch_sub(1, Ordering::Relaxed);
        });
    }
}

/// Calls `work` on each of `threads` threads, of which this is one.
fn together(threads: usize, work: &(dyn Fn() + Sync)) {
    /// Counts a helper out even if it panics.
    struct Leave<'a>(&'a AtomicUsize);
    impl Drop for Leave<'_> {
        fn drop(&mut self) {
            self.0.fetch_sub(1, Ordering::Release);
        }
    }
    if rayon::current_thread_index().is_some() {
        // The pool's own threads must stay free to run each other's jobs, which waiting in a scope allows.
        return rayon::scope(|scope| (0..threads).for_each(|_| scope.spawn(|_| work())));
    }
    let busy = AtomicUsize::new(threads - 1);
    rayon::in_place_scope(|scope| {
        for _ in 1..threads {
            scope.spawn(|_| {
                let _leave = Leave(&busy);
                work();
                linger(threads - 1);
            });
        }
        work();
        while busy.load(Ordering::Acquire) > 0 {
            std::thread::yield_now();
        }
    });
}

/// Calls `job` on every item, on whichever of the threads is free.
fn share<Item>(threads: usize, items: impl Iterator<Item = Item> + Send, job: impl Fn(Item) + Sync) {
    let items = Mutex::new(items);
    let next = || items.lock().unwrap_or_else(PoisonError::into_inner).next();
    together(threads, &|| std::iter::from_fn(next).for_each(&job));
}

/// Calls `job(position, chunk)` on chunks that cover `out`.
pub fn fill<T: Send>(out: &mut [T], work: usize, job: &(dyn Fn(usize, &mut [T]) + Sync)) {
    let threads = threads(work).min(out.len());
    if threads < 2 {
        return job(0, out);
    }
    let size = out.len().div_ceil(8 * threads);
    share(threads, out.chunks_mut(size).enumerate(), |(index, chunk)| job(index * size, chunk));
}

/// Zeros to add to. An allocator's own zeros are one shared page, and the first write to one after a read stops every
/// thread, so these are written out.
pub(super) fn zeros(count: usize) -> Vec<f64> {
    let mut zeros = vec![0.0; count];
    fill(&mut zeros, 2 * count, &|_, zeros| zeros.fill(std::hint::black_box(0.0)));
    zeros
}

/// Calls `job(range, sums)` on ranges that cover `0..count`, and adds to `out` what each adds to `sums`.
/// The ranges depend only on the number of threads, so the rounding is the same in every run.
pub fn accumulate(out: &mut [f64], count: usize, work: usize, job: &(dyn Fn(Range<usize>, &mut [f64]) + Sync)) {
    // Each further thread needs sums of its own, which must cost little beside its share of the work.
    let threads = threads(work).min(work / (4 * out.len().max(1)));
    if threads < 2 || out.is_empty() {
        return job(0..count, out);
    }
    let mut others = Vec::from_iter((1..threads).map(|_| zeros(out.len())));
    let sums = std::iter::once(&mut *out).chain(others.iter_mut().map(Vec::as_mut_slice));
    share(threads, sums.enumerate(), |(index, sums)| job(count * index / threads..count * (index + 1) / threads, sums));
    others.iter().for_each(|sums| vector::add_scaled(out, 1.0, sums));
}
