//! The one way from a bundle and an input to the messages that a model receives.

use serde_json::Value;

use super::callers_turns::CallersTurns;
use super::request::DEFINITIONS;
use super::{PromptInput, own_turns};
use crate::bundle::Bundle;
use crate::prompt::{
    AssembledPrompt, AssemblyInput, CachePolicy, Compaction, Dictionary, Facts, FilledDictionary,
    Floor, Loss, Message, Pass, SECOND_PASS, SystemTemplate, Template, TemplateError,
    TokenCounting, Turn, Turns, USER,
};
use crate::text::{excerpt, quoted_list};
use crate::{Limits, Object};

/// What a chat format spends on each message besides its content.
const TOKENS_PER_MESSAGE: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PrepareError {
    #[error("missing variable {}{}", quoted_list(missing), spare_hint(unused))]
    MissingVariables { missing: Vec<String>, unused: Vec<String> },
    #[error("the prompt has no section `{name}`; it has {}", if known.is_empty() { "none".into() } else { quoted_list(known) })]
    UnknownSection { name: String, known: Vec<String> },
    #[error("this prompt takes no {0} from callers")]
    Forbidden(&'static str),
    #[error(
        "the prompt has about {tokens} tokens, over the bundle's `max-input-tokens` of {limit}"
    )]
    OverBudget { tokens: usize, limit: usize },
    #[error("the variables do not have the shape that the dictionary asks for: {0}")]
    WrongShape(String),
    #[error("the variable `{variable}` must be a list of chat messages: {why}")]
    NotMessages { variable: String, why: String },
    #[error("section {section}: {cause}")]
    Template { section: String, cause: TemplateError },
    #[error("{}", TemplateError::TooLarge(*.0))]
    TooLarge(usize),
    #[error("this prompt's provider speaks {protocol}, which cannot express {what}")]
    Untranslatable { what: String, protocol: &'static str },
    #[error(
        "this prompt's provider needs a message besides the system text; \
         send one in `messages`, or add a USER section to the prompt"
    )]
    NoMessage,
}

fn spare_hint(unused: &[String]) -> String {
    if unused.is_empty() {
        String::new()
    } else {
        format!("; given but not used: {}", quoted_list(unused.iter().take(20)))
    }
}

impl PrepareError {
    pub fn code(&self) -> &'static str {
        match self {
            Self::MissingVariables { .. } => "MISSING_VARIABLE",
            Self::UnknownSection { .. } => "UNKNOWN_SECTION",
            Self::NotMessages { .. } => "INVALID_INPUT",
            Self::WrongShape(_) => "INVALID_CONTEXT",
            Self::Forbidden(_) => "FORBIDDEN_BY_BUNDLE",
            Self::Untranslatable { .. } | Self::NoMessage => "UNSUPPORTED_BY_PROVIDER",
            Self::OverBudget { .. } => "OVER_BUDGET",
            Self::TooLarge(_) | Self::Template { cause: TemplateError::TooCostly(_), .. } => {
                "LIMIT_EXCEEDED"
            }
            Self::Template { .. } => "RENDER_FAILED",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Prepared<'a> {
    assembled: AssembledPrompt,
    own_turns: Turns<Message>,
    history: Vec<&'a Message>,
    /// The caller's message that the user section takes the place of.
    question: Option<&'a Message>,
    trailing: Vec<&'a Message>,
    /// How many leading bytes of the system text a provider may cache.
    pub cacheable_bytes: usize,
    /// The `cache_control` on a caller's system message, whose text has joined the system text.
    pub(crate) callers_cache_mark: Option<&'a Value>,
    pub unused_variables: Vec<String>,
    /// By the bundle's own way of counting.
    pub input_tokens: usize,
    pub over_budget: bool,
    /// The weakest action that the answer may choose, if a rule sets one.
    pub floor: Option<Floor>,
    dropped_turns: usize,
    dropped_entries: Vec<String>,
}

pub fn prepare<'a>(
    bundle: &Bundle,
    input: &'a PromptInput,
    limits: &Limits,
) -> Result<Prepared<'a>, PrepareError> {
    let (prepared, facts) = prepare_text(bundle, input, None, limits)?;
    let floor = match facts {
        Some(mut facts) => {
            bundle.checked.minimum_actions.as_ref().and_then(|r| r.floor(&mut facts))
        }
        None => bundle.floor(&input.variables),
    };
    Ok(Prepared { floor, ..prepared })
}

