//! Each thing that the agent set out to say, followed on its own from the model to the recording, and judged once.

mod fate;
mod join;
mod loss;
#[cfg(test)]
mod tests;
mod waits;

use earwitness_model::call::{Signal, Span, Speaker, Stage, Tap, Timing, Utterance};
pub use fate::{Edge, Fate, Shortfall, Silence};
use join::Events;
use loss::LossJudge;
pub use loss::{Loss, LossPoint, candidates};
pub use waits::LONGEST_COUGH_MS;

use super::conversation::Transcripts;
use super::deliveries::Delivery;
use super::pace::Pace;
use super::waits::Wait;
use super::{Conversation, Joined, Turn};

/// Synthesis that peaks below this cannot be heard on a phone line.
const INAUDIBLE_DBFS: f32 = -55.0;
/// Synthesis fell short when it returned under this share of what the words need, and that much is missing. No voice
/// varies its pace so much, and less than that is a word or two.
const SHORT_SYNTHESIS: (i64, i64) = (45, 1200);
/// The same when the log has an error for the reply, so that less proves it.
const SHORT_AFTER_ERROR: (i64, i64) = (75, 500);
/// The same of what was sent against what synthesis returned. Trimming its padding takes off less.
const SHORT_OF_SYNTHESIS: (i64, i64) = (85, 1200);
/// A reply that ends this near to the end of the call may have been cut by it.
const NEAR_END_MS: i64 = 500;

#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// The log's `reply_id`, else `reply-3`.
    pub id: String,
    /// All that it was to say. The conversation has what was said of that.
    pub text: Option<String>,
    /// From its first piece of text to its last.
    pub generated: Option<Span>,
    /// The length of what synthesis returned, when that is logged.
    pub synthesised_ms: Option<i64>,
    pub parts: Vec<Part>,
    /// Where its audio is, or for a reply that has none, where it should be.
    pub span: Span,
    pub steps: Steps,
    /// The caller cut it short, or spoke before it could begin.
    pub interrupted: bool,
    /// The evidence shows that none of it was played, whoever is why.
    pub is_unplayed: bool,
    /// Set when none of it reached the recording, and the caller is not why.
    pub loss: Option<Loss>,
    pub short_audio: Option<ShortAudio>,
    /// In a log that does not tell of audio, the most of the agent's speech on the recording that can be this reply.
    pub most_unlogged_ms: Option<i64>,
    /// From the caller's last word to its first sound. `None` unless it answers the caller.
    pub wait: Option<Wait>,
}

/// One of a reply's deliveries, and what became of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub delivery: usize,
    pub fate: Fate,
}

/// Far less audio went out than a reply needed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShortAudio {
    pub sent_ms: i64,
    /// What synthesis returned if the rest was lost after that, or else what its words would take.
    pub needed_ms: i64,
    pub stage: Stage,
    /// What the log gave as the error.
    pub error: Option<String>,
}

/// How far a reply got. Each step is `None` when the evidence cannot say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Steps {
    pub generated: Option<bool>,
    /// Synthesis returned audio that can be heard.
    pub synthesised: Option<bool>,
    pub sent: Option<bool>,
    pub recorded: Option<bool>,
    pub at_carrier: Option<bool>,
}

impl Reply {
    pub fn deliveries(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.parts.iter().map(|part| part.delivery)
    }

    /// Whether some of it is missing from the recording, and nothing excuses that.
    pub fn is_lost(&self) -> bool {
        self.loss.is_some() || self.parts.iter().any(|part| part.fate == Fate::Silent(Silence::Lost))
    }
}

/// The replies that the log tells of, in order.
pub struct Replies {
    pub all: Vec<Reply>,
    pub pace: Pace,
}

