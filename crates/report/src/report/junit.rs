//! Results as JUnit XML.

use std::collections::HashSet;
use std::io::{self, Write};
use std::path::Path;

use earwitness_model::files::{has_extension, read_start};
use earwitness_model::text::printable;

pub struct Case {
    pub name: String,
    pub result: CaseResult,
}

impl Case {
    pub fn has_failed(&self) -> bool {
        matches!(&self.result, CaseResult::Judged(objections) if !objections.is_empty())
    }
}

pub enum CaseResult {
    /// It passed when there are no objections.
    Judged(Vec<String>),
    Unreadable(String),
    /// Nothing was tested, for this reason.
    Skipped(String),
}

/// No file of a call is XML.
pub fn may_replace(path: &Path) -> bool {
    const OPENING: &[u8] = b"<?xml";
    has_extension(path, &["xml"]) || read_start(path, OPENING.len() as u64).is_ok_and(|start| start == OPENING)
}

fn escape(text: &str) -> String {
    let entities = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;"), ("\u{fffe}", ""), ("\u{ffff}", "")];
    entities.iter().fold(printable(text).into_owned(), |text, (raw, entity)| text.replace(raw, entity))
}

/// Escaped, and numbered where they repeat. GitLab keeps only the first case of a name, which could hide a failure.
fn distinct_names(cases: &[Case]) -> impl Iterator<Item = String> {
    let mut used = HashSet::new();
    cases.iter().map(move |case| {
        let own = escape(&case.name);
        let mut names = (1..=used.len() + 1).map(|nth| if nth == 1 { own.clone() } else { format!("{own} ({nth})") });
        names.find(|name| used.insert(name.clone())).unwrap_or_default()
    })
}

pub fn write(out: &mut dyn Write, cases: &[Case]) -> io::Result<()> {
    let errors = cases.iter().filter(|case| matches!(case.result, CaseResult::Unreadable(_))).count();
    let failures = cases.iter().filter(|case| case.has_failed()).count();
    let counts = format!(r#"name="earwitness" tests="{}" failures="{failures}" errors="{errors}""#, cases.len());
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>")?;
    for (case, name) in cases.iter().zip(distinct_names(cases)) {
        let body = match &case.result {
            CaseResult::Judged(objections) => objections.first().map_or(String::new(), |first| {
                let all: Vec<_> = objections.iter().map(|objection| escape(objection)).collect();
                format!(r#"<failure message="{}">{}</failure>"#, escape(first), all.join("\n"))
            }),
            CaseResult::Unreadable(cause) => format!(r#"<error message="{}"/>"#, escape(cause)),
            CaseResult::Skipped(cause) => format!(r#"<skipped message="{}"/>"#, escape(cause)),
        };
        writeln!(out, r#"    <testcase classname="earwitness" name="{name}">{body}</testcase>"#)?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}
