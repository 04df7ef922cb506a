//! The problems as text and as Markdown.

use std::io::{self, Write};

use earwitness_model::text::{printable, table, word, wrap};

use super::{Problem, Problems};
use crate::report::markdown::{self, escape};
use crate::report::text::sign;

const DETAIL_WIDTH: usize = 100;

fn figures(problem: &Problem) -> [String; 5] {
    let calls = problem.calls;
    [
        format!("{}/{}", calls.count, calls.of),
        calls.percent(),
        problem.time_lost(),
        problem.heard_of_all(),
        problem.title.clone() + &problem.pattern(),
    ]
}

/// All are listed, and the first `detailed` are described.
pub fn text(out: &mut dyn Write, found: &Problems, detailed: usize) -> io::Result<()> {
    writeln!(out, "{}\n{}", found.outcomes.sentence(), found.headline())?;
    let numbered = || (1..).zip(&found.problems);
    if !found.problems.is_empty() {
        let header = ["", "", "CALLS", "SHARE", "TIME LOST", "BY EAR", "PROBLEM"].map(str::to_owned).to_vec();
        let row = |(rank, problem): (usize, &Problem)| {
            [rank.to_string(), sign(problem.severity).to_string()].into_iter().chain(figures(problem)).collect()
        };
        writeln!(out, "\n{}", table([header].into_iter().chain(numbered().map(row))).join("\n"))?;
    }
    for (rank, problem) in numbered().take(detailed) {
        writeln!(out, "\n{rank}. {}", printable(&problem.title))?;
        for (heading, detail) in problem.details() {
            write_under(out, heading, &detail)?;
        }
    }
    for (nth, line) in found.not_checked_lines().iter().enumerate() {
        if nth == 0 {
            writeln!(out, "\nNot checked")?;
        }
        wrap(line, DETAIL_WIDTH).iter().try_for_each(|line| writeln!(out, "   {line}"))?;
    }
    Ok(())
}

fn write_under(out: &mut dyn Write, heading: &str, detail: &str) -> io::Result<()> {
    for (nth, line) in wrap(detail, DETAIL_WIDTH).iter().enumerate() {
        writeln!(out, "   {:<10} {line}", if nth == 0 { heading } else { "" })?;
    }
    Ok(())
}

pub fn markdown(out: &mut dyn Write, found: &Problems, detailed: usize) -> io::Result<()> {
    writeln!(out, "# Problems\n\n{} {}", found.outcomes.sentence(), found.headline())?;
    let numbered = || (1..).zip(&found.problems);
    if !found.problems.is_empty() {
        let row = |(rank, problem): (usize, &Problem)| {
            [rank.to_string(), word(&problem.severity)].into_iter().chain(figures(problem)).collect()
        };
        writeln!(out)?;
        let header = ["", "Severity", "Calls", "Share", "Time lost", "By ear", "Problem"];
        markdown::table(out, &header, numbered().map(row))?;
    }
    for (rank, problem) in numbered().take(detailed) {
        writeln!(out, "\n## {rank}. {}\n", escape(&problem.title))?;
        for (heading, detail) in problem.details() {
            writeln!(out, "- **{heading}:** {}", escape(&detail))?;
        }
    }
    if !found.not_checked.is_empty() {
        writeln!(out, "\n## Not checked\n")?;
    }
    found.not_checked_lines().iter().try_for_each(|line| writeln!(out, "- {}", escape(line)))
}
