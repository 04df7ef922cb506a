//! The page of many calls, which is also the weekly report: how they went, their problems, and examples that play.

use std::path::Path;

use earwitness_analysis::checks::Severity;
use earwitness_analysis::diagnosis::Diagnosis;
use earwitness_model::error::Result;
use earwitness_model::text::{capitalised, count, duration, length, word};
use maud::{Markup, html};

use super::finding::Card;
use super::pictures::{self, Bar, WaitRow};
use super::shown_call::ShownCall;
use super::words::safe;
use super::{PageWriter, by_ear, checked, overview, paths};
use crate::problems::{Example, Problem, Problems, Waits};
use crate::stats::chance::Share;

/// So many problems get examples; all are listed.
const DESCRIBED: usize = 5;
/// A quarter's weeks. Of more groups, a problem shows those that have it most.
const MOST_GROUP_BARS: usize = 13;

/// Gives the diagnosis of the call at a place among those that the problems were found in.
pub type ReadCall<'a> = &'a dyn Fn(usize) -> Result<Option<Diagnosis>>;

impl PageWriter<'_> {
    /// `inputs` are the paths that the user named, with commas between them.
    pub fn of_problems(mut self, inputs: &str, found: &Problems, read_call: ReadCall) -> Result<String> {
        let names: Vec<String> = inputs.split(", ").map(|input| paths::name_of(Path::new(input))).collect();
        let title = self.redactor.exported_name(&names.join(", "));
        let is_fault = |problem: &&Problem| problem.severity > Severity::Info;
        let described: Vec<&Problem> = found.problems.iter().filter(is_fault).take(DESCRIBED).collect();
        let examples = self.examples(&described, read_call)?;
        let overview = &found.overview;
        let body = html! {
            header { h1 { (safe(&title)) } p.facts { (overview.title()) } (self.unread_files()) }
            @if overview.calls == 0 {
                p.headline { "No call could be read, so nothing was checked." }
            } @else {
                (overview::figures(overview))
                (overview::outcomes(overview))
                (overview::groups(found))
                h2 { "Problems" }
                @if described.is_empty() { p { (overview.faults()) } }
                @if !found.problems.is_empty() { (table(found, described.len())) }
                @if let Some(waits) = &overview.waits {
                    h2 { "How long callers waited for a reply" }
                    (pictures::waits(&[WaitRow { name: "All replies", usual_ms: waits.median_ms, histogram: &waits.histogram, is_fault: false }]))
                }
                (checked::not_checked(&overview.not_checked))
                @for (rank, (problem, examples)) in (1_usize..).zip(described.iter().zip(&examples)) {
                    (self.problem(rank, problem, found, examples))
                }
            }
        };
        Ok(self.document(&format!("{title}: {}", overview.title()), &body))
    }

    /// Each problem's cards. Every problem's first example has its claim on the audio before any second one.
    fn examples(&mut self, problems: &[&Problem], read_call: ReadCall) -> Result<Vec<Vec<Markup>>> {
        let mut cards = vec![Vec::new(); problems.len()];
        for nth in 0..problems.iter().map(|problem| problem.examples.len()).max().unwrap_or(0) {
            for (problem, own) in problems.iter().zip(&mut cards) {
                own.extend(problem.examples.get(nth).map(|example| self.example(example, read_call)).transpose()?);
            }
        }
        Ok(cards)
    }

    fn example(&mut self, example: &Example, read_call: ReadCall) -> Result<Markup> {
        let diagnosis = read_call(example.call)?;
        let place = |diagnosis: &Diagnosis| diagnosis.findings.iter().position(|finding| finding.id == example.finding);
        let Some((diagnosis, index)) = diagnosis.as_ref().and_then(|it| Some((it, place(it)?))) else {
            let name = self.redactor.exported_name(&example.name);
            return Ok(html! { p.note { "The example in " (safe(&name)) " has changed since it was counted." } });
        };
        let mut call = ShownCall::new(diagnosis, self)?;
        let card = Card {
            title: Some(format!("{} case: {}", example.heading(), call.report.title())),
            gives_fix: false,
            ..Card::new(index, call.excerpt(index, self.allowance.as_mut()))
        };
        Ok(html! { (card.markup(&call)) (call.tapes()?) })
    }

    fn problem(&self, rank: usize, problem: &Problem, found: &Problems, examples: &[Markup]) -> Markup {
        let files: Vec<&str> = problem.examples.iter().map(|example| example.path.as_str()).collect();
        // The TUI finds its problems in reports that are not redacted, and what cases share may be a label or a folder.
        let shared = problem
            .in_common
            .iter()
            .map(|it| self.redactor.exported(&paths::without_any_folders(&files, &it.sentence())));
        let facts = [
            Some(format!(
                "{} in {} of {}",
                count(problem.cases, "case"),
                problem.calls.count,
                count(problem.calls.of, "call")
            )),
            problem.time_lost_ms.map(|ms| format!("Callers lost {} in all", length(ms))),
            Some(heard(problem).unwrap_or_else(|| "Not yet checked by ear".to_owned())),
        ];
        html! {
            section.problem id={ "problem-" (rank) } {
                h2 { (rank) ". " (title(problem)) }
                ul.facts { @for fact in facts.iter().flatten() { li { (fact) } } }
                dl {
                    @for sentence in shared { dt { "In common" } dd { (safe(&sentence)) } }
                    dt { "Fix" } dd { (safe(&problem.fix)) }
                }
                div.pictures { @if let Some(waits) = &problem.waits { (waits_of(waits)) } (by_group(problem, found)) }
                @if let Some((first, others)) = examples.split_first() {
                    (first)
                    @if !others.is_empty() {
                        details.group { summary { (count(others.len(), "more example")) } @for other in others { (other) } }
                    }
                }
            }
        }
    }
}

