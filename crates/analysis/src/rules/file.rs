//! Reads the `[[rule]]` tables of a TOML file. A rule that cannot be understood is refused with its line.

use std::collections::BTreeMap;
use std::path::Path;

use earwitness_model::call::Speaker;
use earwitness_model::call::time::MAX_CALL_MS;
use earwitness_model::error::{FileError, Result};
use earwitness_model::text::plain;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use toml::Spanned;

use super::{Conditions, Demand, Rule, Speech, ToolPattern};
use crate::checks::{Code, Severity};
use crate::opinions::Reply;
use crate::wording::{WantedPhrase, has_words};

const DEMAND_KEYS: &str = "never_say, must_say, never_call, must_call, assessment and ask";

/// The file's other tables are settings, which `config` reads.
#[derive(Deserialize)]
struct File {
    #[serde(default)]
    rule: Vec<Spanned<Written>>,
    rules: Option<Spanned<IgnoredAny>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    id: String,
    severity: Option<Severity>,
    about: Option<String>,
    never_say: Option<Spanned<Texts>>,
    must_say: Option<Spanned<Texts>>,
    speaker: Option<Speaker>,
    never_call: Option<Spanned<Texts>>,
    must_call: Option<Spanned<Texts>>,
    arguments: Option<toml::Table>,
    assessment: Option<String>,
    ask: Option<String>,
    expect: Option<bool>,
    before_call: Option<Spanned<Texts>>,
    after_caller_says: Option<Spanned<Texts>>,
    within_s: Option<f64>,
    #[serde(default)]
    labels: toml::Table,
    state: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a text in quotes, or a list of them")]
enum Texts {
    One(String),
    Several(Vec<String>),
}

/// What is wrong, and at which byte of the file.
struct Mistake {
    at: usize,
    cause: String,
}

pub fn parse(path: &Path, text: &str) -> Result<Vec<Rule>> {
    rules(text).map_err(|Mistake { at, cause }| {
        let line = text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1;
        FileError::new(path, format!("line {line}: {cause}"))
    })
}

fn rules(text: &str) -> Result<Vec<Rule>, Mistake> {
    let file: File = toml::from_str(text).map_err(|error| Mistake {
        at: error.span().map_or(0, |span| span.start),
        cause: error.message().trim().to_owned(),
    })?;
    if let Some(misnamed) = file.rules {
        return Err(Mistake { at: misnamed.span().start, cause: "each rule begins with [[rule]], not `rules`".into() });
    }
    let mut rules: Vec<Rule> = Vec::new();
    for written in &file.rule {
        let (at, written) = (written.span().start, written.get_ref());
        if rules.iter().any(|earlier| earlier.id == written.id) {
            return Err(Mistake { at, cause: format!("two rules have the id {}; rename one", written.id) });
        }
        rules.push(written.understood(at)?);
    }
    Ok(rules)
}

impl Written {
    fn understood(&self, at: usize) -> Result<Rule, Mistake> {
        let mistake = |cause: &str| Mistake { at, cause: format!("rule {:?} {cause}", self.id) };
        if let Some(cause) = self.misused_key() {
            return Err(mistake(cause));
        }
        let demand = match <[Demand; 1]>::try_from(self.demands()?) {
            Ok([only]) => only,
            Err(all) => return Err(mistake(&format!("needs exactly one of {DEMAND_KEYS}, and has {}", all.len()))),
        };
        let labels: BTreeMap<_, _> = as_json(&self.labels).iter().map(|(key, it)| (key.clone(), plain(it))).collect();
        let conditions = Conditions {
            labels,
            state: self.state.clone(),
            after: self.after_caller_says.as_ref().map(|texts| speech(texts, Speaker::Caller)).transpose()?,
            within_ms: self.within_s.map(|seconds| (seconds * 1000.0).round() as i64),
            before: self.before_call.as_ref().map(|texts| tools(texts, None)).transpose()?,
        };
        let severity = self.severity.unwrap_or(Severity::Error);
        Ok(Rule { id: self.id.clone(), severity, about: self.about.clone(), demand, conditions })
    }

    fn misused_key(&self) -> Option<&'static str> {
        if self.id.trim().is_empty() || self.id.contains([',', '=']) {
            Some("needs an id that --deny can take: not empty, and without `,` or `=`")
        } else if self.id.parse::<Code>().is_ok() {
            Some("has the name of a built-in finding; choose another id")
        } else if self.speaker.is_some() && self.never_say.is_none() && self.must_say.is_none() {
            Some("has `speaker`, which goes only with never_say or must_say")
        } else if self.arguments.is_some() && self.never_call.is_none() && self.must_call.is_none() {
            Some("has `arguments`, which goes only with never_call or must_call")
        } else if self.ask.is_some() != self.expect.is_some() {
            Some(
                "needs `ask` and `expect` together: the question, and true or false for the answer that keeps the rule",
            )
        } else if self.ask.as_deref().is_some_and(|question| !has_words(question)) {
            Some("has an `ask` with no question in it")
        } else if self.ask.is_some() && (self.state.is_some() || self.before_call.is_some() || self.within_s.is_some())
        {
            Some("has `ask`, which is about the whole call; say in the question which part you mean")
        } else if self.within_s.is_some() && self.after_caller_says.is_none() {
            Some("has `within_s`, which goes only with after_caller_says")
        } else if self.within_s.is_some_and(|seconds| !(seconds > 0.0 && seconds * 1000.0 <= MAX_CALL_MS as f64)) {
            Some("needs a `within_s` that is above 0 and no longer than a call can be")
        } else {
            None
        }
    }

