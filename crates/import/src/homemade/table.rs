//! Transcripts as tables: CSV with any common delimiter, or a Markdown table.

use serde_json::{Map, Value};

use super::record::{TEXT_KEYS, plain_key};
use super::{Written, json};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Titles and notes may stand above the header.
const ROWS_ABOVE_HEADER: usize = 30;

pub fn read(text: &str) -> Vec<Written> {
    let lines = text
        .split_inclusive('\n')
        .scan(0, |offset, line| Some((std::mem::replace(offset, *offset + line.len()), line)));
    for (offset, line) in lines.take(ROWS_ABOVE_HEADER) {
        if let Some(delimiter) = DELIMITERS.into_iter().find(|&delimiter| is_header(line, delimiter)) {
            return json::of_records(&records(&text[offset..], delimiter));
        }
    }
    Vec::new()
}

fn is_header(line: &str, delimiter: u8) -> bool {
    let names: Vec<String> = line.split(char::from(delimiter)).map(plain_key).filter(|name| !name.is_empty()).collect();
    let is_name = |name: &String| name.len() <= 24;
    names.len() > 1 && names.iter().all(is_name) && names.iter().any(|name| TEXT_KEYS.contains(&name.as_str()))
}

/// Each row as an object, under the names in the first.
fn records(text: &str, delimiter: u8) -> Vec<Value> {
    let is_markdown = delimiter == b'|';
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).quoting(!is_markdown).trim(csv::Trim::All);
    let mut rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    let header = rows.next().unwrap_or_default();
    let is_data = |row: &csv::StringRecord| *row != header && row.as_slice().contains(char::is_alphanumeric);
    let record = |row: csv::StringRecord| {
        let mut cells: Vec<String> = row.iter().map(|cell| cell.replace("**", "")).collect();
        // Unquoted words that hold the delimiter spill past the last column.
        if cells.len() > header.len() && !is_markdown {
            let spilled = cells.split_off(header.len() - 1).join(&format!("{} ", char::from(delimiter)));
            cells.push(spilled.trim_end_matches([' ', char::from(delimiter)]).to_owned());
        }
        let fields = header.iter().zip(cells).map(|(name, cell)| (name.to_owned(), Value::from(cell)));
        Value::Object(fields.collect::<Map<_, _>>())
    };
    rows.filter(is_data).map(record).collect()
}
