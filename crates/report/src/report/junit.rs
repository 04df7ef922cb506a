//! Results as JUnit XML.

use std::io::{self, Write};
use std::path::Path;

use earwitness_model::files::{has_extension, read_start};
use earwitness_model::text::printable;

pub struct Case {
    pub name: String,
    pub result: CaseResult,
}

pub enum CaseResult {
    /// It passed when there are no objections.
    Judged(Vec<String>),
    Unreadable(String),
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

pub fn write(out: &mut dyn Write, cases: &[Case]) -> io::Result<()> {
    let errors = cases.iter().filter(|case| matches!(case.result, CaseResult::Unreadable(_))).count();
    let failures = cases
        .iter()
        .filter(|case| matches!(&case.result, CaseResult::Judged(objections) if !objections.is_empty()))
        .count();
    let counts = format!(r#"name="earwitness" tests="{}" failures="{failures}" errors="{errors}""#, cases.len());
    writeln!(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite {counts}>")?;
    for case in cases {
        let body = match &case.result {
            CaseResult::Judged(objections) => objections.first().map_or(String::new(), |first| {
                let all: Vec<_> = objections.iter().map(|objection| escape(objection)).collect();
                format!(r#"<failure message="{}">{}</failure>"#, escape(first), all.join("\n"))
            }),
            CaseResult::Unreadable(cause) => format!(r#"<error message="{}"/>"#, escape(cause)),
        };
        writeln!(out, r#"    <testcase classname="earwitness" name="{}">{body}</testcase>"#, escape(&case.name))?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}
