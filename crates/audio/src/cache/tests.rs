use std::fs::{self, File};

use tempfile::TempDir;

use super::*;

fn demo_audio(name: &str) -> PathBuf {
    earwitness_model::testing::in_repository("assets/demo").join(name).join("call.flac")
}

fn cache_in(scratch: &TempDir, build: &str) -> Cache {
    Cache::new(scratch.path().join("cache"), 1 << 20, build.to_owned())
}

fn entries(scratch: &TempDir) -> usize {
    fs::read_dir(scratch.path().join("cache")).unwrap().count()
}

/// Every field of the result.
fn described(media: &Media, cache: Option<&Cache>) -> String {
    format!("{:?}", measure(media, &Thresholds::default(), cache).unwrap())
}

#[test]
fn what_is_read_back_is_exactly_what_was_measured() {
    let scratch = TempDir::new().unwrap();
    let cache = cache_in(&scratch, "one");
    let sides = Media::Two { agent: demo_audio("healthy").into(), caller: demo_audio("late-menu").into() };
    for media in [Media::One(demo_audio("slow-lookup").into()), sides] {
        let measured = described(&media, Some(&cache));
        assert!(cache.folder.read(cache.key(&media, Sensitivity::default()).unwrap()).is_some());
        assert!(measured == described(&media, Some(&cache)));
    }
    assert_eq!(entries(&scratch), 2);
}

#[test]
fn a_change_of_one_byte_or_of_the_build_changes_the_key_and_a_move_does_not() {
    let scratch = TempDir::new().unwrap();
    let (cache, usual, copy) = (cache_in(&scratch, "one"), Sensitivity::default(), scratch.path().join("call.flac"));
    let mut bytes = fs::read(demo_audio("healthy")).unwrap();
    fs::write(&copy, &bytes).unwrap();
    let (media, modified) = (Media::One(copy.clone().into()), copy.metadata().unwrap().modified().unwrap());
    let key = cache.key(&media, usual);
    assert_eq!(cache.key(&Media::One(demo_audio("healthy").into()), usual), key);
    assert_ne!(cache_in(&scratch, "two").key(&media, usual), key);
    bytes[20_000] ^= 1;
    fs::write(&copy, &bytes).unwrap();
    File::open(&copy).unwrap().set_modified(modified).unwrap();
    assert_ne!(cache.key(&media, usual), key);
}

#[test]
fn only_the_thresholds_of_sound_have_a_recording_measured_again() {
    let scratch = TempDir::new().unwrap();
    let (cache, media) = (cache_in(&scratch, "one"), Media::One(demo_audio("healthy").into()));
    let usual = serde_json::to_value(Thresholds::default()).unwrap();
    // The entry is that of other audio, so its length shows whether it was used or the file was decoded.
    let other = Media::One(demo_audio("slow-lookup").into());
    let other_ms = measure(&other, &Thresholds::default(), Some(&cache)).unwrap().recording.duration_ms;
    let [own_key, other_key] = [&media, &other].map(|media| cache.key(media, Sensitivity::default()).unwrap());
    cache.folder.write(own_key, &cache.folder.read(other_key).unwrap());

    let is_decoded_again = |name: &&String| {
        let mut changed = usual.clone();
        changed[name] = (usual[name].as_f64().unwrap() as i64 + 1).into();
        let measured = measure(&media, &serde_json::from_value(changed).unwrap(), Some(&cache)).unwrap();
        measured.recording.duration_ms != other_ms
    };
    let decoded_again: Vec<_> = usual.as_object().unwrap().keys().filter(is_decoded_again).collect();
    assert_eq!(decoded_again, ["audible_dbfs", "over_floor_db", "under_peak_db", "min_speech_ms"]);
}

#[test]
fn a_cache_that_cannot_be_written_changes_nothing() {
    let scratch = TempDir::new().unwrap();
    fs::write(scratch.path().join("cache"), "a file where the folder should be").unwrap();
    let media = Media::One(demo_audio("healthy").into());
    assert!(described(&media, Some(&cache_in(&scratch, "one"))) == described(&media, None));
}
