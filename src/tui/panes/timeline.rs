//! The call row by row: its states, or else its turns. Each row has its sound, the wait before it and its words.

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::{Markable, Status};
use earwitness_analysis::evidence::{Audibility, Row};
use earwitness_model::call::{Span, Speaker};
use earwitness_model::text::{duration, word};
use ratatui::text::{Line, Span as Styled};

use super::turns::{self, one_line};
use super::{EntryContext, marks, time_width};
use crate::tui::theme::{self, DOUBT, FAINT, PLAIN, cell, paragraph, text};
use crate::tui::view::{View, result_of, spoken_span};
use crate::tui::wave::{self, Bar, Lane, Sound};

const GAP: usize = 2;
const SPEAKER_WIDTH: usize = 6;
const WAIT_WIDTH: usize = 6;
const RESULT_WIDTH: usize = 10;
/// Two findings' signs and a review's.
const SIGNS_WIDTH: usize = 3;
/// What the last column needs in a call with no words.
const FINDING_TITLE_WIDTH: usize = 30;
/// With less room than this, words are left out.
const LEAST_WORDS_WIDTH: usize = 12;

/// Widths without the gap after them; 0 for a column that the call has no use for.
struct Columns {
    name: usize,
    lanes: usize,
    lane: usize,
    wait: usize,
    result: usize,
    words: usize,
}

fn with_gap(width: usize) -> usize {
    if width == 0 { 0 } else { width + GAP }
}

impl Columns {
    fn of(view: &View, width: usize) -> Self {
        let outline = view.outline();
        let name = if outline.has_states { outline.longest_name.clamp(8, (width / 4).max(8)) } else { SPEAKER_WIDTH };
        let lanes = view.sound().map_or(0, |sound| if outline.has_states { sound.lanes().len() } else { 1 });
        let wait = if outline.has_waits { WAIT_WIDTH } else { 0 };
        let result = if outline.has_states { RESULT_WIDTH } else { 0 };
        let fixed = time_width(view) + with_gap(name) + with_gap(wait) + result + SIGNS_WIDTH + 1;
        let free = width.saturating_sub(fixed + lanes * GAP);
        let beside_words = (width / 8).clamp(8, 22) * lanes;
        let for_lanes = match free.checked_sub(beside_words + LEAST_WORDS_WIDTH) {
            None => free,
            Some(_) if outline.has_words => beside_words,
            Some(_) => beside_words.max(free.saturating_sub(FINDING_TITLE_WIDTH) / 2),
        };
        Self { name, lanes, lane: for_lanes.checked_div(lanes).unwrap_or(0), wait, result, words: free - for_lanes }
    }
}

pub fn column_names(view: &View, width: usize) -> Vec<(usize, Styled<'static>)> {
    let columns = Columns::of(view, width);
    let mut start = time_width(view) + with_gap(columns.name) - 1;
    let mut names = Vec::new();
    for &lane in view.sound().iter().flat_map(|sound| sound.lanes()).take(columns.lanes) {
        names.push(if view.outline().has_states {
            (start, text(format!(" {} ", wave::lane_name(lane)), wave::lane_style(lane)))
        } else {
            (start, text(" length ", FAINT))
        });
        start += with_gap(columns.lane);
    }
    names.extend((columns.wait > 0).then(|| (start + 2, text(" wait ", FAINT))));
    let words_start = start + with_gap(columns.wait) + columns.result + SIGNS_WIDTH + 1;
    names.extend(remark(view).map(|remark| (words_start, remark)));
    names
}

/// What a newcomer cannot tell from the turns alone.
fn remark(view: &View) -> Option<Styled<'static>> {
    view.audio().filter(|_| !view.outline().has_states)?;
    if !view.outline().has_words {
        return Some(text(" no words: t transcribes ", FAINT));
    }
    view.outline().has_overlaps.then(|| text(" ▄ marks where both speak ", DOUBT))
}

