//! The editor's right-hand side: what is wrong with a draft, and what a model would receive.

use domain::InputError;
use engine::authoring::{DraftPreview, Rendered, Variable};
use engine::prompt::Message;
use leptos::prelude::*;
use server::features::authoring::DraftCheck;

use crate::components::numbers::grouped;
use crate::components::{Badge, Card, Fact, Hash, Notice, Tone};

#[component]
pub fn Preview(check: DraftCheck) -> impl IntoView {
    let notice = |tone: Tone, error: InputError| {
        let line = error.line.map(|line| format!(", line {line}")).unwrap_or_default();
        let place = error.file.map(|field| format!("{field}{line}: ")).unwrap_or_default();
        Notice::new(tone, place + &error.message).view()
    };
    // An error with no place is no slip, but something that is still to be written.
    let error =
        check.error.map(|it| notice(if it.file.is_some() { Tone::Bad } else { Tone::Warning }, it));
    let warnings = check.warnings.into_iter().map(|it| notice(Tone::Warning, it)).collect_view();
    view! { {error} {warnings} {check.preview.map(|preview| view! { <Assembled preview /> })} }
}

/// Offers a way to keep the text, where the draft has changed or gone.
#[component]
pub fn Unsaved(error: server::Error) -> impl IntoView {
    let offer = matches!(error.code, "DRAFT_CHANGED" | "UNKNOWN_DRAFT").then(|| {
        view! { <p><button name="then" value="fork">"Keep my text as a new draft"</button></p> }
    });
    error.log();
    view! { {Notice::new(Tone::Bad, format!("Not saved: {}.", error.message.trim_end_matches('.'))).view()} {offer} }
}

#[component]
fn Assembled(preview: DraftPreview) -> impl IntoView {
    let variable = |Variable { name, required }: Variable| {
        let (tone, text) = if required {
            (Tone::Info, name)
        } else {
            (Tone::Neutral, format!("{name} (optional)"))
        };
        view! { <Badge tone text /> " " }
    };
    let variables = match preview.variables.is_empty() {
        true => "None".into_any(),
        false => preview.variables.into_iter().map(variable).collect_view().into_any(),
    };
    let failure = preview.render_error.map(|why| {
        Notice::new(Tone::Warning, format!("The sample variables give no preview: {why}")).view()
    });
    let (facts, turns) = preview.rendered.map(parts).unzip();
    view! {
        <Card title="Preview">
            <dl class="facts">
                <Fact name="Variables">{variables}</Fact>
                {facts}
                <Fact name="Bundle"><Hash hash=preview.bundle_hash /></Fact>
            </dl>
            {failure}
            {turns}
        </Card>
    }
}

fn parts(rendered: Rendered) -> (AnyView, AnyView) {
    let Rendered { input_tokens, max_input_tokens, fragments, losses, .. } = rendered;
    let Rendered { cached, system, before, user, after, .. } = rendered;
    let limit = max_input_tokens.map(|limit| format!(" of {}", grouped(limit as u64)));
    let tokens = format!("About {}{}", grouped(input_tokens as u64), limit.unwrap_or_default());
    let fragments = if fragments.is_empty() { "None".to_owned() } else { fragments.join(", ") };
    let cuts = (!losses.is_empty()).then(|| format!(" ({} cut or dropped)", losses.len()));
    let facts = view! { <Fact name="Tokens">{tokens}</Fact> <Fact name="Fragments">{fragments} {cuts}</Fact> };

    let passage = |text: String| (!text.is_empty()).then(|| view! { <p>{text}</p> });
    let boundary = (!cached.is_empty())
        .then(|| view! { <div class="boundary">"Cache boundary: a provider may cache what is above"</div> });
    let has_system = !cached.is_empty() || !system.is_empty();
    let system = has_system.then(|| {
        view! { <article class="turn"><h3>"System"</h3>{passage(cached)} {boundary} {passage(system)}</article> }
    });
    let user = (!user.is_empty()).then(|| Message::new("user", &user));
    let turn = |message: Message| {
        let (role, text) = (message.role().to_owned(), message.text().into_owned());
        let title = if role == "user" { "User" } else { "Assistant" };
        view! { <article class="turn" data-role=role><h3>{title}</h3><p>{text}</p></article> }
    };
    let turns = before.into_iter().chain(user).chain(after).map(turn).collect_view();
    (facts.into_any(), view! { {system} {turns} }.into_any())
}
