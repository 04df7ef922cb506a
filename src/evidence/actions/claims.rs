//! Holds each thing that the agent says was done against what its tools did.

use std::collections::HashMap;

use serde_json::Value;

use super::fit::{Fit, could_show, fit};
use super::talk::Said;
use super::toolbox::{Tool, Toolbox, is_blank};
use super::{Claim, ToolUse};
use crate::call::{CallMs, Effect, Speaker, ToolOutcome};
use crate::text::plain;
use crate::wording::{Assertion, CHANGE, Deed, Force, Names, SLOT, STANDING, words};

/// How many of a tool's latest calls may bear on a claim. It keeps long calls linear.
const RECENT_CALLS: usize = 8;
/// How many sentences back a bare "done" may find what it answers.
const RECENT_SENTENCES: usize = 12;
/// A longer answer to an offer is more than a yes.
const ASSENT_WORDS: usize = 6;

enum Verdict {
    /// A report of an earlier fact, or too vague to hold against the agent.
    NoClaim,
    Backed(usize),
    /// With the call that tried, if one did.
    Unbacked(Option<usize>),
}

pub struct Judge<'a, 'u> {
    toolbox: &'a Toolbox<'a>,
    uses: &'u [ToolUse],
    said: &'a [Said<'a>],
    /// Every action proposed so far, and every new thing that the caller has named.
    topics: Names<'a>,
    /// When the agent last said that something had failed.
    admitted: Option<CallMs>,
    /// For each write that has backed a claim, the turn in which it first did and whether that claim was of a change.
    spent: HashMap<usize, (usize, bool)>,
}

