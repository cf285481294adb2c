//! Extra steps for the coordinates that gain most.
//!
//! Columns or rows that are nearly parallel need many more steps than the rest, and in sparse data they are few.

/// The work and the gain of a step, or of a whole sweep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Yield {
    pub work: usize,
    pub gain: f64,
}

/// After a sweep with the yield `whole`, sweeps over the `items` whose own yield was `keenness` times as high, for as long
/// as they keep up with it, and for no longer than it took. Returns the work.
pub fn revisit<Item>(
    whole: Yield,
    keenness: f64,
    items: impl Iterator<Item = (Item, Yield)>,
    mut sweep: impl FnMut(&mut Vec<Item>) -> Yield,
) -> usize {
    let (rate, mut work) = (whole.gain / whole.work as f64, 0);
    let mut hot: Vec<Item> =
        items.filter(|(_, own)| own.gain > keenness * rate * own.work as f64).map(|item| item.0).collect();
    while work < whole.work && !hot.is_empty() {
        let last = sweep(&mut hot);
        work += last.work;
        if last.gain < 0.5 * rate * last.work as f64 {
            break;
        }
    }
    work
}
