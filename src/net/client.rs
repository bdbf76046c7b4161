//! Sends every request of the protocols: adds credentials where they may go, follows redirects,
//! waits out rate limits, repeats a lost read, and records what happened.
//! Its main callers are A2A's `binding` and `card`, and AAEP's `producer` and `wire`.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::Value;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::{
    HttpRequest, HttpResponse, Identity, NetError, NetErrorKind, Recorder, Redactor, Schemes,
    Settings,
    credentials::{Caller, Credential},
    dial::Route,
    json,
    limits::{self, Allowance, Budget},
    loss::{self, Losses},
    response::Deadline,
    throttle::{self, Refusals, Throttle},
    tls::ClientCert,
    transport::Transport,
    trust::Trust,
};
use crate::engine::{Exchange, Fatal, Headers, Wire, lock, text::excerpt};

/// Keeps arithmetic on instants in range, whatever `--timeout` says.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 3600);
/// How often one request may go again with a new token. A short-lived one can expire in a queue.
const RENEWALS: u32 = 2;
/// How often a request looks whether another has given its file descriptor back.
const DESCRIPTOR_POLL: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub struct Net(Arc<Shared>);

struct Shared {
    timeout: Duration,
    verbose: bool,
    transport: Transport,
    trust: Trust,
    primary: Caller,
    second: Caller,
    schemes: Mutex<Arc<Schemes>>,
    throttle: Throttle,
    losses: Losses,
    budget: Budget,
    redactor: Redactor,
}

/// A whole answer, with its evidence even if it never came.
pub struct Fetched {
    /// The status and the body.
    pub answer: Result<(u16, Vec<u8>), NetError>,
    pub exchange: Exchange,
}

/// What has held one request up so far.
#[derive(Default)]
pub struct Retries {
    patience: Refusals,
    renewals: u32,
}

impl Net {
    /// `home` is the address that the user named, whose host may receive credentials.
    pub fn new(settings: &Settings, home: &Url) -> Result<Self, Fatal> {
        let redactor = settings.redactor.clone();
        let timeout = settings.timeout.min(LONGEST_TIMEOUT);
        Ok(Self(Arc::new(Shared {
            timeout,
            verbose: settings.verbose_log,
            transport: Transport::new(settings, &redactor)?,
            trust: Trust::new(home, &settings.trusted_hosts)?,
            primary: Caller::new(&settings.primary, "--", "TCK_", &redactor)?,
            second: Caller::new(&settings.second, "--second-", "TCK_SECOND_", &redactor)?,
            schemes: Mutex::default(),
            throttle: Throttle::new(timeout),
            losses: Losses::default(),
            budget: Budget::default(),
            redactor,
        })))
    }

    pub fn timeout(&self) -> Duration {
        self.0.timeout
    }

    pub fn redactor(&self) -> Redactor {
        self.0.redactor.clone()
    }

    pub fn recorder(&self) -> Recorder {
        Recorder::new(self.0.verbose.then(|| self.redactor()))
    }

    pub fn allowance(&self) -> Allowance {
        self.0.budget.allowance()
    }

    /// The calls that were lost on the way. Whoever reads an answer adds what it finds lost.
    pub fn losses(&self) -> &Losses {
        &self.0.losses
    }

    /// How many requests the peer has dealt with so far.
    pub fn served(&self) -> u64 {
        self.0.throttle.served_count()
    }

    /// How far apart requests are sent, to keep to the peer's rate limit.
    pub fn gap(&self) -> Duration {
        self.0.throttle.gap()
    }

    /// Whether requests are held back for a long pause that the peer asked for.
    pub fn awaits_quota(&self) -> bool {
        self.0.throttle.awaits_quota()
    }

    /// Whether requests can be made as this caller. The made-up ones always can.
    pub fn has_identity(&self, identity: Identity) -> bool {
        self.caller(identity).is_none_or(|caller| caller.given)
    }

