//! Keeps the folders of the machine that wrote a page off that page, which goes to people who have no use for them.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// The folders of a path that starts a word, and starts at a root, a drive, a home or a parent.
static FOLDERS: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"(^|[\s("'`=])(?:[A-Za-z]:|~|\.\.?)?[/\\](?:[^\s/\\]*[/\\])+"#).ok());

/// `text` with every path in it cut to its last name. Only `files` can be known when their folders' names hold spaces.
pub fn without_any_folders(files: &[impl AsRef<Path>], text: &str) -> String {
    let text = without_folders_of(files, text);
    FOLDERS.as_ref().map_or(text.clone(), |folders| folders.replace_all(&text, "$1").into_owned())
}

/// `text` without the folders that hold `files`. What only looks like a path stays, since a caller may have heard it.
pub fn without_folders_of(files: &[impl AsRef<Path>], text: &str) -> String {
    // One name alone, such as `calls`, gives nothing away and may be an ordinary word.
    let folders = files.iter().flat_map(|file| file.as_ref().ancestors().skip(1));
    let mut folders: Vec<&Path> = folders.filter(|folder| folder.components().count() > 1).collect();
    folders.sort_by_key(|folder| std::cmp::Reverse(folder.as_os_str().len()));
    let prefix = |folder: &Path| format!("{}{}", folder.display(), std::path::MAIN_SEPARATOR);
    folders.into_iter().fold(text.to_owned(), |text, folder| text.replace(&prefix(folder), ""))
}

/// The last `names` of a path. A call's file often needs two, since its folder may be what names the call.
pub fn last_names(path: &Path, names: usize) -> String {
    let is_name = |part: &Component| matches!(part, Component::Normal(_));
    let all: Vec<_> = path.components().filter(is_name).map(|part| part.as_os_str().to_string_lossy()).collect();
    all[all.len().saturating_sub(names)..].join("/")
}

/// What a file or a folder is called, even when it is given as `.`.
pub fn name_of(path: &Path) -> String {
    let is_unnamed = path.file_name().is_none();
    last_names(&is_unnamed.then(|| path.canonicalize().ok()).flatten().unwrap_or_else(|| path.to_owned()), 1)
}

/// The fewest last names of `folder` that tell it from the others of `all`.
pub fn among(all: &[PathBuf], folder: &Path) -> String {
    let is_its_own = |names: &String| all.iter().all(|other| other == folder || !other.ends_with(names));
    let mut endings = (1..=folder.components().count()).map(|names| last_names(folder, names));
    endings.find(|names| !names.is_empty() && is_its_own(names)).unwrap_or_else(|| name_of(folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_lose_their_folders_and_other_text_is_kept() {
        let files = ["/srv/voice data/mon/a/events.jsonl"];
        let cases = [
            ("/srv/voice data/mon/b/call.wav is damaged", "b/call.wav is damaged"),
            ("The recording, /var/rec/7.wav, was not found.", "The recording, 7.wav, was not found."),
            (r"see (C:\calls\a.wav) or ../x/b.wav", "see (a.wav) or b.wav"),
            ("3/4 and/or https://example.com/a/b", "3/4 and/or https://example.com/a/b"),
        ];
        for (text, expected) in cases {
            assert_eq!(without_any_folders(&files, text), expected);
        }
        assert_eq!(last_names(Path::new(files[0]), 2), "a/events.jsonl");
    }

    #[test]
    fn folders_of_one_name_are_told_apart() {
        let all = ["/srv/old/mon", "/srv/new/mon", "/srv/new/tue"].map(PathBuf::from);
        assert_eq!(all.each_ref().map(|folder| among(&all, folder)), ["old/mon", "new/mon", "tue"]);
    }
}
