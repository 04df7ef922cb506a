//! What a search looks at in a call. It is small enough to keep for thousands of calls.

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::{Diagnosis, Verdict, Verification};
use earwitness_analysis::evidence::service::Outcome;
use earwitness_analysis::evidence::{Evidence, Turn};
use earwitness_model::call::{CallMs, Speaker};
use earwitness_model::code::Code;
use earwitness_model::source::Source;
use jiff::Timestamp;

use crate::reading::Part;
use crate::reading::tool_call::fields;
use crate::report::ending;

#[derive(Clone, Debug)]
pub struct Searchable {
    pub(super) names: String,
    pub(super) path: String,
    /// Each as `key=value`.
    pub(super) labels: Vec<String>,
    pub(super) ending: Option<String>,
    pub(super) started_at: Option<Timestamp>,
    pub(super) is_still_going: bool,
    pub(super) outcome: Outcome,
    pub(super) verdict: Verdict,
    pub(super) verification: Verification,
    /// In order.
    pub(super) places: Vec<Place>,
}

/// Text that belongs to a moment of the call.
#[derive(Clone, Debug)]
pub struct Place {
    pub at: CallMs,
    pub part: Part,
    pub text: String,
    pub(super) holds: Holds,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Holds {
    Said(Option<Speaker>),
    Unsaid,
    /// With its name.
    Tool(String),
    /// With the id of the user's rule.
    Finding(Code, Option<String>),
    State,
}

impl Place {
    pub fn is_unsaid(&self) -> bool {
        self.holds == Holds::Unsaid
    }
}

impl Searchable {
    pub fn of(diagnosis: &Diagnosis) -> Self {
        let (evidence, call) = (diagnosis.evidence(), &diagnosis.evidence().call);
        let source = &diagnosis.analysis.source;
        let mut places: Vec<Place> =
            words(evidence).chain(tool_calls(evidence)).chain(findings(diagnosis)).chain(states(evidence)).collect();
        places.sort_by_key(|place| place.at);
        Self {
            names: Self::names_of(source),
            path: source.shown(source.path()).display().to_string(),
            labels: call.labels.iter().map(|(key, value)| format!("{key}={value}")).collect(),
            ending: ending::of_call(diagnosis),
            started_at: call.started_at,
            is_still_going: diagnosis.is_still_going(),
            outcome: diagnosis.outcome().outcome,
            verdict: diagnosis.verdict(),
            verification: diagnosis.verification(),
            places,
        }
    }

    /// Its name and its session id. Its path has a term of its own, since every call shares the first folders in it.
    pub fn names_of(source: &Source) -> String {
        format!("{}\n{}", source.name, source.session_id)
    }
}

fn words(evidence: &Evidence) -> impl Iterator<Item = Place> {
    let turns = &evidence.conversation.turns;
    let place = |index: usize, text: Option<&str>, holds| {
        Some(Place { at: turns[index].span.start, part: Part::Turn(index), text: text?.to_owned(), holds })
    };
    let logged = turns.iter().enumerate().flat_map(move |(index, turn)| {
        [place(index, turn.words(), Holds::Said(turn.speaker)), place(index, turn.unsaid(), Holds::Unsaid)]
    });
    let recognised = evidence.conversation.recognised.iter();
    let recognised = recognised.map(move |line| place(turn_of(line, turns)?, line.words(), Holds::Said(line.speaker)));
    logged.chain(recognised).flatten()
}

/// The speaker's turn in which the middle of a recognised line lies, or else the last that began before it.
fn turn_of(line: &Turn, turns: &[Turn]) -> Option<usize> {
    let middle = line.span.start + line.span.len_ms() / 2;
    let begun = &turns[..turns.partition_point(|turn| turn.span.start <= middle)];
    let own = begun.iter().rposition(|turn| turn.speaker == line.speaker).filter(|&own| begun[own].span.end > middle);
    own.or((!turns.is_empty()).then_some(begun.len().saturating_sub(1)))
}

/// Results are left out. They hold all that a lookup could have said, so they would match calls in which it never came up.
fn tool_calls(evidence: &Evidence) -> impl Iterator<Item = Place> {
    evidence.call.tool_calls.iter().enumerate().map(|(index, tool)| Place {
        at: tool.started,
        part: Part::Tool(index),
        text: format!("{}({})", tool.name, tool.arguments.as_ref().map(fields).unwrap_or_default()),
        holds: Holds::Tool(tool.name.clone()),
    })
}

fn findings(diagnosis: &Diagnosis) -> impl Iterator<Item = Place> {
    diagnosis.in_force().map(|(index, finding)| {
        let (code, rule) = (finding.code(), finding.rule.clone());
        let of_rule = rule.as_ref().map(|id| format!(", {id}")).unwrap_or_default();
        let text = format!("{} ({code}{of_rule})", checks::of(code).title);
        Place { at: finding.span.start, part: Part::Finding(index), text, holds: Holds::Finding(code, rule) }
    })
}

fn states(evidence: &Evidence) -> impl Iterator<Item = Place> {
    let rows = evidence.rows.iter().enumerate();
    rows.filter(|(_, row)| row.turn.is_none() && !evidence.call.states.is_empty()).map(|(index, row)| Place {
        at: row.span.start,
        part: Part::State(index),
        text: row.name(),
        holds: Holds::State,
    })
}
