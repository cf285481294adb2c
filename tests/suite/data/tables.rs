use super::{assert_refused, load_bytes, rows, with_target};
use fenchel::data::Options;

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> =
        "\u{feff}u\tv\tb\r\n1\t2\t1\r\n0.5\t-4\t3.5\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "u,v,b\n1,2,1\n0.5,-4,3.5\n",
        "\u{feff}u;v;b\r\n1;2;1\r\n0,5;-4;3,5",
        "sep=;\ru;v;b\r1;2;1\r0.5;-4;3.5\r",
        "u\tv\tb\n1\t2\t1\n0,5\t−4\t3,5\n",
        "u|v|b\n1|2|1\n0.5|-4|3.5\n",
        "  u   v\tb\n  1   2\t1 \n 0.5 -4\t3.5\n",
        "\"u\", \"v\", \"B\"\n\"1\", \"2\", \"1\"\n\"5e-1\", \"-4\", \"+3.5\"\n",
        "u,v,b\nTRUE,2,1\n\"0,5\",-4,\"3,5\"\n",
        "b,u,v,\n1,1,2,\n   \n3.5,0.5,-4,\n,,,\n",
        "Trial 7,,\nRows:,2\n,,\nu,v,b\n1,2,1\n\n0.5,-4,3.5\n",
        "Inputs,,Output\nu,v,b\nkg,-,s\n1,2,1\n0.5,-4,3.5\n",
        "# made by hand, in May\nu,v,b\n1,2,1\n# second run\n0.5,-4,3.5\n",
        "```csv\nu,v,b\n1,2,1\n0.5,-4,3.5\n```\n",
        "# u v b\n1 2 1\n0.5 -4 3.5\n",
        "# u,v,b\n1,2,1\n0.5,-4,3.5\n",
        ",u,v,b\n0,1,2,1\n1,0.5,-4,3.5\n",
        "Unnamed: 0,u,v,b\n7,1,2,1\n3,0.5,-4,3.5\n",
        "\"\",\"u\",\"v\",\"b\"\n\"Ann\",1,2,1\n\"Bo,\nb\",0.5,-4,3.5\n",
        "\"u\" \"v\" \"b\"\n\"1\" 1 2 1\n\"2\" 0.5 -4 3.5\n",
        ",,,,\n,,u,v,b\n,,1,2,1\n,,0.5,-4,3.5\n",
    ];
    for contents in texts.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        let shown = String::from_utf8_lossy(contents);
        let loaded = load_bytes("a.csv", contents, &with_target("b")).unwrap_or_else(|error| panic!("{shown}{error}"));
        assert_eq!(rows(&loaded), [[1.0, 2.0], [0.5, -4.0]], "{shown}");
        assert_eq!(loaded.target.unwrap(), [1.0, 3.5], "{shown}");
        assert_eq!(loaded.columns, ["u", "v"], "{shown}");
    }
}

#[test]
fn the_first_row_is_data_unless_it_is_names() {
    let cases: [(&str, &[&[f64]]); 13] = [
        ("1,2\n3,4\n", &[&[1.0, 2.0], &[3.0, 4.0]]),
        ("0,1,2\n3,4,5.5\n", &[&[0.0, 1.0, 2.0], &[3.0, 4.0, 5.5]]),
        ("0,1,2\n3.0,4.0,5.5\n", &[&[3.0, 4.0, 5.5]]),
        (",0,1\n0,3,4\n1,5,6\n", &[&[3.0, 4.0], &[5.0, 6.0]]),
        ("Two short rows\n1 2\n2 4\n", &[&[1.0, 2.0], &[2.0, 4.0]]),
        ("x,y\ncm,kg\n1,2\n", &[&[1.0, 2.0]]),
        ("7\n-inf\n", &[&[7.0], &[f64::NEG_INFINITY]]),
        ("unit price\n1,5\n2\n", &[&[1.5], &[2.0]]),
        ("Report\n\n1,2\n3,4\n", &[&[1.0, 2.0], &[3.0, 4.0]]),
        ("Year,2024\n7\nx,y\n1,2\n3,4\n5,6\n", &[&[1.0, 2.0], &[3.0, 4.0], &[5.0, 6.0]]),
        ("1,500;2\n", &[&[1.5, 2.0]]),
        ("1, 2, 3", &[&[1.0, 2.0, 3.0]]),
        (",x\n0.5,1\n", &[&[0.5, 1.0]]),
    ];
    for (text, expected) in cases {
        let loaded = load_bytes("a.txt", text, &Options::default()).unwrap_or_else(|error| panic!("{text}{error}"));
        assert_eq!(rows(&loaded), expected, "{text}");
    }
}

