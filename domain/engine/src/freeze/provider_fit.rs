//! What a prompt asks that its provider will not do.

use super::{Library, PromptSource};
use crate::InputError;
use crate::prompt::{SYSTEM, free_object, strict_obstacle};
use crate::protocol::Protocol;

impl PromptSource {
    pub(super) fn provider_warnings(&self, library: &Library) -> impl Iterator<Item = InputError> {
        let front = &self.file.front_matter;
        let protocol = front.model.as_ref().and_then(|it| library.providers.get(&it.provider));
        let schema = self.resolve(front.output_schema.as_ref()).ok().flatten();
        let of_schema = protocol.zip(schema).and_then(|(protocol, schema)| match protocol {
            Protocol::OpenAi | Protocol::Responses => {
                strict_obstacle(schema.as_json()).map(|why| {
                    format!("output-schema is not sent as strict, so answers may break it: {why}")
                })
            }
            Protocol::Anthropic => free_object(schema.as_json()).map(|place| {
                format!("Anthropic refuses an object with no `properties` (output-schema{place})")
            }),
        });
        let is_silent =
            front.dictionary.is_none() && self.file.sections.keys().all(|name| name == SYSTEM);
        let of_turns = (is_silent && protocol == Some(&Protocol::Anthropic)).then(|| {
            "Anthropic needs a message: add a USER section, unless every caller sends one"
                .to_owned()
        });
        of_schema.into_iter().chain(of_turns).map(InputError::new)
    }
}
