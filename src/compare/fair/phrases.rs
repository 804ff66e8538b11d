//! The text of a program's runs, cut into phrases, and how each is used.

use crate::findings::OutputRule;
use crate::output::{TokenKind, choices};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::book::{RunCounts, TokenLine};
use super::lexicon;
use super::pairing::Side;
use super::slots::SlotRole;
use super::token::Term;
use super::values::{Alignment, Placed};

/// As the stars of "**Game over**".
const MOST_ORNAMENTS: usize = 6;
const MOST_LONE_LETTERS: usize = 4;
/// In typed lines.
const MOST_ECHOED: usize = 4;
const MOST_PROMPTS: usize = 100;
/// In tokens.
const LONGEST_CUT_AGAIN: usize = 24;

/// One text, wherever a program prints it.
pub struct Phrase<'a> {
    /// Its words and its signs of comparison. A lone capital keeps its case, since it names something.
    pub words: Vec<String>,
    /// As it was first printed, with its values.
    pub example: &'a str,
    pub tally: RunCounts,
    /// How often each run shows it at each step.
    pub moments: BTreeMap<(usize, usize), usize>,
    /// It always asks for input, or heads what follows.
    pub is_prompt: bool,
    /// It always goes with a value that is compared.
    pub is_label: bool,
    /// That value is more than an echo.
    pub labels_a_result: bool,
    /// It has stood in a list of bare values, as Fizz does.
    is_list_item: bool,
    /// The runs that show it before anything is typed.
    openings: RunCounts,
    /// It always follows a key that is written out, as a menu's choices do.
    is_choice: bool,
}

/// One printing of a phrase.
pub struct Saying<'a> {
    pub phrase: usize,
    pub line: &'a TokenLine<'a>,
    /// The compared values on its line, counted over the run.
    pub values: Range<usize>,
    /// It stands between two bare values of one list.
    pub is_list_item: bool,
}

/// A program's phrases, and the order in which each run says them.
pub struct Phrases<'a> {
    pub all: Vec<Phrase<'a>>,
    pub runs: Vec<Vec<Saying<'a>>>,
}

/// Cuts a line at punctuation, and where constant text gives way to text that was chosen.
fn cut(tokens: &[Term]) -> Vec<Range<usize>> {
    let mut cuts = vec![0];
    for at in 1..tokens.len() {
        let (before, token) = (&tokens[at - 1], &tokens[at]);
        let is_subject = token.is_value && tokens.get(at + 1).is_some_and(Term::is_prose);
        let compares =
            before.is_one_of(">") && at > 1 && is_operand(&tokens[at - 2]) && is_operand(token);
        let starts_text = tokens[at..]
            .iter()
            .take(MOST_ORNAMENTS)
            .find(|it| !(it.is_mark() && it.is_one_of("*~#=")));
        let ends_sentence = !before.is_value
            && before.is_one_of(":?>.!,;")
            && starts_text.is_some_and(Term::is_prose)
            && !compares;
        let ends_prompt = before.is_fixed
            && (before.is_one_of("?>") || (before.is_one_of(":") && is_subject))
            && token.is_value;
        let ends_fixed_text =
            before.is_fixed && token.is_prose() && !std::ptr::eq(before.piece, token.piece);

        let start = cuts[cuts.len() - 1];
        let is_lead_in = at == start + 2
            && before.is_one_of(":,")
            && lexicon::is_refusal(&tokens[start].lower());
        if (ends_sentence || ends_prompt || OutputRule::ChosenText.when(ends_fixed_text))
            && !OutputRule::LeadIn.when(is_lead_in)
        {
            cuts.push(at);
        }
    }
    cuts.push(tokens.len());
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// Joins and splits stretches where that gives the reference's phrases, since punctuation is wording.
fn cut_alike(
    stretches: Vec<Range<usize>>,
    theirs: &HashSet<&[String]>,
    words_in: &dyn Fn(Range<usize>) -> Vec<String>,
) -> Vec<Range<usize>> {
    let is_theirs = |stretch: Range<usize>| theirs.contains(&words_in(stretch)[..]);
    let mut alike: Vec<Range<usize>> = Vec::new();
    for stretch in stretches {
        if theirs.is_empty() || stretch.len() > LONGEST_CUT_AGAIN {
            alike.push(stretch);
        } else if let Some(last) = alike.last_mut()
            && last.len() <= LONGEST_CUT_AGAIN
            && OutputRule::Joined.when(
                !is_theirs(last.clone())
                    && !words_in(last.clone()).is_empty()
                    && is_theirs(last.start..stretch.end),
            )
        {
            last.end = stretch.end;
        } else if !is_theirs(stretch.clone())
            && let Some(at) = (stretch.start + 1..stretch.end)
                .rfind(|&at| is_theirs(stretch.start..at) && is_theirs(at..stretch.end))
            && OutputRule::RunTogether.is_on()
        {
            alike.extend([stretch.start..at, at..stretch.end]);
        } else {
            alike.push(stretch);
        }
    }
    alike
}

/// A value, or a letter that stands for one.
fn is_operand(token: &Term) -> bool {
    token.is_value || (token.kind == TokenKind::Word && token.text.len() == 1)
}

/// The sign that compares the value before these tokens with the one after.
fn comparison_in(between: &[Term], has_prose: bool) -> Option<&'static [&'static str]> {
    let sign: String = between.iter().take(3).map(|token| token.text).collect();
    Some(match sign.as_str() {
        "==" => &["=="],
        "=" if !has_prose => &["=="],
        "!=" | "≠" | "<>" => &["not", "=="],
        "<" => &["<"],
        ">" => &[">"],
        "<=" | "≤" => &["not", ">"],
        ">=" | "≥" => &["not", "<"],
        _ => return None,
    })
}

