//! Tables, charts and reports for collinear fits and studies.
