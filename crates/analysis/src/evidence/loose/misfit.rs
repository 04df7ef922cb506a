//! Whether a transcript fits its recording too badly for the two to vouch for each other.

use earwitness_model::call::{LooseTranscript, Span, Speaker};

use super::Placing;
use super::fit::usual_length_ms;

/// Real transcripts lack speech for up to a seventh of the agent's words, which were written and cut short.
const MOST_UNFOUND_PERCENT: i64 = 35;
/// Fewer lines than this fit or fail by chance.
const FEWEST_LINES: usize = 6;
/// One reply that comes early may be an interruption.
const FEWEST_EXCHANGES: usize = 2;
/// No agent talks through this many answers in a row, and through every answer of its call.
const EXCHANGES_OF_A_HABIT: usize = 6;
/// The mean cost of a line above which the speech is another call's: without stamps, and with stamps that fit nothing.
const DEAREST_UNSTAMPED_LINE: f32 = 3.0;
const DEAREST_STAMPED_LINE: f32 = 4.6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    /// The recording is cut short, or lost the agent's channel, or the agent was silent. It cannot be told which.
    AgentNotFound {
        unfound: usize,
        turns: usize,
    },
    OtherCall,
    /// The agent's channel has its replies with no room between them for what the caller said.
    RepliesEndToEnd,
}

impl Placing {
    /// For a placing on speech whose speakers are known. On any other, another call's transcript fits about as well as its own.
    pub fn misfit(&self, transcript: &LooseTranscript) -> Option<Misfit> {
        if self.has_replies_end_to_end(transcript) {
            return Some(Misfit::RepliesEndToEnd);
        }
        if self.costs_too_much(transcript) {
            return Some(Misfit::OtherCall);
        }
        let lines = transcript.lines.iter().zip(&self.spans).filter(|(line, _)| line.speaker == Some(Speaker::Agent));
        let (found, unfound): (Vec<_>, Vec<_>) = lines.partition(|(_, span)| span.is_some());
        let [found_ms, unfound_ms] =
            [&found, &unfound].map(|lines| lines.iter().map(|(line, _)| usual_length_ms(&line.text)).sum::<i64>());
        (unfound_ms * 100 > (found_ms + unfound_ms) * MOST_UNFOUND_PERCENT)
            .then_some(Misfit::AgentNotFound { unfound: unfound.len(), turns: found.len() + unfound.len() })
    }

    /// An agent that talks over its caller leaves no room either, but not every time, and it never answers before the caller has begun.
    fn has_replies_end_to_end(&self, transcript: &LooseTranscript) -> bool {
        let found = transcript.lines.iter().zip(&self.spans).filter_map(|(line, span)| line.speaker.zip(*span));
        let mut turns: Vec<(Speaker, Span)> = found.collect();
        turns.dedup_by(|(speaker, span), (earlier_speaker, earlier)| {
            let is_same_turn = speaker == earlier_speaker;
            earlier.end = if is_same_turn { span.end } else { earlier.end };
            is_same_turn
        });
        let (mut exchanges, mut cramped, mut early) = (0, 0, 0);
        for &[(speaker, asked), (_, answer), (_, reply)] in turns.array_windows() {
            if speaker == Speaker::Agent {
                exchanges += 1;
                cramped += usize::from(reply.start - asked.end < answer.len_ms());
                early += usize::from(reply.start < answer.start);
            }
        }
        let runs_ahead = exchanges >= FEWEST_EXCHANGES && 4 * cramped >= 3 * exchanges && 2 * early >= exchanges;
        runs_ahead || (exchanges >= EXCHANGES_OF_A_HABIT && cramped == exchanges)
    }

    fn costs_too_much(&self, transcript: &LooseTranscript) -> bool {
        let lines = transcript.lines.len();
        let is_stamped = transcript.lines.iter().any(|line| line.stamp_ms.is_some());
        let dearest = if is_stamped { DEAREST_STAMPED_LINE } else { DEAREST_UNSTAMPED_LINE };
        lines >= FEWEST_LINES && self.readings.iter().all(Option::is_none) && self.cost > dearest * lines as f32
    }
}
