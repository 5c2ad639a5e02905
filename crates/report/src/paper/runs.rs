//! Everything that is simulated or read for the audit.

use collinear_sim::{Error, Length, Quantity, Results, Study};
use toml::Table as Toml;

use super::efficiency::Sweep;
use super::published::{BUNDLED, Published};

const STUDY: &str = include_str!(concat!(env!("PAPER_FOLDER"), "/study.toml"));
const CHECKS: &str = include_str!(concat!(env!("PAPER_FOLDER"), "/checks.toml"));
const SENSITIVITY: &str = include_str!(concat!(env!("PAPER_FOLDER"), "/sensitivity.toml"));

/// The replications of the runs that judge the claims.
pub const CONVERGED: u64 = 100_000;

pub struct Runs {
    /// The paper's own study, at its own length.
    pub regenerated: Results,
    pub converged: Results,
    pub no_signal: Results,
    pub independent: Results,
    pub unfavourable: Results,
    pub wider: [Results; 2],
    pub sweep: Sweep,
    /// Tables 1 and 2.
    pub r2: Published,
    pub errors: Published,
}

impl Runs {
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
        let sensitivity = Study::from_toml(SENSITIVITY)?;
        let Length::Replications(swept) = sensitivity.length() else { unreachable!("{BUNDLED}") };
        let sweep = run(sensitivity, swept)?;
        let mut check = |name: &str| run(variant(name)?, CONVERGED);
        Ok(Self {
            regenerated,
            converged,
            no_signal: check("no_signal")?,
            independent: check("independent")?,
            unfavourable: check("unfavourable")?,
            wider: [check("p10")?, check("p20")?],
            sweep: Sweep(sweep),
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
}

/// The paper's study with the design keys of one of the checks.
fn variant(name: &str) -> Result<Study, Error> {
    let (mut study, mut checks): (Toml, Toml) =
        (STUDY.parse().expect(BUNDLED), CHECKS.parse().expect(BUNDLED));
    let changes: Toml = checks.remove(name).and_then(|changes| changes.try_into().ok()).expect(BUNDLED);
    study["design"].as_table_mut().expect(BUNDLED).extend(changes);
    Ok(Study::from_toml(&study.to_string())?)
}
