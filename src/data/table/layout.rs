//! Where a table's header and data are, among titles, comments and units.

use super::records::Separator;
use super::sample::{Row, Sample};
use crate::data::cell::Cell;
use crate::data::wording::{count, excerpt};
use crate::data::{DataError, Options, Result};

pub struct Layout {
    /// The data starts after this line.
    pub last_skipped_line: usize,
    pub width: usize,
    /// One for each column, or none without a header.
    pub names: Vec<String>,
    /// Columns with no name and nothing in them, as when a sheet's table does not start in its corner.
    pub margins: Vec<usize>,
    /// The unnamed first column of pandas and R.
    pub index: Option<usize>,
    /// What stands above the data, apart from the header.
    pub skipped: Option<String>,
}

impl Layout {
    pub fn of(sample: &Sample, options: &Options) -> Result<Layout> {
        let rows = &sample.rows[..];
        if rows.is_empty() {
            return Err(DataError::new("the file holds no data: it is empty"));
        }
        let mut start = data_start(rows, options).unwrap_or(1);
        if rows.get(start).is_some_and(|row| is_header_with_numbers(row, &rows[start + 1..], options))
            && !rows[..start].iter().any(|row| holds_a_wanted_name(row, options))
        {
            start += 1;
        }
        let (above, body) = rows.split_at(start);
        let body: Vec<&Row> = body.iter().filter(|row| !row.is_comment()).collect();
        let data_width = commonest(body.iter().map(|row| row.cells.len()));

        let has_row_names = are_row_names(&body, sample);
        let header = header(above, data_width, has_row_names, sample.separator, options);
        let mut names = header.map(|row| names(row, sample.separator)).unwrap_or_default();
        // R's `write.table` gives the row names no cell in the header.
        if header.is_some() && names.len() + 1 == data_width && has_row_names {
            names.insert(0, String::new());
        }
        let width = if header.is_some() { names.len() } else { data_width };

        let is_unnamed = |column: &usize| names.get(*column).is_none_or(|name| name.is_empty() || name == "Unnamed: 0");
        let is_margin = |column: &usize| is_unnamed(column) && body.iter().all(|row| row.is_blank_at(*column));
        let margins: Vec<usize> = if header.is_some() {
            (0..width).filter(is_margin).collect()
        } else {
            (0..width).take_while(is_margin).collect()
        };
        let has_fraction = |column: usize| {
            body.iter().filter_map(|row| row.cells.get(column)?.number()).any(|value| value.fract() != 0.0)
        };
        let first = (0..width).find(|column| !is_margin(column));
        let index = first.filter(|first| header.is_some() && is_unnamed(first) && !has_fraction(*first));

        let others: Vec<&Row> =
            above.iter().filter(|row| header.is_none_or(|header| header.line != row.line)).collect();
        let skipped = others.first().map(|first| {
            let words: Vec<String> = (0..first.cells.len().min(20)).map(|column| first.text(column)).collect();
            format!("{} above the data (`{}`)", count(others.len(), "line"), excerpt(words.join(" ").trim().as_bytes()))
        });
        Ok(Layout { last_skipped_line: above.last().map_or(0, |row| row.line), width, names, margins, index, skipped })
    }
}

/// The value that occurs most often; of several, the one that comes first.
fn commonest(values: impl Iterator<Item = usize>) -> usize {
    let mut tallies = std::collections::BTreeMap::new();
    for (place, value) in values.enumerate() {
        tallies.entry(value).or_insert((0, std::cmp::Reverse(place))).0 += 1;
    }
    tallies.into_iter().max_by_key(|&(_, tally)| tally).map_or(0, |(value, _)| value)
}

