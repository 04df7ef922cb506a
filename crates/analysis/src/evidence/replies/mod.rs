//! Each thing that the agent set out to say, followed on its own from the model to the recording.

mod join;
mod loss;
#[cfg(test)]
mod tests;

use earwitness_model::call::{CallMs, Span, Spans, Speaker, Timing, TranscriptSource};
pub use loss::{Loss, LossPoint};

use super::deliveries::Delivery;
use super::latency::first_audible_after;
use super::waits::{Wait, WaitSplitter};
use super::{Audio, Evidence, lines};

/// Synthesis that peaks below this cannot be heard on a phone line.
const INAUDIBLE_DBFS: f32 = -55.0;
/// A latency sample belongs to the reply whose first sound is this near to its end.
const SAME_ONSET_MS: i64 = 500;
const LONGEST_COUGH_MS: i64 = 600;

#[derive(Clone, Debug)]
pub struct Reply {
    /// The log's `reply_id`, else `reply-3`.
    pub id: String,
    pub row: usize,
    pub text: Option<String>,
    /// From its first fragment of text to its last.
    pub generated: Option<Span>,
    /// The length of what synthesis returned, when that is logged.
    pub synthesised_ms: Option<i64>,
    pub deliveries: Vec<usize>,
    /// Where its audio is, or for a reply that has none, where it should be.
    pub span: Span,
    pub steps: Steps,
    /// The caller cut it short, or spoke before it could begin.
    pub interrupted: bool,
    /// Set when none of it reached the recording, and the caller is not why.
    pub loss: Option<Loss>,
    /// From the caller's last word to its first sound. `None` unless it answers the caller.
    pub wait: Option<Wait>,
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

/// The call's replies, in order.
pub fn follow(evidence: &Evidence) -> Vec<Reply> {
    let logged = join::join(&evidence.call, &evidence.deliveries);
    let judge = loss::LossJudge::new(evidence, &logged);
    let mut replies: Vec<Reply> = logged.iter().map(|events| logged_reply(events, &judge, evidence)).collect();
    if evidence.deliveries.is_empty() {
        replies.retain(|reply| reply.loss.is_some());
        replies.extend(from_turns(evidence));
        replies.sort_by_key(|reply| reply.span.start);
    }
    for (reply, number) in replies.iter_mut().zip(1..).filter(|(reply, _)| reply.id.is_empty()) {
        reply.id = format!("reply-{number}");
    }
    add_waits(&mut replies, evidence);
    add_carrier_step(&mut replies, evidence);
    replies
}

fn logged_reply(events: &join::Events, judge: &loss::LossJudge, evidence: &Evidence) -> Reply {
    let own = || events.deliveries.iter().map(|&index| &evidence.deliveries[index]);
    let steps = Steps {
        generated: events.generated.map(|_| true),
        synthesised: synthesised(events, evidence),
        sent: evidence.logs_sending().then_some(!events.deliveries.is_empty()),
        ..Steps::default()
    };
    let fate = judge.fate(events, steps);
    let audio = own().map(Delivery::window).reduce(|first, later| Span::new(first.start, later.end));
    let span = audio.unwrap_or(fate.expected);
    let row = events.deliveries.first().map(|&first| evidence.row_of_delivery(first));
    Reply {
        id: events.id.clone().unwrap_or_default(),
        row: row.unwrap_or_else(|| evidence.row_at(span.start)),
        text: events.text.clone().or_else(|| logged_words(&events.deliveries, span, evidence)),
        generated: events.generated,
        synthesised_ms: events.syntheses.iter().map(|it| it.duration_ms).reduce(|a, b| Some(a? + b?)).flatten(),
        deliveries: events.deliveries.clone(),
        span,
        steps: Steps { sent: fate.sent, recorded: fate.recorded, ..steps },
        interrupted: fate.cancelled || own().any(|delivery| delivery.stopped.is_some()),
        loss: fate.loss,
        wait: None,
    }
}

/// In a log that tells of synthesis, a reply with none got no audio, unless its audio went out all the same.
fn synthesised(events: &join::Events, evidence: &Evidence) -> Option<bool> {
    if events.syntheses.is_empty() {
        let should_have_been = !evidence.call.syntheses.is_empty() && events.deliveries.is_empty();
        return should_have_been.then_some(false);
    }
    Some(
        events
            .syntheses
            .iter()
            .any(|it| it.duration_ms != Some(0) && it.peak_dbfs.is_none_or(|db| db > INAUDIBLE_DBFS)),
    )
}

fn logged_words(deliveries: &[usize], span: Span, evidence: &Evidence) -> Option<String> {
    let carried =
        lines::touching(&evidence.lines, span).find(|line| line.delivery.is_some_and(|it| deliveries.contains(&it)));
    carried.map(|line| line.text.clone()).or_else(|| evidence.words_in(Speaker::Agent, span))
}

/// With no log of when the agent spoke, each of its turns is a reply.
fn from_turns(evidence: &Evidence) -> impl Iterator<Item = Reply> {
    let is_measured = |span| evidence.separate_audio().is_some_and(|audio| audio.agent().speech.covered_ms(span) > 0);
    evidence.turns.iter().filter(|turn| turn.speaker == Some(Speaker::Agent)).map(move |turn| Reply {
        id: String::new(),
        row: evidence.row_at(turn.span.start),
        text: turn.text.clone(),
        generated: None,
        synthesised_ms: None,
        deliveries: Vec::new(),
        span: turn.span,
        steps: Steps { recorded: is_measured(turn.span).then_some(true), ..Steps::default() },
        interrupted: false,
        loss: None,
        wait: None,
    })
}

fn add_waits(replies: &mut [Reply], evidence: &Evidence) {
    let splitter = WaitSplitter::new(evidence);
    let measured =
        evidence.separate_audio().map(|audio| first_audible_after(&callers_words(evidence, audio), audio).gaps);
    let mut answered_until = CallMs(i64::MIN);
    for reply in replies {
        let gap = match &measured {
            Some(gaps) => measured_gap(reply, gaps),
            None => logged_gap(reply, answered_until, evidence),
        };
        // Two replies that share their audio have one wait between them.
        reply.wait = gap.filter(|gap| gap.start >= answered_until).map(|gap| splitter.split(gap));
        if reply.loss.is_none() && (reply.wait.is_some() || !reply.deliveries.is_empty()) {
            answered_until = answered_until.max(reply.span.start);
        }
    }
}

/// The caller's turns, less any short sound that a timed transcript has no word for: a wait goes on through a cough.
fn callers_words(evidence: &Evidence, audio: &Audio) -> Spans {
    let lines = evidence.lines.iter().filter(|line| line.speaker == Speaker::Caller && line.timed);
    let transcribed = Spans::joined(lines.map(|line| line.span.padded(SAME_ONSET_MS, SAME_ONSET_MS)), 0);
    let is_words =
        |turn: &Span| transcribed.is_empty() || turn.len_ms() > LONGEST_COUGH_MS || transcribed.covered_ms(*turn) > 0;
    Spans::joined(audio.caller().turns.iter().copied().filter(is_words), 0)
}

fn measured_gap(reply: &Reply, gaps: &[Span]) -> Option<Span> {
    let from_its_start = &gaps[gaps.partition_point(|gap| gap.end < reply.span.start - SAME_ONSET_MS)..];
    let ends_in_it = |gap: &Span| gap.end < reply.span.end && gap.start <= reply.span.start + SAME_ONSET_MS;
    from_its_start.first().copied().filter(ends_in_it).filter(|_| reply.steps.recorded == Some(true))
}

/// With nothing to measure, the log's own times serve: the caller's last word, or else the first stage to begin.
fn logged_gap(reply: &Reply, after: CallMs, evidence: &Evidence) -> Option<Span> {
    let delivery = reply.deliveries.first().map(|&first| &evidence.deliveries[first]).filter(|it| it.start_known)?;
    let (call, start) = (&evidence.call, delivery.span.start);
    let live = &call.utterances[..call.utterances.partition_point(|line| line.source == TranscriptSource::Live)];
    let earlier = &live[..live.partition_point(|line| line.timing.span().start < start)];
    let last = earlier.last().filter(|line| line.speaker == Speaker::Caller && line.timing.span().start >= after)?;
    let timings =
        &call.stage_timings[call.stage_timings.partition_point(|it| it.span.end <= last.timing.span().start)..];
    let first_stage =
        || timings.iter().take_while(|it| it.span.end <= start + delivery.slack_ms).map(|it| it.span.start).min();
    let from = match last.timing {
        Timing::Spoken(Span { end, .. }) | Timing::Ends(end) if last.slack_ms < SAME_ONSET_MS => Some(end),
        _ => first_stage(),
    };
    from.filter(|&from| from <= start).map(|from| Span::new(from, start))
}

fn add_carrier_step(replies: &mut [Reply], evidence: &Evidence) {
    for reply in replies {
        reply.steps.at_carrier = match &evidence.carrier {
            Some(carrier) if reply.steps.recorded == Some(true) => carrier.holds_agent(reply.span),
            _ => reply.steps.recorded.filter(|_| evidence.is_tapped_at_carrier()),
        };
    }
}
