//! Writes a stream's two channels as a WAV file: caller left, agent right.

use std::io::Cursor;

use earwitness_audio::write_wav;

use super::codec::Format;
use super::playout::{Chunk, Playout};

/// The file is held in memory. This is four hours at 8 kHz.
const MOST_SAMPLES: i64 = 4 * 3600 * 8000;

pub fn wav(playout: &Playout) -> Result<Vec<u8>, String> {
    let format = playout.format.clone()?;
    // The call ends with the caller's audio; what is still queued then is never played.
    let length = playout.caller.last().map_or(0, |chunk| chunk.first_sample + chunk.samples.len() as i64);
    if length > MOST_SAMPLES {
        return Err("its times span hours of audio; split it into calls".to_owned());
    }
    let [left, right] = [&playout.caller, playout.agent()].map(|chunks| channel(chunks, format, length as usize));
    let (mut file, interleaved) = (Cursor::new(Vec::new()), left.into_iter().zip(right).flat_map(<[i16; 2]>::from));
    write_wav(&mut file, 2, format.rate_hz, interleaved).map_err(|error| error.to_string())?;
    Ok(file.into_inner())
}

fn channel(chunks: &[Chunk], format: Format, length: usize) -> Vec<i16> {
    let mut channel = vec![0; length];
    for chunk in chunks.iter().filter(|chunk| !chunk.is_refused) {
        let until_cleared = chunk.cleared_at.map(|at| (format.samples_in(at.0) - chunk.first_sample).max(0) as usize);
        let played = chunk.samples.iter().take(until_cleared.unwrap_or(usize::MAX));
        let place = channel.get_mut(chunk.first_sample as usize..).unwrap_or_default();
        place.iter_mut().zip(played).for_each(|(slot, &sample)| *slot = sample);
    }
    channel
}
