//! Ways of drawing that no single change can steer: sorted rows, shuffles and boards.

use anyhow::Result;

use super::choices::{MOST_CHOICES, Row};
use super::descent::Descent;
use super::fit::Pairing;
use super::player::choices_of;
use crate::draws::{Draw, Plan};

const SHORTEST_ROW: usize = 3;

const MOST_FAILED_ROWS: usize = 2;

const MOST_PLACES_SKIPPED: u32 = 4;
/// After so many draws that only move an earlier card, a place is known to hold that card.
const DRAWS_TO_TELL: usize = 6;

/// The most runs that one cell of a board may take.
const MOST_FOR_CELL: usize = 400;

impl Descent<'_, '_> {
    /// Sorting hides which draw gave which number, so all the numbers of a line are tried at once.
    /// Says whether that has changed anything.
    pub fn mend_row(&mut self, token: usize) -> Result<bool> {
        let (tokens, lore) = (&self.target.reading.tokens, &self.player.skill.lore);
        let line: Vec<_> = (0..tokens.len())
            .filter(|&other| {
                tokens[other].line == tokens[token].line && tokens[other].number.is_some()
            })
            .collect();
        let is_hopeless = lore.row.is_none() && lore.failed_rows >= MOST_FAILED_ROWS;
        if self.pairing != Pairing::Loose
            || line.len() < SHORTEST_ROW
            || !line.contains(&token)
            || is_hopeless
            || !self.tried_rows.insert(line[0])
        {
            return Ok(false);
        }
        let longest_gap = self
            .draws()
            .get(self.next_row)
            .and_then(|draw| draw.range())
            .map_or(0, |range| range.min(MOST_CHOICES) as usize);
        let rows: Vec<_> = match lore.row {
            Some(row) => [row.gap]
                .into_iter()
                .filter(|_| self.next_row > 0)
                .chain(0..=longest_gap)
                .map(|gap| Row { gap, ..row })
                .collect(),
            None => (0..12)
                .map(|way| Row {
                    offset: 1 - way as u32 % 2,
                    labels: way / 2 % 3,
                    gap: way / 6,
                })
                .collect(),
        };
        let (is_known, mut nearly) = (lore.row.is_some(), None);
        let due = rows.first().map(|row| row.gap);
        for row in rows {
            let start = self.next_row + row.gap;
            let mut forced = choices_of(&self.best.recording);
            if self.player.is_spent() || start > forced.len() {
                break;
            }
            let choices = line.iter().skip(row.labels).filter_map(|&other| {
                Some((tokens[other].number? as u32).saturating_sub(row.offset))
            });
            forced.truncate(start);
            forced.extend(choices);
            let end = forced.len();
            let recording = self.player.play(
                self.target.case,
                &Plan {
                    forced,
                    seed: self.seed,
                    is_still: true,
                },
            )?;
            let tried = self.target.attempt(recording, self.pairing);
            if line.iter().all(|&other| tried.fit.matches[other].is_same())
                && tried.fit.is_better_than(&self.best.fit, &self.given_up)
            {
                let gap = if self.next_row > 0 {
                    row.gap
                } else {
                    self.player.skill.lore.row.map_or(0, |known| known.gap)
                };
                self.player.skill.lore.row = Some(Row { gap, ..row });
                (self.best, self.next_row, self.last) = (tried, end, (end, 0));
                self.reach.clear();
                return Ok(true);
            }
            let misses = line
                .iter()
                .filter(|&&other| !tried.fit.matches[other].is_same())
                .count();
            let keeps_earlier = (0..line[0])
                .all(|earlier| tried.fit.matches[earlier].is_same() >= self.has(earlier));
            // Only where the row was due: one that starts a draw off also misses by one.
            if is_known && misses == 1 && keeps_earlier && Some(row.gap) == due {
                nearly = nearly.or(Some((tried, end)));
            }
        }
        if let Some((tried, end)) = nearly {
            (self.best, self.next_row, self.last) = (tried, end, (end, 0));
            self.failed_row = Some(tokens[token].line);
            self.reach.clear();
            return Ok(true);
        }
        self.player.skill.lore.failed_rows += 1;
        Ok(false)
    }

    /// A shuffle that is written by hand deals the next card when some draw names the next place.
    pub fn name_place(&mut self, token: usize) -> Result<bool> {
        if !self.player.skill.strategy.start.is_for_shuffles() {
            return Ok(false);
        }
        // Cards that were right as they lay have taken their places too.
        for place in self.places_named..self.places_named + MOST_PLACES_SKIPPED {
            let mut has_moved = false;
            for draw in 0..self.draws().len() {
                if self.draws().get(draw).is_none_or(|it| {
                    it.choice == place || it.range().is_none_or(|range| range <= place)
                }) {
                    continue;
                }
                self.reach.remove(&draw);
                if self.try_choices(draw, vec![place], token)? {
                    self.places_named = place + 1;

                    return Ok(true);
                }
                has_moved |= self.moves(draw, token);
                // This place holds an earlier card.
                if self
                    .reach
                    .remove(&draw)
                    .flatten()
                    .is_some_and(|first| first < token)
                    && !has_moved
                    && draw >= DRAWS_TO_TELL
                {
                    break;
                }
            }
            if has_moved {
                let is_fetched = self.fetch_displaced(token, place)?;
                // A card that the program does deal may still be out of this search's reach.
                let ids = self.target.reading.tokens[token.saturating_sub(1)..]
                    .first_chunk()
                    .map(|[before, card]| (before.id, card.id));
                self.was_partial |= !is_fetched
                    && ids.is_some_and(|ids| self.player.skill.lore.dealt.contains(&ids));
                return Ok(is_fetched);
            }
        }
        Ok(false)
    }

