//! Which Java programs may be run again and again in one JVM.
//!
//! Only those whose class files name nothing that outlasts a class loader, or that would tell one JVM
//! from another. All others get a JVM for each run.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cafebabe::constant_pool::{ConstantPoolItem, MemberRef};
use regex::{Captures, Regex};

use super::spec::{Built, Reruns};
use super::staging::{Staged, StagedFile};

pub const CLASS: &str = "retake.Rerun";

/// By package, the classes that keep no state of their own between runs. `*` is all of them.
const STATELESS: [(&str, &str); 12] = [
    (
        "java/lang/",
        "Object String StringBuilder StringBuffer CharSequence Math StrictMath Number Integer Long Short Byte Double Float Character Boolean Enum Record Iterable Comparable AutoCloseable Throwable",
    ),
    ("java/lang/invoke/", "LambdaMetafactory"),
    ("java/lang/runtime/", "ObjectMethods"),
    (
        "java/util/",
        "Scanner Arrays Collections Objects Optional OptionalInt OptionalDouble Collection List ArrayList LinkedList Stack Vector Queue Deque ArrayDeque PriorityQueue Iterator ListIterator Comparator Map Map$Entry Set HashMap HashSet LinkedHashMap LinkedHashSet TreeMap TreeSet StringJoiner StringTokenizer Locale Formatter",
    ),
    ("java/util/function/", "*"),
    ("java/util/regex/", "*"),
    ("java/util/stream/", "Stream IntStream DoubleStream"),
    ("java/math/", "*"),
    (
        "java/text/",
        "DecimalFormat DecimalFormatSymbols NumberFormat",
    ),
    (
        "java/io/",
        "PrintStream PrintWriter InputStream OutputStream Reader Writer BufferedReader BufferedWriter BufferedInputStream InputStreamReader OutputStreamWriter StringReader StreamTokenizer File FileReader FileWriter FileInputStream FileOutputStream RandomAccessFile",
    ),
    (
        "java/nio/",
        "ByteOrder ByteBuffer MappedByteBuffer IntBuffer",
    ),
    ("java/nio/charset/", "StandardCharsets"),
];
/// Of these classes, only these members.
const PARTLY_STATELESS: [(&str, &str); 8] = [
    ("java/lang/System", "in out err arraycopy lineSeparator"),
    ("java/lang/Thread", "sleep"),
    (
        "java/lang/Class",
        "getName getSimpleName desiredAssertionStatus",
    ),
    (
        "java/util/concurrent/TimeUnit",
        "SECONDS MILLISECONDS sleep",
    ),
    ("java/util/stream/Collectors", "toList joining"),
    ("java/nio/channels/FileChannel", "map"),
    ("java/nio/channels/FileChannel$MapMode", "READ_WRITE"),
    ("retake/Rerun", "exit"),
];
/// These keep state, start threads, or depend on the clock or on what the JVM did before, whatever class has them.
const STATEFUL_MEMBERS: &str = "setDefault intern deleteOnExit createTempFile lastModified hashCode hash deepHashCode random shuffle parallel parallelStream parallelSort parallelPrefix parallelSetAll parallelMultiply getStackTrace wait isProbablePrime nextProbablePrime probablePrime getFD";
/// The order of a hash table with other keys depends on the objects that the JVM has hashed before.
const PLAIN_KEYS: &str = "String Integer Character Long Double Boolean";

