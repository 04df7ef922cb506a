//! The languages that have phrase lists: the built-in ones and the config's.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use earwitness_model::config::PhraseLists;

use super::answering::OPENING_LISTS;
use super::list::List;
use super::{Phrases, Sentence, words};

/// Each language's code, its other names, and its lists.
const BUILT_IN: [(&str, &[&str], &str); 3] = [
    ("en", &["eng", "english"], include_str!("../../phrases/en.toml")),
    ("es", &["spa", "spanish", "espanol", "castellano"], include_str!("../../phrases/es.toml")),
    ("ro", &["ron", "rum", "romanian", "romana"], include_str!("../../phrases/ro.toml")),
];

/// The lists know about half of what is said in their own language, and few words of another.
pub(super) const OWN_KNOWN_PERCENT: usize = 30;
const FOREIGN_KNOWN_PERCENT: usize = 15;
/// Fewer words than this may be all names and numbers.
const WORDS_TO_TELL: usize = 20;

/// The one language of a call.
#[derive(Clone, Debug, Default)]
pub struct Language {
    /// Such as `en`. `None` when there are no words, or they are in a language that cannot be named.
    pub code: Option<String>,
    /// `None` when it has no phrase lists.
    pub phrases: Option<Arc<Phrases>>,
}

type Lists = BTreeMap<List, Vec<String>>;

#[derive(Debug)]
pub struct Lexicon {
    languages: BTreeMap<String, Entries>,
    openings: OnceLock<Phrases>,
}

#[derive(Debug, Default)]
struct Entries {
    built_in: &'static str,
    extra: Lists,
    /// Built on first use: most runs need one language.
    phrases: OnceLock<Option<Arc<Phrases>>>,
}

impl Lexicon {
    /// The built-in lists, extended by the config's. The error names the entry that cannot be used.
    pub fn new(extra: &PhraseLists) -> Result<Self, String> {
        let built_in =
            BUILT_IN.map(|(code, _, built_in)| (code.to_owned(), Entries { built_in, ..Entries::default() }));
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
        Ok(Self { languages, openings: OnceLock::new() })
    }

    /// The lists on how a call opens, of all languages at once: who answered is asked before the language is known,
    /// and a greeting may be in two.
    pub fn openings(&self) -> &Phrases {
        self.openings.get_or_init(|| {
            let mut phrases = Phrases::default();
            for lists in self.languages.values().filter_map(|language| language.lists().ok()) {
                for list in OPENING_LISTS {
                    // The config's entries were tried in `new`, and a test tries the built-in ones.
                    lists.get(&list).into_iter().flatten().for_each(|entry| drop(phrases.add(list, entry)));
                }
            }
            phrases
        })
    }

    /// The declared language, or else that of `sample`, which is some of the call's words.
    pub fn language_of(&self, declared: Option<&str>, sample: &str) -> Language {
        let code = declared.map(code).or_else(|| self.recognise(sample));
        let phrases = code.as_deref().and_then(|code| self.language(code));
        Language { code: code.filter(|_| declared.is_some() || !sample.is_empty()), phrases }
    }

    /// English, unless the words show otherwise. Too few of them show nothing.
    fn recognise(&self, sample: &str) -> Option<String> {
        let known_percent = |code: &str| self.language(code).map_or(0, |phrases| phrases.known_percent(sample));
        let english = known_percent("en");
        if english >= OWN_KNOWN_PERCENT || sample.is_empty() {
            return Some("en".to_owned());
        }
        // Letter statistics know far more languages than the lists do, but need more words to be sure.
        let by_letters = whatlang::detect(sample).filter(whatlang::Info::is_reliable).map(|info| info.lang().code());
        let by_lists = || {
            let (percent, code) = self.languages.keys().map(|code| (known_percent(code), code)).max()?;
            (percent >= OWN_KNOWN_PERCENT).then(|| code.clone())
        };
        let is_foreign = english < FOREIGN_KNOWN_PERCENT && words(sample).len() >= WORDS_TO_TELL;
        by_letters.map(code).or_else(by_lists).or_else(|| (!is_foreign).then(|| "en".to_owned()))
    }

