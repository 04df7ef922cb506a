//! One-way audio: nothing at all arrives from the caller.

use earwitness_audio::Envelope;
use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::text::clock;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Audio, Evidence};

pub const CHECK: Check = Check {
    code: Code::NoCallerAudio,
    title: "No sound came from the caller",
    severity: Severity::Warning,
    owner: "inbound media",
    stages: &[Stage::Transport, Stage::Carrier, Stage::Recorder],
    meaning: "The caller's channel is digitally dead while the agent waits for an answer.",
    evidence: "Not even line noise on the caller's channel, from the start or from when its noise stopped, through a wait of 3 s or more.",
    false_alarms: "A caller who is muted, or who never speaks on a line that sends nothing between words.",
    fix: "Check that inbound media reaches the agent: the stream's track, the firewall and the negotiated codec.",
    run,
};

/// Under the noise of any open line, and over what a codec makes of digital silence.
const DEAD_DBFS: f32 = -88.0;
const WAIT_MS: i64 = 3000;
/// A line that is dead for more than this share of its live time sends nothing between words, so its silence proves nothing.
const GATED_PERCENT: usize = 5;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    let Some(dead) = dead_to_the_end(audio).and_then(|dead| dead.intersect(evidence.span())) else {
        return Ok(Vec::new());
    };
    let turns = &audio.agent().turns;
    // A silence that the agent never breaks may follow its goodbye, or the caller's hang-up.
    let waits = turns.touching(dead).windows(2).map(|pair| (pair[0], pair[1].start - pair[0].end));
    let Some((question, wait_ms)) = waits.into_iter().find(|&(_, wait_ms)| wait_ms >= WAIT_MS) else {
        return Ok(Vec::new());
    };

    let span = Span::new(question.start.max(dead.start), question.end + wait_ms);
    let dead_from = format!("The caller's channel is digitally dead from {} on", clock(dead.start));
    let was_transcribed = evidence
        .conversation
        .said_in(dead)
        .any(|line| line.is_by(Speaker::Caller) && line.timed && line.span.start > span.start);
    let hit = if was_transcribed {
        let message = format!("{dead_from}, yet the log has their words there. The recorder lost them.");
        Hit::new(span, Channel::Caller, &[Basis::Log, Basis::Recording], message).blaming(&[Stage::Recorder])
    } else {
        Hit::new(
            span,
            Channel::Caller,
            &[Basis::Recording],
            format!("{dead_from}, while the agent waits for an answer."),
        )
    };
    Ok(vec![hit])
}

fn dead_to_the_end(audio: &Audio) -> Option<Span> {
    let (levels_db, dead_db) =
        (&audio.lane(Speaker::Caller).envelope.level_db, DEAD_DBFS + audio.caller().activity.levels.gain_db);
    let is_alive = |&level_db: &f32| level_db > dead_db.max(earwitness_audio::SILENCE_DB);
    let died = levels_db.iter().rposition(is_alive).map_or(0, |last| last + 1);
    let live = &levels_db[levels_db.iter().position(is_alive).unwrap_or(0)..died];
    let is_gated = live.iter().filter(|level_db| !is_alive(level_db)).count() * 100 > live.len() * GATED_PERCENT;
    audio.map().extent_in_call(Envelope::span_of(died..levels_db.len())).filter(|_| !is_gated)
}
