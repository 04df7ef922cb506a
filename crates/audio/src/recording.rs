//! A call's audio, whichever files hold it.

use std::sync::OnceLock;

use earwitness_model::call::time::MAX_CALL_MS;
use earwitness_model::call::{AudioFile, RecMs, Side, Span, Spans};
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Media;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::decoder::{self, Block};
use super::envelope::{Envelope, EnvelopeBuilder, SILENCE_DB};
use super::kept::{Keeper, Kept};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Damage {
    /// The header's size was never written; the audio after it was recovered.
    Unfinalised,
    /// The file is shorter than its header says, or lacks its closing page.
    Truncated,
    /// Packets are missing or cannot be decoded.
    Holes,
}

/// How a recording shows who is speaking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Voices {
    /// Each party has a channel or a file.
    #[default]
    Channels,
    /// They share a channel, and were told apart by their voices.
    Separated,
    /// They share a channel, and could not be told apart.
    Mixed,
}

/// One physical channel, or one party's share of a mix. With a file for each speaker, the caller's is the left and the agent's the right.
#[derive(Debug)]
pub struct Lane {
    pub file: AudioFile,
    pub(super) channel: usize,
    pub sample_rate_hz: u32,
    pub envelope: Envelope,
    pub(super) samples: Option<Kept>,
    /// Set in a share of a mix, which is silent everywhere else.
    pub(super) open: Option<Spans<RecMs>>,
}

#[derive(Debug)]
pub struct Recording {
    pub media: Media,
    left: Lane,
    /// `None` in a mix.
    right: Option<Lane>,
    pub duration_ms: i64,
    pub damage: Option<Damage>,
    /// Those beyond the first two.
    pub unread_channels: usize,
    pub notices: Vec<String>,
    digests: OnceLock<Result<Vec<String>>>,
}

/// What [`Recording::scan`] finds, without the files in which it found it.
#[derive(Serialize, Deserialize)]
pub struct Scan {
    left: ScannedLane,
    right: Option<ScannedLane>,
    duration_ms: i64,
    damage: Option<Damage>,
    unread_channels: usize,
    notices: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct ScannedLane {
    channel: usize,
    sample_rate_hz: u32,
    envelope: Envelope,
}

impl Recording {
    /// `media` is unpacked, and is the audio that gave `scan`.
    pub fn from_scan(media: Media, scan: Scan) -> Self {
        let lane = |side, ScannedLane { channel, sample_rate_hz, envelope }| Lane {
            file: media.file_of(side).clone(),
            channel,
            sample_rate_hz,
            envelope,
            samples: None,
            open: None,
        };
        let Scan { left, right, duration_ms, damage, unread_channels, notices } = scan;
        let (left, right) = (lane(Side::Left, left), right.map(|right| lane(Side::Right, right)));
        Self { media, left, right, duration_ms, damage, unread_channels, notices, digests: OnceLock::new() }
    }

    pub fn to_scan(&self) -> Scan {
        let scanned = |lane: &Lane| ScannedLane {
            channel: lane.channel,
            sample_rate_hz: lane.sample_rate_hz,
            envelope: lane.envelope.clone(),
        };
        Scan {
            left: scanned(&self.left),
            right: self.right.as_ref().map(scanned),
            duration_ms: self.duration_ms,
            damage: self.damage,
            unread_channels: self.unread_channels,
            notices: self.notices.clone(),
        }
    }

    pub fn scan(media: Media) -> Result<Self> {
        let (caller, agent) = match &media {
            Media::One(file) => return Self::scan_file(file),
            Media::Two { agent, caller } => (Self::scan_file(caller)?, Self::scan_file(agent)?),
        };
        Ok(Self {
            media,
            duration_ms: caller.duration_ms.max(agent.duration_ms),
            damage: caller.damage.or(agent.damage),
            unread_channels: caller.unread_channels + agent.unread_channels,
            left: caller.into_louder_lane(),
            right: Some(agent.into_louder_lane()),
            notices: Vec::new(),
            digests: OnceLock::new(),
        })
    }

    fn scan_file(file: &AudioFile) -> Result<Self> {
        let file = &file.unpacked()?;
        let error = |cause: String| FileError::new(&file.path, cause);
        let mut decoder = decoder::open(file)?;
        let sample_rate_hz = decoder.sample_rate_hz();
        let mut builders = [(); 2].map(|()| EnvelopeBuilder::new(sample_rate_hz));
        let (mut block, mut samples) = (Block::default(), 0);
        let mut keeper = Keeper::of(&*decoder);
        while decoder.read(&mut block).map_err(error)? {
            builders.iter_mut().zip(&block).for_each(|(builder, channel)| builder.push(channel));
            samples += block[0].len() as i64;
            if keeper.as_mut().is_some_and(|keeper| !keeper.keep(&block)) {
                keeper = None;
            }
            if samples > MAX_CALL_MS / 1000 * i64::from(sample_rate_hz) {
                return Err(error("it is over 48 hours long; split it into calls".into()));
            }
        }
        if samples == 0 {
            let fault = decoder.damage().map_or("it has a header and no audio", |_| "it is cut short or damaged");
            return Err(error(format!("{fault}; export the recording again")));
        }
        let [left, right] = builders.map(EnvelopeBuilder::finish);
        let mut notices: Vec<String> = decoder.notice().into_iter().collect();
        let duplicated = decoder.channels() > 1 && same_signal(&left, &right);
        if duplicated {
            notices.push("Both channels hold the same audio, so it is treated as a mono mix.".into());
        }
        let [left_samples, right_samples] = keeper.map(Keeper::finish).unwrap_or_default();
        let lane = |channel, envelope, samples| Lane {
            file: file.clone(),
            channel,
            sample_rate_hz,
            envelope,
            samples,
            open: None,
        };
        Ok(Self {
            media: Media::One(file.clone()),
            left: lane(0, left, left_samples),
            right: (decoder.channels() > 1 && !duplicated).then(|| lane(1, right, right_samples)),
            duration_ms: samples * 1000 / i64::from(sample_rate_hz),
            damage: decoder.damage(),
            unread_channels: decoder.unread_channels(),
            notices,
            digests: OnceLock::new(),
        })
    }

