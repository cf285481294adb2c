//! Operations on slices of numbers, with vector instructions chosen at run time.
//!
//! Slices of different lengths are cut to the shortest.

use pulp::{Arch, Simd, WithSimd, bytemuck};

struct Dot<'a>(&'a [f64], &'a [f64]);

impl WithSimd for Dot<'_> {
    type Output = f64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> f64 {
        let ((a, a_tail), (b, b_tail)) = (S::as_simd_f64s(self.0), S::as_simd_f64s(self.1));
        let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
        // Four sums hide the latency of an addition.
        let [mut first, mut second, mut third, mut fourth] = [simd.splat_f64s(0.0); 4];
        for (a, b) in a_fours.iter().zip(b_fours) {
            first = simd.mul_add_e_f64s(a[0], b[0], first);
            second = simd.mul_add_e_f64s(a[1], b[1], second);
            third = simd.mul_add_e_f64s(a[2], b[2], third);
            fourth = simd.mul_add_e_f64s(a[3], b[3], fourth);
        }
        for (&a, &b) in a_rest.iter().zip(b_rest) {
            first = simd.mul_add_e_f64s(a, b, first);
        }
        let sum = simd.reduce_sum_f64s(simd.add_f64s(simd.add_f64s(first, second), simd.add_f64s(third, fourth)));
        a_tail.iter().zip(b_tail).fold(sum, |sum, (a, b)| sum + a * b)
    }
}

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let length = a.len().min(b.len());
    Arch::new().dispatch(Dot(&a[..length], &b[..length]))
}

struct AddScaled<'a>(&'a mut [f64], f64, &'a [f64]);

impl WithSimd for AddScaled<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let ((out, out_tail), (x, x_tail)) = (S::as_mut_simd_f64s(self.0), S::as_simd_f64s(self.2));
        let scale = simd.splat_f64s(self.1);
        for (out, &x) in out.iter_mut().zip(x) {
            *out = simd.mul_add_e_f64s(scale, x, *out);
        }
        for (out, x) in out_tail.iter_mut().zip(x_tail) {
            *out += self.1 * x;
        }
    }
}

/// `out += scale * x`
#[inline]
pub fn add_scaled(out: &mut [f64], scale: f64, x: &[f64]) {
    let length = out.len().min(x.len());
    Arch::new().dispatch(AddScaled(&mut out[..length], scale, &x[..length]));
}

/// `out += scale * x .* y`
pub fn add_scaled_products(out: &mut [f64], scale: f64, x: &[f64], y: &[f64]) {
    vectorized(
        #[inline(always)]
        || {
            for ((out, x), y) in out.iter_mut().zip(x).zip(y) {
                *out += scale * x * y;
            }
        },
    );
}

/// The sum of `weights .* x .* x`.
pub fn weighted_square(x: &[f64], weights: &[f64]) -> f64 {
    let of_chunk = |(x, weights): (&[f64], &[f64])| {
        let mut weighted = [0.0; 128];
        add_scaled_products(&mut weighted, 1.0, x, weights);
        dot(&weighted, x)
    };
    x.chunks(128).zip(weights.chunks(128)).map(of_chunk).sum()
}

pub fn norm2(x: &[f64]) -> f64 {
    dot(x, x).sqrt()
}

pub fn norm_inf(x: &[f64]) -> f64 {
    let larger = |most: f64, x: &f64| if x.abs() > most { x.abs() } else { most };
    // Several maxima at once have no chain of dependent steps.
    let ((eights, rest), mut most) = (x.as_chunks::<8>(), [0.0; 8]);
    eights.iter().for_each(|eight| most.iter_mut().zip(eight).for_each(|(most, x)| *most = larger(*most, x)));
    most.iter().chain(rest).fold(0.0, larger)
}

/// Adding this leaves the nearest whole number in the lowest bits.
pub(super) const ROUNDER: f64 = (3u64 << 51) as f64;

struct Decay<'a>(&'a mut [f64]);

