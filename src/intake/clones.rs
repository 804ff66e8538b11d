//! A folder of cloned repositories, as GitHub Classroom gives them.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use super::submission::Submission;

/// Each was handed in with its last commit. In a class that is no folder of clones, a stray repository says nothing.
pub fn date(source: &Path, submissions: &mut [Submission]) {
    let repository = |work: &Submission| source.join(&work.student.id).join(".git");
    let clones = submissions.iter().filter(|work| repository(work).is_dir());
    if 2 * clones.count() > submissions.len() {
        for work in submissions
            .iter_mut()
            .filter(|work| work.student.submitted.is_none())
        {
            work.student.submitted = last_commit(&repository(work));
        }
    }
}

/// `rev-list` runs no hook, pager or filter that a repository names, and may fetch nothing.
fn last_commit(repository: &Path) -> Option<String> {
    let said = Command::new("git")
        .args(["rev-list", "--max-count=1", "--format=%cI", "HEAD", "--"])
        .env("GIT_DIR", repository)
        .envs([("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "none")])
        .stdin(Stdio::null())
        .output()
        .ok()
        .filter(|said| said.status.success())?;
    String::from_utf8_lossy(&said.stdout)
        .lines()
        .nth(1)
        .map(String::from)
}

/// For ids such as ASSIGNMENT-LOGIN, what each may end in. An assignment's name has dashes, and so may a login.
pub fn logins<'a>(ids: &[&'a str]) -> Vec<Vec<&'a str>> {
    let starts = |id: &'a str| id.match_indices('-').map(move |(at, _)| &id[..=at]);
    let mut sharing: BTreeMap<&str, usize> = BTreeMap::new();
    for start in ids.iter().flat_map(|id| starts(id)) {
        *sharing.entry(start).or_default() += 1;
    }
    let most = sharing.values().copied().max().filter(|&most| most > 1);
    let of = |id: &&'a str| {
        let shared = starts(id).filter(|start| Some(sharing[start]) == most);
        shared.map(|start| &id[start.len()..]).collect()
    };
    ids.iter().map(of).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_login_is_what_follows_the_shared_start() {
        let logins = super::logins(&["hw-2-jo-li", "hw-2-jo-ma", "hw-2-li", "absent"]);
        assert_eq!(logins[0], ["2-jo-li", "jo-li"]);
        assert_eq!(logins[2], ["2-li", "li"]);
        assert!(logins[3].is_empty());
    }
}
