//! Reports as CSV: a row for each finding, or one for a call that has none.

use std::io::{self, Write};

use earwitness_model::text::{printable, visit, word};

use super::Report;

pub const HEADER: [&str; 17] = [
    "session_id",
    "started_at",
    "duration_ms",
    "verdict",
    "human_audio_verification",
    "honesty",
    "labels",
    "code",
    "severity",
    "state_id",
    "start_ms",
    "end_ms",
    "channel",
    "review",
    "owner",
    "message",
    "outcome",
];

/// Writes one row in which no cell can be taken for a spreadsheet formula.
pub fn row(out: &mut dyn Write, cells: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
    let inert = |cell: &str| {
        let cell = printable(cell);
        let is_formula =
            cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) && !is_negative_number(&cell);
        if is_formula { format!("'{cell}") } else { cell.into_owned() }
    };
    // A spreadsheet that splits on semicolons would otherwise start a new cell inside an unquoted one.
    let cells: Vec<String> = cells.into_iter().map(|cell| inert(cell.as_ref())).collect();
    let style = if cells.iter().any(|cell| cell.contains(';')) {
        csv::QuoteStyle::NonNumeric
    } else {
        csv::QuoteStyle::Necessary
    };
    let mut writer = csv::WriterBuilder::new().quote_style(style).from_writer(out);
    writer.write_record(cells)?;
    writer.flush()
}

fn is_negative_number(cell: &str) -> bool {
    cell.strip_prefix('-')
        .is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.'))
}

pub fn write(out: &mut dyn Write, report: &Report) -> io::Result<()> {
    let summary = &report.summary;
    let call = [
        report.session_id.clone(),
        report.started_at.clone().unwrap_or_default(),
        report.duration_ms.to_string(),
        word(&summary.verdict),
        word(&summary.human_audio_verification),
        word(&summary.honesty),
        report.labels.iter().map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(" "),
    ];
    let outcome = word(&summary.outcome);
    if summary.findings.is_empty() {
        let blanks = std::iter::repeat_n("", HEADER.len() - call.len() - 1);
        return row(out, call.iter().map(String::as_str).chain(blanks).chain([outcome.as_str()]));
    }
    summary.findings.iter().try_for_each(|f| {
        let (start, end) = (f.start_ms.0.to_string(), f.end_ms.0.to_string());
        let finding = [
            &f.code.to_string(),
            &word(&f.severity),
            &visit(&f.state_id, f.visit),
            &start,
            &end,
            &word(&f.channel),
            &word(&f.review),
            &f.owner,
            &f.message,
            &outcome,
        ];
        row(out, call.iter().chain(finding))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn call_text_cannot_become_a_formula() {
        let mut out = Vec::new();
        super::row(&mut out, ["=1+1", " @SUM(A1)", "\t-2+3", "-900", "a,\"b\""]).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "'=1+1,' @SUM(A1),' -2+3,-900,\"a,\"\"b\"\"\"\n");
    }
}