/// All but the floor. It derives the dictionary's facts unless they are given, and returns them.
pub fn prepare_text<'a>(
    bundle: &Bundle,
    input: &'a PromptInput,
    facts: Option<Facts>,
    limits: &Limits,
) -> Result<(Prepared<'a>, Option<Facts>), PrepareError> {
    let section = chosen_section(bundle, input)?;
    let turns = &bundle.conversation.turns;
    let templates = || {
        let system = bundle.system.iter().flat_map(SystemTemplate::templates);
        let said = turns.iter().filter_map(Turn::template);
        system.chain(said).chain(section.map(|(_, template)| template))
    };
    let callers = CallersTurns::of(bundle, input, section.map(|(_, template)| template));
    let variables = &*callers.variables;
    let is_used = |name: &String| {
        bundle.checked.variables.contains(name)
            || turns.iter().any(|turn| turn.list_variable() == Some(name))
            || templates().any(|template| template.variables().contains(name))
    };
    let unused_variables: Vec<String> =
        variables.keys().filter(|name| !is_used(name)).cloned().collect();
    let explain = |name: &str, cause: TemplateError| match cause {
        TemplateError::MissingVariable => PrepareError::MissingVariables {
            missing: missing(templates(), variables),
            unused: unused_variables.clone(),
        },
        TemplateError::TooLarge(limit) => PrepareError::TooLarge(limit),
        cause => PrepareError::Template { section: name.to_owned(), cause },
    };

    let system = bundle.system.as_ref().map(|system| system.render(variables, limits));
    let (system, static_bytes) =
        system.transpose().map_err(|cause| explain("system", cause))?.unwrap_or_default();
    let user = section.map(|(name, template)| {
        template.render(variables, limits).map_err(|cause| explain(name, cause))
    });
    let user = user.transpose()?.unwrap_or_default();

    let own = own_turns::render(turns, variables, limits, explain)?;

    let join = |system: String, own: Turns<Message>, user: String| {
        join(bundle, (input, &callers), (system, static_bytes), own, user, limits)
    };
    let (prepared, facts) = match bundle.dictionary() {
        None => (join(system, own, user)?, None),
        Some(dictionary) => {
            let mut sheet = fill(dictionary, input, facts)?;
            let prepared = fit(bundle, &mut sheet, |user| join(system.clone(), own.clone(), user));
            (prepared?, Some(sheet.facts))
        }
    };
    Ok((Prepared { unused_variables, ..prepared }, facts))
}

fn fill<'d>(
    dictionary: &'d Dictionary,
    input: &PromptInput,
    facts: Option<Facts>,
) -> Result<FilledDictionary<'d>, PrepareError> {
    if let Some(violation) = dictionary.objection_to(&input.variables) {
        return Err(PrepareError::WrongShape(violation));
    }
    let facts = facts.unwrap_or_else(|| dictionary.facts_of(&input.variables));
    Ok(dictionary.fill(&input.variables, facts, input.pass))
}

/// Old turns are trimmed first. Only if that is not enough do a dictionary's entries go.
fn fit<'a>(
    bundle: &Bundle,
    sheet: &mut FilledDictionary<'_>,
    join: impl Fn(String) -> Result<Prepared<'a>, PrepareError>,
) -> Result<Prepared<'a>, PrepareError> {
    let budget = bundle.model().budget.unwrap_or_default();
    let counting = budget.token_counting.unwrap_or_default();
    match join(sheet.text()) {
        Err(PrepareError::OverBudget { tokens, limit })
            if budget.compaction == Some(Compaction::Trim) =>
        {
            let room = counting.count(&sheet.text()).saturating_sub(tokens - limit);
            let dropped_entries = sheet.trim(|text| counting.count(text) <= room);
            Ok(Prepared { dropped_entries, ..join(sheet.text())? })
        }
        whole => whole,
    }
}

