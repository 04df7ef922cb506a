//! A problem in words, for the command and the screen alike.

use earwitness_model::text::{capitalised, clock, count, length};

use super::contrast::Unit;
use super::{Confirmation, Contrast, Example, ExampleKind, Problem};

/// More groups than this are counted and not listed.
const LISTED_GROUPS: usize = 12;

impl Problem {
    /// The strongest thing that its cases have in common and its title does not say, to follow that title.
    pub fn pattern(&self) -> String {
        let is_news = |it: &&Contrast| self.key.tool.is_none() || !it.feature.is_about_tools();
        self.in_common.iter().find(is_news).map(|it| format!(", more often {}", it.feature.words())).unwrap_or_default()
    }

    /// Those judged by ear, of all that were found; `None` while nobody has listened.
    pub fn heard_of_all(&self) -> Option<String> {
        (self.heard.judged() > 0).then(|| format!("{}/{}", self.heard.judged(), self.cases + self.heard.rejected))
    }

    /// What is known of it, each line under a heading. Its waits and its examples are apart.
    pub fn details(&self) -> Vec<(&'static str, String)> {
        let mut details = Vec::from_iter(self.size().map(|size| ("Size", size)));
        details.extend(self.in_common.iter().map(|contrast| ("In common", contrast.sentence())));
        details.extend((self.by.len() > 1).then(|| ("By group", self.groups())));
        details.extend(self.heard.sentence().map(|heard| ("By ear", heard)));
        details.push(("Fix", self.fix.clone()));
        details
    }

    /// Each in a sentence under a heading.
    pub fn typical_and_worst(&self) -> impl Iterator<Item = (&'static str, String)> {
        let picked = self.examples.iter().filter(|example| example.pick != ExampleKind::Random);
        picked.map(|example| (example.heading(), example.sentence()))
    }

    /// `None` when the count of its calls says it all.
    fn size(&self) -> Option<String> {
        let lost = self.time_lost_ms.map(|ms| format!(" Callers lost {} in all.", length(ms)));
        let (cases, calls) = (count(self.cases, "case"), count(self.calls.count, "call"));
        (lost.is_some() || self.cases > self.calls.count)
            .then(|| format!("{cases} in {calls}.{}", lost.unwrap_or_default()))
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
        let of_cases = format!("{} of its {} {own} ({})", cases.count, cases.of, cases.percent());
        let of_healthy = format!("{} of {} {others} ({})", healthy.count, healthy.of, healthy.percent());
        format!("{}: {of_cases}, against {of_healthy}.", capitalised(&feature))
    }
}

impl Confirmation {
    /// `9 of 10 confirmed: most are real`. It draws that conclusion only once chance cannot explain the count.
    pub fn rate(self) -> Option<String> {
        let conclusion = match self.interval_95? {
            [low, _] if low > 0.5 => ": most are real",
            [_, high] if high < 0.5 => ": most are false alarms",
            _ => "",
        };
        Some(format!("{} of {} confirmed{conclusion}", self.confirmed, self.share().of))
    }

    fn sentence(self) -> Option<String> {
        let unsure = (self.unsure > 0).then(|| format!("Listeners were unsure of {}.", count(self.unsure, "case")));
        self.rate()
            .map(|rate| format!("{rate}."))
            .into_iter()
            .chain(unsure)
            .reduce(|rate, unsure| format!("{rate} {unsure}"))
    }
}

impl Example {
    pub fn heading(&self) -> &'static str {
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
