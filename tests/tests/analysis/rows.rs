//! Rows that are weighted, replicated or in time order, with no option given and with one.

use collinear_tests::Sandbox;
use rand::{RngExt, SeedableRng};

use crate::{assert_close, assert_mentions, classics, json, numbers};

fn uniforms(seed: u64) -> impl FnMut() -> f64 {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    move || rng.random_range(-1.0..1.0)
}

/// Writes rows in a scattered order.
fn scatter(sandbox: &Sandbox, name: &str, header: &str, rows: &[String]) {
    let lines = (0..rows.len()).map(|i| rows[i * 37 % rows.len()].as_str());
    sandbox.write(name, [header].into_iter().chain(lines).collect::<Vec<_>>().join("\n"));
}

#[test]
fn replicated_spectra_of_noise_predict_nothing_with_or_without_their_label() {
    let sandbox = classics();
    sandbox.copy("tests/traps/replicates.csv").copy("tests/traps/duplicates.csv");
    let labelled = sandbox.read("replicates.csv");
    sandbox.write(
        "bare.csv",
        labelled.lines().map(|line| line.split_once(',').unwrap().1).collect::<Vec<_>>().join("\n"),
    );
    for file in ["replicates.csv", "bare.csv", "duplicates.csv"] {
        let result = json(&sandbox, &format!("compare {file} -y fat --repeats 2"));
        assert_eq!(
            (result["outcome"].as_str(), result["validation"].as_str()),
            (Some("nothing_predicts"), Some("grouped")),
            "{file}"
        );
        assert_mentions(result["shape_note"].as_str().unwrap(), &["replicates of 20 samples"]);
    }
    assert_eq!(json(&sandbox, "fit bare.csv -y fat --method ridge")["rule"], "cv");
    assert_eq!(json(&sandbox, "fit bare.csv -y fat --method ridge --independent")["rule"], "reml_gcv");
    assert_mentions(
        &sandbox.run("fit bare.csv -y fat --method ridge --k gcv").stderr,
        &["takes the rows as independent"],
    );
}

#[test]
fn a_series_is_found_by_its_dates_or_its_year_and_month_or_by_the_order_of_its_rows() {
    let (sandbox, mut draw, mut error) = (classics(), uniforms(1), 0.0);
    let row = |t: usize| {
        error = 0.9 * error + draw();
        let x = draw();
        (2000 + t / 12, 1 + t % 12, format!("{x},{}", x + error))
    };
    let rows: Vec<_> = (0..120).map(row).collect();
    scatter(
        &sandbox,
        "dates.csv",
        "date,x,y",
        &rows.iter().map(|(year, month, rest)| format!("{year}-{month:02}-01,{rest}")).collect::<Vec<_>>(),
    );
    scatter(
        &sandbox,
        "months.csv",
        "year,month,x,y",
        &rows.iter().map(|(year, month, rest)| format!("{year},{month},{rest}")).collect::<Vec<_>>(),
    );
    let fits = ["dates.csv", "months.csv"].map(|file| json(&sandbox, &format!("fit {file} --formula y~x")));
    for fit in &fits {
        assert_eq!((fit["se"].as_str(), fit["validation"].as_str()), (Some("hac"), Some("time")));
        assert_close(
            &numbers(&fit["coefficients"], "std_error"),
            &numbers(&fits[0]["coefficients"], "std_error"),
            1e-12,
        );
    }
    assert_mentions(
        &sandbox.succeed("compare dates.csv -y y --horizon 3"),
        &["a time series", "up to 3 periods ahead", "later periods"],
    );
    assert_eq!(json(&sandbox, "fit dates.csv -y y --independent")["se"], "classical");

    sandbox.write("bare.csv", rows.iter().fold("x,y".to_owned(), |text, row| text + "\n" + &row.2));
    let bare = json(&sandbox, "fit bare.csv -y y");
    assert_eq!(bare["validation"], "time");
    let errors = |fit: &serde_json::Value| numbers(&fit["coefficients"], "std_error");
    assert_close(&errors(&bare), &errors(&fits[0]), 1e-9);

    scatter(&sandbox, "mixed.csv", "x,y", &rows.iter().map(|row| row.2.clone()).collect::<Vec<_>>());
    assert_eq!(json(&sandbox, "fit mixed.csv -y y")["validation"], "random");
    assert_mentions(
        &sandbox.fail(2, "fit mixed.csv -y y --se cluster"),
        &["--se cluster needs groups", "--group"],
    );
    assert_mentions(&sandbox.fail(2, "fit mixed.csv -y y --horizon 2"), &["--horizon needs a time order"]);
}

