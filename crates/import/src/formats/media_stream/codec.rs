//! The encodings of a stream's payloads.

use earwitness_audio::{a_law, mu_law};
use serde_json::Value;

use crate::formats::shared::Json;

const PHONE_RATE_HZ: u32 = 8000;
const HIGHEST_RATE_HZ: f64 = 48_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    MuLaw,
    ALaw,
    L16BigEndian,
    L16LittleEndian,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub codec: Codec,
    pub rate_hz: u32,
}

impl Format {
    /// What a `start` message declares, or the name of an encoding that is not read. The default is Twilio's only one.
    pub fn declared(start: &Value) -> Result<Self, String> {
        let name = start.text("media_format.encoding").unwrap_or("PCMU");
        let codec = match name.to_lowercase().trim_start_matches("audio/").trim_start_matches("x-") {
            "mulaw" | "ulaw" | "pcmu" => Codec::MuLaw,
            "alaw" | "pcma" => Codec::ALaw,
            "l16" => Codec::L16BigEndian,
            _ => return Err(name.to_owned()),
        };
        let is_usable = |hz: &f64| (f64::from(PHONE_RATE_HZ)..=HIGHEST_RATE_HZ).contains(hz);
        let rate_hz = start.number("media_format.sample_rate").filter(is_usable).map_or(PHONE_RATE_HZ, |hz| hz as u32);
        Ok(Self { codec, rate_hz })
    }

    /// The samples of a payload in this format, at `rate_hz`, which is this format's rate or a whole fraction of it.
    pub fn decode_at(self, rate_hz: u32, payload: &[u8]) -> Vec<i16> {
        let mean = |run: &[i16]| (run.iter().map(|&sample| i32::from(sample)).sum::<i32>() / run.len() as i32) as i16;
        match self.rate_hz / rate_hz.max(1) {
            0 | 1 => self.codec.decode(payload),
            step => self.codec.decode(payload).chunks(step as usize).map(mean).collect(),
        }
    }

    pub fn samples_in(self, ms: i64) -> i64 {
        ms * i64::from(self.rate_hz) / 1000
    }

    pub fn ms_of(self, samples: i64) -> i64 {
        samples * 1000 / i64::from(self.rate_hz)
    }
}

impl Codec {
    pub const L16: [Self; 2] = [Self::L16BigEndian, Self::L16LittleEndian];
    pub const ALL: [Self; 4] = [Self::MuLaw, Self::ALaw, Self::L16BigEndian, Self::L16LittleEndian];

    pub fn is_l16(self) -> bool {
        matches!(self, Self::L16BigEndian | Self::L16LittleEndian)
    }

    pub fn decode(self, bytes: &[u8]) -> Vec<i16> {
        let pairs = bytes.as_chunks::<2>().0.iter().copied();
        match self {
            Self::MuLaw => bytes.iter().copied().map(mu_law).collect(),
            Self::ALaw => bytes.iter().copied().map(a_law).collect(),
            Self::L16BigEndian => pairs.map(i16::from_be_bytes).collect(),
            Self::L16LittleEndian => pairs.map(i16::from_le_bytes).collect(),
        }
    }

    /// This codec, or one of `others` if that plainly fits the payloads better.
    /// Audio that is decoded the wrong way jumps from sample to sample.
    pub fn or_better(self, others: &[Self], payloads: &[&[u8]]) -> Self {
        let jumps = |codec: Self| payloads.iter().map(|payload| total_jump(&codec.decode(payload))).sum::<u64>();
        // Bytes that are read in pairs have half as many steps to add up.
        let roughness = |codec: Self| jumps(codec) * if codec.is_l16() { 2 } else { 1 };
        let best = others.iter().copied().min_by_key(|&codec| roughness(codec)).unwrap_or(self);
        if roughness(best) * 3 < roughness(self) * 2 { best } else { self }
    }
}

fn total_jump(samples: &[i16]) -> u64 {
    samples.array_windows().map(|[a, b]| u64::from(a.abs_diff(*b))).sum()
}
