//! Applying a recipe to new rows.

use collinear_frame::{ApplyOptions, Error, Model, Note, Numbering, ReadOptions, Reader, Recipe};

use crate::{assert_refused, design, options, read, read_with, rows};

const TRAINING: &str = "y,x,g\n1,1,01\n2,2,2\n3,4,red\n4,8,blue\n5,3,red\n";

fn recipe(formula: &str) -> Recipe {
    design(TRAINING, formula).unwrap().recipe
}

/// The new rows, with `None` for those that are NaN throughout.
fn applied(recipe: &Recipe, text: &str) -> Result<Vec<Option<Vec<f64>>>, Error> {
    let rows = rows(&recipe.apply(read(text)?)?.x).into_iter();
    Ok(rows.map(|row| (!row.iter().all(|value| value.is_nan())).then_some(row)).collect())
}

#[test]
fn each_row_keeps_its_place() {
    let recipe = recipe("y ~ log2(x) + g");
    assert_eq!(recipe.width(), 4);
    let text = "G;other;x\nred;1;4\n;2;1\nblue;3;0\n2;oops;0,5\n";
    let expected = [Some(vec![2.0, 0.0, 0.0, 1.0]), None, None, Some(vec![-1.0, 1.0, 0.0, 0.0])];
    assert_eq!(applied(&recipe, text).unwrap(), expected);
    let notes = recipe.apply(read(text).unwrap()).unwrap().notes;
    assert_eq!(notes, [Note::RowsIncomplete { rows: 2, first_line: 3, numbering: Numbering::Line }]);
}

#[test]
fn rows_of_empty_cells_can_keep_their_place() {
    let options = options(|it| it.keep_empty_rows = true);
    let table = read_with("x,z\n1,1\n,\n\n3,1\n,\n", &options).unwrap();
    let x = rows(&recipe("y ~ x").apply(table).unwrap().x).concat();
    assert!(matches!(x[..], [1.0, gap, 3.0] if gap.is_nan()), "{x:?}");
}

#[test]
fn one_row_or_one_column_is_enough() {
    let numeric = recipe("y ~ x");
    let value = |x| Some(vec![x]);
    assert_eq!(applied(&numeric, "x\n2.5").unwrap(), [value(2.5)]);
    assert_eq!(applied(&numeric, "x\n1,5\n2,5\n").unwrap(), [value(1.5), value(2.5)]);
    assert_eq!(applied(&numeric, "x\n1\n\n\"\"\n4\n\n").unwrap(), [value(1.0), None, None, value(4.0)]);
    assert_eq!(applied(&numeric, "y,x\n,7\n").unwrap(), [value(7.0)]);
    assert_eq!(applied(&numeric, "y,x\nNA,NA\n").unwrap(), [None]);
    let spaced = design("y,home city\n1,New York\n2,La Paz\n", "y ~ `home city`").unwrap().recipe;
    assert_eq!(applied(&spaced, "home city\nNew York\nla paz\n").unwrap(), [value(1.0), value(0.0)]);
}

#[test]
fn categories_may_all_look_like_numbers() {
    let (first, second) = (Some(vec![0.0; 3]), Some(vec![1.0, 0.0, 0.0]));
    let new = applied(&recipe("y ~ g"), "g\n01\n1\n2.0\n").unwrap();
    assert_eq!(new, [first.clone(), first, second]);
}

#[test]
fn unusable_rows_are_named() {
    let recipe = recipe("y ~ x + g");
    let text = "x,g\n1,red\n\n2,blu\n3,pink\n,red\n";
    assert_eq!(applied(&recipe, text).unwrap(), [Some(vec![1.0, 0.0, 0.0, 1.0]), None, None, None]);
    let notes: Vec<_> =
        recipe.apply(read(text).unwrap()).unwrap().notes.iter().map(Note::to_string).collect();
    assert!(
        notes[0].contains("2 rows with a category") && notes[1].contains("1 row with a missing"),
        "{notes:?}"
    );
    assert!(notes[0].contains("line 4: `blu` in `g`; did you mean `blue`?"), "{notes:?}");
    assert_refused(applied(&recipe, "x,g\nabc,red\n"), &["line 2, column `x`", "`abc`"]);
    assert_refused(applied(&recipe, "g,z\nred,1\n"), &["no column `x`"]);
}

#[test]
fn markers_given_for_training_still_hold() {
    let options = options(|it| it.missing = vec!["-200".into()]);
    let design = read_with(TRAINING, &options).unwrap().design(&Model::Formula("y ~ x".into()));
    assert_eq!(applied(&design.unwrap().recipe, "x\n-200.0\n").unwrap(), [None]);
}

/// Saved fits hold this form, so it must keep reading.
const SAVED: &str = concat!(
    r#"{"variables":[{"kind":"expression","text":"I(x^2)"},{"kind":"number","column":"x"},"#,
    r#"{"kind":"category","column":"x","levels":["1","2","3","4","8"]}],"#,
    r#""columns":[[{"variable":0}],[{"variable":1},{"variable":2,"level":4}]],"missing":[]}"#
);

#[test]
fn the_saved_form_is_stable() {
    let recipe: Recipe = serde_json::from_str(SAVED).unwrap();
    assert_eq!(serde_json::to_string(&recipe).unwrap(), SAVED);
    assert_eq!(applied(&recipe, "x\n8\n3\n").unwrap(), [Some(vec![64.0, 8.0]), Some(vec![9.0, 0.0])]);
}

