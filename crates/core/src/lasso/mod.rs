//! The lasso and the elastic net, solved exactly from cross-products.
//!
//! Everything here minimises ½·b'Gb − c'b + l1·‖b‖₁ + ½·l2·‖b‖². With predictors X standardised by
//! divisor n, G = X'X/n and c = X'y/n, that is scikit-learn's objective for l1 = alpha·l1_ratio and
//! l2 = alpha·(1 − l1_ratio).
//!
//! A solution is optimal when g = c − Gb − l2·b equals l1·sign(b) where b is not zero, and is at most
//! l1 in size elsewhere. These conditions hold to the rounding of Gb, with no tolerance to choose.
//!
//! ```
//! use collinear_core::lasso::{Path, Stored};
//!
//! let gram = Stored { matrix: &[1.0, 0.5, 0.5, 1.0], response: &[3.0, 2.0] };
//! let (mut path, mut slopes) = (Path::default(), [0.0; 2]);
//! path.start(&gram, 0.0);
//! path.extend_to(&gram, 2.0)?;
//! path.slopes_at(2.0, &mut slopes);
//! assert!((slopes[0] - 1.0).abs() < 1e-15 && slopes[1] == 0.0);
//! # Ok::<(), collinear_core::lasso::Stalled>(())
//! ```

mod copies;
mod curve;
mod dual;
mod gram;
mod held_out;
mod homotopy;
mod knots;
mod path;
mod screen;
mod search;
mod track;
mod triangle;

pub use crate::error::Stalled;
pub use curve::Curve;
pub use gram::{Columns, Gram, Stored, Wide};
pub(crate) use gram::{cross, is_wide};
pub use held_out::HeldOut;
pub use homotopy::{Penalties, Solver};
pub use path::Path;
pub use search::{Choice, Mix, Search};
pub(crate) use track::trace;
pub use track::{Fold, solve};
