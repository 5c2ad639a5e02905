//! The paper of Oguagbaka, Osuji and Aronu (2019), run again and audited.

mod audit;
mod claims;
mod exhibits;
mod published;
mod wider;

use collinear_sim::{CellResults, Error, Length, Mean, Measure, Quantity, Results, Study};
use toml::Table as Toml;

use crate::{Align, Document, Figure, Table, number};
use claims::Claim;
use published::Published;

const STUDY: &str = include_str!(concat!(env!("PAPER_FOLDER"), "/study.toml"));
const CHECKS: &str = include_str!(concat!(env!("PAPER_FOLDER"), "/checks.toml"));
const BUNDLED: &str = "the paper's files are bundled, and tested";

/// The fewest replications behind a verdict.
const CONVERGED: u64 = 100_000;
/// Positions in the study.
const LM: usize = 0;
const PCR: usize = 1;
const RIDGE: usize = 2;
const METHODS: [(usize, &str); 3] = [(LM, "LM"), (PCR, "PCR"), (RIDGE, "RIDGE")];

/// The paper's own study, and the longer runs that judge its claims.
pub struct Reproduction {
    regenerated: Results,
    converged: Results,
    no_signal: Results,
    independent: Results,
    unfavourable: Results,
    wider: [Results; 2],
    r2: Published,
    errors: Published,
}

impl Reproduction {
    /// Runs each study through `run`, which may simply be [`Study::run`]. `seed` and
    /// `replications` replace the study file's.
    pub fn new(
        seed: Option<u64>,
        replications: Option<u64>,
        mut run: impl FnMut(&Study) -> Result<Results, Error>,
    ) -> Result<Self, Error> {
        let paper = Study::from_toml(STUDY)?;
        let (seed, Length::Replications(stated)) = (seed.unwrap_or(paper.seed()), paper.length()) else {
            unreachable!("{BUNDLED}");
        };
        let mut run = |study: Study, count| run(&study.with_seed(seed).with_replications(count)?);
        let regenerated = run(paper.clone(), replications.unwrap_or(stated))?;
        let converged = match replications {
            Some(CONVERGED..) => regenerated.clone(),
            _ => run(paper, CONVERGED)?,
        };
        let mut check = |name: &str| run(variant(name)?, CONVERGED);
        Ok(Self {
            regenerated,
            converged,
            no_signal: check("no_signal")?,
            independent: check("independent")?,
            unfavourable: check("unfavourable")?,
            wider: [check("p10")?, check("p20")?],
            r2: Published::read(
                include_str!(concat!(env!("PAPER_FOLDER"), "/table1.csv")),
                Quantity::R2,
                100.0,
            ),
            errors: Published::read(
                include_str!(concat!(env!("PAPER_FOLDER"), "/table2.csv")),
                Quantity::ResidualSe,
                1.0,
            ),
        })
    }

    /// The run behind the tables and figures.
    pub fn results(&self) -> &Results {
        &self.regenerated
    }

    /// Tables 1 and 2.
    pub fn tables(&self) -> [Table; 2] {
        [exhibits::table1(&self.regenerated), exhibits::table2(&self.regenerated)]
    }

    /// Figures 1 and 2.
    pub fn figures(&self) -> [Figure; 2] {
        [
            exhibits::figure(1, "Mean R² (%)", &self.regenerated, &self.r2),
            exhibits::figure(2, "Mean residual standard error", &self.regenerated, &self.errors),
        ]
    }

    /// The tables and the verdicts, for a terminal.
    pub fn summary(&self) -> Document {
        let mut document = self.opening();
        for table in self.tables() {
            document.table(table);
        }
        let verdict = |claim: &Claim| {
            format!("“{}”: {}. {}", claim.statement, claim.verdict.to_string().to_uppercase(), claim.reason)
        };
        document.heading("The paper's claims").bullets(self.claims().iter().map(verdict));
        document.heading("The published numbers").bullets(self.findings());
        document
    }

