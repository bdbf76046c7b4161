//! Which interfaces a card declares, and which of them the kit can test. Used by discovery.

use serde_json::Value;
use url::Url;

use super::lenient::{is_true, items, member, quoted, text};
use crate::a2a::{
    Settings,
    binding::{Address, DeclaredVersion, Endpoint},
    model::{Binding, COMMON, DIALECTS, Dialect, V0_3, version_number},
};

/// Every interface multiplies the trials, and no real agent has this many.
const MOST_INTERFACES: usize = 16;

/// An entry of the card, before it is judged usable.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub url: Option<String>,
    pub binding: Option<String>,
    pub tenant: Option<String>,
    pub claim: DeclaredVersion,
    /// The dialect of an entry that names no version: that of the form that it is in.
    implied: &'static Dialect,
}

impl Declared {
    /// None for a version that the kit does not test. One that cannot be read counts as none, and
    /// so does one that no card of this form can have: often that is the agent's own version.
    pub fn dialect(&self) -> Option<&'static Dialect> {
        let version = self.claim.version.as_deref();
        let may_be_later = self.implied == COMMON || self.claim.is_leftover;
        version
            .filter(|it| version_number(it).is_some())
            .map_or(Some(self.implied), Dialect::of_version)
            .or((!may_be_later).then_some(self.implied))
    }

    fn binding_field(&self) -> &'static str {
        match self.implied == COMMON {
            true => "protocolBinding",
            false => "transport",
        }
    }

    fn describe(&self) -> String {
        let binding = quoted(self.binding.as_deref().unwrap_or("an interface"));
        match &self.url {
            Some(url) => format!("{binding} at {}", quoted(url)),
            None => binding,
        }
    }
}

fn read(entry: &Value, claim: DeclaredVersion, implied: &'static Dialect) -> Declared {
    let names = [
        "protocolBinding",
        "transport",
        "preferredTransport",
        "protocol",
    ];
    Declared {
        url: text(entry, &["url"]).or(entry.as_str().map(str::to_owned)),
        binding: text(entry, &names),
        tenant: text(entry, &["tenant"]),
        claim,
        implied,
    }
}

/// Those in `supportedInterfaces`. A version at the top of such a card is not theirs: SDKs put
/// 0.3 there for older clients.
fn listed(card: &Value) -> Vec<Declared> {
    let entries = items(member(card, "supportedInterfaces"))
        .iter()
        .enumerate();
    let declared = entries.map(|(index, entry)| {
        let claim = DeclaredVersion {
            at: format!("supportedInterfaces[{index}].protocolVersion"),
            version: text(entry, &["protocolVersion"]),
            is_leftover: false,
        };
        read(entry, claim, COMMON)
    });
    declared.collect()
}

/// Those at the top of the card, where 0.3 has them.
fn at_top(card: &Value) -> Vec<Declared> {
    // A card that lists 0.3 speaks to its clients, and these are all that they read.
    let listed = listed(card);
    let is_meant = listed.is_empty() || listed.iter().any(|it| it.dialect() == Some(&V0_3));
    let claim = DeclaredVersion {
        at: "protocolVersion".into(),
        version: text(card, &["protocolVersion"]),
        is_leftover: !is_meant,
    };
    let main = text(card, &["url"]).map(|_| {
        let mut main = read(card, claim.clone(), &V0_3);
        main.binding
            .get_or_insert(Binding::JsonRpc.card_name().into());
        main
    });
    let others = items(member(card, "additionalInterfaces")).iter();
    main.into_iter()
        .chain(others.map(|entry| read(entry, claim.clone(), &V0_3)))
        .collect()
}

pub fn declared(card: &Value) -> Vec<Declared> {
    Some(listed(card))
        .filter(|all| !all.is_empty())
        .unwrap_or_else(|| at_top(card))
}

