//! Finds out which version each interface really speaks, and gives the run a part for each version.
//! The run calls it at first contact, and when it writes its result.

use std::sync::Arc;

use futures_util::future::join_all;

use super::plan::{self, Entry};
use crate::{
    a2a::{
        Settings,
        binding::{Client, Record},
        card::Target,
        judge::errors::unrouted,
        model::{Binding, COMMON, DIALECTS, Dialect, ErrorKind, view::clip},
        scenario::Scenario,
        session::{Interface, Trouble, WrongVersion},
    },
    engine::{Failure, Fatal, Ledger, TrialResult, text::count, versions::Version},
};

/// The interfaces to test, each in the version that it speaks, and what the card has wrong of that.
pub async fn contact(
    settings: &Settings,
    target: &mut Target,
) -> Result<(Vec<Arc<Interface>>, Vec<WrongVersion>), Fatal> {
    let probed = join_all(target.clients.iter().map(|client| probe(client, target))).await;
    let (mut interfaces, mut moved, mut wrong) = (Vec::new(), Vec::new(), Vec::new());
    for (declared, interface) in target.clients.clone().iter().zip(probed) {
        let Some(interface) = interface else { continue };
        let (claim, spoken) = (&declared.endpoint().claim, interface.client.dialect());
        let (at, version) = (&claim.at, spoken.version);
        let name = format!(
            "{} at {}",
            declared.binding().card_name(),
            clip(declared.url())
        );
        match &claim.version {
            _ if interface.trouble.is_some() => {}
            None => {
                target.notes.push(format!(
                    "{name} answers in A2A {version}, and is tested so; the card should say it, with `{at}`: \"{version}\""
                ));
                // The card is still judged in its own form, which requires the field.
                wrong.extend((spoken != declared.dialect()).then(|| WrongVersion {
                    counts_against: declared.dialect(),
                    spoken,
                    failure: None,
                }));
            }
            Some(written) if Dialect::of_version(written) != Some(spoken) && !claim.is_leftover => {
                target.notes.push(format!(
                    "{name} answers in A2A {version}, not {}, and is tested so",
                    clip(written)
                ));
                wrong.push(wrong_version(declared, spoken, written, target));
            }
            _ => {}
        }
        if !settings.selects(spoken) {
            target.left_out.push(format!(
                "{name}: it speaks {version}, which --a2a-version does not select"
            ));
            target.is_narrowed = true;
        } else if spoken == declared.dialect() {
            interfaces.push(interface);
        } else {
            moved.push(interface);
        }
    }
    for interface in moved {
        admit(&mut interfaces, interface);
    }
    if interfaces.is_empty() {
        let reasons: String = target
            .left_out
            .iter()
            .map(|it| format!("\n  {it}"))
            .collect();
        let message = format!(
            "the card at {} has no interface that the kit can use:{reasons}",
            target.card_url
        );
        return Err(Fatal(target.net.redactor().text(&message)));
    }
    let is_spoken = |dialect| interfaces.iter().any(|it| it.client.dialect() == dialect);
    if target.at_legacy_path && interfaces.iter().all(|it| it.client.dialect() == COMMON) {
        return Err(Fatal(target.net.redactor().text(&format!(
            "the card is at {}, where clients of {COMMON:?} do not look. Serve it at \
             /.well-known/agent-card.json (§8.2); to test the agent as it is, pass that URL as --sut-host.",
            target.card_url
        ))));
    }
    for dialect in settings.dialects.iter().filter(|it| !is_spoken(**it)) {
        let note = format!("{dialect:?}: no interface of the agent speaks it");
        target.left_out.push(note);
    }
    wrong.retain(|it| settings.selects(it.counts_against));
    Ok((interfaces.into_iter().map(Arc::new).collect(), wrong))
}

/// An interface in the version that the card gives or, if only another answers there, in that one.
/// None for a leftover in the card where nothing answers.
async fn probe(client: &Client, target: &Target) -> Option<Interface> {
    let declared = Interface::contact(client.clone(), target).await;
    if client.endpoint().claim.is_leftover {
        return answers(&declared).then_some(declared);
    }
    // Some agents call a method that they do not know their own failure. One such answer could
    // as well be a bug of that one method.
    let calls = &declared.first_contact;
    let crashes = calls.len() > 1 && calls.iter().all(Record::is_system_error);
    if !crashes && !calls.iter().all(|record| disowns(&declared, record)) {
        return Some(declared);
    }
    for dialect in DIALECTS.into_iter().filter(|it| *it != client.dialect()) {
        let label = dialect.label(client.binding().name());
        let other = Interface::contact(client.speaking(dialect, label), target).await;
        if answers(&other) && !(crashes && other.first_contact.iter().any(Record::is_system_error))
        {
            return Some(other);
        }
    }
    Some(declared)
}

