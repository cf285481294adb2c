//! Gram matrices of columns that are rounded to 16 bits, which vector instructions multiply three times as fast as
//! doubles. The products of the rounded columns are exact, so the result is still positive semidefinite.

use super::{parallel, vector};
use pulp::bytemuck::{self, Pod, Zeroable};

/// The norm of a rounded column. Every entry then fits in 16 bits, and every inner product in 32.
const NORM: f64 = 32_700.0;
/// The width of a tile of inner products, which stays in registers, and its greatest height.
const TILE: usize = 4;
const TALLEST: usize = 6;
/// The columns that stay in the cache while all the others pass by.
const STRIP: usize = 48;

/// Offsets that spread evenly within half a step. Real columns repeat their values, whose errors would add up if they
/// all rounded the same way.
static DITHER: [[f64; 32]; 8] = {
    let (mut offsets, mut index) = ([[0.0; 32]; 8], 0);
    while index < 256 {
        // A stride near the golden section keeps neighbours far apart.
        offsets[index / 32][index % 32] = ((index * 159 % 256) as f64 - 127.5) / 256.0;
        index += 1;
    }
    offsets
};

/// Entries that fill one line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Line([i16; 32]);

/// A processor that multiplies 16-bit numbers and adds neighbouring products in one instruction.
trait Pairs: Copy {
    type Sums: Pod;

    fn add_products(self, sums: Self::Sums, a: &Line, b: &Line) -> Self::Sums;

    fn totals(self, sums: [Self::Sums; TILE]) -> [i32; TILE];
}

impl Pairs for pulp::x86::V4 {
    type Sums = pulp::i32x16;

    #[inline(always)]
    fn add_products(self, sums: Self::Sums, a: &Line, b: &Line) -> Self::Sums {
        let products = self.multiply_wrapping_add_adjacent_i16x32(bytemuck::cast(a.0), bytemuck::cast(b.0));
        self.wrapping_add_i32x16(sums, products)
    }

    #[inline(always)]
    fn totals(self, sums: [Self::Sums; TILE]) -> [i32; TILE] {
        let ([a, b, c, d], narrow): ([[pulp::i32x8; 2]; TILE], _) = (bytemuck::cast(sums), *self);
        narrow.totals([
            narrow.wrapping_add_i32x8(a[0], a[1]),
            narrow.wrapping_add_i32x8(b[0], b[1]),
            narrow.wrapping_add_i32x8(c[0], c[1]),
            narrow.wrapping_add_i32x8(d[0], d[1]),
        ])
    }
}

impl Pairs for pulp::x86::V3 {
    type Sums = pulp::i32x8;

    #[inline(always)]
    fn add_products(self, sums: Self::Sums, a: &Line, b: &Line) -> Self::Sums {
        let [a, b]: [[pulp::i16x16; 2]; 2] = [bytemuck::cast(a.0), bytemuck::cast(b.0)];
        let sums = self.wrapping_add_i32x8(sums, self.multiply_wrapping_add_adjacent_i16x16(a[0], b[0]));
        self.wrapping_add_i32x8(sums, self.multiply_wrapping_add_adjacent_i16x16(a[1], b[1]))
    }

    #[inline(always)]
    fn totals(self, sums: [Self::Sums; TILE]) -> [i32; TILE] {
        let ([a, b, c, d], avx2) = (bytemuck::cast(sums), self.avx2);
        let halves = avx2._mm256_hadd_epi32(avx2._mm256_hadd_epi32(a, b), avx2._mm256_hadd_epi32(c, d));
        let [low, high] = bytemuck::cast(halves);
        bytemuck::cast(self.wrapping_add_i32x4(low, high))
    }
}

pulp::simd_type! {
    /// AVX-512 with an instruction that adds the products to the sums as well.
    struct Fused {
        vnni: "avx512vnni",
        words: "avx512bw",
        // Without this, the sums would be kept to half of the registers.
        lengths: "avx512vl",
    }
}

/// The room for one column.
pub struct Column<'a> {
    lines: &'a mut [Line],
    unit: &'a mut f64,
}

impl Column<'_> {
    /// Becomes `factor*values`.
    #[inline(always)]
    pub fn set(&mut self, factor: f64, values: &[f64]) {
        let unit = vector::norm2(values) / NORM;
        let scale = if unit.is_normal() { 1.0 / unit } else { 0.0 };
        *self.unit = factor * unit;
        let rounded = |value: f64, dither: f64| (value * scale + dither + vector::ROUNDER).to_bits() as i16;
        let (whole, rest) = values.as_chunks::<32>();
        for (index, (line, values)) in self.lines.iter_mut().zip(whole).enumerate() {
            for ((out, &value), &dither) in line.0.iter_mut().zip(values).zip(&DITHER[index % DITHER.len()]) {
                *out = rounded(value, dither);
            }
        }
        self.lines[whole.len()..].fill(Line([0; 32]));
        for (index, &value) in rest.iter().enumerate() {
            self.lines[whole.len()].0[index] = rounded(value, DITHER[0][index]);
        }
    }
}

/// Columns of whole numbers, each with its unit.
pub struct Rounded {
    size: usize,
    /// The lines of one column. The count is odd, so that columns do not compete for the same part of the cache.
    stride: usize,
    lines: Vec<Line>,
    units: Vec<f64>,
}

