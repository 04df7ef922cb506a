//! The selected window up close, with its neighbours, its chain and its words.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::layout::Layout;
use super::words;
use crate::call::{CallMs, Span, Speaker, Tap};
use crate::evidence::{Audibility, Cause, Evidence};
use crate::text::{clock, duration, word};
use crate::tui::theme::{BAD, FAINT, GOOD, PLAIN, RULE, SELECTED, STRONG, cell, put_all, rule, text};
use crate::tui::view::View;
use crate::tui::wave::{self, GUTTER, lane_cells};

/// Fully zoomed in, a cell is about one frame of the envelope.
const NARROWEST_MS: i64 = 600;

/// The stretch of the call on show: the window with some of its neighbours, then zoomed about the playhead.
pub fn visible(view: &View, playhead: Option<CallMs>) -> Span {
    if let Some(held_still) = view.held_by_drag() {
        return held_still;
    }
    let (window, whole) = (view.window(), view.evidence().span());
    let usual_ms = window.len_ms() + 2 * (window.len_ms() / 4).max(1200);
    let len_ms = ((usual_ms as f64 * 0.6_f64.powi(view.zoom().into())) as i64)
        .min(whole.len_ms().max(window.len_ms()))
        .max(NARROWEST_MS);
    let centred = window.start + (window.len_ms() - len_ms) / 2;
    // The view turns a page when the playhead leaves it, since one that slid would never hold still.
    let pages = playhead.map_or(0, |at| (at - centred).div_euclid(len_ms));
    let start = (centred + pages * len_ms).min(whole.end.max(window.end) - len_ms).max(whole.start.min(window.start));
    Span::new(start, start + len_ms)
}

/// The rows of the window pane that stand for time.
pub fn lanes_area(view: &View, layout: &Layout) -> Rect {
    let lanes = view.evidence().audio.as_ref().map_or(0, |audio| wave::lanes(audio).len() * layout.lane_rows + 2);
    Rect { y: layout.window.y + 1, height: lanes as u16, ..layout.window }.intersection(layout.window)
}

pub fn draw(view: &View, playhead: Option<CallMs>, layout: &Layout, buffer: &mut Buffer) {
    let (area, evidence, window) = (layout.window, view.evidence(), view.window());
    let (shown, cells) = (visible(view, playhead), lane_cells(area));
    let moved = if view.is_window_moved() { ", moved" } else { "" };
    let title = vec![
        text("Window ", STRONG),
        text(format!("{}-{}", clock(window.start), clock(window.end)), PLAIN),
        text(format!("  {}{moved}", duration(window.len_ms())), FAINT),
    ];
    let mut lines = vec![rule(title, Line::default(), area.width)];
    if let Some(audio) = &evidence.audio {
        let in_window = |index| wave::slice(shown, cells, index).intersect(window).is_some();
        lines.push(state_names(view, shown, cells));
        lines.extend(wave::lanes(audio).iter().flat_map(|&lane| {
            wave::lane_lines(lane, &wave::bars(audio, lane, shown, cells), layout.lane_rows, in_window)
        }));
        lines.push(axis(shown, cells, window));
    }
    lines.push(chain(evidence, view.row(), area.width));
    lines.extend(words::lines(view, area.width.into(), usize::from(area.height).saturating_sub(lines.len())));
    put_all(buffer, area, &lines);

    let lanes = lanes_area(view, layout).intersection(buffer.area);
    if let Some(index) = playhead.and_then(|at| wave::cell_of(shown, cells, at)).filter(|_| lanes.height > 2) {
        let x = lanes.x + (GUTTER + index) as u16;
        for y in lanes.y + 1..lanes.bottom() {
            buffer[(x, y)].reset();
            buffer[(x, y)].set_symbol(if y + 1 == lanes.bottom() { "▲" } else { "│" }).set_style(STRONG);
        }
    }
}

fn state_names(view: &View, shown: Span, cells: usize) -> Line<'static> {
    let evidence = view.evidence();
    let rows: Vec<usize> = (0..cells).map(|index| evidence.row_at(wave::slice(shown, cells, index).end - 1)).collect();
    let mut line = Line::from(cell("", GUTTER, PLAIN));
    for (nth, run) in rows.chunk_by(PartialEq::eq).enumerate() {
        let row = &evidence.rows[run[0]];
        let name = if run.len() > 3 { row.name() } else { String::new() };
        let edge = if nth > 0 || row.span.start >= shown.start { "│" } else { " " };
        line.extend([text(edge, RULE), cell(name, run.len() - 1, if run[0] == view.row() { STRONG } else { FAINT })]);
    }
    line
}

