//! The same line or passage twice in a row, or again after the caller has answered it.

use std::collections::{HashMap, HashSet};

use earwitness_model::call::{Channel, MatchStatus, SignalKind, Span, Speaker};
use earwitness_model::text::quote;

use crate::checks::{Basis, Check, Code, Hit, Outcome, Severity, Stage, Subject, needs, with_further};
use crate::evidence::conversation::Passage;
use crate::evidence::{Evidence, Turn};
use crate::wording::{Act, numbers, split_sentences, stem, words};

pub const CHECK: Check = Check {
    code: Code::RepeatedLine,
    title: "The agent repeated itself",
    severity: Severity::Warning,
    owner: "dialogue manager",
    stages: &[Stage::Model, Stage::Flow],
    meaning: "The agent said the same line or passage twice in a row, answered twice in nearly the same words, said a whole speech again after the caller had answered it, or said a line a third time.",
    evidence: "Two runs of sentences with the same words, both heard, with no caller speech, timeout or interruption between them; or a speech with the words of an earlier one, which the caller had not asked to hear again.",
    false_alarms: "A number repeated on purpose, for the caller to write down. A repeated question is only information \
                   when the log is too loosely timed to rule out a re-prompt.",
    fix: "Look for a second generation after one state entry, or an event that is handled twice.",
    run,
};

/// After this long with no answer, saying it again is a re-prompt.
const REPROMPT_MS: i64 = 4000;
const FEWEST_WORDS: usize = 3;
/// A speech of this many words is not said twice by chance.
const FEWEST_WORDS_OF_A_SPEECH: usize = 15;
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
    with_further(Ok(passages.flat_map(|passage| repeats(evidence, passage)).collect()), loops(evidence))
}

/// Whole speeches that the agent came back to after the caller had spoken. Each is found once, however often it recurs.
fn loops(evidence: &Evidence) -> Vec<Hit> {
    let passages = &evidence.conversation.passages;
    let mut earlier: HashMap<Vec<String>, Vec<usize>> = HashMap::new();
    let mut hits = Vec::new();
    for (place, passage) in passages.iter().enumerate().filter(|(_, it)| it.speaker == Speaker::Agent) {
        let said = words(&passage.text);
        let is_long = said.len() >= FEWEST_WORDS_OF_A_SPEECH;
        if said.len() <= FEWEST_WORDS || is_routine(evidence, passage) {
            continue;
        }
        let places = earlier.entry(said).or_default();
        if places
            .last()
            .is_some_and(|&last| had_reason_to_repeat(evidence, &passages[last], &passages[place - 1], passage))
        {
            continue;
        }
        places.push(place);
        let is_straight_after = |first: usize, second: usize| is_long && second == first + 2;
        // The same question may follow each item of an order, so ASKED_AGAIN judges questions by their answers.
        let is_no_question = || passage.acts.has(Act::AsksRepeat) || !asks_something(evidence, &passage.text);
        let how = match places[..] {
            [first, second] if is_straight_after(first, second) => "all over again after the caller had answered",
            [first, second, _] if !is_straight_after(first, second) && is_no_question() => "for the third time",
            _ => continue,
        };
        let message = format!("The agent said {} {how}.", quote(&passage.text.replace('\n', " ")));
        let hit =
            Hit::new(passage.span, Channel::Agent, &[Basis::Transcript], message).about(Subject::words(&passage.text));
        hits.push(hit.shown_by(places.iter().map(|&place| passages[place].turn_at(0)), evidence));
    }
    hits
}

/// Some lines are said all through any call.
fn is_routine(evidence: &Evidence, passage: &Passage) -> bool {
    let acts = [Act::Acknowledgement, Act::AnnouncesWait, Act::AsksIfAnyoneIsThere, Act::Farewell];
    evidence.conversation.phrases().is_none() || acts.into_iter().any(|act| passage.acts.has(act))
}

