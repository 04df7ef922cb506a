//! Where everything in the call view goes. Drawing and the mouse share it.
//!
//! ```text
//! header
//! strip: the whole call
//! states                     | scorecard, if the call has tools or grades
//! window: lanes, chain, words
//! findings                   | tools, words, latency
//! ```
//! Under 100 columns the lower panes are tabs of one, and on a short screen the strip goes.

use ratatui::layout::{Constraint, Layout as Split, Position, Rect};

use crate::tui::view::{Pane, View};
use crate::tui::wave;

const WIDE: u16 = 100;
const TALL: u16 = 30;
const SCORECARD_WIDTH: u16 = 48;

/// A titled area that shows one of its panes.
pub struct Slot {
    pub area: Rect,
    pub tabs: Vec<Pane>,
    pub shown: Pane,
}

pub struct Layout {
    pub header: Rect,
    pub strip: Rect,
    pub window: Rect,
    /// The height of each lane in the window.
    pub lane_rows: usize,
    pub slots: Vec<Slot>,
}

impl Slot {
    pub fn body(&self) -> Rect {
        Rect { y: self.area.y + self.area.height.min(1), height: self.area.height.saturating_sub(1), ..self.area }
    }
}

impl Layout {
    pub fn of(view: &View, area: Rect) -> Self {
        use Constraint::{Fill, Length};
        let (evidence, is_wide, is_tall) = (view.evidence(), area.width >= WIDE, area.height >= TALL);
        let lanes = evidence.audio.as_ref().map_or(0, |audio| wave::lanes(audio).len()) as u16;
        let lane_rows = 1 + u16::from(is_tall) + u16::from(area.height >= 48);
        let strip = if is_tall && lanes > 0 && !view.is_enlarged() { lanes + 1 } else { 0 };
        let waves = if lanes > 0 { lanes * lane_rows + 2 } else { 0 };
        let words = match area.height {
            _ if view.is_enlarged() => 0,
            TALL.. => 3 + u16::from(!evidence.recognised.is_empty() || !view.transcribed().is_empty()),
            22.. => 2,
            _ => 0,
        };
        let window = 1 + waves + 1 + words;
        let free = area.height.saturating_sub(1 + strip + window + 2);
        let has_card = is_wide && is_tall && (view.story().is_some() || !evidence.call.assessments.is_empty());
        let wanted = (evidence.rows.len().min(500) as u16 + 1).max(if has_card { 8 } else { 0 });
        let upper =
            if view.is_enlarged() { free } else { wanted.min(free * if lanes > 0 { 9 } else { 7 } / 20).max(2) };
        let heights = [Length(1), Length(strip), Length(upper), Length(window), Fill(1), Length(2)];
        let [header, strip, upper, window, lower, _] = Split::vertical(heights).areas(area);

        let slot = |area, tabs: &[Pane]| {
            let wanted = [view.focus(), if is_wide { view.tab() } else { Pane::Findings }];
            let shown = wanted.into_iter().find(|pane| {
                tabs.contains(pane) && (*pane == view.focus() || !view.listing(*pane).entries.is_empty() || is_wide)
            });
            Slot {
                area,
                tabs: tabs.to_vec(),
                shown: shown.or(Some(view.tab()).filter(|tab| tabs.contains(tab))).unwrap_or(tabs[0]),
            }
        };
        let side_tabs = &Pane::ALL[2..Pane::ALL.len() - usize::from(has_card)];
        let mut slots = Vec::new();
        match (view.is_enlarged(), has_card) {
            (true, _) => slots.push(Slot { area: upper, tabs: Pane::ALL.to_vec(), shown: view.focus() }),
            (false, false) => slots.push(slot(upper, &[Pane::Timeline])),
            (false, true) => {
                let [states, card] = Split::horizontal([Fill(1), Length(SCORECARD_WIDTH)]).spacing(2).areas(upper);
                slots.extend([slot(states, &[Pane::Timeline]), slot(card, &[Pane::Scorecard])]);
            }
        }
        match (view.is_enlarged(), is_wide) {
            (true, _) => {}
            (false, false) => slots.push(slot(lower, &Pane::ALL[1..])),
            (false, true) => {
                let [findings, side] = Split::horizontal([Fill(1), Fill(1)]).spacing(2).areas(lower);
                slots.extend([slot(findings, &[Pane::Findings]), slot(side, side_tabs)]);
            }
        }
        Self { header, strip, window, lane_rows: lane_rows.into(), slots }
    }

    pub fn slot_at(&self, at: Position) -> Option<&Slot> {
        self.slots.iter().find(|slot| slot.area.contains(at))
    }

    /// `None` while the pane is not shown.
    pub fn body(&self, pane: Pane) -> Option<Rect> {
        self.slots.iter().find(|slot| slot.shown == pane).map(Slot::body)
    }
}
