//! The problems as text and as Markdown.

use std::io::{self, Write};

use earwitness_model::text::{printable, table, word, wrap};

use super::{Problem, Problems, Waits};
use crate::report::markdown::{self, escape};
use crate::report::table::Table;
use crate::report::text::sign;
use crate::stats::overview::{self, Overview};
use crate::stats::picture;

const DETAIL_WIDTH: usize = 100;

impl Problems {
    /// The overview of each value of `--by`.
    pub fn table_of_groups(&self) -> Option<Table> {
        let groups = self.groups.iter().map(|(value, overview)| (value.clone(), overview));
        Some(Overview::table(std::slice::from_ref(self.by.as_ref()?), groups))
    }

    /// A heading row and a row for each problem, without the columns that would be empty.
    fn rows(&self, severity: impl Fn(&Problem) -> String) -> Vec<Vec<String>> {
        let is_heard = self.problems.iter().any(|problem| problem.heard.judged() > 0);
        let is_kept = [true, true, true, true, !self.days.is_empty(), is_heard, true];
        let row = |(rank, problem): (usize, &Problem)| {
            [
                rank.to_string(),
                severity(problem),
                format!("{}/{}", problem.calls.count, problem.calls.of),
                problem.calls.percent(),
                picture::trend(&problem.by_day),
                problem.heard_of_all().unwrap_or_default(),
                problem.key.plain_title() + &problem.pattern(),
            ]
        };
        let header = ["", "", "CALLS", "SHARE", "BY DAY", "BY EAR", "PROBLEM"].map(str::to_owned);
        let kept = |row: [String; 7]| {
            row.into_iter().zip(is_kept).filter_map(|(cell, is_kept)| is_kept.then_some(cell)).collect()
        };
        [header].into_iter().chain((1..).zip(&self.problems).map(row)).map(kept).collect()
    }
}

/// A problem's details, then its examples.
fn lines(problem: &Problem) -> impl Iterator<Item = (&'static str, String)> {
    problem.details().into_iter().chain(problem.typical_and_worst())
}

fn pictures(waits: &Waits) -> [(&'static str, Vec<String>); 2] {
    [("Waits", waits.picture()), ("Stages", waits.stage_picture())]
}

/// All are listed, and the first `detailed` are described.
pub fn text(out: &mut dyn Write, found: &Problems, detailed: usize) -> io::Result<()> {
    overview::write::text(out, &found.overview, found.table_of_groups())?;
    if !found.problems.is_empty() {
        writeln!(out, "\n{}", table(found.rows(|problem| sign(problem.severity).to_string())).join("\n"))?;
    }
    for (rank, problem) in (1..).zip(&found.problems).take(detailed) {
        writeln!(out, "\n{rank}. {}", printable(&problem.title))?;
        let pictures = problem.waits.iter().flat_map(pictures);
        for (heading, lines) in
            pictures.chain(lines(problem).map(|(heading, line)| (heading, wrap(&line, DETAIL_WIDTH))))
        {
            for (nth, line) in lines.iter().enumerate() {
                writeln!(out, "   {:<10} {line}", if nth == 0 { heading } else { "" })?;
            }
        }
    }
    overview::write::not_checked_as_text(out, &found.overview)
}

pub fn markdown(out: &mut dyn Write, found: &Problems, detailed: usize) -> io::Result<()> {
    overview::write::markdown(out, &found.overview, found.table_of_groups())?;
    if let [header, rows @ ..] = &found.rows(|problem| word(&problem.severity))[..]
        && !rows.is_empty()
    {
        writeln!(out, "\n## Problems\n")?;
        markdown::table(out, &header.iter().map(String::as_str).collect::<Vec<_>>(), rows.iter().cloned())?;
    }
    for (rank, problem) in (1..).zip(&found.problems).take(detailed) {
        writeln!(out, "\n## {rank}. {}\n", escape(&problem.title))?;
        for (heading, detail) in lines(problem) {
            writeln!(out, "- **{heading}:** {}", escape(&detail))?;
        }
        for (_, lines) in problem.waits.iter().flat_map(pictures).filter(|(_, lines)| !lines.is_empty()) {
            writeln!(out, "\n```\n{}\n```", lines.join("\n"))?;
        }
    }
    overview::write::not_checked_as_markdown(out, &found.overview)
}
