//! Gathers the evidence, in the order in which each step needs the one before.

use std::sync::Arc;

use earwitness_audio::speech::Measured;
use earwitness_model::call::{Call, CallMs, Span, Speaker, TranscriptSource};
use earwitness_model::config::Config;

use super::actions::Actions;
use super::audio::Placement;
use super::carrier::Carrier;
use super::deliveries::{self, Delivery};
use super::{
    Audio, Correction, Evidence, Line, Roles, SideText, Turn, lines, lost_channel, prompts, replies, rows, side_text,
};
use crate::wording::{Lexicon, Phrases};

/// What there is of one call.
#[derive(Default)]
pub struct CallParts {
    pub call: Option<Call>,
    pub recording: Option<Arc<Measured>>,
    pub carrier_recording: Option<Arc<Measured>>,
    pub side_texts: Vec<SideText>,
    pub correction: Correction,
}

impl Evidence {
    pub fn gather(parts: CallParts, config: &Config, lexicon: &Lexicon) -> Self {
        Self::joined(parts, config, lexicon).with_prompts().with_replies()
    }

    /// The log and the recordings on one clock. Prompts and replies are judged from this.
    fn joined(parts: CallParts, config: &Config, lexicon: &Lexicon) -> Self {
        let (has_log, limits) = (parts.call.is_some(), config.thresholds);
        let mut call = parts.call.unwrap_or_default();
        let (logged_end, phrases) = (call.last_logged(), lexicon.language(call.language()));
        let mut deliveries = deliveries::logged(&call);
        let place = |recording| lined_up(recording, &call, &deliveries, &parts.correction, config, phrases.as_deref());
        let audio = parts.recording.map(place);
        let carrier =
            parts.carrier_recording.zip(audio.as_ref()).map(|(it, server)| Carrier::beside(it, server, &limits));
        let mut unattributed = Vec::new();
        if let Some(audio) = &audio {
            deliveries::find_on_recording(&mut deliveries, &audio.agent().sound, limits.min_speech_ms.into());
            deliveries::credit_syllables(&mut deliveries, audio);
            unattributed = side_text::attach(&mut call, &parts.side_texts, audio);
        }
        let placed = for_placing_words(&deliveries, audio.as_ref());
        let Words { lines, recognised, turns } = Words::of(&call, &placed, &unattributed, audio.as_ref());
        let end = end_of(&call, logged_end, &deliveries, audio.as_ref());
        Self {
            actions: Actions::assess(&call, &lines, phrases.as_deref(), &config.tools),
            rows: rows::rows(&call, &turns, &placed, end),
            roles: Roles::default(),
            replies: Vec::new(),
            call,
            limits,
            end,
            has_log,
            audio,
            carrier,
            deliveries,
            lines,
            recognised,
            turns,
            phrases,
        }
    }

    fn with_prompts(mut self) -> Self {
        for (row, prompt) in prompts::judge(&self).into_iter().enumerate() {
            self.rows[row].prompt = prompt;
        }
        self
    }

    fn with_replies(self) -> Self {
        Self { replies: replies::follow(&self), ..self }
    }
}

fn lined_up(
    recording: Arc<Measured>,
    call: &Call,
    deliveries: &[Delivery],
    correction: &Correction,
    config: &Config,
    phrases: Option<&Phrases>,
) -> Audio {
    let anchors = &deliveries::anchors(call, deliveries);
    let placement = Placement {
        anchors,
        call_end: call.last_logged(),
        hint: &call.recording,
        layout: config.recording,
        correction,
    };
    let mut audio = Audio::place(recording, &placement, &config.thresholds);
    audio.lost_agent = lost_channel::find(&audio, call, anchors, phrases);
    audio
}

/// Sound on a mix may be the other speaker's, so there it cannot sharpen a line's times.
fn for_placing_words(deliveries: &[Delivery], audio: Option<&Audio>) -> Vec<Delivery> {
    let is_separate = audio.is_some_and(|audio| !audio.is_mixed());
    deliveries.iter().map(|it| Delivery { recorded: it.recorded.filter(|_| is_separate), ..it.clone() }).collect()
}

/// The logged end, or for a log that has none, the last thing that the log or the recording shows.
fn end_of(call: &Call, logged_end: CallMs, deliveries: &[Delivery], audio: Option<&Audio>) -> CallMs {
    if call.end.as_ref().is_some_and(|end| end.at.is_some()) {
        return logged_end;
    }
    let recorded_end = audio.and_then(|audio| audio.recorded.last()).map(|span| span.end);
    logged_end.max(recorded_end.or(deliveries.last().map(|last| last.span.end)).unwrap_or_default())
}

struct Words {
    lines: Vec<Line>,
    recognised: Vec<Line>,
    turns: Vec<Turn>,
}

impl Words {
    fn of(call: &Call, deliveries: &[Delivery], unattributed: &[(Span, String)], audio: Option<&Audio>) -> Self {
        let caller_turns = audio.filter(|audio| !audio.is_mixed()).map(|audio| &audio.caller().turns);
        let recognised = lines::transcribed(call, TranscriptSource::Recording, deliveries, caller_turns);
        let mut lines = lines::transcribed(call, TranscriptSource::Live, deliveries, caller_turns);
        lines::add_untranscribed(&mut lines, call, deliveries);
        let turns = rows::turns(&lines, &recognised, unattributed, audio);
        let has_live = Speaker::BOTH.map(|speaker| lines.iter().any(|line| line.speaker == speaker));
        lines.extend(recognised.iter().filter(|line| !has_live[line.speaker as usize]).cloned());
        lines.sort_by_key(|line| line.span.start);
        Self { lines, recognised, turns }
    }
}
