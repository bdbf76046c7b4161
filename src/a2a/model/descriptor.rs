//! The compiled form of `proto/a2a.proto`.

use std::sync::LazyLock;

use prost_reflect::{DescriptorPool, FieldDescriptor, MessageDescriptor, ServiceDescriptor, Value};

pub const PACKAGE: &str = "lf.a2a.v1";
pub const SERVICE: &str = "lf.a2a.v1.A2AService";

/// The encoded descriptor set, which is also what `grpcurl -protoset` reads.
pub const PROTOSET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/a2a.protoset"));

/// The number of `google.api.FieldBehavior.REQUIRED`.
const REQUIRED: i32 = 2;

static POOL: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(PROTOSET).expect("build.rs wrote a descriptor set"));

pub fn pool() -> &'static DescriptorPool {
    &POOL
}

pub fn service() -> ServiceDescriptor {
    POOL.get_service_by_name(SERVICE)
        .expect("the proto declares the service")
}

/// A message of the A2A package, by the short name written in our source.
pub fn message(name: &'static str) -> MessageDescriptor {
    POOL.get_message_by_name(&format!("{PACKAGE}.{name}"))
        .expect("the proto declares the message")
}

pub fn is_required(field: &FieldDescriptor) -> bool {
    field.options().extensions().any(|(extension, marks)| {
        extension.full_name() == "google.api.field_behavior"
            && marks
                .as_list()
                .is_some_and(|marks| marks.contains(&Value::EnumNumber(REQUIRED)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn required_marks_survive_compilation() {
        let marked: usize = pool()
            .all_messages()
            .map(|message| message.fields().filter(is_required).count())
            .sum();
        assert_eq!(marked, 61);
    }
}
