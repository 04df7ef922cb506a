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
        assert!(cache.folder.read(cache.key(&media, &Thresholds::default()).unwrap()).is_some());
        assert!(measured == described(&media, Some(&cache)));
    }
    assert_eq!(entries(&scratch), 2);
}

#[test]
fn a_change_of_one_byte_of_the_settings_or_of_the_build_changes_the_key_and_a_move_does_not() {
    let scratch = TempDir::new().unwrap();
    let (cache, limits, copy) = (cache_in(&scratch, "one"), Thresholds::default(), scratch.path().join("call.flac"));
    let mut bytes = fs::read(demo_audio("healthy")).unwrap();
    fs::write(&copy, &bytes).unwrap();
    let (media, modified) = (Media::One(copy.clone().into()), copy.metadata().unwrap().modified().unwrap());
    let key = cache.key(&media, &limits);
    assert_eq!(cache.key(&Media::One(demo_audio("healthy").into()), &limits), key);
    assert_ne!(cache_in(&scratch, "two").key(&media, &limits), key);
    assert_ne!(cache.key(&media, &Thresholds { audible_dbfs: -54.5, ..limits }), key);
    bytes[20_000] ^= 1;
    fs::write(&copy, &bytes).unwrap();
    File::open(&copy).unwrap().set_modified(modified).unwrap();
    assert_ne!(cache.key(&media, &limits), key);
}

#[test]
fn a_cache_that_cannot_be_written_changes_nothing() {
    let scratch = TempDir::new().unwrap();
    fs::write(scratch.path().join("cache"), "a file where the folder should be").unwrap();
    let media = Media::One(demo_audio("healthy").into());
    assert!(described(&media, Some(&cache_in(&scratch, "one"))) == described(&media, None));
}
