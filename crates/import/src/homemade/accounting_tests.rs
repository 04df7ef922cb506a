//! Whatever shape a transcript has, no sentence inside its talk is lost without a word.

use std::fmt::Write;
use std::path::Path;

use earwitness_model::call::Call;
use earwitness_model::left_out::Part;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::document::Document;
use crate::leftovers::texts_of;

/// No two share a word.
fn sentence(number: usize) -> String {
    format!("Alpha{number}x beta{number}x gamma{number}x delta{number}x epsilon{number}x.")
}

fn read(name: &str, content: &str) -> Call {
    let found = super::read(Path::new(name), content, Document::parse(name, content).ok().as_ref(), true).unwrap();
    assert_eq!(found.len(), 1, "{content}");
    found.into_iter().next().unwrap().call
}

fn is_read(call: &Call, number: usize) -> bool {
    texts_of(call).any(|text| text.contains(&sentence(number)))
}

fn is_missed(call: &Call, part: &Part) -> bool {
    call.left_out.iter().any(|it| it.part == *part && it.could_matter)
}

/// What may stand before a sentence between two turns, and whether it is then plainly no speech.
const OPENINGS: [(&str, bool); 10] = [
    ("", false),
    ("\n", false),
    ("Agent: ", false),
    ("Caller: ", false),
    ("Please note: ", false),
    ("Billing specialist: ", false),
    ("[00:30] ", false),
    ("- ", false),
    ("---\n", false),
    ("System: ", true),
];

fn entry(shape: usize, text: &str) -> Value {
    [
        json!({"role": "assistant", "content": text}),
        json!({"role": "user", "content": [{"type": "text", "text": text}]}),
        json!({"role": "model", "parts": [{"text": text}]}),
        json!({"role": "Marek", "content": text}),
        json!({"event": "tts_say", "text": text}),
        json!({"event": "caller_said", "data": {"text": text}}),
    ][shape]
        .clone()
}

proptest! {
    #[test]
    fn every_line_of_a_text_is_read_or_named(shapes in prop::collection::vec(0..OPENINGS.len(), 1..12), is_stamped: bool) {
        let (mut content, mut lines) = (String::new(), Vec::new());
        for (turn, label) in ["Agent", "Caller"].iter().cycle().take(2 * shapes.len() + 2).enumerate() {
            let stamp = if is_stamped { format!("[00:{:02}] ", 2 * turn) } else { String::new() };
            writeln!(content, "{stamp}{label}: This is turn number {turn}.").unwrap();
            if let Some(&shape) = shapes.get(turn) {
                writeln!(content, "{}{}", OPENINGS[shape].0, sentence(turn)).unwrap();
                lines.push(Part::Line(content.lines().count()));
            }
        }
        let call = read("7.txt", &content);
        for (number, line) in lines.iter().enumerate() {
            let is_named = OPENINGS[shapes[number]].1 && call.left_out.iter().any(|it| it.part == *line);
            prop_assert!(is_read(&call, number) || is_missed(&call, line) || is_named, "{line} of\n{content}");
        }
    }

    #[test]
    fn every_entry_of_a_list_is_read_or_named(shapes in prop::collection::vec(0..6_usize, 1..12), is_one_array: bool) {
        let opening = ["assistant", "user"].repeat(8).into_iter().map(|role| json!({"role": role, "content": "Good morning."}));
        let entries: Vec<Value> = opening.chain(shapes.iter().enumerate().map(|(at, &shape)| entry(shape, &sentence(at)))).collect();
        let lines: Vec<String> = entries.iter().map(Value::to_string).collect();
        let call = read("7.json", &if is_one_array { Value::from(entries).to_string() } else { lines.join("\n") });
        for number in 0..shapes.len() {
            prop_assert!(is_read(&call, number) || is_missed(&call, &Part::Entry(number + 17)), "{}", lines[number + 16]);
        }
    }
}
