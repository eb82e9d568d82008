use axum::http::StatusCode;
use axum::response::{Html, IntoResponse as _, Response};
use domain::access::Principal;
use domain::authoring::Manuscript;
use domain::{PromptKey, Scope};
use leptos::prelude::*;
use serde::Deserialize;
use server::access::Caller;
use server::authoring::{Draft, Edit, Freeze, NewDraft};
use server::http::{Form, Path};
use server::{Error, Result};

use super::preview::{Preview, Unsaved};
use crate::components::{Card, Field, Heading, Notice, TextArea};
use crate::islands::AsYouType;
use crate::links::{self, href};
use crate::page::Page;
use crate::typed::{field, optional};

/// All of it as text. It repeats the draft's origin, so that it can outlive the draft.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Typed {
    prompt_key: String,
    parent: String,
    revision: String,
    writer: String,
    #[serde(flatten)]
    manuscript: Manuscript,
    sample: String,
    version: String,
    message: String,
    then: String,
}

impl Typed {
    fn of(draft: Draft) -> Self {
        Self {
            prompt_key: draft.prompt_key.to_string(),
            parent: draft.parent.iter().map(ToString::to_string).collect(),
            revision: draft.last.revision.to_string(),
            writer: server::random_secret::<9>(),
            manuscript: draft.last.manuscript,
            sample: draft.last.sample,
            ..Self::default()
        }
    }

    fn edit(&self) -> Result<Edit> {
        let Self { writer, manuscript, sample, .. } = self.clone();
        Ok(Edit { revision: field("Revision", &self.revision)?, writer, manuscript, sample })
    }
}

pub async fn show(page: Page, id: Result<Path<String>>) -> Response {
    page.attempt(async {
        let draft = page.services.draft(&id?.0).await?;
        let (id, typed) = (draft.draft_id.clone(), Typed::of(draft.clone()));
        editor(&page, id, typed, Ok(draft), None).await
    })
    .await
}

/// Saves, and answers with the preview alone.
pub async fn preview(
    page: Page,
    Caller(by): Caller,
    id: Result<Path<String>>,
    typed: Result<Form<Typed>>,
) -> Response {
    let checked = async {
        let draft = page.services.save_draft(&by, &id?.0, typed?.0.edit()?).await?;
        page.services.check_draft(&draft).await
    };
    Html(match checked.await {
        Ok(check) => page.fragment(|| view! { <Preview check /> }),
        Err(error) => page.fragment(|| view! { <Unsaved error /> }),
    })
    .into_response()
}

pub async fn submit(
    page: Page,
    Caller(by): Caller,
    id: Result<Path<String>>,
    typed: Result<Form<Typed>>,
) -> Response {
    page.attempt(async {
        let (Path(id), Form(typed), services) = (id?, typed?, &page.services);
        let saved = match typed.then.as_str() {
            "fork" => {
                let (prompt_key, parent) =
                    (field("Key", &typed.prompt_key)?, optional("Version", &typed.parent)?);
                services
                    .start_draft(&by, NewDraft { prompt_key, parent }, Some(typed.edit()?))
                    .await
            }
            _ => services.save_draft(&by, &id, typed.edit()?).await,
        };
        let draft = match saved {
            Ok(draft) => draft,
            Err(error) => {
                return editor(&page.with_status(error.status), id, typed, Err(error), None).await;
            }
        };
        // A redirect would empty the fields that are not part of the draft.
        if typed.then == "save" && !typed.message.is_empty() {
            return editor(&page, id, typed, Ok(draft), None).await;
        }
        match go_on(&page, &by, &draft, &typed).await {
            Ok(next) => Ok(page.redirect(&next)),
            Err(error) => {
                let page = page.with_status(StatusCode::UNPROCESSABLE_ENTITY);
                editor(&page, id, typed, Ok(draft), Some(Notice::from(&error))).await
            }
        }
    })
    .await
}