/// Says whether it renamed anything. Every line stays where it was.
pub fn prepare(staged: &mut Staged) -> bool {
    static EXIT: LazyLock<Regex> = LazyLock::new(|| {
        let exits = r"\b(?:java\.lang\.)?System\.exit|java\.lang\.Runtime\.getRuntime\(\)\.halt";
        Regex::new(&format!(r#"(?m)^\s*import\s[^;]*;|"""(?s:.*?)"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\])'|//.*|(?<exit>{exits})\("#))
            .expect("the pattern is valid")
    });
    let mut has_renamed = false;
    for file in staged
        .files
        .iter_mut()
        .filter(|file| file.name.ends_with(".java"))
    {
        let renamed = EXIT.replace_all(&file.text, |found: &Captures| match found.name("exit") {
            Some(_) => format!("{CLASS}.exit("),
            None => found[0].into(),
        });
        if renamed != file.text {
            (file.text, has_renamed) = (renamed.into_owned(), true);
        }
    }
    staged.files.push(StagedFile {
        name: "retake/Rerun.java".into(),
        text: include_str!("../runtime/Rerun.java").into(),
    });
    has_renamed
}

/// For a program that was prepared. `tokens` are those of its own source.
pub fn of(built: &Built, tokens: &[&str], has_chosen_draws: bool) -> Option<Reruns> {
    let classes = built
        .files
        .iter()
        .filter_map(|(path, bytes)| Some((path.strip_suffix(".class")?, bytes)));
    let own = BTreeSet::from_iter(classes.clone().map(|(name, _)| name));
    let is_ours = |name: &str| {
        let outer = name.split('$').next();
        outer == Some("retake/Rerun") || (has_chosen_draws && outer == Some("retake/RetakeRandom"))
    };
    let is_allowed = |member: &MemberRef| {
        let (class, name) = (&*member.class_name, &*member.name_and_type.name);
        let is_draw = has_chosen_draws
            && match class {
                "retake/RetakeRandom" => name != "sheet",
                // A generator of Java's own would be seeded by the clock.
                _ => class == "java/util/Random" && name != "<init>" && name != "from",
            };
        let is_own = own.contains(class) && !is_ours(class);
        // No class can inherit these, so a program's own are its own.
        let is_stateful =
            has(STATEFUL_MEMBERS, name) && !(is_own && has("random shuffle hash", name));
        is_draw || (!is_stateful && (is_own || is_stateless(class, name)))
    };
    for (_, bytes) in classes.filter(|(name, _)| !is_ours(name)) {
        let class = cafebabe::parse_class(bytes).ok()?;
        let is_safe = class.constantpool_iter().all(|item| match item {
            ConstantPoolItem::FieldRef(member)
            | ConstantPoolItem::MethodRef(member)
            | ConstantPoolItem::InterfaceMethodRef(member) => is_allowed(&member),
            _ => true,
        });
        if !is_safe || class.methods.iter().any(|method| method.name == "finalize") {
            return None;
        }
    }
    has_plain_keys(tokens).then_some(if has_chosen_draws {
        Reruns::WithChosenDraws
    } else {
        Reruns::Always
    })
}

fn has(words: &str, word: &str) -> bool {
    words.split(' ').any(|it| it == word)
}

fn is_stateless(class: &str, member: &str) -> bool {
    let (package, name) = class.split_at(class.rfind('/').map_or(0, |at| at + 1));
    let is_listed = |&(its_package, names): &(&str, &str)| {
        its_package == package && (names == "*" || has(names, name))
    };
    let is_exception = ["java/lang/", "java/util/", "java/io/"].contains(&package)
        && (name.ends_with("Exception") || name.ends_with("Error"));
    // Their order is salted by the clock.
    let is_salted =
        ["java/util/Set", "java/util/Map"].contains(&class) && has("of ofEntries copyOf", member);
    (class.starts_with('[')
        || is_exception
        || STATELESS.iter().any(is_listed)
        || PARTLY_STATELESS
            .iter()
            .any(|&(it, members)| it == class && has(members, member)))
        && !is_salted
}

fn has_plain_keys(tokens: &[&str]) -> bool {
    tokens.windows(3).all(|three| match three {
        ["HashMap" | "HashSet" | "Map" | "Set", "<", key] => *key == ">" || has(PLAIN_KEYS, key),
        ["HashMap" | "HashSet", next, _] => *next == ";",
        _ => true,
    })
}
