//! Nested cross-validation of the methods on one data set, and a recommendation.

use crate::{Error, Method, Regression};

const COMPARED: [Method; 5] = [Method::Ols, Method::Ridge, Method::Pcr, Method::Pls, Method::Baseline];

/// How one method did on the held-out rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Score {
    /// The root of the squared errors pooled over all held-out rows.
    pub rmse: f64,
    /// Its standard error, from the spread between rows.
    pub std_error: f64,
    /// `rmse` less the best method's.
    pub excess: f64,
    /// The standard error of `excess`, from paired rows.
    pub excess_std_error: f64,
    /// Whether `excess` is within two standard errors, or within 1% of the best error.
    pub tied_with_best: bool,
    /// How far the standardised slopes move between training sets, relative to their size;
    /// `None` if they are all zero.
    pub instability: Option<f64>,
    /// How many slopes take both signs across training sets.
    pub sign_changes: usize,
}

/// A method with its score, or the reason that it could not be fitted to every training set.
#[derive(Clone, Debug, PartialEq)]
pub struct Contender {
    /// The method.
    pub method: Method,
    /// How it did.
    pub score: Result<Score, Error>,
}

/// What a comparison concludes.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// No method is reliably better than the intercept alone.
    NothingPredicts,
    /// Least squares is tied with the best method, and within 5% of it.
    OlsIsFine,
    /// These methods cannot be told apart; the first has the lowest error.
    Tied(Vec<Method>),
    /// One method is better than all the others.
    Winner(Method),
}

/// The result of [`Regression::compare`].
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// Least squares, ridge, PCR, PLS and the baseline.
    pub contenders: Vec<Contender>,
    /// The conclusion.
    pub verdict: Verdict,
    /// The number of folds.
    pub folds: usize,
    /// How often the rows were dealt into folds.
    pub repeats: usize,
}

impl Comparison {
    /// The method to use.
    pub fn recommended(&self) -> Method {
        match &self.verdict {
            Verdict::NothingPredicts => Method::Baseline,
            Verdict::OlsIsFine => Method::Ols,
            Verdict::Tied(methods) => methods[0],
            Verdict::Winner(method) => *method,
        }
    }
}

/// One method's results over all training sets.
struct Record {
    /// Each row's squared error, averaged over repeats, in units of the response's variance.
    losses: Vec<f64>,
    /// Each training set's standardised slopes.
    slopes: Vec<Vec<f64>>,
}

impl Regression<'_> {
    /// Runs every [`Method`] on the same folds, dealt `repeats` times, with all tuning inside
    /// each training set. `progress(done, total)` counts training sets.
    ///
    /// ```
    /// use collinear_core::{Method, Regression};
    ///
    /// let x: Vec<[f64; 2]> = (0..40).map(f64::from).map(|i| [i.sin(), (i * i).cos()]).collect();
    /// let y: Vec<f64> = x.iter().zip(0..).map(|(x, i)| x[0] - x[1] + f64::from(i % 3) / 10.0).collect();
    /// let comparison = Regression::from_rows(&x, &y).compare(5, &|_, _| ())?;
    /// assert_eq!(comparison.recommended(), Method::Ols);
    /// # Ok::<(), collinear_core::Error>(())
    /// ```
    pub fn compare(
        &self,
        repeats: usize,
        progress: &(dyn Fn(usize, usize) + Sync),
    ) -> Result<Comparison, Error> {
        let z = self.standardized()?;
        if z.rows() < 6 {
            return Err(Error::TooFewRows { rows: z.rows(), needed: 6 });
        } else if !(1..=1000).contains(&repeats) {
            return Err(Error::Parameter {
                name: "repeats",
                value: repeats as f64,
                allowed: "from 1 to 1000",
            });
        }
        let (deals, spreads) = (self.deal(repeats)?, self.standard_deviations()?);
        let folds = deals[0].count;
        let unit = if z.tss() > 0.0 { (z.tss() / z.rows() as f64).sqrt() } else { 1.0 };
        let done = std::sync::atomic::AtomicUsize::new(1);
        let mut records = COMPARED.map(|_| Ok(Record { losses: vec![0.0; z.rows()], slopes: Vec::new() }));
        for deal in &deals {
            let results = self.map_folds(folds, |fold| {
                let [training, held_out] = self.split(deal, fold);
                let regression = self.on(&training);
                let outcomes = COMPARED.map(|method| {
                    let fit = regression.fit(&method.estimator())?;
                    let predictions = fit.predict(held_out.x.as_ref())?;
                    Ok::<_, Error>((
                        predictions,
                        fit.slopes().iter().zip(&spreads).map(|(b, sd)| b * sd / unit).collect(),
                    ))
                });
                progress(done.fetch_add(1, std::sync::atomic::Ordering::Relaxed), folds * repeats);
                (held_out.rows, outcomes)
            });
            for (rows, outcomes) in results {
                for (record, outcome) in records.iter_mut().zip(outcomes) {
                    match (record.as_mut(), outcome) {
                        (Ok(record), Ok((predictions, slopes))) => {
                            for (&row, prediction) in rows.iter().zip(predictions) {
                                record.losses[row] +=
                                    ((self.y[row] - prediction) / unit).powi(2) / repeats as f64;
                            }
                            record.slopes.push(slopes);
                        }
                        (Ok(_), Err(error)) => *record = Err(error),
                        (Err(_), _) => {}
                    }
                }
            }
        }

        let baseline = records[4].as_ref().map_err(Clone::clone)?;
        let best = records.iter().flatten().min_by(|a, b| a.rmse().total_cmp(&b.rmse())).unwrap_or(baseline);
        let contender = |method: Method| Contender {
            method,
            score: records[COMPARED.iter().position(|&it| it == method).unwrap_or(4)]
                .as_ref()
                .map(|record| record.score(best, unit))
                .map_err(Clone::clone),
        };
        let contenders = Vec::from(COMPARED.map(contender));
        Ok(Comparison { verdict: judge(&contenders, baseline, best), contenders, folds, repeats })
    }
}

