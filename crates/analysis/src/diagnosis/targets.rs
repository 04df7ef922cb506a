//! What must be heard to judge a thing, and how a mark names it.

use earwitness_model::call::{Channel, RecordingId, Span};

use super::{AttachedMark, Diagnosis, Markable, Pass, channel_of, hearing};
use crate::evidence::latency::Measure;
use crate::marks::{Judgement, Target, TargetKind};

impl Diagnosis {
    /// Heard on each side of a latency sample, so that both its boundaries can be judged.
    pub const SAMPLE_CONTEXT_MS: i64 = 600;

    /// The window and the channel that must be heard to judge `marked`.
    pub fn window(&self, marked: Markable) -> (Span, Channel) {
        let evidence = self.evidence();
        match marked {
            Markable::Finding(index) => (self.findings[index].window(), self.findings[index].channel),
            Markable::Row(index) => (evidence.rows[index].span, channel_of(&evidence.rows[index], evidence)),
            Markable::Span(span) => (
                span,
                self.review
                    .on(marked)
                    .last()
                    .and_then(|attached| attached.mark.target.channel)
                    .unwrap_or(Channel::Both),
            ),
            Markable::Question(_) | Markable::Pass(_) => (evidence.span(), Channel::Both),
            Markable::Sample(measure, gap) => (
                self.audited(measure, gap).unwrap_or(gap).padded(Self::SAMPLE_CONTEXT_MS, Self::SAMPLE_CONTEXT_MS),
                Channel::Both,
            ),
        }
    }

    /// How a mark names `marked`. `chosen` is the reviewer's own span and channel, for a span or a moved sample.
    pub fn target(&self, marked: Markable, chosen: Option<(Span, Channel)>) -> Target {
        let (mut window, mut channel) = self.window(marked);
        let mut span = window;
        let in_row = |kind, row: usize| {
            let row = &self.evidence().rows[row];
            Target { kind, state_id: Some(row.state.id.clone()), visit: Some(row.visit), ..Target::default() }
        };
        let target = match marked {
            Markable::Finding(index) => Target {
                code: Some(self.findings[index].code().to_string()),
                identity: Some(self.findings[index].identity.clone()),
                model: self.findings[index].by_model.as_ref().map(|by| by.model.clone()),
                asked: self.findings[index].question().map(str::to_owned),
                ..in_row(TargetKind::Finding, self.findings[index].row)
            },
            Markable::Row(index) => in_row(TargetKind::State, index),
            Markable::Span(span) => {
                channel = chosen.map_or(channel, |(_, channel)| channel);
                in_row(TargetKind::Span, self.evidence().row_at(span.start))
            }
            Markable::Question(question) => {
                Target { kind: TargetKind::Call, question: Some(question), ..Target::default() }
            }
            Markable::Pass(index) => {
                let pass = self.analysis.passes()[index];
                Target {
                    kind: TargetKind::Call,
                    code: Some(Pass::CODE.to_owned()),
                    model: Some(pass.model.to_owned()),
                    asked: pass.question().map(str::to_owned),
                    ..Target::default()
                }
            }
            Markable::Sample(measure, gap) => {
                span = chosen.map(|(moved, _)| moved).or(self.audited(measure, gap)).unwrap_or(gap);
                window = span.padded(Self::SAMPLE_CONTEXT_MS, Self::SAMPLE_CONTEXT_MS);
                Target {
                    kind: TargetKind::Boundary,
                    measure: Some(measure),
                    measured_ms: Some([gap.start, gap.end]),
                    ..Target::default()
                }
            }
        };
        let recording = match marked {
            Markable::Finding(index) => self.findings[index].recording,
            Markable::Span(_) => self.review.on(marked).last().map(|it| it.mark.target.recording).unwrap_or_default(),
            _ => RecordingId::Main,
        };
        let recording_ms = self.evidence().recording(recording).and_then(|audio| hearing::on_recording(audio, window));
        Target { start_ms: span.start, end_ms: span.end, channel: Some(channel), recording, recording_ms, ..target }
    }

    /// A sample's boundaries as a reviewer last confirmed them by ear.
    pub fn audited(&self, measure: Measure, gap: Span) -> Option<Span> {
        let confirms = |attached: &&AttachedMark| attached.heard && attached.mark.verdict == Some(Judgement::Confirmed);
        self.review
            .on(Markable::Sample(measure, gap))
            .iter()
            .rev()
            .find(confirms)
            .map(|attached| attached.mark.target.span())
    }
}
