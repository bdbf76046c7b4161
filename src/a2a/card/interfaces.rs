//! Which interfaces a card declares, and which of them the kit can test. Used by discovery.

use serde_json::Value;
use url::Url;

use super::lenient::{is_true, items, member, quoted, text};
use crate::a2a::{
    Settings,
    binding::{Address, Endpoint},
    model::{Binding, Dialect, V1_0},
};

/// Every interface multiplies the trials, and no real agent has this many.
const MOST_INTERFACES: usize = 16;

/// An entry of the card, before it is judged usable.
#[derive(Clone, Debug, PartialEq)]
pub struct Declared {
    pub url: Option<String>,
    pub binding: Option<String>,
    pub version: Option<String>,
    pub tenant: Option<String>,
}

impl Declared {
    /// Major and minor, from spellings such as `1`, `v1.0` and `1.0.1`.
    fn version_number(&self) -> Option<(u32, u32)> {
        let version = self
            .version
            .as_deref()?
            .trim()
            .trim_start_matches(['v', 'V']);
        let mut numbers = version.split(['.', '-', '+']).map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next().unwrap_or(Ok(0)).ok()?))
    }

    /// None for a version that the kit does not test. One that cannot be read is taken for 1.0.
    fn dialect(&self) -> Option<&'static Dialect> {
        matches!(self.version_number(), None | Some((1, 0))).then_some(&V1_0)
    }

    pub fn is_before_1_0(&self) -> bool {
        self.version_number().is_some_and(|(major, _)| major == 0)
    }

    fn describe(&self) -> String {
        let binding = quoted(self.binding.as_deref().unwrap_or("an interface"));
        match &self.url {
            Some(url) => format!("{binding} at {}", quoted(url)),
            None => binding,
        }
    }
}

pub fn declared(card: &Value) -> Vec<Declared> {
    let card_version = text(card, &["protocolVersion"]);
    let read = |entry: &Value, version: Option<String>| Declared {
        url: text(entry, &["url"]).or(entry.as_str().map(str::to_owned)),
        binding: text(
            entry,
            &[
                "protocolBinding",
                "transport",
                "preferredTransport",
                "protocol",
            ],
        ),
        version: text(entry, &["protocolVersion"]).or(version),
        tenant: text(entry, &["tenant"]),
    };
    let listed = items(member(card, "supportedInterfaces"));
    if !listed.is_empty() {
        return listed
            .iter()
            .map(|entry| read(entry, card_version.clone()))
            .collect();
    }
    // The layout of 0.3, which is also the version of a card in that layout that names none.
    let version = card_version.or(Some("0.3".into()));
    let main = text(card, &["url"]).map(|_| card);
    let entries = main
        .into_iter()
        .chain(items(member(card, "additionalInterfaces")));
    entries.map(|entry| read(entry, version.clone())).collect()
}

#[derive(Debug, Default)]
pub struct Choice {
    pub interfaces: Vec<Endpoint>,
    pub left_out: Vec<String>,
    pub notes: Vec<String>,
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
            Err(reason) => {
                choice.left_out.push(format!("{name}: {reason}"));
                continue;
            }
        };
        let siblings: Vec<_> = usable
            .iter()
            .filter(|it| it.binding == interface.binding)
            .collect();
        if siblings
            .iter()
            .any(|it| (&it.address, &it.tenant) == (&interface.address, &interface.tenant))
        {
            continue;
        }
        if !siblings.is_empty() {
            interface.label += &format!("_{}", siblings.len() + 1);
        }
        usable.push(interface.clone());
        if !selected(interface.binding) {
            choice
                .left_out
                .push(format!("{name}: not selected by --transport"));
            continue;
        }
        if entry.binding.is_none() {
            choice.notes.push(format!(
                "{name} names no protocolBinding, and is tested as JSONRPC"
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
                "{name}: the card has no usable {card_name} interface of version {}",
                V1_0.version
            ));
        }
    }
    choice
}

fn usable_as(
    entry: &Declared,
    others_name_a_binding: bool,
    card_url: &Url,
    settings: &Settings,
) -> Result<Endpoint, String> {
    let dialect = entry.dialect().ok_or_else(|| {
        let version = quoted(entry.version.as_deref().unwrap_or_default());
        format!(
            "it is of version {version}, and the kit tests {}",
            V1_0.version
        )
    })?;
    let binding = match &entry.binding {
        Some(name) => Binding::from_name(name)
            .ok_or("the kit tests the bindings JSONRPC, GRPC and HTTP+JSON")?,
        None if others_name_a_binding => return Err("it names no protocolBinding".into()),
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
        label: binding.name().to_owned(),
        url: url.clone(),
        address,
        tenant: entry.tenant.clone(),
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
