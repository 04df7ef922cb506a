//! The append-only record of what reviewers heard, judged and corrected.

pub mod file;
mod mark;
mod owner;
mod store;

pub use file::{SUFFIX, portable_name, safe_name};
pub use mark::{Digests, Judgement, Listened, Mark, Physical, Question, Target, TargetKind, VERSION, Via};
pub use owner::MarkedCall;
pub use store::{MarkStore, Stored};
