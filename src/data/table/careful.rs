//! The way through any table: cell by cell, with a message for each thing that can be wrong.

use super::Body;
use super::columns::{self, Role};
use super::decimals::{self, Marks};
use super::layout::Layout;
use super::records::{Records, Separator, is_blank, is_comment};
use crate::data::cell::{self, Cell};
use crate::data::labels::Labels;
use crate::data::text::Text;
use crate::data::wording::{count, excerpt};
use crate::data::{DataError, Options, Result, memory};
use csv::ByteRecord;

pub fn read(text: Text, separator: Separator, layout: &Layout, roles: &[Role], options: &Options) -> Result<Body> {
    let mut table = Careful::new(layout, roles, options);
    let mut records = Records::new(text, separator);
    while let Some((line, record)) = records.next()? {
        if line > layout.last_skipped_line {
            table.push(line, record)?;
        }
    }
    if table.rows == 0 {
        let reason =
            if table.incomplete_rows > 0 { "every row has a missing value" } else { "it has no row of numbers" };
        return Err(DataError::new(format!("the file holds no data: {reason}")));
    }
    Ok(Body {
        has_decimal_commas: table.marks.finish(separator)?,
        matrix: memory::from_rows(table.rows, table.features, table.entries)?,
        labels: table.labels,
        incomplete_rows: table.incomplete_rows,
        empty_rows: table.empty_rows,
    })
}

struct Careful<'a> {
    layout: &'a Layout,
    options: &'a Options,
    roles: &'a [Role],
    features: usize,
    /// The matrix, row after row.
    entries: Vec<f64>,
    labels: Labels,
    marks: Marks,
    rows: usize,
    incomplete_rows: usize,
    empty_rows: usize,
    last_line: Option<usize>,
}

impl<'a> Careful<'a> {
    fn new(layout: &'a Layout, roles: &'a [Role], options: &'a Options) -> Self {
        Self {
            layout,
            options,
            features: roles.iter().filter(|&&role| role == Role::Feature).count(),
            roles,
            entries: Vec::new(),
            labels: Labels::new(options),
            marks: Marks::default(),
            rows: 0,
            incomplete_rows: 0,
            empty_rows: 0,
            last_line: None,
        }
    }

    fn push(&mut self, line: usize, record: &ByteRecord) -> Result<()> {
        let width = self.layout.width;
        // In a single column, `""` is how a writer marks an empty cell.
        let is_empty_cell = width == 1 && record.len() == 1 && record[0].is_empty();
        if !is_empty_cell && record.iter().all(is_blank) || is_comment(record) {
            return Ok(());
        }
        if record.len() != width && (record.len() < width || !record.iter().skip(width).all(is_blank)) {
            return Err(self.ragged(record).on_line(line));
        }
        if let Some(last) = self.last_line.replace(line) {
            let spans_lines = line > last + 1 && record.as_slice().contains(&b'\n');
            self.empty_rows += if spans_lines { 0 } else { line - last - 1 };
        }
        memory::check_dense(self.rows + 1, self.features)?;
        memory::reserve(&mut self.entries, self.features)?;
        let (mut is_complete, mut target) = (true, None);
        for (column, raw) in record.iter().enumerate().take(width) {
            match self.roles[column] {
                Role::Feature => match self.number(raw, line, column)? {
                    Some(value) => self.entries.push(value),
                    None => is_complete = false,
                },
                Role::Target => target = Some((column, raw)),
                Role::Margin if !is_blank(raw) => {
                    let error = DataError::new(format!("`{}` is in a column that is otherwise empty", excerpt(raw)));
                    return Err(self.placed(error, line, column));
                }
                Role::Margin | Role::Dropped => {}
            }
        }
        if let Some((column, raw)) = target.filter(|_| is_complete) {
            is_complete = self.push_target(raw, line, column)?;
        }
        self.rows += usize::from(is_complete);
        self.incomplete_rows += usize::from(!is_complete);
        self.entries.truncate(self.rows * self.features);
        Ok(())
    }

