//! Whether a folder's transcripts were written by a test caller: their "user" answers the phone, and always alike.
//!
//! An outbound agent's callees answer too, but each in words of their own, or with no more than "hello?".

use std::collections::{BTreeMap, HashMap, HashSet};

use earwitness_model::call::{LabelStrength, LooseTranscript, Speaker};
use earwitness_model::text::quote;

use super::words::spoken_lines;
use crate::wording::{Lexicon, Opening, Phrases};

/// Two calls to one number may be a call and its retry.
const FEWEST_CALLS: usize = 3;
/// A recorded notice, the business's name and "how can I help?" may each be a line.
const MOST_LINES: usize = 3;
/// With no phrase that only a business would use, a single word of its own may be anyone's name or "pronto".
const FEWEST_OWN_WORDS: usize = 2;

/// The party that a folder's transcripts have as the caller, and that answers their calls with one greeting.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answerer {
    /// The writer's label and the answerer's, in lower case.
    labels: [String; 2],
    calls: usize,
}

impl Answerer {
    pub fn among<'a>(transcripts: impl Iterator<Item = &'a LooseTranscript>, lexicon: &Lexicon) -> Option<Self> {
        let mut by_labels: BTreeMap<[String; 2], Vec<&LooseTranscript>> = BTreeMap::new();
        for transcript in
            transcripts.filter(|it| matches!(it.label_strength, LabelStrength::Conventional | LabelStrength::Likely))
        {
            if let [Some(writer), Some(other)] = labels_of(transcript) {
                by_labels.entry([writer, other]).or_default().push(transcript);
            }
        }
        by_labels.into_iter().filter(|(_, transcripts)| transcripts.len() >= FEWEST_CALLS).find_map(
            |(labels, transcripts)| {
                let calls = greeted_alike(&transcripts, lexicon.openings());
                (calls >= FEWEST_CALLS && is_most(calls, transcripts.len())).then_some(Self { labels, calls })
            },
        )
    }

    /// One program wrote the transcripts that have these labels, so the answer holds where the greeting was lost too.
    /// It does not hold for a call that the writer plainly answered.
    pub(super) fn is_caller_of(&self, transcript: &LooseTranscript, phrases: &Phrases) -> bool {
        let mut labels = labels_of(transcript).into_iter().zip(&self.labels);
        transcript.has_speakers()
            && labels.all(|(label, usual)| label.is_none_or(|label| label == *usual))
            && phrases.who_answers(spoken_lines(transcript)) != Some(Speaker::Agent)
    }

    pub(super) fn notice(&self) -> String {
        format!(
            "{} answers the phone with the same greeting in at least {} calls of this folder, so it is judged as the agent \
             under test. To judge {} instead, set swap_roles = false under [recording].",
            quote(&self.labels[1]),
            self.calls,
            quote(&self.labels[0]),
        )
    }
}

fn labels_of(transcript: &LooseTranscript) -> [Option<String>; 2] {
    transcript.labels.each_ref().map(|label| label.as_deref().map(str::to_lowercase))
}

fn is_most(part: usize, whole: usize) -> bool {
    2 * part > whole
}

/// How many have a greeting that is mostly made of what most of them say. A recogniser mishears some of each.
fn greeted_alike(transcripts: &[&LooseTranscript], phrases: &Phrases) -> usize {
    let greetings: Vec<HashSet<String>> = transcripts.iter().filter_map(|it| greeting_of(it, phrases)).collect();
    let mut uses: HashMap<&String, usize> = HashMap::new();
    greetings.iter().flatten().for_each(|pair| *uses.entry(pair).or_default() += 1);
    let usual_pairs =
        |greeting: &HashSet<String>| greeting.iter().filter(|pair| is_most(uses[pair], transcripts.len())).count();
    greetings.iter().filter(|greeting| is_most(usual_pairs(greeting), greeting.len())).count()
}

/// What sets the caller's greeting apart from any other business's: each word of its own, paired with the word on
/// either side. `None` if the caller does not answer the phone.
fn greeting_of(transcript: &LooseTranscript, phrases: &Phrases) -> Option<HashSet<String>> {
    let first_lines =
        |party| spoken_lines(transcript).filter(move |(speaker, _)| *speaker == party).map(|(_, text)| text);
    let lines: Vec<&str> = first_lines(Speaker::Caller).take(MOST_LINES).collect();
    let openings: Vec<Opening> = lines.iter().map(|line| phrases.opening(line)).collect();
    let own_words = |words: &[(String, bool)]| words.iter().filter(|(_, is_own)| *is_own).count();
    // A line that only gives notice of a recording is not yet the greeting.
    let goes_on = |at: &usize| {
        openings[*at] == Opening::Answers
            && !lines[*at].contains('?')
            && own_words(&phrases.own_words(lines[*at])) < FEWEST_OWN_WORDS
    };
    let last = (0..lines.len().checked_sub(1)?).take_while(goes_on).count();
    let words = phrases.own_words(&lines[..=last].join(" "));
    let picks_up = || {
        let is_called =
            first_lines(Speaker::Agent).next().map(|line| phrases.opening(line)) == Some(Opening::SaysWhyTheyCall);
        transcript.lines[0].speaker == Some(Speaker::Caller)
            && (openings[0] == Opening::Greets || (openings[0] == Opening::Other && is_called))
            && own_words(&words) >= FEWEST_OWN_WORDS
    };
    if openings[..=last].contains(&Opening::Screens)
        || (openings[0] != Opening::Answers && !picks_up())
        || phrases.who_answers(spoken_lines(transcript)) == Some(Speaker::Agent)
    {
        return None;
    }
    let joined = |words: &[(String, bool)]| words.iter().map(|(word, _)| word.as_str()).collect::<Vec<_>>().join(" ");
    let pairs: HashSet<String> = words.windows(2).filter(|pair| pair[0].1 || pair[1].1).map(joined).collect();
    // A greeting that names nobody is the same only word for word.
    Some(if pairs.is_empty() { [joined(&words)].into() } else { pairs })
}
