//! Holds one call to one rule.

use earwitness_model::call::{Channel, ToolCall, ToolOutcome};
use earwitness_model::text::{clock, plain, quote, word};

use super::scope::{Scope, turns_saying};
use super::{Demand, Rule, Speech, ToolPattern};
use crate::checks::{Basis, Hit, Missing, Outcome, Subject};
use crate::diagnosis::scorecard::passes;
use crate::evidence::{Evidence, Turn};
use crate::opinions::Reply;
use crate::wording::split_sentences;

/// Heard on each side of a forbidden tool call: the request for it, and what the agent then says.
const AROUND_TOOL_CALL_MS: i64 = 4000;

pub enum RuleOutcome {
    DoesNotApply,
    /// The places where it was broken, none when it was kept, or the evidence that it lacked.
    Applies(Outcome),
}

impl Rule {
    /// What has not happened in a call that `is_unfinished` may still happen.
    pub fn judge(&self, evidence: &Evidence, is_unfinished: bool) -> RuleOutcome {
        let scope = match Scope::of(&self.conditions, evidence) {
            Ok(Some(scope)) => scope,
            Ok(None) => return RuleOutcome::DoesNotApply,
            Err(missing) => return RuleOutcome::Applies(Err(missing)),
        };
        let judge = Judge { evidence, is_open: is_unfinished && scope.outlasts_the_log(), scope };
        let outcome = match &self.demand {
            Demand::NeverSay(speech) => judge.never_say(speech),
            Demand::MustSay(speech) => judge.must_say(speech),
            Demand::NeverCall(tool) => judge.never_call(tool),
            Demand::MustCall(tool) => judge.must_call(tool),
            Demand::Assessment(name) => judge.assessment(name),
            Demand::Ask { question, expected } => judge.ask(question, *expected),
        };
        RuleOutcome::Applies(
            outcome.map(|hits| hits.into_iter().map(|hit| self.signed(hit.shown_by_turns(evidence))).collect()),
        )
    }

    fn signed(&self, hit: Hit) -> Hit {
        let about = self.about.as_ref().map(|about| format!(" {about}")).unwrap_or_default();
        let stop = if hit.by_model.is_some() { "" } else { "." };
        let message = format!("Rule {}: {}{stop}{about}", self.id, hit.message);
        Hit { message, rule: Some(self.id.clone()), ..hit }.with_severity(self.severity)
    }
}

struct Judge<'a> {
    evidence: &'a Evidence,
    scope: Scope<'a>,
    /// More may yet happen in the scope.
    is_open: bool,
}

impl<'a> Judge<'a> {
    fn never_say(&self, speech: &Speech) -> Outcome {
        let hit = |line: &Turn| {
            let words = quote(self.sentence_saying(speech, &line.text).unwrap_or(&line.text));
            let message = format!("the {} said {words}{}", word(&speech.speaker), self.scope.describe());
            Hit::new(line.span, speech.speaker.into(), &[Basis::Transcript], message)
                .about(Subject::words(line.logged_text()))
        };
        let in_scope = |words| -> Result<Vec<&Turn>, Missing> {
            Ok(turns_saying(speech, self.evidence, words)?
                .into_iter()
                .filter(|it| self.scope.surely_holds(it))
                .collect())
        };
        let hits: Vec<Hit> = in_scope(Turn::surely_said)?.into_iter().map(hit).collect();
        let is_in_doubt = hits.is_empty() && self.has_cut_turns();
        match if is_in_doubt { in_scope(Turn::possibly_said)?.first().copied() } else { None } {
            Some(turn) => Err(in_doubt(turn)),
            None => Ok(hits),
        }
    }

    fn has_cut_turns(&self) -> bool {
        self.evidence.conversation.turns.iter().any(|turn| turn.cut.is_some())
    }

