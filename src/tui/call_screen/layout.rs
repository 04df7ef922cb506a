//! Where everything on the call's screen goes. Drawing and the mouse share it.
//!
//! ```text
//! header, and notes on the call as a whole
//! strip: the whole call
//! timeline                   | scorecard, if the log brings several grades
//! window: lanes, wait, chain, words
//! findings                   | tools, transcript, latency, scorecard
//! ```
//! An enlarged pane keeps the window under it, except the transcript, which keeps the strip over it.
//!
//! Under 100 columns the lower panes are tabs of one. A part with nothing to say takes no room. Sizes depend on the
//! call and not on the selection, so that nothing jumps as the cursor moves.

use earwitness_analysis::diagnosis::scorecard::passes;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout as Split, Position, Rect};

use super::header;
use crate::tui::view::{Pane, View};
use crate::tui::wave::Sound;

const WIDE: u16 = 100;
const SHORT: u16 = 22;
const TALL: u16 = 30;
const VERY_TALL: u16 = 46;
const FOOTER_ROWS: u16 = 2;
const SCORECARD_WIDTH: u16 = 48;
/// With fewer pass-or-fail grades in the log, the scorecard is only a tab.
const GRADES_FOR_A_CORNER: usize = 3;
/// Beyond this, room goes to the timeline and its words.
const MOST_LOWER_ROWS: usize = 11;
/// Room for the selected entry's details.
const FINDING_DETAIL_ROWS: usize = 5;
const TOOL_DETAIL_ROWS: usize = 9;

/// A titled area that shows one of its panes.
pub struct Slot {
    pub area: Rect,
    pub tabs: Vec<Pane>,
    pub shown: Pane,
}

/// How many rows each part of the window has, from the top, under its title.
#[derive(Clone, Copy, Default)]
pub struct WindowRows {
    pub state_names: u16,
    pub lanes: u16,
    pub per_lane: u16,
    pub wait: u16,
    pub axis: u16,
    /// The chain and the words.
    pub text: u16,
}

pub struct Layout {
    pub header: Rect,
    pub notes: Rect,
    pub strip: Rect,
    pub window: Rect,
    pub window_rows: WindowRows,
    pub slots: Vec<Slot>,
}

impl Slot {
    pub fn body(&self) -> Rect {
        Rect { y: self.area.y + self.area.height.min(1), height: self.area.height.saturating_sub(1), ..self.area }
    }
}

impl WindowRows {
    fn of(view: &View, height: u16) -> Self {
        let text = u16::from(view.evidence().has_log) + word_rows(view, height);
        let Some(sound) = view.sound() else { return Self { text, ..Self::default() } };
        let per_lane = match (sound, height) {
            (Sound::Logged(_), _) | (_, ..TALL) => 1,
            (_, VERY_TALL..) => 3,
            _ => 2,
        };
        let outline = view.outline();
        // A state's row gives the wait, so without its stages a lane would add nothing.
        let shows_waits = if outline.has_states { outline.has_stages } else { outline.has_waits };
        Self {
            state_names: u16::from(outline.has_states && height >= SHORT),
            lanes: sound.lanes().len() as u16,
            per_lane,
            wait: u16::from(height >= if outline.has_states { TALL } else { SHORT } && shows_waits),
            axis: 1,
            text,
        }
    }

    /// Those in which a column stands for a time.
    pub fn timed(self) -> u16 {
        self.state_names + self.lanes * self.per_lane + self.wait + self.axis
    }
}

fn word_rows(view: &View, height: u16) -> u16 {
    match height {
        _ if view.is_enlarged() || (!view.outline().has_words && view.transcribed().is_empty()) => 0,
        VERY_TALL.. => 5,
        TALL.. => 4,
        SHORT.. => 2,
        _ => 0,
    }
}

