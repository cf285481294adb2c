//! The readers of data files.

pub mod npy;
mod sparse;
mod tables;

use fenchel::data::{DataError, Loaded, Options, load};

/// Loads `contents` from a file called `name`.
pub fn load_bytes(name: &str, contents: impl AsRef<[u8]>, options: &Options) -> Result<Loaded, DataError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    load(&path, options)
}

fn rows(loaded: &Loaded) -> Vec<Vec<f64>> {
    loaded.matrix.to_dense().row_iter().map(|row| row.iter().copied().collect()).collect()
}

fn with_target(name: &str) -> Options {
    Options { wants_target: true, target: Some(name.into()), ..Options::default() }
}

#[track_caller]
fn assert_refused(name: &str, contents: impl AsRef<[u8]>, options: &Options, words: &[&str]) {
    let said = match load_bytes(name, contents, options) {
        Ok(loaded) => panic!("{words:?}: read as {}", loaded.summary),
        Err(error) => format!("{} ({})", error.message, error.help.unwrap_or_default()),
    };
    assert!(said.contains(name) && words.iter().all(|word| said.contains(word)), "{words:?}: {said}");
}

#[test]
fn what_is_no_data_file_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let plain = Options::default();
    assert!(load(&folder.path().join("absent.csv"), &plain).unwrap_err().message.contains("not found"));
    assert!(load(folder.path(), &plain).unwrap_err().message.contains("not a regular file"));
    assert_refused("a.csv.gz", b"\x1f\x8b\x08\0\0\0", &plain, &["not a text file", "unpack"]);
    for name in ["a.csv", "a.svm", "a.mtx"] {
        assert_refused(name, "", &plain, &["no data"]);
    }
}

#[test]
fn no_option_is_ignored() {
    let plain = Options::default;
    assert_refused("a.svm", "1 1:2", &with_target("y"), &["`target` does not apply"]);
    assert_refused("a.csv", "1,2", &Options { features: Some(3), ..plain() }, &["`features` does not apply"]);
    assert_refused("a.csv", "1,2", &Options { format: Some("xls".into()), ..plain() }, &["unknown format"]);
    assert_refused("a.csv", "1,2", &Options { missing: Some("mean".into()), ..plain() }, &["missing=\"drop\""]);
    assert_refused("a.csv", "1,2", &Options { positive: Some("1".into()), ..plain() }, &["needs targets"]);
    assert_refused("a.csv", "x,y\n1,2", &Options { wants_target: false, ..with_target("y") }, &["two names"]);
    assert_refused("a.npy", "", &Options { wants_target: true, ..plain() }, &["one matrix"]);
}
