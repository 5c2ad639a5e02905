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
    let findings = [
        "no error”: HOLDS.",
        "multicollinearity”: DOES NOT HOLD.",
        "as n grows”: HOLDS.",
        "highest R²”: HOLDS.",
        "lowest R²”: HOLDS IN PART. With R² as 1 − RSS/TSS, it holds at no sample size.",
        "then ridge”: DOES NOT HOLD.",
        "than ridge”: HOLDS IN PART. With equal coefficients, PCR predicts better at every sample size",
        "for LM at n ≤ 60",
        "does not fit means of 50 replications at any one σ (χ² = 36",
        "It fits single draws (χ² = 7.",
        "of its LM at n ≥ 20",
        "PCR 0.777 < RIDGE 0.864 < LM 0.971",
    ];
    findings.iter().for_each(|finding| assert_contains(&summary, finding));
    let page = sandbox.read("out/report.html");
    assert_contains(&page, "Prediction MSE at p = 20");
    assert!(!page.contains("src=") && !page.contains("undefined</td>"));

    // It runs again over its own files, with or without their ledger.
    sandbox.succeed("reproduce --replications 2");
    assert_eq!(sandbox.shell("rm out/.collinear-paper.json; rm -f out/*.pdf out/figure3.*").status, Some(0));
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
