//! The same line or passage twice in a row.

use std::collections::HashSet;

use earwitness_model::call::{Channel, MatchStatus, SignalKind, Span, Speaker};
use earwitness_model::text::quote;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs};
use crate::evidence::conversation::Passage;
use crate::evidence::{Evidence, Turn};
use crate::wording::{Act, numbers, split_sentences, stem, words};

pub const CHECK: Check = Check {
    code: Code::RepeatedLine,
    title: "The agent repeated itself",
    severity: Severity::Warning,
    owner: "dialogue manager",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "The agent said the same line or passage twice in a row, or answered twice in nearly the same words.",
    evidence: "Two runs of sentences with the same words, both heard, with no caller speech, timeout or interruption between them.",
    false_alarms: "A number repeated on purpose, for the caller to write down. A repeated question is only information \
                   when the log is too loosely timed to rule out a re-prompt.",
    fix: "Look for a second generation after one state entry, or an event that is handled twice.",
    run,
};

/// After this long with no answer, saying it again is a re-prompt.
const REPROMPT_MS: i64 = 4000;
const FEWEST_WORDS: usize = 3;
/// The longest passage that is looked for.
const MOST_SENTENCES: usize = 8;
/// Two wordings are one answer when the shorter has this many words, and this share of the longer's.
const FEWEST_WORDS_REWORDED: usize = 6;
const SHARED_PERCENT: usize = 75;

/// One sentence of the agent's.
struct Sentence<'a> {
    line: &'a Turn,
    text: &'a str,
    words: Vec<String>,
}

fn run(evidence: &Evidence) -> Outcome {
    needs::transcript_of(evidence, Speaker::Agent)?;
    let passages = evidence.conversation.passages.iter().filter(|passage| passage.speaker == Speaker::Agent);
    Ok(passages.flat_map(|passage| repeats(evidence, passage)).collect())
}

fn repeats(evidence: &Evidence, passage: &Passage) -> Vec<Hit> {
    let mut sentences = Vec::new();
    for line in passage.turns.iter().map(|(turn, _)| &evidence.conversation.turns[*turn]) {
        sentences.extend(split_sentences(&line.text).map(|text| Sentence { line, text, words: words(text) }));
    }
    sentences.retain(|sentence| !sentence.words.is_empty());
    let mut hits = Vec::new();
    let mut rest = sentences.as_slice();
    while !rest.is_empty() {
        let halves = (1..=MOST_SENTENCES.min(rest.len() / 2)).map(|length| rest[..2 * length].split_at(length));
        let repeat = halves.rev().find(|(first, second)| is_repeat(evidence, first, second));
        hits.extend(repeat.map(|(first, second)| hit(evidence, first, second)));
        rest = &rest[repeat.map_or(1, |(first, _)| 2 * first.len())..];
    }
    hits
}

/// The two passages are equally long, and not empty.
fn is_repeat(evidence: &Evidence, first: &[Sentence], second: &[Sentence]) -> bool {
    if !first.iter().zip(second).all(|(one, other)| one.words == other.words || is_reworded(evidence, one, other)) {
        return false;
    }
    let text = text_of(second);
    let (before, after) = (first[first.len() - 1].line, second[0].line);
    let is_on_purpose = if std::ptr::eq(before, after) {
        // A number is said twice for the caller to write down.
        !numbers(&text).is_empty() && first.len() == 1
    } else {
        is_excused(evidence, before, after)
    };
    // A recogniser loops on a word or two over silence, and any stretch of that repeats.
    let different_words = words(&text).into_iter().collect::<HashSet<_>>().len();
    different_words >= FEWEST_WORDS && !evidence.conversation.acts_of(&text).has(Act::Acknowledgement) && !is_on_purpose
}

/// The same words in another order, or with a few more. A word swapped for another may be a second fact.
fn is_reworded(evidence: &Evidence, one: &Sentence, other: &Sentence) -> bool {
    if std::ptr::eq(one.line, other.line) || one.words.len().min(other.words.len()) < FEWEST_WORDS_REWORDED {
        return false;
    }
    let stems = |sentence: &Sentence| sentence.words.iter().map(|word| stem(word)).collect::<HashSet<_>>();
    let (ours, theirs) = (stems(one), stems(other));
    let shared = ours.intersection(&theirs).count();
    let negates = |sentence: &Sentence| evidence.conversation.phrases().is_some_and(|it| it.negates(sentence.text));
    shared == ours.len().min(theirs.len())
        && shared * 100 >= ours.len().max(theirs.len()) * SHARED_PERCENT
        && negates(one) == negates(other)
        && numbers(one.text) == numbers(other.text)
}

