//! Joins an AI phone agent's log with its recording.

mod call;
mod checks;
mod config;
mod error;
mod evidence;
mod import;
mod text;
mod wording;