    /// False if the target is missing, and its row is to be left out.
    fn push_target(&mut self, raw: &[u8], line: usize, column: usize) -> Result<bool> {
        let is_class = |positive: &String| Cell::of(raw) != Cell::Missing || *positive == cell::cleaned(raw);
        let pushed = if self.options.positive.as_ref().is_some_and(is_class) {
            self.labels.push_class(raw)
        } else {
            let Some(value) = self.number(raw, line, column)? else { return Ok(false) };
            self.labels.push_number(value)
        };
        pushed.map(|()| true).map_err(|error| self.placed(error, line, column))
    }

    /// The cell's value, or `None` if it is missing and such rows are left out.
    #[inline]
    fn number(&mut self, raw: &[u8], line: usize, column: usize) -> Result<Option<f64>> {
        let cell = Cell::of(raw);
        // A lone column may be a list of bounds, where infinity has a meaning.
        let is_allowed = |value: f64| value.is_finite() || self.layout.width == 1;
        match cell {
            Cell::Number(value) if is_allowed(value) => self.marks.note_point(raw, line),
            Cell::CommaNumber(value) if is_allowed(value) => self.marks.note_comma(raw, line),
            Cell::Missing if self.options.missing.is_some() => {}
            _ => return Err(self.bad_cell(raw, line, column)),
        }
        Ok(cell.number())
    }

    #[cold]
    fn bad_cell(&self, raw: &[u8], line: usize, column: usize) -> DataError {
        let text = excerpt(cell::cleaned(raw).as_bytes());
        let drop = format!("`drop=[\"{}\"]` leaves the column out", columns::option(self.layout, column));
        let is_target = self.roles[column] == Role::Target;
        let error = match Cell::of(raw) {
            Cell::Missing => {
                let message =
                    if text.is_empty() { "the cell is empty".into() } else { format!("`{text}` is a missing value") };
                let or_column = if is_target || self.features == 1 { String::new() } else { format!(", and {drop}") };
                DataError::new(message).help(format!("`missing=\"drop\"` leaves out such rows{or_column}"))
            }
            Cell::Number(_) | Cell::CommaNumber(_) => DataError::new(format!("`{text}` is not a finite number"))
                .help("correct the cell, or empty it and use `missing=\"drop\"`"),
            Cell::Name | Cell::Other => {
                DataError::new(format!("`{text}` is text, not a number")).help(match decimals::grouping_advice(&text) {
                    Some(advice) => advice.into(),
                    None if is_target => format!(
                        "correct the cell; if it is one of two labels, `positive=\"{text}\"` makes them +1 and -1"
                    ),
                    None => format!("correct the cell, or {drop}"),
                })
            }
        };
        self.placed(error, line, column)
    }

    /// Rows are numbered as the file's lines are, which is what an editor or a spreadsheet shows.
    fn placed(&self, error: DataError, line: usize, column: usize) -> DataError {
        let name = self.layout.names.get(column).filter(|name| !name.is_empty());
        let name = name.map(|name| format!(" (`{}`)", excerpt(name.as_bytes()))).unwrap_or_default();
        error.at(format_args!("row {line}, column {}{name}", column + 1))
    }

    fn ragged(&self, record: &ByteRecord) -> DataError {
        let usual = if self.layout.names.is_empty() { "other rows have" } else { "the header has" };
        let (cells, first) = (count(record.len(), "cell"), excerpt(record.get(0).unwrap_or_default()));
        let error = DataError::new(format!(
            "the row that starts with `{first}` has {cells}, but {usual} {}",
            self.layout.width
        ));
        error.help(if record.len() > self.layout.width {
            "look for a separator inside a number or a text, and put that cell in quotes"
        } else {
            "give the row all its cells, or delete it if it is not data"
        })
    }
}
