use std::fs::File;

use crate::{assert_close, assert_mentions, classics, json, numbers};

const NAN: f64 = f64::NAN;

#[test]
fn least_squares_matches_r() {
    let fit = json(&classics(), "fit hald.csv -y y");
    let column = |key| numbers(&fit["coefficients"], key);
    assert_eq!(fit["coefficients"][0]["term"], "(Intercept)");
    assert_close(
        &column("estimate"),
        &[62.4053693, 1.5511026475, 0.51016757968, 0.10190940358, -0.14406102907],
        1e-9,
    );
    assert_close(
        &column("std_error"),
        &[70.070959209, 0.74476986713, 0.72378800184, 0.75470904505, 0.70905206345],
        1e-9,
    );
    assert_close(
        &column("p_value"),
        &[0.39913356339, 0.07082168743, 0.50090110347, 0.89592269051, 0.84407147329],
        1e-9,
    );
    assert_close(
        &column("lower"),
        &[-99.178552393, -0.16633974587, -1.1588905456, -1.6384527752, -1.7791380195],
        1e-9,
    );
    assert_close(
        &["r2", "residual_se"].map(|key| fit[key].as_f64().unwrap()),
        &[0.98237562041, 2.4460079556],
        1e-9,
    );
    assert_eq!([&fit["rows_used"], &fit["rows_dropped"], &fit["rank"]], [13, 0, 4]);
    assert!(fit["k"].is_null() && fit["components"].is_null() && fit["warnings"] == serde_json::json!([]));
}

#[test]
fn each_method_gives_its_exact_answer_and_no_standard_error() {
    let sandbox = classics();
    sandbox.copy("tests/cases/base.csv");
    for (method, expected) in [
        ("ridge --k 1", [3.84964974641, 0.742679416339, 0.247602346368, 0.0862588095159]),
        ("pcr --components 2", [1.72316747642, 0.905204473025, 0.78674059896, -0.371964577935]),
        ("pls --components 2", [1.63156081482, 1.68047248139, 0.145006873233, -0.598319071386]),
        // Liu at d = 0 is ridge at k = 1, and Kibria–Lukman at k = 0 is least squares.
        ("liu --d 0", [3.84964974641, 0.742679416339, 0.247602346368, 0.0862588095159]),
        ("kl --k 0", [1.45170187426, 2.49583150505, -0.951921268727, 0.0447564721369]),
    ] {
        let fit = json(&sandbox, &format!("fit base.csv -y y --method {method}"));
        assert_close(&numbers(&fit["coefficients"], "estimate"), &expected, 1e-10);
        assert_close(&numbers(&fit["coefficients"], "std_error"), &[NAN; 4], 0.0);
    }
}

#[test]
fn every_listed_rule_can_be_used() {
    let sandbox = classics();
    let rules = json(&sandbox, "rules");
    assert_eq!(rules["rules"].as_array().unwrap().len(), 36);
    for rule in rules["rules"].as_array().unwrap() {
        let [option, name] = ["option", "name"].map(|key| rule[key].as_str().unwrap());
        let method = [("k", "ridge"), ("d", "liu"), ("components", "pcr"), ("penalty", "lasso")]
            .iter()
            .find(|it| it.0 == option)
            .unwrap()
            .1;
        let fit = json(&sandbox, &format!("fit hald.csv -y y --method {method} --{option} {name}"));
        assert!(fit[option].is_number(), "{name}");
        if rule["default"] == true {
            assert_eq!(fit, json(&sandbox, &format!("fit hald.csv -y y --method {method}")));
        } else if name == "hkb" {
            assert_close(&[fit["k"].as_f64().unwrap()], &[0.013076314], 1e-7);
        }
    }
}

#[test]
fn what_is_left_out_or_undefined_is_named() {
    let sandbox = classics();
    for (case, model, phrases) in [
        ("dummy_trap", "-y y", ["b is aliased", "a + b = 1"]),
        ("constant_column", "-y y --method ridge", ["k is constant", "left out"]),
        ("constant_y", "-y y", ["R² is undefined", "constant"]),
        ("zero_df", "-y y", ["Standard errors are undefined", "no residual degrees of freedom"]),
        ("nonfinite", "-y y", ["Dropped 1 row", "`x1`"]),
        ("no_intercept", "--formula 'y ~ 0 + x'", ["no intercept", "uncentred"]),
    ] {
        let arguments = format!("fit {case}.csv {model}");
        assert_mentions(&sandbox.copy(&format!("tests/cases/{case}.csv")).run(&arguments).stderr, &phrases);
        assert_mentions(&json(&sandbox, &arguments)["warnings"].to_string(), &phrases);
    }
    let trap = json(&sandbox, "fit dummy_trap.csv -y y");
    assert_close(&numbers(&trap["coefficients"], "estimate"), &[1.64, 1.64, -1.04, NAN], 1e-12);
}

#[test]
fn the_summary_names_reference_levels_and_columns_left_out() {
    let sandbox = classics();
    sandbox
        .write("trial.csv", ",day,soil,y\n1,2024-01-01,sand,3\n2,2024-01-02,clay,1\n3,2024-01-03,sand,5\n");
    let text = sandbox.succeed("fit trial.csv -y y");
    assert_mentions(&text, &["Left out the unnamed column 1 and day", "soilsand 3.00000", "soil = clay"]);
}

#[test]
fn standard_input_in_another_notation_gives_the_same_fit() {
    let sandbox = classics();
    sandbox.write(
        "other.txt",
        format!("Cement\r\n\r\n{}", sandbox.read("hald.csv").replace(',', ";").replace('.', ",")),
    );
    let piped = sandbox
        .command("fit - -y y --format csv")
        .stdin(File::open(sandbox.path("other.txt")).unwrap())
        .output();
    assert_eq!(
        String::from_utf8(piped.unwrap().stdout).unwrap(),
        sandbox.succeed("fit hald.csv -y y --format csv")
    );
}
