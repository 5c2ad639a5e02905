//! The columns that the options name as the groups and the time.

use collinear_frame::{Design, SideColumn};
use collinear_syntax::Dialect;

use super::clues::codes;
use crate::error::Error;
use crate::options::DataOptions;

pub(crate) struct Given<'a> {
    pub group: Option<&'a SideColumn>,
    pub time: Option<&'a SideColumn>,
    response: Option<&'a String>,
}

impl<'a> Given<'a> {
    pub fn of(design: &'a Design, options: &DataOptions) -> Self {
        let column = |name: &Option<String>| design.side_column(name.as_deref()?);
        Self {
            group: column(&options.group),
            time: column(&options.time),
            response: design.response.as_ref(),
        }
    }

    /// Refuses a column that cannot do the job for which it was named.
    pub fn check(&self, dialect: Dialect) -> Result<(), Error> {
        if self.group.zip(self.time).is_some_and(|(group, time)| group.name == time.name) {
            let [group, time] = ["group", "time"].map(|option| dialect.name(option));
            return Err(Error::Usage(format!("{group} and {time} name the same column; keep one of them")));
        }
        for (option, column) in [("group", self.group), ("time", self.time)] {
            let Some(column) = column else { continue };
            let codes = codes(&column.values);
            if codes.len() > 1 && codes.iter().all(|&code| code == codes[0]) {
                return Err(Error::Input(format!(
                    "{} has the same value in every row; name a column that tells the rows apart",
                    dialect.option(option, &column.name)
                )));
            }
        }
        match self.time.filter(|time| self.response == Some(&time.name)) {
            Some(time) => Err(Error::Usage(format!(
                "{} is the response; name the column of dates or periods",
                dialect.option("time", &time.name)
            ))),
            None => Ok(()),
        }
    }
}
