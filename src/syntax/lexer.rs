//! Text to tokens. It never fails: what it cannot read becomes a token that the parser reports.

use super::Span;
use super::token::{Bracket, Gap, Kind, SYMBOLS, Token};
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_till, take_while, take_while1};
use nom::character::complete::{anychar, char, digit0, digit1, line_ending, one_of, satisfy, space0};
use nom::combinator::{fail, not, opt, recognize, value};
use nom::multi::fold_many0;
use nom::sequence::{preceded, terminated};
use nom::{IResult, Parser};

type Lexed<'a, T> = IResult<&'a str, T, ()>;

/// The tokens of `text`. The last is always `End`.
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::with_capacity(32);
    let mut rest = text;
    loop {
        let (start, gap) = gap(rest).unwrap_or((rest, Gap::None));
        let (end, kind) = token(start, tokens.last().map(|token| token.kind)).unwrap_or((start, Kind::End));
        tokens.push(Token { kind, gap, span: Span { start: text.len() - start.len(), end: text.len() - end.len() } });
        if kind == Kind::End {
            return tokens;
        }
        rest = end;
    }
}

pub fn is_line_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// White space, and the invisible characters that come along with pasted text.
fn is_blank(letter: char) -> bool {
    let invisible = matches!(letter, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2062}');
    (letter.is_whitespace() || invisible) && !is_line_break(letter)
}

fn gap(input: &str) -> Lexed<'_, Gap> {
    let comment = (char('#'), take_till(is_line_break));
    let continuation = (alt((tag("..."), tag("\\"))), space0, line_ending);
    let piece = alt((
        value(Gap::Space, take_while1(is_blank)),
        value(Gap::Line, take_while1(is_line_break)),
        value(Gap::Space, comment),
        value(Gap::Space, continuation),
    ));
    fold_many0(piece, || Gap::None, |so_far, next| if so_far == Gap::Line { so_far } else { next }).parse(input)
}

fn token(input: &str, previous: Option<Kind>) -> Lexed<'_, Kind> {
    // A single quote is a transpose after an operand, and opens a text where an argument can start.
    let at_argument =
        matches!(previous, Some(Kind::Open(Bracket::Round | Bracket::Square) | Kind::Comma | Kind::Assign));
    alt((
        value(Kind::Number, number),
        value(Kind::SubjectTo, subject_to),
        value(Kind::Name, name),
        |input| if at_argument { quoted("'‘’", input) } else { fail().parse(input) },
        symbol,
        |input| quoted("\"“”„", input),
        value(Kind::Superscript, (opt(char('⁻')), take_while1(is_superscript))),
        value(Kind::Subscript, alt((take_while1(is_subscript), tag("ₚ")))),
        value(Kind::Fraction, satisfy(|letter| matches!(letter, '¼'..='¾' | '⅐'..='⅞'))),
        value(Kind::Unknown, anychar),
    ))
    .parse(input)
}

fn number(input: &str) -> Lexed<'_, &str> {
    // The point of `2.*x` and `1./x` belongs to the operator.
    let fraction = (char('.'), not(alt((tag("*"), tag("/"), tag("^"), tag("..")))), digit0);
    let mantissa = alt((recognize((digit1, opt(fraction))), recognize((char('.'), digit1))));
    let exponent = (one_of("eE"), opt(one_of("+-−")), digit1);
    recognize((mantissa, opt(exponent))).parse(input)
}

fn subject_to(input: &str) -> Lexed<'_, &str> {
    let word_end = || not(satisfy(continues_name));
    let long = recognize((tag_no_case("ubject"), take_while1(is_blank), tag_no_case("to"), word_end()));
    // `s.T` is a transpose, so with a capital the short form needs its last point.
    let short = recognize((char('.'), take_while(is_blank), one_of("tT"), char('.'), not(one_of("*/^"))));
    preceded(one_of("sS"), alt((long, short, terminated(tag(".t"), word_end())))).parse(input)
}

fn name(input: &str) -> Lexed<'_, &str> {
    alt((recognize((satisfy(starts_name), take_while(continues_name))), tag("∞"))).parse(input)
}

fn starts_name(letter: char) -> bool {
    letter.is_alphabetic() && !matches!(letter, 'ᵀ' | 'ₚ')
}

fn continues_name(letter: char) -> bool {
    starts_name(letter) || letter.is_ascii_digit() || letter == '_' || is_subscript(letter)
}

fn is_subscript(letter: char) -> bool {
    matches!(letter, '₀'..='₉')
}

fn is_superscript(letter: char) -> bool {
    matches!(letter, '⁰' | '¹' | '²' | '³' | '⁴'..='⁹')
}

/// Text between any two of `quotes`, on one line. It has no escapes, so that a Windows path reads as typed.
fn quoted<'a>(quotes: &'static str, input: &'a str) -> Lexed<'a, Kind> {
    let body = take_till(|letter| quotes.contains(letter) || is_line_break(letter));
    preceded((one_of(quotes), body), opt(one_of(quotes)))
        .map(|closed| if closed.is_some() { Kind::Text } else { Kind::UnclosedText })
        .parse(input)
}

fn symbol(input: &str) -> Lexed<'_, Kind> {
    // `A.Total` is no transpose followed by a name.
    let (input, ()) = not(terminated(tag(".T"), satisfy(continues_name))).parse(input)?;
    let first = input.as_bytes().first();
    let spellings = SYMBOLS.iter().flat_map(|&(kind, spellings)| spellings.iter().map(move |text| (kind, *text)));
    spellings
        .filter(|(_, text)| text.as_bytes().first() == first)
        .find_map(|(kind, text)| Some((input.strip_prefix(text)?, kind)))
        .ok_or(nom::Err::Error(()))
}
