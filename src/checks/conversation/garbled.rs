//! An agent channel that is loud and is not speech.

use crate::audio::Envelope;
use crate::call::{Channel, Spans, Speaker};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;
use crate::evidence::speech::Listener;
use crate::text::duration;

pub const CHECK: Check = Check {
    code: Code::GarbledAudio,
    severity: Severity::Warning,
    owner: "codec negotiation",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport],
    meaning: "The agent channel is loud but is not speech. A codec mismatch gives such hiss.",
    evidence: "A second or more of loud, level sound that has no pitch. Voices, tones and music have one.",
    false_alarms: "A loud ambience track, such as rain or traffic.",
    fix: "Send the encoding and the sample rate that the carrier negotiated.",
    run,
};

const LOUD_DBFS: f32 = -32.0;
/// No consonant holds its level for this many frames; a vowel that does has a pitch.
const LEVEL_FRAMES: usize = 30;
const LEVEL_SPREAD_DB: f32 = 8.0;
const SHORTEST_MS: i64 = 900;
const MOST_PITCHED: f32 = 0.2;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    let lane = audio.lane(Speaker::Agent);
    let is_level = |frames: &[f32]| {
        let (low, high) =
            frames.iter().fold((f32::MAX, f32::MIN), |(low, high), &level| (low.min(level), high.max(level)));
        low > LOUD_DBFS && high - low <= LEVEL_SPREAD_DB
    };
    let windows = lane.envelope.level_db.windows(LEVEL_FRAMES).enumerate().step_by(LEVEL_FRAMES / 3);
    let level = windows
        .filter(|(_, frames)| frames[0] > LOUD_DBFS && is_level(frames))
        .map(|(first, _)| Envelope::span_of(first..first + LEVEL_FRAMES));
    let level = Spans::joined(level, 0);
    let mut listener = Listener::new(lane);
    let mut hits = Vec::new();
    for &stretch in level.bridged(700).iter().filter(|&&stretch| level.covered_ms(stretch) >= SHORTEST_MS) {
        let longest = level.within(stretch).max_by_key(|run| run.len_ms()).unwrap_or(stretch);
        if listener.texture(longest).is_some_and(|texture| texture.pitched <= MOST_PITCHED) {
            let level_db = lane.envelope.peak_db(stretch).unwrap_or_default();
            let message = format!(
                "The agent channel holds {} of hiss at {level_db:.0} dBFS, not speech.",
                duration(stretch.len_ms())
            );
            hits.extend(
                audio
                    .map()
                    .extent_in_call(stretch)
                    .map(|span| Hit::new(span, Channel::Agent, &[Basis::Recording], message)),
            );
        }
    }
    Ok(hits)
}
