//! Finds the calls that the command line names, as often as it is asked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use earwitness_import as import;
use earwitness_import::{Discovery, Readers, unpack};
use earwitness_model::error::FileError;
use earwitness_model::source::{Media, Source, Unpacked};
use earwitness_model::text::count;

use super::inputs::Inputs;

pub struct Finder {
    inputs: Inputs,
    readers: Readers,
    /// By path, and made only once: standard input cannot be read twice, and `--watch` looks for calls again and again.
    unpackings: Vec<Unpacking>,
}

/// `None` for a path that is opened as it is.
type Unpacking = Result<Option<Arc<Unpacked>>, FileError>;

impl Finder {
    pub fn new(inputs: &Inputs, readers: Readers) -> Self {
        let unpackings = inputs.paths.iter().map(|path| Ok(unpack(path)?.map(Arc::new))).collect();
        Self { inputs: inputs.clone(), readers, unpackings }
    }

    /// A file as the user knows it.
    pub fn shown(&self, path: &Path) -> PathBuf {
        self.unpackings.iter().flatten().flatten().fold(path.to_owned(), |path, unpacked| unpacked.shown(&path))
    }

    /// The calls named, with the files that could not be read.
    pub fn discover(&self) -> Result<Discovery, FileError> {
        let options = &self.inputs.options;
        let mut found = self.discover_all();
        if !options.call.is_empty() {
            self.keep_chosen_calls(&mut found);
        }
        if let Some(recording) = &options.recording {
            // The folder's own recordings are not calls of their own when the log is given another.
            if found.sources.iter().any(|source| source.log.is_some()) {
                found.sources.retain(|source| source.log.is_some());
            }
            for source in &mut found.sources {
                source.media = Some(Media::One(recording.clone().into()));
                (source.only_speaker, source.pairing_doubts) = (None, Vec::new());
            }
        }
        if let Some(carrier) = &options.carrier_recording {
            import::add_carrier_recording(&mut found.sources, carrier)?;
        }
        if options.is_for_one_call() && found.sources.len() > 1 {
            let cause = format!(
                "it holds {}, and the recording and transcript flags are for one; choose it with --call",
                count(found.sources.len(), "call")
            );
            return Err(self.inputs.about_paths(cause));
        }
        Ok(found)
    }

    /// The paths, with each zip's and standard input's temporary copy in its place.
    pub fn opened_paths(&self) -> Vec<PathBuf> {
        let opened = |(path, unpacking): (&PathBuf, &Unpacking)| {
            Some(unpacking.as_ref().ok()?.as_ref().map_or(path, |unpacked| &unpacked.copy).clone())
        };
        self.inputs.paths.iter().zip(&self.unpackings).filter_map(opened).collect()
    }

    fn discover_all(&self) -> Discovery {
        let mut found = import::discover(&self.opened_paths(), Some(&self.readers));
        for unpacking in &self.unpackings {
            match unpacking {
                Ok(Some(unpacked)) => found.note_origin(unpacked),
                Ok(None) => {}
                Err(error) => found.errors.push(error.clone()),
            }
        }
        found
    }

    fn keep_chosen_calls(&self, found: &mut Discovery) {
        // In its folder a home-made transcript takes its recording's id, which it cannot know when named alone.
        if let ([source], [id], Some(_)) =
            (&mut found.sources[..], &self.inputs.options.call[..], &self.inputs.options.recording)
            && source.name != *id
            && source.log.as_ref().is_some_and(|log| log.format == import::homemade::NAME)
        {
            source.session_id.clone_from(id);
            source.name.clone_from(id);
        }
        let goes_by = |source: &Source, id: &String| source.session_id == *id || source.name == *id;
        found.sources.retain(|source| self.inputs.options.call.iter().any(|id| goes_by(source, id)));
        for id in self.inputs.options.call.iter().filter(|id| !found.sources.iter().any(|source| goes_by(source, id))) {
            found
                .errors
                .push(self.inputs.about_paths(format!("no call has the id {id}; `earwitness report` lists the ids")));
        }
    }
}
