//! The paper of Oguagbaka, Osuji and Aronu (2019), run again and audited.

mod audit;
mod claims;
mod efficiency;
mod exhibits;
mod means;
mod published;
mod ranking;
mod runs;
mod wider;

use collinear_sim::{Error, Results, Study};

use crate::{Align, Document, Figure, Table, number};
use claims::Claim;
use runs::{CONVERGED, Runs};

const TITLE: &str = "Least squares, PCR and ridge: the 2019 comparison, run again";

/// The paper's own study, and the longer runs that judge its claims.
pub struct Reproduction(Runs);

impl Reproduction {
    /// Runs each study through `run`, which may simply be [`Study::run`]. `seed` and
    /// `replications` replace the study file's.
    pub fn new(
        seed: Option<u64>,
        replications: Option<u64>,
        run: impl FnMut(&Study) -> Result<Results, Error>,
    ) -> Result<Self, Error> {
        Runs::new(seed, replications, run).map(Self)
    }

    /// The main findings, each in one line.
    pub fn headlines(&self) -> [String; 3] {
        audit::headlines(&self.0)
    }

    /// The map of where PCR is more efficient than ridge, which the paper does not have.
    pub fn efficiency_figure(&self) -> Figure {
        self.0.sweep.figure()
    }

    /// The run behind the tables and figures.
    pub fn results(&self) -> &Results {
        &self.0.regenerated
    }

    /// Tables 1 and 2.
    pub fn tables(&self) -> [Table; 2] {
        [exhibits::table1(&self.0.regenerated), exhibits::table2(&self.0.regenerated)]
    }

    /// Figures 1 and 2.
    pub fn figures(&self) -> [Figure; 2] {
        [
            exhibits::figure(1, "Mean R² (%)", &self.0.regenerated, &self.0.r2),
            exhibits::figure(2, "Mean residual standard error", &self.0.regenerated, &self.0.errors),
        ]
    }

    /// The tables and the verdicts, for a terminal.
    pub fn summary(&self) -> Document {
        let mut document = Document::new(TITLE);
        document.paragraph(self.introduction());
        for table in self.tables() {
            document.table(table);
        }
        let verdict = |claim: &Claim| {
            format!("{}: {}. {}", claim.statement, claim.verdict.to_string().to_uppercase(), claim.reason)
        };
        document
            .heading("The paper's claims, in our words")
            .bullets(claims::all(&self.0).iter().map(verdict));
        document.table(ranking::table(&self.0));
        document.heading("The published numbers").bullets(audit::findings(&self.0));
        document
    }

    /// Everything, with the evidence.
    pub fn report(&self) -> Document {
        let (mut document, claims) = (Document::new(TITLE), claims::all(&self.0));
        document.bullets(self.headlines()).paragraph(self.introduction());
        let mut verdicts =
            Table::new("", ["The claim, in our words", "Verdict", "Because"]).align(0..3, Align::Left);
        for claim in &claims {
            let verdict = crate::Cell::from(claim.verdict.to_string()).strong(true);
            verdicts.row([claim.statement.into(), verdict, claim.reason.as_str().into()]);
        }
        document.heading("Verdicts").table(verdicts).figure(self.efficiency_figure());
        document.heading("Assumptions").table(exhibits::assumptions(&self.0.converged));
        document.heading("The tables and figures, regenerated");
        for (table, figure) in self.tables().into_iter().zip(self.figures()) {
            document.table(table).figure(figure);
        }
        audit::add_to(&mut document, &self.0);
        document.heading("The evidence for each verdict");
        for Claim { statement, quotation, verdict, reason, evidence } in claims {
            document
                .subheading(statement)
                .paragraph(format!("The paper's words: “{quotation}”."))
                .verdict(format!("{verdict}. {reason}"));
            for table in evidence {
                document.table(table);
            }
        }
        wider::add_to(&mut document, &self.0);
        document
    }

    fn introduction(&self) -> String {
        format!(
            "Oguagbaka, Osuji and Aronu (2019, Galore International Journal of Applied Sciences & Humanities 3(1), 1–7) \
             compare least squares (LM), principal component regression (PCR) and ridge by simulation. They give no seed, \
             coefficients, noise level or correlation, and do not define their Table 2, so their digits cannot be \
             regenerated. This runs their method as we read it, from seed {}, and every gap reported here rests on that \
             reading. The verdicts come from at least {} replications a cell, and Figure 3 from {}.",
            self.0.regenerated.study.seed(),
            number::count(CONVERGED),
            number::count(self.0.sweep.0.cells[0].replications),
        )
    }
}
