//! Decides, before the first step, whether a test applies to this agent and can be run on it.
//! The executor asks it first.

use serde_json::Value;

use crate::{
    a2a::{
        checks, fixtures,
        model::Binding,
        scenario::{model::Need, path::Place, template::Values},
        session::Session,
    },
    engine::Halt,
    net::Identity,
};

impl Need {
    pub(super) async fn check(&self, session: &Session) -> Result<(), Halt> {
        match self {
            Self::Behavior(prefix) => fixtures::require_behavior(session, prefix).await,
            Self::TwoCallers => checks::require_two_callers(session).await,
            Self::Credentials if !session.target().has_identity(Identity::Primary) => {
                Err(Halt::NotTestable(
                    "the test needs credentials; pass --bearer or --header".to_owned(),
                ))
            }
            _ => self
                .unmet_by(session.card())?
                .map_or(Ok(()), |why| Err(Halt::NotApplicable(why))),
        }
    }

    /// Why the test is not for an agent with this card.
    pub(in crate::a2a::scenario) fn unmet_by(&self, card: &Value) -> Result<Option<String>, Halt> {
        let capabilities = &card["capabilities"];
        let interfaces = &card["supportedInterfaces"];
        let (met, lacking) = match self {
            Self::Capability(name, false) if capabilities[name] == true => {
                return Ok(Some(format!(
                    "the test is for agents whose card does not declare {name}"
                )));
            }
            Self::Capability(name, wanted) => (!wanted || capabilities[name] == true, name.clone()),
            Self::Capabilities(assertion) => {
                let none = Values::default();
                (
                    assertion.holds(&Place::new("", Some(capabilities)), &none)?,
                    assertion.describe(&none)?,
                )
            }
            Self::Skill(id) => (
                texts(&card["skills"], "id").any(|each| each == id),
                format!("the skill {id}"),
            ),
            Self::Binding(binding) => (
                texts(interfaces, "protocolBinding")
                    .any(|name| Binding::from_name(name) == Some(*binding)),
                format!("a {} interface", binding.card_name()),
            ),
            Self::Extension(uri) => (
                texts(&capabilities["extensions"], "uri").any(|each| each == uri),
                format!("the extension {uri}"),
            ),
            Self::ProtocolVersion(version) => (
                texts(interfaces, "protocolVersion")
                    .any(|each| each.split('.').take(2).eq(version.split('.').take(2))),
                format!("protocol version {version}"),
            ),
            Self::Authentication(wanted) => {
                let schemes = card["securitySchemes"]
                    .as_object()
                    .is_some_and(|all| !all.is_empty());
                let requirements = card["securityRequirements"]
                    .as_array()
                    .is_some_and(|all| !all.is_empty());
                if !wanted && (schemes || requirements) {
                    return Ok(Some(
                        "the test is for agents whose card declares no security".to_owned(),
                    ));
                }
                (
                    !wanted || (schemes && requirements),
                    "security schemes and requirements".to_owned(),
                )
            }
            Self::Credentials | Self::TwoCallers | Self::Behavior(_) => return Ok(None),
        };
        Ok((!met).then(|| format!("the card does not declare {lacking}")))
    }
}

/// The text under one key of each object in a list.
fn texts<'a>(list: &'a Value, key: &'a str) -> impl Iterator<Item = &'a str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(move |item| item[key].as_str())
}
