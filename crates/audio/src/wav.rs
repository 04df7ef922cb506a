//! WAV as telephony writes it. hound refuses G.711, RF64 and piped headers, and reads an unfinalised file as empty.

use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::io::MediaSource;

use super::decoder::{Block, Decoder, Refusal};
use super::gsm::{self, Gsm};
use super::pcm::Encoding;
use super::recording::Damage;

const MAX_CHANNELS: usize = 64;
const MAX_CHUNKS: usize = 1000;
const BLOCK_BYTES: usize = 64 * 1024;
const GSM: u16 = 0x0031;
const EXTENSIBLE: u16 = 0xfffe;
/// Writers that cannot seek back put a size near 2 or 4 GiB in the header.
const PLACEHOLDER_SIZES: [std::ops::RangeInclusive<u64>; 2] = [0x7fff_0000..=0x8000_0000, 0xffff_0000..=0xffff_ffff];

pub struct Wav {
    source: Box<dyn MediaSource>,
    format: Format,
    data_start: u64,
    /// A frame is one sample of each channel, or in GSM one block.
    frames: u64,
    position: u64,
    damage: Option<Damage>,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Format {
    /// `None` for GSM.
    encoding: Option<Encoding>,
    channels: usize,
    sample_rate_hz: u32,
    frame_bytes: usize,
}

impl Wav {
    pub fn open(mut source: Box<dyn MediaSource>) -> Result<Self, Refusal> {
        let file_len = source.seek(SeekFrom::End(0)).map_err(|error| error.to_string())?;
        let (mut at, mut format, mut long_size) = (12, None, None);
        for _ in 0..MAX_CHUNKS {
            let Some((id, size)) = chunk_at(&mut source, at) else { break };
            let body = at + 8;
            match &id {
                b"fmt " => format = Some(Format::parse(&bytes_at(&mut source, body, size.min(40)))?),
                b"ds64" => long_size = bytes_at(&mut source, body + 8, 8).try_into().ok().map(u64::from_le_bytes),
                b"data" => {
                    let format = format.ok_or("its WAV header has no format chunk; export the recording again")?;
                    let size = long_size.filter(|_| size == 0xffff_ffff).unwrap_or(size);
                    return Self::at_data(source, format, body, size, file_len);
                }
                _ => {}
            }
            // An odd chunk should be padded, and often is not. A pad is zero, and no chunk's name starts so.
            at = body + size;
            at += u64::from(size % 2 == 1 && bytes_at(&mut source, at, 1) == [0]);
        }
        Err("its WAV header ends before any audio; export the recording again".into())
    }

    fn at_data(
        mut source: Box<dyn MediaSource>,
        format: Format,
        start: u64,
        size: u64,
        file_len: u64,
    ) -> Result<Self, Refusal> {
        let present = file_len.saturating_sub(start);
        let streamed = size == u64::MAX || PLACEHOLDER_SIZES.iter().any(|sizes| sizes.contains(&size));
        let (len, damage) = if size > present {
            (present, (!streamed).then_some(Damage::Truncated))
        } else if only_metadata_follows(&mut source, start + size, file_len) {
            (size, None)
        } else {
            (present, Some(Damage::Unfinalised))
        };
        let frames = len / format.frame_bytes as u64;
        let mut wav = Self { source, format, data_start: start, frames, position: 0, damage, bytes: Vec::new() };
        wav.seek(0)?;
        Ok(wav)
    }

    pub fn into_decoder(self) -> Box<dyn Decoder> {
        if self.format.encoding.is_some() { Box::new(self) } else { Box::new(Gsm::new(self)) }
    }

    /// The next frames, as they are in the file; none at its end.
    pub(super) fn read_frames(&mut self, most_bytes: usize) -> Result<&[u8], String> {
        let frames = (self.frames - self.position).min((most_bytes / self.format.frame_bytes) as u64);
        self.bytes.resize(frames as usize * self.format.frame_bytes, 0);
        self.source.read_exact(&mut self.bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => "the file shrank while it was being read; try again".to_owned(),
            _ => error.to_string(),
        })?;
        self.position += frames;
        Ok(&self.bytes)
    }
}

