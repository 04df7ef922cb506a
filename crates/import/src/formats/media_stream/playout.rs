//! Places each chunk of audio as the carrier would play it: the agent's waits in a queue, which a `clear` empties.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use earwitness_model::call::{CallMs, Span};

use super::codec::{Codec, Format};
use super::marks::Marks;
use super::message::{Kind, Message, Stream, Track};
use crate::formats::shared::Json;

/// A chunk that is no later than this follows the one before it without a gap, as the carrier buffers a little.
const JITTER_MS: i64 = 60;
/// Audio that is sent in real time has next to nothing queued, so a `clear` this soon after its end still cut it.
const STILL_SENDING_MS: i64 = 100;
/// The carrier returns a mark within this of the moment that it is due.
const MARK_DELAY_MS: i64 = 700;
/// A track with no payload as long as this has been shortened by its logger.
const SHORTEST_FRAME_BYTES: usize = 80;

#[derive(Debug)]
pub struct Chunk {
    /// When it plays if nothing clears it. Empty if its length is unknown.
    pub span: Span,
    /// Its place on the recording, which the span rounds.
    pub first_sample: i64,
    /// All that was sent, or nothing if the log has no usable payload.
    pub samples: Vec<i16>,
    pub cleared_at: Option<CallMs>,
    /// It was sent, and the carrier did not play it.
    pub is_refused: bool,
}

#[derive(Debug)]
pub struct Playout {
    /// The format, or the name of an encoding that is not read.
    pub format: Result<Format, String>,
    pub caller: Vec<Chunk>,
    pub sent: Vec<Chunk>,
    pub played: Vec<Chunk>,
    /// Each `clear` that came while the agent was speaking.
    pub cut_at: Vec<CallMs>,
    pub ignored_clears: Vec<CallMs>,
    /// Each time that the carrier had returned every mark.
    pub finished_at: Vec<CallMs>,
    pub notices: Vec<String>,
}

impl Playout {
    pub fn of(stream: &Stream) -> Self {
        let mut playout = Self {
            format: Format::declared(stream.start()),
            caller: Vec::new(),
            sent: Vec::new(),
            played: Vec::new(),
            cut_at: Vec::new(),
            ignored_clears: Vec::new(),
            finished_at: Vec::new(),
            notices: Vec::new(),
        };
        playout.caller = playout.place_by_stamps(stream, Track::Caller);
        playout.played = playout.place_by_stamps(stream, Track::Played);
        playout.queue_sent_audio(stream);
        playout
    }

    /// The agent's channel: the carrier's own copy where the stream has one.
    pub fn agent(&self) -> &[Chunk] {
        if self.played.is_empty() { &self.sent } else { &self.played }
    }

    /// Why the two channels cannot be rebuilt, if they cannot. One channel alone would pass for a silent party.
    pub fn missing_audio(&self) -> Option<String> {
        let has_audio = |chunks: &[Chunk]| chunks.iter().any(|chunk| !chunk.samples.is_empty());
        let cause = match (&self.format, has_audio(&self.caller), has_audio(self.agent())) {
            (Err(encoding), ..) => return Some(format!("its encoding is {encoding}, and not mu-law, A-law or L16")),
            (_, false, false) => "the log has no whole payloads",
            (_, true, false) => "the log has none of the agent's audio in a form that is read",
            (_, false, true) => "the log has none of the caller's audio",
            (_, true, true) => return None,
        };
        Some(cause.to_owned())
    }

