//! What words mean, from phrase lists.

mod acts;
mod answering;
mod claims;
mod dialogue;
mod lexicon;
mod list;
mod meaning;
mod money;
mod numbers;
mod pattern;
mod phrases;
mod refusals;
mod requests;
mod scope;
mod sentence;
mod tongue;
mod tool_text;
pub mod values;
mod wanted;
mod words;

pub use acts::{Act, Acts};
pub use answering::Opening;
pub use claims::{Assertion, Force};
pub use dialogue::SPELLING;
pub use lexicon::{Language, Lexicon};
pub use meaning::*;
pub use money::{Payment, StatedAmount};
pub use numbers::{characters, numbers};
pub use phrases::Phrases;
pub use refusals::Unreadable;
pub use requests::Wish;
pub use sentence::{Sentence, split as split_sentences};
pub use tongue::Tongue;
pub use tool_text::{ToolName, name_words};
pub use wanted::WantedPhrase;
pub use words::{comparable, has_words, shared_words, spoken_characters, stem, words};
