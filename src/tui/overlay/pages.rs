//! The pages about the open call: the selection in full, what was and was not checked, and the raw log.

use earwitness_analysis::diagnosis::{AttachedMark, Diagnosis};
use earwitness_analysis::evidence::Audio;
use earwitness_model::call::RawEvent;
use earwitness_model::call::Tap;
use earwitness_model::text::{clock, word};
use earwitness_report::stats::unchecked::Unchecked;
use ratatui::style::Style;
use ratatui::text::Line;

use super::section;
use crate::tui::panes::{self, Detail};
use crate::tui::theme::{DOUBT, FAINT, PLAIN, STRONG, paragraph, text};
use crate::tui::view::{Entry, View};

const MOST_RAW_EVENTS: usize = 500;
const MOST_BYTES_OF_AN_EVENT: usize = 4000;
/// Events this near to the window are shown with it.
const RAW_MARGIN_MS: i64 = 500;

/// A title and its lines.
type Page = (String, Vec<Line<'static>>);

pub fn explanation(view: &View, width: usize) -> Page {
    let details = |entry| panes::details(view, entry, width, Detail::Full);
    let Some(index) = view.current_finding() else { return ("Selection".to_owned(), details(view.selected())) };
    let check = view.diagnosis().findings[index].check;
    let mut lines = section("In this call", details(Entry::Finding(index)));
    for (heading, body) in check.explanation() {
        lines.extend(section(heading, paragraph(body, width, PLAIN)));
    }
    let row = if view.outline().has_states { "The state" } else { "The turn" };
    lines.extend(section(row, details(Entry::Row(view.row()))));
    (format!("{}: {}", check.title, check.code), lines)
}

pub fn about_call(diagnosis: &Diagnosis, width: usize) -> Page {
    let (analysis, call) = (&diagnosis.analysis, &diagnosis.evidence().call);
    let files = analysis.source.paths().into_iter().map(|path| analysis.source.shown(path).display().to_string());
    let instructions = call.instructions.iter().flat_map(|text| text.lines()).map(str::to_owned);
    let sections: [(&str, Vec<String>, Style); 9] = [
        ("Not fully checked, because", analysis.gaps.iter().map(|gap| format!("{}.", gap.why)).collect(), DOUBT),
        ("Notices", diagnosis.notices().cloned().collect(), DOUBT),
        ("Not checked", Unchecked::of_call(&diagnosis.not_checked).sentences(), PLAIN),
        ("Recording", diagnosis.evidence().audio.iter().flat_map(about_recording).collect(), PLAIN),
        ("Session id", vec![diagnosis.session_id().to_owned()], PLAIN),
        ("Files", files.collect(), PLAIN),
        ("Labels", call.labels.iter().map(|(key, value)| format!("{key}={value}")).collect(), PLAIN),
        ("Marks on things that are no longer found", diagnosis.review.detached.iter().map(about_mark).collect(), PLAIN),
        ("The agent's instructions", instructions.collect(), FAINT),
    ];
    let wrapped = |(heading, sentences, style): (&str, Vec<String>, Style)| {
        section(heading, sentences.iter().flat_map(|sentence| paragraph(sentence, width, style)).collect())
    };
    (analysis.source.name.clone(), sections.into_iter().flat_map(wrapped).collect())
}

fn about_recording(audio: &Audio) -> Vec<String> {
    let place = match audio.tap {
        Some(Tap::Server) => "It was made at the server, so it cannot show what the caller heard.".to_owned(),
        Some(tap) => format!("It was made at the {}.", word(&tap)),
        None => "The log does not say where it was made; --tap does.".to_owned(),
    };
    let steps = audio.map().steps().iter().map(|step| format!("{:+} ms from {}", step.offset_ms, clock(step.from_ms)));
    let mut sentences = vec![
        format!("{} Hz. {place}", audio.recording.sample_rate_hz()),
        format!("Its offset from the log: {}.", steps.collect::<Vec<_>>().join(", ")),
    ];
    let found = |share| format!("{:.0}% of the logged speech is found on it.", share * 100.0);
    sentences.extend(audio.alignment.confidence.map(found));
    sentences
}

fn about_mark(attached: &AttachedMark) -> String {
    let mark = &attached.mark;
    format!("{} on {} at {}", mark.reviewer, mark.target.name(), clock(mark.target.start_ms))
}

pub fn raw_events(view: &View, width: usize) -> Page {
    let window = view.window();
    let near = window.padded(RAW_MARGIN_MS, RAW_MARGIN_MS);
    let events = view.evidence().call.raw.iter().filter(|event| near.contains(event.at)).take(MOST_RAW_EVENTS);
    let lines_of = |event: &RawEvent| {
        let heading = Line::from(vec![text(clock(event.at), FAINT), text(format!("  {}", event.name), STRONG)]);
        let json = &event.json[..event.json.floor_char_boundary(MOST_BYTES_OF_AN_EVENT)];
        [vec![heading], paragraph(json, width, PLAIN)].concat()
    };
    (format!("Log events {}-{}", clock(window.start), clock(window.end)), events.flat_map(lines_of).collect())
}
