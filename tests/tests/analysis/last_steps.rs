//! Sparse and robust fits, components, term tests and scores.

use crate::{assert_close, assert_mentions, classics, json, numbers, simulated};

#[test]
fn the_lasso_and_the_net_have_the_reference_coefficients() {
    let sandbox = classics();
    for (method, expected) in [
        ("lasso", [73.1030606, 1.3802654, 0.3939653, 0.0, -0.2316611]),
        ("elastic_net --l1-ratio 0.5", [87.8948776, 0.9233402, 0.2823057, -0.3176725, -0.3072227]),
    ] {
        let fit = json(&sandbox, &format!("fit hald.csv -y y --penalty 0.5 --method {method}"));
        assert_close(&numbers(&fit["coefficients"], "estimate"), &expected, 1e-6);
        assert_eq!((fit["penalty"].as_f64(), fit["selection"]["resamples"].as_u64()), (Some(0.5), Some(100)));
    }
}

#[test]
fn a_tuned_penalty_is_the_lowest_point_of_its_curve() {
    let fit = json(&classics(), "fit hald.csv -y y --method lasso");
    let [values, errors] = ["value", "mse"].map(|key| numbers(&fit["validation_curve"]["points"], key));
    let lowest = (0..errors.len()).min_by(|&a, &b| errors[a].total_cmp(&errors[b])).unwrap();
    assert_eq!(fit["penalty"], values[lowest]);
}

#[test]
fn huber_has_the_standard_errors_and_weights_of_mass_rlm() {
    let fit = json(&classics(), "fit hald.csv -y y --loss huber --independent");
    let errors = [76.9574174870, 0.8179646211, 0.7949206927, 0.8288806050, 0.7787365306];
    assert_close(&numbers(&fit["coefficients"], "std_error"), &errors, 1e-7);
    assert_eq!(numbers(&fit["robust"]["weighted_down"], "line"), [7.0, 9.0]);
    assert_close(&numbers(&fit["robust"]["weighted_down"], "weight"), &[0.6913650567, 0.8234999669], 1e-7);
}

#[test]
fn a_loss_is_refused_where_it_has_no_meaning() {
    let sandbox = classics();
    assert_mentions(
        &sandbox.fail(2, "fit hald.csv -y y --method pls --loss mm"),
        &["PLS has no robust form", "ridge"],
    );
    sandbox.write("wide.csv", simulated(8, 12, 1.0, 1.0));
    assert_mentions(&sandbox.fail(1, "fit wide.csv -y y --method ridge --loss huber"), &["needs more rows"]);
    assert_mentions(
        &sandbox.fail(2, "fit hald.csv -y y --method lasso --l1-ratio 0.5"),
        &["--method elastic_net"],
    );
}

#[test]
fn a_score_is_worked_out_from_the_rows_that_have_a_response() {
    let sandbox = classics();
    sandbox
        .write("line.csv", "x,y\n1,1\n1,3\n2,3\n2,5\n3,5\n3,7\n")
        .write("test.csv", "x,y\n1,3\n2,4\n3,16\n4,\n,2\n");
    sandbox.succeed("fit line.csv -y y --independent --save fit.json");
    let score = json(&sandbox, "score fit.json test.csv");
    let found = ["rows_used", "rmse", "bias", "r2", "coverage"].map(|key| score[key].as_f64().unwrap());
    assert_close(&found, &[3.0, (101.0f64 / 3.0).sqrt(), -11.0 / 3.0, 1.0 - 303.0 / 314.0, 2.0 / 3.0], 1e-12);
    sandbox.write("unknown.csv", "x\n1\n");
    assert_mentions(&sandbox.fail(1, "score fit.json unknown.csv"), &["`y`"]);
}

#[test]
fn a_category_has_the_f_test_of_a_one_way_analysis_of_variance() {
    let sandbox = classics();
    sandbox.write("groups.csv", "kind,y\na,1\na,3\nb,4\nb,6\nc,10\nc,12\n");
    let fit = json(&sandbox, "fit groups.csv -y y --independent");
    assert_close(&numbers(&fit["term_tests"], "statistic"), &[42.0 / 2.0], 1e-12);
    assert_mentions(&sandbox.succeed("fit groups.csv -y y --independent"), &["kind 2 21.00"]);
}

#[test]
fn each_kind_of_fit_draws_its_own_figures_and_saves_no_rows() {
    let sandbox = classics();
    for (method, figure) in
        [("pls", "Variable importance in projection"), ("elastic_net", "as the penalty falls")]
    {
        sandbox.succeed(&format!("fit hald.csv -y y --method {method} --report page.html --save fit.json"));
        let (page, saved) = (sandbox.read("page.html"), sandbox.read("fit.json"));
        assert!(page.contains(figure));
        assert!(page.find("error on held-out rows").unwrap() < page.find("(Intercept)").unwrap());
        assert!(!saved.contains("scores"));
        sandbox.succeed("score fit.json hald.csv");
    }
}

#[test]
fn a_level_is_not_rounded_to_a_whole_percentage() {
    let sandbox = classics();
    sandbox.succeed("fit hald.csv -y y --level 0.999 --save fit.json --report page.html");
    assert_mentions(&sandbox.read("page.html"), &["0.05%", "99.95%", "with 99.9% confidence intervals"]);
    assert_mentions(&sandbox.succeed("score fit.json hald.csv --level 97.5%"), &["their 97.5% interval"]);
}

#[test]
fn rows_without_a_past_are_not_said_to_have_missing_values() {
    let (sandbox, fit) = (classics(), "fit gaps.csv --time t --formula y~lag(x,2)");
    let rows: String = (1..=12).map(|t| format!("{t},{},{}\n", t * t % 7, t * t % 5)).collect();
    sandbox.write("gaps.csv", format!("t,x,y\n{rows}"));
    assert_mentions(&sandbox.succeed(fit), &["10 rows, 1 predictor. Dropped 2 rows with no earlier period."]);
    sandbox.write("gaps.csv", format!("t,x,y\n{rows}13,1,\n"));
    assert_mentions(&sandbox.succeed(fit), &["1 row with missing values and 2 rows with no earlier period."]);
}

#[test]
fn a_kept_cell_is_copied_unless_it_is_a_formula() {
    let sandbox = classics();
    sandbox.succeed("fit hald.csv --formula y~x1 --save fit.json");
    sandbox.write("plain.csv", "name,x1\n-Al O'Neil,7\n+44 20,8\n\"Doe, Jo\",9\n");
    let plain = sandbox.run("predict fit.json plain.csv --keep name --separator ,");
    assert_mentions(&plain.stdout, &["unusual -Al O'Neil,", "false +44 20,", "false \"Doe, Jo\","]);
    assert_eq!(plain.stderr, "");

    sandbox.write("live.csv", "name,x1\n=1+1,7\n-SUM(A1),8\nJo,9\n");
    let live = sandbox.run("predict fit.json live.csv --keep name");
    assert_mentions(&live.stdout, &["'=1+1,", "'-SUM(A1),"]);
    assert_mentions(&live.stderr, &["Changed 2 cells of --keep"]);
}
