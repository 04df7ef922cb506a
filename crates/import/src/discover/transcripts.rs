//! Gives each home-made transcript to the call of its recording.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use earwitness_model::call::LooseTranscript;
use earwitness_model::files::{folder_of, stem_of};
use earwitness_model::source::{Rule, Source};

use super::calls::Calls;
use super::classify::FoundLog;
use super::pairing::{Seeker, Sharing, pair};
use super::{Why, naming};

impl Calls<'_> {
    pub fn add_transcripts(&mut self) {
        let transcripts = &self.files.transcripts;
        let seekers: Vec<Seeker> = transcripts.iter().map(|found| found.seeker.clone()).collect();
        let pairing = pair(&seekers, self.recordings, Sharing::Shared, self.partly_listed);
        let (mut by_call, mut unpaired) = (BTreeMap::<usize, Vec<_>>::new(), Vec::new());
        for (found, pair) in transcripts.iter().zip(pairing.pairs) {
            match pair {
                Some(pair) => by_call.entry(self.call_of[pair.recording]).or_default().push((found, pair.rule)),
                None => unpaired.push(found),
            }
        }
        for (call, forms) in by_call {
            self.give_best_transcript(call, forms);
        }
        self.add_unpaired(unpaired);
    }

    /// Of several transcripts, one is read. It is the call's log if that has no other.
    fn give_best_transcript(&mut self, call: usize, mut forms: Vec<(&FoundLog, Rule)>) {
        let call = &mut self.found[call];
        call.is_asked_for |= forms.iter().any(|(found, _)| self.files.is_asked_for(&found.log.path));
        let source = &mut call.source;
        forms.retain(|(found, _)| !is_of_one_side(&found.log.path, source));
        forms.sort_by_key(|(found, rule)| {
            let (has_speakers, detail) = worth(found);
            let nearness = shared_depth(&found.log.path, &source.home);
            Reverse((self.files.is_asked_for(&found.log.path), rule.is_sure(), has_speakers, nearness, detail))
        });
        if forms.first().is_some_and(|(best, _)| self.files.is_asked_for(&best.log.path)) {
            set_aside_saved_report(source);
        }
        let mut forms = forms.into_iter();
        match forms.next() {
            Some((best, rule)) if source.log.is_none() => {
                (source.log, source.paired_by) = (Some(best.log.clone()), Some(rule));
            }
            best => source.transcript = best.map(|(best, _)| best.log.clone()),
        }
        source.copies.extend(forms.map(|(found, _)| found.log.path.clone()));
    }

    /// Among recorded calls, a transcript with no recording is usually an earlier attempt or a script. It is a call
    /// of its own when the user names it, or when there is no other call.
    fn add_unpaired(&mut self, mut unpaired: Vec<&FoundLog>) {
        let has_other_calls = self.found.iter().any(|call| call.is_asked_for);
        unpaired.retain(|found| self.files.is_asked_for(&found.log.path));
        unpaired.sort_by_key(|found| Reverse(worth(found)));
        let mut names = HashSet::new();
        for found in unpaired {
            let (path, name) = (&found.log.path, found.seeker.name.as_ref());
            let is_named = self.files.is_named(path);
            let is_copy = name.is_some_and(|name| !names.insert((folder_of(path), name)));
            if is_named || !(is_copy || has_other_calls) {
                let id = found.seeker.session_id.clone().filter(|_| found.log.shares_file);
                let source = Source::new(id.unwrap_or_else(|| naming::id_of_file(path)), folder_of(path));
                self.add_call(Source { log: Some(found.log.clone()), ..source }, true);
            } else {
                self.pass_over(path, if is_copy { Why::OtherForm } else { Why::NoRecording });
            }
        }
    }
}

/// A transcript says more than a report that was made from it.
fn set_aside_saved_report(source: &mut Source) {
    if source.is_timeline() {
        source.copies.extend(source.log.take().map(|report| report.path));
        source.home = folder_of(source.path()).to_owned();
    }
}

/// `7-agent.json` beside `7-agent.wav` and `7-caller.wav` is read with that side's audio.
fn is_of_one_side(path: &Path, source: &Source) -> bool {
    let sides = source.media.as_ref().map(earwitness_model::source::Media::files).filter(|files| files.len() > 1);
    sides.is_some_and(|files| files.iter().any(|file| stem_of(&file.path) == stem_of(path)))
}

/// Whether it has speakers, and then how fine its times are: none, whole seconds, finer, or ranges.
fn worth(found: &FoundLog) -> (bool, [bool; 3]) {
    let transcript = found.log.loose_transcript();
    let lines = || transcript.iter().flat_map(|transcript| &transcript.lines);
    let detail = [
        lines().any(|line| line.stamp_ms.is_some()),
        lines().any(|line| line.stamp_ms.is_some_and(|ms| ms % 1000 != 0)),
        lines().any(|line| line.end_ms.is_some()),
    ];
    (transcript.is_some_and(LooseTranscript::has_speakers), detail)
}

fn shared_depth(first: &Path, second: &Path) -> usize {
    first.components().zip(second.components()).take_while(|(a, b)| a == b).count()
}
