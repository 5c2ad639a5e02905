//! The advice to centre the variables of powers and products.

use serde_json::{Value, json};

use super::words::listed;
use crate::number::{exact, significant};

/// What centring some variables would do.
#[derive(Clone, Debug)]
pub struct Centring {
    /// Each variable as a formula writes it, with a round number near its mean.
    pub centres: Vec<(String, f64)>,
    /// The largest VIF once they are centred.
    pub largest_vif: f64,
}

impl Centring {
    pub(super) fn advice(&self) -> String {
        let rewritten = |(name, centre): &(String, f64)| {
            format!("I({name} {} {}) for {name}", if *centre < 0.0 { '+' } else { '-' }, exact(centre.abs()))
        };
        format!(
            "It comes from powers and products of uncentred variables, so centre them: write {} throughout the \
             formula. That changes no fitted value, and brings the largest VIF down to {}.",
            listed(&self.centres.iter().map(rewritten).collect::<Vec<_>>()),
            significant(self.largest_vif, 3),
        )
    }

    pub(super) fn json(&self) -> Value {
        let centres = self.centres.iter().map(|(name, centre)| json!({ "variable": name, "centre": centre }));
        json!({ "centres": centres.collect::<Value>(), "largest_vif": self.largest_vif })
    }
}
