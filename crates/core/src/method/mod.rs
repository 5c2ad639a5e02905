//! The one list of methods. The program, studies, reports and Python all read it.

mod baseline;
mod definition;
mod kibria_lukman;
mod liu;
mod ols;
mod pcr;
mod pls;
mod ridge;
mod sparse;
mod stepwise;

pub(crate) use pls::Pls;
use std::fmt;
pub(crate) use stepwise::count_on;

use serde::{Deserialize, Serialize};

pub(crate) use self::definition::Response;
use self::definition::{About, Definition};
use crate::error::Error;
use crate::setting::{Components, LassoPenalty, LiuD, Net, Penalty, Setting, Tuning};
use crate::spectral::{Filter, Real, RidgeRule, Spectrum, Validator};

/// Each line is `Variant(kind of Setting: its type) = the type in the method's file;`.
macro_rules! methods {
    ($($(#[$doc:meta])* $variant:ident $(($kind:ident: $setting:ty))? = $definition:ty;)*) => {
        /// A method, without its tuning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Method {
            $($(#[$doc])* $variant,)*
        }

        /// A method with its tuning.
        ///
        /// ```
        /// use collinear_core::{Components, Estimator, Method, Penalty, RidgeRule};
        ///
        /// let self_tuning = Estimator::Ridge(Penalty::default());
        /// let fixed = Estimator::Pcr(Components::Count(2));
        /// let typed = Method::from_name("ridge").unwrap().estimator().with("k", "hkb")?;
        /// assert_eq!(typed, Estimator::Ridge(RidgeRule::Hkb.into()));
        /// # Ok::<(), collinear_core::Error>(())
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum Estimator {
            $($(#[$doc])* $variant $(($setting))?,)*
        }

        impl Method {
            /// Every method.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The method with its default tuning.
            pub fn estimator(self) -> Estimator {
                match self { $(Self::$variant => Estimator::$variant $((<$setting>::default()))?),* }
            }

            /// The method with this setting, if it is of the kind that the method takes.
            pub fn with(self, setting: Setting) -> Option<Estimator> {
                match (self, setting) {
                    $((Self::$variant, methods!(@setting $($kind value)?)) => {
                        Some(methods!(@estimator $variant $($kind value)?))
                    })*
                    _ => None,
                }
            }

            /// Sets `filter` to this method at a parameter, lane by lane. One out of range counts as undefined.
            #[doc(hidden)]
            pub fn set<T: Real>(self, parameter: T, spectrum: &Spectrum<T>, filter: &mut Filter<T>) {
                match self { $(Self::$variant => <$definition>::set(parameter, spectrum, filter)),* }
            }

            pub(crate) fn ends(self, spectrum: &Spectrum) -> (f64, f64) {
                match self { $(Self::$variant => <$definition>::ends(spectrum)),* }
            }

            fn about(self) -> About {
                match self { $(Self::$variant => <$definition as Definition>::ABOUT),* }
            }
        }

        impl Estimator {
            /// The method.
            pub fn method(&self) -> Method {
                match self { $(Self::$variant { .. } => Method::$variant),* }
            }

            /// How its parameter is chosen.
            pub fn setting(&self) -> Setting {
                match *self {
                    $(methods!(@estimator $variant $($kind value)?) => methods!(@setting $($kind value)?)),*
                }
            }

            /// Checks the settings, without any data.
            pub fn validate(&self) -> Result<(), Error> {
                self.setting().validate()?;
                match self.method() { $(Method::$variant => <$definition>::validate(self.setting())),* }
            }

            pub(crate) fn curve(
                &self,
                spectrum: &Spectrum,
                validator: &mut dyn Validator<f64>,
            ) -> Vec<(f64, f64, Option<f64>)> {
                match self.method() { $(Method::$variant => <$definition>::curve(self.setting(), spectrum, validator)),* }
            }

            fn choose<T: Real>(&self, spectrum: &Spectrum<T>, validator: &mut dyn Validator<T>, scratch: &mut [T]) -> T {
                match self.method() {
                    $(Method::$variant => <$definition>::choose(self.setting(), spectrum, validator, scratch)),*
                }
            }
        }
    };
    (@setting) => { Setting::None };
    (@setting $kind:ident $value:ident) => { Setting::$kind($value) };
    (@estimator $variant:ident) => { Estimator::$variant };
    (@estimator $variant:ident $kind:ident $value:ident) => { Estimator::$variant($value) };
}

methods! {
    /// Least squares: f = 1.
    Ols = ols::Ols;
    /// Ridge: f = λ/(λ+k).
    Ridge(K: Penalty) = ridge::Ridge;
    /// Principal component regression: f = 1 for the first r components, else 0.
    Pcr(Components: Components) = pcr::Pcr;
    /// Partial least squares: least squares within the Krylov space of (Z'Z, Z'y).
    Pls(Components: Components) = pls::Pls;
    /// Liu: f = (λ+d)/(λ+1).
    Liu(D: LiuD) = liu::Liu;
    /// Kibria–Lukman: f = (λ−k)/(λ+k). Searches keep k ≤ λₘᵢₙ, so that no factor is negative.
    KibriaLukman(K: Penalty) = kibria_lukman::KibriaLukman;
    /// The lasso, which sets some slopes to zero.
    Lasso(Lasso: LassoPenalty) = sparse::Lasso;
    /// The elastic net, whose penalty mixes the lasso's and ridge's.
    ElasticNet(Net: Net) = sparse::ElasticNet;
    /// The intercept alone: f = 0.
    Baseline = baseline::Baseline;
}

impl Method {
    /// The method of this name, in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|method| method.names().iter().any(|own| own.eq_ignore_ascii_case(name)))
    }

    /// Its name in commands, study files and JSON.
    pub fn name(self) -> &'static str {
        self.names()[0]
    }

    /// That name, and then any others that it answers to.
    pub fn names(self) -> &'static [&'static str] {
        self.about().names
    }

    /// Its name within a sentence, such as `PCR`.
    pub fn label(self) -> &'static str {
        self.about().label
    }

    /// Its name as a heading, such as `Principal component regression`.
    pub fn title(self) -> &'static str {
        self.about().title
    }

    /// Whether a comparison of methods includes it.
    pub(crate) fn is_compared(self) -> bool {
        self.about().is_compared
    }

    /// Whether it can take a robust [`Loss`](crate::Loss): least squares and the ridge family can.
    pub fn has_robust_form(self) -> bool {
        self == Self::Ols || matches!(self.estimator().setting(), Setting::K(_) | Setting::D(_))
    }

    /// Whether the fit at a fixed parameter is linear in y. If not, its degrees of freedom are nominal.
    pub fn is_linear(self) -> bool {
        self.response() != Response::Nonlinear
    }

    pub(crate) fn response(self) -> Response {
        self.about().response
    }
}

