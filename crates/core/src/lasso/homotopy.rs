//! Moving a solution to other penalties, one change of the active set at a time.
//!
//! While the active set A and its signs s stay, the solution heads in a straight line for the *aim*:
//! the b that solves (G + l2·I)\[A, A\]·b = c\[A\] − l1·s at the target penalties. It stops short where a
//! slope reaches zero or another predictor's gradient reaches the bound (Osborne, Presnell and Turlach
//! 2000). Each position is a weighted mean of the last one and the aim, so old errors fade.

use super::copies::find_copies;
use super::gram::Gram;
use super::triangle::Triangle;
use crate::error::Stalled;
use crate::numeric::vectors::subtract_multiple;

/// The multipliers of ‖b‖₁ and of ½‖b‖². Both are finite and not negative.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Penalties {
    /// The lasso's part.
    pub l1: f64,
    /// The ridge's part.
    pub l2: f64,
}

impl Penalties {
    /// From an elastic net's penalty and l1 ratio.
    pub fn mixed(penalty: f64, l1_ratio: f64) -> Self {
        Self { l1: penalty * l1_ratio, l2: penalty * (1.0 - l1_ratio) }
    }

    /// The elastic net's penalty.
    pub fn total(self) -> f64 {
        self.l1 + self.l2
    }

    /// The elastic net's l1 ratio, which is 1 where there is no penalty.
    pub fn l1_ratio(self) -> f64 {
        if self.l2 == 0.0 { 1.0 } else { self.l1 / self.total() }
    }
}

/// Changes of the active set that are allowed for each predictor that was active at once.
pub(super) const CHANGES_PER_PREDICTOR: usize = 200;

/// The exact solution at any penalties. Each solve starts from the last, and reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct Solver {
    /// The predictors, active ones first. Every other vector is in this order.
    order: Vec<usize>,
    signs: Vec<f64>,
    /// By predictor, and not in that order: whether the lasso leaves it to an earlier one.
    is_copy: Vec<bool>,
    factor: Triangle,
    /// L⁻¹(c − l1·s) over the active set, at the target.
    coordinates: Vec<f64>,
    /// The slopes of the active predictors, then the gradients of the others.
    position: Vec<f64>,
    /// The same at the aim.
    aim: Vec<f64>,
    l1: f64,
    target: Penalties,
    /// The least l1 at which every slope is zero.
    largest: f64,
    changes: usize,
    most_active: usize,
}

/// The first bound on the way to the aim. It lies `before`/(`before` + `beyond`) of the way there.
#[derive(Clone, Copy)]
struct Obstacle {
    place: usize,
    before: f64,
    beyond: f64,
}

impl Solver {
    /// Begins a new problem, with every slope at zero.
    pub fn start(&mut self, gram: &impl Gram) {
        let response = gram.response();
        self.order.clear();
        self.order.extend(0..response.len());
        find_copies(gram, &mut self.order, &mut self.is_copy);
        self.order.sort_unstable();
        self.signs.clear();
        self.position.clear();
        self.position.extend(response);
        self.largest = response.iter().fold(0.0, |largest, c| c.abs().max(largest));
        (self.l1, self.most_active) = (self.largest, 0);
    }

    /// Moves to the solution at `penalties`. `gram` is the one given to [`start`](Self::start).
    pub fn solve(&mut self, gram: &impl Gram, penalties: Penalties) -> Result<(), Stalled> {
        // A ridge part can hold more predictors than the rank, and without it they have no aim.
        if penalties.l2 < 1e-2 * self.target.l2 {
            self.start(gram);
        }
        self.head_for(gram, penalties);
        while self.step(gram)? {}
        Ok(())
    }

    /// The predictors in the fit, each with its slope.
    pub fn active(&self) -> impl Iterator<Item = (usize, f64)> {
        let active = self.order.iter().copied().zip(self.position.iter().copied());
        active.take(self.signs.len()).filter(|&(_, slope)| slope != 0.0)
    }

    /// Writes every predictor's slope.
    pub fn slopes(&self, slopes: &mut [f64]) {
        slopes.fill(0.0);
        self.active().for_each(|(j, slope)| slopes[j] = slope);
    }

    /// The least l1 at which every slope is zero.
    pub fn largest_l1(&self) -> f64 {
        self.largest
    }

    /// Takes up a solution at `l1` of a problem whose largest l1 is `largest`. The first predictors have
    /// these `slopes`, and the others these `gradients`.
    pub(super) fn resume(
        &mut self,
        slopes: &[f64],
        gradients: impl Iterator<Item = f64>,
        l1: f64,
        largest: f64,
    ) {
        self.signs.clear();
        self.signs.extend(slopes.iter().map(|slope| slope.signum()));
        self.position.clear();
        self.position.extend(slopes.iter().copied().chain(gradients));
        self.order.clear();
        self.order.extend(0..self.position.len());
        self.is_copy.clear();
        (self.l1, self.largest, self.most_active) = (l1, largest, slopes.len());
    }