/// A recorder that died leaves a size of zero, or that of its first flush, with audio going on after it.
fn only_metadata_follows(source: &mut Box<dyn MediaSource>, data_end: u64, file_len: u64) -> bool {
    const STRAY_BYTES: u64 = 128;
    let is_chunk = |(id, size): ([u8; 4], u64)| {
        id.starts_with(b"ID3") || (size <= file_len - data_end && id.iter().all(|b| b.is_ascii_graphic() || *b == b' '))
    };
    let declared_end = bytes_at(source, 4, 4).try_into().map_or(0, |size| u64::from(u32::from_le_bytes(size)) + 8);
    let vouched_for = declared_end == file_len && declared_end - data_end < data_end;
    file_len - data_end <= STRAY_BYTES
        || vouched_for
        || [data_end, data_end + 1].into_iter().any(|at| chunk_at(source, at).is_some_and(is_chunk))
}

fn bytes_at(source: &mut Box<dyn MediaSource>, at: u64, len: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    let read = source.seek(SeekFrom::Start(at)).and_then(|_| source.take(len).read_to_end(&mut bytes));
    read.map(|_| bytes).unwrap_or_default()
}

fn chunk_at(source: &mut Box<dyn MediaSource>, at: u64) -> Option<([u8; 4], u64)> {
    let header = bytes_at(source, at, 8);
    let [id, size] = header.as_chunks::<4>().0 else { return None };
    Some((*id, u64::from(u32::from_le_bytes(*size))))
}

impl Format {
    fn parse(chunk: &[u8]) -> Result<Self, Refusal> {
        let fields: Vec<u16> = chunk.as_chunks::<2>().0.iter().map(|&pair| u16::from_le_bytes(pair)).collect();
        let [tag, channels, rate_low, rate_high, _, _, frame_bytes, bits, ..] = fields[..] else {
            return Err("its WAV format chunk is cut short; export the recording again".into());
        };
        let tag = if tag == EXTENSIBLE { fields.get(12).copied().unwrap_or(tag) } else { tag };
        let channels = usize::from(channels);
        if !(1..=MAX_CHANNELS).contains(&channels) {
            return Err(
                format!("it claims {channels} channels, and 1 to {MAX_CHANNELS} are read; export it again").into()
            );
        }
        let sample_rate_hz = u32::from(rate_high) << 16 | u32::from(rate_low);
        if (tag, channels) == (GSM, 1) {
            return Ok(Self { encoding: None, channels, sample_rate_hz, frame_bytes: gsm::BLOCK_BYTES });
        }
        // 24 bits may sit in four bytes, and some writers leave the frame size at zero.
        let width = usize::from(bits.div_ceil(8)).max(usize::from(frame_bytes) / channels);
        let encoding = Encoding::from_tag(tag, width).ok_or_else(|| {
            Refusal::NotDecoded(format!("it is WAV audio in encoding {tag:#06x} at {bits} bits, which is not read"))
        })?;
        Ok(Self { encoding: Some(encoding), channels, sample_rate_hz, frame_bytes: width * channels })
    }
}

impl Decoder for Wav {
    fn sample_rate_hz(&self) -> u32 {
        self.format.sample_rate_hz
    }

