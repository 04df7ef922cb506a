//! Turns the sample encodings of WAV into floats.

use super::decoder::Block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    U8,
    I16,
    I24,
    I32,
    F32,
    F64,
    MuLaw,
    ALaw,
}

impl Encoding {
    /// From a WAV format tag and the bytes that one sample takes.
    pub fn from_tag(tag: u16, width: usize) -> Option<Self> {
        Some(match (tag, width) {
            (1, 1) => Self::U8,
            (1, 2) => Self::I16,
            (1, 3) => Self::I24,
            (1, 4) => Self::I32,
            (3, 4) => Self::F32,
            (3, 8) => Self::F64,
            (6, 1) => Self::ALaw,
            (7, 1) => Self::MuLaw,
            _ => return None,
        })
    }

    pub fn decode(self, bytes: &[u8], channels: usize, block: &mut Block) {
        const I16_SCALE: f32 = 1.0 / 32_768.0;
        const I32_SCALE: f32 = 1.0 / 2_147_483_648.0;
        let table = |expand: fn(u8) -> i16| -> [f32; 256] {
            std::array::from_fn(|code| f32::from(expand(code as u8)) * I16_SCALE)
        };
        match self {
            Self::U8 => split(bytes, channels, block, |[b]| (f32::from(b) - 128.0) / 128.0),
            Self::I16 => split(bytes, channels, block, |b| f32::from(i16::from_le_bytes(b)) * I16_SCALE),
            Self::I24 => split(bytes, channels, block, |[a, b, c]| i32::from_le_bytes([0, a, b, c]) as f32 * I32_SCALE),
            Self::I32 => split(bytes, channels, block, |b| i32::from_le_bytes(b) as f32 * I32_SCALE),
            Self::F32 => split(bytes, channels, block, |b| tame(f32::from_le_bytes(b))),
            Self::F64 => split(bytes, channels, block, |b| tame(f64::from_le_bytes(b) as f32)),
            Self::MuLaw | Self::ALaw => {
                let table = table(if self == Self::MuLaw { mu_law } else { a_law });
                split(bytes, channels, block, |[code]| table[usize::from(code)]);
            }
        }
    }
}

/// One wild float would otherwise poison every level measured around it.
pub fn tame(sample: f32) -> f32 {
    if sample.is_finite() { sample.clamp(-4.0, 4.0) } else { 0.0 }
}

fn split<const WIDTH: usize>(bytes: &[u8], channels: usize, block: &mut Block, sample: impl Fn([u8; WIDTH]) -> f32) {
    let samples = bytes.as_chunks::<WIDTH>().0;
    for (channel, out) in block.iter_mut().enumerate().take(channels) {
        out.clear();
        // The fixed strides let the compiler vectorise the two layouts that calls come in.
        match (channels, channel) {
            (1, _) => out.extend(samples.iter().map(|&only| sample(only))),
            (2, 0) => out.extend(samples.as_chunks::<2>().0.iter().map(|&[left, _]| sample(left))),
            (2, _) => out.extend(samples.as_chunks::<2>().0.iter().map(|&[_, right]| sample(right))),
            _ => out.extend(samples.chunks_exact(channels).map(|frame| sample(frame[channel]))),
        }
    }
}

/// ITU-T G.711: a sign, a three-bit segment and a four-bit step, all inverted.
pub fn mu_law(code: u8) -> i16 {
    const BIAS: i16 = 132;
    let bits = i16::from(!code);
    let magnitude = (((bits & 0x0f) * 8 + BIAS) << (bits >> 4 & 7)) - BIAS;
    if bits & 0x80 == 0 { magnitude } else { -magnitude }
}

/// The G.711 code that is nearest to a sample. Silence is 0xff.
pub fn to_mu_law(sample: i16) -> u8 {
    const BIAS: u16 = 0x84;
    let magnitude = (sample.unsigned_abs() + BIAS).min(0x7fff);
    let exponent = magnitude.ilog2() - 7;
    let mantissa = (magnitude >> (exponent + 3)) as u8 & 0x0f;
    !(u8::from(sample < 0) << 7 | (exponent as u8) << 4 | mantissa)
}

/// ITU-T G.711: the same fields with every other bit inverted, and a linear first segment.
pub fn a_law(code: u8) -> i16 {
    let bits = i16::from(code ^ 0x55);
    let (segment, step) = (bits >> 4 & 7, (bits & 0x0f) * 16 + 8);
    let magnitude = if segment == 0 { step } else { (step + 256) << (segment - 1) };
    if bits & 0x80 == 0 { -magnitude } else { magnitude }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn g711_reaches_its_published_extremes() {
        assert_eq!([mu_law(0xff), mu_law(0x80), mu_law(0x00)], [0, 32_124, -32_124]);
        assert_eq!([a_law(0xd5), a_law(0x55), a_law(0xaa), a_law(0x2a)], [8, -8, 32_256, -32_256]);
    }

    #[test]
    fn floats_that_are_not_numbers_become_silence() {
        let mut block = Block::default();
        let bytes: Vec<u8> = [f32::NAN, 0.5, f32::INFINITY].iter().flat_map(|sample| sample.to_le_bytes()).collect();
        Encoding::F32.decode(&bytes, 1, &mut block);
        assert_eq!(block[0], [0.0, 0.5, 0.0]);
    }
}