fn had_reason_to_repeat(evidence: &Evidence, first: &Passage, callers: &Passage, again: &Passage) -> bool {
    let between = Span::new(first.span.start, again.span.start);
    let was_cut = first.turns.iter().any(|(turn, _)| evidence.conversation.turns[*turn].interrupted);
    let asked_for_it =
        [Act::AsksRepeat, Act::AsksIfAnyoneIsThere, Act::Filler].into_iter().any(|act| callers.acts.has(act));
    // A read-back or a confirmation is rightly the same after each new try.
    let has_tried_again = evidence.call.tool_calls.iter().any(|call| between.contains(call.started));
    was_cut || asked_for_it || has_tried_again || was_prompted_again(evidence, between)
}

/// A key press, an interruption, or a menu that timed out or matched nothing.
fn was_prompted_again(evidence: &Evidence, between: Span) -> bool {
    let rows = evidence.row_at(between.start)..=evidence.row_at(between.end);
    let mut signals = rows.clone().flat_map(|row| evidence.signals(row));
    let mut routes = rows.flat_map(|row| evidence.routes(row));
    signals.any(|signal| matches!(signal.kind, SignalKind::BargeIn | SignalKind::Dtmf) && between.contains(signal.at))
        || routes.any(|route| {
            matches!(route.match_status, Some(MatchStatus::Timeout | MatchStatus::NoMatch))
                && between.contains(route.at)
        })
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
    let basis: &[Basis] = if evidence.audio_by_speaker().is_some() {
        &[Basis::Transcript, Basis::Recording]
    } else {
        &[Basis::Transcript]
    };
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
    evidence.conversation.phrases().is_some_and(|phrases| phrases.invites_an_answer(text))
}

/// A loosely timed transcript does not show the silence that would make a second question a re-prompt.
fn is_gap_known(evidence: &Evidence, before: &Turn, after: &Turn) -> bool {
    let is_exact = |line: &Turn| line.timed && line.slack_ms == 0;
    evidence.audio_by_speaker().is_some() || (!std::ptr::eq(before, after) && is_exact(before) && is_exact(after))
}

fn is_excused(evidence: &Evidence, first: &Turn, second: &Turn) -> bool {
    let between = Span::new(first.span.start, second.span.start + 1);
    let by_ear = evidence.audio_by_speaker().filter(|_| first.timed && second.timed).is_some_and(|audio| {
        let was_heard = |line: &Turn| audio.agent().sound.covered_ms(line.span) * 3 >= line.span.len_ms();
        audio.caller().speech.covered_ms(between) > 0 || !was_heard(first) || !was_heard(second)
    });
    by_ear
        || first.interrupted
        || first.span.overlap_ms(second.span) * 2 > first.span.len_ms()
        || second.span.start - first.span.end >= REPROMPT_MS
        || was_prompted_again(evidence, between)
}

#[cfg(test)]
mod tests {
    use crate::checks::script::Script;

    const OPENING: &str =
        "This is the cycle workshop. Your bicycle has been ready for a week. When can you collect it?";

    #[test]
    fn a_passage_or_a_rewording_is_a_repeat_and_a_second_fact_is_not() {
        for (steps, repeats) in [
            ("We are shut today. / Shall I try Monday? / We are shut today. / Shall I try Monday?", 1),
            ("We are shut today. Shall I try Monday? We are shut today. Shall I try Monday?", 1),
            ("The shop opens at noon on Sundays. / On Sundays the shop opens at noon.", 1),
            ("The shop opens at noon on Sundays. / The shop opens at noon on Mondays.", 0),
            ("Your code is 4417. Your code is 4417.", 0),
            ("We shut at noon today. / C: I see. / We shut at noon today. / C: Why? / We shut at noon today.", 1),
            ("We shut at noon today. / C: I see. / We shut at noon today. / C: Pardon? / We shut at noon today.", 0),
            (
                "One moment while I check. / C: I see. / One moment while I check. / C: Fine. / One moment while I check.",
                0,
            ),
            (&format!("{OPENING} / C: Not this week. / {OPENING}"), 1),
            (&format!("{OPENING} / C: Hello? / {OPENING}"), 0),
            ("I do. / I do. / I do. / I do.", 0),
        ] {
            assert_eq!(Script::new("en", "", steps).hits_of(&[super::CHECK]).len(), repeats, "{steps}");
        }
    }
}
