//! Files as people save them.

use collinear_frame::{DecimalMark, Model, Note, ReadOptions, Table};

use crate::{assert_refused, design, options, read, read_with, rows};

const CLEAN: &str = "y,x,g\n1.5,1200,é\n-2.25,3,b\n4,0.5,é\n";

#[track_caller]
fn assert_like_clean(bytes: impl AsRef<[u8]>) {
    let shown = String::from_utf8_lossy(bytes.as_ref()).into_owned();
    let design = design(bytes, "y ~ .").unwrap_or_else(|error| panic!("{shown:?}: {error}"));
    assert_eq!(design.terms, ["x", "gé"], "{shown:?}");
    assert_eq!(design.y.unwrap(), [1.5, -2.25, 4.0], "{shown:?}");
    assert_eq!(rows(&design.x), [[1200.0, 1.0], [3.0, 0.0], [0.5, 1.0]], "{shown:?}");
    assert_eq!(design.rows_dropped, 0, "{shown:?}");
}

#[test]
fn separators_and_line_ends() {
    for separator in [",", ";", "\t", "|", " ", "   ", " \t", ", ", " ; "] {
        for line_end in ["\n", "\r\n", "\r", "\n\n", " \n"] {
            assert_like_clean(CLEAN.replace(',', separator).replace('\n', line_end));
        }
    }
}

#[test]
fn spaces_in_names_do_not_pass_for_separators() {
    let design = design("name,x\nAl Smith,7\n44 20,8\n\"Doe, Jo\",9\n", "~ x").unwrap();
    assert_eq!(rows(&design.x).concat(), [7.0, 8.0, 9.0]);
}

#[test]
fn spellings_of_numbers() {
    assert_like_clean("y;x;g\n1,5;1.200;é\n-2,25;3;b\n4;0,5;é");
    assert_like_clean("y;x;g\n1,5;1\u{a0}200,0;é\n−2,25;3 €;b\n4;,5;é");
    assert_like_clean("y,x,g\n\"1,5\",1200,é\n\"-2,25\",3,b\n4,\"0,5\",é");
    assert_like_clean("y,x,g\n+1.5,\"$1,200\",é\n(2.25),03,b\n4.,5E-1,é");
    assert_like_clean("y,x,g\n150%,1'200,é\n225%-,３,b\n400 %,.5,é");
}

#[test]
fn surroundings_of_the_table() {
    assert_like_clean(format!("Trial 7, \"final\"\n\n{CLEAN},,\n,,\n"));
    assert_like_clean(format!("Rows:,3,\nBy:,me,\n,,\n{CLEAN}Total,1203.5,\n"));
    assert_like_clean(format!("sep=,\nOutcome,Inputs,\n{CLEAN}"));
    assert_like_clean(CLEAN.replace('\n', ",,\n"));
    assert_like_clean(CLEAN.replace("g\n", "g\n,$,\n"));
    assert_like_clean(",Y , x,,g\n,1.5,1200,,e\u{301}\n,-2.25,3,, b\n,4,0.5,,é");
    assert_like_clean("y;x;g;;,,\n1,5;1200;é;;\n-2,25;3;b;;,\n4;0,5;é;;,,\n;;;;,,");
    assert_like_clean("# y x g\n 1.5 1200 é\n-2.25 3 b\n 4 0.5\t\"é\"");
    assert_like_clean("\"y\" \"x\" \"g\"\n\"1\" 1.5 1200 \"é\"\n\"2\" -2.25 3 \"b\"\n\"3\" 4 0.5 \"é\"");
    assert_like_clean("Unnamed: 0,y,x,g\n0,1.5,1200,é\n1,-2.25,3,b\n2,4,0.5,é");

    let titled = design("Exported:,today\ny,x\n1,2\n3,5\n", "y ~ x").unwrap();
    assert_eq!(titled.notes, [Note::TitleSkipped { header_line: 2 }]);
}

