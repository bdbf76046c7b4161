//! A request that callers hand to `client`, and its final forms for the wire and for evidence.

use bytes::Bytes;
use http::{HeaderMap, HeaderName, HeaderValue};
use url::{Url, form_urlencoded};

use super::{
    Identity, KeyPlace, NetError,
    credentials::Credential,
    tls::ClientCert,
    transport::{Outgoing, USER_AGENT},
};
use crate::engine::{Headers, Request, Wire, header};

#[derive(Clone, Debug)]
pub struct HttpRequest {
    pub method: String,
    pub url: Url,
    /// These win over any credential of the same name.
    pub headers: Headers,
    pub body: Bytes,
    pub identity: Identity,
    /// What is asked for, as in "GetTask".
    pub label: String,
    pub wire: Wire,
    /// What evidence shows in place of a body that is not text.
    pub shown_body: Option<String>,
    /// No timeout applies: the caller decides how long to wait.
    pub untimed: bool,
    /// It changes nothing, so it may be sent again when it is not known to have arrived.
    pub repeatable: bool,
}

impl HttpRequest {
    pub fn new(method: &str, url: Url) -> Self {
        Self {
            method: method.to_owned(),
            url,
            headers: Headers::new(),
            body: Bytes::new(),
            identity: Identity::Primary,
            label: method.to_owned(),
            wire: Wire::Http,
            shown_body: None,
            untimed: false,
            repeatable: matches!(method, "GET" | "HEAD"),
        }
    }

    /// Sets a header, in place of any other of that name.
    pub fn set_header(&mut self, name: &str, value: &str) {
        self.remove_header(name);
        self.headers.push((name.to_owned(), value.to_owned()));
    }

    pub fn remove_header(&mut self, name: &str) {
        self.headers
            .retain(|(key, _)| !key.eq_ignore_ascii_case(name));
    }

    /// The request as evidence, with marks in place of secrets.
    pub(super) fn shown(&self, credentials: &[Credential]) -> Request {
        let (url, headers) = self.with(credentials, |credential, _| credential.shown.clone());
        let text = || String::from_utf8_lossy(&self.body).into_owned();
        Request {
            method: self.method.clone(),
            url: url.into(),
            headers: headers.into_iter().collect(),
            body: self.shown_body.clone().unwrap_or_else(text),
        }
    }

    pub(super) fn outgoing(
        &self,
        credentials: &[Credential],
        certificate: Option<ClientCert>,
    ) -> Result<Outgoing, NetError> {
        let unsendable = |what: String| NetError::local(format!("HTTP cannot carry {what}"));
        if !matches!(self.url.scheme(), "http" | "https") {
            return Err(unsendable(format!("a request to {}", self.url)));
        }
        let (url, listed) = self.with(credentials, |credential, in_query| match in_query {
            true => form_urlencoded::byte_serialize(credential.value.as_bytes()).collect(),
            false => credential.value.clone(),
        });
        let mut headers = HeaderMap::new();
        for (name, value) in &listed {
            let parsed = HeaderName::try_from(name).ok();
            parsed
                .zip(HeaderValue::from_bytes(value.as_bytes()).ok())
                .and_then(|(name, value)| headers.try_append(name, value).ok())
                .ok_or_else(|| unsendable(format!("the header {name:?} with the value given")))?;
        }
        let method = self.method.parse();
        Ok(Outgoing {
            method: method.map_err(|_| unsendable(format!("the method {:?}", self.method)))?,
            url,
            headers,
            body: self.body.clone(),
            grpc: self.wire == Wire::Grpc,
            repeatable: self.repeatable,
            certificate,
        })
    }

    /// The URL and headers with the credentials in place. `spell` is told if one goes in the query.
    fn with(
        &self,
        credentials: &[Credential],
        spell: impl Fn(&Credential, bool) -> String,
    ) -> (Url, Headers) {
        let (mut url, mut headers) = (self.url.clone(), self.headers.clone());
        // A name and password in a URL would be sent unasked, and unrecorded.
        url.set_username("").and(url.set_password(None)).ok();
        url.set_fragment(None);
        for credential in credentials {
            match &credential.place {
                KeyPlace::Query(name) if self.wire != Wire::Grpc => {
                    if !url.query_pairs().any(|(key, _)| key == *name) {
                        url.query_pairs_mut().append_key_only(name);
                        let query = url.query().unwrap_or_default();
                        url.set_query(Some(&format!("{query}={}", spell(credential, true))));
                    }
                }
                // gRPC has no query, so such a key travels as metadata.
                KeyPlace::Header(name) | KeyPlace::Query(name) => {
                    if header(&self.headers, name).is_none() {
                        headers.push((name.clone(), spell(credential, false)));
                    }
                }
                KeyPlace::Cookie(name) => {
                    let cookie = format!("{name}={}", spell(credential, false));
                    match headers
                        .iter_mut()
                        .find(|(key, _)| key.eq_ignore_ascii_case("cookie"))
                    {
                        Some((_, cookies)) => *cookies = format!("{cookies}; {cookie}"),
                        None => headers.push(("cookie".into(), cookie)),
                    }
                }
            }
        }
        let mut default = |name: &str, value: &str| {
            if header(&headers, name).is_none() {
                headers.push((name.into(), value.into()));
            }
        };
        if self.wire != Wire::Grpc {
            default("Accept", "*/*");
            default("User-Agent", USER_AGENT);
            // Some servers refuse a POST that does not state its length.
            if self.body.is_empty() && matches!(&*self.method, "POST" | "PUT" | "PATCH") {
                default("Content-Length", "0");
            }
        }
        (url, headers)
    }
}
