use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::checked::CompiledChecks;
use super::{
    BundleFiles, ElementId, FORMAT, Lines, Manifest, ModelSpec, OutputPart, RENDERER, SystemPart,
    UserPart, VocabularyPart, section_pin,
};
use crate::prompt::{
    AXES, Assembler, Callers, ClientSettings, Compaction, Conversation, Includer, SYSTEM, Schema,
    Skill, Snippets, SystemTemplate, Template, Tool, Turn, USER, Use, bind,
};
use crate::{Digest, InputError, Object, PromptKey, ShortHash, Version};

/// Each makes an evaluation ask the whole suite once more.
const MOST_FALLBACKS: usize = 3;

/// A bundle whose content matched its manifest and compiled. [`Bundle::open`] is the only way
/// to get one, so holding a `Bundle` is the proof.
#[derive(Debug)]
pub struct Bundle {
    manifest: Manifest,
    content: BundleFiles,
    model: ModelSpec,
    schema: Option<Schema>,
    decision_field: Option<String>,
    skills: Vec<Skill>,
    snippets: Snippets,
    pins: IndexMap<String, ShortHash>,
    retrieval: Option<Object>,
    /// The model's parameters with the schema and tools, as a chat completion takes them.
    chat_parameters: Object,
    /// The same, with the model bound to the schema where OpenAI can do that.
    openai_parameters: Object,
    pub(crate) system: Option<SystemTemplate>,
    pub(crate) sections: IndexMap<String, Template>,
    pub(crate) conversation: Conversation,
    /// The variable that gets the caller's last user message.
    pub(crate) last_message: Option<String>,
    pub(crate) langfuse: ClientSettings,
    pub(crate) assembler: Assembler,
    pub(crate) callers: Callers,
    pub(crate) checked: CompiledChecks,
}

impl Bundle {
    pub fn open(manifest: Manifest, content: &BundleFiles) -> Result<Self, InputError> {
        manifest.verify().map_err(|error| error.in_file(manifest.path()))?;
        let content = content.verified(&manifest)?;
        let folder = manifest.content_path();
        Self::compile(manifest, content).map_err(|error| error.in_file(folder))
    }

