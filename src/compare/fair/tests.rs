use super::*;

/// `<<line>>` marks what is typed.
fn screens(console: &str) -> (Vec<Screen>, String) {
    let (mut screens, mut script) = (Vec::new(), String::new());
    for piece in console.split(">>") {
        let (text, typed) = piece
            .split_once("<<")
            .map_or((piece, None), |(text, typed)| {
                (text, Some(typed.to_string()))
            });
        script.extend(typed.iter().map(|line| format!("{line}\n")));
        screens.push(Screen {
            text: text.into(),
            typed,
        });
    }
    (screens, script)
}

/// Judges `actual` against the first of a suite's outputs, where `computed` are the words not in its source.
fn judge(suite: &[&str], computed: &str, actual: &str) -> &'static str {
    let computed: BTreeSet<String> = computed.split_whitespace().map(String::from).collect();
    let outputs: Vec<_> = suite
        .iter()
        .map(|console| (screens(console).0, Some(&computed)))
        .collect();
    let context = Context {
        vocabulary: &Vocabulary::learn(&outputs),
        computed: Some(&computed),
        script: &screens(suite[0]).1,
    };
    match compare(
        &outputs[0].0,
        &screens(actual).0,
        &Comparison::default(),
        context,
    ) {
        Outcome { wrong: Some(_), .. } => "wrong",
        Outcome { slips, .. } if slips.is_empty() => "same",
        _ => "wording",
    }
}

#[track_caller]
fn assert_all(suite: &[&str], computed: &str, table: &[(&str, &str)]) {
    for (actual, verdict) in table {
        assert_eq!(judge(suite, computed, actual), *verdict, "{actual:?}");
    }
}

#[test]
fn numbers_are_values_and_labels_are_wording() {
    let suite = [
        "Enter 2 numbers: <<3 4>>Sum: 7\nAverage: 3.50\n",
        "Enter 2 numbers: <<1 1>>Sum: 2\nAverage: 1.00\n",
    ];
    assert_all(
        &suite,
        "",
        &[
            ("Enter 2 numbers:<<3 4>>\nSum: 7  \r\nAverage: 3.50", "same"),
            ("Entre two numbers > <<3 4>>total=7, mean=3.5\n", "wording"),
            ("<<3 4>>7\n3.50\n", "wording"),
            (
                "Enter 2 numbers: <<3 4>>The sum of 3 and 4 is 7\nAverage: 3.50\n",
                "wording",
            ),
            ("정수 2개 입력: <<3 4>>합: 7\n평균: 3.50\n", "wording"),
            ("Enter 3 numbers: <<3 4>>Sum: 7\nAverage: 3.50\n", "wrong"),
            ("Enter 2 numbers: <<3 4>>Sum: -7\nAverage: 3.50\n", "wrong"),
            ("Enter 2 numbers: <<3 4>>Sum: 7\nAverage: 3.00\n", "wrong"),
            ("Enter 2 numbers: <<3 4>>Sum: 7\n", "wrong"),
            (
                "Enter 2 numbers: <<3 4>>Sum: 3 4 7\nAverage: 3.50\n",
                "wrong",
            ),
        ],
    );
}

#[test]
fn result_words_are_never_wording() {
    assert_all(
        &["n? <<7>>Prime: Yes\n"],
        "",
        &[
            ("number? <<7>>prime? YES\n", "wording"),
            ("n? <<7>>Prime: No\n", "wrong"),
            ("n? <<7>>Prime:\n", "wrong"),
        ],
    );
    assert_all(
        &["2 is prime\n4 is not prime\n", "9 is not prime\n"],
        "",
        &[
            ("2 is a prime number.\n4 isn't a prime number.\n", "wording"),
            ("2 is not prime\n4 is prime\n", "wrong"),
            ("2 is prime\n4 is prime\n", "wrong"),
        ],
    );
    assert_all(
        &[
            "Sides: <<2 2 3>>Type: isosceles\n",
            "Sides: <<2 3 4>>Type: scalene\n",
        ],
        "",
        &[
            ("Three sides: <<2 2 3>>It is Isoceles.\n", "wording"),
            ("Sides: <<2 2 3>>Type: scalene\n", "wrong"),
            ("Sides: <<2 2 3>>Type: equilateral\n", "wrong"),
        ],
    );
    assert_all(
        &["Grade: A\n", "Grade: B\n"],
        "",
        &[
            ("You got a grade of A\n", "wording"),
            ("You got a B\n", "wrong"),
        ],
    );
    assert_all(
        &["Max: 4\n", "Max: 9\n"],
        "",
        &[("Maximum = 4\n", "wording"), ("Min: 4\n", "wrong")],
    );
    assert_all(
        &["3 < 4\n", "5 > 4\n"],
        "",
        &[("3<4\n", "wording"), ("3 > 4\n", "wrong")],
    );
}

