//! Golden renders: inputs frozen together with the messages that they gave.

use serde::{Deserialize, Serialize};

use crate::bundle::{Bundle, GOLDEN_FILE};
use crate::input::{from_json_lines, refuse_more_values};
use crate::prepare::{PromptInput, prepare};
use crate::prompt::{GoldenInput, Message};
use crate::{InputError, Limits};

#[derive(Serialize, Deserialize)]
struct GoldenRender {
    input: GoldenInput,
    messages: Vec<Message>,
}

impl Bundle {
    /// The golden file for these inputs, one render a line.
    pub(super) fn render_golden(
        &self,
        inputs: &[GoldenInput],
        limits: &Limits,
    ) -> Result<String, InputError> {
        let mut file = String::new();
        for (number, golden) in (1..).zip(inputs) {
            let input = PromptInput {
                variables: golden.variables.clone(),
                section: golden.section.clone(),
                pass: golden.pass.unwrap_or_default(),
                ..PromptInput::default()
            };
            let prepared = prepare(self, &input, limits)
                .map_err(|error| InputError::new(format!("golden input {number}: {error}")))?;
            let render = GoldenRender { input: golden.clone(), messages: prepared.messages() };
            file += &serde_json::to_string(&render).map_err(InputError::new)?;
            file.push('\n');
        }
        Ok(file)
    }

    pub(crate) fn golden_input_lines(&self) -> String {
        let renders = read(self.content().get(GOLDEN_FILE).unwrap_or_default(), &Limits::default());
        renders
            .into_iter()
            .flatten()
            .map(|(_, render)| format!("{}\n", serde_json::json!(render.input)))
            .collect()
    }

    /// Renders the golden inputs again. A difference means that the renderer has changed.
    pub fn check_golden(&self, limits: &Limits) -> Result<(), InputError> {
        let Some(stored) = self.content().get(GOLDEN_FILE) else { return Ok(()) };
        let compare = || {
            let renders = read(stored, limits)?;
            let inputs: Vec<GoldenInput> =
                renders.into_iter().map(|(_, render)| render.input).collect();
            let fresh = self.render_golden(&inputs, limits)?;
            match stored.lines().zip(fresh.lines()).position(|(then, now)| then != now) {
                None => Ok(()),
                Some(index) => Err(InputError::new(
                    "this input no longer renders as it did when it was frozen",
                )
                .on_line(index + 1)),
            }
        };
        compare().map_err(|error| {
            error.in_file(format!("{}/{GOLDEN_FILE}", self.manifest().content_path()))
        })
    }
}

/// A push brings the file as a string, whose values are not counted.
fn read(file: &str, limits: &Limits) -> Result<Vec<(usize, GoldenRender)>, InputError> {
    refuse_more_values(file, limits.bulk_json_values())?;
    from_json_lines(file)
}
