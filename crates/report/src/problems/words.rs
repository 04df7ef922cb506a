//! A problem in words, for the command and the screen alike.

use earwitness_model::text::{clock, count, duration, length};

use super::contrast::{FEWEST_CALLS, Unit};
use super::waits::Waits;
use super::{Confirmation, Contrast, Example, ExampleKind, Problem, Problems};
use crate::stats::digest::WaitPart;

/// More groups than this are counted and not listed.
const LISTED_GROUPS: usize = 12;

impl Problems {
    pub fn headline(&self) -> String {
        match self.problems.len() {
            0 => format!("No problem was found in {}.", count(self.calls, "call")),
            found => format!(
                "{} in {}; {} with an error or a warning.",
                count(found, "problem"),
                count(self.calls, "call"),
                count(self.calls_with_problems, "call")
            ),
        }
    }

    /// A line for the checks that lacked their evidence in the same number of calls, the most first.
    pub fn not_checked_lines(&self) -> Vec<String> {
        let mut unchecked: Vec<_> = self.not_checked.iter().collect();
        unchecked.sort_by_key(|it| std::cmp::Reverse(it.calls));
        let line = |same: &[&super::Unchecked]| {
            let names: Vec<&str> = same.iter().map(|it| it.name.as_str()).collect();
            format!("in {} of {}: {}", same[0].calls, count(self.calls, "call"), names.join(", "))
        };
        unchecked.chunk_by(|one, next| one.calls == next.calls).map(line).collect()
    }
}

impl Problem {
    /// The strongest thing that its cases have in common and its title does not say, to follow that title.
    pub fn pattern(&self) -> String {
        let is_news = |it: &&Contrast| self.key.tool.is_none() || !it.feature.is_about_tools();
        self.in_common.iter().find(is_news).map(|it| format!(", more often {}", it.feature.words())).unwrap_or_default()
    }

    pub fn time_lost(&self) -> String {
        self.time_lost_ms.map_or("-".to_owned(), length)
    }

    /// Those judged by ear, of all that were found.
    pub fn heard_of_all(&self) -> String {
        format!("{}/{}", self.heard.judged(), self.cases + self.heard.rejected)
    }

    /// What is known of it, each line under a heading.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let mut details = vec![("Size", self.size())];
        details.extend(self.in_common.iter().map(|contrast| ("In common", contrast.sentence())));
        if self.in_common.is_empty() && self.calls.count >= FEWEST_CALLS && self.key.tool.is_none() {
            details.push(("In common", "Nothing stands out from chance.".to_owned()));
        }
        details.extend(self.waits.as_ref().map(|waits| ("Wait", waits.sentence())));
        details.extend((!self.by.is_empty()).then(|| ("By group", self.groups())));
        details.push(("By ear", self.heard.sentence()));
        details.push(("Fix", self.fix.clone()));
        details.extend(self.examples.iter().map(|example| (example.heading(), example.sentence())));
        details
    }

    fn size(&self) -> String {
        let lost = self.time_lost_ms.map(|ms| format!("; callers lost {}", length(ms))).unwrap_or_default();
        let (cases, checked) = (count(self.cases, "case"), count(self.calls.of, "call"));
        format!("{cases} in {} of the {checked} checked ({}){lost}.", self.calls.count, self.calls.percent())
    }

    fn groups(&self) -> String {
        let mut groups: Vec<_> = self.by.iter().collect();
        if groups.len() > LISTED_GROUPS {
            groups.sort_by_key(|(_, share)| std::cmp::Reverse(share.count));
        }
        let listed = groups.iter().take(LISTED_GROUPS).map(|(value, it)| format!("{value} {}/{}", it.count, it.of));
        let others = (groups.len() > LISTED_GROUPS).then(|| format!("{} more", groups.len() - LISTED_GROUPS));
        listed.chain(others).collect::<Vec<_>>().join(", ")
    }
}

impl Contrast {
    pub fn sentence(&self) -> String {
        let (own, others) = match self.unit {
            Unit::Turn => ("turns", "healthy turns"),
            Unit::Call => ("calls", "calls without it"),
        };
        let (cases, healthy, feature) = (self.cases, self.healthy, self.feature.words());
        let (first_letter, rest) = feature.split_at(feature.ceil_char_boundary(1));
        let of_cases = format!("{} of its {} {own} ({})", cases.count, cases.of, cases.percent());
        let of_healthy = format!("{} of {} {others} ({})", healthy.count, healthy.of, healthy.percent());
        format!("{}{rest}: {of_cases}, against {of_healthy}.", first_letter.to_uppercase())
    }
}

impl Waits {
    /// `Median 5.9 s (2.6 s in 52 healthy turns): model 3.3 s (665 ms), tts 190 ms (177 ms).`
    fn sentence(&self) -> String {
        let healthy = self.healthy.as_ref();
        let usual = healthy.map(|it| format!(" ({} in {})", duration(it.wait_ms), count(it.turns, "healthy turn")));
        let whole = format!("Median {}{}", duration(self.cases.wait_ms), usual.unwrap_or_default());
        let mut parts: Vec<_> = self.cases.parts_ms.iter().filter(|(_, ms)| **ms > 0).collect();
        parts.sort_by_key(|(_, ms)| std::cmp::Reverse(**ms));
        let beside_usual = |(part, &ms): (&WaitPart, &i64)| {
            let usual = healthy.and_then(|it| it.parts_ms.get(part)).map(|&ms| format!(" ({})", duration(ms)));
            format!("{} {}{}", part.words(), duration(ms), usual.unwrap_or_default())
        };
        let parts: Vec<String> = parts.into_iter().map(beside_usual).collect();
        if parts.is_empty() { format!("{whole}.") } else { format!("{whole}: {}.", parts.join(", ")) }
    }
}

impl Confirmation {
    /// `9 of 10 confirmed (60 to 98%)`.
    pub fn rate(self) -> Option<String> {
        let ([low, high], share) = (self.interval_95?.map(|edge| edge * 100.0), self.share());
        Some(format!("{} of {} confirmed ({low:.0} to {high:.0}%)", share.count, share.of))
    }

    /// Whether the interval has settled that most cases are real, or that most are not.
    pub fn conclusion(self) -> Option<&'static str> {
        match self.interval_95? {
            [low, _] if low > 0.5 => Some("most are real"),
            [_, high] if high < 0.5 => Some("most are false alarms"),
            _ => None,
        }
    }

    fn sentence(self) -> String {
        let unsure = if self.unsure > 0 { format!(", {} unsure", self.unsure) } else { String::new() };
        match self.rate() {
            Some(rate) => format!("{rate}{unsure}: {}.", self.conclusion().unwrap_or("too few to tell")),
            None => format!("No case has been confirmed or rejected{unsure}."),
        }
    }
}

impl Example {
    fn heading(&self) -> &'static str {
        match self.pick {
            ExampleKind::Typical => "Typical",
            ExampleKind::Worst => "Worst",
            ExampleKind::Random => "Another",
        }
    }

    pub fn sentence(&self) -> String {
        format!("{} at {}: {}", self.name, clock(self.start_ms), self.message)
    }
}