impl Rounded {
    /// Whether this processor has the instructions.
    pub fn is_available() -> bool {
        pulp::x86::V3::is_available()
    }

    /// Room for `size` columns of at most this `height`.
    pub fn new(size: usize, height: usize) -> Self {
        let (stride, padded) = (height.div_ceil(32) | 1, size + TALLEST);
        Self { size, stride, lines: vec![Line([0; 32]); stride * padded], units: vec![0.0; padded] }
    }

    pub fn columns(&mut self) -> Vec<Column<'_>> {
        let columns = self.lines.chunks_mut(self.stride).zip(&mut self.units).take(self.size);
        columns.map(|(lines, unit)| Column { lines, unit }).collect()
    }

    /// Adds `sign` times the Gram matrix to the upper triangle of `sums`, from column `old` on.
    pub fn add_gram(&self, sign: f64, old: usize, work: usize, sums: &mut [f64]) {
        let firsts = (old..).step_by(STRIP);
        let mut strips: Vec<_> = firsts.zip(sums[old * self.size..].chunks_mut(STRIP * self.size)).collect();
        // The tallest go first, so that the threads end together.
        strips.reverse();
        parallel::fill(&mut strips, work, &|_, strips| {
            strips.iter_mut().for_each(|(first, sums)| self.add_strip(sign, *first, sums));
        });
    }

    fn add_strip(&self, sign: f64, first: usize, sums: &mut [f64]) {
        /// A closure that is not declared to run once is called through a shim, which would not get the instructions.
        fn once(work: impl FnOnce()) -> impl FnOnce() {
            work
        }
        if let (Some(wide), Some(fused)) = (pulp::x86::V4::try_new(), Fused::try_new()) {
            fused.vectorize(once(
                #[inline(always)]
                || self.add_tiles::<_, TALLEST>(wide, sign, first, sums),
            ));
        } else if let Some(narrow) = pulp::x86::V3::try_new() {
            // There are half as many registers.
            narrow.vectorize(once(
                #[inline(always)]
                || self.add_tiles::<_, 2>(narrow, sign, first, sums),
            ));
        }
    }

    #[inline(always)]
    fn add_tiles<P: Pairs, const HEIGHT: usize>(&self, pairs: P, sign: f64, first: usize, sums: &mut [f64]) {
        for top in (0..first + sums.len() / self.size).step_by(HEIGHT) {
            for (left, sums) in (first..).step_by(TILE).zip(sums.chunks_mut(TILE * self.size)) {
                if left + TILE <= top {
                    continue;
                }
                let tile = self.tile::<P, HEIGHT>(pairs, top, left);
                for (column, sums) in sums.chunks_mut(self.size).enumerate() {
                    let unit = sign * self.units[left + column];
                    for ((sum, products), other) in sums[top..].iter_mut().zip(&tile).zip(&self.units[top..]) {
                        *sum += unit * other * f64::from(products[column]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn tile<P: Pairs, const HEIGHT: usize>(&self, pairs: P, top: usize, left: usize) -> [[i32; TILE]; HEIGHT] {
        let (mut rows, mut columns) = ([&self.lines[..self.stride]; HEIGHT], [&self.lines[..self.stride]; TILE]);
        for (lines, index) in rows.iter_mut().zip(top..) {
            *lines = &self.lines[index * self.stride..][..self.stride];
        }
        for (lines, index) in columns.iter_mut().zip(left..) {
            *lines = &self.lines[index * self.stride..][..self.stride];
        }
        let mut sums = [[P::Sums::zeroed(); TILE]; HEIGHT];
        for line in 0..self.stride {
            for (sums, row) in sums.iter_mut().zip(rows) {
                for (sum, column) in sums.iter_mut().zip(columns) {
                    *sum = pairs.add_products(*sum, &row[line], &column[line]);
                }
            }
        }
        let mut totals = [[0; TILE]; HEIGHT];
        for (totals, sums) in totals.iter_mut().zip(sums) {
            *totals = pairs.totals(sums);
        }
        totals
    }
}

#[cfg(test)]
mod tests {
    use super::Rounded;

    #[test]
    fn narrow_instructions_give_the_plain_sums() {
        let Some(narrow) = pulp::x86::V3::try_new() else { return };
        let (mut random, mut rounded) = (fastrand::Rng::with_seed(0), Rounded::new(7, 70));
        rounded.columns().iter_mut().for_each(|column| column.set(2.0, &[(); 70].map(|()| random.f64() - 0.2)));
        let entries = |column: usize| {
            let lines = rounded.lines[column * rounded.stride..][..rounded.stride].iter();
            lines.flat_map(|line| line.0).map(|entry| f64::from(entry) * rounded.units[column]).collect::<Vec<_>>()
        };
        let mut sums = [0.0; 7 * 6];
        rounded.add_tiles::<_, 2>(narrow, 1.0, 1, &mut sums);
        for (i, j) in (1..7).flat_map(|j| (0..=j).map(move |i| (i, j))) {
            let expected: f64 = entries(i).iter().zip(entries(j)).map(|(a, b)| a * b).sum();
            assert!((sums[(j - 1) * 7 + i] - expected).abs() < 1e-12);
        }
    }
}
