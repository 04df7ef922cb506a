//! Silence that the agent owed an end to.

use crate::call::{Channel, SignalKind, Span, Spans, Speaker, ToolCall};
use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::{Audio, Evidence, Line, deliveries, lines};
use crate::text::duration;
use crate::wording::Phrases;

pub const CHECK: Check = Check {
    code: Code::DeadAir,
    severity: Severity::Warning,
    owner: "agent pipeline",
    stages: &[Stage::TurnDetection, Stage::Transcription, Stage::Model, Stage::Tool, Stage::Tts],
    meaning: "The agent owed the turn and 4 s passed in silence, or 10 s once it had asked for a moment. With no log, a silent tail is info.",
    evidence: "No speech on either channel after the caller spoke, while a tool ran, or after an announced wait. Typing is silence; hold music is not.",
    false_alarms: "With no transcript, a caller who said that they needed a moment, or a wait that the agent had announced.",
    fix: "Speed up the step that ran, or have the agent say that it will be a moment.",
    run,
};

/// A last sound this short, inside the other's speech or just after it, does not change who owes the turn.
const SLIGHT_MS: i64 = 200;

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::recording(evidence)?;
    needs::lined_up(evidence, audio)?;
    needs::caller_turns(audio)?;
    needs::that(
        !audio.is_mixed() || evidence.lines.iter().any(|line| line.timed),
        "a channel for each speaker, or a timed transcript of the mix",
    )?;
    let keys =
        deliveries::times(&evidence.call, SignalKind::Dtmf).into_iter().map(|at| Span::new(at, at + SLIGHT_MS + 1));
    let caller = audio.caller().turns.union(&Spans::joined(keys, 0));
    let agent = audio.agent().turns.union(&audio.map().spans_to_call(&audio.agent().activity.steady));
    let busy = caller.union(&agent);
    let recorded = audio.recorded.within(evidence.span());
    let silences = recorded
        .flat_map(|recorded| busy.gaps(recorded))
        .filter(|gap| gap.len_ms() >= evidence.limits.dead_air_ms.into());
    Ok(silences.filter_map(|silence| judge(evidence, audio, silence, &caller)).collect())
}

fn judge(evidence: &Evidence, audio: &Audio, silence: Span, caller: &Spans) -> Option<Hit> {
    // Words that the pipeline heard there were spoken, and it is the recording that lacks them.
    let is_lost_line = |line: &Line| {
        line.speaker == Speaker::Caller
            && line.timed
            && !audio.is_mixed()
            && line.span.start - silence.start > 500
            && silence.end - line.span.end > 500
            && lines::has_words(&line.text)
    };
    if lines::touching(&evidence.lines, silence).any(is_lost_line)
        || audio.is_doubtful(silence)
        || super::is_closed(evidence, silence.start)
    {
        return None;
    }
    let is_noise = |line: &&Line| evidence.reads_as(&line.text, Phrases::is_listening_noise);
    let last_line = super::lines_before(evidence, silence.start).take(4).find(|line| !is_noise(line));
    let asked_to_wait =
        last_line.filter(|line| evidence.reads_as(&line.text, Phrases::announces_wait)).map(|line| line.speaker);
    let caller_spoke_last = if audio.is_mixed() {
        super::lines_before(evidence, silence.start)
            .take(3)
            .max_by_key(|line| line.span.end)
            .is_some_and(|line| line.speaker == Speaker::Caller)
    } else {
        caller_spoke_last(evidence, audio, silence, caller)
    };
    let pressed_key =
        deliveries::times(&evidence.call, SignalKind::Dtmf).iter().any(|&at| at + SLIGHT_MS + 1 == silence.start);
    let end_of = |tool: &ToolCall| tool.ended.unwrap_or(tool.started);
    let running =
        evidence.call.tool_calls.iter().map(|tool| (Span::new(tool.started, end_of(tool)).overlap_ms(silence), tool));
    let (tool_ms, tool) = running.max_by_key(|(ms, _)| *ms).unzip();
    let limit_ms = i64::from(if asked_to_wait == Some(Speaker::Agent) {
        evidence.limits.announced_wait_ms
    } else {
        evidence.limits.dead_air_ms
    });
    let reason = match asked_to_wait {
        Some(Speaker::Agent) => "after the agent asked for a moment",
        None if caller_spoke_last && pressed_key => "after the caller pressed a key",
        None if caller_spoke_last => "after the caller spoke",
        None if tool_ms >= Some(limit_ms) => "that the agent owed",
        Some(Speaker::Caller) | None => return None,
    };
    let tool = tool.filter(|_| tool_ms >= Some(silence.len_ms() / 4));
    let during =
        tool.map_or(String::new(), |tool| format!(", while {} ran for {}", tool.name, duration(tool.span().len_ms())));
    let is_tail = audio.recorded.last().is_some_and(|last| silence.end >= last.end.min(evidence.end));
    let message = format!(
        "{} of silence {reason}{during}{}.",
        duration(silence.len_ms()),
        if is_tail { ", to the end of the call" } else { "" }
    );
    let basis: &[Basis] =
        if tool.is_some() || asked_to_wait.is_some() { &[Basis::Log, Basis::Recording] } else { &[Basis::Recording] };
    // Without words there is no telling whether the call had been closed.
    let is_unsure = is_tail && (!evidence.has_log || evidence.lines.is_empty() || evidence.phrases.is_none());
    let hit =
        Hit::new(silence, Channel::Both, basis, message).in_row(evidence.row_at(silence.start + silence.len_ms() / 2));
    (silence.len_ms() >= limit_ms).then(|| if is_unsure { hit.with_severity(Severity::Info) } else { hit })
}

/// A caller's "mhm" or cough at the end of the agent's question does not hand the turn back.
fn caller_spoke_last(evidence: &Evidence, audio: &Audio, silence: Span, caller: &Spans) -> bool {
    let Some(turn) = caller.last_before(silence.start) else { return false };
    let agent_end = audio.agent().turns.last_before(silence.start).map(|agent| agent.end);
    if agent_end.is_some_and(|end| end + SLIGHT_MS >= turn.end) || turn.end + SLIGHT_MS < silence.start {
        return false;
    }
    match evidence.words_in(Speaker::Caller, turn) {
        Some(words) => {
            let during_agent = agent_end.is_some_and(|end| turn.start < end);
            !(evidence.reads_as(&words, Phrases::is_filler)
                || (during_agent && evidence.reads_as(&words, Phrases::is_backchannel)))
        }
        None => true,
    }
}
