//! Bad rows are named by line and column, with what they change.

use collinear_tests::Sandbox;
use serde_json::Value;

use crate::{assert_close, assert_mentions, classics, json, numbers, simulated};

fn traps() -> Sandbox {
    let sandbox = classics();
    sandbox.copy("tests/cases/typo.csv").copy("tests/cases/sentinel.csv");
    sandbox
}

/// The `table` with some cells of one line rewritten.
fn spoiled(table: &str, line: usize, cells: &[(usize, &str)]) -> String {
    let mut lines: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
    cells.iter().for_each(|&(column, text)| lines[line - 1][column] = text);
    lines.iter().map(|cells| cells.join(",") + "\n").collect()
}

fn places(result: &Value) -> Vec<(u64, &str)> {
    let outliers = result["outliers"].as_array().unwrap().iter();
    outliers.map(|it| (it["line"].as_u64().unwrap(), it["column"].as_str().unwrap())).collect()
}

#[test]
fn every_verb_and_method_names_the_typo_by_the_files_own_line() {
    let sandbox = traps();
    sandbox.write("gap.csv", spoiled(&sandbox.read("typo.csv"), 3, &[(1, "NA")]));
    for verb in [
        "diagnose",
        "fit",
        "fit --method ridge",
        "fit --method pls",
        "fit --method lasso",
        "fit --loss mm",
        "compare",
    ] {
        assert_eq!(places(&json(&sandbox, &format!("{verb} gap.csv -y y"))), [(9, "c")], "{verb}");
        assert_eq!(places(&json(&sandbox, &format!("{verb} hald.csv -y y"))), [], "{verb}");
    }
    assert_eq!(places(&json(&sandbox, "diagnose typo.csv")), [(9, "c")]);
    assert_eq!(places(&json(&sandbox, "fit typo.csv --formula 'y ~ a + log(c)'")), [(9, "c")]);
}

#[test]
fn a_typo_that_decides_a_comparison_is_its_verdict() {
    let sandbox = traps();
    let (found, skipped) =
        (json(&sandbox, "compare typo.csv -y y"), json(&sandbox, "compare typo.csv -y y --skip-lines 9"));
    assert_ne!(found["outcome"], "nothing_predicts");
    assert_eq!((&found["methods"], &found["rows_used"]), (&skipped["methods"], &skipped["rows_used"]));
    assert!(numbers(&found["with_outliers"]["methods"], "cv_rmse")[0] > 10.0);
    let text = sandbox.succeed("compare typo.csv -y y");
    assert_mentions(
        &text,
        &["Line 9 decides the comparison", "c is 1147", "collinear fit typo.csv -y y --skip-lines 9"],
    );
}

#[test]
fn a_fit_keeps_its_bad_rows_and_says_what_changes_without_them() {
    let sandbox = traps();
    let (found, marked) =
        (json(&sandbox, "fit sentinel.csv -y y"), json(&sandbox, "fit sentinel.csv -y y --na=-999"));
    assert_eq!(places(&found), [(9, "c"), (33, "c"), (46, "c")]);
    assert_eq!(found["rows_used"], 60);
    let without = numbers(&found["without_outliers"]["coefficients"], "estimate");
    assert_close(&without, &numbers(&marked["coefficients"], "estimate"), 1e-12);
    assert_close(&without[3..], &[-1.449], 1e-3);
    let text = sandbox.succeed("fit sentinel.csv -y y");
    assert_mentions(&text, &["Lines 9, 33 and 46 decide this fit", "to -1.45", "--na -999", "--loss mm"]);
    assert_mentions(&sandbox.succeed("fit typo.csv -y y --skip-lines 4"), &["--skip-lines 4,9"]);
}

