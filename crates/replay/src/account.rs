//! A comparison in words.

use earwitness_model::code::FindingName;
use earwitness_model::text::{clock, table};

use crate::{Compared, Comparison, Fate};

impl Comparison {
    /// A line for each finding, with what else there is to say around them.
    pub fn account(&self) -> Vec<String> {
        let findings = table(self.findings.iter().map(|it| it.cells().into()));
        let nothing = "The first call had no error or warning, and the replay has none.".to_owned();
        let nothing = (self.findings.is_empty() && self.objections().is_empty()).then_some(nothing);
        let before = self.departure.iter().chain(&self.faults).cloned();
        before.chain(findings).chain(nothing).chain(self.gap.clone()).chain(self.notes.clone()).collect()
    }

    /// Why it did not pass.
    pub fn objections(&self) -> Vec<String> {
        let standing =
            self.findings.iter().filter(|it| it.fate != Fate::Gone && !it.is_allowed).map(|it| it.cells().join("  "));
        self.departure.iter().chain(&self.faults).cloned().chain(standing).chain(self.gap.clone()).collect()
    }
}

impl Compared {
    fn cells(&self) -> [String; 3] {
        let (finding, at) = (&self.finding, clock(self.finding.span.start));
        let (fate, words) = match &self.fate {
            Fate::Gone => ("gone", format!("It was at {at}: {}.", finding.check.title.to_lowercase())),
            Fate::StillThere(now, message) => {
                ("still there", format!("It was at {at}, and is now at {}. {message}", clock(*now)))
            }
            Fate::NotChecked(why) => ("not checked", format!("It was at {at}, and could not be checked. {why}")),
            Fate::New => ("new", format!("It is at {at}. {}", finding.message)),
        };
        let allowed = if self.is_allowed && self.fate != Fate::Gone { ", allowed" } else { "" };
        [format!("{fate}{allowed}"), FindingName::of(finding.code(), finding.rule.as_deref()).to_string(), words]
    }
}
