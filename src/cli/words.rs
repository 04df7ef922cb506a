//! Splits a command line that the user gave as one text.

use super::Failure;

/// The program and its arguments. `flag` is the one that gave them.
pub fn program_words(flag: &str, command: &str) -> Result<Vec<String>, Failure> {
    let words = command_words(command, cfg!(windows)).filter(|words| !words.is_empty());
    words.ok_or_else(|| Failure::Usage(format!("{flag} needs a program and balanced quotes")))
}

/// Splits as a shell does. On Windows a backslash is part of a path, and only double quotes group.
fn command_words(command: &str, is_windows: bool) -> Option<Vec<String>> {
    if !is_windows {
        return shlex::split(command);
    }
    let stretches: Vec<&str> = command.split('"').collect();
    let escape = |(index, stretch): (usize, &&str)| {
        let stretch = stretch.replace('\\', r"\\");
        if index % 2 == 0 { stretch.replace('\'', r"\'") } else { stretch }
    };
    shlex::split(&stretches.iter().enumerate().map(escape).collect::<Vec<_>>().join("\""))
}

#[cfg(test)]
mod tests {
    use super::command_words;

    #[test]
    fn a_windows_path_keeps_its_backslashes_and_apostrophes() {
        let words = command_words(r#""C:\Jo's Tools\play.exe" -o \\pc\o'neil\ -"#, true).unwrap();
        assert_eq!(words, [r"C:\Jo's Tools\play.exe", "-o", r"\\pc\o'neil\", "-"]);
        assert_eq!(command_words(r"my\ player '-q'", false).unwrap(), ["my player", "-q"]);
    }
}
