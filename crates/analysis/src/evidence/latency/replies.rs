//! The measures that rest on measured speech.

use earwitness_model::call::{CallMs, Span, Spans, Speaker, ToolCall, ToolOutcome};

use super::Samples;
use crate::evidence::overlap::{LONGEST_BACKCHANNEL_MS, OverlapKind, overlaps};
use crate::evidence::{Audio, Evidence, Turn};
use crate::wording::{Act, has_words};

pub const OVERLAP: &str = "overlap";
pub const NO_RESPONSE: &str = "no_response";
const CALLER_WENT_ON: &str = "caller_went_on";
const NOT_LINED_UP: &str = "not_lined_up";
const TURN_END_DISPUTED: &str = "turn_end_disputed";
const SPEECH_UNCLEAR: &str = "speech_unclear";
const TOO_NOISY: &str = "too_noisy";
const NO_TOOL_RESULTS: &str = "a log with tool results";

/// Nobody reacts to a voice this fast, so two who begin within this long of each other began together.
const TOGETHER_MS: i64 = 300;

/// The gap from the end of a caller's turn to `reply`, unless the caller spoke again first.
fn until_reply(turn: Span, reply: Option<CallMs>, caller: &Spans, audio: &Audio) -> Result<Span, &'static str> {
    if audio.caller_is_drowned {
        return Err(TOO_NOISY);
    }
    let agent = &audio.agent().turns;
    let is_agent_speaking = |at| agent.containing(at).is_some_and(|agent| agent.start < at);
    let has_agent_just_begun = agent.last_before(turn.start).is_some_and(|it| turn.start - it.start <= TOGETHER_MS);
    // A word that is begun under the agent's speech is not waiting for a reply, wherever it ends.
    let is_stray_word =
        turn.len_ms() <= LONGEST_BACKCHANNEL_MS && (is_agent_speaking(turn.start) || has_agent_just_begun);
    if is_agent_speaking(turn.end) || is_stray_word {
        return Err(OVERLAP);
    }
    // When both begin together, the one who goes on for longer has the floor.
    let went_on = |next: Span, reply: CallMs| {
        let is_together = (next.start - reply).abs() <= TOGETHER_MS;
        if is_together { agent.containing(reply).is_none_or(|it| it.end < next.end) } else { next.start < reply }
    };
    match (reply, caller.next_from(turn.end)) {
        (reply, Some(next)) if reply.is_none_or(|reply| went_on(next, reply)) => Err(CALLER_WENT_ON),
        (Some(_), _) if audio.disputed_ends.binary_search(&turn.end).is_ok() => Err(TURN_END_DISPUTED),
        (Some(reply), _) if audio.is_unsure(Span::new(turn.end, reply)) => Err(SPEECH_UNCLEAR),
        (Some(reply), _) => Ok(Span::new(turn.end, reply)),
        (None, _) => Err(NO_RESPONSE),
    }
}

pub fn first_audible(audio: &Audio) -> Samples {
    first_audible_after(&audio.caller().turns, audio)
}

/// The same, after only some of the caller's turns.
pub fn first_audible_after(caller: &Spans, audio: &Audio) -> Samples {
    let agent = &audio.agent().turns;
    caller
        .iter()
        .map(|&turn| until_reply(turn, agent.next_from(turn.end).map(|reply| reply.start), caller, audio))
        .collect()
}

pub fn substantive(evidence: &Evidence, audio: &Audio) -> Samples {
    let agent_lines: Vec<_> = evidence.conversation.said_by(Speaker::Agent).filter(|line| line.timed).collect();
    if agent_lines.is_empty() || evidence.conversation.phrases().is_none() {
        return Samples::needing("a timed transcript of the agent, in a language that has a phrase list");
    }
    let says_nothing_yet = |line: &Turn| !has_words(&line.text) || line.acts.says_nothing_yet();
    let onset = |span: Span| {
        // A line's own audio starts near its logged start; speech that began well before is the previous line's.
        let near = audio.agent().speech.touching(span).iter().find(|run| run.start >= span.start - 300);
        near.map(|run| run.start).or(audio.agent().speech.containing(span.start).map(|_| span.start))
    };
    let mut answers: Vec<CallMs> =
        agent_lines.iter().filter(|line| !says_nothing_yet(line)).filter_map(|line| onset(line.span)).collect();
    answers.sort_unstable();
    // An "okay" to the agent's "one moment" neither asks anything nor ends the wait.
    let answers_a_wait = |turn: &Span| {
        let before = agent_lines[..agent_lines.partition_point(|line| line.span.start < turn.start)].last();
        before.is_some_and(|line| says_nothing_yet(line))
            && evidence.conversation.acts_in(Speaker::Caller, *turn).is_some_and(|acts| acts.has(Act::Backchannel))
    };
    let caller = Spans::joined(audio.caller().turns.iter().copied().filter(|turn| !answers_a_wait(turn)), 0);
    let sample = |&turn: &Span| {
        let gap =
            until_reply(turn, answers.get(answers.partition_point(|&at| at < turn.end)).copied(), &caller, audio)?;
        if audio.is_doubtful(gap) { Err(NOT_LINED_UP) } else { Ok(gap) }
    };
    caller.iter().map(sample).collect()
}

/// The first agent turn to start after a logged instant.
fn turn_after(at: CallMs, audio: &Audio) -> Result<Span, &'static str> {
    let turn = audio.agent().turns.next_from(at).ok_or(NO_RESPONSE)?;
    let gap = Span::new(at, turn.start + 1);
    if audio.is_doubtful(gap) || audio.recorded.containing(at).is_none() { Err(NOT_LINED_UP) } else { Ok(turn) }
}

pub fn after_tools(evidence: &Evidence, audio: &Audio) -> Samples {
    let results: Vec<CallMs> = evidence.call.tool_calls.iter().filter_map(ToolCall::timed_end).collect();
    if results.is_empty() {
        return Samples::needing(NO_TOOL_RESULTS);
    }
    let sample = |at: CallMs| {
        if audio.agent().turns.containing(at).is_some_and(|turn| turn.start < at) {
            return Err(OVERLAP);
        }
        let gap = Span::new(at, turn_after(at, audio)?.start);
        if audio.caller().turns.next_from(at).is_some_and(|caller| caller.start < gap.end) {
            Err(CALLER_WENT_ON)
        } else {
            Ok(gap)
        }
    };
    results.into_iter().map(sample).collect()
}

pub fn completion(evidence: &Evidence, audio: &Audio) -> Samples {
    let calls = evidence.call.tool_calls.iter().zip(&evidence.actions.uses);
    let writes = calls.filter(|(tool, usage)| tool.outcome == ToolOutcome::Ok && usage.saves());
    match writes.filter_map(|(tool, _)| tool.timed_end()).max() {
        Some(at) => [turn_after(at, audio).map(|turn| Span::new(at, turn.end))].into_iter().collect(),
        None => Samples::needing("a successful write with a logged time"),
    }
}

pub fn yielding(evidence: &Evidence, audio: &Audio) -> Samples {
    let during_agent =
        overlaps(evidence, audio).into_iter().filter(|overlap| overlap.agent.start < overlap.caller.start);
    during_agent
        .map(|overlap| match overlap.kind {
            _ if audio.caller_is_drowned => Err(TOO_NOISY),
            OverlapKind::Backchannel => Err("backchannel"),
            OverlapKind::Collision | OverlapKind::AgentCutIn => Err("began_together"),
            OverlapKind::Uninterruptible => Err("not_interruptible"),
            OverlapKind::CallerTookFloor => Ok(Span::new(overlap.caller.start, overlap.agent.end)),
        })
        .collect()
}
