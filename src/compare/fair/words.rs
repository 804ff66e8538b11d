//! Output as numbers, words and symbols, and the everyday words that carry a result.

/// What a token of output is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Word,
    Symbol,
}

/// A number, word or symbol of output.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub lower: String,
}

/// Each row lists rival results, parted by `|`; words between two bars mean the same.
const RIVALS: [&str; 21] = [
    "yes|no",
    "true|false",
    "even 짝수 짝수입니다|odd 홀수 홀수입니다",
    "prime|composite",
    "leap|common ordinary",
    "positive 양수 양수입니다|negative 음수 음수입니다|zero",
    "win wins won winner 승리|lose loses lost loser 패배|draw tie 무승부",
    "pass passed passes success successful succeeded accepted 합격 성공|fail failed fails failure rejected denied 불합격 실패",
    "correct right 정답|incorrect wrong 오답",
    "valid|invalid",
    "possible|impossible",
    "high higher big bigger large larger greater more above|low lower small smaller less below|equal equals same",
    "max maximum largest highest biggest|min minimum smallest lowest",
    "up|down",
    "increasing ascending|decreasing descending",
    "empty|full",
    "open opened unlocked|closed locked",
    "inside|outside",
    "balanced|unbalanced",
    "예|아니오 아니요",
    "<|>",
];

const REFUSALS: [&str; 19] = [
    "not",
    "fail",
    "failure",
    "no",
    "never",
    "none",
    "cannot",
    "t",
    "invalid",
    "error",
    "err",
    "wrong",
    "incorrect",
    "failed",
    "unable",
    "illegal",
    "insufficient",
    "impossible",
    "unknown",
];
const KOREAN_REFUSALS: [&str; 7] = ["아닙", "아니", "아님", "없", "않", "잘못", "오류"];
/// These can stand for a refusal, but are none by themselves.
const REGRETS: [&str; 6] = ["sorry", "too", "lack", "short", "부족", "불가"];
const FILLERS: [&str; 12] = [
    "a", "an", "the", "is", "are", "was", "of", "to", "s", "it", "be", "has",
];

pub fn split(line: &str) -> Vec<Token<'_>> {
    let digits = |text: &str| {
        text.find(|letter: char| !letter.is_ascii_digit())
            .unwrap_or(text.len())
    };
    let mut tokens: Vec<Token> = Vec::new();
    let mut at = 0;
    while let Some(first) = line[at..].chars().next() {
        let rest = &line[at..];
        // The dash in "1-100" and in "--5" is not a sign.
        let is_sign = first == '-'
            && digits(&rest[1..]) > 0
            && !line[..at]
                .ends_with(|before: char| before.is_ascii_alphanumeric() || before == '-');
        let (kind, length) = if first.is_ascii_digit() || is_sign {
            let mut length = usize::from(is_sign) + digits(&rest[usize::from(is_sign)..]);
            for marks in [&["."][..], &["e+", "e-", "E+", "E-"]] {
                let tail = marks.iter().find_map(|mark| {
                    Some((mark.len(), digits(rest[length..].strip_prefix(mark)?)))
                });
                length += tail
                    .filter(|&(_, digits)| digits > 0)
                    .map_or(0, |(mark, digits)| mark + digits);
            }
            (Kind::Number, length)
        } else if first.is_alphabetic() {
            (
                Kind::Word,
                rest.find(|letter: char| !letter.is_alphabetic())
                    .unwrap_or(rest.len()),
            )
        } else {
            (Kind::Symbol, first.len_utf8())
        };
        if !first.is_whitespace() {
            tokens.push(Token {
                kind,
                text: &rest[..length],
                lower: rest[..length].to_lowercase(),
            });
        }
        at += length;
    }
    for at in 1..tokens.len().saturating_sub(1) {
        if ["<", ">"].contains(&tokens[at].text)
            && [at - 1, at + 1]
                .iter()
                .all(|&beside| tokens[beside].kind == Kind::Number)
        {
            tokens[at].kind = Kind::Word;
        }
    }
    tokens
}

/// A number without the zeros that only formatting adds. It stays text, so no digit is lost.
pub fn canonical(number: &str) -> String {
    if number.contains(['e', 'E']) {
        return number
            .parse::<f64>()
            .map_or_else(|_| number.into(), |value| value.to_string());
    }
    let digits = if number.contains('.') {
        number.trim_end_matches('0').trim_end_matches('.')
    } else {
        number
    };
    match digits.trim_start_matches(['-', '0']) {
        "" => "0".into(),
        digits => format!(
            "{}{}{digits}",
            if number.starts_with('-') { "-" } else { "" },
            if digits.starts_with('.') { "0" } else { "" }
        ),
    }
}

/// Which row of rivals a word is in, and on which side.
pub fn rivalry(lower: &str) -> Option<(usize, usize)> {
    static SIDES: std::sync::LazyLock<std::collections::HashMap<&str, (usize, usize)>> =
        std::sync::LazyLock::new(|| {
            let sides = RIVALS.iter().enumerate().flat_map(|(row, rivals)| {
                rivals
                    .split('|')
                    .enumerate()
                    .map(move |(side, words)| (row, side, words))
            });
            sides
                .flat_map(|(row, side, words)| {
                    words.split(' ').map(move |word| (word, (row, side)))
                })
                .collect()
        });
    SIDES.get(lower).copied()
}

pub fn is_misspelling(intended: &str, written: &str) -> bool {
    let length = intended.chars().count();
    let negates = |long: &str, short: &str| {
        ["un", "in", "im", "non", "dis", "ir", "il", "a", "불"]
            .iter()
            .any(|prefix| long.strip_prefix(prefix) == Some(short))
    };
    length >= 4
        && length.abs_diff(written.chars().count()) <= 2
        && strsim::damerau_levenshtein(intended, written) <= if length >= 8 { 2 } else { 1 }
        && !negates(intended, written)
        && !negates(written, intended)
}

/// Whether a line denies or refuses something.
pub fn is_refusal(tokens: &[Token]) -> bool {
    tokens
        .iter()
        .enumerate()
        .any(|(at, token)| match token.lower.as_str() {
            "t" => at > 0 && ["'", "’"].contains(&tokens[at - 1].text),
            // As in "No. 1".
            "no" => tokens[at + 1..]
                .iter()
                .find(|next| next.kind != Kind::Symbol)
                .is_none_or(|next| next.kind != Kind::Number),
            word => {
                REFUSALS.iter().any(|refusal| {
                    *refusal == word || (refusal.len() >= 7 && is_misspelling(refusal, word))
                }) || ["eror", "errror", "worng"].contains(&word)
                    || KOREAN_REFUSALS.iter().any(|refusal| word.contains(refusal))
            }
        })
}

pub fn is_regret(token: &Token) -> bool {
    REGRETS.iter().any(|regret| {
        token.lower == *regret || (!regret.is_ascii() && token.lower.contains(regret))
    })
}

pub fn is_filler(token: &Token) -> bool {
    FILLERS.contains(&token.lower.as_str()) && (token.text.len() > 1 || token.text == token.lower)
}
