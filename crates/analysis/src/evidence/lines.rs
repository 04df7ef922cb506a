//! Who said what, and where it can be heard.

use std::collections::HashSet;

use earwitness_model::call::{AudioSource, Call, CallMs, Span, Spans, Speaker, Timing, TranscriptSource, Utterance};

use super::deliveries::{Delivery, Origin};
use crate::wording::{comparable, words};

/// An unhurried voice, for lines whose length is not logged.
const MS_PER_CHARACTER: i64 = 60;
/// Generated text may wait this long for its audio.
const GENERATION_LEAD_MS: i64 = 15_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub speaker: Speaker,
    pub text: String,
    /// The time that orders the line among tool calls: when it began, or its only stamp.
    pub at: CallMs,
    /// How far either way `at` may be from the truth.
    pub slack_ms: i64,
    /// Where to listen for it: measured when there is a recording, else logged or estimated.
    pub span: Span,
    pub interrupted: bool,
    pub source: TranscriptSource,
    /// `span` rests on a time that says when it was spoken, not only in which order.
    pub timed: bool,
    /// The delivery that carried it.
    pub delivery: Option<usize>,
}

pub fn has_words(text: &str) -> bool {
    let mut depth = 0_usize;
    text.chars().any(|c| {
        match c {
            '[' | '<' | '(' => depth += 1,
            ']' | '>' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && c.is_alphanumeric()
    })
}

/// How long an unhurried voice takes over `text`.
pub fn spoken_ms(text: &str) -> i64 {
    (text.chars().count() as i64 * MS_PER_CHARACTER).clamp(300, 60_000)
}

pub fn estimated_span(utterance: &Utterance) -> Span {
    match utterance.timing {
        Timing::Spoken(span) | Timing::Placed(span) => span,
        Timing::Starts(at) | Timing::Ordered(at) => Span::new(at, at + spoken_ms(&utterance.text)),
        Timing::Ends(at) => Span::new((at - spoken_ms(&utterance.text)).max(CallMs(0).min(at)), at),
    }
}

/// The share of the distinct words of `part` that `whole` has too.
pub fn shared_words(part: &str, whole: &str) -> f32 {
    let distinct = |text| words(text).iter().map(|word| comparable(word)).collect::<HashSet<_>>();
    let (part, whole) = (distinct(part), distinct(whole));
    part.intersection(&whole).count() as f32 / part.len().max(1) as f32
}

/// The lines that lie in or touch `span`. `lines` are in order of their spans' starts.
pub fn touching(lines: &[Line], span: Span) -> impl Iterator<Item = &Line> {
    const LONGEST_LINE_MS: i64 = 120_000;
    let first = lines.partition_point(|line| line.span.start < span.start - LONGEST_LINE_MS);
    lines[first..]
        .iter()
        .take_while(move |line| line.span.start < span.end)
        .filter(move |line| line.span.end > span.start)
}

/// The words of `lines`, but no more than `span` could hold. Otherwise a line that spans a thousand states would be
/// copied into each.
pub fn text_within<'a>(lines: impl Iterator<Item = &'a Line>, span: Span) -> Option<String> {
    /// Any span may have a long sentence, and a long span three times what is said in such a time.
    const LEAST_BYTES: usize = 600;
    const MS_PER_BYTE: i64 = MS_PER_CHARACTER / 3;
    let most_bytes = LEAST_BYTES + (span.len_ms() / MS_PER_BYTE) as usize;
    let mut text = String::new();
    for line in lines {
        if text.len() >= most_bytes {
            break;
        }
        text.extend([if text.is_empty() { "" } else { " " }, &line.part_from(span.start, most_bytes)]);
    }
    Some(text).filter(|text| !text.is_empty())
}

impl Line {
    /// All its words if they fit in `most_bytes`, or else those from about where it is at `from`.
    fn part_from(&self, from: CallMs, most_bytes: usize) -> String {
        let text = self.text.trim();
        let Some(spare_bytes @ 1..) = text.len().checked_sub(most_bytes) else { return text.to_owned() };
        let said_share = (from - self.span.start).max(0) as f64 / self.span.len_ms().max(1) as f64;
        let start = text.floor_char_boundary(((text.len() as f64 * said_share) as usize).min(spare_bytes));
        let end = text.ceil_char_boundary(start + most_bytes);
        let (mut part, mut before, mut after) = (&text[start..end], "", "");
        if start > 0 {
            (part, before) = (part.split_once(' ').map_or(part, |(_, rest)| rest), "...");
        }
        if end < text.len() {
            (part, after) = (part.rsplit_once(' ').map_or(part, |(rest, _)| rest), "...");
        }
        [before, part, after].concat()
    }
}

