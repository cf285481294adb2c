//! LIBSVM (SVMlight) files: a label, then `index:value` pairs, on each line.

use super::labels::Labels;
use super::text::{Text, words};
use super::wording::excerpt;
use super::{Contents, DataError, Options, Result, cell, memory};
use crate::linalg::{Compressed, Sparse};
use std::path::Path;

/// Whether the first line with more than a label goes on with a pair.
pub fn recognises(sample: &[u8]) -> bool {
    let mut lines = sample.split(|&byte| byte == b'\n').map(|line| words(uncommented(line)));
    let first = lines.find_map(|mut words| Some((words.next()?, words.next()?)));
    first.is_some_and(|(label, word)| {
        let is_label = label.iter().all(|byte| byte.is_ascii_digit() || b"+-.,eE".contains(byte));
        is_label && (word.starts_with(b"qid:") || pair(word).is_some())
    })
}

fn uncommented(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

fn pair(word: &[u8]) -> Option<(usize, f64)> {
    let colon = word.iter().position(|&byte| byte == b':')?;
    Some((cell::whole(&word[..colon])?, cell::finite(&word[colon + 1..])?))
}

#[derive(Default)]
struct Rows {
    /// With indices as written, since only the whole file tells whether they start at 0.
    lanes: Compressed,
    /// One past the largest index, counting those of explicit zeros.
    index_end: usize,
    has_index_zero: bool,
    has_query_ids: bool,
}

impl Rows {
    fn push<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let Compressed { starts, indices, values } = &mut self.lanes;
        let start = indices.len();
        for word in words {
            let Some((index, value)) = pair(word) else {
                if word.starts_with(b"qid:") {
                    self.has_query_ids = true;
                    continue;
                }
                let error = DataError::new(format!("`{}` is not a whole index and a finite value", excerpt(word)));
                return Err(error.help("write each entry as `index:value`, such as `3:0.5`"));
            };
            memory::check_side(index)?;
            self.index_end = self.index_end.max(index + 1);
            self.has_index_zero |= index == 0;
            if value != 0.0 {
                memory::reserve(indices, 1)?;
                memory::reserve(values, 1)?;
                indices.push(index as u32);
                values.push(value);
            }
        }
        memory::sort_lane(&mut indices[start..], &mut values[start..])?;
        if let Some(twice) = indices[start..].windows(2).find(|two| two[0] == two[1]) {
            return Err(DataError::new(format!("index {} is given twice", twice[0])));
        }
        memory::check_side(starts.len())?;
        memory::reserve(starts, 1)?;
        starts.push(indices.len());
        Ok(())
    }

    fn finish(mut self, features: Option<usize>, notes: &mut Vec<String>) -> Result<Sparse> {
        if self.has_index_zero {
            notes.push("indices start at 0".into());
        } else {
            self.lanes.indices.iter_mut().for_each(|index| *index -= 1);
        }
        if self.has_query_ids {
            notes.push("skipped qid".into());
        }
        let needed = self.index_end.saturating_sub(usize::from(!self.has_index_zero));
        let cols = features.unwrap_or(needed);
        memory::check_side(cols)?;
        if cols < needed {
            let error = DataError::new(format!("the file has {needed} features, more than `features={cols}`"));
            return Err(error.help("raise `features`, or leave it out"));
        }
        if self.lanes.lanes() == 0 || cols == 0 {
            return Err(DataError::new("the file holds no data: no line has an `index:value` pair"));
        }
        self.lanes.indices.shrink_to_fit();
        self.lanes.values.shrink_to_fit();
        Ok(Sparse::from_rows(cols, self.lanes))
    }
}

fn read_label(word: &[u8], labels: &mut Labels, options: &Options) -> Result<()> {
    let error = |fault: &str| DataError::new(format!("`{}` {fault}", excerpt(word)));
    match cell::finite(word) {
        Some(_) if !options.wants_target => Ok(()),
        Some(value) => labels.push_number(value),
        None if word.contains(&b':') => {
            Err(error("stands where the label should").help("start each line with one label"))
        }
        None if word.contains(&b',') => {
            Err(error("is several labels").help("multilabel files are not read: keep one label a line"))
        }
        None if options.positive.is_some() => labels.push_class(word),
        None => Err(error("is not a numeric label").help("`positive=\"...\"` turns two labels into +1 and -1")),
    }
}

pub fn read(path: &Path, options: &Options) -> Result<Contents> {
    let mut text = Text::open(path)?;
    let mut rows = Rows::default();
    rows.lanes.starts.push(0);
    let mut labels = Labels::new(options);
    while let Some((number, line)) = text.line()? {
        let mut words = words(uncommented(line));
        if let Some(label) = words.next() {
            let row = read_label(label, &mut labels, options).and_then(|()| rows.push(words));
            row.map_err(|error| error.on_line(number))?;
        }
    }
    let mut notes = vec![if options.wants_target { "LIBSVM" } else { "LIBSVM, without its labels" }.into()];
    let matrix = rows.finish(options.features, &mut notes)?;
    let target = if options.wants_target { Some(labels.finish(&mut notes)?) } else { None };
    Ok(Contents { target, ..Contents::plain(matrix, notes) })
}
