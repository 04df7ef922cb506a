//! How far a replay followed the first call, and why it went no further.

use earwitness_analysis::evidence::Evidence;
use earwitness_model::call::{CallMs, Span, Speaker};
use earwitness_model::text::{clock, count, duration, quote, quote_as_sentence};

use crate::call::Ending;
use crate::questions::{last_question, still_answers};
use crate::script::Line;
use crate::{Moments, PlacedCall, Script};

/// Where a replay left the course of the first call.
pub(crate) struct Departure {
    /// This exchange and those after it cannot be compared.
    pub exchange: usize,
    /// In whole sentences.
    pub why: String,
}

/// The two calls, and what joins them.
pub(crate) struct Course<'a> {
    pub first: &'a Evidence,
    pub replay: &'a Evidence,
    pub script: &'a Script,
    pub call: &'a PlacedCall,
    pub moments: Moments,
}

impl Course<'_> {
    pub fn departure(&self) -> Option<Departure> {
        self.other_question().or_else(|| self.early_end())
    }

    /// What is lacking to tell whether the agent asked what it asked before, worded to follow "needs".
    pub fn lacks_for_questions(&self) -> Option<&'static str> {
        if !self.replay.conversation.has_transcript_of(Speaker::Agent) {
            Some("the agent's log of the replay")
        } else if !self.first.conversation.has_transcript_of(Speaker::Agent) {
            Some("a transcript of the first call")
        } else {
            self.first.conversation.phrases().is_none().then_some("a phrase list for the call's language")
        }
    }

    fn other_question(&self) -> Option<Departure> {
        let phrases = self.first.conversation.phrases()?;
        let mut since = [CallMs(0); 2];
        for (exchange, spoken) in self.call.spoken.iter().enumerate() {
            let line = &self.script.lines[spoken.line];
            if line.is_aside {
                continue;
            }
            let until = [line.original.start, self.moments.in_replay(line.original.start)];
            let replies = [(self.first, 0), (self.replay, 1)]
                .map(|(call, side)| agents_words(call, Span::new(since[side], until[side])));
            since = until;
            // What a caller cuts in with answers no question, and a missing reply is a finding of its own.
            let [Some(before), Some(now)] = replies else { continue };
            let answer = self.first.conversation.words_in(Speaker::Caller, line.original);
            if !spoken.is_over_the_agent && !still_answers(phrases, answer.as_deref(), &before, &now) {
                let why = format!(
                    "The call went another way at {}. The agent said {}, and the caller's next turn was recorded after {}",
                    clock(until[1]),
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
        let unspoken = &self.script.lines[self.call.next_line..];
        let was_cut_short = self.call.spoken.last().is_some_and(|last| last.line == self.call.next_line);
        let (exchange, why) = match &self.call.ending {
            Ending::CallerHungUp => return None,
            Ending::AgentHungUp if last_exchange > 0 && unspoken.iter().all(Line::is_only_courtesy) => return None,
            Ending::AgentHungUp => (
                last_exchange + usize::from(!was_cut_short),
                format!(
                    "The call went another way: the agent ended it at {at}, with {} of the caller's still to come.",
                    count(unspoken.len(), "turn")
                ),
            ),
            Ending::Dropped(cause) => (last_exchange, format!("The connection dropped at {at}: {cause}.")),
            Ending::EndlessReply { reply_ms } => (
                last_exchange,
                format!(
                    "The agent talked for {} without giving the caller a turn, so the caller hung up at {at}.",
                    duration(*reply_ms)
                ),
            ),
            Ending::Stopped => (last_exchange, format!("The replay was stopped at {at}.")),
        };
        Some(Departure { exchange, why })
    }

    /// Whether the replay got as far as this moment of the first call.
    pub fn reached(&self, at: CallMs) -> bool {
        self.script.lines.get(self.call.next_line).is_none_or(|unspoken| at < unspoken.original.start)
    }
}

/// The words of the agent's turns that begin in `span`.
fn agents_words(call: &Evidence, span: Span) -> Option<String> {
    let turns =
        call.conversation.said_in(span).filter(|turn| turn.is_by(Speaker::Agent) && turn.span.start >= span.start);
    let words: Vec<&str> = turns.map(|turn| turn.text.as_str()).collect();
    (!words.is_empty()).then(|| words.join(" "))
}