#[test]
fn a_severity_that_one_row_creates_or_hides_is_not_the_verdict() {
    let sandbox = classics();
    sandbox.write("created.csv", spoiled(&simulated(50, 3, 9.0, 1.0), 7, &[(1, "900"), (2, "950")]));
    sandbox.write("hidden.csv", spoiled(&simulated(50, 2, 0.05, 1.0), 7, &[(1, "90")]));
    for (file, seems, is) in [("created.csv", "severe", "negligible"), ("hidden.csv", "negligible", "severe")]
    {
        let found = json(&sandbox, &format!("diagnose {file} -y y"));
        assert_eq!([&found["with_outliers"]["severity"], &found["severity"]], [seems, is]);
        assert_mentions(found["verdict"].as_str().unwrap(), &["Line 7 decides the diagnosis"]);
    }
}

#[test]
fn figures_label_the_rows_and_a_saved_fit_holds_none_of_their_values() {
    let sandbox = traps();
    sandbox.succeed("fit typo.csv -y y --plots fit --save fit.json");
    sandbox.succeed("diagnose typo.csv -y y --plots diagnosis");
    for figure in ["fit/residuals.svg", "fit/outliers.svg", "diagnosis/outliers.svg"] {
        assert!(sandbox.read(figure).contains("line 9"), "{figure}");
    }
    assert!(!sandbox.read("fit.json").contains("\"expected\""));
}

#[test]
fn each_rows_influence_is_what_leaving_it_out_does() {
    let sandbox = classics();
    let columns = |options: &str| -> Vec<Vec<f64>> {
        sandbox.succeed(&format!("fit hald.csv -y y --residuals rows.csv {options}"));
        let text = sandbox.read("rows.csv");
        assert!(text.starts_with("line,fitted,residual,leverage,influence,outlier\n2,"));
        let column =
            |j| text.lines().skip(1).map(|line| line.split(',').nth(j).unwrap().parse().unwrap()).collect();
        (0..5).map(column).collect()
    };
    let (rows, whole) = (columns(""), json(&sandbox, "fit hald.csv -y y"));
    sandbox.succeed("fit hald.csv -y y --skip-lines 9 --save without.json");
    let predicted = sandbox.succeed("predict without.json hald.csv");
    let predicted =
        predicted.lines().skip(1).map(|line| line.split(',').next().unwrap().parse::<f64>().unwrap());
    let shift: f64 = predicted.zip(&rows[1]).map(|(without, with)| (without - with).powi(2)).sum();
    assert_close(&[rows[4][7]], &[shift / 5.0 / whole["residual_se"].as_f64().unwrap().powi(2)], 1e-6);
    for (method, df) in [("ols", 5.0), ("pcr --components 2", 3.0)] {
        assert_close(&[columns(&format!("--method {method}"))[3].iter().sum()], &[df], 1e-10);
    }
    for method in ["ridge", "pls", "liu", "kl", "lasso", "elastic_net", "ols --loss huber"] {
        assert_eq!(columns(&format!("--method {method}"))[4].len(), 13);
    }
}

#[test]
fn a_row_that_sets_a_slope_by_itself_is_said_to() {
    let sandbox = crate::classics();
    sandbox.write("typo.csv", sandbox.read("hald.csv").replace(",52,6,", ",520,6,"));
    sandbox.succeed("fit typo.csv -y y --residuals rows.csv");
    let cook: f64 =
        sandbox.read("rows.csv").lines().nth(5).unwrap().split(',').nth(4).unwrap().parse().unwrap();
    assert!(cook > 1.0);
    assert_eq!(json(&sandbox, "fit typo.csv -y y")["without_outliers"]["decisive"], true);

    sandbox.write("lone.csv", "x,mark,y\n8,0,6.6\n8,1,5.8\n8,0,7.7\n19,0,9.5\n8,0,8.8\n8,0,8.5\n8,0,7\n");
    let warnings = json(&sandbox, "fit lone.csv -y y")["warnings"].to_string();
    assert_mentions(&warnings, &["slope of x rests on line 5 alone"]);
    assert!(!warnings.contains("other slope"));
}
