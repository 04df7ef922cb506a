//! `earwitness open`, the default command.

use std::io::IsTerminal;

use earwitness_transcribe::DEFAULT_MODEL;

use super::inputs::Inputs;
use super::setup::Setup;
use super::{Exit, Failure, Outcome, Stdout, complain, report};
use crate::tui::{self, Services, Settings, Theme};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub review: ReviewOptions,
    /// Add calls to the list as they land
    #[arg(long)]
    pub watch: bool,
    #[command(flatten)]
    pub inputs: Inputs,
}

#[derive(Clone, clap::Args)]
pub struct ReviewOptions {
    /// Open on this state; ID#2 is its second visit
    #[arg(long, value_name = "ID")]
    state: Option<String>,
    /// Whose marks these are [default: the config's, else $EARWITNESS_REVIEWER, else the login name]
    #[arg(long, value_name = "NAME")]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    reviewer: Option<String>,
    /// Pipe each window as WAV to this program, such as "aplay -q", instead of using the sound device
    #[arg(long, value_name = "COMMAND", env = "EARWITNESS_PLAYER")]
    player: Option<String>,
    /// Add this many random healthy windows to the listening queue
    #[arg(long, value_name = "N", default_value_t = 0)]
    sample: usize,
    /// Draw with ASCII only
    #[arg(long)]
    ascii: bool,
    /// The Whisper model for transcribing a window
    #[arg(long, value_name = "NAME|DIR", env = "EARWITNESS_MODEL", default_value = DEFAULT_MODEL)]
    model: String,
}

fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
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

pub fn run(args: &Args, title: Option<&str>, out: &mut Stdout) -> Outcome {
    let (review, inputs) = (&args.review, args.inputs.clone());
    if !std::io::stdout().is_terminal() || !std::io::stdin().is_terminal() {
        return report::run(&report::Args { inputs, ..report::Args::default() }, out);
    }
    let Setup { mut diagnoser, redactor, finder, warning, .. } = Setup::of(&inputs)?;
    diagnoser.overrides.may_be_unfinished = args.watch;
    let player =
        review.player.as_deref().map(|command| command_words(command, cfg!(windows)).filter(|words| !words.is_empty()));
    let player = player
        .map(|words| words.ok_or_else(|| Failure::Usage("--player needs a program and balanced quotes".into())))
        .transpose()?;
    let configured = &diagnoser.config.review;
    let reviewer = review
        .reviewer
        .clone()
        .or(configured.reviewer.clone())
        .or_else(|| variable(&["EARWITNESS_REVIEWER", "USER", "LOGNAME", "USERNAME"]));
    // A locale that names another encoding cannot show the bars; with none named, the terminal very likely can.
    let is_legacy = variable(&["LC_ALL", "LC_CTYPE", "LANG"])
        .is_some_and(|locale| !locale.to_lowercase().replace('-', "").contains("utf8"));
    let settings = Settings {
        title: title.map_or_else(|| inputs.about_paths("").path.display().to_string(), str::to_owned),
        reviewer: reviewer.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| "anonymous".to_owned()),
        theme: Theme {
            colour: variable(&["NO_COLOR"]).is_none(),
            ascii: review.ascii || configured.ascii || is_legacy,
        },
        state: review.state.clone(),
        sample: review.sample,
        watch: args.watch,
        are_roles_fixed: diagnoser.overrides.swap_roles,
        warning: (redactor
            .masks_everything()
            .then(|| "--redact masks the files that w writes, and not this screen.".to_owned()))
        .or(warning),
        nothing_found: inputs.nothing_found(diagnoser.selection.is_narrow()),
    };
    let services = Services {
        diagnoser,
        redactor,
        discover: Box::new(move || finder.discover()),
        player,
        model: review.model.clone(),
    };
    let errors =
        tui::run(settings, services).map_err(|error| Failure::Usage(format!("the terminal failed: {error}")))?;
    for error in &errors {
        complain(error);
    }
    Ok(if errors.is_empty() { Exit::Passed } else { Exit::CouldNotJudge })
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
