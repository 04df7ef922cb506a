//! `earwitness demo`.

use std::io::Write;
use std::path::{Path, PathBuf};

use earwitness_model::error::{FileError, Result};
use earwitness_model::output::write_file;
use earwitness_model::scratch::Scratch;

use super::inputs::{Inputs, Options};
use super::{Outcome, Stdout, open};

macro_rules! embed {
    ($($call:literal),*) => {
        [$(
            (concat!($call, "/events.jsonl"), include_bytes!(concat!("../../assets/demo/", $call, "/events.jsonl")).as_slice()),
            (concat!($call, "/call.flac"), include_bytes!(concat!("../../assets/demo/", $call, "/call.flac")).as_slice()),
        )*]
    };
}

const FILES: [(&str, &[u8]); 14] = embed!(
    "healthy",
    "broken-contract",
    "late-menu",
    "blocked-then-saved",
    "false-claim",
    "slow-and-deaf",
    "slow-lookup"
);

#[derive(clap::Args)]
pub struct Args {
    /// Keep the calls, and your marks on them, in this folder [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    review: open::ReviewOptions,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let scratch = || Scratch::new("earwitness-demo-").map_err(|error| FileError::io(std::env::temp_dir(), &error));
    let scratch = args.out.is_none().then(scratch).transpose()?;
    let folder = args.out.as_deref().or(scratch.as_ref().map(Scratch::path)).unwrap_or(Path::new("."));
    unpack(folder)?;
    let inputs = Inputs { paths: vec![folder.to_owned()], options: args.options.clone() };
    open::run(&open::Args { review: args.review.clone(), watch: false, inputs }, Some("demo (synthetic voices)"), out)
}

/// A file that is already there is left as it is: it may be the user's.
fn unpack(folder: &Path) -> Result<()> {
    let missing = FILES.iter().map(|(name, bytes)| (folder.join(name), bytes)).filter(|(path, _)| !path.exists());
    missing.into_iter().try_for_each(|(path, bytes)| write_file(&path, |out| out.write_all(bytes)))
}
