//! Gathers the evidence, in the order in which each step needs the one before.

use std::sync::Arc;

use earwitness_audio::speech::Measured;
use earwitness_model::call::{Call, CallMs, Speaker};
use earwitness_model::config::Config;

use super::actions::Actions;
use super::carrier::Carrier;
use super::conversation::Transcripts;
use super::deliveries::{self, Delivery};
use super::replies::Replies;
use super::roles::JudgedCall;
use super::service::Service;
use super::{
    Audio, Clues, Conversation, Evidence, Joined, Misfit, OffsetStep, SideText, late_stamps, lost_channel, prompts,
    rows, side_text,
};
use crate::opinions::Opinions;
use crate::wording::Lexicon;

/// What there is of one call.
#[derive(Default)]
pub struct CallParts<'a> {
    /// With its pieces already joined.
    pub call: Option<Call>,
    pub recording: Option<Arc<Measured>>,
    pub carrier_recording: Option<Arc<Measured>>,
    pub side_texts: Vec<SideText>,
    pub clues: Clues<'a>,
    /// The map to the recording's clock, when a flag, a reviewer or a saved report gives one.
    pub offsets: Option<Vec<OffsetStep>>,
    /// From `--language`, the call's label or the settings. `None` when nothing declares it.
    pub language: Option<String>,
    pub is_still_being_written: bool,
}

/// Enough of a party's words to tell their language.
const LANGUAGE_SAMPLE_BYTES: usize = 500;

impl Evidence {
    pub fn gather(mut parts: CallParts, config: &Config, lexicon: &Lexicon) -> Self {
        let (has_log, limits) = (parts.call.is_some(), config.thresholds);
        let written_end = parts.call.as_ref().map(Call::last_logged).unwrap_or_default();
        if let Some(call) = &mut parts.call {
            late_stamps::mend(call);
        }
        let (declared, is_still_being_written) = (parts.language.take(), parts.is_still_being_written);
        let is_one_sided = parts.clues.only_speaker.is_some();
        let JudgedCall { mut call, roles, mut audio, carrier_recording, side_texts } =
            JudgedCall::of(parts, config, lexicon);
        // A home-made transcript has times only now.
        let logged_end = written_end.max(call.last_logged());
        let language = lexicon.language_of(declared.as_deref(), &sample_of_words(&call, &side_texts));

        let mut deliveries = deliveries::logged(&call);
        if let Some(audio) = &mut audio {
            audio.lost_agent =
                lost_channel::find(audio, &call, &deliveries::anchors(&call, &deliveries), language.phrases.as_deref());
        }
        let carrier = carrier_recording.zip(audio.as_ref()).map(|(it, server)| Carrier::beside(it, server, &limits));
        let mut unattributed = Vec::new();
        if let Some(audio) = &audio {
            deliveries::find_on_recording(&mut deliveries, audio, &limits);
            unattributed = side_text::attach(&mut call, &side_texts, audio);
        }
        let end = end_of(&call, logged_end, &deliveries, audio.as_ref());
        let joined = Joined {
            call: &call,
            limits: &limits,
            end,
            is_still_being_written,
            audio: audio.as_ref(),
            carrier: carrier.as_ref(),
            deliveries: &deliveries,
        };

        let transcripts = Transcripts::placed(joined);
        let replies = Replies::judged(joined, &transcripts);
        let conversation = Conversation::of(joined, transcripts, unattributed, &replies, language);
        let replies = replies.with_waits(joined, &conversation);
        let rows = rows::rows(joined, &conversation.turns, &replies);
        let actions = Actions::assess(&call, &conversation, &config.tools);
        Self {
            call,
            limits,
            end,
            has_log,
            is_still_being_written,
            has_sides_apart: is_one_sided || roles.transcript_misfit == Some(Misfit::RepliesEndToEnd),
            audio,
            roles,
            carrier,
            deliveries,
            replies,
            conversation,
            rows,
            actions,
            service: Service::default(),
            opinions: Opinions::default(),
        }
        .with_prompts()
        .with_service()
    }

    /// A state's verdict follows from its replies, and from its neighbours.
    fn with_prompts(mut self) -> Self {
        for (row, prompt) in prompts::judge(&self).into_iter().enumerate() {
            self.rows[row].prompt = prompt;
        }
        self
    }

    fn with_service(self) -> Self {
        Self { service: Service::of(&self), ..self }
    }
}

/// Each party's words from the middle of the call, since a greeting may be in another language than the talk after it.
fn sample_of_words(call: &Call, side_texts: &[SideText]) -> String {
    let of =
        |speaker| call.utterances.iter().filter(move |line| line.speaker == speaker).map(|line| line.text.as_str());
    let generated = call.generations.iter().filter_map(|generation| generation.text.as_deref());
    let recognised = side_texts.iter().flat_map(|(_, segments)| segments).map(|segment| segment.text.as_str());
    let agent = middle_of(of(Speaker::Agent).chain(generated));
    format!("{agent} {}", middle_of(of(Speaker::Caller).chain(recognised))).trim().to_owned()
}

fn middle_of<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let all = texts.collect::<Vec<_>>().join(" ");
    let start = all.floor_char_boundary(all.len().saturating_sub(LANGUAGE_SAMPLE_BYTES) / 2);
    all[start..all.floor_char_boundary(start + LANGUAGE_SAMPLE_BYTES)].to_owned()
}

/// The logged end, or for a log that has none, the last thing that the log or the recording shows.
pub(super) fn end_of(call: &Call, logged_end: CallMs, deliveries: &[Delivery], audio: Option<&Audio>) -> CallMs {
    if call.end.as_ref().is_some_and(|end| end.at.is_some()) {
        return logged_end;
    }
    let recorded_end = audio.and_then(|audio| audio.recorded.last()).map(|span| span.end);
    logged_end.max(recorded_end.or(deliveries.last().map(|last| last.span.end)).unwrap_or_default())
}
