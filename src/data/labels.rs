//! Collects targets, turning two labels into +1 and -1 when asked.

use super::cell::{self, Cell};
use super::wording::excerpt;
use super::{DataError, Options, Result, memory};

/// Numbers compare by value, so that `1`, `+1` and `1.0` are one label.
#[derive(PartialEq)]
enum Label {
    Number(f64),
    Text(String),
}

impl Label {
    fn of(raw: &[u8]) -> Self {
        Cell::of(raw).number().map_or_else(|| Label::Text(cell::cleaned(raw)), Label::Number)
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Label::Number(value) => write!(out, "`{value}`"),
            Label::Text(text) => write!(out, "`{}`", excerpt(text.as_bytes())),
        }
    }
}

pub struct Labels {
    values: Vec<f64>,
    positive: Option<Label>,
    /// The distinct labels so far, when they are to be turned into signs.
    seen: Vec<Label>,
}

impl Labels {
    pub fn new(options: &Options) -> Self {
        let positive = options.positive.as_ref().map(|label| Label::of(label.as_bytes()));
        Self { values: Vec::new(), positive, seen: Vec::new() }
    }

    pub fn push_number(&mut self, value: f64) -> Result<()> {
        let value = if self.positive.is_some() { self.sign(Label::Number(value))? } else { value };
        self.store(value)
    }

    /// A label of any kind, which only `positive` can make a number of.
    pub fn push_class(&mut self, raw: &[u8]) -> Result<()> {
        let sign = self.sign(Label::of(raw))?;
        self.store(sign)
    }

    /// [`Self::push_class`] for the labels at these `places` among the `classes`.
    pub fn push_classes(&mut self, classes: &[Vec<u8>], places: impl Iterator<Item = usize>) -> Result<()> {
        let mut signs = vec![None; classes.len()];
        for place in places {
            let sign = signs[place].map_or_else(|| self.sign(Label::of(&classes[place])), Ok)?;
            signs[place] = Some(sign);
            self.store(sign)?;
        }
        Ok(())
    }

    fn store(&mut self, value: f64) -> Result<()> {
        memory::reserve(&mut self.values, 1)?;
        self.values.push(value);
        Ok(())
    }

    fn sign(&mut self, label: Label) -> Result<f64> {
        let sign = if self.positive.as_ref() == Some(&label) { 1.0 } else { -1.0 };
        if !self.seen.contains(&label) {
            if let [first, second] = &self.seen[..] {
                let error = DataError::new(format!("{label} is a third label, after {first} and {second}"));
                return Err(error.help("`positive` is for targets with two labels"));
            }
            self.seen.push(label);
        }
        Ok(sign)
    }

    pub fn finish(self, notes: &mut Vec<String>) -> Result<Vec<f64>> {
        if let Some(positive) = &self.positive {
            if !self.seen.contains(positive) {
                let seen: Vec<String> = self.seen.iter().map(Label::to_string).collect();
                let error = DataError::new(format!("no target is {positive}: the labels are {}", seen.join(" and ")));
                return Err(error.help("give `positive` the label that is to be +1"));
            }
            let negative = self.seen.iter().find(|label| *label != positive);
            notes.push(format!(
                "{positive} is +1{}",
                negative.map(|label| format!(" and {label} is -1")).unwrap_or_default()
            ));
        }
        Ok(self.values)
    }
}
