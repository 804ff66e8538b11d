//! The rules by which outputs are compared, each with a name and a sentence for `check --explain`.
//!
//! Every heuristic of the fair comparison is here, and needs a row in `compare/fair/tests.rs` whose
//! verdict changes without it.

use serde::{Deserialize, Serialize};

macro_rules! rules {
    ($($name:ident $id:literal $sentence:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum OutputRule { $($name),* }

        /// Each rule with its id and its sentence.
        const RULES: &[(OutputRule, &str, &str)] = &[$((OutputRule::$name, $id, $sentence)),*];
    };
}

rules! {
    // What the suite chose, and what is not text.
    Exact "exact" "The text must be the very same."
    Tokens "tokens" "The tokens must agree one by one."
    UnorderedLines "unordered-lines" "The lines must agree, in any order."
    Only "only" "What the suite's patterns capture must agree."
    LongOutput "long-output" "An output of more than 2 MiB is compared by token."
    Bytes "bytes" "What is not text is compared byte by byte."
    FileMissing "file-missing" "Each file that the reference writes must be written."
    Returned "returned" "A function must give the values that the reference's gives."
    StrayByte "stray-byte" "A byte that no screen shows is a wording difference."
    ReadsAhead "reads-ahead" "Waiting for one more line is a wording difference."

    // Questions. Teachers store these ids with their answers, so they never change.
    Saved "saved" "A file that a later case loads may have a form of its own."
    TupleOrList "tuple-or-list" "A list may be as good as a tuple."
    InPlace "in-place" "A function that returns its result may leave its argument otherwise."
    TruthOrSign "truth-or-sign" "Of a yes or no only the truth may count, and of a comparison only the sign."
    OtherForm "other-form" "An object or a table may hold the right values in another form."
    Plot "plot" "A plot must show the reference's data, and may have another form."
    Draws "draws" "A random result was seen from only one of the two programs."
    Dialogue "dialogue" "A program may ask other things, in another order, or want other spellings."
    Retry "retry" "After a refusal, a program may go on where the reference asks again."
    Doubtful "doubtful" "A message or a label that looks wrong may be right all the same."
    Decimals "decimals" "A right number may have more or fewer decimals."
    Zeros "zeros" "A right number may start with zeros."
    Label "label" "A label of another value may be meant for this one."
    ExtraValues "extra-values" "Values that nothing explains may stand beside the right ones."
    Shift "shift" "A right drawing may be moved sideways as a whole."
    Pictures "pictures" "Pictures that the reference has ready-made may be left out altogether."
    Spacing "spacing" "The rows of a pattern may be spaced otherwise."
    Separators "separators" "The right words may be set apart otherwise."
    Meaning "meaning" "A phrase that comes where a message is lacking may mean it."
    Omission "omission" "A message that may be a prompt, or that another implies, may be left out."
    Nought "nought" "A line whose value is 0, or counts the turns, may be left out of a dialogue that goes on."
    Lag "lag" "Each result of a dialogue may come one typed line late."
    Unlabelled "unlabelled" "A value may go without the label that says which result it is."
    Order "order" "Messages that are no alternatives may come in another order."
    Misplaced "misplaced" "A courtesy may come where the reference has none."
    Complaint "complaint" "An error message may stand beside a right answer."

    // Which text is a value.
    LoneLetter "lone-letter" "A literal of one letter is a value, as a grade is."
    RunOn "run-on" "A long literal that ends inside a word runs into the next thing printed."
    Unit "unit" "A letter after a number is its unit, unless the reference has words as values."
    PromptText "prompt-text" "A number that is written into a prompt is wording."
    Ending "ending" "Two letters after a literal's last word, as a plural's, belong to it."
    Prompt "prompt" "The last line before typing asks, if it is unfinished or ends in : ? or >."
    Redrawn "redrawn" "A line that comes again after the screen is cleared says nothing new."
    FixedText "fixed-text" "Prose that every run prints is wording, with any digits in it."
    SpeltValue "spelt-value" "Prose that also comes with other digits states a value."
    SpeltConstant "spelt-constant" "One program may work out a constant that the other spells."
    Commas "commas" "A comma between digits may mark thousands or decimals."
    Opening "opening" "A line that opens every run holds no value, if the reference opens with none."
    WrittenOut "written-out" "A starting value may be written into the text."
    Dots "dots" "A dot between digits may stand for the colon of a time."
    Truth "truth" "True and False are messages, though no literal spells them."
    VaryingWord "varying-word" "Without the reference's source, a word that varies is a value."
    WantedWord "wanted-word" "A word that is one of the reference's values is a value."
    ProseWord "prose-word" "A word that the reference has only in its prose is no value."
    WordTable "word-table" "Words side by side that are each a literal are values."
    LoneSymbol "lone-symbol" "A worked-out symbol that stands alone is a value."
    Character "character" "One character after the same words is a value in all runs, if in any."
    Cells "cells" "The symbols that fill a board are values."
    Blanks "blanks" "The symbols that hide a word's letters are values."
    Bars "bars" "Symbols that end lines in bars of varying length are values."

    // Which values are compared.
    Constant "constant" "A value that is always the same may be left out or added."
    Echo "echo" "A value that was always typed in the same place repeats the input."
    RoundedEcho "rounded-echo" "A typed fraction may be repeated with fewer decimals."
    InflectedEcho "inflected-echo" "A typed word may be repeated with one more letter."
    InPrompt "in-prompt" "A value inside a prompt is no result."
    Counter "counter" "A value in prose that counts 1, 2, 3 is no result."
    Countdown "countdown" "A value in prose that falls by one each turn is no result."
    Picked "picked" "Values in prose that are some of the input, in order, may only repeat it."
    TypedBefore "typed-before" "A value cannot repeat what is typed only later."
    PickedAside "picked-aside" "Such values may be added beside others, or where no value is due."
    Extreme "extreme" "A value called the largest or smallest is a result, even if always typed last."
    Subject "subject" "The 7 of \"7 is prime\" may be left out."
    BesideResult "beside-result" "An echo or a counter on a result's line may be left out."
    ProvenEcho "proven-echo" "An echo in prose may be left out if three runs show it."
    InMessage "in-message" "An echo or a counter in a line that comes and goes may be left out."
    SameWords "same-words" "What both programs print in the same words is compared."
    LikeLabel "like-label" "The value whose label is most like a result's is compared."
    BareResult "bare-result" "Bare values in a row, and the last bare result, are compared."
    OnlyResults "only-results" "All but results are left out, if more runs then agree."
    LabelledExtra "labelled-extra" "A value with a label of its own may be added where each result has its name."
    SpeltExtra "spelt-extra" "A number that is part of a sentence, as in a menu, may be added."
    Restated "restated" "A right value may be printed again."

    // Values.
    WrongValue "wrong-value" "Each value must be the reference's."
    MissingValue "missing-value" "Each of the reference's results must be printed."
    SurplusValue "surplus-value" "No value may follow the last of the reference's."
    Silence "silence" "A program that prints nothing in any case fails."
    Garbage "garbage" "Bytes that are no text and in no literal fail the case."
    FloatNoise "float-noise" "Numbers that agree to twelve digits are equal."
    Padding "padding" "The zeros that the reference puts before a number count."
    DateField "date-field" "An hour, a day or a month may have a zero before it or not."
    SpeltWord "spelt-word" "A value that a literal spells may have other capitals or be misspelt."
    LabelOrder "label-order" "Results that have the reference's labels may come in any order."
    Rearranged "rearranged" "Labelled results may be found in a layout of the student's own."
    WrongLabel "wrong-label" "A value must not have another value's label."
    OppositeLabel "opposite-label" "A label that is the opposite of the right one is surely wrong."
    FalseExtreme "false-extreme" "A value that is called the smallest or largest, and is not, is a question."
    OtherKind "other-kind" "A word's label is not taken for a number's."
    EqualValues "equal-values" "Equal values may trade labels."

    // Drawings and punctuation.
    Drawing "drawing" "Rows of symbols must be the same, and in the same place."
    Banner "banner" "A constant row is decoration, if it is a literal or has symbols of its own."
    Ruler "ruler" "A row that stands alone and has one length is decoration."
    AllRows "all-rows" "A drawing is right if it is so with its decoration."
    EmptyList "empty-list" "A program that prints no brackets may print nothing for an empty list."
    GridRows "grid-rows" "The values of a grid must be in the same rows."
    Pattern "pattern" "Rows of digits that grow evenly are a grid."
    GridShape "grid-shape" "Rows of unequal length must be indented and spaced alike."
    Brackets "brackets" "Brackets that a language printed must be the same."
    Operator "operator" "The sign between two values of a sum must be the same."
    CellBars "cell-bars" "A value must stand between the same bars."
    ListCount "list-count" "A list is not a single value."
    Marks "marks" "A text that is worked out must keep and lose the same punctuation."
    TypedSpacing "typed-spacing" "Where the input has wide gaps, the gaps between its words count."
    JoinedWords "joined-words" "A sign that joins worked-out words counts."
    UnbrokenInput "unbroken-input" "The input as it came does not stand for its words on lines."

    // Which text is a message.
    LeadIn "lead-in" "\"Error:\" belongs to what follows it."
    ChosenText "chosen-text" "A phrase ends where constant text gives way to text that was chosen."
    Joined "joined" "Punctuation inside one of the reference's phrases does not part it."
    RunTogether "run-together" "Two of the reference's phrases with nothing between are still two."
    Sign "sign" "A sign of comparison between two values or letters is a message."
    Capital "capital" "A lone capital names something, so it is not an article."
    SpacedOut "spaced-out" "Letters that a banner sets apart are one word."
    ConstantWord "constant-word" "A worked-out word that never changes is part of its phrase."
    ListItem "list-item" "A word among bare values, as Fizz, has its place in their list."
    Menu "menu" "Text that opens every run, or comes with each prompt, is part of the prompt."
    AlsoAPrompt "also-a-prompt" "The same words are two phrases, if they ask in one place and tell in another."
    SpeltEcho "spelt-echo" "Typed words that a sentence repeats in their order are no part of its message."
    PlainLabel "plain-label" "A label with no alternative is wording."
    AlsoInMenu "also-in-menu" "A result is one even if the menu has the same words."
    BatchPrompt "batch-prompt" "Text that comes once for each thing read may be a prompt."
    OnlyWords "only-words" "Constant text is the result of a reference that prints nothing else."
    BothWays "both-ways" "Constant text is needed if the reference also prints its denial."
    OneCase "one-case" "With one case, an everyday result may depend on the input."

    // What a phrase means.
    Misspelling "misspelling" "A word within a letter or two of the reference's is that word."
    Prefix "prefix" "A prefix such as un- denies the word after it."
    Copula "copula" "The Korean for \"is\" is no part of the word before it."
    Advice "advice" "\"Lower\" may mean \"too high\" or \"too low\"."
    Rival "rival" "A phrase with the opposite of a message's word denies it."
    OwnWords "own-words" "A phrase with the words that only one message has is that message."
    WholeResult "whole-result" "All the words of a result count for more than some of another message's."
    Story "story" "A long phrase may have a message's words by chance."
    Pronoun "pronoun" "\"You\" alone names no message."
    Reworded "reworded" "A phrase in other words may deny without a \"not\"."
    SoftRefusal "soft-refusal" "A word of refusal or regret does for a \"not\"."
    ConstantPhrase "constant-phrase" "What every run prints stands for no message that varies."
    Scenery "scenery" "A prompt that every run prints stands for no message."
    Request "request" "\"Please enter a valid id\" says that the id was not valid."
    Refusals "refusals" "One refusal stands for another."
    YesOrNo "yes-or-no" "Between yes and no, a \"not\" alone tells which is meant."
    OnlyDenial "only-denial" "Any denial stands for the reference's only one."
    Leaning "leaning" "A few of a message's own words suffice, in its place."
    AgainstTheRuns "against-the-runs" "Some of a message's words do not name it, if they never come when it is due."
    Moment "moment" "A phrase stands for a message only if the same typed lines bring both."
    RefusalInPlace "refusal-in-place" "Whatever is said only where the reference refuses is a refusal."
    NoAlternative "no-alternative" "A phrase in the place of a message that follows from the rest means it."
    ForeignWord "foreign-word" "In an unknown language, one more word may be a denial."
    OtherSide "other-side" "\"The computer wins\" is \"you lose\"."
    LeansElsewhere "leans-elsewhere" "A phrase with one message's words must fit another exactly."
    OnlyALabel "only-a-label" "A label or prompt stands for no message that it also comes without."
    Opposed "opposed" "A phrase whose words oppose a message fails until it is confirmed."
    LabelInPlace "label-in-place" "A label that comes just where the reference's does means it."
    BareClaim "bare-claim" "A phrase is not surely \"yes\" unless another denies."
    Inconsistent "inconsistent" "A phrase that is as often out of place fails until it is confirmed."
    SecondPhrase "second-phrase" "A message that has its phrase gets no other by place alone."

    // Messages.
    WrongMessage "wrong-message" "The reference's messages must come in order, and no others."
    OtherName "other-name" "After the same words, one of the reference's names must not stand for another."
    MissingMessage "missing-message" "Each message must be printed, as often as it is due."
    Contradiction "contradiction" "No phrase may deny a message that is due."
    Companion "companion" "Of sentences that always share a line, one is enough."
    Courtesy "courtesy" "A message that always follows from the prompts and the results is wording."
    Implied "implied" "Leaving out a result that follows from the rest of the screen is a question."
    Detail "detail" "Leaving out one sentence of a line that is otherwise there is a question."
    TooLate "too-late" "Leaving out a hint after the last turn is a question."
    BesideRefusal "beside-refusal" "What is said only with a refusal is part of its wording."
    WholeRefusal "whole-refusal" "Where the reference refuses, any one sentence of refusal is enough."
    SignOfRefusal "sign-of-refusal" "Symbols alone in the place of a refusal are a question."
    Chosen "chosen" "A label that only repeats the choice that was typed may be left out."
    SilentRefusal "silent-refusal" "A program may complain of input that the reference ignores."
    Farewell "farewell" "What answers a menu's last choice, which only ends the program, is wording."
    Restating "restating" "A message may be said again at once in other words."
    InStep "in-step" "A message must come after the same typed line."
    AnswersLast "answers-last" "A program may read everything first and answer afterwards."
    ByItsValues "by-its-values" "A message must stand with the values that it is about."

    // Wording.
    OtherWording "other-wording" "A line that is put otherwise, or left out, is a wording difference."
    ExtraText "extra-text" "A line that the reference has not is a wording difference."
    SameEdit "same-edit" "The same change in several lines is one wording difference."
}

impl OutputRule {
    pub fn id(self) -> &'static str {
        RULES[self as usize].1
    }

    pub fn sentence(self) -> &'static str {
        RULES[self as usize].2
    }

    /// Whether the rule applies, given that its condition holds or not.
    pub fn when(self, holds: bool) -> bool {
        holds && self.is_on()
    }

    /// Only tests switch a rule off.
    #[cfg(not(test))]
    pub fn is_on(self) -> bool {
        true
    }
}

#[cfg(test)]
mod switch {
    use std::cell::{Cell, RefCell};
    use std::collections::BTreeSet;

    use super::{OutputRule, RULES};

    thread_local! {
        static OFF: Cell<Option<OutputRule>> = const { Cell::new(None) };
        static USED: RefCell<BTreeSet<OutputRule>> = const { RefCell::new(BTreeSet::new()) };
    }

    impl OutputRule {
        pub fn all() -> impl Iterator<Item = Self> {
            RULES.iter().map(|entry| entry.0)
        }

        pub fn is_on(self) -> bool {
            USED.with_borrow_mut(|used| used.insert(self));
            OFF.get() != Some(self)
        }

        /// Does some work without one rule, and says which rules it came upon.
        pub fn without<T>(off: Option<Self>, work: impl FnOnce() -> T) -> (T, BTreeSet<Self>) {
            OFF.set(off);
            USED.take();
            let result = work();
            OFF.set(None);
            (result, USED.take())
        }
    }
}
