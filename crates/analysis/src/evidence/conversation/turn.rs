//! Something that one party said, and where it can be heard.

use earwitness_model::call::{CallMs, Span, Speaker, TranscriptSource};

use crate::evidence::pace::MS_PER_CHARACTER;
use crate::wording::{Act, Acts};

/// No turn is longer, which bounds the search for those that reach into a span.
const LONGEST_TURN_MS: i64 = 120_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    /// Such as `agent-3`. The same files give the same ids.
    pub id: String,
    /// `None` in a mix with no log.
    pub speaker: Option<Speaker>,
    /// The words that were said. Empty when there is no transcript, or none of them was played.
    pub text: String,
    /// Set when some of its words were not played, or may not have been.
    pub cut: Option<Box<Cut>>,
    /// What its said words do.
    pub acts: Acts,
    /// The time that orders it among tool calls: when it began, or its only stamp.
    pub at: CallMs,
    /// How far either way `at` may be from the truth.
    pub slack_ms: i64,
    /// Where to listen for it: measured when there is a recording, else logged or estimated.
    pub span: Span,
    pub interrupted: bool,
    pub source: TranscriptSource,
    /// `span` rests on a time that says when it was spoken, not only in which order.
    pub timed: bool,
    /// The delivery that carried it.
    pub delivery: Option<usize>,
    /// For a recognised line, as its segment has it.
    pub sureness_percent: Vec<u8>,
}

/// The words of a turn that was not played whole. Where it was cut is an estimate, so there are bounds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cut {
    /// All that the log has as this turn's words.
    pub logged: String,
    pub unsaid: String,
    pub surely_said: String,
    pub possibly_said: String,
}

impl Turn {
    /// A turn that was measured on the recording, with any words that were recognised in it.
    pub fn measured(speaker: Option<Speaker>, span: Span, text: String) -> Self {
        let source = TranscriptSource::Recording;
        Self { speaker, text, at: span.start, span, source, timed: true, ..Self::default() }
    }

    pub fn is_by(&self, speaker: Speaker) -> bool {
        self.speaker == Some(speaker)
    }

    pub fn does(&self, act: Act) -> bool {
        self.acts.has(act)
    }

    /// The said words, if there are any.
    pub fn words(&self) -> Option<&str> {
        Some(self.text.as_str()).filter(|text| !text.is_empty())
    }

    /// The words that were generated and never played, if there are any.
    pub fn unsaid(&self) -> Option<&str> {
        self.cut.as_ref().map(|cut| cut.unsaid.as_str()).filter(|text| !text.is_empty())
    }

    /// Its words as the log has them, played or not.
    pub fn logged_text(&self) -> &str {
        self.cut.as_ref().map_or(&self.text, |cut| &cut.logged)
    }

    pub fn surely_said(&self) -> &str {
        self.cut.as_ref().map_or(&self.text, |cut| &cut.surely_said)
    }

    pub fn possibly_said(&self) -> &str {
        self.cut.as_ref().map_or(&self.text, |cut| &cut.possibly_said)
    }

    /// Any of its words may not have been played.
    pub(super) fn put_in_doubt(&mut self) {
        let (logged, possibly_said) = (self.text.clone(), self.text.clone());
        self.cut = Some(Box::new(Cut { logged, possibly_said, ..Cut::default() }));
    }

    /// Its words that have not been played yet are in doubt, and not unsaid.
    pub(super) fn take_as_still_playing(&mut self) {
        if self.unsaid().is_some() && !self.interrupted && !self.is_withheld() {
            self.text = self.logged_text().to_owned();
            self.put_in_doubt();
        }
    }

    /// It has words, and none of them was played.
    pub fn is_unplayed(&self) -> bool {
        self.text.is_empty() && self.unsaid().is_some()
    }

    /// The pipeline held all of it back, so it has no audio and owed none.
    pub fn is_withheld(&self) -> bool {
        self.logged_text().is_empty() && self.unsaid().is_some()
    }

    /// All its said words if they fit in `most_bytes`, or else those from about where it is at `from`.
    fn part_from(&self, from: CallMs, most_bytes: usize) -> String {
        let text = self.text.trim();
        let Some(spare_bytes @ 1..) = text.len().checked_sub(most_bytes) else { return text.to_owned() };
        let said_share = (from - self.span.start).max(0) as f64 / self.span.len_ms().max(1) as f64;
        let start = text.floor_char_boundary(((text.len() as f64 * said_share) as usize).min(spare_bytes));
        let end = text.ceil_char_boundary(start + most_bytes);
        let (mut part, mut before, mut after) = (&text[start..end], "", "");
        if start > 0 {
            (part, before) = (part.split_once(' ').map_or(part, |(_, rest)| rest), "...");
        }
        if end < text.len() {
            (part, after) = (part.rsplit_once(' ').map_or(part, |(rest, _)| rest), "...");
        }
        [before, part, after].concat()
    }
}

/// The indices of the turns that lie in or touch `span`. `turns` are in order of their starts.
pub fn indices_touching(turns: &[Turn], span: Span) -> impl DoubleEndedIterator<Item = usize> {
    let begun_by = |at| turns.partition_point(|turn| turn.span.start < at);
    (begun_by(span.start - LONGEST_TURN_MS)..begun_by(span.end)).filter(move |&at| turns[at].span.end > span.start)
}

pub fn touching(turns: &[Turn], span: Span) -> impl DoubleEndedIterator<Item = &Turn> {
    indices_touching(turns, span).map(|at| &turns[at])
}

/// A speaker's turns of which `span` has a good part, or which fill most of it.
pub fn mostly_in(turns: &[Turn], speaker: Speaker, span: Span) -> impl Iterator<Item = &Turn> {
    /// This much of any turn holds several words.
    const GOOD_PART_MS: i64 = 1000;
    let is_inside = move |turn: &&Turn| {
        turn.span.overlap_ms(span) * 2 >= turn.span.len_ms().min(span.len_ms()).min(2 * GOOD_PART_MS)
    };
    touching(turns, span).filter(move |turn| turn.is_by(speaker)).filter(is_inside)
}

/// The said words of `turns`, but no more than `span` could hold. Otherwise a turn that spans a thousand states would
/// be copied into each.
pub fn text_within<'a>(turns: impl Iterator<Item = &'a Turn>, span: Span) -> Option<String> {
    /// Any span may have a long sentence, and a long span three times what is said in such a time.
    const LEAST_BYTES: usize = 600;
    const MS_PER_BYTE: i64 = MS_PER_CHARACTER / 3;
    let most_bytes = LEAST_BYTES + (span.len_ms() / MS_PER_BYTE) as usize;
    let mut text = String::new();
    for turn in turns.filter(|turn| turn.words().is_some()) {
        if text.len() >= most_bytes {
            break;
        }
        text.extend([if text.is_empty() { "" } else { " " }, &turn.part_from(span.start, most_bytes)]);
    }
    Some(text).filter(|text| !text.is_empty())
}
