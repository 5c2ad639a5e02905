//! Summaries, footnotes and units are no data, and data are none of those.

use collinear_frame::{Column, Model, ReadOptions, Table};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{assert_refused, design, design_with, read_with, rows};

/// Rows of three collinear columns near 50, rounded to so many `decimals`.
fn sample(seed: u64, count: usize, decimals: i32) -> Vec<[f64; 3]> {
    let (mut rng, scale) = (ChaCha8Rng::seed_from_u64(seed), 10_f64.powi(decimals));
    let row = |_| {
        let shared = rng.random_range(40.0..60.0);
        [0.1, 0.5, 3.0].map(|noise: f64| ((shared + rng.random_range(-noise..noise)) * scale).round() / scale)
    };
    (0..count).map(row).collect()
}

fn line(label: &str, [y, a, b]: [f64; 3]) -> String {
    format!("{label},{y:.2},{a:.2},{b:.2}\n")
}

fn lines(data: &[[f64; 3]]) -> String {
    data.iter().enumerate().map(|(row, &values)| line(&format!("P{row}"), values)).collect()
}

fn each_column(data: &[[f64; 3]], statistic: fn(Vec<f64>) -> f64) -> [f64; 3] {
    [0, 1, 2].map(|column| statistic(data.iter().map(|row| row[column]).collect()))
}

fn sum(values: Vec<f64>) -> f64 {
    values.iter().sum()
}

fn mean(values: Vec<f64>) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn deviation(values: Vec<f64>) -> f64 {
    let centre = mean(values.clone());
    (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() - 1) as f64).sqrt()
}

fn rows_used(body: &str) -> usize {
    design(format!("plot,y,a,b\n{body}"), "y ~ a + b").unwrap().x.nrows()
}

#[test]
fn summaries_are_known_by_their_numbers_in_any_language() {
    let least = |values: Vec<f64>| values.into_iter().fold(f64::INFINITY, f64::min);
    let greatest = |values: Vec<f64>| values.into_iter().fold(0.0, f64::max);
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    for seed in 0..30 {
        // A spreadsheet sums more digits than it shows.
        let data = sample(seed, 21, 4);
        let figures = |label, statistic| line(label, each_column(&data, statistic));
        for footer in [
            figures("Razem", sum),
            figures("", sum),
            figures("平均", mean),
            figures("Keskiarvo", mean) + &figures("Hajonta", deviation),
            figures("Minimo", least) + &figures("Massimo", greatest) + &figures("Mediana", median),
            line("Anzahl", [21.0; 3]) + &figures("Mittel", mean) + "\nQuelle: eigene Daten\n",
        ] {
            assert_eq!(rows_used(&(lines(&data) + &footer)), 21, "{seed}: {footer}");
        }
        let with_subtotal = |part: &[[f64; 3]]| lines(part) + &line("Yhteensä", each_column(part, sum));
        let parts = [&data[..8], &data[8..9], &data[9..12], &data[12..]].map(with_subtotal).concat();
        assert_eq!(rows_used(&(parts + &figures("Kaikki", sum))), 21, "{seed}");
    }
}

#[test]
fn a_total_is_found_among_styled_numbers_in_a_long_file_and_in_memory() {
    let styled = "firm,y,x,rate\nA,\"$1,200\",3.5,2%\nB,\"$2,450\",1.25,4%\nC,$980,7.5,3%\nD,\"$1,010\",2,9%\nE,\"$5,640\",14.25,4%\n";
    assert_eq!(design(styled, "y ~ x").unwrap().lines, [2, 3, 4, 5]);
    let data = sample(1, 30_000, 2);
    assert_eq!(rows_used(&(lines(&data) + &line("Suma", each_column(&data, sum)))), 30_000);
    let (first, second) = data.split_at(25_000);
    let subtotal = line("Suma", each_column(first, sum));
    assert_eq!(rows_used(&(lines(first) + &subtotal + &lines(second))), 30_000);
    let column = |name, values: [f64; 7]| Column::numbers(name, values.into());
    let columns = vec![
        column("y", [1.5, 2.0, 4.25, 3.0, 1.0, 2.0, 13.75]),
        column("x", [3.0, 1.0, 2.0, 8.0, 5.0, 4.0, 23.0]),
    ];
    assert_eq!(Table::from_columns("frame", columns, &ReadOptions::default()).unwrap().rows(), 6);
}

#[test]
fn subtotals_need_no_label_and_may_be_summed_again() {
    let data = sample(4, 14, 2);
    let mut all = data.clone();
    all.insert(7, each_column(&data[..7], sum));
    all.push(each_column(&data[7..], sum));
    all.push(each_column(&all, sum));
    let body: String = all.iter().map(|&values| line("", values)[1..].to_owned()).collect();
    assert_eq!(design(format!("y,a,b\n{body}"), "y ~ .").unwrap().x.nrows(), 14);
}

