//! A model's spoken reply. Its audio arrives faster than it plays, so its words can outrun what was heard.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use earwitness_model::call::{CallMs, Speaker, Timing};

use crate::formats::shared::{CallBuilder, length_ms, timing};

/// The log has a reply's arrival from the model; the line plays it later.
const SLACK_MS: i64 = 1000;
/// A reply that is stopped this soon after it arrives has not reached the line.
const IN_FLIGHT_MS: i64 = 500;
/// A brisk pace, for a reply whose audio is not in the log.
const MS_PER_CHARACTER: f64 = 55.0;

#[derive(Debug, Default)]
pub struct Reply {
    pub text: String,
    /// The response that it is part of. The parts of one play back to back.
    pub response: Option<String>,
    /// Its place among the other lines.
    pub place: CallMs,
    /// When its speech began to arrive, if it is speech and the log has times.
    pub arrived: Option<CallMs>,
    pub audio_ms: Option<f64>,
    /// When the service says that it finished playing, as it does on SIP and WebRTC.
    pub finished: Option<CallMs>,
    /// When the caller cut in.
    pub stopped: Option<CallMs>,
    /// How much of it the client says that it played.
    pub played_ms: Option<i64>,
    pub interrupted: bool,
}

impl Reply {
    pub fn new(place: CallMs) -> Self {
        Self { place, ..Self::default() }
    }

    /// Counts a chunk of audio, unless the logger replaced it with a placeholder.
    pub fn add_audio(&mut self, base64: Option<&str>, bytes_per_ms: f64) {
        const SHORTEST_CHUNK: usize = 64;
        let standard =
            base64.filter(|text| text.len() >= SHORTEST_CHUNK).map(|text| text.replace('-', "+").replace('_', "/"));
        if let Some(bytes) = standard.and_then(|text| STANDARD.decode(text).ok()) {
            *self.audio_ms.get_or_insert(0.0) += bytes.len() as f64 / bytes_per_ms;
        }
    }

    fn whole_ms(&self) -> f64 {
        self.audio_ms.unwrap_or(self.text.chars().count() as f64 * MS_PER_CHARACTER)
    }

    /// How much of it was played, if it was cut short.
    fn played_ms_from(&self, start: Option<CallMs>) -> Option<i64> {
        let until_stopped = self.stopped.zip(start).map(|(stopped, start)| stopped - start);
        self.played_ms.or(until_stopped.map(|ms| if ms < IN_FLIGHT_MS { 0 } else { ms }))
    }

    /// When it ended, if the log has its audio or the client's word.
    fn end_from(&self, start: Option<CallMs>, played_ms: Option<i64>) -> Option<CallMs> {
        let audio_ms = length_ms(self.audio_ms).map(|ms| ms.min(played_ms.unwrap_or(ms)));
        Some(start? + audio_ms.or(self.played_ms)?)
    }

    /// The words that fit in `played_ms`, and the rest.
    fn split(&self, played_ms: i64) -> (&str, &str) {
        let characters = self.text.chars().count() as f64;
        let reached = (characters * played_ms as f64 / self.whole_ms()) as usize;
        let next_space = self.text.char_indices().skip(reached).find(|(_, c)| c.is_whitespace());
        let cut = if played_ms <= 0 { 0 } else { next_space.map_or(self.text.len(), |(at, _)| at) };
        self.text.split_at(cut)
    }
}

/// Adds the replies as a client plays them: one after another.
pub fn play(builder: &mut CallBuilder, replies: impl IntoIterator<Item = Reply>) {
    let mut free_at = None;
    let mut replies = replies.into_iter().peekable();
    while let Some(reply) = replies.next() {
        let has_next_part =
            reply.response.is_some() && replies.peek().is_some_and(|next| next.response == reply.response);
        let start = reply.arrived.map(|arrived| arrived.max(free_at.unwrap_or(arrived)));
        let played_ms = reply.played_ms_from(start);
        let end = reply.finished.filter(|_| !has_next_part).or(reply.end_from(start, played_ms));
        // With no word on how much of a cut reply was played, it may have been none.
        let timing = if reply.interrupted && played_ms.is_none() {
            Timing::Ordered(reply.place)
        } else {
            timing(start, end, reply.place)
        };
        // A guess at its length delays only its own next part: a client may have dropped it unlogged.
        let guessed_end = start.map(|start| start + reply.whole_ms() as i64);
        free_at = if has_next_part { end.or(guessed_end) } else { end.filter(|_| !reply.interrupted) };
        let (spoken, unspoken) = played_ms.map_or((reply.text.as_str(), ""), |ms| reply.split(ms));
        builder.add_line(Speaker::Agent, spoken, timing, SLACK_MS, reply.interrupted);
        builder.add_unspoken(unspoken, timing.span().end, None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::shared::testing::{lines, spoken};

    fn reply(text: &str, arrived_ms: i64, audio_ms: f64) -> Reply {
        Reply { text: text.into(), arrived: Some(CallMs(arrived_ms)), audio_ms: Some(audio_ms), ..Reply::default() }
    }

    #[test]
    fn a_reply_waits_for_the_one_before_it() {
        let mut builder = CallBuilder::default();
        play(&mut builder, [reply("One moment.", 1000, 2000.0), reply("Done.", 1500, 500.0)]);
        assert_eq!(lines(&builder.call), [("One moment.", spoken(1000, 3000)), ("Done.", spoken(3000, 3500))]);
    }

    #[test]
    fn without_audio_only_the_parts_of_one_response_wait_for_each_other() {
        let part = |response: &str, arrived_ms| Reply {
            response: Some(response.into()),
            audio_ms: None,
            ..reply("Let me think a while", arrived_ms, 0.0)
        };
        let mut builder = CallBuilder::default();
        play(&mut builder, [part("a", 1000), part("a", 1200), part("b", 2500)]);
        assert_eq!(
            lines(&builder.call).iter().map(|(_, timing)| timing.span().start.0).collect::<Vec<_>>(),
            [1000, 2100, 2500]
        );
    }

    #[test]
    fn only_the_played_words_of_a_cut_reply_are_speech() {
        let cut = |at_ms| Reply {
            stopped: Some(CallMs(at_ms)),
            interrupted: true,
            ..reply("Right, so it is booked.", 1000, 4000.0)
        };
        let mut builder = CallBuilder::default();
        play(&mut builder, [cut(2500), cut(1200)]);
        assert_eq!(lines(&builder.call), [("Right, so", spoken(1000, 2500))]);
        let withheld: Vec<_> = builder.call.generations.iter().map(|g| (g.text.as_deref(), g.suppressed)).collect();
        assert_eq!(withheld, [(Some("it is booked."), true), (Some("Right, so it is booked."), true)]);
    }
}
