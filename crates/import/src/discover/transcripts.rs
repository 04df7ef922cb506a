//! Gives each home-made transcript to the call of its recording.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use earwitness_model::call::LooseTranscript;
use earwitness_model::files::{folder_of, stem_of};
use earwitness_model::left_out::{LeftOut, Part};
use earwitness_model::source::{Log, Rule, Source};

use super::calls::Calls;
use super::classify::FoundLog;
use super::naming;
use super::pairing::{Seeker, Sharing, pair};
use super::sorting::OTHER_FORM;
use crate::leftovers::{Wording, texts_of};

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
        // Several programs may log one call into its own folder.
        let mut in_own_folder = HashMap::new();
        for (call, forms) in &by_call {
            let generic = forms.iter().map(|(found, _)| *found).find(|found| names_no_call(found));
            in_own_folder.extend(generic.map(|found| (folder_of(&found.log.path), (*call, found))));
        }
        unpaired.retain(|found| {
            let call = in_own_folder.get(folder_of(&found.log.path)).filter(|(_, known)| is_other_form(found, known));
            call.inspect(|(call, _)| by_call.entry(*call).or_default().push((found, Rule::Alone))).is_none()
        });
        for (call, forms) in by_call {
            unpaired.extend(self.give_best_transcript(call, forms));
        }
        self.add_unpaired(unpaired);
    }

    /// Of several transcripts, one is read. It is the call's log if that has no other.
    /// Returns those that prove to be of another call, such as an earlier attempt under the same name.
    fn give_best_transcript<'a>(&mut self, call: usize, mut forms: Vec<(&'a FoundLog, Rule)>) -> Vec<&'a FoundLog> {
        let call = &mut self.found[call];
        call.is_asked_for |= forms.iter().any(|(found, _)| self.files.is_asked_for(&found.log.path));
        let source = &mut call.source;
        let of_one_side: Vec<_> = forms.extract_if(.., |(found, _)| is_of_one_side(&found.log.path, source)).collect();
        let mut others: Vec<&FoundLog> = of_one_side.into_iter().map(|(found, _)| found).collect();
        forms.sort_by_key(|(found, rule)| {
            let (substance, detail) = worth(found);
            let nearness = shared_depth(&found.log.path, &source.home);
            // Only the same talk pairs by being alone, and then the fuller form is the better.
            let is_sure = rule.is_sure() || *rule == Rule::Alone;
            Reverse((self.files.is_asked_for(&found.log.path), is_sure, substance, nearness, detail))
        });
        if forms.first().is_some_and(|(best, _)| self.files.is_asked_for(&best.log.path)) {
            set_aside_saved_report(source);
        }
        let Some(&(best, rule)) = forms.first() else { return others };
        if source.log.is_none() {
            (source.log, source.paired_by) = (Some(best.log.clone()), Some(rule));
        } else {
            source.transcript = Some(best.log.clone());
        }
        for &(found, rule) in &forms[1..] {
            let form = as_other_form(&found.log, &best.log);
            if form.could_matter && !(rule.is_sure() && folder_of(&form.path) == folder_of(&best.log.path)) {
                others.push(found);
            } else {
                source.left_out.push(form);
            }
        }
        others
    }

    /// Among recorded calls, a transcript with no recording is usually an earlier attempt or a script. It is a call
    /// of its own when the user names it, or when there is no other call.
    fn add_unpaired(&mut self, mut unpaired: Vec<&FoundLog>) {
        let has_other_calls = self.found.iter().any(|call| call.is_asked_for);
        unpaired.retain(|found| self.files.is_asked_for(&found.log.path));
        let generic = unpaired.iter().filter(|found| names_no_call(found));
        let own_folders: HashMap<&Path, &FoundLog> =
            generic.map(|found| (folder_of(&found.log.path), *found)).collect();
        unpaired.sort_by_key(|found| (Reverse(worth(found)), !names_no_call(found)));
        let mut first_by_name = HashMap::new();
        for found in unpaired {
            let (path, folder) = (&found.log.path, folder_of(&found.log.path));
            let namesake =
                own_folders.get(folder).copied().filter(|generic| is_other_form(found, generic)).unwrap_or(found);
            let first = namesake.seeker.name.as_ref().map(|name| *first_by_name.entry((folder, name)).or_insert(found));
            let is_copy = first.is_some_and(|first| first.log.path != *path && is_same_talk(&found.log, &first.log));
            if self.files.is_named(path) || !(is_copy || has_other_calls) {
                let id = found.seeker.session_id.clone().filter(|_| found.log.shares_file);
                let source = Source::new(id.unwrap_or_else(|| naming::id_of_file(path)), folder);
                self.add_call(Source { log: Some(found.log.clone()), ..source }, true);
            } else if is_copy {
                self.leave_out(LeftOut::harmless(path, OTHER_FORM));
            } else {
                let id = found.seeker.session_id.as_ref().filter(|_| found.log.shares_file);
                let part = id.map_or(Part::File, |id| Part::Named(format!("the call {id}")));
                self.leave_out(LeftOut::new(
                    path,
                    part,
                    "it is a transcript with no recording; name it to open it",
                    true,
                ));
            }
        }
    }
}

