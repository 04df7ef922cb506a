//! `earwitness completions`.

use std::io::Write;

use clap::CommandFactory;
use clap_mangen::Man;

use super::{Cli, Exit, Outcome, Stdout};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete for
    #[arg(required_unless_present = "man")]
    shell: Option<clap_complete::Shell>,
    /// Print the man page instead
    #[arg(long, conflicts_with = "shell")]
    man: bool,
}

pub fn run(args: &Args, out: &mut Stdout) -> Outcome {
    let (mut command, mut bytes) = (Cli::command().disable_help_subcommand(true), Vec::new());
    if let Some(shell) = args.shell {
        clap_complete::generate(shell, &mut command, "earwitness", &mut bytes);
    } else {
        command.build();
        let page = Man::new(command.clone());
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_description_section]
            .iter()
            .try_for_each(|render| render(&page, &mut bytes))?;
        // One page for every command, since `cargo install` has nowhere to put a page for each.
        for subcommand in command.get_subcommands() {
            let mut options = Vec::new();
            Man::new(subcommand.clone()).render_options_section(&mut options)?;
            writeln!(
                bytes,
                ".SH \"EARWITNESS {}\"\n{}",
                subcommand.get_name().to_uppercase(),
                subcommand.get_about().unwrap_or_default()
            )?;
            bytes.extend(String::from_utf8_lossy(&options).replace(".SH ", ".SS ").bytes());
        }
        page.render_extra_section(&mut bytes)?;
    }
    out.write_all(&bytes)?;
    Ok(Exit::Passed)
}
