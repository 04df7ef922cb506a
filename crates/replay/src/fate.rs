//! What became of a finding that the replay does not have. Its absence alone proves nothing.

use earwitness_analysis::checks::Basis;
use earwitness_analysis::diagnosis::{Finding, MISSING_AUDIO};
use earwitness_analysis::evidence::{Evidence, MS_PER_CHARACTER, Turn};
use earwitness_analysis::rules::RuleResult;
use earwitness_analysis::wording::Act;
use earwitness_model::call::{CallMs, SignalKind, Span};
use earwitness_model::code::Code;

use crate::course::{Course, agents_turns};
use crate::script::SHORTEST_REPLY_MS;

/// These are faults of the caller's phone line, which a replay does not use.
const OF_THE_LINE: [Code; 2] = [Code::AgentEcho, Code::NoCallerAudio];
/// These are about what a reply did when the caller made a sound over it.
const OF_INTERRUPTIONS: [Code; 2] = [Code::AgentDidNotYield, Code::FalseBargeIn];
const NEEDS_LOG: &str = "It needs the agent's log of the replay.";
/// Less speech than this is a click or a breath.
const SHORTEST_WORD_MS: i64 = 250;
/// "One moment, please" takes less. With no words to go by, a reply this long is taken for an answer.
const SHORTEST_SURE_ANSWER_MS: i64 = 1400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fate {
    Gone,
    /// With its place in the replay, and what happened there.
    StillThere(CallMs, String),
    /// With the reason, as a sentence.
    NotChecked(String),
    New,
}

/// What the caller got for one of their lines in the replay.
enum Answer {
    Whole,
    /// It is much shorter than the first call's, and may be no answer.
    Short,
    /// Silence, or only the promise of an answer.
    None,
}

/// A fault in the sound belongs to one exchange. One in the words or the tools may come anywhere in a call.
pub(crate) fn has_one_place(finding: &Finding) -> bool {
    finding.rule.is_none() && (finding.basis.contains(&Basis::Recording) || MISSING_AUDIO.contains(&finding.code()))
}

fn is_silence(code: Code) -> bool {
    MISSING_AUDIO.contains(&code) || [Code::DeadAir, Code::CallerNotHeard].contains(&code)
}

fn spoken_ms(call: &Evidence, span: Span) -> i64 {
    call.audio.as_ref().map_or(0, |audio| audio.agent().turns.covered_ms(span))
}

