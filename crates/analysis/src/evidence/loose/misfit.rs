//! Whether a transcript fits its recording too badly for the two to vouch for each other.

use earwitness_model::call::{LooseTranscript, Speaker};

use super::Placing;
use super::fit::usual_length_ms;

/// Real transcripts lack speech for up to a seventh of the agent's words, which were written and cut short.
const MOST_UNFOUND_PERCENT: i64 = 35;
/// Fewer lines than this fit or fail by chance.
const FEWEST_LINES: usize = 6;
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
}

impl Placing {
    /// For a placing on speech whose speakers are known. On any other, another call's transcript fits about as well as its own.
    pub fn misfit(&self, transcript: &LooseTranscript) -> Option<Misfit> {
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

    fn costs_too_much(&self, transcript: &LooseTranscript) -> bool {
        let lines = transcript.lines.len();
        let is_stamped = transcript.lines.iter().any(|line| line.stamp_ms.is_some());
        let dearest = if is_stamped { DEAREST_STAMPED_LINE } else { DEAREST_UNSTAMPED_LINE };
        lines >= FEWEST_LINES && self.readings.iter().all(Option::is_none) && self.cost > dearest * lines as f32
    }
}
