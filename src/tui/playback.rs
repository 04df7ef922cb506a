//! What is playing, from where, how fast and how loud.

use std::ops::RangeInclusive;

use earwitness_model::call::{CallMs, Channel, RecMs, Span};

use super::keys::Action;
use super::task::{Response, Task};
use super::view::View;
use crate::playback::{Event, Request};

const SPEEDS: [f32; 7] = [0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0];
/// An index into `SPEEDS`.
const TRUE_SPEED: usize = 2;
const GAINS_DB: RangeInclusive<i8> = -12..=48;

#[derive(Debug)]
pub struct Playback {
    /// An index into `SPEEDS`.
    speed: usize,
    gain_db: i8,
    is_looping: bool,
    state: State,
    playhead: Option<CallMs>,
    /// The channel last played, which a fault is marked on.
    last_channel: Option<Channel>,
    /// The player is another program, whose playing counts only once it has finished.
    is_external: bool,
    last_request: u64,
    /// The requests whose audio counts as heard. The one before the current may still report what it had played.
    counted: Vec<(u64, Channel)>,
}

#[derive(Clone, Copy, Debug)]
enum State {
    Stopped,
    Playing(Clip),
    Paused(Clip),
}

#[derive(Clone, Copy, Debug)]
struct Clip {
    channel: Channel,
    span: Span,
    /// It goes on through the call, and the selection follows.
    moves_selection: bool,
}

impl Default for Playback {
    fn default() -> Self {
        Self {
            speed: TRUE_SPEED,
            gain_db: 0,
            is_looping: false,
            state: State::Stopped,
            playhead: None,
            last_channel: None,
            is_external: false,
            last_request: 0,
            counted: Vec::new(),
        }
    }
}

impl Playback {
    pub fn playhead(&self) -> Option<CallMs> {
        self.playhead
    }

    pub fn last_channel(&self) -> Option<Channel> {
        self.last_channel
    }

    pub fn playing_channel(&self) -> Option<Channel> {
        self.playing().map(|clip| clip.channel)
    }

    pub fn is_paused(&self) -> bool {
        matches!(self.state, State::Paused(_))
    }

    /// Another program is playing, and nothing of that counts yet.
    pub fn awaits_external_player(&self) -> bool {
        self.is_external && self.playing().is_some()
    }

    /// The playhead, while there is sound.
    pub fn playing_at(&self) -> Option<CallMs> {
        self.playing().and(self.playhead)
    }

    /// The playhead, while the selection is to follow it.
    pub fn leading_playhead(&self) -> Option<CallMs> {
        self.playing().filter(|clip| clip.moves_selection).and(self.playhead)
    }

    /// The settings that are not at their default, in words.
    pub fn adjustments(&self) -> Vec<String> {
        let looping = self.is_looping.then(|| "loop".to_owned());
        let speed = (self.speed != TRUE_SPEED).then(|| format!("speed {}x", SPEEDS[self.speed]));
        let gain = (self.gain_db != 0).then(|| format!("gain {:+} dB", self.gain_db));
        [looping, speed, gain].into_iter().flatten().collect()
    }

    fn playing(&self) -> Option<Clip> {
        match self.state {
            State::Playing(clip) => Some(clip),
            State::Stopped | State::Paused(_) => None,
        }
    }

    pub fn act(&mut self, action: Action, view: &View) -> Response {
        let position = self.playhead.unwrap_or(view.played_window().start);
        match action {
            Action::Play(channel) => self.play_window(channel, view),
            Action::Enter => self.play_window(view.channel(), view),
            Action::PlayOn => {
                let span = view.evidence().span();
                self.start(Clip { channel: Channel::Both, span, moves_selection: true }, position, view)
            }
            Action::Pause if self.playing().is_some() => self.pause(),
            Action::Pause => self.resume(view),
            Action::SeekMs(ms) => self.seek(position + ms, view),
            Action::Loop => {
                self.is_looping = !self.is_looping;
                Response::none()
            }
            Action::GainDb(db) => {
                self.gain_db = (self.gain_db + db).clamp(*GAINS_DB.start(), *GAINS_DB.end());
                self.restart(view)
            }
            Action::Speed(change) => {
                self.speed = self.speed.saturating_add_signed(change).min(SPEEDS.len() - 1);
                self.restart(view)
            }
            _ => Response::none(),
        }
    }

