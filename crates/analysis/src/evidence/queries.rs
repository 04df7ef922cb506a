//! The questions that several checks, reports and screens ask of the evidence.

use earwitness_model::call::{
    CallMs, Generation, Push, RecordingId, Route, Signal, Span, Speaker, Tap, TranscriptSource, Utterance,
};

use super::carrier::Carrier;
use super::replies::Reply;
use super::{Audio, Evidence, conversation, rows};

impl Evidence {
    pub fn row_at(&self, at: CallMs) -> usize {
        rows::row_at(&self.rows, at)
    }

    /// The row with this id, or `ID#2` for a second visit. The error lists the names that there are.
    pub fn row_named(&self, name: &str) -> Result<usize, String> {
        const LISTED: usize = 20;
        let is_named = |row: &rows::Row| row.name() == name || format!("{}#{}", row.state.id, row.visit) == name;
        self.rows.iter().position(is_named).ok_or_else(|| {
            let names: Vec<_> = self.rows.iter().take(LISTED).map(rows::Row::name).collect();
            format!(
                "it has no state {name}; it has {}{}",
                names.join(", "),
                if self.rows.len() > LISTED { ", ..." } else { "" }
            )
        })
    }

    /// The entries of a list in time order that were logged while `row` was the current one.
    fn logged_in<'a, T>(&self, row: usize, entries: &'a [T], at: impl Fn(&T) -> CallMs) -> &'a [T] {
        let from = |row: usize| {
            self.rows.get(row).map_or(entries.len(), |row| entries.partition_point(|entry| at(entry) < row.span.start))
        };
        &entries[from(row)..from(row + 1)]
    }

    pub fn generations(&self, row: usize) -> &[Generation] {
        self.logged_in(row, &self.call.generations, |generation| generation.at)
    }

    pub fn pushes(&self, row: usize) -> &[Push] {
        self.logged_in(row, &self.call.pushes, |push| push.at)
    }

    pub fn signals(&self, row: usize) -> &[Signal] {
        self.logged_in(row, &self.call.signals, |signal| signal.at)
    }

    pub fn routes(&self, row: usize) -> &[Route] {
        self.logged_in(row, &self.call.routes, |route| route.at)
    }

    /// The pipeline's own transcript lines that begin in `row`.
    pub fn utterances(&self, row: usize) -> &[Utterance] {
        let live = self.call.utterances.partition_point(|line| line.source == TranscriptSource::Live);
        self.logged_in(row, &self.call.utterances[..live], |line| line.timing.span().start)
    }

    /// Every wording of a row's prompt: as expected, and as generated.
    pub fn prompt_texts(&self, row: usize) -> impl Iterator<Item = &str> {
        let generated = self.generations(row).iter().filter_map(|generation| generation.text.as_deref());
        self.rows[row].state.expected_speech.text.as_deref().into_iter().chain(generated)
    }

    pub fn min_speech_ms(&self) -> i64 {
        self.limits.min_speech_ms.into()
    }

    pub fn audio_by_speaker(&self) -> Option<&Audio> {
        self.joined().audio_by_speaker()
    }

    pub fn lines_up(&self, audio: &Audio) -> bool {
        self.joined().lines_up(audio)
    }

    pub fn is_recorded(&self, span: Span) -> bool {
        self.joined().is_recorded(span)
    }

    /// A speaker's measured speech in a row, or the figure that a timeline gives for it.
    pub fn active_ms(&self, row: usize, speaker: Speaker) -> Option<i64> {
        let span = self.rows[row].span;
        match &self.audio {
            Some(audio) if audio.is_mixed() => {
                (audio.agent().sound.covered_ms(span) == 0 && self.is_recorded(span)).then_some(0)
            }
            Some(audio) => (span.len_ms() == 0 || audio.recorded.covered_ms(span) > 0)
                .then(|| audio.voice(speaker).speech.covered_ms(span)),
            None => {
                let totals = self.rows[row].state.totals.as_ref()?;
                if speaker == Speaker::Agent { totals.agent_active_ms } else { totals.caller_active_ms }
            }
        }
    }

    /// Whether the caller said a word around `at`; `None` when neither log nor recording can tell.
    pub fn caller_spoke_at(&self, at: CallMs) -> Option<bool> {
        conversation::caller_spoke_at(self.joined(), [&self.conversation.turns, &self.conversation.recognised], at)
    }

    pub fn row_of_delivery(&self, delivery: usize) -> usize {
        let near = self.row_at(self.deliveries[delivery].window().start);
        let owns_it = |row: &usize| self.rows[*row].deliveries.contains(&delivery);
        (0..self.rows.len().min(near + 2)).rev().find(owns_it).unwrap_or(near)
    }

    pub fn replies_in(&self, row: usize) -> impl Iterator<Item = &Reply> {
        self.rows[row].replies.iter().map(|&reply| &self.replies[reply])
    }

    /// Every reply with its row, in the order of the rows.
    pub fn replies_by_row(&self) -> impl Iterator<Item = (usize, &Reply)> {
        (0..self.rows.len()).flat_map(|row| self.replies_in(row).map(move |reply| (row, reply)))
    }

    /// The server's recording and the carrier's, when they can be compared.
    pub fn both_recordings(&self) -> Option<(&Audio, &Carrier)> {
        self.audio_by_speaker().zip(self.carrier.as_ref().filter(|carrier| carrier.fits))
    }

    pub fn recording(&self, id: RecordingId) -> Option<&Audio> {
        match id {
            RecordingId::Main => self.audio.as_ref(),
            RecordingId::Carrier => self.carrier.as_ref().map(|carrier| &carrier.audio),
        }
    }

    /// What silence on this recording proves, as a sentence.
    pub fn silence_proves(&self) -> &'static str {
        match self.audio.as_ref().and_then(|audio| audio.tap) {
            Some(Tap::Carrier) => "The caller heard silence.",
            Some(Tap::Server) => "It was already missing at the server, where this was recorded.",
            None => "",
        }
    }
}
