//! Work that waits on a server and not on the cores.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Does `work` on each item, with up to `at_once` in hand.
pub fn each_at_once<T: Sync>(items: &[T], at_once: usize, work: impl Fn(&T) + Sync) {
    let next = AtomicUsize::new(0);
    std::thread::scope(|scope| {
        for _ in 0..at_once.min(items.len()) {
            scope.spawn(|| {
                while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
                    work(item);
                }
            });
        }
    });
}
