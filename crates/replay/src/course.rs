//! How far a replay followed the first call, and why it went no further.

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_analysis::evidence::{Evidence, Turn};
use earwitness_model::call::{CallMs, Span, Speaker};
use earwitness_model::text::{clock, count, duration, quote, quote_as_sentence};

use crate::call::Ending;
use crate::questions::{last_question, still_answers};
use crate::{FirstCall, Moments, PlacedCall, Script};

/// The two calls, and what joins them.
pub(crate) struct Course<'a> {
    pub first: &'a Diagnosis,
    pub replay: &'a Diagnosis,
    pub script: &'a Script,
    pub call: &'a PlacedCall,
    pub moments: Moments,
    pub has_agents_log: bool,
    pub departure: Option<Departure>,
}

/// Where a replay left the course of the first call.
pub(crate) struct Departure {
    /// This exchange and those after it cannot be compared.
    pub exchange: usize,
    /// In whole sentences.
    pub why: String,
}

impl<'a> Course<'a> {
    pub fn of(first: &'a FirstCall, replay: &'a Diagnosis, call: &'a PlacedCall, has_agents_log: bool) -> Self {
        let (moments, script) = (Moments::of(replay.evidence()), &first.script);
        let course = Self { first: &first.diagnosis, replay, script, call, moments, has_agents_log, departure: None };
        Self { departure: course.other_question().or_else(|| course.early_end()), ..course }
    }

    pub fn was_followed(&self, exchange: usize) -> bool {
        self.departure.as_ref().is_none_or(|departure| exchange < departure.exchange)
    }

    /// Whether the replay got as far as this moment of the first call.
    pub fn reached(&self, at: CallMs) -> bool {
        let is_before_the_end =
            self.script.lines.get(self.call.next_line).is_none_or(|unspoken| at < unspoken.original.start);
        is_before_the_end && self.was_followed(self.moments.first.exchange_at(at))
    }

    /// The time that the agent had to answer the caller's line in an exchange: in the first call, and in the replay.
    pub fn waits_in(&self, exchange: usize) -> [Span; 2] {
        let line_ms = exchange
            .checked_sub(1)
            .map_or(0, |spoken| self.script.lines[self.call.spoken[spoken].line].original.len_ms());
        [(&self.moments.first, self.first), (&self.moments.replay, self.replay)].map(|(starts, call)| {
            let whole = starts.span_of(exchange, call.evidence().end);
            Span::new((whole.start + line_ms).min(whole.end), whole.end)
        })
    }

    pub fn is_agent_mute(&self) -> bool {
        self.replay.evidence().audio.as_ref().is_some_and(|audio| audio.agent().sound.is_empty())
    }

    /// Why the replay's own evidence is incomplete, as a sentence.
    pub fn gap(&self) -> Option<String> {
        // The recorder cannot have lost a channel here, so a mute agent is a fault and no gap.
        let gap = self.replay.analysis.gaps.first().filter(|_| !self.is_agent_mute())?;
        Some(format!("The replay lacks evidence: {}.", gap.why))
    }

    /// What is lacking to tell whether the agent asked what it asked before, worded to follow "needs".
    pub fn lacks_for_questions(&self) -> Option<&'static str> {
        let (first, replay) = (&self.first.evidence().conversation, &self.replay.evidence().conversation);
        if !replay.has_transcript_of(Speaker::Agent) {
            Some("the agent's words, from its log of the replay")
        } else if !first.has_transcript_of(Speaker::Agent) {
            Some("a transcript of the first call")
        } else {
            first.phrases().is_none().then_some("a phrase list for the call's language")
        }
    }

    fn other_question(&self) -> Option<Departure> {
        let (first, replay) = (self.first.evidence(), self.replay.evidence());
        let phrases = first.conversation.phrases()?;
        let mut asked_from = CallMs(0);
        for (exchange, spoken) in self.call.spoken.iter().enumerate() {
            let line = &self.script.lines[spoken.line];
            if line.is_aside {
                continue;
            }
            let in_first = Span::new(std::mem::replace(&mut asked_from, line.original.start), line.original.start);
            let in_replay = Span::new(self.moments.in_replay(in_first.start), self.moments.in_replay(in_first.end));
            // What a caller cuts in with answers no question, and a missing reply is a finding of its own.
            let Some((before, now)) = agents_words(first, in_first).zip(agents_words(replay, in_replay)) else {
                continue;
            };
            let answer = first.conversation.words_in(Speaker::Caller, line.original);
            if !spoken.is_over_the_agent && !still_answers(phrases, answer.as_deref(), &before, &now) {
                let why = format!(
                    "The call went another way at {}. The agent said {}, and the caller's next turn was recorded after {}",
                    clock(in_replay.end),
                    quote(last_question(phrases, &now)),
                    quote_as_sentence(last_question(phrases, &before)),
                );
                return Some(Departure { exchange: exchange + 1, why });
            }
        }
        None
    }

    fn early_end(&self) -> Option<Departure> {
        let (at, last_exchange) = (clock(CallMs(self.call.end().0)), self.call.spoken.len());
        let why = match &self.call.ending {
            Ending::CallerHungUp => return None,
            Ending::AgentHungUp if last_exchange > 0 && self.script.has_only_courtesies_from(self.call.next_line) => {
                return None;
            }
            Ending::AgentHungUp => {
                let unspoken = count(self.script.lines.len() - self.call.next_line, "turn");
                format!(
                    "The call went another way: the agent ended it at {at}, with {unspoken} of the caller's still to come."
                )
            }
            Ending::NotConnected(cause) => format!("The caller {cause}."),
            Ending::Dropped(cause) => format!("The connection dropped at {at}: {cause}."),
            Ending::EndlessReply { reply_ms } => {
                format!(
                    "The agent talked for {} without giving the caller a turn, so the caller hung up at {at}.",
                    duration(*reply_ms)
                )
            }
            Ending::Stopped => format!("The replay was stopped at {at}."),
        };
        Some(Departure { exchange: last_exchange, why })
    }
}

/// The agent's turns that begin in `span`, played or not.
pub(crate) fn agents_turns(call: &Evidence, span: Span) -> impl DoubleEndedIterator<Item = &Turn> {
    call.conversation.turns.iter().filter(move |turn| turn.is_by(Speaker::Agent) && span.contains(turn.span.start))
}

fn agents_words(call: &Evidence, span: Span) -> Option<String> {
    let words: Vec<&str> = agents_turns(call, span).filter_map(Turn::words).collect();
    (!words.is_empty()).then(|| words.join(" "))
}
