use crate::{assert_close, assert_mentions, classics, json, numbers, simulated};

/// The prediction and its limits in each row, with NaN for an empty field.
fn rows(csv: &str) -> Vec<Vec<f64>> {
    assert!(csv.starts_with("prediction,lower,upper,unusual\n"));
    let fields =
        |line: &str| line.split(',').take(3).map(|field| field.parse().unwrap_or(f64::NAN)).collect();
    csv.lines().skip(1).map(fields).collect()
}

#[test]
fn least_squares_intervals_match_r_and_each_row_keeps_its_place() {
    let sandbox = classics();
    sandbox.succeed("fit hald.csv -y y --save fit.json");
    sandbox.write("new.csv", "note,x4,x3,x2,x1\na,30,12,48,8\nb,NA,12,48,8\n,,,,\nc,10,8,30,5\n");
    let outcome = sandbox.run("predict fit.json new.csv --level 90%");
    let expected = [
        [96.203316276, 91.403586956, 101.0030456],
        [f64::NAN; 3],
        [f64::NAN; 3],
        [84.840574866, 25.473001091, 144.20814864],
    ];
    assert_close(&rows(&outcome.stdout).concat(), expected.as_flattened(), 1e-9);
    let flags: Vec<_> = outcome.stdout.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).collect();
    assert_eq!(flags, ["false", "", "", "true"]);
    assert_mentions(&outcome.stderr, &["No prediction for 2 rows", "Unusual rows: 1 of 4"]);
}

#[test]
fn a_saved_fit_loses_no_precision() {
    let sandbox = classics();
    sandbox.write("tall.csv", simulated(40, 4, 0.1, 2.0)).write("wide.csv", simulated(15, 30, 0.1, 2.0));
    for method in ["ridge", "ridge --k inf", "pcr", "pcr --components 0", "pls", "liu", "kl"] {
        for file in ["tall.csv", "wide.csv"] {
            let fit = json(&sandbox, &format!("fit {file} -y y --method {method} --save fit.json"));
            let (b, predicted) = (
                numbers(&fit["coefficients"], "estimate"),
                sandbox.succeed(&format!("predict fit.json {file}")),
            );
            for (line, row) in sandbox.read(file).lines().skip(1).zip(rows(&predicted)) {
                let terms = line.split(',').zip(&b).skip(1).map(|(x, b)| b * x.parse::<f64>().unwrap());
                assert!((b[0] + terms.sum::<f64>() - row[0]).abs() < 1e-13, "{method} on {file}");
                assert!(row[1] < row[0] && row[0] < row[2], "{method} on {file}");
            }
        }
    }
}

#[test]
fn many_rows_stay_in_order() {
    let sandbox = classics();
    sandbox.write("line.csv", "y,x\n0,0\n2,1\n4,2\n").succeed("fit line.csv -y y --save fit.json");
    sandbox.write("new.csv", format!("x\n{}", (0..300_000).map(|x| format!("{x}\n")).collect::<String>()));
    let predicted = rows(&sandbox.succeed("predict fit.json new.csv"));
    assert!(predicted.iter().map(|row| row[0].round()).eq((0..300_000).map(|x| f64::from(2 * x))));
}

#[test]
fn a_fit_saved_in_version_1_still_predicts() {
    let sandbox = classics();
    // From R: predict(lm(breaks ~ log(dose) + wool), data.frame(dose = 3, wool = "B"), interval = "prediction").
    sandbox
        .copy("tests/tests/analysis/fit-v1.json")
        .write("new.csv", "wool,dose\nB,3\n")
        .write("odd.csv", "wool,dose\nC,3\n");
    assert_close(
        &rows(&sandbox.succeed("predict fit-v1.json new.csv"))[0],
        &[7.9245530946, 1.454759471, 14.394346718],
        1e-9,
    );
    assert_mentions(&sandbox.run("predict fit-v1.json odd.csv").stderr, &["1 row", "line 2: `C` in `wool`"]);
}

#[test]
fn an_unusable_saved_fit_is_explained() {
    let sandbox = classics();
    sandbox.succeed("fit hald.csv -y y --save fit.json");
    let saved = sandbox.read("fit.json");
    for (contents, phrase) in [
        (saved[..saved.len() / 2].to_owned(), "cut short"),
        (r#"{"format": "collinear-fit", "version": 3}"#.into(), "version 3"),
        (saved.replace("\"recipe\"", "\"other\""), "damaged"),
        (saved.replace("\"origins\": [", "\"origins\": [1,"), "damaged"),
        (sandbox.read("hald.csv"), "not a saved fit"),
    ] {
        assert_mentions(
            &sandbox.write("bad.json", contents).fail(1, "predict bad.json hald.csv"),
            &["bad.json", phrase],
        );
    }
}
