//! Puts each transcript line where it can be heard.

use earwitness_model::call::{CallMs, SignalKind, Span, Spans, Speaker, Timing, TranscriptSource, Utterance};

use super::turn::{Turn, mostly_in, text_within, touching};
use crate::evidence::Joined;
use crate::evidence::deliveries::Origin;
use crate::evidence::late_stamps::LATEST_TRANSCRIPT_MS;
use crate::evidence::pace::estimated_span;
use crate::wording::has_words;

/// Measured speech may reach this far before a line's loose start, and that far past its estimated end.
const REACH_MS: (i64, i64) = (500, 1500);
/// A line that is squeezed between its neighbours keeps a syllable's length.
const SHORTEST_LINE_MS: i64 = 300;
/// The word that causes a barge-in lies from this long before it to that long after.
const BARGE_IN_WORD_MS: (i64, i64) = (1200, 600);
/// A line's logged start may trail its first sound by this much.
const LATE_START_MS: i64 = 400;
/// No line's times are looser than this.
const MOST_SLACK_MS: i64 = 3000;

/// The lines as logged, each kind in order. Nothing is known yet of which were played.
pub struct Transcripts {
    pub live: Vec<Turn>,
    pub recognised: Vec<Turn>,
}

impl Transcripts {
    pub fn placed(joined: Joined) -> Self {
        Self { live: placed(joined, TranscriptSource::Live), recognised: placed(joined, TranscriptSource::Recording) }
    }

    /// The agent's line that one of `deliveries` carried, or else its words in `span`.
    pub fn agents_words(&self, deliveries: &[usize], span: Span) -> Option<String> {
        let carried = touching(&self.live, span).find(|line| line.delivery.is_some_and(|it| deliveries.contains(&it)));
        let within = |lines| text_within(mostly_in(lines, Speaker::Agent, span), span);
        carried.map(|line| line.text.clone()).or_else(|| within(&self.recognised)).or_else(|| within(&self.live))
    }

    /// Where the caller's timed lines are.
    pub fn caller_spans(&self) -> impl Iterator<Item = Span> {
        let has_live = self.live.iter().any(|line| line.is_by(Speaker::Caller));
        let lines = if has_live { &self.live } else { &self.recognised };
        lines.iter().filter(|line| line.is_by(Speaker::Caller) && line.timed).map(|line| line.span)
    }
}

/// Whether the caller said a word or pressed a key around `at`; `None` when neither log nor recording can tell.
pub fn caller_spoke_at(joined: Joined, transcripts: [&[Turn]; 2], at: CallMs) -> Option<bool> {
    let around = Span::new(at - BARGE_IN_WORD_MS.0, at + BARGE_IN_WORD_MS.1);
    let is_word = |line: &Turn| {
        let is_near = line.span.padded(line.slack_ms, line.slack_ms).intersect(around.padded(0, LATE_START_MS));
        line.is_by(Speaker::Caller) && is_near.is_some() && has_words(&line.text)
    };
    let has_word = |lines| touching(lines, around.padded(MOST_SLACK_MS, MOST_SLACK_MS)).any(is_word);
    let pressed_key = joined.call.signals_in(around).iter().any(|signal| signal.kind == SignalKind::Dtmf);
    if pressed_key || transcripts.into_iter().any(has_word) {
        return Some(true);
    }
    let audio = joined.audio_by_speaker().filter(|audio| joined.is_recorded(around) && !audio.is_doubtful(around))?;
    Some(audio.caller().speech.covered_ms(around) > 0)
}

fn placed(joined: Joined, source: TranscriptSource) -> Vec<Turn> {
    let mut delivery_of = vec![None; joined.call.utterances.len()];
    for (at, delivery) in joined.deliveries.iter().enumerate() {
        if let Origin::Spoken(index) = delivery.origin {
            delivery_of[index] = Some(at);
        }
    }
    let mut lines = Vec::new();
    let mut caller_until = CallMs(i64::MIN);
    for (utterance, delivery) in joined.call.utterances.iter().zip(delivery_of).filter(|(it, _)| it.source == source) {
        let line = line(joined, utterance, delivery, caller_until);
        if line.is_by(Speaker::Caller) {
            caller_until = line.span.end;
        }
        lines.push(line);
    }
    fit_in_order(&mut lines);
    lines.sort_by_key(|line| line.span.start);
    lines
}

/// `caller_until` is the end of the caller's line before it.
fn line(joined: Joined, utterance: &Utterance, delivery: Option<usize>, caller_until: CallMs) -> Turn {
    let (logged, slack_ms) = (estimated_span(utterance), utterance.slack_ms);
    let (is_exact, timed) = match utterance.timing {
        Timing::Spoken(_) => (slack_ms == 0, true),
        Timing::Starts(_) | Timing::Ends(_) => (false, true),
        Timing::Ordered(_) => (false, false),
        Timing::Placed(_) => (true, slack_ms == 0),
    };
    let audio = joined.audio_by_speaker().filter(|_| timed && !is_exact);
    let measured = audio.and_then(|audio| match utterance.speaker {
        Speaker::Agent => joined.deliveries[delivery?].accounted(),
        Speaker::Caller => callers_speech(utterance, &audio.caller().turns, caller_until),
    });
    let span = measured.unwrap_or(logged);
    Turn {
        speaker: Some(utterance.speaker),
        text: utterance.text.clone(),
        at: if let Timing::Ends(at) = utterance.timing { at } else { logged.start.min(span.end) },
        slack_ms,
        span,
        interrupted: utterance.interrupted,
        source: utterance.source,
        timed,
        delivery,
        sureness_percent: utterance.sureness_percent.clone(),
        ..Turn::default()
    }
}

/// The measured speech at a loosely timed line. With none there, the line was stamped when its transcript came.
fn callers_speech(utterance: &Utterance, measured: &Spans, free_from: CallMs) -> Option<Span> {
    let (logged, slack_ms) = (estimated_span(utterance), utterance.slack_ms);
    let near = measured.touching(logged.padded(slack_ms, 0));
    let Some((first, last)) = near.first().zip(near.last()) else {
        let is_its_own = |turn: &Span| turn.start >= free_from && logged.start - turn.end <= LATEST_TRANSCRIPT_MS;
        let has_one_stamp = matches!(utterance.timing, Timing::Starts(_));
        return measured.last_before(logged.start).filter(|turn| has_one_stamp && is_its_own(turn));
    };
    let reach = logged.padded(2 * slack_ms + REACH_MS.0, slack_ms + REACH_MS.1);
    Some(Span::new(first.start.max(reach.start), last.end.min(reach.end)))
}

/// A line with only an order is fitted in between its neighbours, so that it keeps that order.
fn fit_in_order(lines: &mut [Turn]) {
    for next in (1..lines.len()).rev() {
        if !lines[next - 1].timed {
            let (span, end) = (lines[next - 1].span, lines[next].span.start);
            let before = next.checked_sub(2).map(|before| &lines[before]).filter(|before| before.timed);
            let start = if span.start < end {
                span.start
            } else {
                (end - span.len_ms()).max(before.map_or(CallMs(0), |before| before.span.end)).min(end)
            };
            lines[next - 1].span = Span::new(start, (start + span.len_ms()).min(end.max(start + SHORTEST_LINE_MS)));
        }
    }
}
