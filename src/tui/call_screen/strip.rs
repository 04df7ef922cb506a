//! The whole call at a glance, with where its sound comes from.

use earwitness_analysis::checks::Severity;
use earwitness_analysis::evidence::{AgentChannel, Audio};
use earwitness_model::call::{CallMs, Tap};
use earwitness_model::text::word;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use crate::tui::axis::{self, Marker};
use crate::tui::theme::{self, ACCENT, DOUBT, FAINT, NOTE, PLAIN, STRONG, rule, text};
use crate::tui::view::View;
use crate::tui::wave::{self, Sound};

const TOOL_SIGN: &str = "◆";
/// The legend always has this much of the title's line.
const LEGEND_WIDTH: usize = 24;

pub fn lines(view: &View, playhead: Option<CallMs>, area: Rect) -> Vec<Line<'static>> {
    let Some(sound) = view.sound().filter(|_| area.height > 0) else { return Vec::new() };
    let (whole, cells) = (view.evidence().span(), wave::lane_cells(area));
    let title = title(view, sound, usize::from(area.width).saturating_sub(LEGEND_WIDTH));
    let room = usize::from(area.width).saturating_sub(title.iter().map(Span::width).sum::<usize>() + 5);
    let mut lines = vec![rule(title, legend(view, room), area.width)];
    for &lane in sound.lanes() {
        lines.extend(wave::lane_lines(lane, &sound.bars(lane, whole, cells), 1, |_| true));
    }
    let (window, tools, findings) = (Some(view.window()), tool_markers(view), finding_markers(view, playhead));
    if usize::from(area.height) > lines.len() + 1 {
        lines.push(axis::marker_line(whole, cells, &[tools, findings].concat()));
        lines.push(axis::line(whole, cells, window, &[], &[]));
    } else {
        lines.push(axis::line(whole, cells, window, &tools, &findings));
    }
    lines
}

fn title(view: &View, sound: Sound, room: usize) -> Vec<Span<'static>> {
    let Sound::Recorded(audio) = sound else { return vec![text("No recording: the turns as logged", DOUBT)] };
    let mut title = Line::from(text(whose_channel(view, audio), PLAIN));
    if view.has_two_recordings() {
        let which = if view.recording().is_main() { "Server's recording (C)" } else { "Carrier's recording (C)" };
        title.spans.splice(0..0, [text(which, ACCENT), text("  ", PLAIN)]);
    }
    let tap = where_recorded(audio).filter(|_| !view.has_two_recordings());
    for fact in [offset(audio), tap].into_iter().flatten() {
        if title.width() + fact.width() + 2 <= room {
            title.extend([text("; ", FAINT), fact]);
        }
    }
    title.spans
}

fn whose_channel(view: &View, audio: &Audio) -> String {
    let roles = view.evidence().roles;
    let channel = match audio.agent_channel() {
        AgentChannel::Mixed if audio.is_mixed() => "One channel, whose voices could not be told apart".to_owned(),
        AgentChannel::Mixed => {
            format!("One channel; the agent's voice is known {}", roles.channel_basis.words_for_a_voice())
        }
        AgentChannel::OwnFile => "A file for each voice".to_owned(),
        side if !view.recording().is_main() => format!("Agent on the {}", word(&side)),
        side => format!("Agent on the {}, {}", word(&side), roles.channel_basis.words()),
    };
    if roles.are_swapped { format!("{channel}; roles swapped") } else { channel }
}

fn offset(audio: &Audio) -> Option<Span<'static>> {
    let steps = audio.map().steps();
    let seconds = |offset_ms: i64| format!("{:+.2}", offset_ms as f64 / 1000.0);
    let mut ends = vec![seconds(steps.first()?.offset_ms), seconds(steps.last()?.offset_ms)];
    ends.dedup();
    steps.iter().any(|step| step.offset_ms != 0).then(|| text(format!("offset {} s", ends.join("→")), NOTE))
}

fn where_recorded(audio: &Audio) -> Option<Span<'static>> {
    audio.tap.map(|tap| match tap {
        Tap::Server => text("recorded at the server", FAINT),
        Tap::Carrier => text("recorded at the carrier", FAINT),
    })
}

/// Only the signs that this call has, and as many as fit.
fn legend(view: &View, room: usize) -> Line<'static> {
    let has = |severity| view.diagnosis().in_force().any(|(_, it)| it.severity == severity && !it.was_corrected());
    let of_severity = |severity| has(severity).then(|| (theme::severity(severity), word(&severity)));
    let tools = (!view.evidence().call.tool_calls.is_empty()).then(|| ((TOOL_SIGN, FAINT), "tool".to_owned()));
    let window = Some((("━", PLAIN), "window".to_owned()));
    let signs =
        [of_severity(Severity::Error), of_severity(Severity::Warning), tools, window, of_severity(Severity::Info)];
    let mut line = Line::default();
    for ((sign, style), meaning) in signs.into_iter().flatten() {
        let item = [text(format!(" {sign}"), style), text(format!(" {meaning} "), FAINT)];
        if line.width() + item.iter().map(Span::width).sum::<usize>() <= room {
            line.extend(item);
        }
    }
    line
}

fn tool_markers(view: &View) -> Vec<Marker> {
    let tools = view.evidence().call.tool_calls.iter();
    tools.map(|tool| Marker { at: tool.started, sign: TOOL_SIGN, style: FAINT }).collect()
}

/// The gravest come last, so that they cover the others, and then the playhead.
fn finding_markers(view: &View, playhead: Option<CallMs>) -> Vec<Marker> {
    let mut findings: Vec<_> =
        view.diagnosis().in_force().map(|(_, finding)| finding).filter(|it| !it.was_corrected()).collect();
    findings.sort_by_key(|finding| finding.severity);
    let findings = findings.into_iter().map(|finding| Marker::of_finding(finding.span.start, finding.severity));
    findings.chain(playhead.map(|at| Marker { at, sign: "▲", style: STRONG })).collect()
}
