//! Shorter forms of a list, for shrinking.

/// Copies of a list with runs of items left out, the longest runs first.
pub fn with_runs_removed<T: Clone>(items: &[T]) -> impl Iterator<Item = Vec<T>> {
    let halve = |&length: &usize| (length > 1).then(|| length.div_ceil(2));
    let lengths = std::iter::successors(Some(items.len().div_ceil(2)), halve);
    lengths
        .filter(|&length| length > 0)
        .flat_map(move |length| {
            let without_run_at = move |start: usize| {
                [&items[..start], &items[(start + length).min(items.len())..]].concat()
            };
            (0..items.len()).step_by(length).map(without_run_at)
        })
}
