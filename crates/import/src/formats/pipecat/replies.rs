//! The agent's replies. Spans time synthesis, not playback, so a reply has a start and no end.

use std::collections::HashMap;

use earwitness_model::call::{CallMs, SignalKind, Span, Spans, Speaker, Stage};

use super::{DecodedSpan, SLACK_MS, context};
use crate::formats::shared::{CallBuilder, Json, timing};

/// An interruption stops the clock for the first byte too, this long before the span ends at most.
const CLOCK_STOPPED_MS: i64 = 20;
/// Synthesis that was interrupted after this long without a byte had failed, and was not merely cancelled.
const STALLED_MS: i64 = 1000;

/// One generation and the sentences that it sent to the voice. They play back to back, long after their own spans.
#[derive(Default)]
struct Reply<'a> {
    id: Option<&'a str>,
    turn: Option<&'a str>,
    /// Its place among the other lines.
    place: CallMs,
    /// The model's words, and when the first came. A fixed line has none.
    generated: Option<(&'a str, CallMs)>,
    /// The services of this pipeline report their times to a first byte.
    has_metrics: bool,
    generation_ended: Option<CallMs>,
    is_parallel: bool,
    sentences: Vec<&'a DecodedSpan<'a>>,
    interrupted: Option<CallMs>,
}

pub fn read(builder: &mut CallBuilder, spans: &[DecodedSpan]) {
    let mut replies = group(builder, spans);
    let barge_ins = barge_ins(spans, &replies);
    let times_synthesis = spans.iter().any(|span| span.name == "tts" && span.first_byte_ms().is_some());
    let requests: Vec<_> = spans.iter().filter(|span| span.name == "llm").collect();
    let recognitions = spans.iter().filter(|span| span.name == "stt");
    let caller_speech = Spans::joined(recognitions.filter_map(|span| Some(Span::new(span.start?, span.end?))), 0);
    let is_caller_speaking = |at| caller_speech.containing(at).is_some();
    for (place, reply) in replies.iter_mut().enumerate() {
        let barge_in = barge_ins.get(&place).copied();
        let cancelled = reply.generation_ended.filter(|&at| reply.sentences.is_empty() && is_caller_speaking(at));
        reply.interrupted = reply.interrupted.or(barge_in).or(cancelled);
        reply.has_metrics &= times_synthesis;
        reply.add_to(builder, barge_in, &requests);
    }
}

