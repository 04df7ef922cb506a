//! The screen of one call: its view and the playback, acting together, and how they are drawn.

mod chain;
pub mod draw;
mod header;
mod layout;
mod mouse;
mod strip;
mod wait;
mod window;
mod words;
mod wrapping;

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::call::CallMs;
use earwitness_report::find::Filter;
use earwitness_report::reading::Part;
use layout::Layout;
use ratatui::layout::Rect;

use super::keys::Action;
use super::panes::{self, transcript};
use super::playback::Playback;
use super::task::{CallId, HandOff, RequestId, Response, Task};
use super::view::{Entry, Match, Pane, Transcribed, View};
use crate::playback::Event;

pub struct CallScreen<'a> {
    pub view: &'a mut View,
    pub playback: &'a mut Playback,
}

/// Scrolls each visible pane so that its selected entry shows, with its details.
pub fn scroll_to_selection(view: &mut View, playing_at: Option<CallMs>, area: Rect) {
    for slot in Layout::of(view, area).slots {
        let body = slot.body();
        if slot.shown == Pane::Transcript {
            transcript::scroll(view, playing_at, body);
            continue;
        }
        let rows = usize::from(body.height).saturating_sub(panes::taken_rows(slot.shown, view, body));
        view.scroll(slot.shown, rows);
    }
}

fn move_in_focus(view: &mut View, action: Action, body: Rect) {
    if view.focus() == Pane::Transcript {
        transcript::move_cursor(view, action, body);
    } else {
        view.move_cursor(action, body.height.into());
    }
}

fn about_match(found: Match) -> Response {
    let next = if found.of > 1 { " Press / and Enter for the next." } else { "" };
    Response::remark(format!("Match {} of {}.{next}", found.number, found.of))
}

impl CallScreen<'_> {
    pub fn act(&mut self, action: Action, area: Rect) -> Response {
        match action {
            Action::NextFinding(_) if self.view.diagnosis().shown().next().is_none() => {
                Response::remark("This call has no findings.")
            }
            Action::NextFinding(direction) => self.navigate(|view| view.next_finding(direction)),
            Action::NextPane(direction) => self.navigate(|view| view.next_pane(direction)),
            Action::Move(_) | Action::Page(_) | Action::First | Action::Last => {
                let body = Layout::of(self.view, area).body(self.view.focus());
                self.navigate(|view| move_in_focus(view, action, body.unwrap_or_default()))
            }
            Action::Read | Action::Back if self.view.is_reading() => self.navigate(View::stop_reading),
            Action::Read if !self.view.can_be_read() => Response::remark("This call has no turns to read."),
            Action::Read => self.navigate(|view| view.start_reading(false)),
            Action::Enlarge | Action::Back => self.navigate(View::toggle_enlarged),
            Action::Zoom(steps) => self.navigate(|view| view.zoom_by(steps)),
            Action::SetStart | Action::SetEnd => self.set_edge(action),
            Action::ShiftWindowMs(ms) => {
                self.view.shift_window(ms);
                self.playback.stop()
            }
            Action::SwitchRecording if !self.view.has_two_recordings() => {
                Response::warning("This call has no second recording. --carrier-recording FILE adds one.")
            }
            Action::SwitchRecording => {
                self.view.switch_recording();
                self.playback.follow_recording(self.view)
            }
            Action::HandOff => self.hand_off(),
            Action::Transcribe => self.transcribe(),
            _ => self.playback.act(action, self.view),
        }
    }

    /// The sound stops if `change` moves the selection, or to another recording.
    fn navigate(&mut self, change: impl FnOnce(&mut View)) -> Response {
        let before = (self.view.selected(), self.view.recording());
        change(self.view);
        if (self.view.selected(), self.view.recording()) == before { Response::none() } else { self.playback.stop() }
    }

    fn set_edge(&mut self, action: Action) -> Response {
        match self.playback.playhead() {
            None => return Response::warning("Play, seek or click first: the edge goes to the playhead."),
            Some(at) if action == Action::SetStart => self.view.set_window_start(at),
            Some(at) => self.view.set_window_end(at),
        }
        Response::none()
    }

    fn hand_off(&self) -> Response {
        let view = &self.view;
        Response::from(Task::HandOff(Box::new(HandOff {
            diagnosis: view.diagnosis().clone(),
            finding: view.fault_marked_on_window().or(view.current_finding()),
            window: view.window(),
            channel: view.channel(),
        })))
    }

    fn transcribe(&mut self) -> Response {
        // The words are shown under the window.
        if self.view.is_reading() {
            self.view.stop_reading();
        }
        let task = Task::Transcribe(self.view.call(), self.view.diagnosis().clone(), self.view.window());
        Response::remark("Transcribing the window in the background; a model's first use downloads it…")
            .then(task.into())
    }

    pub fn on_transcribed(&mut self, call: CallId, lines: Vec<Transcribed>) -> Response {
        if call != self.view.call() {
            return Response::none();
        }
        let is_empty = lines.is_empty();
        self.view.set_transcribed(lines);
        Response::success(if is_empty {
            "The window holds no words."
        } else {
            "Transcribed by a machine; only listening verifies it."
        })
    }

    /// With no terms, it goes on with the last ones.
    pub fn find(&mut self, filter: Filter) -> Response {
        if !filter.is_empty() {
            self.view.search_for(filter);
        }
        match self.view.select_next_match() {
            Some(found) => self.playback.stop().then(about_match(found)),
            None => Response::warning("Nothing in this call has those words."),
        }
    }

    /// Words and tool calls are shown in the transcript, and a finding with its evidence. With no match, a call that is
    /// to be read begins at its start.
    pub fn open_at_match(&mut self, filter: Filter, is_to_read: bool) -> Response {
        self.view.search_for(filter);
        let found = self.view.select_first_match();
        if is_to_read || found.is_some_and(|found| matches!(found.part, Part::Turn(_) | Part::Tool(_))) {
            self.view.start_reading(true);
        }
        if is_to_read && found.is_none() {
            self.view.select_in(Pane::Transcript, 0);
        }
        found.map(about_match).unwrap_or_default()
    }

    pub fn select_and_play(&mut self, entry: Entry) -> Response {
        self.view.select(entry);
        self.playback.stop().then(self.playback.play_window(self.view.channel(), self.view))
    }

    /// Shows the call with new marks, or as read again. The sound stops unless it is still the selection's.
    pub fn replace(&mut self, request: RequestId, diagnosis: Diagnosis) -> Response {
        let sound = |view: &View| {
            let placement = view.audio().map(|audio| (audio.agent_side, audio.map().steps().to_vec()));
            (view.window().start, view.channel(), view.recording(), placement)
        };
        let before = sound(self.view);
        self.view.replace(request, diagnosis);
        if sound(self.view) == before { Response::none() } else { self.playback.stop() }
    }

    pub fn on_playback(&mut self, id: u64, event: &Event) -> Response {
        if let (Event::Played(span, via), Some(channel)) = (event, self.playback.counted_channel(id)) {
            self.view.add_listened(channel, *span, *via);
        }
        let response = self.playback.on_event(id, event, self.view);
        if let Some(at) = self.playback.leading_playhead() {
            self.view.select_row_at(at);
        }
        response
    }
}