/// Whether its name says no more than "the transcript", so that its folder is the call's own.
fn names_no_call(found: &FoundLog) -> bool {
    found.seeker.name.as_ref().is_some_and(|name| name.is_folders)
}

/// `known` lies in its call's own folder. A number or an id in a name tells one run of a script from another.
fn is_other_form(found: &FoundLog, known: &FoundLog) -> bool {
    let is_word = |part: &super::names::Part| matches!(part, super::names::Part::Word(_));
    found.seeker.name.as_ref().is_some_and(|name| name.is_folders || name.parts.iter().all(is_word))
        && is_same_talk(&found.log, &known.log)
}

fn is_same_talk(log: &Log, read: &Log) -> bool {
    let [texts, read] = [log, read].map(|log| log.parsed.iter().flat_map(|call| texts_of(call)));
    Wording::of(read).has(&texts.collect::<Vec<_>>().join(" "))
}

fn as_other_form(log: &Log, read: &Log) -> LeftOut {
    // What one party or a recogniser has of a call is no rival to the transcript of both.
    let is_dialogue = log.loose_transcript().is_some_and(|it| it.labels.iter().all(Option::is_some));
    if !is_dialogue || is_same_talk(log, read) {
        return LeftOut::harmless(&log.path, OTHER_FORM);
    }
    LeftOut::missed(&log.path, "it pairs with the same recording as the transcript that was read, and has other words")
}

/// A transcript says more than a report that was made from it.
fn set_aside_saved_report(source: &mut Source) {
    if source.is_timeline() {
        source.left_out.extend(source.log.take().map(|report| LeftOut::harmless(&report.path, OTHER_FORM)));
        source.home = folder_of(source.path()).to_owned();
    }
}

/// `7-agent.json` beside `7-agent.wav` and `7-caller.wav` is read with that side's audio.
fn is_of_one_side(path: &Path, source: &Source) -> bool {
    let sides = source.media.as_ref().map(earwitness_model::source::Media::files).filter(|files| files.len() > 1);
    sides.is_some_and(|files| files.iter().any(|file| stem_of(&file.path) == stem_of(path)))
}

/// Whether it has speakers and tool calls, and then how fine its times are: none, whole seconds, finer, or ranges.
fn worth(found: &FoundLog) -> ([bool; 2], [bool; 3]) {
    let transcript = found.log.loose_transcript();
    let lines = || transcript.iter().flat_map(|transcript| &transcript.lines);
    let detail = [
        lines().any(|line| line.stamp_ms.is_some()),
        lines().any(|line| line.stamp_ms.is_some_and(|ms| ms % 1000 != 0)),
        lines().any(|line| line.end_ms.is_some()),
    ];
    let has_tools = found.log.parsed.as_ref().is_some_and(|call| !call.tool_calls.is_empty());
    ([transcript.is_some_and(LooseTranscript::has_speakers), has_tools], detail)
}

fn shared_depth(first: &Path, second: &Path) -> usize {
    first.components().zip(second.components()).take_while(|(a, b)| a == b).count()
}
