//! What the judging and correcting keys mark.

use earwitness_analysis::diagnosis::{Markable, hearing};
use earwitness_analysis::evidence::{Audibility, Audio, Correction, Evidence, RoleBasis};
use earwitness_analysis::marks::{Judgement, Listened, Target};
use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::source::Media;
use earwitness_model::text::{clock, word};
use ratatui::style::Style;

use super::{Entry, View};
use crate::tui::keys::Action;
use crate::tui::new_mark::{Content, NewMark, ROLES_ARE_FIXED};
use crate::tui::theme::{BAD, FAINT, GOOD};

/// A mark, or why none can be made.
type Marked = Result<NewMark, &'static str>;

/// What the recording shows of the agent in a state.
pub fn result_of(evidence: &Evidence, row: usize) -> (&'static str, Style) {
    let caller_spoke = evidence.active_ms(row, Speaker::Caller).is_some_and(|ms| ms > 0);
    match evidence.rows[row].prompt.audibility {
        Audibility::Audible => ("audible", GOOD),
        Audibility::Silent => ("silent", BAD),
        Audibility::Quiet if caller_spoke => ("listening", FAINT),
        Audibility::Quiet => ("no speech", FAINT),
        Audibility::Unknown => ("not known", FAINT),
    }
}

impl View {
    /// What `y`, `x` and `i` would mark.
    pub fn markable(&self) -> Option<Markable> {
        match self.selected {
            Entry::Finding(finding) => Some(self.diagnosis.markable(finding)),
            Entry::Row(row) => Some(self.markable_in_row(row)),
            Entry::Sample(measure, gap) => Some(Markable::Sample(measure, gap)),
            Entry::Measure(_) => None,
            Entry::Aspect(aspect) => self.outline.scorecard[aspect].markable,
            Entry::Tool(_) | Entry::Claim(_) | Entry::Turn(_) => {
                let row = self.evidence().row_at(self.window().start);
                Some(self.first_to_judge(&self.findings_on_selection()).unwrap_or_else(|| self.markable_in_row(row)))
            }
        }
    }

    fn markable_in_row(&self, row: usize) -> Markable {
        let mut gravest_first = self.outline.findings_in(row).to_vec();
        gravest_first.sort_by_key(|&finding| std::cmp::Reverse(self.diagnosis.findings[finding].harm()));
        self.first_to_judge(&gravest_first).unwrap_or(Markable::Row(row))
    }

    /// Those that touch the window. Two tool calls can share a moment, so one's findings are not the other's.
    fn findings_on_selection(&self) -> Vec<usize> {
        let (findings, window) = (&self.diagnosis.findings, self.window());
        let is_of_another_tool = |named: &String| matches!(self.selected, Entry::Tool(tool) if self.evidence().call.tool_calls[tool].name != *named);
        let concerns_it = |&index: &usize| {
            let finding = &findings[index];
            finding.window().intersect(window).is_some() && !finding.tool.as_ref().is_some_and(is_of_another_tool)
        };
        self.diagnosis.shown().filter(concerns_it).collect()
    }

    fn first_to_judge(&self, findings: &[usize]) -> Option<Markable> {
        let first = findings.iter().find(|&&finding| self.awaits_verdict(finding)).or(findings.first());
        first.map(|&finding| self.diagnosis.markable(finding))
    }

    /// A finding that was marked without listening is first in line again once the listening has been done.
    fn awaits_verdict(&self, finding: usize) -> bool {
        let markable = self.diagnosis.markable(finding);
        let mut marks = self.diagnosis.review.on(markable).iter();
        let has_my_verdict =
            marks.any(|it| it.mark.reviewer == self.reviewer && it.mark.verdict.is_some() && !it.stale);
        self.diagnosis.status(finding).awaits_listening() && (!has_my_verdict || self.has_heard(markable))
    }

