//! Writes samples as a WAV file.

use std::io::{Seek, Write};

use hound::{SampleFormat, WavSpec, WavWriter};

/// 16-bit. With several channels, `samples` has one of each in turn.
pub fn write_wav(
    out: impl Write + Seek,
    channels: u16,
    sample_rate: u32,
    mut samples: impl Iterator<Item = i16>,
) -> hound::Result<()> {
    let spec = WavSpec { channels, sample_rate, bits_per_sample: 16, sample_format: SampleFormat::Int };
    let mut writer = WavWriter::new(out, spec)?;
    samples.try_for_each(|sample| writer.write_sample(sample))?;
    writer.finalize()
}