/// `is_constant` tells the values that are really part of the text, as the F of "grade %c".
fn words_of(tokens: &[Term], is_constant: impl Fn(usize) -> bool) -> Vec<String> {
    let mut words = Vec::new();
    let is_word = |&(at, token): &(usize, &Term)| {
        token.is_prose() || (token.kind == TokenKind::Word && is_constant(at))
    };
    for (at, token) in tokens.iter().enumerate().filter(is_word) {
        let is_article = at == 0
            && token.text == "A"
            && tokens.get(1).is_some_and(Term::is_prose)
            && tokens.len() > 3;
        let is_name = token.text.len() == 1 && token.text != token.lower() && !is_article;
        words.push(if OutputRule::Capital.when(is_name) {
            token.text.into()
        } else {
            token.lower()
        });
    }
    if OutputRule::SpacedOut
        .when(words.len() > MOST_LONE_LETTERS && words.iter().all(|word| word.len() == 1))
    {
        return vec![words.concat().to_lowercase()];
    }
    let places = |is_it: fn(&Term) -> bool| {
        Vec::from_iter((0..tokens.len()).filter(|&at| is_it(&tokens[at])).take(3))
    };
    let operands = match places(|token| token.is_value) {
        none if none.is_empty() => places(is_operand),
        values => values,
    };
    if let [left, right] = operands[..]
        && OutputRule::Sign.is_on()
    {
        let has_prose = tokens.iter().any(|it| it.is_prose() && !is_operand(it))
            || (tokens[right].is_value && !words.is_empty());
        let sign = comparison_in(&tokens[left + 1..right], has_prose);
        words.extend(sign.unwrap_or_default().iter().map(ToString::to_string));
    }
    words
}

impl<'a> Phrases<'a> {
    /// The reference's phrases or, given those, the student's.
    pub fn of(alignment: &Alignment<'a>, reference: Option<&Self>) -> Self {
        let side = reference.map_or(Side::Reference, |_| Side::Student);
        let theirs = reference.iter().flat_map(|phrases| &phrases.all);
        let theirs = HashSet::from_iter(theirs.filter(|it| !it.is_prompt).map(|it| &it.words[..]));
        let mut phrases = Self {
            all: Vec::new(),
            runs: Vec::new(),
        };
        let (book, mut known, mut in_menu) = (alignment.book(side), HashMap::new(), HashSet::new());
        let mut menu = book.tally(|line| line.is_opening.then_some(line.text));
        menu.retain(|_, tally| tally.runs() == book.runs.len());
        for (run_index, run) in book.runs.iter().enumerate() {
            let kept = alignment.kept(side, run_index);
            let constants = alignment.constants_aside(side, run_index);
            let mut sayings = Vec::new();
            let lines = run.lines.iter().enumerate();
            for (index, line) in lines.filter(|(_, line)| !line.is_redrawn) {
                let values = kept.partition_point(|placed| placed.value.line < index)
                    ..kept.partition_point(|placed| placed.value.line <= index);
                let on_line = &kept[values.clone()];
                let around = kept.get(values.start.wrapping_sub(1)..=values.start);
                let is_list_item = OutputRule::ListItem.when(on_line.is_empty())
                    && around.is_some_and(|two| {
                        two[0].value.slot == two[1].value.slot
                            && !two[0].slot.has_prose
                            && two[0].line.step == two[1].line.step
                    });
                let words_in = |stretch: Range<usize>| {
                    words_of(&line.tokens[stretch.clone()], |at| {
                        OutputRule::ConstantWord
                            .when(constants.contains(&(index, stretch.start + at)))
                    })
                };
                for stretch in cut_alike(cut(&line.tokens), &theirs, &words_in) {
                    let words = without_echo(
                        words_in(stretch.clone()),
                        &run.input[..line.step.min(run.input.len())],
                    );
                    if words.is_empty() {
                        continue;
                    }
                    let within =
                        |end: usize| on_line.partition_point(|placed| placed.value.token < end);
                    let own_values = &on_line[within(stretch.start)..within(stretch.end)];
                    let stands_out = side == Side::Student
                        || words.len() == line.tokens.iter().filter(|it| it.is_prose()).count();
                    let is_menu = menu.contains_key(line.text);
                    let is_apart =
                        OutputRule::AlsoInMenu.when(stands_out && !line.is_prompt && !is_menu);
                    let asks = OutputRule::AlsoAPrompt
                        .when(line.is_prompt && stretch.end == line.tokens.len());
                    let key = (is_apart && in_menu.contains(&words), words, asks);
                    in_menu.extend((is_menu && on_line.is_empty()).then(|| key.1.clone()));
                    let phrase = *known.entry(key).or_insert_with_key(|(_, words, _)| {
                        phrases.all.push(Phrase::new(words.clone(), line, &stretch));
                        phrases.all.len() - 1
                    });
                    phrases.all[phrase].note(run_index, line, &stretch, own_values);
                    phrases.all[phrase].is_list_item |= is_list_item;
                    phrases.all[phrase].is_choice &= on_line.is_empty() && lists_a_choice(line);
                    sayings.push(Saying {
                        is_list_item,
                        phrase,
                        line,
                        values: values.clone(),
                    });
                }
            }
            phrases.runs.push(sayings);
        }
        if OutputRule::Menu.is_on() {
            phrases.mark_menus();
        }
        phrases
    }

