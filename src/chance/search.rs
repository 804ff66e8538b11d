//! Searching one program's draws for a given output, from its first token to its last.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::choices::{self, MOST_CHOICES, Row};
use super::fit::{Fit, PAIRINGS, Pairing};
use super::player::{Player, Start, Strategy, choices_of};
use super::reading::{Reading, Vocabulary};
use crate::compare::numbers;
use crate::draws::{Draw, Plan, TOP};
use crate::recording::Recording;
use crate::rng::Rng;
use crate::suite::Case;

/// After this many tokens that draws change but cannot put right, the rest are left as they are.
const MOST_STUBBORN: usize = 3;
/// Where draws are made as they are needed, this many that show only later end the look for more.
const MOST_TOO_LATE: usize = 4;
const MOST_COMPARISONS: usize = 2;
const MOST_DEEP_LINES: usize = 2;
const SHORTEST_ROW: usize = 3;
const MOST_FAILED_ROWS: usize = 2;
const NEAR_DRAWS: usize = 6;
const JOINT_TRIES: usize = 40;
const MOST_PLACES_SKIPPED: u32 = 4;
/// The most runs that trying every choice of neighbouring draws may take, for one token.
const MOST_PAIRED: u32 = 600;
/// A draw of unknown range is left once this many choices in a row show nothing new.
const MOST_STALE: usize = 40;

/// An output to reach.
pub struct Target<'t> {
    pub case: &'t Case,
    pub vocabulary: &'t Vocabulary,
    reading: Reading,
    typed: Vec<f64>,
}

/// The nearest that a search came.
pub struct Nearest {
    pub recording: Recording,
    /// Tokens of the target that it lacks, and its own beyond those.
    pub distance: usize,
    /// How many of the tokens that it lacks are changed by some draw.
    pub stubborn: usize,
    /// The line of a draw that changes the first of those.
    pub line: Option<usize>,
    /// A draw changed only words that the other program does not have, so the search was blind to it.
    pub was_blind: bool,
    /// A draw that matters has more choices than were tried.
    pub was_partial: bool,
}

struct Attempt {
    recording: Recording,
    reading: Reading,
    fit: Fit,
}

struct Descent<'d, 'a> {
    player: &'d mut Player<'a>,
    target: &'d Target<'d>,
    pairing: Pairing,
    seed: u32,
    best: Attempt,
    /// For each draw that has been varied, the first token of the target that this changed.
    reach: BTreeMap<usize, Option<usize>>,
    given_up: BTreeSet<usize>,
    /// The draw that was last changed for the better, and its choice.
    last: (usize, u32),
    /// The draw after the last row that was set at once, and the first token of each row that was tried.
    next_row: usize,
    tried_rows: BTreeSet<usize>,
    /// The line that draws in a row make nearly, but not wholly.
    failed_row: Option<usize>,
    /// A change has moved later draws, as when each is made only as it is needed.
    has_shifted: bool,
    /// How many of a deck's places have been given their cards.
    places_named: u32,
    was_blind: bool,
    was_partial: bool,
}

impl<'t> Target<'t> {
    pub fn new(case: &'t Case, vocabulary: &'t Vocabulary, recording: &Recording) -> Self {
        let typed = numbers(&case.script)
            .filter_map(|number| number.parse().ok())
            .take(MOST_CHOICES as usize / 4)
            .collect();
        Self {
            case,
            vocabulary,
            reading: vocabulary.read(recording),
            typed,
        }
    }

    fn attempt(&self, recording: Recording, pairing: Pairing) -> Attempt {
        let reading = self.vocabulary.read(&recording);
        Attempt {
            fit: Fit::new(&self.reading, &reading, pairing),
            reading,
            recording,
        }
    }

    /// Whether a run shows just these tokens.
    pub fn is_shown_by(&self, recording: &Recording) -> bool {
        self.reading
            .first_difference(&self.vocabulary.read(recording))
            .is_none()
    }

