//! Seeded random input, checked against independent readers or for the absence of panics.

use collinear_frame::Model;
use rand::{RngExt, SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;

use crate::{design, options, read, read_with, rows};

fn pieces(rng: &mut ChaCha8Rng, from: &[&str], most: usize) -> String {
    (0..rng.random_range(0..=most)).map(|_| *from.choose(rng).unwrap()).collect()
}

fn random_number(rng: &mut ChaCha8Rng) -> String {
    let sign = *["", "-"].choose(rng).unwrap();
    let whole = rng.random::<u64>() >> rng.random_range(30..64);
    let digits = ["0", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "9"];
    match rng.random_range(0..7) {
        0 => format!("{sign}{}", rng.random::<u64>() >> rng.random_range(0..64)),
        1 => format!("{sign}{whole}.{}e{}", pieces(rng, &digits, 9), rng.random_range(-330..290)),
        2 => format!("{sign}{}", rng.random::<f64>()),
        4 => format!("{sign}{}.{}e{:+03}", whole % 10, pieces(rng, &digits, 20), rng.random_range(-30..30)),
        // Close to halfway between two neighbours, where rounding is hardest.
        3 => {
            let halfway = u128::from(rng.random_range(1_u64 << 53..1 << 54) | 1);
            let scaled = ((halfway * 10_u128.pow(18)) >> 53) + rng.random_range(0..2);
            format!("{sign}1.{}", &scaled.to_string()[1..])
        }
        _ => format!("{sign}{}.{}", whole >> rng.random_range(0..34), pieces(rng, &digits, 24)),
    }
}

#[test]
fn numbers_round_as_the_standard_library_does() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let cells: Vec<_> = (0..300_000).map(|_| random_number(&mut rng)).collect();
    let body: String = cells.chunks(5).map(|row| row.join(";") + "\n").collect();
    for mark in [".", ","] {
        let x = design(format!("a;b;c;d;e\n{}", body.replace('.', mark)), "~ .").unwrap().x;
        let values = rows(&x).concat();
        assert_eq!(values.len(), cells.len());
        for (cell, value) in cells.iter().zip(values) {
            assert_eq!(value.to_bits(), cell.parse::<f64>().unwrap().to_bits(), "{cell}");
        }
    }
}

#[test]
fn padding_and_quotes_change_no_number() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    for (separator, width) in [(",", 3), ("\t", 3), (" ", 3), ("", 1)] {
        let cells: Vec<_> = (0..6_000).map(|_| random_number(&mut rng)).collect();
        let mut text = ["a", "b", "c"][..width].join(separator);
        for row in cells.chunks(width) {
            let mut dressed = |cell| {
                let quote = *["", "", "\""].choose(&mut rng).unwrap();
                format!("{}{quote}{cell}{quote}{}", pieces(&mut rng, &[" "], 3), pieces(&mut rng, &[" "], 2))
            };
            text += &format!("\r\n{}", row.iter().map(&mut dressed).collect::<Vec<_>>().join(separator));
        }
        let expected: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
        assert!(rows(&design(text, "~ .").unwrap().x).concat() == expected, "{separator:?}");
    }
}

#[test]
fn a_damaged_number_is_refused_or_read_rightly() {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let padding = "1.5,2.5\n".repeat(15);
    for _ in 0..1_500 {
        let mut cell = random_number(&mut rng);
        cell.insert(
            rng.random_range(1..=cell.len()),
            *['/', ':', 'x', '.', 'é', '_', 'e'].choose(&mut rng).unwrap(),
        );
        let value =
            design(format!("y,x\n{padding}1,{cell}\n{padding}"), "y ~ x").map(|design| design.x[(15, 0)]);
        assert_eq!(value.ok(), cell.parse().ok().filter(|value: &f64| value.is_finite()), "{cell}");
    }
}

#[test]
fn what_the_csv_crate_writes_is_read_back() {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    // Every fiftieth file spans several blocks.
    for round in 0..200 {
        let mut builder = csv::WriterBuilder::new();
        builder.delimiter(*b",;\t|".choose(&mut rng).unwrap());
        builder.quote_style(*[csv::QuoteStyle::Necessary, csv::QuoteStyle::Always].choose(&mut rng).unwrap());
        builder.terminator(*[csv::Terminator::CRLF, csv::Terminator::Any(b'\n')].choose(&mut rng).unwrap());
        let mut writer = builder.from_writer(Vec::new());
        writer.write_record(["y", "g", "x"]).unwrap();
        let awkward = ["\"", ",", ";", "\n", "\r\n", " ", "\t", "|", "é", "1"];
        let labels = ["a", "b"].map(|start| format!("{start}{}z", pieces(&mut rng, &awkward, 6)));
        let count = if round % 50 == 0 { 60_000 } else { 4 };
        for row in 0..count {
            writer.write_record([&row.to_string(), &labels[row % 2], "0.5"]).unwrap();
        }
        let bytes = writer.into_inner().unwrap();
        let design = design(bytes, "~ .").unwrap_or_else(|error| panic!("{labels:?}: {error}"));
        let label: Vec<_> = labels[1].split_whitespace().collect();
        assert_eq!(design.terms, ["y", &format!("g{}", label.join(" ")), "x"]);
        let expected: Vec<_> = (0..count).map(|row| [row as f64, (row % 2) as f64, 0.5]).collect();
        assert_eq!(rows(&design.x), expected);
    }
}