#[test]
fn a_total_need_not_add_up() {
    for seed in 0..30 {
        let data = sample(seed, 24, 2);
        let total = |label, part: &[[f64; 3]], factor: f64| {
            line(label, each_column(part, sum).map(|sum| factor * sum))
        };
        // It is stale, it was typed with rounding, or a filter hides most of its rows.
        for footer in [
            total("Total", &data[..20], 1.0),
            total("Razem", &data[..23], 1.0),
            total("", &data, 1.1),
            total("P24", &data, 1.003),
            total("Grand total", &data, 7.0),
        ] {
            assert_eq!(rows_used(&(lines(&data) + &footer)), 24, "{seed}: {footer}");
        }
        let halves = [&data[..12], &data[12..]].map(|part| lines(part) + &total("Subtotal", part, 1.02));
        assert_eq!(rows_used(&(halves.concat() + &total("Total", &data, 1.02))), 24, "{seed}");

        // A row in the wrong units is for the search for bad rows to find.
        for factor in [10.0, 100.0, 1000.0] {
            assert_eq!(
                rows_used(&(lines(&data) + &line("P24", data[0].map(|it| factor * it)))),
                25,
                "{seed}"
            );
        }
    }
}

#[test]
fn the_largest_of_skewed_rows_is_kept() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let mut lost = 0;
    for count in (0..2_000).map(|trial| 6 + trial % 40) {
        // Zipf's law, which firms and cities follow, with the largest last.
        let mut sizes: Vec<f64> = (0..count).map(|_| 100.0 / rng.random_range(0.0..1.0)).collect();
        sizes.sort_by(f64::total_cmp);
        let rows = sizes.iter().map(|size| [0; 3].map(|_| size * rng.random_range(0.8..1.2)));
        lost += count - rows_used(&lines(&rows.collect::<Vec<_>>()));
    }
    assert_eq!(lost, 0);
}

#[test]
fn ordinary_rows_are_kept() {
    let mut lost = 0;
    for seed in 0..3_000 {
        let count = 4 + seed as usize % 40;
        lost += count - rows_used(&lines(&sample(seed, count, seed as i32 % 3)));
    }
    assert_eq!(lost, 0);
    assert_eq!(rows_used("A,1.25,2.5,5\nB,2.5,5,10\nC,3.75,7.5,15\n"), 3);
    assert_eq!(rows_used("A,1.25,2.5,5\nA,1.25,2.5,5\nB,4.5,5,11\nB,4.5,5,11\n"), 4);
}

#[test]
fn a_centre_point_is_data() {
    let corners = "r1,10.25,-1.5,150\nr2,14.5,1.5,150\nr3,16.25,-1.5,170\nr4,21,1.5,170\n";
    assert_eq!(rows_used(&format!("{corners}centre,15.5,0,160\n")), 5);
    let recipe = design(format!("plot,y,a,b\n{corners}"), "y ~ a + b").unwrap().recipe;
    let data = sample(2, 12, 2);
    let new = format!("plot,y,a,b\n{}{}", lines(&data), line("typical", each_column(&data, mean)));
    let table = read_with(new, &recipe.read_options(&ReadOptions::default(), &[])).unwrap();
    assert_eq!(recipe.apply(table).unwrap().x.nrows(), 13);
}

#[test]
fn a_subtotal_keeps_its_place_in_a_file_to_predict() {
    let data = sample(3, 12, 2);
    let text = format!(
        "plot,y,a,b\n{}{}{}",
        lines(&data[..6]),
        line("Sum", each_column(&data[..6], sum)),
        lines(&data[6..])
    );
    let recipe = design(&text, "y ~ a").unwrap().recipe;
    let new =
        recipe.apply(read_with(&text, &recipe.read_options(&ReadOptions::default(), &[])).unwrap()).unwrap();
    assert!(new.x[(6, 0)].is_nan() && new.x[(7, 0)] == data[6][1]);
}

#[test]
fn footnotes_are_skipped_but_a_short_row_is_not_one() {
    let data = "y,x,z\n1,2,3\n4,5,7\n2,1,1\n";
    for footer in
        ["Source: survey 2019\n", "* provisional,,\n", "\nEnd,,\n", "Rows:,3\n", "a, b, c, d and e\n"]
    {
        assert_eq!(design(format!("{data}{footer}"), "y ~ .").unwrap().lines, [2, 3, 4], "{footer}");
    }
    let spaced = data.replace(',', " ") + "Source: field records\n";
    assert_eq!(design(spaced, "y ~ .").unwrap().lines, [2, 3, 4]);
    assert_refused(design(format!("{data}3,1\n"), "y ~ ."), &["line 5", "2 field"]);
    assert_refused(design(format!("{data}Part two\n3,1,2\n"), "y ~ ."), &["line 5", "1 field"]);
    assert_refused(design("y,x\nabc,2\n1,3\n2,5\n4,4\n", "y ~ x"), &["line 2", "`abc`"]);
}

#[test]
fn skipped_lines_are_never_judged() {
    let text = "y,x\n1,2\nPart two\ny,x\n3,4\n5,6,7\n8,9\n";
    let skipping = |lines: &[usize]| design_with(text, "y ~ x", |it| it.skip_lines = lines.into());
    let design = skipping(&[6, 3, 4]).unwrap();
    assert_eq!((rows(&design.x).concat(), &design.lines), (vec![2.0, 4.0, 9.0], &vec![2, 5, 7]));
    assert_eq!(design.notes[0].to_string(), "Skipped 3 lines (3, 4, 6): left out on request.");
    assert_refused(skipping(&[3, 4]), &["line 6", "3 field"]);
    assert_refused(skipping(&[3, 4, 6, 70]), &["line 70", "end at 7", "--skip-lines"]);
    assert!(crate::read(text).unwrap().design(&Model::AllColumns).is_err());
}
