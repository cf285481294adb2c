use super::{assert_refused, load_bytes, rows};
use fenchel::data::Options;

pub fn npy(kind: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': {kind}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn every_real_type_in_both_byte_orders() {
    let cases: [(&str, &[u8], f64); 12] = [
        ("f8", &(-0.1f64).to_le_bytes(), -0.1),
        ("f4", &1.5f32.to_le_bytes(), 1.5),
        ("f2", &[0x00, 0xc1], -2.5),
        ("i8", &(-3i64).to_le_bytes(), -3.0),
        ("i4", &(-3i32).to_le_bytes(), -3.0),
        ("i2", &(-3i16).to_le_bytes(), -3.0),
        ("i1", &[0xfd], -3.0),
        ("u8", &(1u64 << 63).to_le_bytes(), 2f64.powi(63)),
        ("u4", &(1u32 << 31).to_le_bytes(), 2f64.powi(31)),
        ("u2", &40_000u16.to_le_bytes(), 40_000.0),
        ("u1", &[0xfd], 253.0),
        ("b1", &[1], 1.0),
    ];
    for (kind, little, value) in cases {
        let big: Vec<u8> = little.iter().rev().copied().collect();
        for (order, item) in [('<', little), ('>', &big)] {
            let file = npy(&format!("'{order}{kind}'"), "False", "(2,)", &item.repeat(2));
            assert_eq!(
                rows(&load_bytes("a.npy", file, &Options::default()).unwrap()),
                [[value], [value]],
                "{order}{kind}"
            );
        }
    }
}

#[test]
fn both_orders_of_entries() {
    for (fortran_order, data) in [("False", [1, 2, 3, 4, 5, 6]), ("True", [1, 4, 2, 5, 3, 6])] {
        let loaded = load_bytes("a.dat", npy("'|u1'", fortran_order, "(2, 3)", &data), &Options::default());
        assert_eq!(rows(&loaded.unwrap()), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    }
}

#[test]
fn what_is_no_real_matrix_is_refused() {
    let with_nan = [1.0, f64::NAN].map(f64::to_le_bytes).concat();
    for (file, word) in [
        (npy("'<f8'", "False", "(1000000, 1000000)", &[]), "limit"),
        (npy("'<f8'", "False", "(10000, 10000)", &[0; 8]), "there are 8"),
        (npy("'<f8'", "False", "(1, 1, 1)", &[0; 8]), "3 dimensions"),
        (npy("'<f8'", "False", "(1, 2)", &with_nan), "row 1, column 2"),
        (npy("'<c16'", "False", "(1,)", &[0; 16]), "real numbers"),
        (npy("'|O'", "False", "(1,)", &[0; 16]), "real numbers"),
        (npy(&"[".repeat(2000), "False", "(1,)", &[]), "real numbers"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(), "damaged"),
        (b"1,2\n".to_vec(), "not an npy file"),
    ] {
        assert_refused("a.npy", file, &Options::default(), &[word]);
    }
}
