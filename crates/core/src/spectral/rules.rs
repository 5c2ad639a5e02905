//! The published rules for the ridge penalty.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::criteria::Criterion;
use super::lanes::{Real, dot};
use super::spectrum::Spectrum;

macro_rules! ridge_rules {
    ($($variant:ident $name:literal $formula:literal $credit:literal;)*) => {
        /// A rule for the penalty k, where kⱼ = s²/αⱼ², mⱼ = √kⱼ and
        /// tⱼ = λⱼs²/((n−p)s² + λⱼαⱼ²). All but the searches need residual degrees of freedom.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum RidgeRule {
            $(#[doc = $formula] #[serde(rename = $name)] $variant,)*
        }

        impl RidgeRule {
            /// Every rule.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name used in study files and on the command line.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// The definition, for display.
            pub fn formula(self) -> &'static str {
                match self { $(Self::$variant => $formula),* }
            }

            /// Who the rule is usually credited to. The formula, not the credit, defines it.
            pub fn credit(self) -> &'static str {
                match self { $(Self::$variant => $credit),* }
            }
        }
    };
}

ridge_rules! {
    Hk "hk" "s²/max α²" "Hoerl, Kennard 1970";
    Hkb "hkb" "p·s²/Σα²" "Hoerl, Kennard, Baldwin 1975";
    Thisted "thisted" "(p−2)s²/Σα²" "Thisted 1976";
    Lw "lw" "p·s²/Σλα²" "Lawless, Wang 1976";
    Hsl "hsl" "s²Σ(λα)²/(Σλα²)²" "Hocking, Speed, Lynn 1976";
    KibriaAm "kibria_am" "mean of kⱼ" "Kibria 2003";
    KibriaGm "kibria_gm" "geometric mean of kⱼ" "Kibria 2003";
    KibriaMed "kibria_med" "median of kⱼ" "Kibria 2003";
    Ks "ks" "λ₁s²/((n−p)s² + λ₁·max α²)" "Khalaf, Shukur 2005";
    AksAm "aks_am" "mean of tⱼ" "Alkhamisi, Khalaf, Shukur 2006";
    AksMax "aks_max" "maximum of tⱼ" "Alkhamisi, Khalaf, Shukur 2006";
    AksMed "aks_med" "median of tⱼ" "Alkhamisi, Khalaf, Shukur 2006";
    Km1 "km1" "geometric mean of tⱼ" "Muniz, Kibria 2009";
    Km2 "km2" "maximum of 1/mⱼ" "Muniz, Kibria 2009";
    Km3 "km3" "maximum of mⱼ" "Muniz, Kibria 2009";
    Km4 "km4" "geometric mean of 1/mⱼ" "Muniz, Kibria 2009";
    Km5 "km5" "geometric mean of mⱼ" "Muniz, Kibria 2009";
    Km6 "km6" "median of 1/mⱼ" "Muniz, Kibria 2009";
    Km7 "km7" "median of mⱼ" "Muniz, Kibria 2009";
    Dk "dk" "max(0, hkb − 1/(n·max VIF))" "Dorugade, Kashid 2010";
    Dorugade "dorugade" "2p·s²/(λ₁Σα²)" "Dorugade 2014";
    Gcv "gcv" "minimises RSS/(n−1−Σf)²" "Golub, Heath, Wahba 1979";
    Loo "loo" "minimises Σ(eᵢ/(1−1/n−hᵢᵢ))²" "Allen 1974";
    Reml "reml" "minimises (n−1)·ln(RSS₀ + Σ(1−f)c²) + Σln(1+λ/k)" "restricted likelihood";
    RemlGcv "reml_gcv" "minimises reml's criterion plus (n−1)·ln of gcv's" "";
    Cv "cv" "minimises the error on held-out rows" "Stone 1974";
}