#[test]
fn options_choose_rows_and_columns_and_the_summary_says_so() {
    let text = "Survey\n,id,class,2019,2020\n0,a,M,1,2\n\n1,b,B,NA,4\n2,c,,5,6\n3,d,B,7,8\n";
    let (positive, missing) = (Some("M".into()), Some("drop".into()));
    let loaded =
        load_bytes("a.csv", text, &Options { drop: vec!["id".into()], positive, missing, ..with_target("class") })
            .unwrap();
    assert_eq!(rows(&loaded), [[1.0, 2.0], [7.0, 8.0]]);
    assert_eq!(loaded.target.unwrap(), [1.0, -1.0]);
    assert_eq!(
        loaded.summary,
        "a.csv: 2 rows, 2 columns; header 2019, 2020; target class; `M` is +1 and `B` is -1; dropped id; skipped \
         1 line above the data (`Survey`), the unnamed index column, 1 empty row, 2 rows with missing values"
    );
}

#[test]
fn columns_with_no_header_go_by_position() {
    let loaded =
        load_bytes("a.csv", "1,2,g\n3,4,b\n", &Options { positive: Some("g".into()), ..with_target("3") }).unwrap();
    assert_eq!(rows(&loaded), [[1.0, 2.0], [3.0, 4.0]]);
    assert_eq!(loaded.target.unwrap(), [1.0, -1.0]);
    let labels = load_bytes("y.csv", "0\n1.0\n1\n", &Options { positive: Some("1".into()), ..Options::default() });
    assert_eq!(rows(&labels.unwrap()), [[-1.0], [1.0], [1.0]]);
}

#[test]
fn a_bad_cell_is_named_with_the_option_that_deals_with_it() {
    for (text, words) in [
        ("u,w\r\n\r\n1,2\r\n3,\r\n", &["row 4, column 2 (`w`)", "empty", "missing=\"drop\""][..]),
        ("u,w\nNaN,2\n3,4\n", &["row 2, column 1 (`u`)", "missing=\"drop\""]),
        ("u,w\nn/a,n/a\n3,4\n", &["row 2, column 1", "missing"]),
        ("u,w\n#DIV/0!,2\n3,4\n", &["row 2, column 1", "text", "drop=[\"u\"]"]),
        ("u,v,w\nabout 1,low,2\n3,4,5\n6,7,8\n", &["row 2, column 1", "text"]),
        ("u,w\n1,inf\n", &["row 2, column 2", "finite"]),
        ("x,2\n3,4\n", &["row 1, column 1", "text"]),
        ("#DIV/0!\n3\n", &["row 1, column 1", "text"]),
        ("1O\n3\n", &["row 1, column 1", "text"]),
        ("u\n1\n\"\"\n2\n", &["row 3", "empty"]),
        ("u,w\n1,\n2,\n", &["row 2, column 2", "empty"]),
        ("1,2\n3\n4,5\n", &["line 2", "1 cell,"]),
        ("1\n2,3,4\n5,6,7\n", &["line 1", "1 cell,"]),
        ("u,w\n1,5,2\n2,5,3\n", &["line 2", "3 cells", "header has 2"]),
        ("u,w\n1,\"2\n3,4\n", &["line 2", "quote"]),
        ("u,w\n", &["no data"]),
        ("u,w\n\"1,234\",2\n", &["line 2", "thousands"]),
        ("u;w\n1.234;2,5\n", &["line 2", "thousands"]),
        ("u;w\n1;2\n1.234,5;2\n", &["row 3", "thousands"]),
    ] {
        assert_refused("a.csv", text, &Options::default(), words);
    }
}

#[test]
fn a_bad_target_is_explained() {
    let positive = |label: &str| Options { positive: Some(label.into()), ..with_target("y") };
    assert_refused("a.csv", "u,price\n1,2\n", &with_target("prise"), &["u, price", "did you mean \"price\""]);
    assert_refused("a.csv", "y,y,u\n1,2,3\n", &with_target("y"), &["both called"]);
    assert_refused("a.csv", "u,y\n1,2\n", &Options { target: None, ..with_target("y") }, &["target=\"y\""]);
    assert_refused("a.csv", "u,y\n,M\n1,B\n", &positive("M"), &["row 2, column 1", "empty"]);
    assert_refused("a.csv", "u,y\n1,M\n", &with_target("y"), &["positive=\"M\""]);
    assert_refused("a.csv", "u,y\n1,M\n2,B\n", &positive("m"), &["`M` and `B`"]);
    assert_refused("a.csv", "u,y\n1,M\n2,B\n3,b\n", &positive("M"), &["row 4", "third label"]);
}

