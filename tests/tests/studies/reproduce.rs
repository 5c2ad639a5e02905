use std::fs;

use collinear_tests::sandbox;

use crate::*;

#[test]
fn the_paper_is_reproduced_and_judged() {
    let sandbox = sandbox!();
    let summary = sandbox.succeed("reproduce");
    insta::assert_snapshot!("table1", sandbox.read("out/table1.txt"));
    insta::assert_snapshot!("table2", sandbox.read("out/table2.txt"));
    for figure in ["out/figure1", "out/figure2"] {
        assert!(fs::read(sandbox.path(&format!("{figure}.png"))).unwrap().starts_with(b"\x89PNG"));
        assert_contains(&sandbox.read(&format!("{figure}.svg")), "RIDGE, published");
    }

    // The verdicts and the audit's figures were found independently, with NumPy.
    let opening: Vec<&str> = summary.lines().take(4).collect();
    assert_contains(opening[0], "The largest gap is ridge's R²: 37% to 59% in the paper, 76% to 8");
    assert_contains(opening[1], "PCR is not always more efficient");
    assert_contains(opening[2], "Read as prediction error, its order holds");
    assert!(opening[3].is_empty() && !summary.contains('“'));
    let findings = [
        "no error: HOLDS.",
        "multicollinearity: DOES NOT HOLD.",
        "as n grows: HOLDS.",
        "highest R²: HOLDS.",
        "lowest R²: HOLDS IN PART. With R² as 1 − RSS/TSS, it holds at no sample size.",
        "then ridge: CANNOT BE TESTED AS PRINTED.",
        "Read as prediction error, ours is the same (PCR, RIDGE, LM); read as the residual SE, it is different",
        "than ridge: HOLDS IN PART.",
        "ridge has the better coefficients at correlation 0.7 (n = 20",
        "for LM at n ≤ 60",
        "does not fit means of 50 replications at any one σ (χ² = 36",
        "It fits single draws (χ² = 7.",
        "of its LM at n ≥ 20",
        "PCR 0.777 < RIDGE 0.864 < LM 0.971",
    ];
    findings.iter().for_each(|finding| assert_contains(&summary, finding));
    let page = sandbox.read("out/report.html");
    assert_contains(&page, "Prediction MSE at p = 20");
    let row = page.lines().find(|line| line.starts_with("<tr><td class=\"l\">0.7</td><td>20<")).unwrap();
    let value =
        |cell: &str| cell.trim_start_matches("<b>").split(' ').next().unwrap().parse::<f64>().unwrap();
    let coefficients: Vec<f64> = row.split("<td>").skip(4).map(value).collect();
    assert!((coefficients[0] - 0.537).abs() < 0.015 && (coefficients[1] - 0.448).abs() < 0.015, "{row}");
    assert_contains(&sandbox.read("out/figure3.svg"), "Ridge is better at every n");
    assert!(!page.contains("src=") && !page.contains("undefined</td>"));

    // It runs again over its own files, even as a release that kept no ledger left them.
    assert_eq!(sandbox.shell("rm -f out/.collinear-paper.json out/*.pdf out/figure3.*").status, Some(0));
    sandbox.succeed("reproduce");

    sandbox.copy("data/paper/study.toml").succeed("simulate study.toml --out same");
    assert_eq!(sandbox.read("same/results.csv"), sandbox.read("out/results.csv"));
    assert_contains(&sandbox.fail(1, "reproduce --out same"), "another study's results");
}

#[test]
fn bad_options_stop_it_before_any_work() {
    let sandbox = sandbox!();
    assert_contains(&sandbox.fail(1, "reproduce --replications 0"), "1 or more");
    assert!(!sandbox.path("out").exists());
    assert_contains(
        &sandbox.write("file", "").fail(1, "reproduce --out file/out"),
        "cannot write in the folder",
    );
}