#[test]
fn no_text_causes_a_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(4);
    let bits = [
        ",",
        ",",
        ";",
        "\t",
        " ",
        "\n",
        "\n",
        "\r",
        "\"",
        "1",
        "23",
        ".",
        "-",
        "e",
        "a",
        "NA",
        "#",
        "Total",
        "%",
        "(",
        ")",
        "é",
        "\0",
        "\u{feff}",
        "1,2\n3,4\n",
        "1.25,2.5,3.75,1.25,2.5,3.75,1.25,2.5,3.75",
    ];
    let mut designs = 0;
    for _ in 0..20_000 {
        let header = ["", "y,x\n", "x\n"].choose(&mut rng).unwrap();
        let mut bytes = format!("{header}{}", pieces(&mut rng, &bits, 24)).into_bytes();
        if rng.random_bool(0.1) {
            bytes.insert(rng.random_range(0..=bytes.len()), rng.random());
        }
        let separator = *[None, None, Some(b' '), Some(b',')].choose(&mut rng).unwrap();
        let options = options(|it| it.separator = separator);
        if let Ok(design) = read_with(&bytes, &options).and_then(|table| table.design(&Model::AllColumns)) {
            assert!(design.x.is_all_finite());
            let new = design.recipe.apply(read_with(&bytes, &options).unwrap());
            assert!(new.is_err() || new.unwrap().x.nrows() == design.x.nrows() + design.rows_dropped);
            designs += 1;
        }
    }
    assert!(designs > 500, "only {designs} inputs reached a design");
}

#[test]
fn no_formula_causes_a_panic_and_each_recipe_repeats_its_design() {
    let mut rng = ChaCha8Rng::seed_from_u64(5);
    let data = "y,a,b c,g\n1,2,3,u\n2,5,1,v\n4,3,2,u\n";
    let operands =
        ["a", "`b c`", "g", ".", "0", "1", "2", "(a", "a)", "I(a", "log(-a", "factor(a)", "2.5e1)", "`", "é"];
    let operators = ["+", "+", "-", ":", "*", "^", "/", " ", "~", ")+"];
    let mut designs = 0;
    for _ in 0..10_000 {
        let mut formula = String::from("y ~ ");
        for _ in 0..rng.random_range(0..4) {
            formula.extend([*operands.choose(&mut rng).unwrap(), *operators.choose(&mut rng).unwrap()]);
        }
        formula.push_str(operands.choose(&mut rng).unwrap());
        if let Ok(design) = design(data, &formula) {
            assert_eq!(design.recipe.apply(read(data).unwrap()).unwrap().x, design.x, "{formula}");
            designs += 1;
        }
    }
    assert!(designs > 500, "only {designs} formulas were valid");
}

#[test]
fn no_damage_to_a_workbook_causes_a_panic() {
    let mut rng = ChaCha8Rng::seed_from_u64(6);
    let sound = crate::workbooks::workbook().unwrap();
    let refused = (0..200).filter(|_| {
        let mut bytes = sound.clone();
        bytes[rng.random_range(0..sound.len())] = rng.random();
        read(bytes).is_err()
    });
    assert!(refused.count() > 0);
}

#[test]
fn gaps_lags_and_filling_cause_no_panic_and_the_recipe_repeats_the_design() {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let terms =
        ["a", "g", ".", "lag(a)", "lag(y, 2)", "diff(a):g", "factor(a)", "I(lag(a) > 1)", "t", "factor(s)"];
    let mut designs = 0;
    for _ in 0..2_000 {
        let mut text = String::from("s,t,y,a,g\n");
        for row in 0..rng.random_range(1..16) {
            let [y, a, g] = [["1", "2.5", "7"], ["1", "2", "4"], ["u", "v", "w"]]
                .map(|cells| if rng.random_bool(0.15) { "NA" } else { cells.choose(&mut rng).unwrap() });
            let time = if rng.random_bool(0.1) { String::new() } else { (row / 2).to_string() };
            text += &format!("{},{time},{y},{a},{g}\n", row % 2);
        }
        let chosen: Vec<_> = (0..rng.random_range(1..4)).map(|_| *terms.choose(&mut rng).unwrap()).collect();
        let formula = format!("{} ~ {}", ["y", "diff(y)"].choose(&mut rng).unwrap(), chosen.join(" + "));
        let design = crate::design_with(&text, &formula, |it| {
            (it.time, it.group, it.fill_missing) = (Some("t".into()), Some("s".into()), rng.random());
        });
        let Ok(design) = design else { continue };
        let new = design.recipe.apply(read(&text).unwrap()).unwrap();
        let used = rows(&new.x).into_iter().zip(&new.lines).filter(|(_, line)| design.lines.contains(line));
        assert_eq!(used.map(|(row, _)| row).collect::<Vec<_>>(), rows(&design.x), "{formula}\n{text}");
        designs += 1;
    }
    assert!(designs > 800, "only {designs} inputs reached a design");
}