fn title(problem: &Problem) -> String {
    safe(&capitalised(&problem.key.plain_title()))
}

/// `None` while nobody has listened.
fn heard(problem: &Problem) -> Option<String> {
    let heard = problem.heard;
    (heard.judged() > 0)
        .then(|| by_ear::tally(heard.confirmed, heard.rejected, heard.unsure, problem.cases + heard.rejected))
}

fn table(found: &Problems, described: usize) -> Markup {
    let days = found.days.first().zip(found.days.last());
    html! {
        table.problems {
            thead { tr {
                th { "Problem" } th { "Calls" }
                @if let Some((&first, &last)) = days { th { (pictures::day(first)) " to " (pictures::day(last)) } }
            } }
            tbody {
                @for (rank, problem) in (1_usize..).zip(&found.problems) {
                    tr {
                        td {
                            @if rank <= described { a href={ "#problem-" (rank) } { (title(problem)) } } @else { (title(problem)) }
                            " " span class={ "tag " (word(&problem.severity)) } { (word(&problem.severity)) }
                            @if let Some(heard) = heard(problem) { div.note { (heard) } }
                        }
                        td { b { (problem.calls.percent()) } " " span.note { (problem.calls.count) " of " (problem.calls.of) } }
                        @if days.is_some() { td { (pictures::trend(&found.days, &problem.by_day)) } }
                    }
                }
            }
        }
    }
}

fn waits_of(waits: &Waits) -> Markup {
    let sets = [("Healthy turns", waits.healthy.as_ref(), false), ("These silences", Some(&waits.cases), true)];
    let rows = sets.into_iter().filter_map(|(name, wait, is_fault)| {
        Some(WaitRow { name, usual_ms: wait?.wait_ms, histogram: &wait?.histogram, is_fault })
    });
    let stages = waits.stages().into_iter().map(|(part, ms, healthy_ms)| Bar {
        name: capitalised(part.words()),
        share: ms as f64 / waits.cases.wait_ms.max(1) as f64,
        figure: duration(ms) + &healthy_ms.map(|ms| format!(" (healthy: {})", duration(ms))).unwrap_or_default(),
    });
    html! { (pictures::waits(&rows.collect::<Vec<_>>())) (pictures::bars("Where the time goes", &stages.collect::<Vec<_>>())) }
}

fn by_group(problem: &Problem, found: &Problems) -> Markup {
    let Some(by) = found.by.as_ref().filter(|_| problem.by.len() > 1) else { return html! {} };
    let mut groups: Vec<(&String, &Share)> = problem.by.iter().collect();
    groups.sort_by_key(|(_, share)| std::cmp::Reverse(share.count));
    groups.truncate(MOST_GROUP_BARS);
    groups.sort_by_key(|(value, _)| *value);
    let bar = |(value, share): &(&String, &Share)| Bar {
        name: overview::group_name(found, value),
        share: share.rate().unwrap_or(0.0),
        figure: format!("{} of {}", share.count, count(share.of, "call")),
    };
    let chosen = if groups.len() < problem.by.len() { ", where it is commonest" } else { "" };
    pictures::bars(&format!("By {by}{chosen}"), &groups.iter().map(bar).collect::<Vec<_>>())
}
