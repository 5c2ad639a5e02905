//! A design with its weights and the structure of its rows, which every verb starts from.

use std::ops::ControlFlow;
use std::sync::{Arc, OnceLock};

use collinear_core::faer::Mat;
use collinear_core::{Error as FitError, Fault, Moments, Outlier, OutlierSearch, Progress, Regression};
use collinear_frame::{Design, Note, Omission};
use collinear_report::analysis::words::counted;
use collinear_report::analysis::{Invocation, Subject, Summarised};

use crate::error::Error;
use crate::options::{DataOptions, Source};
use crate::structure::{Given, Structure};
use crate::terms;
use crate::weights::take_weights;

pub(crate) type Watcher = Arc<dyn Fn(Progress) -> ControlFlow<()> + Send + Sync>;

pub(crate) struct Prepared {
    pub source: Source,
    pub options: DataOptions,
    /// Its matrix has moved to `x`, which the regression shares.
    pub design: Design,
    pub x: Arc<Mat<f64>>,
    pub weights: Option<Vec<f64>>,
    pub structure: Structure,
    /// Where the model has no response, one of zeros stands in.
    regression: Regression<'static>,
    /// How many rows were left out for their weight of 0.
    weightless: usize,
    /// Present if only the rows' moments are kept. The design and `x` then have no rows.
    summarised: Option<Summarised>,
    pub outliers: Vec<Outlier>,
    without_outliers: OnceLock<Option<Box<Self>>>,
    watcher: Option<Watcher>,
}

impl Prepared {
    pub fn new(design: Design, source: Source, options: DataOptions) -> Result<Self, Error> {
        let prepared = Self::unsearched(design, source, options)?;
        let derived = terms::derived_columns(&prepared.design);
        let search = OutlierSearch::new((*prepared.x).as_ref()).derived(&derived);
        let search = prepared.design.y.as_deref().map_or(search, |y| search.response(y));
        let search = prepared.weights.as_deref().map_or(search, |weights| search.weights(weights));
        let mut outliers = search.run().map_err(|error| prepared.explain(error))?;
        // A median that was filled in breaks the pattern of collinear columns, through no fault of the file.
        let marks = (0..prepared.x.ncols())
            .filter(|&j| prepared.options.fill_missing && prepared.design.terms[j].starts_with("is.na("));
        let is_filled = |row: usize| marks.clone().any(|j| prepared.x[(row, j)] == 1.0);
        outliers.retain(|outlier| outlier.fault != Fault::BreaksPattern || !is_filled(outlier.row));
        Ok(Self { outliers, ..prepared })
    }

    fn unsearched(mut design: Design, source: Source, options: DataOptions) -> Result<Self, Error> {
        Given::of(&design, &options).check(source.dialect)?;
        let rows = design.x.nrows();
        let weights = take_weights(&mut design, &source, &options)?;
        let weightless = rows - design.x.nrows();
        let x = Arc::new(std::mem::replace(&mut design.x, Mat::new()));
        let regression = regression(&x, &design, weights.as_deref(), &options);
        let mut prepared = Self {
            source,
            options,
            design,
            x,
            weights,
            structure: Structure::default(),
            regression,
            weightless,
            summarised: None,
            outliers: Vec::new(),
            without_outliers: OnceLock::new(),
            watcher: None,
        };
        let settled = Structure::settle(&prepared.design, &prepared.regression, &prepared.options);
        prepared.structure = settled.map_err(|error| prepared.explain(error))?;
        if prepared.options.horizon.is_some() && prepared.design.y.is_some() && !prepared.structure.has_time()
        {
            let [horizon, time] = ["horizon", "time"].map(|option| prepared.source.dialect.name(option));
            return Err(Error::Usage(format!(
                "{horizon} needs a time order, and none is in force; name its column with {time}"
            )));
        }
        prepared.leave_out_numbered_units();
        Ok(Self { regression: prepared.regression.splits(prepared.structure.splits()), ..prepared })
    }

    /// With a `watcher` of its fits, and of those without the bad rows.
    pub fn watched(self, watcher: Watcher) -> Self {
        let own = watcher.clone();
        Self {
            regression: self.regression.watch(move |progress| own(progress)),
            watcher: Some(watcher),
            ..self
        }
    }

    /// From the `moments` of rows that have the columns of `design`, which itself has no rows.
    pub fn of_moments(
        mut design: Design,
        source: Source,
        options: DataOptions,
        moments: Moments,
        weightless: usize,
    ) -> Self {
        let rows = moments.rows();
        let regression =
            Regression::owning_moments(moments).intercept(design.intercept).scaling(options.scaling);
        // Any verb will meet the same error, and explain it.
        let deviations = regression.standard_deviations().unwrap_or_default();
        Self {
            x: Arc::new(std::mem::replace(&mut design.x, Mat::new())),
            weights: options.weights.as_ref().map(|_| Vec::new()),
            structure: Structure::default(),
            summarised: Some(Summarised::new(rows, deviations)),
            outliers: Vec::new(),
            without_outliers: OnceLock::new(),
            watcher: None,
            source,
            options,
            design,
            regression,
            weightless,
        }
    }

