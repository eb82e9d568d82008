//! From a prompt file to a bundle.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use strum::VariantArray;

use super::templates::expanded;
use crate::bundle::{
    ANY_VERSION, Bundle, BundleFiles, Element, ElementId, ElementState, FORMAT, GOLDEN_FILE,
    GoldenInputs, Lines, Manifest, ModelSpec, OutputPart, RENDERER, SystemPart, UserPart,
    VocabularyPart, bundle_hash, section_pin,
};
use crate::input::{from_json, from_json_lines, from_yaml};
use crate::prompt::{
    AXES, Axes, Budget, Compaction, Enforcement, Family, GoldenInput, Includer, InlineOrFile, Pin,
    PromptFile, RuleDefaults, SECOND_PASS, SYSTEM, Skill, Snippets, Syntax, SystemTemplate,
};
use crate::protocol::Protocol;
use crate::text::{quoted_list, trim};
use crate::{Digest, FileName, InputError, Limits, Object, PromptKey, Timestamp, Version};

/// As `vocabulary:`, says that the prompt depends on terms which nobody versions.
const UNVERSIONED: &str = "unversioned";

/// A prompt as it stands, with the files that it names.
#[derive(Debug, Clone)]
pub struct PromptSource {
    pub key: PromptKey,
    pub file: PromptFile,
    pub attachments: BTreeMap<FileName, String>,
}

/// What a workspace offers to all of its prompts.
#[derive(Debug, Clone, Default)]
pub struct Library {
    /// For a prompt that names no syntax.
    pub syntax: Syntax,
    pub skills: Vec<Skill>,
    pub snippets: Snippets,
    pub axes: Option<Object>,
    pub limits: Limits,
    pub minimum_action: RuleDefaults,
    /// `Enforce` gives `compaction: trim` to a budget that names none.
    pub budget_enforcement: Enforcement,
    /// What each provider of the settings speaks. Only warnings depend on it.
    pub providers: BTreeMap<String, Protocol>,
}

/// What the person who freezes a bundle says of it. None of this is hashed.
#[derive(Debug, Clone)]
pub struct FreezeNote {
    pub version: Version,
    pub parent: Option<Version>,
    pub message: String,
    pub author: String,
    pub at: Timestamp,
}

impl FreezeNote {
    /// For a bundle that is not kept.
    pub fn trial(at: Timestamp) -> Result<Self, InputError> {
        let version = "unfrozen".parse().map_err(InputError::new)?;
        Ok(Self { version, parent: None, message: String::new(), author: String::new(), at })
    }
}

impl PromptSource {
    /// Where a workspace keeps the prompt.
    pub fn path(&self) -> String {
        format!("prompts/{}.md", self.key)
    }

    /// Where a workspace keeps a file that the prompt names.
    pub fn path_of(&self, attachment: &FileName) -> String {
        match self.key.as_str().rsplit_once('/') {
            Some((folder, _)) => format!("prompts/{folder}/{attachment}"),
            None => format!("prompts/{attachment}"),
        }
    }

    pub fn node(&self) -> &str {
        self.file.front_matter.node.as_deref().unwrap_or(self.key.as_str())
    }

    /// What is probably a mistake, but does not stop a freeze.
    pub fn warnings(&self, library: &Library) -> Vec<InputError> {
        let all = self.file.warnings.iter().cloned().chain(self.cache_warning(library));
        let all = all.chain(self.rule_warning()).chain(self.provider_warnings(library));
        let syntax = self.file.front_matter.syntax.unwrap_or(library.syntax);
        let missed = |section| Axes::missed_by(section, syntax, library.axes.as_ref());
        let all = all.chain(self.file.sections.values().flat_map(missed));
        all.chain(self.cut_skills(library)).map(|warning| warning.in_file(self.path())).collect()
    }

    fn cut_skills(&self, library: &Library) -> impl Iterator<Item = InputError> {
        let cap = self.file.front_matter.assembly.max_skill_chars;
        library.skills.iter().filter(|skill| skill.serves(self.node())).filter_map(move |skill| {
            let (name, chars) = (&skill.name, skill.body.chars().count());
            (chars > cap).then(|| {
                InputError::new(format!(
                    "skill `{name}` is cut from {chars} characters to {cap} \
                     (assembly.max-skill-chars)"
                ))
            })
        })
    }

    fn cache_warning(&self, library: &Library) -> Option<InputError> {
        let section = self.file.sections.get(SYSTEM)?;
        let syntax = self.file.front_matter.syntax.unwrap_or(library.syntax);
        let text = expanded(syntax, &section.text, &mut Includer::new(&library.snippets)).ok()?;
        let system = SystemTemplate::compile(syntax, &text, &Object::new()).ok()?;
        let names = quoted_list(system.variables_before_boundary().filter(|name| *name != AXES));
        let message =
            format!("move {names} below the cache boundary, or each value is cached apart");
        (!names.is_empty()).then(|| InputError::new(message).on_line(section.start.0))
    }