    pub fn play_window(&mut self, channel: Channel, view: &View) -> Response {
        let span = view.played_window();
        self.start(Clip { channel, span, moves_selection: false }, span.start, view)
    }

    fn resume(&mut self, view: &View) -> Response {
        let channel = self.last_channel.unwrap_or(view.channel());
        let clip = match self.state {
            State::Paused(clip) if clip.moves_selection => clip,
            _ => Clip { channel, span: view.played_window(), moves_selection: false },
        };
        let from = self.playhead.filter(|&at| at < clip.span.end).unwrap_or(clip.span.start);
        self.start(clip, from, view)
    }

    pub fn seek(&mut self, to: CallMs, view: &View) -> Response {
        let within = self.playing().map_or(view.evidence().span(), |clip| clip.span);
        self.playhead = Some(to.min(within.end - 1).max(within.start));
        self.restart(view)
    }

    /// For when the view has switched to another recording: the sound goes on from the same moment.
    pub fn follow_recording(&mut self, view: &View) -> Response {
        self.stop_counting();
        self.restart(view)
    }

    fn restart(&mut self, view: &View) -> Response {
        match self.playing().zip(self.playhead) {
            Some((clip, at)) => self.start(clip, at, view),
            None => Response::none(),
        }
    }

    fn start(&mut self, clip: Clip, from: CallMs, view: &View) -> Response {
        let Some(audio) = view.audio() else {
            return Response::warning("This call has no recording to play. Press d for where it should be.");
        };
        let pieces = audio.pieces(Span::new(from, clip.span.end));
        if pieces.is_empty() {
            return self.stop().then(Response::warning("The recording has nothing for this window."));
        }
        self.counted.retain(|&(id, _)| id == self.last_request);
        self.last_request += 1;
        self.counted.push((self.last_request, clip.channel));
        self.state = State::Playing(clip);
        self.playhead = Some(from);
        self.last_channel = Some(clip.channel);
        let (recording, sides) = audio.to_play(clip.channel);
        Response::from(Task::Play(Request {
            id: self.last_request,
            recording: recording.clone(),
            pieces,
            sides,
            gain_db: self.gain_db.into(),
            speed: SPEEDS[self.speed],
        }))
    }

    pub fn pause(&mut self) -> Response {
        let Some(clip) = self.playing() else { return Response::none() };
        self.state = State::Paused(clip);
        Task::Stop.into()
    }

    /// Nothing that the player still reports is then put down to another window or call.
    pub fn stop(&mut self) -> Response {
        let response = self.pause();
        self.state = State::Stopped;
        self.playhead = None;
        self.last_channel = None;
        self.stop_counting();
        response
    }

    /// Lets the sound go on without its counting as heard.
    pub fn stop_counting(&mut self) {
        self.counted.clear();
    }

    /// The channel that request `id` plays, if its audio counts as heard.
    pub fn counted_channel(&self, id: u64) -> Option<Channel> {
        self.counted.iter().find(|(counted, _)| *counted == id).map(|&(_, channel)| channel)
    }

    pub fn on_event(&mut self, id: u64, event: &Event, view: &View) -> Response {
        let Some(clip) = self.playing().filter(|_| id == self.last_request) else { return Response::none() };
        match event {
            Event::Played(span, _) => self.move_playhead(span.end, view),
            Event::Reached(at) => {
                self.is_external = true;
                self.move_playhead(*at, view);
            }
            Event::Finished if self.is_looping => return self.start(clip, clip.span.start, view),
            Event::Finished => {
                self.state = State::Stopped;
                self.playhead = Some(clip.span.end);
            }
            Event::Failed(remedy) => return self.stop().then(Response::error(remedy)),
        }
        Response::none()
    }

    fn move_playhead(&mut self, to: RecMs, view: &View) {
        let last_instant = view.audio().and_then(|audio| audio.map().extent_in_call(Span::new(to - 1, to)));
        self.playhead = last_instant.map(|span| span.end).or(self.playhead);
    }
}
