//! Gets and renews OAuth 2.0 tokens for `credentials` (client credentials grant, RFC 6749 §4.4).

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use tokio::{sync::Mutex, time::Instant};
use url::{Url, form_urlencoded};

use super::{
    NetError, OAuthClient, Redactor, Schemes, client::TokenEndpoint, credentials::sendable,
};
use crate::engine::{Fatal, text::excerpt};

/// A token is renewed a quarter of its life early, but no earlier than this.
const LONGEST_MARGIN: Duration = Duration::from_secs(30);
/// A token this new that never worked is refused for some other reason than its age, and a token
/// endpoint that failed this recently is not asked again. Both spare the endpoint a flood.
const RECENT: Duration = Duration::from_secs(2);

pub struct TokenSource {
    id: String,
    secret: String,
    pub url: Option<Url>,
    scopes: Vec<String>,
    /// The fields of the form that say which API the token is for.
    api: Vec<(&'static str, String)>,
    flags: &'static str,
    redactor: Redactor,
    /// Held while a token is fetched, so that all callers share one request.
    latest: Mutex<Option<Grant>>,
}

struct Grant {
    token: Result<String, NetError>,
    issued: Instant,
    good_for: Duration,
    has_worked: bool,
}

impl TokenSource {
    pub fn new(
        client: &OAuthClient,
        flags: &'static str,
        redactor: &Redactor,
    ) -> Result<Self, Fatal> {
        let url = client.token_url.as_deref().map(|text| {
            let url = Url::parse(text.trim()).ok();
            url.filter(|url| matches!(url.scheme(), "http" | "https"))
                .ok_or_else(|| {
                    Fatal::new(format!(
                        "{flags}oauth-token-url must be an http:// or https:// URL"
                    ))
                })
        });
        let audience = client.audience.iter().map(|value| ("audience", value));
        let api = audience
            .chain(client.resources.iter().map(|value| ("resource", value)))
            .map(|(name, value)| Ok((name, sendable(&format!("{flags}oauth-{name}"), value)?)));
        let source = Self {
            id: sendable(&format!("{flags}oauth-client-id"), &client.id)?,
            secret: sendable(&format!("{flags}oauth-client-secret"), &client.secret)?,
            url: url.transpose()?,
            scopes: client.scopes.clone(),
            api: api.collect::<Result<_, Fatal>>()?,
            flags,
            redactor: redactor.clone(),
            latest: Mutex::new(None),
        };
        redactor.add(&source.secret);
        redactor.add(&source.basic());
        Ok(source)
    }

    /// None while no token endpoint is known.
    pub async fn token(
        &self,
        schemes: &Schemes,
        via: &TokenEndpoint<'_>,
    ) -> Result<Option<String>, NetError> {
        let Some(url) = self.url.as_ref().or(schemes.token_url.as_ref()) else {
            return Ok(None);
        };
        let mut latest = self.latest.lock().await;
        if let Some(grant) = latest
            .as_ref()
            .filter(|it| it.issued.elapsed() < it.good_for)
        {
            return grant.token.clone().map(Some);
        }
        let asked = Instant::now();
        let scopes = if self.scopes.is_empty() {
            &schemes.scopes
        } else {
            &self.scopes
        };
        let mut granted = self.request(url, scopes, via).await;
        if granted.is_err() && self.scopes.is_empty() && schemes.scopes_are_optional {
            granted = self.request(url, &[], via).await.or(granted);
        }
        let (token, issued, good_for) = match granted {
            Ok((token, life)) => (Ok(token), asked, life - (life / 4).min(LONGEST_MARGIN)),
            Err(cause) => {
                let message = format!("cannot get an OAuth token from {url}: {cause}");
                (
                    Err(NetError::local(self.redactor.text(&message))),
                    Instant::now(),
                    RECENT,
                )
            }
        };
        let grant = latest.insert(Grant {
            token,
            issued,
            good_for,
            has_worked: false,
        });
        grant.token.clone().map(Some)
    }

    /// Takes note of what became of a token. True if a request that it failed should go again.
    pub async fn report(&self, token: &str, refused: bool) -> bool {
        let mut latest = self.latest.lock().await;
        let Some(grant) = latest
            .as_mut()
            .filter(|it| it.token.as_deref() == Ok(token))
        else {
            return refused;
        };
        grant.has_worked |= !refused;
        let expired = refused && (grant.has_worked || grant.issued.elapsed() > RECENT);
        if expired {
            *latest = None;
        }
        expired
    }

    /// Gets the next token anew, as when the scopes to ask for have become known.
    pub async fn forget(&self) {
        *self.latest.lock().await = None;
    }

    fn basic(&self) -> String {
        let encoded =
            |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
        BASE64_STANDARD.encode(format!("{}:{}", encoded(&self.id), encoded(&self.secret)))
    }

    async fn request(
        &self,
        url: &Url,
        scopes: &[String],
        via: &TokenEndpoint<'_>,
    ) -> Result<(String, Duration), String> {
        let scope = scopes.join(" ");
        let mut fields = vec![("grant_type", "client_credentials")];
        fields.extend((!scope.is_empty()).then_some(("scope", &*scope)));
        fields.extend(self.api.iter().map(|(name, value)| (*name, &**value)));
        let post = |headers, fields: &[(&str, &str)]| {
            let form = form_urlencoded::Serializer::new(String::new())
                .extend_pairs(fields)
                .finish();
            via.post(url, headers, form)
        };
        let basic = vec![("authorization".into(), format!("Basic {}", self.basic()))];
        let (mut status, mut answer) = post(basic, &fields).await.map_err(|error| error.message)?;
        // Every server must take Basic, but many read the client from the form alone.
        if matches!(status, 400 | 401 | 403 | 422) && answer["error"] != "invalid_scope" {
            fields.extend([("client_id", &*self.id), ("client_secret", &*self.secret)]);
            (status, answer) = post(Vec::new(), &fields)
                .await
                .map_err(|error| error.message)?;
        }
        let token = answer["access_token"]
            .as_str()
            .filter(|_| (200..300).contains(&status));
        let Some(token) = token else {
            let said = ["error", "error_description"].map(|key| answer[key].as_str());
            let said: String = said
                .into_iter()
                .flatten()
                .map(|text| format!(" {:?}", excerpt(text, 200)))
                .collect();
            let flags = self.flags;
            let hint = match self.api.is_empty() {
                true => format!(
                    ". If it must be told the API, add {flags}oauth-audience or {flags}oauth-resource"
                ),
                false => format!(", and {flags}oauth-{}", self.api[0].0),
            };
            return Err(format!(
                "it answered HTTP {status}{said} and no access_token; check {flags}oauth-client-id, \
                 {flags}oauth-client-secret, {flags}oauth-scope and {flags}oauth-token-url{hint}"
            ));
        };
        let token = sendable("its access_token", token).map_err(|error| error.0)?;
        self.redactor.add(&token);
        let life = &answer["expires_in"];
        let seconds = life.as_f64().or_else(|| life.as_str()?.parse().ok());
        let life = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        Ok((
            token,
            life.filter(|life| !life.is_zero()).unwrap_or(Duration::MAX),
        ))
    }
}
