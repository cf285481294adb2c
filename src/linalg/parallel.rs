//! Shares large loops between threads. A small loop runs in place and never starts the thread pool.

use super::vector;
use std::ops::Range;

/// The multiplications that repay waking one more thread.
const WORK_PER_THREAD: usize = 400_000;

/// How many threads a loop of `work` multiplications deserves.
pub fn threads(work: usize) -> usize {
    match work / WORK_PER_THREAD {
        0 | 1 => 1,
        most => most.min(rayon::current_num_threads()),
    }
}

/// Calls `job(position, chunk)` on chunks that cover `out`.
pub fn fill<T: Send>(out: &mut [T], work: usize, job: &(dyn Fn(usize, &mut [T]) + Sync)) {
    let size = out.len().div_ceil(threads(work));
    if size >= out.len() {
        return job(0, out);
    }
    let (own, others) = out.split_at_mut(size);
    rayon::in_place_scope(|scope| {
        for (index, chunk) in others.chunks_mut(size).enumerate() {
            scope.spawn(move |_| job((index + 1) * size, chunk));
        }
        job(0, own);
    });
}

/// Calls `job(range, sums)` on ranges that cover `0..count`, and adds to `out` what each adds to `sums`.
pub fn accumulate(out: &mut [f64], count: usize, work: usize, job: &(dyn Fn(Range<usize>, &mut [f64]) + Sync)) {
    // Each further thread needs sums of its own, which must cost little beside its share of the work.
    let threads = threads(work).min(work / (8 * out.len().max(1)));
    if threads < 2 || out.is_empty() {
        return job(0..count, out);
    }
    let share = |thread: usize| count * thread / threads..count * (thread + 1) / threads;
    let mut others = vec![vec![0.0; out.len()]; threads - 1];
    rayon::in_place_scope(|scope| {
        for (index, sums) in others.iter_mut().enumerate() {
            scope.spawn(move |_| job(share(index + 1), sums));
        }
        job(share(0), out);
    });
    others.iter().for_each(|sums| vector::add_scaled(out, 1.0, sums));
}
