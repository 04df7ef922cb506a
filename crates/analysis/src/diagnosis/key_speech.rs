//! The speech that is most worth a second recogniser's time.

use earwitness_model::call::{RecMs, Span, Speaker, TranscriptSource};

use super::Diagnosis;
use crate::checks::Severity;
use crate::evidence::Turn;

/// A live line may be stamped this long after its speech, or that long before.
const REACH_MS: (i64, i64) = (1500, 500);

impl Diagnosis {
    /// The caller's speech where the live transcript holds a value, a name, a yes or no, or very few words, or
    /// where a finding rests on it. Empty when there is no live transcript to compare with.
    pub fn key_speech(&self) -> Vec<Span<RecMs>> {
        let evidence = self.evidence();
        let (Some(audio), conversation) = (evidence.audio_by_speaker(), &evidence.conversation) else {
            return Vec::new();
        };
        let alarms = || self.findings.iter().filter(|finding| finding.severity > Severity::Info);
        let is_key = |turn: &&Turn| {
            alarms().any(|finding| finding.turns.contains(&turn.id))
                || conversation.phrases().is_none_or(|phrases| phrases.matters_if_misheard(&turn.text))
        };
        let live =
            conversation.said_by(Speaker::Caller).filter(|turn| turn.source == TranscriptSource::Live && turn.timed);
        let caller = audio.caller();
        let turns =
            live.filter(is_key).flat_map(|turn| caller.turns.touching(turn.span.padded(REACH_MS.0, REACH_MS.1)));
        turns.flat_map(|&turn| caller.speech.within(turn)).flat_map(|speech| audio.pieces(speech)).collect()
    }
}
