//! Asks a language model about calls, checks what it quotes, and saves what holds.
//!
//! A `dossier` is what the model is shown of a call, and a `job` is what is still to be asked about it. A job becomes one
//! `request`, or several for a long call. They go to a `server`, a `program` or a `batch` file, and `answer` reads what
//! comes back.

mod answer;
mod asker;
pub mod batch;
mod dossier;
mod job;
mod merge;
mod program;
mod prompt;
mod request;
mod server;

pub use asker::{Asker, Model};
pub use earwitness_net::Trouble;
pub use job::{Job, Order};
pub use program::Program;
pub use request::Request;
pub use server::Server;

/// With the answer, this fits a context of 32k tokens. It holds a call of well over an hour.
pub const DEFAULT_PROMPT_TOKENS: usize = 24_000;
/// An answer takes a few hundred tokens, and a model that reasons first takes thousands more.
pub const DEFAULT_ANSWER_TOKENS: u32 = 8000;
/// A local model on a processor may take minutes.
pub const DEFAULT_TIMEOUT_S: u64 = 300;
/// Few enough for the lowest rate limits of hosted models, and as many as a local server works on at once.
pub const DEFAULT_JOBS: usize = 4;
