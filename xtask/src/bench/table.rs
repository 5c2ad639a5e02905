//! The table of ratios, in Markdown, printed a row at a time.

use super::process::{Timing, threads};

/// One piece of work, done by us and by a peer.
pub struct Row<'a> {
    pub work: &'a str,
    pub ours: Timing,
    pub peer: &'a str,
    pub peer_seconds: f64,
    /// The ratio to reach; `None` for a row that is only context.
    pub target: Option<f64>,
}

pub struct Table {
    targets: usize,
    missed: usize,
}

const WIDTHS: [usize; 8] = [52, 9, 14, 9, 7, 11, 9, 6];

impl Table {
    pub fn start() -> Self {
        print_line(["work", "ours", "peer", "its time", "ratio", "target", "our peak", "serial"]);
        print_line(WIDTHS.map(|width| "-".repeat(width)).each_ref().map(String::as_str));
        Self { targets: 0, missed: 0 }
    }

    /// Prints a row, and returns its ratio.
    pub fn add(&mut self, row: Row<'_>) -> f64 {
        let ratio = row.peer_seconds / row.ours.seconds;
        print_line([
            row.work,
            &duration(row.ours.seconds),
            row.peer,
            &duration(row.peer_seconds),
            &format!("{ratio:.2}×"),
            &self.judge(ratio, row.target),
            &format!("{:.0} MB", row.ours.peak_bytes as f64 / 1e6),
            &row.ours.serial_share().map(|share| format!("{:.0}%", 100.0 * share)).unwrap_or_default(),
        ]);
        ratio
    }

    /// Prints the geometric mean of some rows' ratios.
    pub fn add_mean(&mut self, of: &str, ratios: &[f64], target: f64) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        let (work, verdict) = (format!("geometric mean of {of}"), self.judge(mean, Some(target)));
        print_line([&work, "", "", "", &format!("{mean:.1}×"), &verdict, "", ""]);
    }

    pub fn finish(self) {
        let threads = threads();
        println!("\n{} of {} targets met, on {threads} cores.", self.targets - self.missed, self.targets);
    }

    fn judge(&mut self, ratio: f64, target: Option<f64>) -> String {
        let Some(target) = target else { return String::new() };
        self.targets += 1;
        self.missed += usize::from(ratio < target);
        format!("{}{target}×", if ratio < target { "MISSED " } else { "" })
    }
}

fn print_line(cells: [&str; 8]) {
    let pad = |column: usize| match column {
        0 | 2 => format!("{:<1$}", cells[column], WIDTHS[column]),
        _ => format!("{:>1$}", cells[column], WIDTHS[column]),
    };
    println!("| {} |", (0..cells.len()).map(pad).collect::<Vec<_>>().join(" | "));
}

fn duration(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..1e-3 => (seconds * 1e6, "µs"),
        ..1.0 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    format!("{value:.*} {unit}", usize::from(value < 100.0) + usize::from(value < 10.0))
}