#[test]
fn a_panel_is_clustered_and_its_numbered_units_are_no_predictor() {
    for (periods, validation) in [(12, "time"), (4, "grouped")] {
        let (sandbox, mut draw, mut rows) = (classics(), uniforms(2), Vec::new());
        for firm in 1..=20 {
            let (own_x, own_y) = (draw(), draw());
            for year in 0..periods {
                let x = own_x + 0.3 * draw();
                rows.push(format!("{firm},{},{x},{}", 1990 + year, x + own_y + 0.3 * draw()));
            }
        }
        scatter(&sandbox, "panel.csv", "firm,year,x,y", &rows);
        let (found, given) = (
            json(&sandbox, "fit panel.csv -y y"),
            json(&sandbox, "fit panel.csv --formula y~year+x --group firm"),
        );
        assert_eq!((found["se"].as_str(), found["validation"].as_str()), (Some("cluster"), Some(validation)));
        assert_close(
            &numbers(&found["coefficients"], "std_error"),
            &numbers(&given["coefficients"], "std_error"),
            1e-12,
        );
        let classical = json(&sandbox, "fit panel.csv -y y --se classical");
        assert!(
            numbers(&found["coefficients"], "std_error")[2]
                > 1.3 * numbers(&classical["coefficients"], "std_error")[2]
        );
    }
}

#[test]
fn nothing_is_held_out_that_has_a_level_of_its_own() {
    let (sandbox, mut draw, mut rows) = (classics(), uniforms(6), Vec::new());
    let shocks: Vec<f64> = (0..8).map(|_| draw()).collect();
    for firm in 1..=60 {
        let (level, drift) = (5.0 * draw(), 0.1 * draw());
        for (year, shock) in (0..8).zip(&shocks) {
            let x = draw();
            let y = x + level + drift * f64::from(year) + 0.1 * (shock + draw());
            rows.push(format!("{firm},firm {firm},{},{x},{y}", 1990 + year));
        }
    }
    scatter(&sandbox, "panel.csv", "firm,name,year,x,y", &rows);
    for (model, validation) in [
        ("y~x+name", "time"),
        ("y~x+factor(firm)", "time"),
        ("y~x+name --group firm --time year", "time"),
        ("y~x+factor(firm) --group firm", "random"),
        ("y~x+name+factor(year)", "random"),
    ] {
        let fit = json(&sandbox, &format!("fit panel.csv --formula {model}"));
        assert_eq!(
            (fit["se"].as_str(), fit["validation"].as_str()),
            (Some("cluster"), Some(validation)),
            "{model}"
        );
    }
    // The firms' levels have an SD of 2.9, which a model of new firms would have to miss.
    let compared = json(&sandbox, "compare panel.csv --formula y~x+name");
    assert!(numbers(&compared["methods"], "cv_rmse")[0] < 0.5);
}

