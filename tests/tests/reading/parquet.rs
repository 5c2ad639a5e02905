//! Files that pandas and polars wrote, against the same rows as CSV.

use crate::{assert_mentions, fit, with_files};

#[test]
fn parquet_gives_the_fit_of_its_csv() {
    let sandbox = with_files("parquet", &["rows.csv", "polars.parquet", "pandas.parquet"]);
    let (text, polars) = (fit(&sandbox, "rows.csv -y y"), fit(&sandbox, "polars.parquet -y y"));
    assert_eq!(polars.terms[1..], ["x", "count", "price", "sizemedium", "sizesmall", "wetTRUE"]);
    assert_eq!((polars.rows, polars.estimates), (10, text.estimates));
    assert_mentions(
        &polars.warnings,
        &["`day`: it holds dates", "`id`: it identifies", "`tags`: it holds neither"],
    );

    let model = "--formula 'y ~ x + count + price + wet'";
    let [text, pandas] = ["rows.csv", "pandas.parquet"].map(|file| fit(&sandbox, &format!("{file} {model}")));
    assert_eq!(pandas.estimates, text.estimates);
}

#[test]
fn declared_types_are_kept() {
    let sandbox = with_files("parquet", &["pandas.parquet", "polars.parquet"]);
    let terms = |formula: &str| fit(&sandbox, &format!("pandas.parquet --formula '{formula}'")).terms;
    assert_eq!(terms("y ~ size + batch + region")[1..], ["sizemedium", "sizelarge", "batch10", "regionNA"]);
    assert_eq!(terms("y ~ factor(day)")[1], "factor(day)2024-01-02");
    assert_mentions(&sandbox.fail(1, "fit pandas.parquet --formula 'y ~ tags'"), &["`tags`", "lists"]);
    assert_mentions(
        &sandbox.fail(1, "fit polars.parquet --formula 'y ~ log(count)'"),
        &["row 1, column `log(count)`"],
    );
}

#[test]
fn periods_start_when_pandas_says() {
    let sandbox = with_files("parquet", &["periods.parquet"]);
    let levels = |column: &str| {
        let terms = fit(&sandbox, &format!("periods.parquet --formula 'y ~ factor(`{column}`)'")).terms;
        terms[1..].iter().map(|term| term.split_once(')').unwrap().1.to_owned()).collect::<Vec<_>>()
    };
    for frequency in ["Y", "Y-JUN", "Q", "Q-JAN", "2M", "W", "W-WED", "B", "D", "h", "min"] {
        assert_eq!(levels(frequency), levels(&format!("start of {frequency}")), "{frequency}");
    }
    assert_eq!(levels("Q"), ["1970-01-01", "1970-04-01"]);
    assert_eq!(fit(&sandbox, "periods.parquet -y y").terms[1..], ["year"]);
    assert_eq!(fit(&sandbox, "periods.parquet --formula 'y ~ lag(y)' --time year").rows, 8);
}

#[test]
fn durations_are_days_in_any_unit() {
    let sandbox = with_files("parquet", &["durations_pandas.parquet", "durations_polars.parquet"]);
    for (writer, unit) in
        [("pandas", "s"), ("pandas", "ms"), ("pandas", "ns"), ("polars", "ms"), ("polars", "us")]
    {
        let by =
            |term| fit(&sandbox, &format!("durations_{writer}.parquet --formula 'y ~ {term}'")).estimates;
        assert_eq!(by(unit), by("days"), "{writer}, {unit}");
    }
}

#[test]
fn a_damaged_file_is_refused_or_read_without_a_panic() {
    let sandbox = with_files("parquet", &["polars.parquet"]);
    let sound = std::fs::read(sandbox.path("polars.parquet")).unwrap();
    sandbox.write("cut.parquet", &sound[..sound.len() / 2]);
    assert_mentions(&sandbox.fail(1, "fit cut.parquet -y y"), &["cannot be read as Parquet"]);
    for at in (5..sound.len()).step_by(sound.len() / 60) {
        let mut bytes = sound.clone();
        bytes[at] ^= 0x55;
        let outcome = sandbox.write("damaged.parquet", bytes).run("diagnose damaged.parquet");
        assert!(matches!(outcome.status, Some(0 | 1)), "byte {at}: {}", outcome.stderr);
    }
}
