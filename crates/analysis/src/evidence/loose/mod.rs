//! Works out from the recording when the lines of a home-made transcript were spoken.
//!
//! Each line is laid on measured speech of about its length, in order. Stamps help once it is known whether they mark
//! starts or ends and where their zero is, so each meaning is tried. The result says where to listen for a line. It
//! never shows that audio is missing, because it was found from that audio.

mod costs;
mod fit;
mod misfit;
mod pricing;
mod search;
mod stamps;
#[cfg(test)]
mod tests;
mod track;
mod utterances;

use earwitness_model::call::{LooseTranscript, Span, Spans, Speaker};
use fit::{Readings, TrackLine};
pub use misfit::Misfit;
use track::Track;
pub use utterances::{in_written_order, place_tool_calls, recognised_segments};

/// One way round is clearly the better when it is cheaper by this much.
const CLEAR_MARGIN: f32 = 3.0;

/// Where a transcript's lines were found.
#[derive(Debug)]
pub struct Placing {
    /// By line; `None` for one that was not found.
    spans: Vec<Option<Span>>,
    readings: Readings,
    cost: f32,
    /// Whether the speaker of each span is known from the channel, or else from stamps that fit.
    is_attributed: bool,
}

impl Placing {
    /// `speech` is the agent's channel and the caller's.
    pub fn on_channels(transcript: &LooseTranscript, speech: [&Spans; 2]) -> Self {
        let mut placing = Self::empty(transcript);
        for speaker in Speaker::BOTH {
            let track = Track::new(speech[speaker as usize], Some(speech[speaker.other() as usize]));
            placing.add(transcript, &[speaker], &track);
        }
        placing.cost += costs::WRONG_ORDER * placing.lines_out_of_order() as f32;
        Self { is_attributed: true, ..placing }
    }

    /// `speakers` are those whom the one channel holds.
    pub fn on_one_channel(transcript: &LooseTranscript, speech: &Spans, speakers: &[Speaker]) -> Self {
        let mut placing = Self::empty(transcript);
        placing.add(transcript, speakers, &Track::new(speech, None));
        Self { is_attributed: placing.readings.iter().all(Option::is_some), ..placing }
    }

    /// On a mix, in which `voices` are the speech that plainly sounds like the agent, and like the caller.
    pub fn on_voices(transcript: &LooseTranscript, speech: &Spans, voices: [&Spans; 2]) -> Self {
        let mut placing = Self::empty(transcript);
        placing.add(transcript, &Speaker::BOTH, &Track::of_voices(speech, voices));
        Self { is_attributed: true, ..placing }
    }

    pub fn or_cheaper(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }

    pub fn spans_of<'a>(
        &'a self,
        transcript: &'a LooseTranscript,
        speaker: Speaker,
    ) -> impl Iterator<Item = Span> + 'a {
        let own = transcript.lines.iter().zip(&self.spans).filter(move |(line, _)| line.speaker == Some(speaker));
        own.filter_map(|(_, span)| *span)
    }

    pub fn is_clearly_better_than(&self, other: &Self) -> bool {
        self.cost + CLEAR_MARGIN < other.cost
    }

    /// For the same transcript after [`LooseTranscript::swap_speakers`].
    pub fn with_speakers_swapped(mut self) -> Self {
        self.readings.reverse();
        self
    }

    fn empty(transcript: &LooseTranscript) -> Self {
        Self { spans: vec![None; transcript.lines.len()], readings: [None; 2], cost: 0.0, is_attributed: false }
    }

    fn add(&mut self, transcript: &LooseTranscript, speakers: &[Speaker], track: &Track) {
        let track_line = |at: usize| {
            let line = &transcript.lines[at];
            let speaker = line.speaker.filter(|speaker| speakers.contains(speaker))?;
            let follows_other = at > 0 && transcript.lines[at - 1].speaker != line.speaker;
            Some((at, TrackLine { line, speaker, follows_other }))
        };
        let (indexes, lines): (Vec<usize>, Vec<TrackLine>) = (0..transcript.lines.len()).filter_map(track_line).unzip();
        let fit = fit::fit(&lines, track, transcript.counts_from_start);
        for (at, span) in indexes.into_iter().zip(fit.layout.spans) {
            self.spans[at] = span;
        }
        for &speaker in speakers {
            self.readings[speaker as usize] = fit.readings[speaker as usize];
        }
        self.cost += fit.layout.cost;
    }

    /// How many lines end before the line that is written above them begins.
    fn lines_out_of_order(&self) -> usize {
        let found: Vec<Span> = self.spans.iter().flatten().copied().collect();
        found.windows(2).filter(|pair| pair[1].end < pair[0].start).count()
    }
}
