//! Takes one line of text apart into its stamp, its label and its words.

use std::sync::LazyLock;

use earwitness_model::pattern::built_in;
use regex::{Captures, Regex};

use super::stamp::{self, Stamp};
use crate::labels::Role;

const MAX_LABEL_WORDS: usize = 5;
const LOOSE_LABEL_WORDS: usize = 2;

struct Patterns {
    /// Emphasis, a terminal's colour codes, and characters that show nothing.
    markup: Regex,
    /// What Markdown or a logger puts before a line.
    bullet: Regex,
    /// A logger's level with its module, or the number of the turn.
    counter: Regex,
    stamp_in_brackets: Regex,
    bare_stamp: Regex,
    /// The ways to write a label, each with the group `label` and perhaps a stamp.
    labels: Vec<Regex>,
    /// A label that is set off by a dash or a gap, or stands alone. Prose looks the same, so it must name a role.
    loose_label: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let (any_stamp, clear_stamp) = (stamp::pattern(true), stamp::pattern(false));
    let label = r"(?<label>\p{L}[^:\[\]|,?!(]{0,48}?(?:\([^)]{0,40}\))?)";
    let then_words = r"\s*(?:[-–—|:>]+\s*)?";
    let labels = [
        format!(
            r"^[\[<]{label}\s*[-|@,]?\s*(?:{clear_stamp})?[\]>](?:\s*[\[(]{clear_stamp_again}[\])])?{then_words}",
            clear_stamp_again = clear_stamp.replace("<start>", "<start2>").replace("<end>", "<end2>")
        ),
        format!(r"^{label}\s*[\[(]{clear_stamp}[\])]\s*(?::\s*|[-–—]\s+|$)"),
        format!(r"^{label}\s+[-–—@·]?\s*{clear_stamp}\s*(?::\s+|:?$)"),
        format!(r"^{label}\s*(?:\[[^\]]{{0,30}}\])?\s*[:：]\s*(?:[\[(]{clear_stamp}[\])]\s*)?"),
    ];
    Patterns {
        markup: built_in(Regex::new(r"\*\*|`|\x1b\[[0-9;]*m|[\x00\u{feff}]|[*_](?<open>\()|(?<close>\))[*_]+")),
        bullet: built_in(Regex::new(r"^(?:[^\p{L}\p{N}\[(<+]|[+<]+\s|\d{1,3}[.)]\s)+")),
        counter: built_in(Regex::new(
            r"^[\[(]?(?:(?:INFO|DEBUG|WARNING|ERROR)(?:[\s|:\]-]+\w+(?:\.\w+)+(?::\w+)*)?|(?i:turn)[ #]*\d+|#\d+|T\d+\b|\d{1,3} ?\|)[\])]?\s*(?:[-–—|:,.]\s*)?",
        )),
        stamp_in_brackets: built_in(Regex::new(&format!(
            r"^[\[(<]\s*{any_stamp}\s*(?:[|/,(][^\])]{{0,24}}\)?)?[\])>]{then_words}"
        ))),
        bare_stamp: built_in(Regex::new(&format!(r"^{clear_stamp}(?:\s{then_words}|$)"))),
        labels: labels.iter().map(|pattern| built_in(Regex::new(pattern))).collect(),
        loose_label: built_in(Regex::new(&format!(r"^{label}(?:\s+[-–—|→]\s+|\s*>+\s+|\s{{2,}}|\t|$)"))),
    }
});

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextLine {
    pub start: Option<Stamp>,
    pub end: Option<Stamp>,
    /// What stands where a speaker would. It may as well be `Date` or `Severity`.
    pub label: Option<String>,
    /// What follows the stamp and the label.
    pub words: String,
    /// What follows the stamp, for when the label proves to be part of the words.
    pub after_stamp: String,
    /// A heading or a rule.
    pub is_divider: bool,
    /// It begins with a bracket, as `(pause)` does.
    pub is_aside: bool,
    /// It is a block quotation in Markdown.
    pub is_quotation: bool,
}

impl TextLine {
    pub fn parse(text: &str) -> Self {
        let patterns = &*PATTERNS;
        let text = patterns.markup.replace_all(text, "${open}${close}");
        let text = text.trim();
        let is_rule = !text.is_empty() && !text.contains(char::is_alphanumeric);
        let is_heading = ["#", "--", "=="].iter().any(|mark| text.starts_with(mark));
        let mut line =
            Self { is_divider: is_rule || is_heading, is_quotation: text.starts_with('>'), ..Self::default() };
        let rest = line.take_stamps(text, patterns);
        line.after_stamp = rest.to_owned();
        line.is_aside = rest.starts_with(['(', '[']);
        line.words = line.take_label(rest, patterns).to_owned();
        line
    }

    pub fn is_blank(&self) -> bool {
        self.after_stamp.is_empty() && self.start.is_none() && !self.is_divider
    }

