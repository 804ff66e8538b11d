//! Each program here is a list of format strings, and the runs that it prints with them.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::judge::judge;
use super::literals::pieces_of;
use super::reading::{Provenance, Sample};
use crate::compare::screen::Screen;
use crate::judgement::Answers;
use crate::suite::spec::Comparison;

/// A run is written with `<<typed>>` for input and `{…}` around what the program worked out.
/// In a batch, the input comes first, as `input ⇒ output`.
fn run_of(console: &str) -> (Vec<Screen>, String, Vec<String>) {
    let (mut script, console) = match console.split_once(" ⇒ ") {
        Some((input, output)) => (input.to_string(), output),
        None => (String::new(), console),
    };
    let (mut screens, mut literals) = (Vec::new(), Vec::new());
    for step in console.split(">>") {
        let (text, typed) = step.split_once("<<").map_or((step, None), |(text, typed)| {
            (text, Some(typed.to_string()))
        });
        script.extend(typed.iter().map(|line| format!("{line}\n")));
        literals.push(Vec::from_iter(text.split(['{', '}']).step_by(2)).join("%s"));
        screens.push(Screen {
            text: text.replace(['{', '}'], ""),
            typed,
            was_cleared: false,
        });
    }
    (screens, script, literals)
}

/// A letter for each run: `.` the same, `w` wording, `F` fails, `?` passes and `!` fails provisionally.
fn verdicts(reference: &[impl AsRef<str>], student: &[impl AsRef<str>]) -> String {
    let wanted: Vec<_> = reference
        .iter()
        .map(|console| run_of(console.as_ref()))
        .collect();
    let given: Vec<_> = student
        .iter()
        .map(|console| run_of(console.as_ref()))
        .collect();
    let [pieces, own_pieces] = [&wanted, &given]
        .map(|runs| pieces_of(runs.iter().flat_map(|run| &run.2).map(String::as_str)));
    let how = Comparison::default();
    let samples: Vec<_> = (wanted.iter().zip(&given))
        .map(|(wanted, given)| Sample {
            expected: wanted.0.clone(),
            actual: Some(given.0.clone()),
            script: &wanted.1,
            how: &how,
            provenance: Provenance::Spelt(&pieces),
        })
        .collect();
    let outcomes = judge(&samples, Some(&own_pieces), &Answers::new());
    let letters = outcomes.iter().map(|outcome| {
        match (outcome.wrong.is_some(), outcome.questions.is_empty()) {
            (true, true) => 'F',
            (true, false) => '!',
            (false, false) => '?',
            (false, true) if outcome.slips.is_empty() => '.',
            (false, true) => 'w',
        }
    });
    letters.collect()
}

