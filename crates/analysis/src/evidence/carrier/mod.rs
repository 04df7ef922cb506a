//! A second recording of the call, from the carrier, set beside the server's.

mod likeness;
mod losses;
mod offset;

use std::sync::Arc;

use earwitness_audio::speech::Measured;
use earwitness_model::call::{CallMs, Side, Span, Spans, Speaker, Tap};
use earwitness_model::config::Thresholds;
use earwitness_model::numbers::median;
use earwitness_model::source::Media;
pub use losses::{CarrierLoss, LEAST_LOST_MS};

use super::Audio;
use super::align::Anchor;
use super::audio::Placement;

/// One onset is looked for this far from where the other recording has it.
const SAME_ONSET_MS: i64 = 600;
/// Two recordings of one voice differ by this much at an edge, through jitter and codecs.
const EDGE_MS: i64 = 300;
/// With less than this share of the caller and the agent in common, it is a recording of another call.
const LEAST_SHARED_PERCENT: i64 = 50;

#[derive(Debug)]
pub struct Carrier {
    /// On the call's clock, like the server's recording.
    pub audio: Audio,
    /// How much later each speaker is on this recording than on the server's; `None` with no onset in common.
    lags_ms: [Option<i64>; 2],
    /// Whether the two recordings hold the same call. If not, nothing is concluded from this one.
    pub fits: bool,
    /// None unless it fits.
    pub losses: Vec<CarrierLoss>,
}

/// The server's measured speech, as the carrier's recording should hold it when the agent's is `delay_ms` later there.
fn anchors(server: &Audio, delay_ms: i64) -> Vec<Anchor> {
    let of = |(speaker, ms): (Speaker, i64)| {
        let turns = server.voice(speaker).turns.iter().map(move |turn| turn.padded(-ms, ms));
        turns.map(move |span| Anchor { speaker, span, start_known: true, end_known: true, slack_ms: 0 })
    };
    [(Speaker::Agent, delay_ms), (Speaker::Caller, 0)].into_iter().flat_map(of).collect()
}

impl Carrier {
    /// Lines the carrier's recording up with the server's. Nothing that is declared of that one holds for this one.
    pub fn beside(measured: Arc<Measured>, server: &Audio, limits: &Thresholds) -> Self {
        let turns = measured.activity.each_ref().map(|channel| channel.speech.bridged(limits.turn_pause_ms.into()));
        let offsets = offset::find([&server.agent().turns, &server.caller().turns], &turns);
        let delay_ms = offsets.map_or(0, |it| it.agent_ms - it.caller_ms);
        let placement = Placement {
            anchors: &anchors(server, delay_ms),
            call_end: server.recorded.last().map(|last| last.end).unwrap_or_default(),
            declared_ms: offsets.map_or(0, |it| it.caller_ms),
            offsets: None,
            tap: Some(Tap::Carrier),
        };
        let is_stereo = matches!(measured.recording.media, Media::One(_)) && !measured.recording.is_mixed();
        let side = offsets.filter(|_| is_stereo).map_or(Side::Right, |it| it.agent_side);
        let alignment = placement.align(&measured, side, limits);
        let audio = Audio::place(measured, side, alignment, &placement, limits);
        let lag = |speaker, expected_ms| lag_ms(&server.voice(speaker).turns, &audio.voice(speaker).turns, expected_ms);
        let lags_ms = [lag(Speaker::Agent, delay_ms), lag(Speaker::Caller, 0)];
        let mut carrier = Self { audio, lags_ms, fits: false, losses: Vec::new() };
        let [agent, caller] = Speaker::BOTH.map(|speaker| carrier.shared_ms(speaker, server));
        let (shared_ms, all_ms) = (agent.0 + caller.0, agent.1 + caller.1);
        carrier.fits =
            carrier.audio.has_channels() && server.has_channels() && shared_ms * 100 > all_ms * LEAST_SHARED_PERCENT;
        if carrier.fits {
            carrier.losses = losses::find(&carrier, server);
        }
        carrier
    }

