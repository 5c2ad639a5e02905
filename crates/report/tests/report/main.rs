//! The document model, the figures and the number formats.

mod documents;
mod figures;
mod numbers;
