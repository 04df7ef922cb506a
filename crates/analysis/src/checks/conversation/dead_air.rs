//! Silence that the agent owed an end to.

use earwitness_model::call::{Channel, SignalKind, Span, Spans, Speaker};
use earwitness_model::text::duration;

use super::slow_stage;
use crate::checks::{Basis, Check, Code, Hit, Missing, Outcome, Severity, Stage, needs};
use crate::evidence::waits::{Wait, WaitSplitter};
use crate::evidence::{Audio, Evidence, Line, deliveries, lines};
use crate::wording::Phrases;

pub const CHECK: Check = Check {
    code: Code::DeadAir,
    title: "The caller waited in silence",
    severity: Severity::Warning,
    owner: "agent pipeline",
    stages: &[Stage::TurnDetection, Stage::Transcription, Stage::Model, Stage::Tool, Stage::Tts],
    meaning: "The agent owed the turn and 4 s passed in silence: 10 s once it had asked for a moment, and 2 s if the caller then asked whether anyone was there. With no log, a silent tail is info.",
    evidence: "No speech on either channel after the caller spoke, while a tool ran, or after an announced wait. Typing is silence; hold music is not. On a mono mix with no words, any silence of 10 s.",
    false_alarms: "With no transcript, a caller who said that they needed a moment, or a wait that the agent had announced.",
    fix: "Log end_of_turn, model_request and tts_output, or the framework's own timings, to see which step is slow.",
    run,
};

/// A last sound this short, inside the other's speech or just after it, does not change who owes the turn.
const TRAILING_MS: i64 = 200;
/// How long a key press counts as the caller speaking.
const KEY_PRESS_MS: i64 = 250;
/// A logged line this far inside a silence is not just the edge of the speech beside it.
const WELL_INSIDE_MS: i64 = 500;
/// How many lines back to look for the last one that says something.
const LINES_BACK: usize = 4;

/// Why it was the agent's turn.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owed {
    AfterCaller,
    AfterKeyPress,
    AfterAskingToWait,
    WhileToolRan,
}

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::recording(evidence)?;
    needs::lined_up(evidence, audio)?;
    needs::caller_turns(audio)?;
    let presses = deliveries::times(&evidence.call, SignalKind::Dtmf).into_iter();
    let keys = Spans::joined(presses.map(|at| Span::new(at, at + KEY_PRESS_MS)), 0);
    let judge = SilenceJudge { evidence, audio, keys, splitter: WaitSplitter::new(evidence) };
    if audio.is_mixed() && !evidence.lines.iter().any(|line| line.timed) {
        return judge.on_wordless_mix();
    }
    Ok(judge.silences().filter_map(|silence| judge.hit(silence)).collect())
}

struct SilenceJudge<'a> {
    evidence: &'a Evidence,
    audio: &'a Audio,
    keys: Spans,
    splitter: WaitSplitter<'a>,
}

