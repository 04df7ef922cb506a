//! What the judging keys mark, and what is said once a mark is on disk.

use super::app::{App, Draft, Effect};
use super::keys::Action;
use super::list::Summary;
use super::theme::{BAD, DOUBT, GOOD};
use super::view::{Pick, View};
use crate::audio::Media;
use crate::call::Span;
use crate::diagnosis::{Diagnosis, Markable, hearing};
use crate::error::Result;
use crate::evidence::Correction;
use crate::marks::{Judgement, Listened, Target};
use crate::text::{clock, word};

impl View {
    /// What `y`, `x` and `i` would mark.
    pub fn subject(&self, reviewer: &str) -> Option<Markable> {
        let diagnosis = &self.diagnosis;
        // A mark made without listening leaves its finding first in line, once the listening has been done.
        let awaits = |&finding: &usize| {
            let subject = diagnosis.markable(finding);
            let mine =
                diagnosis.review.on(subject).iter().any(|opinion| {
                    opinion.mark.reviewer == reviewer && opinion.mark.verdict.is_some() && !opinion.stale
                });
            diagnosis.status(finding).awaits_listening() && (!mine || self.has_heard(subject))
        };
        let first_of = |findings: &[usize]| {
            findings
                .iter()
                .copied()
                .find(awaits)
                .or(findings.first().copied())
                .map(|finding| diagnosis.markable(finding))
        };
        let of_row = |row: usize| first_of(self.findings_in(row)).unwrap_or(Markable::Row(row));
        match self.picked {
            Pick::Finding(finding) => Some(diagnosis.markable(finding)),
            Pick::Row(row) => Some(of_row(row)),
            Pick::Sample(measure, gap) => Some(Markable::Sample(measure, gap)),
            Pick::Measure(_) => None,
            Pick::Aspect(aspect) => self.scorecard[aspect].question.map(Markable::Question),
            Pick::Tool(_) | Pick::Claim(_) | Pick::Turn(_) => {
                let window = self.window();
                let touching: Vec<_> = (0..diagnosis.findings.len())
                    .filter(|&finding| diagnosis.findings[finding].window().intersect(window).is_some())
                    .collect();
                first_of(&touching).or(Some(of_row(diagnosis.evidence().row_at(window.start))))
            }
        }
    }

    pub fn describe(&self, subject: Markable) -> String {
        let subject = if let Pick::Finding(finding) = self.picked { Markable::Finding(finding) } else { subject };
        match subject {
            Markable::Finding(finding) => self.diagnosis.findings[finding].code().to_string(),
            Markable::Row(row) => {
                let row = &self.diagnosis.evidence().rows[row];
                format!("{} as {}", row.name(), super::panes::result_of(row).0)
            }
            Markable::Span(span) => format!("the fault at {}", clock(span.start)),
            Markable::Question(question) => word(&question).replace('_', " "),
            Markable::Sample(..) => "the boundaries".to_owned(),
        }
    }

    fn target(&self, subject: Markable) -> Target {
        let moved = self.edges.filter(|_| matches!(subject, Markable::Sample(..)));
        self.diagnosis.target(subject, moved.map(|span| (span, self.channel())))
    }

    /// Whether a mark on `subject` would count as heard.
    pub fn has_heard(&self, subject: Markable) -> bool {
        self.diagnosis
            .evidence()
            .audio
            .as_ref()
            .is_some_and(|audio| hearing::is_heard(audio, &self.target(subject), &self.listened))
    }

    fn draft(&self, target: Target, verdict: Option<Judgement>, receipt: String) -> Draft {
        let window = target.recording_ms.map(|[from, to]| Span::new(from, to));
        let touches = |played: &&Listened| {
            window.is_some_and(|window| window.intersect(Span::new(played.from_ms, played.to_ms)).is_some())
        };
        Draft {
            listened: self.listened.iter().filter(touches).copied().collect(),
            target,
            verdict,
            receipt,
            ..Draft::default()
        }
    }