    /// None if credentials may go to this URL, and otherwise the flag that would let them.
    pub fn missing_approval(&self, url: &Url) -> Option<String> {
        self.0.trust.missing_approval(url)
    }

    /// Learns where the target takes credentials, and gets the first tokens, so that whatever is
    /// wrong with them is said once and early.
    pub async fn adopt(&self, schemes: Schemes) -> Result<(), Fatal> {
        *lock(&self.0.schemes) = Arc::new(schemes.clone());
        for caller in [&self.0.primary, &self.0.second] {
            let flags = caller.flags;
            if caller.api_key.is_some() && schemes.api_key.is_none() {
                return Err(Fatal::new(format!(
                    "the agent does not say where an API key goes, so {flags}api-key has no place; \
                     send the key with {flags}header 'Name: value'"
                )));
            }
            let Some(source) = &caller.oauth else {
                continue;
            };
            if source.url.is_none() {
                let url = schemes.token_url.as_ref().ok_or_else(|| {
                    Fatal::new(format!(
                        "the agent names no OAuth token endpoint; give one with {flags}oauth-token-url"
                    ))
                })?;
                if let Some(approval) = self.missing_approval(url) {
                    return Err(Fatal::new(format!(
                        "the agent names {url} as its OAuth token endpoint, and the client secret goes \
                         only where you say; if that is right, add {approval} or {flags}oauth-token-url"
                    )));
                }
            }
            if !schemes.scopes.is_empty() {
                source.forget().await;
            }
            let token = source.token(&schemes, &TokenEndpoint(self, caller)).await;
            token.map_err(|error| Fatal::new(error.message))?;
        }
        Ok(())
    }

    pub(super) fn route(&self, identity: Identity, url: &Url) -> Route {
        self.0.transport.route(url, self.certificate(identity, url))
    }

    /// A gateway's answer is given only if it comes every time, or the request is not repeatable.
    pub async fn fetch(&self, request: HttpRequest) -> Fetched {
        let recorder = self.recorder();
        let once = || async {
            let mut response = self.send_recorded(request.clone(), &recorder).await?;
            Ok((response.status, response.body().await?))
        };
        Fetched {
            answer: self.resending(&request, once, |(status, _)| *status).await,
            exchange: recorder.exchange(),
        }
    }

    /// A gateway's answer is an error that [`NetError::is_lost`].
    pub async fn send(&self, request: HttpRequest) -> Result<HttpResponse, NetError> {
        let recorder = self.recorder();
        let once = || self.send_recorded(request.clone(), &recorder);
        let response = self.resending(&request, once, |it| it.status).await?;
        loss::from_gateway(response.status).map_or(Ok(response), Err)
    }

    async fn resending<T, F: Future<Output = Result<T, NetError>>>(
        &self,
        request: &HttpRequest,
        once: impl Fn() -> F,
        status: fn(&T) -> u16,
    ) -> Result<T, NetError> {
        let mut pauses = loss::RESEND_PAUSES.into_iter();
        loop {
            let outcome = once().await;
            let lost = match &outcome {
                Ok(answer) => loss::from_gateway(status(answer)),
                Err(error) => error.is_lost().then(|| error.clone()),
            };
            let Some(lost) = lost else { return outcome };
            self.losses().add(&lost);
            let Some(pause) = pauses.next().filter(|_| request.repeatable) else {
                return outcome;
            };
            drop(outcome);
            tokio::time::sleep(pause).await;
        }
    }

    /// Sends once, with evidence that outlasts an error or a hang-up. The caller decides whether
    /// the answer is a gateway's.
    pub async fn send_recorded(
        &self,
        request: HttpRequest,
        recorder: &Recorder,
    ) -> Result<HttpResponse, NetError> {
        let outcome = self.persist(request, recorder).await;
        outcome.inspect_err(|error| recorder.note(&error.message))
    }

