//! The two lines under every screen: what is going on, and the keys that matter now.

mod advice;
mod hints;
mod input;

use earwitness_model::text::{clock, word};
pub use input::draw as draw_input;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Clear, Widget};

use super::keys::Screen;
use super::list::CallList;
use super::playback::Playback;
use super::problems::ProblemQueue;
use super::queue::{Queue, ToHear};
use super::task::StatusLine;
use super::theme::{ACCENT, DOUBT, FAINT, PLAIN, RULE, SELECTED, indented, paragraph, put, put_all, spread, text};
use super::workspace::Workspace;

const HEIGHT: u16 = 2;
const PROGRESS_CELLS: usize = 24;
const MOST_STATUS_LINES: usize = 4;

fn foot_of(area: Rect) -> Rect {
    Rect { y: area.bottom() - HEIGHT, height: HEIGHT, ..area }
}

pub fn draw(workspace: &Workspace, screen: Screen, status: Option<&StatusLine>, area: Rect, buffer: &mut Buffer) {
    let foot = foot_of(area);
    let mut left = workspace.queue().map(queue_badge).unwrap_or_default();
    let right = if let Some(status) = status {
        let width = usize::from(area.width).saturating_sub(left.width() + 2);
        let mut lines = indented(paragraph(&status.text, width, status.style), 1);
        lines.truncate(MOST_STATUS_LINES);
        left.extend(lines.pop().unwrap_or_default());
        draw_above(&lines, foot, buffer);
        activity(workspace, screen)
    } else {
        left.extend(activity(workspace, screen));
        let room = usize::from(area.width).saturating_sub(left.width() + 2);
        let advice = workspace.view().filter(|_| !workspace.holds_keys()).map(|view| advice::next_step(view, room));
        left.extend(advice.map(|advice| text(format!(" {advice}"), PLAIN)));
        adjustments_and_reviewer(workspace)
    };
    put(buffer, foot, 0, &spread(left, right, area.width, " "));
    put(buffer, foot, 1, &hints::line(workspace, screen, area.width));
}

/// A message too long for its line grows upwards, since its remedy comes last.
fn draw_above(lines: &[Line], foot: Rect, buffer: &mut Buffer) {
    let height = lines.len() as u16;
    let above = Rect { y: foot.y - height, height, ..foot };
    Clear.render(above, buffer);
    put_all(buffer, above, lines);
}

fn queue_badge(queue: &Queue) -> Line<'static> {
    let kind = match queue.current().map(|item| &item.what) {
        Some(ToHear::HealthyRow(_)) => ", a random healthy one",
        Some(ToHear::Pass(_)) => ", one that the model passed",
        Some(ToHear::Finding(_)) | None => "",
    };
    let progress = queue.problem().and_then(ProblemQueue::progress).map(|it| format!("· {it} ")).unwrap_or_default();
    vec![text(" ", PLAIN), text(format!(" queue: {} left{kind} {progress}", queue.left()), SELECTED)].into()
}

fn activity(workspace: &Workspace, screen: Screen) -> Line<'static> {
    match screen {
        _ if workspace.waiting().is_opening() => text(" reading the call… ", FAINT).into(),
        _ if workspace.waiting().is_saving() => text(" saving… ", FAINT).into(),
        Screen::Call => sound(workspace.playback()),
        Screen::List | Screen::Problems => progress_or_filter(workspace.list()),
    }
}

fn sound(playback: &Playback) -> Line<'static> {
    let Some(at) = playback.playhead() else { return Line::default() };
    if let Some(channel) = playback.playing_channel() {
        return text(format!(" ▶ playing {} {} ", word(&channel), clock(at)), ACCENT).into();
    }
    let state = if playback.is_paused() { "paused" } else { "at" };
    // At rest the playhead is given to the millisecond, for setting an edge.
    text(format!(" ‖ {state} {}{:02} ", clock(at), at.0.rem_euclid(100)), PLAIN).into()
}

fn progress_or_filter(list: &CallList) -> Line<'static> {
    let (all, done) = (list.len(), list.len() - list.calls().pending());
    if done < all {
        let filled = done * PROGRESS_CELLS / all;
        Line::from(vec![
            text(format!(" {}", "━".repeat(filled)), ACCENT),
            text("─".repeat(PROGRESS_CELLS - filled), RULE),
            text(format!(" analysed {done}/{all} "), FAINT),
        ])
    } else if list.filter().is_empty() {
        Line::default()
    } else {
        vec![text(" filter: ", FAINT), text(list.filter().text(), PLAIN)].into()
    }
}

fn adjustments_and_reviewer(workspace: &Workspace) -> Line<'static> {
    let adjustments = workspace.playback().adjustments().into_iter();
    let mut line: Line = adjustments.map(|adjustment| text(adjustment + "  ", DOUBT)).collect();
    line.push_span(text(format!("reviewer: {} ", workspace.settings().reviewer), FAINT));
    line
}
