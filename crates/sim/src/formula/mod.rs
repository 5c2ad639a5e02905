//! Rules and filters typed into a study file.

mod compile;
mod evaluate;
mod program;
mod step;

pub(crate) use evaluate::{Inputs, Stack};
pub(crate) use program::{Formula, slopes};
pub(crate) use step::Role;

#[cfg(test)]
mod tests {
    use collinear_core::spectral::{Pack, Real, Spectrum};
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    /// n = 12, λ = (4, 1, ¼), α = (1, −3, 8), s² = 2, k = 5, d = ½, and a rule gives 1.
    fn value(text: &str) -> Result<Vec<f64>, String> {
        let mut spectrum = Spectrum::new(12, true, 3, 3);
        spectrum.set(
            &[2.0, 1.0, 0.5].map(Pack::splat),
            &[2.0, -3.0, 4.0].map(Pack::splat),
            Pack::splat(16.0),
        );
        let formula = Formula::parse(text, Role::ANY)?;
        let inputs =
            Inputs { k: Pack::splat(5.0), d: Pack::splat(0.5), ..Inputs::of(&spectrum, 3, &[Pack::ONE]) };
        Ok(formula.evaluate(&inputs, &mut Stack::default()).iter().map(|v| v.0[7]).collect())
    }

    #[test]
    fn formulas_mean_what_they_do_in_r() {
        let cases: [(&str, &[f64]); 22] = [
            ("m = alpha^2; top <- max(m); m / top + top * d", &[32.0 + 1.0 / 64.0, 32.0 + 9.0 / 64.0, 33.0]),
            ("quantile(alpha, 0.25) + quantile(lambda, 1) + quantile(lambda, 0.9)", &[6.4]),
            ("hkb = 2 * hkb; hkb + rank", &[5.0]),
            ("lambda[rank - 1] + (alpha * 2)[2]", &[-5.0]),
            ("(alpha == 1 | !lambda >= 1) + 7 %% 4", &[4.0, 3.0, 4.0]),
            ("lambda[1] + alpha[ 2 ] * alpha[p]", &[-20.0]),
            ("lambda > 2 - 1", &[1.0, 0.0, 0.0]),
            ("(alpha <= 1) + 2 * (alpha >= 1) + 4 * (alpha < 1)", &[3.0, 5.0, 2.0]),
            ("n - p - 1", &[8.0]),
            ("-2^2 + 2^-1 + 2^3^2", &[508.5]),
            ("12 / 3 / 2 * (1 + 1e-1)", &[2.2]),
            ("p * sigma2 / sum(alpha^2)", &[6.0 / 74.0]),
            ("lambda / (lambda + k)", &[4.0 / 9.0, 1.0 / 6.0, 1.0 / 21.0]),
            ("1 - lambda", &[-3.0, 0.0, 0.75]),
            ("mean(alpha) + median(alpha) + geomean(lambda)", &[4.0]),
            ("max(0, alpha) - min(alpha, lambda)", &[11.0]),
            ("pmax(0, alpha) + pmin(lambda, 2)", &[3.0, 1.0, 8.25]),
            ("sqrt(lambda) * abs(alpha)", &[2.0, 3.0, 4.0]),
            ("exp(log(lambda) * 2) - lambda ^ 2.0", &[0.0, 0.0, 0.0]),
            ("lambda^(1/2) + lambda**-2", &[2.0625, 2.0, 16.5]),
            ("prod(lambda * 2) ^ (1 / p)", &[2.0]),
            ("+alpha^0", &[1.0, 1.0, 1.0]),
        ];
        for (text, expected) in cases {
            let found = value(text).unwrap();
            assert_eq!(found.len(), expected.len(), "{text}");
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-13), "{text} gave {found:?}");
        }
    }

    #[test]
    fn an_undefined_term_is_never_hidden() {
        for text in [
            "alpha[4]",
            "quantile(alpha, 2)",
            "quantile(log(alpha), 0)",
            "sum(log(alpha) > 0)",
            "max(0, log(alpha))",
            "min(sqrt(alpha))",
            "median(log(alpha))",
            "sum(pmax(0, log(alpha)))",
        ] {
            assert!(value(text).unwrap()[0].is_nan(), "{text}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        let cases = [
            ("sum(lamda)", "did you mean `lambda`"),
            ("sigma^2", "write `sigma2`"),
            ("alpha[0]", "from 1"),
            ("sqr(n)", "did you mean `sqrt`"),
            ("(n + 1", "`)`"),
            ("m = 2", "needs a last"),
            ("n = 2; n", "another name"),
            ("quantile(alpha)", "two arguments"),
            ("n p", "character 3"),
            ("", "ends"),
            ("sum(alpha, n)", "one argument"),
            ("alpha^2", "sum, mean"),
            ("k + 1", "unknown name `k`"),
            (&"(".repeat(100), "nested"),
            (&"-".repeat(100), "nested"),
        ];
        for (text, expected) in cases {
            let message = Formula::parse(text, Role::Parameter { has_k: false, has_d: false }).unwrap_err();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }

    #[test]
    fn random_text_is_refused_or_evaluates() {
        let pieces = [
            "n", "alpha", "lambda", "2", "0.5", "1e999", "+", "<", "[1]", "-", "^", "/", "(", ")", ",",
            "max(", "sum(", "é", " ",
        ];
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let text =
            |_| (0..rng.random_range(1..9)).map(|_| *pieces.choose(&mut rng).unwrap()).collect::<String>();
        let lengths: Vec<usize> =
            (0..30_000).map(text).filter_map(|text| value(&text).ok()).map(|v| v.len()).collect();
        assert!(lengths.len() > 1000 && lengths.iter().all(|length| [1, 3].contains(length)));
    }
}