/// Puts each synthesis span with the generation before it in its turn. Adds the requests to the model on the way.
fn group<'a>(builder: &mut CallBuilder, spans: &'a [DecodedSpan<'a>]) -> Vec<Reply<'a>> {
    let mut replies: Vec<Reply> = Vec::new();
    for span in spans {
        let start = span.start.unwrap_or(builder.now);
        let new_reply = || Reply { id: span.id, turn: span.turn, place: start, ..Reply::default() };
        match span.name {
            "llm" => {
                builder.add_model_request(start, model_ms(span), span.id);
                let first_token = span.first_byte_ms().map(|ms| start + ms).or(span.end).unwrap_or(start);
                let generated = span.attributes.text("output").map(|text| (text, first_token));
                let has_metrics = span.first_byte_ms().is_some();
                replies.push(Reply {
                    generated,
                    has_metrics,
                    generation_ended: span.end,
                    is_parallel: span.is_parallel,
                    ..new_reply()
                });
            }
            "tts" => {
                let owner = owner_of(span, &replies).unwrap_or_else(|| {
                    replies.push(new_reply());
                    replies.len() - 1
                });
                let reply = &mut replies[owner];
                reply.sentences.push(span);
                if span.attributes.is_true("tts.interrupted") {
                    reply.interrupted = Some(span.end.unwrap_or(start));
                }
            }
            _ => {}
        }
    }
    replies
}

/// The place of the reply that a sentence is part of: a recent one that has its words, else the latest of its turn.
fn owner_of(sentence: &DecodedSpan, replies: &[Reply]) -> Option<usize> {
    const RECENT_REPLIES: usize = 3;
    let words = sentence.attributes.text("text").map(str::trim);
    let has_words = |reply: &Reply| reply.generated.zip(words).is_some_and(|((text, _), words)| text.contains(words));
    let is_open = |reply: &Reply| reply.turn == sentence.turn && reply.interrupted.is_none();
    let mut open = replies.iter().enumerate().rev().take(RECENT_REPLIES).take_while(|(_, reply)| is_open(reply));
    open.clone().find(|(_, reply)| has_words(reply)).or(open.next()).map(|(place, _)| place)
}

/// Speech can start on the first token, but a tool is called only once the generation has ended.
fn model_ms(request: &DecodedSpan) -> Option<i64> {
    let whole_ms = request.length_ms().filter(|_| request.attributes.text("output").is_none());
    whole_ms.or(request.first_byte_ms())
}

/// When the caller cut into a turn, by the place of that turn's last spoken reply.
/// The last turn is left out, as it is also "interrupted" when the call merely ends.
fn barge_ins(spans: &[DecodedSpan], replies: &[Reply]) -> HashMap<usize, CallMs> {
    let spoken = replies.iter().enumerate().filter(|(_, reply)| !reply.sentences.is_empty());
    let last_reply_of_turn: HashMap<_, _> = spoken.map(|(place, reply)| (reply.turn, place)).collect();
    let turns = spans.iter().filter(|span| span.name == "turn").rev().skip(1);
    turns
        .filter(|turn| turn.id.is_some() && turn.attributes.is_true("turn.was_interrupted"))
        .filter_map(|turn| Some((*last_reply_of_turn.get(&turn.id)?, turn.end?)))
        .collect()
}

/// When a sentence's audio began to arrive, if the span shows that any did.
fn first_audio(sentence: &DecodedSpan) -> Option<CallMs> {
    let at = sentence.start? + sentence.first_byte_ms()?;
    let was_stopped = sentence.attributes.is_true("tts.interrupted");
    let is_only_the_clock_stopping = was_stopped && sentence.end.is_some_and(|end| end - at <= CLOCK_STOPPED_MS);
    (!is_only_the_clock_stopping).then_some(at)
}

impl Reply<'_> {
    fn add_to(&self, builder: &mut CallBuilder, barge_in: Option<CallMs>, requests: &[&DecodedSpan]) {
        let Some(&first) = self.sentences.first() else {
            return self.add_without_synthesis(builder);
        };
        let sentences = self.sentences.iter().filter_map(|sentence| sentence.attributes.text("text"));
        let text = sentences.map(str::trim).collect::<Vec<_>>().join(" ");
        let started = first.start.unwrap_or(self.place);
        let generated_at = self.generated.map_or(started, |(_, at)| at.min(started));
        let audio = self.sentences.iter().find_map(|sentence| first_audio(sentence));
        let got_no_audio = audio.is_none() && (self.has_metrics || first.first_byte_ms().is_some());
        let onset = audio.or(first.start);

        let has_stalled = got_no_audio && self.interrupted.is_none_or(|at| at - started >= STALLED_MS);
        if has_stalled {
            builder.add_generation(&text, generated_at, self.id);
            builder.add_timing(Stage::Tts, started, first.length_ms(), self.id);
            builder.add_synthesis(first.end.unwrap_or(started), Some(0), self.id);
            return;
        }
        if got_no_audio || self.interrupted.zip(onset).is_some_and(|(cut, onset)| cut <= onset) {
            return builder.add_unspoken(&text, generated_at, self.id);
        }

        let (spoken, unspoken) = match self.interrupted {
            Some(cut) => context::split_at_last_played_word(&text, next_request(requests, cut)),
            None => (text.as_str(), ""),
        };
        builder.add_generation(spoken, generated_at, self.id);
        builder.add_unspoken(unspoken, generated_at, self.id);
        builder.add_timing(Stage::Tts, started, audio.map(|at| at - started), self.id);
        builder.add_synthesis(onset.unwrap_or(started), None, self.id);
        builder.add_line(Speaker::Agent, spoken, timing(onset, None, self.place), SLACK_MS, self.interrupted.is_some());
        if let Some(at) = barge_in {
            builder.add_signal(SignalKind::BargeIn, at, None);
        }
    }

    /// Words that reached no synthesis span. An interruption cancels them; otherwise they were lost or are not traced.
    fn add_without_synthesis(&self, builder: &mut CallBuilder) {
        // Of two models that run side by side, the one that is not voiced was never meant to be.
        let Some((text, at)) = self.generated.filter(|_| !self.is_parallel) else { return };
        if self.interrupted.is_some() {
            builder.add_unspoken(text, at, self.id);
        } else {
            builder.add_generation(text, at, self.id);
        }
    }
}

fn next_request<'a>(requests: &[&'a DecodedSpan<'a>], after: CallMs) -> Option<&'a DecodedSpan<'a>> {
    requests.get(requests.partition_point(|request| request.start.is_some_and(|start| start <= after))).copied()
}
