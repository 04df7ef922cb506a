//! The questions that several checks, reports and screens ask of the evidence.

use earwitness_model::call::{
    CallMs, Generation, Push, RecordingId, Route, Signal, Span, Speaker, Tap, TranscriptSource, Utterance,
};

use super::replies::Reply;
use super::{Audio, Evidence, Line, lines, rows};
use crate::wording::Phrases;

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

    /// The audio, when it has a channel for each speaker.
    pub fn separate_audio(&self) -> Option<&Audio> {
        self.audio.as_ref().filter(|audio| !audio.is_mixed())
    }

    /// Whether the log and the recording agree on most of the call.
    pub fn lines_up(&self, audio: &Audio) -> bool {
        audio.alignment.doubtful.covered_ms(self.span()) * 2 <= self.end.0
    }

    /// Whether the recording has enough of `span` for silence in it to mean something.
    pub fn is_recorded(&self, span: Span) -> bool {
        const EDGE_MS: i64 = 700;
        let span = Span::new(
            span.start.max(CallMs(0)),
            span.end.min(self.end).min(span.start + i64::from(self.limits.prompt_deadline_ms)),
        );
        let missing_ms = self.audio.as_ref().map(|audio| span.len_ms() - audio.recorded.covered_ms(span));
        missing_ms.is_some_and(|ms| ms <= EDGE_MS && ms * 2 <= span.len_ms())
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

    /// What `speaker` said in `span`, from the recording's transcript if that has it, else the pipeline's.
    pub fn words_in(&self, speaker: Speaker, span: Span) -> Option<String> {
        text_in(&self.recognised, speaker, span).or_else(|| text_in(&self.lines, speaker, span))
    }

    pub fn live_words_in(&self, speaker: Speaker, span: Span) -> Option<String> {
        lines::text_within(
            mostly_in(&self.lines, speaker, span).filter(|line| line.source == TranscriptSource::Live),
            span,
        )
    }

    pub fn recognised_words_in(&self, speaker: Speaker, span: Span) -> Option<String> {
        text_in(&self.recognised, speaker, span)
    }

    /// `false` in a language that has no phrase list.
    pub fn reads_as(&self, text: &str, test: impl Fn(&Phrases, &str) -> bool) -> bool {
        self.phrases.as_deref().is_some_and(|phrases| test(phrases, text))
    }

    /// Whether the caller said a word around `at`; `None` when neither log nor recording can tell.
    pub fn caller_spoke_at(&self, at: CallMs) -> Option<bool> {
        let around = Span::new(at - 1200, at + 600);
        let is_word = |line: &Line| line.speaker == Speaker::Caller && lines::has_words(&line.text);
        let is_near =
            |line: &&Line| line.span.padded(line.slack_ms, line.slack_ms).intersect(around.padded(0, 400)).is_some();
        let near = |transcript| lines::touching(transcript, around.padded(3000, 3000)).filter(is_near).any(is_word);
        let pressed_key = self
            .signals(self.row_at(at))
            .iter()
            .any(|signal| signal.kind == earwitness_model::call::SignalKind::Dtmf && around.contains(signal.at));
        if pressed_key || near(&self.lines) || near(&self.recognised) {
            return Some(true);
        }
        let audio = self.separate_audio().filter(|audio| self.is_recorded(around) && !audio.is_doubtful(around))?;
        Some(audio.caller().speech.covered_ms(around) > 0)
    }

    pub fn row_of_delivery(&self, delivery: usize) -> usize {
        let near = self.row_at(self.deliveries[delivery].window().start);
        let owns_it = |row: &usize| self.rows[*row].deliveries.contains(&delivery);
        (0..self.rows.len().min(near + 2)).rev().find(owns_it).unwrap_or(near)
    }

    pub fn reply_with(&self, delivery: usize) -> Option<&Reply> {
        // Replies are in order, so the one that is wanted is the first to be met on the way back from the delivery.
        let begun = self.replies.partition_point(|reply| reply.span.start <= self.deliveries[delivery].window().end);
        let (earlier, later) = self.replies.split_at(begun);
        earlier.iter().rev().chain(later).find(|reply| reply.deliveries.contains(&delivery))
    }

    pub fn recording(&self, id: RecordingId) -> Option<&Audio> {
        match id {
            RecordingId::Main => self.audio.as_ref(),
            RecordingId::Carrier => self.carrier.as_ref().map(|carrier| &carrier.audio),
        }
    }

    pub fn is_tapped_at_server(&self) -> bool {
        self.audio.as_ref().is_some_and(|audio| audio.tap == Some(Tap::Server))
    }

    pub fn is_tapped_at_carrier(&self) -> bool {
        self.audio.as_ref().is_some_and(|audio| audio.tap == Some(Tap::Carrier))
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

/// The lines of which `span` has a good part, or which fill most of it.
fn mostly_in(transcript: &[Line], speaker: Speaker, span: Span) -> impl Iterator<Item = &Line> {
    let is_inside =
        move |line: &&Line| line.span.overlap_ms(span) * 2 >= line.span.len_ms().min(span.len_ms()).min(2000);
    lines::touching(transcript, span).filter(move |line| line.speaker == speaker).filter(is_inside)
}

fn text_in(transcript: &[Line], speaker: Speaker, span: Span) -> Option<String> {
    lines::text_within(mostly_in(transcript, speaker, span), span)
}