    /// How much of a speaker's speech at the server is here too, and how much there is in the stretch that both cover.
    fn shared_ms(&self, speaker: Speaker, server: &Audio) -> (i64, i64) {
        let covered = server.voice(speaker).turns.iter().copied().filter(|&turn| self.covers(self.here(speaker, turn)));
        covered.fold((0, 0), |(shared_ms, all_ms), turn| {
            let is_shared = self.has_same_speech(speaker, turn, server).unwrap_or(false);
            (shared_ms + if is_shared { turn.len_ms() } else { 0 }, all_ms + turn.len_ms())
        })
    }

    /// `None` where either recording has nothing.
    fn has_same_speech(&self, speaker: Speaker, turn: Span, server: &Audio) -> Option<bool> {
        let at_server = server.map_of(speaker).to_rec(turn).next()?;
        let here = self.audio.map_of(speaker).to_rec(self.here(speaker, turn)).next()?;
        let [server, carrier] = [server, &self.audio].map(|audio| &audio.lane(speaker).envelope);
        Some(likeness::is_same_speech((server, at_server), (carrier, here.start)))
    }

    /// The time to the carrier and back. The two clocks are unrelated, so neither way can be measured alone.
    pub fn round_trip_ms(&self) -> Option<i64> {
        let [agent, caller] = self.lags_ms;
        Some((agent? - caller?).max(0)).filter(|_| self.fits)
    }

    /// Where this recording should have what the server's has at `span`.
    pub fn here(&self, speaker: Speaker, span: Span) -> Span {
        let lag_ms = self.lags_ms[speaker as usize].unwrap_or(0);
        Span::new(span.start + lag_ms, span.end + lag_ms)
    }

    fn covers(&self, span: Span) -> bool {
        self.audio.recorded.covered_ms(span) + EDGE_MS >= span.len_ms()
    }

    /// Whether the agent's audio that the server has at `span` is here too; `None` when this recording cannot tell.
    pub fn holds_agent(&self, span: Span) -> Option<bool> {
        let here = self.here(Speaker::Agent, span);
        (self.fits && self.covers(here))
            .then(|| self.audio.agent().sound.covered_ms(here.padded(-EDGE_MS.min(here.len_ms() / 4), 0)) > 0)
    }

    /// The stretches of a speaker's turns that the server's recording has and this one lacks.
    pub fn only_at_server(&self, speaker: Speaker, server: &Audio) -> Spans {
        let sent = Spans::joined(server.voice(speaker).turns.iter().map(|&turn| self.here(speaker, turn)), 0);
        let lacking = sent.without(&widened(self.audio.voice(speaker).sound.iter().copied()));
        Spans::joined(lacking.iter().flat_map(|&span| self.audio.recorded.within(span)), 0)
    }

    /// The stretches of a speaker's turns that this recording has and the server's lacks.
    pub fn only_at_carrier(&self, speaker: Speaker, server: &Audio) -> Spans {
        let at_server = widened(server.voice(speaker).sound.iter().map(|&run| self.here(speaker, run)));
        let extra = self.audio.voice(speaker).turns.without(&at_server);
        Spans::joined(extra.iter().flat_map(|&span| server.recorded.within(span)), 0)
    }
}

fn widened(spans: impl Iterator<Item = Span>) -> Spans {
    Spans::joined(spans.map(|span| span.padded(EDGE_MS, EDGE_MS)), 0)
}

/// The usual time from an onset in `first` to the one in `second` that is about `expected_ms` later.
fn lag_ms(first: &Spans, second: &Spans, expected_ms: i64) -> Option<i64> {
    let to_nearest = |at: CallMs| {
        let near = [second.last_before(at), second.next_from(at)].into_iter().flatten();
        near.map(|turn| turn.start - at).min_by_key(|ms| ms.abs()).filter(|ms| ms.abs() <= SAME_ONSET_MS)
    };
    median(first.iter().filter_map(|turn| to_nearest(turn.start + expected_ms)).collect())
        .map(|ms| expected_ms + ms.round() as i64)
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn a_lost_turn_does_not_move_the_lag() {
        let turns = |starts: &[i64]| Spans::joined(starts.iter().map(|&at| span(at, at + 1000)), 0);
        assert_eq!(lag_ms(&turns(&[0, 5000, 9000, 14_000]), &turns(&[180, 9200, 14_220]), 0), Some(200));
        assert_eq!(lag_ms(&turns(&[0]), &turns(&[4000]), 0), None);
    }
}
