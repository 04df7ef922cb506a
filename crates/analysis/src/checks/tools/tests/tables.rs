//! Runs the tables of wordings. A row is `expectation | steps`; `language`, `tools` and `given` rows set up those below.
//!
//! An expectation is `-` for no finding, or the first word of each finding's code. `by NAME` is two trials:
//! the words are a false claim as they stand, and no finding after a successful call of that tool.

use crate::checks::script::Script;

#[derive(Debug, Default)]
struct Score {
    faulty: usize,
    clean: usize,
    missed: Vec<String>,
    false_alarms: Vec<String>,
}

fn score(table: &str) -> Score {
    let mut score = Score::default();
    let (mut language, mut tools, mut given) = ("en", "", "");
    for row in table.lines().filter(|row| !row.is_empty() && !row.starts_with('#')) {
        let (head, steps) = row.split_once('|').map(|(head, steps)| (head.trim(), steps.trim())).unwrap();
        let mut trial = |expected: &str, steps: String| {
            let hits = Script::new(language, tools, &steps).hits();
            let found: Vec<_> =
                hits.iter().map(|(code, _)| code.trim_start_matches("TOOL_").split('_').next().unwrap()).collect();
            let expected: Vec<_> = expected.split(' ').filter(|&code| code != "-").collect();
            *(if expected.is_empty() { &mut score.clean } else { &mut score.faulty }) += 1;
            if found != expected {
                let extra = found.iter().any(|code| !expected.contains(code)) || found.len() > expected.len();
                (if extra { &mut score.false_alarms } else { &mut score.missed }).push(format!("{found:?}: {steps}"));
            }
        };
        match (head, head.strip_prefix("by ")) {
            ("language", _) => language = steps,
            ("tools", _) => tools = steps,
            ("given", _) => given = steps,
            (_, Some(tool)) => {
                trial("CLAIM", format!("{given} / {steps}"));
                trial("-", format!("{given} / @{tool} / {steps}"));
            }
            _ => trial(head, format!("{given} / {steps}")),
        }
    }
    score
}

#[test]
fn tuned_wordings_are_all_judged_rightly() {
    let table = [include_str!("en.txt"), include_str!("stories.txt"), include_str!("es.txt"), include_str!("ro.txt")];
    let score = score(&table.concat());
    assert!(score.faulty > 0 && score.missed.is_empty() && score.false_alarms.is_empty(), "{score:#?}");
}

/// The phrase lists were not fitted to this table, so some of it is missed. Doing better passes too.
#[test]
fn most_other_wordings_are_judged_rightly() {
    let score = score(include_str!("unseen.txt"));
    assert!(score.missed.len() * 10 <= score.faulty && score.false_alarms.len() * 20 <= score.clean, "{score:#?}");
}
