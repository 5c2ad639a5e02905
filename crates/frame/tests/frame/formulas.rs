//! Formulas, against R.

use crate::{assert_refused, design, rows};

const DATA: &str = "\
y,a,b,f,g,k
1.5,1,2.5,lo,U,10
2.5,2,1,hi,v,2
4,3,4,mid,U,2
3,5,0.5,lo,v,10
7,4,3,hi,U,1
6,6,8,mid,v,1
";

/// Each line has a formula and, from `model.matrix(formula, DATA)` in R, whether there is an
/// intercept, the other columns' names, and their sums with the rows weighted by 1, 3, 9, ….
const FROM_R: &str = include_str!("model_matrix.txt");

#[test]
fn matrices_match_r() {
    for case in FROM_R.lines() {
        let [formula, intercept, names, sums] = case.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("malformed case: {case}");
        };
        let design = design(DATA, formula).unwrap();
        assert_eq!(design.terms.join(", "), names, "{formula}");
        assert_eq!(design.intercept, intercept == "TRUE", "{formula}");
        for (column, expected) in design.x.col_iter().zip(sums.split(' ')) {
            let sum = column.iter().rev().fold(0.0, |sum, value| 3.0 * sum + value);
            let expected: f64 = expected.parse().unwrap();
            assert!((sum / expected - 1.0).abs() < 1e-11, "{formula}: {sum} for {expected}");
        }
        let again = design.recipe.apply(crate::read(DATA).unwrap()).unwrap();
        assert_eq!(again.x, design.x, "{formula}");
    }
}

#[test]
fn responses() {
    let logged = design(DATA, "log2(k) ~ a + k").unwrap();
    assert_eq!(logged.response.unwrap(), "log2(k)");
    assert_eq!(logged.y.unwrap()[1..3], [1.0, 1.0]);
    let one_sided = design(DATA, "~ a").unwrap();
    assert_eq!((one_sided.y, one_sided.response), (None, None));
}

#[test]
fn backticks_admit_any_name() {
    let design = design("CO(GT),a b,x`y\n1,2,3\n4,5,7\n", r"`CO(GT)` ~ `a b` + I(`a b` * `x\`y`)").unwrap();
    assert_eq!(design.response.unwrap(), "CO(GT)");
    assert_eq!(design.terms, ["a b", r"I(`a b` * `x\`y`)"]);
    let new = design.recipe.apply(crate::read("x`y,a b\n2,3\n").unwrap()).unwrap();
    assert_eq!(rows(&new.x), [[3.0, 6.0]]);
}

#[test]
fn mistakes_name_their_remedy() {
    for (formula, phrase) in [
        ("y = a", "expected ~"),
        ("y ~ a +", "character 8 (its end)"),
        ("y ~ a b", "backticks"),
        ("y ~ a^2", "I(a^2)"),
        ("y ~ (a + b", "closing bracket"),
        ("y ~ poly(a, 2)", "poly() is not available"),
        ("y ~ y + a", "also a predictor"),
        ("y ~ 1", "no predictors"),
        ("y ~ log(f)", "`lo`"),
        ("y ~ log(k - 1)", "line 6, column `log(k - 1)`"),
        ("y ~ I(a * 1e200):I(b * 1e200)", "line 2"),
    ] {
        assert_refused(design(DATA, formula), &[phrase]);
    }
}

#[test]
fn names_are_those_of_r() {
    let design = design(DATA, "y ~ as.factor(k) + I(a>2 & b<4) + log(b,2) + log(a, base = 3)").unwrap();
    let names = ["as.factor(k)2", "as.factor(k)10", "I(a > 2 & b < 4)TRUE", "log(b, 2)", "log(a, base = 3)"];
    assert_eq!(design.terms, names);
    assert_eq!(rows(&design.x)[2][..], [1.0, 0.0, 0.0, 2.0, 1.0]);
    assert_eq!(rows(&design.x)[3][..4], [0.0, 1.0, 1.0, -1.0]);
    assert_eq!(design.recipe.apply(crate::read(DATA).unwrap()).unwrap().x, design.x);
    assert_eq!(crate::design(DATA, "y ~ 0 + I(a > 2)").unwrap().terms, ["I(a > 2)FALSE", "I(a > 2)TRUE"]);
    assert_refused(crate::design(DATA, "y ~ I(f == 'lo')"), &["a column of text gives its categories"]);
}

#[test]
fn a_range_takes_the_columns_between_its_ends() {
    let text = "900,902,fat,904,a b,z\n1,2,3,4,5,6\n2,1,5,3,7,1\n";
    let terms = |formula| design(text, formula).map(|design| design.terms);
    assert_eq!(terms("fat ~ columns(902:`a b`)").unwrap(), ["902", "904", "a b"]);
    assert_eq!(terms("fat ~ . - columns(904:900)").unwrap(), ["a b", "z"]);
    assert_eq!(terms("fat ~ z:columns(900:902)").unwrap(), ["z:900", "z:902"]);
    assert_refused(terms("fat ~ columns(900:906)"), &["no column `906`"]);
}

#[test]
fn products_are_right_to_the_end_of_a_long_table() {
    let text: String =
        (0..300_000).map(|row| format!("{row},{},{}\n", row % 7, ["a", "b", "c"][row % 3])).collect();
    let x = design(format!("u,v,g\n{text}"), "~ g + g:u + u:v").unwrap().x;
    for row in (0..300_000).step_by(997) {
        let (u, v, is) = (row as f64, (row % 7) as f64, |level| f64::from(row % 3 == level));
        assert!(x.row(row).iter().eq(&[is(1), is(2), is(0) * u, is(1) * u, is(2) * u, u * v]), "{row}");
    }
    assert_refused(design(format!("u,v,g\n{text}1e200,1e200,a\n"), "~ u:v"), &["line 300002, column `u:v`"]);
}
