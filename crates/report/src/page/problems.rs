//! The page of many calls: their problems, the worst with a few examples each.

use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::error::Result;
use earwitness_model::text::word;
use maud::{Markup, html};

use super::PageWriter;
use super::finding::Card;
use super::shown_call::ShownCall;
use super::words::safe;
use crate::problems::{Contrast, Example, Problem, Problems};

/// So many problems get examples; all are listed.
const DESCRIBED: usize = 5;

/// Gives the diagnosis of the call at a place among those that the problems were found in.
pub type ReadCall<'a> = &'a dyn Fn(usize) -> Result<Option<Diagnosis>>;

impl PageWriter<'_> {
    pub fn of_problems(mut self, title: &str, found: &Problems, read_call: ReadCall) -> Result<String> {
        let title = &self.redactor.exported_name(title);
        let is_fault = |problem: &&Problem| problem.severity > Severity::Info;
        let described: Vec<&Problem> = found.problems.iter().filter(is_fault).take(DESCRIBED).collect();
        let mut sections = Vec::new();
        for (rank, problem) in described.iter().enumerate() {
            // Each problem has an equal claim on the audio that is left.
            let others = (described.len() - rank - 1) as i64;
            let kept_back_ms = self.allowance.map_or(0, |it| it.left_ms * others / (others + 1));
            self.allowance.iter_mut().for_each(|it| it.left_ms -= kept_back_ms);
            sections.push(self.problem(rank + 1, problem, read_call)?);
            self.allowance.iter_mut().for_each(|it| it.left_ms += kept_back_ms);
        }
        let body = html! {
            header { h1 { (safe(title)) } @for (heading, line) in found.overview.lines() { p { b { (heading) } " " (line) } } }
            @if !found.problems.is_empty() { (table(found, sections.len())) }
            @for section in sections { (section) }
            @if !found.not_checked.is_empty() {
                details { summary { "What was not checked" } ul { @for line in found.overview.not_checked.sentences() { li { (safe(&line)) } } } }
            }
        };
        Ok(self.document(&format!("{title}: problems"), &body))
    }

    fn problem(&mut self, rank: usize, problem: &Problem, read_call: ReadCall) -> Result<Markup> {
        let mut details = problem.details();
        // The TUI finds its problems in reports that are not redacted, and what cases share may be a label or a folder.
        let shared: Vec<String> = problem.in_common.iter().map(Contrast::sentence).collect();
        for (_, detail) in details.iter_mut().filter(|(_, detail)| shared.contains(detail)) {
            *detail = self.redactor.exported(detail);
        }
        Ok(html! {
            section.problem id={ "problem-" (rank) } {
                h2 { (rank) ". " (safe(&problem.title)) }
                dl { @for (heading, detail) in details { dt { (heading) } dd { (safe(&detail)) } } }
                @for example in &problem.examples { (self.example(example, read_call)?) }
            }
        })
    }

    fn example(&mut self, example: &Example, read_call: ReadCall) -> Result<Markup> {
        let diagnosis = read_call(example.call)?;
        let place = |diagnosis: &Diagnosis| diagnosis.findings.iter().position(|finding| finding.id == example.finding);
        let Some((diagnosis, index)) = diagnosis.as_ref().and_then(|it| Some((it, place(it)?))) else {
            return Ok(
                html! { p.note { "The example in " (safe(&self.redactor.exported_name(&example.session_id))) " has changed since it was counted." } },
            );
        };
        let mut call = ShownCall::new(diagnosis, self)?;
        let card = Card::new(index, call.excerpt(index, self.allowance.as_mut()));
        Ok(html! {
            p.example { "Example (" (word(&example.pick)) "), in " b { (safe(call.report.title())) } }
            (card.markup(&call)) (call.tapes()?)
        })
    }
}

fn table(found: &Problems, described: usize) -> Markup {
    html! {
        table {
            tr { th {} th { "Problem" } th { "Severity" } th { "Calls" } th { "Callers' time lost" } th { "Heard" } }
            @for (rank, problem) in (1_usize..).zip(&found.problems) {
                tr {
                    td { (rank) }
                    td { @if rank <= described { a href={ "#problem-" (rank) } { (safe(&problem.title)) } } @else { (safe(&problem.title)) } }
                    td { (word(&problem.severity)) }
                    td { (problem.calls.count) " of " (problem.calls.of) " (" (problem.calls.percent()) ")" }
                    td { (problem.time_lost_ms.map(earwitness_model::text::length).unwrap_or_default()) }
                    td { (problem.heard_of_all().unwrap_or_default()) }
                }
            }
        }
    }
}