/// Something answered, and it does not know this version's request.
fn disowns(interface: &Interface, record: &Record) -> bool {
    let Some(error) = &record.error else {
        return false;
    };
    let kind = error.kind.or_else(|| error.named_kind());
    matches!(
        kind,
        Some(ErrorKind::VersionNotSupported | ErrorKind::InvalidRequest)
    ) || matches!(interface.trouble, Some(Trouble::Misdeclared(_)))
        || unrouted(record).is_some()
}

/// It took a request of this version for what it is.
fn answers(interface: &Interface) -> bool {
    let shows_it = |record: &Record| {
        let is_coded = |kind| kind == ErrorKind::TaskNotFound || record.binding == Binding::JsonRpc;
        let kind = record.error.as_ref().and_then(|error| error.kind);
        !disowns(interface, record) && (kind.is_some_and(is_coded) || !record.payloads.is_empty())
    };
    interface.trouble.is_none() && interface.first_contact.iter().any(shows_it)
}

fn wrong_version(
    declared: &Client,
    spoken: &'static Dialect,
    written: &str,
    target: &Target,
) -> WrongVersion {
    let (claimed, at) = (declared.dialect(), &declared.endpoint().claim.at);
    // A card in one version's form that names another is judged as the card that it is.
    let names_another = !at.contains('[') && spoken != COMMON;
    let counts_against = if names_another { spoken } else { claimed };
    let shown_to = if at.contains('[') {
        COMMON
    } else {
        counts_against
    };
    let expected = format!(
        "{:?}, the version in which {} answers at {}",
        spoken.version,
        declared.binding().card_name(),
        clip(declared.url())
    );
    let failure = Failure::new(at, expected, format!("{:?}", clip(written)));
    WrongVersion {
        counts_against,
        spoken,
        failure: Some(failure.shown_by(&target.speaking(shown_to).card_exchange)),
    }
}

/// Adds an interface that speaks another version than declared, unless the card has it as that too.
fn admit(interfaces: &mut Vec<Interface>, mut moved: Interface) {
    let own = moved.client.endpoint();
    let endpoints = interfaces.iter().map(|it| it.client.endpoint());
    let siblings = Vec::from_iter(
        endpoints.filter(|it| (it.dialect, it.binding) == (own.dialect, own.binding)),
    );
    if siblings.iter().any(|it| it.address == own.address) {
        return;
    }
    if !siblings.is_empty() {
        let label = format!("{}_{}", own.label, siblings.len() + 1);
        moved.client = moved.client.speaking(own.dialect, label);
    }
    interfaces.push(moved);
}

/// A word on the user's own tests that are all for versions which the run lacks.
pub fn unrun_scenarios(
    dialects: &[&'static Dialect],
    scenarios: &[Arc<Scenario>],
) -> Option<String> {
    let plain = scenarios.iter().filter(|it| it.requirement.is_none());
    let unrun = plain
        .filter(|it| !dialects.iter().any(|own| it.dialects.contains(own)))
        .count();
    (unrun > 0).then(|| format!(
        "{} of --scenarios did not run, being for another version of A2A; `x-spec-versions` in a file names the versions that it is for",
        count(unrun, "test")
    ))
}

/// The versions that have a trial among these.
pub fn among<'a>(entries: impl Iterator<Item = &'a Entry> + Clone) -> Vec<&'static Dialect> {
    let has_trial = |dialect: &&Dialect| entries.clone().any(|it| it.dialect == *dialect);
    DIALECTS.into_iter().filter(has_trial).collect()
}

/// A part for each version, and one ledger with the requirements of them all.
pub fn parts(
    dialects: &[&'static Dialect],
    scenarios: &[Arc<Scenario>],
    trials: &[TrialResult],
) -> (Ledger, Vec<Version>) {
    let part = |dialect: &&'static Dialect| {
        let transports = trials.iter().map(|trial| trial.spec.transport.clone());
        let mut transports =
            Vec::from_iter(transports.filter(|it| Dialect::of_label(it) == *dialect));
        transports.sort_unstable();
        transports.dedup();
        Version {
            name: dialect.version.to_owned(),
            ledger: plan::ledger_for(dialect, scenarios),
            transports,
        }
    };
    let versions = Vec::from_iter(dialects.iter().map(part));
    let mut all = versions
        .first()
        .map(|it| it.ledger.clone())
        .unwrap_or_default();
    for Version { name, ledger, .. } in versions.iter().skip(1) {
        all.title += &format!(" and {name}");
        let new = Vec::from_iter(
            ledger
                .requirements
                .iter()
                .filter(|it| all.get(&it.id).is_none())
                .cloned(),
        );
        all.requirements.extend(new);
    }
    (all, versions)
}
