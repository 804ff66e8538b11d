//! Finding the different things that a program can do, its extremes and rare outcomes among them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::player::{Steerer, choices_of, is_sound};
use crate::base::rng::Rng;
use crate::base::text::CodePage;
use crate::output::{self, numbers};
use crate::recording::Recording;
use crate::recording::draws::{Plan, TOP};
use crate::search;
use crate::suite::Case;

const MOST_CASES: usize = 8;
const MOST_LINES: usize = 200;
/// What a feature is worth: a line or an extreme; a combination of lines; a line with its values.
const NEW_LINE: usize = 400;
const NEW_TURN: usize = 20;
const NEW_VALUES: usize = 1;

/// One run, of the case with this name.
#[derive(Clone, Serialize, Deserialize)]
pub struct SampleRun {
    pub case: String,
    pub recording: Recording,
}

type Extremes = BTreeMap<(String, usize), [f64; 2]>;

/// What a run shows, each with its worth.
type Features = BTreeMap<String, usize>;

/// A line without its digits and spaces.
fn template_of(line: &str) -> String {
    line.replace(
        |letter: char| letter.is_ascii_digit() || letter.is_whitespace(),
        "",
    )
}

/// The first lines, each with what was typed before it.
fn turns_of(recording: &Recording, code_page: CodePage) -> Vec<(&str, String)> {
    let lines = output::lines(recording, code_page).take(MOST_LINES);
    Vec::from_iter(lines.map(|line| {
        let before = recording.steps[..line.step]
            .last()
            .filter(|_| !line.is_in_file);
        (before.and_then(|it| it.line()).unwrap_or(""), line.text)
    }))
}

/// The least and the greatest number at each place of each line.
fn extremes<'s>(recordings: impl Iterator<Item = &'s Recording>, code_page: CodePage) -> Extremes {
    let mut extremes = BTreeMap::new();
    for (_, line) in recordings.flat_map(|it| turns_of(it, code_page)) {
        let template = template_of(&line);
        for (place, value) in output::values(&line).enumerate() {
            let [least, greatest] = extremes
                .entry((template.clone(), place))
                .or_insert([value; 2]);
            (*least, *greatest) = (least.min(value), greatest.max(value));
        }
    }
    extremes
}

fn features(recording: &Recording, extremes: &Extremes, code_page: CodePage) -> Features {
    let (mut features, mut before) = (Features::new(), (String::new(), String::new()));
    let has_error = recording.uncaught_error.is_some();
    features.insert(format!("{:?} {has_error}", recording.ending), NEW_LINE);
    let mut census = BTreeMap::<char, usize>::new();
    for (typed, line) in turns_of(recording, code_page) {
        // Nearly every board is new. What tells is how many of each sign it has.
        if !line.contains(char::is_alphanumeric) && !line.trim().is_empty() {
            line.chars()
                .for_each(|sign| *census.entry(sign).or_default() += 1);
            features.insert(format!("{}\n{line}", before.0), NEW_VALUES);
            continue;
        }
        let (template, values) = (template_of(&line), Vec::from_iter(output::values(&line)));
        for (place, pair) in values.windows(2).enumerate() {
            features.insert(
                format!("{template} {place} {:?}", pair[0].total_cmp(&pair[1])),
                NEW_LINE,
            );
        }
        for (place, value) in values.iter().enumerate() {
            if values[..place].contains(value) {
                features.insert(format!("{template} repeats"), NEW_LINE);
            }
            if extremes
                .get(&(template.clone(), place))
                .is_some_and(|ends| ends.contains(value))
            {
                features.insert(format!("{template} {place} = {value}"), NEW_LINE);
            }
        }
        features.insert(format!("{typed}\n{}\n{template}", before.0), NEW_TURN);
        features.insert(format!("{typed}\n{}\n{template}\n", before.1), NEW_VALUES);
        features.insert(template.clone(), NEW_LINE);
        before = (template, line);
    }
    features.extend(
        census
            .iter()
            .map(|(sign, count)| (format!("{count} × {sign}"), NEW_LINE)),
    );
    features
}

/// What a pass of `explore` goes by.
struct Exploring<'e, 'c> {
    /// A pass may choose another.
    case: &'c Case,
    cases: &'e [&'c Case],
    /// How many draws the case's first run made.
    count: usize,
    /// The runs that showed something new.
    novel: Vec<&'e SampleRun>,
    rng: &'e mut Rng,
}

/// Proposes the draws to force. The rest are random.
type DrawPass = fn(&mut Exploring) -> Vec<u32>;

/// Each case gets these in turn, and then the others over and over.
const FIRST_PASSES: [DrawPass; 8] = [
    at_random,
    lowest_draws,
    highest_draws,
    typed_numbers_less_one,
    at_random,
    typed_numbers,
    last_typed_first::<1>,
    last_typed_first::<0>,
];
const FURTHER_PASSES: [DrawPass; 4] = [equal_draws, one_draw_changed, at_random, at_random];

fn at_random(_: &mut Exploring) -> Vec<u32> {
    Vec::new()
}

fn lowest_draws(exploring: &mut Exploring) -> Vec<u32> {
    vec![0; exploring.count]
}

fn highest_draws(exploring: &mut Exploring) -> Vec<u32> {
    vec![TOP; exploring.count]
}

fn equal_draws(exploring: &mut Exploring) -> Vec<u32> {
    vec![exploring.rng.below(16) as u32; exploring.count]
}

fn typed_numbers(exploring: &mut Exploring) -> Vec<u32> {
    numbers(&exploring.case.script)
        .filter_map(|number| number.parse().ok())
        .collect()
}