    /// With the strategy that has worked. At first, with each way of pairing until one does.
    pub fn approach(&self, player: &mut Player, seed: u32) -> Result<Nearest> {
        let own = player.skill.strategy;
        let mut nearest = self.descend(player, own, seed, None)?;
        if nearest.distance == 0 || player.skill.comparisons >= MOST_COMPARISONS {
            return Ok(nearest);
        }
        player.skill.comparisons += 1;
        for pairing in PAIRINGS
            .into_iter()
            .filter(|&pairing| pairing != own.pairing)
        {
            if nearest.distance > 0 && !player.is_spent() {
                let other = self.descend(player, Strategy { pairing, ..own }, seed, None)?;
                if other.distance < nearest.distance {
                    (nearest, player.skill.strategy.pairing) = (other, pairing);
                }
            }
        }

        Ok(nearest)
    }

    /// From the step `deep_from` on, it tries far harder.
    pub fn descend(
        &self,
        player: &mut Player,
        strategy: Strategy,
        seed: u32,
        deep_from: Option<usize>,
    ) -> Result<Nearest> {
        let mut recording = player.play(
            self.case,
            &Plan {
                forced: Vec::new(),
                seed,
                is_still: true,
            },
        )?;
        let count = choices_of(&recording).len() as u32;
        let forced = match strategy.start {
            Start::Random => None,
            Start::Top => Some(vec![TOP; count as usize]),
            Start::Counting => Some((0..count).collect()),
            Start::Zero => Some(vec![0; count as usize]),
        };
        if let Some(forced) = forced {
            recording = player.play(
                self.case,
                &Plan {
                    forced,
                    seed,
                    is_still: true,
                },
            )?;
        }
        let descent = Descent {
            player,
            target: self,
            pairing: strategy.pairing,
            seed,
            best: self.attempt(recording, strategy.pairing),
            reach: BTreeMap::new(),
            given_up: BTreeSet::new(),
            last: (0, 0),
            next_row: 0,
            failed_row: None,
            tried_rows: BTreeSet::new(),
            has_shifted: false,
            places_named: 0,
            was_blind: false,
            was_partial: false,
        };
        descent.run(deep_from)
    }
}

impl Descent<'_, '_> {
    fn run(mut self, deep_from: Option<usize>) -> Result<Nearest> {
        let (mut stubborn, mut searched_deeply, mut line) = (Vec::new(), BTreeSet::new(), None);
        while let Some(token) = (0..self.best.fit.matches.len())
            .find(|&token| !self.has(token) && !self.given_up.contains(&token))
        {
            let is_cut_short = self
                .best
                .recording
                .drawn
                .as_ref()
                .is_some_and(|drawn| drawn.is_cut_short);
            if self.player.is_spent() || stubborn.len() >= MOST_STUBBORN || is_cut_short {
                break;
            }
            let wanted = self.target.reading.tokens[token];
            let is_deep = deep_from.is_some_and(|step| wanted.step >= step)
                && searched_deeply.len() < MOST_DEEP_LINES
                && !searched_deeply.contains(&wanted.line);
            let is_deep = is_deep
                && !stubborn.iter().any(|&earlier: &usize| {
                    searched_deeply.contains(&self.target.reading.tokens[earlier].line)
                });
            if self.mend_row(token)? || (self.player.skill.needs_pairs && self.vary_pairs(token)?) {
                continue;
            }
            if self.player.skill.names_places && self.name_place(token)? {
                continue;
            }
            let is_in_row = self.failed_row == Some(wanted.line);
            if (!is_in_row || is_deep)
                && (self.mend(token, false)? || (is_deep && self.mend_deeply(token)?))
            {
                continue;
            }
            searched_deeply.extend(is_deep.then_some(wanted.line));
            self.given_up.insert(token);
            if let Some(draw) = self.movers(token).first().copied().or(self
                .last
                .0
                .checked_sub(1)
                .filter(|_| is_in_row))
            {
                line = line.or(self.draws().get(draw).and_then(|draw| draw.line()));
                stubborn.push(token);
            }
        }
        let loosely = Fit::new(&self.target.reading, &self.best.reading, Pairing::Loose);
        Ok(Nearest {
            distance: loosely.misses() + loosely.extra,
            stubborn: stubborn
                .into_iter()
                .filter(|&token| !self.has(token))
                .count(),
            line,
            was_blind: self.was_blind,
            was_partial: self.was_partial,
            recording: self.best.recording,
        })
    }

