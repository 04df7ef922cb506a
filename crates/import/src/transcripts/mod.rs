//! Side transcripts: timed text that a recogniser made from a call's audio, in files beside it.

mod names;

use std::path::Path;

use earwitness_model::error::{FileError, Result};
use earwitness_model::files::read_text;
use earwitness_model::source::Segment;
pub use names::{beside, beside_files, is_side_name, is_subtitles, name};

use super::document::Document;
use super::formats::Json;
use super::homemade;

#[derive(Debug)]
pub struct Transcript {
    /// In time order, and none without text.
    pub segments: Vec<Segment>,
    /// Of the files that it was made from. Only `transcribe` writes these.
    pub audio_sha256: Vec<String>,
}

/// Whisper, faster-whisper or OpenAI JSON, SRT or WebVTT, told apart by content.
pub fn read(path: &Path) -> Result<Transcript> {
    parse(path, &read_text(path)?)
}

fn parse(path: &Path, text: &str) -> Result<Transcript> {
    let is_json = text.trim_start().starts_with(['{', '[']) && (homemade::is_json(text) || text.trim() == "[]");
    let document = is_json.then(|| Document::parse(path, text)).transpose()?;
    if let Some(damaged) = document.iter().flat_map(|document| &document.left_out).next() {
        return Err(FileError::new(path, format!("{}: {}; write the transcript again", damaged.part, damaged.cause)));
    }
    let mut segments = homemade::segments(text, document.as_ref()).map_err(|cause| FileError::new(path, cause))?;
    let root = document.as_ref().and_then(|document| document.values.first());
    if segments.is_empty() && !is_of_silence(text, root) {
        let cause = "it holds no timed text; save it as SRT, WebVTT or Whisper's JSON, which OpenAI calls verbose_json";
        return Err(FileError::new(path, cause));
    }
    segments.sort_by_key(|segment| segment.span);
    let digests = root.into_iter().flat_map(|root| root.list("audio_sha256"));
    Ok(Transcript { segments, audio_sha256: digests.filter_map(|digest| digest.as_str()).map(str::to_owned).collect() })
}

/// For silence, recognisers write an empty file, a bare header, or a list with no words in it.
fn is_of_silence(text: &str, root: Option<&serde_json::Value>) -> bool {
    let Some(root) = root else { return text.trim().is_empty() || text.trim_start().starts_with("WEBVTT") };
    let list = root.as_array().or_else(|| root.either(&["segments", "words", "chunks"]).as_array());
    list.is_some_and(|items| {
        items.iter().all(|item| item.either(&["text", "word"]).as_str().is_some_and(|it| it.trim().is_empty()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<String> {
        let segments = parse(Path::new("side"), text).unwrap().segments;
        segments.iter().map(|it| format!("{}-{} {}", it.span.start.0, it.span.end.0, it.text)).collect()
    }

    fn cause(text: &str) -> String {
        parse(Path::new("side"), text).unwrap_err().cause
    }

    #[test]
    fn segments_are_read_from_an_object_an_array_or_lines() {
        let (late, early) =
            (r#"{"start":3,"end":4.5,"text":" Bye.","words":null}"#, r#"{"start":0.5,"end":1,"text":"Hi"}"#);
        let blank = r#"{"start":5,"end":6,"text":" "}"#;
        for text in [
            format!(r#"{{"text":"","segments":[{late},{early},{blank}]}}"#),
            format!("[{late},{early}]"),
            format!("{late}\n{early}\n"),
        ] {
            assert_eq!(lines(&text), ["500-1000 Hi", "3000-4500 Bye."], "{text}");
        }
    }

    #[test]
    fn word_times_split_a_segment_that_spans_a_silence() {
        let text = r#"[{"start":0,"end":12,"text":" It's 4.50. Thanks.","words":[
            {"word":" It's","start":2,"end":2.3},{"word":" 4","start":2.3,"end":2.6},{"word":".50.","start":2.6,"end":3},
            {"word":" Thanks.","start":11,"end":11.5}]}]"#;
        assert_eq!(lines(text), ["2000-3000 It's 4.50.", "11000-11500 Thanks."]);
    }

    #[test]
    fn top_level_words_stand_in_for_segments() {
        let text = r#"{"text":"Yes please. Bye.","words":[{"word":"Yes","start":1,"end":1.2},
            {"word":"please","start":1.2,"end":1.7},{"word":"Bye","start":6,"end":6.4}]}"#;
        assert_eq!(lines(text), ["1000-1700 Yes please", "6000-6400 Bye"]);
    }

    #[test]
    fn an_untimed_word_leaves_its_segment_whole() {
        let text =
            r#"[{"start":1,"end":3,"text":"Room 12","words":[{"word":"Room","start":1,"end":2},{"word":"12"}]}]"#;
        assert_eq!(lines(text), ["1000-3000 Room 12"]);
    }

    #[test]
    fn srt_joins_lines_and_needs_no_blank_line_between_cues() {
        let text = "1\r\n00:00:01,250 --> 00:00:02,000\r\n<i>Order</i>\r\n12\r\n\r\n2\r\n01:00:00,000 --> 01:00:01,500\r\n\
                    3 < 4 > 2\r\n3\r\n01:00:02,000 --> 01:00:03,000\r\nBye";
        assert_eq!(lines(text), ["1250-2000 Order 12", "3600000-3601500 3 < 4 > 2", "3602000-3603000 Bye"]);
    }

    #[test]
    fn webvtt_drops_everything_that_was_not_spoken() {
        let text = "WEBVTT - call\nKind: captions\n\nNOTE checked\ntwice\n\nSTYLE\n::cue { color: red }\n\n\
                    first\n00:01.000 --> 00:02.5 align:start\n<v Agent>Salt &amp; <00:01.500>pepper</v>\n";
        assert_eq!(lines(text), ["1000-2500 Salt & pepper"]);
    }

    #[test]
    fn a_silent_channel_is_an_empty_transcript() {
        for text in ["", "WEBVTT\n\n", "[]", r#"{"text":"","segments":[]}"#] {
            assert!(lines(text).is_empty(), "{text}");
        }
    }

    #[test]
    fn faults_are_named_with_their_place() {
        assert!(cause("1\n00:00:01,000 --> soon\nHi").starts_with("line 2:"));
        assert!(cause("1\n99:00:01,000 --> 99:00:02,000\nHi").starts_with("line 2:"));
        assert!(cause("Hello there.\n").contains("SRT"));
        assert!(cause(r#"[{"start":1e300,"end":2,"text":"Hi"}]"#).starts_with("entry 1:"));
        assert!(cause(r#"{"text":"Hi"}"#).contains("verbose_json"));
        assert!(cause(r#"{"segments":[{"start":1"#).contains("cut short"));
    }
}
