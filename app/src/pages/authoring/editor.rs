use axum::http::StatusCode;
use axum::response::{Html, IntoResponse as _, Response};
use domain::access::Permission;
use domain::access::Principal;
use domain::{PromptKey, Scope};
use engine::authoring::DraftText;
use leptos::prelude::*;
use serde::Deserialize;
use server::features::authoring::{Freeze, NewDraft};
use server::platform::http::{Caller, Form, Path};
use server::store::{Draft, DraftEdit};
use server::{Error, Result};

use crate::cards::preview::{Preview, Unsaved};
use crate::components::{Card, Field, FormOutcome, Heading, TextArea, may};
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
    sample: String,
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
            text: draft.last.text,
            sample: draft.last.sample,
            ..Self::default()
        }
    }

    fn edit(&self) -> Result<DraftEdit> {
        let Self { writer, text, sample, .. } = self.clone();
        Ok(DraftEdit { revision: field("Revision", &self.revision)?, writer, text, sample })
    }
}

pub async fn show(page: Page, Path(id): Path<String>) -> Result<Response> {
    let draft = page.node.authoring.draft(page.viewer()?, &id).await?;
    let (id, typed) = (draft.draft_id.clone(), EditorForm::of(draft.clone()));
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
                (field("Key", &typed.prompt_key)?, optional("Version", &typed.parent)?);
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
    match typed.then.as_str() {
        "try" => match page.node.authoring.check_draft(page.viewer()?, draft).await?.error {
            Some(_) => Err(Error::invalid("mend the draft before you try it")),
            None => Ok(links::playground(key, "draftId", id)),
        },
        "discard" => page
            .node
            .authoring
            .discard_draft(page.viewer()?, id, revision)
            .await
            .map(|_| "/prompts".to_owned()),
        "freeze" => {
            let (version, message) = (
                field("Version name", typed.version.trim())?,
                field("What changed", &typed.message)?,
            );
            let asked = Freeze { revision, version, message };
            let manifest = page.node.authoring.freeze_draft(by, id, asked).await?;
            Ok(links::release(&Scope::global(), key, &manifest.bundle_version))
        }
        _ => Ok(links::draft(id)),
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
    if typed.version.is_empty() {
        typed.version = next_version(page, &field("Key", &typed.prompt_key)?).await;
    }
    let providers: Vec<String> = page.node.settings.providers.keys().cloned().collect();
    let title = format!("Draft of {}", typed.prompt_key);
    Ok(page.render(&title.clone(), move || {
        let lead = match typed.parent.as_str() {
            "" => "A new prompt. Nothing changes for anyone until you release a version.".to_owned(),
            parent => format!("From {parent}. Nothing changes for anyone until you release a version."),
        };
        let preview = match check {
            Ok(check) => view! { <Preview check /> }.into_any(),
            Err(error) => view! { <Unsaved error /> }.into_any(),
        };
        let path = links::action(&links::draft(&id));
        let url = format!("{}/preview", href(&links::draft(&id)));
        let EditorForm { prompt_key, parent, revision, writer, text, sample, version, message, .. } = typed;
        let hidden = [("promptKey", prompt_key), ("parent", parent), ("revision", revision), ("writer", writer)];
        let buttons = may(Permission::Edit).then(|| view! {
            <AsYouType form="editor".to_owned() url target="preview".to_owned() />
            <button name="then" value="save">"Save and preview"</button>
            <button name="then" value="try">"Try it"</button>
        });
        view! {
            <form id="editor" class="stack" method="post" action=path autocomplete="off">
                {hidden.map(|(name, value)| view! { <input type="hidden" name=name value=value /> })}
                // Enter presses a form's first button, which only saves.
                <button name="then" value="enter" hidden />
                <Heading title lead>{buttons}</Heading>
                <FormOutcome />
                <div class="halves">
                    <fieldset class="stack" disabled=!may(Permission::Edit)><Fields text providers /></fieldset>
                    <div class="stack">
                        <div id="preview" class="stack">{preview}</div>
                        <div class="card">
                            <Field label="Sample variables" hint="A name and its value on each line, such as: ticket: I was charged twice">
                                <TextArea name="sample" text=sample rows=3 />
                            </Field>
                        </div>
                        {may(Permission::Edit).then(|| view! { <Finish version message /> })}
                    </div>
                </div>
            </form>
        }
    }))
}

/// The first of v1, v2 and so on that is past the number of versions, and free.
async fn next_version(page: &Page, key: &PromptKey) -> String {
    let taken = async { page.node.authoring.prompt(page.viewer()?, key).await };
    let taken = taken.await.map(|prompt| prompt.versions).unwrap_or_default();
    let mut names = (taken.len() + 1..).map(|number| format!("v{number}"));
    names.find(|name| taken.iter().all(|it| it.bundle_version.as_str() != name)).unwrap_or_default()
}

#[component]
fn Fields(text: DraftText, providers: Vec<String>) -> impl IntoView {
    let DraftText { system, user, sections, model, parameters, schema, settings } = text;
    let offers = providers.into_iter().map(|name| view! { <option value=format!("{name}/") /> });
    let offers = offers.collect_view();
    view! {
        <Card title="Text">
            <Field label="System text" hint="Put __GEODE_PROMPT_CACHE_BOUNDARY__ on a line of its own to end the part that a provider may cache.">
                <TextArea name="system" text=system rows=14 />
            </Field>
            <Field label="User text" hint="Write a variable as {{ ticket }}.">
                <TextArea name="user" text=user rows=4 />
            </Field>
        </Card>
        <Card title="Model and answer">
            <Field label="Model" hint="A provider from the settings, a slash, and its id for the model.">
                <input name="model" value=model list="providers" />
            </Field>
            <datalist id="providers">{offers}</datalist>
            <Field label="Parameters" hint="YAML or JSON."><TextArea name="parameters" text=parameters rows=3 /></Field>
            <Field label="Output schema" hint="A JSON Schema that answers must fit, if any.">
                <TextArea name="schema" text=schema rows=3 />
            </Field>
            <details>
                <summary>"Budget, tools and more"</summary>
                <Field label="Other settings" hint="Any other key of a prompt file's front matter.">
                    <TextArea name="settings" text=settings rows=8 />
                </Field>
                <Field label="Other sections" hint="Each under a header, such as === SECOND_PASS ===. They follow the user text, so write that here too, under === USER ===, if example turns come before it.">
                    <TextArea name="sections" text=sections rows=3 />
                </Field>
            </details>
        </Card>
    }
}

#[component]
fn Finish(version: String, message: String) -> impl IntoView {
    view! {
        <Card title="Save as a version">
            <p class="muted">"A version never changes. It gets no traffic until it has passed the gate."</p>
            <div class="fields">
                <Field label="Version name"><input name="version" value=version /></Field>
                <Field label="What changed"><input name="message" value=message /></Field>
            </div>
            <div class="row">
                <button class="primary" name="then" value="freeze">"Save the version"</button>
            </div>
            <details class="confirm">
                <summary>"Discard the draft"</summary>
                <p>"Its text is deleted for everyone, and cannot be brought back."</p>
                <div class="row"><button class="danger" name="then" value="discard">"Yes, discard it"</button></div>
            </details>
        </Card>
    }
}
