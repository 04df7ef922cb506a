//! Finds what a mark is about in the call as it is judged now, and whether that was played.

use earwitness_model::call::Span;

use super::review::Markable;
use super::{Analysis, Finding, Pass, channel_of, hearing};
use crate::evidence::{Evidence, Row};
use crate::marks::{Mark, Target, TargetKind};

/// A threshold or an upgrade may move a latency sample's edges; a mark follows them this far.
const FOLLOW_SAMPLE_MS: i64 = 1000;

pub struct Attacher<'a> {
    pub analysis: &'a Analysis,
    pub findings: &'a [Finding],
}

impl Attacher<'_> {
    fn evidence(&self) -> &Evidence {
        &self.analysis.evidence
    }

    /// `None` when the call no longer has it.
    pub fn marked_by(&self, target: &Target) -> Option<Markable> {
        match target.kind {
            TargetKind::Finding => self.finding(target).map(Markable::Finding),
            TargetKind::State => self.row(target).map(Markable::Row),
            TargetKind::Span => Some(Markable::Span(self.place_now(target))),
            TargetKind::Call if target.code.as_deref() == Some(Pass::CODE) => self.pass(target).map(Markable::Pass),
            TargetKind::Call => target.question.map(Markable::Question),
            TargetKind::Boundary => self.sample(target),
        }
    }

    /// Whether the reviewer played what they marked, and that is still the audio of the finding or the row.
    pub fn is_heard(&self, mark: &Mark, marked: Option<Markable>) -> bool {
        let Some(audio) = self.evidence().recording(mark.target.recording) else { return false };
        let now = match marked {
            Some(Markable::Finding(at)) => Some((self.findings[at].window(), self.findings[at].channel)),
            Some(Markable::Row(at)) => {
                Some((self.evidence().rows[at].span, channel_of(&self.evidence().rows[at], self.evidence())))
            }
            _ => None,
        };
        let is_still_heard = |(window, channel)| {
            let target = Target {
                recording_ms: hearing::on_recording(audio, window),
                channel: Some(channel),
                ..Target::default()
            };
            hearing::is_heard(audio, &target, &mark.listened)
        };
        hearing::is_heard(audio, &mark.target, &mark.listened) && now.is_none_or(is_still_heard)
    }

    /// Where the target's audio lies on the call's clock. The recording's clock outlasts any change of alignment.
    fn place_now(&self, target: &Target) -> Span {
        let moved = || {
            let (audio, [from, to]) = (self.evidence().recording(target.recording)?, target.recording_ms?);
            let has_moved = hearing::on_recording(audio, target.span()) != target.recording_ms;
            audio.map().extent_in_call(Span::new(from, to)).filter(|_| has_moved)
        };
        moved().unwrap_or(target.span())
    }

    /// How far `window` is from where the target was or now is; `None` unless it is mostly the same stretch.
    fn distance_ms(&self, target: &Target, window: Span) -> Option<i64> {
        let places = [self.place_now(target), target.span()].into_iter();
        let same = places
            .filter(|&place| place == window || place.overlap_ms(window) * 2 > place.len_ms().min(window.len_ms()));
        same.map(|place| (place.start - window.start).abs() + (place.end - window.end).abs()).min()
    }

    /// A mark of an earlier release has no identity, and goes by its code and its place alone. So does one on words
    /// that hold a stand-in, since it may have been made before they were hidden.
    fn finding(&self, target: &Target) -> Option<usize> {
        let is_same = |finding: &Finding| {
            // A question's case has another code once the question is a rule.
            (target.code.as_deref() == Some(finding.code().name())
                || finding.question().and(target.asked.as_deref()).is_some())
                && target.recording == finding.recording
                && (target.identity.as_ref().is_none_or(|identity| *identity == finding.identity)
                    || (finding.rule.is_none() && earwitness_model::stand_in::is_in(&finding.message)))
        };
        let same = self.findings.iter().enumerate().filter(|(_, finding)| is_same(finding));
        nearest(same.map(|(at, finding)| (at, self.distance_ms(target, finding.window()))))
    }

    fn pass(&self, target: &Target) -> Option<usize> {
        self.analysis.passes().iter().position(|pass| pass.is_about(target.asked.as_deref()))
    }

    /// Turns are numbered as they are measured, so only a logged state is known by its name.
    fn row(&self, target: &Target) -> Option<usize> {
        let is_named =
            |row: &Row| target.state_id.as_ref() == Some(&row.state.id) && target.visit.unwrap_or(1) == row.visit;
        // No two turns of a mix share a place, and whose a turn is there may have changed since the mark.
        let is_mix = self.evidence().audio.as_ref().is_some_and(|audio| !audio.has_channels());
        let is_on_its_channel = |row: &Row| is_mix || target.channel == Some(channel_of(row, self.evidence()));
        let distance_ms = |row: &Row| match row.turn {
            None => is_named(row).then_some(0),
            Some(_) => self.distance_ms(target, row.span).filter(|_| is_on_its_channel(row)),
        };
        nearest(self.evidence().rows.iter().map(distance_ms).enumerate())
    }

    fn sample(&self, target: &Target) -> Option<Markable> {
        let (measure, [from, to]) = (target.measure?, target.measured_ms?);
        let distance_ms =
            |gap: Span| Some((gap.start - from).abs().max((gap.end - to).abs())).filter(|&ms| ms <= FOLLOW_SAMPLE_MS);
        let gaps = self.analysis.latency.get(&measure)?.gaps.iter();
        nearest(gaps.map(|&gap| (Markable::Sample(measure, gap), distance_ms(gap))))
    }
}

/// The first of the nearest, among those that have a distance.
fn nearest<T>(candidates: impl Iterator<Item = (T, Option<i64>)>) -> Option<T> {
    candidates.filter_map(|(it, distance_ms)| Some((it, distance_ms?))).min_by_key(|(_, ms)| *ms).map(|(it, _)| it)
}
