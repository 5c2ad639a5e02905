//! The losses, and the scales that go with them.

use serde::{Deserialize, Serialize};

use crate::simd;
use crate::spectral::{Pack, Real};

/// Both give 95% of least squares' efficiency when the errors are normal.
const HUBER: f64 = 1.345;
const BISQUARE: f64 = 4.685061;
/// Makes the S-estimate's scale consistent for normal errors at a breakdown point of one half.
const S_BISQUARE: f64 = 1.54764;

/// What a robust fit minimises in place of the squared residuals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Loss {
    /// Huber's M-estimate, with the scale re-estimated as median|e|/0.6745. It resists wild responses,
    /// but not wild predictors.
    Huber,
    /// Yohai's MM-estimate: the bisquare loss, from an S-estimate and with its scale. It resists both,
    /// in up to half of the rows.
    Mm,
}

impl Loss {
    /// Every loss, by name.
    pub const ALL: [(&str, Self); 2] = [("huber", Self::Huber), ("mm", Self::Mm)];

    /// The loss of this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, loss)| loss)
    }

    /// Its name in commands and JSON.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].0
    }

    /// Whether a row of this robustness weight lies more than 3.5 scales from the fit.
    pub fn rejects(self, weight: f64) -> bool {
        weight < self.weight(3.5)
    }

    /// ψ(u)/u, for a residual of u scales.
    #[inline(always)]
    pub(super) fn weight(self, u: f64) -> f64 {
        match self {
            Self::Huber => (HUBER / u.abs()).min(1.0),
            Self::Mm => (1.0 - (u / BISQUARE).squared()).max(0.0).squared(),
        }
    }

    /// ψ′(u), from the robustness weight ψ(u)/u.
    pub(crate) fn curvature(self, weight: f64) -> f64 {
        match self {
            Self::Huber => f64::from(weight >= 1.0),
            Self::Mm => weight.sqrt() * (5.0 * weight.sqrt() - 4.0),
        }
    }
}

/// The multiple of an S-scale at which [`Loss::Mm`] gives the S-estimate's weights.
pub(super) const S_SHARE: f64 = S_BISQUARE / BISQUARE;

/// The median, or 0 of nothing. It reorders `values`.
pub(super) fn median(values: &mut [f64]) -> f64 {
    let count = values.len();
    if count == 0 {
        return 0.0;
    }
    let (lower, &mut middle, _) = values.select_nth_unstable_by(count / 2, f64::total_cmp);
    if count % 2 == 1 { middle } else { middle.midpoint(lower.iter().copied().fold(f64::MIN, f64::max)) }
}

/// median|e|/0.6745.
pub(super) fn median_scale(residuals: &[f64], scratch: &mut Vec<f64>) -> f64 {
    scratch.clear();
    scratch.extend(residuals.iter().map(|e| e.abs()));
    median(scratch) / 0.6745
}

/// Σρ(e/s) for the S-estimate's bisquare ρ, which rises to 1, and its derivative by −ln s.
pub(super) fn total_loss(residuals: &[f64], scale: f64) -> (f64, f64) {
    let per_unit = (S_BISQUARE * scale).recip();
    let (packs, rest) = residuals.as_chunks();
    let mut last = Pack::ZERO;
    last.0[..rest.len()].copy_from_slice(rest);
    let (mut loss, mut slope) = (Pack::ZERO, Pack::ZERO);
    simd!(for &pack in packs.iter().chain([&last.0]) {
        let square = (Pack(pack) * per_unit).squared().at_most(Pack::ONE);
        let inside = Pack::ONE - square;
        loss += Pack::ONE - inside.squared() * inside;
        slope += square * inside.squared();
    });
    (loss.0.iter().sum(), 6.0 * slope.0.iter().sum::<f64>())
}

/// The s at which Σρ(e/s) = `df`/2, or `floor` if that is larger.
pub(super) fn s_scale(residuals: &[f64], df: f64, guess: f64, floor: f64) -> f64 {
    let (mut scale, mut low, mut high) = (guess.max(floor), 0.0, f64::INFINITY);
    // Newton's method in ln s, within a bracket.
    for _ in 0..200 {
        let (loss, slope) = total_loss(residuals, scale);
        let excess = loss - df / 2.0;
        if excess > 0.0 {
            low = scale
        } else {
            high = scale
        }
        let step = if excess == 0.0 && slope == 0.0 { -3.0 } else { (excess / slope).clamp(-3.0, 3.0) };
        let next = (scale * step.exp()).max(floor);
        if step.abs() < 1e-7 || high <= floor {
            return next;
        }
        scale = if low < next && next < high { next } else { low.sqrt() * high.sqrt() };
    }
    scale
}
