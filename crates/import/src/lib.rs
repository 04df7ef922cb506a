//! Finds calls on disk and reads them.

mod carrier;
mod discover;
pub mod document;
pub mod fit;
pub mod formats;
pub mod homemade;
pub mod labels;
mod leftovers;
pub mod mapping;
pub mod native;
mod read;
pub mod timeline;
pub mod transcripts;
mod unpack;

pub use carrier::add_carrier_recording;
pub use discover::{CLIPS_FOLDER, Discovery, Readers, discover, files_named};
pub use read::{format_names, read_call};
pub use unpack::unpack;