    fn draws(&self) -> &[Draw] {
        self.best
            .recording
            .drawn
            .as_ref()
            .map_or(&[], |drawn| &drawn.draws)
    }

    fn has(&self, token: usize) -> bool {
        self.best.fit.matches[token].is_same()
    }

    fn moves(&self, draw: usize, token: usize) -> bool {
        let tokens = &self.target.reading.tokens;
        match (self.reach.get(&draw).copied().flatten(), self.pairing) {
            (Some(first), Pairing::Loose) => [first, first.saturating_sub(1)]
                .iter()
                .any(|&near| tokens[near].line == tokens[token].line),
            // Tokens that are missing have no place of their own.
            (Some(first), _) => {
                first == token
                    || (first > token
                        && self.best.fit.matches[first].at == self.best.fit.matches[token].at)
            }
            (None, _) => false,
        }
    }

    /// The draws that are known to change a token first.
    fn movers(&self, token: usize) -> Vec<usize> {
        (0..self.draws().len())
            .filter(|&draw| self.moves(draw, token))
            .collect()
    }

    /// Runs with some draws changed, and keeps that if it is better. Gives a mark of what it showed.
    fn vary(&mut self, changes: &[(usize, u32)], token: usize) -> Result<Option<u64>> {
        let mut forced = choices_of(&self.best.recording);
        for &(draw, choice) in changes {
            match forced.get_mut(draw) {
                Some(old) if !self.player.is_spent() => *old = choice,
                _ => return Ok(None),
            }
        }
        let recording = self.player.play(
            self.target.case,
            &Plan {
                forced,
                seed: self.seed,
                is_still: true,
            },
        )?;
        let tried = self.target.attempt(recording, self.pairing);
        let difference = self.best.reading.first_difference(&tried.reading);
        self.was_blind |=
            difference.is_none() && tried.recording.steps != self.best.recording.steps;
        let (draw, choice) = changes[0];
        let first = difference.map(|ours| self.best.fit.target_of(ours));
        if changes.len() == 1 {
            let known = self.reach.entry(draw).or_default();
            *known = known.iter().copied().chain(first).min();
        }
        let new_draws = tried
            .recording
            .drawn
            .as_ref()
            .map_or(&[][..], |drawn| &drawn.draws);
        let shown = tried.fit.matches[token].shown;
        if let (Some(shown), Some(&made), [_]) = (shown, new_draws.get(draw), changes)
            && (first == Some(token) || (tried.fit.matches[token].is_same() && !self.has(token)))
        {
            self.player.skill.lore.learn(made, shown);
        }
        let mark = tried
            .reading
            .tokens
            .iter()
            .fold(0_u64, |mark, token| mark.rotate_left(5) ^ token.id);
        if tried.fit.is_better_than(&self.best.fit, &self.given_up) {
            if !new_draws
                .iter()
                .map(|it| it.kind())
                .eq(self.draws().iter().map(|it| it.kind()))
            {
                self.reach.retain(|&other, _| other <= draw);
                self.has_shifted = true;
            }
            if self.last == (0, 0) && self.player.skill.strategy.pairing == Pairing::Prefix {
                self.player.skill.first_mover = draw;
            }
            (self.best, self.last) = (tried, (draw, choice));
        }
        Ok(Some(mark))
    }