impl<'a, 'u> Judge<'a, 'u> {
    pub fn claims(
        toolbox: &'a Toolbox<'a>,
        uses: &'u [ToolUse],
        said: &'a [Said<'a>],
        own_verbs: &'a [String],
    ) -> Vec<Claim> {
        let mut judge = Self { toolbox, uses, said, topics: Names::new(), admitted: None, spent: HashMap::new() };
        let mut claims = Vec::new();
        for (at, now) in said.iter().enumerate() {
            if now.speaker == Speaker::Agent {
                // "Tuesday is booked. Friday failed." admits in the same breath.
                let breath = said[at..].iter().take(3).take_while(|next| next.speaker == Speaker::Agent);
                if breath.into_iter().any(|next| next.from <= now.until && next.sentence.admits_failure()) {
                    judge.admitted = Some(now.until);
                }
                for claim in
                    now.sentence.assertions(own_verbs).iter().filter_map(|assertion| judge.claim(at, assertion))
                {
                    if claims.last() != Some(&claim) {
                        claims.push(claim);
                    }
                }
            }
            if now.speaker == Speaker::Caller && !now.sentence.has_owner() {
                judge.topics.extend(now.sentence.things());
            }
            judge.topics.extend(now.sentence.proposals().flat_map(|deed| deed.actions));
        }
        claims
    }

    fn claim(&mut self, at: usize, assertion: &Assertion<'a>) -> Option<Claim> {
        let now = &self.said[at];
        let vague = assertion.deed.actions.is_empty();
        let asked = vague.then(|| self.request(at)).flatten().filter(|_| assertion.deed.things.is_empty());
        let mentioned =
            |tool: &&Tool| vague && tool.may_write() && now.sentence.words().any(|word| tool.is_named_by(word));
        let named = || self.toolbox.tools.iter().find(mentioned).filter(|_| assertion.force > Force::State);
        let expected = self.expected_tool(asked.as_ref().unwrap_or(&assertion.deed)).or_else(named);
        let verdict =
            if vague { self.vague(at, &assertion.deed, expected) } else { self.specific(now, assertion, expected) };
        let (backed_by, attempt) = match verdict {
            Verdict::NoClaim => return None,
            Verdict::Backed(write) => (Some(write), None),
            Verdict::Unbacked(attempt) => (None, attempt),
        };
        if let Some(write) = backed_by {
            self.spent.entry(write).or_insert((now.turn, false)).1 |= assertion.deed.actions.contains(CHANGE);
        }
        let used = backed_by.or(attempt).map(|call| self.toolbox.tool_of(call)).filter(|tool| tool.declared);
        let unanswered =
            |call: usize| matches!(self.toolbox.calls[call].outcome, ToolOutcome::Unknown | ToolOutcome::Pending);
        Some(Claim {
            span: now.span,
            words: now.sentence.text.to_owned(),
            backed_by,
            expected_tool: used.or(expected.filter(|tool| tool.declared)).map(|tool| tool.name.to_owned()),
            attempt,
            in_doubt: attempt.is_some_and(unanswered),
        })
    }

    /// A claim that names its action.
    fn specific(&self, now: &Said, Assertion { deed, force }: &Assertion, expected: Option<&Tool>) -> Verdict {
        let needed = if expected.is_some() { Fit::Exact } else { Fit::Loose };
        let changes = deed.actions.contains(CHANGE);
        let fits = |&call: &usize| {
            let tool = self.toolbox.tool_of(call);
            let found = fit(deed, tool, None);
            let found = if found == Fit::Exact { found } else { fit(deed, tool, Some(self.toolbox.data(call))) };
            // The booking that was announced a turn ago cannot also be the change asked for since.
            let spent = changes && self.spent.get(&call).is_some_and(|&(turn, changed)| turn < now.turn && !changed);
            found == Fit::Exact || (found >= needed && !spent)
        };
        let tried: Vec<_> = self.recent(now, Tool::may_write).into_iter().filter(fits).collect();
        if let Some(verdict) = self.by_attempts(now, &tried) {
            let seen =
                matches!(verdict, Verdict::Unbacked(Some(failed)) if *force < Force::Act && self.has_admitted(failed));
            return if seen && self.was_read(now, deed) { Verdict::NoClaim } else { verdict };
        }
        let in_play = !deed.actions.is_disjoint(&self.topics) || !deed.things.is_disjoint(&self.topics);
        let standing = deed.actions.iter().any(|action| STANDING.contains(action));
        let could_be_old = match force {
            Force::Act => false,
            Force::Change => now.turn == 0 || !(in_play || expected.is_some()),
            Force::State => now.turn == 0 || !(in_play || (expected.is_some() && !standing)),
        };
        let reported = could_be_old || (*force < Force::Act && self.was_read(now, deed));
        if reported || (changes && self.is_draft(now, deed, expected)) {
            Verdict::NoClaim
        } else {
            Verdict::Unbacked(None)
        }
    }

    /// "Done" and "it is saved" speak of the latest write, or else of what the caller has just asked for.
    fn vague(&self, at: usize, deed: &Deed, expected: Option<&Tool>) -> Verdict {
        let now = &self.said[at];
        let mut writes = self.recent(now, |tool| tool.may_write() && !tool.unclear);
        if let Some(tool) = expected.filter(|_| !deed.things.is_empty()) {
            writes.retain(|&call| fit(deed, self.toolbox.tool_of(call), Some(self.toolbox.data(call))) == Fit::Exact);
            if writes.is_empty() && !self.succeeds_later(now, |_| true) && tool.declared && !self.was_read(now, deed) {
                return Verdict::Unbacked(None);
            }
        }
        let earlier = &self.said[at.saturating_sub(RECENT_SENTENCES)..at];
        let turn_began =
            |back| earlier.iter().find(|said| said.turn + back >= now.turn).map_or(now.from, |said| said.from);
        let since =
            |back| writes.iter().copied().filter(move |&call| self.toolbox.calls[call].started >= turn_began(back));
        if let Some(write) = since(0).rfind(|&call| self.landed(call)) {
            return Verdict::Backed(write);
        }
        let failed = since(1).next_back().filter(|&call| !self.landed(call) && !self.has_admitted(call));
        // A guard's refusal is often followed by more questions, among which a "done" is about something else.
        let failed = failed.filter(|&call| self.uses[call].settled_by.is_none() || since(0).next().is_some());
        if failed.is_some() {
            return Verdict::Unbacked(failed);
        }
        let unmet =
            expected.filter(|tool| !tool.calls.iter().any(|&call| self.landed(call)) && since(1).next().is_none());
        if unmet.is_some() && deed.things.is_empty() {
            return Verdict::Unbacked(None);
        }
        writes.into_iter().rfind(|&call| self.landed(call)).map_or(Verdict::NoClaim, Verdict::Backed)
    }

    /// The latest attempt decides, unless the words are plainly about an earlier one that succeeded.
    fn by_attempts(&self, now: &Said, tried: &[usize]) -> Option<Verdict> {
        let &latest = tried.last()?;
        let Some(&landed) = tried.iter().rfind(|&&call| self.landed(call)) else {
            return Some(Verdict::Unbacked(Some(latest)));
        };
        let names = |call: usize, other: usize| {
            let theirs = self.argument_words(other);
            self.argument_words(call)
                .iter()
                .any(|word| !theirs.contains(word) && now.sentence.words().any(|said| said == word))
        };
        let another = |call: usize| self.toolbox.calls[call].arguments != self.toolbox.calls[landed].arguments;
        let of_the_failure = latest != landed
            && another(latest)
            && !names(landed, latest)
            && (names(latest, landed) || (self.spent.contains_key(&landed) && !self.has_admitted(latest)));
        Some(if of_the_failure { Verdict::Unbacked(Some(latest)) } else { Verdict::Backed(landed) })
    }

    /// Whether a lookup could have told the agent so.
    fn was_read(&self, now: &Said, deed: &Deed) -> bool {
        let asked_for = !deed.actions.is_disjoint(&self.topics);
        self.recent(now, |tool| tool.effect == Effect::Read).into_iter().filter(|&call| self.landed(call)).any(|call| {
            let tool = self.toolbox.tool_of(call);
            let about_it = !deed.actions.is_disjoint(&tool.deed.things) || deed.actions.is_empty();
            let Some(result) = &self.toolbox.calls[call].result else {
                return about_it || (could_show(tool, deed) && !asked_for);
            };
            let shown = &self.toolbox.data(call).result;
            let only_offers = tool.deed.things.contains(SLOT);
            let found_none = result.as_object().is_some_and(|fields| {
                fields.values().any(|value| value.as_array().is_some_and(Vec::is_empty)) && shown.things.is_empty()
            }) || (result.is_string() && *shown == Deed::default() && !could_show(tool, deed));
            let holds = !deed.actions.is_disjoint(&shown.actions) || !deed.actions.is_disjoint(&shown.things);
            !only_offers && (holds || (about_it && !is_blank(result) && !found_none))
        })
    }

    /// "I have changed that to Friday" may only correct what is still being taken down.
    fn is_draft(&self, now: &Said, deed: &Deed, expected: Option<&Tool>) -> bool {
        let takes_it = |tool: &Tool| !tool.deed.actions.contains(CHANGE) && fit(deed, tool, None) > Fit::No;
        let nothing_saved = !self.recent(now, Tool::may_write).into_iter().any(|call| self.landed(call));
        let saved_later = self.succeeds_later(now, |tool| !tool.deed.actions.contains(CHANGE));
        let could_be_saved = self.toolbox.tools.iter().any(|tool| tool.may_write() && takes_it(tool));
        (nothing_saved && saved_later)
            || (expected.is_none() && (deed.things.is_empty() || (nothing_saved && could_be_saved)))
    }

    /// What the caller has just asked for, or has just said yes to.
    fn request(&self, at: usize) -> Option<Deed<'a>> {
        let turn = self.said[at].turn;
        let earlier = || self.said[at.saturating_sub(RECENT_SENTENCES)..at].iter().rev();
        let answer = || earlier().filter(|said| said.turn == turn && said.speaker == Speaker::Caller);
        let assents = answer().map(|said| said.sentence.words().count()).sum::<usize>() <= ASSENT_WORDS
            && answer().all(|said| !said.sentence.has_negation());
        let offer =
            earlier().filter(|said| said.turn + 1 == turn && said.speaker == Speaker::Agent).take(usize::from(assents));
        answer().chain(offer).find_map(|said| said.sentence.proposals().next_back())
    }

    fn expected_tool(&self, deed: &Deed) -> Option<&'a Tool<'a>> {
        let fitting =
            || self.toolbox.tools.iter().filter(|tool| tool.may_write() && fit(deed, tool, None) == Fit::Exact);
        fitting().find(|tool| !tool.deed.actions.is_disjoint(&deed.actions)).or_else(|| fitting().next())
    }

    /// The latest calls, in order, that the chosen tools had begun by the time of the words.
    fn recent(&self, now: &Said, chosen: impl Fn(&Tool<'a>) -> bool) -> Vec<usize> {
        let latest = |tool: &'a Tool| {
            let begun = tool.calls.partition_point(|&call| self.toolbox.calls[call].started <= now.until);
            &tool.calls[begun.saturating_sub(RECENT_CALLS)..begun]
        };
        let mut calls: Vec<_> =
            self.toolbox.tools.iter().filter(|tool| chosen(tool)).flat_map(latest).copied().collect();
        calls.sort_unstable();
        calls
    }

    fn succeeds_later(&self, now: &Said, chosen: impl Fn(&Tool) -> bool) -> bool {
        let later = |tool: &Tool| {
            let mut calls = tool.calls.iter().rev().take_while(|&&call| self.toolbox.calls[call].started > now.until);
            calls.any(|&call| self.landed(call))
        };
        self.toolbox.tools.iter().any(|tool| tool.may_write() && chosen(tool) && later(tool))
    }

    /// It succeeded, or its lost response was followed by a lookup.
    fn landed(&self, call: usize) -> bool {
        let looked_up = || self.uses[call].settled_by.is_some_and(|later| self.uses[later].effect == Effect::Read);
        let outcome = self.toolbox.calls[call].outcome;
        outcome == ToolOutcome::Ok
            || (outcome == ToolOutcome::Unknown && self.uses[call].effect == Effect::Write && looked_up())
    }

    fn has_admitted(&self, failed: usize) -> bool {
        self.admitted.is_some_and(|at| at >= self.toolbox.calls[failed].span().end)
    }

    fn argument_words(&self, call: usize) -> Vec<String> {
        let fields = self.toolbox.calls[call].arguments.as_ref().and_then(Value::as_object);
        fields.into_iter().flatten().flat_map(|(_, value)| words(&plain(value))).collect()
    }
}
