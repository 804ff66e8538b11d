//! How a case's script is typed to a program whose dialogue differs from the reference's.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

/// As `>>>`.
const LONGEST_SIGN: usize = 4;
const LONGEST_KEY: usize = 200;

/// What is done at some of one program's prompts. At all others, the next line of the script is typed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Adaptation {
    /// By `prompt_key`.
    pub replies: BTreeMap<String, Reply>,
    /// Typed before the script, as to an offer that comes before each round.
    #[serde(default)]
    pub opening: Option<String>,
    /// The prompts at which a run is over, if the script is too.
    pub last_prompts: BTreeSet<String>,
    /// By `screen_key`, the screens after which the script no longer fits.
    #[serde(default)]
    pub partings: BTreeSet<String>,
    /// A run is over where the script would end the input.
    pub stops_at_end: bool,
}

/// What is done at one prompt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// The run is over, as at an offer of another round.
    Stop,
    /// This is typed the first time, as at an offer to start, and the next time the run is over.
    Once(String),
    /// This is typed, and the script waits.
    Filler(String),
    /// The line that is so many ahead in the script is typed first.
    Early(usize),
    /// These lines are typed in the program's own spelling.
    Spelt(BTreeMap<String, String>),
}

impl Adaptation {
    pub fn add(&mut self, other: &Self) {
        self.replies.extend(other.replies.clone());
        self.last_prompts.extend(other.last_prompts.clone());
        self.partings.extend(other.partings.clone());
        self.opening = self.opening.take().or(other.opening.clone());
        self.stops_at_end |= other.stops_at_end;
    }
}

/// The last line of a screen that is neither blank nor a ruler.
pub fn prompt_of(screen: &[u8]) -> String {
    let mut lines = screen.rsplit(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let is_ruler = |line: &[u8]| {
        line.is_empty() || (line.len() > LONGEST_SIGN && line.iter().all(|byte| *byte == line[0]))
    };
    String::from_utf8_lossy(lines.find(|line| !is_ruler(line)).unwrap_or_default()).into()
}

/// The same wherever a prompt is shown, whatever it counts.
pub fn prompt_key(screen: &[u8]) -> String {
    screen_key(prompt_of(screen).as_bytes())
}

/// The same wherever a screen starts with the same words.
pub fn screen_key(screen: &[u8]) -> String {
    let text = String::from_utf8_lossy(screen);
    let kept = text
        .chars()
        .filter(|it| !it.is_numeric() && !it.is_whitespace() && *it != '-');
    kept.take(LONGEST_KEY).collect()
}
