//! Finds the second recording of a call: a file with `carrier` in its name, beside the call's own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use earwitness_model::files::{folder_of, stem_of};
use earwitness_model::source::{Media, Source};

use super::names::{self, Part};
use super::recordings::RecordingFiles;
use super::sound::Sound;

const CARRIER: &str = "carrier";
/// They say where a recording was made, and not of which call.
const PLACE_WORDS: [&str; 9] =
    [CARRIER, "server", "stream", "side", "twilio", "telnyx", "vonage", "plivo", "signalwire"];

/// Whether the name of a call's only recording says where it was made. In `change_insurance_carrier` it does not.
pub fn is_named_as_carriers(source: &Source) -> bool {
    let Some(Media::One(file)) = &source.media else { return false };
    let is_of_the_log_too = source.log.as_ref().is_none_or(|log| is_carriers(&log.path));
    is_carriers(&file.path)
        && (!is_of_the_log_too || !call_name(&file.path).iter().any(|part| matches!(part, Part::Word(_))))
}

fn is_carriers(path: &Path) -> bool {
    names::parts(&stem_of(path)).iter().any(|part| is_word(part, CARRIER))
}

fn is_word(part: &Part, wanted: &str) -> bool {
    matches!(part, Part::Word(word) if word == wanted)
}

/// Before pairing, so that the two recordings are no tie for their log.
pub fn join_recordings(recordings: &mut Vec<RecordingFiles>) {
    let paths: Vec<PathBuf> = recordings.iter().map(|it| it.folder.join(format!("{}.audio", it.base))).collect();
    let sound = |at: usize| Sound::of(&recordings[at].media);
    let sound_alike = |carriers, own| {
        sound(own).is_about_as_long_as(&sound(carriers)) && sound(own).begins_like(&sound(carriers)) == Some(true)
    };
    let pairs = pairs(&paths.iter().map(|path| Some(path.as_path())).collect::<Vec<_>>(), sound_alike);
    for &(carriers, own) in &pairs {
        let files = recordings[carriers].files.clone();
        recordings[own].carrier = Some(recordings[carriers].media.clone());
        recordings[own].files.extend(files);
        let left_out = std::mem::take(&mut recordings[carriers].left_out);
        recordings[own].left_out.extend(left_out);
    }
    remove_carriers(recordings, &pairs);
}

/// After pairing, for audio that came inside a log, as a media stream's does.
pub fn join_calls(sources: &mut Vec<Source>) {
    let can_join = |source: &Source| source.media.is_some() && source.carrier.is_none();
    let pairs =
        pairs(&sources.iter().map(|source| can_join(source).then(|| source.path())).collect::<Vec<_>>(), |_, _| false);
    for &(carriers, own) in &pairs {
        sources[own].carrier = sources[carriers].media.take();
    }
    remove_carriers(sources, &pairs);
}

fn remove_carriers<T>(items: &mut Vec<T>, pairs: &[(usize, usize)]) {
    let mut indexes = 0..;
    items.retain(|_| {
        indexes.next().is_some_and(|at| pairs.binary_search_by_key(&at, |&(carriers, _)| carriers).is_err())
    });
}

/// Each carrier's file with the other file of its call, by their indexes and in order. That file has the same name, or
/// is the only other one in the folder when the carrier's has no call's name or the two `sound_alike`.
fn pairs(paths: &[Option<&Path>], sound_alike: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
    let files = paths.iter().enumerate().filter_map(|(at, path)| Some((at, (*path)?)));
    let (carriers, others): (Vec<_>, Vec<_>) = files.partition(|(_, path)| is_carriers(path));
    if carriers.is_empty() {
        return Vec::new();
    }
    let mut by_name: HashMap<(&Path, Option<Vec<Part>>), Vec<usize>> = HashMap::new();
    for (at, path) in others {
        for name in [Some(call_name(path)), None] {
            by_name.entry((folder_of(path), name)).or_default().push(at);
        }
    }
    let mut pairs = Vec::new();
    for (at, path) in carriers {
        let name = Some(call_name(path)).filter(|name| !name.is_empty());
        if let Some(&[own]) = by_name.remove(&(folder_of(path), name)).as_deref() {
            pairs.push((at, own));
        } else if let Some(&[own]) = by_name.get(&(folder_of(path), None)).map(Vec::as_slice)
            && sound_alike(at, own)
        {
            by_name.remove(&(folder_of(path), None));
            pairs.push((at, own));
        }
    }
    pairs
}

fn call_name(path: &Path) -> Vec<Part> {
    let says_where = |part: &Part| PLACE_WORDS.iter().any(|word| is_word(part, word));
    names::parts(&stem_of(path)).into_iter().filter(|part| !says_where(part)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired(names: &[&str]) -> Vec<(usize, usize)> {
        pairs(&names.iter().map(|name| Some(Path::new(*name))).collect::<Vec<_>>(), |_, _| false)
    }

    #[test]
    fn a_carriers_file_joins_the_one_of_its_name_or_the_only_other() {
        assert_eq!(paired(&["7-carrier.wav", "7-server.wav", "8.wav"]), [(0, 1)]);
        assert_eq!(paired(&["tape.wav", "carrier-stream.jsonl", "other/tape.wav"]), [(1, 0)]);
    }

    #[test]
    fn a_call_about_a_carrier_stays_a_call() {
        assert!(paired(&["insurance-carrier.wav", "refill.wav"]).is_empty());
        assert!(paired(&["carrier.wav", "7.wav", "8.wav"]).is_empty());
    }
}
