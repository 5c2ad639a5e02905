//! Tables and figures as an author asks for them.

use collinear_tests::{Sandbox, sandbox};

use crate::*;

/// Least squares and twelve ridges, on a design of four factors.
fn many_estimators() -> Sandbox {
    let ridges = (1..=12).map(|i| {
        format!("[[estimator]]\nname = '$k_{{{i}}}$'\nmethod = 'ridge'\nk = {}\n", 0.01 * f64::from(i * i))
    });
    let study = "replications = 40\nmeasures = ['coef_mse']\n[design]\np = [2, 3]\nsigma = [1.0, 2.0, 4.0]\n\
                 correlation = [0.5, 0.9]\nn = [15, 20, 30, 60]\n[[estimator]]\nname = 'OLS'\nmethod = 'ols'\n";
    let sandbox = sandbox!();
    sandbox.write("study.toml", study.to_owned() + &ridges.collect::<String>());
    sandbox
}

/// Each text of an SVG file, with its coordinates.
fn texts(svg: &str) -> Vec<(&str, &str, &str)> {
    let texts = svg.split("<text ").skip(1);
    texts
        .map(|it| (it.lines().nth(1).unwrap(), it.split('"').nth(1).unwrap(), it.split('"').nth(3).unwrap()))
        .collect()
}

/// The marker that the legend draws last, by its colour.
fn last_colour(svg: &str) -> &str {
    &svg[..svg.find("<text ").unwrap()].rsplit_once("fill=\"#").unwrap().1[..6]
}

#[test]
fn all_estimators_share_a_figure_and_each_part_of_a_table_names_the_best() {
    let sandbox = many_estimators();
    sandbox.succeed("simulate study.toml --out out");
    let svg = sandbox.read("out/figures/coef_mse.svg");
    assert!((1..=12).all(|i| svg.contains(&format!("\n$k_{{{i}}}$\n"))));
    assert!(std::fs::read(sandbox.path("out/figures/coef_mse.pdf")).unwrap().starts_with(b"%PDF"));

    let best = rows(&sandbox.read("out/comparisons.csv")).into_iter().filter(|row| row["standing"] == "best");
    let (best, tables): (Vec<String>, _) =
        (best.map(|row| row["estimator"].clone()).collect(), sandbox.read("out/tables.txt"));
    let parts: Vec<&str> = tables.split("(Monte Carlo SE), part ").skip(1).collect();
    assert!(parts.len() > 1 && best.len() == 48);
    for part in parts {
        let named = part.lines().skip(3).take(48).map(|row| row.split_whitespace().nth_back(1).unwrap());
        assert!(named.eq(&best), "{part}");
    }
    let latex = sandbox.read("out/tables.tex");
    assert!(latex.contains(r"\label{tab:coef_mse-2}") && latex.contains(r"\$k\_\{1\}\$"));
}

#[test]
fn an_author_chooses_the_estimators_the_axis_and_the_panels() {
    let sandbox = many_estimators();
    sandbox.succeed("simulate study.toml --out out");
    let (results, colour) =
        (sandbox.read("out/results.csv"), last_colour(&sandbox.read("out/figures/coef_mse.svg")).to_owned());
    let options = "--estimators OLS,$k_{12}$ --axis correlation --panels p,sigma --no-errors --math";
    sandbox.succeed(&format!("merge out --out out {options}"));
    assert!(sandbox.read("out/results.csv") == results && !sandbox.path("out/figures/coef_mse.svg").exists());

    let svg = sandbox.read("out/figures/coef_mse_4.svg");
    assert!(
        svg.contains("\nn = 60\n")
            && svg.contains("\ncorrelation\n")
            && svg.contains("\nk₁₂\n")
            && !svg.contains("k₃")
    );
    assert_eq!(last_colour(&svg), colour);
    for svg in [svg, sandbox.read("out/figures/winners_coef_mse.svg")] {
        let place =
            |title: &str| texts(&svg).into_iter().find(|it| it.0 == title).map(|it| (it.1, it.2)).unwrap();
        let corners = ["p = 2, σ = 1", "p = 2, σ = 4", "p = 3, σ = 1", "p = 3, σ = 4"].map(place);
        assert_eq!((corners[0].1, corners[2].1), (corners[1].1, corners[3].1), "a row is one p");
        assert_eq!((corners[0].0, corners[1].0), (corners[2].0, corners[3].0), "a column is one σ");
    }
    let table = sandbox.read("out/tables.tex").split_once(r"\label{tab:coef_mse}").unwrap().1.to_owned();
    assert!(table.contains("$k_{12}$") && table.contains("best of all") && !table.contains(" (0."));

    sandbox.succeed(&format!("slurm study.toml --shards 2 --out job {options}"));
    assert_contains(
        &sandbox.read("job/merge.sbatch"),
        "--out . --estimators 'OLS,$k_{12}$' --axis correlation --panels p",
    );
}