    /// One speaker's file is sometimes stereo with a silent side.
    fn into_louder_lane(self) -> Lane {
        let energy = |lane: &Lane| lane.envelope.level_db.iter().map(|db| 10_f32.powf(db / 10.0)).sum::<f32>();
        self.right.filter(|right| energy(right) > energy(&self.left)).unwrap_or(self.left)
    }

    /// Frees the samples that the scan kept. Later reads decode the file again.
    pub fn forget_samples(&mut self) {
        for lane in std::iter::once(&mut self.left).chain(&mut self.right) {
            lane.samples = None;
        }
    }

    /// This mix as two lanes, the left and the right, each of which is `open` only in places.
    pub(crate) fn separated(&self, open: [Spans<RecMs>; 2]) -> Self {
        let [left, right] = open.map(|open| Lane {
            file: self.left.file.clone(),
            envelope: self.left.envelope.muted_outside(&open),
            samples: None,
            open: Some(open),
            ..self.left
        });
        let (media, notices, digests) = (self.media.clone(), self.notices.clone(), self.digests.clone());
        Self { media, left, right: Some(right), notices, digests, ..*self }
    }

    pub fn voices(&self) -> Voices {
        match &self.right {
            Some(Lane { open: None, .. }) => Voices::Channels,
            Some(_) => Voices::Separated,
            None => Voices::Mixed,
        }
    }

    /// Whether nothing says whose its speech is.
    pub fn is_mixed(&self) -> bool {
        self.voices() == Voices::Mixed
    }

    /// In a mix, both sides are the one lane.
    pub fn lane(&self, side: Side) -> &Lane {
        self.right.as_ref().filter(|_| side == Side::Right).unwrap_or(&self.left)
    }

    pub fn sample_rate_hz(&self) -> u32 {
        self.left.sample_rate_hz.max(self.lane(Side::Right).sample_rate_hz)
    }

    pub fn span(&self) -> Span<RecMs> {
        Span::new(RecMs(0), RecMs(self.duration_ms))
    }

    /// Each file's SHA-256, in the order of [`Media::files`]. Only marks and studies need it, so it is computed on demand.
    pub fn digests(&self) -> Result<&[String]> {
        let digests = self.digests.get_or_init(|| self.media.files().into_iter().map(sha256).collect());
        digests.as_deref().map_err(Clone::clone)
    }
}

/// Whether one channel is the other at some gain. Lossy codecs leave the two copies of a mix slightly apart.
pub(super) fn same_signal(left: &Envelope, right: &Envelope) -> bool {
    /// Frames this far under the loudest are mostly the codec's or the line's own noise.
    const LOUD_DB: f32 = 28.0;
    const APART_DB: f32 = 1.5;
    /// A fainter copy is one speaker leaking into an empty channel.
    const MOST_GAIN_DB: f32 = 20.0;
    /// Two steady sounds have the same envelope without being the same, so the level must often dip this far.
    const DIP_DB: f32 = 6.0;
    let top_db = |envelope: &Envelope| envelope.level_db.iter().copied().fold(SILENCE_DB, f32::max);
    let (left_top_db, right_top_db) = (top_db(left), top_db(right));
    let gain_db = left_top_db - right_top_db;
    let (mut loud, mut dipping, mut differing) = (0, 0, 0);
    for (left_db, right_db) in left.level_db.iter().zip(&right.level_db) {
        if left_db.max(right_db + gain_db) > (left_top_db - LOUD_DB).max(SILENCE_DB) {
            loud += 1;
            dipping += usize::from(left_top_db - left_db > DIP_DB);
            differing += usize::from((left_db - right_db - gain_db).abs() > APART_DB);
        }
    }
    let is_telling = gain_db.abs() <= APART_DB || (gain_db.abs() <= MOST_GAIN_DB && dipping * 5 > loud);
    is_telling && differing * 50 < loud
}

fn sha256(file: &AudioFile) -> Result<String> {
    let mut hasher = Sha256::new();
    file.read_blocks(|block| hasher.update(block))?;
    Ok(earwitness_model::text::hex(&hasher.finalize()))
}
