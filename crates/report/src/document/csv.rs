//! CSV text, a row at a time.

use crate::escape::spreadsheet;

pub(crate) struct Csv(csv::Writer<Vec<u8>>);

impl Csv {
    pub fn new<'a>(header: impl IntoIterator<Item = &'a str>) -> Self {
        let mut csv = Self(csv::Writer::from_writer(Vec::new()));
        csv.row(header.into_iter().map(spreadsheet));
        csv
    }

    /// A user's text must have been through [`spreadsheet`].
    pub fn row(&mut self, fields: impl IntoIterator<Item: AsRef<[u8]>>) {
        self.0.write_record(fields).expect("rows are of one length, and memory takes them");
    }

    pub fn text(self) -> String {
        String::from_utf8(self.0.into_inner().unwrap_or_default()).unwrap_or_default()
    }
}
