//! A log file as a stream of JSON values: one document, JSON Lines, or indented values among lines of text.

use std::path::{Path, PathBuf};

use earwitness_model::error::{FileError, Result};
use earwitness_model::files::{decode, read_bytes};
use earwitness_model::left_out::{LeftOut, Part};
use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Document {
    pub path: PathBuf,
    pub values: Vec<Value>,
    /// The lines that are not JSON.
    pub left_out: Vec<LeftOut>,
    /// The file as it was read, for hashes.
    pub bytes: Vec<u8>,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(path, read_bytes(path)?)
    }

    pub fn parse(path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Result<Self> {
        let (path, bytes) = (path.as_ref(), bytes.into());
        let text = with_finite_numbers(decode(&bytes));
        let (values, skipped) = scan(&text).map_err(|cause| FileError::new(path, cause))?;
        Ok(Self { path: path.to_owned(), values, left_out: describe_skipped(path, &text, &skipped), bytes })
    }

    /// The entries of a log: its lines, its one array, or the array under `events`.
    pub fn entries(&self) -> &[Value] {
        match &self.values[..] {
            [only] => {
                [only, &only["events"], &only["Events"]].into_iter().find_map(Value::as_array).unwrap_or(&self.values)
            }
            lines => lines,
        }
    }
}

/// Python's `json.dump` writes `NaN` and `Infinity`, which are not JSON. They become null.
pub(super) fn with_finite_numbers(text: String) -> String {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text;
    }
    let mut finite = String::with_capacity(text.len());
    let (mut in_string, mut escaped) = (false, false);
    for c in text.chars() {
        finite.push(c);
        in_string = c != '\n' && in_string != (c == '"' && !escaped);
        escaped = c == '\\' && !escaped;
        if !in_string && let Some(word) = ["NaN", "-Infinity", "Infinity"].iter().find(|word| finite.ends_with(**word))
        {
            finite.truncate(finite.len() - word.len());
            finite.push_str("null");
        }
    }
    finite
}

/// The unread text and the number of its first line.
struct Cursor<'a> {
    rest: &'a str,
    line: usize,
}

impl Cursor<'_> {
    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at_checked(bytes).unwrap_or((self.rest, ""));
        self.line += passed.matches('\n').count();
        self.rest = rest;
    }

    fn skip_space(&mut self) {
        // Joined files leave byte order marks between their values.
        let rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        self.advance(self.rest.len() - rest.len());
    }

    fn skip_line(&mut self) {
        self.advance(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1));
    }

    /// Passes this line and what belongs to it, so that no inner part of a damaged value is taken for a whole one.
    fn skip_block(&mut self) {
        self.skip_line();
        while self.rest.starts_with([' ', '\t', '\r', '\n', '}', ']']) {
            self.skip_line();
        }
    }
}

/// The values of `text` and the lines that were skipped.
fn scan(text: &str) -> Result<(Vec<Value>, Vec<usize>), String> {
    let mut cursor = Cursor { rest: text, line: 1 };
    let (mut values, mut skipped) = (Vec::new(), Vec::new());
    let mut first_error = None;
    let mut damaged_until = 0;
    loop {
        cursor.skip_space();
        if cursor.rest.is_empty() {
            break;
        }
        if let Some(message) = super::formats::message_in_text(cursor.rest) {
            values.push(message);
            cursor.skip_line();
            continue;
        }
        let line = cursor.line;
        let mut stream = serde_json::Deserializer::from_str(cursor.rest).into_iter::<Value>();
        match cursor.rest.starts_with(['{', '[']).then(|| stream.next()).flatten() {
            Some(Ok(value)) => {
                cursor.advance(stream.byte_offset());
                if !cursor.rest.trim_start().starts_with([',', ']', '}']) {
                    values.push(value);
                    continue;
                }
                if values.is_empty() {
                    let stray = || format!("line {}: text follows the JSON value; export the file again", cursor.line);
                    return Err(first_error.unwrap_or_else(stray));
                }
            }
            Some(Err(error)) => {
                let error_line = line + error.line().saturating_sub(1);
                first_error.get_or_insert_with(|| explain(&error, error_line));
                if error.is_eof() && values.is_empty() {
                    break;
                }
                // A cut line can swallow the sound line after it, so that is read again, but only once.
                while line < damaged_until && cursor.line + 1 < error_line && !cursor.rest.is_empty() {
                    cursor.skip_line();
                }
                damaged_until = error_line;
            }
            None => {}
        }
        skipped.push(line);
        cursor.skip_block();
    }
    if !values.is_empty() {
        return Ok((values, skipped));
    }
    Err(first_error.unwrap_or_else(|| match skipped.first() {
        Some(line) => format!("line {line}, column 1: this is not JSON; export the call as JSON"),
        None => "the file is empty; export the call again".to_owned(),
    }))
}

