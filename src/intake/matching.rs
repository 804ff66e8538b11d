//! Which submission each row of a teacher's sheet is about.
//!
//! A number alone proves little: an LMS's id for one person can be another's student number, or a
//! group's id. So the kind of column and the names have their say.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

use super::directory::{Directory, Identity, loose};
use super::worksheet;
use crate::base::text::sheet::{Row, Sheet};
use crate::findings::Lms;

const GITHUB_LOGIN: &str = "github_username";
/// Any of these makes a row a sheet's header. The first that a sheet has names its people.
pub const ID_HEADINGS: [&str; 14] = [
    GITHUB_LOGIN,
    "id",
    "student id",
    "sis user id",
    "identifier",
    "username",
    "학번",
    "student",
    "name",
    "OrgDefinedId",
    "Identificador",
    "Identifiant",
    "식별자",
    "식별번호",
];

const NUMBER_HEADINGS: [&str; 6] = [
    "student id",
    "sis user id",
    "sis login id",
    "OrgDefinedId",
    "username",
    "학번",
];
const NAME_HEADINGS: [&str; 4] = ["name", "student", "이름", "성명"];
const GROUP_HEADINGS: [&str; 4] = ["group name", "team", "조", "팀"];
/// Moodle puts everyone who has no group in this one.
const NO_GROUP: [&str; 7] = [
    "defaultgroup",
    "기본그룹",
    "standardgruppe",
    "grupopordefecto",
    "groupepardéfaut",
    "grupopadrão",
    "デフォルトグループ",
];

/// What Canvas and Moodle call everyone when marking is anonymous.
const ANONYMOUS: [&str; 5] = ["anon", "Participant", "Participante", "참가자", "参加者"];

/// How the rows that sum up a class are labelled, as `loose` gives it. Max, Min and Sum are also people's names.
const SUMMARIES: [&str; 31] = [
    "total",
    "totals",
    "grandtotal",
    "subtotal",
    "classtotal",
    "average",
    "averages",
    "classaverage",
    "avg",
    "mean",
    "median",
    "maximum",
    "minimum",
    "count",
    "stdev",
    "pointspossible",
    "합계",
    "총계",
    "총점",
    "평균",
    "summe",
    "gesamt",
    "durchschnitt",
    "mittelwert",
    "moyenne",
    "somme",
    "promedio",
    "média",
    "soma",
    "合計",
    "平均",
];

/// What the ids of a column are.
#[derive(Clone, Copy, PartialEq)]
enum IdKind {
    OfLms,
    OfStudent,
    Either,
}

/// The columns that say who a row is.
pub struct People {
    ids: Vec<(usize, IdKind)>,
    moodle_id: Option<usize>,
    /// One column, or the first and the last name's.
    name: Vec<usize>,
    group: Option<usize>,
}

/// The submissions that a row could be about.
#[derive(Clone, Default)]
pub struct Match {
    pub submissions: Vec<usize>,
    /// The person shares that submission as a member of its team, and is not named by it.
    pub is_by_team: bool,
}

/// A row and a submission that share an id.
struct SharedId {
    row: usize,
    submission: usize,
    key: String,
    /// Whether the names agree, then whether the id is in the right kind of column.
    strength: (bool, bool),
}

/// The ways to write a name without spaces, starting from each of its words.
fn rotations(name: &str) -> Vec<String> {
    let words: Vec<_> = name
        .split([' ', ','])
        .filter(|word| !word.is_empty())
        .collect();
    let from = |start: usize| [&words[start..], &words[..start]].concat().concat();
    (0..words.len()).map(from).collect()
}

/// `None` if either name is unknown.
pub fn names_agree(student: Identity, listed: &str) -> Option<bool> {
    let plain = |name: &str| -> String {
        loose(name)
            .nfd()
            .filter(|letter| letter.is_alphanumeric())
            .collect()
    };
    if student.number.is_none()
        || ANONYMOUS.contains(&student.name_in_download())
        || plain(listed).is_empty()
    {
        return None;
    }
    let words = |name: &str| -> BTreeSet<_> {
        name.split([' ', ','])
            .map(plain)
            .filter(|word| !word.is_empty())
            .collect()
    };
    let holds = |whole: &str, part: &str| {
        rotations(whole)
            .iter()
            .any(|whole| plain(whole).contains(&plain(part)))
            // One of the two may have a middle name.
            || (words(part).len() > 1 && words(part).is_subset(&words(whole)))
    };
    // Some Canvas downloads drop every letter that has an accent.
    let in_ascii: String = listed.nfc().filter(char::is_ascii).collect();
    let mut names = student.names();
    Some(names.any(|name| holds(name, listed) || holds(listed, name) || holds(&in_ascii, name)))
}

