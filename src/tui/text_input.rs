//! The line on which a filter, a search, a question or a note is typed.

use crossterm::event::{Event, KeyCode};
use tui_input::Input;
use tui_input::backend::crossterm::EventHandler;

use super::message::Typed;
use super::new_mark::NewMark;

pub enum Purpose {
    Filter,
    Find,
    /// With the sentence that says what would be sent, and to whom.
    Ask(String),
    /// With the mark whose target the note is about.
    Note(Box<NewMark>),
}

pub struct TextInput {
    pub purpose: Purpose,
    /// Why the text cannot be accepted as it is.
    pub refusal: Option<String>,
    input: Input,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Editing {
    GoesOn,
    Accepted,
    Cancelled,
}

impl TextInput {
    pub fn new(purpose: Purpose, text: &str) -> Self {
        Self { purpose, refusal: None, input: Input::new(text.to_owned()) }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    /// The text before the cursor, and the rest.
    pub fn split_at_cursor(&self) -> (&str, &str) {
        let text = self.text();
        text.split_at(text.char_indices().nth(self.input.cursor()).map_or(text.len(), |(at, _)| at))
    }

    pub fn edit(&mut self, typed: &Typed) -> Editing {
        match typed {
            Typed::Key(key) if key.code == KeyCode::Enter => return Editing::Accepted,
            Typed::Key(key) if key.code == KeyCode::Esc => return Editing::Cancelled,
            Typed::Key(key) => drop(self.input.handle_event(&Event::Key(*key))),
            Typed::Paste(pasted) => self.insert(&as_text(pasted)),
        }
        Editing::GoesOn
    }

    fn insert(&mut self, text: &str) {
        let (before, after) = self.split_at_cursor();
        let cursor = self.input.cursor() + text.chars().count();
        self.input = Input::new(format!("{before}{text}{after}")).with_cursor(cursor);
    }
}

/// Terminals paste a line break as a carriage return. Other control characters are dropped.
fn as_text(pasted: &str) -> String {
    let lines = pasted.replace("\r\n", "\n").replace('\r', "\n");
    lines.chars().filter(|&c| !c.is_control() || c == '\n' || c == '\t').collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paste_goes_in_at_the_cursor_with_its_line_breaks() {
        let mut input = TextInput::new(Purpose::Find, "șa");
        input.edit(&Typed::Key(KeyCode::Left.into()));
        assert_eq!(input.edit(&Typed::Paste("one\r\ntwo\r\u{1b}".into())), Editing::GoesOn);
        assert_eq!(input.split_at_cursor(), ("șone\ntwo\n", "a"));
    }
}
