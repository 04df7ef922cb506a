//! Finds a player for a build that has no sound device of its own. The Linux wheels are such builds, since a program
//! that links ALSA cannot start on a server that lacks it.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsStr;

/// Each plays a WAV from its standard input and then exits. The first goes where the built-in device would.
const PLAYERS: [&[&str]; 3] =
    [&["aplay", "-q", "-"], &["paplay"], &["ffplay", "-nodisp", "-autoexit", "-loglevel", "quiet", "-"]];

/// The command for the best player in the folders of `search_path`.
pub fn player(search_path: &OsStr) -> Option<Vec<String>> {
    // A relative folder could be one of calls, which came from someone else.
    let folders: Vec<_> = std::env::split_paths(search_path).filter(|folder| folder.is_absolute()).collect();
    PLAYERS.into_iter().filter_map(<[_]>::split_first).find_map(|(name, arguments)| {
        let program = folders.iter().map(|it| it.join(format!("{name}{EXE_SUFFIX}"))).find(|it| it.is_file())?;
        Some([program.to_str()?].iter().chain(arguments).map(|&word| word.to_owned()).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_installed_player_is_chosen() {
        let folder = tempfile::tempdir().unwrap();
        let install = |name: &str| {
            let program = folder.path().join(format!("{name}{EXE_SUFFIX}"));
            std::fs::write(&program, "").unwrap();
            program.display().to_string()
        };
        let found = || player(folder.path().as_os_str());
        assert_eq!(found(), None);
        let paplay = install("paplay");
        assert_eq!(found().unwrap(), [paplay]);
        let aplay = install("aplay");
        assert_eq!(found().unwrap(), [&aplay, "-q", "-"]);
    }
}
