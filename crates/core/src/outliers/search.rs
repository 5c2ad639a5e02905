//! The checks in their order: each column alone, then each by the others.

use std::ops::Range;

use faer::Mat;
use rayon::prelude::*;

use super::block::Block;
use super::cells::{Blame, Profile, excuse_levels};
use super::kernel::Kernel;
use super::masked;
use super::sheet::{MOST_REGRESSORS, ROWS_PER_REGRESSOR, Sheet, Source, grain};
use super::tail::{Frame, improbable_among};
use super::unmask::{Model, Residuals, Trial};
use super::{Fault, Outlier};

/// Up to this many predictors are all judged by each other. More are taken in runs of neighbours.
const JOINT_WIDTH: usize = 64;
const RUN_WIDTH: usize = 24;
/// Among the many cells of real spectra, small kinks are the rule. A kink must be this much larger.
const RUN_MARGIN: f64 = 1.3;
/// The most rows in one ridge fit.
const BATCH: usize = 256;
const LEAST_ROWS: usize = 4;

pub(super) struct Search {
    pub sheet: Sheet,
    pub profiles: Vec<Profile>,
    /// The rows of the sheet with no far value, and how many of them are in its fair sample.
    pub rows: Vec<usize>,
    frame: Frame,
    /// Those rows, with each column less its centre and over its `unit`.
    pub values: Mat<f64>,
    /// Their weights, with a typical one near 1.
    weights: Option<Vec<f64>>,
    /// Which of them break a pattern or have a large residual.
    pub unexplained: Vec<bool>,
    /// The response's residuals from least squares, where that was fitted.
    pub residuals: Option<Residuals>,
    findings: Vec<Blame>,
}

impl Search {
    pub fn new(sheet: Sheet) -> Self {
        let Frame { bulk, population } = sheet.frame;
        let width = if bulk < LEAST_ROWS { 0 } else { sheet.variables.len() };
        let limit = improbable_among(population * width);
        let columns = (0..width).into_par_iter().with_min_len(grain(sheet.rows()));
        let mut profiles: Vec<Profile> = columns.map(|j| Profile::new(&sheet, j, limit)).collect();
        excuse_levels(&sheet, &mut profiles);
        let findings: Vec<Blame> = profiles.iter_mut().flat_map(|it| it.findings.drain(..)).collect();
        let mut is_far = vec![false; sheet.rows()];
        findings.iter().for_each(|finding| is_far[finding.row] = true);
        let rows: Vec<usize> = (0..sheet.rows()).filter(|&row| !is_far[row]).collect();
        let frame = Frame {
            bulk: rows.partition_point(|&row| row < bulk),
            population: population - (sheet.rows() - rows.len()),
        };
        let mut values = Mat::zeros(rows.len(), width);
        for (j, profile) in profiles.iter().enumerate() {
            let (column, scale) = (sheet.column(j), unit(profile).recip());
            let (cells, centre) = (values.col_as_slice_mut(j).iter_mut(), profile.centre);
            match rows.len() == column.len() {
                true => cells.zip(column).for_each(|(cell, value)| *cell = (value - centre) * scale),
                false => cells.zip(&rows).for_each(|(cell, &row)| *cell = (column[row] - centre) * scale),
            }
        }
        let relative =
            |(weights, it): (&[f64], &Profile)| rows.iter().map(|&row| weights[row] / it.centre).collect();
        let weights = sheet.weights().zip(profiles.last()).map(relative);
        let unexplained = vec![false; rows.len()];
        let mut search =
            Self { sheet, profiles, rows, frame, values, weights, unexplained, residuals: None, findings };
        if frame.bulk > LEAST_ROWS && search.sheet.predictors > 0 {
            search.compare_columns();
        }
        search
    }

    fn is_judged(&self, column: usize) -> bool {
        let profile = &self.profiles[column];
        !profile.is_indicator && !self.sheet.derived[column] && profile.spread > 0.0
    }

    /// Whether least squares on all the predictors leaves enough to judge by.
    fn is_tall(&self) -> bool {
        let (rows, p) = (self.frame.bulk, self.sheet.predictors);
        p <= MOST_REGRESSORS && rows as f64 >= ROWS_PER_REGRESSOR * p as f64 + 2.0
    }

    /// The runs of predictors that are judged by each other.
    pub fn runs(&self) -> Vec<Range<usize>> {
        let p = self.sheet.predictors;
        let count = match self.is_tall() && p <= JOINT_WIDTH {
            true => 1,
            false => p.div_ceil((self.frame.bulk / 6).clamp(2, RUN_WIDTH)),
        };
        (0..count).map(|i| i * p / count..(i + 1) * p / count).collect()
    }