    async fn persist(
        &self,
        mut request: HttpRequest,
        recorder: &Recorder,
    ) -> Result<HttpResponse, NetError> {
        let (mut retries, mut redirects) = (Retries::default(), 0);
        let began = Instant::now();
        loop {
            let mut response = match self.attempt(&request, recorder).await {
                Err(error)
                    if error.kind == NetErrorKind::NoDescriptor
                        && began.elapsed() < self.timeout() =>
                {
                    recorder.hold();
                    self.0.transport.close_idle();
                    tokio::time::sleep(DESCRIPTOR_POLL).await;
                    continue;
                }
                outcome => outcome?,
            };
            let unauthenticated = response.status == 401;
            let pause = response.header("retry-after");
            if response.status == 429 || (response.status == 503 && pause.is_some()) {
                let pause =
                    pause.and_then(|value| throttle::retry_after(value, chrono::Utc::now()));
                self.slow_down(pause, recorder, &mut retries)?;
            } else if let Some(next) = redirect(&request, &response) {
                redirects += 1;
                if redirects > limits::REDIRECTS {
                    return Err(NetError::limit(format!(
                        "a redirect loop, or more than the kit's limit of {} redirects; the last led to {}",
                        limits::REDIRECTS,
                        excerpt(next.url.as_str(), 200)
                    )));
                }
                request = next;
            } else if request.wire == Wire::Grpc {
                // Its verdict comes with the gRPC status, for which the caller calls `settle`.
                return Ok(response);
            } else if !self
                .settle(&request, &mut response, unauthenticated, &mut retries)
                .await
            {
                return Ok(response);
            }
        }
    }

    /// The peer asked for a slower pace. An error means that the request should not go again.
    pub fn slow_down(
        &self,
        pause: Option<Duration>,
        recorder: &Recorder,
        retries: &mut Retries,
    ) -> Result<(), NetError> {
        let sent = recorder.sent_at().unwrap_or_else(Instant::now);
        self.0
            .throttle
            .refused(sent, pause, &mut retries.patience)?;
        recorder.log('!', || "rate limited; slowing down".into());
        Ok(())
    }

    /// The peer dealt with a request. True if it should go again, because its token had expired.
    pub async fn settle(
        &self,
        request: &HttpRequest,
        response: &mut HttpResponse,
        unauthenticated: bool,
        retries: &mut Retries,
    ) -> bool {
        // gRPC's UNAVAILABLE stands for all of a gateway's statuses.
        let is_unavailable = response.header("grpc-status") == Some("14");
        if response.status == 503 || (is_unavailable && response.status == 200) {
            let sent = response.exchange().sent;
            (self.0.throttle).shed(sent.map_or_else(Instant::now, Instant::from_std));
        } else if !loss::is_gateway_status(response.status) {
            self.0.throttle.served();
        }
        let source = self
            .caller(request.identity)
            .and_then(|caller| caller.oauth.as_ref());
        let (Some(source), Some(token)) = (source, response.token.take()) else {
            return false;
        };
        retries.renewals += 1;
        source.report(&token, unauthenticated).await && retries.renewals <= RENEWALS
    }

    async fn attempt(
        &self,
        request: &HttpRequest,
        recorder: &Recorder,
    ) -> Result<HttpResponse, NetError> {
        recorder.intend(request.wire, &request.label, &request.shown(&[]));
        recorder.hold();
        self.0.throttle.wait_turn().await;
        let (credentials, token) = self.credentials(request).await?;
        recorder.request(request.wire, &request.label, &request.shown(&credentials));
        let certificate = self.certificate(request.identity, &request.url);
        let mut response = self
            .transmit(request, &credentials, certificate, recorder)
            .await?;
        response.token = token;
        Ok(response)
    }

