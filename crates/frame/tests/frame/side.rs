//! What a design knows besides its matrix: lines, terms, labels and periods.

use collinear_frame::{Column, Design, Model, Numbering, Omission, ReadOptions, Table, Values};
use collinear_syntax::Dialect;

use crate::{assert_refused, design, design_with, read, rows};

const PANEL: &str = "\
firm,year,y,x,w,soil,note
1,2001,1.5,0.5,1,clay,a
1,2002,2.5,,2,sand,a
2,2001,4.5,1.5,,clay,b
2,2002,3.5,2.25,0.5,loam,
3,2001,7.5,3.5,3,sand,b
3,2002,6.5,4.75,1,clay,a
";

fn values(design: &Design, name: &str) -> Values {
    design.side_column(name).unwrap().values.clone()
}

#[test]
fn side_columns_follow_the_kept_rows() {
    let design = design_with(PANEL, "y ~ . - note - year", |it| it.reserved.push("W".into())).unwrap();
    assert_eq!(design.terms, ["firm", "x", "soilloam", "soilsand"]);
    assert_eq!(design.lines, [2, 5, 6, 7]);
    assert_eq!(design.notes[0].to_string(), "Dropped 2 rows with missing values (1 in `x`, 1 in `w`).");
    let flags: Vec<_> = design
        .side
        .iter()
        .map(|it| (&*it.name, it.in_model, it.is_reserved, it.is_named_like_time))
        .collect();
    let expected = [
        ("firm", true, false, false),
        ("year", false, false, true),
        ("w", false, true, false),
        ("soil", true, false, false),
        ("note", false, false, false),
    ];
    assert_eq!(flags, expected);
    assert_eq!(values(&design, "w"), Values::Numbers(vec![1.0, 0.5, 3.0, 1.0]));
    let labels = vec!["a".into(), "b".into()];
    assert_eq!(
        values(&design, "note"),
        Values::Categories { codes: vec![Some(0), None, Some(1), Some(0)], labels }
    );
    assert_eq!(design_with(PANEL, "y ~ w", |it| it.reserved.push("w".into())).unwrap().terms, ["w"]);
    assert_refused(design_with(PANEL, "y ~ x", |it| it.time = Some("soil".into())), &["line 2", "`clay`"]);
}

#[test]
fn dates_and_periods_become_days() {
    let days = |cells: &str| {
        let body: String =
            cells.split('|').enumerate().map(|(y, cell)| format!("{y},{},\"{cell}\"\n", y * y)).collect();
        design_with(format!("y,x,when\n{body}"), "y ~ x", |it| it.time = Some("when".into()))
            .map(|it| values(&it, "when"))
    };
    // From `date -ud 2020-01-01 +%s`, over 86400.
    let (january, april) = (18262.0, 18353.0);
    for cells in [
        "2020-01-01|2020-04-01",
        "2020Q1|Q2 2020",
        "2020-01|2020M04",
        "Jan 2020|Apr-20",
        "1.1.2020|1.4.20",
        "1/1/2020|4/1/2020",
        "01/01/2020|01/04/2020",
        "Wed, 1 January 2020|April 1st, 2020",
        "2020-01-01T02:00:00+02:00|Apr 1 2020 12:00 AM",
    ] {
        assert_eq!(days(cells).unwrap(), Values::Dates(vec![january, april]), "{cells}");
    }
    assert_eq!(
        days("13/01/2020 18:00|02/01/2020").unwrap(),
        Values::Dates(vec![january + 12.75, january + 1.0])
    );
    assert_eq!(days("2020-W02|2020H2").unwrap(), Values::Dates(vec![january + 5.0, april + 91.0]));
    assert_eq!(
        days("Jan-59|Jan-70|Jan-00|Jan-20").unwrap(),
        Values::Dates(vec![-4018.0, 0.0, 10957.0, january])
    );
    assert_refused(
        days("02/03/2020|01/04/2020|03/05/2020|02/02/2020"),
        &["line 2", "day or the month first"],
    );
    assert_refused(days("2020-01-01|2020-02-30"), &["line 3", "`2020-02-30`"]);
}

#[test]
fn terms_say_what_they_are_made_of() {
    let design = design(PANEL, "y ~ x * soil + I(2 * x^2) + log(w):firm + I(x/w)").unwrap();
    let described = design.model_terms.iter().map(|it| {
        format!(
            "{} {:?} {} {} {:?}",
            it.name,
            it.columns,
            it.is_categorical,
            it.is_power_or_product(),
            it.sources
        )
    });
    let expected = [
        r#"x 0..1 false false ["x"]"#,
        r#"soil 1..3 true false ["soil"]"#,
        r#"I(2 * x^2) 3..4 false true ["x"]"#,
        r#"I(x/w) 4..5 false false ["w", "x"]"#,
        r#"x:soil 5..7 true false ["x", "soil"]"#,
        r#"log(w):firm 7..8 false true ["w", "firm"]"#,
    ];
    assert_eq!(described.collect::<Vec<_>>(), expected);
    assert_eq!(design.model_terms[2].powers, [("x".into(), 2)]);
}