/// The version at the top of a card, if it is one whose clients read `url` there.
pub fn version_with_url(card: &Value) -> Option<&'static Dialect> {
    Dialect::of_version(&text(card, &["protocolVersion"])?).filter(|it| *it != COMMON)
}

pub fn is_meant_for_common(card: &Value) -> bool {
    !listed(card).is_empty() || at_top(card).iter().all(|it| it.dialect() == Some(COMMON))
}

/// Those of the card, and those of earlier versions that only a client that names none is shown.
pub fn in_either(card: &Value, unversioned: &Value) -> Vec<Declared> {
    let mut all = declared(card);
    for entry in [listed(unversioned), at_top(unversioned)].concat() {
        let is_earlier = entry
            .dialect()
            .is_some_and(|it| !it.rules.names_its_version);
        if is_earlier && !all.contains(&entry) {
            all.push(entry);
        }
    }
    all
}

#[derive(Debug, Default)]
pub struct Choice {
    pub interfaces: Vec<Endpoint>,
    pub left_out: Vec<String>,
    pub notes: Vec<String>,
    /// `--a2a-version` has left an interface out.
    pub is_narrowed: bool,
}

pub fn choose(declared: &[Declared], card_url: &Url, settings: &Settings) -> Choice {
    let mut choice = Choice::default();
    let selected =
        |binding| settings.transports.is_empty() || settings.transports.contains(&binding);
    let any_names_a_binding = declared.iter().any(|entry| entry.binding.is_some());
    let mut usable: Vec<Endpoint> = Vec::new();
    for entry in declared.iter().take(MOST_INTERFACES) {
        let name = entry.describe();
        let mut interface = match usable_as(entry, any_names_a_binding, card_url, settings) {
            Ok(interface) => interface,
            Err(_) if entry.claim.is_leftover => continue,
            Err(reason) => {
                choice.left_out.push(format!("{name}: {reason}"));
                continue;
            }
        };
        let siblings: Vec<_> = usable
            .iter()
            .filter(|it| (it.binding, it.dialect) == (interface.binding, interface.dialect))
            .collect();
        if siblings
            .iter()
            .any(|it| (&it.address, &it.tenant) == (&interface.address, &interface.tenant))
        {
            continue;
        }
        // A card of 1.0 may have any further member, and a `url` alone declares no version.
        let dialect = interface.dialect;
        let is_undeclared = entry.claim.is_leftover && entry.claim.version.is_none();
        if is_undeclared && !settings.dialects.contains(&dialect) {
            choice.notes.push(format!(
                "{name} stands where {dialect:?} has it, but the card does not declare that version; --a2a-version {} tests it",
                dialect.version
            ));
            continue;
        }
        if !siblings.is_empty() {
            interface.label += &format!("_{}", siblings.len() + 1);
        }
        usable.push(interface.clone());
        if entry.claim.is_leftover {
            choice
                .interfaces
                .extend(selected(interface.binding).then_some(interface));
            continue;
        }
        if !selected(interface.binding) {
            // An address may be declared once for each version.
            let reason = format!("{name}: not selected by --transport");
            choice.left_out.retain(|it| *it != reason);
            choice.left_out.push(reason);
            continue;
        }
        if entry.binding.is_none() {
            choice.notes.push(format!(
                "{name} names no {}, and is tested as JSONRPC",
                entry.binding_field()
            ));
        }
        if settings.interface_urls.contains_key(&interface.binding) {
            choice.notes.push(format!(
                "{name} is tested at {}, as --interface-url says",
                interface.url
            ));
        }
        choice.interfaces.push(interface);
    }
    keep_selected_versions(&mut choice, settings);
    if let Some(excess @ 1..) = declared.len().checked_sub(MOST_INTERFACES) {
        choice.left_out.push(format!(
            "{excess} more interfaces: the kit reads the first {MOST_INTERFACES}"
        ));
    }
    for binding in Binding::ALL {
        let wanted = settings.transports.contains(&binding)
            || settings.interface_urls.contains_key(&binding);
        if wanted && !usable.iter().any(|it| it.binding == binding) {
            let (name, card_name) = (binding.name(), binding.card_name());
            choice.left_out.push(format!(
                "{name}: the card has no usable {card_name} interface"
            ));
        }
    }
    choice
}

