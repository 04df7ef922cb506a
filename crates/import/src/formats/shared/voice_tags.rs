//! Markup that steers a synthetic voice and is not spoken.

use std::sync::LazyLock;

use earwitness_model::pattern::built_in;
use regex::Regex;

/// SSML's tags and those that platforms add. Any other markup stays, because the caller may have heard it read out.
static VOICE_TAG: LazyLock<Regex> = LazyLock::new(|| {
    let names = "break|emotion|emphasis|expr|flush|lang|phoneme|prosody|say-as|speak|speed|spell|sub|voice|volume";
    built_in(Regex::new(&format!(r"</?(?:{names})(?: [^<>]*)?/?>")))
});

/// `text` without those tags, and with single spaces between its words.
pub fn without_voice_tags(text: &str) -> String {
    let bare = if text.contains('<') { VOICE_TAG.replace_all(text, " ") } else { text.into() };
    bare.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn voice_tags_go_and_other_markup_stays() {
        let tagged = r#"<expr type="warm"/>Your code is<break time="1s"/><spell>AB1</spell> <flush />"#;
        assert_eq!(without_voice_tags(tagged), "Your code is AB1");
        for text in ["<tool_call>book</tool_call>", "<function=book>", "3 < 4 and 5 > 4", "<subject>"] {
            assert_eq!(without_voice_tags(text), text);
        }
    }
}