    fn compile(manifest: Manifest, content: BundleFiles) -> Result<Self, InputError> {
        if content.get(ElementId::B11.file()).is_some() {
            return Err(InputError::new("a B11 with content of its own needs a newer promptgate"));
        }
        let system: SystemPart = content
            .part(&manifest, ElementId::B1)?
            .ok_or_else(|| InputError::new("element B1 must be PRESENT"))?;
        if system.format > FORMAT || system.renderer > RENDERER {
            return Err(InputError::new("the content was frozen by a newer promptgate"));
        }
        let user: UserPart = content.part(&manifest, ElementId::B3)?.unwrap_or_default();
        let output: OutputPart = content.part(&manifest, ElementId::B4)?.unwrap_or_default();
        let model: ModelSpec = content.part(&manifest, ElementId::B8)?.unwrap_or_default();

        // Rollback reads the vocabulary from the manifest, where no hash covers it.
        let vocabulary =
            content.part::<VocabularyPart>(&manifest, ElementId::B10)?.map(|v| v.version);
        if vocabulary != manifest.vocabulary_version {
            return Err(InputError::new("vocabularyVersion differs from element B10")
                .in_file(manifest.path()));
        }

        let checked = CompiledChecks::compile(&manifest, &content, output.schema.as_ref())?;
        if checked.dictionary.is_some() && !user.sections.is_empty() {
            let message = "a dictionary draws the user message, so SYSTEM must be the only section";
            return Err(InputError::new(message));
        }

        let others = user.sections.iter().map(|(name, lines)| (name.as_str(), lines));
        let pins = (system.system.iter().map(|lines| (SYSTEM, lines)).chain(others))
            .map(|(name, lines)| section_pin(&manifest.prompt_key, name, &lines.text()))
            .collect();

        let constants: Object =
            system.axes.into_iter().map(|axes| (AXES.to_owned(), axes.into())).collect();
        let syntax = system.syntax;
        let snippets: Snippets =
            system.snippets.into_iter().map(|(path, it)| (path, it.text())).collect();
        let expanded = |lines: Lines| match snippets.is_empty() {
            true => Ok(lines.text()),
            false => Includer::new(&snippets).expand(&lines.text()),
        };
        let (mut sections, mut conversation) = (IndexMap::new(), Conversation::new());
        for (name, lines) in user.sections {
            let text = expanded(lines)?;
            let template = Template::compile_unmarked(syntax, &text, &constants)?;
            sections.extend(conversation.take(&name, &text, template)?.map(|it| (name, it)));
        }
        check_last_message(user.last_message.as_ref(), &sections)?;
        check_fallback(&model)?;
        let node = system.node.as_deref().unwrap_or(manifest.prompt_key.as_str());
        let template = system
            .system
            .map(|text| SystemTemplate::compile(syntax, &expanded(text)?, &constants))
            .transpose()?;
        let assembler = Assembler::new(node, system.assembly, &system.skills)
            .expecting(template.as_ref().map_or("", SystemTemplate::fixed_start));
        let chat_parameters = chat_parameters(&model.parameters, &output)?;
        let mut openai_parameters = chat_parameters.clone();
        if output.schema.is_some() {
            openai_parameters.get_mut("response_format").into_iter().for_each(bind);
        }
        Ok(Self {
            system: template,
            sections,
            conversation,
            last_message: user.last_message,
            langfuse: system.langfuse.unwrap_or_default(),
            assembler,
            callers: system.callers,
            checked,
            skills: system.skills,
            snippets,
            pins,
            retrieval: content.part(&manifest, ElementId::B7)?,
            chat_parameters,
            openai_parameters,
            schema: output.schema,
            decision_field: output.decision,
            model,
            content,
            manifest,
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    pub fn content(&self) -> &BundleFiles {
        &self.content
    }

    pub fn key(&self) -> &PromptKey {
        &self.manifest.prompt_key
    }

    pub fn version(&self) -> &Version {
        &self.manifest.bundle_version
    }

    pub fn hash(&self) -> Digest {
        self.manifest.bundle_hash
    }

    pub fn model(&self) -> &ModelSpec {
        &self.model
    }

    /// The name in the settings of the provider that runs this bundle.
    pub fn provider(&self) -> Option<&str> {
        self.model.model.as_ref().map(|model| model.provider.as_str())
    }

    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_ref()
    }

    /// None when the whole text of an answer is its decision.
    pub fn decision_field(&self) -> Option<&str> {
        self.decision_field.as_deref()
    }

    pub fn skills(&self) -> &[Skill] {
        &self.skills
    }

    pub fn snippets(&self) -> &Snippets {
        &self.snippets
    }

    /// Each section's pin, as `pins.json` had it when the bundle was frozen.
    pub fn pins(&self) -> IndexMap<String, ShortHash> {
        self.pins.clone()
    }

    pub fn retrieval(&self) -> Option<&Object> {
        self.retrieval.as_ref()
    }

    pub fn chat_parameters(&self) -> &Object {
        &self.chat_parameters
    }

    pub fn openai_parameters(&self) -> Object {
        self.openai_parameters.clone()
    }
}

fn check_last_message(
    variable: Option<&String>,
    sections: &IndexMap<String, Template>,
) -> Result<(), InputError> {
    let is_read = |name: &&String| sections.values().any(|it| it.variables().contains(*name));
    variable.filter(|name| !is_read(name)).map_or(Ok(()), |name| {
        Err(InputError::new(format!("last-message: no USER section reads `{name}`")))
    })
}

fn check_fallback(ModelSpec { model, fallback, .. }: &ModelSpec) -> Result<(), InputError> {
    let names: BTreeSet<String> = model.iter().chain(fallback).map(ToString::to_string).collect();
    let is_sound = model.is_some() && names.len() == fallback.len() + 1;
    if fallback.is_empty() || (is_sound && fallback.len() <= MOST_FALLBACKS) {
        return Ok(());
    }
    let why =
        format!("fallback: name up to {MOST_FALLBACKS} models, each once and other than `model`");
    Err(InputError::new(why))
}

fn chat_parameters(parameters: &Object, output: &OutputPart) -> Result<Object, InputError> {
    let owned_elsewhere = ["model", "messages", "stream", "stream_options", "tools"];
    let schema_field = output.schema.as_ref().map(|_| "response_format");
    if let Some(name) =
        owned_elsewhere.into_iter().chain(schema_field).find(|name| parameters.contains_key(*name))
    {
        return Err(InputError::new(format!(
            "`parameters` cannot set `{name}`: it is set elsewhere"
        )));
    }
    let mut all = parameters.clone();
    if let Some(schema) = &output.schema {
        let named = json!({ "name": "answer", "schema": schema.as_json() });
        all.insert(
            "response_format".into(),
            json!({ "type": "json_schema", "json_schema": named }),
        );
    }
    if !output.tools.is_empty() {
        all.insert(
            "tools".into(),
            Value::Array(output.tools.iter().map(Tool::to_chat_tool).collect()),
        );
    }
    Ok(all)
}

impl Bundle {
    /// The tokens of the text that every request starts with, and the limit, if they exceed it.
    pub fn fixed_text_over_budget(&self) -> Option<(usize, usize)> {
        let budget = self
            .model()
            .budget
            .filter(|it| it.compaction.unwrap_or_default() != Compaction::Observe)?;
        let templates = self.system.iter().flat_map(SystemTemplate::templates);
        let counting = budget.token_counting.unwrap_or_default();
        let starts = templates.chain(self.sections.get(USER)).map(Template::fixed_start);
        let tokens: usize = starts.map(|text| counting.count(text)).sum();
        budget.max_input_tokens.filter(|limit| tokens > *limit).map(|limit| (tokens, limit))
    }
}

impl Bundle {
    pub fn uses_of(&self, name: &String) -> BTreeSet<Use> {
        let turns = &self.conversation.turns;
        let system = self.system.iter().flat_map(SystemTemplate::templates);
        let templates =
            system.chain(self.sections.values()).chain(turns.iter().filter_map(Turn::template));
        let mut uses: BTreeSet<Use> = templates.flat_map(|it| it.uses_of(name)).collect();
        uses.extend(
            turns.iter().any(|it| it.list_variable() == Some(name)).then_some(Use::Structure),
        );
        if self.checked.variables.contains(name) {
            uses.insert(self.dictionary().map_or(Use::Any, |dictionary| dictionary.use_of(name)));
        }
        uses
    }
}