#[test]
fn groups_are_found_under_any_label_that_names_them() {
    let (sandbox, mut draw, mut rows) = (classics(), uniforms(7), Vec::new());
    for site in 0..40 {
        let (own_x, own_y) = (draw(), 0.4 * draw());
        rows.extend((0..30).map(|_| (1000 + site * site, format!("{own_x},{}", own_x + own_y + draw()))));
    }
    let errors = |arguments: &str| numbers(&json(&sandbox, arguments)["coefficients"], "std_error");
    for (label, prefix, model) in [
        ("site_id", "s", "--formula y~x"),
        ("place", "s", "--formula y~x"),
        ("sch", "", "--formula y~x"),
        ("school", "", "-y y"),
    ] {
        let rows: Vec<String> = rows.iter().map(|(site, rest)| format!("{prefix}{site},{rest}")).collect();
        scatter(&sandbox, "sites.csv", &format!("{label},x,y"), &rows);
        let given = errors(&format!("fit sites.csv -y y --group {label}"));
        assert_eq!(errors(&format!("fit sites.csv {model}")), given, "{label}");
        assert!(given[1] > 1.7 * errors("fit sites.csv --formula y~x --independent")[1]);
    }
}

#[test]
fn repeated_measures_are_a_panel_despite_uneven_times_and_a_missing_unit() {
    let (sandbox, mut draw, mut rows) = (classics(), uniforms(4), Vec::new());
    for chick in (1..=21).filter(|&chick| chick != 7) {
        let own = 2.0 * draw();
        rows.extend(
            [0, 2, 7, 21]
                .map(|age| format!("{chick},c{chick},{age},{}", own + f64::from(age) + 0.3 * draw())),
        );
    }
    scatter(&sandbox, "chicks.csv", "chick,ring,age,y", &rows);
    let fit = json(&sandbox, "fit chicks.csv --formula 'y~.-ring'");
    assert_eq!((fit["se"].as_str(), fit["coefficients"].as_array().unwrap().len()), (Some("cluster"), 2));

    let fixed = json(&sandbox, "fit chicks.csv --formula y~age+ring --group ring");
    let known: Vec<bool> =
        numbers(&fixed["coefficients"], "std_error").iter().map(|se| se.is_finite()).collect();
    assert_eq!(known, (0..21).map(|term| term == 1).collect::<Vec<_>>());
    assert_mentions(
        &fixed["warnings"].to_string(),
        &["no standard error: the intercept and 19 levels of ring"],
    );
    assert_mentions(&sandbox.run("fit chicks.csv --formula y~chick --group age").stderr, &["only 4 groups"]);
    assert_eq!(
        json(&sandbox, "fit chicks.csv --formula y~age --group ring --independent --se cluster")["validation"],
        "random"
    );
    assert_mentions(&sandbox.fail(2, "fit chicks.csv -y y --group age --time age"), &["the same column"]);
}

#[test]
fn weights_repeat_rows_leave_them_out_and_scale_their_intervals() {
    let sandbox = classics();
    let hald = sandbox.read("hald.csv");
    let (header, rows) = (hald.lines().next().unwrap(), hald.lines().skip(1).enumerate());
    sandbox.write(
        "weighted.csv",
        rows.clone().fold(format!("{header},w"), |text, (i, row)| format!("{text}\n{row},{}", i % 3)),
    );
    sandbox.write(
        "repeated.csv",
        rows.fold(header.to_owned(), |text, (i, row)| text + &format!("\n{row}").repeat(i % 3)),
    );
    for method in ["ols", "ridge --k 0.1", "pls --components 2"] {
        let weighted = json(&sandbox, &format!("fit weighted.csv -y y --weights w --method {method}"));
        let repeated = json(&sandbox, &format!("fit repeated.csv -y y --method {method}"));
        assert_close(
            &numbers(&weighted["coefficients"], "estimate"),
            &numbers(&repeated["coefficients"], "estimate"),
            1e-9,
        );
        assert_eq!(weighted["rows_used"], 8);
    }
    let vifs = ["weighted.csv --weights w", "repeated.csv"]
        .map(|data| numbers(&json(&sandbox, &format!("diagnose {data} -y y"))["predictors"], "vif"));
    assert_close(&vifs[0], &vifs[1], 1e-9);

    sandbox.succeed("fit weighted.csv -y y --weights w --save fit.json");
    sandbox.write("new.csv", "x1,x2,x3,x4,w\n7,48,12,30,1\n7,48,12,30,100\n");
    let width = |line: &str| {
        line.split(',')
            .take(3)
            .map(|cell| cell.parse::<f64>().unwrap())
            .zip([0.0, -1.0, 1.0])
            .map(|(a, b)| a * b)
            .sum::<f64>()
    };
    let widths: Vec<f64> = sandbox.succeed("predict fit.json new.csv").lines().skip(1).map(width).collect();
    assert!(widths[1] < 0.7 * widths[0], "{widths:?}");

    sandbox.write("negative.csv", "x,y,w\n1,2,1\n2,3,1\n\n3,5,-1\n4,4,1\n");
    assert_mentions(&sandbox.fail(1, "fit negative.csv -y y --weights w"), &["line 5", "`w`", "negative"]);
}

