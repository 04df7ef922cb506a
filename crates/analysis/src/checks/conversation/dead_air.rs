//! Silence that the agent owed an end to.

use earwitness_model::call::{CallMs, Channel, SignalKind, Span, Spans, Speaker, ToolOutcome, TranscriptSource};
use earwitness_model::text::duration;

use super::slow_stage;
use crate::checks::{Basis, Check, Code, Hit, Missing, Outcome, Severity, Stage, needs};
use crate::evidence::replies::LONGEST_COUGH_MS;
use crate::evidence::unanswered::Halt;
use crate::evidence::waits::{Wait, WaitSplitter};
use crate::evidence::{Audio, Evidence, SPEAKERS_TOLD_APART, Turn, deliveries};
use crate::wording::{Act, Acts, has_words};

pub const CHECK: Check = Check {
    code: Code::DeadAir,
    title: "The caller waited in silence",
    severity: Severity::Warning,
    owner: "agent pipeline",
    stages: &[Stage::TurnDetection, Stage::Transcription, Stage::Model, Stage::Tool, Stage::Tts],
    meaning: "The agent owed the turn and 4 s passed in silence: 10 s once it had asked for a moment, and 2 s if the caller then asked whether anyone was there. It is an error when the caller was never answered: they spoke again or the call ended after 8 s, or the log shows that no reply was coming. With no log, a silent tail is info.",
    evidence: "No speech on either channel after the caller spoke or pressed a key, while a tool ran, or after an announced wait. Typing is silence; hold music is not. On a mono mix whose voices cannot be told apart and that has no words, any silence of 10 s.",
    false_alarms: "With no transcript, a caller who said that they needed a moment, or a wait that the agent had announced.",
    fix: "Find the step that holds the reply up, and have the agent say something while the caller waits.",
    run,
};

/// A caller who has waited this long, and then speaks again or loses the line, was never answered.
const NEVER_ANSWERED_MS: i64 = 8000;
/// After the model has failed, a shorter silence may only be a pause in what the caller is saying.
const AFTER_FAILURE_MS: i64 = 3000;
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

/// How a silence ends.
#[derive(Clone, Copy)]
struct Ending<'a> {
    /// It runs to the end of the call.
    is_tail: bool,
    /// The call ends or the caller speaks again, and the agent has not.
    got_no_reply: bool,
    /// The caller asks whether anyone is there.
    caller_checked: bool,
    halt: Option<Halt<'a>>,
}

fn run(evidence: &Evidence) -> Outcome {
    needs::one_clock(evidence)?;
    let Some(audio) = &evidence.audio else { return by_the_log_alone(evidence) };
    needs::lined_up(evidence, audio)?;
    needs::caller_turns(audio)?;
    let keys = key_presses(evidence);
    let judge =
        SilenceJudge { evidence, audio, keys, splitter: WaitSplitter::new(evidence.joined(), &evidence.conversation) };
    if audio.is_mixed() && !evidence.conversation.said().any(|turn| turn.timed) {
        return judge.on_wordless_mix();
    }
    let hits: Vec<Hit> = judge.silences().filter_map(|silence| judge.hit(silence)).collect();
    needs::that(!hits.is_empty() || !audio.agent().speech.is_empty(), "a recording that holds the agent's voice")?;
    Ok(hits)
}

/// Logged, or heard as tones. On a mix whose voices were not told apart, a tone may be either party's.
fn key_presses(evidence: &Evidence) -> Spans {
    let logged = deliveries::times(&evidence.call, SignalKind::Dtmf).into_iter();
    let heard = evidence.audio_by_speaker().map(|audio| audio.map().spans_to_call(&audio.caller().activity.tones.keys));
    Spans::joined(logged.map(|at| Span::new(at, at + KEY_PRESS_MS)), 0).union(&heard.unwrap_or_default())
}

/// With no recording, a silence shows only where the log times the reply's audio or has the model fail. Finding none
/// proves nothing.
fn by_the_log_alone(evidence: &Evidence) -> Outcome {
    let said: Vec<&Turn> = evidence.conversation.said().collect();
    let splitter = WaitSplitter::new(evidence.joined(), &evidence.conversation);
    let hit = |(nth, turn): (usize, &&Turn)| {
        let next = said.get(nth + 1);
        let silence = Span::new(turn.span.end, next.map_or(evidence.end, |next| next.span.start));
        let is_callers = |turn: &&Turn| turn.is_by(Speaker::Caller) && turn.timed;
        let is_long = silence.len_ms() >= i64::from(evidence.limits.dead_air_ms) + turn.slack_ms;
        let is_unanswered = is_callers(turn) && next.is_none_or(is_callers) && is_long;
        let halt = is_unanswered.then(|| evidence.halt_in(Span::new(turn.span.start, silence.end))).flatten()?;
        let has_failed = halt.is_model_error() || (matches!(halt, Halt::EmptyCompletion) && !turn.does(Act::Finished));
        let message =
            format!("The caller was never answered: the log has no reply for {}.", duration(silence.len_ms()));
        let hit = Hit::new(silence, Channel::Both, &[Basis::Log], message).with_severity(Severity::Error);
        (has_failed && !evidence.conversation.closing.is_closed_at(silence.start))
            .then(|| slow_stage::blame(hit, &splitter.split(silence), Some(halt), evidence))
    };
    let mut hits: Vec<Hit> = said.iter().enumerate().filter_map(hit).collect();
    hits.extend(logged_waits(evidence));
    needs::that(!hits.is_empty(), needs::RECORDING)?;
    Ok(hits)
}

