use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::*;

const VALID: &str = r#"seed = 1
replications = 20
measures = ["r2", "coef_mse", "bias2", "median_k", "coverage", "efficiency"]

[design]
n = [10, 20]
p = 5
structure = "equicorrelated"
correlation = 0.9
beta = "equal"
errors = "normal"
predictors = "random"
sigma = 1

[[estimator]]
name = "A"
method = "ridge"
k = "hkb"

[[estimator]]
method = "pcr"
components = 2
"#;

#[test]
fn each_mistake_is_shown_on_its_line_with_a_remedy() {
    let cases = [
        ("correlation =", "corelation =", 9, "did you mean `correlation`?"),
        ("seed", "sede", 1, "did you mean `seed`?"),
        ("sigma = 1", "seed = 1", 13, "belongs at the top"),
        ("= 20", "= 0", 2, "from 1 to"),
        ("= 20", "= 20\nprecision = 0.1", 3, "not both"),
        ("\"r2\"", "\"r_2\"", 3, "did you mean `r2`?"),
        ("[10, 20]", "[10, 1]", 6, "from 2 to"),
        ("[10, 20]", "[10, 10]", 6, "same level twice"),
        ("[10, 20]", "[]", 6, "at least one"),
        ("[10, 20]", "[10, 20", 7, "not valid TOML"),
        ("p = 5", "p = 1000000", 7, "from 1 to 10000"),
        ("p = 5", "", 5, "needs `p`"),
        ("0.9", "1.0", 9, "below 1"),
        ("0.9", "nan", 9, "below 1"),
        ("0.9", "-0.25", 9, "above −1/4"),
        ("correlation =", "rho =", 9, "use `correlation`"),
        ("\"equicorrelated\"", "\"AR(1)\"", 8, "did you mean `ar1`?"),
        ("\"equicorrelated\"", "{ condition_number = 9 }", 9, "remove `correlation`"),
        (
            "\"equicorrelated\"",
            "{ matrix = [[1, 0.9, 0], [0.9, 1, 0.9], [0, 0.9, 1]] }",
            8,
            "not positive definite",
        ),
        ("\"equicorrelated\"", "{ matrix = [[1, 0.9], [0.8, 1]] }", 8, "symmetric"),
        ("\"equal\"", "{ values = [1, 2] }", 10, "2 values, but p = 5"),
        ("\"equal\"", "\"fitted\"", 10, "name the response"),
        ("\"normal\"", "{ t = 2 }", 11, "above 2"),
        ("\"normal\"", "\"t\"", 11, "{ t = 5 }"),
        ("sigma = 1", "sigma = 0", 13, "from 1e-20"),
        ("\"hkb\"", "\"hbk\"", 18, "did you mean"),
        ("\"hkb\"", "-1", 18, "zero or more"),
        ("\"hkb\"", "{ formula = \"sigma2 / alpha^2\" }", 18, "reduce it to one"),
        ("sigma = 1", "matrices = 5", 13, "predictors = \"fixed\""),
        ("sigma = 1", "outliers = { y = 0.01 }", 13, "rounds to no row"),
        ("sigma = 1", "outliers = { shift = 5 }", 13, "a share of rows"),
        ("seed = 1", "scale = \"raw\"", 1, "unit_length, none"),
        ("seed = 1", "intercept = \"no\"", 1, "true or false"),
        ("\"equal\"", "{ sparse = 6 }", 10, "lower `sparse`"),
        ("\"equal\"", "{ formula = \"1 / (j - 3)\" }", 10, "j = 3"),
        ("\"equal\"", "{ formula = \"lambda\" }", 10, "n, p, j"),
        ("\"hkb\"", "[0.1, 0.1]", 15, "two estimators are named `A k=0.1`"),
        ("\"hkb\"", "{ formula = \"d\" }", 18, "unknown name `d`"),
        ("components = 2", "loss = \"hubert\"", 22, "did you mean `huber`"),
        ("\"pcr\"\ncomponents = 2", "\"elastic_net\"\npenalty = 2", 22, "add l1_ratio"),
        ("components = 2", "k = 2", 22, "tuned by `components`"),
        ("components = 2", "components = 6", 22, "at most min(p, n − 1) = 5"),
        ("components = 2", "name = \"A\"", 20, "two estimators are named `A`"),
    ];
    for (from, to, line, remedy) in cases {
        let error = Study::from_toml(&VALID.replacen(from, to, 1)).unwrap_err();
        assert!(error.message.contains(remedy) && error.line.as_ref().unwrap().0 == line, "{to}: {error}");
    }
}

