//! Finds calls on disk and reads them.

pub mod artifact;
mod discover;
pub mod document;
pub mod formats;
pub mod native;
mod source;
pub mod transcripts;

pub use discover::{CLIPS_FOLDER, Discovery, discover, openable};
pub use source::{Source, format_names};
