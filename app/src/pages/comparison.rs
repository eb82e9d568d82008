//! Two versions side by side: how they answered real traffic, and what differs in them.

use axum::response::Response;
use domain::access::Permission;
use domain::access::Permission::Read;
use domain::{PromptKey, Scope, Version};
use engine::input::null_as_default;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::evidence::Comparison;
use server::platform::http::{Caller, Query};
use server::store::ComparisonQuery;

use crate::cards::comparison::{Changes, Costs, Outcomes, Pairs, ReplayForm, Summary};
use crate::cards::evaluation::EvidenceBadge;
use crate::cards::prompt::{PromptTab, PromptTabs};
use crate::cards::quality::PairsCard;
use crate::components::{Choice, Field, Heading, Notice, PeriodFields, Tone, may};
use crate::fields::{since, until};
use crate::links::{self, href};
use crate::page::{Page, Pages};

pub fn add(routes: Pages) -> Pages {
    routes.get("/releases/compare", Read, show)
}

/// As the form sends it, with times that name no zone.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ComparisonForm {
    #[serde(default, deserialize_with = "null_as_default")]
    registry_scope: Scope,
    prompt_key: PromptKey,
    base: Version,
    candidate: Version,
    #[serde(default)]
    from: String,
    #[serde(default)]
    to: String,
}

async fn show(
    page: Page,
    Caller(by): Caller,
    Query(asked): Query<ComparisonForm>,
) -> Result<Response> {
    let ComparisonForm { registry_scope, prompt_key, base, candidate, from, to } = asked.clone();
    let (from, to) = (since(t!("from"), &from)?, until(t!("to"), &to)?);
    let title = format!("{prompt_key} {base} → {candidate}");
    let query = ComparisonQuery { registry_scope, prompt_key, base, candidate, from, to };
    let found = page.node.evidence.comparison(&by, &query).await?;
    let replay =
        Some(query).filter(|query| query.base != query.candidate && !found.decisions_hidden);
    Ok(page.render(&title.clone(), move || {
        (
            sections(title, asked, found),
            replay.filter(|_| may(Permission::Edit)).map(|asked| view! { <ReplayForm asked /> }),
        )
    }))
}

fn sections(title: String, asked: ComparisonForm, found: Comparison) -> impl IntoView {
    let Comparison { from, to, versions, diff, texts, outcomes, costs, cases, monitors, .. } =
        found;
    let scope = &asked.registry_scope;
    let place = if scope.is_global() { t!("all-scopes").to_owned() } else { scope.to_string() };
    let lead = t!("sealed-traffic-in-from-to", place, from = from.readable(), to = to.readable());
    let limit = found.limited_to.map(|count| t!("only-the-latest-packages-of", count));
    let lead = lead + &limit.unwrap_or_default();
    let sides = [(&asked.base, found.base_evidence), (&asked.candidate, found.candidate_evidence)];
    let sides = sides.map(|(version, evidence)| {
        let link = href(&links::release(scope, &asked.prompt_key, version));
        view! {
            <span class="row side">
                <a href=link>{version.to_string()}</a> <EvidenceBadge evidence />
            </span>
        }
    });
    let (base, candidate) = (asked.base.clone(), asked.candidate.clone());
    let monitors = view! { <PairsCard key=asked.prompt_key.clone() scope=scope.clone() candidate=candidate.clone() pairs=monitors /> };
    let changed = diff.elements.iter().filter(|element| element.changed).count();
    let hidden = found.decisions_hidden;
    let figures = (!costs.is_empty()).then(|| {
        let all = costs.clone();
        view! { <div class="halves">{(!hidden).then(|| view! { <Outcomes outcomes costs /> })}<Costs costs=all /></div> }
    });
    let pairs = match hidden {
        true => Notice::new(Tone::Info, t!("the-answers-are-not-shown")).view().into_any(),
        false => {
            let cases = cases.clone();
            view! { <Pairs cases base candidate /> }.into_any()
        }
    };
    view! {
        <PromptTabs key=asked.prompt_key.clone() current=PromptTab::Versions above_heading=true />
        <Heading title lead>{sides}</Heading>
        <Picker asked versions />
        {monitors}
        <Summary cases changed elements=diff.elements.len() />
        <Changes texts elements=diff.elements />
        {pairs}
        {figures}
    }
}

#[component]
fn Picker(asked: ComparisonForm, versions: Vec<Version>) -> impl IntoView {
    let options: Vec<String> = versions.iter().map(ToString::to_string).collect();
    let bases = options.clone();
    view! {
        <form class="card search" method="get" action=href("/releases/compare")>
            <input type="hidden" name="promptKey" value=asked.prompt_key.to_string() />
            <input type="hidden" name="registryScope" value=asked.registry_scope.to_string() />
            <Field label=t!("base")>
                <Choice name="base" options=bases chosen=asked.base.to_string() />
            </Field>
            <Field label=t!("candidate")>
                <Choice name="candidate" options chosen=asked.candidate.to_string() />
            </Field>
            <PeriodFields from=asked.from to=asked.to />
            <div class="row"><button>{t!("compare")}</button></div>
        </form>
    }
}