    /// A menu comes as often as the dialogue is long, but it is part of the prompt and says nothing.
    fn mark_menus(&mut self) {
        let runs = self.runs.len();
        let counts =
            |phrase: &Phrase| Vec::from_iter((0..runs).map(|run| phrase.tally.in_run(run)));
        let prompts = self.all.iter().filter(|phrase| phrase.is_prompt);
        let of_prompts: HashSet<_> = prompts.take(MOST_PROMPTS).map(counts).collect();
        for phrase in self.all.iter_mut().filter(|phrase| !phrase.is_label) {
            let is_repeated = phrase.tally.runs() == runs && !phrase.tally.is_constant(runs);
            let goes_with_a_prompt =
                (is_repeated || phrase.is_choice) && of_prompts.contains(&counts(phrase));
            phrase.is_prompt |= phrase.openings.runs() == runs
                || goes_with_a_prompt
                || (is_repeated && phrase.is_choice);
        }
    }
}

fn lists_a_choice(line: &TokenLine) -> bool {
    let first = line
        .tokens
        .iter()
        .find(|token| token.kind != TokenKind::Symbol);
    first.is_some_and(|token| match token.kind {
        TokenKind::Number => token.is_fixed || token.piece.len() > token.text.len(),
        _ => {
            token.text.len() == 1
                && choices(line.text)
                    .first()
                    .is_some_and(|it| it.key == token.text)
        }
    })
}

/// A program may spell out what was typed, in a sentence of its own for each order.
fn without_echo(mut words: Vec<String>, input: &[Vec<String>]) -> Vec<String> {
    let recent = input.iter().rev().take(MOST_ECHOED).rev().flatten();
    let typed = Vec::from_iter(recent.filter(|it| it.len() > 1).map(|it| it.to_lowercase()));
    let echoed = Vec::from_iter(words.iter().filter(|word| typed.contains(word)).cloned());
    if OutputRule::SpeltEcho
        .when(echoed.len() > 1 && echoed.len() < words.len() && typed.ends_with(&echoed))
    {
        words.retain(|word| !echoed.contains(word));
    }
    words
}

impl<'a> Phrase<'a> {
    fn new(words: Vec<String>, line: &TokenLine<'a>, stretch: &Range<usize>) -> Self {
        Self {
            words,
            example: &line.text
                [line.tokens[stretch.start].start..line.tokens[stretch.end - 1].end()],
            tally: RunCounts::default(),
            moments: BTreeMap::new(),
            is_prompt: true,
            is_label: true,
            labels_a_result: false,
            is_list_item: false,
            openings: RunCounts::default(),
            is_choice: true,
        }
    }

    /// Whether the input makes no difference to it, over this many runs.
    pub fn is_constant(&self, runs: usize) -> bool {
        self.tally.is_constant(runs) && !self.is_list_item
    }

    fn note(&mut self, run: usize, line: &TokenLine, stretch: &Range<usize>, values: &[Placed]) {
        let last = &line.tokens[stretch.end - 1];
        let ends_its_line = stretch.end == line.tokens.len();
        let asks = last.is_mark() && last.is_one_of(":?>");
        self.tally.add(run);
        *self.moments.entry((run, line.step)).or_default() += 1;
        if line.is_opening {
            self.openings.add(run);
        }
        self.is_prompt &= asks || line.is_opening || (line.is_prompt && ends_its_line);
        self.is_label &= values.iter().any(|it| it.slot.role > SlotRole::Constant);
        self.labels_a_result |= values.iter().any(|it| it.slot.role == SlotRole::Result);
    }
}
