//! Transcripts in plain text or Markdown: `Speaker: words`, or stamped lines with no speaker.

use super::line::TextLine;
use super::parties::{Parties, is_never_a_speaker};
use super::stamp::Stamp;
use super::{Written, WrittenTurn, header, is_named_like_a_document};

/// How many lines of a header may be labelled like a speaker, as in `Patient: Odile Fenwick, 41`.
const HEADER_LINES_LIKE_TURNS: usize = 2;
const FEWEST_UNLABELLED_TURNS: usize = 2;

pub fn read(text: &str) -> Option<Written> {
    let lines: Vec<TextLine> = text.lines().map(TextLine::parse).collect();
    let turns = match (labelled_turns(&lines), unlabelled_turns(&lines)) {
        (Some(labelled), Some(unlabelled)) if 3 * labelled.len() < unlabelled.len() => unlabelled,
        (labelled, unlabelled) => labelled.or(unlabelled)?,
    };
    let stamped_lines = lines.iter().filter(|line| {
        line.start.is_some() && !line.words.is_empty() && !line.label.as_deref().is_some_and(is_never_a_speaker)
    });
    Some(Written {
        other_entries: stamped_lines.count().saturating_sub(turns.len()),
        turns,
        about: header::in_text(text),
    })
}

fn labelled_turns(lines: &[TextLine]) -> Option<Vec<WrittenTurn>> {
    let starts = turn_starts(lines)?;
    let mut turns = Vec::new();
    for (number, &start) in starts.iter().enumerate() {
        let (line, next_start) = (&lines[start], starts.get(number + 1).copied().unwrap_or(lines.len()));
        // A stamp may stand on a line of its own, above its turn.
        let above = start.checked_sub(1).map(|above| &lines[above]).filter(|above| above.after_stamp.is_empty());
        let stamped = above.filter(|_| line.start.is_none()).unwrap_or(line);
        let text = words_of(line, &lines[start + 1..next_start]);
        turns.push(WrittenTurn { label: line.label.clone(), text, start: stamped.start, end: stamped.end });
    }
    Some(turns)
}

/// The indexes of the lines that begin a turn.
fn turn_starts(lines: &[TextLine]) -> Option<Vec<usize>> {
    let mut starts: Vec<usize> = (0..lines.len()).filter(|&at| lines[at].label.is_some()).collect();
    let label = |at: &usize| lines[*at].label.as_deref().unwrap_or_default();
    let parties = Parties::among(starts.iter().map(label))?;
    starts.retain(|at| parties.speaker(label(at)).is_some());
    // Where turns are stamped, a line that is not belongs to a header or a summary.
    if 2 * starts.iter().filter(|&&at| lines[at].start.is_some()).count() > starts.len() {
        starts.retain(|&at| lines[at].start.is_some());
        return Some(starts);
    }
    let end = commentary_start(lines, &starts).unwrap_or(lines.len());
    starts.retain(|&at| at < end);
    let in_header = header_lines(lines, &starts);
    Some(starts.split_off(in_header))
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

/// A turn's words run on from its label to the end of their paragraph.
fn words_of(first: &TextLine, following: &[TextLine]) -> String {
    let is_more_words = |line: &&TextLine| {
        let is_note = line.label.as_deref().is_some_and(is_never_a_speaker);
        !line.is_blank() && !line.is_divider && line.start.is_none() && !line.is_aside && !is_note
    };
    let paragraph =
        following.iter().skip_while(|line| first.words.is_empty() && line.is_blank()).take_while(is_more_words);
    let pieces: Vec<&str> =
        [first.words.as_str()].into_iter().chain(paragraph.map(|line| line.after_stamp.as_str())).collect();
    pieces.join(" ")
}

/// A recogniser's lines. They count from the recording's start and read as sentences, which an application's log does not.
fn unlabelled_turns(lines: &[TextLine]) -> Option<Vec<WrittenTurn>> {
    let is_turn = |line: &&TextLine| !matches!(line.start, None | Some(Stamp::Date(_))) && !line.after_stamp.is_empty();
    let turn =
        |line: &TextLine| WrittenTurn { label: None, text: line.after_stamp.clone(), start: line.start, end: line.end };
    let turns: Vec<WrittenTurn> = lines.iter().filter(is_turn).map(turn).collect();
    let sentences = turns.iter().filter(|turn| turn.text.ends_with(['.', '?', '!', ','])).count();
    let are_ranges = turns.iter().all(|turn| turn.end.is_some());
    (turns.len() >= FEWEST_UNLABELLED_TURNS && (are_ranges || 2 * sentences >= turns.len())).then_some(turns)
}
