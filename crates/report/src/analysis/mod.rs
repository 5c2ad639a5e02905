//! What an analyst reads: a diagnosis, a fit's summary and a comparison of methods.
//!
//! ```
//! use collinear_core::{Estimator, Regression, faer::mat};
//! use collinear_report::analysis::{Figures, FitSummary, Subject, View};
//! use collinear_report::Markup;
//!
//! let x = mat![[1.0, 2.0], [2.0, 1.0], [3.0, 4.0], [4.0, 3.0], [5.0, 7.0], [6.0, 5.0]];
//! let y = [3.0, 5.0, 4.0, 9.0, 8.0, 12.0];
//! let terms = ["dose".to_owned(), "age".to_owned()];
//! let subject = Subject::new("trial.csv", x.as_ref(), &terms).response("gain", &y);
//!
//! let regression = Regression::new(x.as_ref(), &y);
//! let fit = regression.fit(&Estimator::Ols)?;
//! let summary = FitSummary::new(&subject, &regression, &fit, 0.95)?;
//! assert!(summary.document(Figures::Omit)?.render(Markup::Text).contains("Pr(>|t|)"));
//! # Ok::<(), collinear_core::Error>(())
//! ```

mod bad_rows;
mod centring;
mod charts;
mod comparison;
mod counterpart;
mod diagnosis;
mod fit;
mod largest;
mod method;
mod review;
mod rules;
mod score;
mod subject;
mod view;
pub mod words;

pub use centring::Centring;
pub use comparison::ComparisonSummary;
pub use diagnosis::Diagnosis;
pub use fit::{FitDetails, FitSummary};
pub use method::warnings as fit_warnings;
pub use review::{Refit, Review};
pub use rules::Rules;
pub use score::TestScore;
pub use subject::{Invocation, ModelTerm, Subject, Summarised};
pub use view::{Figures, View, Viewed};
