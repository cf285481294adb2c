//! Many files at once: a line or a row for each, and one exit status.

use super::output::{Format, Reply};
use fenchel::render::{Document, Error};
use serde_json::{Value as Json, json};

/// What came of one file, in each form that may be asked for.
pub struct Marked {
    pub document: Document,
    /// The cells of its line among others.
    pub summary: Vec<String>,
    pub json: Json,
    pub is_success: bool,
}

/// The whole reply for one item. Of several, one that cannot be read gets its line and counts as a failure.
pub fn mark<T>(
    items: &[T],
    name: impl Fn(&T) -> String,
    format: &Format,
    judge: impl Fn(&T) -> Result<Marked, Error>,
) -> Result<Reply, Error> {
    if let [only] = items {
        let Marked { document, json, is_success, .. } = judge(only)?;
        return Ok(format.reply(|| document.clone(), || json).succeeding_if(is_success));
    }
    let (mut lines, mut rows, mut passed) = (Vec::new(), Vec::new(), 0);
    for item in items {
        let marked = judge(item).unwrap_or_else(|error| {
            let message = error.mistakes.first().map(ToString::to_string).unwrap_or_default();
            let (summary, json) = (vec!["error".into(), message.clone()], json!({"error": message}));
            Marked { document: Document::default(), summary, json, is_success: false }
        });
        let mut row = json!({"name": name(item)});
        marked.json.as_object().into_iter().flatten().for_each(|(key, value)| row[key] = value.clone());
        lines.push([vec![name(item).replace('`', "'")], marked.summary].concat());
        rows.push(row);
        passed += usize::from(marked.is_success);
    }
    let document = || Document::default().table(lines.clone()).clone();
    Ok(format.reply(document, || json!({"results": rows, "passed": passed})).succeeding_if(passed == items.len()))
}
