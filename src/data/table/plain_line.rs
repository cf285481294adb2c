//! One line of a table whose cells need no judgement.

use super::columns::Role;
use super::records::Separator;
use super::short_decimal;
use crate::data::cell::Cell;

/// The most ways of writing the labels that one part of a file may use.
const MOST_CLASSES: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Line {
    #[default]
    Empty,
    Incomplete,
    Complete,
}

pub struct Dialect<'a> {
    pub separator: Separator,
    /// The byte before the decimals.
    pub mark: u8,
    pub roles: &'a [Role],
    pub drops_missing: bool,
    /// Whether the targets are labels. Each is then read as its place among the distinct ones.
    pub has_classes: bool,
}

impl Dialect<'_> {
    /// Reads the first line of `text` into `row`, with the target last, and returns the text after it.
    #[inline]
    pub fn read<'t>(
        &self,
        mut text: &'t [u8],
        row: &mut [f64],
        classes: &mut Vec<Vec<u8>>,
    ) -> Option<(Line, &'t [u8])> {
        if let [b'\n', rest @ ..] = text {
            return Some((Line::Empty, rest));
        }
        let (mut filled, mut missing) = (0, 0);
        for (column, &role) in self.roles.iter().enumerate() {
            let end = if column + 1 == self.roles.len() { b'\n' } else { self.separator as u8 };
            let (value, length) = match role {
                Role::Target if self.has_classes => self.class(text, end, classes)?,
                Role::Feature | Role::Target => match short_decimal::leading(text, self.mark, end) {
                    Some(number) => number,
                    None if text[0] == end && self.drops_missing && self.separator != Separator::Spaces => {
                        missing += 1;
                        (0.0, 0)
                    }
                    None => self.any_number(text, end)?,
                },
                Role::Dropped | Role::Margin => {
                    let length = self.cell_length(text, end).filter(|&length| length == 0 || role == Role::Dropped)?;
                    text = &text[length + 1..];
                    continue;
                }
            };
            row[if role == Role::Target { row.len() - 1 } else { filled }] = value;
            filled += usize::from(role == Role::Feature);
            text = &text[length + 1..];
        }
        (missing < row.len()).then_some((if missing == 0 { Line::Complete } else { Line::Incomplete }, text))
    }

    /// The length, with any quotes, of a cell that `end` must follow.
    fn cell_length(&self, text: &[u8], end: u8) -> Option<usize> {
        let length = match text {
            [b'#' | b'`', ..] | [b'"', b'#' | b'`', ..] => return None,
            [b'"', inside @ ..] => memchr::memchr2(b'"', b'\n', inside).filter(|&close| inside[close] == b'"')? + 2,
            _ => memchr::memchr3(self.separator as u8, b'\n', b'\t', text)?,
        };
        ((length > 0 || self.separator != Separator::Spaces) && text[length] == end).then_some(length)
    }

    /// A label's place among the `classes`, and the length of its cell.
    fn class(&self, text: &[u8], end: u8, classes: &mut Vec<Vec<u8>>) -> Option<(f64, usize)> {
        let length = self.cell_length(text, end)?;
        let label = if text[0] == b'"' { &text[1..length - 1] } else { &text[..length] };
        let place = classes.iter().position(|known| known == label).unwrap_or(classes.len());
        if place == classes.len() {
            (place < MOST_CLASSES && Cell::of(label) != Cell::Missing).then(|| classes.push(label.to_vec()))?;
        }
        Some((place as f64, length))
    }

    /// A finite number, in quotes or after any spaces, which `end` must follow, and the length of its cell.
    #[inline]
    fn any_number(&self, text: &[u8], end: u8) -> Option<(f64, usize)> {
        if let [b'"', inside @ ..] = text {
            let (value, length) =
                short_decimal::leading(inside, self.mark, b'"').or_else(|| self.long_number(inside, b'"'))?;
            return (inside[length + 1] == end).then_some((value, length + 2));
        }
        let spaces = text.iter().position(|&byte| byte != b' ')?;
        self.long_number(&text[spaces..], end).map(|(value, length)| (value, spaces + length))
    }

    #[inline(always)]
    fn long_number(&self, text: &[u8], end: u8) -> Option<(f64, usize)> {
        // The parser would branch on the sign, which the processor cannot foresee.
        let minus = usize::from(text[0] == b'-');
        let digits = &text[minus..];
        let (size, length): (f64, usize) = if self.mark == b'.' {
            fast_float2::parse_partial(digits).ok()?
        } else {
            let swapped = |&byte: &u8| {
                if byte == self.mark {
                    b'.'
                } else if byte == b'.' {
                    self.mark
                } else {
                    byte
                }
            };
            let mut with_point = [0; 32];
            with_point.iter_mut().zip(digits).for_each(|(out, byte)| *out = swapped(byte));
            fast_float2::parse_partial(with_point).ok()?
        };
        let is_whole = size.is_finite() && digits[length] == end && (minus == 0) | !matches!(digits[0], b'+' | b'-');
        is_whole.then_some((f64::from_bits(size.to_bits() | (minus as u64) << 63), minus + length))
    }
}
