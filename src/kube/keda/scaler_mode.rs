//! What a KEDA scaler measures of its queue, which its `mode` decides.

use super::scaled_object::TriggerSpec;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode<'a> {
    Backlog,
    ArrivalRate,
    OldestAge,
    /// Something that the queue model does not work out, by the name that the trigger gives it.
    Other(&'a str),
}

impl<'a> Mode<'a> {
    pub fn of(trigger: &'a TriggerSpec) -> Self {
        let mode = trigger.setting("mode").unwrap_or_default();
        match (trigger.r#type.as_str(), mode) {
            (_, "")
            | ("rabbitmq", "QueueLength")
            | ("gcp-pubsub", "SubscriptionSize" | "NumUndeliveredMessages") => Self::Backlog,
            ("rabbitmq", "MessageRate") => Self::ArrivalRate,
            ("gcp-pubsub", "OldestUnackedMessageAge") => Self::OldestAge,
            _ => Self::Other(mode),
        }
    }
}
