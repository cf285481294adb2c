//! What one cell or word of a text file holds.

/// How spreadsheets, R, pandas and the UCI data sets mark a value that is not there.
const MISSING: [&str; 13] = ["", "NA", "na", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None", "?", "-", "."];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Number(f64),
    /// Written with a decimal comma.
    CommaNumber(f64),
    Missing,
    /// Words, such as a header holds.
    Name,
    /// Neither words nor a number: a date, a price, a slip of the finger.
    Other,
}

impl Cell {
    #[inline]
    pub fn of(raw: &[u8]) -> Cell {
        fast_float2::parse(raw.trim_ascii()).map_or_else(|_| Cell::of_unusual(raw), Cell::plain)
    }

    fn of_unusual(raw: &[u8]) -> Cell {
        let text = cleaned(raw);
        let is = |word: &str| word.eq_ignore_ascii_case(&text);
        if MISSING.contains(&text.as_str()) {
            return Cell::Missing;
        }
        if is("true") || is("false") {
            return Cell::Number(f64::from(is("true")));
        }
        // Fortran writes its exponents with a D.
        let plain = text.replace('−', "-").replace(['D', 'd'], "e");
        if let Ok(value) = fast_float2::parse(&plain) {
            return Cell::plain(value);
        }
        if let Ok(value) = fast_float2::parse(plain.replace(',', ".")) {
            return if text.ends_with(',') { Cell::Other } else { Cell::CommaNumber(value) };
        }
        let starts_as_number = text.starts_with(|letter: char| letter.is_numeric() || "+-−.$€£".contains(letter));
        let letters = text.chars().filter(|letter| letter.is_alphabetic()).count();
        let is_formula_error = text.starts_with('#') && text.ends_with(['!', '?']);
        if !is_formula_error && (!starts_as_number || letters > 2) { Cell::Name } else { Cell::Other }
    }

    fn plain(value: f64) -> Cell {
        if value.is_nan() { Cell::Missing } else { Cell::Number(value) }
    }

    pub fn number(self) -> Option<f64> {
        match self {
            Cell::Number(value) | Cell::CommaNumber(value) => Some(value),
            _ => None,
        }
    }
}

/// Without the spaces around it, or the quotes that a space before them hid from the CSV parser.
pub fn cleaned(raw: &[u8]) -> String {
    let text = String::from_utf8_lossy(raw);
    let text = text.trim();
    text.strip_prefix('"').and_then(|inside| inside.strip_suffix('"')).unwrap_or(text).trim().into()
}

/// The number in a word of a sparse file, where nothing but a finite number with a decimal point will do.
#[inline]
pub fn finite(word: &[u8]) -> Option<f64> {
    match Cell::of(word) {
        Cell::Number(value) if value.is_finite() => Some(value),
        _ => None,
    }
}

/// A word of digits alone. One too long to hold counts as the largest size, which every limit refuses.
#[inline]
pub fn whole(word: &[u8]) -> Option<usize> {
    let next = |sum: usize, digit: &u8| {
        digit.is_ascii_digit().then(|| sum.saturating_mul(10).saturating_add(usize::from(digit - b'0')))
    };
    word.iter().try_fold(0, next).filter(|_| !word.is_empty())
}