    fn channels(&self) -> usize {
        self.format.channels
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, String> {
        let Format { encoding: Some(encoding), channels, .. } = self.format else { return Ok(false) };
        let bytes = self.read_frames(BLOCK_BYTES)?;
        encoding.decode(bytes, channels, block);
        Ok(!bytes.is_empty())
    }

    fn seek(&mut self, sample: u64) -> Result<(), String> {
        self.position = sample.min(self.frames);
        let at = self.data_start + self.position * self.format.frame_bytes as u64;
        self.source.seek(SeekFrom::Start(at)).map(drop).map_err(|error| error.to_string())
    }

    fn count_samples(&mut self) -> u64 {
        self.frames
    }

    fn damage(&self) -> Option<Damage> {
        self.damage
    }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use earwitness_model::testing::seeded;
    use proptest::prelude::*;

    use super::*;

    fn written_by_hound(samples: &[i32], channels: u16, bits: u16) -> Vec<u8> {
        let spec = hound::WavSpec {
            channels,
            sample_rate: 8000,
            bits_per_sample: bits,
            sample_format: hound::SampleFormat::Int,
        };
        let mut bytes = Cursor::new(Vec::new());
        let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
        for sample in samples {
            writer.write_sample(sample >> (32 - bits)).unwrap();
        }
        writer.finalize().unwrap();
        bytes.into_inner()
    }

    fn first_channel(bytes: Vec<u8>) -> Result<(Vec<f32>, Option<Damage>), Refusal> {
        let mut wav = Wav::open(Box::new(Cursor::new(bytes)))?;
        let (mut block, mut all) = (Block::default(), Vec::new());
        while wav.read(&mut block)? {
            all.extend(&block[0]);
        }
        Ok((all, wav.damage()))
    }

    fn with_data_size(size: u32) -> (usize, Option<Damage>) {
        let mut bytes = written_by_hound(&[1 << 20; 1000], 1, 16);
        bytes[4..8].copy_from_slice(&size.saturating_add(36).to_le_bytes());
        bytes[40..44].copy_from_slice(&size.to_le_bytes());
        first_channel(bytes).map(|(samples, damage)| (samples.len(), damage)).unwrap()
    }

    #[test]
    fn all_audio_is_recovered_whatever_size_the_header_gives() {
        assert_eq!(with_data_size(2000), (1000, None));
        assert_eq!(with_data_size(u32::MAX), (1000, None));
        assert_eq!(with_data_size(0x7fff_f000), (1000, None));
        assert_eq!(with_data_size(0), (1000, Some(Damage::Unfinalised)));
        assert_eq!(with_data_size(320), (1000, Some(Damage::Unfinalised)));
        assert_eq!(with_data_size(9000), (1000, Some(Damage::Truncated)));
    }

    #[test]
    fn odd_chunks_are_passed_with_or_without_their_pad() {
        for chunk in [&b"LIST\x03\0\0\0abc\0"[..], b"LIST\x03\0\0\0abc"] {
            let mut bytes = written_by_hound(&[1 << 20; 10], 1, 16);
            bytes.splice(36..36, chunk.iter().copied());
            assert_eq!(first_channel(bytes).unwrap().0.len(), 10);
        }
    }

    #[test]
    fn metadata_after_the_audio_is_not_audio() {
        let mut bytes = written_by_hound(&[1 << 20; 10], 1, 16);
        bytes.extend(b"LIST\x00\x01\0\0".iter().chain(&[b'x'; 256]));
        assert_eq!(first_channel(bytes).map(|(samples, damage)| (samples.len(), damage)), Ok((10, None)));
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn agrees_with_hound(samples: Vec<[i32; 6]>, channels in 1..=3_u16, bytes in 1..=4_u16) {
            let (samples, bits) = (samples.concat(), bytes * 8);
            let (read, damage) = first_channel(written_by_hound(&samples, channels, bits)).unwrap();
            let exact = |sample: &i32| (sample >> (32 - bits)) as f32 / 2_f32.powi(i32::from(bits) - 1);
            prop_assert_eq!(read, samples.iter().step_by(channels.into()).map(exact).collect::<Vec<_>>());
            prop_assert_eq!(damage, None);
        }

        #[test]
        fn a_corrupt_header_never_yields_more_than_the_file_holds(edits: Vec<(u8, u8)>, keep in 0..500_usize) {
            let mut bytes = written_by_hound(&[1 << 24; 200], 2, 16);
            for (at, byte) in edits.iter().take(4) {
                bytes[usize::from(at % 48)] = *byte;
            }
            bytes.truncate(keep);
            prop_assert!(first_channel(bytes).map_or(0, |(samples, _)| samples.len()) <= keep);
        }
    }
}