pub fn entry(context: EntryContext, index: usize) -> Line<'static> {
    let view = context.view;
    let (row, columns) = (&view.evidence().rows[index], Columns::of(view, context.width));
    let gap = || cell("", GAP, PLAIN);
    let name = match &row.turn {
        Some(turn) => {
            cell(wave::lane_name(turn.speaker), columns.name, wave::lane_style(turn.speaker).patch(context.name))
        }
        None => cell(row.name(), columns.name, context.name),
    };
    let mut line = Line::from(vec![context.time(row.span.start), name, gap()]);
    if let Some(sound) = view.sound() {
        for &lane in sound.lanes().iter().take(columns.lanes) {
            line.extend(sparkline(view, sound, row, lane, columns.lane).into_iter().chain([gap()]));
        }
    }
    if columns.wait > 0 {
        line.extend([wait(view, index), gap()]);
    }
    let (result, style) = result_of(view.evidence(), index);
    line.push_span(cell(result, columns.result, style));
    line.extend(signs(view, index));
    if columns.words > 0 {
        line.extend(words(view, index));
    }
    line
}

/// Every row has the same scale, so that lengths can be compared. One that is too long for it ends in an arrow.
fn sparkline(view: &View, sound: Sound, row: &Row, lane: Lane, width: usize) -> Vec<Styled<'static>> {
    let (span, full_ms) = (spoken_span(row), view.outline().sparkline_ms);
    let shown = Span::new(span.start, span.end.min(span.start + full_ms));
    let cells = (shown.len_ms() as usize * width).div_ceil(full_ms as usize).max(1).min(width);
    let mut glyphs = match &row.turn {
        Some(turn) if sound.lanes().len() > 1 => turn_glyphs(sound, turn.speaker, shown, cells),
        _ => sound
            .bars(lane, shown, cells)
            .into_iter()
            .map(|bar| wave::glyph(bar, wave::lane_style(lane), 0, 1))
            .collect(),
    };
    if let Some(last) = glyphs.last_mut().filter(|_| shown != span) {
        *last = text("›", FAINT);
    }
    glyphs.push(cell("", width - cells, PLAIN));
    glyphs
}

/// The speaker's own sound. Where both speak at once it takes the colour of doubt.
fn turn_glyphs(sound: Sound, speaker: Lane, span: Span, cells: usize) -> Vec<Styled<'static>> {
    let others = sound.bars(speaker.map(Speaker::other), span, cells);
    let glyph = |(index, (own, other)): (usize, (Bar, Bar))| {
        // The first and last cells also hold the edges of the turns next to this one.
        let is_overlap = matches!(other, Bar::Speech(_)) && index > 0 && index + 1 < cells;
        wave::glyph(own, if is_overlap { DOUBT } else { wave::lane_style(speaker) }, 0, 1)
    };
    sound.bars(speaker, span, cells).into_iter().zip(others).enumerate().map(glyph).collect()
}

fn wait(view: &View, row: usize) -> Styled<'static> {
    let Some(ms) = view.wait_in(row).map(|wait| wait.span.len_ms()) else { return cell("", WAIT_WIDTH, PLAIN) };
    let is_long = ms >= view.evidence().limits.dead_air_ms.into();
    cell(format!("{:>4.1} s", ms as f64 / 1000.0), WAIT_WIDTH, if is_long { DOUBT } else { PLAIN })
}

/// The signs of the row's gravest findings, and a dot once all of them, or the row, have been checked by ear.
fn signs(view: &View, row: usize) -> Vec<Styled<'static>> {
    let (diagnosis, findings) = (view.diagnosis(), view.outline().findings_in(row));
    let in_force = findings.iter().filter(|&&finding| diagnosis.status(finding) != Status::Rejected);
    let mut severities: Vec<_> = in_force.map(|&finding| diagnosis.findings[finding].severity).collect();
    severities.sort_unstable();
    let gravest = severities.into_iter().rev().take(SIGNS_WIDTH - 1).map(theme::severity);
    let mut signs: Vec<_> = gravest.map(|(sign, style)| text(sign, style)).collect();
    let mut markables: Vec<_> = findings.iter().map(|&finding| diagnosis.markable(finding)).collect();
    markables.extend(findings.is_empty().then_some(Markable::Row(row)));
    if markables.iter().all(|&markable| diagnosis.review.status(markable).is_verified()) {
        signs.push(text("●", PLAIN));
    } else if markables.iter().any(|&markable| !diagnosis.review.on(markable).is_empty()) {
        signs.push(text("?", DOUBT));
    }
    signs.push(cell("", SIGNS_WIDTH + 1 - signs.len(), PLAIN));
    signs
}

