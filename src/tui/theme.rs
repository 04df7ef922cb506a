//! Roles in the terminal's own 16 colours, and the few ways in which text is put on the screen.

use std::ops::Range;

use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::Verdict;
use earwitness_analysis::evidence::service::Outcome;
use earwitness_model::call::Speaker;
use earwitness_model::text::{printable, wrap};
use earwitness_report::report::ending::STILL_GOING;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const FAINT: Style = Style::new().add_modifier(Modifier::DIM);
pub const RULE: Style = Style::new().fg(Color::DarkGray);
pub const ACCENT: Style = STRONG.fg(Color::Cyan);
pub const SELECTED: Style = STRONG.add_modifier(Modifier::REVERSED);
pub const BAD: Style = STRONG.fg(Color::Red);
pub const DOUBT: Style = Style::new().fg(Color::Yellow);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const NOTE: Style = Style::new().fg(Color::Blue);
pub const DIFFERS: Style = DOUBT.add_modifier(Modifier::UNDERLINED);
/// Words that a search found.
pub const FOUND: Style =
    DOUBT.add_modifier(Modifier::BOLD).add_modifier(Modifier::UNDERLINED).remove_modifier(Modifier::DIM);

/// Every glyph of ours with its ASCII twin.
const TWINS: [(&str, &str); 2] = [("▁▂▃▄▅▆▇█", "_..:==##"), ("─━│┊╭╮╰╯▌✗✓●·›…▲▼▶‖→↳◆↵░", "-=|:++++>x+*->~^v>|>>t/%")];

/// Screens are drawn one way, and then reduced to what the terminal or its user wants.
#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub colour: bool,
    pub ascii: bool,
}

impl Theme {
    pub fn apply(self, buffer: &mut Buffer) {
        for cell in &mut buffer.content {
            if !self.colour {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
            let mut twins = TWINS.iter().flat_map(|(glyphs, twins)| glyphs.chars().zip(twins.chars()));
            if self.ascii
                && !cell.symbol().is_ascii()
                && let Some((_, twin)) = twins.find(|(glyph, _)| cell.symbol().starts_with(*glyph))
            {
                cell.set_char(twin);
            }
        }
    }
}

pub fn speaker(speaker: Speaker) -> Style {
    Style::new().fg(if speaker == Speaker::Agent { Color::Cyan } else { Color::Magenta })
}

pub fn severity(severity: Severity) -> (&'static str, Style) {
    match severity {
        Severity::Error => ("✗", BAD),
        Severity::Warning => ("!", DOUBT),
        Severity::Info => ("i", NOTE),
    }
}

pub fn outcome(outcome: Outcome) -> Span<'static> {
    let style = match outcome {
        Outcome::Done => GOOD,
        Outcome::HandedOver => PLAIN,
        Outcome::NotDone => BAD,
        Outcome::NoRequest | Outcome::Unknown => FAINT,
    };
    text(outcome.words(), style)
}

/// It stands in the place of an outcome, which such a call does not have yet.
pub fn still_going() -> Span<'static> {
    text(STILL_GOING, ACCENT)
}

pub fn verdict(verdict: Verdict) -> (&'static str, Style) {
    match verdict {
        Verdict::Broken => ("✗ broken", BAD),
        Verdict::Suspect => ("! suspect", DOUBT),
        Verdict::Unavailable => ("? unavailable", FAINT),
        Verdict::Ok => ("✓ ok", GOOD),
    }
}

/// The only way in which text becomes a span, so that no control character reaches the terminal.
pub fn text(text: impl AsRef<str>, style: Style) -> Span<'static> {
    Span::styled(printable(text.as_ref()).into_owned(), style)
}

/// `content` with the bytes in `found` marked. The ranges are in order and apart.
pub fn marked(content: &str, found: &[Range<usize>], style: Style) -> Vec<Span<'static>> {
    let (mut spans, mut from) = (Vec::new(), 0);
    for range in found {
        spans.extend([text(&content[from..range.start], style), text(&content[range.clone()], style.patch(FOUND))]);
        from = range.end;
    }
    spans.push(text(&content[from..], style));
    spans
}