impl Course<'_> {
    pub fn fate_without_recurrence(&self, earlier: &Finding) -> Fate {
        if let Some(why) = self.why_beyond_a_replay(earlier) {
            return Fate::NotChecked(why.to_owned());
        }
        let (code, exchange) = (earlier.code(), self.moments.first.exchange_at(earlier.span.start));
        if has_one_place(earlier) && !OF_INTERRUPTIONS.contains(&code) {
            let [before, now] = self.waits_in(exchange);
            let was_owed = is_silence(code) || spoken_ms(self.first.evidence(), before) >= SHORTEST_WORD_MS;
            match self.answer(before, now) {
                Answer::None if is_silence(code) => {
                    return Fate::StillThere(now.start, "The caller got no answer.".to_owned());
                }
                Answer::None | Answer::Short if was_owed => {
                    return Fate::NotChecked(
                        "The agent said so little there that it may not have answered.".to_owned(),
                    );
                }
                // A reply that never came is settled by its sound, with no log.
                _ if !self.has_agents_log
                    && MISSING_AUDIO.contains(&code)
                    && self.was_wholly_silent(earlier, before) =>
                {
                    return Fate::Gone;
                }
                _ => {}
            }
        }
        self.why_unchecked(earlier).map_or(Fate::Gone, Fate::NotChecked)
    }

    fn why_beyond_a_replay(&self, earlier: &Finding) -> Option<&'static str> {
        let was_reached =
            if has_one_place(earlier) { self.reached(earlier.span.start) } else { self.departure.is_none() };
        [
            (!was_reached, "The replay did not follow the first call that far."),
            (earlier.is_reviewers_own(), "A listener found it, so listen to the replay."),
            (earlier.is_only_a_models_word(), "A model found it, so run `earwitness judge` on the replay."),
            (
                OF_THE_LINE.contains(&earlier.code()),
                "It comes of the caller's phone line, which a replay does not use.",
            ),
        ]
        .into_iter()
        .find_map(|(holds, why)| holds.then_some(why))
    }

    /// `before` and `now` are the same wait in the two calls.
    fn answer(&self, before: Span, now: Span) -> Answer {
        let (first, replay) = (self.first.evidence(), self.replay.evidence());
        let last_said = |call, wait: Span| agents_turns(call, wait).rfind(|turn| turn.words().is_some());
        let only_promises = |turn: Option<&Turn>| turn.is_some_and(|turn| turn.does(Act::AnnouncesWait));
        let (heard_ms, last) = (spoken_ms(replay, now), last_said(replay, now));
        let unsaid: usize = agents_turns(first, before).filter_map(Turn::unsaid).map(|text| text.chars().count()).sum();
        let meant_ms = spoken_ms(first, before) + unsaid as i64 * MS_PER_CHARACTER;
        let is_nearly_as_long = meant_ms > 0 && heard_ms * 4 >= meant_ms * 3;
        let may_only_promise = unsaid == 0 && only_promises(last_said(first, before));
        if heard_ms < SHORTEST_WORD_MS || (only_promises(last) && !may_only_promise) {
            Answer::None
        } else if last.is_some_and(|turn| !turn.acts.says_nothing_yet())
            || is_nearly_as_long
            || heard_ms >= SHORTEST_SURE_ANSWER_MS
        {
            Answer::Whole
        } else {
            Answer::Short
        }
    }

    /// Whether the agent said nothing from the start of `wait` to the caller's next line.
    fn was_wholly_silent(&self, earlier: &Finding, wait: Span) -> bool {
        let next_line = self.script.lines.iter().find(|line| line.original.start > earlier.span.start);
        let end = next_line.map_or(wait.end, |line| line.original.start.clamp(wait.start, wait.end));
        spoken_ms(self.first.evidence(), Span::new(wait.start, end)) < SHORTEST_REPLY_MS
    }

    fn why_unchecked(&self, earlier: &Finding) -> Option<String> {
        let (code, rule) = (earlier.code(), earlier.rule.as_deref());
        let lacked = self.replay.not_checked.iter().find(|it| (it.code, it.rule.as_deref()) == (code, rule));
        if !self.has_agents_log && (lacked.is_some() || !has_one_place(earlier) || MISSING_AUDIO.contains(&code)) {
            Some(NEEDS_LOG.to_owned())
        } else if let Some(lacked) = lacked {
            Some(format!("It needs {}.", lacked.missing))
        } else if rule.is_some_and(|id| self.replay.analysis.detection.rules.get(id) != Some(&RuleResult::Kept)) {
            Some("Its rule did not apply to the replay.".to_owned())
        } else if OF_INTERRUPTIONS.contains(&code) {
            self.why_not_interrupted(earlier).map(str::to_owned).or_else(|| self.gap())
        } else {
            self.gap()
        }
    }

    fn why_not_interrupted(&self, earlier: &Finding) -> Option<&'static str> {
        let original = |line: usize| self.script.lines[line].original;
        let mut cutting_in = self.call.spoken.iter().filter(|it| it.is_over_the_agent);
        let Some(spoken) = cutting_in.find(|it| original(it.line).overlap_ms(earlier.window()) > 0) else {
            return Some("No sound of the caller's fell on a reply there this time.");
        };
        let at = self.moments.in_replay(original(spoken.line).start);
        let logged = self.replay.evidence().call.signals_in(Span::new(at, at + original(spoken.line).len_ms()));
        let did_yield = spoken.drew_a_clear || logged.iter().any(|signal| signal.kind == SignalKind::BargeIn);
        (earlier.code() == Code::AgentDidNotYield && !did_yield)
            .then_some("The agent sent no `clear`, so the reply may have ended by itself.")
    }
}
