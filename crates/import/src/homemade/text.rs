//! Transcripts in plain text or Markdown: `Speaker: words`, or stamped lines with no speaker.

use std::ops::Range;

use earwitness_model::call::Speaker;
use earwitness_model::left_out::Part;
use earwitness_model::text::name_words;

use super::line::TextLine;
use super::parties::{Parties, is_never_a_speaker};
use super::stamp::Stamp;
use super::{Written, WrittenTurn, header, is_named_like_a_document};
use crate::labels::Role;
use crate::leftovers::{Content, Leftover};

/// How many lines of a header may be labelled like a speaker, as in `Patient: Odile Fenwick, 41`.
const HEADER_LINES_LIKE_TURNS: usize = 2;
const FEWEST_UNLABELLED_TURNS: usize = 2;

/// Fewer words than this on a line that is nobody's are a status, such as "Call ended."
const FEWEST_WORDS_OF_A_SENTENCE: usize = 4;

/// A turn, with the indexes of the lines that it was made from.
type Found = (WrittenTurn, Vec<usize>);

pub fn read(text: &str) -> Option<Written> {
    let mut lines: Vec<TextLine> = text.lines().map(TextLine::parse).collect();
    name_third_voices(&mut lines);
    let found = match (labelled_turns(&lines), unlabelled_turns(&lines)) {
        (Some(labelled), Some(unlabelled)) if 3 * labelled.len() < unlabelled.len() => unlabelled,
        (labelled, unlabelled) => labelled.or(unlabelled)?,
    };
    let mut is_used = vec![false; lines.len()];
    found.iter().flat_map(|(_, used)| used).for_each(|&at| is_used[at] = true);
    let talk = is_used.iter().position(|&used| used)?..is_used.iter().rposition(|&used| used)? + 1;
    let unused = (0..lines.len()).filter(|&at| !is_used[at] && !lines[at].after_stamp.is_empty());
    let leftovers =
        unused.map(|at| Leftover { part: Part::Line(at + 1), content: content_of(&lines, at, &talk) }).collect();
    let turns = found.into_iter().map(|(turn, _)| turn).collect();
    Some(Written { turns, leftovers, about: header::in_text(text), ..Written::default() })
}

/// What the unused line `at` may hold. Above and below the `talk` stand headers and remarks, unless a line adjoins it.
fn content_of(lines: &[TextLine], at: usize, talk: &Range<usize>) -> Content {
    let line = &lines[at];
    let adjoins = at >= talk.end && lines[talk.end..at].iter().all(TextLine::is_blank);
    let opening = name_words(line.label.as_deref().unwrap_or(line.after_stamp.split(']').next().unwrap_or_default()));
    let is_tool =
        (line.label.is_some() || line.is_aside) && opening.iter().take(2).any(|it| it == "tool" || it == "function");
    match line.label.as_deref() {
        _ if line.is_divider || !(talk.contains(&at) || adjoins) => Content::Nothing,
        _ if is_tool => Content::ToolCall,
        Some(label) if is_note(label) => Content::Nothing,
        _ if line.is_quotation || (line.is_aside && line.label.is_none()) || !is_sentence(&line.words) => {
            Content::Nothing
        }
        _ => Content::Words(line.words.clone()),
    }
}

fn labelled_turns(lines: &[TextLine]) -> Option<Vec<Found>> {
    let labels = lines.iter().filter_map(|line| line.label.as_deref());
    let parties = Parties::among(labels)?;
    let speaker = |at: usize| parties.speaker(lines.get(at)?.label.as_deref()?);
    let starts = turn_starts(lines, (0..lines.len()).filter(|&at| speaker(at).is_some()).collect());
    let mut turns = Vec::new();
    for (number, &start) in starts.iter().enumerate() {
        let (line, next_start) = (&lines[start], starts.get(number + 1).copied());
        // A stamp may stand on a line of its own, above its turn.
        let above = start.checked_sub(1).map(|above| &lines[above]).filter(|above| above.after_stamp.is_empty());
        let stamped = above.filter(|_| line.start.is_none()).unwrap_or(line);
        // An agent's words may be a list with colons in it. Between two of its turns, such a line is someone's answer.
        let takes_labels =
            speaker(start) == Some(Speaker::Agent) && next_start.and_then(speaker) != Some(Speaker::Agent);
        let more = further_lines(lines, start, next_start, takes_labels);
        let pieces = [line.words.as_str()].into_iter().chain(more.iter().map(|&at| lines[at].after_stamp.as_str()));
        let turn = WrittenTurn {
            label: line.label.clone(),
            text: pieces.collect::<Vec<_>>().join(" "),
            start: stamped.start,
            end: stamped.end,
            place: Part::Line(start + 1),
            ..WrittenTurn::default()
        };
        turns.push((turn, [start].into_iter().chain(more).collect()));
    }
    Some(turns)
}

/// Whoever answers between two turns of one party is on the other's side, such as a specialist after a transfer.
/// This gives each such line that side's label.
fn name_third_voices(lines: &mut [TextLine]) {
    let Some(parties) = Parties::among(lines.iter().filter_map(|line| line.label.as_deref())) else { return };
    let speaker = |line: &TextLine| parties.speaker(line.label.as_deref()?);
    let starts: Vec<(usize, Speaker)> =
        lines.iter().enumerate().filter_map(|(at, line)| Some((at, speaker(line)?))).collect();
    for &[(first, before), (next, _)] in starts.array_windows().filter(|[(_, before), (_, after)]| before == after) {
        let is_list = lines[first].words.ends_with(':');
        let is_voice = |line: &&mut TextLine| {
            !is_list
                && is_sentence(&line.words)
                && line.label.as_deref().is_some_and(|label| !is_never_a_speaker(label))
        };
        for line in
            lines[first + 1..next].iter_mut().filter(is_voice).filter(|line| !line.is_aside && !line.is_quotation)
        {
            line.label.clone_from(&parties.labels[before.other() as usize]);
        }
    }
}