#[test]
fn a_choice_that_does_not_fit_is_refused_before_any_work() {
    let sandbox = many_estimators();
    for (options, expected) in [
        ("--estimators ols", "did you mean `OLS`?"),
        ("--axis rho", "it has p, sigma, correlation, n"),
        ("--axis n --panels p,n", "give each key once"),
        ("--panels p,n,sigma,correlation", "leave one key"),
    ] {
        assert_contains(&sandbox.fail(1, &format!("simulate study.toml --out out {options}")), expected);
    }
    assert!(!sandbox.path("out").exists());
}

#[test]
fn no_label_is_a_hash() {
    let sandbox = sandbox!();
    let betas = "[{ values = [1, 2, 3, 4, 5, 6, 7, 8, 9] }, { values = [9, 8, 7, 6, 5, 4, 3, 2, 1] }]";
    let study = format!(
        "replications = 20\nestimator = [{{ method = 'ols' }}]\n[design]\nn = [20, 30]\np = 9\ncorrelation = 0.5\nbeta = {betas}"
    );
    let printed = sandbox.write("study.toml", study).succeed("simulate study.toml --out out");
    for text in [printed, sandbox.read("out/report.html"), sandbox.read("out/figures/r2.svg")] {
        assert!(text.contains("values 2") && !text.contains("(#"));
    }
}

#[test]
fn a_report_says_where_k_is_added_and_what_its_errors_leave_out() {
    let sandbox = sandbox!();
    let study = |top: &str, design: &str| {
        format!(
            "{top}\nreplications = 40\nmeasures = ['model_error']\nestimator = [{{ method = 'ridge', k = 1 }}]\n\
             [design]\nn = [20, 30]\np = 3\ncorrelation = 0.5\npredictors = 'fixed'\n{design}"
        )
    };
    let caveat = "leave out the draw of X";
    let printed = sandbox.write("one.toml", study("", "")).succeed("simulate one.toml --out one");
    assert_contains(&printed, "k is added to the correlation matrix");
    assert_contains(printed.split_once("Model error (").unwrap().1, caveat);
    assert_contains(
        sandbox.read("one/report.html").split_once("<figcaption>Model").unwrap().1.lines().next().unwrap(),
        caveat,
    );

    sandbox.write("raw.toml", study("scale = 'none'\nintercept = false", "matrices = 4"));
    sandbox.succeed("simulate raw.toml --out raw");
    let page = sandbox.read("raw/report.html");
    assert!(
        page.contains("k is added to X'X as drawn")
            && !page.contains(caveat)
            && !page.contains("unit length.")
    );
}

#[test]
fn long_formulas_are_numbered_in_charts_and_tables_but_not_in_results() {
    let (rule, filter) = ("sigma2 / mean(abs(alpha))^2", "(lambda + k * d) / (lambda + k)");
    let study = format!(
        "replications = 20\nmeasures = ['coef_mse']\ndesign = {{ n = [9, 15], p = 2, correlation = 0.5 }}\nestimator = [
         {{ method = 'ridge', k = [{{ formula = '{rule}' }}, {{ formula = '1 / n' }}] }},
         {{ method = 'filter', filter = '{filter}', k = [0.1, {{ formula = '{rule}' }}], d = 0.5 }},
         {{ name = 'my own {rule}', method = 'liu', d = {{ formula = '{rule}' }} }}]"
    );
    let sandbox = sandbox!();
    sandbox.write("study.toml", study).succeed("simulate study.toml --out out");
    let (svg, tables) = (sandbox.read("out/figures/coef_mse.svg"), sandbox.read("out/tables.txt"));
    let own = format!("my own {rule}");
    for label in
        ["ridge formula 1", "ridge 1 / n", "filter formula 2 k=0.1", "filter formula 2 k=formula 1", &own]
    {
        assert!(texts(&svg).iter().any(|text| text.0 == label), "{label}");
    }
    assert!(
        tables.lines().any(|line| line.contains("ridge formula 1") && line.contains(&format!("k = {rule}")))
    );
    assert_eq!(rows(&sandbox.read("out/results.csv"))[0]["estimator"], format!("ridge {rule}"));
}
