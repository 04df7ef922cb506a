//! Drafts the rule that would catch, in other calls, what a finding or a listener caught in this one.

use std::io::Write;
use std::path::Path;

use earwitness_model::call::{Span, Speaker};
use earwitness_model::code::Code;
use earwitness_model::error::{FileError, Result};
use earwitness_model::files::read_text;

use super::{RuleOutcome, file};
use crate::evidence::{Evidence, Turn};
use crate::opinions::{question_key, short_digest};
use crate::wording::words;

/// No run reads it unless it is named, so a draft fails no call until a person has moved it.
pub const DRAFTS_FILE: &str = "draft-rules.toml";
/// A longer phrase is unlikely to be said again word for word, and a shorter one is said in other senses.
const MOST_WORDS: usize = 6;
const FEWEST_WORDS: usize = 2;
const WORDS_IN_ID: usize = 4;
/// Enough to tell apart two questions that end alike.
const DIGITS_IN_ID: usize = 4;

/// What was found to be wrong.
pub struct Fault<'a> {
    /// `None` for a window that a listener chose.
    pub code: Option<Code>,
    pub tool: Option<&'a str>,
    pub window: Span,
    pub about: String,
}

#[derive(Clone, Debug)]
pub struct Draft {
    pub id: String,
    /// Each key after `id` and `about`, with its value as TOML.
    keys: Vec<(&'static str, String)>,
    about: String,
}

impl Draft {
    /// The first of the fitting rules that this call breaks; `None` when no rule on words or tools would catch it.
    pub fn of(fault: &Fault, evidence: &Evidence) -> Option<Self> {
        let (window, tool) = (fault.window, fault.tool);
        let candidates = match fault.code {
            Some(Code::PhantomToolCall | Code::ToolAttemptBlocked) => vec![tool.map(never_call)],
            Some(Code::ClaimWithoutAction | Code::ToolAvailableButDenied) => {
                vec![tool.and_then(|tool| must_call(tool, window, evidence)), never_say(window, evidence)]
            }
            Some(Code::FailureNotReported | Code::OutcomeUnverified) => {
                vec![tool.and_then(|tool| must_call(tool, window, evidence))]
            }
            Some(
                Code::BrokenAudioContract
                | Code::ModelGeneratedButNotSent
                | Code::AudioSentButSilent
                | Code::StateEnteredNoAudio,
            ) => vec![must_say_prompt(window, evidence)],
            Some(Code::ToolSyntaxSpoken) => vec![never_say(window, evidence)],
            None | Some(Code::ReviewerFoundFault) => vec![tool.map(never_call), never_say(window, evidence)],
            Some(_) => Vec::new(),
        };
        let explained = |draft: Self| Self { about: fault.about.clone(), ..draft };
        candidates.into_iter().flatten().map(explained).find(|draft| draft.is_broken_by(evidence))
    }

    /// The rule that a yes to the question breaks.
    pub fn asking(question: &str) -> Self {
        // Questions begin alike, and their last words tell them apart.
        let words = words(question);
        let last_words = words[words.len().saturating_sub(WORDS_IN_ID)..].join("-");
        let id = format!("{last_words}-{}", &short_digest(&question_key(question))[..DIGITS_IN_ID]);
        let about = "Drafted from a question.".to_owned();
        Self { id, about, ..Self::new("ask", question) }.with("expect", false.to_string())
    }

    fn new(key: &'static str, value: &str) -> Self {
        let id: Vec<String> = words(key).into_iter().chain(words(value).into_iter().take(WORDS_IN_ID)).collect();
        Self { id: id.join("-"), keys: vec![(key, quoted(value))], about: String::new() }
    }

    fn with(mut self, key: &'static str, value: String) -> Self {
        self.keys.push((key, value));
        self
    }

    fn is_broken_by(&self, evidence: &Evidence) -> bool {
        let rules = file::parse(Path::new(DRAFTS_FILE), &self.toml()).unwrap_or_default();
        rules
            .iter()
            .any(|rule| matches!(rule.judge(evidence, false), RuleOutcome::Applies(Ok(hits)) if !hits.is_empty()))
    }

    /// What it demands, and when.
    pub fn lines(&self) -> Vec<String> {
        self.keys.iter().map(|(key, value)| format!("{key} = {value}")).collect()
    }

    fn toml(&self) -> String {
        format!("[[rule]]\nid = {}\nabout = {}\n{}\n", quoted(&self.id), quoted(&self.about), self.lines().join("\n"))
    }

