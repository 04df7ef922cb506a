//! Joins the log's events into replies: by `reply_id`, or else by their order.

use std::collections::HashMap;

use earwitness_model::call::{AudioSource, Call, CallMs, Generation, PromptKind, SignalKind, Span, Synthesis};

use crate::evidence::deliveries::{self, Delivery, Origin, any_between};
use crate::evidence::pace::spoken_ms;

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
    /// From its first piece of text to its last.
    pub generated: Option<Span>,
    pub text: Option<String>,
    pub syntheses: Vec<Synthesis>,
    pub deliveries: Vec<usize>,
}

/// The call's replies, in order.
pub fn join(call: &Call, deliveries: &[Delivery]) -> Vec<Events> {
    let joiner = Joiner::new(call, deliveries);
    let mut replies: Vec<Events> = call.generations.iter().filter(|it| !it.suppressed).map(Events::of_text).collect();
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

impl<'a> Joiner<'a> {
    fn new(call: &'a Call, deliveries: &'a [Delivery]) -> Self {
        let requests = deliveries::times(call, SignalKind::ModelRequest);
        let caller_starts = deliveries::caller_starts(call);
        let mut fresh_starts = [deliveries::prompts_to_speak(call), caller_starts.clone()].concat();
        fresh_starts.sort_unstable();
        Self { call, deliveries, requests, caller_starts, fresh_starts }
    }

    fn begins(&self, reply: &Events) -> CallMs {
        let sent = reply.deliveries.first().map(|&first| self.deliveries[first].pushed.start);
        reply.generated.map(|span| span.start).or(sent).unwrap_or_default()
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
        let is_clip = matches!(delivery.origin, Origin::Pushed { source: Some(AudioSource::Deterministic), .. });
        let late = (is_stamped_late && !is_clip).then_some(next);
        let Some(last) = next.checked_sub(1) else { return late };
        let text_end = replies[last].generated.unwrap_or_default().end;
        match replies[last].deliveries.last() {
            _ if self.is_another_states_prompt(delivery, text_end) => late,
            Some(&previous) => {
                let goes_on = !any_between(&self.fresh_starts, text_end, sent)
                    && sent - self.deliveries[previous].span.end <= SAME_REPLY_MS;
                goes_on.then_some(last).or(late)
            }
            None if !any_between(&self.fresh_starts, text_end, sent) || sent - text_end <= QUEUE_MS => Some(last),
            None => late.or((!any_between(&self.requests, text_end, sent)).then_some(last)),
        }
    }

    /// A state that owes a prompt has the first claim on its audio. Only a live prompt may be text from the state
    /// before, and only if that had audio of its own.
    fn is_another_states_prompt(&self, delivery: &Delivery, generated: CallMs) -> bool {
        let Origin::Pushed { state: Some(state), source } = delivery.origin else { return false };
        let Some(earlier) = self.call.state_at(generated).filter(|&earlier| earlier != state) else { return false };
        let (expected, earlier) = (&self.call.states[state].expected_speech, &self.call.states[earlier]);
        let is_live = expected.kind == Some(PromptKind::Dynamic) && source != Some(AudioSource::Deterministic);
        let before = &self.deliveries[..self.deliveries.partition_point(|it| it.span.start < delivery.span.start)];
        let had_audio = before.last().is_some_and(|last| last.span.start >= earlier.entered);
        expected.owes_prompt() && !(is_live && (had_audio || !earlier.expected_speech.owes_prompt()))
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
    fn of_text(generation: &Generation) -> Self {
        let (id, text) = (generation.reply_id.clone(), generation.text.clone());
        Self { id, generated: Some(generation.span()), text, ..Self::default() }
    }
}