    pub fn freeze(&self, library: &Library, note: &FreezeNote) -> Result<Bundle, InputError> {
        self.build(library, note).map_err(|error| error.in_file(self.path()))
    }

    /// The bundle that a freeze would give now, for a render or a check that keeps nothing.
    pub fn try_out(&self, library: &Library, at: Timestamp) -> Result<Bundle, InputError> {
        self.freeze(library, &FreezeNote::trial(at)?)
    }

    fn build(&self, library: &Library, note: &FreezeNote) -> Result<Bundle, InputError> {
        let (mut content, second_pass) = self.content(library)?;
        let manifest = |content: &BundleFiles| self.manifest(content, second_pass, note);
        let mut user = self.user_part();
        if !user.sections.is_empty() || user.last_message.is_some() {
            content.put(ElementId::B3, &user)?;
        }
        // The content has no files of its own yet, so a fault in it is one in the prompt.
        let open = |manifest: Manifest, content: &BundleFiles| {
            Bundle::open(manifest, content).map_err(|error| InputError::new(error.message))
        };
        let bundle = open(manifest(&content), &content)?;
        let inputs = self.golden_inputs()?;
        if inputs.is_empty() {
            return Ok(bundle);
        }

        let renders = bundle.render_golden(&inputs, &library.limits)?;
        user.golden = Some(Digest::of(&renders));
        content.put(ElementId::B3, &user)?;
        content.0.insert(GOLDEN_FILE.to_owned(), renders);
        let mut manifest = manifest(&content);
        manifest.golden_inputs = Some(GoldenInputs {
            resource: format!("{}/{GOLDEN_FILE}", manifest.content_path()),
            sha256: Digest::of(serde_json::to_vec(&inputs).map_err(InputError::new)?).to_string(),
            case_count: inputs.len(),
            ..GoldenInputs::default()
        });
        open(manifest, &content)
    }

    /// Every element's file but B3, which waits for the golden renders, and whether there is a
    /// second pass.
    fn content(&self, library: &Library) -> Result<(BundleFiles, bool), InputError> {
        let front = &self.file.front_matter;
        let mut content = BundleFiles::default();
        content.put(ElementId::B1, &self.system_part(library)?)?;

        let schema = self.resolve(front.output_schema.as_ref())?;
        let second_pass = self.put_checked(library, schema.as_ref(), &mut content)?
            || self.file.sections.contains_key(SECOND_PASS);
        let tools = self.resolve(front.tools.as_ref())?.unwrap_or_default();
        let decision = front.decision.clone();
        if schema.is_some() || !tools.is_empty() || decision.is_some() {
            content.put(ElementId::B4, &OutputPart { schema, tools, decision })?;
        }
        if let Some(retrieval) = &front.retrieval {
            content.put(ElementId::B7, retrieval)?;
        }
        let enforced =
            (library.budget_enforcement == Enforcement::Enforce).then_some(Compaction::Trim);
        let model = ModelSpec {
            model: front.model.clone(),
            fallback: front.fallback.clone(),
            parameters: front.parameters.clone(),
            budget: front
                .budget
                .map(|own| Budget { compaction: own.compaction.or(enforced), ..own }),
        };
        if model != ModelSpec::default() {
            content.put(ElementId::B8, &model)?;
        }
        if let Some(version) = self.vocabulary() {
            content.put(ElementId::B10, &VocabularyPart { version })?;
        }
        Ok((content, second_pass))
    }

    fn system_part(&self, library: &Library) -> Result<SystemPart, InputError> {
        let front = &self.file.front_matter;
        let syntax = front.syntax.unwrap_or(library.syntax);
        let (snippets, uses_axes) = self.check_templates(syntax, &library.snippets)?;
        Ok(SystemPart {
            format: FORMAT,
            renderer: RENDERER,
            syntax,
            node: front.node.clone(),
            system: self.file.sections.get(SYSTEM).map(|section| Lines::new(&section.text)),
            skills: library
                .skills
                .iter()
                .filter(|skill| skill.serves(self.node()))
                .cloned()
                .collect(),
            snippets: snippets
                .iter()
                .map(|(path, text)| (path.clone(), Lines::new(text)))
                .collect(),
            // Left out when unused, or editing the axes would change every bundle's hash.
            axes: library.axes.clone().filter(|_| uses_axes),
            assembly: front.assembly,
            callers: front.callers,
            langfuse: front.langfuse.clone(),
        })
    }

    fn user_part(&self) -> UserPart {
        let others = self.file.sections.iter().filter(|(name, _)| *name != SYSTEM);
        let sections =
            others.map(|(name, section)| (name.clone(), Lines::new(&section.text))).collect();
        UserPart {
            sections,
            last_message: self.file.front_matter.last_message.clone(),
            golden: None,
        }
    }