fn logged_waits(evidence: &Evidence) -> impl Iterator<Item = Hit> {
    let waits =
        evidence.replies.iter().filter_map(|reply| reply.wait.as_ref()).filter(|_| evidence.joined().logs_sending());
    waits.filter_map(|wait| {
        let (silence, conversation) = (wait.span, &evidence.conversation);
        let asked_for_a_moment =
            conversation.said_before(silence.start).next().is_some_and(|turn| turn.does(Act::AnnouncesWait));
        let is_dead_air = silence.len_ms() >= i64::from(evidence.limits.dead_air_ms)
            && !asked_for_a_moment
            && !conversation.closing.is_closed_at(silence.start);
        let message = format!("The log has no audio sent for {} after the caller spoke.", duration(silence.len_ms()));
        is_dead_air
            .then(|| slow_stage::blame(Hit::new(silence, Channel::Both, &[Basis::Log], message), wait, None, evidence))
    })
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
        let voiced = audio.agent().turns.union(&audio.caller().turns).union(&steady);
        let busy = voiced.union(&self.keys);
        let shortest_ms = i64::from(limits.dead_air_ms.min(limits.noticed_silence_ms));
        let gaps = audio.recorded.within(self.evidence.span()).flat_map(move |recorded| busy.gaps(recorded));
        let mut silences: Vec<Span> = gaps.filter(|gap| gap.len_ms() >= shortest_ms).collect();
        // A caller who tries the key again, because nothing came of it, is still in the same wait.
        silences.dedup_by(|next, kept| {
            let is_same_wait = self.pressed_key_last(*kept)
                && kept.len_ms() >= limits.dead_air_ms.into()
                && next.start - kept.end < shortest_ms
                && voiced.covered_ms(Span::new(kept.end, next.start)) == 0;
            if is_same_wait {
                kept.end = next.end;
            }
            is_same_wait
        });
        silences.into_iter()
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
            Err(Missing::new(format!("{SPEAKERS_TOLD_APART}, or its timed transcript")))
        } else {
            Ok(hits)
        }
    }

    fn hit(&self, silence: Span) -> Option<Hit> {
        let (evidence, limits) = (self.evidence, &self.evidence.limits);
        let ending = self.ending(silence);
        let least_ms = match ending.halt {
            _ if ending.caller_checked => 0,
            Some(Halt::EmptyCompletion) if !ending.is_tail => AFTER_FAILURE_MS,
            Some(halt) if halt.is_model_error() && !ending.is_tail => AFTER_FAILURE_MS,
            _ => limits.dead_air_ms.into(),
        };
        if silence.len_ms() < least_ms || self.audio.is_doubtful(silence) || self.hides_a_callers_line(silence) {
            return None;
        }
        if evidence.conversation.closing.is_closed_at(silence.start) || self.follows_handover(silence, ending) {
            return None;
        }
        let wait = self.splitter.split(silence);
        let owed = self.owed(silence, &wait, ending)?;
        let gave_up_waiting = ending.caller_checked && silence.len_ms() >= limits.dead_air_ms.into();
        if owed == Owed::AfterAskingToWait && silence.len_ms() < limits.announced_wait_ms.into() && !gave_up_waiting {
            return None;
        }
        let doubt = self.doubt(silence, least_ms);
        let severity = doubt.map_or_else(|| self.severity(silence, owed, ending), |_| Some(Severity::Info));
        let rests_on_log = !wait.stage_ms.is_empty()
            || owed == Owed::AfterAskingToWait
            || ending.caller_checked
            || ending.halt.is_some();
        let basis: &[Basis] = if rests_on_log { &[Basis::Log, Basis::Recording] } else { &[Basis::Recording] };
        let again = if self.keys.covered_ms(silence) > 0 { " They pressed again meanwhile." } else { "" };
        let hit = Hit::new(
            silence,
            Channel::Both,
            basis,
            message(silence, owed, ending, severity) + again + doubt.unwrap_or_default(),
        );
        let hit = slow_stage::blame(hit, &wait, ending.halt, evidence);
        Some(Hit { severity, ..hit.in_row(evidence.row_at(silence.start + silence.len_ms() / 2)) })
    }

    /// A sentence on why it may be no wait of `least_ms`, when sound in it or before it may be a party's speech.
    fn doubt(&self, silence: Span, least_ms: i64) -> Option<&'static str> {
        let (agent, caller) = (&self.audio.agent().unsure, &self.audio.caller().unsure);
        if agent.containing(silence.start - 1).is_some() {
            return Some(" It is not sure whose voice spoke last.");
        }
        // Whatever follows a word of the agent's may be the caller's own pause.
        let agents_word = agent.within(silence).next().filter(|_| self.audio.has_channels());
        let until_agent = Span::new(silence.start, agents_word.map_or(silence.end, |word| word.start));
        let surely_ms = caller.gaps(until_agent).into_iter().map(Span::len_ms).max().unwrap_or(0);
        (surely_ms < least_ms)
            .then_some(" A faint voice in it may be theirs or the agent's, so the wait cannot be measured.")
    }

    fn ending(&self, silence: Span) -> Ending<'_> {
        let evidence = self.evidence;
        let is_tail = self.audio.recorded.last().is_some_and(|last| silence.end >= last.end.min(evidence.end));
        let got_no_reply = is_tail || self.caller_then_spoke(silence);
        let halt = got_no_reply.then(|| evidence.halt_in(Span::new(self.turn_began(silence), silence.end))).flatten();
        Ending { is_tail, got_no_reply, caller_checked: self.caller_then_checked(silence), halt }
    }

    /// The call ends in a transfer, and the caller has asked for nothing since it began.
    fn follows_handover(&self, silence: Span, ending: Ending) -> bool {
        let evidence = self.evidence;
        let asked = self.last_turn_of_caller(silence).map(|turn| turn.span.start);
        let is_last =
            evidence.last_handover().is_none_or(|tool| tool.outcome == ToolOutcome::Ok && Some(tool.started) >= asked);
        ending.is_tail && is_last && evidence.was_handed_over()
    }

    /// `None` for a wait that was only slow.
    fn severity(&self, silence: Span, owed: Owed, ending: Ending) -> Option<Severity> {
        let (evidence, conversation) = (self.evidence, &self.evidence.conversation);
        if ending.halt.is_some_and(Halt::is_model_error) && self.was_transcribed(silence, owed) {
            return Some(Severity::Error);
        }
        // Without words there is no telling whether the call had been closed, or the caller had asked for a moment.
        let can_read = evidence.has_log && conversation.said().next().is_some() && conversation.phrases().is_some();
        if ending.is_tail && !can_read {
            return Some(Severity::Info);
        }
        let is_long = silence.len_ms() >= NEVER_ANSWERED_MS.max(evidence.limits.dead_air_ms.into());
        let none_was_coming = can_read && ending.halt.is_some_and(Halt::is_final);
        let had_finished = self.last_turn_of_caller(silence).is_some_and(|turn| turn.does(Act::Finished));
        let is_over = ending.is_tail
            && ((had_finished && owed == Owed::AfterCaller) || matches!(ending.halt, Some(Halt::LeftTheCall)));
        let was_never_answered = ending.got_no_reply && (is_long || none_was_coming) && !is_over;
        (was_never_answered && self.was_transcribed(silence, owed)).then_some(Severity::Error)
    }

    fn last_turn_of_caller(&self, silence: Span) -> Option<&Turn> {
        self.evidence.conversation.said_before(silence.start).take(LINES_BACK).find(|turn| turn.is_by(Speaker::Caller))
    }

    /// The last turn before the silence that says something.
    fn last_turn(&self, silence: Span) -> Option<&Turn> {
        self.evidence.conversation.said_before(silence.start).take(LINES_BACK).find(|it| !it.acts.is_listening_noise())
    }

    /// The start of the speech that the silence follows. A pipeline may ask its model before that has ended.
    fn turn_began(&self, silence: Span) -> CallMs {
        let speech = Speaker::BOTH.map(|speaker| self.audio.voice(speaker).turns.last_before(silence.start));
        speech.into_iter().flatten().max_by_key(|span| span.end).map_or(silence.start, |span| span.start)
    }

    /// `None` when it was the caller's turn.
    fn owed(&self, silence: Span, wait: &Wait, ending: Ending) -> Option<Owed> {
        match self.last_turn(silence).filter(|turn| turn.does(Act::AnnouncesWait)).and_then(|turn| turn.speaker) {
            Some(Speaker::Agent) => Some(Owed::AfterAskingToWait),
            // The pipeline took it for a request, whatever it sounded like.
            Some(Speaker::Caller) => ending.halt.is_some_and(Halt::is_model_error).then_some(Owed::AfterCaller),
            None if self.pressed_key_last(silence) => Some(Owed::AfterKeyPress),
            None if self.caller_spoke_last(silence) => Some(Owed::AfterCaller),
            None => (wait.stage_ms.get(&Stage::Tool) >= Some(&self.evidence.limits.dead_air_ms.into()))
                .then_some(Owed::WhileToolRan),
        }
    }

    /// Speech that the live transcript lacks may not have been meant for the agent.
    fn was_transcribed(&self, silence: Span, owed: Owed) -> bool {
        let conversation = &self.evidence.conversation;
        let is_live = |turn: &Turn| turn.is_by(Speaker::Caller) && turn.source == TranscriptSource::Live && turn.timed;
        let speech = Span::new(self.turn_began(silence), silence.start).padded(WELL_INSIDE_MS, WELL_INSIDE_MS);
        owed != Owed::AfterCaller || conversation.said_in(speech).any(is_live) || !conversation.said().any(is_live)
    }

    /// Whether it is the caller who ends the silence, and with more than a cough.
    fn caller_then_spoke(&self, silence: Span) -> bool {
        let conversation = &self.evidence.conversation;
        let Some(next) = self.audio.caller().turns.containing(silence.end) else { return false };
        if self.audio.is_mixed() {
            return conversation.said_in(next).next().is_some_and(|turn| turn.is_by(Speaker::Caller) && turn.timed);
        }
        let has_words = conversation.acts_in(Speaker::Caller, next).is_some_and(|acts| !acts.has(Act::Filler));
        // An agent that begins at almost the same moment was only slow.
        let agent_began = self.audio.agent().turns.covered_ms(Span::new(silence.end, silence.end + TRAILING_MS)) > 0;
        !agent_began && (has_words || next.len_ms() > LONGEST_COUGH_MS)
    }

    fn pressed_key_last(&self, silence: Span) -> bool {
        self.keys.last_before(silence.start).is_some_and(|key| key.end >= silence.start)
    }

    /// A caller's "mhm" or cough at the end of the agent's question does not hand the turn back.
    fn caller_spoke_last(&self, silence: Span) -> bool {
        let (evidence, audio) = (self.evidence, self.audio);
        if audio.is_mixed() {
            let last =
                evidence.conversation.said_before(silence.start).take(LINES_BACK).max_by_key(|line| line.span.end);
            return last.is_some_and(|line| line.is_by(Speaker::Caller));
        }
        let Some(turn) = audio.caller().turns.last_before(silence.start) else { return false };
        let agent_end = audio.agent().turns.last_before(silence.start).map(|agent| agent.end);
        if agent_end.is_some_and(|end| end + TRAILING_MS >= turn.end) || turn.end + TRAILING_MS < silence.start {
            return false;
        }
        let began_during_agent = agent_end.is_some_and(|end| turn.start < end);
        let is_no_turn = |acts: Acts| acts.has(Act::Filler) || (began_during_agent && acts.has(Act::Backchannel));
        !evidence.conversation.acts_in(Speaker::Caller, turn).is_some_and(is_no_turn)
    }

    /// Whether the caller ends the silence by asking if anyone is there.
    fn caller_then_checked(&self, silence: Span) -> bool {
        let next = self.audio.caller().turns.containing(silence.end);
        let acts = next.and_then(|turn| self.evidence.conversation.acts_in(Speaker::Caller, turn));
        acts.is_some_and(|acts| acts.has(Act::AsksIfAnyoneIsThere))
    }

    /// Words that the pipeline heard there were spoken, and it is the recording that lacks them.
    fn hides_a_callers_line(&self, silence: Span) -> bool {
        let inside = silence.padded(-WELL_INSIDE_MS, -WELL_INSIDE_MS);
        let is_hidden = |line: &Turn| {
            let is_inside = inside.start < line.span.start && line.span.end < inside.end;
            line.is_by(Speaker::Caller) && line.timed && is_inside && has_words(&line.text)
        };
        !self.audio.is_mixed() && self.evidence.conversation.said_in(silence).any(is_hidden)
    }
}

fn message(silence: Span, owed: Owed, ending: Ending, severity: Option<Severity>) -> String {
    let opening = if severity == Some(Severity::Error) { "The caller was never answered: " } else { "" };
    let when = match owed {
        Owed::AfterCaller => "after the caller spoke",
        Owed::AfterKeyPress => "after the caller pressed a key",
        Owed::AfterAskingToWait => "after the agent asked for a moment",
        Owed::WhileToolRan => "while a tool ran",
    };
    let until = match (ending.is_tail, ending.caller_checked) {
        (true, _) => ", to the end of the call",
        (_, true) => ", until they asked whether anyone was there",
        _ => "",
    };
    format!("{opening}{} of silence {when}{until}.", duration(silence.len_ms()))
}