/// Times at round intervals, with a heavy line under the window.
fn axis(shown: Span, cells: usize, window: Span) -> Line<'static> {
    const STEPS_MS: [i64; 14] =
        [100, 200, 500, 1000, 2000, 5000, 10_000, 30_000, 60_000, 120_000, 300_000, 900_000, 3_600_000, 21_600_000];
    let in_window = |index| wave::slice(shown, cells, index).intersect(window).is_some();
    let mut glyphs: Vec<_> =
        (0..cells).map(|index| if in_window(index) { text("━", PLAIN) } else { text("─", RULE) }).collect();
    let step_ms =
        STEPS_MS.into_iter().find(|step_ms| step_ms * cells as i64 >= 16 * shown.len_ms()).unwrap_or(i64::MAX / 2);
    for at in
        (shown.start.0.div_euclid(step_ms) + 1..=shown.end.0.div_euclid(step_ms)).map(|tick| CallMs(tick * step_ms))
    {
        let label = format!(" {} ", if step_ms < 1000 { clock(at) } else { crate::text::length(at.0) });
        let first = wave::cell_of(shown, cells, at).map_or(0, |index| index.saturating_sub(label.len() / 2));
        if let Some(room) = glyphs.get_mut(first..first + label.len()) {
            room.iter_mut().zip(label.chars()).for_each(|(glyph, c)| *glyph = text(c.to_string(), FAINT));
        }
    }
    [cell("", GUTTER, PLAIN)].into_iter().chain(glyphs).collect()
}

/// From expected to recorded, with the link that broke marked.
fn chain(evidence: &Evidence, index: usize, width: u16) -> Line<'static> {
    let (row, chain) = (&evidence.rows[index], evidence.chain(index));
    if row.speaker() == Some(Speaker::Caller) {
        return vec![cell(" prompt", GUTTER, FAINT), text("none is owed in the caller's turn", FAINT)].into();
    }
    let broken = match row.prompt.cause {
        Some(Cause::BrokenContract) => &["allowed", "sent", "recorded"][..],
        Some(Cause::NothingProduced) => &["generated", "sent", "recorded"],
        Some(Cause::NotSent) => &["sent", "recorded"],
        Some(Cause::SentButSilent | Cause::AfterExit(_)) => &["recorded"],
        Some(Cause::Overdue(_)) | None => &[],
    };
    let is_roomy = width >= 100;
    let amounts = (chain.sent_ms.filter(|_| is_roomy), evidence.active_ms(index, Speaker::Agent).filter(|_| is_roomy));
    let links = [
        ("expected", chain.expected, None),
        ("allowed", chain.allowed, None),
        ("generated", chain.generated, None),
        ("sent", chain.sent, amounts.0),
        ("recorded", chain.recorded, amounts.1),
    ];
    // On a narrow screen the first links give way, since the last is the one that decides.
    let is_shown = |name, link: Option<bool>| match name {
        "expected" => width >= 76 || link != Some(true),
        "allowed" => link.is_some_and(|allowed| width >= 76 || !allowed),
        _ => true,
    };
    let mut line = Line::from(cell(" prompt", GUTTER, FAINT));
    for (nth, (name, link, amount_ms)) in links.into_iter().filter(|&(name, link, _)| is_shown(name, link)).enumerate()
    {
        let (answer, style) = match link {
            Some(true) => (format!("✓{}", amount_ms.map(|ms| format!(" {}", duration(ms))).unwrap_or_default()), GOOD),
            Some(false) if broken.first() == Some(&name) => ("✗ NO ".to_owned(), BAD.patch(SELECTED)),
            Some(false) if broken.contains(&name) => (if width >= 76 { "✗ no" } else { "✗" }.to_owned(), BAD),
            Some(false) => ("no".to_owned(), FAINT),
            None => ("?".to_owned(), FAINT),
        };
        let lead = if broken.first() == Some(&name) && link == Some(false) { " " } else { "" };
        line.extend([text(if nth > 0 { " › " } else { "" }, RULE), text(format!("{lead}{name} {answer}"), style)]);
    }
    let routed = evidence
        .routes(index)
        .last()
        .and_then(|route| route.match_status)
        .map(|status| format!("routed: {}", word(&status)));
    let is_unproven = row.prompt.audibility == Audibility::Audible
        && evidence.audio.as_ref().is_some_and(|audio| audio.tap == Some(Tap::Server));
    for remark in is_unproven.then(|| "at the server only".to_owned()).into_iter().chain(routed) {
        if line.width() + remark.len() + 3 < width.into() {
            line.push_span(text(format!("   {remark}"), FAINT));
        }
    }
    line
}
