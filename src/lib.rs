//! Joins an AI phone agent's log with its recording.

mod audio;
mod call;
mod checks;
mod config;
mod contract;
mod error;
mod evidence;
mod import;
#[cfg(test)]
mod testing;
mod text;
mod transcribe;
mod wording;