fn explain(error: &serde_json::Error, line: usize) -> String {
    let message = error.to_string();
    let cause = if error.is_eof() { "the JSON is cut short" } else { message.split(" at line ").next().unwrap_or("") };
    format!("line {line}, column {}: {cause}; export the file again", error.column().max(1))
}

/// `numbers` are in order. Damaged JSON may have been part of the call; an application's own message was not.
fn describe_skipped(path: &Path, text: &str, numbers: &[usize]) -> Vec<LeftOut> {
    let lines = text.lines().zip(1..=numbers.last().copied().unwrap_or(0));
    let describe = |(line, number): (&str, usize)| {
        let is_json = line.trim_start().starts_with('{') || line.contains("\":");
        let cause = if is_json { "its JSON is damaged" } else { "it is not JSON" };
        LeftOut::new(path, Part::Line(number), cause, is_json)
    };
    lines.filter(|(_, number)| numbers.binary_search(number).is_ok()).map(describe).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cause(text: &str) -> String {
        Document::parse("call.json", text).unwrap_err().cause
    }

    #[test]
    fn a_cut_line_costs_only_itself() {
        for cut in ["{\"n\":\"tw", "{\"n\":", "{\"n\":[", "n\":2}"] {
            let document =
                Document::parse("log", format!("{{\"n\":1}}\r\n{cut}\r\n{{\"n\":3}}\r\n{{\"n\":4}}")).unwrap();
            assert_eq!(document.values, [json!({"n": 1}), json!({"n": 3}), json!({"n": 4})], "{cut}");
            assert!(matches!(document.left_out[..], [LeftOut { part: Part::Line(2), could_matter: true, .. }]));
        }
    }

    #[test]
    fn indented_values_are_found_among_application_lines() {
        let text = "[12:00] starting\n{\n  \"n\": [\n    {}\n  ]\n}\nready\n{\n  \"n\": 2\n}{\"n\":3}";
        assert_eq!(Document::parse("log", text).unwrap().values.len(), 3);
    }

    #[test]
    fn parts_of_a_damaged_document_are_never_salvaged() {
        assert!(cause("[\n  {\"id\": 1},\n  {\"id\": 2}").starts_with("line 3, column 11: the JSON is cut short"));
        assert!(cause("[\n{\"id\": 1}\n").contains("cut short"));
        assert!(cause("[\n{\"id\": oops},\n{\"id\": 2},\n{\"id\": 3}\n]").starts_with("line 2, column 8"));
        assert!(cause("{\n  \"a\": oops,\n  \"b\":\n    {\"id\": 2}\n}").starts_with("line 2, column 8"));
    }

    #[test]
    fn python_s_non_finite_numbers_are_null() {
        let document = Document::parse("log", r#"[NaN, -Infinity, "a \" NaN\\", Infinity]"#).unwrap();
        assert_eq!(document.values, [json!([null, null, "a \" NaN\\", null])]);
    }

    #[test]
    fn files_without_json_say_so() {
        assert!(cause(" \n").contains("empty"));
        assert!(cause("\nhello").starts_with("line 2, column 1: this is not JSON"));
        assert!(cause(&"[\n".repeat(50_000)).contains("recursion limit"));
    }

    #[test]
    fn byte_order_marks_and_utf16_are_read() {
        let text = "\u{feff}{\"word\":\"șase\"}";
        let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), &little, &big] {
            assert_eq!(Document::parse("log", bytes).unwrap().values, [json!({"word": "șase"})]);
        }
    }
}
