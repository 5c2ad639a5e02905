use std::fs;

use collinear_tests::{repository, sandbox};

use crate::*;

#[test]
fn results_are_tidy_and_the_same_at_any_thread_count() {
    let sandbox = sandbox!();
    sandbox.write("study.toml", STUDY).succeed("simulate study.toml --out one --threads 1");
    sandbox.succeed("simulate study.toml --out three --threads 3");
    let results = sandbox.read("one/results.csv");
    assert_eq!(results, sandbox.read("three/results.csv"));
    assert!(
        results.starts_with(
            "n,p,correlation,predictors,estimator,measure,estimate,mcse,replications,undefined,"
        )
    );
    let undefined: Vec<_> = rows(&results).into_iter().filter(|row| row["estimate"].is_empty()).collect();
    assert!(!undefined.is_empty() && undefined.iter().all(|row| row["n"] == "6" && !row["note"].is_empty()));
    insta::assert_snapshot!("tables", sandbox.read("one/tables.txt"));

    let best = rows(&sandbox.read("one/comparisons.csv")).into_iter().filter(|row| row["standing"] == "best");
    assert!(best.map(|row| row["estimator"].clone()).eq(["ridge"; 10]));
    sandbox.succeed("simulate study.toml --out other --seed 7 --replications 30");
    let manifest: serde_json::Value = serde_json::from_str(&sandbox.read("other/manifest.json")).unwrap();
    assert_eq!((manifest["seed"].as_u64(), manifest["replications"][5].as_u64()), (Some(7), Some(30)));
    assert!(sandbox.path("other/figures/winners_coef_mse.png").exists());
}

#[test]
fn the_starter_and_every_example_run() {
    let sandbox = sandbox!();
    sandbox.succeed("init");
    assert_contains(&sandbox.fail(1, "init"), "already exists");
    let examples = fs::read_dir(repository("data/studies")).unwrap().map(|entry| entry.unwrap().path());
    for (index, study) in examples.chain([sandbox.path("study.toml")]).enumerate() {
        sandbox.succeed(&format!("simulate '{}' --out {index} --replications 40", study.display()));
        let results = rows(&sandbox.read(&format!("{index}/results.csv")));
        assert!(results.iter().all(|row| row["replications"] == "40"), "{study:?}");
    }
    assert!(sandbox.path("4").exists());
}

#[test]
fn a_replayed_replication_fits_to_the_same_numbers() {
    let sandbox = sandbox!();
    let replay = "replay study.toml --cell n=30,predictors=random --replication 41";
    sandbox.write("study.toml", STUDY).write("rows.csv", sandbox.succeed(replay));
    let fit = sandbox.succeed("fit rows.csv -y y --method ridge --k hkb --format json");
    let fit: serde_json::Value = serde_json::from_str(&fit).unwrap();
    let fits = rows(&sandbox.succeed(&format!("{replay} --fits")));
    let in_study = |term: &str| {
        fits.iter().find(|row| row["estimator"] == "ridge" && row["term"] == term).unwrap()["value"]
            .parse::<f64>()
            .unwrap()
    };
    for (term, value) in [("k", &fit["k"]), ("r2", &fit["r2"]), ("x5", &fit["coefficients"][5]["estimate"])] {
        assert!((in_study(term) / value.as_f64().unwrap() - 1.0).abs() < 1e-10, "{term}");
    }
    assert_eq!(sandbox.succeed("replay study.toml --cell 5 --replication 41"), sandbox.read("rows.csv"));
    assert_contains(
        &sandbox.fail(1, "replay study.toml --cell n=30"),
        "such as --cell 'n=30,predictors=random'",
    );
    assert_contains(&sandbox.fail(1, "replay study.toml --cell n=31"), "no cell has that level");
}

#[test]
fn a_changed_data_file_makes_another_study() {
    let sandbox = sandbox!();
    let study = "replications = 20\ndesign.predictors = { file = 'hald.csv', y = 'y' }\nestimator = [{ method = 'pls' }]";
    assert_contains(&sandbox.write("study.toml", study).fail(1, "simulate study.toml --out out"), "hald.csv");
    sandbox.copy("data/hald.csv").succeed("simulate study.toml --out out");
    assert_contains(&sandbox.read("out/results.csv"), "13,4,file(hald.csv; y),pls,r2,");
    sandbox.write("hald.csv", sandbox.read("hald.csv").replace("26", "27"));
    assert_contains(&sandbox.fail(1, "simulate study.toml --out out"), "another design");
}

#[test]
fn bad_input_stops_it_before_anything_is_written() {
    let sandbox = sandbox!();
    sandbox.write("typo.toml", STUDY.replace("correlation", "corelation")).write("study.toml", STUDY);
    sandbox.write("empty.toml", "").write("binary.toml", [0xff, 0, 0x89]).write("cut.toml", &STUDY[..40]);
    let cases = [
        (
            1,
            "typo.toml",
            "typo.toml: line 8: unknown key `corelation`; did you mean `correlation`? 8 | corelation = 0.9",
        ),
        (1, "empty.toml", "add `replications = 5000`"),
        (1, "binary.toml", "UTF-8"),
        (1, "cut.toml", "line 3"),
        (1, "absent.toml", "cannot read absent.toml"),
        (1, "study.toml --replications 0", "from 1 to"),
        (2, "study.toml --shard 0/3", "I from 1 to N"),
        (2, "study.toml --threads 0", "--threads"),
    ];
    for (status, arguments, expected) in cases {
        assert_contains(&sandbox.fail(status, &format!("simulate {arguments} --out out")), expected);
        assert!(!sandbox.path("out").exists());
    }
}

#[test]
fn names_stay_text_in_every_output() {
    let sandbox = sandbox!();
    let study = format!("title = '<script>'\n{}", STUDY.replace("\"OLS\"", r"'=<b>&\input{x}_|'"));
    sandbox.write("study.toml", study).succeed("simulate study.toml --out out --replications 20");
    for (file, escaped) in [
        ("results.csv", r",'=<b>&\input{x}_|,"),
        ("report.html", "=&lt;b&gt;&amp;"),
        ("figures/r2.svg", "=&lt;b&gt;&amp;"),
        ("tables.tex", r"input\{x\}\_"),
        ("tables.md", r"\<b\>\&\\input{x}\_\|"),
    ] {
        assert_contains(&sandbox.read(&format!("out/{file}")), escaped);
    }
    assert!(!sandbox.read("out/report.html").contains("<script>"));
}
