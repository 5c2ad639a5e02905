use crate::{assert_close, assert_mentions, classics, json, numbers, simulated};

#[test]
fn the_published_diagnostics() {
    let sandbox = classics();
    let hald = json(&sandbox, "diagnose hald.csv -y y");
    assert_close(&numbers(&hald["predictors"], "vif"), &[38.49621, 254.42317, 46.86839, 282.51286], 1e-6);
    let eigenvalues: Vec<f64> = serde_json::from_value(hald["eigenvalues"].clone()).unwrap();
    assert_close(&eigenvalues, &[2.235704, 1.576066, 0.186606, 0.001624], 2e-4);

    let longley = json(&sandbox, "diagnose longley.csv -y Employed");
    let conditions = [&longley["condition_number"], &longley["belsley"]["condition_number"]];
    assert_close(&conditions.map(|number| number.as_f64().unwrap()), &[110.544, 43275.04], 1e-5);
}

#[test]
fn each_severity_has_its_verdict_and_next_step() {
    let sandbox = classics();
    sandbox
        .copy("tests/cases/dummy_trap.csv")
        .copy("tests/cases/wide.csv")
        .write("easy.csv", simulated(50, 3, 9.0, 1.0));
    for (file, phrases) in [
        ("easy.csv", ["not a problem", "collinear fit easy.csv -y y"]),
        ("hald.csv", ["severe, and affects x4, x2, x3 and x1", "collinear compare hald.csv -y y"]),
        ("dummy_trap.csv", ["a + b = 1 (exact)", "separate the effects of a and b"]),
        ("wide.csv", ["5 predictors span only 3 dimensions", "collinear compare"]),
    ] {
        assert_mentions(&sandbox.succeed(&format!("diagnose {file} -y y")), &phrases);
    }
    let trap = json(&sandbox, "diagnose dummy_trap.csv -y y");
    assert!(trap["condition_number"].is_null());
    assert_eq!(numbers(&trap["predictors"], "vif").iter().filter(|vif| vif.is_nan()).count(), 2);
}

#[test]
fn without_a_model_every_column_is_a_predictor() {
    assert_eq!(numbers(&json(&classics(), "diagnose hald.csv")["predictors"], "vif").len(), 5);
}

#[test]
fn a_suggested_command_is_quoted_and_keeps_the_reading_options() {
    let sandbox = classics();
    sandbox.write("my data.csv", sandbox.read("hald.csv").replacen('y', "$heat", 1));
    let text = sandbox.succeed("diagnose 'my data.csv' -y $heat --na -200");
    assert_mentions(&text, &["collinear compare 'my data.csv' -y '$heat' --na=-200"]);
}

#[test]
fn a_small_reference_level_is_no_collinearity() {
    let sandbox = classics();
    sandbox.copy("tests/cases/small_reference.csv");
    let found = json(&sandbox, "diagnose small_reference.csv -y y");
    assert_close(&numbers(&found["terms"], "gvif"), &[1.005528; 2], 1e-6);
    assert_eq!(numbers(&found["terms"], "df"), [1.0, 2.0]);
    for model in ["-y y", "--formula 'y ~ x * arm'"] {
        assert_eq!(
            json(&sandbox, &format!("diagnose small_reference.csv {model}"))["severity"],
            "negligible"
        );
        assert!(
            !sandbox.succeed(&format!("fit small_reference.csv {model}")).contains("Collinearity inflates")
        );
    }
}

#[test]
fn the_advice_for_uncentred_powers_is_to_centre_and_it_works() {
    let sandbox = classics();
    sandbox.copy("tests/cases/uncentred_powers.csv");
    let formula = "y ~ temp*time + I(temp^2)";
    for verb in ["diagnose", "fit"] {
        let text = sandbox.succeed(&format!("{verb} uncentred_powers.csv --formula '{formula}'"));
        assert_mentions(&text, &["centre them", "I(temp - 160) for temp", "I(time - 25) for time"]);
    }
    let centred = formula.replace("temp", "I(temp - 160)").replace("time", "I(time - 25)");
    let found = json(&sandbox, &format!("diagnose uncentred_powers.csv --formula '{centred}'"));
    assert_close(&numbers(&found["predictors"], "vif"), &[1.0; 4], 1e-9);
}

#[test]
fn a_long_list_of_relations_says_how_it_goes_on_and_spectra_have_none() {
    let sandbox = classics();
    sandbox
        .write("many.csv", simulated(300, 19, 0.1, 1.0))
        .write("spectra.csv", simulated(300, 40, 0.02, 1.0));
    assert_mentions(&sandbox.succeed("diagnose many.csv -y y"), &["These 18 relations", "and 3 more"]);
    let text = sandbox.succeed("diagnose spectra.csv -y y");
    assert_mentions(&text, &["effective rank is 1", "PLS or ridge"]);
    assert!(!text.contains('≈') && !text.contains("drop"));
}