    /// Everything, with the evidence.
    pub fn report(&self) -> Document {
        let (mut document, claims) = (self.opening(), self.claims());
        let mut verdicts = Table::new("", ["The paper says", "Verdict", "Because"]).align(0..3, Align::Left);
        for claim in &claims {
            let verdict = crate::Cell::from(claim.verdict.to_string()).strong(true);
            verdicts.row([claim.statement.into(), verdict, claim.reason.as_str().into()]);
        }
        document.heading("Verdicts").table(verdicts);
        document.heading("Assumptions").table(exhibits::assumptions(&self.converged));
        document.heading("The tables and figures, regenerated");
        for (table, figure) in self.tables().into_iter().zip(self.figures()) {
            document.table(table).figure(figure);
        }
        self.audit(&mut document);
        document.heading("The evidence for each verdict");
        for Claim { statement, verdict, reason, evidence } in claims {
            document.subheading(statement).verdict(format!("{verdict}. {reason}"));
            for table in evidence {
                document.table(table);
            }
        }
        self.beyond_five_predictors(&mut document);
        document
    }

    fn opening(&self) -> Document {
        let mut document = Document::new("Least squares, PCR and ridge: the 2019 comparison, run again");
        document.paragraph(format!(
            "Oguagbaka, Osuji and Aronu (2019, Galore International Journal of Applied Sciences & Humanities 3(1), 1–7) \
             compare least squares (LM), principal component regression (PCR) and ridge by simulation. They give no seed, \
             coefficients, noise level or correlation, so their digits cannot be regenerated. This runs their method under \
             stated assumptions, from seed {}. Each verdict is computed from at least {} replications a cell.",
            self.regenerated.study.seed(),
            number::count(CONVERGED),
        ));
        document
    }
}

/// The paper's study with the design keys of one of the checks.
fn variant(name: &str) -> Result<Study, Error> {
    let (mut study, mut checks): (Toml, Toml) =
        (STUDY.parse().expect(BUNDLED), CHECKS.parse().expect(BUNDLED));
    let changes: Toml = checks.remove(name).and_then(|changes| changes.try_into().ok()).expect(BUNDLED);
    study["design"].as_table_mut().expect(BUNDLED).extend(changes);
    Ok(Study::from_toml(&study.to_string())?)
}

/// A method's mean, times `scale`. Where every fit is exact, the residual SE is the paper's 0.
fn mean(cell: &CellResults, method: usize, quantity: Quantity, scale: f64) -> Mean {
    let exact_fit =
        Mean { value: if quantity == Quantity::ResidualSe { 0.0 } else { f64::NAN }, mcse: Some(0.0) };
    scaled(cell.mean(method, Measure::Mean(quantity)).unwrap_or(exact_fit), scale)
}

fn scaled(mean: Mean, scale: f64) -> Mean {
    Mean { value: mean.value * scale, mcse: mean.mcse.map(|mcse| mcse * scale.abs()) }
}

/// The mean of independent means.
fn average(means: impl Iterator<Item = Mean> + Clone) -> Mean {
    let variance: Option<f64> = means.clone().map(|mean| Some(mean.mcse?.powi(2))).sum();
    let total = Mean { value: means.clone().map(|mean| mean.value).sum(), mcse: variance.map(f64::sqrt) };
    scaled(total, (means.count() as f64).recip())
}

/// Whether it is above zero by more than two standard errors.
fn is_positive(mean: Mean) -> bool {
    mean.value > 2.0 * mean.mcse.unwrap_or(f64::INFINITY)
}

/// The methods from the least `value` to the greatest.
fn in_order(value: impl Fn(usize) -> f64) -> String {
    let mut values = METHODS.map(|(method, name)| (value(method), name));
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    values.map(|(value, name)| format!("{name} {value:.3}")).join(" < ")
}

fn is_saturated(cell: &CellResults) -> bool {
    cell.cell.n == cell.cell.p + 1
}

/// The sample sizes that pass `test`, in words.
fn sample_sizes<'a>(
    cells: impl Iterator<Item = &'a CellResults> + Clone,
    test: impl Fn(&CellResults) -> bool,
) -> String {
    let passed: Vec<String> =
        cells.clone().filter(|cell| test(cell)).map(|cell| cell.cell.n.to_string()).collect();
    match passed.len() {
        0 => "no sample size".into(),
        count if count == cells.clone().count() => "every sample size".into(),
        count if count > 2 && cells.clone().skip_while(|cell| !test(cell)).all(&test) => {
            format!("n ≥ {}", passed[0])
        }
        count if count > 2 && cells.clone().take(count).all(&test) => format!("n ≤ {}", passed[count - 1]),
        _ => format!("n = {}", passed.join(", ")),
    }
}
