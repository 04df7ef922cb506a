//! Tells a paste from typing where the terminal does not. On Windows a paste arrives as keys.

use std::io;
use std::time::Duration;

use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};

/// No finger is this fast, and a key that is held down repeats three times slower.
const PASTED_WITHIN: Duration = Duration::from_millis(10);

/// The next event, with any that follow it faster than anyone types.
pub fn read_burst() -> io::Result<Vec<Event>> {
    let mut burst = vec![event::read()?];
    while burst.iter().any(|event| character(event).is_some()) && event::poll(PASTED_WITHIN)? {
        burst.push(event::read()?);
    }
    Ok(as_paste(burst))
}

/// One paste in place of a burst's text. A key that is held down may pile up too, so one character alone is no paste.
fn as_paste(mut burst: Vec<Event>) -> Vec<Event> {
    let text: String = burst.iter().filter_map(character).collect();
    if text.chars().any(|c| !text.starts_with(c)) {
        burst.retain(|event| !matches!(event, Event::Key(_)));
        burst.push(Event::Paste(text));
    }
    burst
}

fn character(event: &Event) -> Option<char> {
    let key = event.as_key_event().filter(|key| key.kind != KeyEventKind::Release)?;
    // Windows reports AltGr as Ctrl with Alt.
    let is_shortcut = key.modifiers.contains(KeyModifiers::CONTROL) != key.modifiers.contains(KeyModifiers::ALT);
    match key.code {
        KeyCode::Char(c) if !is_shortcut => Some(c),
        KeyCode::Enter => Some('\n'),
        KeyCode::Tab => Some('\t'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEvent;

    use super::*;

    fn keys(codes: &[KeyCode]) -> Vec<Event> {
        let event = |code, kind| Event::Key(KeyEvent::new_with_kind(code, KeyModifiers::NONE, kind));
        codes.iter().flat_map(|&code| [event(code, KeyEventKind::Press), event(code, KeyEventKind::Release)]).collect()
    }

    #[test]
    fn a_burst_of_text_is_a_paste_and_a_held_key_is_not() {
        let pasted = keys(&[KeyCode::Char('x'), KeyCode::Char('y'), KeyCode::Enter]);
        assert_eq!(as_paste(pasted), [Event::Paste("xy\n".into())]);
        let held = keys(&[KeyCode::Char('j'); 3]);
        assert_eq!(as_paste(held.clone()), held);
    }
}
