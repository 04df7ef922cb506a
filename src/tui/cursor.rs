//! Moving and scrolling in any list.

use super::keys::Action;

/// Where `action` takes a cursor among `len` entries; `None` if it is not a movement.
pub fn moved(action: Action, cursor: usize, len: usize, page_rows: usize) -> Option<usize> {
    let to = match action {
        Action::Move(rows) => cursor.saturating_add_signed(rows),
        Action::Page(pages) => cursor.saturating_add_signed(pages * page_rows.max(1) as isize),
        Action::First => 0,
        Action::Last => len,
        _ => return None,
    };
    Some(to.min(len.saturating_sub(1)))
}

/// The first visible entry, moved as little as shows the cursor and one entry on each side of it.
pub fn scrolled(top: usize, cursor: usize, len: usize, rows: usize) -> usize {
    let rows = rows.max(1);
    let neighbours = usize::from(rows >= 3);
    let lowest = (cursor + neighbours + 1).saturating_sub(rows);
    let highest = cursor.saturating_sub(neighbours);
    top.min(highest).max(lowest).min(len.saturating_sub(rows))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cursor_stops_at_both_ends() {
        assert_eq!(moved(Action::Move(-1), 0, 5, 3), Some(0));
        assert_eq!(moved(Action::Page(1), 3, 5, 3), Some(4));
        assert_eq!(moved(Action::Last, 0, 0, 3), Some(0));
        assert_eq!(moved(Action::Help, 2, 5, 3), None);
    }

    #[test]
    fn scrolling_keeps_a_neighbour_in_sight() {
        assert_eq!(scrolled(0, 4, 20, 5), 1);
        assert_eq!(scrolled(10, 10, 20, 5), 9);
        assert_eq!(scrolled(0, 19, 20, 5), 15);
    }
}
