//! What each column is taken to hold.

use collinear_frame::{Model, Note, Omission};

use crate::{assert_refused, design, options, read, read_with, rows};

fn left_out(column: &str, reason: Omission) -> Note {
    Note::ColumnLeftOut { column: column.into(), reason }
}

#[test]
fn a_dot_passes_over_what_cannot_predict() {
    let text =
        ",x,name,day,blank,site,y\n1,1,Ann,2024-01-02,,A,5\n2,2,,2024-01-02,NA,A,3\n3,3,Cy,2024-01-03,,A,4\n";
    let design = read(text).unwrap().design(&Model::Response("y".into())).unwrap();
    assert_eq!((design.terms, design.rows_dropped), (vec!["x".to_owned()], 0));
    let expected = [
        left_out("1", Omission::Unnamed),
        left_out("name", Omission::Labels),
        left_out("day", Omission::Dates),
        left_out("blank", Omission::Empty),
        left_out("site", Omission::OneLevel),
    ];
    assert_eq!(design.notes, expected);
    assert_refused(crate::design(text, "y ~ day"), &["`day`", "dates"]);
    assert_refused(crate::design(text, "y ~ blank"), &["`blank`", "no values"]);
    assert_refused(crate::design(text, "y ~ site"), &["`site`", "one category"]);
    assert_refused(crate::design(text, "name ~ x"), &["`name`", "`Ann`"]);
    assert_eq!(crate::design(text, "y ~ factor(day)").unwrap().terms, ["factor(day)2024-01-03"]);
}

#[test]
fn dates_are_told_from_categories() {
    let is_left_out = |cell: &str| {
        let text = format!("y,x,d\n1,2,\"{cell}\"\n2,3,\"{cell}\"\n3,1,other\n4,7,\"{cell}\"\n");
        design(text, "y ~ .").unwrap().notes == [left_out("d", Omission::Dates)]
    };
    for date in [
        "31/01/2024",
        "1/31/24",
        "31.01.2024",
        "2024-01",
        "Jan 31, 2024",
        "31-Jan-24",
        "18:30",
        "2024-01-31T10:00:00Z",
    ] {
        assert!(is_left_out(date), "{date}");
    }
    for category in ["18-24", "May", "1:2", "A1", "site 3", "2019-20"] {
        assert!(!is_left_out(category), "{category}");
    }
}

#[test]
fn dates_that_lost_their_format_are_still_dates() {
    let is_left_out = |name: &str, first: f64, formula: &str| {
        let text =
            format!("y,x,{name}\n1,2,{first}\n2,3,{}\n3,1,{}\n4,7,{first}\n", first + 9.0, first + 2.0);
        design(text, formula).unwrap().notes == [left_out(name, Omission::Dates)]
    };
    for (name, first) in
        [("date", 45306.0), ("SaleDate", 45306.5), ("Datum", 20240115.0), ("timestamp", 1.7e9)]
    {
        assert!(
            is_left_out(name, first, "y ~ .") && !is_left_out(name, first, &format!("y ~ {name}")),
            "{name}"
        );
    }
    for (name, first) in [("price", 45306.0), ("sales to date", 45306.0), ("date", 2013.25)] {
        assert!(!is_left_out(name, first, "y ~ ."), "{name}");
    }
}

#[test]
fn a_mistyped_cell_is_an_error_unless_its_column_is_unused() {
    for typo in ["1O", "14.6 9", "1.2.3", "2,5", "inf", "1e999", "5%", "10²"] {
        let text = format!("y\tx\tz\n1\t2.5\t1\n2\t{typo}\t2\n3\t4.5\t4\n");
        assert_refused(design(&text, "y ~ ."), &["data, line 3, column `x`", typo]);
        assert_eq!(design(&text, "y ~ . - x").unwrap().terms, ["z"]);
    }
    let weighed: String = (0..40).map(|i| format!("{i},{} kg\n", i / 2)).collect();
    assert_refused(design(format!("y,w\n{weighed}"), "y ~ ."), &["line 2", "`0 kg`"]);
}

#[test]
fn rows_missing_a_used_value_are_dropped_and_counted() {
    let text = "y;x;g;unused\n1;-200;a;\n2;-200,0;a;\n3;None;a;\n4;1,5;NA;\n5;2;None;\n?;3;b;\n7;4;a;\n";
    let options = options(|it| it.missing = vec!["-200".into()]);
    let design = read_with(text, &options).unwrap().design(&Model::Formula("y ~ x + g".into())).unwrap();
    // The level b occurs only in a dropped row.
    assert_eq!(design.terms, ["x", "gNone"]);
    assert_eq!(rows(&design.x), [[2.0, 1.0], [4.0, 0.0]]);
    assert_eq!((design.y.unwrap(), design.rows_dropped), (vec![5.0, 7.0], 5));
    let note = "Dropped 5 rows with missing values (3 in `x`, 1 in `y`, 1 in `g`).";
    assert_eq!(design.notes[0].to_string(), note);
    assert_refused(crate::design("y,x\n1,\n,2\n", "y ~ x"), &["every row"]);
}

#[test]
fn levels_are_sorted_as_in_a_dictionary() {
    let terms = |cells: &str, formula| {
        let body: String = cells.split(' ').map(|cell| format!("1,{cell}\n")).collect();
        design(format!("y,g\n{body}"), formula).map(|design| design.terms)
    };
    assert_eq!(terms("Zed apple étang fig", "~ g").unwrap(), ["gétang", "gfig", "gZed"]);
    assert_eq!(terms("Vest Øst Nord Ost Syd", "~ g").unwrap(), ["gOst", "gØst", "gSyd", "gVest"]);
    assert_eq!(terms("10 9 09 -1", "~ factor(g)").unwrap(), ["factor(g)9", "factor(g)10"]);
    assert_eq!(terms("1 2 3+ 1", "~ factor(g)").unwrap(), ["factor(g)2", "factor(g)3+"]);
    assert_refused(terms("no Yes yes", "~ g"), &["`yes` and `Yes`", "letter case"]);
    assert_refused(terms("no no. yes no", "~ g"), &["`no` and `no.`"]);
    assert_refused(terms("no ｎｏ yes no", "~ g"), &["`no` and `ｎｏ`"]);
    assert_eq!(terms("AA aa Aa", "~ factor(g)").unwrap(), ["factor(g)Aa", "factor(g)AA"]);
}

#[test]
fn names_are_matched_or_suggested() {
    let text = "y,Weight,t,T,twice,twice\n1,2,3,4,5,6\n2,1,4,3,6,5\n";
    assert_eq!(design(text, "Y ~ weight + T").unwrap().terms, ["Weight", "T"]);
    assert_refused(design(text, "y ~ wieght"), &["`wieght`", "did you mean `Weight`?"]);
    assert_refused(design(text, "y ~ pressure"), &["the columns are `y`, `Weight`"]);
    assert_refused(design(text, "y ~ ."), &["`twice`", "more than one"]);
}

#[test]
fn names_that_seldom_repeat_are_pointed_out() {
    let text: String = (0..30).map(|row| format!("{row},car {},group {}\n", row % 15, row % 3)).collect();
    let notes = |formula| design(format!("y,name,g\n{text}"), formula).unwrap().notes;
    assert_eq!(notes("y ~ ."), [Note::ManyCategories(vec![("name".into(), 15)])]);
    assert_eq!(notes("y ~ name"), []);
}
