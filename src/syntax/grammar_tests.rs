//! Keeps the files in `grammar/` in agreement with the lexer and the parser.

use super::token::{KEYWORDS, SYMBOLS};
use super::{parse, parse_problem};
use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_until, take_while1};
use nom::character::complete::{char, multispace1};
use nom::combinator::{all_consuming, value};
use nom::multi::{many0, separated_list1};
use nom::sequence::{delimited, preceded, separated_pair, terminated};
use nom::{IResult, Parser};
use std::collections::{BTreeMap, BTreeSet};

const EBNF: &str = include_str!("../../grammar/fenchel.ebnf");
const TEXTMATE: &str = include_str!("../../grammar/fenchel.tmLanguage.json");

type Text = &'static str;
type Choices = Vec<Vec<Item>>;

#[derive(Clone)]
enum Item {
    Terminal(Text),
    Rule(Text),
    /// A token that the grammar describes in words.
    Described,
    /// One of the choices, from `least` to `most` times.
    Group {
        choices: Choices,
        least: usize,
        most: usize,
    },
}

fn gap(input: Text) -> IResult<Text, ()> {
    value((), many0(alt((multispace1, delimited(tag("(*"), take_until("*)"), tag("*)")))))).parse(input)
}

fn rule_name(input: Text) -> IResult<Text, Text> {
    take_while1(|letter: char| letter.is_ascii_lowercase() || letter == ' ').map(str::trim).parse(input)
}

fn choices(input: Text) -> IResult<Text, Choices> {
    let group = |open, close, least, most| {
        delimited(char(open), choices, char(close)).map(move |choices| Item::Group { choices, least, most })
    };
    let item = alt((
        delimited(char('"'), is_not("\""), char('"')).map(Item::Terminal),
        value(Item::Described, delimited(char('?'), is_not("?"), char('?'))),
        group('(', ')', 1, 1),
        group('[', ']', 0, 1),
        group('{', '}', 0, 2),
        rule_name.map(Item::Rule),
    ));
    separated_list1(char('|'), separated_list1(char(','), delimited(gap, item, gap))).parse(input)
}

fn rules() -> BTreeMap<Text, Choices> {
    let rule = preceded(gap, terminated(separated_pair(rule_name, char('='), choices), char(';')));
    all_consuming(terminated(many0(rule), gap)).parse(EBNF).unwrap().1.into_iter().collect()
}

fn terminals(choices: &Choices) -> Vec<Text> {
    let within = |item: &Item| match item {
        Item::Terminal(text) => vec![*text],
        Item::Group { choices, .. } => terminals(choices),
        _ => Vec::new(),
    };
    choices.iter().flatten().flat_map(within).collect()
}

struct Writer<'a> {
    rules: &'a BTreeMap<Text, Choices>,
    random: fastrand::Rng,
    words: Vec<Text>,
}

impl Writer<'_> {
    /// With no `fuel` left it takes the way that ends soonest.
    fn write(&mut self, rule: Text, choices: &Choices, fuel: usize, in_bars: bool) {
        let choice = match rule {
            "factor" if fuel == 0 => choices.len() - 1,
            // The grammar's note on bars.
            "first factor" if in_bars => self.random.usize(..choices.len() - 1) * usize::from(fuel > 0),
            _ => self.random.usize(..choices.len()) * usize::from(fuel > 0),
        };
        for item in &choices[choice] {
            match item {
                Item::Terminal(text) => self.words.push(text),
                Item::Described => self.words.extend(self.random.choice(examples(rule))),
                Item::Rule(name) => {
                    let fuel = if *name == "expression" { self.random.usize(..fuel.max(1)) } else { fuel };
                    self.write(name, &self.rules[name], fuel, in_bars || *name == "bars");
                }
                Item::Group { choices, least, most } => {
                    let count = if fuel > 0 && self.random.bool() { self.random.usize(least..=most) } else { *least };
                    (0..count).for_each(|_| self.write("", choices, fuel, in_bars));
                }
            }
        }
    }
}

fn examples(token: Text) -> &'static [Text] {
    match token {
        "name" => &["x", "A", "x_1", "λ", "β₀", "∞"],
        "number" => &["2", "6.", ".5", "1e-3"],
        "fraction" => &["½"],
        "superscript" => &["²", "⁻¹"],
        "subscript" => &["₁", "ₚ"],
        "text" => &["\"a b.csv\"", "“y”"],
        "line break" => &["\n", "\r\n", " # note\n"],
        _ => panic!("no examples of `{token}`"),
    }
}

#[test]
fn sentences_of_the_grammar_parse() {
    let rules = rules();
    let (mut used, mut refused) = (BTreeSet::new(), Vec::new());
    for seed in 0..4000 {
        let start = if seed % 2 == 0 { "problem" } else { "formula" };
        let mut writer = Writer { rules: &rules, random: fastrand::Rng::with_seed(seed), words: Vec::new() };
        writer.write(start, &rules[start], 4, false);
        let sentence = writer.words.join(" ").replace("_ ", "_");
        let parsed = if start == "problem" { parse_problem(&sentence) } else { parse(&sentence) };
        refused.extend(parsed.err().map(|errors| (sentence, errors[0].message.clone())));
        used.extend(writer.words);
    }
    refused.sort_by_key(|(sentence, _)| sentence.len());
    assert!(refused.is_empty(), "{} refused, such as {:#?}", refused.len(), &refused[..refused.len().min(8)]);
    let unused: Vec<Text> = rules.values().flat_map(terminals).filter(|word| !used.contains(word)).collect();
    assert!(unused.is_empty(), "no sentence has {unused:?}");
}

#[test]
fn the_grammar_has_the_words_of_the_lexer_and_no_others() {
    let symbols = SYMBOLS.iter().flat_map(|(_, spellings)| spellings.iter().copied());
    let several_tokens_or_names = [
        "subject to",
        "s.t.",
        "||",
        "T",
        "sum",
        "mean",
        "indicator",
        "piecewise",
        "infimum",
        "supremum",
        "argmin",
        "conj",
    ];
    let known: BTreeSet<Text> =
        KEYWORDS.iter().map(|&(_, word)| word).chain(symbols).chain(several_tokens_or_names).collect();
    assert_eq!(rules().values().flat_map(terminals).collect::<BTreeSet<_>>(), known);
}

#[test]
fn the_highlighter_knows_every_keyword() {
    let grammar: serde_json::Value = serde_json::from_str(TEXTMATE).unwrap();
    let patterns = grammar["patterns"].as_array().unwrap().iter().map(|pattern| pattern["match"].as_str().unwrap());
    let words: BTreeSet<&str> = patterns.flat_map(|pattern| pattern.split(['(', '|', ')'])).collect();
    for (_, keyword) in KEYWORDS {
        assert!(words.contains(keyword), "{keyword}");
    }
}
