//! Dense, sparse and implicit linear maps, and factorisations.

pub mod factor;
mod gram;
mod kernel;
mod lane;
mod lanes;
mod map;
mod matrix;
pub mod parallel;
mod points;
mod recent;
mod roots;
#[cfg(target_arch = "x86_64")]
mod rough;
mod sparse;
mod sparse_cholesky;
#[cfg(test)]
mod tests;
mod transpose;
pub mod vector;

pub use gram::Digits;
pub use kernel::{Kernel, KernelKind};
pub use lane::Lane;
pub use lanes::Lanes;
pub use map::{Map, Operator, Part, Weights};
pub use matrix::Matrix;
pub use sparse::{Compressed, Sparse};
pub use sparse_cholesky::SparseCholesky;

/// A dense matrix, stored by columns.
pub type Dense = nalgebra::DMatrix<f64>;

/// The most entries that one dense array may have: 2 GB of numbers.
pub const MAX_ENTRIES: usize = 250_000_000;

/// A dense matrix as faer sees it, with no copy.
pub fn view(matrix: &Dense) -> faer::MatRef<'_, f64> {
    faer::MatRef::from_column_major_slice(matrix.as_slice(), matrix.nrows(), matrix.ncols())
}

fn view_mut(matrix: &mut Dense) -> faer::MatMut<'_, f64> {
    let (rows, cols) = matrix.shape();
    faer::MatMut::from_column_major_slice_mut(matrix.as_mut_slice(), rows, cols)
}

/// Starts the threads, and has faer find the sizes of the caches, while the caller goes on with something else.
pub fn prepare() {
    static PREPARED: std::sync::Once = std::sync::Once::new();
    // Each thread, and its room for products, takes address space that the problem may need.
    #[cfg(target_os = "linux")]
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        return;
    }
    let multiply = || {
        let square = Dense::zeros(32, 32);
        product(view(&square), view(&square));
    };
    // A failure to start leaves all that to the first product.
    PREPARED.call_once(|| drop(std::thread::Builder::new().spawn(move || rayon::spawn(multiply))));
}

/// The product of two views, each of which may be transposed.
pub fn product(left: faer::MatRef<'_, f64>, right: faer::MatRef<'_, f64>) -> Dense {
    let (rows, cols) = (left.nrows(), right.ncols());
    let (mut out, work) = (Dense::zeros(rows, cols), rows * cols * left.ncols() / 16);
    // Each thread takes a share of the larger factor, which is then read only once.
    let (count, mut rest, mut shares) = (parallel::threads(work), view_mut(&mut out), Vec::new());
    for index in 0..count {
        let range = |length: usize| length * index / count..length * (index + 1) / count;
        let (share, left, right) = if rows > cols {
            let share;
            (share, rest) = rest.split_at_row_mut(range(rows).len());
            (share, left.get(range(rows), ..), right)
        } else {
            let share;
            (share, rest) = rest.split_at_col_mut(range(cols).len());
            (share, left, right.get(.., range(cols)))
        };
        shares.push((share, left, right));
    }
    parallel::fill(&mut shares, work, &|_, shares| {
        for (share, left, right) in shares {
            faer::linalg::matmul::matmul(share, faer::Accum::Replace, *left, *right, 1.0, faer::Par::Seq);
            vector::after_product();
        }
    });
    out
}
