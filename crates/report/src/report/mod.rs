//! A diagnosis as data, and a file for each way of writing it.

mod claims;
pub mod clip;
pub mod csv;
pub mod ending;
pub mod junit;
pub mod markdown;
mod model;
mod redact;
mod replies;
mod states;
mod summary;
pub mod table;
pub mod text;
pub mod transcript;
mod upgrade;

pub use model::*;
pub use redact::Redactor;
pub use upgrade::SavedForm;
