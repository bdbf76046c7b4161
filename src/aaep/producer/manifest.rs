//! Fetches and judges the producer's manifest and signature (5.10, 10.4). Called by `negotiation`.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::driver::Driver;
use crate::{
    aaep::{
        jws::{Jws, Signature},
        message::{Message, show, show_field, strings},
        rule::Rule,
        schema,
        terms::languages_match,
        verdicts::{Finding, Verdicts},
        wire::{MANIFEST_PATH, client::under, duplex::MAX_MESSAGE},
    },
    engine::Exchange,
    net::{HttpRequest, is_loopback},
};

/// A manifest, or a JWS of one, and where it came from.
struct Source {
    text: String,
    signed: bool,
    /// A finding with nothing filled in but its evidence.
    evidence: Finding,
}

impl Source {
    fn finding(&self, path: &str, expected: impl Into<String>, got: impl Into<String>) -> Finding {
        Finding {
            path: schema::join(&self.evidence.path, path)
                .trim_end_matches('.')
                .into(),
            expected: expected.into(),
            got: got.into(),
            ..self.evidence.clone()
        }
    }
}

/// `demanded` is the acceptance of a subscriber that takes only signed manifests. Gives the
/// languages that the manifest lists.
pub async fn judge(
    driver: &Driver<'_>,
    accepted: Option<&Arc<Message>>,
    demanded: Option<&Arc<Message>>,
) -> Vec<String> {
    let answers: Vec<_> = demanded.into_iter().chain(accepted).collect();
    let (mut sources, missing, elsewhere) = fetch(driver, &answers).await;
    let published = !sources.is_empty();
    for answer in &answers {
        if let Some(text) = answer
            .str("signed_manifest")
            .filter(|text| sources.iter().all(|other| other.text != *text))
        {
            let evidence = Finding::of(answer, "signed_manifest", "", "");
            sources.push(Source {
                text: text.into(),
                signed: true,
                evidence,
            });
        }
    }
    let verdicts = &mut *driver.verdicts();
    match &elsewhere {
        Some(why) if !published => {
            verdicts.untestable(&[Rule::ManifestPublished, Rule::SignedOnly], why)
        }
        _ => verdicts.check(Rule::ManifestPublished, published, || {
            let status = missing
                .as_ref()
                .and_then(|exchange| exchange.response.as_ref());
            let got = status.map_or("no answer".into(), |response| {
                format!("HTTP {}", response.status)
            });
            Finding::new(MANIFEST_PATH, "a manifest here or at the manifest_uri", got)
                .shown_by(missing.clone())
        }),
    }
    if let Some(answer) = demanded {
        let signed = answer.value.get("signed_manifest").is_some()
            || sources.iter().any(|source| source.signed);
        if signed || elsewhere.is_none() {
            verdicts.check(Rule::SignedOnly, signed, || {
                let expected = "a signed manifest, or a rejection with manifest_signature_required";
                Finding::of(
                    answer,
                    "signed_manifest",
                    expected,
                    "an acceptance with none",
                )
            });
        }
    }
    let mut languages = Vec::new();
    for source in &sources {
        if let Some(manifest) = read(driver, source, verdicts) {
            inspect(&manifest, source, answers.first().copied(), verdicts);
            languages.extend(
                strings(&manifest["languages_supported"])
                    .into_iter()
                    .map(str::to_owned),
            );
        }
    }
    if !sources.is_empty() {
        verdicts.inapplicable(
            &[Rule::SignatureWellFormed, Rule::SignatureVerifies],
            "the manifest is not signed, which is optional",
        );
    }
    let rules = [
        Rule::ManifestShape,
        Rule::ManifestIdentity,
        Rule::ManifestConsistent,
        Rule::SignatureWellFormed,
        Rule::SignatureVerifies,
    ];
    verdicts.untestable(&rules, "there is no readable manifest");
    languages
}

