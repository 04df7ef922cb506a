//! A prompt that did play, but too late: in the next state, or long after its own began.

use earwitness_model::call::{Span, Speaker};

use super::{Cause, PromptJudge};
use crate::evidence::Turn;
use crate::evidence::conversation::touching;
use crate::evidence::deliveries::{self, Delivery};
use crate::wording::shared_words;

/// Less sound than this in the next state is no prompt.
const SHORTEST_PROMPT_MS: i64 = 300;
/// Words that share this much with a prompt's text are that prompt.
const SAME_WORDS: f32 = 0.6;
/// A transcript may break one prompt into this many lines.
const MOST_LINES: usize = 4;

impl PromptJudge<'_> {
    /// Where the row's prompt is, if that is in the next state.
    pub(super) fn in_next_state(&self, index: usize, by_recording: bool) -> Option<Span> {
        let (evidence, row) = (self.evidence, &self.evidence.rows[index]);
        let next = evidence.rows.get(index + 1).filter(|_| row.turn.is_none())?;
        if let Some(first) = self.own(row).next() {
            return audio_of(first, by_recording).filter(|span| by_recording || span.start >= next.span.start);
        }
        let by_words = [&evidence.conversation.recognised, &evidence.conversation.turns]
            .into_iter()
            .find_map(|lines| self.its_words(index, lines, by_recording));
        by_words.or_else(|| self.unexplained_audio(index + 1, by_recording))
    }

    /// The first agent lines of the next state, if they are this row's prompt and not that state's own.
    fn its_words(&self, index: usize, transcript: &[Turn], by_recording: bool) -> Option<Span> {
        let (evidence, next_window) = (self.evidence, self.window(index + 1));
        let agent =
            touching(transcript, next_window).filter(|line| line.is_by(Speaker::Agent) && line.words().is_some());
        let spoken: Vec<&Turn> = agent.take(MOST_LINES).collect();
        let is_only_ours =
            |prompt: &&str| evidence.prompt_texts(index + 1).all(|theirs| shared_words(prompt, theirs) < SAME_WORDS);
        (1..=spoken.len()).find_map(|count| {
            let text = spoken[..count].iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
            let span = Span::new(spoken[0].span.start.max(next_window.start), spoken[count - 1].span.end);
            let is_there =
                !by_recording || evidence.audio.as_ref().is_some_and(|audio| audio.agent().sound.covered_ms(span) > 0);
            let is_ours = evidence
                .prompt_texts(index)
                .filter(is_only_ours)
                .any(|prompt| shared_words(prompt, &text) >= SAME_WORDS);
            (is_there && is_ours).then_some(span)
        })
    }

    /// Agent audio in a row that the row's own prompt does not explain.
    fn unexplained_audio(&self, index: usize, by_recording: bool) -> Option<Span> {
        let (evidence, row, window) = (self.evidence, &self.evidence.rows[index], self.window(index));
        let speaks_for_itself = row.state.expected_speech.owes_prompt()
            || evidence.generations(index).iter().any(|generation| !generation.suppressed)
            || evidence.pushes(index).iter().any(|push| push.state_id.as_ref() == Some(&row.state.id));
        let first = self.own(row).next();
        // Unlogged sound is the row's own prompt, unless that is logged and comes after it.
        let own_begins = first.map(|first| first.span.start).or((!speaks_for_itself).then_some(window.end));
        let before_own = own_begins.map(|until| Span::new(window.start, until));
        let unlogged = before_own.filter(|&span| by_recording && self.unlogged.covered_ms(span) >= SHORTEST_PROMPT_MS);
        let pushed = first.filter(|_| !speaks_for_itself).and_then(|first| audio_of(first, by_recording));
        unlogged.and_then(|span| self.unlogged.extent(span)).or(pushed)
    }

    /// The time of the prompt's first audio, when the state had gone too long without any.
    pub(super) fn overdue(&self, index: usize) -> Option<Cause> {
        let row = self.evidence.rows.get(index).filter(|row| row.turn.is_none())?;
        let unlogged = self.unlogged.within(self.window(index)).map(|run| run.start).find(|&at| at > row.span.start);
        let first = self.own(row).map(|delivery| delivery.span.start).chain(unlogged).min()?;
        let was_interrupted = deliveries::first_from(&self.barge_ins, row.span.start).is_some_and(|at| at < first);
        let is_overdue = first - row.span.start > self.evidence.limits.prompt_deadline_ms.into();
        (is_overdue && !was_interrupted).then_some(Cause::Overdue(first))
    }
}

fn audio_of(delivery: &Delivery, by_recording: bool) -> Option<Span> {
    if by_recording { delivery.accounted() } else { Some(delivery.span) }
}
