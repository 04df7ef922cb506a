//! Runs each task off the thread that draws, and sends its result back.

use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::call::RecordingId;
use earwitness_model::source::Source;

use super::Wake;
use super::jobs::{Jobs, Services};
use crate::playback::Player;
use crate::tui::message::Msg;
use crate::tui::problems::save_draft;
use crate::tui::settings::Settings;
use crate::tui::task::{RequestId, Task};

const WATCH_EVERY: Duration = Duration::from_secs(1);
/// In a folder that is slow to list, watching rests this many times as long as a look takes.
const WATCH_REST: u32 = 10;

pub struct Workers {
    jobs: Arc<Jobs>,
    sender: Sender<Wake>,
    player: Player,
    /// The threads that write files. Quitting waits for them.
    writers: Vec<JoinHandle<()>>,
}

/// Returns whether the interface is still there.
fn send(sender: &Sender<Wake>, msg: Msg) -> bool {
    sender.send(Wake::Msg(msg)).is_ok()
}

impl Workers {
    pub fn start(services: Services, settings: Settings, sender: Sender<Wake>) -> Self {
        let for_player = sender.clone();
        let player = Player::new(services.player.clone(), move |id, event| {
            send(&for_player, Msg::Playback(id, event));
        });
        let keeps_watching = settings.watch;
        let jobs = Arc::new(Jobs::new(services, settings));
        let workers = Self { jobs, sender, player, writers: Vec::new() };
        let (jobs, sender) = workers.shared();
        thread::spawn(move || watch(&jobs, &sender, keeps_watching));
        workers
    }

    fn shared(&self) -> (Arc<Jobs>, Sender<Wake>) {
        (self.jobs.clone(), self.sender.clone())
    }

    /// `job` as a closure for another thread, which sends the result back.
    fn sending<J: FnOnce(&Jobs) -> Msg + Send>(&self, job: J) -> impl FnOnce() + Send + use<J> {
        let (jobs, sender) = self.shared();
        move || {
            send(&sender, job(&jobs));
        }
    }

    pub fn perform(&mut self, task: Task) {
        self.writers.retain(|writer| !writer.is_finished());
        match task {
            Task::Play(request) => self.player.order(Some(request)),
            Task::Stop => self.player.order(None),
            Task::Summarise(request, source) => {
                rayon::spawn_fifo(self.sending(move |jobs| jobs.summarise(request, &source)));
            }
            Task::SetRoles(request, source, to_swapped) => {
                rayon::spawn_fifo(self.sending(move |jobs| jobs.set_roles(request, &source, to_swapped)));
            }
            Task::Open(request, source) => {
                let (jobs, sender) = self.shared();
                thread::spawn(move || open(&jobs, &sender, request, &source));
            }
            Task::Ask(inquiry) => {
                let (jobs, sender) = self.shared();
                thread::spawn(move || jobs.ask(&inquiry, |msg| _ = send(&sender, msg)));
            }
            Task::Save(mark) => self.writers.push(thread::spawn(self.sending(move |jobs| jobs.save(mark)))),
            Task::HandOff(what) => self.writers.push(thread::spawn(self.sending(move |jobs| jobs.hand_off(&what)))),
            Task::WriteProblems(page) => {
                self.writers.push(thread::spawn(self.sending(move |jobs| jobs.write_problems(&page))));
            }
            Task::DraftRule(draft) => {
                self.writers.push(thread::spawn(self.sending(move |_| Msg::HandedOff(save_draft(&draft)))));
            }
            Task::Transcribe(call, diagnosis, window) => {
                thread::spawn(self.sending(move |jobs| jobs.transcribe(call, &diagnosis, window)));
            }
            Task::Suspend | Task::Quit | Task::Fail(_) => {}
        }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.player.order(None);
        for writer in self.writers.drain(..) {
            // A writer that panicked has already said so.
            let _ = writer.join();
        }
    }
}

/// Polls, because recordings often land on network mounts, which raise no file events.
fn watch(jobs: &Jobs, sender: &Sender<Wake>, keeps_watching: bool) {
    loop {
        let started = Instant::now();
        if !send(sender, jobs.discover()) || !keeps_watching {
            return;
        }
        thread::sleep(WATCH_EVERY.max(WATCH_REST * started.elapsed()));
    }
}

fn open(jobs: &Jobs, sender: &Sender<Wake>, request: RequestId, source: &Source) {
    let opened = jobs.open(source);
    let recordings_of = |diagnosis: &Diagnosis| {
        let audio = |id| Some(diagnosis.evidence().recording(id)?.recording.clone());
        [RecordingId::Main, RecordingId::Carrier].map(audio)
    };
    let recordings: Vec<_> = opened.iter().flatten().flat_map(recordings_of).flatten().collect();
    send(sender, Msg::Opened(request, opened));
    // Hashed now, the first mark need not wait for it, and it is of the audio that was analysed.
    for recording in recordings {
        let _ = recording.digests();
    }
}