    fn guesses(&self, draw: usize, token: usize) -> Vec<u32> {
        let (wanted, shown) = (
            self.target.reading.tokens[token],
            self.best.fit.matches[token].shown,
        );
        self.draws().get(draw).map_or(Vec::new(), |&draw| {
            self.player.skill.lore.guesses(draw, wanted, shown)
        })
    }

    fn all_choices(&self, draw: usize) -> Vec<u32> {
        self.draws()
            .get(draw)
            .map_or(Vec::new(), |&draw| choices::all(draw, &self.target.typed))
    }

    /// Says whether the token came right.
    fn try_choices(&mut self, draw: usize, choices: Vec<u32>, token: usize) -> Result<bool> {
        let is_open = self
            .draws()
            .get(draw)
            .is_some_and(|draw| draw.range().is_none());
        let (mut seen, mut stale) = (BTreeSet::new(), 0);
        for choice in choices {
            let Some(mark) = self.vary(&[(draw, choice)], token)? else {
                break;
            };
            stale = if seen.insert(mark) { 0 } else { stale + 1 };
            if self.has(token) || (is_open && stale == MOST_STALE) {
                break;
            }
        }
        Ok(self.has(token))
    }

    /// Each guess is made afresh, since the last may have taught something.
    fn try_guesses(&mut self, draw: usize, token: usize, most: usize) -> Result<bool> {
        let mut tried = BTreeSet::new();
        while let Some(guess) = self
            .guesses(draw, token)
            .into_iter()
            .find(|guess| !tried.contains(guess))
        {
            if self.has(token) || tried.len() == most {
                break;
            }
            tried.insert(guess);
            self.vary(&[(draw, guess)], token)?;
        }
        Ok(self.has(token))
    }

    /// Sorting hides which draw gave which number, so all the numbers of a line are tried at once.
    /// Says whether that has changed anything.
    fn mend_row(&mut self, token: usize) -> Result<bool> {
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

    /// Finds the draws that change a token, and tries their choices.
    fn mend(&mut self, token: usize, looks_everywhere: bool) -> Result<bool> {
        for draw in self.movers(token) {
            if self.try_guesses(draw, token, 2)? {
                return Ok(true);
            }
        }
        let (count, mut too_late) = (self.draws().len(), 0);
        let mut swept = BTreeSet::new();
        let from = if self.reach.is_empty() && self.last == (0, 0) {
            self.player.skill.first_mover
        } else {
            self.last.0
        };
        for draw in (from..count).chain((0..from.min(count)).rev()) {
            let is_early_stop = too_late >= MOST_TOO_LATE && self.has_shifted && !looks_everywhere;
            if self.reach.contains_key(&draw) || (is_early_stop && draw >= from) {
                continue;
            }
            let opposite = self
                .draws()
                .get(draw)
                .filter(|it| it.range().is_none())
                .map(|it| (it.choice + TOP / 2 + 2) % TOP);
            let probe = self
                .guesses(draw, token)
                .first()
                .copied()
                .or(opposite)
                .or(self.all_choices(draw).first().copied());
            if self.try_choices(draw, Vec::from_iter(probe), token)? {
                return Ok(true);
            }
            // A guess can be the present choice under another name.
            if self.reach.get(&draw) == Some(&None)
                && opposite != probe
                && self.try_choices(draw, Vec::from_iter(opposite), token)?
            {
                return Ok(true);
            }
            if self.moves(draw, token) {
                let is_alone = self.pairing != Pairing::Loose && swept.insert(draw);
                if self.try_guesses(draw, token, 3)?
                    || (is_alone && self.try_choices(draw, self.all_choices(draw), token)?)
                {
                    return Ok(true);
                }
            } else if self
                .reach
                .get(&draw)
                .is_some_and(|&first| first > Some(token))
            {
                too_late += 1;
            }
        }
        for draw in self
            .movers(token)
            .into_iter()
            .filter(|draw| !swept.contains(draw))
            .take(NEAR_DRAWS)
        {
            if self.try_choices(draw, self.all_choices(draw), token)? {
                return Ok(true);
            }
        }
        let has_named = !self.player.skill.names_places && self.name_place(token)?;
        self.player.skill.names_places |= has_named;
        Ok(has_named)
    }

    /// A shuffle that is written by hand deals the next card when some draw names the next place.
    fn name_place(&mut self, token: usize) -> Result<bool> {
        if self.player.skill.strategy.start == Start::Random {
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
                    && draw >= NEAR_DRAWS
                {
                    break;
                }
            }
            if has_moved {
                break;
            }
        }
        Ok(false)
    }

