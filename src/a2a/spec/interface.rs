//! A proto file as a flat list of what matters on the wire, so that two can be compared. Used by
//! the `spec` command.

use std::collections::BTreeMap;

use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, ServiceDescriptorProto,
    field_descriptor_proto::Label,
};

/// Each item by its name, such as `field Task.id`, with its number, type and marks.
pub type Items = BTreeMap<String, String>;

/// Reads the file alone. Its imports, which a checkout of the specification lacks, are not needed.
pub fn items(source: &str) -> Result<Items, String> {
    let file = protox_parse::parse("a2a.proto", source).map_err(|error| {
        let before = error
            .span()
            .and_then(|span| source.get(..span.start))
            .unwrap_or(source);
        format!("line {}: {error}", 1 + before.matches('\n').count())
    })?;
    let mut items = Items::from([("package".to_owned(), file.package().to_owned())]);
    file.message_type
        .iter()
        .for_each(|message| add_message(&mut items, "", message));
    file.enum_type
        .iter()
        .for_each(|values| add_enum(&mut items, "", values));
    file.service
        .iter()
        .for_each(|service| add_service(&mut items, service));
    Ok(items)
}

fn add_message(items: &mut Items, outer: &str, message: &DescriptorProto) {
    let name = format!("{outer}{}", message.name());
    items.insert(format!("message {name}"), String::new());
    for field in &message.field {
        items.insert(
            format!("field {name}.{}", field.name()),
            describe(field, message),
        );
    }
    let outer = format!("{name}.");
    message
        .nested_type
        .iter()
        .for_each(|inner| add_message(items, &outer, inner));
    message
        .enum_type
        .iter()
        .for_each(|values| add_enum(items, &outer, values));
}

fn describe(field: &FieldDescriptorProto, message: &DescriptorProto) -> String {
    let kind = match &field.type_name {
        Some(name) => name.trim_start_matches('.').to_owned(),
        None => field
            .r#type()
            .as_str_name()
            .trim_start_matches("TYPE_")
            .to_lowercase(),
    };
    let one_of = field
        .oneof_index
        .and_then(|index| message.oneof_decl.get(usize::try_from(index).ok()?));
    let label = match one_of {
        _ if field.label() == Label::Repeated => "repeated ".to_owned(),
        _ if field.proto3_optional() => "optional ".to_owned(),
        Some(one_of) => format!("oneof {}: ", one_of.name()),
        None => String::new(),
    };
    let mut options = field
        .options
        .iter()
        .flat_map(|options| &options.uninterpreted_option);
    let required = if options.any(|option| option.identifier_value() == "REQUIRED") {
        " REQUIRED"
    } else {
        ""
    };
    format!("{label}{kind} = {}{required}", field.number())
}

fn add_enum(items: &mut Items, outer: &str, values: &EnumDescriptorProto) {
    items.insert(format!("enum {outer}{}", values.name()), String::new());
    for value in &values.value {
        items.insert(
            format!("value {outer}{}.{}", values.name(), value.name()),
            value.number().to_string(),
        );
    }
}

fn add_service(items: &mut Items, service: &ServiceDescriptorProto) {
    let stream = |streams| if streams { "stream " } else { "" };
    for method in &service.method {
        let (input, output) = (method.input_type(), method.output_type());
        let signature = format!(
            "({}{input}) returns ({}{output})",
            stream(method.client_streaming()),
            stream(method.server_streaming())
        );
        items.insert(
            format!("rpc {}.{}", service.name(), method.name()),
            signature,
        );
    }
}
