//! The log and the recordings on one clock, before anything has been concluded from them.

use earwitness_model::call::{Call, CallMs, Span, StateTotals, Tap};
use earwitness_model::config::Thresholds;

use super::Audio;
use super::carrier::Carrier;
use super::deliveries::Delivery;

/// A recorder may start or stop this far from the call's own edges.
const EDGE_MS: i64 = 700;

#[derive(Clone, Copy)]
pub struct Joined<'a> {
    pub call: &'a Call,
    pub limits: &'a Thresholds,
    pub end: CallMs,
    /// `end` is only how far the call has got.
    pub is_still_being_written: bool,
    pub audio: Option<&'a Audio>,
    pub carrier: Option<&'a Carrier>,
    pub deliveries: &'a [Delivery],
}

impl<'a> Joined<'a> {
    /// The audio, when it shows who is speaking: by its channels, or by the voices on a mix.
    pub fn audio_by_speaker(self) -> Option<&'a Audio> {
        self.audio.filter(|audio| !audio.is_mixed())
    }

    /// Whether the log and the recording agree on most of the call.
    pub fn lines_up(self, audio: &Audio) -> bool {
        audio.alignment.doubtful.covered_ms(Span::new(CallMs(0), self.end)) * 2 <= self.end.0
    }

    /// Whether the recording has enough of `span` for silence in it to mean something.
    pub fn is_recorded(self, span: Span) -> bool {
        let span = Span::new(
            span.start.max(CallMs(0)),
            span.end.min(self.end).min(span.start + i64::from(self.limits.prompt_deadline_ms)),
        );
        let missing_ms = self.audio.map(|audio| span.len_ms() - audio.recorded.covered_ms(span));
        missing_ms.is_some_and(|ms| ms <= EDGE_MS && ms * 2 <= span.len_ms())
    }

    pub fn is_tapped_at(self, tap: Tap) -> bool {
        self.audio.is_some_and(|audio| audio.tap == Some(tap))
    }

    /// Whether the log tells of generated text at all, so that none in a state means that there was none.
    pub fn logs_generation(self) -> bool {
        !self.call.generations.is_empty() || self.first_totals().is_some_and(|totals| totals.generated.is_some())
    }

    /// The same for audio that was sent.
    pub fn logs_sending(self) -> bool {
        !self.call.pushes.is_empty() || self.first_totals().is_some_and(|totals| totals.sent.is_some())
    }

    fn first_totals(self) -> Option<&'a StateTotals> {
        self.call.states.first()?.totals.as_ref()
    }

    /// Where a delivery's words are. Sound on a mix may be the other speaker's, so there it cannot sharpen the times.
    pub fn window_of(self, delivery: usize) -> Span {
        let delivery = &self.deliveries[delivery];
        let recorded = delivery.recorded.filter(|_| self.audio_by_speaker().is_some());
        Delivery { recorded, reply_id: None, ..*delivery }.window()
    }
}
