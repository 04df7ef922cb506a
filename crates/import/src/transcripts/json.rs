//! The JSON of Whisper, faster-whisper and OpenAI's transcription API.

use earwitness_model::source::Segment;
use serde_json::Value;

use super::span_from_seconds;

/// On one speaker's channel a segment often runs across the other's whole turn. Word times show where.
const LONGEST_PAUSE_MS: i64 = 700;

pub fn segments(values: &[Value]) -> Result<Vec<Segment>, String> {
    match values {
        [Value::Array(items)] => listed("", items),
        [root] if root.get("start").is_none() => match (root["segments"].as_array(), root["words"].as_array()) {
            (Some(items), _) => listed("segments", items),
            (None, Some(words)) => phrases(words).ok_or_else(|| unusable("words", "word")),
            (None, None) => Err("it has no timed `segments` or `words`; from OpenAI, ask for verbose_json".to_owned()),
        },
        lines => listed("", lines),
    }
}

pub fn audio_sha256(values: &[Value]) -> Vec<String> {
    let digests = values.first().and_then(|root| root["audio_sha256"].as_array());
    digests.into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Whether the values are meant as a transcript, sound or not.
pub fn is_transcript(values: &[Value]) -> bool {
    let marked = |root: &Value| ["segments", "words", "text"].iter().any(|key| root.get(key).is_some());
    values.first().is_some_and(|root| marked(root) || marked(&root[0]))
}

fn listed(path: &str, items: &[Value]) -> Result<Vec<Segment>, String> {
    let mut segments = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let whole = timed(item, "text").ok_or_else(|| unusable(&format!("{path}[{index}]"), "text"))?;
        // Someone who corrects a transcript edits its text and leaves its words, so the text is what counts.
        let by_word = item["words"]
            .as_array()
            .and_then(|words| phrases(words))
            .filter(|phrases| phrases.iter().flat_map(|phrase| letters(&phrase.text)).eq(letters(&whole.text)));
        segments.extend(by_word.unwrap_or_else(|| vec![whole]));
    }
    Ok(segments)
}

fn letters(text: &str) -> impl Iterator<Item = char> + '_ {
    text.chars().filter(|c| !c.is_whitespace())
}

/// Joins words up to each long pause. `None` when a word has no time.
fn phrases(words: &[Value]) -> Option<Vec<Segment>> {
    let mut words: Vec<_> = words.iter().map(|word| timed(word, "word")).collect::<Option<_>>()?;
    // Whisper's words carry their own spaces; the API's do not.
    let space = if words.iter().any(|word| word.text.starts_with(' ')) { "" } else { " " };
    words.dedup_by(|word, phrase| {
        let joins = word.span.start - phrase.span.end <= LONGEST_PAUSE_MS;
        if joins {
            phrase.span.end = phrase.span.end.max(word.span.end);
            phrase.text.extend([space, &word.text]);
            phrase.sureness_percent.append(&mut word.sureness_percent);
        }
        joins
    });
    Some(words)
}

fn timed(item: &Value, text_key: &str) -> Option<Segment> {
    let span = span_from_seconds(item["start"].as_f64()?, item["end"].as_f64()?)?;
    // Whisper gives a word its `probability`, and `transcribe` gives a segment one for each of its words.
    let probabilities =
        item["word_probabilities"].as_array().map_or(std::slice::from_ref(&item["probability"]), Vec::as_slice);
    let sureness_percent =
        probabilities.iter().filter_map(Value::as_f64).map(|it| (it * 100.0).round() as u8).collect();
    Some(Segment { sureness_percent, ..Segment::new(span, item[text_key].as_str()?) })
}

fn unusable(path: &str, text_key: &str) -> String {
    format!("{path}: give each entry `{text_key}`, and `start` and `end` in seconds from the recording's start")
}
