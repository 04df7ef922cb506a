//! Every link leads to a file, and to a heading of it.

use std::path::Path;

use regex::Regex;

use super::{all_pages, in_project, manuals_pages, parts_of};

fn prose_of(page: &Path) -> String {
    parts_of(page).into_iter().filter(|part| part.language.is_none()).map(|part| part.text).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors_of(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&it| it.is_alphanumeric() || "-_".contains(it)).collect()
    };
    prose_of(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

fn resolves(link: &str, page: &Path) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    target.exists() && (anchor.is_empty() || anchors_of(&target).iter().any(|it| it == anchor))
}

#[test]
fn every_link_resolves() {
    let link = Regex::new(r"\]\(([^)]+)\)").unwrap();
    let mut broken = Vec::new();
    for page in all_pages() {
        for (_, [target]) in link.captures_iter(&prose_of(&page)).map(|found| found.extract()) {
            if !target.starts_with("https://") && !resolves(target, &page) {
                broken.push(format!("{} links to {target}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = prose_of(&in_project("README.md"));
    for page in manuals_pages() {
        assert!(readme.contains(&format!("(docs/{})", page.file_name().unwrap().display())), "{}", page.display());
    }
}
