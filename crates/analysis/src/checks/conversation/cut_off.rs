//! A reply of which a part is missing.

use earwitness_model::call::{Channel, Party, Span};
use earwitness_model::text::duration;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, needs};
use crate::evidence::deliveries::{Delivery, LONGEST_TRAVEL_MS, Origin};
use crate::evidence::{Audio, Evidence};

pub const CHECK: Check = Check {
    code: Code::ReplyCutOff,
    title: "A reply was cut off",
    severity: Severity::Warning,
    owner: "playback/call control",
    stages: &[Stage::Tts, Stage::Pipeline, Stage::Transport, Stage::Carrier],
    meaning: "Far less was heard than was pushed, or its first or last 700 ms are missing, with no barge-in. Hanging up on its own goodbye is one case.",
    evidence: "The length of the pushed audio or timed turn against the agent speech on the recording.",
    false_alarms: "A clip that begins or ends with long silent padding.",
    fix: "Wait for playback to finish before ending the turn or the call, and for the line to open before starting.",
    run,
};

/// Less than this missing is a clip's padding.
const LEAST_LOST_MS: i64 = 700;
/// A transcript's times are looser than a push's, so less than this missing is no proof on its own.
const LEAST_LOST_OF_LINE_MS: i64 = 1500;
/// Logged lines this close together are one reply, if the voice stops at least that long before the first one ends.
const SAME_REPLY_MS: i64 = 1100;
const MID_LINE_MS: i64 = 250;
/// The caller stopped the agent if they spoke from this long before it stopped to that long after.
const CUT_IN_MS: (i64, i64) = (1000, 200);
/// Agent sound this soon after is the same reply going on.
const GOES_ON_MS: i64 = 300;
/// The window has up to this much of the voice, and that much of the silence after it.
const WINDOW_MS: (i64, i64) = (3000, 1000);

/// A reply whose length is logged, and which is at least partly on the recording.
#[derive(Clone, Copy)]
struct Reply<'a> {
    delivery: &'a Delivery,
    sent: Span,
    recorded: Span,
}

enum Loss {
    Start,
    End,
    EndAtHangUp,
}

fn run(evidence: &Evidence) -> Outcome {
    let audio = needs::channels(evidence)?;
    needs::that(
        evidence.deliveries.iter().any(|delivery| delivery.start_known && delivery.end_known),
        "a log of how long the agent's audio was",
    )?;
    needs::lined_up(evidence, audio)?;
    let (mut hits, mut is_hang_up_unlogged) = (Vec::new(), false);
    for reply in (0..evidence.deliveries.len()).filter_map(|first| Reply::starting(&evidence.deliveries[first..])) {
        match reply.loss(evidence, audio) {
            Some(Loss::EndAtHangUp) if evidence.call.ended_by().is_none() => is_hang_up_unlogged = true,
            Some(loss) => hits.push(reply.hit(&loss, evidence)),
            None => {}
        }
    }
    needs::that(
        !hits.is_empty() || !is_hang_up_unlogged,
        "a log of who ended the call, which ends in the middle of a reply",
    )?;
    Ok(hits)
}

impl<'a> Reply<'a> {
    /// The reply that begins with the first of `deliveries`. A transcript may go on with it in further lines.
    fn starting(deliveries: &'a [Delivery]) -> Option<Self> {
        let is_whole = |delivery: &&Delivery| delivery.start_known && delivery.end_known && delivery.stopped.is_none();
        let delivery = deliveries.first().filter(is_whole)?;
        let mut reply = Self { delivery, sent: delivery.span, recorded: delivery.recorded? };
        if !reply.is_pushed() && reply.sent.end - reply.recorded.end >= MID_LINE_MS {
            for line in deliveries[1..].iter().take_while(|line| is_whole(line) && line.recorded.is_none()) {
                if line.span.start - reply.sent.end <= SAME_REPLY_MS {
                    reply.sent.end = line.span.end;
                }
            }
        }
        Some(reply)
    }

    fn is_pushed(self) -> bool {
        matches!(self.delivery.origin, Origin::Pushed { .. })
    }

    fn loss(self, evidence: &Evidence, audio: &Audio) -> Option<Loss> {
        if !evidence.is_recorded(Span::new(self.sent.start, self.recorded.end)) || audio.is_doubtful(self.sent) {
            return None;
        }
        if self.lacks(self.sent.end - self.recorded.end, evidence) {
            return self.lost_end(evidence, audio);
        }
        // What is recorded just before, or was queued, may be the missing start.
        let start = Span::new(self.sent.start, self.recorded.start);
        let was_held = self.delivery.over_caller || audio.agent().sound.covered_ms(start) > 0;
        let was_recorded = audio.recorded.covered_ms(start) == start.len_ms();
        (self.lacks(start.len_ms(), evidence) && was_recorded && !was_held).then_some(Loss::Start)
    }

    /// Whether enough is missing at an edge. A reply that is only early or late has its whole length.
    fn lacks(self, at_edge_ms: i64, evidence: &Evidence) -> bool {
        let lost_ms = at_edge_ms.min(self.sent.len_ms() - self.recorded.len_ms()) - self.delivery.slack_ms;
        let is_mostly_lost =
            self.recorded.len_ms() * 100 < self.sent.len_ms() * i64::from(evidence.limits.cut_off_percent);
        lost_ms >= if self.is_pushed() || is_mostly_lost { LEAST_LOST_MS } else { LEAST_LOST_OF_LINE_MS }
    }

    /// `None` when the caller or the recorder is the reason.
    fn lost_end(self, evidence: &Evidence, audio: &Audio) -> Option<Loss> {
        let stop = self.recorded.end;
        if evidence.end - stop <= LONGEST_TRAVEL_MS {
            return (evidence.call.ended_by() != Some(Party::Caller)).then_some(Loss::EndAtHangUp);
        }
        let caller_cut_in = audio.caller().turns.covered_ms(Span::new(stop - CUT_IN_MS.0, stop + CUT_IN_MS.1)) > 0;
        let goes_on = audio.agent().sound.covered_ms(Span::new(stop, stop + GOES_ON_MS)) > 0;
        let is_recorded = evidence.is_recorded(Span::new(stop, stop + LEAST_LOST_MS));
        (is_recorded && !caller_cut_in && !goes_on).then_some(Loss::End)
    }

    fn hit(self, loss: &Loss, evidence: &Evidence) -> Hit {
        let Span { start, end } = self.recorded;
        let around_stop = Span::new(start.max(end - WINDOW_MS.0), (end + WINDOW_MS.1).min(evidence.end.max(end)));
        let (span, what) = match loss {
            Loss::Start => (Span::new(self.sent.start, end.min(start + WINDOW_MS.0)), "its start is missing"),
            Loss::End => (around_stop, "then it stops, with no barge-in"),
            Loss::EndAtHangUp => (around_stop, "then the call was ended from the agent's side"),
        };
        let message = format!(
            "{} of the {} {} is on the recording; {what}.",
            duration(self.recorded.len_ms()),
            duration(self.sent.len_ms()),
            if self.is_pushed() { "pushed" } else { "logged as spoken" }
        );
        Hit::new(span, Channel::Agent, &[Basis::Log, Basis::Recording], message)
    }
}
