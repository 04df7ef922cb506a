//! The call as text, with its tool calls and findings in place.

use std::io::{self, Write};

use earwitness_model::call::TranscriptSource;
use earwitness_model::text::{clock, count, length, printable, word, wrap};
use earwitness_model::when;

use super::text::Detail;
use super::{Report, ending};
use crate::reading::{self, Label, Part};
use crate::stats::grouping::started_at;

/// In a narrower terminal, wrapping would leave a word or two on each line.
const LEAST_TEXT_WIDTH: usize = 20;

pub struct Transcript<'a> {
    pub report: &'a Report,
    pub detail: Detail,
    /// What a search found.
    pub found: &'a [Part],
    /// With `None` each turn is one line, which is what `grep` needs.
    pub width: Option<usize>,
}

impl Transcript<'_> {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let lines = reading::lines(self.report, self.detail);
        let found = lines.iter().filter(|line| self.found.contains(&line.part)).count();
        let time_width = lines.iter().map(|line| clock(line.at).len()).max().unwrap_or(0);
        self.heading(found).iter().try_for_each(|sentence| self.write_wrapped(out, "", sentence))?;
        writeln!(out)?;
        for line in &lines {
            let margin = match found {
                0 => "",
                _ if self.found.contains(&line.part) => "> ",
                _ => "  ",
            };
            let lead = format!("{margin}{:>time_width$}  {:2$} ", clock(line.at), line.label.words(), Label::WIDTH);
            self.write_wrapped(out, &lead, &line.text())?;
        }
        self.last_words().map_or(Ok(()), |words| writeln!(out).and_then(|()| self.write_wrapped(out, "", &words)))
    }

    fn heading(&self, found: usize) -> Vec<String> {
        let (report, summary) = (self.report, &self.report.summary);
        let started = started_at(report).map(|at| format!(", started {}", when::local(at))).unwrap_or_default();
        let verdict = word(&summary.verdict).to_uppercase();
        let mut lines = vec![
            format!("{}  {verdict}  {}{started}", report.title(), length(report.duration_ms)),
            summary.outcome_in_words(),
        ];
        lines.extend(summary.missing_evidence.iter().map(|gap| format!("Not fully checked: {}.", gap.why)));
        lines.extend(self.source_of_words().map(str::to_owned));
        lines.extend((found > 0).then(|| format!("The search found {}, marked with >.", count(found, "line"))));
        lines
    }

    fn source_of_words(&self) -> Option<&'static str> {
        let mut with_words = self.report.turns.iter().filter(|it| it.text.is_some() || it.unsaid.is_some()).peekable();
        if with_words.peek().is_none() {
            return self.report.recording.as_ref().map(|_| "It has no words yet. `earwitness transcribe` adds them.");
        }
        with_words
            .any(|turn| turn.source == TranscriptSource::Recording)
            .then_some("Some words are a machine's transcript of the recording, and may be wrong.")
    }

    fn last_words(&self) -> Option<String> {
        if self.report.summary.is_still_going() {
            return Some("The call is still going.".to_owned());
        }
        self.report.end_reason.as_deref().map(ending::sentence)
    }

    /// Later lines are indented, so that no call text can pass for the start of a turn.
    fn write_wrapped(&self, out: &mut dyn Write, lead: &str, text: &str) -> io::Result<()> {
        let room = self.width.map(|width| width.saturating_sub(lead.len()).max(LEAST_TEXT_WIDTH));
        let Some(room) = room.filter(|&room| text.len() > room) else {
            return writeln!(out, "{lead}{}", printable(text));
        };
        for (index, line) in wrap(text, room).iter().enumerate() {
            writeln!(out, "{:1$}{line}", if index == 0 { lead } else { "" }, lead.len())?;
        }
        Ok(())
    }
}
