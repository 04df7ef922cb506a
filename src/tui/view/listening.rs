//! Which recording is shown and played, and what has been heard of each.

use earwitness_analysis::diagnosis::{Markable, hearing};
use earwitness_analysis::evidence::Audio;
use earwitness_analysis::marks::{Listened, Via};
use earwitness_model::call::{Channel, RecMs, RecordingId, Span};

use super::{Entry, View};

impl View {
    pub fn recording(&self) -> RecordingId {
        self.recording
    }

    pub fn audio(&self) -> Option<&Audio> {
        self.evidence().recording(self.recording)
    }

    pub fn has_two_recordings(&self) -> bool {
        self.evidence().recording(RecordingId::Carrier).is_some()
    }

    pub fn switch_recording(&mut self) {
        let is_to_carrier = self.recording.is_main() && self.has_two_recordings();
        self.recording = if is_to_carrier { RecordingId::Carrier } else { RecordingId::Main };
    }

    /// The only recording on which the selection can be judged; `None` when either will do.
    pub fn recording_to_judge_on(&self) -> Option<RecordingId> {
        let markable = self.markable()?;
        let is_bound = matches!(markable, Markable::Finding(_) | Markable::Sample(..))
            || matches!(self.selected, Entry::Finding(_));
        is_bound.then(|| self.diagnosis.target(markable, None).recording)
    }

    pub(super) fn listened_on(&self, recording: RecordingId) -> Vec<Listened> {
        self.listened.iter().filter(|(on, _)| *on == recording).map(|(_, played)| *played).collect()
    }

    pub fn add_listened(&mut self, channel: Channel, span: Span<RecMs>, via: Via) {
        let recording = self.recording;
        let Some(audio) = self.diagnosis.evidence().recording(recording) else { return };
        for (channel, span) in hearing::played(audio, channel, span) {
            let continues = |(on, earlier): &&mut (RecordingId, Listened)| {
                (*on, earlier.channel, earlier.via) == (recording, channel, via)
                    && (earlier.from_ms..=earlier.to_ms).contains(&span.start)
            };
            match self.listened.iter_mut().rev().find(continues) {
                Some((_, earlier)) => earlier.to_ms = earlier.to_ms.max(span.end),
                None => {
                    self.listened.push((recording, Listened { channel, from_ms: span.start, to_ms: span.end, via }));
                }
            }
        }
    }

    /// For when a recording has changed, so that what was played is no longer the call's audio.
    pub fn forget_listening(&mut self) {
        self.listened.clear();
        self.transcribed.clear();
    }
}
