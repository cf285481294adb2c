//! Extra steps for the coordinates that gain most.
//!
//! Columns or rows that are nearly parallel need many more steps than the rest, and in sparse data they are few.

/// The work and the gain of a step, or of a whole sweep.
#[derive(Clone, Copy, Debug, Default)]
pub struct Yield {
    pub work: usize,
    pub gain: f64,
}

impl Yield {
    fn rate(self) -> f64 {
        self.gain / self.work as f64
    }
}

/// The `items` whose own yield was `keenness` times as high as that of the `whole` sweep.
pub fn keen<Item>(whole: Yield, keenness: f64, items: impl Iterator<Item = (Item, Yield)>) -> Vec<Item> {
    let least = keenness * whole.rate();
    items.filter(|(_, own)| own.gain > least * own.work as f64).map(|item| item.0).collect()
}

/// Sweeps over the `hot` items for as long as they keep up with the `whole` sweep, and for no longer than it took.
/// Returns the work.
pub fn repeat<Item>(whole: Yield, mut hot: Vec<Item>, mut sweep: impl FnMut(&mut Vec<Item>) -> Yield) -> usize {
    let mut work = 0;
    while work < whole.work && !hot.is_empty() {
        let last = sweep(&mut hot);
        work += last.work;
        if last.rate() < 0.5 * whole.rate() {
            break;
        }
    }
    work
}