    /// The lists for a tag such as `en`, `es_MX` or `Romanian`.
    pub fn language(&self, tag: &str) -> Option<Arc<Phrases>> {
        let (code, language) = self.languages.get_key_value(&code(tag))?;
        language.phrases.get_or_init(|| language.build(code).ok().map(Arc::new)).clone()
    }
}

impl Entries {
    fn lists(&self) -> Result<Lists, String> {
        let mut lists: Lists = toml::from_str(self.built_in).map_err(|error| error.to_string())?;
        for (list, entries) in &self.extra {
            lists.entry(*list).or_default().extend(entries.iter().cloned());
        }
        Ok(lists)
    }

    fn build(&self, code: &str) -> Result<Phrases, String> {
        let mut phrases = Phrases::default();
        code.clone_into(&mut phrases.code);
        for (list, entries) in self.lists()? {
            entries
                .iter()
                .try_for_each(|entry| phrases.add(list, entry).map_err(|cause| format!("{entry}: {cause}")))?;
        }
        Ok(phrases)
    }
}

/// A tag's language without its region, by its two-letter code where it has one.
fn code(tag: &str) -> String {
    let name = words(tag).into_iter().next().unwrap_or_default();
    let built_in = BUILT_IN.iter().find(|(_, names, _)| names.contains(&name.as_str())).map(|(code, ..)| *code);
    built_in.or_else(|| isolang::Language::from_639_3(&name)?.to_639_1()).map_or(name, str::to_owned)
}

impl Phrases {
    /// The share of the words of `text` that some list knows.
    pub fn known_percent(&self, text: &str) -> usize {
        let sentences = self.read(text);
        let words: usize = sentences.iter().map(|sentence| sentence.words().count()).sum();
        100 * sentences.iter().map(Sentence::known_words).sum::<usize>() / words.max(1)
    }

    /// The built-in lists of one language. Tools are mostly named in English, whatever the call's language.
    pub fn built_in(tag: &str) -> Option<&'static Self> {
        static BUILT: [OnceLock<Option<Phrases>>; BUILT_IN.len()] = [const { OnceLock::new() }; BUILT_IN.len()];
        let (built, (_, _, built_in)) = BUILT.iter().zip(BUILT_IN).find(|(_, language)| language.0 == tag)?;
        built.get_or_init(|| Entries { built_in, ..Entries::default() }.build(tag).ok()).as_ref()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wording::Act;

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
            assert!(lexicon.language(tag).unwrap().does(goodbye, Act::Farewell), "{tag}");
        }
        assert!(lexicon.language("de").is_none() && lexicon.language("").is_none());
    }

    #[test]
    fn the_words_give_the_language_unless_one_is_declared() {
        let lexicon = lexicon("").unwrap();
        let code = |declared, words| lexicon.language_of(declared, words).code;
        for (words, expected) in [
            ("Cycle workshop, how can I help? My brake is rubbing.", "en"),
            ("Odile Varga. 4417.", "en"),
            ("Buenos días. ¿En qué puedo ayudarle? Gracias, eso es todo.", "es"),
            ("Bună ziua, cu ce vă pot ajuta? Mulțumesc, la revedere.", "ro"),
            ("Guten Tag, wie kann ich Ihnen helfen? Ich möchte morgen mein Fahrrad zur Werkstatt bringen.", "de"),
        ] {
            assert_eq!(code(None, words).as_deref(), Some(expected), "{words}");
        }
        assert_eq!(code(Some("es-MX"), "How can I help?").as_deref(), Some("es"));
        assert_eq!(code(None, ""), None);
    }

    #[test]
    fn the_config_extends_a_language_or_adds_one() {
        let lexicon = lexicon("en.farewells = ['toodle-oo']\nde.farewells = ['auf wiederhör*']").unwrap();
        let english = lexicon.language("en").unwrap();
        assert!(english.does("Toodle-oo!", Act::Farewell) && english.does("Goodbye.", Act::Farewell));
        assert!(lexicon.language("de-AT").unwrap().does("Auf Wiederhören.", Act::Farewell));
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
