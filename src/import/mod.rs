//! Finds calls on disk and reads them.

mod discover;
pub mod document;
pub mod formats;
pub mod native;
mod source;
pub mod timeline;
pub mod transcripts;

pub use discover::{CLIPS_FOLDER, Discovery, discover, openable};
pub use source::{Doubt, Source, format_names};
