//! Data with few distinct values, groups or periods.

use collinear_tests::Sandbox;
use rand::{RngExt, SeedableRng};

use crate::{assert_mentions, classics, json};

/// A sandbox with `data.csv`, each row made from its number and two uniform draws on (0, 1).
fn table(header: &str, rows: usize, row: impl Fn(usize, f64, f64) -> String) -> Sandbox {
    let (sandbox, mut rng) = (classics(), rand_chacha::ChaCha8Rng::seed_from_u64(1));
    let lines: Vec<String> = (0..rows).map(|i| row(i, rng.random(), rng.random())).collect();
    sandbox.write("data.csv", format!("{header}\n{}", lines.join("\n")));
    sandbox
}

#[test]
fn many_copies_of_few_rows_are_spread_over_the_folds() {
    let sandbox = table("kind,y", 5200, |_, a, b| {
        let level = (5.0 * a) as u8;
        format!("k{level},{}", u8::from(b < 0.1 + 0.2 * f64::from(level)))
    });
    assert_eq!(json(&sandbox, "compare data.csv -y y --independent")["outcome"], "ols_is_fine");
}

#[test]
fn a_panel_keeps_a_quantity_that_is_constant_within_its_units() {
    let sandbox = table("firm,year,firm_size,x,firm_value", 240, |i, x, noise| {
        let size = 100 + 37 * (i / 12 * 7 % 20);
        format!("{},{},{size},{x},{}", i / 12 + 1, 2000 + i % 12, 0.1 * size as f64 + x + noise)
    });
    let fit = json(&sandbox, "fit data.csv -y firm_value --group firm --time year");
    assert!(fit["r2"].as_f64().unwrap() > 0.99);
}

#[test]
fn groups_and_periods_that_are_levels_of_the_model_are_predicted() {
    let sandbox = table("firm,t,yr,x,y", 120, |i, x, noise| {
        format!("f{},{},p{},{x},{}", i / 6, i % 6, i % 6, (i / 6 * 7 % 20) as f64 + x + noise)
    });
    assert_ne!(json(&sandbox, "compare data.csv -f y~x+firm --group firm")["outcome"], "nothing_predicts");
    sandbox.succeed("fit data.csv -f y~x+yr --time t --save fit.json");
    assert!(!sandbox.run("predict fit.json data.csv").stderr.contains("120 of 120"));
}

#[test]
fn a_comparison_needs_three_groups_or_periods_and_can_use_them() {
    let sandbox = table("two,three,x,y", 600, |i, x, noise| format!("{},{},{x},{}", i % 2, i % 3, x + noise));
    assert_mentions(&sandbox.run("compare data.csv -f y~x --group two").stderr, &["three groups"]);
    assert_mentions(&sandbox.run("compare data.csv -f y~x --time two").stderr, &["three periods"]);
    assert_ne!(json(&sandbox, "compare data.csv -f y~x --time three")["outcome"], "nothing_predicts");
}

#[test]
fn a_rare_response_is_not_taken_for_replicates() {
    let sandbox =
        table("shop,x,y", 1000, |i, x, draw| format!("s{},{x},{}", i % 100, u8::from(draw < 0.015)));
    assert_eq!(
        json(&sandbox, "fit data.csv -f y~x")["shape_note"]
            .as_str()
            .filter(|note| note.contains("replicates")),
        None
    );
}

#[test]
fn the_intervals_of_a_series_do_not_depend_on_the_order_of_its_file() {
    let sandbox =
        table("t,x,y", 200, |t, x, noise| format!("{t},{x},{}", x + (noise - 0.5) * (t as f64 / 60.0).exp()));
    let text = sandbox.read("data.csv");
    let mut lines: Vec<&str> = text.lines().collect();
    lines[1..].reverse();
    sandbox.write("reversed.csv", lines.join("\n"));
    let lower = ["data", "reversed"].map(|name| {
        sandbox.succeed(&format!("fit {name}.csv -f y~x --time t --horizon 100 --save {name}.json"));
        let predictions = sandbox.succeed(&format!("predict {name}.json data.csv"));
        predictions.lines().nth(1).unwrap().split(',').nth(1).unwrap().parse::<f64>().unwrap()
    });
    assert!((lower[0] / lower[1] - 1.0).abs() < 1e-9, "{lower:?}");
}
