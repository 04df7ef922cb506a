//! Joins a call's log with its recording: everything that checks, reports and screens may know.

pub mod actions;
mod align;
mod audio;
pub mod carrier;
mod chain;
mod clock;
pub mod deliveries;
pub mod latency;
pub mod lines;
mod logged_turns;
mod loose;
mod lost_channel;
pub mod overlap;
mod prompts;
mod queries;
pub mod replies;
mod roles;
mod rows;
mod side_text;
pub mod speech;
pub mod waits;

use std::sync::Arc;

use actions::Actions;
use audio::Placement;
pub use audio::{AgentChannel, Audio, Correction};
use carrier::Carrier;
pub use clock::Step;
use deliveries::Delivery;
pub use lines::Line;
pub use prompts::{Audibility, Cause, Prompt, is_withdrawn};
use replies::Reply;
pub use roles::{ChannelBasis, RoleHints, Roles};
pub use rows::{Row, Turn};
pub use side_text::SideText;
use speech::Measured;

use crate::call::{Call, CallMs, Span, Speaker, TranscriptSource};
use crate::config::{Config, Thresholds};
use crate::wording::{Lexicon, Phrases};

#[derive(Debug)]
pub struct Evidence {
    pub call: Call,
    pub limits: Thresholds,
    pub end: CallMs,
    pub has_log: bool,
    pub audio: Option<Audio>,
    pub roles: Roles,
    /// A second recording, from the carrier.
    pub carrier: Option<Carrier>,
    pub deliveries: Vec<Delivery>,
    pub replies: Vec<Reply>,
    /// Both speakers' words, in order: the pipeline's own, or the recording's for a speaker of whom it has none.
    pub lines: Vec<Line>,
    /// The words recognised from the recording, in order.
    pub recognised: Vec<Line>,
    pub turns: Vec<Turn>,
    /// Never empty.
    pub rows: Vec<Row>,
    /// `None` in a language that has no phrase list.
    pub phrases: Option<Arc<Phrases>>,
    pub actions: Actions,
}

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
        let (has_log, limits) = (parts.call.is_some(), config.thresholds);
        let mut call = parts.call.unwrap_or_default();
        let mut deliveries = deliveries::logged(&call);
        let logged_end = call.last_logged();
        let phrases = lexicon.language(call.language());
        let audio = parts.recording.map(|recording| {
            let anchors = &deliveries::anchors(&call, &deliveries);
            let (hint, correction) = (&call.recording, &parts.correction);
            let mut audio = Audio::place(
                recording,
                &Placement { anchors, call_end: logged_end, hint, layout: config.recording, correction },
                &limits,
            );
            audio.lost_agent = lost_channel::find(&audio, &call, anchors, phrases.as_deref());
            audio
        });
        let mut unattributed = Vec::new();
        if let Some(audio) = &audio {
            deliveries::find_on_recording(&mut deliveries, &audio.agent().sound, limits.min_speech_ms.into());
            deliveries::credit_syllables(&mut deliveries, audio);
            unattributed = side_text::attach(&mut call, &parts.side_texts, audio);
        }

        // What is heard on a mix may be the other speaker, so it cannot sharpen a line's times.
        let separate = audio.as_ref().filter(|audio| !audio.is_mixed());
        let as_logged_on_a_mix = |delivery: &Delivery| Delivery {
            recorded: delivery.recorded.filter(|_| separate.is_some()),
            ..delivery.clone()
        };
        let placed: Vec<Delivery> = deliveries.iter().map(as_logged_on_a_mix).collect();
        let transcribed =
            |source| lines::transcribed(&call, source, &placed, separate.map(|audio| &audio.caller().turns));
        let (mut lines, recognised) = (transcribed(TranscriptSource::Live), transcribed(TranscriptSource::Recording));
        lines::add_untranscribed(&mut lines, &call, &placed);
        let turns = rows::turns(&lines, &recognised, &unattributed, audio.as_ref());
        let has_live = Speaker::BOTH.map(|speaker| lines.iter().any(|line| line.speaker == speaker));
        lines.extend(recognised.iter().filter(|line| !has_live[line.speaker as usize]).cloned());
        lines.sort_by_key(|line| line.span.start);

        let recorded_end = audio.as_ref().and_then(|audio| audio.recorded.last()).map(|span| span.end);
        let open_end = recorded_end.or(deliveries.last().map(|last| last.span.end));
        let end = if call.end.as_ref().is_some_and(|end| end.at.is_some()) {
            logged_end
        } else {
            logged_end.max(open_end.unwrap_or_default())
        };
        let actions = Actions::assess(&call, &lines, phrases.as_deref(), &config.tools);
        let rows = rows::rows(&call, &turns, &placed, end);
        let mut evidence = Self {
            carrier: parts
                .carrier_recording
                .zip(audio.as_ref())
                .map(|(it, server)| Carrier::beside(it, server, &limits)),
            replies: Vec::new(),
            call,
            limits,
            end,
            has_log,
            audio,
            roles: Roles::default(),
            deliveries,
            lines,
            recognised,
            turns,
            rows,
            phrases,
            actions,
        };
        let judge = prompts::PromptJudge::new(&evidence);
        let prompts: Vec<_> = (0..evidence.rows.len()).map(|row| judge.prompt(row)).collect();
        evidence.rows.iter_mut().zip(prompts).for_each(|(row, prompt)| row.prompt = prompt);
        evidence.replies = replies::follow(&evidence);
        evidence
    }

    pub fn span(&self) -> Span {
        Span::new(CallMs(0), self.end)
    }
}
