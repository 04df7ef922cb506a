//! Finds calls on disk and reads them.

pub mod document;
pub mod formats;
pub mod transcripts;
