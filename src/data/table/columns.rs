//! What becomes of each column of a table.

use super::layout::Layout;
use crate::data::wording::{excerpt, some_of};
use crate::data::{DataError, Options, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Feature,
    Target,
    Dropped,
    /// It must stay empty.
    Margin,
}

pub fn roles(layout: &Layout, options: &Options) -> Result<Vec<Role>> {
    let mut roles = vec![Role::Feature; layout.width];
    layout.margins.iter().for_each(|&column| roles[column] = Role::Margin);
    layout.index.iter().for_each(|&column| roles[column] = Role::Dropped);
    for name in &options.drop {
        roles[find(layout, name)?] = Role::Dropped;
    }
    if let Some(name) = &options.target {
        roles[find(layout, name)?] = Role::Target;
    } else if options.wants_target {
        let error = DataError::new("two names are given, but no column is named as the target");
        return Err(error.help(format!(
            "add `target=\"{}\"`, or another: {}",
            option(layout, layout.width - 1),
            choices(layout)
        )));
    }
    if !roles.contains(&Role::Feature) {
        return Err(DataError::new("no column is left for the matrix").help(choices(layout)));
    }
    Ok(roles)
}

/// How an option names the column: by its header, or else by its position.
pub fn option(layout: &Layout, column: usize) -> String {
    let name = layout.names.get(column).filter(|name| !name.is_empty());
    name.map_or_else(|| (column + 1).to_string(), |name| excerpt(name.as_bytes()))
}

fn choices(layout: &Layout) -> String {
    if layout.names.is_empty() {
        return format!("the file has no header, so its columns are \"1\" to \"{}\"", layout.width);
    }
    let named: Vec<String> = layout.names.iter().filter(|name| !name.is_empty()).cloned().collect();
    format!("the columns are {}", some_of(&named, 16))
}

/// By its exact name, then by its name in any letter case, then by its position.
fn find(layout: &Layout, wanted: &str) -> Result<usize> {
    let (wanted, lower_case) = (wanted.trim(), wanted.trim().to_lowercase());
    let columns_where = |matches: &dyn Fn(&String) -> bool| -> Vec<usize> {
        (0..layout.names.len()).filter(|&column| matches(&layout.names[column])).collect()
    };
    let mut found = columns_where(&|name| name == wanted);
    if found.is_empty() {
        found = columns_where(&|name| name.to_lowercase() == lower_case);
    }
    match (&found[..], wanted.parse::<usize>()) {
        (&[column], _) => Ok(column),
        (&[first, second, ..], _) => {
            let error = DataError::new(format!("columns {} and {} are both called `{wanted}`", first + 1, second + 1));
            Err(error.help(format!("rename one, or give its position, as in \"{}\"", first + 1)))
        }
        ([], Ok(position)) if (1..=layout.width).contains(&position) => Ok(position - 1),
        ([], _) => {
            let error = DataError::new(format!("there is no column `{wanted}`: {}", choices(layout)));
            let likeness = |name: &&String| strsim::jaro_winkler(&excerpt(name.to_lowercase().as_bytes()), &lower_case);
            let nearest = layout.names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            Err(match nearest.filter(|name| likeness(name) > 0.8) {
                Some(name) => error.help(format!("did you mean \"{}\"?", excerpt(name.as_bytes()))),
                None => error,
            })
        }
    }
}