#[test]
fn a_table_larger_than_any_buffer_keeps_every_value() {
    let mut random = fastrand::Rng::with_seed(1);
    for (height, width) in [(20_000, 3), (3, 20_000), (300, 19)] {
        let expected: Vec<Vec<f64>> = (0..height).map(|_| (0..width).map(|_| random.f64() - 0.5).collect()).collect();
        let line = |row: &Vec<f64>| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\r\n";
        let text: String = expected.iter().map(line).collect();
        assert_eq!(rows(&load_bytes("a.csv", &text, &Options::default()).unwrap()), expected);
        assert_refused("a.csv", text + "1\r\n", &Options::default(), &[&format!("line {}:", height + 1)]);
    }
}

/// A comment after the last row changes nothing, but sends a table of plain numbers the careful way.
#[test]
fn the_fast_and_the_careful_way_agree() {
    let mut random = fastrand::Rng::with_seed(3);
    let options = Options { drop: vec!["id".into()], missing: Some("drop".into()), ..with_target("y") };
    for (separator, end, height) in [(",", "\n", 30_000), (";", "\r\n", 30_000), ("\t", "\r", 300), (" ", "\n", 300)] {
        let mut text = ["u", "y", "id", "v"].join(separator) + end;
        for _ in 0..height {
            let [u, y, v] = [(); 3].map(|()| match random.u8(..30) {
                0 if separator != " " => String::new(),
                1 => format!("{:e}", random.f64()),
                _ => format!("{:.*}", random.usize(..9), (random.f64() - 0.5) * 10f64.powi(random.i32(0..7))),
            });
            let id = random.choice(["7", "x", "\"a, b; c\""]).unwrap();
            if !(u.is_empty() && y.is_empty()) {
                text += &[&u, &y, id, &v].join(separator);
            }
            text += end;
        }
        let [fast, careful] = ["", "# end"].map(|last| load_bytes("a.csv", text.clone() + last, &options).unwrap());
        assert!(fast.matrix.nrows() > height / 2);
        assert_eq!((rows(&fast), fast.target, fast.summary), (rows(&careful), careful.target, careful.summary));
    }
}

#[test]
fn quotes_decimal_commas_and_labels_read_as_plain_numbers_do() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut number = || format!("{:.*}", [0, 2, 17, 40][random.usize(..4)], 200.0 * (random.f64() - 0.5));
    // The second label comes only in a later part of the file.
    let labels = (0..25_000).map(|row| if row < 20_000 || row % 2 == 0 { "no" } else { "yes" });
    let table: Vec<[String; 3]> = labels.map(|label| [number(), label.into(), number()]).collect();
    let expected: Vec<Vec<f64>> = table.iter().map(|[u, _, v]| vec![u.parse().unwrap(), v.parse().unwrap()]).collect();
    let signs: Vec<f64> = table.iter().map(|row| if row[1] == "yes" { 1.0 } else { -1.0 }).collect();
    let options = Options { positive: Some("yes".into()), ..with_target("y") };
    for (separator, quote, mark) in [(",", "", "."), (",", "\"", "."), (";", "", ","), (";", "\"", ",")] {
        let cell = |text: &String| format!("{quote}{}{quote}", text.replace('.', mark));
        let lines = table.iter().map(|row| row.each_ref().map(cell).join(separator) + "\n");
        let text = ["u", "y", "v\n"].join(separator) + &lines.collect::<String>();
        let [fast, careful] = ["", "# end"].map(|last| load_bytes("a.csv", text.clone() + last, &options).unwrap());
        assert_eq!((&rows(&fast), &fast.target.unwrap(), fast.summary), (&expected, &signs, careful.summary));
        for (cells, words) in [(["1", "maybe", "1"], "third label"), (["--1.25e0", "no", "1"], "not a number")] {
            assert_refused("a.csv", text.clone() + &cells.join(separator), &options, &[words]);
        }
        if mark == "," {
            assert_refused("a.csv", text + "1.234;no;1", &options, &["may mark thousands"]);
        }
    }
}