/// Exactly `width` cells: padded, or cut with an ellipsis.
pub fn cell(content: impl AsRef<str>, width: usize, style: Style) -> Span<'static> {
    let content = printable(content.as_ref());
    let mut fitted = if content.width() <= width {
        content.into_owned()
    } else {
        String::new() + &leading(&content, width.saturating_sub(1)) + if width > 0 { "…" } else { "" }
    };
    fitted.push_str(&" ".repeat(width.saturating_sub(fitted.width())));
    Span::styled(fitted, style)
}

fn leading(text: &str, width: usize) -> String {
    let mut used = 0;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= width
    };
    text.graphemes(true).take_while(fits).collect()
}

/// At most `width` cells of `line`, with an ellipsis if it had more.
pub fn cut(line: Line<'static>, width: usize) -> Line<'static> {
    let (mut kept, mut room) = (Line::default(), width);
    for span in line {
        if span.width() > room {
            kept.push_span(cell(&span.content, room, span.style));
            break;
        }
        room -= span.width();
        kept.push_span(span);
    }
    kept
}

/// At most `width` cells, without its middle, since names tend to share their start.
pub fn shortened(name: &str, width: usize) -> String {
    if name.width() <= width {
        return name.to_owned();
    }
    let head = leading(name, width / 3);
    format!("{head}…{}", trailing(name, width.saturating_sub(head.width() + 1)))
}

/// As much of the end of `text` as fits `width` cells.
pub fn trailing(text: &str, width: usize) -> &str {
    let (mut start, mut used) = (text.len(), 0);
    for (at, grapheme) in text.grapheme_indices(true).rev() {
        used += grapheme.width();
        if used > width {
            break;
        }
        start = at;
    }
    &text[start..]
}

pub fn indented(lines: Vec<Line<'static>>, by: usize) -> Vec<Line<'static>> {
    lines.into_iter().map(|line| [cell("", by, PLAIN)].into_iter().chain(line).collect()).collect()
}

pub fn paragraph(content: &str, width: usize, style: Style) -> Vec<Line<'static>> {
    wrap(content, width).into_iter().map(|line| text(line, style).into()).collect()
}

/// Draws `line` in row `row` of `area`, with an ellipsis if it does not fit.
pub fn put(buffer: &mut Buffer, area: Rect, row: usize, line: &Line) {
    let area = area.intersection(buffer.area);
    if row < area.height.into() && area.width > 0 {
        let (y, is_cut) = (area.y + row as u16, line.width() > area.width.into());
        let (end, _) = buffer.set_line(area.x, y, line, area.width - u16::from(is_cut));
        if is_cut {
            buffer.set_string(end, y, "…", FAINT);
        }
    }
}

pub fn put_all(buffer: &mut Buffer, area: Rect, lines: &[Line]) {
    lines.iter().enumerate().for_each(|(row, line)| put(buffer, area, row, line));
}

/// `left` and `right` at the two ends of a line, with `fill` between. `right` gives way when both do not fit.
pub fn spread(mut left: Line<'static>, right: Line<'static>, width: u16, fill: &str) -> Line<'static> {
    let room = usize::from(width).saturating_sub(left.width());
    let right = Some(right).filter(|right| right.width() < room).unwrap_or_default();
    left.push_span(Span::styled(fill.repeat(room - right.width()), RULE));
    left.extend(right);
    left
}

/// A rule across a pane, with its title at the left.
pub fn rule(title: Vec<Span<'static>>, right: Line<'static>, width: u16) -> Line<'static> {
    spread([text("─ ", RULE)].into_iter().chain(title).chain([text(" ", PLAIN)]).collect(), right, width, "─")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_glyph_has_a_twin() {
        assert!(TWINS.iter().all(|(glyphs, twins)| glyphs.chars().count() == twins.len() && twins.is_ascii()));
    }

    #[test]
    fn cells_keep_their_width_with_wide_and_combining_characters() {
        for content in
            ["予約を確認します", "e\u{301}e\u{301}e\u{301}e\u{301}e\u{301}e\u{301}e\u{301}", "ok", "\u{1b}[2J"]
        {
            assert!((0..9).all(|width| cell(content, width, PLAIN).width() == width), "{content}");
        }
    }
}
