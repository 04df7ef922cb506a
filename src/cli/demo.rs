//! `earwitness demo`.

use std::io::Write;
use std::path::{Path, PathBuf};

use earwitness_model::error::{FileError, Result};
use earwitness_model::output::write_file;
use earwitness_model::scratch::Scratch;

use super::inputs::{Inputs, Options};
use super::{Outcome, Stdout, open};

/// A file's path in its folder, and its contents.
type File = (&'static str, &'static [u8]);

macro_rules! embed {
    ($folder:literal: $($path:expr),*) => {
        &[$(($path, include_bytes!(concat!("../../assets/", $folder, "/", $path)))),*]
    };
}

macro_rules! embed_calls {
    ($($call:literal),*) => {
        embed!("demo": $(concat!($call, "/events.jsonl"), concat!($call, "/call.flac")),*)
    };
}

const CALLS: &[File] = embed_calls!(
    "healthy",
    "broken-contract",
    "late-menu",
    "blocked-then-saved",
    "false-claim",
    "slow-and-deaf",
    "slow-lookup"
);

const AGENT: &[File] = embed!("demo-agent":
    "agent.py",
    "voice/lines.json",
    "voice/greeting.ulaw",
    "voice/shall_i_cancel.ulaw",
    "voice/cancelled.ulaw",
    "voice/not_cancelled.ulaw",
    "voice/goodbye.ulaw"
);

#[derive(clap::Args)]
pub struct Args {
    /// Keep the calls, and your marks on them, in this folder [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also save a small Python agent in this folder, to practise `replay` on
    #[arg(long, value_name = "DIR")]
    save_agent: Option<PathBuf>,
    #[command(flatten)]
    review: open::ReviewOptions,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let scratch = || Scratch::new("earwitness-demo-").map_err(|error| FileError::io(std::env::temp_dir(), &error));
    let scratch = args.out.is_none().then(scratch).transpose()?;
    let folder = args.out.as_deref().or(scratch.as_ref().map(Scratch::path)).unwrap_or(Path::new("."));
    unpack(CALLS, folder)?;
    if let Some(folder) = &args.save_agent {
        unpack(AGENT, folder)?;
    }
    let inputs = Inputs { paths: vec![folder.to_owned()], options: args.options.clone() };
    open::run(&open::Args { review: args.review.clone(), watch: false, inputs }, Some("demo (synthetic voices)"), out)
}

/// A file that is already there is left as it is: it may be the user's.
fn unpack(files: &[File], folder: &Path) -> Result<()> {
    let missing = files.iter().map(|(name, bytes)| (folder.join(name), bytes)).filter(|(path, _)| !path.exists());
    missing.into_iter().try_for_each(|(path, bytes)| write_file(&path, |out| out.write_all(bytes)))
}