impl People {
    pub fn of(sheet: &Sheet) -> Self {
        if let Some(login) = sheet.column(&[GITHUB_LOGIN]) {
            // GitHub Classroom: the identifier is whatever the teacher listed the student as.
            return Self {
                ids: vec![(login, IdKind::OfStudent)],
                moodle_id: None,
                name: Vec::from_iter(sheet.column(&["roster_identifier", "identifier", "name"])),
                group: sheet.column(&["group_name"]),
            };
        }
        let moodle_id = worksheet::id_column(sheet);
        let headings = NUMBER_HEADINGS
            .iter()
            .chain(&worksheet::NUMBER_HEADINGS)
            .chain(&worksheet::EMAIL_HEADINGS)
            .chain(&["email"]);
        let of_students = headings.filter_map(|heading| sheet.column(&[heading]));
        let is_canvas = sheet.column(&["sis user id", "sis login id"]).is_some();
        let mut ids = Vec::new();
        ids.extend(moodle_id.map(|column| (column, IdKind::OfLms)));
        let kind_of_bare_id = if is_canvas {
            IdKind::OfLms
        } else {
            IdKind::Either
        };
        ids.extend(
            sheet
                .column(&["id"])
                .filter(|&column| Some(column) != moodle_id)
                .map(|column| (column, kind_of_bare_id)),
        );
        ids.extend(of_students.map(|column| (column, IdKind::OfStudent)));
        let name = match sheet.column(&[&NAME_HEADINGS[..], &worksheet::NAME_HEADINGS].concat()) {
            Some(whole) => vec![whole],
            None => ["first name", "last name"]
                .iter()
                .filter_map(|half| sheet.column(&[half]))
                .collect(),
        };
        let group = sheet.column(&[&worksheet::GROUP_HEADINGS[..], &GROUP_HEADINGS].concat());
        Self {
            ids,
            moodle_id,
            name,
            group,
        }
    }

    pub fn name(&self, row: &Row) -> String {
        let halves: Vec<_> = self.name.iter().map(|&column| row.get(column)).collect();
        halves.join(" ").trim().into()
    }

    pub fn has_names(&self) -> bool {
        !self.name.is_empty()
    }

    pub fn reads(&self, column: usize) -> bool {
        self.ids.iter().any(|&(own, _)| own == column)
            || self.name.contains(&column)
            || self.group == Some(column)
    }

    /// The row's first id as it is written, or else its name.
    pub fn id(&self, row: &Row) -> String {
        // Brightspace puts a # before its ids.
        let mut cells = self
            .ids
            .iter()
            .map(|&(column, _)| row.get(column).trim_start_matches('#').to_string());
        cells
            .find(|cell| !cell.is_empty())
            .unwrap_or_else(|| self.name(row))
    }

    /// Whether a row that matches no student is a total or an average.
    pub fn is_summary(&self, row: &Row) -> bool {
        let first = (0..row.cells.len())
            .map(|column| row.get(column))
            .find(|cell| !cell.is_empty());
        // As in "Total (28 students)".
        let is_label = |cell: String| {
            SUMMARIES.contains(&loose(cell.split(['(', ':']).next().unwrap_or_default()).as_str())
        };
        first.into_iter().chain([self.id(row)]).any(is_label)
    }

    /// As `loose` gives it.
    pub fn group(&self, row: &Row) -> Option<String> {
        let group = loose(&row.get(self.group?));
        (!group.is_empty() && !NO_GROUP.contains(&group.as_str())).then_some(group)
    }

    fn key(&self, row: &Row, column: usize) -> String {
        let cell = row.get(column);
        match worksheet::participant(&cell) {
            Some(number) if Some(column) == self.moodle_id => number.into(),
            _ => cell,
        }
    }

    /// One for each row.
    pub fn matches(&self, rows: &[Row], directory: &Directory) -> Vec<Match> {
        let mut matches = vec![Match::default(); rows.len()];
        for candidate in strongest(self.candidates(rows, directory)) {
            let found = &mut matches[candidate.row].submissions;
            if !found.contains(&candidate.submission) {
                found.push(candidate.submission);
            }
        }
        self.add_by_name(rows, directory, &mut matches);
        self.add_by_team(rows, directory, &mut matches);
        matches
    }