    /// The card that is wanted may have lain in a place that was named before. It is then swapped in
    /// by the draw whose range ends at this place, and the earlier card takes its way through here.
    pub fn fetch_displaced(&mut self, token: usize, place: u32) -> Result<bool> {
        let Some(own) = self
            .draws()
            .iter()
            .position(|draw| draw.range() == Some(place + 1))
        else {
            return Ok(false);
        };
        let namers: Vec<_> = self.draws()[..own]
            .iter()
            .map(|draw| draw.choice)
            .enumerate()
            .filter(|&(_, named)| named < place)
            .collect();
        for (namer, earlier) in namers {
            self.vary(&[(namer, place), (own, earlier)], token)?;
            if self.has(token) {
                self.places_named = place + 1;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where a library shuffles the cells themselves, each draw names an item, so the whole board is set at once.
    pub fn lay_out(&mut self, cells: &[usize], token: usize) -> Result<bool> {
        let is_of_shuffle = |draw: &Draw| draw.range() == Some(cells.len() as u32 + 1);
        let mut runs = self.draws().windows(cells.len());
        let Some(first) = runs.position(|run| run.iter().all(is_of_shuffle)) else {
            return Ok(false);
        };
        let shown = cells
            .iter()
            .map(|&cell| self.best.fit.matches[cell].shown.map(|it| it.id));
        let order = order_after(&self.draws()[first..first + cells.len()]);
        let mut items: Vec<_> = order.into_iter().zip(shown).collect();
        let mut take_alike = |&cell: &usize| {
            let wanted = Some(self.target.reading.tokens[cell].id);
            let index = items.iter().position(|&(_, sign)| sign == wanted)?;
            Some(items.remove(index).0)
        };
        let alike: Vec<_> = cells.iter().map(&mut take_alike).collect();
        // The other cells show what follows from their neighbours, such as a count of mines.
        let chosen = alike
            .into_iter()
            .filter_map(|item| item.or_else(|| Some(items.pop()?.0)));
        let changes: Vec<_> = (first..).zip(chosen.map(|item| item + 1)).collect();
        self.vary(&changes, token)?;
        self.reach.clear();
        Ok(self.has(token))
    }

    /// On a board, a draw moves a sign from one cell to any other, and may take a second to say where.
    pub fn mend_cell(&mut self, token: usize) -> Result<bool> {
        let floor = self.player.runs_left().saturating_sub(MOST_FOR_CELL);
        let range_of = |this: &Self, draw: usize| {
            this.draws()
                .get(draw)
                .and_then(|it| it.range())
                .filter(|&range| range <= MOST_CHOICES)
        };
        let mut free = Vec::new();
        for draw in 0..self.draws().len() {
            let Some(range) = range_of(self, draw).filter(|&range| range > 1) else {
                continue;
            };
            let last = range - 1 - u32::from(self.draws()[draw].choice == range - 1);
            self.reach.remove(&draw);
            if self.try_choices(draw, vec![last], token)? {
                return Ok(true);
            }
            // Otherwise it holds a sign that is where it should be.
            if self
                .reach
                .remove(&draw)
                .flatten()
                .is_none_or(|first| first >= token)
                || last + 1 < range
            {
                free.push((draw, range));
            }
        }
        let singles = (0..MOST_CHOICES).flat_map(|choice| {
            free.iter()
                .filter(move |(_, range)| choice < *range)
                .map(move |&(draw, _)| vec![(draw, choice)])
        });
        let neighbours = free
            .windows(2)
            .rev()
            .filter(|pair| pair[0].0 + 1 == pair[1].0);
        let pairs = neighbours.flat_map(|pair| {
            let ((first, rows), (second, columns)) = (pair[0], pair[1]);
            (0..rows * columns)
                .map(move |cell| vec![(first, cell / columns), (second, cell % columns)])
        });
        for changes in singles.chain(pairs) {
            if self.has(token) || self.player.runs_left() <= floor {
                self.was_partial |= !self.has(token);
                break;
            }
            self.vary(&changes, token)?;
        }
        self.reach.clear();
        Ok(self.has(token))
    }
}

/// Which item a library's shuffle leaves in each place. Choice 0 moves nothing, and any other names an item.
fn order_after(shuffle: &[Draw]) -> Vec<u32> {
    let mut order: Vec<_> = (0..shuffle.len() as u32).collect();
    for (place, draw) in shuffle.iter().enumerate() {
        if let Some(other) = order.iter().position(|item| item + 1 == draw.choice) {
            order.swap(place, other);
        }
    }
    order
}
