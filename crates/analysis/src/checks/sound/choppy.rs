//! Holes and clicks in the middle of the agent's speech.

use earwitness_audio::speech::{Burst, Interleaved};
use earwitness_model::call::{RecMs, RecordingId, Span};
use earwitness_model::text::duration;

use crate::checks::{Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Audio, Evidence};

pub const CHECK: Check = Check {
    code: Code::ChoppyAudio,
    title: "The agent's voice broke up",
    severity: Severity::Warning,
    owner: "transport/audio pacing",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport, Stage::Carrier],
    meaning: "The agent's voice drops out or clicks again and again inside one utterance, or two replies share the line.",
    evidence: "Three or more holes close together that cut into the voice, where a pause or a stop consonant would fade. Or five or more clicks or tiny gaps, as the edges of chunks give. Or a level that switches back and forth with every packet.",
    false_alarms: "Holes that the recorder made, and the caller never heard.",
    fix: "Buffer more audio before sending, and look for late packets or a starved event loop. For clicks, strip each chunk's header and resample across chunks.",
    run,
};

/// Dropouts or clicks further apart than these are not heard as one fault.
const DROPOUTS_APART_MS: i64 = 1900;
const CLICKS_APART_MS: i64 = 1200;
const FEWEST_CLICKS: usize = 5;
/// The window has this much of the voice on each side.
const CONTEXT_MS: i64 = 200;

fn run(evidence: &Evidence) -> Outcome {
    let mut hits = in_recording(needs::speakers(evidence)?, evidence);
    if let Some(carrier) = evidence.carrier.as_ref().filter(|carrier| carrier.fits) {
        let mut only_there = in_recording(&carrier.audio, evidence);
        only_there.retain(|there| hits.iter().all(|here| here.span.overlap_ms(there.span) == 0));
        hits.extend(only_there.into_iter().map(at_carrier));
    }
    Ok(hits)
}

fn at_carrier(hit: Hit) -> Hit {
    let message = format!("{} That is on the carrier's recording; the server's is whole there.", hit.message);
    Hit { message, recording: RecordingId::Carrier, ..hit.blaming(&[Stage::Transport, Stage::Carrier]) }
}

fn in_recording(audio: &Audio, evidence: &Evidence) -> Vec<Hit> {
    let activity = &audio.agent().activity;
    let dropouts: Vec<Span<RecMs>> = activity.spoken_bursts.iter().flat_map(|burst| &burst.dropouts).copied().collect();
    let mut hits: Vec<Hit> = dropouts
        .chunk_by(|earlier, later| later.start - earlier.end <= DROPOUTS_APART_MS)
        .filter(|holes| holes.len() >= evidence.limits.choppy_dropouts.into())
        .filter_map(|holes| dropouts_hit(audio, holes))
        .collect();

    // Typing clicks too, between the words and under distant voices.
    let in_speech = |&at: &RecMs| activity.speech.containing(at).is_some();
    let is_at_full_voice = |burst: &&Burst| burst.level_db > activity.levels.strong_db;
    let clicks: Vec<RecMs> = activity
        .spoken_bursts
        .iter()
        .filter(is_at_full_voice)
        .flat_map(|burst| &burst.glitches)
        .copied()
        .filter(in_speech)
        .collect();
    let clicking = clicks.chunk_by(|&earlier, &later| later - earlier <= CLICKS_APART_MS);
    let clicking = clicking.filter(|clicks| clicks.len() >= FEWEST_CLICKS).filter_map(|it| clicks_hit(audio, it));
    for hit in activity.interleaved.iter().filter_map(|&sound| interleaved_hit(audio, sound)).chain(clicking) {
        if hits.iter().all(|known| known.span.overlap_ms(hit.span) == 0) {
            hits.push(hit);
        }
    }
    hits
}

fn dropouts_hit(audio: &Audio, holes: &[Span<RecMs>]) -> Option<Hit> {
    let span = Span::new(holes.first()?.start, holes.last()?.end).padded(CONTEXT_MS, CONTEXT_MS);
    let message = format!(
        "The agent's voice drops out {} times in {}, for {} in all.",
        holes.len(),
        duration(span.len_ms()),
        duration(holes.iter().map(|hole| hole.len_ms()).sum())
    );
    super::agent_hit(audio, span, message)
}

fn interleaved_hit(audio: &Audio, Interleaved { span, packet_ms }: Interleaved) -> Option<Hit> {
    let message = format!(
        "For {} the agent's channel switches between two sounds every {packet_ms} ms, as when two replies are sent at once.",
        duration(span.len_ms())
    );
    let fix = "Let one reply at a time write to the line: cancel or queue the first before the second starts.";
    let hit = super::agent_hit(audio, span, message)?.blaming(&[Stage::Pipeline, Stage::Transport]);
    Some(Hit { fix: Some(fix.to_owned()), ..hit })
}

fn clicks_hit(audio: &Audio, clicks: &[RecMs]) -> Option<Hit> {
    let span = Span::new(*clicks.first()?, *clicks.last()?).padded(CONTEXT_MS, CONTEXT_MS);
    let apart_ms = earwitness_model::numbers::median(clicks.windows(2).map(|pair| pair[1] - pair[0]).collect())?;
    let message = format!(
        "The agent's voice clicks {} times in {}, about every {apart_ms:.0} ms.",
        clicks.len(),
        duration(span.len_ms())
    );
    super::agent_hit(audio, span, message)
}
