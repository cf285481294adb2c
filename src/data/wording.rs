//! Pieces of the readers' messages.

/// `1 row`, `2 rows`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text from a file, cut short and with no control characters, so that it is safe to print on one line.
pub fn excerpt(bytes: &[u8]) -> String {
    const LONGEST: usize = 40;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(4 * LONGEST + 4)]);
    let mut letters = text.chars().map(|letter| if letter.is_control() { ' ' } else { letter });
    let start: String = letters.by_ref().take(LONGEST).collect();
    if letters.next().is_some() { start + "..." } else { start }
}

/// The first few of `names` and the last, `most` in all.
pub fn some_of(names: &[String], most: usize) -> String {
    let mut shown: Vec<String> = names.iter().take(most).map(|name| excerpt(name.as_bytes())).collect();
    if names.len() > most {
        shown[most - 1] = format!("..., {}", excerpt(names[names.len() - 1].as_bytes()));
    }
    shown.join(", ")
}
