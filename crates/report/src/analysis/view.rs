//! What every result can be shown as.

use collinear_core::Error;

use crate::{Document, Table};

/// A result, in each form that it can be shown.
pub trait View {
    /// For a person. It leaves out the [`warnings`](Self::warnings).
    fn document(&self, figures: Figures) -> Result<Document, Error>;
    /// The main table in full, with the column names of the JSON.
    fn table(&self) -> Table;
    /// For a program. Undefined and infinite values are `null`.
    fn json(&self) -> serde_json::Value;
    /// What was skipped, left out or found undefined.
    fn warnings(&self) -> Vec<String>;

    /// The JSON without any key that is slow to make and grows with the data, such as each row's scores.
    fn brief_json(&self) -> serde_json::Value {
        self.json()
    }

    /// The document with its warnings, to be read apart from the place where they were raised.
    fn annotated(&self, figures: Figures) -> Result<Document, Error> {
        let (mut document, warnings) = (self.document(figures)?, self.warnings());
        if !warnings.is_empty() {
            document.heading("Notes").bullets(warnings);
        }
        Ok(document)
    }
}

/// Whether a document has figures, which can take longer to compute than the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figures {
    /// Text and tables alone.
    Omit,
    /// With figures.
    Draw,
}

/// A result that owns its data, and makes its [`View`] when one is wanted.
pub trait Viewed {
    /// Calls `show` with the view.
    fn with_view<R>(&self, show: impl FnOnce(&dyn View) -> R) -> R;
}

impl<T: Viewed> View for T {
    fn document(&self, figures: Figures) -> Result<Document, Error> {
        self.with_view(|view| view.document(figures))
    }

    fn table(&self) -> Table {
        self.with_view(|view| view.table())
    }

    fn json(&self) -> serde_json::Value {
        self.with_view(|view| view.json())
    }

    fn brief_json(&self) -> serde_json::Value {
        self.with_view(|view| view.brief_json())
    }

    fn warnings(&self) -> Vec<String> {
        self.with_view(|view| view.warnings())
    }
}
