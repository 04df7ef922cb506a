//! Draws the call view.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::layout::{Layout, Slot};
use super::window;
use crate::call::CallMs;
use crate::diagnosis::Verification;
use crate::evidence::AgentChannel;
use crate::text::{count, length, word};
use crate::tui::list::Freshness;
use crate::tui::panes;
use crate::tui::theme::{
    self, ACCENT, DOUBT, FAINT, GOOD, PLAIN, RULE, STRONG, cell, put, put_all, rule, spread, text,
};
use crate::tui::view::{Pane, View};
use crate::tui::wave;

/// Between two tabs.
const TAB_GAP: &str = " · ";

/// How the open call stands in the list.
#[derive(Clone, Copy)]
pub struct InList {
    pub freshness: Freshness,
    /// Its number and how many calls there are; `None` when it is the only one.
    pub place: Option<(usize, usize)>,
}

pub fn draw(view: &View, playhead: Option<CallMs>, in_list: InList, area: Rect, buffer: &mut Buffer) {
    let layout = Layout::of(view, area);
    put(buffer, layout.header, 0, &header(view, in_list, area));
    if layout.strip.height > 0 {
        put_all(buffer, layout.strip, &strip(view, playhead, layout.strip));
    }
    window::draw(view, playhead, &layout, buffer);
    for slot in &layout.slots {
        put(
            buffer,
            slot.area,
            0,
            &rule(tabs(view, slot), panes::legend(slot.shown, view, slot.area.width), slot.area.width),
        );
        let lines: Vec<_> = panes::lines(slot.shown, view, slot.body()).into_iter().map(|(_, line)| line).collect();
        put_all(buffer, slot.body(), &lines);
    }
}

fn tab_title(view: &View, pane: Pane, slot: &Slot) -> String {
    let title = panes::title(pane, view);
    // Without their counts, all the tabs fit a narrow screen.
    if slot.area.width < 70 && pane != slot.shown && slot.tabs.len() > 4 {
        title.split(' ').next().unwrap_or_default().to_owned()
    } else {
        title
    }
}

fn tabs(view: &View, slot: &Slot) -> Vec<Span<'static>> {
    let tab = |&pane: &Pane| {
        let style = if pane == view.focus() {
            ACCENT.underlined()
        } else if pane == slot.shown {
            STRONG
        } else {
            FAINT
        };
        [text(TAB_GAP, RULE), text(tab_title(view, pane, slot), style)]
    };
    slot.tabs.iter().flat_map(tab).skip(1).collect()
}

pub fn tab_at(view: &View, slot: &Slot, x: u16) -> Option<Pane> {
    let mut edge = usize::from(slot.area.x) + 1;
    slot.tabs.iter().copied().find(|&pane| {
        edge += tab_title(view, pane, slot).len() + TAB_GAP.chars().count();
        edge > x.into()
    })
}

fn header(view: &View, in_list: InList, area: Rect) -> Line<'static> {
    let (diagnosis, evidence) = (view.diagnosis(), view.evidence());
    let (label, style) = match in_list.freshness {
        Freshness::Current => theme::verdict(diagnosis.verdict()),
        Freshness::Updating => ("updating…", FAINT),
        Freshness::Unreadable => ("out of date: its files changed and cannot be read", theme::BAD),
        Freshness::Gone => ("out of date: its files have moved", theme::BAD),
    };
    let name = diagnosis.session_id();
    let room = usize::from(area.width) / 3;
    let mut line = Line::from(vec![
        text(" ", PLAIN),
        if name.len() > room { cell(name, room, STRONG) } else { text(name, STRONG) },
    ]);
    let mut add = |content: String, style| line.extend([text("  ", PLAIN), text(content, style)]);
    add(label.to_owned(), style);
    add(length(evidence.end.0), PLAIN);
    let verification = diagnosis.verification();
    add(format!("by ear: {}", word(&verification)), if verification == Verification::Verified { GOOD } else { FAINT });
    let notices = diagnosis.notices().count();
    if notices > 0 {
        add(format!("{} (d)", count(notices, "notice")), DOUBT);
    }
    for gap in &diagnosis.analysis.gaps {
        add(gap.kind.words().to_owned(), DOUBT);
    }
    match &evidence.audio {
        None => {}
        Some(audio) => {
            let steps = audio.map().steps();
            if steps.iter().any(|step| step.offset_ms != 0) {
                let mut offsets: Vec<_> = [steps.first(), steps.last()]
                    .into_iter()
                    .flatten()
                    .map(|step| format!("{:+.2}", step.offset_ms as f64 / 1000.0))
                    .collect();
                offsets.dedup();
                add(format!("offset {} s", offsets.join("→")), theme::NOTE);
            }
            match audio.agent_channel() {
                AgentChannel::Left => add("agent on left".into(), theme::NOTE),
                AgentChannel::Mixed | AgentChannel::Right | AgentChannel::OwnFile => {}
            }
        }
    }
    let synthetic = evidence
        .call
        .labels
        .get("synthetic")
        .is_some_and(|value| value == "true")
        .then(|| "synthetic voices".to_owned());
    let unchecked =
        Some(diagnosis.not_checked.len()).filter(|&checks| checks > 0).map(|checks| format!("{checks} not checked"));
    let place = in_list.place.map(|(number, all)| format!("call {number}/{all}"));
    let mut extras: Vec<_> = [synthetic, unchecked, place].into_iter().flatten().collect();
    while line.width() + extras.join("  ").len() + 3 > area.width.into() && !extras.is_empty() {
        extras.remove(0);
    }
    spread(line, text(extras.join("  ") + " ", FAINT).into(), area.width, " ")
}

/// The whole call, and under it the window, the tool calls and the findings.
fn strip(view: &View, playhead: Option<CallMs>, area: Rect) -> Vec<Line<'static>> {
    let (evidence, cells) = (view.evidence(), wave::lane_cells(area));
    let Some(audio) = &evidence.audio else { return Vec::new() };
    let whole = evidence.span();
    let mut lines: Vec<_> = wave::lanes(audio)
        .iter()
        .flat_map(|&lane| wave::lane_lines(lane, &wave::bars(audio, lane, whole, cells), 1, |_| true))
        .collect();
    let window = view.window();
    let mut markers: Vec<_> =
        (0..cells)
            .map(|index| {
                if wave::slice(whole, cells, index).intersect(window).is_some() { ("━", PLAIN) } else { (" ", PLAIN) }
            })
            .collect();
    let mut findings: Vec<_> = view.diagnosis().in_force().map(|(_, finding)| finding).collect();
    findings.sort_by_key(|finding| finding.severity);
    let tools = evidence.call.tool_calls.iter().map(|tool| (tool.started, ("◆", FAINT)));
    let findings = findings.into_iter().map(|finding| (finding.span.start, theme::severity(finding.severity)));
    for (at, marker) in tools.chain(findings).chain(playhead.map(|at| (at, ("▲", STRONG)))) {
        if let Some(index) = wave::cell_of(whole, cells, at) {
            markers[index] = marker;
        }
    }
    lines.push(
        [cell("", wave::GUTTER, PLAIN)]
            .into_iter()
            .chain(markers.into_iter().map(|(glyph, style)| Span::styled(glyph, style)))
            .collect(),
    );
    lines
}
