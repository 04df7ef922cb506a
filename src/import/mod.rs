//! Finds calls on disk and reads them.

mod carrier;
mod discover;
pub mod document;
pub mod formats;
mod labels;
pub mod native;
mod source;
pub mod timeline;
pub mod transcripts;

pub use carrier::add_carrier_recording;
pub use discover::{CLIPS_FOLDER, Discovery, discover};
pub use source::{Doubt, Source, format_names};
