//! An F test for each term of a least-squares fit.

use collinear_core::Inference;
use serde_json::{Value, json};

use crate::analysis::subject::Subject;
use crate::analysis::words::starred;
use crate::{Cell, Table};

/// `None` if every term has one column, whose t test says the same.
pub fn term_tests(subject: &Subject, inference: &Inference) -> Option<Table> {
    let tests = || subject.model_terms.iter().zip(&inference.term_tests);
    tests().find(|(term, _)| term.columns.len() > 1)?;
    let mut table = Table::new("Terms", ["", "DF", "F value", "Pr(>F)"]);
    for (term, test) in tests() {
        let name = Cell::from(term.name.as_str());
        match test {
            Ok(test) => {
                let p = starred(test.p_value);
                table.row([name, Cell::fixed(test.df.0 as f64, 0), Cell::number(test.statistic, 4), p])
            }
            Err(reason) => table
                .row([name, Cell::default(), "undefined".into()])
                .note(format!("{}: {reason}.", term.name)),
        };
    }
    table.note("Each tests that all of a term's coefficients are zero, given every other term.");
    Some(table)
}

pub fn term_tests_json(subject: &Subject, inference: &Inference) -> Value {
    let tests = subject.model_terms.iter().zip(&inference.term_tests).map(|(term, test)| {
        let test = test.ok();
        json!({
            "term": term.name, "statistic": test.map(|it| it.statistic), "df": test.map(|it| it.df),
            "p_value": test.map(|it| it.p_value),
        })
    });
    tests.collect()
}