/// Assembles the two texts, puts the caller's turns around them, and obeys the budget.
fn join<'a>(
    bundle: &Bundle,
    (input, callers): (&'a PromptInput, &CallersTurns<'a>),
    (system, static_bytes): (String, usize),
    own_turns: Turns<Message>,
    user: String,
    limits: &Limits,
) -> Result<Prepared<'a>, PrepareError> {
    let assembled = assemble(bundle, input, system, user)?;
    let own_bytes: usize = own_turns.iter().map(|turn| turn.text().len()).sum();
    if assembled.system().len() + own_bytes + assembled.user().len() > limits.rendered_bytes {
        return Err(PrepareError::TooLarge(limits.rendered_bytes));
    }

    let budget = bundle.model().budget.unwrap_or_default();
    let cacheable = match budget.cache {
        Some(policy) => policy == CachePolicy::StaticPrefix,
        None => bundle.system.as_ref().is_some_and(SystemTemplate::has_boundary),
    };
    let mut prepared = Prepared {
        cacheable_bytes: if cacheable && !assembled.replaced() { static_bytes } else { 0 },
        assembled,
        callers_cache_mark: input.system_messages().filter_map(Message::cache_mark).last(),
        own_turns,
        history: callers.history.clone(),
        question: callers.question,
        trailing: callers.trailing.clone(),
        unused_variables: Vec::new(),
        floor: None,
        dropped_entries: Vec::new(),
        input_tokens: 0,
        over_budget: false,
        dropped_turns: 0,
    };
    prepared.obey_budget(bundle, &input.parameters)?;
    Ok(prepared)
}

fn chosen_section<'b>(
    bundle: &'b Bundle,
    input: &PromptInput,
) -> Result<Option<(&'b str, &'b Template)>, PrepareError> {
    let name = match (&input.section, input.pass) {
        (Some(name), _) => name.trim().to_lowercase(),
        (None, Pass::Second) if bundle.dictionary().is_some_and(Dictionary::has_second_pass) => {
            return Ok(None);
        }
        (None, Pass::Second) => SECOND_PASS.to_owned(),
        (None, Pass::First) => {
            return Ok(bundle.sections.get(USER).map(|template| (USER, template)));
        }
    };
    match bundle.sections.get_key_value(&name) {
        Some((name, template)) => Ok(Some((name, template))),
        None => Err(PrepareError::UnknownSection {
            name: excerpt(&name, 60),
            known: bundle.sections.keys().cloned().collect(),
        }),
    }
}

fn missing<'t>(templates: impl Iterator<Item = &'t Template>, given: &Object) -> Vec<String> {
    let required = templates.flat_map(Template::required_variables);
    let missing: std::collections::BTreeSet<&String> =
        required.filter(|name| !given.contains_key(*name)).collect();
    missing.into_iter().cloned().collect()
}

fn assemble(
    bundle: &Bundle,
    input: &PromptInput,
    system: String,
    user: String,
) -> Result<AssembledPrompt, PrepareError> {
    let appended: Vec<String> =
        input.system_messages().map(|message| message.text().into_owned()).collect();
    let request = &input.assembly;
    // Memory too: its summary is free text, and joins the system text like the others.
    let instructs = request.override_text.is_some()
        || !appended.is_empty()
        || !request.extra_instructions.is_empty()
        || request.memory_context.as_ref().is_some_and(|memory| !memory.is_empty());
    if instructs && !bundle.callers.overrides {
        return Err(PrepareError::Forbidden(
            "system message, override, memory or extra instruction",
        ));
    }
    Ok(bundle.assembler.assemble(AssemblyInput {
        system,
        user,
        role_type: &request.role_type,
        override_text: request.override_text.as_deref(),
        appended: &appended,
        memory: request.memory_context.as_ref(),
        extra_instructions: &request.extra_instructions,
    }))
}