/// For a range that starts at 1.
fn typed_numbers_less_one(exploring: &mut Exploring) -> Vec<u32> {
    let typed = typed_numbers(exploring).into_iter();
    typed.filter_map(|number| number.checked_sub(1)).collect()
}

/// A win at the very last try, in a range that starts at `LEAST`.
fn last_typed_first<const LEAST: u32>(exploring: &mut Exploring) -> Vec<u32> {
    let typed = typed_numbers(exploring).into_iter().rev();
    typed
        .filter_map(|number| number.checked_sub(LEAST))
        .collect()
}

/// A rare outcome often lies one draw away from another.
fn one_draw_changed(
    Exploring {
        case,
        cases,
        novel,
        rng,
        ..
    }: &mut Exploring,
) -> Vec<u32> {
    if novel.is_empty() {
        return Vec::new();
    }
    let parent = rng.pick(novel);
    *case = cases
        .iter()
        .find(|case| case.name == parent.case)
        .unwrap_or(case);
    let mut forced = choices_of(&parent.recording);
    if !forced.is_empty() {
        let (draw, other) = (rng.below(forced.len()), *rng.pick(&forced));
        forced[draw] = if rng.one_in(2) {
            other
        } else {
            rng.below(TOP as usize) as u32
        };
    }
    forced
}

/// About `runs` runs, from all of the passes.
pub fn explore(player: &mut Steerer, cases: &[&Case], runs: usize) -> Result<Vec<SampleRun>> {
    let (mut samples, mut rng) = (Vec::<SampleRun>::new(), Rng::new(0));
    let (mut known, mut novel, mut counts) =
        (BTreeSet::new(), Vec::<usize>::new(), BTreeMap::new());
    let cases = &cases[..cases.len().min(MOST_CASES)];
    let passes = FIRST_PASSES.iter().chain(FURTHER_PASSES.iter().cycle());
    let turns = passes.flat_map(|pass| cases.iter().map(move |&case| (pass, case)));
    let rounds = if cases.is_empty() {
        0
    } else {
        runs.max(3 * cases.len())
    };
    for (round, (pass, case)) in turns.take(rounds).enumerate() {
        if player.is_spent() {
            break;
        }
        let mut exploring = Exploring {
            case,
            cases,
            count: counts.get(&case.name).copied().unwrap_or(0),
            novel: novel.iter().map(|&index| &samples[index]).collect(),
            rng: &mut rng,
        };
        let forced = pass(&mut exploring);
        let case = exploring.case;
        let recording = player.play(
            case,
            &Plan {
                forced,
                seed: round as u32 + 1000,
                ..Plan::default()
            },
        )?;
        counts
            .entry(case.name.clone())
            .or_insert(choices_of(&recording).len());
        let mut lines = features(&recording, &Extremes::new(), player.part.output_code_page);
        lines.retain(|feature, worth| *worth == NEW_LINE && known.insert(feature.clone()));
        if !lines.is_empty() && is_sound(&recording) {
            novel.push(samples.len());
        }
        samples.push(SampleRun {
            case: case.name.clone(),
            recording,
        });
    }
    Ok(samples)
}

/// The samples that add most to what is `known`, for the fewest draws.
pub fn most_telling(
    samples: &[SampleRun],
    known: &[&Recording],
    most: usize,
    code_page: CodePage,
) -> Vec<SampleRun> {
    let recordings = samples.iter().map(|sample| &sample.recording);
    let extremes = extremes(recordings.chain(known.iter().copied()), code_page);
    let seen: BTreeSet<_> = known
        .iter()
        .flat_map(|recording| features(recording, &extremes, code_page).into_keys())
        .collect();
    let with_news = |sample| {
        let sample: &SampleRun = sample;
        let all = features(&sample.recording, &extremes, code_page);
        let news = all
            .keys()
            .filter(|feature| !seen.contains(*feature))
            .cloned()
            .collect();
        ((sample, all), news)
    };
    let value = |(sample, all): &(&SampleRun, Features), news: &BTreeSet<String>| {
        100 * news.iter().map(|feature| all[feature]).sum::<usize>()
            / (20 + choices_of(&sample.recording).len())
    };
    let kept = search::fewest_that_cover(samples.iter().map(with_news).collect(), most, value);
    kept.into_iter()
        .map(|((sample, _), _)| sample.clone())
        .collect()
}

/// The shortest samples that each show a line after other values than any before.
pub fn variations(samples: &[SampleRun], most: usize, code_page: CodePage) -> Vec<SampleRun> {
    let mut shortest: Vec<_> = samples
        .iter()
        .map(|sample| (sample, turns_of(&sample.recording, code_page)))
        .collect();
    shortest.sort_by_cached_key(|(sample, _)| choices_of(&sample.recording).len());
    let (mut seen, mut chosen) = (BTreeSet::new(), Vec::new());
    for (sample, lines) in shortest {
        // What is typed may matter as much as what is drawn, but the same draws in another case seldom add much.
        let turns = lines
            .windows(2)
            .map(|pair| (pair[0].1.clone(), template_of(&pair[1].1)));
        // An ending may go wrong only after so many turns.
        let length = sample.recording.steps.len().to_string();
        let turns = turns.chain(lines.last().map(|last| (length, template_of(&last.1))));
        if turns.filter(|turn| seen.insert(turn.clone())).count() > 0 && chosen.len() < most {
            chosen.push(sample.clone());
        }
    }
    chosen
}
