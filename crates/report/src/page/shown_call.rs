//! A call as one page shows it: its redacted report, its lines, and the audio that the page has room for.

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::evidence::Audio;
use earwitness_model::call::{RecordingId, Span};
use earwitness_model::error::Result;
use maud::{Markup, html};

use super::excerpt::Excerpt;
use super::lines::Line;
use super::player::Player;
use super::tapes::{Allowance, Tapes};
use super::{PageWriter, paths, words};
use crate::report::{Redactor, Report};

pub struct ShownCall<'a> {
    pub diagnosis: &'a Diagnosis,
    pub report: Report,
    pub redactor: &'a Redactor,
    lines: Vec<Line>,
    tapes: Tapes,
    /// The page is redacted, and so has no audio at all.
    is_mute: bool,
}

impl<'a> ShownCall<'a> {
    pub fn new<'w: 'a>(diagnosis: &'a Diagnosis, writer: &mut PageWriter<'w>) -> Result<Self> {
        let report = Report::of(diagnosis, writer.redactor)?;
        writer.calls_shown += 1;
        Ok(Self {
            lines: Line::all(diagnosis, &report, writer.redactor),
            tapes: Tapes::new(writer.calls_shown),
            is_mute: writer.allowance.is_none(),
            redactor: writer.redactor,
            diagnosis,
            report,
        })
    }

    /// Text about the call, fit to show: it names no folder of the machine that holds the call.
    pub fn told(&self, text: &str) -> String {
        words::safe(&paths::without_folders_of(&self.report.sources.paths, text))
    }

    /// Chooses a finding's excerpt, and takes its audio if there is room.
    pub fn excerpt(&mut self, finding: usize, allowance: Option<&mut Allowance>) -> Excerpt {
        let excerpt = Excerpt::of(self.diagnosis, &self.report, &self.lines, finding);
        if let Some((audio, allowance)) = self.diagnosis.evidence().recording(excerpt.recording).zip(allowance) {
            self.tapes.add(audio, excerpt.recording, excerpt.clip, allowance);
            if self.has_audio_of(&excerpt) {
                for &line in &excerpt.cited_lines {
                    self.tapes.add(audio, excerpt.recording, self.lines[line].span, allowance);
                }
            }
        }
        excerpt
    }

    pub fn take_the_rest(&mut self, allowance: Option<&mut Allowance>) {
        let whole = self.whole();
        if let Some((audio, allowance)) = self.diagnosis.evidence().audio.as_ref().zip(allowance) {
            self.tapes.fill(audio, whole, allowance);
        }
    }

    pub fn has_audio_of(&self, excerpt: &Excerpt) -> bool {
        self.tapes.hold_all_of(excerpt.recording, excerpt.clip)
    }

    /// A line's time may be an estimate that reaches past the call's end.
    fn whole(&self) -> Span {
        let call = self.diagnosis.evidence().span();
        Span::new(call.start, self.lines.iter().map(|line| line.span.end).fold(call.end, Ord::max))
    }

    pub fn tapes(&self) -> Result<Markup> {
        self.tapes.markup(self.diagnosis.evidence())
    }

    pub fn excerpt_markup(&self, excerpt: &Excerpt) -> Markup {
        let (recording, plays) = (excerpt.recording, self.has_audio_of(excerpt));
        let rows = |lines: &[usize], tools: &[usize]| {
            let lines: Vec<_> = lines.iter().map(|&at| &self.lines[at]).collect();
            let tools: Vec<_> = tools.iter().map(|&at| &self.report.tool_calls[at]).collect();
            words::rows(&lines, &tools, |line| plays && self.plays(recording, line))
        };
        let cited = rows(&excerpt.cited_lines, &excerpt.cited_tools);
        let body = html! {
            @if !recording.is_main() { p.note { "This is the carrier's recording." } }
            (rows(&excerpt.lines, &excerpt.tools))
            @if !cited.0.is_empty() { p.label { "Elsewhere in the call" } (cited) }
        };
        self.with_player(recording, excerpt.clip, vec![excerpt.flagged], plays, &body)
    }

    pub fn conversation(&self, flagged: Vec<Span>) -> Markup {
        let (whole, held) = (self.whole(), self.tapes.held(RecordingId::Main));
        let (lines, tools) = (Vec::from_iter(&self.lines), Vec::from_iter(&self.report.tool_calls));
        let body = html! {
            @if !held.is_empty() && !self.left_out(RecordingId::Main, whole).is_empty() {
                p.note { "The call is too long for one page to hold all its audio. The faded parts do not play." }
            }
            @if self.diagnosis.evidence().audio.as_ref().is_some_and(Audio::is_separated) {
                p.note { "Both voices were recorded together. They were told apart by their sound, which can be wrong." }
            }
            (words::rows(&lines, &tools, |line| self.plays(RecordingId::Main, line)))
        };
        self.with_player(RecordingId::Main, whole, flagged, !held.is_empty(), &body)
    }

    fn plays(&self, recording: RecordingId, line: &Line) -> bool {
        let is_recorded =
            self.diagnosis.evidence().recording(recording).is_some_and(|it| !it.pieces(line.span).is_empty());
        is_recorded && !line.is_unplayed() && self.tapes.hold_all_of(recording, line.span)
    }

    /// The parts of `span` that were recorded and that the page had no room for.
    fn left_out(&self, recording: RecordingId, span: Span) -> Vec<Span> {
        let audio = self.diagnosis.evidence().recording(recording);
        let mut gaps = self.tapes.held(recording).gaps(span);
        gaps.retain(|&gap| audio.is_some_and(|audio| !audio.pieces(gap).is_empty()));
        gaps
    }

    fn with_player(
        &self,
        recording: RecordingId,
        span: Span,
        flagged: Vec<Span>,
        plays: bool,
        body: &Markup,
    ) -> Markup {
        let audio = self.diagnosis.evidence().recording(recording).filter(|audio| !audio.pieces(span).is_empty());
        let why_silent = match audio {
            None => Some("There is no recording of this, so it cannot be checked by ear."),
            Some(_) if plays => None,
            Some(_) if self.is_mute => Some("The audio is left out, because a voice cannot be redacted."),
            Some(_) => Some("The audio is left out, to keep this page small. A page of this finding alone has it."),
        };
        let left_out = if plays { self.left_out(recording, span) } else { Vec::new() };
        html! {
            div.excerpt data-tapes=[plays.then(|| self.tapes.name(recording))] data-from-ms=(span.start.0) data-to-ms=(span.end.0) {
                @if let Some(audio) = audio { (Player { audio, span, flagged, left_out, plays }.markup()) }
                @if let Some(why) = why_silent { p.note { (why) } }
                (body)
            }
        }
    }
}