    /// The messages of a track, each with its samples.
    fn decode<'a>(&mut self, stream: &'a Stream, wanted: Track) -> Vec<(&'a Message<'a>, Vec<i16>)> {
        let is_wanted = |message: &&Message| matches!(message.kind, Kind::Media { track, .. } if track == wanted);
        let messages: Vec<_> = stream.messages.iter().filter(is_wanted).collect();
        let payload = |message: &&Message| STANDARD.decode(message.body.text("media.payload")?).ok();
        let payloads: Vec<_> = messages.iter().map(|message| payload(message).unwrap_or_default()).collect();
        let rate_hz = self.format.as_ref().map_or(0, |format| format.rate_hz);
        let sent_as =
            self.format_of(stream, wanted, &messages, &payloads.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let samples =
            payloads.iter().map(|payload| sent_as.map(|it| it.decode_at(rate_hz, payload)).unwrap_or_default());
        messages.into_iter().zip(samples).collect()
    }

    /// Telnyx does not log the codec of the audio that is sent to it, and L16 is sent in either byte order.
    fn format_of(
        &mut self,
        stream: &Stream,
        track: Track,
        messages: &[&Message],
        payloads: &[&[u8]],
    ) -> Option<Format> {
        let declared = *self.format.as_ref().ok()?;
        let is_mp3 = |payload: &&[u8]| matches!(payload, [b'I', b'D', b'3', ..] | [0xff, 0xf2 | 0xf3 | 0xfb, ..]);
        if are_shortened(payloads) || payloads.iter().all(is_mp3) {
            return None;
        }
        if declared.codec.is_l16() {
            return Some(Format { codec: declared.codec.or_better(&Codec::L16, payloads), ..declared });
        }
        let is_sent_to_telnyx = track == Track::Sent && stream.start().has("call_control_id");
        let codec = if is_sent_to_telnyx { declared.codec.or_better(&Codec::ALL, payloads) } else { declared.codec };
        if codec != declared.codec {
            let sent_as = if codec.is_l16() { "L16" } else { "the other G.711 law" };
            self.notices.push(format!(
                "The agent's audio is in {sent_as}, unlike the caller's, and was decoded so. \
                 If stream_bidirectional_codec does not say the same, the caller heard noise."
            ));
        }
        Some(Format { codec, rate_hz: if codec.is_l16() { l16_rate_hz(messages, payloads) } else { declared.rate_hz } })
    }

    /// A chunk that is due at `due`, and can start no sooner than the sample `free_from`.
    fn place(&self, samples: Vec<i16>, due: CallMs, free_from: i64) -> Chunk {
        let Some(format) = self.format.as_ref().ok().filter(|_| !samples.is_empty()) else {
            return Chunk {
                span: Span::new(due, due),
                first_sample: free_from,
                samples,
                cleared_at: None,
                is_refused: false,
            };
        };
        let is_late = due.0 - format.ms_of(free_from) > JITTER_MS;
        let first_sample = if is_late { format.samples_in(due.0) } else { free_from };
        let [start, end] = [first_sample, first_sample + samples.len() as i64].map(|at| CallMs(format.ms_of(at)));
        Chunk { span: Span::new(start, end), first_sample, samples, cleared_at: None, is_refused: false }
    }

    /// The carrier's frames have their own times, and may arrive out of order or twice.
    fn place_by_stamps(&mut self, stream: &Stream, track: Track) -> Vec<Chunk> {
        let stamp = |message: &Message| if let Kind::Media { stamp, .. } = message.kind { stamp } else { None };
        let mut frames = self.decode(stream, track);
        frames.sort_by_key(|(message, _)| stamp(message).unwrap_or(message.at));
        frames.dedup_by(|(later, _), (earlier, _)| stamp(later).is_some() && later.body == earlier.body);
        let mut chunks: Vec<Chunk> = Vec::new();
        for (message, samples) in frames {
            let free_from = chunks.last().map_or(0, Chunk::end_sample);
            chunks.push(self.place(samples, stamp(message).unwrap_or(message.at), free_from));
        }
        chunks
    }

    fn queue_sent_audio(&mut self, stream: &Stream) {
        let mut payloads = self.decode(stream, Track::Sent).into_iter().map(|(_, samples)| samples);
        let marks = Marks::of(stream);
        // The queue is the chunks from `queue_start` on, and ends at the sample `free_from`.
        let (mut queue_start, mut free_from) = (0, 0);
        let mut last_mark_returned = None;
        for (place, message) in stream.messages.iter().enumerate() {
            match message.kind {
                Kind::Media { track: Track::Sent, .. } => {
                    let mut chunk = self.place(payloads.next().unwrap_or_default(), message.at, free_from);
                    chunk.is_refused = message.refused_because.is_some();
                    free_from = chunk.end_sample();
                    self.sent.push(chunk);
                }
                Kind::Mark { .. } => last_mark_returned = marks.returned.get(&place).copied().or(last_mark_returned),
                Kind::Clear
                    if message.refused_because.is_none() && self.clear(queue_start, message.at, last_mark_returned) =>
                {
                    queue_start = self.sent.len();
                    free_from = self.format.as_ref().map_or(0, |format| format.samples_in(message.at.0));
                }
                _ => {}
            }
        }
        self.finished_at = marks.all_returned_at;
    }

    /// Drops what is queued, and says whether it did. A carrier that obeys a `clear` returns its marks at once.
    /// One that returns the last just as the queue would have run out has played on.
    fn clear(&mut self, queue_start: usize, at: CallMs, last_mark_returned: Option<CallMs>) -> bool {
        let queue = &mut self.sent[queue_start..];
        let Some(last) = queue.last() else { return false };
        let runs_out = last.span.end;
        let awaits_mark = last.samples.is_empty() && last_mark_returned.is_some_and(|returned| returned >= at);
        if at - runs_out < STILL_SENDING_MS || awaits_mark {
            self.cut_at.push(at);
        }
        let played_on = |returned: CallMs| returned - at > MARK_DELAY_MS && (returned - runs_out).abs() < MARK_DELAY_MS;
        if last_mark_returned.is_some_and(played_on) {
            self.ignored_clears.push(at);
            return false;
        }
        queue.iter_mut().filter(|chunk| chunk.span.end > at).for_each(|chunk| chunk.cleared_at = Some(at));
        true
    }
}

/// Loggers cut long strings to a round number of characters, which is seldom a whole number of frames.
fn are_shortened(payloads: &[&[u8]]) -> bool {
    /// Beyond this many characters a logger would save little.
    const LONGEST_CUT: usize = 1024;
    let bytes = payloads.first().map_or(0, |first| first.len());
    let characters = bytes * 4 / 3;
    let is_round = characters <= LONGEST_CUT && (characters.is_multiple_of(100) || characters.is_power_of_two());
    let are_cut =
        is_round && !bytes.is_multiple_of(SHORTEST_FRAME_BYTES) && payloads.iter().all(|it| it.len() == bytes);
    are_cut || payloads.iter().all(|payload| payload.len() < SHORTEST_FRAME_BYTES)
}

/// Telnyx takes L16 at 16 kHz, unless it is set otherwise. Audio that is paced at 16 bytes a millisecond is at 8 kHz.
fn l16_rate_hz(messages: &[&Message], payloads: &[&[u8]]) -> u32 {
    let gaps_ms = messages.array_windows().map(|[earlier, later]| later.at - earlier.at);
    let is_narrow = |(gap_ms, payload): &(i64, &&[u8])| (13 * gap_ms..=20 * gap_ms).contains(&(payload.len() as i64));
    if 2 * gaps_ms.zip(payloads).filter(is_narrow).count() > payloads.len() { 8000 } else { 16_000 }
}

impl Chunk {
    fn end_sample(&self) -> i64 {
        self.first_sample + self.samples.len() as i64
    }
}
