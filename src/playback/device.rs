//! The sound device, through rodio.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use rodio::cpal::BufferSize;
use rodio::{ChannelCount, DeviceSinkBuilder, MixerDeviceSink, SampleRate, Source, nz};

use super::feed::{Chunk, Feed};
use super::{Ending, Event, Order, Report, Request, interruption};
use crate::call::{RecMs, Span};
use crate::marks::Via;

/// Small enough that sound starts within a few hundredths of a second.
const BUFFER_FRAMES: u32 = 512;
/// Chunks decoded ahead of the device.
const AHEAD: usize = 8;
const POLL: Duration = Duration::from_millis(8);
/// A device that vanishes raises errors or not, as its driver pleases; it always stops taking samples.
const STALL: Duration = Duration::from_secs(3);

/// Opens on first use, and again after a failure.
#[derive(Default)]
pub struct Output {
    sink: Option<MixerDeviceSink>,
}

impl Output {
    pub fn play(&mut self, request: &Request, inbox: &Receiver<Order>, report: &Report) -> Result<Ending, String> {
        let sink = match self.sink.take() {
            Some(sink) => sink,
            None => open().map_err(|error| {
                format!("No sound device. Connect one and press the key again, or use --player COMMAND. ({error})")
            })?,
        };
        let stopped = Arc::new(AtomicBool::new(false));
        let ending = stream(&sink, request, inbox, report, stopped.clone());
        stopped.store(true, Ordering::Relaxed);
        if ending.is_ok() {
            self.sink = Some(sink);
        } else {
            // Closing a stuck device waits for it, perhaps for ever.
            std::thread::spawn(move || drop(sink));
        }
        ending
    }
}

fn open() -> Result<MixerDeviceSink, rodio::DeviceSinkError> {
    // ALSA and rodio both print their troubles, which would land in the middle of the screen.
    #[cfg(target_os = "linux")]
    let _quiet = alsa::Output::local_error_handler();
    let with_buffer = |size| {
        DeviceSinkBuilder::from_default_device()?.with_buffer_size(size).with_error_callback(|_| {}).open_stream()
    };
    let mut sink = with_buffer(BufferSize::Fixed(BUFFER_FRAMES)).or_else(|_| with_buffer(BufferSize::Default))?;
    sink.log_on_drop(false);
    Ok(sink)
}

fn stream(
    sink: &MixerDeviceSink,
    request: &Request,
    inbox: &Receiver<Order>,
    report: &Report,
    stopped: Arc<AtomicBool>,
) -> Result<Ending, String> {
    let rate = sink.config().sample_rate();
    let mut feed = Feed::new(request, rate.get())?;
    let ((queue, chunks), (consumed, played)) = (mpsc::channel(), mpsc::channel());
    let mut source = Some(Queue { chunks, consumed, stopped, rate, current: None, silence: 0 });
    let (mut queue, mut in_flight, mut progressed) = (Some(queue), 0, Instant::now());
    loop {
        while in_flight < AHEAD
            && let Some(sender) = &queue
        {
            match feed.next().transpose()? {
                Some(chunk) => in_flight += usize::from(sender.send(chunk).is_ok()),
                None => queue = None,
            }
        }
        // Added only now, so that it does not begin by running dry.
        source.take().into_iter().for_each(|source| sink.mixer().add(source));
        let ending = interruption(inbox, POLL);
        for span in played.try_iter() {
            (in_flight, progressed) = (in_flight - 1, Instant::now());
            report(request.id, Event::Played(span, Via::Device));
        }
        match ending {
            Some(ending) => return Ok(ending),
            None if queue.is_none() && in_flight == 0 => return Ok(Ending::Finished),
            None if progressed.elapsed() > STALL => {
                return Err("The sound device stopped. Check it and press the key again.".into());
            }
            None => {}
        }
    }
}

/// The source that the device pulls from. A chunk counts as played only once its last sample has been taken.
struct Queue {
    chunks: Receiver<Chunk>,
    consumed: Sender<Span<RecMs>>,
    stopped: Arc<AtomicBool>,
    rate: SampleRate,
    current: Option<(std::vec::IntoIter<f32>, Span<RecMs>)>,
    /// Samples still to give of a silent frame, which keeps left and right in step when decoding falls behind.
    silence: u8,
}

impl Iterator for Queue {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        loop {
            if self.stopped.load(Ordering::Relaxed) {
                return None;
            }
            if self.silence > 0 {
                self.silence -= 1;
                return Some(0.0);
            }
            if let Some(sample) = self.current.as_mut().and_then(|(samples, _)| samples.next()) {
                return Some(sample);
            }
            if let Some((_, source)) = self.current.take() {
                self.consumed.send(source).ok()?;
            }
            match self.chunks.try_recv() {
                Ok(chunk) => self.current = Some((chunk.samples.into_iter(), chunk.source)),
                Err(TryRecvError::Empty) => self.silence = 2,
                Err(TryRecvError::Disconnected) => return None,
            }
        }
    }
}

impl Source for Queue {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        nz!(2)
    }

    fn sample_rate(&self) -> SampleRate {
        self.rate
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
