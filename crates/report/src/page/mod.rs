//! One HTML page that needs no network and no install: of a finding, of a call, or of many calls' problems.
//!
//! The words come from the `Report`, which is already redacted, and `maud` escapes them all.

mod by_ear;
mod call;
mod checked;
mod excerpt;
mod finding;
mod folder;
mod lines;
mod overview;
mod paths;
mod pictures;
mod player;
mod shown_call;
mod sound;
mod tapes;
mod words;

use std::io::Write;
use std::path::{Path, PathBuf};

use earwitness_model::error::{FileError, Result};
use earwitness_model::output::write_file;
use earwitness_model::text::count;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use tapes::Allowance;

use crate::report::Redactor;

/// Even text that slipped through unescaped could reach no other host.
const POLICY: &str = "default-src 'none'; media-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// A longer list is closed at first, so that it does not push the answer off the screen.
const MOST_UNREAD_IN_VIEW: usize = 5;

/// Writes one page, and keeps it within its allowance of audio.
pub struct PageWriter<'a> {
    redactor: &'a Redactor,
    /// `None` when the audio is to be left out.
    allowance: Option<Allowance>,
    calls_shown: usize,
    unread: Vec<FileError>,
}

impl<'a> PageWriter<'a> {
    /// A voice cannot be masked, so a redacted page has no audio unless that is `asked_for`.
    pub fn new(redactor: &'a Redactor, asked_for: bool) -> Self {
        let allowance = (asked_for || !redactor.masks_everything()).then_some(Allowance::WHOLE);
        Self { redactor, allowance, calls_shown: 0, unread: Vec::new() }
    }

    /// Has the page say that these files, which may hold calls, are in none of its figures.
    #[must_use]
    pub fn without(self, unread: Vec<FileError>) -> Self {
        Self { unread, ..self }
    }

    fn unread_files(&self) -> Markup {
        let told = |error: &FileError| {
            let cause = self.redactor.exported(&paths::without_any_folders(&[&error.path], &error.cause));
            words::safe(&format!("{}: {cause}", self.redactor.exported_name(&paths::last_names(&error.path, 2))))
        };
        html! {
            @if !self.unread.is_empty() {
                details.caution.unread open[self.unread.len() <= MOST_UNREAD_IN_VIEW] {
                    summary { b { (count(self.unread.len(), "file")) " could not be read." } " Any call there is missing from this page." }
                    ul.note { @for error in &self.unread { li { (told(error)) } } }
                }
            }
        }
    }

    fn document(&self, title: &str, body: &Markup) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (words::safe(title)) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    main { (body) }
                    footer {
                        p { (self.what_is_masked()) }
                        p { "Made by earwitness. A finding is a machine's, until a person has confirmed it by ear." }
                    }
                    script { (PreEscaped(include_str!("page.js"))) }
                }
            }
        };
        page.into_string() + "\n"
    }

    /// Whoever passes the page on must know what it still gives away.
    fn what_is_masked(&self) -> String {
        let masked = if self.redactor.masks_everything() {
            "This page is redacted. In its text, credentials, PINs, card numbers, phone numbers, e-mail addresses and \
         the configured patterns were masked where they were recognised. Names, street addresses and dates of birth \
         were not masked."
        } else {
            "This page is not redacted. In its text, only credentials, PINs and card numbers were hidden, where they \
         were recognised. Names, phone numbers and addresses were not."
        };
        let audio = match self.allowance {
            Some(_) => "Any audio on it is not masked, and holds all that was said.",
            None => "The audio was left out, since a voice cannot be masked.",
        };
        format!("{masked} {audio}")
    }
}

/// Writes `page` beside `neighbour`, under its name, and returns where.
pub fn save(page: &str, neighbour: &Path) -> Result<PathBuf> {
    let path = neighbour.with_extension("html");
    write_file(&path, |out| out.write_all(page.as_bytes()))?;
    Ok(path)
}
