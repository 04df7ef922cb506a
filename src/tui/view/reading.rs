//! Reading the call: its transcript over the whole screen.

use earwitness_model::call::CallMs;
use earwitness_report::reading::Part;

use super::{Pane, View};

/// How the screen was before the transcript took it.
#[derive(Clone, Copy, Debug)]
pub struct WayBack {
    focus: Pane,
    tab: Option<Pane>,
    /// The call was opened on its transcript, so going back closes it.
    closes_call: bool,
}

impl View {
    pub fn can_be_read(&self) -> bool {
        self.has_pane(Pane::Transcript)
    }

    pub fn is_reading(&self) -> bool {
        self.is_enlarged && self.focus == Pane::Transcript
    }

    pub fn was_opened_to_read(&self) -> bool {
        self.is_reading() && self.way_back.is_some_and(|way| way.closes_call)
    }

    /// The selection stays, so that whatever is playing goes on.
    pub fn start_reading(&mut self, closes_call: bool) {
        if self.can_be_read() {
            self.way_back = Some(WayBack { focus: self.focus, tab: self.tab, closes_call });
            self.focus_on(Pane::Transcript);
            self.is_enlarged = true;
        }
    }

    pub fn stop_reading(&mut self) {
        self.is_enlarged = false;
        if let Some(WayBack { focus, tab, .. }) = self.way_back.take().filter(|way| self.has_pane(way.focus)) {
            (self.focus, self.tab) = (focus, tab.filter(|&tab| self.has_pane(tab)));
        }
    }

    /// The transcript's line of the last turn that has begun by `at`.
    pub fn turn_line_at(&self, at: CallMs) -> Option<usize> {
        let (lines, turns) = (&self.outline.transcript, &self.evidence().conversation.turns);
        let begun = &lines[..lines.partition_point(|line| line.at <= at)];
        let last = begun.iter().rposition(|line| matches!(line.part, Part::Turn(_)))?;
        // The other party's short remark may lie inside a long turn, which goes on after it.
        let is_going = |part| matches!(part, Part::Turn(turn) if turns[turn].span.contains(at));
        begun.iter().rposition(|line| is_going(line.part)).or(Some(last))
    }

    /// The transcript's first line from `at` on, or else its last.
    pub(super) fn line_from(&self, at: CallMs) -> Option<usize> {
        let lines = &self.outline.transcript;
        Some(lines.partition_point(|line| line.at < at).min(lines.len().checked_sub(1)?))
    }
}
