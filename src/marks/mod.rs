//! The append-only record of what reviewers heard, judged and corrected.

mod mark;
mod store;

pub use mark::{AudioDigest, Judgement, Listened, Mark, Physical, Question, Target, TargetKind, VERSION, Via};
pub use store::{Shelf, safe_name};