    /// The same analysis without the bad rows, if there are any and the rest can be analysed.
    pub fn without_outliers(&self) -> Option<&Self> {
        if self.without_outliers.get().is_none() && !self.outliers.is_empty() {
            let (mut design, mut keep) = (self.design.clone(), vec![true; self.x.nrows()]);
            self.outliers.iter().for_each(|outlier| keep[outlier.row] = false);
            design.x = Mat::clone(&self.x);
            design.retain_rows(&keep);
            let rest = Self::unsearched(design, self.source.clone(), self.options.clone()).ok();
            let rest = rest.map(|rest| self.watcher.iter().cloned().fold(rest, Self::watched));
            // Made outside the lock, since a waiting pool thread may take up another caller's work.
            self.without_outliers
                .get_or_init(|| rest.filter(|it| it.x.ncols() == self.x.ncols()).map(Box::new));
        }
        self.without_outliers.get()?.as_deref()
    }

    /// The regression, with the splits that suit the rows.
    pub fn regression(&self) -> &Regression<'static> {
        &self.regression
    }

    /// Refuses a model that only a diagnosis can use.
    pub fn require_response(&self) -> Result<(), Error> {
        let remedy = "the model has no response; name one, or put one before the formula's ~";
        if self.design.y.is_some() { Ok(()) } else { Err(Error::Usage(remedy.into())) }
    }

    /// The data with their names, for a view. `sentence` says what was found in the rows and done.
    pub fn subject(&self, sentence: Option<String>) -> Subject<'_> {
        let (design, Source { name, file, reading, dialect }) = (&self.design, &self.source);
        let mut subject = Subject::new(name, (*self.x).as_ref(), &design.terms);
        if let (Some(name), Some(y)) = (&design.response, &design.y) {
            subject = subject.response(name, y);
        }
        subject.model_terms = terms::named(design);
        (subject.outliers, subject.lines) = (&self.outliers, &design.lines);
        (subject.numbering, subject.response_sources) =
            (design.numbering.to_string(), design.response_sources.clone());
        subject.references.clone_from(&design.references);
        (subject.intercept, subject.rows_dropped) = (design.intercept, design.rows_dropped);
        let without_past = |note: &Note| if let Note::RowsWithoutPast(rows) = note { *rows } else { 0 };
        subject.rows_without_past = design.notes.iter().map(without_past).sum();
        subject.weights = self.options.weights.as_deref().zip(self.weights.as_deref());
        (subject.shape, subject.shape_note) = (self.structure.name(), sentence);
        subject.invocation = Invocation {
            dialect: *dialect,
            file: file.clone(),
            data_options: self.options.typed(reading, design.y.is_some()),
            fitting_options: self.options.typed_for_fitting(),
        };
        subject.left_out = design.notes.iter().flat_map(|note| note.columns_left_out()).collect();
        subject.notes = design.notes.iter().map(|note| note.message(*dialect)).collect();
        subject.notes.extend(
            (self.weightless > 0)
                .then(|| format!("Left out {} of weight 0.", counted(self.weightless, "row"))),
        );
        subject.notes.extend(self.structure.doubt(*dialect));
        self.summarised.iter().fold(subject, Subject::summarised)
    }

    /// Puts a solver's error in the terms of the file and of the caller's options.
    pub fn explain(&self, error: FitError) -> Error {
        Error::of_fit(error, &self.design, &self.source)
    }

    /// A number that labels units is no quantity, so it is a predictor only if the formula names it.
    fn leave_out_numbered_units(&mut self) {
        let numbering = self.design.side.iter().filter(|column| {
            column.in_model && !column.is_in_formula && self.structure.numbers_units(column)
        });
        for name in numbering.map(|column| column.name.clone()).collect::<Vec<_>>() {
            self.design.x = Mat::clone(&self.x);
            // If it is the only predictor, it stays.
            self.design.leave_out(&name, Omission::PanelUnit).ok();
            self.x = Arc::new(std::mem::replace(&mut self.design.x, Mat::new()));
            self.regression = regression(&self.x, &self.design, self.weights.as_deref(), &self.options);
        }
    }
}

fn regression(
    x: &Arc<Mat<f64>>,
    design: &Design,
    weights: Option<&[f64]>,
    options: &DataOptions,
) -> Regression<'static> {
    let y = design.y.clone().unwrap_or_else(|| vec![0.0; x.nrows()]);
    let regression = Regression::owning(x.clone(), &y, weights.map(<[f64]>::to_vec));
    regression.intercept(design.intercept).scaling(options.scaling).folds(options.folds)
}
