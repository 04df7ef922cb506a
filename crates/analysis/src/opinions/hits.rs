//! Makes a hit of what a model cites: a window to hear, and a message with the quotations.

use earwitness_model::call::{Channel, Span};
use earwitness_model::text::{clock, quote_as_sentence, word};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Answer, Citation, Grounds, worded_turns};
use crate::checks::{Basis, Hit};
use crate::evidence::Evidence;

/// Cited turns this near to each other are one exchange, and are heard together.
const SAME_EXCHANGE_MS: i64 = 15_000;
/// A listener should not sit through more for one finding. Turns that lie further off are still named.
const LONGEST_WINDOW_MS: i64 = 45_000;
const MOST_QUOTES_SHOWN: usize = 3;

/// A model's part in a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct ByModel {
    pub model: String,
    /// False when a check found the same fault.
    pub is_alone: bool,
    /// The user's question that it answers.
    pub question: Option<String>,
}

impl Citation {
    /// Its index among all of the call's turns.
    pub fn turn(&self, evidence: &Evidence) -> Option<usize> {
        worded_turns(evidence).nth(self.nth_turn).map(|(index, _)| index)
    }
}

impl Grounds {
    pub fn turns(&self, evidence: &Evidence) -> Vec<usize> {
        self.citations.iter().filter_map(|citation| citation.turn(evidence)).collect()
    }

    /// The turn where it happened, with the cited turns around it.
    pub fn window(&self, evidence: &Evidence) -> Option<Span> {
        let mut spans = self.turns(evidence).into_iter().map(|turn| evidence.conversation.turns[turn].span);
        let first = spans.next()?;
        let mut others: Vec<Span> = spans.collect();
        others.sort_by_key(|span| (span.start - first.start).abs());
        Some(others.into_iter().fold(first, |window, span| {
            let wider = Span::new(window.start.min(span.start), window.end.max(span.end));
            let gap_ms = wider.len_ms() - window.len_ms() - span.len_ms();
            if gap_ms <= SAME_EXCHANGE_MS && wider.len_ms() <= LONGEST_WINDOW_MS { wider } else { window }
        }))
    }

    /// Its place is its subject, so a mark follows it to another model that cites the same moment in other words.
    /// With no citation, as for something that never happened, the whole call must be heard.
    pub fn hit(&self, model: &str, evidence: &Evidence) -> Hit {
        let tool = self.tool_calls.first().and_then(|&call| evidence.call.tool_calls.get(call));
        let basis: Vec<Basis> = [Basis::Model, Basis::Transcript].into_iter().chain(tool.map(|_| Basis::Log)).collect();
        let span = self.window(evidence).unwrap_or(evidence.span());
        let by_model = Some(ByModel { model: model.to_owned(), is_alone: true, question: None });
        Hit { by_model, ..Hit::new(span, Channel::Both, &basis, self.told(model, evidence)) }
            .with_tool(tool.map(|tool| tool.name.as_str()))
            .shown_by(self.turns(evidence), evidence)
    }

    /// The model's reason and then the quotations, in the order in which they were said.
    fn told(&self, model: &str, evidence: &Evidence) -> String {
        let mut shown: Vec<&Citation> = self.citations.iter().take(MOST_QUOTES_SHOWN).collect();
        shown.sort_by_key(|citation| citation.nth_turn);
        let quoted = shown.into_iter().filter_map(|citation| {
            let turn = &evidence.conversation.turns[citation.turn(evidence)?];
            let who = turn.speaker.map_or("somebody".to_owned(), |speaker| format!("the {}", word(&speaker)));
            Some(format!("At {} {who} said {}", clock(turn.span.start), quote_as_sentence(&citation.quote)))
        });
        [self.reason(model)].into_iter().chain(quoted).collect::<Vec<_>>().join(" ")
    }

    pub fn reason(&self, model: &str) -> String {
        format!("{} (Judged by {model}.)", self.why).trim_start().to_owned()
    }
}

impl Answer {
    pub fn hit(&self, model: &str, evidence: &Evidence) -> Hit {
        let hit = self.grounds.hit(model, evidence);
        let by_model = hit.by_model.map(|by| ByModel { question: Some(self.question.clone()), ..by });
        // The reason comes first, since a list of cases has room only for the start of each.
        let message = format!("{} That is a {} to \"{}\"", hit.message, word(&self.reply), self.question);
        Hit { message, by_model, ..hit }
    }
}
