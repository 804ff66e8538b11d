//! Headless Chromium, driven over its debugging pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::review_client::eventually;
use crate::support::{Desk, is_root};

pub const QUIET: &str = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    session: Option<String>,
    calls: u64,
}

impl Browser {
    pub fn open(desk: &Desk, address: &str) -> Self {
        let as_root = if is_root() { "--no-sandbox" } else { "" };
        let script = format!(
            "exec chromium {QUIET} {as_root} --user-data-dir=.browser-$$ --remote-debugging-pipe 3<&0 4>&1 >/dev/null 2>&1"
        );
        let mut child = Command::new("sh")
            .args(["-c", &script])
            .current_dir(desk.path(""))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(child.stdout.take().unwrap());
        let mut browser = Self {
            child,
            replies,
            session: None,
            calls: 0,
        };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = browser.call(
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        );
        browser.session = attached["sessionId"].as_str().map(String::from);
        browser.call("Runtime.enable", json!({}));
        browser.call(
            "Emulation.setFocusEmulationEnabled",
            json!({ "enabled": true }),
        );
        browser.go(address);
        browser
    }

    /// An exception on the page fails the test.
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut message = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            message["sessionId"] = json!(session);
        }
        write!(self.child.stdin.as_mut().unwrap(), "{message}\0").unwrap();
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "Chromium has ended");
            let reply: Value = serde_json::from_slice(&bytes).unwrap();
            assert!(reply["method"] != "Runtime.exceptionThrown", "{reply}");
            if reply["id"] == self.calls {
                return reply["result"].clone();
            }
        }
    }

    pub fn go(&mut self, address: &str) {
        self.call("Page.navigate", json!({ "url": address }));
        self.wait_for("location.protocol != 'about:'");
    }

    pub fn delay_requests(&mut self, milliseconds: u32) {
        self.call("Network.enable", json!({}));
        let conditions = json!({ "offline": false, "latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1 });
        self.call("Network.emulateNetworkConditions", conditions);
    }

    /// What axe finds, in light and in dark. `axe` is the text of its script.
    pub fn violations(&mut self, axe: &str) -> Vec<Value> {
        self.call("Runtime.evaluate", json!({ "expression": axe }));
        let check = "axe.run().then((it) => it.violations.map((rule) => `${rule.id} ${rule.nodes[0].html}`))";
        let mut found = Vec::new();
        for scheme in ["light", "dark"] {
            let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
            self.call(
                "Emulation.setEmulatedMedia",
                json!({ "features": features }),
            );
            let reply = self.call(
                "Runtime.evaluate",
                json!({ "expression": check, "awaitPromise": true, "returnByValue": true }),
            );
            found.extend(reply["result"]["value"].as_array().unwrap().clone());
        }
        found
    }

    pub fn resize(&mut self, width: u32) {
        self.call(
            "Emulation.setDeviceMetricsOverride",
            json!({ "width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false }),
        );
    }

    /// `$` finds an element. Null while the page is changing.
    pub fn value(&mut self, expression: &str) -> Value {
        let expression =
            format!("(($) => ({expression}))((query) => document.querySelector(query))");
        self.call(
            "Runtime.evaluate",
            json!({ "expression": expression, "returnByValue": true }),
        )["result"]["value"]
            .clone()
    }

    #[track_caller]
    pub fn wait_for(&mut self, condition: &str) {
        eventually(|| {
            self.value(&format!(
                "document.readyState == 'complete' && !!({condition})"
            )) == true
        });
    }

    /// `\r` is Enter, and `\x1b` is Esc.
    pub fn press(&mut self, keys: &str) {
        for letter in keys.chars() {
            let (key, text) = match letter {
                '\r' => ("Enter".into(), "\r".into()),
                '\x1b' => ("Escape".into(), String::new()),
                _ => (letter.to_string(), letter.to_string()),
            };
            self.call(
                "Input.dispatchKeyEvent",
                json!({ "type": "keyDown", "key": key, "text": text }),
            );
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium ends, with its helpers, when its pipe closes.
        drop(self.child.stdin.take());
        self.child.wait().unwrap();
    }
}