    /// A model of these columns, and of the response too if that is given.
    pub fn block(&self, predictors: Range<usize>, response: Option<usize>) -> Block<'_> {
        // A power or a product would let its own factors explain a wrong value away.
        let columns: Vec<usize> =
            predictors.filter(|&j| response.is_some() || !self.sheet.derived[j]).chain(response).collect();
        let judges_predictors = response.is_none() || self.is_joint();
        let is_judged = |j: usize| self.is_judged(j) && (judges_predictors || Some(j) == response);
        Block {
            values: &self.values,
            judged: (0..columns.len()).filter(|&place| is_judged(columns[place])).collect(),
            columns,
            response,
            weights: response.and(self.weights.as_deref()),
        }
    }

    /// Whether one model judges the predictors and the response, which tells best which is to blame.
    fn is_joint(&self) -> bool {
        self.is_tall()
            && self.sheet.predictors <= JOINT_WIDTH
            && self.weights.is_none()
            && !self.sheet.derived.contains(&true)
            && self.sheet.response().is_some_and(|column| self.is_judged(column))
    }

    fn compare_columns(&mut self) {
        let (p, population) = (self.sheet.predictors, self.frame.population);
        let response = self.sheet.response().filter(|&column| self.is_judged(column));
        let margin = if self.is_tall() && p <= JOINT_WIDTH { 1.0 } else { RUN_MARGIN };
        let trial = Trial {
            values: self.values.as_ref(),
            response,
            frame: self.frame,
            response_limit: improbable_among(population),
            predictor_limit: margin * improbable_among(population * p),
        };
        let mut found: Vec<Blame> = Vec::new();
        if !self.is_joint() {
            let runs = self.runs().into_par_iter().with_min_len(grain(self.rows.len() * RUN_WIDTH));
            let blocks = runs.map(|run| self.block(run, None)).filter(Block::has_pattern);
            found = blocks.flat_map_iter(|block| trial.run(&block).0).collect();
        }
        let mut unexplained = vec![false; self.rows.len()];
        found.iter().for_each(|finding| unexplained[finding.row] = true);
        let (mut responses, mut residuals) = match response {
            Some(column) if self.is_tall() => self.by_least_squares(&trial, column),
            Some(column) => (self.by_ridge(&trial, column, &unexplained), Vec::new()),
            None => Default::default(),
        };
        responses.retain(|finding| !unexplained[finding.row]);
        for mut finding in found.into_iter().chain(responses) {
            let profile = &self.profiles[finding.column];
            unexplained[finding.row] = true;
            finding.row = self.rows[finding.row];
            finding.error *= unit(profile);
            finding.expected = self.sheet.column(finding.column)[finding.row] - finding.error;
            self.findings.push(finding);
        }
        self.unexplained = unexplained;
        self.residuals = residuals.pop().filter(|it| Some(it.column) == response);
    }

    fn by_least_squares(&self, trial: &Trial<'_>, column: usize) -> (Vec<Blame>, Vec<Residuals>) {
        let block = self.block(0..column, Some(column));
        let first = trial.run(&block);
        let (x, y) = (self.values.subcols(0, column), self.values.col_as_slice(column));
        let second = masked::rejected(x, y, self.weights.as_deref()).map(|aside| {
            let residuals = block.residuals(&aside);
            trial.settle(&block, aside, residuals)
        });
        second.filter(|second| second.0.len() > first.0.len().max(1)).unwrap_or(first)
    }

    fn by_ridge(&self, trial: &Trial<'_>, column: usize, unexplained: &[bool]) -> Vec<Blame> {
        let rows: Vec<usize> = (0..self.rows.len()).filter(|&row| !unexplained[row]).collect();
        let count = if rows.len() > LEAST_ROWS { rows.len().div_ceil(BATCH) } else { 0 };
        let in_batch = |first: usize| {
            let batch: Vec<usize> = rows.iter().copied().skip(first).step_by(count).collect();
            let copy = (batch.len() < self.rows.len())
                .then(|| Mat::from_fn(batch.len(), column + 1, |i, j| self.values[(batch[i], j)]));
            let values = copy.as_ref().unwrap_or(&self.values).subcols(0, column + 1);
            let weights = batch.iter().map(|&row| self.weights.as_ref().map_or(1.0, |it| it[row])).collect();
            let frame = Frame { bulk: batch.len(), population: batch.len() };
            let trial = Trial { values, frame, ..*trial };
            let (findings, _) = trial.run(&Kernel::new(values, weights));
            findings.into_iter().map(move |finding| Blame { row: batch[finding.row], ..finding })
        };
        (0..count).into_par_iter().flat_map_iter(in_batch).collect()
    }

    pub fn is_clean(&self) -> bool {
        self.findings.is_empty()
    }

    /// One outlier for each row with a finding. The sheet holds these `rows` of the `source`.
    pub fn outliers(mut self, source: Source<'_>, rows: &[usize]) -> Vec<Outlier> {
        let is_code = |finding: &Blame| finding.fault == Fault::MissingCode;
        self.findings.sort_by(|a, b| {
            (rows[a.row], is_code(b)).cmp(&(rows[b.row], is_code(a))).then(b.distance.total_cmp(&a.distance))
        });
        let variables = &self.sheet.variables;
        let outlier = |findings: &[Blame]| {
            let Blame { row, column, fault, expected, distance, ref others, .. } = findings[0];
            let others = others.iter().copied().chain(findings[1..].iter().map(|finding| finding.column));
            Outlier {
                row: rows[row],
                variable: variables[column],
                fault,
                value: source.value(rows[row], variables[column]),
                expected,
                distance: distance.min(f64::MAX),
                others: others.map(|column| variables[column]).collect(),
            }
        };
        self.findings.chunk_by(|a, b| a.row == b.row).map(outlier).collect()
    }
}

/// What a column is divided by.
pub(super) fn unit(profile: &Profile) -> f64 {
    if profile.spread > 0.0 { profile.spread } else { 1.0 }
}
