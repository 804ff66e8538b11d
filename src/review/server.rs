//! The HTTP side: who may ask at all. What is asked goes to the thread that holds the marks.

use std::io::Write;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, Result};
use axum::Router;
use axum::body::{Bytes, to_bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderMap, HeaderName, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tempfile::NamedTempFile;
use tokio::sync::oneshot;

const LARGEST_BODY: usize = 8 << 20;
const GUARDS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; connect-src 'self'; form-action 'none'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// A server on the loopback address.
pub struct Server {
    /// It holds the token, so whoever knows it can read and change marks.
    pub address: String,
    pub(super) calls: Receiver<Authorised>,
}

/// A request that has shown the token.
pub struct Authorised {
    /// What follows the token, decoded.
    pub path: String,
    /// `None` for a request that only reads.
    pub body: Option<Bytes>,
    pub reply: oneshot::Sender<Reply>,
}

/// What a request gets back.
pub struct Reply {
    pub status: StatusCode,
    pub content_type: &'static str,
    pub body: Vec<u8>,
}

struct Door {
    /// A hash, since hashes are compared in constant time.
    token: blake3::Hash,
    calls: Sender<Authorised>,
}

impl Reply {
    pub fn new(content_type: &'static str, body: impl Into<Vec<u8>>) -> Self {
        Self {
            status: StatusCode::OK,
            content_type,
            body: body.into(),
        }
    }

    pub fn text(status: StatusCode, text: impl Into<Vec<u8>>) -> Self {
        Self {
            status,
            ..Self::new("text/plain; charset=utf-8", text)
        }
    }
}

impl Server {
    /// Port 0 is any that is free. A container's published port does not lead to its loopback address.
    pub fn start(port: u16, is_in_container: bool) -> Result<Self> {
        let host = if is_in_container {
            Ipv4Addr::UNSPECIFIED
        } else {
            Ipv4Addr::LOCALHOST
        };
        let listener = TcpListener::bind((host, port))
            .with_context(|| format!("cannot listen on port {port}; choose another --port"))?;
        listener.set_nonblocking(true)?;
        let mut secret = [0; 16];
        getrandom::fill(&mut secret).context("cannot make a token")?;
        let token = format!("{:032x}", u128::from_le_bytes(secret));
        // In the path rather than a cookie, which a browser would send to every port of this machine.
        let address = format!(
            "http://127.0.0.1:{}/{token}/",
            listener.local_addr()?.port()
        );

        let (sender, calls) = mpsc::channel();
        let door = Door {
            token: blake3::hash(token.as_bytes()),
            calls: sender,
        };
        let router = Router::new().fallback(answer).with_state(Arc::new(door));
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        std::thread::spawn(move || {
            runtime.block_on(async {
                axum::serve(tokio::net::TcpListener::from_std(listener)?, router).await
            })
        });
        Ok(Self { address, calls })
    }

    /// Other users can read a command line, so the browser gets a private file that leads to the address.
    pub fn open_in_browser(&self) -> Result<NamedTempFile> {
        let mut doorway = tempfile::Builder::new()
            .prefix("retake-review-")
            .suffix(".html")
            .tempfile()?;
        write!(
            doorway,
            r#"<!doctype html><meta http-equiv="refresh" content="0; url={0}"><a href="{0}">retake review</a>"#,
            self.address
        )?;
        open::that_detached(doorway.path())?;
        Ok(doorway)
    }
}

/// A page of another site that has pointed its own name at this machine still sends that name.
/// The port is free, since a tunnel may change it.
fn is_from_here(headers: &HeaderMap) -> bool {
    let text = |name| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let Some(host) = text(header::HOST) else {
        return false;
    };
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    ["127.0.0.1", "localhost"].contains(&name)
        && port.parse::<u16>().is_ok()
        && text(header::ORIGIN).is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

async fn answer(State(door): State<Arc<Door>>, request: Request) -> Response {
    let Reply {
        status,
        content_type,
        body,
    } = door
        .admit(request)
        .await
        .unwrap_or_else(|(status, reason)| Reply::text(status, reason));
    (status, GUARDS, [(header::CONTENT_TYPE, content_type)], body).into_response()
}

impl Door {
    async fn admit(&self, request: Request) -> Result<Reply, (StatusCode, &'static str)> {
        const FORBIDDEN: (StatusCode, &str) = (
            StatusCode::FORBIDDEN,
            "Open the whole address that `retake review` printed.",
        );
        const STOPPED: (StatusCode, &str) =
            (StatusCode::SERVICE_UNAVAILABLE, "The review has stopped.");
        let (head, body) = request.into_parts();
        let (token, path) = head
            .uri
            .path()
            .trim_start_matches('/')
            .split_once('/')
            .ok_or(FORBIDDEN)?;
        if !is_from_here(&head.headers) || blake3::hash(token.as_bytes()) != self.token {
            return Err(FORBIDDEN);
        }
        let body = match head.method {
            Method::GET | Method::HEAD => None,
            Method::POST => Some(to_bytes(body, LARGEST_BODY).await.or(Err((
                StatusCode::PAYLOAD_TOO_LARGE,
                "A decision or a gradebook can be at most 8 MiB.",
            )))?),
            _ => {
                return Err((
                    StatusCode::METHOD_NOT_ALLOWED,
                    "Only GET and POST are served.",
                ));
            }
        };
        let path = percent_encoding::percent_decode_str(path)
            .decode_utf8_lossy()
            .into_owned();
        let (reply, replied) = oneshot::channel();
        self.calls
            .send(Authorised { path, body, reply })
            .or(Err(STOPPED))?;
        replied.await.or(Err(STOPPED))
    }
}
