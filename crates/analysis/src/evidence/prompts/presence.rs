//! Whether a row's own audio is on the recording.

use earwitness_model::call::{CallMs, Span, Spans, Speaker};

use super::PromptJudge;
use crate::evidence::Audio;
use crate::evidence::deliveries::{Delivery, LONGEST_TRAVEL_MS, Origin};

/// Unlogged speech that crosses into a row and ends within this long is the previous prompt's tail.
const TAIL_MS: i64 = 1000;
/// A shorter pause lies inside one utterance.
const PAUSE_MS: i64 = 250;

impl PromptJudge<'_> {
    /// `None` when the recording cannot tell.
    pub(super) fn is_recorded(&self, index: usize) -> Option<bool> {
        let (evidence, row) = (self.evidence, &self.evidence.rows[index]);
        let Some(audio) = &evidence.audio else {
            return row.state.totals.as_ref()?.agent_active_ms.map(|ms| ms >= evidence.min_speech_ms());
        };
        let first = self.own(row).next();
        let expected =
            first.map_or(row.span, |first| first.span.padded(first.slack_ms, first.slack_ms + LONGEST_TRAVEL_MS));
        if audio.is_doubtful(expected) || audio.agent_is_only_noise(row.span) {
            return None;
        }
        if self.has_own_sound(index, audio) {
            // On a mix the sound may be the caller's.
            return (!audio.is_mixed()).then_some(true);
        }
        let is_agents_line =
            row.turn.as_ref().is_some_and(|turn| !turn.logged_text().is_empty() && turn.is_by(Speaker::Agent));
        let is_time_a_guess = is_agents_line && first.is_none();
        let may_be_hidden = first.is_some_and(|first| audio.may_hide(Speaker::Agent, first.span));
        (!is_time_a_guess && !may_be_hidden && evidence.is_recorded(expected)).then_some(false)
    }

    fn has_own_sound(&self, index: usize, audio: &Audio) -> bool {
        let (row, window, least_ms) = (&self.evidence.rows[index], self.window(index), self.evidence.min_speech_ms());
        let is_in_time = |delivery: &Delivery| {
            // A transcript's times are too loose to say that its audio came late.
            let is_loose = row.turn.is_some() || matches!(delivery.origin, Origin::Spoken(_));
            delivery.recorded.is_some_and(|sound| is_loose || sound.start + least_ms <= window.end)
        };
        match &row.turn {
            Some(turn) if row.deliveries.is_empty() => {
                turn.speaker != Some(Speaker::Caller) && audio.agent().sound.covered_ms(row.span) >= least_ms
            }
            Some(_) => self.own(row).any(is_in_time),
            None => self.own(row).any(is_in_time) || self.unlogged_ms(index) >= least_ms,
        }
    }

    /// Unlogged agent sound in the row, less the tail of what came before.
    fn unlogged_ms(&self, index: usize) -> i64 {
        let window = self.window(index);
        let tail_end = if index == 0 { window.start } else { end_of_sound_running_into(window, &self.unlogged) };
        let cannot_speak = self.evidence.rows[index].state.audio_policy.has_no_path();
        let is_tail = tail_end - window.start <= TAIL_MS || cannot_speak;
        self.unlogged.covered_ms(Span::new(if is_tail { tail_end } else { window.start }, window.end))
    }
}

/// Where sound that was going on as `window` began comes to its first pause; the window's start if there was none.
fn end_of_sound_running_into(window: Span, sound: &Spans) -> CallMs {
    let Some(before) = sound.extent(Span::new(window.start - PAUSE_MS, window.start)) else { return window.start };
    let mut end = before.end;
    for run in sound.within(window) {
        if run.start - end >= PAUSE_MS {
            break;
        }
        end = run.end;
    }
    end.max(window.start)
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn a_tail_runs_across_short_pauses_and_ends_at_a_long_one() {
        let sound = Spans::joined([span(0, 1200), span(1300, 1600), span(2000, 3000)], 0);
        assert_eq!(end_of_sound_running_into(span(1000, 5000), &sound), CallMs(1600));
        assert_eq!(end_of_sound_running_into(span(1900, 5000), &sound), CallMs(1900));
    }
}