#[test]
fn encodings() {
    let marked = format!("\u{feff}{CLEAN}");
    assert_like_clean(&marked);
    assert_like_clean(marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_like_clean(marked.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());

    // The first accent comes long after the start.
    let mut windows = format!("y,g\n{}", "1,base\n".repeat(100_000)).into_bytes();
    windows.extend(b"2,p\xe9riode\n3,r\xe9gion fran\xe7aise\n");
    assert_eq!(design(windows, "y ~ g").unwrap().terms, ["gpériode", "grégion française"]);

    let long = format!("\u{feff}y,x\r{}", "1,2\r3,4\r".repeat(100_000));
    assert_eq!(design(long, "y ~ x").unwrap().x.nrows(), 200_000);
}

#[test]
fn wavelengths_can_name_columns_but_data_cannot() {
    let spectra = design("fat,900,902\n1,0.5,0.25\n2,0.75,0.5\n", "fat ~ .").unwrap();
    assert_eq!(spectra.terms, ["900", "902"]);
    let unlabelled = design("id,900,902,904,906\na,4,2,3,1\nb,5,1,2,2\n", "~ `902`").unwrap();
    assert_eq!(rows(&unlabelled.x), [[2.0], [1.0]]);
    assert_refused(read("1,2,3\n4,5,6\n7,8,9\n"), &["line 1", "no column names"]);
}

#[test]
fn summary_rows_are_skipped_only_when_they_are_summaries() {
    let counted: String = (1..=6).map(|i| format!("{i},{}\n", i * i)).collect();
    let summed = design(format!("x,y\n{counted}21,91\n"), "y ~ x").unwrap();
    assert_eq!(summed.lines, [2, 3, 4, 5, 6, 7]);
    let rows_used = |last| design(format!("g,y\nGood,1\nPoor,2\nGood,6\n{last}\n"), "~ y").unwrap().x.nrows();
    assert_eq!(rows_used("Average,3"), 3);
    assert_eq!(rows_used("Average,5"), 4);
}

#[test]
fn an_ambiguous_mark_needs_the_option() {
    for (text, decimal, expected) in [
        ("y;x\n1;1.234\n2;5\n", DecimalMark::Comma, 1234.0),
        ("y;x\n1;1.234\n2;5\n", DecimalMark::Point, 1.234),
        ("y\tx\n1\t1,234\n2\t5\n", DecimalMark::Comma, 1.234),
        ("y\tx\n1\t1,234\n2\t5\n", DecimalMark::Point, 1234.0),
    ] {
        assert_refused(design(text, "y ~ x"), &["line 2, column `x`", "--decimal"]);
        let options = options(|it| it.decimal = Some(decimal));
        let design = read_with(text, &options).unwrap().design(&Model::AllColumns).unwrap();
        assert_eq!(design.x[(0, 1)], expected);
    }
}

#[test]
fn a_late_decimal_comma_is_understood() {
    let text = format!("y;x\n{}1;1.234\n1;2,5\n", "1;2\n".repeat(500));
    assert_eq!(rows(&design(text, "y ~ x").unwrap().x)[500..], [[1234.0], [2.5]]);
}

#[test]
fn broken_files_are_named_with_their_line() {
    assert_refused(read(""), &["data: ", "no rows"]);
    assert_refused(read("y,x\n\n,\n"), &["no rows"]);
    assert_refused(read([0; 1000]), &["not a text file"]);
    assert_refused(design("y,x,z\n1,2,3\n4,5,6\n7,8", "y ~ x"), &["line 4", "2 field"]);
    assert_refused(design("y,x\n1,2\n4,5,6\n7,8\n9,1\n2,3\n", "y ~ x"), &["line 3", "3 field"]);
    assert_refused(read("y,x\n1,2,5\n4,5,6\n"), &["line 2", "3 field"]);
    assert_refused(read("y,g\n1,a\n2,\"b\n3,c\n"), &["line 3", "quotation"]);
    assert_refused(read("y,g\n1,a\n2,\"b\n3,\"c\n4,d\n"), &["line 3", "quotation"]);
    assert_refused(design("y,x\n1,2\ny,x\n3,4\n", "y ~ x"), &["line 3", "second header"]);
    let absent = Table::open("no/such.csv".as_ref(), &ReadOptions::default(), &|_| {});
    assert_refused(absent, &["no/such.csv: cannot be read"]);
}

#[test]
fn lines_are_counted_across_blocks_blanks_and_quotes() {
    let start = format!("y,x,note\r\n{}", "1,2,\"two\r\nlines\"\r\n\r\n".repeat(300_000));
    assert_refused(design(format!("{start}1,2x,\r\n"), "y ~ x"), &["line 900002, column `x`"]);
    assert_refused(design(format!("{start}1,2"), "y ~ x"), &["line 900002:"]);
}

#[test]
fn progress_reaches_the_size_of_the_file() {
    let text = format!("y,x\n{}", "1,2\n".repeat(200_000));
    let seen = std::sync::Mutex::new(Vec::new());
    let progress = |bytes| seen.lock().unwrap().push(bytes);
    Table::from_reader(text.as_bytes(), "data", &ReadOptions::default(), &progress).unwrap();
    let seen = seen.into_inner().unwrap();
    assert!(seen.len() > 1 && seen.is_sorted());
    assert_eq!(seen.last(), Some(&(text.len() as u64)));
}
