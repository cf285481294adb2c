//! Tables of text: CSV, and cells between tabs, semicolons or spaces.

mod careful;
mod columns;
mod decimals;
mod layout;
mod plain;
mod plain_line;
mod records;
mod sample;
mod short_decimal;

use super::cell::Cell;
use super::labels::Labels;
use super::text::Text;
use super::wording::{count, some_of};
use super::{Contents, Options, Result};
use crate::linalg::Dense;
use columns::Role;
use layout::Layout;
use plain::{Plain, Plan};
use plain_line::{Dialect, Line};
use records::Separator;
use sample::Sample;
use std::path::Path;

pub fn read(path: &Path, options: &Options) -> Result<Contents> {
    let sample = Sample::of(&Text::sample(path)?);
    let layout = Layout::of(&sample, options)?;
    let roles = columns::roles(&layout, options)?;
    let has_classes = options.positive.is_some() && options.wants_target;
    let is_number = |role: &Role| *role == Role::Feature || *role == Role::Target && !has_classes;
    let rows = sample.rows.iter().filter(|row| row.line > layout.last_skipped_line && !row.is_comment());
    // Only between semicolons does a comma need no second look.
    let has_commas = sample.separator == Separator::Semicolon
        && rows
            .flat_map(|row| row.cells.iter().zip(&roles))
            .any(|own| matches!(own, (Cell::CommaNumber(_), role) if is_number(role)));
    let dialect = Dialect {
        separator: sample.separator,
        mark: if has_commas { b',' } else { b'.' },
        roles: &roles,
        drops_missing: options.missing.is_some(),
        has_classes,
    };
    let plan = Plan { path, dialect, skipped_lines: layout.last_skipped_line };
    let body = match plan.read().and_then(|plain| Body::from_plain(plain, has_commas, options)) {
        Some(body) => body,
        None => careful::read(Text::open(path)?, sample.separator, &layout, &roles, options)?,
    };
    body.described(&layout, &roles, options)
}

/// What the rows below the header held.
struct Body {
    matrix: Dense,
    labels: Labels,
    has_decimal_commas: bool,
    incomplete_rows: usize,
    /// Empty rows and comments between rows of data.
    empty_rows: usize,
}

impl Body {
    fn from_plain(plain: Plain, has_decimal_commas: bool, options: &Options) -> Option<Body> {
        let Plain { mut by_column, lines, classes } = plain;
        let is_data = |line: &Line| *line != Line::Empty;
        let lines = &lines[lines.iter().position(is_data)?..=lines.iter().rposition(is_data)?];
        let tally = |kind: Line| lines.iter().filter(|&&line| line == kind).count();
        let rows = tally(Line::Complete);
        let mut labels = Labels::new(options);
        if options.wants_target {
            let mut targets = by_column.drain(by_column.len() - rows..);
            match classes.is_empty() {
                true => targets.try_for_each(|value| labels.push_number(value)).ok()?,
                false => labels.push_classes(&classes, targets.map(|place| place as usize)).ok()?,
            }
        }
        Some(Body {
            matrix: Dense::from_vec(rows, by_column.len().checked_div(rows)?, by_column),
            labels,
            has_decimal_commas,
            incomplete_rows: tally(Line::Incomplete),
            empty_rows: tally(Line::Empty),
        })
    }

    fn described(self, layout: &Layout, roles: &[Role], options: &Options) -> Result<Contents> {
        let with_role = |role: Role| (0..roles.len()).filter(move |&column| roles[column] == role);
        let columns: Vec<String> =
            with_role(Role::Feature).filter_map(|column| layout.names.get(column).cloned()).collect();
        let mut notes =
            vec![if columns.is_empty() { "no header".into() } else { format!("header {}", some_of(&columns, 6)) }];
        notes.extend(with_role(Role::Target).map(|column| format!("target {}", columns::option(layout, column))));
        let target = if options.wants_target { Some(self.labels.finish(&mut notes)?) } else { None };
        if self.has_decimal_commas {
            notes.push("decimal commas".into());
        }

        let dropped = with_role(Role::Dropped).filter(|&column| Some(column) != layout.index);
        let dropped: Vec<String> = dropped.map(|column| columns::option(layout, column)).collect();
        if !dropped.is_empty() {
            notes.push(format!("dropped {}", some_of(&dropped, 6)));
        }
        let counted = |number: usize, noun: &str| (number > 0).then(|| count(number, noun));
        let skipped = [
            layout.skipped.clone(),
            layout.index.filter(|&column| roles[column] == Role::Dropped).map(|_| "the unnamed index column".into()),
            counted(layout.margins.len(), "empty column"),
            counted(self.empty_rows, "empty row"),
            counted(self.incomplete_rows, "row").map(|rows| rows + " with missing values"),
        ];
        let skipped: Vec<String> = skipped.into_iter().flatten().collect();
        if !skipped.is_empty() {
            notes.push(format!("skipped {}", skipped.join(", ")));
        }
        Ok(Contents { matrix: self.matrix.into(), target, columns, notes })
    }
}