impl SilenceJudge<'_> {
    /// The stretches with no speech, key press or hold music that are long enough to be in question.
    fn silences(&self) -> impl Iterator<Item = Span> {
        let (audio, limits) = (self.audio, &self.evidence.limits);
        let steady = audio.map_of(Speaker::Agent).spans_to_call(&audio.agent().activity.steady);
        let busy = audio.agent().turns.union(&audio.caller().turns).union(&self.keys).union(&steady);
        let shortest_ms = i64::from(limits.dead_air_ms.min(limits.noticed_silence_ms));
        let gaps = audio.recorded.within(self.evidence.span()).flat_map(move |recorded| busy.gaps(recorded));
        gaps.filter(move |gap| gap.len_ms() >= shortest_ms)
    }

    /// With no way to tell the speakers apart, only a very long silence is a fault, and finding none proves nothing.
    fn on_wordless_mix(&self) -> Outcome {
        let talk = self.audio.agent().turns.extent(self.evidence.span()).unwrap_or_default();
        let is_long_and_inside = |silence: &Span| {
            silence.len_ms() >= self.evidence.limits.mix_silence_ms.into()
                && talk.start < silence.start
                && silence.end < talk.end
        };
        let hit = |silence: Span| {
            let message = format!(
                "{} of silence. A mono mix with no timed words cannot tell whose turn it was.",
                duration(silence.len_ms())
            );
            Hit::new(silence, Channel::Both, &[Basis::Recording], message)
        };
        let hits: Vec<Hit> = self.silences().filter(is_long_and_inside).map(hit).collect();
        if hits.is_empty() {
            Err(Missing::new("a channel for each speaker, or a timed transcript of the mix"))
        } else {
            Ok(hits)
        }
    }

    fn hit(&self, silence: Span) -> Option<Hit> {
        let (evidence, caller_checked) = (self.evidence, self.caller_then_checked(silence));
        if silence.len_ms() < evidence.limits.dead_air_ms.into() && !caller_checked {
            return None;
        }
        if self.audio.is_doubtful(silence)
            || self.hides_a_callers_line(silence)
            || super::is_closed(evidence, silence.start)
        {
            return None;
        }
        let wait = self.splitter.split(silence);
        let owed = self.owed(silence, &wait)?;
        if owed == Owed::AfterAskingToWait
            && silence.len_ms() < evidence.limits.announced_wait_ms.into()
            && !self.gave_up_waiting(silence)
        {
            return None;
        }
        let is_tail = self.audio.recorded.last().is_some_and(|last| silence.end >= last.end.min(evidence.end));
        let rests_on_log = !wait.stage_ms.is_empty() || owed == Owed::AfterAskingToWait || caller_checked;
        let basis: &[Basis] = if rests_on_log { &[Basis::Log, Basis::Recording] } else { &[Basis::Recording] };
        let hit = Hit::new(silence, Channel::Both, basis, message(silence, owed, is_tail, caller_checked));
        let hit = slow_stage::blame(hit, &wait, evidence).in_row(evidence.row_at(silence.start + silence.len_ms() / 2));
        // Without words there is no telling whether the call had been closed.
        let may_be_closed = is_tail && (!evidence.has_log || evidence.lines.is_empty() || evidence.phrases.is_none());
        Some(if may_be_closed { hit.with_severity(Severity::Info) } else { hit })
    }

    /// `None` when it was the caller's turn.
    fn owed(&self, silence: Span, wait: &Wait) -> Option<Owed> {
        let evidence = self.evidence;
        let says_something = |line: &&Line| !evidence.reads_as(&line.text, Phrases::is_listening_noise);
        let last_line = super::lines_before(evidence, silence.start).take(LINES_BACK).find(says_something);
        match last_line.filter(|line| evidence.reads_as(&line.text, Phrases::announces_wait)).map(|line| line.speaker) {
            Some(Speaker::Agent) => Some(Owed::AfterAskingToWait),
            Some(Speaker::Caller) => None,
            None if self.pressed_key_last(silence) => Some(Owed::AfterKeyPress),
            None if self.caller_spoke_last(silence) => Some(Owed::AfterCaller),
            None => (wait.stage_ms.get(&Stage::Tool) >= Some(&evidence.limits.dead_air_ms.into()))
                .then_some(Owed::WhileToolRan),
        }
    }

    fn pressed_key_last(&self, silence: Span) -> bool {
        self.keys.last_before(silence.start).is_some_and(|key| key.end >= silence.start)
    }

    /// A caller's "mhm" or cough at the end of the agent's question does not hand the turn back.
    fn caller_spoke_last(&self, silence: Span) -> bool {
        let (evidence, audio) = (self.evidence, self.audio);
        if audio.is_mixed() {
            let last = super::lines_before(evidence, silence.start).take(LINES_BACK).max_by_key(|line| line.span.end);
            return last.is_some_and(|line| line.speaker == Speaker::Caller);
        }
        let Some(turn) = audio.caller().turns.last_before(silence.start) else { return false };
        let agent_end = audio.agent().turns.last_before(silence.start).map(|agent| agent.end);
        if agent_end.is_some_and(|end| end + TRAILING_MS >= turn.end) || turn.end + TRAILING_MS < silence.start {
            return false;
        }
        let began_during_agent = agent_end.is_some_and(|end| turn.start < end);
        let is_no_turn = |words: String| {
            evidence.reads_as(&words, Phrases::is_filler)
                || (began_during_agent && evidence.reads_as(&words, Phrases::is_backchannel))
        };
        !evidence.words_in(Speaker::Caller, turn).is_some_and(is_no_turn)
    }

    /// Whether the caller ends the silence by asking if anyone is there.
    fn caller_then_checked(&self, silence: Span) -> bool {
        let next = self.audio.caller().turns.containing(silence.end);
        let words = next.and_then(|turn| self.evidence.words_in(Speaker::Caller, turn));
        words.is_some_and(|words| self.evidence.reads_as(&words, Phrases::asks_if_anyone_is_there))
    }

    /// An announced wait is too long, whatever its limit, once the caller doubts that anyone is there.
    fn gave_up_waiting(&self, silence: Span) -> bool {
        silence.len_ms() >= self.evidence.limits.dead_air_ms.into() && self.caller_then_checked(silence)
    }

    /// Words that the pipeline heard there were spoken, and it is the recording that lacks them.
    fn hides_a_callers_line(&self, silence: Span) -> bool {
        let inside = silence.padded(-WELL_INSIDE_MS, -WELL_INSIDE_MS);
        let is_hidden = |line: &Line| {
            let is_inside = inside.start < line.span.start && line.span.end < inside.end;
            line.speaker == Speaker::Caller && line.timed && is_inside && lines::has_words(&line.text)
        };
        !self.audio.is_mixed() && lines::touching(&self.evidence.lines, silence).any(is_hidden)
    }
}

fn message(silence: Span, owed: Owed, is_tail: bool, caller_checked: bool) -> String {
    let when = match owed {
        Owed::AfterCaller => "after the caller spoke",
        Owed::AfterKeyPress => "after the caller pressed a key",
        Owed::AfterAskingToWait => "after the agent asked for a moment",
        Owed::WhileToolRan => "while a tool ran",
    };
    let until = match (is_tail, caller_checked) {
        (true, _) => ", to the end of the call",
        (_, true) => ", until they asked whether anyone was there",
        _ => "",
    };
    format!("{} of silence {when}{until}.", duration(silence.len_ms()))
}
