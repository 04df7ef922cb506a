//! Joins the log's events into replies: by `reply_id`, or else by their order.

use std::collections::HashMap;

use earwitness_model::call::{
    Call, CallMs, Generation, SignalKind, Span, Speaker, Synthesis, Timing, TranscriptSource,
};

use crate::evidence::deliveries::{self, Delivery};
use crate::evidence::lines::spoken_ms;

/// Streamed text comes in fragments no further apart than this.
const SAME_TEXT_MS: i64 = 1500;
/// Text waits its turn at synthesis for up to this long, even if the model is asked again meanwhile.
const QUEUE_MS: i64 = 3000;
/// Some logs stamp text once it is whole, which may be this long after its audio has played.
const LATE_STAMP_MS: i64 = 1500;
/// After a longer pause, more audio is another reply.
const SAME_REPLY_MS: i64 = 2000;

/// The events of one reply.
#[derive(Clone, Debug, Default)]
pub struct Events {
    pub id: Option<String>,
    /// From its first fragment of text to its last.
    pub generated: Option<Span>,
    pub text: Option<String>,
    pub syntheses: Vec<Synthesis>,
    pub deliveries: Vec<usize>,
}

/// The call's replies, in order.
pub fn join(call: &Call, deliveries: &[Delivery]) -> Vec<Events> {
    let joiner = Joiner::new(call, deliveries);
    let mut replies = joiner.generated();
    let without_text = joiner.give_out_deliveries(&mut replies);
    joiner.share_queued_audio(&mut replies);
    replies.extend(without_text);
    replies.sort_by_key(|reply| joiner.begins(reply));
    joiner.give_out_syntheses(&mut replies);
    replies
}

struct Joiner<'a> {
    call: &'a Call,
    deliveries: &'a [Delivery],
    requests: Vec<CallMs>,
    caller_starts: Vec<CallMs>,
    /// The moments after which the agent sets out to say something new.
    fresh_starts: Vec<CallMs>,
}

fn any_between(times: &[CallMs], after: CallMs, until: CallMs) -> bool {
    deliveries::first_from(times, after + 1).is_some_and(|at| at <= until)
}

impl<'a> Joiner<'a> {
    fn new(call: &'a Call, deliveries: &'a [Delivery]) -> Self {
        let requests = deliveries::times(call, SignalKind::ModelRequest);
        let caller = call.utterances.iter().filter(|line| {
            line.speaker == Speaker::Caller
                && line.source == TranscriptSource::Live
                && !matches!(line.timing, Timing::Ordered(_))
        });
        let caller_starts: Vec<CallMs> = caller.map(|line| line.timing.span().start).collect();
        let mut fresh_starts: Vec<CallMs> = (requests.iter().chain(&caller_starts).copied())
            .chain(call.tool_calls.iter().filter_map(|tool| tool.ended))
            .chain(call.states.iter().map(|state| state.entered))
            .collect();
        fresh_starts.sort_unstable();
        Self { call, deliveries, requests, caller_starts, fresh_starts }
    }

    fn begins(&self, reply: &Events) -> CallMs {
        let sent = reply.deliveries.first().map(|&first| self.deliveries[first].pushed.start);
        reply.generated.map(|span| span.start).or(sent).unwrap_or_default()
    }

    /// One reply for each text that was let through.
    fn generated(&self) -> Vec<Events> {
        let (mut replies, mut by_id): (Vec<Events>, HashMap<&String, usize>) = Default::default();
        let is_said = |it: &&Generation| !it.suppressed && it.text.as_ref().is_none_or(|text| !text.trim().is_empty());
        for fragment in self.call.generations.iter().filter(is_said) {
            let continued = match &fragment.reply_id {
                Some(id) => Some(*by_id.entry(id).or_insert(replies.len())).filter(|&at| at < replies.len()),
                None => replies.len().checked_sub(1).filter(|&last| self.continues(&replies[last], fragment.at)),
            };
            if continued.is_none() {
                replies.push(Events { id: fragment.reply_id.clone(), ..Events::default() });
            }
            let at = continued.unwrap_or(replies.len() - 1);
            replies[at].add_text(fragment);
        }
        replies
    }

    fn continues(&self, reply: &Events, at: CallMs) -> bool {
        let is_soon = |text: Span| at - text.end <= SAME_TEXT_MS && !any_between(&self.fresh_starts, text.end, at);
        reply.id.is_none() && reply.generated.is_some_and(is_soon)
    }