/// `Result` and `Agent notes` head a note. `Please note` may be spoken.
fn is_note(label: &str) -> bool {
    let opens_as_a_field = name_words(label).first().is_some_and(|first| is_never_a_speaker(first));
    opens_as_a_field || (is_never_a_speaker(label) && Role::of(label) != Role::Unknown)
}

fn is_sentence(words: &str) -> bool {
    words.split_whitespace().count() >= FEWEST_WORDS_OF_A_SENTENCE && words.ends_with(['.', '?', '!', '"'])
}

/// Those of `starts`, the lines with a speaker's label, that begin a turn.
fn turn_starts(lines: &[TextLine], mut starts: Vec<usize>) -> Vec<usize> {
    let stamped: Vec<usize> = starts.iter().copied().filter(|&at| lines[at].start.is_some()).collect();
    // Where turns are stamped, a line that is not and that lies apart from them belongs to a header or a summary.
    if let (&[first, .., last] | &[first @ last], true) = (&stamped[..], 2 * stamped.len() > starts.len()) {
        let run_on = lines[last..].iter().take_while(|line| !line.is_blank() && !line.is_divider).count();
        starts.retain(|at| (first..last + run_on.max(1)).contains(at));
        return starts;
    }
    let end = commentary_start(lines, &starts).unwrap_or(lines.len());
    starts.retain(|&at| at < end);
    let in_header = header_lines(lines, &starts);
    starts.split_off(in_header)
}

/// The heading of an analysis or a summary that follows most of the turns, and may have lines such as `Agent: slow`.
fn commentary_start(lines: &[TextLine], starts: &[usize]) -> Option<usize> {
    let is_heading = |line: &TextLine| line.is_divider || !line.after_stamp.contains(char::is_lowercase);
    let is_commentary =
        |line: &TextLine| line.label.is_none() && is_heading(line) && is_named_like_a_document(&line.words);
    (*starts.get(starts.len() / 2)?..lines.len()).find(|&at| is_commentary(&lines[at]))
}

/// How many of `starts` are a header's lines. Such a line is no sentence, and lies among fields or ends them.
fn header_lines(lines: &[TextLine], starts: &[usize]) -> usize {
    let is_field = |at: Option<usize>| {
        at.and_then(|at| lines.get(at)).is_some_and(|line| line.label.as_deref().is_some_and(is_never_a_speaker))
    };
    let is_in_header = |&at: &usize| {
        let is_sentence = lines[at].words.is_empty() || lines[at].words.ends_with(['.', '?', '!', '"']);
        let ends_the_header = lines.get(at + 1).is_some_and(|next| next.is_blank() || next.is_divider);
        !is_sentence && (is_field(Some(at + 1)) || (is_field(at.checked_sub(1)) && ends_the_header))
    };
    starts[..starts.len().min(HEADER_LINES_LIKE_TURNS)].iter().rposition(is_in_header).map_or(0, |last| last + 1)
}

/// The indexes of the lines in which the turn at `start` goes on. A new paragraph counts only before another turn.
fn further_lines(lines: &[TextLine], start: usize, next_start: Option<usize>, takes_labels: bool) -> Vec<usize> {
    let (mut further, mut words_so_far) = (Vec::new(), lines[start].words.as_str());
    let mut is_in_list = false;
    for at in start + 1..next_start.unwrap_or(lines.len()) {
        let line = &lines[at];
        if line.is_blank() {
            continue;
        }
        is_in_list |= words_so_far.ends_with(':');
        let is_apart = lines[at - 1].is_blank() && !words_so_far.is_empty();
        let is_foreign = line.label.as_deref().is_some_and(|label| {
            !is_in_list && (is_note(label) || !takes_labels || (next_start.is_none() && is_never_a_speaker(label)))
        });
        let is_remark = is_apart && (next_start.is_none() || line.is_quotation);
        if line.is_divider || line.start.is_some() || is_remark || is_foreign {
            break;
        }
        if !line.is_aside {
            further.push(at);
            words_so_far = &line.after_stamp;
        }
    }
    further
}

/// A recogniser's lines. They count from the recording's start and read as sentences, which an application's log does not.
fn unlabelled_turns(lines: &[TextLine]) -> Option<Vec<Found>> {
    let is_turn = |(_, line): &(usize, &TextLine)| {
        !matches!(line.start, None | Some(Stamp::Date(_))) && !line.after_stamp.is_empty()
    };
    let turn = |(at, line): (usize, &TextLine)| {
        let (text, place) = (line.after_stamp.clone(), Part::Line(at + 1));
        (WrittenTurn { text, start: line.start, end: line.end, place, ..WrittenTurn::default() }, vec![at])
    };
    let turns: Vec<Found> = lines.iter().enumerate().filter(is_turn).map(turn).collect();
    let sentences = turns.iter().filter(|(turn, _)| turn.text.ends_with(['.', '?', '!', ','])).count();
    let are_ranges = turns.iter().all(|(turn, _)| turn.end.is_some());
    (turns.len() >= FEWEST_UNLABELLED_TURNS && (are_ranges || 2 * sentences >= turns.len())).then_some(turns)
}