    pub fn describe(&self, markable: Markable) -> String {
        match (markable, self.selected) {
            (_, Entry::Finding(index)) | (Markable::Finding(index), _) => {
                let finding = &self.diagnosis.findings[index];
                let which = finding.rule.as_ref().or(finding.tool.as_ref());
                format!("{}{}", finding.code(), which.map(|name| format!(" ({name})")).unwrap_or_default())
            }
            (Markable::Row(row), _) => self.describe_row(row),
            (Markable::Span(span), _) => format!("the fault at {}", clock(span.start)),
            (Markable::Question(question), _) => word(&question).replace('_', " "),
            (Markable::Pass(_), _) => "the model's pass".to_owned(),
            (Markable::Sample(..), _) => "the start and end".to_owned(),
        }
    }

    /// With what `y` says of it.
    fn describe_row(&self, index: usize) -> String {
        let row = &self.evidence().rows[index];
        let Some(turn) = &row.turn else { return format!("{} as {}", row.name(), result_of(self.evidence(), index).0) };
        let whose = turn.speaker.map_or("this".to_owned(), |speaker| format!("the {}'s", word(&speaker)));
        let finding = if row.prompt.audibility == Audibility::Silent { "silent" } else { "fine" };
        format!("{whose} turn as {finding}")
    }

    /// Whether a mark on `markable` would count as heard.
    pub fn has_heard(&self, markable: Markable) -> bool {
        let target = self.target(markable);
        let audio = self.evidence().recording(target.recording);
        audio.is_some_and(|audio| hearing::is_heard(audio, &target, &self.listened_on(target.recording)))
    }

    /// A finding or a sample is of one recording. A row or a question is judged on the one that is shown.
    fn target(&self, markable: Markable) -> Target {
        let moved = self.moved_window.filter(|_| matches!(markable, Markable::Sample(..)));
        let target = self.diagnosis.target(markable, moved.map(|span| (span, self.channel())));
        let is_of_either = matches!(markable, Markable::Row(_) | Markable::Question(_) | Markable::Pass(_));
        if is_of_either { self.on_shown_recording(target) } else { target }
    }

    fn on_shown_recording(&self, target: Target) -> Target {
        let recording_ms = self.audio().and_then(|audio| hearing::on_recording(audio, target.span()));
        Target { recording: self.recording, recording_ms, ..target }
    }

    /// `played` is the channel last played.
    pub fn new_mark(&self, action: Action, played: Option<Channel>) -> Marked {
        match action {
            Action::Judge(verdict) => self.verdict(verdict),
            Action::Fault => Ok(self.fault(played.unwrap_or(self.channel()))),
            Action::Undo => self.undo(),
            Action::NudgeMs(ms) => self.nudge(ms),
            Action::SwapChannels => self.swap_channels(),
            Action::SwapRoles => self.swap_roles(),
            _ => Err("That key marks nothing."),
        }
    }

    /// A note, still without its text, on what `y` would mark.
    pub fn empty_note(&self) -> NewMark {
        let markable = self.markable().unwrap_or(Markable::Row(self.row()));
        self.mark(self.target(markable), self.describe(markable), Content::Note(String::new()))
    }

    fn verdict(&self, pressed: Judgement) -> Marked {
        let markable = self.markable().ok_or("Only a finding, a row, a latency sample or a question can be marked.")?;
        let saved = match self.selected {
            Entry::Finding(finding) => self.diagnosis.as_said_of(finding, pressed),
            _ => pressed,
        };
        Ok(self.mark(self.target(markable), self.describe(markable), Content::Verdict { pressed, saved }))
    }

    fn fault(&self, channel: Channel) -> NewMark {
        let span = self.window();
        let target = self.on_shown_recording(self.diagnosis.target(Markable::Span(span), Some((span, channel))));
        let about = format!("a fault at {}-{}", clock(span.start), clock(span.end));
        self.mark(target, about, Content::Verdict { pressed: Judgement::Confirmed, saved: Judgement::Confirmed })
    }

