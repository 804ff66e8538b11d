//! Where a run crashed, threw, hung or used memory that was never set.

use anyhow::Result;

use super::causes::Explanation;
use super::fix_search::FixSearch;
use super::focus::place_at;
use super::instrumented_build::InstrumentedBuild;
use crate::findings::{Ability, Verdict};
use crate::judge::editable::own_place;
use crate::lang::Flavour;
use crate::recording::{Ending, Place, Recording};
use crate::source::edits::bug;
use crate::source::syntax::Syntax;
use crate::suite::Case;

/// In short runs: how long a hang is watched. One that prints or allocates is stopped by another limit.
const LONG_WATCH: u32 = 30;
const SHORT_WATCH: u32 = 5000;
const MOST_UNSET_TRIED: usize = 16;

/// Each exception that first-year programs meet, in plain words.
const EXCEPTIONS: [(&[&str], &str); 15] = [
    (
        &["ZeroDivisionError", "ArithmeticException"],
        "divides by zero",
    ),
    (
        &[
            "IndexError",
            "ArrayIndexOutOfBoundsException",
            "IndexOutOfBoundsException",
        ],
        "uses an index that is out of range",
    ),
    (
        &["StringIndexOutOfBoundsException"],
        "uses an index outside a string",
    ),
    (&["KeyError"], "looks up a key that is not there"),
    (
        &["NameError", "UnboundLocalError"],
        "uses a name that has no value yet",
    ),
    (
        &["TypeError", "ClassCastException"],
        "uses a value of the wrong type",
    ),
    (
        &[
            "ValueError",
            "NumberFormatException",
            "IllegalArgumentException",
        ],
        "gives a function a value that it cannot take",
    ),
    (
        &["AttributeError"],
        "asks a value for something that it does not have",
    ),
    (&["NullPointerException"], "uses a reference that is null"),
    (
        &["InputMismatchException"],
        "reads another kind of value than the input has",
    ),
    (
        &["EOFError", "NoSuchElementException"],
        "reads when nothing is left",
    ),
    (
        &["RecursionError", "StackOverflowError"],
        "calls itself without end",
    ),
    (
        &[
            "FileNotFoundError",
            "FileNotFoundException",
            "NoSuchFileException",
        ],
        "opens a file that is not there",
    ),
    (
        &["IllegalFormatConversionException"],
        "prints with a conversion that does not fit the value",
    ),
    (
        &["ModuleNotFoundError", "ImportError"],
        "imports something that is not there",
    ),
];

/// `None` if the probe's run came to its end. Without an instrumented build, only the language's own reports tell.
pub fn explain(
    fixing: &FixSearch,
    instrumented: Option<&InstrumentedBuild>,
    index: usize,
) -> Result<Option<Explanation>> {
    let probe = &fixing.probes[index];
    let last_statement =
        instrumented.and_then(|it| it.switches.node(it.traces[index].as_ref()?.last_slot));
    let last = last_statement.map(place_at);
    let Some(recording) = probe.recording() else {
        return instrumented.map_or(Ok(None), |instrumented| hang(instrumented, index));
    };
    Ok(match (&recording.uncaught_error, recording.ending) {
        (Some(error), _) => Some(exception(fixing, probe.case, recording, error)),
        (None, Ending::Signalled(_)) => Some(crash(fixing, index, recording, last)?),
        (None, Ending::WantsMoreInput) => {
            let summary = "the program asks for more input than there is";
            Some(
                match last_statement.and_then(|it| it.ancestors().find(|it| it.is_loop())) {
                    Some(repeated) => Explanation::new(
                        summary,
                        repeated.test().or(Some(repeated)).map(place_at),
                        "keeps a loop going when all the input has been read",
                    ),
                    None => Explanation::new(
                        summary,
                        last,
                        "waits for input when all of it has been read",
                    ),
                },
            )
        }
        (None, Ending::Stuck) => Some(Explanation::new(
            "scanf is called over and over on input that it cannot take",
            last,
            "is in a loop in which scanf takes nothing",
        )),
        _ => None,
    })
}

fn exception(fixing: &FixSearch, case: &Case, recording: &Recording, error: &str) -> Explanation {
    let language = fixing
        .context
        .builder
        .language_of(fixing.student.runner.sources());
    let place = own_place(
        fixing.student,
        language.error_places(&recording.last_words()),
    );
    let name = error
        .split(':')
        .next()
        .unwrap_or_default()
        .rsplit('.')
        .next()
        .unwrap_or_default();
    let name = crate::base::text::shorten(name, 60);
    match EXCEPTIONS
        .iter()
        .find(|(names, _)| names.contains(&name.as_str()))
    {
        Some((_, does)) => {
            Explanation::new(&format!("the program {does} ({name})"), place, does).called(&name)
        }
        // A program can name an exception after its input.
        None if case.hidden => {
            Explanation::new("the program ends with an exception", place, "raises it").called(&name)
        }
        None => Explanation::new(
            &format!("the program ends with {name}"),
            place,
            &format!("raises {name}"),
        )
        .called(&name),
    }
}