/// The documents found, the last request that found none, and why any address was left alone.
async fn fetch(
    driver: &Driver<'_>,
    answers: &[&Arc<Message>],
) -> (Vec<Source>, Option<Arc<Exchange>>, Option<String>) {
    let endpoint = &driver.endpoint;
    let named = answers.iter().flat_map(|answer| {
        [
            &answer.value["manifest_uri"],
            &answer.value["producer"]["manifest_uri"],
        ]
    });
    let mut urls: Vec<Url> = named
        .filter_map(|uri| endpoint.base.join(uri.as_str()?).ok())
        .collect();
    urls.extend(endpoint.base.join(MANIFEST_PATH));
    urls.push(under(&endpoint.base, MANIFEST_PATH));
    let (mut sources, mut missing, mut elsewhere) = (Vec::new(), None, None);
    for (at, url) in urls.iter().enumerate() {
        if urls[..at].contains(url) {
            continue;
        }
        // The producer names the address, so the kit goes only where the user has pointed it.
        let local = is_loopback(url) && is_loopback(&endpoint.base);
        let near = local
            || url.host() == endpoint.base.host()
            || endpoint.net.missing_approval(url).is_none();
        if !near || !url.scheme().starts_with("http") {
            let host = url.host_str().unwrap_or_default();
            elsewhere = Some(format!(
                "the manifest is on another host; pass --trust-host {host} to fetch it"
            ));
            continue;
        }
        let mut request = HttpRequest::new("GET", url.clone());
        request.label = "manifest".into();
        let fetched = endpoint.net.fetch(request).await;
        let exchange = Some(Arc::new(fetched.exchange));
        match fetched.answer {
            Ok((200, body)) if body.len() <= MAX_MESSAGE => {
                let body = String::from_utf8_lossy(&body);
                let text = body.trim_start_matches('\u{feff}').trim().trim_matches('"');
                // Some servers answer every path with a page.
                if text.starts_with('<') && !sources.is_empty() {
                    continue;
                }
                let signed = !text.starts_with(['{', '[', '<']) && text.split('.').count() == 3;
                let evidence = Finding::new("manifest", "", "").shown_by(exchange);
                sources.push(Source {
                    text: text.into(),
                    signed,
                    evidence,
                });
            }
            _ => missing = missing.or(exchange),
        }
    }
    (sources, missing, elsewhere)
}

/// The manifest, once any signature around it has been judged.
fn read(driver: &Driver<'_>, source: &Source, verdicts: &mut Verdicts) -> Option<Value> {
    Some(if source.signed {
        match Jws::parse(&source.text) {
            Ok(jws) => {
                verdicts.held(Rule::SignatureWellFormed);
                match jws.verify(&driver.settings.keys) {
                    Signature::Valid => verdicts.held(Rule::SignatureVerifies),
                    Signature::Invalid(got) => verdicts.broke(
                        Rule::SignatureVerifies,
                        source.finding("", "a signature that verifies", got),
                    ),
                    Signature::Unknown(why) => verdicts.untestable(&[Rule::SignatureVerifies], why),
                }
                jws.payload
            }
            Err(got) => {
                verdicts.untestable(&[Rule::SignatureVerifies], "the signature cannot be read");
                verdicts.broke(
                    Rule::SignatureWellFormed,
                    source.finding("", "a signed JWS in compact form", got),
                );
                return None;
            }
        }
    } else {
        serde_json::from_str(&source.text).unwrap_or(Value::String(source.text.clone()))
    })
}

fn inspect(
    manifest: &Value,
    source: &Source,
    accepted: Option<&Arc<Message>>,
    verdicts: &mut Verdicts,
) {
    verdicts.held(Rule::ManifestShape);
    for mismatch in schema::mismatches("manifest", manifest) {
        verdicts.broke(
            Rule::ManifestShape,
            source.finding(&mismatch.path, mismatch.expected, mismatch.got),
        );
    }
    let Some(accepted) = accepted.filter(|_| manifest["agent_id"].is_string()) else {
        return;
    };
    let claimed = &accepted.value["producer"]["agent_id"];
    verdicts.check(
        Rule::ManifestIdentity,
        !claimed.is_string() || manifest["agent_id"] == *claimed,
        || {
            source.finding(
                "agent_id",
                format!("{}, as in subscription.accepted", show(claimed)),
                show(&manifest["agent_id"]),
            )
        },
    );
    let minor = |version: &str| version.split('.').take(2).collect::<Vec<_>>().join(".");
    let same_version = |listed: &str, served: &str| minor(listed) == minor(served);
    let mut compare = |field: &str, served: &[&str], matches: &dyn Fn(&str, &str) -> bool| {
        let listed = strings(&manifest[field]);
        let unlisted = served
            .iter()
            .find(|one| !listed.is_empty() && !listed.iter().any(|other| matches(other, one)));
        let finding = unlisted.map(|one| {
            source.finding(
                field,
                format!("a list with {one:?}, which is served"),
                show_field(manifest, field),
            )
        });
        verdicts.judge(Rule::ManifestConsistent, finding);
    };
    let version = accepted.str("aaep_version");
    compare("aaep_versions_supported", version.as_slice(), &same_version);
    let languages = strings(&accepted.value["honored_capabilities"]["languages"]);
    compare("languages_supported", &languages, &languages_match);
}
