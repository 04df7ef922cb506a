//! The commands that scripts rely on: their exit codes, their output and the files that they read and write.

mod cache;
mod choosing;
mod clip;
mod figures;
mod folders;
mod gate;
mod many_calls;
mod missing_evidence;
mod old_reports;
pub mod outcomes;
mod overview;
mod own_files;
mod page;
mod reading;
mod redaction;
mod reference;
mod report;
mod roles;
mod rules;
mod secrets;
mod settings;
mod two_recordings;
