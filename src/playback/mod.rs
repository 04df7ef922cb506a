//! Plays a window of the recording on a sound device or through another program, and reports what was really played.

#[cfg(feature = "playback")]
mod device;
mod external;
mod feed;
#[cfg(any(test, not(feature = "playback")))]
mod installed;
mod stretch;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use earwitness_analysis::marks::Via;
use earwitness_audio::Recording;
use earwitness_model::call::{RecMs, Side, Span};
use earwitness_model::panics::contained;

#[derive(Clone, Debug)]
pub struct Request {
    /// Comes back with every event, so that late news of an earlier request can be told apart.
    pub id: u64,
    pub recording: Arc<Recording>,
    pub pieces: Vec<Span<RecMs>>,
    /// One side, heard in both ears, or the left ear's and then the right ear's.
    pub sides: Vec<Side>,
    pub gain_db: f32,
    /// 1 is true speed; the pitch is the same at any.
    pub speed: f32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// This stretch has gone out.
    Played(Span<RecMs>, Via),
    /// The player should be about here. It proves nothing.
    Reached(RecMs),
    Finished,
    /// What went wrong and what to do about it.
    Failed(String),
}

type Report = Arc<dyn Fn(u64, Event) + Send + Sync>;

/// A request to play, or `None` to stop.
type Order = Option<Request>;

/// Plays one request at a time on a thread of its own. Dropping it stops the sound.
pub struct Player {
    orders: Option<Sender<Order>>,
    thread: Option<std::thread::JoinHandle<()>>,
}

impl Player {
    /// With a `command`, audio goes to that program instead of the sound device. A build with no device looks
    /// for such a program itself.
    pub fn new(command: Option<Vec<String>>, report: impl Fn(u64, Event) + Send + Sync + 'static) -> Self {
        #[cfg(not(feature = "playback"))]
        let command = command.or_else(|| installed::player(&std::env::var_os("PATH")?));
        let (orders, inbox) = mpsc::channel();
        // Only an external player must be waited for, so that it is not left running; a stuck device must not hold up quitting.
        let must_join = command.is_some();
        let thread = std::thread::spawn(move || serve(command.as_deref(), &inbox, &(Arc::new(report) as Report)));
        Self { orders: Some(orders), thread: must_join.then_some(thread) }
    }

    pub fn order(&self, order: Order) {
        // The thread outlives every order, since it ends only when this sender is dropped.
        let _ = self.orders.as_ref().map(|orders| orders.send(order));
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.orders = None;
        let _ = self.thread.take().map(std::thread::JoinHandle::join);
    }
}

/// How a request ended.
enum Ending {
    Finished,
    /// Another order came, or the player was dropped.
    Interrupted(Order),
}

fn serve(command: Option<&[String]>, inbox: &Receiver<Order>, report: &Report) {
    #[cfg(feature = "playback")]
    let mut device = device::Output::default();
    let mut pending = None;
    while let Some(order) = pending.take().or_else(|| inbox.recv().ok()) {
        // Of the orders that piled up behind a held key, only the last matters.
        let Some(request) = inbox.try_iter().last().unwrap_or(order) else { continue };
        let path = &request.recording.lane(Side::Left).file.path;
        let ending = contained(path, || {
            Ok(match command {
                Some(command) => external::play(command, &request, inbox, report),
                #[cfg(feature = "playback")]
                None => device.play(&request, inbox, report),
                #[cfg(not(feature = "playback"))]
                None => Err(
                    "No player was found. Install aplay, paplay or ffplay and start again, or use --player COMMAND."
                        .to_owned(),
                ),
            })
        });
        match ending.map_err(|error| error.to_string()).flatten() {
            Ok(Ending::Finished) => report(request.id, Event::Finished),
            Ok(Ending::Interrupted(next)) => pending = Some(next),
            Err(remedy) => report(request.id, Event::Failed(remedy)),
        }
    }
}

/// Waits a moment for another order. A dropped player counts as an order to stop.
fn interruption(inbox: &Receiver<Order>, wait: std::time::Duration) -> Option<Ending> {
    match inbox.recv_timeout(wait) {
        Err(mpsc::RecvTimeoutError::Timeout) => None,
        order => Some(Ending::Interrupted(order.ok().flatten())),
    }
}
