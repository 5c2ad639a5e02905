use crate::{assert_close, assert_mentions, classics, json, numbers, simulated};

#[test]
fn leaving_one_out_matches_press_in_r() {
    let comparison = json(&classics(), "compare hald.csv -y y --folds 13 --repeats 1");
    let errors = numbers(&comparison["methods"], "cv_rmse");
    assert_close(&[errors[0], errors[6]], &[2.9134509924, 15.658002924], 1e-9);
}

#[test]
fn each_verdict_is_put_in_words() {
    let sandbox = classics();
    sandbox.write("easy.csv", simulated(200, 3, 3.0, 2.0)).write("noise.csv", simulated(200, 3, 3.0, 0.0));
    for (file, recommended, phrase) in
        [("easy", "ols", "OLS is fine"), ("noise", "baseline", "Nothing here predicts y")]
    {
        assert_eq!(json(&sandbox, &format!("compare {file}.csv -y y"))["recommended"], recommended);
        assert_mentions(&sandbox.succeed(&format!("compare {file}.csv -y y")), &[phrase]);
    }
    assert_mentions(&sandbox.succeed("compare hald.csv -y y --no-scale"), &["--no-scale --method"]);
}

#[test]
fn wide_data_are_compared_without_least_squares() {
    let sandbox = classics();
    let comparison =
        json(sandbox.write("wide.csv", simulated(20, 40, 0.1, 5.0)), "compare wide.csv -y y --repeats 1");
    let errors = numbers(&comparison["methods"], "cv_rmse");
    assert!(errors[0].is_nan() && errors[1..6].iter().all(|&error| error < errors[6] / 2.0), "{errors:?}");
    assert_mentions(&comparison["warnings"].to_string(), &["OLS was not fitted"]);
}

#[test]
fn the_seed_decides_the_folds_and_the_threads_do_not() {
    let sandbox = classics();
    sandbox.write("data.csv", simulated(300, 10, 0.2, 1.0));
    let run = |seed: u8, threads| {
        let mut command = sandbox.command(&format!("compare data.csv -y y --format csv --seed {seed}"));
        command.env("RAYON_NUM_THREADS", threads).output().unwrap().stdout
    };
    assert_eq!(run(1, "1"), run(1, "3"));
    assert_ne!(run(1, "1"), run(2, "1"));
}
