//! `earwitness open`, the default command.

use std::io::IsTerminal;

use earwitness_analysis::diagnosis::Progress;
use earwitness_judge::Model;
use earwitness_transcribe::{Choice, DEFAULT_TIMEOUT_S, URL_VARIABLE as TRANSCRIBE_URL_VARIABLE};

use super::inputs::Inputs;
use super::judge::{COMMAND_VARIABLE, MODEL_VARIABLE, ModelFlags, URL_VARIABLE};
use super::setup::Setup;
use super::words::program_words;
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
    /// Add this many random healthy windows to the listening queue, and at least as many calls that a model passed
    #[arg(long, value_name = "N", default_value_t = 0)]
    sample: usize,
    /// Draw with ASCII only
    #[arg(long)]
    ascii: bool,
    /// The model for transcribing a window, as for `transcribe` [default: small]
    #[arg(long, value_name = "NAME|DIR", env = "EARWITNESS_MODEL")]
    model: Option<String>,
}

fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

fn no_model() -> String {
    format!("No model is set. Start earwitness with {URL_VARIABLE} and {MODEL_VARIABLE}, or with {COMMAND_VARIABLE}.")
}

pub fn run(args: &Args, title: Option<&str>, out: &mut Stdout) -> Outcome {
    let (review, inputs) = (&args.review, args.inputs.clone());
    if !std::io::stdout().is_terminal() || !std::io::stdin().is_terminal() {
        return report::run(&report::Args { inputs, ..report::Args::default() }, out);
    }
    let Setup { mut diagnoser, redactor, finder, warning, .. } = Setup::of(&inputs)?;
    if args.watch {
        diagnoser.overrides.progress = Progress::Watched;
    }
    // The interface does the search itself, so that it can be changed or cleared there.
    let search = std::mem::take(&mut diagnoser.selection.search);
    let player = review.player.as_deref().map(|command| program_words("--player", command)).transpose()?;
    let configured = &diagnoser.config.review;
    let reviewer = review
        .reviewer
        .clone()
        .or(configured.reviewer.clone())
        .or_else(|| variable(&["EARWITNESS_REVIEWER", "USER", "LOGNAME", "USERNAME"]));
    // A locale that names another encoding cannot show the bars; with none named, the terminal very likely can.
    let is_legacy = variable(&["LC_ALL", "LC_CTYPE", "LANG"])
        .is_some_and(|locale| !locale.to_lowercase().replace('-', "").contains("utf8"));
    // A mistake in these variables matters only once a question is asked.
    let judge = ModelFlags::default()
        .model()
        .map_err(|failure| failure.to_string())
        .and_then(|model| model.ok_or_else(no_model));
    let settings = Settings {
        judge: judge.as_ref().map(Model::recipient).map_err(Clone::clone),
        title: title.map_or_else(|| inputs.about_paths("").path.display().to_string(), str::to_owned),
        reviewer: reviewer.filter(|name| !name.trim().is_empty()).unwrap_or_else(|| "anonymous".to_owned()),
        theme: Theme {
            colour: variable(&["NO_COLOR"]).is_none(),
            ascii: review.ascii || configured.ascii || is_legacy,
        },
        search,
        now: jiff::ZonedDateTime::now,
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
    let recogniser = Choice {
        model: review.model.clone(),
        url: variable(&[TRANSCRIBE_URL_VARIABLE]),
        timeout: std::time::Duration::from_secs(DEFAULT_TIMEOUT_S),
    };
    let services = Services {
        diagnoser,
        redactor,
        discover: Box::new(move || finder.discover()),
        player,
        recogniser,
        judge: judge.ok(),
    };
    let errors =
        tui::run(settings, services).map_err(|error| Failure::Usage(format!("the terminal failed: {error}")))?;
    for error in &errors {
        complain(error);
    }
    Ok(if errors.is_empty() { Exit::Passed } else { Exit::CouldNotJudge })
}
