//! One request to the API server, repeated for as long as another try could succeed.

use std::cell::Cell;
use std::time::{Duration, Instant};

use http::header::{ACCEPT, CONTENT_TYPE, RETRY_AFTER, USER_AGENT};
use http::{HeaderValue, Method};
use kube::client::{Body, Client};
use serde_json::Value;

use super::causes::{first_line, root_cause, server_of, unusable};
use super::failure::Failure;
use super::login::Login;
use super::options::{Observer, Progress, Target};
use super::{kubeconfig, proxy, tls};
use crate::error::{Error, Result};

/// How long a failing request is retried: enough for an API server to restart.
const RETRY_TIMEOUT: Duration = Duration::from_secs(30);
/// How long it is retried before the server has ever answered, when a wrong address is the likelier cause.
const FIRST_RETRY_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a 409 is retried. If it lasts longer, the object must be read again.
const CONFLICT_RETRY_TIMEOUT: Duration = Duration::from_secs(1);
/// The API server itself gives up on a write after 34 s.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(40);
/// A short timeout is meant for the waits, and must not fail a request to a busy server, or a login.
const SHORTEST_ATTEMPT: Duration = Duration::from_secs(5);
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const MAX_BACKOFF: Duration = Duration::from_secs(2);

/// What to send, and how to name it in an error.
pub(super) struct Request {
    pub(super) method: Method,
    pub(super) path: String,
    pub(super) body: Option<(&'static str, Vec<u8>)>,
    /// What the request does, such as "list ippools". An error puts "cannot" before it.
    pub(super) action: String,
    /// Whether a 409 is a lost race that the same request may win next time.
    pub(super) retry_conflict: bool,
}

/// One try that failed.
struct FailedAttempt {
    failure: Failure,
    is_transient: bool,
    retry_after: Option<Duration>,
}

/// The connection to one API server.
pub(crate) struct Transport {
    login: Login,
    pub(crate) server: String,
    /// The namespace of the kubeconfig's context.
    pub(crate) namespace: String,
    pub(crate) timeout: Duration,
    pub(super) observer: Observer,
    answered: Cell<bool>,
    last_outage: Cell<Option<Instant>>,
}

impl Transport {
    pub(super) async fn new(target: &Target) -> Result<Self> {
        let mut settings = kubeconfig::load(target)?;
        let config = &mut settings.config;
        config.headers.push((USER_AGENT, HeaderValue::from_static(concat!("calicogen/", env!("CARGO_PKG_VERSION")))));
        Ok(Self {
            namespace: config.default_namespace.clone(),
            server: server_of(&config.cluster_url).unwrap_or_default(),
            login: Login::new(settings, target.timeout.max(SHORTEST_ATTEMPT)).await?,
            timeout: target.timeout,
            observer: Box::new(|_| {}),
            answered: Cell::new(false),
            last_outage: Cell::new(None),
        })
    }

    pub(crate) fn report(&self, progress: Progress<'_>) {
        (self.observer)(progress);
    }

    pub(super) async fn send(&self, request: Request) -> Result<Value, Failure> {
        let started = Instant::now();
        let mut backoff = FIRST_BACKOFF;
        loop {
            let FailedAttempt { failure, is_transient, retry_after } = match self.attempt(&request).await {
                Ok(answer) => return Ok(answer),
                Err(failed) => failed,
            };
            let time_limit = match failure.status() {
                Some(409) => CONFLICT_RETRY_TIMEOUT,
                _ if self.answered.get() => RETRY_TIMEOUT,
                _ => FIRST_RETRY_TIMEOUT,
            };
            let left = time_limit.min(self.timeout).saturating_sub(started.elapsed());
            if !is_transient || left.is_zero() {
                return Err(failure);
            }
            self.report(Progress::Retrying(&failure.error));
            tokio::time::sleep(retry_after.unwrap_or_default().max(jitter(backoff)).min(left)).await;
            backoff = (backoff * 2).min(MAX_BACKOFF);
        }
    }

    async fn attempt(&self, request: &Request) -> Result<Value, FailedAttempt> {
        let limit = self.timeout.clamp(SHORTEST_ATTEMPT, LONGEST_ATTEMPT);
        let client = self.login.client().await.map_err(FailedAttempt::permanent)?;
        let response = match tokio::time::timeout(limit, exchange(&client, request)).await {
            Ok(Ok(response)) => response,
            Ok(Err(error @ kube::Error::Auth(_))) => return Err(FailedAttempt::permanent(unusable(&error))),
            Ok(Err(error)) => return Err(self.outage(tls::explain(root_cause(&error)))),
            Err(_) => return Err(self.outage(format!("no answer in {} s", limit.as_secs()))),
        };
        self.answered.set(true);
        let answer = serde_json::from_slice::<Value>(response.body());
        let action = request.action.clone();
        if response.status().is_success() {
            return answer
                .map_err(|_| FailedAttempt::permanent(Error::NotKubernetes { action, server: self.server.clone() }));
        }
        let status = response.status().as_u16();
        let answer = answer.unwrap_or_default();
        let message = answer["message"].as_str().map_or_else(|| first_line(response.body()), str::to_owned);
        let failure = Failure::new(Error::Refused { action, status, message }, answer);
        let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let is_transient = self.is_transient(request, status, &failure);
        Err(FailedAttempt { failure, is_transient, retry_after: seconds.map(Duration::from_secs) })
    }

    fn is_transient(&self, request: &Request, status: u16, failure: &Failure) -> bool {
        match status {
            408 | 429 | 502 | 503 | 504 => true,
            409 => request.retry_conflict,
            // A server that has just restarted refuses everyone until it has read its roles.
            403 => self.last_outage.get().is_some_and(|outage| outage.elapsed() < FIRST_RETRY_TIMEOUT),
            500 => failure.is_storage_outage(),
            _ => false,
        }
    }

    fn outage(&self, cause: String) -> FailedAttempt {
        self.last_outage.set(Some(Instant::now()));
        let is_transient = !cause.to_lowercase().contains("certificate");
        let cause = proxy::noted(cause, self.login.proxy());
        FailedAttempt {
            is_transient,
            ..FailedAttempt::permanent(Error::Unreachable { server: self.server.clone(), cause })
        }
    }
}

impl FailedAttempt {
    fn permanent(error: Error) -> Self {
        Self { failure: Failure::new(error, Value::Null), is_transient: false, retry_after: None }
    }
}

async fn exchange(client: &Client, request: &Request) -> kube::Result<http::Response<Vec<u8>>> {
    let builder = http::Request::builder().method(&request.method).uri(&request.path);
    let builder = builder.header(ACCEPT, "application/json");
    let built = match &request.body {
        Some((content_type, bytes)) => builder.header(CONTENT_TYPE, *content_type).body(bytes.clone().into()),
        None => builder.body(Body::empty()),
    };
    let (head, body) = client.send(built.map_err(kube::Error::HttpError)?).await?.into_parts();
    Ok(http::Response::from_parts(head, body.collect_bytes().await?.into()))
}

/// Between half of `pause` and all of it, so that two runs do not keep colliding.
pub(crate) fn jitter(pause: Duration) -> Duration {
    pause * fastrand::u32(50..100) / 100
}
