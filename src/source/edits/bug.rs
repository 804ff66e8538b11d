//! The kinds of mistake that an edit undoes.

/// One kind of mistake. Its id names a group in `overrides.toml`, so it never changes.
pub struct Bug {
    pub id: &'static str,
    /// True of everyone who has it. `{}` stands for an edit's detail.
    pub summary: &'static str,
    /// Follows "file:line". `{}` stands for the student's own code. It never gives the fix.
    pub does: &'static str,
    /// How likely an edit of this kind is to be the fix, out of 100.
    pub weight: u32,
}

/// From this weight on, a kind is so particular that mending some of the cases is evidence of it.
const TELLING: u32 = 50;

impl Bug {
    /// Its edits hold code of another program.
    pub fn is_borrowed(&self) -> bool {
        [OTHER_CODE.id, MISSING_CODE.id].contains(&self.id)
    }

    pub fn is_telling(&self) -> bool {
        self.weight >= TELLING
    }
}

macro_rules! bugs {
    ($($name:ident $id:literal $weight:literal $summary:literal $does:literal;)*) => {
        $(pub const $name: &Bug = &Bug { id: $id, summary: $summary, does: $does, weight: $weight };)*
    };
}

bugs! {
    ASSIGNS_IN_TEST "assignment-in-condition" 100 "a condition assigns with = instead of comparing"
        "assigns in {}, where it means to compare";
    COMPARES_FOR_NOTHING "comparison-for-assignment" 100 "a statement compares with == instead of assigning"
        "compares in {}, and drops the answer";
    CHAINED_COMPARISON "chained-comparison" 100 "comparisons are chained as in mathematics"
        "compares the truth of one comparison with a number, in {}";
    BARE_ALTERNATIVE "bare-alternative" 100 "one side of an `or` is a constant, so it always holds"
        "tests a constant by itself in {}";
    TEXT_BY_ADDRESS "strings-compared-by-address" 95 "strings are compared by their addresses"
        "asks in {} whether two strings are one object, not whether they read the same";
    MISSING_BREAK "missing-break" 100 "a case of a switch runs on into the next"
        "ends a case with {}, and runs on into the next";
    STRAY_SEMICOLON "stray-semicolon" 100 "a stray semicolon ends an if or a loop"
        "has a semicolon that is the whole body of {}";
    MISSING_ADDRESS "scanf-without-address" 100 "scanf is given a value instead of an address"
        "gives scanf the value of {}, so what is read is not stored there";
    PRINTS_ADDRESS "prints-address" 100 "an address is printed instead of a value"
        "prints the address {}";
    PRINT_CONVERSION "printf-conversion" 85 "a printf conversion does not fit its value"
        "prints with a conversion in {} that does not fit the value";
    READ_CONVERSION "scanf-conversion" 85 "a scanf conversion does not fit its variable"
        "reads with a conversion in {} that does not fit the variable";
    DECIMALS "decimal-places" 60 "a number has the wrong count of decimals"
        "prints the wrong count of decimals with {}";
    LEADING_ZEROS "leading-zeros" 55 "a number is printed at the wrong width"
        "prints a number at the wrong width with {}";
    NO_SEPARATOR "missing-separator" 50 "values are printed with nothing between them"
        "prints {} with nothing to part it from what follows";
    LEFTOVER_LINE_END "leftover-line-end" 80 "a read takes the line end that the last one left"
        "takes with {} the line end that an earlier read left behind";
    READS_ONE_WORD "reads-one-word" 70 "only one word of a line is read"
        "stops reading at the first space, in {}";
    READS_WHOLE_LINE "reads-whole-line" 70 "a whole line is read where one word is meant"
        "takes the whole line with {}";
    TEXT_AS_NUMBER "input-not-converted" 95 "input is used as a number while it is still text"
        "keeps {} as text";
    MISSPELT_NAME "misspelt-name" 100 "a name is misspelt"
        "uses {}, which has never been given a value";
    UNDEFINED_NAME "undefined-name" 80 "a name is used that was never given a value"
        "uses {}, which has never been given a value";
    NOT_CALLED "call-without-parentheses" 95 "a function is named, but not called"
        "needs parentheses to call the function in {}";
    RETURNS_NOTHING "method-returns-none" 95 "the result of a method that returns None is used"
        "uses the result of {}, which changes its list and returns None";
    PRINTS_FOR_RETURNING "prints-for-returning" 90 "a function prints its result instead of returning it"
        "prints its result with {}, and returns nothing";
    ITEM_FOR_LIST "item-for-list" 85 "a single item is used where a list is needed"
        "takes an item for a list in {}";
    WHOLE_FOR_FIELD "item-for-field" 50 "a whole item and one of its fields are mixed up"
        "mixes up an item and one of its fields in {}";
    EMPTY_INPUT "empty-sequence" 60 "an empty list or string is not handled"
        "comes to {} even when it has been given nothing";
    WRONG_METHOD "wrong-list-method" 50 "the wrong method of a list is called"
        "calls the wrong method in {}";
    INTEGER_DIVISION "integer-division" 90 "integer division drops the fraction"
        "divides two integers in {}, which drops the fraction";
    TRUE_DIVISION "fraction-for-integer" 80 "a division gives a fraction where a whole number is needed"
        "gets a fraction from {}";
    CARET_FOR_POWER "caret-for-power" 100 "^ is used for a power"
        "takes ^ in {} for a power; it works on bits";
    PRECEDENCE "precedence" 60 "operators bind in another order than is meant"
        "works out {} in another order than is meant";
    ABSOLUTE_OF_FRACTION "abs-of-fraction" 90 "abs drops the fraction"
        "calls abs, which is for integers, in {}";
    OVERFLOW "overflow" 70 "a number outgrows its type"
        "declares {}, which is too small for the result";
    WHOLE_FOR_FRACTION "integer-variable" 50 "an integer variable drops the fraction"
        "declares {}, which cannot hold a fraction";
    LOW_PRECISION "float-precision" 50 "a float is not precise enough"
        "declares {}, which keeps only about seven digits";
    SMALL_ARRAY "array-too-small" 50 "an array is too small"
        "declares {}, which the input outgrows";
    UNSET "uninitialised" 75 "a variable is used before it is given a value"
        "declares {} without a value, and it is used before it gets one";
    UNSET_BLOCK "uninitialised-block" 70 "allocated memory is used before it is given a value"
        "gets memory from {} that is used before anything is put there";
    NO_TERMINATOR "missing-terminator" 85 "a string is left without its terminator"
        "fills a string in {} and never ends it";
    UNGUARDED_DIVISION "unguarded-division" 90 "a division by zero is not guarded against"
        "divides by zero in {}";
    PRODUCT_FROM_ZERO "product-starts-at-zero" 95 "a product starts at 0"
        "starts a product with {}, so it stays 0";
    EXTREME_START "extreme-starts-wrong" 85 "a largest or smallest value starts at a number that the input need not pass"
        "starts with {}, which wins when no value passes it";
    NOT_RESET "not-reset" 60 "a total is not started afresh in each round"
        "repeats {} with a total that is left from the round before";
    STOPS_EARLY "loop-stops-early" 80 "a loop stops one round early"
        "ends its loop one round early, with {}";
    RUNS_TOO_FAR "loop-runs-too-far" 80 "a loop runs one round too many"
        "lets its loop run one round too many, with {}";
    LOOP_START "loop-starts-wrong" 65 "a loop starts at the wrong value"
        "starts its loop one off, at {}";
    SKIPS_ONLY_ROUND "loop-never-runs" 55 "a loop that must run once does not run at all"
        "tests {} before the first round, so some inputs get none";
    NO_PROGRESS "loop-makes-no-progress" 70 "a loop never changes what it tests"
        "tests {}, which nothing in the loop changes";
    BOUNDARY "boundary" 75 "a comparison is wrong when both sides are equal"
        "gives the wrong answer in {} when both sides are equal";
    MISSING_ELSE "missing-else" 55 "several branches run where only one should"
        "tests {} even when an earlier branch has run";
    OUTSIDE_BLOCK "statement-outside-block" 55 "a statement stands outside the block that it belongs to"
        "has {} outside the block before it";
    INSIDE_BLOCK "statement-inside-block" 55 "a statement is inside a loop or a branch, but belongs after it"
        "has {} inside a loop or a branch, though it belongs after it";
    MISSING_RETURN "missing-return" 85 "a function does not return its result"
        "works out a result in {} and does not return it";
    INDEX "index-off-by-one" 50 "an index is off by one"
        "uses an index that is off by one, in {}";
    WRONG_LOGIC "and-for-or" 45 "`and` and `or` are mixed up"
        "joins its tests wrongly in {}";
    START_VALUE "start-value" 40 "a variable starts at the wrong value"
        "starts from the wrong value, in {}";
    MISSING_CASE "missing-special-case" 35 "a special case is not handled"
        "goes on to {} with a value that needs an answer of its own";
    WRONG_COMPARISON "wrong-comparison" 30 "a condition makes the wrong comparison"
        "makes the wrong comparison in {}";
    INVERTED "inverted-condition" 28 "a condition is the wrong way round"
        "has {} the wrong way round";
    WRONG_OPERATOR "wrong-operator" 26 "a calculation uses {} where it needs another operator"
        "uses the wrong operator in {}";
    OVERWRITES "wrong-operator" 26 "a total is overwritten instead of added to"
        "forgets the earlier value in {}";
    BACKWARDS "assignment-backwards" 24 "an assignment is the wrong way round"
        "gives the value to the wrong side in {}";
    WRONG_CONSTANT "wrong-constant" 25 "the constant {} is wrong"
        "has a wrong constant in {}";
    WRONG_FUNCTION "wrong-function" 25 "{} is the wrong function"
        "calls the wrong function in {}";
    WRONG_SIGN "wrong-sign" 24 "a value keeps the wrong sign"
        "lets {} have the wrong sign";
    OFF_BY_ONE "off-by-one" 22 "a result is off by one"
        "is off by one in {}";
    NEEDLESS_TEST "needless-test" 22 "a condition has a test too many"
        "has a test too many in {}";
    NEEDLESS_STATEMENT "needless-statement" 21 "a statement should not be there"
        "has {}, which should not run";
    WRONG_ORDER "wrong-order" 20 "two statements are in the wrong order"
        "runs {} at the wrong point";
    WRONG_VARIABLE "wrong-variable" 18 "the wrong variable is used"
        "uses the wrong variable in {}";
    OTHER_CODE "other-code" 10 "some lines must be written otherwise"
        "has {}; writing it another way mends the program";
    MISSING_CODE "missing-code" 10 "some lines are missing"
        "needs another step before {}";
}