    fn candidates(&self, rows: &[Row], directory: &Directory) -> Vec<SharedId> {
        let groups: BTreeSet<_> = rows.iter().filter_map(|row| self.group(row)).collect();
        let mut candidates = Vec::new();
        for (at, row) in rows.iter().enumerate() {
            let name = self.name(row);
            for &(column, kind) in &self.ids {
                let key = self.key(row, column);
                let weigh = |submission: usize| {
                    let student = directory.students[submission];
                    let is_moodle_group = student.lms == Some(Lms::Moodle)
                        && groups.contains(&loose(student.name_in_download()));
                    let strength = self.strength(student, &key, kind, &name)?;
                    (!is_moodle_group || key == student.id).then(|| SharedId {
                        row: at,
                        submission,
                        key: loose(&key),
                        strength,
                    })
                };
                let mut levels = directory
                    .find_by_level(&key)
                    .map(|found| found.into_iter().filter_map(weigh).collect::<Vec<_>>());
                candidates.extend(levels.find(|level| !level.is_empty()).into_iter().flatten());
            }
        }
        candidates
    }

    /// `None` where the shared id is no evidence.
    fn strength(
        &self,
        student: Identity,
        key: &str,
        kind: IdKind,
        name: &str,
    ) -> Option<(bool, bool)> {
        let is_lms_id = student.lms.is_some()
            && student
                .number
                .is_some_and(|number| loose(number) == loose(key));
        let is_right_kind = kind == IdKind::Either || is_lms_id == (kind == IdKind::OfLms);
        let has_column_for_lms = self.ids.iter().any(|&(_, kind)| kind != IdKind::OfStudent);
        let agreement = names_agree(student, name);
        let is_evidence = match agreement {
            Some(true) => true,
            // Canvas names a group's work after the group, but gives it a member's id.
            Some(false) => is_right_kind && !(is_lms_id && student.lms == Some(Lms::Moodle)),
            // No export of Brightspace's has the id that its downloads use.
            None if is_lms_id && student.lms == Some(Lms::Brightspace) => is_right_kind,
            None => is_right_kind || !is_lms_id || !has_column_for_lms,
        };
        is_evidence.then_some((agreement == Some(true), is_right_kind))
    }

    /// A name counts only when no other row has it, and no id has settled the matter.
    fn add_by_name(&self, rows: &[Row], directory: &Directory, matches: &mut [Match]) {
        let taken: BTreeSet<_> = matches
            .iter()
            .flat_map(|found| found.submissions.clone())
            .collect();
        let mut by_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (at, row) in rows.iter().enumerate() {
            by_name.entry(self.name(row)).or_default().push(at);
        }
        // A sheet that has only names may list one person twice.
        by_name.retain(|_, namesakes| namesakes.len() == 1 || self.ids.is_empty());
        for (name, namesakes) in by_name {
            let mut spellings = [name.clone()].into_iter().chain(rotations(&name));
            let found = spellings
                .find_map(|name| directory.find_by_level(&name).next())
                .unwrap_or_default();
            for at in namesakes {
                if matches[at].submissions.is_empty()
                    && !found.iter().any(|index| taken.contains(index))
                {
                    matches[at].submissions.clone_from(&found);
                }
            }
        }
    }

    /// A team's work bears its name. A group may also be a class's section, so one member's own work is not shared.
    fn add_by_team(&self, rows: &[Row], directory: &Directory, matches: &mut [Match]) {
        let mut named: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
        for (index, student) in directory.students.iter().enumerate() {
            named
                .entry(loose(student.name_in_download()))
                .or_default()
                .insert(index);
        }
        for (row, found) in rows.iter().zip(matches) {
            if found.submissions.is_empty()
                && let Some(work) = self.group(row).and_then(|group| named.get(&group))
            {
                *found = Match {
                    submissions: work.iter().copied().collect(),
                    is_by_team: true,
                };
            }
        }
    }
}

/// Each id goes to the rows that fit it best, and each row to the submissions that fit it best.
fn strongest(mut candidates: Vec<SharedId>) -> Vec<SharedId> {
    keep_strongest(&mut candidates, |candidate| {
        (candidate.submission, candidate.key.clone())
    });
    keep_strongest(&mut candidates, |candidate| candidate.row);
    candidates
}

fn keep_strongest<K: Ord>(candidates: &mut Vec<SharedId>, rivalry: impl Fn(&SharedId) -> K) {
    let mut best = BTreeMap::new();
    for candidate in candidates.iter() {
        let known = best.entry(rivalry(candidate)).or_insert(candidate.strength);
        *known = candidate.strength.max(*known);
    }
    candidates.retain(|candidate| best[&rivalry(candidate)] == candidate.strength);
}
