//! The overview as text and as Markdown: how `problems` and `stats` begin and end.

use std::io::{self, Write};

use earwitness_model::text::wrap;

use super::Overview;
use crate::report::markdown::escape;
use crate::report::table::Table;

const WIDTH: usize = 110;

pub fn text(out: &mut dyn Write, overview: &Overview, groups: Option<Table>) -> io::Result<()> {
    writeln!(out, "{}", overview.title())?;
    overview.lines().iter().try_for_each(|(heading, line)| writeln!(out, "  {heading:<10} {line}"))?;
    groups.map_or(Ok(()), |groups| writeln!(out).and_then(|()| groups.write_text(out)))
}

pub fn markdown(out: &mut dyn Write, overview: &Overview, groups: Option<Table>) -> io::Result<()> {
    writeln!(out, "# {}\n", overview.title())?;
    overview.lines().iter().try_for_each(|(heading, line)| writeln!(out, "- **{heading}:** {}", escape(line)))?;
    groups.map_or(Ok(()), |groups| writeln!(out).and_then(|()| groups.write_markdown(out)))
}

pub fn not_checked_as_text(out: &mut dyn Write, overview: &Overview) -> io::Result<()> {
    let sentences = overview.not_checked.sentences();
    if !sentences.is_empty() {
        writeln!(out, "\nNot checked")?;
    }
    sentences.iter().flat_map(|sentence| wrap(sentence, WIDTH)).try_for_each(|line| writeln!(out, "  {line}"))
}

pub fn not_checked_as_markdown(out: &mut dyn Write, overview: &Overview) -> io::Result<()> {
    let sentences = overview.not_checked.sentences();
    if !sentences.is_empty() {
        writeln!(out, "\n## Not checked\n")?;
    }
    sentences.iter().try_for_each(|sentence| writeln!(out, "- {}", escape(sentence)))
}
