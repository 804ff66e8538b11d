//! Each program here is a list of format strings, and the runs that it prints with them.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::judge::judge;
use super::literals::pieces_of;
use super::reading::CaseOutputs;
use super::table_tests::TABLE;
use crate::compare::difference::{Consequence, Difference};
use crate::findings::{Answers, OutputRule};
use crate::output::Screenful;
use crate::suite::spec::Comparison;

/// The screens, the script and the literals of a run that is written as in the table.
fn run_of(console: &str) -> (Vec<Screenful>, String, Vec<String>) {
    let (mut script, console) = match console.split_once(" ⇒ ") {
        Some((input, output)) => (input.to_string(), output),
        None => (String::new(), console),
    };
    let (mut screens, mut literals) = (Vec::new(), Vec::new());
    for step in console.split(">>") {
        let was_cleared = step.contains('⎚');
        let step = step.replace('⎚', "");
        let (text, typed) = step
            .split_once("<<")
            .map_or((&step[..], None), |(text, typed)| {
                (text, Some(typed.to_string()))
            });
        script.extend(typed.iter().map(|line| format!("{line}\n")));
        literals.push(Vec::from_iter(text.split(['{', '}']).step_by(2)).join("%s"));
        screens.push(Screenful {
            text: text.replace(['{', '}'], ""),
            typed,
            was_cleared,
        });
    }
    (screens, script, literals)
}

fn differences(reference: &[impl AsRef<str>], student: &[impl AsRef<str>]) -> Vec<Vec<Difference>> {
    let has_source = !reference[0].as_ref().starts_with("unread: ");
    let wanted: Vec<_> = reference
        .iter()
        .map(|console| run_of(console.as_ref().trim_start_matches("unread: ")))
        .collect();
    let given: Vec<_> = student
        .iter()
        .map(|console| run_of(console.as_ref()))
        .collect();
    let [pieces, own_pieces] = [&wanted, &given]
        .map(|runs| pieces_of(runs.iter().flat_map(|run| &run.2).map(String::as_str)));
    let how = Comparison::default();
    let samples: Vec<_> = (wanted.iter().zip(&given))
        .map(|(wanted, given)| CaseOutputs {
            expected: wanted.0.clone(),
            actual: Some(given.0.clone()),
            script: &wanted.1,
            how: &how,
            spelt: has_source.then_some(&pieces),
        })
        .collect();
    judge(&samples, Some(&own_pieces), &Answers::new())
}

fn letter(found: &[Difference]) -> char {
    let letters = found.iter().map(|difference| match difference.consequence {
        Consequence::Fails => 'F',
        Consequence::FailsUntil(_) => '!',
        Consequence::PassesUntil(_) => '?',
        Consequence::Wording => 'w',
    });
    letters
        .min_by_key(|&letter| "F!?w".find(letter))
        .unwrap_or('.')
}

fn verdicts(reference: &[impl AsRef<str>], student: &[impl AsRef<str>]) -> String {
    differences(reference, student)
        .iter()
        .map(|it| letter(it))
        .collect()
}

fn rows() -> impl Iterator<Item = (&'static str, &'static str)> {
    TABLE
        .iter()
        .flat_map(|(reference, rows)| rows.iter().map(|row| (*reference, *row)))
}

/// The verdicts that a row gets, unless they are those that it states.
fn other_verdicts((reference, row): (&str, &str)) -> Option<String> {
    let (student, wanted) = row.rsplit_once(" = ").unwrap();
    let [reference, student] = [reference, student].map(|it| Vec::from_iter(it.split(" | ")));
    let found = differences(&reference, &student);
    let mut verdicts: String = found.iter().map(|it| letter(it)).collect();
    if wanted.contains(' ') {
        let essences = BTreeSet::from_iter(found.iter().flatten().map(|it| &it.essence));
        verdicts += &format!(" {}", essences.len());
    }
    (verdicts != wanted).then_some(verdicts)
}