impl Layout {
    pub fn of(view: &View, area: Rect) -> Self {
        let is_reading = view.is_reading();
        let notes = if is_reading && area.height < TALL { 0 } else { header::notes(view, area).len() as u16 };
        let shows_strip = area.height >= SHORT && (is_reading || !view.is_enlarged());
        // Its lanes, with a title over them and an axis under them. On a very tall screen its markers have a row too.
        let around_lanes = 2 + u16::from(area.height >= VERY_TALL);
        let strip = view.sound().filter(|_| shows_strip).map_or(0, |sound| sound.lanes().len() as u16 + around_lanes);
        let window_rows = if is_reading { WindowRows::default() } else { WindowRows::of(view, area.height) };
        let window = u16::from(!is_reading) + window_rows.timed() + window_rows.text;
        let free = area.height.saturating_sub(1 + notes + strip + window + FOOTER_ROWS);
        let has_corner = has_scorecard_corner(view, area);
        let upper = if view.is_enlarged() { free } else { timeline_rows(view, free, has_corner) };
        let heights = [1, notes, strip, upper, window, free - upper, FOOTER_ROWS].map(Length);
        let [header, notes, strip, upper, window, lower, _] = Split::vertical(heights).areas(area);
        let slots = if view.is_enlarged() {
            vec![Slot { area: upper, tabs: view.panes().collect(), shown: view.focus() }]
        } else {
            upper_slots(upper, has_corner).into_iter().chain(lower_slots(view, lower, has_corner)).collect()
        };
        Self { header, notes, strip, window, window_rows, slots }
    }

    /// The rows of the window in which a column stands for a time.
    pub fn lanes(&self) -> Rect {
        Rect { y: self.window.y + 1, height: self.window_rows.timed(), ..self.window }.intersection(self.window)
    }

    pub fn slot_at(&self, at: Position) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.area.contains(at))
    }

    /// `None` while the pane is not shown.
    pub fn body(&self, pane: Pane) -> Option<Rect> {
        self.slots.iter().find(|slot| slot.shown == pane).map(Slot::body)
    }
}

fn has_scorecard_corner(view: &View, area: Rect) -> bool {
    let grades = view.evidence().call.assessments.iter().filter(|it| passes(&it.value).is_some());
    area.width >= WIDE && area.height >= TALL && grades.count() >= GRADES_FOR_A_CORNER
}

/// The timeline's share of the `free` rows. The lower panes get what they can use, up to half or a set height.
fn timeline_rows(view: &View, free: u16, has_corner: bool) -> u16 {
    let rows_of = |pane: Pane, details: usize| match view.listing(pane).entries.len() {
        0 => 0,
        entries => entries + details,
    };
    let side = view.tab().map_or(0, |tab| rows_of(tab, if tab == Pane::Tools { TOOL_DETAIL_ROWS } else { 2 }));
    let lower = 1 + rows_of(Pane::Findings, FINDING_DETAIL_ROWS).max(side);
    let corner = if has_corner { rows_of(Pane::Scorecard, 2) } else { 0 };
    let wanted = 1 + rows_of(Pane::Timeline, 0).max(corner);
    let free = usize::from(free);
    wanted.min(free - lower.min(free.div_ceil(2)).min(MOST_LOWER_ROWS)) as u16
}

fn only(pane: Pane, area: Rect) -> Slot {
    Slot { area, tabs: vec![pane], shown: pane }
}

fn upper_slots(area: Rect, has_corner: bool) -> Vec<Slot> {
    if !has_corner {
        return vec![only(Pane::Timeline, area)];
    }
    let [timeline, scorecard] = Split::horizontal([Fill(1), Length(SCORECARD_WIDTH)]).spacing(2).areas(area);
    vec![only(Pane::Timeline, timeline), only(Pane::Scorecard, scorecard)]
}

fn lower_slots(view: &View, area: Rect, has_corner: bool) -> Vec<Slot> {
    let is_above = |pane: &Pane| *pane == Pane::Timeline || (has_corner && *pane == Pane::Scorecard);
    let mut tabs: Vec<Pane> = view.panes().filter(|pane| !is_above(pane)).collect();
    let findings = Some(Pane::Findings).filter(|pane| tabs.contains(pane));
    let side = view.tab().filter(|pane| tabs.contains(pane));
    if let (Some(findings), Some(side), WIDE..) = (findings, side, area.width) {
        let [left, right] = Split::horizontal([Fill(1), Fill(1)]).spacing(2).areas(area);
        tabs.retain(|&pane| pane != findings);
        return vec![only(findings, left), Slot { area: right, tabs, shown: side }];
    }
    let focused = Some(view.focus()).filter(|pane| tabs.contains(pane));
    let shown = focused.or(findings).or(side).or(tabs.first().copied());
    shown.map(|shown| Slot { area, tabs, shown }).into_iter().collect()
}
