//! Transcripts as tables: CSV with any common delimiter, or a Markdown table.

use earwitness_model::left_out::Part;
use serde_json::{Map, Value};

use super::record::{TEXT_KEYS, plain_key};
use super::{Written, json, phrases};
use crate::labels::Role;
use crate::leftovers::{Content, Leftover};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Titles and notes may stand above the header.
const ROWS_ABOVE_HEADER: usize = 30;

pub fn read(text: &str) -> Vec<Written> {
    let lines = text
        .split_inclusive('\n')
        .scan(0, |offset, line| Some((std::mem::replace(offset, *offset + line.len()), line)));
    for (lines_above, (offset, line)) in lines.take(ROWS_ABOVE_HEADER).enumerate() {
        if let Some(delimiter) = DELIMITERS.into_iter().find(|&delimiter| is_header(line, delimiter)) {
            let records = records(&text[offset..], delimiter);
            let mut calls =
                json::of_records(records.iter().map(|(record, line)| (record, Part::Line(lines_above + line))));
            let titles = text.lines().zip(1..=lines_above).filter(|(title, _)| title.contains(char::is_alphanumeric));
            let titles = titles.map(|(_, number)| Leftover { part: Part::Line(number), content: Content::Nothing });
            for written in &mut calls {
                phrases::join_if_single_words(&mut written.turns);
            }
            if let Some(first) = calls.first_mut() {
                first.leftovers.extend(titles);
            }
            return calls;
        }
    }
    Vec::new()
}

fn is_header(line: &str, delimiter: u8) -> bool {
    let names: Vec<String> = line.split(char::from(delimiter)).map(plain_key).filter(|name| !name.is_empty()).collect();
    let is_name = |name: &String| name.len() <= 24;
    names.len() > 1
        && names.iter().all(is_name)
        && names.iter().any(|name| name != "value" && TEXT_KEYS.contains(&name.as_str()))
}

/// Each row with the number of its first line. A quotation mark that is never closed would swallow the rows after it,
/// so those are read one by one.
fn rows(text: &str, delimiter: u8) -> Vec<(csv::StringRecord, usize)> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).quoting(delimiter != b'|').trim(csv::Trim::All);
    let parse = |text: &str| builder.from_reader(text.as_bytes()).into_records().flatten().collect::<Vec<_>>();
    let first_line = |row: &csv::StringRecord| row.position().map_or(1, |position| position.line() as usize);
    let (whole, lines): (_, Vec<&str>) = (parse(text), text.lines().collect());
    let columns = whole.first().map_or(0, csv::StringRecord::len);
    let is_row = |line: &str| {
        let cells: Vec<&str> = line.split(char::from(delimiter)).collect();
        cells.len() >= columns && cells.iter().any(|cell| !cell.trim().contains(' ') && Role::of(cell) != Role::Unknown)
    };
    let mut rows = Vec::new();
    for (at, row) in whole.iter().enumerate() {
        if row.iter().any(|cell| cell.lines().skip(1).any(is_row)) {
            let numbers = first_line(row)..whole.get(at + 1).map_or(lines.len() + 1, first_line);
            rows.extend(numbers.filter_map(|number| Some((parse(lines.get(number - 1)?).pop()?, number))));
        } else {
            rows.push((row.clone(), first_line(row)));
        }
    }
    rows
}

/// Each row as an object, under the names in the first, and with the number of its line.
fn records(text: &str, delimiter: u8) -> Vec<(Value, usize)> {
    let is_markdown = delimiter == b'|';
    let mut rows = rows(text, delimiter).into_iter();
    let (header, _) = rows.next().unwrap_or_default();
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
    rows.filter(|(row, _)| is_data(row)).map(|(row, line)| (record(row), line)).collect()
}