#[test]
fn a_damaged_recipe_is_refused() {
    for (sound, damaged) in [
        (r#""variable":0"#, r#""variable":3"#),
        (r#""variable":0"#, r#""variable":2"#),
        (r#""variable":2"#, r#""variable":1"#),
        (r#""level":4"#, r#""level":5"#),
        (r#"{"variable":0}"#, ""),
        ("I(x^2)", "I(x^"),
    ] {
        let recipe = serde_json::from_str(&SAVED.replace(sound, damaged)).unwrap();
        assert_refused(applied(&recipe, "x\n8\n"), &["damaged"]);
    }
}

#[test]
fn a_test_file_gives_its_response_lines_and_kept_cells() {
    let recipe = recipe("log10(y) ~ x");
    let mut wanted = ApplyOptions::default();
    (wanted.response, wanted.keep) = (true, vec!["code".into(), "x".into()]);
    let filler = "1,1,1\n".repeat(100_000);
    let text = format!("y,code,x\n100,007,1.50\n\n0,12345678901234567890,2e0\n{filler}");
    let table = read_with(text, &recipe.read_options(&ReadOptions::default(), &wanted.keep)).unwrap();
    let new = recipe.apply_with(table, &wanted).unwrap();
    assert!(matches!(new.y.unwrap()[..2], [2.0, undefined] if undefined.is_nan()));
    assert_eq!((&new.lines[..2], &rows(&new.x).concat()[..2]), (&[2, 4][..], &[1.5, 2.0][..]));
    assert_eq!(
        [&new.kept[0].1[..2], &new.kept[1].1[..2]],
        [["007", "12345678901234567890"], ["1.50", "2e0"]]
    );
}

#[test]
fn a_logarithm_can_be_undone() {
    for response in ["log(y)", "log2(y)", "log10(y)", "log1p(y)", "log(y, 3)", "log(y + 0.5)"] {
        let design = design(TRAINING, &format!("{response} ~ x")).unwrap();
        let mut stored: Recipe = serde_json::from_str(SAVED).unwrap();
        stored.set_response(response);
        let logarithm = design.recipe.logarithm().unwrap();
        assert_eq!((design.recipe.response(), stored.logarithm()), (Some(response), Some(logarithm.clone())));
        assert!(
            logarithm.column == "y" && (logarithm.undo(design.y.unwrap()[4]) - 5.0).abs() < 1e-14,
            "{response}"
        );
    }
    for response in ["y", "sqrt(y)", "log(y / x)"] {
        assert_eq!(recipe(&format!("{response} ~ g")).logarithm(), None);
    }
}

#[test]
fn percentages_must_be_written_as_in_training() {
    let percentages = design("y,x\n1,5%\n2,12%\n4,7%\n", "y ~ x").unwrap().recipe;
    assert_eq!(applied(&percentages, "x\n10%\n0\n").unwrap(), [Some(vec![0.1]), Some(vec![0.0])]);
    assert_refused(applied(&percentages, "x\n10\n"), &["line 2", "lacks the % sign"]);
    assert_refused(applied(&recipe("y ~ x"), "x\n10%\n"), &["line 2", "has a % sign"]);
}

#[test]
fn missing_values_are_filled_as_in_training() {
    let text = "y,x,z,g,h\n1,1,5,a,u\n2,,,b,v\n3,4,6,,u\n4,9,8,a,v\n,50,1,b,u\n5,2,7,b,u\n";
    let design = crate::design_with(text, "y ~ .", |it| it.fill_missing = true).unwrap();
    assert_eq!(design.terms, ["x", "z", "gb", "g(missing)", "hv", "is.na(x)"]);
    // The row without a response is dropped, and has no say in the medians.
    assert_eq!(rows(&design.x)[1..3], [[3.0, 6.5, 1.0, 0.0, 1.0, 1.0], [4.0, 6.0, 0.0, 1.0, 0.0, 0.0]]);
    let stored = serde_json::from_str(&serde_json::to_string(&design.recipe).unwrap()).unwrap();
    let new = applied(&stored, "x,z,g,h\nNA,1,,u\n7,,a,v\n7,1,a,\n").unwrap();
    assert_eq!(
        new,
        [Some(vec![3.0, 1.0, 0.0, 1.0, 0.0, 1.0]), Some(vec![7.0, 6.5, 0.0, 0.0, 1.0, 0.0]), None]
    );
}

#[test]
fn codes_keep_their_spelling_wherever_the_text_is() {
    let text = format!("y,dx\n{}{}", "1,250.0\n2,250.00\n".repeat(40_000), "3,V45\n4,V58\n5,V45\n");
    let path = std::env::temp_dir().join(format!("collinear-codes-{}.csv", std::process::id()));
    std::fs::write(&path, text).unwrap();
    let table = Reader::new(&ReadOptions::default()).open(&path);
    std::fs::remove_file(path).unwrap();
    let design = table.unwrap().design(&Model::Formula("y ~ factor(dx)".into())).unwrap();
    assert_eq!(design.terms, ["factor(dx)250.00", "factor(dx)V45", "factor(dx)V58"]);
    let new =
        read_with("dx\n250.00\n250.0\n", &design.recipe.read_options(&ReadOptions::default(), &[])).unwrap();
    assert_eq!(rows(&design.recipe.apply(new).unwrap().x), [[1.0, 0.0, 0.0], [0.0; 3]]);
}
