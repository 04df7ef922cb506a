//! What counts as having listened.

use earwitness_model::call::{Channel, RecMs, Side, Span, Spans, Speaker};

use crate::evidence::Audio;
use crate::marks::{Listened, Physical, Target};

/// Of a long window, this much is enough.
const ENOUGH_MS: i64 = 5000;

/// What a listener heard when `span` was played. What was muted of a mix was not heard.
pub fn played(audio: &Audio, channel: Channel, span: Span<RecMs>) -> Vec<(Physical, Span<RecMs>)> {
    let of = |&speaker: &Speaker| {
        let open = audio.to_play(channel).0.lane(audio.side(speaker)).open_within(span);
        open.into_iter().map(move |part| (physical(audio, speaker), part))
    };
    channel.speakers().iter().flat_map(of).collect()
}

fn physical(audio: &Audio, speaker: Speaker) -> Physical {
    match audio.side(speaker) {
        _ if !audio.has_channels() => Physical::Mono,
        Side::Left => Physical::Left,
        Side::Right => Physical::Right,
    }
}

/// Where `window` lies on the recording; `None` when none of it was recorded.
pub fn on_recording(audio: &Audio, window: Span) -> Option<[RecMs; 2]> {
    let pieces = audio.pieces(window);
    Some([pieces.first()?.start, pieces.last()?.end])
}

/// Whether most of the target's window was played, on every channel that it concerns.
pub fn is_heard(audio: &Audio, target: &Target, listened: &[Listened]) -> bool {
    let Some([from, to]) = target.recording_ms else { return false };
    let window = Span::new(from, to);
    // Silence that the recorder inserted is skipped in playback, so it is not owed.
    let owed_ms = audio.map().to_call(window).map(Span::len_ms).sum::<i64>();
    target.channel.unwrap_or(Channel::Both).speakers().iter().all(|&speaker| {
        let own = listened.iter().filter(|played| played.channel == physical(audio, speaker));
        let played_ms = Spans::joined(own.map(|played| Span::new(played.from_ms, played.to_ms)), 0).covered_ms(window);
        played_ms > 0 && (played_ms * 2 > owed_ms || played_ms >= ENOUGH_MS)
    })
}
