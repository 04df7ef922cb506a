//! Pages of text shown over a screen: help, an explanation, the call's details, raw events.

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Widget};

use super::keys::{Action, GROUPS, Group};
use super::theme::{ACCENT, DOUBT, FAINT, PLAIN, RULE, STRONG, cell, paragraph, put_all, text};
use super::view::{Entry, View};
use super::{cursor, panes};
use crate::diagnosis::Diagnosis;
use crate::report::text::by_need;
use crate::text::{clock, word};

const WIDEST: u16 = 114;
const HELP_COLUMN: usize = 54;
const MOST_RAW_EVENTS: usize = 500;

pub struct Overlay {
    title: String,
    lines: Vec<Line<'static>>,
    top: usize,
}

fn text_width(area: Rect) -> usize {
    area.width.saturating_sub(2).min(WIDEST).saturating_sub(4).into()
}

fn section(heading: &str, body: impl IntoIterator<Item = Line<'static>>) -> Vec<Line<'static>> {
    let body: Vec<_> = body.into_iter().collect();
    if body.is_empty() {
        body
    } else {
        [text(heading, ACCENT).into()].into_iter().chain(body).chain([Line::default()]).collect()
    }
}

impl Overlay {
    fn new(title: impl Into<String>, mut lines: Vec<Line<'static>>) -> Self {
        while lines.pop_if(|line| line.spans.iter().all(|span| span.content.trim().is_empty())).is_some() {}
        Self { title: title.into(), lines, top: 0 }
    }

    /// `None` for an action that opens no overlay.
    pub fn opened_by(action: Action, view: Option<&View>, area: Rect) -> Option<Self> {
        match action {
            Action::Help => Some(Self::help(area)),
            Action::Explain => Some(Self::explanation(view?, area)),
            Action::Details => Some(Self::details(view?.diagnosis(), area)),
            Action::Raw => Some(Self::raw(view?, area)),
            _ => None,
        }
    }

    fn help(area: Rect) -> Self {
        let group = |group: &Group| {
            section(
                group.title,
                group
                    .bindings
                    .iter()
                    .map(|binding| vec![cell(binding.label(), 15, STRONG), text(binding.help, PLAIN)].into()),
            )
        };
        let (left, right) = GROUPS.split_at(if text_width(area) >= 2 * HELP_COLUMN { 3 } else { GROUPS.len() });
        let (mut lines, mut right): (Vec<_>, _) = (left.iter().flat_map(group).collect(), right.iter().flat_map(group));
        for line in &mut lines {
            let beside = right.next().unwrap_or_default();
            line.extend([cell("", HELP_COLUMN.saturating_sub(line.width()), PLAIN)].into_iter().chain(beside));
        }
        lines.extend(paragraph("A mark verifies only once most of its window has been played on the channel that it concerns. The mouse selects, scrolls, sorts and seeks.", text_width(area), FAINT));
        Self::new("Keys", lines)
    }

    fn explanation(view: &View, area: Rect) -> Self {
        let width = text_width(area);
        let Some(index) = view.current_finding() else {
            return Self::new("Selection", panes::details(view, view.selected(), width));
        };
        let check = view.diagnosis().findings[index].check;
        let mut lines = section("In this call", panes::details(view, Entry::Finding(index), width));
        lines.extend(
            check.explanation().into_iter().flat_map(|(heading, body)| section(heading, paragraph(body, width, PLAIN))),
        );
        lines.extend(section("The state", panes::details(view, Entry::Row(view.row()), width)));
        Self::new(check.code.name(), lines)
    }

    fn details(diagnosis: &Diagnosis, area: Rect) -> Self {
        let (width, evidence) = (text_width(area), diagnosis.evidence());
        let wrapped = |sentences: Vec<String>, style| {
            sentences.into_iter().flat_map(move |sentence| paragraph(&sentence, width, style))
        };
        let recording = evidence.audio.iter().flat_map(|audio| {
            let steps =
                audio.map().steps().iter().map(|step| format!("{:+} ms from {}", step.offset_ms, clock(step.from_ms)));
            let found = audio
                .alignment
                .confidence
                .map(|share| format!(" {:.0}% of the logged speech is found there.", share * 100.0))
                .unwrap_or_default();
            let tap = audio.tap.map_or("not stated".to_owned(), |tap| word(&tap));
            [
                format!(
                    "{} Hz; agent channel: {}; tap: {tap}.",
                    audio.recording.sample_rate_hz(),
                    word(&audio.agent_channel())
                ),
                format!("Offset: {}.{found}", steps.collect::<Vec<_>>().join(", ")),
            ]
        });
        let unchecked = by_need(&diagnosis.not_checked)
            .into_iter()
            .map(|(missing, codes)| format!("Needs {missing}: {}.", codes.join(", ")));
        let detached = diagnosis.review.detached.iter().map(|opinion| {
            format!(
                "{} on {} at {}",
                opinion.mark.reviewer,
                opinion.mark.target.name(),
                clock(opinion.mark.target.start_ms)
            )
        });
        let sections = [
            section(
                "Missing evidence",
                wrapped(diagnosis.analysis.gaps.iter().map(|gap| gap.why.clone()).collect(), DOUBT),
            ),
            section("Notices", wrapped(diagnosis.notices().cloned().collect(), DOUBT)),
            section("Not checked", wrapped(unchecked.collect(), PLAIN)),
            section("Recording", wrapped(recording.collect(), PLAIN)),
            section(
                "Files",
                wrapped(
                    diagnosis.analysis.source.paths().iter().map(|path| path.display().to_string()).collect(),
                    PLAIN,
                ),
            ),
            section(
                "Labels",
                wrapped(evidence.call.labels.iter().map(|(key, value)| format!("{key}={value}")).collect(), PLAIN),
            ),
            section("Marks on what this diagnosis no longer has", wrapped(detached.collect(), PLAIN)),
            section(
                "The agent's instructions",
                wrapped(
                    evidence.call.instructions.iter().flat_map(|text| text.lines()).map(str::to_owned).collect(),
                    FAINT,
                ),
            ),
        ];
        Self::new(diagnosis.session_id(), sections.concat())
    }

    fn raw(view: &View, area: Rect) -> Self {
        let window = view.window().padded(500, 500);
        let events = view.evidence().call.raw.iter().filter(|event| window.contains(event.at)).take(MOST_RAW_EVENTS);
        let event = |event: &crate::call::RawEvent| {
            let heading = Line::from(vec![text(clock(event.at), FAINT), text(format!("  {}", event.name), STRONG)]);
            [heading].into_iter().chain(paragraph(
                &event.json[..event.json.floor_char_boundary(4000)],
                text_width(area),
                PLAIN,
            ))
        };
        Self::new(
            format!("Raw events {}-{}", clock(view.window().start), clock(view.window().end)),
            events.flat_map(event).collect(),
        )
    }

    fn frame(&self, area: Rect) -> Rect {
        let height = self.lines.len().clamp(1, 999) as u16 + 2;
        area.inner(Margin::new(1, 1)).centered(Constraint::Max(WIDEST), Constraint::Max(height))
    }

    /// Returns whether `action` was one that scrolls; any other closes the overlay.
    pub fn scroll(&mut self, action: Action, area: Rect) -> bool {
        let rows = usize::from(self.frame(area).height).saturating_sub(2);
        cursor::moved(action, self.top, self.lines.len().saturating_sub(rows) + 1, rows)
            .inspect(|&top| self.top = top)
            .is_some()
    }

    pub fn draw(&self, area: Rect, buffer: &mut Buffer) {
        buffer.set_style(area, FAINT);
        let frame = self.frame(area);
        let scrolls = self.lines.len() + 2 > frame.height.into();
        let hint =
            Line::from(text(if scrolls { " j/k scroll, q closes " } else { " q closes " }, FAINT)).right_aligned();
        Clear.render(frame, buffer);
        Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(RULE)
            .title(text(format!(" {} ", self.title), ACCENT))
            .title_bottom(hint)
            .render(frame, buffer);
        let nothing = [text("Nothing to show here.", FAINT).into()];
        put_all(
            buffer,
            frame.inner(Margin::new(2, 1)),
            self.lines.get(self.top..).filter(|lines| !lines.is_empty()).unwrap_or(&nothing),
        );
    }
}