/// The first row of data. A row that may be data with a bad cell counts as data, so that it is reported and not skipped.
fn data_start(rows: &[Row], options: &Options) -> Option<usize> {
    let usual_numbers = commonest(rows.iter().map(Row::numbers).filter(|&numbers| numbers > 0));
    let usual_width = commonest(rows.iter().filter(|row| row.numbers() > 0).map(|row| row.cells.len()));
    let is_full = |row: &Row| row.cells.len() >= usual_width;
    let is_all_names = |row: &Row| is_full(row) && row.cells.iter().all(|&cell| cell == Cell::Name);
    let is_plainly_header = |row: &Row| holds_a_wanted_name(row, options) || usual_width > 2 && is_all_names(row);
    // Details such as `Year,2024` look like data, until a row of names comes before any complete row of numbers.
    let mut incomplete = rows.iter().take_while(|row| row.numbers() < usual_numbers);
    let first_names =
        incomplete.position(|row| usual_width > 1 && is_all_names(row) || holds_a_wanted_name(row, options));
    (first_names.unwrap_or(0)..rows.len()).filter(|&place| !rows[place].is_comment()).find(|&place| {
        let (row, above) = (&rows[place], place.checked_sub(1).map(|above| &rows[above]));
        let is_word_or_dash = |column| row.cells[column] == Cell::Name || row.text(column) == "-";
        let is_units = || is_full(row) && (0..row.cells.len()).all(is_word_or_dash);
        !row.cells.contains(&Cell::Name)
            || is_full(row) && 2 * row.numbers() >= usual_numbers.max(1)
            || above.is_some_and(|above| holds_a_wanted_name(above, options)) && !is_units() && !is_plainly_header(row)
            || above.is_some_and(is_plainly_header) && row.numbers() > 0
    })
}

fn holds_a_wanted_name(row: &Row, options: &Options) -> bool {
    let wanted = || options.target.iter().chain(&options.drop);
    let is_wanted = |column: usize| wanted().any(|name| name.trim().eq_ignore_ascii_case(&row.text(column)));
    (0..row.cells.len()).any(|column| row.cells[column] == Cell::Name && is_wanted(column))
}

/// `id,2019,2020` when an option names `id`, or the `0,1,2` that pandas gives to unnamed columns.
fn is_header_with_numbers(row: &Row, below: &[Row], options: &Options) -> bool {
    let counts_from = |first: usize| {
        let numbered = (first..row.cells.len()).take_while(|&column| row.cells[column] != Cell::Name);
        row.text(first) == "0" && numbered.into_iter().all(|column| row.text(column) == (column - first).to_string())
    };
    let is_all_floats = |row: &Row| row.record.iter().all(|cell| cell.contains(&b'.') || cell.contains(&b'e'));
    let has_index = row.is_blank_at(0) && below.iter().all(|row| !row.is_blank_at(0));
    holds_a_wanted_name(row, options)
        || !below.is_empty()
            && (has_index && counts_from(1) || row.cells.len() > 2 && counts_from(0) && below.iter().all(is_all_floats))
}

fn header<'a>(
    above: &'a [Row],
    width: usize,
    has_row_names: bool,
    separator: Separator,
    options: &Options,
) -> Option<&'a Row> {
    let fits = |row: &&Row| {
        let count = names(row, separator).len();
        if row.is_comment() {
            count == width && !row.text(0).starts_with('`')
        } else if separator == Separator::Spaces {
            // Between spaces a title has many cells, so only the right number of them makes a header.
            count == width || count + 1 == width && has_row_names
        } else {
            count == width || count > 1
        }
    };
    let by_option = above.iter().rev().filter(fits).find(|row| holds_a_wanted_name(row, options));
    by_option.or_else(|| above.iter().rfind(|row| !row.is_comment()).filter(fits)).or_else(|| above.last().filter(fits))
}

/// A header's names, without the `#` that `numpy.savetxt` puts before them.
fn names(header: &Row, separator: Separator) -> Vec<String> {
    let mut names: Vec<String> = (0..header.cells.len()).map(|column| header.text(column)).collect();
    if let Some(first) = names[0].strip_prefix("# ") {
        names[0] = first.into();
    } else if names[0] == "#" && separator == Separator::Spaces {
        names.remove(0);
    }
    names
}

/// Whether the first column is words, or is quoted as R quotes its row numbers.
fn are_row_names(body: &[&Row], sample: &Sample) -> bool {
    sample.quotes_first_column || body.iter().all(|row| row.cells[0] == Cell::Name)
}