/// Does what the pressed button says, and returns where to go.
async fn go_on(page: &Page, by: &Principal, draft: &Draft, typed: &Typed) -> Result<String> {
    let (id, key, revision) = (&draft.draft_id, &draft.prompt_key, draft.last.revision);
    match typed.then.as_str() {
        "try" => match page.services.check_draft(draft).await?.error {
            Some(_) => Err(Error::invalid("mend the draft before you try it")),
            None => Ok(links::playground(key, "draftId", id)),
        },
        "discard" => page.services.discard_draft(id, revision).await.map(|_| "/prompts".to_owned()),
        then if then == "freeze" || (then == "enter" && !typed.message.is_empty()) => {
            let (version, message) = (
                field("Version name", typed.version.trim())?,
                field("What changed", &typed.message)?,
            );
            let manifest =
                page.services.freeze_draft(by, id, Freeze { revision, version, message }).await?;
            Ok(links::release(&Scope::global(), key, &manifest.bundle_version))
        }
        _ => Ok(links::draft(id)),
    }
}

async fn editor(
    page: &Page,
    id: String,
    mut typed: Typed,
    saved: Result<Draft, Error>,
    notice: Option<Notice>,
) -> Result<Response> {
    let check = match saved {
        Ok(draft) => Ok(page.services.check_draft(&draft).await?),
        Err(error) => Err(error),
    };
    if typed.version.is_empty() {
        typed.version = next_version(page, &field("Key", &typed.prompt_key)?).await;
    }
    let providers: Vec<String> = page.services.settings.providers.keys().cloned().collect();
    let (title, may_act) = (format!("Draft of {}", typed.prompt_key), page.may_act());
    Ok(page.render(&title.clone(), move || {
        let lead = match typed.parent.as_str() {
            "" => "A new prompt. Nothing changes for anyone until you release a version.".to_owned(),
            parent => format!("From {parent}. Nothing changes for anyone until you release a version."),
        };
        let preview = match check {
            Ok(check) => view! { <Preview check /> }.into_any(),
            Err(error) => view! { <Unsaved error /> }.into_any(),
        };
        let path = href(&links::draft(&id));
        let url = format!("{path}/preview");
        let Typed { prompt_key, parent, revision, writer, manuscript, sample, version, message, .. } = typed;
        let hidden = [("promptKey", prompt_key), ("parent", parent), ("revision", revision), ("writer", writer)];
        let buttons = may_act.then(|| view! {
            <AsYouType form="editor".to_owned() url target="preview".to_owned() />
            <button name="then" value="save">"Save and preview"</button>
            <button name="then" value="try">"Try it"</button>
        });
        view! {
            <form id="editor" class="stack" method="post" action=path autocomplete="off">
                {hidden.map(|(name, value)| view! { <input type="hidden" name=name value=value /> })}
                // Enter presses a form's first button.
                <button name="then" value="enter" hidden />
                <Heading title lead>{buttons}</Heading>
                {notice.map(Notice::view)}
                <div class="halves">
                    <fieldset class="stack" disabled=!may_act><Fields manuscript providers /></fieldset>
                    <div class="stack">
                        <div id="preview" class="stack">{preview}</div>
                        <div class="card">
                            <Field label="Sample variables" hint="YAML or JSON, such as: ticket: I was charged twice">
                                <TextArea name="sample" text=sample rows=3 />
                            </Field>
                        </div>
                        {may_act.then(|| view! { <Finish version message /> })}
                    </div>
                </div>
            </form>
        }
    }))
}

/// The first of v1, v2 and so on that is past the number of versions, and free.
async fn next_version(page: &Page, key: &PromptKey) -> String {
    let taken = page.services.prompt(key).await.map(|prompt| prompt.versions).unwrap_or_default();
    let mut names = (taken.len() + 1..).map(|number| format!("v{number}"));
    names.find(|name| taken.iter().all(|it| it.bundle_version.as_str() != name)).unwrap_or_default()
}

#[component]
fn Fields(manuscript: Manuscript, providers: Vec<String>) -> impl IntoView {
    let Manuscript { system, user, sections, model, parameters, schema, settings } = manuscript;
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
                <button class="quiet" name="then" value="discard">"Discard the draft"</button>
            </div>
        </Card>
    }
}
