//! The one place that hides credentials and card numbers, whatever format a call came in.
//!
//! A call passes through here before it is judged, so no finding, report or screen can hold what was hidden. A secret
//! is known by its key's name (`keys`), its shape (`shapes`, `cards`) or the words around it (`talk`, `passwords`).
//! Once it is known, it is hidden wherever else the call has it.

mod call;
mod cards;
mod cues;
mod data;
mod groups;
mod keys;
mod passwords;
mod shapes;
mod talk;
#[cfg(test)]
mod tests;
mod vault;

use earwitness_analysis::diagnosis::Detection;
use earwitness_analysis::marks::Stored;
use earwitness_model::call::Speaker;

pub use self::call::{hide_in_call, hide_in_declaration};
use self::talk::{Line, Voice};
use self::vault::Vault;

/// Text that stands alone, such as an error's message.
pub fn hidden_in(text: &str) -> String {
    let mut text = text.to_owned();
    Vault::default().hide_in_text(&mut text, keys::Key::Plain);
    text
}

/// Lines that were just recognised from a recording, in the order of their times.
pub fn hide_in_lines<'a>(lines: impl IntoIterator<Item = (Speaker, &'a mut String)>) {
    let line = |(speaker, text)| Line { voice: Voice::Recognised(Some(speaker)), text };
    let mut lines: Vec<Line> = lines.into_iter().map(line).collect();
    Vault::default().hide_everywhere(|vault| vault.hide_in_talk(&mut lines));
}

/// A reviewer may type what they heard into a note.
pub fn hidden_in_notes(mut stored: Stored) -> Stored {
    for note in stored.marks.iter_mut().filter_map(|mark| mark.note.as_mut()) {
        *note = hidden_in(note);
    }
    stored
}

/// A broken rule quotes the arguments that it wants, which may be a test account's PIN.
pub fn hide_in_rulings(detection: &mut Detection) {
    for hit in detection.hits.iter_mut().map(|detected| &mut detected.hit).filter(|hit| hit.rule.is_some()) {
        hit.message = hidden_in(&hit.message);
    }
}

/// Whether `word` is in a list that has a space after each word but the last.
fn is_listed(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}