#[test]
fn each_row_gets_its_verdicts() {
    let wrong =
        rows().filter_map(|row| Some(format!("{:?} gives {}", row.1, other_verdicts(row)?)));
    let wrong = Vec::from_iter(wrong);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_rule_has_a_row_that_fails_without_it() {
    use OutputRule::*;
    let of_other_comparisons = [
        Exact,
        Tokens,
        UnorderedLines,
        Only,
        LongOutput,
        Bytes,
        FileMissing,
        Returned,
        StrayByte,
        ReadsAhead,
        Saved,
        TupleOrList,
        InPlace,
        TruthOrSign,
        OtherForm,
        Plot,
        Draws,
        Dialogue,
        Retry,
        Doubtful,
    ];
    let mut idle =
        BTreeSet::from_iter(OutputRule::all().filter(|it| !of_other_comparisons.contains(it)));
    for row in rows() {
        let (verdicts, used) = OutputRule::without(None, || other_verdicts(row));
        idle.retain(|&rule| {
            !used.contains(&rule)
                || OutputRule::without(Some(rule), || other_verdicts(row)).0 == verdicts
        });
    }
    assert!(idle.is_empty(), "no verdict changes without {idle:?}");
}

/// A program's constant text: a banner, a prompt, a label for each value, and a farewell.
/// Programs with different `letters` share no label, which could be a swapped one.
fn wordings(values: usize, letters: &str) -> impl Strategy<Value = Vec<String>> + use<> {
    let word = format!("[{letters}]{{3,6}}");
    let phrase =
        prop::string::string_regex(&format!("{word}( {word}| 7| 12){{0,2}}( [가-힣]{{2}})?"))
            .unwrap();
    let ending = "[:=] |: \\$| -> ";
    prop::collection::vec(
        (phrase, ending).prop_map(|(phrase, ending)| phrase + &ending),
        values + 3,
    )
}

fn printed(wording: &[String], values: &[i32], is_dialogue: bool) -> String {
    let input = format!("{}", 5000 + values.iter().sum::<i32>());
    let mut console = if is_dialogue {
        String::new()
    } else {
        format!("{input} ⇒ ")
    };
    console += &format!("{}\n{}", wording[0], wording[1]);
    if is_dialogue {
        console += &format!("<<{input}>>");
    }
    for (label, value) in wording[3..].iter().zip(values) {
        console += &format!("{label}{{{value}}}\n");
    }
    console + &wording[2]
}

/// A game of several turns: each answer brings one of the outcomes, and a `nudge` comes before the next prompt.
fn played(texts: &[String], nudge: Option<&String>, turns: &[usize]) -> String {
    let (prompt, outcomes) = (&texts[0], &texts[1..]);
    let turns = turns
        .iter()
        .map(|&it| format!("{prompt}: <<{}>>{}.\n", 10 * it, outcomes[it]));
    Vec::from_iter(turns).join(&nudge.map_or(String::new(), |it| format!("{it}!\n")))
}

/// Distinct phrases in a made-up language, none of them near another.
fn language(letters: &str, phrases: usize) -> impl Strategy<Value = Vec<String>> + use<> {
    let word = prop::string::string_regex(&format!("[{letters}]{{3}}")).unwrap();
    prop::collection::btree_set(word, 2 * phrases)
        .prop_map(|words| Vec::from_iter(Vec::from_iter(words).chunks(2).map(|two| two.join(" "))))
}

/// Runs that have each of three outcomes, in mid-game and at its end.
fn games() -> impl Strategy<Value = Vec<Vec<usize>>> {
    let more = prop::collection::vec(prop::collection::vec(0..3usize, 1..5), 0..3);
    more.prop_map(|more| [vec![vec![0, 1], vec![1, 2], vec![2, 0], vec![0]], more].concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::with_cases(200) })]

    #[test]
    fn translating_or_adding_a_courtesy_never_fails_and_a_swap_never_passes_unasked(
        (theirs, own) in (language("bcdfg", 5), language("jkqvz", 5)),
        runs in games(),
        (their_nudge, own_nudge, is_translated) in any::<(bool, bool, bool)>(),
        swapped in 1..3usize,
    ) {
        let play = |texts: &[String], has_nudge: bool| {
            Vec::from_iter(runs.iter().map(|turns| played(&texts[..4], has_nudge.then_some(&texts[4]), turns)))
        };
        let (reference, mut texts) = (play(&theirs, their_nudge), if is_translated { own } else { theirs });
        let right = verdicts(&reference, &play(&texts, own_nudge));
        prop_assert!(!right.contains(['F', '!']), "{right}");

        texts.swap(swapped, swapped + 1);
        let wrong = verdicts(&reference, &play(&texts, own_nudge));
        prop_assert!(wrong.contains(if is_translated { ['F', '!', '?'] } else { ['F'; 3] }), "{wrong}");
    }

    #[test]
    fn any_text_is_judged_and_equals_itself(
        runs in prop::collection::vec(["(yes|no|Max: |[-0-9.,e]{1,4}|[ \n*|=?(é한]|\\{[a1# ]{1,3}\\}|<<[1a]>>){0,14}"; 2], 1..4),
    ) {
        let [reference, student] = [0, 1].map(|side| runs.iter().map(|pair| pair[side].as_str()).collect::<Vec<_>>());
        prop_assert_eq!(verdicts(&reference, &student).len(), runs.len());
        prop_assert_eq!(verdicts(&reference, &reference), ".".repeat(runs.len()));
    }

    #[test]
    fn rewording_never_fails_and_a_changed_value_always_does(
        (theirs, own, runs) in (1..4usize).prop_flat_map(|values| {
            (wordings(values, "bcdfg"), wordings(values, "jkqvz"), prop::collection::vec(prop::collection::vec(-20..20, values), 2..6))
        }),
        is_dialogue: bool,
        (run, value, change) in (any::<prop::sample::Index>(), any::<prop::sample::Index>(), 1..9),
    ) {

        let print_all = |wording: &[String], runs: &[Vec<i32>]| -> Vec<String> {
            runs.iter().map(|values| printed(wording, values, is_dialogue)).collect()
        };
        let reference = print_all(&theirs, &runs);
        prop_assert_eq!(verdicts(&reference, &print_all(&own, &runs)), "w".repeat(runs.len()));

        let (mut changed, run) = (runs.clone(), run.index(runs.len()));
        *value.get_mut(&mut changed[run]) += change;
        let mut wanted = vec!["w"; runs.len()];
        wanted[run] = "F";
        prop_assert_eq!(verdicts(&reference, &print_all(&own, &changed)), wanted.concat());
    }
}
