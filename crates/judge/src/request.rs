//! One request to a model: what is asked, about which part of a call.

use std::ops::Range;

use earwitness_analysis::opinions::{question_key, short_digest};
use earwitness_report::report::Redactor;
use serde_json::{Value, json};

use crate::dossier::{Dossier, Entry};
use crate::prompt;

/// A later part also shows the call's first entries, where the caller asks, and as many from just before it.
const CONTEXT_ENTRIES: usize = 4;
/// Context is for short turns. A long tool result would crowd out the part itself.
const LONGEST_CONTEXT_BYTES: usize = 400;

#[derive(Clone, Debug, Default)]
pub struct Topics {
    /// The outcome, the faults and the unclear claims.
    pub appraisal: bool,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug)]
pub struct Question {
    /// Follows from its words, so an answer in a batch file names its question for certain.
    pub id: String,
    pub text: String,
    /// As masked as the call.
    pub sent: String,
    pub is_listed: bool,
}

/// How an id begins: for a question that the user asked outright, and for a rule's.
pub const ASKED_PREFIX: &str = "q-";
const RULE_PREFIX: &str = "r-";

impl Question {
    /// `is_asked` is false when only a rule has it.
    pub fn new(text: &str, is_asked: bool, redactor: &Redactor) -> Self {
        let id = format!("{}{}", if is_asked { ASKED_PREFIX } else { RULE_PREFIX }, short_digest(&question_key(text)));
        Self { id, text: text.trim().to_owned(), sent: redactor.exported(text.trim()), is_listed: is_asked }
    }

    /// Whether `id` was made from the same words.
    pub fn goes_by(&self, id: &str) -> bool {
        id.get(ASKED_PREFIX.len()..) == self.id.get(ASKED_PREFIX.len()..)
    }
}

#[derive(Clone)]
pub struct Request<'a> {
    pub(crate) dossier: &'a Dossier,
    pub(crate) topics: &'a Topics,
    /// Of the dossier's entries.
    pub(crate) part: Range<usize>,
    pub(crate) shows_agent_instructions: bool,
}

impl Request<'_> {
    fn entries(&self) -> &[Entry] {
        &self.dossier.entries[self.part.clone()]
    }

    pub(crate) fn is_whole_call(&self) -> bool {
        self.part.len() == self.dossier.entries.len()
    }

    pub(crate) fn lacks_agent_instructions(&self) -> bool {
        !self.shows_agent_instructions && self.dossier.agent_instructions.is_some()
    }

    pub(crate) fn has_unclear_claims(&self) -> bool {
        self.topics.appraisal && self.entries().iter().any(|entry| entry.has_unclear_claim)
    }

    /// The instructions, and the call.
    pub fn messages(&self) -> [String; 2] {
        let (all, Range { start, end }) = (&self.dossier.entries, self.part.clone());
        let is_context = |at: usize| {
            (at < CONTEXT_ENTRIES || at + CONTEXT_ENTRIES >= start) && all[at].line.len() <= LONGEST_CONTEXT_BYTES
        };
        let mut lines =
            Vec::from_iter(self.dossier.agent_instructions.as_deref().filter(|_| self.shows_agent_instructions));
        lines.push(&self.dossier.heading);
        lines.extend((0..start).filter(|&at| is_context(at)).map(|at| all[at].line.as_str()));
        lines.extend(
            (start > 0).then_some(r#"{"note":"The lines above are context, with gaps. Your part begins here."}"#),
        );
        lines.extend(self.entries().iter().map(|entry| entry.line.as_str()));
        lines.extend((end < all.len()).then_some(r#"{"note":"Your part ends here, and the call goes on."}"#));
        [prompt::instructions(self), lines.join("\n")]
    }

    /// What every server takes. `server` adds what only some do.
    pub(crate) fn body(&self, model: &str) -> Value {
        let [instructions, call] = self.messages();
        let schema = json!({"name": "call_review", "strict": true, "schema": prompt::schema(self)});
        json!({
            "model": model,
            "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": call}],
            "response_format": {"type": "json_schema", "json_schema": schema},
        })
    }

    /// An estimate, since each model counts in its own way.
    pub fn tokens(&self) -> usize {
        self.messages().iter().map(|message| tokens_in(message)).sum()
    }

    /// Parts of at most `most_tokens` that hold every entry between them. One that cannot be made shorter stays as it is.
    pub(crate) fn split(&self, most_tokens: usize) -> Vec<Self> {
        if self.tokens() <= most_tokens {
            return vec![self.clone()];
        }
        if self.is_crowded_by_agent_instructions(most_tokens) {
            return Self { shows_agent_instructions: false, ..self.clone() }.split(most_tokens);
        }
        self.halves()
            .map_or(vec![self.clone()], |halves| halves.iter().flat_map(|half| half.split(most_tokens)).collect())
    }

    /// An agent's prompt may be ten times as long as its call. Where it leaves under a quarter of the room, it gives way.
    fn is_crowded_by_agent_instructions(&self, most_tokens: usize) -> bool {
        let has_them = self.shows_agent_instructions && self.dossier.agent_instructions.is_some();
        has_them && Self { part: 0..0, ..*self }.tokens() * 4 > most_tokens * 3
    }

    /// `None` when halving would not help: the part is one entry, or small beside what every part carries.
    fn halves(&self) -> Option<[Self; 2]> {
        /// Below this share of the request, each half would be nearly as long as the whole.
        const LEAST_SHARE: usize = 8;
        let sizes: Vec<usize> = self.entries().iter().map(|entry| tokens_in(&entry.line)).collect();
        let total: usize = sizes.iter().sum();
        if sizes.len() < 2 || total * LEAST_SHARE < self.tokens() {
            return None;
        }
        let so_far = sizes.iter().scan(0, |sum, size| {
            *sum += size;
            Some(*sum)
        });
        let middle = self.part.start + so_far.take_while(|sum| sum * 2 <= total).count().clamp(1, sizes.len() - 1);
        Some([self.part.start..middle, middle..self.part.end].map(|part| Self { part, ..*self }))
    }
}

/// Common tokenisers take about four ASCII characters for a token, and two or fewer of other scripts.
fn tokens_in(text: &str) -> usize {
    text.chars().map(|c| if c.is_ascii() { 1 } else { 2 }).sum::<usize>().div_ceil(4)
}
