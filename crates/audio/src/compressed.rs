//! MP3, FLAC, Vorbis, AAC, Opus and AIFF, with encoder delay trimmed so that sample 0 is the recording's start.

use std::fs::File;
use std::path::Path;

use opus_pure::OpusDecoder;
use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_MP3, CODEC_ID_OPUS, CODEC_ID_VORBIS};
use symphonia::core::codecs::audio::{AudioCodecId, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error;
use symphonia::core::formats::probe::Hint;
use symphonia::core::formats::{FormatOptions, FormatReader, SeekMode, SeekTo, Track, TrackType};
use symphonia::core::io::{MediaSource, MediaSourceStream, MediaSourceStreamOptions};
use symphonia::core::meta::MetadataOptions;
use symphonia::core::packet::Packet;
use symphonia::core::units::Timestamp;

use super::decoder::{Block, Decoder, Refusal};
use super::pcm::tame;
use super::recording::Damage;

const OPUS_RATE_HZ: u32 = 48_000;
const OPUS_LONGEST_PACKET: usize = 5760;
/// The demuxer ignores an M4A's edit list, which nearly always skips one frame of priming.
const AAC_PRIMING: i64 = 1024;
/// Decoders carry state between packets, so a seek lands this many samples early.
const PRE_ROLL: i64 = 4608;
/// WebM stamps packets to the millisecond, and a browser by the wall clock. Obeying such stamps would put clicks in the audio.
const COARSE_SLACK_MS: u64 = 30;
/// Lost packets become silence, to keep later audio in its place; a file may claim no more than this.
const MAX_LOST_S: i64 = 120;
/// The silence is held in memory, so a higher rate buys no more of it.
const MAX_LOST_SAMPLES: i64 = MAX_LOST_S * 48_000;
const UNKNOWN_CODEC: &str = "it is audio in a codec that is not read";
const JOINED_STREAMS: &str = "it holds several streams in a row; join them with `ffmpeg -i FILE call.wav`";

enum Codec {
    Symphonia(Box<dyn AudioDecoder>, Vec<Vec<f32>>),
    Opus(Box<OpusDecoder>, Vec<f32>),
}

pub struct Compressed {
    reader: Box<dyn FormatReader>,
    codec: Codec,
    codec_id: AudioCodecId,
    track_id: u32,
    sample_rate_hz: u32,
    channels: usize,
    samples_per_tick: f64,
    /// The timestamp, in samples, of the recording's first sample.
    origin: i64,
    /// The next sample to hand out.
    position: i64,
    /// Where the next packet begins if it follows the last without a gap. Unknown after a seek.
    next_start: Option<i64>,
    /// A packet that a seek read, and that is the next to decode.
    held: Option<Packet>,
    lost: i64,
    /// The length, or the demuxer's guess at it.
    likely_samples: Option<u64>,
    declared_samples: Option<u64>,
    damage: Option<Damage>,
}

/// Whether the file is a film or a photo. One that cannot be read is not known to be either.
pub fn has_pictures(path: &Path) -> bool {
    let reader = File::open(path).ok().and_then(|file| demuxer(Box::new(file)).ok());
    reader.is_some_and(|reader| reader.tracks().iter().any(|track| track.track_type() == Some(TrackType::Video)))
}

fn demuxer(source: Box<dyn MediaSource>) -> Result<Box<dyn FormatReader>, Error> {
    let stream = MediaSourceStream::new(source, MediaSourceStreamOptions::default());
    symphonia::default::get_probe().probe(&Hint::new(), stream, FormatOptions::default(), MetadataOptions::default())
}

fn audio_tracks(reader: &dyn FormatReader) -> impl Iterator<Item = &Track> {
    reader.tracks().iter().filter(|track| track.track_type() == Some(TrackType::Audio))
}

impl Compressed {
    /// `nth_track` counts the audio tracks from 0.
    pub fn open(source: Box<dyn MediaSource>, nth_track: usize) -> Result<Self, Refusal> {
        let unreadable =
            |error| format!("the audio cannot be decoded ({error}); export it again, or convert it to WAV");
        let reader = demuxer(source).map_err(unreadable)?;
        // The demuxer does not know every codec that a container may hold, and then does not call the track audio.
        let no_audio = || {
            if reader.tracks().iter().all(|track| track.track_type() == Some(TrackType::Video)) {
                "it has no audio track; export the recording again".into()
            } else {
                Refusal::NotDecoded(UNKNOWN_CODEC.into())
            }
        };
        let track = audio_tracks(&*reader).nth(nth_track).ok_or_else(no_audio)?;
        let params = track.codec_params.as_ref().and_then(|params| params.audio()).ok_or_else(no_audio)?;
        let (codec, sample_rate_hz, channels) = if params.codec == CODEC_ID_OPUS {
            let channels = params.channels.as_ref().map_or(0, Channels::count);
            let decoder = OpusDecoder::new(OPUS_RATE_HZ as i32, channels).map_err(|_| {
                Refusal::NotDecoded(format!("it is Opus audio with {channels} channels, which is not read"))
            })?;
            (Codec::Opus(Box::new(decoder), vec![0.0; OPUS_LONGEST_PACKET * channels]), OPUS_RATE_HZ, channels)
        } else {
            let mut options = AudioDecoderOptions::default();
            options.gapless = false;
            let decoder =
                symphonia::default::get_codecs().make_audio_decoder(params, &options).map_err(|error| match error {
                    Error::Unsupported(_) => Refusal::NotDecoded(UNKNOWN_CODEC.into()),
                    _ => unreadable(error).into(),
                })?;
            let params = decoder.codec_params();
            let (rate_hz, channels) = (params.sample_rate, params.channels.as_ref().map(Channels::count));
            (Codec::Symphonia(decoder, Vec::new()), rate_hz.unwrap_or(0), channels.ok_or_else(no_audio)?)
        };
        let tick_s = track.time_base.map(|base| f64::from(base.numer.get()) / f64::from(base.denom.get()));
        let samples_per_tick = tick_s.map_or(1.0, |tick_s| tick_s * f64::from(sample_rate_hz));
        // Delay is stamped with negative times, except in AAC and Opus.
        let priming = match (params.codec, track.delay) {
            (CODEC_ID_AAC, None) => AAC_PRIMING,
            (CODEC_ID_OPUS, Some(pre_skip)) => pre_skip.into(),
            _ => 0,
        };
        let origin = ((track.start_ts.get().max(0) as f64 * samples_per_tick).round() as i64).saturating_add(priming);
        // Without its encoder's tag, an MP3's length is only a guess from the bit rate.
        let declared_samples = track.num_frames.filter(|_| params.codec != CODEC_ID_MP3 || track.delay.is_some());
        let (track_id, codec_id, likely_samples) = (track.id, params.codec, track.num_frames);
        Ok(Self {
            reader,
            codec,
            codec_id,
            track_id,
            sample_rate_hz,
            channels,
            samples_per_tick,
            origin,
            position: 0,
            next_start: None,
            held: None,
            lost: 0,
            likely_samples,
            declared_samples,
            damage: None,
        })
    }

    pub fn audio_tracks(&self) -> usize {
        audio_tracks(&*self.reader).count()
    }

    fn in_samples(&self, ticks: f64) -> i64 {
        (ticks * self.samples_per_tick).round() as i64
    }

    fn stamp_of(&self, packet: &Packet) -> i64 {
        self.in_samples(packet.pts.get() as f64).saturating_sub(self.origin)
    }

    /// True of WebM and Matroska.
    fn has_coarse_stamps(&self) -> bool {
        self.samples_per_tick > 1.5
    }

    /// Reads on to the first packet at or after `sample`, and decodes nothing.
    fn skip_to(&mut self, sample: i64) -> Result<(), String> {
        while let Some(packet) = self.next_packet()? {
            if self.stamp_of(&packet) >= sample {
                self.held = Some(packet);
                break;
            }
        }
        Ok(())
    }

    /// The timestamp places each packet, so that a seek and a full pass agree on every sample's position.
    fn start_of(&self, packet: &Packet) -> i64 {
        let stamped = self.stamp_of(packet);
        let slack = if self.has_coarse_stamps() { COARSE_SLACK_MS * u64::from(self.sample_rate_hz) / 1000 } else { 0 };
        self.next_start.filter(|next| next.abs_diff(stamped) <= slack).unwrap_or(stamped)
    }

    /// How many of a packet's `decoded` samples belong to the recording.
    fn unpadded(&self, packet: &Packet, decoded: usize) -> usize {
        match self.codec_id {
            // An M4A leaves its padding out of the last packet's duration. Matroska's packets may have none.
            CODEC_ID_AAC if !self.has_coarse_stamps() => decoded.min(self.in_samples(packet.dur.get() as f64) as usize),
            // The demuxer would trim everything past its guess at the length.
            CODEC_ID_MP3 if self.declared_samples.is_none() => decoded,
            _ => decoded.saturating_sub(self.in_samples(packet.trim_end.get() as f64) as usize),
        }
    }

    /// Whether the packet could be decoded.
    fn decode(&mut self, packet: &Packet, block: &mut Block) -> bool {
        match &mut self.codec {
            Codec::Symphonia(decoder, planes) => {
                let Ok(decoded) = decoder.decode(packet) else { return false };
                decoded.copy_to_vecs_planar(planes);
                for (channel, out) in block.iter_mut().enumerate().take(self.channels) {
                    out.clear();
                    let plane = planes.get(channel).or(planes.first()).map_or(&[][..], Vec::as_slice);
                    out.extend(plane.iter().map(|&sample| tame(sample)));
                }
            }
            Codec::Opus(decoder, interleaved) => {
                let Ok(samples) = decoder.decode(&packet.data, OPUS_LONGEST_PACKET, interleaved) else { return false };
                for (channel, out) in block.iter_mut().enumerate().take(self.channels) {
                    out.clear();
                    out.extend(interleaved.chunks_exact(self.channels).take(samples).map(|frame| tame(frame[channel])));
                }
            }
        }
        true
    }

    fn next_packet(&mut self) -> Result<Option<Packet>, String> {
        if let Some(packet) = self.held.take() {
            return Ok(Some(packet));
        }
        loop {
            match self.reader.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track_id => return Ok(Some(packet)),
                Ok(Some(_)) => {}
                Err(Error::ResetRequired) => {
                    return Err(JOINED_STREAMS.into());
                }
                end => {
                    if self.ends_early(end.err().as_ref()) {
                        self.damage = Some(Damage::Truncated);
                    }
                    return Ok(None);
                }
            }
        }
    }

    fn ends_early(&self, error: Option<&Error>) -> bool {
        let Some(all) = self.declared_samples else {
            // Ogg gives its length only on its last page, and fails to read on when that is gone.
            let is_ogg = matches!(self.codec_id, CODEC_ID_OPUS | CODEC_ID_VORBIS) && !self.has_coarse_stamps();
            return is_ogg && matches!(error, Some(Error::IoError(_)));
        };
        // An Ogg stream counts from its first timestamp, which need not be zero.
        let reached = self.position.saturating_add(self.origin) as u64;
        all.saturating_sub(reached) > u64::from(self.sample_rate_hz) / 4
    }
}

