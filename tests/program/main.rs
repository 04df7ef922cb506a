//! The program, run as its users run it. The tests are one executable, since each one more costs a link.

#![cfg(test)]

mod audio_formats;
mod bad_input;
mod checks;
mod commands;
mod common;
mod formats;
mod intake;
mod judge;
mod manual;
mod mono;
mod properties;
mod pull;
mod replay;
mod said;
mod terminal;
mod tools;
mod transcribe;
