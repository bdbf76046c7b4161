//! Checks of the signatures of a signed card (§8.4). Run by `x-check` steps.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use crate::{
    a2a::{
        card::signature::{Covers, Signature, SignedCard},
        model::view::{brief, list},
        session::Session,
    },
    engine::{Failure, Halt},
    net::{
        HttpRequest, Identity, is_loopback,
        jwk::{self, Algorithm, Key, parse_keys},
    },
};

/// Rotation needs two or three. Each further one costs a fetch and many passes over the card.
const SIGNATURES_VERIFIED: usize = 8;
const KEYS_TRIED: usize = 8;
/// Verifying holds several forms of the card at once.
const CARD_KIB: usize = 512;

/// The entries of `signatures`, in the card as it was served.
fn entries(session: &Session) -> Result<&[Value], Halt> {
    match list(&session.target().card, "signatures") {
        [] => Err(Halt::NotApplicable("the card is not signed".into())),
        entries => {
            session.keep(&session.target().card_exchange);
            Ok(entries)
        }
    }
}

fn card_failure(session: &Session, at: String, expected: &str, got: impl Into<String>) -> Halt {
    let failure = Failure::new(at, expected, got);
    failure.shown_by(&session.target().card_exchange).into()
}

fn shown(parameter: Option<&Value>) -> String {
    parameter.map_or_else(|| "none".into(), brief)
}

pub async fn header_is_complete(session: &Session) -> Result<(), Halt> {
    for (place, entry) in entries(session)?.iter().enumerate() {
        let at = || format!("signatures[{place}].protected");
        let signature = Signature::parse(entry).map_err(|got| {
            card_failure(session, at(), "a JSON object in unpadded base64url", got)
        })?;
        let unsigned = |alg: &str| alg.eq_ignore_ascii_case("none");
        if signature.parameter("alg").is_none_or(unsigned) {
            let got = shown(signature.header.get("alg"));
            return Err(card_failure(
                session,
                at(),
                "`alg`, naming a signing algorithm",
                got,
            ));
        }
        if signature.parameter("kid").is_none() {
            let got = shown(signature.header.get("kid"));
            return Err(card_failure(session, at(), "`kid`, naming the key", got));
        }
    }
    Ok(())
}

pub async fn type_is_jose(session: &Session) -> Result<(), Halt> {
    for (place, entry) in entries(session)?.iter().enumerate() {
        let signature = Signature::parse(entry).map_err(|_| Halt::NotTestable(unreadable()))?;
        // A media type, whose `application/` may be left out (RFC 7515 §4.1.9).
        let typ = signature.parameter("typ").unwrap_or("").to_lowercase();
        if typ.strip_prefix("application/").unwrap_or(&typ) != "jose" {
            let at = format!("signatures[{place}].protected");
            let got = shown(signature.header.get("typ"));
            return Err(card_failure(session, at, "`typ` \"JOSE\"", got));
        }
    }
    Ok(())
}

fn unreadable() -> String {
    "the protected header is unusable; see CARD-SIGN-003".into()
}

/// What came of trying one signature.
struct Attempt {
    place: usize,
    covers: Covers,
    /// The key bears the signature's `kid`, so no other could be meant.
    named_key: bool,
    hint: &'static str,
}

/// An attempt for each signature that has a key. Halts if none has.
async fn attempts(session: &Session) -> Result<Vec<Attempt>, Halt> {
    let entries = entries(session)?;
    if session.target().card.to_string().len() > CARD_KIB * 1024 {
        let reason = format!("the kit verifies no card of more than {CARD_KIB} KiB");
        return Err(Halt::NotTestable(reason));
    }
    let given = jwk::load_keys("--card-key", &session.context().settings.card_keys);
    let given = given.map_err(|fatal| Halt::KitError(fatal.0))?;
    let card = SignedCard::new(&session.target().card);
    let (mut attempts, mut obstacles) = (Vec::new(), Vec::new());
    for (place, entry) in entries.iter().enumerate().take(SIGNATURES_VERIFIED) {
        match attempt(session, &card, place, entry, &given).await {
            Ok(attempt) => attempts.push(attempt),
            Err(why) => obstacles.push(format!("signatures[{place}] was not verified: {why}")),
        }
    }
    if attempts.is_empty() {
        return Err(Halt::NotTestable(obstacles.join("; ")));
    }
    if entries.len() > SIGNATURES_VERIFIED {
        obstacles.push(format!(
            "only the first {SIGNATURES_VERIFIED} signatures were tried"
        ));
    }
    obstacles.into_iter().for_each(|note| session.note(note));
    Ok(attempts)
}