impl Replies {
    pub fn judged(joined: Joined, transcripts: &Transcripts) -> Self {
        let logged = join::join(joined.call, joined.deliveries);
        let judge = LossJudge::new(joined, transcripts, &logged);
        let mut all: Vec<Reply> = logged.iter().map(|events| reply(events, &judge, joined, transcripts)).collect();
        let pace = Pace::of(all.iter().filter_map(|reply| length_when_whole(reply, joined)));
        for (reply, events) in all.iter_mut().zip(&logged) {
            let error = judge.error_of(events, reply.generated.unwrap_or(reply.span).start);
            excuse_held_start(reply, pace, joined);
            reply.short_audio = short_audio(reply, error, pace, joined);
        }
        Self { all, pace }
    }

    /// Names and times them. With no log of when the agent spoke, each of its turns is a reply.
    pub fn with_waits(self, joined: Joined, conversation: &Conversation) -> Vec<Reply> {
        let mut replies = self.all;
        if joined.deliveries.is_empty() {
            replies.retain(|reply| reply.loss.is_some());
            let is_played = |turn: &&Turn| turn.is_by(Speaker::Agent) && !turn.is_unplayed();
            replies.extend(conversation.turns.iter().filter(is_played).map(|turn| of_turn(turn, joined)));
            replies.sort_by_key(|reply| reply.span.start);
        }
        for (reply, number) in replies.iter_mut().zip(1..) {
            if reply.id.is_empty() {
                reply.id = format!("reply-{number}");
            }
            reply.steps.at_carrier = match joined.carrier {
                Some(carrier) if reply.steps.recorded == Some(true) => carrier.holds_agent(reply.span),
                _ => reply.steps.recorded.filter(|_| joined.is_tapped_at(Tap::Carrier)),
            };
        }
        waits::add(&mut replies, joined, conversation);
        replies
    }
}

fn reply(events: &Events, judge: &LossJudge, joined: Joined, transcripts: &Transcripts) -> Reply {
    let own = || events.deliveries.iter().map(|&index| &joined.deliveries[index]);
    let part = |&delivery: &usize| Part { delivery, fate: fate::of(joined, transcripts, delivery) };
    let parts: Vec<Part> = events.deliveries.iter().map(part).collect();
    let steps = Steps {
        generated: events.generated.map(|_| true),
        synthesised: synthesised(events, joined),
        sent: joined.logs_sending().then_some(!parts.is_empty()),
        ..Steps::default()
    };
    let outcome = judge.outcome(events, &parts, steps);
    let audio = own().map(Delivery::window).reduce(|first, later| Span::new(first.start, later.end));
    let span = audio.unwrap_or(outcome.expected);
    Reply {
        id: events.id.clone().unwrap_or_default(),
        text: events.text.clone().or_else(|| transcripts.agents_words(&events.deliveries, span)),
        generated: events.generated,
        synthesised_ms: events.syntheses.iter().map(|it| it.duration_ms).reduce(|a, b| Some(a? + b?)).flatten(),
        parts,
        span,
        steps: Steps { sent: outcome.sent, recorded: outcome.recorded, ..steps },
        interrupted: outcome.cancelled || own().any(|delivery| delivery.stopped.is_some()),
        is_unplayed: outcome.is_unplayed,
        loss: outcome.loss,
        most_unlogged_ms: events.generated.and_then(|text| judge.most_unlogged_ms(text)),
        ..Reply::default()
    }
}

/// In a log that tells of synthesis, a reply with none got no audio, unless its audio went out all the same.
fn synthesised(events: &Events, joined: Joined) -> Option<bool> {
    if events.syntheses.is_empty() {
        let should_have_been = !joined.call.syntheses.is_empty() && events.deliveries.is_empty();
        return should_have_been.then_some(false);
    }
    Some(
        events
            .syntheses
            .iter()
            .any(|it| it.duration_ms != Some(0) && it.peak_dbfs.is_none_or(|db| db > INAUDIBLE_DBFS)),
    )
}

