//! The agent's own transcript. A line is stamped when it arrived, which is at or after its end.

use earwitness_model::call::{CallMs, Speaker, Timing};
use serde_json::Value;

use crate::formats::shared::{CallBuilder, Json};

/// No field gives the recording's start, and a stamp may trail the audio.
const SLACK_MS: i64 = 2000;
/// The longest wait for the next fragment of a sentence.
const REJOIN_MS: i64 = 15_000;

struct Line {
    speaker: Speaker,
    text: String,
    arrived: CallMs,
    is_timed: bool,
}

pub fn read(builder: &mut CallBuilder, items: &[Value]) {
    let mut lines: Vec<Line> = Vec::new();
    for item in items {
        let at = builder.time(item.at("received_at_unix"));
        builder.advance_to(at);
        builder.keep_raw("transcript", item);
        let text = item.text("text").unwrap_or("");
        let Some(speaker) = builder.speaker_of(item, text) else { continue };
        // The other side's "mm-hm" may arrive between two fragments.
        let open = lines.iter_mut().rev().take(3).find(|line| line.speaker == speaker);
        match open.filter(|line| builder.now - line.arrived <= REJOIN_MS && continues(&line.text, text)) {
            Some(line) => {
                line.text.push_str(text);
                line.arrived = line.arrived.max(builder.now);
            }
            None => lines.push(Line { speaker, text: text.to_owned(), arrived: builder.now, is_timed: at.is_some() }),
        }
    }
    for Line { speaker, text, arrived, is_timed } in lines {
        // A caller's line can arrive as late as the end of the reply to it.
        let timing =
            if speaker == Speaker::Agent && is_timed { Timing::Ends(arrived) } else { Timing::Ordered(arrived) };
        builder.add_line(speaker, &text, timing, SLACK_MS, false);
    }
}

/// Fragments of one stream keep their leading space or punctuation; whole turns come trimmed.
fn continues(line: &str, fragment: &str) -> bool {
    let is_open = !line.trim_end().ends_with(['.', '?', '!']);
    let is_streamed = line.starts_with(' ') || fragment.starts_with(' ');
    let goes_on = fragment.trim_start().starts_with(|c: char| c.is_lowercase() || c.is_numeric());
    fragment.starts_with(['.', ',', '?', '!', ';', ':', '-', '\'', '’']) || (is_open && is_streamed && goes_on)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_rest_of_a_sentence_continues_it() {
        assert!(
            continues(" I need it by", " tomorrow")
                && continues(" Thanks", ". Bye")
                && continues(" It is a n", "ew one")
        );
        assert!(
            !continues(" The date is", " Yes, please")
                && !continues(" Fine.", " and you")
                && !continues("You're", "okay")
        );
    }
}
