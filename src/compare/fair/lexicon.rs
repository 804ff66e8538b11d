//! Everyday words, in English and some in Korean.
//!
//! They confirm or contradict what a program's runs suggest, so a verdict can differ in a language
//! that is missing here.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::findings::OutputRule;
use crate::output::lexemes;

/// Each row lists rival results, parted by `|`; words between two bars mean the same.
const RIVALS: [&str; 22] = [
    "yes true 예|no false 아니오 아니요",
    "even 짝수|odd 홀수",
    "prime|composite",
    "positive 양수|negative 음수|zero",
    "win wins won winner 승리|lose loses lost loser 패배|draw tie tied 무승부",
    "pass passed passes 합격|fail failed fails failing 불합격",
    "success successful successfully succeeded 성공|failure 실패",
    "accepted granted|rejected denied",
    "correct 정답|incorrect wrong 오답",
    "valid|invalid",
    "possible|impossible",
    "high higher big bigger large larger greater more above >|low lower small smaller less below <|equal equals same ==",
    "max maximum largest highest biggest greatest 최대 최댓값 최대값|min minimum smallest lowest least 최소 최솟값 최소값",
    "up|down",
    "increasing ascending|decreasing descending",
    "empty|full",
    "open opened unlocked|closed locked",
    "inside within|outside",
    "balanced|unbalanced",
    "profit gain|loss deficit",
    "you your player user|computer cpu",
    "upper uppercase|lowercase",
];
/// In these rows one side is not the denial of the other.
const NOT_COMPLEMENTS: [&str; 7] = ["max", "up", "increasing", "empty", "profit", "you", "upper"];
const DENIALS: &str = "not never none cannot t non neither isnt doesnt cant nao não nicht";
const KOREAN_DENIALS: [&str; 5] = ["아닙", "아니", "아님", "없", "않"];
const DENYING_PREFIXES: [&str; 9] = ["un", "in", "im", "non", "dis", "ir", "il", "a", "불"];
const REFUSALS: &str =
    "invalid error err wrong incorrect unable illegal insufficient impossible unknown 잘못 오류";
/// These can stand for a refusal, but are none by themselves.
const REGRETS: &str = "sorry bad lack only empty 부족 불가";
const RULES: &str = "cannot must should";
const STOPS: &str = "quit exit stop end finish finished done leave 종료 그만";
const GOES_ON: &str = "again continue another more play 계속 다시";
/// The id of a wording difference is made without these, so the list is fixed.
pub const FILLERS: [&str; 12] = [
    "a", "an", "the", "is", "are", "was", "of", "to", "s", "it", "be", "has",
];
const MORE_FILLERS: &str =
    "and this that there for have do does did isn don doesn didn can were than at please 입니다";

/// A word's place among the rivals.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct WordSense {
    /// The first word of its row, and of its side.
    pub row: &'static str,
    pub side: &'static str,
    /// It means "not" and the first word of its row.
    pub is_complement: bool,
}

pub fn sense(lower: &str) -> Option<WordSense> {
    static SENSES: LazyLock<HashMap<&str, WordSense>> = LazyLock::new(|| {
        let first_of = |words: &'static str| words.split([' ', '|']).next().unwrap_or(words);
        let mut senses = HashMap::new();
        for rivals in RIVALS {
            let row = first_of(rivals);
            let has_complement =
                rivals.matches('|').count() == 1 && !NOT_COMPLEMENTS.contains(&row);
            for words in rivals.split('|') {
                let side = first_of(words);
                let sense = WordSense {
                    row,
                    side,
                    is_complement: has_complement && side != row,
                };
                senses.extend(words.split(' ').map(|word| (word, sense)));
            }
        }
        senses
    });
    SENSES.get(lower).copied()
}

pub fn are_rivals(one: &str, other: &str) -> bool {
    sense(one)
        .zip(sense(other))
        .is_some_and(|(one, other)| one.row == other.row && one.side != other.side)
}

/// What `True`, `False` and their like are printed for: a choice, though no literal spells it.
pub fn is_truth(lower: &str) -> bool {
    ["true", "false"].contains(&lower)
}

pub fn is_denial(lower: &str) -> bool {
    DENIALS.split(' ').any(|word| word == lower)
        || KOREAN_DENIALS.iter().any(|denial| lower.contains(denial))
}

fn is_among(words: &str, lower: &str) -> bool {
    words.split(' ').any(|word| {
        word == lower
            || (!word.is_ascii() && lower.contains(word))
            || (word.len() >= 7 && is_misspelling(word, lower))
    })
}

pub fn is_refusal(lower: &str) -> bool {
    is_among(REFUSALS, lower)
}

pub fn is_regret(lower: &str) -> bool {
    is_among(REGRETS, lower)
}

pub fn is_rule(lower: &str) -> bool {
    is_among(RULES, lower)
}

/// Whether a screen seems to turn input down.
pub fn turns_down(screen: &str) -> bool {
    let lower = screen.to_lowercase();
    lexemes(&lower).any(|word| {
        is_refusal(word.text)
            || is_rule(word.text)
            || ["valid", "negative", "positive"].contains(&word.text)
    })
}

/// Whether a "yes" to a prompt seems to end the program.
pub fn offers_to_stop(prompt: &str) -> bool {
    let lower = prompt.to_lowercase();
    let has = |words: &str| lexemes(&lower).any(|word| is_among(words, word.text));
    has(STOPS) && !has(GOES_ON)
}

/// Whether a word shows that its language is one whose denials are known here.
pub fn is_known(lower: &str) -> bool {
    sense(lower).is_some()
        || is_denial(lower)
        || is_refusal(lower)
        || (is_filler(lower) && lower.len() > 1)
        || lower.starts_with(|first| ('가'..='힣').contains(&first))
}

pub fn is_filler(lower: &str) -> bool {
    FILLERS.contains(&lower) || MORE_FILLERS.split(' ').any(|word| word == lower)
}

/// Korean writes "is" as part of the word before it.
pub fn without_copula(word: &str) -> &str {
    let bare = ["입니다", "이에요", "이다", "임"]
        .iter()
        .find_map(|copula| word.strip_suffix(copula));
    bare.filter(|bare| OutputRule::Copula.when(!bare.is_empty()))
        .unwrap_or(word)
}

/// What a word would deny, if it starts with a prefix that denies.
pub fn stems(lower: &str) -> impl Iterator<Item = &str> {
    let stems = DENYING_PREFIXES
        .iter()
        .filter_map(|prefix| lower.strip_prefix(prefix));
    stems.filter(|stem| OutputRule::Prefix.when(stem.len() >= 4))
}

pub fn is_misspelling(intended: &str, written: &str) -> bool {
    let length = intended.chars().count();
    length >= 4
        && length.abs_diff(written.chars().count()) <= 2
        && strsim::damerau_levenshtein(intended, written) <= if length >= 7 { 2 } else { 1 }
        && !stems(intended).any(|stem| stem == written)
        && !stems(written).any(|stem| stem == intended)
        && !are_rivals(intended, written)
        && OutputRule::Misspelling.is_on()
}
