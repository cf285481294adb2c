use super::{assert_refused, load_bytes, rows};
use fenchel::data::Options;
use fenchel::linalg::Matrix;

fn with_labels() -> Options {
    Options { wants_target: true, ..Options::default() }
}

#[test]
fn libsvm_in_its_several_styles() {
    for (name, text) in [
        ("a.svm", "+1 1:.5 3:2\n-1\n2 2:-4\n"),
        ("a.txt", "# from 0\r\n1 0:0.5\t2:2e0 # first\r\n\r\n-1 \r\n2 1:-4"),
        ("a", "1 qid:1 3:2 1:0.5\n-1 qid:1 2:0\n2 qid:2 2:-4\n"),
    ] {
        let loaded = load_bytes(name, text, &with_labels()).unwrap();
        assert_eq!(rows(&loaded), [[0.5, 0.0, 2.0], [0.0; 3], [0.0, -4.0, 0.0]], "{text}");
        assert!(matches!(&loaded.matrix, Matrix::Sparse(sparse) if sparse.nonzeros() == 3));
        assert_eq!(loaded.target.unwrap(), [1.0, -1.0, 2.0]);
    }
}

#[test]
fn libsvm_options() {
    let options = Options { features: Some(3), positive: Some("2".into()), ..with_labels() };
    let loaded = load_bytes("a.svm", "1 0:5\n2 1:6\n", &options).unwrap();
    assert_eq!(rows(&loaded), [[5.0, 0.0, 0.0], [0.0, 6.0, 0.0]]);
    assert_eq!(loaded.target.unwrap(), [-1.0, 1.0]);
    assert_eq!(
        loaded.summary,
        "a.svm: 2 rows, 3 columns, 2 nonzeros; LIBSVM; indices start at 0; `2` is +1 and `1` is -1"
    );
    assert_refused("a.svm", "2 4:1\n", &options, &["4 features", "features=3"]);
}

#[test]
fn bad_libsvm_is_refused_with_its_line() {
    for (line, word) in [
        ("1,2 1:1", "multilabel"),
        ("1:1 2:1", "label"),
        ("yes 1:1", "positive"),
        ("1 1:nan", "finite"),
        ("1 -1:1", "index"),
        ("1 2:1 2:3", "twice"),
        ("1 99999999999999999999999:1", "limit"),
    ] {
        assert_refused("a.svm", format!("1 1:1\n{line}\n"), &with_labels(), &["line 2", word]);
    }
}

#[test]
fn matrix_market_in_every_real_layout() {
    let general = [[1.0, 0.0, 2.0], [0.0, 3.0, 0.0], [4.0, 0.0, 0.0]];
    let symmetric = [[1.0, 2.0, 3.0], [2.0, 4.0, 0.0], [3.0, 0.0, 5.0]];
    let skew = [[0.0, -1.0, -2.0], [1.0, 0.0, -3.0], [2.0, 3.0, 0.0]];
    for (text, expected) in [
        ("coordinate real general\n% note\n\n 3 3  4\n1 1 1.\n1 3 2\n\n2 2 0.3D+1\n3 1 4", general),
        ("Coordinate Integer General\r\n3 3 5\r\n3 1 3\r\n1 1 1\r\n3 1 1\r\n2 2 3\r\n1 3 2\r\n", general),
        ("array real general\n3 3\n1\n0\n4\n0\n3\n0\n2\n0\n0\n", general),
        ("coordinate real symmetric\n3 3 5\n1 1 1\n2 1 2\n3 1 3\n2 2 4\n3 3 5\n", symmetric),
        ("coordinate real hermitian\n3 3 5\n1 1 1\n1 2 2\n1 3 3\n2 2 4\n3 3 5\n", symmetric),
        ("array integer symmetric\n3 3\n1\n2\n3\n4\n0\n5\n", symmetric),
        ("coordinate real skew-symmetric\n3 3 3\n2 1 1\n3 1 2\n3 2 3\n", skew),
        ("array real skew-symmetric\n3 3\n1\n2\n3\n", skew),
        ("coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n", [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]),
        ("coordinate real general\n3 3 0\n", [[0.0; 3]; 3]),
    ] {
        let loaded = load_bytes("a.txt", format!("%%MatrixMarket matrix {text}"), &Options::default()).unwrap();
        assert_eq!(rows(&loaded), expected, "{text}");
        assert_eq!(matches!(loaded.matrix, Matrix::Dense(_)), text.starts_with("array"));
    }
}

#[test]
fn matrix_market_entries_may_come_in_any_order() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut entries: Vec<_> = (0..400).map(|_| (random.usize(..9), random.usize(..30), random.i8(..))).collect();
    let mut expected = [[0.0; 30]; 9];
    entries.iter().for_each(|&(row, col, value)| expected[row][col] += f64::from(value));
    for order in [|_, _| 0, |row, _| row, |_, col| col] {
        entries.sort_by_key(|&(row, col, _)| order(row, col));
        let lines: String =
            entries.iter().map(|(row, col, value)| format!("{} {} {value}\n", row + 1, col + 1)).collect();
        let text = format!("%%MatrixMarket matrix coordinate integer general\n9 30 400\n{lines}");
        assert_eq!(rows(&load_bytes("a.mtx", text, &Options::default()).unwrap()), expected);
    }
}

#[test]
fn matrix_market_that_contradicts_its_header_is_refused() {
    for (text, word) in [
        ("coordinate real general\n2 2 1000000000000\n1 1 1\n", "too large"),
        ("coordinate real general\n1000000000000 2 1\n1 1 1\n", "limit"),
        ("array real general\n1000000 1000000\n1\n", "limit"),
        ("array real general\n10000 10000\n1\n", "promises"),
        ("coordinate real general\n2 2 2\n1 1 1\n", "there are 1"),
        ("coordinate real general\n2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more"),
        ("coordinate real general\n2 2 1\n0 1 1\n", "start at 1"),
        ("coordinate real general\n2 2 1\n1 1 nan\n", "finite"),
        ("coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", "both sides"),
        ("coordinate real symmetric\n2 3 0\n", "cannot be symmetric"),
        ("coordinate complex general\n1 1 1\n1 1 1 0\n", "complex"),
    ] {
        assert_refused("a.mtx", format!("%%MatrixMarket matrix {text}"), &Options::default(), &[word]);
    }
}