impl fmt::Display for RidgeRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl RidgeRule {
    /// The rule of this name.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.name() == name)
    }

    /// Whether k comes from a search rather than a formula.
    pub fn is_search(self) -> bool {
        self.criterion().is_some()
    }

    /// What a search minimises.
    #[doc(hidden)]
    pub fn criterion(self) -> Option<Criterion> {
        match self {
            Self::Gcv => Some(Criterion::Gcv),
            Self::Loo => Some(Criterion::Loo),
            Self::Reml => Some(Criterion::Reml),
            Self::RemlGcv => Some(Criterion::RemlGcv),
            Self::Cv => Some(Criterion::Cv),
            _ => None,
        }
    }

    /// k from the rule's formula; NaN for a search. `terms` is scratch, one value per component.
    #[inline(always)]
    pub(crate) fn closed_form<T: Real>(
        self,
        spectrum: &Spectrum<T>,
        largest_vif: &mut dyn FnMut() -> T,
        terms: &mut [T],
    ) -> T {
        use RidgeRule::*;
        let (lambda, alpha, s2) = (spectrum.eigenvalues(), spectrum.alpha(), spectrum.sigma2());
        let (n, p) = (spectrum.rows() as f64, spectrum.rank() as f64);
        let Some(&largest) = lambda.first() else { return T::splat(f64::NAN) };
        let explained = dot(spectrum.projections(), spectrum.projections());
        let per_alpha2 = s2 / dot(alpha, alpha);
        if !matches!(self, Hkb | Thisted | Lw | Dk | Dorugade) {
            for j in 0..terms.len() {
                let alpha2 = alpha[j].squared();
                terms[j] = match self {
                    KibriaAm | KibriaGm | KibriaMed => s2 / alpha2,
                    Km3 | Km5 | Km7 => (s2 / alpha2).sqrt(),
                    Km2 | Km4 | Km6 => (alpha2 / s2).sqrt(),
                    AksAm | AksMax | AksMed | Km1 => s2 / (s2 * (n - p) / lambda[j] + alpha2),
                    Hsl => lambda[j].squared() * alpha2 / explained,
                    _ => alpha2,
                };
            }
        }
        match self {
            Hk => s2 / maximum(terms),
            Hkb => per_alpha2 * p,
            Thisted => per_alpha2 * (p - 2.0),
            Lw => s2 * p / explained,
            Hsl => s2 * total(terms) / explained,
            Ks => s2 / (s2 * (n - p) / largest + maximum(terms)),
            KibriaAm | AksAm => total(terms) / p,
            KibriaGm | Km1 | Km4 | Km5 => geometric_mean(terms),
            KibriaMed | AksMed | Km6 | Km7 => median(terms),
            AksMax | Km2 | Km3 => maximum(terms),
            Dk => (per_alpha2 * p - T::ONE / (largest_vif() * n)).at_least(T::ZERO),
            Dorugade => per_alpha2 * (2.0 * p) / largest,
            Gcv | Loo | Reml | RemlGcv | Cv => T::splat(f64::NAN),
        }
    }
}

#[inline(always)]
fn total<T: Real>(values: &[T]) -> T {
    let mut sum = T::ZERO;
    for &value in values {
        sum += value;
    }
    sum
}

#[inline(always)]
fn maximum<T: Real>(values: &[T]) -> T {
    let mut largest = values[0];
    for &value in values {
        largest = largest.at_least(value);
    }
    largest
}

/// The geometric mean, lane by lane.
#[inline(always)]
pub fn geometric_mean<T: Real>(values: &[T]) -> T {
    let mut logs = T::ZERO;
    for value in values {
        logs += value.ln();
    }
    (logs / values.len() as f64).map(f64::exp)
}

/// The median, lane by lane; NaN if any value is.
pub fn median<T: Real>(values: &[T]) -> T {
    let mut sorted = Vec::with_capacity(values.len());
    T::from_fn(|i| {
        sorted.clear();
        sorted.extend(values.iter().map(|value| value.lane(i)));
        if sorted.is_empty() || sorted.iter().any(|value| value.is_nan()) {
            return f64::NAN;
        }
        sorted.sort_unstable_by(f64::total_cmp);
        sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
    })
}
