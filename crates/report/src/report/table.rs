//! A titled table that can be written as text or as Markdown.

use std::io::{self, Write};

use earwitness_model::text::{printable, table, wrap};

use super::markdown;

const NOTE_WIDTH: usize = 110;

pub struct Table {
    pub title: String,
    /// What the figures mean.
    pub note: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        note: impl Into<String>,
        header: impl IntoIterator<Item = impl Into<String>>,
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Self {
        Self {
            title: title.into(),
            note: note.into(),
            header: header.into_iter().map(Into::into).collect(),
            rows: rows.into_iter().collect(),
        }
    }

    pub fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", printable(&self.title))?;
        let note = wrap(&self.note, NOTE_WIDTH).into_iter().filter(|line| !line.is_empty());
        let body = table([self.header.clone()].into_iter().chain(self.rows.iter().cloned()));
        note.chain(body).try_for_each(|line| writeln!(out, "  {line}"))
    }

    pub fn write_markdown(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "## {}\n", markdown::escape(&self.title))?;
        if !self.note.is_empty() {
            writeln!(out, "{}\n", markdown::escape(&self.note))?;
        }
        markdown::table(out, &self.header.iter().map(String::as_str).collect::<Vec<_>>(), self.rows.iter().cloned())
    }
}

/// Writes the tables that have rows, a blank line apart.
pub fn write_all(
    out: &mut dyn Write,
    tables: &[Table],
    write: fn(&Table, &mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    for (nth, table) in tables.iter().filter(|table| !table.rows.is_empty()).enumerate() {
        if nth > 0 {
            writeln!(out)?;
        }
        write(table, out)?;
    }
    Ok(())
}
