//! The listening desk: what is playing, how, and what has been heard.

use super::app::{App, Effect};
use super::keys::Action;
use super::theme::{BAD, DOUBT};
use super::view::Pick;
use crate::call::{CallMs, Channel, Span};
use crate::playback::{Event, Request};

const SPEEDS: [f32; 7] = [0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0];
const TRUE_SPEED: usize = 2;
const GAINS_DB: std::ops::RangeInclusive<i8> = -12..=48;

#[derive(Debug)]
pub struct Deck {
    speed: usize,
    pub gain_db: i8,
    pub looping: bool,
    /// `None` when stopped or paused.
    pub playing: Option<Run>,
    /// What Space resumes.
    pub paused: Option<Run>,
    pub playhead: Option<CallMs>,
    /// The channel last played, which a fault is marked on.
    pub channel: Option<Channel>,
    /// The player is another program, whose playing counts only once it has finished.
    pub is_external: bool,
    /// Runs that may still report audio which went out before they were stopped.
    recent: Vec<Run>,
}

#[derive(Clone, Copy, Debug)]
pub struct Run {
    id: u64,
    pub channel: Channel,
    window: Span,
    /// It goes on through the call, and the selection follows.
    pub follows: bool,
}

impl Default for Deck {
    fn default() -> Self {
        Self {
            speed: TRUE_SPEED,
            gain_db: 0,
            looping: false,
            playing: None,
            paused: None,
            playhead: None,
            channel: None,
            is_external: false,
            recent: Vec::new(),
        }
    }
}

impl Deck {
    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }
}

impl App {
    pub fn listen(&mut self, action: Action) {
        let Some(view) = &mut self.view else { return };
        let (window, playhead) = (view.played_window(), self.deck.playhead);
        let run = |channel, window, follows| Run { id: 0, channel, window, follows };
        let own_channel = view.channel();
        match action {
            Action::Play(channel) => self.start(run(channel, window, false), window.start),
            Action::Enter => self.start(run(own_channel, window, false), window.start),
            Action::PlayOn => {
                let whole = view.diagnosis.evidence().span();
                self.start(run(Channel::Both, whole, true), playhead.unwrap_or(window.start));
            }
            Action::Pause if self.deck.playing.is_some() => self.pause(),
            Action::Pause => {
                let run = self.deck.paused.filter(|run| run.follows).unwrap_or(run(
                    self.deck.channel.unwrap_or(own_channel),
                    window,
                    false,
                ));
                self.start(run, playhead.filter(|&at| at < run.window.end).unwrap_or(run.window.start));
            }
            Action::SeekMs(ms) => self.seek(playhead.unwrap_or(window.start) + ms),
            Action::Loop => self.deck.looping = !self.deck.looping,
            Action::GainDb(db) => {
                self.deck.gain_db = (self.deck.gain_db + db).clamp(*GAINS_DB.start(), *GAINS_DB.end());
                self.restart();
            }
            Action::Speed(step) => {
                self.deck.speed = self.deck.speed.saturating_add_signed(step).min(SPEEDS.len() - 1);
                self.restart();
            }
            Action::Edge(is_end) => match playhead {
                Some(at) => view.move_edge(is_end, at),
                None => self.say("Play, seek or click first: the edge goes to the playhead.", DOUBT),
            },
            Action::ShiftWindowMs(ms) => {
                view.shift(ms);
                self.stop();
            }
            _ => {}
        }
    }

    pub fn seek(&mut self, to: CallMs) {
        let Some(view) = &self.view else { return };
        let whole = view.diagnosis.evidence().span();
        let within = self.deck.playing.map_or(whole, |run| run.window);
        self.deck.playhead = Some(to.min(within.end - 1).max(within.start));
        self.restart();
    }

    fn restart(&mut self) {
        if let Some((run, at)) = self.deck.playing.zip(self.deck.playhead) {
            self.start(run, at);
        }
    }

    fn start(&mut self, run: Run, from: CallMs) {
        let Some(view) = &self.view else { return };
        let Some(audio) = &view.diagnosis.evidence().audio else {
            return self.say("This call has no recording to play. Press d for where it should be.", DOUBT);
        };
        let pieces = audio.pieces(Span::new(from, run.window.end));
        if pieces.is_empty() {
            self.stop();
            return self.say("The recording has nothing for this window.", DOUBT);
        }
        let mut sides: Vec<_> = run.channel.speakers().iter().rev().map(|&speaker| audio.side(speaker)).collect();
        sides.truncate(if audio.is_mixed() { 1 } else { 2 });
        let run = Run { id: self.deck.recent.last().map_or(0, |last| last.id) + 1, ..run };
        let (recording, gain_db) = (audio.recording.clone(), self.deck.gain_db.into());
        self.effects.push(Effect::Play(Request {
            id: run.id,
            recording,
            pieces,
            sides,
            gain_db,
            speed: self.deck.speed(),
        }));
        self.deck.recent = self.deck.playing.into_iter().chain([run]).collect();
        (self.deck.playing, self.deck.paused) = (Some(run), None);
        (self.deck.playhead, self.deck.channel) = (Some(from), Some(run.channel));
    }

    pub fn pause(&mut self) {
        if let Some(run) = self.deck.playing.take() {
            self.deck.paused = Some(run);
            self.effects.push(Effect::Stop);
        }
    }

    /// Also forgets the run, so that nothing it still reports is put down to another window or call.
    pub fn stop(&mut self) {
        self.pause();
        (self.deck.paused, self.deck.playhead, self.deck.channel) = (None, None, None);
        self.deck.recent.iter_mut().for_each(|run| run.window = Span::default());
    }

    pub fn on_playback(&mut self, id: u64, event: Event) {
        let run = self.deck.recent.iter().find(|run| run.id == id && run.window.len_ms() > 0).copied();
        let (Some(run), Some(view)) = (run, &mut self.view) else { return };
        let is_current = self.deck.playing.is_some_and(|playing| playing.id == id);
        let reached = match event {
            Event::Played(span, via) => {
                view.heard(run.channel, span, via);
                span.end
            }
            Event::Reached(at) => {
                self.deck.is_external = true;
                at
            }
            _ if !is_current => return,
            Event::Finished if self.deck.looping => return self.start(run, run.window.start),
            Event::Finished => return (self.deck.playing, self.deck.playhead) = (None, Some(run.window.end)),
            Event::Failed(remedy) => {
                self.stop();
                return self.say(remedy, BAD);
            }
        };
        let evidence = view.diagnosis.evidence();
        let at = evidence.audio.as_ref().and_then(|audio| audio.map().extent_in_call(Span::new(reached - 1, reached)));
        if let Some(at) = at.filter(|_| is_current).map(|at| at.end) {
            self.deck.playhead = Some(at);
            let row = Pick::Row(evidence.row_at(at));
            if run.follows && view.picked != row {
                view.pick(row);
            }
        }
    }
}