/// Each component's score at length 1 in U's coordinates, and its weights at length 1 in V's.
pub(crate) fn component_steps(
    method: Method,
    spectrum: &Spectrum,
    count: usize,
) -> Vec<(Vec<f64>, Vec<f64>)> {
    let axis = |a: usize| (0..spectrum.rank()).map(|j| f64::from(j == a)).collect::<Vec<_>>();
    match method {
        Method::Pls => pls::steps(spectrum, count),
        _ => (0..count).map(|a| (axis(a), axis(a))).collect(),
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Estimator {
    /// The same method with its option `key` read from `text`, such as `k` from `0.01` or `loo`.
    pub fn with(self, key: &str, text: &str) -> Result<Self, Error> {
        let Some(key) = self.setting().keys().iter().find(|&&own| own == key) else {
            return Err(Error::StrayOption { name: key.into(), method: self.method().name() });
        };
        let estimator = self.replaced(self.setting().parse(key, text)?);
        estimator.validate().map(|()| estimator)
    }

    /// The same method with its parameter fixed.
    pub fn at(self, tuning: Tuning) -> Self {
        self.replaced(tuning.into())
    }

    /// The estimator with a default of `Auto` replaced by the rule that it stands for.
    pub fn resolved(self, rows_are_independent: bool) -> Self {
        self.replaced(self.setting().resolved(self.method().about().default, rows_are_independent))
    }

    /// The rule that chooses k or d, where there is one.
    pub fn ridge_rule(&self) -> Option<RidgeRule> {
        self.setting().ridge_rule()
    }

    /// How the number of components is chosen, for PCR and PLS.
    pub fn components(&self) -> Option<Components> {
        match self.setting() {
            Setting::Components(components) => Some(components),
            _ => None,
        }
    }

    /// Whether tuning refits without some of the rows.
    pub fn cross_validates(&self) -> bool {
        self.setting().holdout().is_some()
    }

    /// Tunes `filter` on `spectrum`, taking the rows as independent. Lanes in which the rule is
    /// undefined become NaN.
    #[doc(hidden)]
    pub fn tune<T: Real>(
        &self,
        spectrum: &Spectrum<T>,
        validator: &mut dyn Validator<T>,
        filter: &mut Filter<T>,
    ) {
        let parameter = match self.setting().value() {
            Some(value) => T::splat(value),
            None => {
                self.resolved(true).choose(spectrum, validator, filter.reset(T::ZERO, spectrum.rank(), false))
            }
        };
        self.method().set(parameter, spectrum, filter);
    }

    fn replaced(self, setting: Setting) -> Self {
        self.method().with(setting).unwrap_or(self)
    }
}
