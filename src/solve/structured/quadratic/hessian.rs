//! The Hessian of a subproblem, held as a matrix or as the columns that make it.

use crate::linalg::{Dense, Lanes, Weights, vector};

/// A block diagonal matrix with one block for each task. Where one block or one set of weights is given, all
/// tasks share it. Coordinate `task*size + lane` belongs to that task and lane.
///
/// A step `d` is remembered as its image, from which any entry of `H*d` follows at once.
#[derive(Clone, Copy)]
pub enum Hessian<'a> {
    /// The image is `H*d`.
    Explicit(&'a [Dense]),
    /// `A'*diag(weights)*A`. The image is `weights .* (A*d)`.
    Implicit(&'a Lanes<'a>, &'a [Weights]),
}

fn of_task<T>(blocks: &[T], task: usize) -> &T {
    &blocks[task.min(blocks.len() - 1)]
}

/// About how long it takes to add a column of a matrix of this order, which may be too large for the near caches.
fn row_work(order: usize) -> usize {
    30 + if order < 400 { order / 6 } else { order / 3 }
}

impl Hessian<'_> {
    /// The coordinates of one task, and the length of its image.
    #[inline]
    pub fn shape(self) -> (usize, usize) {
        match self {
            Hessian::Explicit(grams) => grams[0].shape(),
            Hessian::Implicit(lanes, _) => (lanes.len(), lanes.length()),
        }
    }

    /// The task and the lane of a coordinate.
    #[inline]
    fn place(self, coordinate: usize) -> (usize, usize) {
        let size = self.shape().0;
        if coordinate < size { (0, coordinate) } else { (coordinate / size, coordinate % size) }
    }

    /// One entry of `H*d`.
    #[inline]
    pub fn product(self, coordinate: usize, image: &[f64]) -> f64 {
        match self {
            Hessian::Explicit(_) => image[coordinate],
            Hessian::Implicit(lanes, _) => {
                let (task, lane) = self.place(coordinate);
                lanes[lane].dot(&image[task * lanes.length()..])
            }
        }
    }

    /// Starts loading what a step in one coordinate will read.
    #[inline]
    pub fn prefetch(self, coordinate: usize) {
        if let Hessian::Implicit(lanes, _) = self {
            lanes[self.place(coordinate).1].prefetch();
        }
    }

    /// Adds `change` to one entry of `d`.
    #[inline]
    pub fn step(self, coordinate: usize, change: f64, image: &mut [f64]) {
        let ((task, lane), length) = (self.place(coordinate), self.shape().1);
        let image = &mut image[task * length..][..length];
        match self {
            Hessian::Explicit(grams) => {
                vector::add_scaled(image, change, &of_task(grams, task).as_slice()[lane * length..])
            }
            Hessian::Implicit(lanes, weights) => lanes[lane].add_weighted_to(image, change, of_task(weights, task)),
        }
    }

    /// `d'*H*d`
    pub fn energy(self, step: &[f64], image: &[f64]) -> f64 {
        let Hessian::Implicit(lanes, weights) = self else { return vector::dot(step, image) };
        let energy = |(task, image): (usize, &[f64])| match of_task(weights, task) {
            Weights::Same(weight) => vector::dot(image, image) / weight.max(f64::MIN_POSITIVE),
            Weights::Each(weights) => image.iter().zip(&**weights).map(|(r, w)| r * r / w.max(f64::MIN_POSITIVE)).sum(),
        };
        image.chunks(lanes.length()).enumerate().map(energy).sum()
    }

    pub fn diagonal(self, coordinate: usize) -> f64 {
        let (task, lane) = self.place(coordinate);
        match self {
            Hessian::Explicit(grams) => of_task(grams, task)[(lane, lane)],
            Hessian::Implicit(lanes, weights) => lanes[lane].weighted_square(of_task(weights, task)),
        }
    }

    /// The matrix on some coordinates, in which those of one task stand together.
    pub fn among(self, coordinates: &[usize]) -> Dense {
        let count = coordinates.len();
        let (mut entries, mut corner) = (vec![0.0; count * count], 0);
        for run in coordinates.chunk_by(|&a, &b| self.place(a).0 == self.place(b).0) {
            let (task, chosen) = (self.place(run[0]).0, Vec::from_iter(run.iter().map(|&c| self.place(c).1)));
            let built;
            let (gram, chosen) = match self {
                Hessian::Explicit(grams) => (of_task(grams, task), chosen),
                Hessian::Implicit(lanes, weights) => {
                    built = lanes.select(&chosen).gram(of_task(weights, task));
                    (&built, (0..run.len()).collect())
                }
            };
            for (column, &lane) in chosen.iter().enumerate() {
                let (from, to) =
                    (&gram.as_slice()[lane * gram.nrows()..], &mut entries[(corner + column) * count + corner..]);
                to.iter_mut().zip(&chosen).for_each(|(to, &row)| *to = from[row]);
            }
            corner += run.len();
        }
        Dense::from_vec(count, count, entries)
    }

    /// About how long a step in one coordinate takes.
    #[inline]
    pub fn step_work(self, coordinate: usize) -> usize {
        match self {
            Hessian::Explicit(grams) => row_work(grams[0].nrows()),
            Hessian::Implicit(lanes, _) => 2 * lanes[self.place(coordinate).1].work() + 20,
        }
    }

    /// About how long a sweep over all `tasks` takes, if so many coordinates have `moved`.
    pub fn sweep_work(self, tasks: usize, moved: usize) -> usize {
        match self {
            Hessian::Explicit(grams) => 15 * tasks * grams[0].nrows() + moved * row_work(grams[0].nrows()),
            Hessian::Implicit(lanes, _) => tasks * (2 * lanes.work() + 20 * lanes.len()),
        }
    }
}
