//! The page of one call, and of one finding.

use std::collections::HashSet;

use earwitness_analysis::checks;
use earwitness_analysis::diagnosis::{Diagnosis, Harm, Status, Verdict, harm};
use earwitness_model::error::Result;
use earwitness_model::text::{capitalised, count, length, word};
use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::excerpt::holds;
use super::finding::Card;
use super::shown_call::ShownCall;
use super::words::safe;
use super::{PageWriter, by_ear, checked, paths};
use crate::report::{RecordingReport, ending};
use crate::stats::grouping;
use crate::stats::unchecked::Unchecked;

/// A call's cards, by where the page puts them.
#[derive(Default)]
struct Cards {
    faults: Vec<Card>,
    slow_replies: Vec<Card>,
    notes: Vec<Card>,
    rejected: Vec<Card>,
}

impl PageWriter<'_> {
    pub fn of_finding(mut self, diagnosis: &Diagnosis, finding: usize) -> Result<String> {
        let mut call = ShownCall::new(diagnosis, &mut self)?;
        let card = Card::new(finding, call.excerpt(finding, self.allowance.as_mut()));
        let title = format!("{}: {}", call.report.title(), checks::of(diagnosis.findings[finding].code()).title);
        let body = html! {
            header { h1 { (safe(call.report.title())) } (facts(&call, None)) }
            (card.markup(&call))
            (call.tapes()?)
        };
        Ok(self.document(&title, &body))
    }

    pub fn of_call(mut self, diagnosis: &Diagnosis) -> Result<String> {
        let mut call = ShownCall::new(diagnosis, &mut self)?;
        let cards = self.cards(&mut call);
        call.take_the_rest(self.allowance.as_mut());
        let (report, summary) = (&call.report, &call.report.summary);
        let standing = || cards.faults.iter().chain(&cards.slow_replies);
        let slow_title =
            harm::slow_replies_title(cards.slow_replies.iter().map(|it| diagnosis.findings[it.finding].span.len_ms()));
        let all = |cards: &[Card]| html! { @for card in cards { (card.markup(&call)) } };
        let is_faultless = standing().next().is_none();
        let body = html! {
            header {
                h1 { (safe(report.title())) " " span class={ "verdict " (word(&summary.verdict)) } { (verdict(summary.verdict)) } }
                (facts(&call, Some(by_ear::of_call(summary))))
                p.headline { (call.told(&summary.outcome_in_words())) }
                (self.unread_files())
                @for gap in &summary.missing_evidence {
                    p.caution { "This call could not be fully checked: " (about_files(&call, &gap.why)) "." }
                }
            }
            @if !is_faultless { h2 { "What went wrong" } }
            (all(&cards.faults))
            @match slow_title {
                Some(title) => details.group open[cards.faults.is_empty()] { summary { (title) } (all(&cards.slow_replies)) },
                None => (all(&cards.slow_replies)),
            }
            @if !cards.rejected.is_empty() {
                details.group { summary { (count(cards.rejected.len(), "false alarm")) ", rejected by ear" } (all(&cards.rejected)) }
            }
            @if is_faultless { (what_was_checked(&call)) }
            section.conversation {
                h2 { "The whole conversation" }
                (call.conversation(standing().map(|card| card.excerpt.flagged).collect()))
                (call.tapes()?)
            }
            @if !is_faultless { (what_was_checked(&call)) }
            @if !cards.notes.is_empty() {
                details.group { summary { (count(cards.notes.len(), "note")) ", which the verdict does not rest on" } (all(&cards.notes)) }
            }
            (how_it_was_read(&call))
        };
        Ok(self.document(&format!("{}: {}", report.title(), verdict(summary.verdict)), &body))
    }

    /// The gravest come first and those that were rejected last, which is also their order of claim on the audio.
    fn cards(&mut self, call: &mut ShownCall) -> Cards {
        let diagnosis = call.diagnosis;
        let mut order = diagnosis.by_harm();
        order.retain(|&index| !diagnosis.findings[index].was_corrected());
        order.sort_by_key(|&index| diagnosis.status(index) == Status::Rejected);
        let (mut cards, mut fixes) = (Cards::default(), HashSet::new());
        for index in order {
            let (finding, reported) = (&diagnosis.findings[index], &call.report.summary.findings[index]);
            let is_its_cause = |card: &&mut Card| {
                finding.explained_by.as_ref() == Some(&diagnosis.findings[card.finding].id)
                    && holds(card.excerpt.clip, finding.span)
            };
            // What a listener has said of an effect needs a card of its own.
            if let Some(cause) = cards.faults.iter_mut().find(is_its_cause).filter(|_| reported.marks.is_empty()) {
                cause.effects.push(index);
                continue;
            }
            let gives_fix = fixes.insert((reported.whose(), &finding.fix));
            let kind = match finding.harm() {
                _ if reported.review == Status::Rejected => &mut cards.rejected,
                Harm::None => &mut cards.notes,
                Harm::SlowReply => &mut cards.slow_replies,
                _ => &mut cards.faults,
            };
            kind.push(Card { gives_fix, ..Card::new(index, call.excerpt(index, self.allowance.as_mut())) });
        }
        cards
    }
}

fn verdict(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Broken => "Broken",
        Verdict::Suspect => "Suspect",
        Verdict::Unavailable => "Not fully checked",
        Verdict::Ok => "No fault found",
    }
}

fn facts(call: &ShownCall, by_ear: Option<String>) -> Markup {
    let started = grouping::started_at(&call.report).map(|at| at.to_zoned_datetime(TimeZone::system()));
    let ending = ending::of_call(call.diagnosis);
    let facts = [
        started.map(|at| at.strftime("%a %-d %b %Y, %H:%M %Z").to_string()),
        Some(format!("{} long", length(call.report.duration_ms))),
        ending.map(|words| capitalised(&call.redactor.exported(&words))),
        by_ear,
    ];
    html! { ul.facts { @for fact in facts.into_iter().flatten() { li { (safe(&fact)) } } } }
}

fn about_files(call: &ShownCall, text: &str) -> String {
    safe(&paths::without_any_folders(&call.report.sources.paths, text))
}

fn what_was_checked(call: &ShownCall) -> Markup {
    let summary = &call.report.summary;
    html! {
        section.checked {
            h2 { "What was checked" }
            (checked::questions(summary))
            (checked::not_checked(&Unchecked::of_call(&summary.not_checked)))
        }
    }
}

fn how_it_was_read(call: &ShownCall) -> Markup {
    let report = &call.report;
    let facts = [
        report.name.as_ref().map(|_| format!("Session: {}", report.session_id)),
        report.end_reason.as_deref().map(ending::sentence),
        report.recording.as_ref().map(RecordingReport::agent_in_words),
    ];
    let facts: Vec<&String> = facts.iter().flatten().chain(&report.notices).collect();
    html! {
        @if !facts.is_empty() {
            details.group { summary { "How the call was read" } ul { @for fact in facts { li { (about_files(call, fact)) } } } }
        }
    }
}
