use axum::http::StatusCode;
use axum::response::{Html, IntoResponse as _, Response};
use domain::access::Permission;
use domain::access::Principal;
use domain::release::ShipRequest;
use domain::{PromptKey, Scope, Version};
use engine::authoring::DraftText;
use engine::text::unify_newlines;
use leptos::prelude::*;
use serde::Deserialize;
use server::features::authoring::{Candidate, Freeze, NewDraft};
use server::platform::http::{Caller, Form, Path, Query};
use server::store::{Draft, DraftEdit};
use server::{Error, Result};

use super::versions::versions_of;
use crate::cards::input::{InputForm, VariableFields};
use crate::cards::preview::{IslandWords, Preview, Unsaved};
use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::components::{
    Card, Field, FormOutcome, Heading, ModelInput, Notice, TextArea, Tone, may, may_on, scope_name,
};
use crate::fields::{field, optional};
use crate::islands::AsYouType;
use crate::links::{self, href};
use crate::page::Page;

/// All of it as text. It repeats the draft's origin, so that it can outlive the draft.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EditorForm {
    prompt_key: String,
    parent: String,
    revision: String,
    writer: String,
    #[serde(flatten)]
    text: DraftText,
    /// The sample variables.
    #[serde(flatten)]
    sample: InputForm,
    registry_scope: Scope,
    version: String,
    message: String,
    then: String,
}

impl EditorForm {
    fn of(draft: Draft) -> Self {
        Self {
            prompt_key: draft.prompt_key.to_string(),
            parent: draft.parent.iter().map(ToString::to_string).collect(),
            revision: draft.last.revision.to_string(),
            writer: server::random_secret::<9>(),
            sample: InputForm::of_variables(draft.last.sample().unwrap_or_default()),
            text: draft.last.text,
            ..Self::default()
        }
    }

