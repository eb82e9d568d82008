//! The editor's right-hand side: what is wrong with a draft, and what a model would receive.

use domain::InputError;
use engine::authoring::{DraftPreview, Rendered, Variable};
use engine::prompt::Message;
use leptos::prelude::*;
use server::features::authoring::DraftCheck;

use crate::cards::input::{InputForm, VariableFields};
use crate::components::numbers::grouped;
use crate::components::{Badge, Card, Fact, Hash, Notice, Tone};

#[component]
pub fn Preview(check: DraftCheck) -> impl IntoView {
    let notice = |tone: Tone, error: InputError| {
        let line = error.line.map(|line| t!("line-line", line)).unwrap_or_default();
        let place = error.file.map(|field| format!("{field}{line}: ")).unwrap_or_default();
        Notice::new(tone, place + &error.message).view()
    };
    // An error with no place is no slip, but something that is still to be written.
    let error =
        check.error.map(|it| notice(if it.file.is_some() { Tone::Bad } else { Tone::Warning }, it));
    let warnings = check.warnings.into_iter().map(|it| notice(Tone::Warning, it)).collect_view();
    // `public/forms.js` takes the fields that are new from here.
    let fields = check.preview.as_ref().map(|it| {
        let (variables, typed) = (it.variables.clone(), InputForm::default());
        view! { <template><VariableFields variables typed /></template> }
    });
    view! { {fields} {error} {warnings} {check.preview.map(|preview| view! { <Assembled preview /> })} }
}

/// Offers a way to keep the text, where the draft has changed or gone.
#[component]
pub fn Unsaved(error: server::Error) -> impl IntoView {
    let offer = matches!(error.code, "DRAFT_CHANGED" | "UNKNOWN_DRAFT").then(|| {
        view! { <p><button name="then" value="fork">{t!("keep-my-text-as-a")}</button></p> }
    });
    error.log();
    view! { {Notice::new(Tone::Bad, t!("not-saved-message", message = error.message.trim_end_matches('.'))).view()} {offer} }
}

#[component]
fn Assembled(preview: DraftPreview) -> impl IntoView {
    let variable = |Variable { name, required }: Variable| {
        let (tone, text) =
            if required { (Tone::Info, name) } else { (Tone::Neutral, t!("name-optional", name)) };
        view! { <Badge tone text /> " " }
    };
    let variables = match preview.variables.is_empty() {
        true => t!("none-title").into_any(),
        false => preview.variables.into_iter().map(variable).collect_view().into_any(),
    };
    let failure = preview
        .render_error
        .map(|why| Notice::new(Tone::Warning, t!("the-sample-variables-give-no", why)).view());
    let (facts, turns) = preview.rendered.map(parts).unzip();
    view! {
        <Card title=t!("preview")>
            <dl class="facts">
                <Fact name=t!("variables")>{variables}</Fact>
                {facts}
                <Fact name=t!("bundle")><Hash hash=preview.bundle_hash /></Fact>
            </dl>
            {failure}
            {turns}
        </Card>
    }
}

fn parts(rendered: Rendered) -> (AnyView, AnyView) {
    let Rendered { input_tokens, max_input_tokens, fragments, losses, .. } = rendered;
    let Rendered { cached, system, before, user, after, .. } = rendered;
    let limit = max_input_tokens.map(|limit| t!("of-limit", limit = grouped(limit as u64)));
    let tokens = t!(
        "about-input-tokens-limit",
        input_tokens = grouped(input_tokens as u64),
        limit = limit.unwrap_or_default()
    );
    let fragments =
        if fragments.is_empty() { t!("none-title").to_owned() } else { fragments.join(", ") };
    let cuts = (!losses.is_empty()).then(|| t!("cut-or-dropped", losses = losses.len()));
    let facts = view! { <Fact name=t!("tokens")>{tokens}</Fact> <Fact name=t!("fragments")>{fragments} {cuts}</Fact> };

    let passage = |text: String| (!text.is_empty()).then(|| view! { <p>{text}</p> });
    let boundary = (!cached.is_empty())
        .then(|| view! { <div class="boundary">{t!("cache-boundary-a-provider-may")}</div> });
    let has_system = !cached.is_empty() || !system.is_empty();
    let system = has_system.then(|| {
        view! { <article class="turn"><h3>{t!("system")}</h3>{passage(cached)} {boundary} {passage(system)}</article> }
    });
    let user = (!user.is_empty()).then(|| Message::new("user", &user));
    let turn = |message: Message| {
        let (role, text) = (message.role().to_owned(), message.text().into_owned());
        let title = if role == "user" { t!("user") } else { t!("assistant") };
        view! { <article class="turn" data-role=role><h3>{title}</h3><p>{text}</p></article> }
    };
    let turns = before.into_iter().chain(user).chain(after).map(turn).collect_view();
    (facts.into_any(), view! { {system} {turns} }.into_any())
}

/// What an island says when an answer does not come, or is stopped.
#[component]
pub fn IslandWords() -> impl IntoView {
    view! {
        <template id="offline">
            <p class="notice bad" role="alert">{t!("the-server-did-not-answer")}</p>
        </template>
        <template id="stopped"><small class="muted">{t!("stopped")}</small></template>
    }
}