fn text_of(sentences: &[Sentence]) -> String {
    sentences.iter().map(|sentence| sentence.text).collect::<Vec<_>>().join(" ")
}

fn hit(evidence: &Evidence, first: &[Sentence], second: &[Sentence]) -> Hit {
    let basis: &[Basis] =
        if evidence.separate_audio().is_some() { &[Basis::Transcript, Basis::Recording] } else { &[Basis::Transcript] };
    let (once, again) = (text_of(first), text_of(second));
    let message = if words(&once) == words(&again) {
        format!("The agent said {} twice in a row.", quote(&again))
    } else {
        format!("The agent said {}, and then {}.", quote(&once), quote(&again))
    };
    let span = Span::new(first[0].line.span.start, second[second.len() - 1].line.span.end);
    let hit = Hit::new(span, Channel::Agent, basis, message)
        .about(Subject::words(&again))
        .in_row(evidence.row_at(second[0].line.span.start));
    let may_be_reprompt =
        asks_something(evidence, &again) && !is_gap_known(evidence, first[first.len() - 1].line, second[0].line);
    if may_be_reprompt { hit.with_severity(Severity::Info) } else { hit }
}

fn asks_something(evidence: &Evidence, text: &str) -> bool {
    evidence
        .conversation
        .phrases()
        .is_some_and(|phrases| phrases.does(text, Act::Question) || !phrases.details_asked_for(text).is_empty())
}

/// A loosely timed transcript does not show the silence that would make a second question a re-prompt.
fn is_gap_known(evidence: &Evidence, before: &Turn, after: &Turn) -> bool {
    let is_exact = |line: &Turn| line.timed && line.slack_ms == 0;
    evidence.separate_audio().is_some() || (!std::ptr::eq(before, after) && is_exact(before) && is_exact(after))
}

fn is_excused(evidence: &Evidence, first: &Turn, second: &Turn) -> bool {
    let between = Span::new(first.span.start, second.span.start + 1);
    let rows = evidence.row_at(between.start)..=evidence.row_at(between.end);
    let mut signals = rows.clone().flat_map(|row| evidence.signals(row));
    let mut routes = rows.flat_map(|row| evidence.routes(row));
    let by_ear = evidence.separate_audio().filter(|_| first.timed && second.timed).is_some_and(|audio| {
        let was_heard = |line: &Turn| audio.agent().sound.covered_ms(line.span) * 3 >= line.span.len_ms();
        audio.caller().speech.covered_ms(between) > 0 || !was_heard(first) || !was_heard(second)
    });
    by_ear
        || first.interrupted
        || first.span.overlap_ms(second.span) * 2 > first.span.len_ms()
        || second.span.start - first.span.end >= REPROMPT_MS
        || signals
            .any(|signal| matches!(signal.kind, SignalKind::BargeIn | SignalKind::Dtmf) && between.contains(signal.at))
        || routes.any(|route| {
            matches!(route.match_status, Some(MatchStatus::Timeout | MatchStatus::NoMatch))
                && between.contains(route.at)
        })
}

#[cfg(test)]
mod tests {
    use crate::checks::script::Script;

    #[test]
    fn a_passage_or_a_rewording_is_a_repeat_and_a_second_fact_is_not() {
        for (steps, repeats) in [
            ("We are shut today. / Shall I try Monday? / We are shut today. / Shall I try Monday?", 1),
            ("We are shut today. Shall I try Monday? We are shut today. Shall I try Monday?", 1),
            ("The shop opens at noon on Sundays. / On Sundays the shop opens at noon.", 1),
            ("The shop opens at noon on Sundays. / The shop opens at noon on Mondays.", 0),
            ("Your code is 4417. Your code is 4417.", 0),
            ("I do. / I do. / I do. / I do.", 0),
        ] {
            assert_eq!(Script::new("en", "", steps).hits_of(&[super::CHECK]).len(), repeats, "{steps}");
        }
    }
}
