//! GSM 06.10 in a WAV file, as Asterisk and many call recorders save it. It is always mono.

use oxideav_gsm::bitstream::{MSGSM_BLOCK_LEN, MSGSM_BLOCK_SAMPLES, UnpackedFrame};
use oxideav_gsm::decoder::DecoderState;

use super::decoder::{Block, Decoder};
use super::recording::Damage;
use super::wav::Wav;

pub const BLOCK_BYTES: usize = MSGSM_BLOCK_LEN;
const BLOCK_SAMPLES: u64 = MSGSM_BLOCK_SAMPLES as u64;
const BLOCKS_AT_ONCE: usize = 25;
/// The decoder predicts from its own past, so a seek lands this many blocks early.
const PRE_ROLL_BLOCKS: u64 = 12;

pub struct Gsm {
    blocks: Wav,
    state: DecoderState,
    /// How many samples are still to be dropped after a seek.
    early_samples: usize,
}

impl Gsm {
    pub fn new(blocks: Wav) -> Self {
        Self { blocks, state: DecoderState::new(), early_samples: 0 }
    }
}

impl Decoder for Gsm {
    fn sample_rate_hz(&self) -> u32 {
        self.blocks.sample_rate_hz()
    }

    fn channels(&self) -> usize {
        1
    }

    fn read(&mut self, [samples, _]: &mut Block) -> Result<bool, String> {
        samples.clear();
        for block in self.blocks.read_frames(BLOCKS_AT_ONCE * BLOCK_BYTES)?.chunks(BLOCK_BYTES) {
            let (first, second) = UnpackedFrame::pair_from_msgsm_block(block).map_err(|error| error.to_string())?;
            let decoded = [first, second].map(|frame| self.state.decode_frame(&frame));
            samples.extend(decoded.as_flattened().iter().map(|&sample| f32::from(sample) / 32_768.0));
        }
        samples.drain(..std::mem::take(&mut self.early_samples).min(samples.len()));
        Ok(!samples.is_empty())
    }

    fn seek(&mut self, sample: u64) -> Result<(), String> {
        let block = (sample / BLOCK_SAMPLES).saturating_sub(PRE_ROLL_BLOCKS);
        self.early_samples = (sample - block * BLOCK_SAMPLES) as usize;
        self.state.reset();
        self.blocks.seek(block)
    }

    fn count_samples(&mut self) -> u64 {
        self.blocks.count_samples() * BLOCK_SAMPLES
    }

    fn damage(&self) -> Option<Damage> {
        self.blocks.damage()
    }
}
