//! Public data as people saved it, from file to coefficients.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use collinear_core::Estimator;
use collinear_frame::{ReadOptions, Table};

use super::{Data, Outcome, digits};

struct Sample {
    file: &'static str,
    formula: &'static str,
    missing: Option<&'static str>,
    /// Lines that must stop the reader, and without which the file gives its coefficients.
    broken_lines: &'static [usize],
    rows: usize,
    /// Quoted to ten digits.
    coefficients: &'static [f64],
}

const PLAIN: Sample =
    Sample { file: "", formula: "", missing: None, broken_lines: &[], rows: 0, coefficients: &[] };

const AIR_QUALITY: Sample = Sample {
    file: "AirQualityUCI.csv",
    formula: "`C6H6(GT)` ~ `PT08.S1(CO)` + `PT08.S2(NMHC)` + T + RH + AH",
    missing: Some("-200"),
    rows: 8991,
    coefficients: &[
        -14.75555233,
        -7.134329789e-5,
        0.02774811672,
        -0.07430259266,
        -0.01299546301,
        0.8369029584,
    ],
    ..PLAIN
};

const SAMPLES: [Sample; 8] = [
    AIR_QUALITY,
    Sample { file: "AirQualityUCI_bom_cr.csv", ..AIR_QUALITY },
    Sample {
        file: "Algerian_forest_fires_dataset_UPDATE.csv",
        formula: "FWI ~ FFMC + DMC + DC + ISI + BUI",
        broken_lines: &[126, 127, 171],
        rows: 243,
        coefficients: &[
            1.094624059,
            -0.0522132808,
            -0.01162178393,
            -0.01041521452,
            1.226759068,
            0.2919532381,
        ],
        ..PLAIN
    },
    Sample {
        file: "auto-mpg.data",
        formula: "mpg ~ cylinders + displacement + horsepower + weight",
        rows: 392,
        coefficients: &[45.75677052, -0.3932854314, 0.0001388931287, -0.04281248113, -0.005277173098],
        ..PLAIN
    },
    Sample {
        file: "Credit.csv",
        formula: "Balance ~ Income + Limit + Rating + Student",
        rows: 400,
        coefficients: &[-516.7182606, -7.944633899, 0.1216824875, 2.190438727, 422.6683787],
        ..PLAIN
    },
    Sample {
        file: "prostate.data",
        formula: "lpsa ~ lcavol + lweight + svi",
        rows: 97,
        coefficients: &[-0.7771566436, 0.5258518832, 0.6617699113, 0.6656665628],
        ..PLAIN
    },
    Sample {
        file: "Consumo_cerveja.csv",
        formula: "`Consumo de cerveja (litros)` ~ .",
        rows: 365,
        coefficients: &[
            6.444696361,
            0.03079558812,
            -0.01903491448,
            0.6560007581,
            -0.05746938121,
            5.183180733,
        ],
        ..PLAIN
    },
    Sample {
        file: "Real estate valuation data set.xlsx",
        formula: "house_price ~ distance_MRT + stores + latitude + longitude",
        rows: 412,
        coefficients: &[-8451.360468, -0.003987171827, 1.250141032, 202.2122817, 28.29997063],
        ..PLAIN
    },
];

pub fn check(dir: &Path) -> Vec<Outcome> {
    SAMPLES.iter().map(|sample| (sample.file, sample.check(&dir.join(sample.file)))).collect()
}

impl Sample {
    fn check(&self, path: &Path) -> Result<String> {
        let mut options = ReadOptions::default();
        options.missing.extend(self.missing.map(String::from));
        let as_saved = Table::open(path, &options, &|_| {}).map_err(Into::into);
        let data = match (as_saved.and_then(|table| Data::new(table, self.formula)), self.broken_lines) {
            (data, []) => data?,
            (Ok(_), _) => bail!("the broken lines were accepted"),
            (Err(error), broken) => {
                let named = |line| error.to_string().contains(&format!("line {line}"));
                ensure!(broken.iter().any(named), "the error names no broken line: {error}");
                let text = std::fs::read_to_string(path)?;
                let sound = text.split_inclusive('\n').zip(1..).filter(|(_, line)| !broken.contains(line));
                let mended: String = sound.map(|(text, _)| text).collect();
                Data::new(Table::from_reader(mended.as_bytes(), self.file, &options, &|_| {})?, self.formula)?
            }
        };
        let rows = data.0.x.nrows();
        ensure!(rows == self.rows, "{rows} rows were used, not {}", self.rows);
        let digits = digits(&data.coefficients(Estimator::Ols)?, self.coefficients, 9.0)?;
        Ok(format!("{digits:4.1} digits, from {rows} rows"))
    }
}