    fn vocabulary(&self) -> Option<String> {
        let named = self.file.front_matter.vocabulary.clone();
        named.filter(|name| !name.eq_ignore_ascii_case(UNVERSIONED))
    }

    fn element(&self, id: ElementId, content: &BundleFiles, second_pass: bool) -> Element {
        if let Some(text) = content.get(id.file()) {
            return Element::present(id, text);
        }
        let state = match id {
            ElementId::B10 if self.file.front_matter.vocabulary.is_some() => {
                ElementState::Unversioned
            }
            ElementId::B11 if second_pass => ElementState::Included,
            _ => ElementState::Absent,
        };
        Element::marker(id, state)
    }

    fn manifest(&self, content: &BundleFiles, second_pass: bool, note: &FreezeNote) -> Manifest {
        let front = &self.file.front_matter;
        let elements: Vec<Element> =
            ElementId::VARIANTS.iter().map(|&id| self.element(id, content, second_pass)).collect();
        let mut vocabularies: Vec<String> = self.vocabulary().into_iter().collect();
        vocabularies.retain(|own| !front.compatible_vocabularies.contains(own));
        vocabularies.extend(front.compatible_vocabularies.iter().cloned());
        let model = front.model.iter().chain(&front.fallback).map(ToString::to_string);
        Manifest {
            format_version: FORMAT,
            prompt_key: self.key.clone(),
            bundle_version: note.version.clone(),
            bundle_hash: bundle_hash(&elements),
            elements,
            golden_inputs: None,
            parent_version: note.parent.clone(),
            change_summary: note.message.trim().to_owned(),
            problem_ids: Vec::new(),
            author: note.author.clone(),
            owner: front.owner.clone(),
            frozen_on: note.at.date(),
            vocabulary_version: self.vocabulary(),
            compatible_vocabulary_versions: vocabularies,
            rollback_targets: front
                .rollback_targets
                .clone()
                .unwrap_or_else(|| vec![ANY_VERSION.into()]),
            declared_model_profiles: model.chain(front.model_profiles.iter().cloned()).collect(),
            evaluation_scenario_families: (front.scenario_families.clone())
                .unwrap_or_else(Family::usual)
                .iter()
                .map(|family| family.as_str().to_owned())
                .collect(),
        }
    }

    fn golden_inputs(&self) -> Result<Vec<GoldenInput>, InputError> {
        match &self.file.front_matter.golden {
            Some(InlineOrFile::File(name)) if has_extension(name, ".jsonl") => {
                let lines = self.read(name, from_json_lines)?;
                Ok(lines.into_iter().map(|(_, input)| input).collect())
            }
            other => Ok(self.resolve(other.as_ref())?.unwrap_or_default()),
        }
    }

    pub(super) fn resolve<T: Clone + DeserializeOwned>(
        &self,
        value: Option<&InlineOrFile<T>>,
    ) -> Result<Option<T>, InputError> {
        let resolved = value.map(|value| match value {
            InlineOrFile::Inline(value) => Ok(value.clone()),
            InlineOrFile::File(name) if has_extension(name, ".json") => self.read(name, from_json),
            InlineOrFile::File(name) => self.read(name, from_yaml),
        });
        resolved.transpose()
    }

    fn read<T>(
        &self,
        name: &FileName,
        parse: fn(&str) -> Result<T, InputError>,
    ) -> Result<T, InputError> {
        let text = self.attachments.get(name).ok_or_else(|| InputError::new("the file is missing"));
        text.and_then(|text| parse(text)).map_err(|error| error.in_file(self.path_of(name)))
    }
}

fn has_extension(name: &FileName, extension: &str) -> bool {
    name.as_str().to_ascii_lowercase().ends_with(extension)
}

impl PromptSource {
    /// One for each section, for the front matter, and for each file that it names.
    pub fn pins(&self) -> Vec<Pin> {
        let key = self.key.as_str();
        let sections = self.file.sections.iter().map(|(section, body)| {
            let (name, hash) = section_pin(&self.key, section, &body.text);
            Pin { name, hash, file: self.path(), part: format!("section `{section}`") }
        });
        let yaml = trim(&self.file.front_matter_text);
        let front_matter = (!yaml.is_empty()).then(|| Pin {
            name: Pin::name(&[key, "front_matter"]),
            hash: Digest::of(yaml).short(),
            file: self.path(),
            part: "the front matter".to_owned(),
        });
        let files = self.attachments.iter().map(|(name, text)| Pin {
            name: Pin::name(&[key, "file", name.as_str()]),
            hash: Pin::hash_file(text),
            file: self.path_of(name),
            part: "the text".to_owned(),
        });
        sections.chain(front_matter).chain(files).collect()
    }
}
