//! SRT and WebVTT whose cues name their speakers, as `<v Agent>words` or as a line of a text file does.

use super::line::TextLine;
use super::parties::Parties;
use super::stamp::Stamp;
use super::{Written, WrittenTurn};
use crate::transcripts::cues;

/// `None` unless two parties are named. Other captions are a recogniser's words, which `transcripts/` reads.
pub fn read(content: &str) -> Option<Written> {
    let cues = cues::read(content).ok()?;
    let lines: Vec<_> = cues.iter().flat_map(|cue| cue.lines.iter().map(|line| (cue.span, labelled(line)))).collect();
    let parties = Parties::among(lines.iter().filter_map(|(_, line)| line.label.as_deref()))?;
    let mut turns: Vec<WrittenTurn> = Vec::new();
    for (span, line) in lines {
        let [start, end] = [span.start, span.end].map(|at| Some(Stamp::Clock(at.0 as f64)));
        let label = line.label.filter(|label| parties.speaker(label).is_some());
        // Captions name a speaker only when it changes.
        match turns.last_mut() {
            _ if label.is_some() => turns.push(WrittenTurn { label, text: line.words, start, end }),
            Some(last) if last.start == start => last.text.extend([" ", &line.after_stamp]),
            last => {
                let label = last.and_then(|last| last.label.clone());
                turns.push(WrittenTurn { label, text: line.after_stamp, start, end });
            }
        }
    }
    parties.labels.iter().all(Option::is_some).then(|| Written { turns, ..Written::default() })
}

/// Its `after_stamp` is all that the line says, since a time inside a cue is spoken words.
fn labelled(line: &str) -> TextLine {
    let spoken = cues::spoken(line);
    match voice(line) {
        Some(name) => {
            TextLine { label: Some(name.into()), words: spoken.clone(), after_stamp: spoken, ..TextLine::default() }
        }
        None => TextLine { after_stamp: spoken.clone(), ..TextLine::parse(&spoken) },
    }
}

/// The name in `<v Agent>` or `<v.loud Agent>`.
fn voice(line: &str) -> Option<&str> {
    let (tag, _) = line.split_once("<v")?.1.split_once('>')?;
    Some(tag.split_once(char::is_whitespace)?.1.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn turns(content: &str) -> Option<Vec<String>> {
        let shown = |turn: &WrittenTurn| format!("{}/{}", turn.label.as_deref().unwrap(), turn.text);
        Some(read(content)?.turns.iter().map(shown).collect())
    }

    #[test]
    fn a_speaker_is_named_by_a_tag_or_a_label_and_goes_on_until_the_next() {
        for [agent, caller] in
            [["<v Agent>", "<v.loud Caller>"], ["Agent: ", "- Caller: "], ["[Agent] ", "<i>Caller:</i> "]]
        {
            let content = format!(
                "1\n00:00:01,000 --> 00:00:02,000\n{agent}We open\nat 10:30.\n\n\
                 2\n00:00:02,500 --> 00:00:04,000\nOne thing: bring it.\n{caller}I will.\n"
            );
            assert_eq!(
                turns(&content).unwrap(),
                ["Agent/We open at 10:30.", "Agent/One thing: bring it.", "Caller/I will."]
            );
        }
    }

    #[test]
    fn captions_of_one_speaker_or_of_none_are_no_dialogue() {
        for name in ["", "<v Agent>"] {
            let content =
                format!("WEBVTT\n\n00:01.000 --> 00:02.000\n{name}Hello.\n\n00:03.000 --> 00:04.000\n{name}Bye.");
            assert_eq!(turns(&content), None);
        }
    }
}