async fn attempt(
    session: &Session,
    card: &SignedCard<'_>,
    place: usize,
    entry: &Value,
    given: &[Key],
) -> Result<Attempt, String> {
    let signature = Signature::parse(entry).map_err(|_| unreadable())?;
    let alg = signature.parameter("alg").ok_or_else(unreadable)?;
    let algorithm = Algorithm::from_name(alg)
        .ok_or_else(|| format!("the kit cannot verify the algorithm {alg:?}"))?;
    let bytes = signature.bytes().unwrap_or_default();
    let within_reach = |keys| algorithm.limitation(keys, &bytes).map_or(Ok(()), Err);
    within_reach(&[])?;
    let kid = signature.parameter("kid");
    let candidates = |keys: &[Key]| -> Vec<Key> {
        let fits = |key: &&Key| match (key.id.as_deref(), kid) {
            (Some(id), Some(kid)) => id == kid,
            _ => key.suits(algorithm),
        };
        keys.iter().filter(fits).take(KEYS_TRIED).cloned().collect()
    };
    let mut keys = candidates(given);
    if keys.is_empty() {
        let jku = signature
            .parameter("jku")
            .or(entry["header"]["jku"].as_str());
        let help = "give the public key with --card-key";
        let jku = jku.ok_or_else(|| format!("no key fits it and it has no `jku`; {help}"))?;
        let published = fetch_keys(session, jku).await;
        keys = candidates(&published.map_err(|why| format!("its `jku` {why}; {help}"))?);
        if keys.is_empty() {
            return Err(format!("its `jku` has no key with its `kid`; {help}"));
        }
    }
    let hint = match signature.bytes().as_deref() {
        None => "; the signature is not unpadded base64url",
        Some([0x30, length, rest @ ..]) if usize::from(*length) == rest.len() => {
            "; the signature looks like DER, where JWS takes R and S side by side"
        }
        _ if !keys.iter().any(|key| key.suits(algorithm)) => "; the key is not one for its `alg`",
        _ => "",
    };
    let covers = signature.covers(card, place, algorithm, &keys);
    if covers == Covers::Unknown {
        within_reach(&keys)?;
    }
    Ok(Attempt {
        place,
        covers,
        named_key: kid.is_some() && keys.iter().any(|key| key.id.as_deref() == kid),
        hint,
    })
}

/// Without credentials, and in plain text only from where the card came.
async fn fetch_keys(session: &Session, jku: &str) -> Result<Vec<Key>, String> {
    let target = session.target();
    let url = Url::parse(jku).map_err(|error| format!("is no URL ({error})"))?;
    let at_home = url.host() == target.card_url.host()
        || (is_loopback(&url) && is_loopback(&target.card_url));
    if !(url.scheme() == "https" || (url.scheme() == "http" && at_home)) {
        return Err("is neither HTTPS nor on the card's own host, so it was not fetched".into());
    }
    let request = HttpRequest {
        identity: Identity::Anonymous,
        label: "JWK Set".into(),
        ..HttpRequest::new("GET", url)
    };
    let fetched = target.net.fetch(request).await;
    session.keep(&Arc::new(fetched.exchange));
    match fetched.answer {
        Ok((200, body)) => parse_keys(&String::from_utf8_lossy(&body))
            .map_err(|why| format!("gave no keys ({why})")),
        Ok((status, _)) => Err(format!("answered HTTP {status}")),
        Err(error) => Err(format!("could not be fetched ({error})")),
    }
}

pub async fn verifies(session: &Session) -> Result<(), Halt> {
    let attempts = attempts(session).await?;
    let any_verified = attempts.iter().any(|it| it.covers != Covers::Unknown);
    for Attempt {
        place,
        covers,
        named_key,
        hint,
    } in attempts
    {
        let got = match covers {
            Covers::Card(form) => {
                session.note(format!("signatures[{place}] covers {}", form.description()));
                continue;
            }
            // It is canonical all the same. The rest is CARD-SIGN-002's.
            Covers::CardWithSignatures => continue,
            Covers::Unknown if any_verified && !named_key => {
                session.note(format!(
                    "signatures[{place}] was made with a key that was not given"
                ));
                continue;
            }
            Covers::CardWithout(member) => format!("a signature that leaves out `{member}`"),
            Covers::PlainJson => {
                "a signature over the card as plain JSON, its keys unsorted".into()
            }
            Covers::Unknown => {
                format!("one that fits no canonical form of the card as served{hint}")
            }
        };
        let at = format!("signatures[{place}].signature");
        return Err(card_failure(
            session,
            at,
            "a signature over the card under RFC 8785",
            got,
        ));
    }
    Ok(())
}

pub async fn leaves_out_signatures(session: &Session) -> Result<(), Halt> {
    let attempts = attempts(session).await?;
    if let Some(wrong) = attempts
        .iter()
        .find(|it| it.covers == Covers::CardWithSignatures)
    {
        let at = format!("signatures[{}].signature", wrong.place);
        let got = "a signature over a payload that has a `signatures` member";
        return Err(card_failure(
            session,
            at,
            "a payload without `signatures`",
            got,
        ));
    }
    if attempts.iter().all(|it| it.covers == Covers::Unknown) {
        let reason = "no signature verifies, so its payload is unknown; see CARD-SIGN-001";
        return Err(Halt::NotTestable(reason.into()));
    }
    Ok(())
}
