//! Where the call was closed, so that nobody owed a turn.

use std::cell::LazyCell;

use earwitness_model::call::{CallMs, Span, Spans, Speaker};

use super::turn::Turn;
use crate::evidence::deliveries::first_from;
use crate::evidence::{Joined, transfers};
use crate::wording::{Act, words};

/// The longest remark that still belongs to a goodbye: "thanks, you too".
const PARTING_WORDS: usize = 4;
/// The agent's own brief remark belongs to its goodbye only this near to the end of the call.
const PARTING_MS: i64 = 30_000;
/// A transfer may be logged this long after the agent has left the call.
const LATE_TRANSFER_MS: i64 = 2000;
const NEVER: CallMs = CallMs(i64::MAX / 4);

#[derive(Clone, Debug, Default)]
pub struct Closing {
    /// From each goodbye or transfer until the call was taken up again.
    closed: Spans,
    /// The log's last transfer did not fail, and the agent did not go on with the call.
    pub ends_in_transfer: bool,
}

impl Closing {
    pub fn of(turns: &[Turn], joined: Joined) -> Self {
        let transfers = after_transfers(turns, joined);
        Self {
            ends_in_transfer: transfers.last().is_some_and(|last| last.end == NEVER),
            closed: Spans::joined(after_goodbyes(turns, joined.end).into_iter().chain(transfers), 0),
        }
    }

    pub fn is_closed_at(&self, at: CallMs) -> bool {
        self.closed.containing(at).is_some()
    }
}

/// What begins at the same moment as a turn comes before it, so each stretch begins just after its turn does.
fn after_goodbyes(turns: &[Turn], end: CallMs) -> Vec<Span> {
    let is_parting = |turn: &Turn| {
        let is_brief_remark = words(&turn.text).len() <= PARTING_WORDS && !turn.does(Act::WantsMore);
        (is_brief_remark || turn.does(Act::Farewell) || turn.acts.is_listening_noise())
            && (turn.is_by(Speaker::Caller) || end - turn.span.start < PARTING_MS)
    };
    let mut closed: Vec<Span> = Vec::new();
    for turn in turns.iter().filter(|turn| turn.speaker.is_some() && turn.words().is_some()) {
        let says_goodbye = turn.is_by(Speaker::Agent) && turn.does(Act::Farewell);
        match closed.last_mut().filter(|last| last.end == NEVER) {
            None if says_goodbye => closed.push(Span::new(turn.span.start + 1, NEVER)),
            Some(last) if !says_goodbye && !is_parting(turn) => last.end = turn.span.start + 1,
            _ => {}
        }
    }
    closed
}

/// A transfer closes the call until it is logged as failed, or the caller speaks and the same agent answers.
fn after_transfers(turns: &[Turn], joined: Joined) -> Vec<Span> {
    let is_request = |turn: &&Turn| turn.is_by(Speaker::Caller) && words(&turn.text).len() > PARTING_WORDS;
    let requests = LazyCell::new(|| turns.iter().filter(is_request).map(|turn| turn.span.start).collect::<Vec<_>>());
    let last_push = joined.call.pushes.last().map(|push| push.at);
    let mut closed: Vec<Span> = Vec::new();
    for event in transfers::events(joined.call) {
        if event.has_failed {
            closed.last_mut().into_iter().for_each(|last| last.end = last.end.min(event.at));
            continue;
        }
        let answered = first_from(&requests, event.at).filter(|&at| last_push > Some(at));
        let start = closed.pop_if(|last| last.end >= event.at).map_or(event.at - LATE_TRANSFER_MS, |last| last.start);
        closed.push(Span::new(start, answered.unwrap_or(NEVER)));
    }
    closed
}