    fn edit(&self) -> Result<DraftEdit> {
        let Self { writer, mut text, sample, .. } = self.clone();
        // A form sends CRLF and an autosave LF, which must not look like two edits.
        let DraftText { system, user, sections, model, parameters, schema, settings } = &mut text;
        for field in [system, user, sections, model, parameters, schema, settings] {
            *field = unify_newlines(field).into_owned();
        }
        let variables = Some(sample.variables()).filter(|variables| !variables.is_empty());
        let sample =
            variables.map(|it| serde_json::Value::from(it).to_string()).unwrap_or_default();
        Ok(DraftEdit { revision: field(t!("revision"), &self.revision)?, writer, text, sample })
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EditorQuery {
    #[serde(default)]
    registry_scope: Scope,
}

pub async fn show(
    page: Page,
    Path(id): Path<String>,
    Query(EditorQuery { registry_scope }): Query<EditorQuery>,
) -> Result<Response> {
    let draft = page.node.authoring.draft(page.viewer()?, &id).await?;
    let (id, typed) =
        (draft.draft_id.clone(), EditorForm { registry_scope, ..EditorForm::of(draft.clone()) });
    editor(&page, id, typed, Ok(draft)).await
}

/// Saves, and answers with the preview alone.
pub async fn preview(
    page: Page,
    Caller(by): Caller,
    id: Result<Path<String>>,
    typed: Result<Form<EditorForm>>,
) -> Response {
    let checked = async {
        let draft = page.node.authoring.save_draft(&by, &id?.0, typed?.0.edit()?).await?;
        page.node.authoring.check_draft(page.viewer()?, &draft).await
    };
    match checked.await {
        Ok(check) => Html(page.fragment(|| view! { <Preview check /> })).into_response(),
        Err(error) => {
            (error.status, Html(page.fragment(|| view! { <Unsaved error /> }))).into_response()
        }
    }
}

pub async fn submit(
    page: Page,
    Caller(by): Caller,
    Path(id): Path<String>,
    Form(typed): Form<EditorForm>,
) -> Result<Response> {
    let node = &page.node;
    let saved = match typed.then.as_str() {
        _ if let Err(refusal) = page.unless_resumed() => Err(refusal),
        "fork" => {
            let (prompt_key, parent) =
                (field(t!("key"), &typed.prompt_key)?, optional(t!("version"), &typed.parent)?);
            node.authoring
                .start_draft(&by, NewDraft { prompt_key, parent }, Some(typed.edit()?))
                .await
        }
        _ => node.authoring.save_draft(&by, &id, typed.edit()?).await,
    };
    let draft = match saved {
        Ok(draft) => draft,
        Err(error) => {
            return editor(&page.with_status(error.status), id, typed, Err(error)).await;
        }
    };
    // A redirect would empty the fields that are not part of the draft.
    if matches!(typed.then.as_str(), "save" | "enter") && !typed.message.is_empty() {
        return editor(&page, id, typed, Ok(draft)).await;
    }
    match go_on(&page, &by, &draft, &typed).await {
        Ok(next) => Ok(page.redirect(&next)),
        Err(error) => {
            let page = page.with_error(&error).with_status(StatusCode::UNPROCESSABLE_ENTITY);
            editor(&page, id, typed, Ok(draft)).await
        }
    }
}

/// Does what the pressed button says, and returns where to go.
async fn go_on(page: &Page, by: &Principal, draft: &Draft, typed: &EditorForm) -> Result<String> {
    let (id, key, revision) = (&draft.draft_id, &draft.prompt_key, draft.last.revision);
    let scope = &typed.registry_scope;
    match typed.then.as_str() {
        "try" => match page.node.authoring.check_draft(page.viewer()?, draft).await?.error {
            Some(_) => Err(Error::invalid(t!("mend-the-draft-before-you"))),
            None => {
                let asked = Candidate {
                    prompt_key: key.clone(),
                    registry_scope: scope.clone(),
                    draft_id: Some(id.clone()),
                    prompt_version: None,
                };
                Ok(links::with_query("/playground", asked))
            }
        },
        "discard" => page
            .node
            .authoring
            .discard_draft(page.viewer()?, id, revision)
            .await
            .map(|_| "/prompts".to_owned()),
        then @ ("freeze" | "ship") => {
            if then == "ship" {
                by.authorize(Permission::Edit, Some(key), Some(scope))?;
                page.node.settings.require_scope(scope)?;
            }
            let (version, message) = (
                field(t!("version-name"), typed.version.trim())?,
                field(t!("what-changed"), &typed.message)?,
            );
            let asked = Freeze { revision, version, message };
            let (rationale, prompt_version) = (asked.message.clone(), asked.version.clone());
            page.node.authoring.freeze_draft(by, id, asked).await?;
            if then == "freeze" {
                return Ok(links::release(scope, key, &prompt_version));
            }
            let request = ShipRequest {
                registry_scope: scope.clone(),
                prompt_key: key.clone(),
                prompt_version,
                rationale,
                canary_percent: None,
            };
            page.node.shipping.ship(by, request).await.map(|_| links::prompt_in(key, scope))
        }
        _ => Ok(links::draft_for(id, scope)),
    }
}

async fn editor(
    page: &Page,
    id: String,
    mut typed: EditorForm,
    saved: Result<Draft, Error>,
) -> Result<Response> {
    let check = match saved {
        Ok(draft) => Ok(page.node.authoring.check_draft(page.viewer()?, &draft).await?),
        Err(error) => Err(error),
    };
    let key: PromptKey = field(t!("key"), &typed.prompt_key)?;
    let known = versions_of(page, &key).await?;
    if typed.version.is_empty() {
        let next = Version::next_after(known.iter().map(|it| &it.bundle_version));
        typed.version = next.map_err(Error::internal)?.to_string();
    }
    let places = page.node.releases.scopes(page.viewer()?).await?;
    let own = places.into_iter().filter(|(of, _)| *of == key).map(|(_, scope)| scope);
    let declared = page.node.settings.scopes.keys().cloned();
    let mut scopes: Vec<Scope> =
        own.chain(declared).chain([Scope::global(), typed.registry_scope.clone()]).collect();
    scopes.sort_by_key(|scope| (!scope.is_global(), scope.clone()));
    scopes.dedup();
    let newest = known.first().map(|it| it.bundle_version.to_string());
    let providers: Vec<String> = page.node.settings.providers.keys().cloned().collect();
    let title = t!("draft-of-prompt-key", prompt_key = typed.prompt_key);
    Ok(page.render(&title.clone(), move || {
        let lead = match typed.parent.as_str() {
            "" => t!("a-new-prompt-nothing-changes").to_owned(),
            parent => t!("from-nothing-changes-for-anyone", parent),
        };
        let behind = newest.as_ref().filter(|it| **it != typed.parent).map(|newest| {
            Notice::new(Tone::Warning, t!("this-draft-does-not-start", newest)).view()
        });
        let tabs = newest.map(|_| view! { <PromptTabs key=key.clone() current=PromptTab::Edit above_heading=true /> });
        scopes.retain(|scope| may_on(Permission::Edit, &key, Some(scope)));
        let variables = check.as_ref().ok().and_then(|it| it.preview.as_ref()).map(|it| it.variables.clone()).unwrap_or_default();

        let preview = match check {
            Ok(check) => view! { <Preview check /> }.into_any(),
            Err(error) => view! { <Unsaved error /> }.into_any(),
        };
        let path = links::action(&links::draft(&id));
        let url = format!("{}/preview", href(&links::draft(&id)));
        let EditorForm { prompt_key, parent, revision, writer, text, sample, registry_scope: chosen, version, message, .. } = typed;
        let hidden = [("promptKey", prompt_key), ("parent", parent), ("revision", revision), ("writer", writer)];
        let buttons = may(Permission::Edit).then(|| view! {
            <AsYouType form="editor".to_owned() url target="preview".to_owned() labels=[t!("saved-as-you-type"), t!("not-saved-yet")].map(str::to_owned) />
            <button name="then" value="save">{t!("save-and-preview")}</button>
            <button name="then" value="try">{t!("try-it")}</button>
        });
        view! {
            {tabs}
            <IslandWords />
            <form id="editor" class="stack" method="post" action=path autocomplete="off">
                {hidden.map(|(name, value)| view! { <input type="hidden" name=name value=value /> })}
                // Enter presses a form's first button, which only saves.
                <button name="then" value="enter" hidden />
                <Heading title lead>{buttons}</Heading>
                <FormOutcome />
                {behind}
                <div class="halves">
                    <fieldset class="stack" disabled=!may(Permission::Edit)><Fields text providers /></fieldset>
                    <div class="stack">
                        <div id="preview" class="stack">{preview}</div>
                        <Card title=t!("sample-variables")>
                            <div id="variables" class="stack"><VariableFields variables typed=sample /></div>
                            <small class="muted">{t!("the-preview-and-the-playground")}</small>
                        </Card>
                        {may(Permission::Edit).then(|| view! { <Finish version message scopes chosen /> })}
                    </div>
                </div>
            </form>
        }
    }))
}

#[component]
fn Fields(text: DraftText, providers: Vec<String>) -> impl IntoView {
    let DraftText { system, user, sections, model, parameters, schema, settings } = text;
    view! {
        <Card title=t!("text")>
            <Field label=t!("system-text") hint=t!("put-geode-prompt-cache-boundary")>
                <TextArea name="system" text=system rows=14 />
            </Field>
            <Field label=t!("user-text") hint=t!("write-a-variable-as-ticket")>
                <TextArea name="user" text=user rows=4 />
            </Field>
        </Card>
        <Card title=t!("model-and-answer")>
            <Field label=t!("model") hint=t!("a-provider-from-the-settings")>
                <ModelInput name="model" value=model providers />
            </Field>

            <Field label=t!("parameters") hint=t!("yaml-or-json")><TextArea name="parameters" text=parameters rows=3 /></Field>
            <Field label=t!("output-schema") hint=t!("a-json-schema-that-answers")>
                <TextArea name="schema" text=schema rows=3 />
            </Field>
            <details>
                <summary>{t!("budget-tools-and-more")}</summary>
                <Field label=t!("other-settings") hint=t!("any-other-key-of-a")>
                    <TextArea name="settings" text=settings rows=8 />
                </Field>
                <Field label=t!("other-sections") hint=t!("each-under-a-header-such")>
                    <TextArea name="sections" text=sections rows=3 />
                </Field>
            </details>
        </Card>
    }
}

/// `scopes` are those that the viewer may ship to.
#[component]
fn Finish(version: String, message: String, scopes: Vec<Scope>, chosen: Scope) -> impl IntoView {
    let may_ship = !scopes.is_empty();
    let option = |scope: &Scope| view! { <option value=scope.to_string() selected=*scope == chosen>{scope_name(scope)}</option> };
    let options = scopes.iter().map(option).collect_view();
    let scope = scopes.iter().any(|it| !it.is_global()).then(|| view! { <Field label=t!("scope")><select name="registryScope">{options}</select></Field> });
    view! {
        <Card title=t!("ship-it")>
            <p class="muted">{t!("ship-saves-a-version-runs")}</p>
            <div class="fields">
                <Field label=t!("version-name")><input name="version" value=version /></Field>
                <Field label=t!("what-changed")><input name="message" value=message /></Field>
                {scope}
            </div>
            <div class="row">
                {may_ship.then(|| view! { <button class="primary" name="then" value="ship">{t!("ship")}</button> })}
                <button name="then" value="freeze">{t!("save-the-version")}</button>
            </div>
            <details class="confirm">
                <summary>{t!("discard-the-draft")}</summary>
                <p>{t!("its-text-is-deleted-for")}</p>
                <div class="row"><button class="danger" name="then" value="discard">{t!("yes-discard-it")}</button></div>
            </details>
        </Card>
    }
}