#[test]
fn a_row_that_swamps_the_rest_is_refused_by_its_line() {
    let sandbox = classics();
    for far in ["1e15", "1e16"] {
        sandbox.write("far.csv", sandbox.read("hald.csv") + &[far; 5].join(","));
        assert_mentions(&sandbox.fail(1, "fit far.csv -y y"), &["line 15", "--skip-lines 15"]);
        assert_eq!(
            json(&sandbox, "fit far.csv -y y --skip-lines 15")["r2"],
            json(&sandbox, "fit hald.csv -y y")["r2"]
        );
    }
}

#[test]
fn an_edited_fit_is_refused_and_a_wide_one_is_smaller_than_its_data() {
    let sandbox = classics();
    sandbox.succeed("fit hald.csv -y y --method ridge --save fit.json");
    let saved = sandbox.read("fit.json");
    sandbox.write("crlf.json", saved.replace('\n', "\r\n"));
    assert_eq!(sandbox.succeed("predict crlf.json hald.csv"), sandbox.succeed("predict fit.json hald.csv"));
    sandbox.write("edited.json", saved.replace("\"sigma\": ", "\"sigma\": 1"));
    assert_mentions(&sandbox.fail(1, "predict edited.json hald.csv"), &["edited.json", "checksum"]);
    sandbox.write("old.json", include_str!("fit-v1.json").replace("\"sigma\": ", "\"sigma\": -"));
    assert_mentions(&sandbox.fail(1, "predict old.json hald.csv"), &["old.json", "damaged"]);

    let mut draw = uniforms(3);
    let header = (0..600).fold("y".to_owned(), |header, j| format!("{header},x{j}"));
    let rows: Vec<String> =
        (0..80).map(|_| (0..601).map(|_| format!("{:.2}", draw())).collect::<Vec<_>>().join(",")).collect();
    scatter(&sandbox, "wide.csv", &header, &rows);
    sandbox.succeed("fit wide.csv -y y --method ridge --k 1 --save wide.json");
    assert!(sandbox.read("wide.json").len() < sandbox.read("wide.csv").len());
}

#[test]
fn suggested_commands_keep_the_method_and_filled_cells_are_no_outliers() {
    let (sandbox, mut draw) = (classics(), uniforms(5));
    let row = |i: usize| {
        let a = if i == 3 { 1.5 } else { draw() };
        let b = if i < 4 { "NA".into() } else { (a + 0.01 * draw()).to_string() };
        format!("{a},{b},{}", 5.0 + a + 0.1 * draw())
    };
    let rows: Vec<String> = (0..60).map(row).collect();
    scatter(&sandbox, "gaps.csv", "a,b,y", &rows);
    assert_eq!(
        json(&sandbox, "fit gaps.csv --formula log(y)~a+b --fill-missing --save fit.json")["outliers"],
        serde_json::json!([])
    );
    assert!(
        sandbox
            .succeed("predict fit.json gaps.csv --keep y")
            .starts_with("y_observed,prediction,lower,upper,y,")
    );
    sandbox.write("typo.csv", sandbox.read("gaps.csv") + "\n0.1,0.1,500");
    assert_mentions(
        &sandbox.succeed("fit typo.csv -y y -m ridge -k 0.1 --loss huber"),
        &["--method ridge --k 0.1 --loss huber"],
    );
}