impl Decoder for Compressed {
    fn sample_rate_hz(&self) -> u32 {
        self.sample_rate_hz
    }

    fn channels(&self) -> usize {
        self.channels
    }

    fn read(&mut self, block: &mut Block) -> Result<bool, String> {
        while let Some(packet) = self.next_packet()? {
            if !self.decode(&packet, block) || block[0].is_empty() {
                continue;
            }
            let start = self.start_of(&packet);
            // Files that were joined end to end count from zero again.
            if self.next_start.is_some_and(|due| due.saturating_sub(start) > i64::from(self.sample_rate_hz)) {
                return Err(JOINED_STREAMS.into());
            }
            self.next_start = Some(start.saturating_add(block[0].len() as i64));
            let kept = self.unpadded(&packet, block[0].len());
            let gap = start.saturating_sub(self.position);
            self.lost = self.lost.saturating_add(gap.max(0));
            if self.lost > i64::from(self.sample_rate_hz) / 2 {
                self.damage = Some(Damage::Holes);
            }
            if self.lost > MAX_LOST_SAMPLES.min(MAX_LOST_S * i64::from(self.sample_rate_hz)) {
                return Ok(false);
            }
            for out in block.iter_mut().take(self.channels) {
                out.truncate(kept);
                out.splice(
                    ..(gap.min(0).unsigned_abs() as usize).min(kept),
                    std::iter::repeat_n(0.0, gap.max(0) as usize),
                );
            }
            self.position += block[0].len() as i64;
            if !block[0].is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn seek(&mut self, sample: u64) -> Result<(), String> {
        let (from, target) = (self.position, sample as i64);
        (self.position, self.lost) = (target, 0);
        let early = (target - PRE_ROLL).max(0);
        if (early..=target).contains(&from) {
            return Ok(());
        }
        self.next_start = None;
        match &mut self.codec {
            Codec::Symphonia(decoder, _) => decoder.reset(),
            Codec::Opus(decoder, _) => decoder.reset_state().map_err(|error| error.to_string())?,
        }
        // The WebM demuxer gives no more packets after some seeks that it reports as made.
        if self.has_coarse_stamps() {
            let earlier = early - OPUS_LONGEST_PACKET as i64;
            return if from <= target { self.skip_to(earlier) } else { Err("cannot seek back in it".into()) };
        }
        let ts = Timestamp::new((early.saturating_add(self.origin) as f64 / self.samples_per_tick) as i64);
        let sought = self.reader.seek(SeekMode::Accurate, SeekTo::Timestamp { ts, track_id: self.track_id });
        // Going forward, a failed seek only costs time: reading drops what comes before the target.
        if from <= target { Ok(()) } else { sought.map(drop).map_err(|error| format!("cannot seek in it: {error}")) }
    }

    fn count_samples(&mut self) -> u64 {
        self.declared_samples.filter(|_| !self.has_coarse_stamps()).unwrap_or_else(|| {
            let last = std::iter::from_fn(|| self.next_packet().ok()?).last();
            last.map_or(0, |last| self.stamp_of(&last).max(0) as u64)
        })
    }

    fn damage(&self) -> Option<Damage> {
        self.damage
    }

    fn costly_samples(&self) -> Option<u64> {
        self.likely_samples
    }
}
