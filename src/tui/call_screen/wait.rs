//! The caller's wait for a reply, split by the stage that held it up.

use std::cmp::Reverse;

use earwitness_analysis::evidence::replies::Reply;
use earwitness_analysis::evidence::waits::Wait;
use earwitness_model::call::{Span, Stage};
use earwitness_model::text::duration;
use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span as Styled};

use crate::tui::theme::{FAINT, PLAIN, RULE, STRONG, cell, text};
use crate::tui::wave::{self, GUTTER};

/// A shorter share is not worth its words.
const LEAST_NAMED_MS: i64 = 50;

/// A stage's name, a shorter one, and its colour. `None` is time that no logged stage explains.
fn appearance(stage: Option<Stage>) -> (&'static str, &'static str, Style) {
    let colour = |colour| Style::new().fg(colour);
    match stage {
        Some(Stage::TurnDetection) => ("end of turn", "turn", colour(Color::Magenta)),
        Some(Stage::Transcription) => ("transcription", "STT", colour(Color::Green)),
        Some(Stage::Model) => ("model", "model", colour(Color::Blue)),
        Some(Stage::Tool) => ("tool", "tool", colour(Color::Yellow)),
        Some(Stage::Tts) => ("synthesis", "TTS", colour(Color::Cyan)),
        Some(other) => (other.words(), "", PLAIN),
        None => ("unexplained", "other", FAINT),
    }
}

/// `waited 6.7 s: model 3.8 s, end of turn 2.5 s`, the longest stage first and as many as fit `room`.
pub fn in_words(wait: &Wait, room: usize) -> Line<'static> {
    let mut line = Line::from(text(format!(" waited {}", duration(wait.span.len_ms())), STRONG));
    let mut shares: Vec<_> = wait.stage_ms.iter().map(|(&stage, &ms)| (Some(stage), ms)).collect();
    shares.extend((!shares.is_empty()).then(|| (None, wait.unexplained_ms())));
    shares.retain(|&(_, ms)| ms >= LEAST_NAMED_MS);
    shares.sort_by_key(|&(_, ms)| Reverse(ms));
    for (nth, (stage, ms)) in shares.into_iter().enumerate() {
        let (name, _, style) = appearance(stage);
        let share = text(format!("{name} {}", duration(ms)), style);
        if line.width() + share.width() + 3 > room {
            break;
        }
        line.extend([text(if nth == 0 { ": " } else { ", " }, FAINT), share]);
    }
    line.push_span(text(" ", PLAIN));
    line
}

/// What a cell of the lane lies in.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    NoWait,
    Stage(Stage, Span),
    /// With the wait's length, when no stage of it is logged.
    Unexplained(Option<i64>),
}

/// Every wait in `shown` as a bar, in step with the lanes above it.
pub fn lane(replies: &[Reply], shown: Span, cells: usize) -> Line<'static> {
    let waits = replies.iter().filter_map(|reply| reply.wait.as_ref());
    let waits: Vec<&Wait> = waits.filter(|wait| wait.span.intersect(shown).is_some()).collect();
    let parts: Vec<Part> = (0..cells).map(|index| part_in(&waits, wave::slice(shown, cells, index))).collect();
    let bars = parts.chunk_by(PartialEq::eq).map(|run| bar(run[0], run.len()));
    [cell(" wait", GUTTER, FAINT)].into_iter().chain(bars).collect()
}

fn part_in(waits: &[&Wait], cell: Span) -> Part {
    let middle = cell.start + cell.len_ms() / 2;
    let Some(wait) = waits.iter().find(|wait| wait.span.contains(middle)) else { return Part::NoWait };
    match wait.parts.iter().find(|(_, span)| span.contains(middle)) {
        Some(&(stage, span)) => Part::Stage(stage, span),
        None => Part::Unexplained(wait.parts.is_empty().then(|| wait.span.len_ms())),
    }
}

fn bar(part: Part, cells: usize) -> Styled<'static> {
    match part {
        Part::NoWait => cell("", cells, PLAIN),
        Part::Unexplained(None) => text("·".repeat(cells), RULE),
        Part::Unexplained(Some(ms)) => {
            let label = longest_that_fits([format!(" {} ", duration(ms)), duration(ms)], cells);
            text(format!("{label:·^cells$}"), FAINT)
        }
        Part::Stage(stage, span) => {
            let ((name, short, style), length) = (appearance(Some(stage)), duration(span.len_ms()));
            let labels =
                [format!(" {name} {length}"), format!(" {short} {length}"), format!(" {short}"), short.to_owned()];
            cell(longest_that_fits(labels, cells), cells, style.add_modifier(Modifier::REVERSED))
        }
    }
}

fn longest_that_fits(labels: impl IntoIterator<Item = String>, cells: usize) -> String {
    labels.into_iter().find(|label| label.len() <= cells).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;

    use super::*;

    #[test]
    fn the_shortest_stages_give_way_first() {
        let stage_ms = [(Stage::TurnDetection, 1500), (Stage::Model, 3800), (Stage::Tool, 10)].into();
        let wait = Wait { span: span(0, 6000), parts: Vec::new(), stage_ms, tool: None };
        assert_eq!(
            in_words(&wait, 80).to_string(),
            " waited 6.0 s: model 3.8 s, end of turn 1.5 s, unexplained 690 ms "
        );
        assert_eq!(in_words(&wait, 30).to_string(), " waited 6.0 s: model 3.8 s ");
    }
}