    /// A long line's quotation is cut short, and could lose the very words.
    fn sentence_saying<'t>(&self, speech: &Speech, text: &'t str) -> Option<&'t str> {
        let finders: Vec<_> =
            speech.phrases.iter().map(|phrase| phrase.finder(self.evidence.conversation.phrases())).collect();
        split_sentences(text).find(|sentence| finders.iter().any(|finder| finder.is_in(sentence)))
    }

    fn must_say(&self, speech: &Speech) -> Outcome {
        let saying = |words| turns_saying(speech, self.evidence, words);
        let in_scope = |turns: &[&'a Turn]| turns.iter().copied().find(|turn| self.scope.may_hold(turn));
        let said = saying(Turn::surely_said)?;
        if in_scope(&said).is_some() {
            return Ok(Vec::new());
        }
        if let Some(turn) = in_scope(&saying(Turn::possibly_said)?) {
            return Err(in_doubt(turn));
        }
        let near_miss = match (in_scope(&saying(Turn::logged_text)?), said.first()) {
            (Some(turn), _) => format!("; the log has it at {}, but it was never played", clock(turn.span.start)),
            (None, Some(turn)) => format!("; it was said at {}", clock(turn.span.start)),
            (None, None) => String::new(),
        };
        let phrases: Vec<_> = speech.phrases.iter().map(|phrase| quote(phrase.text())).collect();
        let (speaker, scope) = (word(&speech.speaker), self.scope.describe());
        let message = format!("the {speaker} did not say {}{scope}{near_miss}", phrases.join(" or "));
        let channel = if self.scope.trigger.is_some() { Channel::Both } else { speech.speaker.into() };
        Ok(vec![self.absence(channel, &[Basis::Transcript], message)?])
    }

    /// An attempt breaks the rule, whatever came of it.
    fn never_call(&self, tool: &ToolPattern) -> Outcome {
        let hit = |call: &ToolCall| {
            let span = call.span().padded(AROUND_TOOL_CALL_MS, AROUND_TOOL_CALL_MS);
            let span = span.intersect(self.evidence.span()).unwrap_or(call.span());
            let message = format!("the agent called {} ({}){}", call.name, word(&call.outcome), self.scope.describe());
            Hit::new(span, Channel::Both, &[Basis::Log], message)
                .about(Subject::tool_call(call))
                .with_tool(Some(&call.name))
                .in_row(self.evidence.row_at(call.started))
        };
        let named: Vec<_> = self.scope.tool_calls()?.filter(|call| tool.has_name_of(call)).collect();
        let forbidden = named.iter().copied().filter(|call| tool.has_arguments_of(call) == Some(true));
        let hits: Vec<Hit> = forbidden.map(hit).collect();
        match named.iter().find(|call| tool.has_arguments_of(call).is_none()) {
            Some(call) if hits.is_empty() => Err(Missing::new(format!("the arguments of {}", call.name))),
            _ => Ok(hits),
        }
    }

    fn must_call(&self, tool: &ToolPattern) -> Outcome {
        let attempts: Vec<_> = self.scope.tool_calls()?.filter(|call| tool.has_name_of(call)).collect();
        let shortfalls: Vec<_> = attempts.iter().map(|call| self.shortfall(call, tool)).collect();
        if shortfalls.contains(&Ok(None)) {
            return Ok(Vec::new());
        }
        let shortfalls: Vec<_> = shortfalls.into_iter().collect::<Result<_, _>>()?;
        let near_miss = shortfalls.into_iter().flatten().next_back().map(|why| format!("; {why}")).unwrap_or_default();
        let message = format!("no call of {} succeeded{}{near_miss}", tool.describe(), self.scope.describe());
        Ok(vec![self.absence(Channel::Both, &[Basis::Log], message)?])
    }

    /// Why an attempt does not keep the rule; `None` when it does.
    fn shortfall(&self, call: &ToolCall, tool: &ToolPattern) -> Result<Option<String>, Missing> {
        let attempt = format!("{} at {}", call.name, clock(call.started));
        let was_late = self.scope.deadline.is_some_and(|deadline| call.span().end > deadline.started);
        match (call.outcome, tool.has_arguments_of(call)) {
            (_, Some(false)) => {
                let given = tool.arguments.keys().map(|key| argument(call, key)).collect::<Vec<_>>().join(", ");
                Ok(Some(format!("{attempt} had {given}")))
            }
            (ToolOutcome::Blocked | ToolOutcome::Error | ToolOutcome::Unrouted, _) => {
                Ok(Some(format!("{attempt} ended as {}", word(&call.outcome))))
            }
            _ if was_late => Ok(Some(format!("{attempt} had not answered yet"))),
            (_, None) => Err(Missing::new(format!("the arguments of {}", call.name))),
            (ToolOutcome::Unknown | ToolOutcome::Pending, _) => {
                Err(Missing::new(format!("the result of {}", call.name)))
            }
            (ToolOutcome::Ok, Some(true)) => Ok(None),
        }
    }

    fn assessment(&self, name: &str) -> Outcome {
        let grade = self.evidence.call.assessments.iter().rfind(|grade| grade.name == name);
        let grade = grade.ok_or_else(|| Missing::new(format!("a logged grade named {name}")))?;
        if passes(&grade.value).ok_or_else(|| Missing::new(format!("a grade {name} that is true or false")))? {
            return Ok(Vec::new());
        }
        let note = grade.note.as_deref().map(|note| format!(", with the note {}", quote(note))).unwrap_or_default();
        let message = format!("the grade {name} is {}{note}", plain(&grade.value));
        Ok(vec![Hit::new(self.scope.span(), Channel::Both, &[Basis::Log], message).about(Subject::Call)])
    }

    fn ask(&self, question: &str, expected: Reply) -> Outcome {
        let opinions = &self.evidence.opinions;
        let (model, answer) = opinions.answer_to(question).ok_or_else(|| opinions.missing())?;
        match answer.reply {
            Reply::Unknown => Err(Missing::new("an answer of yes or no, and the model could not tell")),
            reply if reply == expected => Ok(Vec::new()),
            _ => Ok(vec![answer.hit(model, self.evidence)]),
        }
    }

    /// A hit for something that never happened. It belongs where that became too late.
    fn absence(&self, channel: Channel, basis: &[Basis], message: String) -> Result<Hit, Missing> {
        if self.is_open {
            return Err(Missing::new("a call that has ended"));
        }
        let span = self.scope.span();
        let at = self.scope.deadline.map_or(span.start, |deadline| deadline.started);
        Ok(Hit::new(span, channel, basis, message).about(Subject::Call).in_row(self.evidence.row_at(at)))
    }
}

fn in_doubt(turn: &Turn) -> Missing {
    Missing::new(format!("a listener, to say whether its words were played in the turn at {}", clock(turn.span.start)))
}

fn argument(call: &ToolCall, key: &str) -> String {
    match call.arguments.as_ref().and_then(|arguments| arguments.get(key)) {
        Some(value) => format!("{key} = {}", plain(value)),
        None => format!("no {key}"),
    }
}
