//! A running `retake review`, and plain HTTP requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Desk, Ran};

pub struct Review {
    child: Option<Child>,
    pub address: String,
    pub host: String,
    pub token: String,
}

pub struct Response {
    pub status: u16,
    pub body: String,
}

impl Review {
    /// Of the desk's `retake-report`.
    pub fn start(desk: &Desk) -> Self {
        Self::with_options(desk, "retake-report")
    }

    pub fn with_options(desk: &Desk, options: &str) -> Self {
        let mut child = desk
            .command(&format!("review --no-open {options}"))
            .spawn()
            .unwrap();
        let lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        let Some(address) = lines
            .map(Result::unwrap)
            .find(|line| line.starts_with("http://"))
        else {
            panic!("{}", Ran::from(child.wait_with_output().unwrap()).stderr);
        };
        let (host, token) = address["http://".len()..]
            .trim_end_matches('/')
            .split_once('/')
            .unwrap();
        Self {
            child: Some(child),
            host: host.into(),
            token: token.into(),
            address,
        }
    }

    /// `head` is the request's line and headers.
    pub fn send(&self, head: &str, body: &str) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let request = format!(
            "{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reply = String::new();
        stream.read_to_string(&mut reply).unwrap();
        let (head, body) = reply.split_once("\r\n\r\n").unwrap();
        Response {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            body: body.into(),
        }
    }

    pub fn get(&self, path: &str) -> String {
        let response = self.send(
            &format!("GET /{}/{path} HTTP/1.1\r\nHost: {}", self.token, self.host),
            "",
        );
        assert_eq!(response.status, 200, "{}", response.body);
        response.body
    }

    pub fn try_to_decide(&self, decision: Value) -> Response {
        self.send(
            &format!(
                "POST /{}/decide HTTP/1.1\r\nHost: {}",
                self.token, self.host
            ),
            &decision.to_string(),
        )
    }

    #[track_caller]
    pub fn decide(&self, decision: Value) {
        let response = self.try_to_decide(decision);
        assert_eq!(response.status, 200, "{}", response.body);
    }

    /// A student's score, as the review now has it.
    pub fn score(&self, id: &str) -> String {
        let sheet = self.get("grades.csv");
        let mut rows = csv::Reader::from_reader(sheet.as_bytes());
        let column = rows
            .headers()
            .unwrap()
            .iter()
            .position(|heading| heading == "score")
            .unwrap();
        rows.records()
            .map(Result::unwrap)
            .find(|row| row[0] == *id)
            .unwrap()[column]
            .into()
    }

    /// As with Ctrl-C. Dropping a review kills it instead.
    pub fn stop(mut self) -> Ran {
        let child = self.child.take().unwrap();
        rustix::process::kill_process(
            rustix::process::Pid::from_child(&child),
            rustix::process::Signal::INT,
        )
        .unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl Drop for Review {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

/// Waits for something that another process brings about.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..1200 {
        if holds() {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("it never came about");
}
