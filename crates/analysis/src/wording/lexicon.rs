//! The languages that have phrase lists: the built-in ones and the config's.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use earwitness_model::config::PhraseLists;

use super::list::List;
use super::{Phrases, words};

/// Each language's code, its other names, and its lists.
const BUILT_IN: [(&str, &[&str], &str); 3] = [
    ("en", &["eng", "english"], include_str!("../../phrases/en.toml")),
    ("es", &["spa", "spanish", "espanol", "castellano"], include_str!("../../phrases/es.toml")),
    ("ro", &["ron", "rum", "romanian", "romana"], include_str!("../../phrases/ro.toml")),
];

type Lists = BTreeMap<List, Vec<String>>;

#[derive(Debug)]
pub struct Lexicon {
    languages: BTreeMap<String, Language>,
}

#[derive(Debug, Default)]
struct Language {
    built_in: &'static str,
    extra: Lists,
    /// Built on first use: most runs need one language.
    phrases: OnceLock<Option<Arc<Phrases>>>,
}

impl Lexicon {
    /// The built-in lists, extended by the config's. The error names the entry that cannot be used.
    pub fn new(extra: &PhraseLists) -> Result<Self, String> {
        let built_in =
            BUILT_IN.map(|(code, _, built_in)| (code.to_owned(), Language { built_in, ..Language::default() }));
        let mut languages = BTreeMap::from(built_in);
        for (tag, lists) in extra {
            let language = languages.entry(code(tag)).or_default();
            for (name, entries) in lists {
                let list = List::named(name).map_err(|cause| format!("phrases.{tag}: {cause}"))?;
                for entry in entries {
                    let tried = Phrases::default().add(list, entry);
                    tried.map_err(|cause| format!("phrases.{tag}.{name}: cannot use {entry:?}: {cause}"))?;
                }
                language.extra.entry(list).or_default().extend(entries.iter().cloned());
            }
        }
        Ok(Self { languages })
    }

    /// The lists for a tag such as `en`, `es_MX` or `Romanian`.
    pub fn language(&self, tag: &str) -> Option<Arc<Phrases>> {
        let (code, language) = self.languages.get_key_value(&code(tag))?;
        language.phrases.get_or_init(|| language.build(code).ok().map(Arc::new)).clone()
    }
}

impl Language {
    fn build(&self, code: &str) -> Result<Phrases, String> {
        let mut lists: Lists = toml::from_str(self.built_in).map_err(|error| error.to_string())?;
        for (list, entries) in &self.extra {
            lists.entry(*list).or_default().extend(entries.iter().cloned());
        }
        let mut phrases = Phrases::default();
        code.clone_into(&mut phrases.code);
        for (list, entries) in lists {
            entries
                .iter()
                .try_for_each(|entry| phrases.add(list, entry).map_err(|cause| format!("{entry}: {cause}")))?;
        }
        Ok(phrases)
    }
}

/// A tag's language without its region, by its two-letter code where it is built in.
fn code(tag: &str) -> String {
    let name = words(tag).into_iter().next().unwrap_or_default();
    BUILT_IN.iter().find(|(_, names, _)| names.contains(&name.as_str())).map_or(name, |(code, ..)| (*code).to_owned())
}

impl Phrases {
    /// The built-in lists of one language. Tools are mostly named in English, whatever the call's language.
    pub fn built_in(tag: &str) -> Option<&'static Self> {
        static BUILT: [OnceLock<Option<Phrases>>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
        let (built, (_, _, built_in)) = BUILT.iter().zip(BUILT_IN).find(|(_, language)| language.0 == tag)?;
        built.get_or_init(|| Language { built_in, ..Language::default() }.build(tag).ok()).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lexicon(config: &str) -> Result<Lexicon, String> {
        Lexicon::new(&toml::from_str(config).unwrap())
    }

    #[test]
    fn every_built_in_entry_can_be_used() {
        for (code, language) in &lexicon("").unwrap().languages {
            assert_eq!(language.build(code).err(), None, "{code}");
        }
    }

    #[test]
    fn tags_are_read_loosely() {
        let lexicon = lexicon("").unwrap();
        for (tag, goodbye) in [("EN-us", "bye"), ("es_MX", "adiós"), ("Romanian", "la revedere"), ("Română", "pa")] {
            assert!(lexicon.language(tag).unwrap().is_farewell(goodbye), "{tag}");
        }
        assert!(lexicon.language("de").is_none() && lexicon.language("").is_none());
    }

    #[test]
    fn the_config_extends_a_language_or_adds_one() {
        let lexicon = lexicon("en.farewells = ['toodle-oo']\nde.farewells = ['auf wiederhör*']").unwrap();
        let english = lexicon.language("en").unwrap();
        assert!(english.is_farewell("Toodle-oo!") && english.is_farewell("Goodbye."));
        assert!(lexicon.language("de-AT").unwrap().is_farewell("Auf Wiederhören."));
    }

    #[test]
    fn a_bad_list_or_entry_is_named() {
        let unknown = lexicon("en.goodbyes = ['ciao']").unwrap_err();
        assert!(
            unknown.starts_with("phrases.en: unknown list `goodbyes`") && unknown.contains("`farewells`"),
            "{unknown}"
        );
        for entry in ["", "a||b", "ciao?", "... ciao", "a = b", "a ... b ... c ... d ... e"] {
            assert!(lexicon(&format!("en.farewells = ['{entry}']")).unwrap_err().starts_with("phrases.en.farewells: "));
        }
    }
}