#[test]
fn computed_text_must_be_exact() {
    assert_all(
        &[
            "Word: <<hello>>Reversed: OLLEH\n",
            "Word: <<ab>>Reversed: BA\n",
        ],
        "OLLEH BA",
        &[
            ("Type a word: <<hello>>Backwards it is OLLEH\n", "wording"),
            ("Word: <<hello>>Reversed: OLLE\n", "wrong"),
            ("Word: <<hello>>Reversed: olleh\n", "wrong"),
        ],
    );
    assert_all(
        &["X . .\n. O .\n", ". . X\n. O .\n"],
        "X O",
        &[("X..\n.O.\n", "wording"), (". X .\n. O .\n", "wrong")],
    );
}

#[test]
fn messages_that_answer_the_input_must_be_there() {
    let suite = [
        "1. Add\n2. Quit\n> <<5>>Invalid choice\n> <<2>>Goodbye\n",
        "1. Add\n2. Quit\n> <<1>>Added\n> <<2>>Goodbye\n",
    ];
    assert_all(
        &suite,
        "",
        &[
            (
                "1) add\n2) exit\n? <<5>>Wrong number!\n? <<2>>Bye\n",
                "wording",
            ),
            ("1. Add\n2. Quit\n> <<5>>> <<2>>Goodbye\n", "wrong"),
            ("1. Add\n2. Quit\n> <<5>>Added\n> <<2>>Goodbye\n", "wrong"),
        ],
    );
}

#[test]
fn repeating_the_input_in_a_heading_or_a_sentence_is_wording() {
    assert_all(
        &["? <<2>>2 4 6\n", "? <<3>>3 6 9\n"],
        "",
        &[
            ("? <<2>>Table of 2\n2 4 6\n", "wording"),
            ("? <<2>>Table of 5\n2 4 6\n", "wrong"),
            ("? <<2>>Table 2 2 4 6\n", "wrong"),
        ],
    );
    assert_all(
        &["? <<3 2>>Evens: 2\n", "? <<4 6>>Evens: 4 6\n"],
        "",
        &[("? <<3 2>>Found 3\nFound 2\n", "wrong")],
    );
    assert_all(
        &["? <<7>>7 is odd\n", "? <<8>>8 is even\n"],
        "",
        &[
            ("? <<7>>Odd\n", "wording"),
            ("? <<7>>Even\n", "wrong"),
            ("? <<7>>6 is odd\n", "wrong"),
        ],
    );
}

#[test]
fn a_unit_or_a_softer_refusal_is_wording() {
    let suite = ["? <<9>>Not enough.\nLeft: 5 won\n", "? <<1>>Left: 4 won\n"];
    assert_all(
        &suite,
        "",
        &[
            ("? <<9>>Not enough.\n잔액 5원\n", "wording"),
            ("? <<9>>Left: 5 won\n", "wrong"),
        ],
    );
    assert_all(
        &["? <<9>>Insufficient funds\n", "? <<1>>Done\n"],
        "",
        &[
            ("? <<9>>Sorry, too little money\n", "wording"),
            ("? <<9>>Done\n", "wrong"),
        ],
    );
}

#[test]
fn drawings_are_values() {
    assert_all(
        &["n: <<2>> *\n**\n", "n: <<3>>  *\n **\n***\n"],
        "",
        &[
            ("rows? <<2>> * \n**\n", "wording"),
            ("n: <<2>>*\n**\n", "wrong"),
        ],
    );
}

#[test]
fn words_outside_the_sources_strings_are_computed() {
    let source = [r#""Hello,\n%s %d times""#];
    assert_eq!(
        computed_words("Hello,\nKim 3 times", &source),
        BTreeSet::from(["Kim".to_string()])
    );
}
