//! The sound device, through rodio.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::time::{Duration, Instant};

use earwitness_analysis::marks::Via;
use earwitness_model::call::{RecMs, Span};
use rodio::cpal::BufferSize;
use rodio::{ChannelCount, DeviceSinkBuilder, MixerDeviceSink, SampleRate, Source, nz};

use super::feed::{Chunk, Feed};
use super::{Ending, Event, Order, Report, Request, interruption};

/// Small enough that sound starts within a few hundredths of a second.
const BUFFER_FRAMES: u32 = 512;
/// Chunks decoded ahead of the device.
const AHEAD: usize = 8;
const POLL: Duration = Duration::from_millis(8);
/// A device that vanishes either stops taking samples, or takes them and raises an error each time.
const STALL: Duration = Duration::from_secs(3);
const MOST_ERRORS_RUNNING: u32 = 10;

/// Opens on first use, and again after a failure.
#[derive(Default)]
pub struct Output {
    /// With whether it has raised an error since the last look.
    sink: Option<(MixerDeviceSink, Arc<AtomicBool>)>,
}

impl Output {
    pub fn play(&mut self, request: &Request, inbox: &Receiver<Order>, report: &Report) -> Result<Ending, String> {
        let (sink, erred) = match self.sink.take() {
            Some(sink) => sink,
            None => open().map_err(|error| {
                format!("No sound device. Connect one and press the key again, or use --player COMMAND. ({error})")
            })?,
        };
        let stopped = Arc::new(AtomicBool::new(false));
        let ending = stream(&sink, &erred, request, inbox, report, stopped.clone());
        stopped.store(true, Ordering::Relaxed);
        if ending.is_ok() {
            self.sink = Some((sink, erred));
        } else {
            // Closing a stuck device waits for it, perhaps for ever.
            std::thread::spawn(move || {
                hush();
                drop(sink);
            });
        }
        ending
    }
}

/// ALSA prints its troubles, which would land in the middle of the screen. This holds for the calling thread only.
fn hush() {
    #[cfg(target_os = "linux")]
    let _quiet = alsa::Output::local_error_handler();
}

fn open() -> Result<(MixerDeviceSink, Arc<AtomicBool>), rodio::DeviceSinkError> {
    hush();
    let erred = Arc::new(AtomicBool::new(false));
    let with_buffer = |size| {
        let erred = erred.clone();
        let on_error = move |_| {
            erred.store(true, Ordering::Relaxed);
            // This drops the messages kept so far. The pause keeps a dead device from being retried flat out.
            hush();
            std::thread::sleep(Duration::from_millis(2));
        };
        DeviceSinkBuilder::from_default_device()?.with_buffer_size(size).with_error_callback(on_error).open_stream()
    };
    let mut sink = with_buffer(BufferSize::Fixed(BUFFER_FRAMES)).or_else(|_| with_buffer(BufferSize::Default))?;
    sink.log_on_drop(false);
    // An empty source is the only way to run something on the device's thread.
    sink.mixer().add(rodio::source::EmptyCallback::new(Box::new(hush)));
    Ok((sink, erred))
}

fn stream(
    sink: &MixerDeviceSink,
    erred: &AtomicBool,
    request: &Request,
    inbox: &Receiver<Order>,
    report: &Report,
    stopped: Arc<AtomicBool>,
) -> Result<Ending, String> {
    let rate = sink.config().sample_rate();
    let mut feed = Feed::new(request, rate.get())?;
    // For a device with one channel, rodio keeps the left and drops the right.
    if sink.config().channel_count().get() == 1 {
        feed.mix_down();
    }
    let ((queue, chunks), (consumed, played)) = (mpsc::channel(), mpsc::channel());
    let mut source = Some(Queue { chunks, consumed, stopped, rate, current: None, silence: 0 });
    let (mut queue, mut in_flight, mut progressed) = (Some(queue), 0, Instant::now());
    let mut errors_running = 0;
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
        let taken: Vec<_> = played.try_iter().collect();
        if !taken.is_empty() {
            (in_flight, progressed) = (in_flight - taken.len(), Instant::now());
            errors_running = if erred.swap(false, Ordering::Relaxed) { errors_running + 1 } else { 0 };
        }
        for span in taken {
            // What the device took along with an error may never have sounded.
            let event = if errors_running == 0 { Event::Played(span, Via::Device) } else { Event::Reached(span.end) };
            report(request.id, event);
        }
        match ending {
            Some(ending) => return Ok(ending),
            None if queue.is_none() && in_flight == 0 => return Ok(Ending::Finished),
            None if progressed.elapsed() > STALL || errors_running > MOST_ERRORS_RUNNING => {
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
