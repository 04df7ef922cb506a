//! The program accepts the commands and the settings that the manual shows.

use super::{all_pages, parts_of};
use crate::common::stock::unsent;
use crate::common::workdir::Workdir;

fn blocks_in(language: &str) -> Vec<String> {
    let parts = all_pages().flat_map(|page| parts_of(&page));
    let blocks: Vec<_> = parts.filter(|part| part.is_in(language)).map(|part| part.text).collect();
    assert!(!blocks.is_empty(), "no block is in {language}");
    blocks
}

#[test]
fn every_command_has_flags_that_exist() {
    let workdir = Workdir::new();
    for line in blocks_in("sh").join("\n").lines().filter_map(|line| line.strip_prefix("earwitness ")) {
        let args = line.split(['#', '>', '|']).next().unwrap();
        // Arguments are read in order, so a wrong one is refused before the help is printed.
        workdir.out(&format!("{args} --help"));
    }
    workdir.run("gate calls --absent --help").assert_refused(&["--absent"]);
}

#[test]
fn every_block_of_settings_loads() {
    let workdir = Workdir::with(&[unsent()]);
    workdir.write("policy.md", "Records need a name and a date of birth.");
    for settings in blocks_in("toml") {
        workdir.write("earwitness.toml", &settings);
        let run = workdir.run("report calls");
        assert_eq!(run.code, 0, "{settings}\n{}", run.err);
    }
}
