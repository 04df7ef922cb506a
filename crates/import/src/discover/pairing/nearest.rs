//! Narrows files that share a key to those that lie closest together. The same name may recur under each day's folder.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use super::Group;

/// An index, and the folder of its file.
type Placed<'a> = (usize, &'a Path);

/// The seekers and recordings of each folder that has both.
pub fn in_same_folder<'a>(
    seekers: impl Iterator<Item = Placed<'a>>,
    recordings: impl Iterator<Item = Placed<'a>>,
) -> Vec<Group> {
    let mut groups: BTreeMap<&Path, Group> = BTreeMap::new();
    for (seeker, folder) in seekers {
        groups.entry(folder).or_default().seekers.push(seeker);
    }
    for (recording, folder) in recordings {
        groups.entry(folder).and_modify(|group| group.recordings.push(recording));
    }
    groups.into_values().filter(|group| !group.recordings.is_empty()).collect()
}

/// Each seeker, with the recordings under the deepest folder above it that holds any.
pub fn in_nearest_folder(mut seekers: Vec<Placed>, recordings: &[Placed]) -> Vec<Group> {
    let deepest = seekers.iter().map(|(_, folder)| folder.components().count()).max().unwrap_or(0);
    let mut groups = Vec::new();
    for depth in (0..=deepest).rev() {
        let found = in_same_folder(at_depth(&seekers, depth), at_depth(recordings, depth));
        let grouped: HashSet<usize> = found.iter().flat_map(|group| &group.seekers).copied().collect();
        seekers.retain(|(seeker, _)| !grouped.contains(seeker));
        groups.extend(found);
        if seekers.is_empty() {
            break;
        }
    }
    groups
}

/// Cuts each folder to its first `depth` components, and leaves out those that have fewer.
fn at_depth<'a>(files: &[Placed<'a>], depth: usize) -> impl Iterator<Item = Placed<'a>> {
    files.iter().filter_map(move |&(index, folder)| {
        let levels_up = folder.components().count().checked_sub(depth)?;
        Some((index, folder.ancestors().nth(levels_up).unwrap_or(Path::new(""))))
    })
}