    /// Returns what follows them. A line may have both a turn's number and a time, in either order.
    fn take_stamps<'a>(&mut self, mut text: &'a str, patterns: &Patterns) -> &'a str {
        for _ in 0..3 {
            text = skip(&patterns.counter, skip(&patterns.bullet, text));
            let found = patterns.stamp_in_brackets.captures(text).or_else(|| patterns.bare_stamp.captures(text));
            let Some(found) = found else { break };
            if matches!(self.start, None | Some(Stamp::Count(_))) {
                self.take_times(&found);
            }
            text = &text[found[0].len()..];
        }
        text
    }

    fn take_times(&mut self, found: &Captures) {
        let stamp = |names: [&str; 2]| Stamp::parse(names.iter().find_map(|name| found.name(name))?.as_str());
        if let Some(start) = stamp(["start", "start2"]) {
            (self.start, self.end) = (Some(start), stamp(["end", "end2"]));
        }
    }

    /// Returns what follows it.
    fn take_label<'a>(&mut self, text: &'a str, patterns: &Patterns) -> &'a str {
        let Some(found) = find_label(text, patterns) else { return text };
        self.label = Some(found["label"].trim_matches(|c: char| c.is_whitespace() || c == '*' || c == '_').to_owned());
        if self.start.is_none() {
            self.take_times(&found);
        }
        text[found[0].len()..].trim_start_matches(['*', '_', ' '])
    }
}

fn find_label<'a>(text: &'a str, patterns: &Patterns) -> Option<Captures<'a>> {
    let length = |found: &Captures| found["label"].split('(').next().unwrap_or_default().split_whitespace().count();
    let is_inside_a_time = |found: &Captures| {
        let (before, after) = text.split_at(found[0].len());
        before.strip_suffix(':').is_some_and(|it| it.ends_with(char::is_numeric)) && after.starts_with(char::is_numeric)
    };
    let names_only_a_role = |found: &Captures| {
        length(found) <= LOOSE_LABEL_WORDS
            && !found["label"].ends_with('.')
            && Role::of(&found["label"]) != Role::Unknown
    };
    let clear = patterns.labels.iter().find_map(|pattern| pattern.captures(text));
    let clear = clear.filter(|found| length(found) <= MAX_LABEL_WORDS && !is_inside_a_time(found));
    // `Agent - Bike shop: hello` is one label, and `Agent - here is the thing: it squeals` a label and words.
    match (clear, patterns.loose_label.captures(text).filter(names_only_a_role)) {
        (Some(clear), Some(loose)) if length(&clear) > length(&loose) + 3 => Some(loose),
        (clear, loose) => clear.or(loose),
    }
}

fn skip<'a>(pattern: &Regex, text: &'a str) -> &'a str {
    pattern.find(text).map_or(text, |found| &text[found.end()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_and_a_label_are_found_in_any_order_and_dress() {
        for text in [
            "[00:12] Agent: We open at 10:30.",
            "00:12 - Agent - We open at 10:30.",
            "- **[00:12] Agent:** We open at 10:30.",
            "`0:12` **Agent**: We open at 10:30.",
            "(+12s) [Agent] We open at 10:30.",
            "[Turn 3] [ 12.0s] 🤖 Agent: We open at 10:30.",
            "[00:12 --> 00:14]  Agent   We open at 10:30.",
            "**Agent** _(00:12)_: We open at 10:30.",
            "\u{1b}[32m03 | 00:12 | Agent → We open at 10:30.\u{1b}[0m",
            "Agent (00:12): We open at 10:30.",
            "[Agent @ 00:12] We open at 10:30.",
            "[Agent] (00:12): We open at 10:30.",
            "Agent: [00:12] We open at 10:30.",
            "| 00:12 | Agent | We open at 10:30.",
        ] {
            let line = TextLine::parse(text);
            let parts = (line.start, line.label.as_deref(), line.words.as_str());
            assert_eq!(parts, (Some(Stamp::Clock(12_000.0)), Some("Agent"), "We open at 10:30."), "{text}");
        }
    }

    #[test]
    fn a_label_may_stand_alone() {
        for text in ["[CUSTOMER (bot)]:", "### CUSTOMER (bot)", "CUSTOMER (bot)  0:12"] {
            let line = TextLine::parse(text);
            assert_eq!((line.label.as_deref(), line.words.as_str()), (Some("CUSTOMER (bot)"), ""), "{text}");
        }
    }

    #[test]
    fn a_colon_in_brackets_or_in_the_words_does_not_end_the_label() {
        for (text, label) in [
            ("Caller (Odile, sure: 0.9): Here is the thing: no.", "Caller (Odile, sure: 0.9)"),
            ("Caller   Here is the thing: no.", "Caller"),
        ] {
            let line = TextLine::parse(text);
            assert_eq!((line.label.as_deref(), line.words.as_str()), (Some(label), "Here is the thing: no."));
        }
    }

    #[test]
    fn prose_has_no_label() {
        for text in ["Well, here is the thing: it squeals.", "12 spokes are bent.", "A customer."] {
            let line = TextLine::parse(text);
            assert_eq!((line.start, line.label, line.words.as_str()), (None, None, text));
        }
    }
}