impl Prepared<'_> {
    pub fn assembled(&self) -> &AssembledPrompt {
        &self.assembled
    }

    pub fn own_turns(&self) -> &Turns<Message> {
        &self.own_turns
    }

    /// Everything that a cap or the budget cut or left out.
    pub fn losses(&self) -> Vec<Loss> {
        let turns =
            (self.dropped_turns > 0).then_some(Loss::TurnsDropped { count: self.dropped_turns });
        let entries = (!self.dropped_entries.is_empty())
            .then(|| Loss::BudgetTrimmed { entries: self.dropped_entries.clone() });
        self.assembled.losses().iter().cloned().chain(turns).chain(entries).collect()
    }

    /// System text, history, user section, then the caller's messages, with the prompt's own
    /// turns where it has them. Empty text is left out.
    pub fn messages(&self) -> Vec<Message> {
        own_message("system", self.assembled.system()).into_iter().chain(self.turns()).collect()
    }

    /// The messages after the system text.
    pub(crate) fn turns(&self) -> impl Iterator<Item = Message> {
        let user = match self.question {
            Some(question) => Some(question.asking(self.assembled.user())),
            None => own_message("user", self.assembled.user()),
        };
        let Turns { before_history, before_user, after_user } = &self.own_turns;
        let before = before_history.iter().chain(self.history.iter().copied()).chain(before_user);
        let after = after_user.iter().chain(self.trailing.iter().copied());
        before.cloned().chain(user).chain(after.cloned())
    }

    /// The system text that may be cached, and the rest, without the blank line between them.
    pub fn system_halves(&self) -> (&str, &str) {
        let system = self.assembled.system();
        match system.split_at_checked(self.cacheable_bytes) {
            Some((fixed, rest)) if !fixed.trim().is_empty() => {
                (fixed, rest.strip_prefix("\n\n").unwrap_or(rest))
            }
            _ => ("", system),
        }
    }

    fn obey_budget(&mut self, bundle: &Bundle, callers: &Object) -> Result<(), PrepareError> {
        let budget = bundle.model().budget.unwrap_or_default();
        let counting = budget.token_counting.unwrap_or_default();
        let own = [self.assembled.system(), self.assembled.user()]
            .into_iter()
            .filter(|text| !text.is_empty());
        self.input_tokens =
            own.map(|text| counting.count(text) + TOKENS_PER_MESSAGE).sum::<usize>()
                + self
                    .history
                    .iter()
                    .chain(&self.trailing)
                    .copied()
                    .chain(self.own_turns.iter())
                    .map(|turn| tokens(counting, turn))
                    .sum::<usize>();

        // The user section has the place of the question's own text.
        let attached =
            self.question.map(|it| tokens(counting, &it.asking("")) - TOKENS_PER_MESSAGE);
        self.input_tokens += attached.unwrap_or(0);

        // The bundle's take the place of the caller's.
        let sent = |name| bundle.chat_parameters().get(name).or_else(|| callers.get(name));
        let definitions = DEFINITIONS.into_iter().filter_map(sent);
        self.input_tokens +=
            definitions.map(|json| counting.count(&json.to_string())).sum::<usize>();

        let Some(limit) = budget.max_input_tokens else { return Ok(()) };
        let compaction = budget.compaction.unwrap_or_default();
        if compaction == Compaction::Trim {
            self.trim(counting, limit);
        }
        self.over_budget = self.input_tokens > limit;
        if self.over_budget && compaction != Compaction::Observe {
            return Err(PrepareError::OverBudget { tokens: self.input_tokens, limit });
        }
        Ok(())
    }

    /// Drops whole exchanges, oldest first, so that no tool result loses its call.
    /// The caller's latest exchange always stays.
    fn trim(&mut self, counting: TokenCounting, limit: usize) {
        let latest = |turns: &[&Message]| turns.iter().rposition(|turn| turn.starts_exchange());
        let in_trailing = latest(&self.trailing);
        let in_history = latest(&self.history)
            .filter(|_| in_trailing.is_none() && self.assembled.user().is_empty());
        let ends = [in_history.unwrap_or(self.history.len()), in_trailing.unwrap_or(0)];
        for (turns, droppable) in [&mut self.history, &mut self.trailing].into_iter().zip(ends) {
            let mut count = 0;
            while count < droppable
                && (self.input_tokens > limit || (count > 0 && !turns[count].starts_exchange()))
            {
                self.input_tokens -= tokens(counting, turns[count]);
                count += 1;
            }
            turns.drain(..count);
            self.dropped_turns += count;
        }
    }
}

fn own_message(role: &str, text: &str) -> Option<Message> {
    (!text.is_empty()).then(|| Message::new(role, text))
}

fn tokens(counting: TokenCounting, message: &Message) -> usize {
    message.tokens(counting) + TOKENS_PER_MESSAGE
}
