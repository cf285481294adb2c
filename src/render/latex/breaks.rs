//! Breaks long formulas across the rows of an alignment.

/// About how many symbols fit on a row of an article's page.
pub(super) const ROW: usize = 64;

/// About how many symbols wide `latex` is: a command counts as one, and grouping as none.
pub(super) fn width(latex: &str) -> usize {
    let mut is_command = false;
    let counts = |letter: &char| {
        let goes_on = is_command && letter.is_ascii_alphabetic();
        is_command = goes_on || *letter == '\\';
        !goes_on && !"{}^_".contains(*letter)
    };
    latex.chars().filter(counts).count()
}

/// With a new row before any outermost sign whose term would not fit in `room`.
pub(super) fn broken(latex: &str, room: usize) -> String {
    let count = |word: &str, marks: [&str; 4]| marks.iter().map(|mark| word.matches(mark).count()).sum::<usize>();
    let (mut terms, mut opened, mut closed, mut bars) = (vec![String::new()], 0, 0, 0);
    for word in latex.split_inclusive(' ') {
        if opened == closed && bars % 2 == 0 && matches!(word, "+ " | "- " | "= ") {
            terms.push(String::new());
        }
        opened += count(word, ["{", "(", "\\left", "\\begin"]);
        closed += count(word, ["}", ")", "\\right", "\\end"]);
        bars += word.matches('|').count();
        terms.last_mut().into_iter().for_each(|term| term.push_str(word));
    }
    let mut used = 0;
    let placed = terms.into_iter().map(|term| {
        let is_break = used > 0 && used + width(&term) > room;
        used = if is_break { 0 } else { used } + width(&term);
        if is_break { format!("\\\\\n  & \\qquad {{}} {term}") } else { term }
    });
    placed.collect()
}
