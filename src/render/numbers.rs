//! Numbers and arrays, rounded and abridged for reading.

use super::Line;
use crate::expr::{Value, decimal};

/// The most entries of a vector, and the most rows or columns of a matrix, that are shown.
const LONGEST: usize = 12;
const WIDEST: usize = 8;

/// Significant digits for an optimum, and for the entries of a solution.
pub const VALUE_DIGITS: usize = 10;
pub const ENTRY_DIGITS: usize = 6;

/// `value` to so many significant digits, with no trailing zeros.
pub fn rounded(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits.saturating_sub(1));
    match scientific.parse::<f64>().unwrap_or(value) {
        // Zeros that only hold a place would pass for digits.
        large if large.is_finite() && large.abs() >= 10f64.powi(digits.max(6) as i32) => format!("{large:e}"),
        other => decimal(other),
    }
}

/// "1 iteration", "2 iterations"
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A value in full, as the language writes it, with a matrix one row to a line.
pub fn literal(value: &Value, digits: usize) -> String {
    array(value, digits, usize::MAX, usize::MAX)
}

/// A matrix's text without its line breaks and padding.
pub fn on_one_line(array: &str) -> String {
    array.split_whitespace().collect::<Vec<_>>().join(" ").replace("[ ", "[")
}

/// `name = value`, with only the start of a long array and a note on the rest.
pub fn abridged(name: impl ToString, value: &Value) -> Line {
    if let Value::Span(_, coefficients) = value {
        return abridged(name, &(**coefficients).clone().into()).note("as weights on the rows' features");
    }
    let (rows, cols) = value.shape();
    let line = Line::equation(name, array(value, ENTRY_DIGITS, LONGEST, WIDEST));
    let nonzero = || value.fold(0, |count, entry| count + usize::from(entry != 0.0)).unwrap_or(0);
    match (rows, cols) {
        _ if rows <= LONGEST && cols <= WIDEST => line,
        (_, 1) if nonzero() == rows => line.note(format!("{rows} entries")),
        (_, 1) => line.note(format!("{rows} entries, {} nonzero", nonzero())),
        _ => line.note(format!("{rows} by {cols}")),
    }
}

fn array(value: &Value, digits: usize, longest: usize, widest: usize) -> String {
    let dense = match (value.as_scalar(), value.dense()) {
        (Some(scalar), _) => return rounded(scalar, digits),
        (_, Ok(dense)) => dense,
        (_, Err(_)) => return "[...]".into(),
    };
    // `None` stands for the places that are left out.
    let places = |count: usize, most: usize| -> Vec<Option<usize>> {
        if count <= most { (0..count).map(Some).collect() } else { (0..most / 2).map(Some).chain([None]).collect() }
    };
    let (rows, cols) = (places(dense.nrows(), longest), places(dense.ncols(), widest));
    let cell = |row: Option<usize>, col: Option<usize>| {
        row.zip(col).map_or_else(|| "...".into(), |place| rounded(dense[place], digits))
    };
    if dense.ncols() == 1 {
        return format!("[{}]", rows.iter().map(|row| cell(*row, Some(0))).collect::<Vec<_>>().join(", "));
    }
    let widths: Vec<usize> =
        cols.iter().map(|col| rows.iter().map(|row| cell(*row, *col).len()).max().unwrap_or(0)).collect();
    let line = |row: &Option<usize>| {
        let cells = cols.iter().zip(&widths).map(|(col, width)| format!("{:>width$}", cell(*row, *col)));
        cells.collect::<Vec<_>>().join(", ")
    };
    let transpose = if dense.nrows() == 1 { "'" } else { "" };
    format!("[{}]{transpose}", rows.iter().map(line).collect::<Vec<_>>().join(";\n "))
}