/// The text of a reply that nothing stopped, and the logged length of its audio.
fn length_when_whole<'a>(reply: &'a Reply, joined: Joined) -> Option<(&'a str, i64)> {
    let deliveries = reply.deliveries().map(|index| &joined.deliveries[index]);
    let sent_ms: Option<i64> = deliveries.map(|delivery| delivery.end_known.then_some(delivery.span.len_ms())).sum();
    let length_ms = reply.synthesised_ms.or(sent_ms).filter(|_| !reply.interrupted && !reply.is_unplayed);
    reply.text.as_deref().zip(length_ms.filter(|&ms| ms > 0))
}

/// A platform that logs when a reply began and ended counts any time for which it held the audio back. Its start was
/// not lost if its words fit what was recorded better than what was logged.
fn excuse_held_start(reply: &mut Reply, pace: Pace, joined: Joined) {
    let ([part], Some(text)) = (&mut reply.parts[..], &reply.text) else { return };
    let Fate::Shortened(Shortfall { edge: Edge::Start, sent, recorded }) = part.fate else { return };
    let is_its_loose_line = |line: &Utterance| line.slack_ms > 0 && line.timing == Timing::Spoken(sent);
    let fits_recorded = pace.likely_ms(text) < sent.len_ms().midpoint(recorded.len_ms());
    if fits_recorded && joined.call.utterances.iter().any(is_its_loose_line) {
        part.fate = Fate::Recorded;
    }
}

fn short_audio(reply: &Reply, error: Option<&Signal>, pace: Pace, joined: Joined) -> Option<ShortAudio> {
    let deliveries = || reply.deliveries().map(|index| &joined.deliveries[index]);
    let caller_cut_in = joined.audio_by_speaker().is_some_and(|audio| audio.caller().turns.covered_ms(reply.span) > 0);
    let was_stopped = reply.interrupted || caller_cut_in || joined.end - reply.span.end < NEAR_END_MS;
    if was_stopped || reply.parts.is_empty() || reply.loss.is_some() {
        return None;
    }
    // If more was played than is logged, it is the log that lacks a piece.
    let sounded_ms = joined.audio_by_speaker().map_or(0, |audio| audio.agent().turns.covered_ms(reply.span));
    let sent_ms = deliveries().map(|delivery| delivery.span.len_ms()).sum::<i64>().max(sounded_ms);
    let is_counted = deliveries().all(|delivery| delivery.is_pushed() && delivery.end_known);
    let (needed_ms, stage, (percent, least_missing_ms)) = match (reply.synthesised_ms, error) {
        (Some(returned_ms), _) if is_counted && returned_ms - sent_ms >= SHORT_OF_SYNTHESIS.1 => {
            (returned_ms, Stage::Pipeline, SHORT_OF_SYNTHESIS)
        }
        (None, Some(_)) if !is_counted => return None,
        (_, Some(_)) => (pace.least_ms(reply.text.as_deref()?), Stage::Tts, SHORT_AFTER_ERROR),
        (Some(_), None) => (pace.least_ms(reply.text.as_deref()?), Stage::Tts, SHORT_SYNTHESIS),
        (None, None) => return None,
    };
    let sent_ms = if stage == Stage::Tts { sent_ms.max(reply.synthesised_ms.unwrap_or(0)) } else { sent_ms };
    (sent_ms * 100 < needed_ms * percent && needed_ms - sent_ms >= least_missing_ms).then(|| ShortAudio {
        sent_ms,
        needed_ms,
        stage: error.and_then(|error| error.stage).unwrap_or(stage),
        error: error.map(|error| error.reason().to_owned()),
    })
}

fn of_turn(turn: &Turn, joined: Joined) -> Reply {
    let is_measured = joined.audio_by_speaker().is_some_and(|audio| audio.agent().speech.covered_ms(turn.span) > 0);
    Reply {
        text: turn.words().map(str::to_owned),
        span: turn.span,
        steps: Steps { recorded: is_measured.then_some(true), ..Steps::default() },
        ..Reply::default()
    }
}
