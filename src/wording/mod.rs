//! What words mean, from phrase lists.

mod claims;
mod conversation;
mod deed;
mod lexicon;
mod list;
mod pattern;
mod phrases;
mod refusals;
mod scope;
mod sentence;
mod tool_text;
mod words;

pub use claims::{Assertion, Force};
pub use deed::{ACCOUNT, CHANGE, CONTROL, DETAILS, Deed, NOTE, Names, READ, SLOT, STANDING, UNDO};
pub use lexicon::Lexicon;
pub use phrases::Phrases;
pub use refusals::Unreadable;
pub use sentence::Sentence;
pub use tool_text::name_words;
pub use words::{comparable, words};
