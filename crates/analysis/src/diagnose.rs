//! The verb `diagnose`.

use std::sync::Arc;

use collinear_core::{Diagnostics, Fault, Severity};
use collinear_report::analysis::{Centring, Diagnosis, View, Viewed};

use crate::centring::centring;
use crate::error::Error;
use crate::prepared::Prepared;
use crate::terms;

/// Bad rows decide a diagnosis if they change its severity, and the largest VIF by this factor.
const DECISIVE_RATIO: f64 = 1.5;

/// A diagnosis of collinearity.
pub struct Diagnosed {
    data: Arc<Prepared>,
    all_rows: Diagnostics,
    without_outliers: Option<Diagnostics>,
    centring: Option<Centring>,
}

impl Diagnosed {
    pub(crate) fn new(data: Arc<Prepared>) -> Result<Self, Error> {
        let diagnose = |data: &Prepared| data.regression().diagnostics_by(&terms::judged(&data.design));
        let all_rows = diagnose(&data).map_err(|error| data.explain(error))?;
        let without_outliers = data.without_outliers().and_then(|without| diagnose(without).ok());
        let diagnosed = Self { data, all_rows, without_outliers, centring: None };
        let rows = diagnosed.decisive().and(diagnosed.data.without_outliers()).unwrap_or(&diagnosed.data);
        let centring =
            centring(&rows.design, &rows.x, rows.weights.as_deref(), &diagnosed.diagnostics().terms);
        Ok(Self { centring, ..diagnosed })
    }

    /// The numbers behind it. They lack the bad rows if those would change the verdict.
    pub fn diagnostics(&self) -> &Diagnostics {
        self.decisive().unwrap_or(&self.all_rows)
    }

    /// The diagnostics without the bad rows, if their verdict is another.
    fn decisive(&self) -> Option<&Diagnostics> {
        let (with, without) = (&self.all_rows, self.without_outliers.as_ref()?);
        let ratio = (with.largest_vif() / without.largest_vif()).ln().abs();
        // Taking rows out can itself make data wide, or empty a category's reference level.
        let is_level = |column| {
            self.data.design.model_terms.iter().any(|it| it.is_categorical && it.columns.contains(column))
        };
        let lost_level = without.rank < with.rank
            && without.dependencies.iter().any(|it| it.unexplained == 0.0 && is_level(&it.column));
        // Codes for missing values are no data, so they decide whenever they move the VIFs.
        let has_codes = self.data.outliers.iter().any(|outlier| outlier.fault == Fault::MissingCode);
        let is_other = (has_codes || with.severity != without.severity)
            && without.severity != Severity::Wide
            && !lost_level;
        ((is_other && ratio > DECISIVE_RATIO.ln()) || with.is_spectral != without.is_spectral)
            .then_some(without)
    }
}

impl Viewed for Diagnosed {
    fn with_view<R>(&self, show: impl FnOnce(&dyn View) -> R) -> R {
        let subject = self.data.subject(self.data.structure.sentence(None));
        let view = Diagnosis::of(&subject, self.diagnostics()).centring(self.centring.as_ref());
        show(&match &self.without_outliers {
            Some(_) if self.decisive().is_some() => view.in_place_of(&self.all_rows),
            Some(without) => view.beside(without),
            None => view,
        })
    }
}