#[test]
fn an_absurd_study_is_refused_before_it_is_expanded() {
    let levels = |count: usize| format!("{:?}", (2..count + 2).collect::<Vec<_>>());
    let design = format!("n = {0}\np = {0}\nsigma = {0}\ncorrelation = 0.5", levels(1000));
    let error = Study::from_toml(&text("replications = 1", &design, r#"{ method = "ols" }"#)).unwrap_err();
    assert!(error.message.contains("1000000000 cells"), "{error}");
    let rows = text(
        "replications = 1",
        "n = 5000000\np = 50\ncorrelation = 0.5",
        r#"{ method = "ridge", k = "loo" }"#,
    );
    assert!(Study::from_toml(&rows).unwrap_err().message.contains("need every row"));
}

#[test]
fn a_study_with_odd_values_is_refused_or_explains_each_gap() {
    let values = [
        "0",
        "1",
        "2",
        "3",
        "-1",
        "0.5",
        "1e-20",
        "1e20",
        "0.999999999999",
        "[2, 3]",
        "true",
        "\"\"",
        "\"zero\"",
        "\"trailing\"",
        "\"leading\"",
        "\"fixed\"",
        "\"ar1\"",
        "\"standard_shared\"",
        "\"loo\"",
        "\"oracle\"",
        "\"cv_1se\"",
        "\"pls\"",
        "\"kibria_lukman\"",
        "\"thisted\"",
        "\"heteroscedastic\"",
        "\"cauchy\"",
        "\"random\"",
        "\"validation\"",
        "\"cv\"",
        "{ ar1 = 0.999 }",
        "{ sparse = 1 }",
        "{ t = 2.001 }",
        "{ skewed = 10 }",
        "{ block_size = 2 }",
        "{ variance = 1 }",
        "{ formula = \"1 / 0\" }",
        "{ formula = \"log(min(alpha))\" }",
    ];
    let (mut rng, mut text, mut ran) = (ChaCha8Rng::seed_from_u64(1), VALID.to_owned(), 0);
    for _ in 0..6000 {
        let mut lines: Vec<String> = text.lines().map(String::from).collect();
        let line = &mut lines[rng.random_range(3..22)];
        let Some((key, _)) = line.split_once('=') else { continue };
        *line = format!("{key}= {}", values.choose(&mut rng).unwrap());
        let Ok(study) = Study::from_toml(&lines.join("\n")) else { continue };
        (text, ran) = (lines.join("\n"), ran + 1);
        for estimate in study.run().unwrap().cells.iter().flat_map(|cell| &cell.estimates) {
            let finite = |mean: Mean| mean.value.is_finite() && mean.mcse.is_none_or(f64::is_finite);
            assert!(estimate.mean.map_or(estimate.note.is_some(), finite), "{estimate:?} from\n{text}");
        }
    }
    assert!(ran > 500);
}

#[test]
fn every_kind_of_estimator_survives_the_smallest_designs() {
    let design =
        "n = [2, 3, 5]\np = [1, 4]\ncorrelation = [0, 0.999999999999]\npredictors = ['random', 'fixed']
        errors = ['normal', 'cauchy']\nbeta = ['zero', 'random']\noutliers = ['none', { x = 0.4, y = 0.4 }]";
    let estimators = "{ method = 'lasso', penalty = [0, 'cv', 'validation'] }, { method = 'elastic_net' },
        { method = 'best_subset', size = [0, 2, 'cv', 'aic'] }, { method = 'pls', components = ['loo', 'oracle'] },
        { method = 'ridge', k = ['cv', 'validation'], loss = ['squared', 'huber'] }, { method = 'liu', d = 'oracle' },
        { method = 'filter', filter = '(lambda - k * d) / (lambda + k)', k = 'hkb', d = 'gcv' }";
    for preparation in ["", "scale = 'none'\nintercept = false"] {
        let top = format!(
            "replications = 3\nmeasures = ['r2', 'residual_se', 'bias2', 'model_error', 'median_penalty']\n{preparation}"
        );
        let mut run = collinear_sim::Run::new(study(&top, design, estimators), collinear_sim::Shard::WHOLE);
        run.finish().unwrap();
        for cell in collinear_sim::Run::from_json(run.to_json()).unwrap().results().unwrap().cells {
            for estimate in cell.estimates {
                assert!(
                    estimate.mean.map_or(estimate.note.is_some(), |mean| mean.value.is_finite()),
                    "{estimate:?} in {:?}",
                    cell.cell
                );
            }
        }
    }
}