    fn correction(&self, action: Action) -> Result<Draft, &'static str> {
        let evidence = self.diagnosis.evidence();
        let audio = evidence.audio.as_ref().ok_or("This call has no recording to correct.")?;
        let (saved, overrides) = (self.diagnosis.correction(), &self.diagnosis.analysis.overrides);
        let (correction, receipt) = match action {
            Action::NudgeMs(_) if !evidence.has_log => {
                return Err("With no log there is nothing to line the recording up with.");
            }
            Action::NudgeMs(_) if overrides.offset_ms.is_some() => {
                return Err("--offset-ms has fixed the offset; leave it out to change it here.");
            }
            Action::Swap if overrides.agent_channel.is_some() => {
                return Err("--agent-channel has fixed the layout; leave it out to change it here.");
            }
            Action::NudgeMs(ms) => (
                Correction { offsets: Some(audio.map().nudged(ms).steps().to_vec()), ..saved },
                format!("offset moved by {ms:+} ms"),
            ),
            _ if audio.is_mixed() || !matches!(audio.recording.media, Media::One(_)) => {
                return Err("Only a stereo recording has channels to swap.");
            }
            _ => {
                let side = audio.agent_side.other();
                (Correction { agent_channel: Some(side), ..saved }, format!("the agent is on the {}", word(&side)))
            }
        };
        Ok(Draft { correction: Some(correction), receipt, ..Draft::default() })
    }
}

impl App {
    pub fn mark(&mut self, action: Action) {
        if action == Action::Undo && self.step_back_in_queue() {
            return;
        }
        let reviewer = &self.settings.reviewer;
        let Some(view) = &mut self.view else { return };
        let draft = match action {
            Action::Judge(verdict) => view
                .subject(reviewer)
                .ok_or("Only a finding, a state, a sample or a question for the ear can be marked.")
                .map(|subject| {
                    view.last_marked = Some(subject);
                    let receipt = format!("{} {}", word(&verdict), view.describe(subject));
                    let verdict = if let Pick::Finding(finding) = view.picked {
                        view.diagnosis.as_said_of(finding, verdict)
                    } else {
                        verdict
                    };
                    view.draft(view.target(subject), Some(verdict), receipt)
                }),
            Action::Fault => {
                let (span, channel) = (view.window(), self.deck.channel.unwrap_or(view.channel()));
                view.last_marked = Some(Markable::Span(span));
                let target = view.diagnosis.target(Markable::Span(span), Some((span, channel)));
                Ok(view.draft(
                    target,
                    Some(Judgement::Confirmed),
                    format!("a fault at {}-{}", clock(span.start), clock(span.end)),
                ))
            }
            Action::Undo => {
                let last = view.diagnosis.last_mark_by(reviewer).ok_or("You have no mark on this call to undo.");
                last.map(|mark| Draft {
                    target: mark.target.clone(),
                    retracts: Some(mark.id.clone()),
                    receipt: "your last mark is undone".into(),
                    ..Draft::default()
                })
            }
            _ => view.correction(action),
        };
        match draft {
            Ok(draft) => self.effects.push(Effect::Save(view.diagnosis.clone(), Box::new(draft))),
            Err(why) => self.say(why, DOUBT),
        }
    }

    /// A note goes with what was just marked, or else with what would be.
    pub fn note(&mut self, note: &str) {
        let Some(view) = self.view.as_ref().filter(|_| !note.trim().is_empty()) else { return };
        let subject = view.last_marked.or(view.subject(&self.settings.reviewer)).unwrap_or(Markable::Row(view.row()));
        let draft = view.draft(view.target(subject), None, format!("a note on {}", view.describe(subject)));
        self.effects.push(Effect::Save(
            view.diagnosis.clone(),
            Box::new(Draft { note: Some(note.trim().to_owned()), ..draft }),
        ));
    }

    pub fn on_saved(&mut self, draft: &Draft, saved: Result<Diagnosis>) {
        let Some(view) = &mut self.view else { return };
        let diagnosis = match saved {
            Ok(diagnosis) => diagnosis,
            Err(error) => return self.say(error.to_string(), BAD),
        };
        let is_heard = diagnosis
            .evidence()
            .audio
            .as_ref()
            .is_some_and(|audio| hearing::is_heard(audio, &draft.target, &draft.listened));
        self.list.fill(view.entry, Ok(Some(Summary::of(&diagnosis, &self.settings))));
        if view.replace(diagnosis) {
            self.stop();
        }
        let channel = draft.target.channel.map(|channel| word(&channel)).unwrap_or_default();
        match draft.verdict {
            None => self.say(format!("Saved: {}.", draft.receipt), GOOD),
            Some(_) if is_heard => self.say(format!("Saved, heard: {}.", draft.receipt), GOOD),
            Some(_) => self.say(
                format!("Saved as unheard: {}. Play it ({channel}) and mark again to verify.", draft.receipt),
                DOUBT,
            ),
        }
        if draft.verdict.is_some() && !is_heard && self.deck.is_external && self.deck.playing.is_some() {
            self.say(
                "Saved as unheard. An external player counts only once it has finished: wait, and mark again.",
                DOUBT,
            );
        } else if draft.verdict.is_some() && draft.target.kind != crate::marks::TargetKind::Span {
            self.judged_in_queue();
        }
    }
}
