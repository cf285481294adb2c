//! Pictures. Each kind is laid out as a [`Figure`] of plain numbers, and one file draws figures as SVG.

mod contours;
mod convergence;
mod draw;
mod function;
mod path;

pub use contours::landscape;
pub use convergence::convergence;
pub use function::{conjugate, prox};
pub use path::path;

/// Panels side by side.
#[derive(Clone, Debug)]
pub struct Figure {
    panels: Vec<Panel>,
}

#[derive(Clone, Debug, Default)]
struct Panel {
    title: String,
    across: Axis,
    up: Axis,
    series: Vec<Series>,
    /// Shown in the place of the series, where there is nothing to draw.
    apology: &'static str,
}

#[derive(Clone, Debug, Default)]
struct Axis {
    label: String,
    is_log: bool,
    /// Whether only whole numbers get a label.
    counts: bool,
    /// By default, it holds every point.
    range: Option<(f64, f64)>,
}

impl Axis {
    fn named(label: impl ToString) -> Self {
        Axis { label: label.to_string(), ..Axis::default() }
    }

    fn between(self, range: (f64, f64)) -> Self {
        Axis { range: Some(range), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mark {
    Line,
    Dashes,
    /// A thin line, for what is only background.
    Hair,
    Dots,
    /// Pale boxes, each between a pair of corners.
    Shade,
}

#[derive(Clone, Debug)]
struct Series {
    /// One with no name is left out of the legend.
    name: String,
    mark: Mark,
    /// A place in the palette. `None` is grey.
    colour: Option<usize>,
    /// A point that is not finite breaks a line.
    points: Vec<(f64, f64)>,
}

/// What breaks a line.
const GAP: (f64, f64) = (f64::NAN, f64::NAN);

impl Series {
    fn new(
        name: impl ToString,
        mark: Mark,
        colour: Option<usize>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        Series { name: name.to_string(), mark, colour, points: points.into_iter().collect() }
    }
}

/// The least and the greatest of the finite values.
fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// `count + 1` numbers, evenly spaced from one end to the other.
fn spaced((from, to): (f64, f64), count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..=count).map(move |index| (from * (count - index) as f64 + to * index as f64) / count as f64)
}