    async fn transmit(
        &self,
        request: &HttpRequest,
        credentials: &[Credential],
        certificate: Option<ClientCert>,
        recorder: &Recorder,
    ) -> Result<HttpResponse, NetError> {
        let outgoing = request.outgoing(credentials, certificate)?;
        let span = self.0.timeout;
        let at = Instant::now() + span;
        let deadline = (!request.untimed).then_some(Deadline { at, span });
        let sending = self.0.transport.send(&outgoing);
        let response = match deadline {
            None => sending.await?,
            Some(_) => timeout_at(at, sending)
                .await
                .map_err(|_| NetError::no_answer(span))??,
        };
        Ok(HttpResponse::new(
            response,
            deadline,
            self.allowance(),
            recorder,
        ))
    }

    fn caller(&self, identity: Identity) -> Option<&Caller> {
        match identity {
            Identity::Primary => Some(&self.0.primary),
            Identity::Second => Some(&self.0.second),
            Identity::Anonymous | Identity::Wrong => None,
        }
    }

    /// The credentials for a request, and the OAuth token among them.
    pub(super) async fn credentials(
        &self,
        request: &HttpRequest,
    ) -> Result<(Vec<Credential>, Option<String>), NetError> {
        let schemes = Arc::clone(&lock(&self.0.schemes));
        if request.identity == Identity::Wrong {
            return Ok((self.0.primary.forgeries(&schemes), None));
        }
        let caller = self.caller(request.identity);
        let Some(caller) = caller.filter(|_| self.missing_approval(&request.url).is_none()) else {
            return Ok((Vec::new(), None));
        };
        let token = match &caller.oauth {
            Some(source) => source.token(&schemes, &TokenEndpoint(self, caller)).await?,
            None => None,
        };
        Ok((caller.credentials(&schemes, token.as_deref()), token))
    }

    fn certificate(&self, identity: Identity, url: &Url) -> Option<ClientCert> {
        if self.missing_approval(url).is_some() {
            return None;
        }
        let own = self
            .caller(identity)
            .and_then(|caller| caller.certificate.clone());
        // Where a certificate only opens the network, everyone needs it to reach the real check.
        let lent = || {
            self.0
                .primary
                .certificate
                .clone()
                .filter(|_| !lock(&self.0.schemes).mutual_tls)
        };
        own.or_else(lent)
    }
}

/// The request that a redirect asks for, if it is one that keeps the meaning of this request.
fn redirect(request: &HttpRequest, response: &HttpResponse) -> Option<HttpRequest> {
    let keeps_meaning = match response.status {
        307 | 308 => true,
        301..=303 => matches!(&*request.method, "GET" | "HEAD"),
        _ => false,
    };
    if !keeps_meaning || request.wire == Wire::Grpc {
        return None;
    }
    let url = request.url.join(response.header("location")?).ok()?;
    let mut next = request.clone();
    if url.origin() != request.url.origin() {
        next.remove_header("authorization");
        next.remove_header("cookie");
    }
    next.url = url;
    matches!(next.url.scheme(), "http" | "https").then_some(next)
}

/// Token requests follow no redirect and are not recorded: both directions hold secrets.
pub(super) struct TokenEndpoint<'a>(&'a Net, &'a Caller);

impl TokenEndpoint<'_> {
    /// Posts a form, and gives the status and the JSON that came back.
    pub async fn post(
        &self,
        url: &Url,
        headers: Headers,
        form: String,
    ) -> Result<(u16, Value), NetError> {
        let Self(net, caller) = self;
        let mut request = HttpRequest::new("POST", url.clone());
        (request.headers, request.body) = (headers, form.into());
        request.set_header("Content-Type", "application/x-www-form-urlencoded");
        request.set_header("Accept", "application/json");
        let (certificate, unrecorded) = (caller.certificate.clone(), Recorder::new(None));
        let mut response = net
            .transmit(&request, &[], certificate, &unrecorded)
            .await?;
        let (status, body) = (response.status, response.body().await?);
        net.recorder().log('!', || {
            format!("asked {url} for an OAuth token: HTTP {status}")
        });
        let answer = json::parse(&String::from_utf8_lossy(&body), response.allowance())?;
        Ok((status, answer.unwrap_or_default()))
    }
}