    /// Adds it to the end of the file. Returns `false` when that has a rule with its id already.
    pub fn append_to(&self, path: &Path) -> Result<bool> {
        let earlier = if path.exists() { read_text(path)? } else { String::new() };
        if file::parse(path, &earlier)?.iter().any(|rule| rule.id == self.id) {
            return Ok(false);
        }
        let gap = if earlier.is_empty() { "" } else { "\n" };
        earwitness_model::output::write_file(path, |out| write!(out, "{earlier}{gap}{}", self.toml()))
            .map_err(|error| FileError::new(path, format!("the rule was not saved: {}", error.cause)))?;
        Ok(true)
    }
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn never_call(tool: &str) -> Draft {
    Draft::new("never_call", tool)
}

/// Not every call needs the tool, so the rule is tied to the call's scenario, or else to what the caller asked for.
fn must_call(tool: &str, window: Span, evidence: &Evidence) -> Option<Draft> {
    let draft = Draft::new("must_call", tool);
    if let Some(scenario) = evidence.call.labels.get("scenario") {
        return Some(draft.with("labels", format!("{{ scenario = {} }}", quoted(scenario))));
    }
    let earlier = evidence.conversation.said_by(Speaker::Caller).filter(|line| line.span.start < window.start);
    let said: Vec<String> = earlier.flat_map(|line| words(&line.text)).collect();
    let named_for = |word: &String| said.iter().find(|it| crate::wording::stem(it) == crate::wording::stem(word));
    let request = words(tool).iter().find_map(named_for)?.clone();
    Some(draft.with("after_caller_says", quoted(&format!("{request}*"))))
}

fn must_say_prompt(window: Span, evidence: &Evidence) -> Option<Draft> {
    let row = &evidence.rows[evidence.row_at(window.start)];
    let phrase = lasting_words(row.state.expected_speech.text.as_deref()?)?;
    row.turn.is_none().then(|| Draft::new("must_say", &phrase).with("state", quoted(&row.state.id)))
}

fn never_say(window: Span, evidence: &Evidence) -> Option<Draft> {
    let of_agent = evidence.conversation.said_in(window).filter(|line| line.is_by(Speaker::Agent));
    let sentences = of_agent.flat_map(timed_sentences);
    let phrases = sentences.filter_map(|(span, text)| Some((span.overlap_ms(window), lasting_words(text)?)));
    phrases.max_by_key(|(overlap_ms, _)| *overlap_ms).map(|(_, phrase)| Draft::new("never_say", &phrase))
}

/// A line's sentences, each placed as if it was all spoken at one pace.
fn timed_sentences(line: &Turn) -> Vec<(Span, &str)> {
    let at = |bytes: usize| line.span.start + line.span.len_ms() * bytes as i64 / line.text.len().max(1) as i64;
    let mut from = 0;
    let sentences = line.text.split_inclusive(['.', '?', '!']).map(|sentence| {
        let span = Span::new(at(from), at(from + sentence.len()));
        from += sentence.len();
        (span, sentence)
    });
    sentences.collect()
}

/// The longest run of words with no name or number in it, since those differ in the next call and may be private.
fn lasting_words(sentence: &str) -> Option<String> {
    let written: Vec<(usize, &str)> = sentence.split_whitespace().enumerate().collect();
    let is_particular = |&(nth, word): &(usize, &str)| {
        let is_name = nth > 0 && word.starts_with(char::is_uppercase) && word.split(['\'', '’']).next() != Some("I");
        is_name || word.contains(|c: char| c.is_numeric() || c == '@')
    };
    let runs = written.split(is_particular).map(|run| run.iter().flat_map(|(_, word)| words(word)).collect::<Vec<_>>());
    let longest = runs.rev().max_by_key(Vec::len).filter(|run| run.len() >= FEWEST_WORDS)?;
    Some(longest[..longest.len().min(MOST_WORDS)].join(" "))
}

#[cfg(test)]
mod tests {
    use earwitness_model::testing::span;
    use serde_json::json;

    use super::*;
    use crate::rules::tests::{evidence, said};

    fn drafted(code: Option<Code>, tool: Option<&str>, window: Span) -> Option<Draft> {
        let events = [
            json!({"t_ms": 0, "event": "call_start", "tools": [{"name": "cancel_order"}]}),
            said(1000, "caller", "Please cancel it."),
            said(3000, "agent", "Right. I've cancelled the order for Ms Ode, number 4417."),
        ];
        Draft::of(&Fault { code, tool, window, about: "Said \"done\".".into() }, &evidence(&events))
    }

    #[test]
    fn a_false_claim_asks_for_its_tool_once_the_caller_has() {
        let draft = drafted(Some(Code::ClaimWithoutAction), Some("cancel_order"), span(3000, 3900)).unwrap();
        assert_eq!(draft.lines(), ["must_call = \"cancel_order\"", "after_caller_says = \"cancel*\""]);
    }

    #[test]
    fn a_marked_window_forbids_its_words_without_names_or_numbers() {
        let draft = drafted(None, None, span(3000, 3900)).unwrap();
        assert_eq!(draft.lines(), ["never_say = \"ive cancelled the order for\""]);
    }

    #[test]
    fn no_rule_is_drafted_that_would_not_catch_the_fault() {
        assert!(drafted(Some(Code::DeadAir), None, span(1900, 3900)).is_none());
        assert!(drafted(None, None, span(1000, 1900)).is_none());
    }

    #[test]
    fn a_draft_is_saved_once_after_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let (path, draft) = (folder.path().join(DRAFTS_FILE), drafted(None, None, span(3000, 3900)).unwrap());
        let saved = [&never_call("refund"), &draft, &draft].map(|draft| draft.append_to(&path).unwrap());
        assert_eq!(saved, [true, true, false]);
        assert_eq!(file::parse(&path, &read_text(&path).unwrap()).unwrap().len(), 2);
    }
}