    fn demands(&self) -> Result<Vec<Demand>, Mistake> {
        let said = |texts| speech(texts, self.speaker.unwrap_or(Speaker::Agent));
        let called = |texts| tools(texts, self.arguments.as_ref());
        let expected = if self.expect == Some(true) { Reply::Yes } else { Reply::No };
        let demands = [
            self.never_say.as_ref().map(|texts| said(texts).map(Demand::NeverSay)),
            self.must_say.as_ref().map(|texts| said(texts).map(Demand::MustSay)),
            self.never_call.as_ref().map(|texts| called(texts).map(Demand::NeverCall)),
            self.must_call.as_ref().map(|texts| called(texts).map(Demand::MustCall)),
            self.assessment.clone().map(|name| Ok(Demand::Assessment(name))),
            self.ask.as_ref().map(|question| Ok(Demand::Ask { question: question.trim().to_owned(), expected })),
        ];
        demands.into_iter().flatten().collect()
    }
}

fn entries(texts: &Spanned<Texts>) -> Result<&[String], Mistake> {
    let entries = match texts.get_ref() {
        Texts::One(text) => std::slice::from_ref(text),
        Texts::Several(texts) => texts,
    };
    if entries.is_empty() || entries.iter().any(|entry| entry.trim().is_empty()) {
        return Err(Mistake { at: texts.span().start, cause: "an empty list or text matches nothing".into() });
    }
    Ok(entries)
}

fn speech(texts: &Spanned<Texts>, speaker: Speaker) -> Result<Speech, Mistake> {
    let phrase = |entry: &String| {
        WantedPhrase::new(entry)
            .map_err(|cause| Mistake { at: texts.span().start, cause: format!("cannot use {entry:?}: {cause}") })
    };
    Ok(Speech { speaker, phrases: entries(texts)?.iter().map(phrase).collect::<Result<_, _>>()? })
}

fn tools(names: &Spanned<Texts>, arguments: Option<&toml::Table>) -> Result<ToolPattern, Mistake> {
    Ok(ToolPattern { names: entries(names)?.to_vec(), arguments: arguments.map(as_json).unwrap_or_default() })
}

fn as_json(table: &toml::Table) -> Map<String, Value> {
    table.iter().map(|(key, value)| (key.clone(), value_as_json(value))).collect()
}

/// JSON has no dates, so one without quotes is taken as the text that it is written with.
fn value_as_json(value: &toml::Value) -> Value {
    match value {
        toml::Value::Datetime(date) => date.to_string().into(),
        toml::Value::Table(table) => as_json(table).into(),
        toml::Value::Array(items) => items.iter().map(value_as_json).collect(),
        simple => serde_json::to_value(simple).unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mistake_is_refused_with_its_line() {
        for (keys, line, words) in [
            ("must_cal = 'a'", 3, "must_cal"),
            ("about = 'nothing'", 1, "exactly one"),
            ("must_call = 'a'\nnever_say = ['b']", 1, "and has 2"),
            ("must_say = []", 3, "empty"),
            ("must_say = 7", 3, "a list of them"),
            ("about = ''\nmust_say = ['a||b']", 4, "a||b"),
            ("must_call = 'a'\nspeaker = 'caller'", 1, "`speaker`"),
            ("must_say = 'a'\narguments = { b = 1 }", 1, "`arguments`"),
            ("must_say = 'a'\nwithin_s = 5", 1, "only with after_caller_says"),
            ("must_say = 'a'\nafter_caller_says = 'b'\nwithin_s = -1", 1, "above 0"),
            ("ask = 'Was it rude?'", 1, "`ask` and `expect` together"),
            ("ask = 'Was it rude?'\nexpect = false\nstate = 'pay'", 1, "the whole call"),
            ("ask = '?'\nexpect = false", 1, "no question"),
            ("must_say = 'a'\nseverity = 'fatal'", 4, "fatal"),
            ("must_say = 'a'\n[[rule]]\nid = 'r'\nmust_say = 'b'", 4, "two rules"),
            ("must_say = 'a'\n[[rule]]\nid = 'dead-air'\nmust_say = 'b'", 4, "built-in"),
            ("must_say = 'a'\n[[rules]]\nid = 's'", 4, "[[rule]]"),
        ] {
            let error = parse(Path::new("rules.toml"), &format!("[[rule]]\nid = 'r'\n{keys}")).unwrap_err();
            assert!(error.cause.starts_with(&format!("line {line}: ")) && error.cause.contains(words), "{error}");
        }
    }
}