    pub(super) fn l1(&self) -> f64 {
        self.l1
    }

    /// Sets the target, and factors the active set afresh for it.
    pub(super) fn head_for(&mut self, gram: &impl Gram, target: Penalties) {
        (self.target, self.changes) = (target, 0);
        self.factor.clear(self.order.len());
        self.coordinates.clear();
        self.aim.clear();
        self.aim.extend(self.order.iter().map(|&j| gram.response()[j]));
        (0..self.signs.len()).for_each(|place| self.eliminate(gram, place));
    }

    /// Moves to the next change of the active set, or else to the target and returns `false`.
    pub(super) fn step(&mut self, gram: &impl Gram) -> Result<bool, Stalled> {
        let active = self.signs.len();
        self.aim[..active].copy_from_slice(&self.coordinates);
        self.factor.back_solve(&mut self.aim[..active]);
        let Some(Obstacle { place, before, beyond }) = self.first_obstacle() else {
            self.position.copy_from_slice(&self.aim);
            self.l1 = self.target.l1;
            return Ok(false);
        };
        if before > 0.0 {
            // Either share can be too small to get by subtracting the other from 1.
            let (gone, left) = (before / (before + beyond), beyond / (before + beyond));
            for (position, aim) in self.position.iter_mut().zip(&self.aim) {
                *position = left * *position + gone * aim;
            }
            self.l1 = left * self.l1 + gone * self.target.l1;
        }
        if place < active {
            self.leave(place)
        } else {
            self.enter(gram, place)
        }
        self.changes += 1;
        self.most_active = self.most_active.max(active);
        if self.changes > CHANGES_PER_PREDICTOR * (self.most_active + 5) { Err(Stalled) } else { Ok(true) }
    }

    fn first_obstacle(&self) -> Option<Obstacle> {
        let active = self.signs.len();
        // A column that depends on the active ones has a gradient within this of the bound, and stays out.
        let size = self.largest + self.aim[..active].iter().map(|b| b.abs()).sum::<f64>();
        let rounding = 4.0 * f64::EPSILON * size;
        let (mut first, mut nearest) = (None::<Obstacle>, f64::INFINITY);
        let mut consider = |place: usize, before: f64, beyond: f64, least: f64| {
            if before <= nearest * beyond && beyond > least && !(place >= active && self.stays_out(place)) {
                // Taking ties in a fixed order rules out cycles (Murty 1974).
                let odds = before / beyond;
                if odds < nearest || first.is_some_and(|first| self.order[place] < self.order[first.place]) {
                    (first, nearest) = (Some(Obstacle { place, before, beyond }), odds);
                }
            }
        };
        for (place, sign) in self.signs.iter().enumerate() {
            consider(place, (sign * self.position[place]).max(0.0), -sign * self.aim[place], 0.0);
        }
        for place in active..self.order.len() {
            let aim = self.aim[place];
            let room = self.l1 - 1f64.copysign(aim) * self.position[place];
            consider(
                place,
                if room > rounding.min(1e-14 * self.l1) { room } else { 0.0 },
                aim.abs() - self.target.l1,
                rounding,
            );
        }
        first
    }

    fn stays_out(&self, place: usize) -> bool {
        self.target.l2 == 0.0 && self.is_copy.get(self.order[place]) == Some(&true)
    }

    fn enter(&mut self, gram: &impl Gram, place: usize) {
        let next = self.signs.len();
        self.signs.push(self.aim[place].signum());
        self.order.swap(next, place);
        self.aim.swap(next, place);
        self.position[place] = self.position[next];
        self.position[next] = 0.0;
        self.eliminate(gram, place);
    }

    /// Adds the next active predictor, whose row of the factor is at `place`, to the factor and the aim.
    fn eliminate(&mut self, gram: &impl Gram, place: usize) {
        let next = self.coordinates.len();
        self.factor.push(place, |column| {
            gram.column(self.order[next], &self.order[next..], column);
            column[0] += self.target.l2;
        });
        let column = self.factor.last();
        let coordinate = (self.aim[next] - self.target.l1 * self.signs[next]) / column[0];
        subtract_multiple(&mut self.aim[next + 1..], coordinate, &column[1..]);
        self.coordinates.push(coordinate);
    }

    fn leave(&mut self, place: usize) {
        let (sign, last) = (self.signs.remove(place), self.signs.len());
        self.order[place..=last].rotate_left(1);
        self.position[place..=last].rotate_left(1);
        self.factor.move_to_end(place, &mut self.coordinates);
        (self.position[last], self.aim[last]) = (sign * self.l1, sign * self.target.l1);
        subtract_multiple(&mut self.aim[last..], -self.coordinates[last], self.factor.last());
        self.coordinates.pop();
        self.factor.pop();
    }
}