    /// Gives each delivery to its text, and returns replies for those that have none.
    fn give_out_deliveries(&self, replies: &mut [Events]) -> Vec<Events> {
        let by_id = index_by_id(replies);
        let mut without_text: Vec<Events> = Vec::new();
        for (index, delivery) in self.deliveries.iter().enumerate() {
            let owner = match &delivery.reply_id {
                Some(id) if !by_id.is_empty() => by_id.get(id).copied(),
                _ => self.owner_by_order(delivery, replies),
            };
            let is_its_own = |last: &&mut Events| last.id.is_some() && last.id == delivery.reply_id;
            match (owner, without_text.last_mut().filter(is_its_own)) {
                (Some(owner), _) => replies[owner].deliveries.push(index),
                (None, Some(last)) => last.deliveries.push(index),
                (None, None) => {
                    without_text.push(Events {
                        id: delivery.reply_id.clone(),
                        deliveries: vec![index],
                        ..Events::default()
                    });
                }
            }
        }
        without_text
    }

    fn owner_by_order(&self, delivery: &Delivery, replies: &[Events]) -> Option<usize> {
        let sent = delivery.pushed.start;
        let next = replies.partition_point(|reply| self.begins(reply) <= sent);
        let is_stamped_late = replies.get(next).is_some_and(|next| {
            let stamp = self.begins(next);
            stamp <= delivery.span.end + delivery.slack_ms + LATE_STAMP_MS
                && !any_between(&self.fresh_starts, sent, stamp)
        });
        let late = is_stamped_late.then_some(next);
        let Some(last) = next.checked_sub(1) else { return late };
        let text_end = replies[last].generated.unwrap_or_default().end;
        match replies[last].deliveries.last() {
            Some(&previous) => {
                let goes_on = !any_between(&self.fresh_starts, text_end, sent)
                    && sent - self.deliveries[previous].span.end <= SAME_REPLY_MS;
                goes_on.then_some(last).or(late)
            }
            None if !any_between(&self.fresh_starts, text_end, sent) || sent - text_end <= QUEUE_MS => Some(last),
            None => late.or((!any_between(&self.requests, text_end, sent)).then_some(last)),
        }
    }

    /// Two texts that follow each other closely may go out as one stretch of audio, and then both have it.
    fn share_queued_audio(&self, replies: &mut [Events]) {
        let joins_by_id = self.deliveries.iter().any(|delivery| delivery.reply_id.is_some());
        for at in 0..replies.len() {
            if replies[at].deliveries.is_empty() && !(joins_by_id && replies[at].id.is_some()) {
                let shared =
                    at.checked_sub(1).and_then(|before| self.sent_with_earlier(&replies[at], &replies[before]));
                let shared = shared.or_else(|| self.sent_with_later(&replies[at], replies.get(at + 1)?));
                replies[at].deliveries.extend(shared);
            }
        }
    }

    fn sent_with_earlier(&self, reply: &Events, earlier: &Events) -> Option<usize> {
        let (index, generated) = (*earlier.deliveries.last()?, reply.generated?.start);
        let delivery = &self.deliveries[index];
        let both_ms: i64 = [earlier, reply].iter().filter_map(|it| it.text.as_deref()).map(spoken_ms).sum();
        let may_hold_both = !delivery.end_known || delivery.span.len_ms() * 10 >= both_ms * 7;
        (delivery.pushed.end >= generated || (generated < delivery.span.end && may_hold_both)).then_some(index)
    }

    fn sent_with_later(&self, reply: &Events, later: &Events) -> Option<usize> {
        let (ours, theirs) = (reply.generated?.end, later.generated?.start);
        let was_queued = theirs - ours <= QUEUE_MS && !any_between(&self.caller_starts, ours, theirs);
        later.deliveries.first().copied().filter(|_| was_queued)
    }

    fn give_out_syntheses(&self, replies: &mut [Events]) {
        let by_id = index_by_id(replies);
        for synthesis in &self.call.syntheses {
            let latest = || replies.partition_point(|reply| self.begins(reply) <= synthesis.at).checked_sub(1);
            let owner = match &synthesis.reply_id {
                Some(id) if !by_id.is_empty() => by_id.get(id).copied(),
                _ => latest(),
            };
            if let Some(owner) = owner {
                replies[owner].syntheses.push(synthesis.clone());
            }
        }
    }
}

fn index_by_id(replies: &[Events]) -> HashMap<String, usize> {
    replies.iter().enumerate().filter_map(|(at, reply)| Some((reply.id.clone()?, at))).collect()
}

impl Events {
    fn add_text(&mut self, fragment: &Generation) {
        self.generated = Some(Span::new(self.generated.map_or(fragment.at, |span| span.start), fragment.at));
        if let Some(words) = &fragment.text {
            let text = self.text.get_or_insert_default();
            let needs_space = text.ends_with(|c: char| !c.is_whitespace()) && words.starts_with(char::is_alphanumeric);
            text.extend([if needs_space { " " } else { "" }, words]);
        }
    }
}