fn words(view: &View, index: usize) -> Vec<Styled<'static>> {
    let (evidence, row) = (view.evidence(), &view.evidence().rows[index]);
    let Some(turn) = &row.turn else {
        let said = evidence.conversation.words_in(Speaker::Agent, row.span);
        let was_played = said.is_some() || !(row.prompt.is_missing() || row.prompt.audibility == Audibility::Quiet);
        let style = if was_played { PLAIN } else { FAINT.crossed_out() };
        let agent = said.or(evidence.prompt_texts(index).next().map(str::to_owned));
        let agent = agent.into_iter().flat_map(|words| [text(one_line(&words), style), text("  ", PLAIN)]);
        let caller = evidence.conversation.words_in(Speaker::Caller, row.span);
        let caller = caller.map(|words| text(format!("↳ {}", one_line(&words)), theme::speaker(Speaker::Caller)));
        return agent.chain(caller).collect();
    };
    if turn.words().or(turn.unsaid()).is_some() {
        turns::words(turn)
    } else {
        vec![without_words(view, index, turn.span)]
    }
}

/// What was found in the turn, or else its length.
fn without_words(view: &View, row: usize, span: Span) -> Styled<'static> {
    let diagnosis = view.diagnosis();
    let first = view.outline().findings_in(row).iter().find(|&&finding| diagnosis.status(finding) != Status::Rejected);
    match first.map(|&finding| &diagnosis.findings[finding]) {
        Some(finding) => text(checks::of(finding.code()).title, theme::severity(finding.severity).1),
        None => text(format!("spoke for {}", duration(span.len_ms())), FAINT),
    }
}

pub fn details(view: &View, index: usize, width: usize) -> Vec<Line<'static>> {
    let evidence = view.evidence();
    let (row, route) = (&evidence.rows[index], evidence.routes(index).last());
    let state = row.turn.is_none().then_some(&row.state);
    let speech = |speaker| evidence.active_ms(index, speaker).map(duration);
    let facts = [
        ("Name, for --state", Some(row.name())),
        ("Words", row.turn.as_ref().and_then(|turn| Some(turn.words()?.to_owned()))),
        ("Unsaid", row.turn.as_ref().and_then(|turn| Some(turn.unsaid()?.to_owned()))),
        ("Result", state.map(|_| result_of(evidence, index).0.to_owned())),
        ("Kind of speech expected", state.and_then(|state| state.expected_speech.kind).map(|kind| word(&kind))),
        ("Words expected", state.and_then(|state| state.expected_speech.text.clone())),
        ("Audio file", row.state.expected_speech.asset.clone()),
        ("Live audio is held back because", row.state.audio_policy.suppression_reason.clone()),
        ("The agent spoke for", speech(Speaker::Agent)),
        ("The caller spoke for", speech(Speaker::Caller)),
        ("Answer expected", row.state.expects.clone()),
        ("The answer was routed as", route.and_then(|route| route.match_status).map(|status| word(&status))),
        ("Guards", route.and_then(|route| route.guards.as_ref()).map(ToString::to_string)),
    ];
    let facts = facts.into_iter().filter_map(|(name, fact)| Some(format!("{name}: {}", fact?)));
    let mut lines: Vec<_> = facts.flat_map(|fact| paragraph(&fact, width, PLAIN)).collect();
    lines.extend(marks::lines(view.diagnosis(), Markable::Row(index), width));
    lines
}