    /// The finding that `f` made of this very window.
    pub fn fault_marked_on_window(&self) -> Option<usize> {
        let window = Some(Markable::Span(self.window()));
        self.diagnosis.findings.iter().position(|finding| finding.made_from == window)
    }

    fn undo(&self) -> Marked {
        let last = self.diagnosis.last_mark_by(&self.reviewer).ok_or("You have no mark on this call to undo.")?;
        let about = match (last.verdict, &last.correction) {
            (Some(_), _) => "your last mark",
            (None, Some(_)) => "your last correction",
            (None, None) => "your last note",
        };
        let mark = self.mark(last.target.clone(), about.to_owned(), Content::Undo(last.id.clone()));
        Ok(NewMark { listened: Vec::new(), ..mark })
    }

    fn audio_to_correct(&self) -> Result<&Audio, &'static str> {
        if !self.recording.is_main() {
            return Err("Only the server's recording can be corrected. C switches to it.");
        }
        self.audio().ok_or("This call has no recording to correct.")
    }

    fn nudge(&self, ms: i64) -> Marked {
        let audio = self.audio_to_correct()?;
        if !self.evidence().has_log {
            return Err("With no log there is nothing to line the recording up with.");
        }
        if self.diagnosis.analysis.overrides.offset_ms.is_some() {
            return Err("--offset-ms has fixed the offset; leave it out to change it here.");
        }
        let offsets = Some(audio.map().nudged(ms).steps().to_vec());
        Ok(self.correction(Correction { offsets, ..self.diagnosis.correction() }, format!("offset moved by {ms:+} ms")))
    }

    fn swap_channels(&self) -> Marked {
        let audio = self.audio_to_correct()?;
        if self.diagnosis.analysis.overrides.agent_channel.is_some() && audio.has_channels() {
            return Err("--agent-channel has fixed the layout; leave it out to change it here.");
        }
        if audio.is_mixed() || !matches!(audio.recording.media, Media::One(_)) {
            return Err("Only a stereo recording, or a mix whose voices were told apart, has two sides to swap.");
        }
        let side = audio.agent_side.other();
        // A correction gives the side as it is before any swap of roles.
        let saved_side = if self.evidence().roles.are_swapped { side.other() } else { side };
        let mut correction = Correction { agent_channel: Some(saved_side), ..self.diagnosis.correction() };
        // A saved side keeps the folder from being asked again, so its answer is saved too.
        if self.evidence().roles.party_basis == RoleBasis::Folder {
            correction.swap_roles = Some(self.evidence().roles.are_swapped);
        }
        let about = if audio.has_channels() { format!("on the {}", word(&side)) } else { "the other voice".to_owned() };
        Ok(self.correction(correction, format!("the agent is {about}")))
    }

    fn swap_roles(&self) -> Marked {
        if self.diagnosis.analysis.overrides.swap_roles {
            return Err(ROLES_ARE_FIXED);
        }
        let to_swapped = !self.evidence().roles.are_swapped;
        let about = if to_swapped { "roles are swapped" } else { "roles are as the files have them" };
        Ok(self
            .correction(Correction { swap_roles: Some(to_swapped), ..self.diagnosis.correction() }, about.to_owned()))
    }

    fn correction(&self, correction: Correction, about: String) -> NewMark {
        self.mark(Target::default(), about, Content::Correction(correction))
    }

    fn mark(&self, target: Target, about: String, content: Content) -> NewMark {
        let window = target.recording_ms.map(|[from, to]| Span::new(from, to));
        let touches_window = |played: &&Listened| {
            window.is_some_and(|window| window.intersect(Span::new(played.from_ms, played.to_ms)).is_some())
        };
        let listened = self.listened_on(target.recording).iter().filter(touches_window).copied().collect();
        NewMark { request: self.request, diagnosis: self.diagnosis.clone(), target, about, listened, content }
    }
}
