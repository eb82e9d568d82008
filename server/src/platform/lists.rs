//! How every list is cut into pages and periods.

use domain::Timestamp;

use super::error::{Error, Result};

pub(crate) fn check_period(from: Option<Timestamp>, to: Option<Timestamp>) -> Result<()> {
    if from.zip(to).is_some_and(|(from, to)| from > to) {
        Err(Error::invalid("from: the period ends before it starts"))
    } else {
        Ok(())
    }
}

pub(crate) fn page_size(asked: Option<usize>) -> usize {
    asked.unwrap_or(50).clamp(1, 200)
}

/// Takes up to one row more than the page holds, which shows whether there is a next page.
/// Returns the page, and the cursor of its last row if there is.
pub(crate) fn paged<T, C>(
    mut rows: Vec<T>,
    size: usize,
    cursor: fn(&T) -> C,
) -> (Vec<T>, Option<C>) {
    let next = (rows.len() > size).then(|| cursor(&rows[size - 1]));
    rows.truncate(size);
    (rows, next)
}