fn judge(contenders: &[Contender], baseline: &Record, best: &Record) -> Verdict {
    // One-sided at 5%. Cross-validation already charges the other methods for their freedom.
    let (gain, std_error) = mean_and_error(baseline.losses.iter().zip(&best.losses).map(|(a, b)| a - b));
    if gain <= 1.645 * std_error && best.rmse() >= 0.5 * baseline.rmse() {
        return Verdict::NothingPredicts;
    }
    let scores =
        contenders.iter().filter_map(|contender| Some((contender.method, contender.score.as_ref().ok()?)));
    let mut tied: Vec<_> =
        scores.filter(|(method, score)| score.tied_with_best && *method != Method::Baseline).collect();
    tied.sort_by(|a, b| a.1.rmse.total_cmp(&b.1.rmse));
    match tied[..] {
        _ if tied
            .iter()
            .any(|(method, score)| *method == Method::Ols && score.excess <= 0.05 * score.rmse) =>
        {
            Verdict::OlsIsFine
        }
        [(method, _)] => Verdict::Winner(method),
        _ => Verdict::Tied(tied.into_iter().map(|(method, _)| method).collect()),
    }
}

impl Record {
    /// Errors at the level of rounding count as zero, so that exact fits tie.
    fn rmse(&self) -> f64 {
        let rmse = mean_and_error(self.losses.iter().copied()).0.sqrt();
        if rmse < 1e-12 { 0.0 } else { rmse }
    }

    fn score(&self, best: &Self, unit: f64) -> Score {
        // By the delta method, a row moves an RMSE by its loss over twice that RMSE.
        let influence = |record: &Self| if record.rmse() > 0.0 { 0.5 / record.rmse() } else { 0.0 };
        let (own, other) = (influence(self), influence(best));
        let excess = self.rmse() - best.rmse();
        let (_, excess_std_error) =
            mean_and_error(self.losses.iter().zip(&best.losses).map(|(a, b)| a * own - b * other));
        let (mut spread, mut size, mut sign_changes) = (0.0, 0.0, 0);
        for j in 0..self.slopes[0].len() {
            let slopes = self.slopes.iter().map(|slopes| slopes[j]);
            let (mean, std_error) = mean_and_error(slopes.clone());
            spread += std_error.powi(2) * self.slopes.len() as f64;
            size += mean * mean;
            sign_changes += usize::from(slopes.clone().any(|b| b > 0.0) && slopes.clone().any(|b| b < 0.0));
        }
        Score {
            rmse: unit * self.rmse(),
            std_error: unit * own * mean_and_error(self.losses.iter().copied()).1,
            excess: unit * excess,
            excess_std_error: unit * excess_std_error,
            tied_with_best: excess <= (2.0 * excess_std_error).max(0.01 * best.rmse()),
            instability: (size > 0.0).then(|| (spread / size).sqrt()),
            sign_changes,
        }
    }
}

fn mean_and_error(values: impl ExactSizeIterator<Item = f64> + Clone) -> (f64, f64) {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / (count * (count - 1.0))).sqrt())
}