fn crash(
    fixing: &FixSearch,
    index: usize,
    recording: &Recording,
    last: Option<Place>,
) -> Result<Explanation> {
    let (student, mut faults) = (fixing.student, recording.memory_faults.clone());
    let can_sanitize = student.runner.can(Ability::MemoryChecks);
    if faults.is_empty()
        && can_sanitize
        && student
            .runner
            .built_as(Flavour::Sanitized)?
            .failure
            .is_none()
    {
        let sanitized = student.repeat_as(
            Flavour::Sanitized,
            student.setup(fixing.probes[index].case),
            recording,
        )?;
        faults.clone_from(&sanitized.recording.memory_faults);
    }
    let Some(fault) = faults.into_iter().find(|fault| !fault.is_leak()) else {
        let how = recording.ending.explain();
        return Ok(Explanation::new(
            &format!("the program {how}"),
            last,
            "is the last line that ran before the crash",
        ));
    };
    // Without the size of a block, which differs from program to program.
    let does = fault
        .description
        .trim_start_matches("it ")
        .split(" of a block")
        .next()
        .unwrap_or_default();
    let does = if does.ends_with(" end") || does.ends_with(" start") {
        format!("{does} of a block")
    } else {
        does.into()
    };
    let place = own_place(student, fault.place).or(last);
    if fixing.probes[index].case.hidden {
        // The sanitizer's report comes from inside the program, which could put its input there.
        return Ok(
            Explanation::new("the program crashes", place, "is where it crashes").called(&does),
        );
    }
    Ok(Explanation::new(&format!("the program crashes: it {does}"), place, &does).called(&does))
}

/// The loop that is entered no more often in a run twice as long, while what is inside it goes on.
fn hang(instrumented: &InstrumentedBuild, index: usize) -> Result<Option<Explanation>> {
    let probe = &instrumented.fixing.probes[index];
    let is_quiet = matches!(probe.verdict, Verdict::Timeout | Verdict::Skipped);
    let fuel = if is_quiet {
        LONG_WATCH * instrumented.fixing.effort.steps_per_run
    } else {
        SHORT_WATCH
    };
    let Some(short) = instrumented
        .trace_with(probe.case, fuel)?
        .filter(|trace| trace.has_run_out)
    else {
        return Ok(None);
    };
    let Some(long) = instrumented
        .trace_with(probe.case, 2 * fuel)?
        .filter(|trace| trace.has_run_out)
    else {
        return Ok(None);
    };
    let growing: Vec<_> = instrumented
        .switches
        .slots()
        .filter(|&(slot, _)| long.count(slot) > short.count(slot))
        .map(|(_, slot)| slot.node)
        .collect();
    let is_stuck = |&(number, node): &(usize, Syntax)| {
        node.is_loop()
            && long.count(number) == short.count(number)
            && growing.iter().any(|&inner| node.encloses(inner))
    };
    let stuck = instrumented
        .switches
        .slots()
        .map(|(number, slot)| (number, slot.node))
        .filter(is_stuck)
        .min_by_key(|(_, node)| node.range().len());
    Ok(Some(match stuck {
        Some((_, node)) => Explanation::new(
            "a loop does not end in time",
            Some(place_at(node)),
            "starts a loop that was still running when the program was stopped",
        ),
        None => {
            let function = growing.first().and_then(|node| node.function());
            Explanation::new(
                "calls do not come to an end in time",
                function.map(place_at),
                "has a function that was still being called when the program was stopped",
            )
        }
    }))
}

/// A variable whose first value changes what the program prints, though the program gives it none.
pub fn unset_memory(instrumented: &InstrumentedBuild, index: usize) -> Result<Option<Explanation>> {
    let probe = &instrumented.fixing.probes[index];
    let is_zeroing = |&edit: &usize| {
        let first_of_its_variable = edit == 0
            || !instrumented.edits[edit - 1]
                .subject
                .is(instrumented.edits[edit].subject);
        [bug::UNSET.id, bug::UNSET_BLOCK.id].contains(&instrumented.edits[edit].bug.id)
            && first_of_its_variable
    };
    let can_try = |&edit: &usize| {
        instrumented.is_switchable(edit)
            && !instrumented.is_withdrawn(edit)
            && instrumented.reaches(instrumented.traces[index].as_ref(), edit)
    };
    let candidates: Vec<_> = (0..instrumented.edits.len())
        .filter(is_zeroing)
        .filter(can_try)
        .take(MOST_UNSET_TRIED)
        .collect();
    let (false, Some(plain)) = (
        candidates.is_empty(),
        instrumented.variant(&[]).ok().flatten(),
    ) else {
        return Ok(None);
    };
    let plain = instrumented.run(&plain, probe.case)?.run;
    let differs = |edits: &[usize]| {
        let Some(variant) = instrumented.variant(edits)? else {
            return Ok(false);
        };
        let zeroed = instrumented.run(&variant, probe.case)?.run;
        // How far a run got before it was stopped is no evidence.
        anyhow::Ok(zeroed.recording.ending.limit().is_none() && zeroed.recording != plain.recording)
    };
    for edit in candidates {
        if differs(&[edit])? {
            return Ok(Some(Explanation::of_edit(&instrumented.edits[edit])));
        }
    }
    Ok(None)
}
