//! Holes in the middle of the agent's speech.

use std::ops::RangeInclusive;

use crate::audio::{Envelope, FRAME_MS};
use crate::call::{Channel, RecMs, Span, Speaker};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::Evidence;
use crate::evidence::speech::Levels;
use crate::text::duration;

pub const CHECK: Check = Check {
    code: Code::ChoppyAudio,
    severity: Severity::Warning,
    owner: "transport/audio pacing",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport, Stage::Carrier],
    meaning: "The agent's voice drops out again and again inside one utterance.",
    evidence: "Three or more holes close together, each falling from full voice to the line's floor and back within 20 ms. A pause or a stop consonant fades.",
    false_alarms: "Holes that the recorder made, and the caller never heard.",
    fix: "Buffer more audio before sending, and look for late packets or a starved event loop.",
    run,
};

const HOLE_MS: RangeInclusive<i64> = 20..=450;
/// Full voice is this near to the utterance's loudest frame.
const VOICE_DB: f32 = 16.0;
/// A hole is this near to the floor, or this far under the voice on a line with no noise.
const FLOOR_DB: f32 = 7.0;
const DEPTH_DB: f32 = 55.0;
const EDGE_DB: f32 = 34.0;
/// Dropouts further apart than this are not heard as one fault.
const APART_MS: i64 = 1500;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    let (envelope, activity) = (&audio.lane(Speaker::Agent).envelope, &audio.agent().activity);
    let mut hits = Vec::new();
    // Fragments between dropouts can be too short to count as speech, so utterances are joined generously.
    for &utterance in activity.sound.bridged(1000).iter() {
        let holes = dropouts(envelope, &activity.levels, utterance);
        for cluster in holes
            .chunk_by(|a, b| b.start - a.end <= APART_MS)
            .filter(|cluster| cluster.len() >= evidence.limits.choppy_dropouts.into())
        {
            let lost_ms: i64 = cluster.iter().map(|hole| hole.len_ms()).sum();
            let whole = Span::new(cluster[0].start, cluster[cluster.len() - 1].end).padded(200, 200);
            let message = format!(
                "The agent's voice drops out {} times in {}, for {} in all.",
                cluster.len(),
                duration(whole.len_ms()),
                duration(lost_ms)
            );
            hits.extend(
                audio
                    .map()
                    .extent_in_call(whole)
                    .map(|span| Hit::new(span, Channel::Agent, &[Basis::Recording], message)),
            );
        }
    }
    Ok(hits)
}

fn dropouts(envelope: &Envelope, line: &Levels, utterance: Span<RecMs>) -> Vec<Span<RecMs>> {
    let frames = envelope.frames(utterance);
    let levels = &envelope.level_db[frames.clone()];
    let loudest_db = levels.iter().copied().fold(f32::MIN, f32::max);
    let hole_db = (line.floor_db + FLOOR_DB).max(loudest_db - DEPTH_DB);
    let voice_db = (loudest_db - VOICE_DB).max(hole_db + 18.0);
    // A filter rings on into a hole, so its edges are taken higher up than its bottom.
    let edge_db = hole_db.max(loudest_db - EDGE_DB);
    let (mut holes, mut at) = (Vec::new(), 0_usize);
    for run in levels.chunk_by(|a, b| (*a <= edge_db) == (*b <= edge_db)) {
        let (start, end) = (at, at + run.len());
        at = end;
        // The frame at each edge is part voice and part hole, so the one beyond it may count too.
        let is_voice = |near: Option<&[f32]>| near.is_some_and(|near| near.iter().any(|&level| level >= voice_db));
        let is_abrupt = is_voice(levels.get(start.saturating_sub(2)..start)) && is_voice(levels.get(end..end + 2));
        let is_empty = run.iter().filter(|&&level| level <= hole_db).count() * 2 >= run.len();
        if is_empty && is_abrupt && HOLE_MS.contains(&(run.len() as i64 * FRAME_MS)) {
            holes.push(Envelope::span_of(frames.start + start..frames.start + end));
        }
    }
    holes
}
