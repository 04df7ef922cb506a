//! The key that writes the problems as one page, with examples that play.

use std::collections::BTreeMap;
use std::path::Path;

use earwitness_import::CLIPS_FOLDER;
use earwitness_model::error::{FileError, Result};
use earwitness_model::source::Source;
use earwitness_report::load::Diagnoser;
use earwitness_report::page::{self, PageWriter};
use earwitness_report::problems::Problems;
use earwitness_report::report::Redactor;

use super::ProblemList;
use crate::tui::list::CallList;

const FILE_NAME: &str = "problems.html";

pub struct ProblemsPage {
    found: Problems,
    /// The calls of the examples, by their places among those that the problems were found in.
    sources: BTreeMap<usize, Source>,
    unread: Vec<FileError>,
}

impl ProblemList {
    pub fn page(&self, list: &mut CallList) -> ProblemsPage {
        let places = self.found.problems.iter().flat_map(|problem| &problem.examples).map(|example| example.call);
        let sources = places.filter_map(|place| Some((place, list.request(self.calls[place])?.1))).collect();
        ProblemsPage { found: self.found.clone(), sources, unread: list.errors().cloned().collect() }
    }
}

impl ProblemsPage {
    /// Returns what to tell the user.
    pub fn write(&self, title: &str, diagnoser: &Diagnoser, redactor: &Redactor) -> Result<String> {
        let read_call = |place: usize| self.sources.get(&place).map_or(Ok(None), |source| diagnoser.diagnose(source));
        let html = PageWriter::new(redactor, false).without(self.unread.clone()).of_problems(
            title,
            &self.found,
            &read_call,
        )?;
        let path = page::save(&html, &Path::new(CLIPS_FOLDER).join(FILE_NAME))?;
        Ok(format!("Wrote {}.", path.display()))
    }
}
