//! Turns placed lines into the call's utterances, and says how their times were found.

use earwitness_model::call::{CallMs, LooseLine, LooseTranscript, RecMs, Span, Speaker, Timing, ToolCall, Utterance};
use earwitness_model::source::Segment;
use earwitness_model::text::{count, duration};

use super::Placing;
use super::fit::usual_length_ms;
use super::stamps::{Edge, Reading};

/// How far a line may be from where it was laid, when neither a channel nor a stamp shows whose the speech is.
const UNATTRIBUTED_SLACK_MS: i64 = 3000;
/// Stamps that are no further off than this are on the recording's clock.
const SAME_CLOCK_MS: i64 = 700;

impl Placing {
    pub fn utterances(&self, transcript: &LooseTranscript) -> Vec<Utterance> {
        let mut previous: Span = Span::default();
        let mut utterances = Vec::new();
        for (line, &found) in transcript.lines.iter().zip(&self.spans) {
            let Some(speaker) = line.speaker else { continue };
            let span = self.written_range(line, speaker).or(found);
            let by_stamp = line.stamp_ms.filter(|_| transcript.counts_from_start).map(CallMs);
            let in_order = by_stamp.filter(|&at| at > previous.start).unwrap_or(previous.end);
            let timing = span.map_or(Timing::Ordered(in_order), Timing::Placed);
            previous = timing.span();
            let slack_ms = if self.is_attributed { 0 } else { UNATTRIBUTED_SLACK_MS };
            utterances.push(Utterance { slack_ms, ..Utterance::live(speaker, &line.text, timing) });
        }
        utterances
    }

    /// A recogniser's range, once it is known to be on the recording's clock, is finer than measured pieces.
    fn written_range(&self, line: &LooseLine, speaker: Speaker) -> Option<Span> {
        let reading = self.readings[speaker as usize]?;
        let is_same_clock = reading.edge == Edge::Start && reading.offset_ms.abs() <= SAME_CLOCK_MS;
        is_same_clock.then_some(Span::new(CallMs(line.stamp_ms?.max(0)), CallMs(line.end_ms?)))
    }

    /// What the stamps turned out to mean, as sentences for the user.
    pub fn explanation(&self, transcript: &LooseTranscript) -> String {
        let describe = |reading| describe(reading, transcript.counts_from_start);
        let stamps = match self.readings.map(|reading| reading.map(describe)) {
            [Some(agent), Some(caller)] if agent == caller => format!("Its stamps mark {agent}"),
            [Some(agent), Some(caller)] => format!("The agent's stamps mark {agent}, and the caller's {caller}"),
            [Some(agent), None] => format!("Only the agent's stamps fit, and they mark {agent}"),
            [None, Some(caller)] => format!("Only the caller's stamps fit, and they mark {caller}"),
            _ if transcript.lines.iter().any(|line| line.stamp_ms.is_some()) => {
                "Its stamps do not fit the recording".into()
            }
            _ => "It has no times".into(),
        };
        let missing = match self.spans.iter().filter(|span| span.is_none()).count() {
            0 => String::new(),
            lines => format!(" No speech was found for {}.", count(lines, "turn")),
        };
        format!("{stamps}; each turn's time is an estimate from the measured speech.{missing}")
    }
}

fn describe(reading: Reading, counts_from_start: bool) -> String {
    let edge = if reading.edge == Edge::Start { "starts" } else { "ends" };
    let whole_seconds_ms = (reading.offset_ms.abs() + 500) / 1000 * 1000;
    if !counts_from_start || reading.offset_ms.abs() <= SAME_CLOCK_MS {
        return edge.to_owned();
    }
    format!("{edge}, about {} {}", duration(whole_seconds_ms), if reading.offset_ms < 0 { "late" } else { "early" })
}

/// With no recording, a stamp can only put its line in order.
pub fn in_written_order(transcript: &LooseTranscript) -> Vec<Utterance> {
    let (mut earliest, mut next_free) = (CallMs(0), CallMs(0));
    let mut utterances = Vec::new();
    let mut steps = transcript.lines_before_tool_steps.iter().peekable();
    for (index, line) in transcript.lines.iter().enumerate() {
        // Each step of a tool takes a millisecond between the lines.
        let room_ms = std::iter::from_fn(|| steps.next_if(|&&lines_before| lines_before <= index)).count() as i64;
        let at = line.stamp_ms.map_or(next_free, CallMs).max(earliest + room_ms);
        (earliest, next_free) = (at + 1, at + usual_length_ms(&line.text));
        utterances.extend(line.speaker.map(|speaker| Utterance::live(speaker, &line.text, Timing::Ordered(at))));
    }
    utterances
}

/// Puts each call of a tool and each result just before the line that is written after it. `lines` are the transcript's.
pub fn place_tool_calls(tool_calls: &mut [ToolCall], transcript: &LooseTranscript, lines: &[Utterance]) {
    let mut times: Vec<CallMs> = Vec::new();
    for steps in transcript.lines_before_tool_steps.chunk_by(|a, b| a == b) {
        let before = steps[0].checked_sub(1).and_then(|at| lines.get(at)).map(|line| line.timing.span());
        let next_start = lines.get(steps[0]).map(|line| line.timing.span().start - steps.len() as i64);
        let first = next_start.or(before.map(|span| span.end + 1)).unwrap_or_default();
        let first = first.max(times.last().map_or(CallMs(0), |&last| last + 1));
        times.extend((0..steps.len()).map(|nth| first + nth as i64));
    }
    let time_of = |step: CallMs| times.get(step.0 as usize).copied().unwrap_or(step);
    for tool in tool_calls.iter_mut().filter(|tool| tool.is_untimed) {
        (tool.started, tool.ended) = (time_of(tool.started), tool.ended.map(time_of));
    }
}

/// Lines with no speaker come from a recogniser, so their stamps are starts on the recording's own clock.
pub fn recognised_segments(transcript: &LooseTranscript) -> Vec<Segment> {
    let segment = |(at, line): (usize, &LooseLine)| {
        let start_ms = line.stamp_ms?.max(0);
        let next_ms = transcript.lines.get(at + 1).and_then(|next| next.stamp_ms).filter(|&next_ms| next_ms > start_ms);
        let unhurried_end_ms = start_ms + usual_length_ms(&line.text) * 3 / 2;
        let end_ms = line.end_ms.unwrap_or(unhurried_end_ms.min(next_ms.unwrap_or(i64::MAX)));
        Some(Segment::new(Span::new(RecMs(start_ms), RecMs(end_ms)), &line.text))
    };
    transcript.lines.iter().enumerate().filter_map(segment).collect()
}