    fn mend_deeply(&mut self, token: usize) -> Result<bool> {
        self.reach.clear();
        if self.mend(token, true)? {
            return Ok(true);
        }
        // A hidden draw may show here and also earlier, or under only some of its choices.
        let count = self.draws().len();
        let mut near: Vec<_> = (0..count)
            .filter(|&draw| !self.moves(draw, token))
            .collect();
        let is_later = |draw: usize| {
            self.reach
                .get(&draw)
                .is_some_and(|&first| first > Some(token))
        };
        near.sort_by_key(|&draw| (is_later(draw), draw.abs_diff(self.last.0)));
        near.truncate(NEAR_DRAWS);
        for &draw in &near {
            if self.try_choices(draw, self.all_choices(draw), token)? {
                return Ok(true);
            }
        }

        if !self.player.skill.needs_pairs && self.vary_pairs(token)? {
            self.player.skill.needs_pairs = true;
            return Ok(true);
        }
        let movers = self.movers(token);
        let is_wide = |&draw: &usize| {
            self.draws()
                .get(draw)
                .is_some_and(|it| it.range().is_some_and(|range| range > MOST_CHOICES))
        };
        self.was_partial |= movers.iter().chain(&near).any(is_wide)
            && self.target.reading.tokens[token].number.is_none();
        self.vary_jointly(
            &if movers.len() > 1 {
                movers
            } else {
                [movers, near].concat()
            },
            token,
        )
    }

    /// For a place on a grid, which two draws in a row choose.
    fn vary_pairs(&mut self, token: usize) -> Result<bool> {
        let is_drawing =
            self.target.reading.tokens[token].number.is_none() || self.pairing == Pairing::Loose;
        let (count, mut left) = (self.draws().len(), MOST_PAIRED);
        for first in (0..count.saturating_sub(1)).rev().filter(|_| is_drawing) {
            let range_of = |draw: usize| self.draws().get(draw).and_then(|draw| draw.range());
            let (Some(rows), Some(columns)) = (range_of(first), range_of(first + 1)) else {
                continue;
            };
            let Some(rest) = left.checked_sub(rows.saturating_mul(columns)) else {
                continue;
            };
            left = rest;
            for cell in 0..rows * columns {
                self.vary(
                    &[(first, cell / columns), (first + 1, cell % columns)],
                    token,
                )?;
                if self.has(token) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// For a token that no one draw decides, such as a sum, or three reels alike.
    fn vary_jointly(&mut self, draws: &[usize], token: usize) -> Result<bool> {
        let mut rng = Rng::new(self.seed.into());
        for round in 0..if draws.len() > 1 { JOINT_TRIES } else { 0 } {
            let first = rng.below(draws.len() - 1);
            let mut choose = |&draw: &usize| {
                (
                    draw,
                    if round < 8 {
                        round as u32
                    } else {
                        rng.below(TOP as usize) as u32
                    },
                )
            };
            let changed = if round < 8 || round % 2 == 0 {
                draws
            } else {
                &draws[first..first + 2]
            };
            self.vary(&Vec::from_iter(changed.iter().map(&mut choose)), token)?;
            if self.has(token) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