impl Decay<'_> {
    /// `exp(x) = 2^k * exp(r)` for a whole `k` and `|r| <= log(2)/2`, where 13 terms of the series are exact.
    #[inline(always)]
    fn of<S: Simd>(simd: S, x: S::f64s) -> S::f64s {
        const LOG_2_HIGH: f64 = 0.693_147_180_369_123_8;
        const LOG_2_LOW: f64 = 1.908_214_929_270_587_7e-10;
        const SERIES: [f64; 13] = {
            let (mut terms, mut power) = ([1.0; 13], 1);
            while power < 13 {
                terms[power] = terms[power - 1] / power as f64;
                power += 1;
            }
            terms
        };
        let x = simd.max_f64s(simd.splat_f64s(-700.0), simd.min_f64s(simd.splat_f64s(0.0), x));
        let rounder = simd.splat_f64s(ROUNDER);
        let k = simd.sub_f64s(simd.mul_add_e_f64s(x, simd.splat_f64s(std::f64::consts::LOG2_E), rounder), rounder);
        let r = simd.mul_add_e_f64s(k, simd.splat_f64s(-LOG_2_HIGH), x);
        let r = simd.mul_add_e_f64s(k, simd.splat_f64s(-LOG_2_LOW), r);
        // The even and odd terms are summed apart, which halves the chain of dependent steps.
        let (square, mut even, mut odd) =
            (simd.mul_f64s(r, r), simd.splat_f64s(SERIES[12]), simd.splat_f64s(SERIES[11]));
        for half in (1..6).rev() {
            even = simd.mul_add_e_f64s(even, square, simd.splat_f64s(SERIES[2 * half]));
            odd = simd.mul_add_e_f64s(odd, square, simd.splat_f64s(SERIES[2 * half - 1]));
        }
        let sum = simd.mul_add_e_f64s(simd.mul_add_e_f64s(even, r, odd), r, simd.splat_f64s(1.0));
        // Adding 2^20 leaves the biased exponent in the low bits of the upper half, from where a shift places it.
        let biased = simd.add_f64s(k, simd.splat_f64s(f64::from(1023 + (1 << 20))));
        let power_of_two = simd.wrapping_dyn_shl_u32s(bytemuck::cast(biased), simd.splat_u32s(20));
        simd.mul_f64s(sum, bytemuck::cast(power_of_two))
    }
}

impl WithSimd for Decay<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if size_of::<S::f64s>() != size_of::<S::u32s>() {
            return self.0.iter_mut().for_each(|x| *x = x.clamp(-700.0, 0.0).exp());
        }
        let (head, tail) = S::as_mut_simd_f64s(self.0);
        for x in head {
            *x = Self::of(simd, *x);
        }
        simd.partial_store_f64s(tail, Self::of(simd, simd.partial_load_f64s(tail)));
    }
}

/// Replaces each `x` by `exp(x)`, after moving it into `[-700, 0]`.
pub fn decay(x: &mut [f64]) {
    Arch::new().dispatch(Decay(x));
}

/// Runs `work` with the widest vector instructions at hand, for the loops in it that are inlined.
#[inline]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    Arch::new().dispatch(work)
}

/// faer's products leave the upper halves of the vector registers in use, which makes plain arithmetic on that thread
/// up to three times slower until they are cleared.
#[inline]
pub(super) fn after_product() {
    #[cfg(target_arch = "x86_64")]
    if let Some(simd) = pulp::x86::V3::try_new() {
        simd.avx._mm256_zeroupper();
    }
}

/// Asks the processor to start loading the line of the cache that holds `item`.
#[inline(always)]
pub fn prefetch_line<T>(item: &T) {
    prefetch_address(std::ptr::from_ref(item).cast());
}

/// Asks the processor to start loading the beginning of `data`.
#[inline]
pub(super) fn prefetch<T>(data: &[T]) {
    for line in 0..(size_of_val(data) / 64 + 2).min(32) {
        prefetch_address(data.as_ptr().cast::<i8>().wrapping_add(64 * line));
    }
}

#[inline(always)]
fn prefetch_address(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    if let Some(sse) = pulp::core_arch::x86::Sse::try_new() {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
