//! The selected call in brief, under the list: its sound, what was found and how it began.

use earwitness_analysis::checks;
use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::{Diagnosis, Finding, Harm, Status};
use earwitness_model::call::{CallMs, Span};
use earwitness_model::code::Code;
use earwitness_model::text::clock;
use ratatui::layout::Rect;
use ratatui::text::Line;

use crate::tui::axis::{self, Marker};
use crate::tui::theme::{self, DOUBT, FAINT, PLAIN, cell, indented, paragraph, text};
use crate::tui::wave::{self, Bar, GUTTER, Lane, Sound};

/// Enough for the widest preview to look like the call.
const LANE_CELLS: usize = 240;
const MOST_FINDINGS: usize = 30;
const MOST_LISTED_FINDINGS: usize = 4;
const MOST_TURNS: usize = 16;
const MOST_BYTES_OF_A_TURN: usize = 200;
/// A taller preview has lanes two rows high.
const SHORT: u16 = 14;

#[derive(Clone, Debug)]
pub struct Preview {
    whole: Span,
    lanes: Vec<(Lane, Vec<Bar>)>,
    headline: String,
    /// The missing evidence that the headline does not tell of.
    gaps: Vec<String>,
    /// The most harmful first.
    findings: Vec<(CallMs, Severity, Code)>,
    slow_replies: Option<String>,
    story: Option<String>,
    turns: Vec<(Lane, String)>,
}

impl Preview {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        let (evidence, primary) = (diagnosis.evidence(), diagnosis.primary_failure());
        let whole = evidence.span();
        let lanes =
            |sound: Sound| sound.lanes().iter().map(|&lane| (lane, sound.bars(lane, whole, LANE_CELLS))).collect();
        let standing = diagnosis.by_harm().into_iter().filter(|&index| diagnosis.status(index) != Status::Rejected);
        let told = standing.map(|index| &diagnosis.findings[index]).filter(|it| !it.was_corrected());
        let findings: Vec<&Finding> = told.take(MOST_FINDINGS).collect();
        let turns =
            evidence.conversation.turns.iter().filter_map(|turn| Some((turn.speaker, opening_of(turn.words()?))));
        Self {
            whole,
            lanes: Sound::of(evidence.audio.as_ref(), evidence).map(lanes).unwrap_or_default(),
            headline: diagnosis.headline(),
            gaps: diagnosis.analysis.gaps.iter().skip(primary.is_none().into()).map(|gap| gap.why.clone()).collect(),
            findings: findings.iter().map(|it| (it.span.start, it.severity, it.code())).collect(),
            slow_replies: diagnosis.slow_replies_title(),
            story: diagnosis.story(),
            turns: turns.take(MOST_TURNS).collect(),
        }
    }

    pub fn headline(&self) -> &str {
        &self.headline
    }

    /// `found` is the line that the filter found, if it did.
    pub fn lines(&self, found: Option<Line<'static>>, area: Rect) -> Vec<Line<'static>> {
        let width = usize::from(area.width).saturating_sub(2);
        let mut prose: Vec<Line> = found.into_iter().collect();
        let is_failure = self.findings.first().is_some_and(|(_, severity, _)| *severity > Severity::Info);
        let listed = self.finding_lines();
        let (primary, others) = listed.split_at(is_failure.into());
        prose.extend_from_slice(primary);
        prose.extend(indented(paragraph(&self.headline, width.saturating_sub(2), PLAIN), 2 * primary.len()));
        prose.extend(self.gaps.iter().flat_map(|why| paragraph(&format!("Not fully checked: {why}."), width, DOUBT)));
        prose.extend(others.iter().take(MOST_LISTED_FINDINGS).cloned());
        prose.extend(
            self.story.iter().map(|story| vec![text("What the tools did: ", FAINT), text(story, PLAIN)].into()),
        );
        let turns = self.turns.iter().map(|(speaker, words)| {
            let label = cell(format!(" {}", wave::lane_name(*speaker)), GUTTER, wave::lane_style(*speaker));
            Line::from(vec![label, text(words, FAINT)])
        });
        [self.sound_lines(area), indented(prose, 1), vec![Line::default()], turns.collect()].concat()
    }

    fn finding_lines(&self) -> Vec<Line<'static>> {
        let is_slow = |&(_, severity, code): &(CallMs, Severity, Code)| Harm::of(code, severity) == Harm::SlowReply;
        let line = |alike: &[(CallMs, Severity, Code)]| {
            let (at, severity, code) = alike[0];
            let title = self.slow_replies.as_deref().filter(|_| alike.len() > 1).unwrap_or(checks::of(code).title);
            let (sign, style) = theme::severity(severity);
            vec![text(format!("{sign} {title}"), style), text(format!("  at {}  {code}", clock(at)), FAINT)].into()
        };
        self.findings.chunk_by(|one, next| is_slow(one) && is_slow(next)).map(line).collect()
    }

    fn sound_lines(&self, area: Rect) -> Vec<Line<'static>> {
        let cells = wave::lane_cells(area);
        let is_measured = self.lanes.iter().flat_map(|(_, bars)| bars).any(|bar| *bar > Bar::Logged);
        let rows = if area.height > SHORT && is_measured { 2 } else { 1 };
        let mut lines = Vec::new();
        for (lane, bars) in &self.lanes {
            lines.extend(wave::lane_lines(*lane, &wave::resized(bars, cells), rows, |_| true));
        }
        let findings = self.findings.iter().rev();
        let markers: Vec<_> = findings.map(|&(at, severity, _)| Marker::of_finding(at, severity)).collect();
        lines.extend((!lines.is_empty()).then(|| axis::line(self.whole, cells, None, &[], &markers)));
        lines
    }
}

fn opening_of(words: &str) -> String {
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    let end = words.floor_char_boundary(MOST_BYTES_OF_A_TURN);
    if end < words.len() { format!("{}…", &words[..end]) } else { words }
}