/// Runs are parted by ` | `. A row is a student's runs, then ` = ` and the verdicts.
#[track_caller]
fn check(reference: &str, rows: &[&str]) {
    let runs = |text: &str| text.split(" | ").map(String::from).collect::<Vec<_>>();
    let mut wrong = Vec::new();
    for row in rows {
        let (student, wanted) = row.rsplit_once(" = ").unwrap();
        let found = verdicts(&runs(reference), &runs(student));
        if found != wanted {
            wrong.push(format!("{row:?} gives {found}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn prompts_banners_and_echoes_are_wording() {
    check(
        "3 4 ⇒ Product: {12} | 5 1 ⇒ Product: {5} | 2 9 ⇒ Product: {18}",
        &[
            "Give 2 factors: {12} | Give 2 factors: {5} | Give 2 factors: {18} = www",
            "{3} x {4} = {12} | {5} x {1} = {5} | {2} x {9} = {18} = www",
            "{12} is {3} times {4} | {5} is {5} times {1} | {18} is {2} times {9} = www",
            "No. {1}? No. {2}? 곱은 {12}입니다 | No. {1}? No. {2}? 곱은 {5}입니다 | No. {1}? No. {2}? 곱은 {18}입니다 = www",
            "{12}/100 | {5}/100 | {18}/100 = www",
            "a={3} b={4}\nGot {7} | a={5} b={1}\nGot {6} | a={2} b={9}\nGot {11} = FFF",
            "Read {3} {4}\nIs {12} | Read {5} {1} | Read {2} {9}\nIs {18} = wFw",
            "Product: {12} {0} | Product: {5} {0} | Product: {18} {0} = FFF",
            "sum {7}\nProduct: {12} | sum {6}\nProduct: {5} | sum {11}\nProduct: {18} = ???",
            "tmp {12}\nProduct: {7} | tmp {5}\nProduct: {6} | tmp {18}\nProduct: {11} = FFF",
        ],
    );
}

#[test]
fn the_references_own_echo_may_be_left_out_but_not_garbled() {
    check(
        "n? <<7>>{7} is odd | n? <<8>>{8} is even | n? <<3>>{3} is odd",
        &[
            "<<7>>Odd | <<8>>Even | <<3>>Odd = www",
            "<<7>>Not even | <<8>>An even number | <<3>>Not even = www",
            "<<7>>{1} is odd | <<8>>{0} is even | <<3>>{1} is odd = FFF",
            "<<7>>Even | <<8>>Odd | <<3>>Even = FFF",
            "Odd or even? <<7>> | Odd or even? <<8>>even | Odd or even? <<3>>odd = Fww",
            "<<7>>impar | <<8>>par | <<3>>impar = ???",
        ],
    );
}

#[test]
fn messages_are_told_apart_in_any_language() {
    check(
        "1 ⇒ Der Wert ist klein | 50 ⇒ Der Wert ist mittel | 99 ⇒ Der Wert ist riesig | 2 ⇒ Der Wert ist klein",
        &[
            "klein! | mittel! | riesig! | klein! = wwww",
            "Wert: klien | Wert: mittel | Wert: mittel | Wert: klien = wwFw",
            "klein | mittel | enorm | klein = ww?w",
            "klein | mittel | riesig | winzig = wwwF",
            "klein | mittel\nriesig | riesig |  = wFwF",
        ],
    );
}

#[test]
fn yes_and_no_go_by_their_sign() {
    check(
        "aba ⇒ yes | ab ⇒ no | cc ⇒ yes",
        &[
            "A palindrome | Not a palindrome | A palindrome = www",
            "{True} | {False} | {False} = wwF",
            "Not a palindrome | A palindrome | Not a palindrome = !!!",
            "yes | no\nyes | yes = .F.",
        ],
    );
    check(
        "4 ⇒ Twice: {8}\nPrime: no | 6 ⇒ Twice: {12}\nPrime: no",
        &["{8}\nPrime: yes | {12}\nPrime: yes = FF"],
    );
}

#[test]
fn each_message_comes_as_often_and_where_it_should() {
    check(
        "? <<0>>Too low. Try again.\n? <<0>>Too low. Try again.\n? <<5>>Got it | ? <<9>>Too high. Try again.\n? <<5>>Got it",
        &[
            "> <<0>>Low!\n> <<0>>Low!\n> <<5>>Done | > <<9>>High!\n> <<5>>Done = ww",
            "> <<0>>Low!\n> <<0>>> <<5>>Done | > <<9>>High!\n> <<5>>Done = Fw",
            "> <<0>>Too low, guess again: <<0>>Too low, guess again: <<5>>Done | > <<9>>Too high, guess again: <<5>>Done = ww",
        ],
    );
    check(
        "-1 ⇒ Invalid size | 4 ⇒ Area {16} | 0 ⇒ Invalid size",
        &["Error! | {16} | Error! = www", "{1} | {16} | Error! = Fww"],
    );
}

#[test]
fn a_refusal_may_be_reworded_but_not_dropped() {
    check(
        "9 9 ⇒ Invalid row\nInvalid column | 1 1 ⇒ {2}",
        &[
            "That was wrong\nError, out of range | {2} = w.",
            "Error\nError | {2} = w.",
        ],
    );
    check(
        "1 0 ⇒ Cannot divide by zero | 4 2 ⇒ {2} | x ⇒ Not found",
        &[
            "Error: division by zero | {2} | Missing! = w.?",
            "Division by zero | {2} | Found = ?.F",
        ],
    );
}

#[test]
fn labels_may_change_but_not_trade_places() {
    check(
        "abe ⇒ There are {2} vowels and {1} consonants | xyz ⇒ There are {0} vowels and {3} consonants | at ⇒ There are {1} vowels and {1} consonants",
        &[
            "Vowels: {2}\nOthers: {1} | Vowels: {0}\nOthers: {3} | Vowels: {1}\nOthers: {1} = www",
            "Consonants: {1}\nVowels: {2} | Consonants: {3}\nVowels: {0} | Consonants: {1}\nVowels: {1} = www",
            "Consonants: {2}\nVowels: {1} | Consonants: {0}\nVowels: {3} | Consonants: {1}\nVowels: {1} = FFw",
        ],
    );
    check(
        "5 9 ⇒ Profit: {4} | 9 2 ⇒ Loss: {7}",
        &[
            "Gain {4} | Deficit {7} = ww",
            "Profit {4} | Profit {7} = wF",
            "{4} | {7} = ??",
        ],
    );
}

#[test]
fn numbers_are_read_as_they_are_written() {
    check(
        "3 ⇒ From (0,{6}) on | 4 ⇒ From (0,{8}) on",
        &["From ({0.0},{6}) on | From ({0.0},{9}) on = wF"],
    );
    check(
        "3 ⇒ From ({0},{6}) on | 4 ⇒ From ({0},{8}) on",
        &["From (0,{6}) on | From (0,{9}) on = .F"],
    );
    check(
        "1 ⇒ Pay {1234.50} | 2 ⇒ Pay {0.25}",
        &[
            "Pay {1,234.50} | Pay {.25} = ww",
            "Zahle {1.234,50} | Zahle {0,25} = ww",
            "Pay {1.2345e+03} | Pay {25} = wF",
            "Pay {1234.5} | Pay {0.2} = w?",
        ],
    );
    check(
        "1 ⇒ ({1.5},{2.5}) {0.5} | 2 ⇒ ({1.0},{2.0}) {3.5}",
        &["({1.5},{2.5}) {-0.5} | ({1.0},{2.0}) {3.5} = F."],
    );
    check("1 ⇒ {10,200} | 2 ⇒ {1,2}", &["{10200} | {12} = FF"]);
    check(
        "1 ⇒ {07}:{05} | 2 ⇒ {11}:{30}",
        &["{7}:{05} | {11}:{30} = w.", "{7}:{5} | {11}:{30} = F."],
    );
    check("5 ⇒ {0101} | 9 ⇒ {1001}", &["{101} | {1001} = F."]);
}

#[test]
fn worked_out_words_and_symbols_must_be_exact() {
    check(
        "ab ⇒ Coded: {BA} | cd e ⇒ Coded: {E DC}",
        &[
            "Result {BA} | Result {E DC} = ww",
            "Coded: {ba} | Coded: {E DC E} = FF",
        ],
    );
    check(
        "1 ⇒ Sign is {+} | 2 ⇒ Sign is {k} | 3 ⇒ Sign is {.}",
        &["sign: {+}. | sign: {k}. | sign: {,}. = wwF"],
    );
    check(
        "1 ⇒ {[1, 2]} | 2 ⇒ {[]}",
        &[
            "{(1, 2)} | {()} = FF",
            "{[[1], 2]} | {None} = FF",
            "{1 2} |  = ww",
        ],
    );
}

#[test]
fn punctuation_and_spacing_count_in_a_text_that_is_transformed() {
    check(
        "Hi, you! ⇒ {HI, YOU!} | so  far ⇒ {SO  FAR}",
        &[
            "Upper: {HI, YOU!}. | Upper: {SO  FAR}. = ww",
            "{HI YOU} | {SO FAR} = FF",
        ],
    );
    check(
        "Hi, you! ⇒ {Hi you} | ok ⇒ {ok}",
        &["{Hi you!} | {ok} = F."],
    );
    check(
        "to be ⇒ {to}_{be} | or not ⇒ {or}_{not}",
        &["{to be} | {or not} = !!"],
    );
    check(
        "to be ⇒ {to\nbe} | or not ⇒ {or\nnot}",
        &[
            "{to be} | {or not} = !!",
            "* {to}\n* {be} | * {or}\n* {not} = ww",
        ],
    );
    check(
        "1 ⇒ {5} | 2 ⇒ {[6]} | 3 ⇒ {True}",
        &["{5} | {[6]} | {[True]} = ..F"],
    );
    check(
        "1 ⇒ Due: -${5} | 2 ⇒ Due: ${7}",
        &["Due: ${-5} | Due: -${7} = wF"],
    );
}

#[test]
fn drawings_and_grids_keep_their_shape() {
    check(
        "1 ⇒ {#} | 2 ⇒ { #\n##} | 3 ⇒ {  #\n ##\n###}",
        &[
            "=====\n{#}\n===== | =====\n{ #\n##}\n===== | =====\n{  #\n ##\n###}\n===== = www",
            "Rows: {#} | Rows: { #\n##} | Rows: {  #\n ##\n###} = www",
            "{#} | {#\n##} | {#\n##\n###} = .FF",
            "{ #} | {  #\n ##} | {   #\n  ##\n ###} = !!!",
        ],
    );
    check(
        "2 ⇒ {1 2\n2 4} | 3 ⇒ {1 2 3\n2 4 6}",
        &["{1\t2\n2\t4} | {1 2\n3 2\n4 6} = wF"],
    );
    check(
        "1 ⇒ {X . .\n. O .} | 2 ⇒ {. . X\n. O .}",
        &["{X..\n.O.} | {. X .\n. O .} = wF"],
    );
}

#[test]
fn games_and_menus_may_be_laid_out_freely() {
    check(
        "Move: <<r>>Computer: paper\nYou lose\nScore {0}-{1} | Move: <<p>>Computer: rock\nYou win\nScore {1}-{0} | Move: <<r>>Computer: rock\nDraw\nScore {0}-{0}",
        &[
            "== RPS ==\n<<r>>I chose paper. Sorry, you lost!\nYou: {0}, me: {1} | == RPS ==\n<<p>>I chose rock. You won!\nYou: {1}, me: {0} | == RPS ==\n<<r>>I chose rock. It's a tie!\nYou: {0}, me: {0} = www",
            "<<r>>paper\nYou win\n{0}:{1} | <<p>>rock\nYou win\n{1}:{0} | <<r>>paper\nDraw\n{0}:{0} = FwF",
        ],
    );
    check(
        "2 4 7 ⇒ {4} is not prime\n{7} is prime | 1 5 ⇒ {5} is prime | 2 3 9 ⇒ {3} is prime\n{9} is not prime",
        &[
            "composite\nprime | prime | prime\ncomposite = www",
            "{4}: prime\n{7}: not prime | {5}: prime | {3}: prime\n{9}: prime = FwF",
        ],
    );
    check(
        "5 ⇒ {1}\n{2}\nFizz\n{4}\nBuzz | 3 ⇒ {1}\n{2}\nFizz",
        &[
            "{1}, {2}, fizz, {4}, buzz | {1}, {2}, fizz = ww",
            "{1}\n{2}\nBuzz\n{4}\nFizz | {1}\n{2}\nBuzz = FF",
        ],
    );
    check(
        "3 ⇒ {3} x {1} = {3}\n{3} x {2} = {6} | 4 ⇒ {4} x {1} = {4}\n{4} x {2} = {8}",
        &[
            "Table of {3}\n{3}*{1}={3}\n{3}*{2}={6} | Table of {4}\n{4}*{1}={4}\n{4}*{2}={8} = ww",
            "{3} x {0} = {0}\n{3} x {1} = {3} | {4} x {0} = {0}\n{4} x {1} = {4} = FF",
        ],
    );
    check(
        "-2 ⇒ {-2.00} is negative | 0 ⇒ input is zero | 0.001 ⇒ {0.00} is positive",
        &[
            "{-2.00} is negative | {0.00} is zero | {0.00} is positive = .w.",
            "Negative | Zero | Positive = www",
            "{-2.00} | {0.00} | {0.00} = FFF",
        ],
    );
}

#[test]
fn a_menu_is_no_message_and_an_echoed_operator_no_result() {
    check(
        "1. Add\n2. Quit\n> <<2>> | 1. Add\n2. Quit\n> <<1>>Added\n1. Add\n2. Quit\n> <<2>>",
        &[
            "[1] more [2] stop\n? <<2>> | [1] more [2] stop\n? <<1>>Item added!\n[1] more [2] stop\n? <<2>> = ww",
            "? <<2>> | ? <<1>>? <<2>> = wF",
        ],
    );
    check(
        "3 + 4 ⇒ {3 + 4} = {7} | 6 * 2 ⇒ {6 * 2} = {12}",
        &["Result: {7} | Result: {8} = wF"],
    );
    check(
        "90 ⇒ 합격입니다 | 10 ⇒ 불합격입니다",
        &["결과: 합격 | 결과: 불합격 = ww"],
    );
}

#[test]
fn advice_from_the_other_side_is_asked_about() {
    check(
        "9 ⇒ Too high | 1 ⇒ Too low",
        &[
            "Lower! | Higher! = ??",
            "Too big, go lower | Too small, go higher = ww",
            "Too small | Too large = FF",
        ],
    );
}

#[test]
fn numbered_prompts_in_a_batch_are_wording() {
    check(
        "3 1 2 6 ⇒ {9} | 2 5 3 ⇒ {8} | 4 1 1 1 7 ⇒ {10}",
        &["a[{0}]=a[{1}]=a[{2}]={9} | a[{0}]=a[{1}]={8} | a[{0}]=a[{1}]=a[{2}]=a[{3}]={11} = wwF"],
    );
}

#[test]
fn bars_and_patterns_of_digits_are_drawings() {
    check(
        "2 ⇒ Ann: {**} | 3 ⇒ Ann: {***}",
        &["ann - {**} | ann - {****} = wF", "Ann: | Ann: = FF"],
    );
    check(
        "3 ⇒ {  1\n 22\n333} | 1 ⇒ {1}",
        &["{1\n22\n333} | {1} = F.", "{1 22 333} | {1} = F."],
    );
}

#[test]
fn a_hard_coded_answer_fails_where_it_is_wrong() {
    check(
        "1 ⇒ Count: {0} | 2 ⇒ Count: {3} | 3 ⇒ Count: {0}",
        &[
            "Count: {0} | Count: {0} | Count: {0} = .F.",
            "n {0} | n {0} | n {0} = wFw",
        ],
    );
    check("1 ⇒ yes | 2 ⇒ no", &["YES | YES = wF"]);
    check("1 ⇒ Hello there", &["hello, there! = w", " = F"]);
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

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Config::with_cases(200) })]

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
