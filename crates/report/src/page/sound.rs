//! A stretch of the recording, as a picture and as audio that a browser plays.

use std::fmt::Write;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use earwitness_analysis::evidence::Audio;
use earwitness_audio::mu_law;
use earwitness_model::call::{Channel, Span, Speaker};
use earwitness_model::error::Result;
use serde_json::json;

/// A phone line's own rate and coding, at 8 kB a second.
const RATE_HZ: u32 = 8000;
const SAMPLES_PER_MS: i64 = RATE_HZ as i64 / 1000;
const MU_LAW_SILENCE: u8 = 0xff;
const MU_LAW_FORMAT: u16 = 7;

pub const WAVE_COLUMNS: i64 = 400;
pub const WAVE_HEIGHT: i64 = 40;
/// A column is empty at this level, and full at 0 dBFS.
const WAVE_FLOOR_DB: f32 = -60.0;

/// An SVG path with a bar for each column. Where nothing was recorded it has none.
pub fn wave(audio: &Audio, speaker: Speaker, span: Span) -> String {
    let at = |column: i64| span.start + span.len_ms() * column / WAVE_COLUMNS;
    let mut path = String::new();
    for column in 0..WAVE_COLUMNS {
        if let Some(db) = audio.peak_db(speaker, Span::new(at(column), at(column + 1).max(at(column) + 1))) {
            let share = (1.0 - db / WAVE_FLOOR_DB).clamp(0.0, 1.0);
            let height = ((share * share * WAVE_HEIGHT as f32) as i64).max(1);
            // Writing to a string cannot fail.
            let _ = write!(path, "M{column} {}v{height}", (WAVE_HEIGHT - height) / 2);
        }
    }
    path
}

/// The channels that a page holds: the caller's and the agent's, or one for a mix.
pub fn channels(audio: &Audio) -> &'static [Channel] {
    if audio.has_channels() { &[Channel::Caller, Channel::Agent] } else { &[Channel::Both] }
}

/// A WAV file in a `data:` address. It is as long as `span`, with silence where nothing was recorded.
pub fn data_address(audio: &Audio, span: Span) -> Result<String> {
    let channels = channels(audio);
    let mut codes = vec![MU_LAW_SILENCE; (span.len_ms() * SAMPLES_PER_MS) as usize * channels.len()];
    for (nth, &channel) in channels.iter().enumerate() {
        let speaker = channel.speakers()[0];
        let (map, mut reader) = (audio.map_of(speaker), audio.to_play(channel).0.lane(audio.side(speaker)).reader()?);
        for piece in map.to_rec(span).filter_map(|piece| piece.intersect(audio.recording.span())) {
            let start_ms = map.extent_in_call(piece).map_or(0, |placed| placed.start - span.start);
            let frames = codes.chunks_mut(channels.len()).skip((start_ms * SAMPLES_PER_MS) as usize);
            frames.zip(reader.read_at_rate(piece, RATE_HZ)?).for_each(|(frame, sample)| frame[nth] = to_mu_law(sample));
        }
    }
    Ok(format!("data:audio/wav;base64,{}", STANDARD.encode(wav(&codes, channels.len() as u16))))
}

/// When each party speaks on a mix whose voices were told apart, as JSON. To play one, the script mutes the rest.
pub fn voices_on_mix(audio: &Audio, span: Span) -> Option<String> {
    let stretches_of = |speaker: Speaker| -> Vec<[i64; 2]> {
        let open = audio.pieces(span).into_iter().flat_map(|piece| audio.lane(speaker).open_within(piece));
        open.filter_map(|part| audio.map().extent_in_call(part)).map(|part| [part.start.0, part.end.0]).collect()
    };
    let voices = || json!({"agent": stretches_of(Speaker::Agent), "caller": stretches_of(Speaker::Caller)}).to_string();
    audio.is_separated().then(voices)
}

/// The code nearest to `sample`. From 0 to 127 the codes rise from the most negative value to zero.
fn to_mu_law(sample: f32) -> u8 {
    const POSITIVE: u8 = 0x80;
    static NEGATIVE: LazyLock<[i16; 128]> = LazyLock::new(|| std::array::from_fn(|code| mu_law(code as u8)));
    let wanted = -sample.abs() * 32_768.0;
    let above = NEGATIVE.partition_point(|&value| f32::from(value) < wanted).min(127) as u8;
    let distance = |code: u8| (f32::from(mu_law(code)) - wanted).abs();
    let nearest = if distance(above.saturating_sub(1)) < distance(above) { above - 1 } else { above };
    if sample < 0.0 { nearest } else { nearest | POSITIVE }
}

/// `page.js` reads the channels, the rate and the samples from their places in this header.
fn wav(codes: &[u8], channels: u16) -> Vec<u8> {
    let (bytes_per_frame, bits_per_sample, extra_bytes) = (channels, 8_u16, 0_u16);
    let format = [
        &MU_LAW_FORMAT.to_le_bytes()[..],
        &channels.to_le_bytes(),
        &RATE_HZ.to_le_bytes(),
        &(RATE_HZ * u32::from(bytes_per_frame)).to_le_bytes(),
        &bytes_per_frame.to_le_bytes(),
        &bits_per_sample.to_le_bytes(),
        &extra_bytes.to_le_bytes(),
    ];
    let chunk = |name: &[u8], body: &[u8]| [name, &(body.len() as u32).to_le_bytes(), body].concat();
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunk(b"fmt ", &format.concat()), chunk(b"data", codes)].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_comes_back_as_its_own_value_and_overload_is_clipped() {
        for code in 0..=u8::MAX {
            assert_eq!(mu_law(to_mu_law(f32::from(mu_law(code)) / 32_768.0)), mu_law(code));
        }
        assert_eq!([to_mu_law(2.0), to_mu_law(-2.0)].map(mu_law), [32_124, -32_124]);
    }
}
