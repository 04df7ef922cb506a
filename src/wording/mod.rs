//! What words mean, from phrase lists.

mod conversation;
mod lexicon;
mod list;
mod pattern;
mod phrases;
mod sentence;
mod words;

pub use lexicon::Lexicon;
pub use phrases::Phrases;
pub use words::words;