/// Every transcript line of `source`, in order. `caller_turns` are measured, and sharpen loose times.
pub fn transcribed(
    call: &Call,
    source: TranscriptSource,
    deliveries: &[Delivery],
    caller_turns: Option<&Spans>,
) -> Vec<Line> {
    let mut delivery_of = vec![None; call.utterances.len()];
    for (at, delivery) in deliveries.iter().enumerate() {
        if let Origin::Spoken(index) = delivery.origin {
            delivery_of[index] = Some(at);
        }
    }
    let utterances = call.utterances.iter().zip(delivery_of).filter(|(utterance, _)| utterance.source == source);
    let line = |(utterance, delivery): (&Utterance, Option<usize>)| {
        let (logged, slack_ms) = (estimated_span(utterance), utterance.slack_ms);
        let (exact, timed) = match utterance.timing {
            Timing::Spoken(_) => (slack_ms == 0, true),
            Timing::Starts(_) | Timing::Ends(_) => (false, true),
            Timing::Ordered(_) => (false, false),
            Timing::Placed(_) => (true, slack_ms == 0),
        };
        let measured = match utterance.speaker {
            _ if exact || !timed => None,
            Speaker::Agent => delivery.and_then(|at| deliveries[at].accounted()),
            Speaker::Caller => caller_turns.and_then(|turns| {
                let near = turns.touching(logged.padded(slack_ms, 0));
                Some(Span::new(
                    near.first()?.start.max(logged.start - 2 * slack_ms - 500),
                    near.last()?.end.min(logged.end + slack_ms + 1500),
                ))
            }),
        };
        Line {
            speaker: utterance.speaker,
            text: utterance.text.clone(),
            at: if let Timing::Ends(at) = utterance.timing { at } else { logged.start },
            slack_ms,
            span: measured.unwrap_or(logged),
            interrupted: utterance.interrupted,
            source,
            timed,
            delivery,
        }
    };
    let mut lines: Vec<Line> = utterances.map(line).collect();
    // A line with only an order is fitted in between its neighbours, so that it keeps that order.
    for next in (1..lines.len()).rev() {
        if !lines[next - 1].timed {
            let (span, end) = (lines[next - 1].span, lines[next].span.start);
            let before = next.checked_sub(2).map(|before| &lines[before]).filter(|before| before.timed);
            let start = if span.start < end {
                span.start
            } else {
                (end - span.len_ms()).max(before.map_or(CallMs(0), |before| before.span.end)).min(end)
            };
            lines[next - 1].span = Span::new(start, (start + span.len_ms()).min(end.max(start + 300)));
        }
    }
    lines.sort_by_key(|line| line.span.start);
    lines
}

/// Adds what the agent said and no transcript has: generated text that was let through, and recorded prompts.
pub fn add_untranscribed(lines: &mut Vec<Line>, call: &Call, deliveries: &[Delivery]) {
    let is_transcribed = |text: &str, at: CallMs| {
        let near = touching(lines, Span::new(at - 2000, at + GENERATION_LEAD_MS))
            .filter(|line| line.speaker == Speaker::Agent);
        let transcript = near.map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
        !transcript.is_empty() && (shared_words(text, &transcript) >= 0.6 || shared_words(&transcript, text) >= 0.8)
    };
    let agent_line = |text: &str, at: CallMs, delivery: Option<usize>| Line {
        speaker: Speaker::Agent,
        text: text.to_owned(),
        at,
        slack_ms: 0,
        span: delivery.map_or(Span::new(at, at + spoken_ms(text)), |index| deliveries[index].window()),
        interrupted: delivery.is_some_and(|index| deliveries[index].stopped.is_some()),
        source: TranscriptSource::Live,
        timed: delivery.is_some(),
        delivery,
    };
    let mut added: Vec<Line> = Vec::new();
    let mut last_fragment = CallMs(0);
    for generation in call.generations.iter().filter(|generation| !generation.suppressed) {
        let Some(text) = generation.text.as_deref().filter(|text| !text.trim().is_empty()) else { continue };
        let delivery = carrier_of(generation.at, call, deliveries);
        match added.last_mut() {
            // Streamed text comes in fragments of one line.
            Some(last) if last.delivery == delivery && (delivery.is_some() || generation.at - last_fragment < 700) => {
                let is_spaced = last.text.ends_with(char::is_whitespace) || !text.starts_with(char::is_alphanumeric);
                last.text.extend([if is_spaced { "" } else { " " }, text]);
            }
            _ => added.push(agent_line(text, generation.at, delivery)),
        }
        last_fragment = generation.at;
    }
    // A recorded clip is taken for the state's expected text only if nothing generated there was spoken.
    let state_of =
        |index: usize| if let Origin::Pushed { state, .. } = deliveries[index].origin { state } else { None };
    let mut prompted: HashSet<usize> = added.iter().filter_map(|line| state_of(line.delivery?)).collect();
    for (index, delivery) in deliveries.iter().enumerate() {
        if let Origin::Pushed { state: Some(state), source: Some(AudioSource::Deterministic) } = delivery.origin
            && let Some(text) = &call.states[state].expected_speech.text
            && prompted.insert(state)
        {
            added.push(agent_line(text, delivery.span.start, Some(index)));
        }
    }
    added.retain(|line| !is_transcribed(&line.text, line.at));
    lines.extend(added);
    lines.sort_by_key(|line| line.span.start);
}

/// The delivery that is playing when text is generated, or the next one of the same state.
fn carrier_of(at: CallMs, call: &Call, deliveries: &[Delivery]) -> Option<usize> {
    let next = deliveries.partition_point(|delivery| delivery.span.start < at);
    let state = call.states.partition_point(|state| state.entered <= at).checked_sub(1);
    let is_own = |index: &usize| match deliveries.get(*index).map(|delivery| delivery.origin) {
        Some(Origin::Pushed { state: owner, .. }) => owner == state,
        _ => false,
    };
    let starts_within = |ms: i64| Some(next).filter(is_own).filter(|&next| deliveries[next].span.start - at < ms);
    let playing = next.checked_sub(1).filter(is_own).filter(|&last| {
        let last = &deliveries[last];
        at < last.stopped.unwrap_or(last.span.end)
    });
    starts_within(1000).or(playing).or_else(|| starts_within(GENERATION_LEAD_MS))
}
