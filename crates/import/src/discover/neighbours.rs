//! Gives each call a sample of the other calls in its folder, which are a clue to who its agent is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use earwitness_model::source::Source;

/// Enough to show what a folder's calls have in common, at a cost that does not grow with the folder.
const MOST_NEIGHBOURS: usize = 32;
/// A call's own folder and two above it, as in `calls/07/audio/tape.wav`.
const FOLDERS_TRIED: usize = 3;
/// A folder with fewer calls than this is usually one call and its retry, so the folder above is tried.
const CALLS_OF_A_SET: usize = 3;

/// It runs before any flag chooses among the calls, so that choosing changes no call's answer.
pub fn introduce(sources: &mut [Source]) {
    let mut calls_under: HashMap<&Path, Vec<&Source>> = HashMap::new();
    // A saved report has its answer already, and may be from anywhere.
    for source in sources.iter().filter(|source| !source.is_timeline()) {
        folders_of(source).for_each(|folder| calls_under.entry(folder).or_default().push(source));
    }
    let mut samples: HashMap<PathBuf, Arc<[Source]>> = HashMap::new();
    let neighbours_of = |source: &Source| {
        let sets = folders_of(source).filter_map(|folder| Some((folder, calls_under.get(folder)?)));
        let (folder, calls) = sets.min_by_key(|(_, calls)| CALLS_OF_A_SET.saturating_sub(calls.len()))?;
        (calls.len() > 1).then(|| samples.entry(folder.to_owned()).or_insert_with(|| sample(calls)).clone())
    };
    let neighbours: Vec<_> = sources.iter().map(neighbours_of).collect();
    for (source, neighbours) in sources.iter_mut().zip(neighbours) {
        source.neighbours = neighbours.unwrap_or_default();
    }
}

/// Nearest first. Transcripts may lie in a sibling folder, so a call is where its recording is.
fn folders_of(source: &Source) -> impl Iterator<Item = &Path> {
    let recording = source.media.as_ref().map(|media| media.files()[0].path.as_path());
    recording.unwrap_or(source.path()).ancestors().skip(1).take(FOLDERS_TRIED)
}

/// Calls with a log say the most, so they go first.
fn sample(calls: &[&Source]) -> Arc<[Source]> {
    let (logged, bare): (Vec<&Source>, Vec<&Source>) = calls.iter().partition(|source| source.log.is_some());
    let room = MOST_NEIGHBOURS.saturating_sub(logged.len());
    spread(&logged, MOST_NEIGHBOURS).chain(spread(&bare, room)).collect()
}

fn spread(calls: &[&Source], most: usize) -> impl Iterator<Item = Source> {
    let taken = calls.len().min(most);
    (0..taken).map(move |nth| calls[nth * calls.len() / taken].clone())
}

#[cfg(test)]
mod tests {
    use earwitness_model::source::Media;

    use super::*;

    fn neighbour_counts(recordings: &[String]) -> Vec<usize> {
        let call = |path: &String| Source { media: Some(Media::One(PathBuf::from(path).into())), ..Source::default() };
        let mut sources: Vec<Source> = recordings.iter().map(call).collect();
        introduce(&mut sources);
        sources.iter().map(|source| source.neighbours.len()).collect()
    }

    #[test]
    fn each_set_of_calls_keeps_to_itself_whether_or_not_a_call_has_its_own_folder() {
        let flat = (0..3).map(|nth| format!("all/bikes/{nth}.wav"));
        let nested = (0..4).map(|nth| format!("all/vets/{nth}/audio/tape.wav"));
        assert_eq!(neighbour_counts(&flat.chain(nested).collect::<Vec<_>>()), [3, 3, 3, 4, 4, 4, 4]);
    }

    #[test]
    fn a_lone_call_has_none_and_a_large_folder_is_sampled() {
        assert_eq!(neighbour_counts(&["a/call.wav".into()]), [0]);
        let many: Vec<_> = (0..100).map(|nth| format!("a/{nth}.wav")).collect();
        assert_eq!(neighbour_counts(&many), [MOST_NEIGHBOURS; 100]);
    }
}