/// If that would leave nothing, all stay: the card may be wrong about them.
fn keep_selected_versions(choice: &mut Choice, settings: &Settings) {
    let is_wanted =
        |it: &Endpoint| settings.selects(it.dialect) && !settings.unrecorded.contains(&it.dialect);
    if !choice.interfaces.iter().any(is_wanted) {
        return;
    }
    let unwanted = Vec::from_iter(choice.interfaces.extract_if(.., |it| !is_wanted(it)));
    let is_declared = |dialect: &&Dialect| {
        unwanted
            .iter()
            .any(|it| it.dialect == *dialect && !it.claim.is_leftover)
    };
    for dialect in DIALECTS.into_iter().filter(is_declared) {
        choice.is_narrowed |= !settings.selects(dialect);
        choice.left_out.push(match settings.selects(dialect) {
            false => format!("{dialect:?}: not selected by --a2a-version"),
            true => format!(
                "{dialect:?} was not tested, because a known-failures file of version 1 speaks for {COMMON:?} alone. \
                 To add it, run once with --write-known-failures on that file"
            ),
        });
    }
}

fn usable_as(
    entry: &Declared,
    others_name_a_binding: bool,
    card_url: &Url,
    settings: &Settings,
) -> Result<Endpoint, String> {
    let dialect = entry.dialect().ok_or_else(|| {
        let version = quoted(entry.claim.version.as_deref().unwrap_or_default());
        format!(
            "it is of version {version}, and the kit tests {}",
            DIALECTS.map(|it| it.version).join(" and ")
        )
    })?;
    let binding = match &entry.binding {
        Some(name) => Binding::from_name(name)
            .ok_or("the kit tests the bindings JSONRPC, GRPC and HTTP+JSON")?,
        None if others_name_a_binding => {
            return Err(format!("it names no {}", entry.binding_field()));
        }
        // A guess is better than no run, and this was the default before 1.0.
        None => Binding::JsonRpc,
    };
    let remedy = format!("--interface-url {}=URL gives one", binding.name());
    let url = settings.interface_urls.get(&binding).or(entry.url.as_ref());
    let url = url.ok_or_else(|| format!("it has no url; {remedy}"))?;
    let address = Address::parse(binding, url, card_url)
        .ok_or_else(|| format!("its url is not an HTTP address; {remedy}"))?;
    Ok(Endpoint {
        dialect,
        binding,
        label: dialect.label(binding.name()),
        url: url.clone(),
        address,
        tenant: entry.tenant.clone().filter(|_| dialect.rules.has_tenants),
        claim: entry.claim.clone(),
    })
}

pub fn required_extensions(card: &Value) -> Vec<String> {
    items(member(member(card, "capabilities"), "extensions"))
        .iter()
        .filter(|extension| is_true(member(extension, "required")))
        .filter_map(|extension| text(extension, &["uri"]))
        // No client could name such a URI in a header, and trying would fail every call.
        .filter(|uri| !uri.contains(char::is_control))
        .collect()
}

/// The media types that the agent says it may write, by default or in any skill.
pub fn output_modes(card: &Value) -> Vec<String> {
    /// They go into every send.
    const MOST: usize = 32;
    let skills = items(member(card, "skills")).iter();
    let of_skills = skills.flat_map(|skill| items(member(skill, "outputModes")));
    let all = items(member(card, "defaultOutputModes"))
        .iter()
        .chain(of_skills);
    let mut modes = Vec::new();
    for mode in all.filter_map(Value::as_str) {
        if modes.len() < MOST && mode.len() <= 255 && !modes.iter().any(|it| it == mode) {
            modes.push(mode.to_owned());
        }
    }
    modes
}