#[test]
fn columns_and_rows_can_be_taken_out_afterwards() {
    let (mut whole, without) =
        (design(PANEL, "y ~ soil * firm + x").unwrap(), design(PANEL, "y ~ firm + x").unwrap());
    whole.leave_out("soil", Omission::PanelUnit).unwrap();
    assert_eq!((&whole.x, &whole.recipe, &whole.side), (&without.x, &without.recipe, &without.side));
    assert_eq!((&whole.model_terms, &whole.references), (&without.model_terms, &without.references));
    assert_eq!(whole.notes[1].columns_left_out(), ["soil"]);

    whole.leave_out("firm", Omission::PanelUnit).unwrap();
    assert_refused(whole.leave_out("x", Omission::PanelUnit), &["no predictors", "Left out `x`"]);
    whole.retain_rows(&[false, true, false, true, false]);
    assert_eq!((rows(&whole.x).concat(), &whole.lines), (vec![1.5, 3.5], &vec![4, 6]));
    assert_eq!((values(&whole, "firm"), whole.y.unwrap()), (Values::Numbers(vec![2.0, 3.0]), vec![4.5, 7.5]));
}

#[test]
fn identifiers_are_no_predictors_but_doses_and_years_are() {
    // With `size` rows to a label, and a response that is constant within it or not.
    let is_predictor = |name: &str, label: fn(usize) -> String, size: usize, is_constant: bool| {
        let row = |row: usize| {
            let y = (row / size * 7 % 11) as f64 + if is_constant { 0.5 } else { row as f64 / 8.0 };
            format!("{},{y},{}.5\n", label(row / size), row * row % 13)
        };
        let design =
            design(format!("{name},y,x\n{}", (0..30).map(row).collect::<String>()), "y ~ .").unwrap();
        assert_eq!(design.side[0].name, name);
        design.terms.len() > 1
    };
    let (count, code) = (|n: usize| (n + 1).to_string(), |n: usize| format!("S{n}"));
    for name in ["ID", "Order", "PID", "patient_id", "SampleID", "custid", "Row No."] {
        assert!(!is_predictor(name, count, 1, false), "{name}");
    }
    for name in ["dose", "year", "t", "x1", "pressure"] {
        assert!(is_predictor(name, count, 1, false), "{name}");
    }
    assert!(!is_predictor("vial", count, 3, true) && !is_predictor("vial", code, 3, true));
    assert!(is_predictor("vial", count, 3, false) && is_predictor("vial", code, 3, false));
    assert!(is_predictor("dose", count, 3, true) && is_predictor("order", count, 6, false));
    assert!(!is_predictor("sample", count, 2, false) && !is_predictor("sample", code, 2, false));
    assert!(!is_predictor("Sample", count, 3, false) && is_predictor("order", count, 3, false));
    assert!(is_predictor("lipid", |n| (100 + n * n).to_string(), 1, false));
    assert_eq!(design("ID,y\n1,2\n2,5\n3,4\n", "y ~ ID").unwrap().terms, ["ID"]);
}

#[test]
fn columns_in_memory_give_the_design_of_their_file() {
    let soil = ["clay", "sand", "clay", "loam", "sand", "clay"].map(Some);
    let columns = vec![
        Column::numbers("y", vec![1.5, 2.5, 4.5, 3.5, 7.5, 6.5]),
        Column::numbers("x", vec![0.5, f64::NAN, 1.5, 2.25, 3.5, 4.75]),
        Column::text("soil", soil),
        Column::text("typed", ["1.125", "2.250", "3.500", "1.000", "2.125", "0.125"].map(Some)),
        Column::numbers("far", vec![1.0, 2.0, f64::INFINITY, 4.0, 5.0, 6.0]),
        Column::dates("day", vec![0.0, 1.0, 2.0, 3.5, 4.0, 5.0]),
    ];
    let table = Table::from_columns("frame", columns, &ReadOptions::default()).unwrap();
    let from_memory = |formula: &str| table.clone().design(&Model::Formula(formula.into()));
    let (memory, file) = (from_memory("y ~ x + soil").unwrap(), design(PANEL, "y ~ x + soil").unwrap());
    assert_eq!((&memory.x, &memory.terms), (&file.x, &file.terms));
    assert_eq!((&memory.lines, memory.numbering), (&vec![1, 3, 4, 5, 6], Numbering::Row));
    assert_eq!(values(&memory, "day"), Values::Dates(vec![0.0, 2.0, 3.5, 4.0, 5.0]));
    assert_eq!(from_memory("y ~ typed").unwrap().x[(0, 0)], 1.125);
    assert_refused(from_memory("y ~ far"), &["frame, row 3, column `far`", "not a finite number"]);

    let build = |column| {
        Table::from_columns("frame", vec![Column::numbers("y", vec![1.0]), column], &ReadOptions::default())
    };
    let coded = build(Column::categories("g", &[Some(0)], vec!["7".into()])).unwrap();
    assert_refused(coded.design(&Model::Formula("g ~ y".into())), &["stored as categories", "`7`"]);
    assert_refused(build(Column::numbers("x", vec![])), &["`x`", "0 rows"]);
    assert_refused(build(Column::categories("g", &[Some(1)], vec!["a".into()])), &["row 1", "no label"]);
}

#[test]
fn messages_speak_each_dialect_and_bring_their_notes() {
    let error = design("y,g\n1,a\n,b\n2,a\n", "y ~ g").unwrap_err();
    assert!(error.to_string().ends_with("\n  Dropped 1 row with missing values (1 in `y`)."), "{error}");
    let error = design("y,x\n1,2\n3,oops\n4,5\n", "y ~ x").unwrap_err();
    assert!(
        !error.to_string().contains("--") && error.message(Dialect::Python).contains("give na="),
        "{error}"
    );

    let names: String = (0..300).map(|column| format!(",empty{column}")).collect();
    let gaps = ",".repeat(300);
    let notes = read(format!("y,x{names}\n1,2{gaps}\n3,5{gaps}\n"))
        .unwrap()
        .design(&Model::AllColumns)
        .unwrap()
        .notes;
    assert_eq!((notes.len(), notes[0].columns_left_out().len()), (1, 300));
}
