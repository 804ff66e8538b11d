//! The choices that a screen lists, as in `2) Delete` or `(y/n)`.

use std::sync::LazyLock;

use regex::Regex;

/// One thing that may be typed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub key: String,
    /// What the screen calls it. A word that is typed in full is its own label.
    pub label: String,
}

pub fn choices(screen: &str) -> Vec<Choice> {
    static WORDS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        [
            r#"['"](\w+)['"]"#,
            r"(\w+)/(\w+)(?:/(\w+))?(?:/(\w+))?",
            r"\((\w+) or (\w+)\)",
        ]
        .map(|pattern| Regex::new(pattern).expect("the pattern is valid"))
    });
    let mut all = Vec::from_iter(screen.lines().flat_map(labelled));
    for found in WORDS
        .iter()
        .flat_map(|pattern| pattern.captures_iter(screen))
    {
        all.extend(found.iter().skip(1).flatten().map(|word| Choice {
            key: word.as_str().into(),
            label: word.as_str().into(),
        }));
    }
    all.retain(|choice| choice.key.contains(char::is_alphanumeric));
    all
}

/// Labels follow their keys, unless the line's last key has none after it.
fn labelled(line: &str) -> Vec<Choice> {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?:^|[\s(\[,])(-?\d{1,4}|[A-Za-z])(?:[.)\]:]| -| =| for| to| if)\s+(\D)|\((\d{1,2})\)|\[([A-Za-z])\]|^\s*(\d)[.)-](\pL)|\(([A-Za-z])\)";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut keys = Vec::new();
    for found in KEY.captures_iter(line) {
        let (whole, mut groups) = (found.get_match(), found.iter().skip(1).flatten());
        let key = groups.next().map_or("", |key| key.as_str());
        keys.push((
            key,
            whole.start(),
            groups.next().map_or(whole.end(), |label| label.start()),
        ));
    }
    let are_labels_first = keys.last().is_some_and(|&(key, _, end)| {
        key.contains(char::is_numeric) && !line[end..].contains(char::is_alphabetic)
    });
    let choice = |(at, &(key, start, end)): (usize, &(&str, usize, usize))| {
        let label = match are_labels_first {
            true => &line[keys[..at].last().map_or(0, |before| before.2)..start],
            false => &line[end..keys.get(at + 1).map_or(line.len(), |next| next.1)],
        };
        let label = label.trim_matches(|it: char| !it.is_alphabetic());
        Choice {
            key: key.into(),
            label: if ["", "or"].contains(&label) {
                key
            } else {
                label
            }
            .into(),
        }
    };
    keys.iter().enumerate().map(choice).collect()
}

#[cfg(test)]
mod tests {
    use super::choices;

    #[test]
    fn keys_are_found_with_their_labels() {
        for (screen, wanted) in [
            ("1. Add a name\n2.Quit\nChoice: ", "1=Add a name 2=Quit"),
            ("[a] push [b] pop", "a=push b=pop"),
            ("heads (0), tails (1): ", "0=heads 1=tails"),
            ("1 for tea, 2 for milk", "1=tea 2=milk"),
            ("Again (y/n)? ", "y=y n=n"),
            ("Again? [Y] or [N]: ", "Y=Y N=N"),
            ("Total: 12.5", ""),
        ] {
            let found = choices(screen)
                .into_iter()
                .map(|it| format!("{}={}", it.key, it.label));
            assert_eq!(Vec::from_iter(found).join(" "), wanted);
        }
    }
}
