//! Large input works up to the stated limits, and is refused past them.

use std::io::{self, Read};

use collinear_frame::{ReadOptions, Table};

use crate::{assert_refused, design, read};

fn names(columns: usize) -> Vec<String> {
    (0..columns).map(|column| format!("x{column}")).collect()
}

fn wide(columns: usize) -> String {
    format!("{}\n{}", names(columns).join(","), format!("{}\n", vec!["1"; columns].join(",")).repeat(2))
}

#[test]
fn spectra_can_be_named_column_by_column() {
    let sum = names(20_000).join(" + ");
    let design = design(wide(20_000), &format!("~ {sum} + I({sum})")).unwrap();
    assert_eq!((design.x.ncols(), design.x[(1, 20_000)]), (20_001, 20_000.0));
}

#[test]
fn files_past_a_limit() {
    assert_refused(read(wide(200_001)), &["200000 columns"]);
    let endless = "y,x\n1,2\n".repeat(300).into_bytes();
    let endless = endless.chain(io::repeat(b'7'));
    let table = Table::from_reader(endless, "data", &ReadOptions::default(), &|_| {});
    assert_refused(table, &["line 601", "64 MiB"]);
}

#[test]
fn models_past_a_limit() {
    let grouped = |levels: usize| {
        let rows: String = (0..=levels).map(|row| format!("g{0},h{0}\n", row % levels)).collect();
        format!("g,h\n{rows}")
    };
    assert_refused(design(grouped(5_001), "~ g"), &["5000 categories"]);
    assert_refused(design(grouped(500), "~ g:h"), &["expands past"]);
    assert_refused(design(wide(2_000), "~ .^2"), &["expands past"]);
    assert_refused(design(wide(40), &format!("~ {}", names(40).join("*"))), &["expands past"]);
    for opening in ["(", "I(-", "I(2^"] {
        assert_refused(design(wide(2), &format!("~ {}", opening.repeat(100_000))), &["nested"]);
    }
    assert_refused(design(wide(2), &" ".repeat(2 << 20)), &["longer than"]);
}
