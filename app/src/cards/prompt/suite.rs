//! A prompt's cases and policy, with their forms.

use domain::access::Permission;
use domain::evaluation::{Case, SuiteUpload};
use engine::input::to_yaml;
use engine::text::excerpt;
use leptos::prelude::*;

use crate::components::numbers::{grouped, percent};
use crate::components::{Card, Field, PostForm, TextArea, may};
use crate::links::{action, with_query};

const CASES_SHOWN: usize = 50;

/// `policy` is what was typed for it, if that was refused.
#[component]
pub fn SuiteCard(suite: SuiteUpload, policy: Option<String>) -> impl IntoView {
    let (cases, rules) = (suite.cases.unwrap_or_default(), suite.policy.unwrap_or_default());
    let summary = format!(
        "{} cases. The gate asks for at least {}, and for {} of them to pass.",
        grouped(cases.len() as u64),
        rules.min_cases,
        percent(rules.min_pass_rate)
    );
    let path = |route: &str| with_query(route, [("promptKey", &suite.prompt_key)]);
    let item = |case: &Case| {
        let expect = serde_json::json!(case.expect).to_string();
        view! { <li>{excerpt(&case.gist(), 160)} " " <code class="decision">{excerpt(&expect, 80)}</code> {case.must_hold().then(|| view! { " " <small class="muted">"must hold"</small> })}</li> }
    };
    let items = cases.iter().take(CASES_SHOWN).map(item).collect_view();
    let list = (!cases.is_empty()).then(|| view! {
        <details><summary>"The first cases"</summary><ol class="cases" tabindex="0">{items}</ol></details>
    });
    let upload = may(Permission::Edit).then(|| view! {
        <form class="stack" method="post" enctype="multipart/form-data" action=action(&path("/prompts/suite"))>
            <Field label="Suite file" hint="CSV or Excel with a column for each variable and one named expected, or JSON Lines.">
                <input type="file" name="cases" accept=".csv,.tsv,.xlsx,.jsonl" required />
            </Field>
            <div class="row">
                <button>"Upload"</button>
                <label class="inline"><input type="checkbox" name="replace" /> "Replace the present cases"</label>
            </div>
        </form>
    });
    let (open, policy_path) = (policy.is_some(), path("/prompts/policy"));
    let text = policy.or_else(|| to_yaml(&rules).ok()).unwrap_or_default();
    view! {
        <Card title="Suite">
            <p class="muted">{summary}</p>
            {upload}
            {list}
            <details open=open>
                <summary>"The gate's policy"</summary>
                <PostForm path=policy_path>
                    <Field label="Policy"><TextArea name="policy" text rows=12 /></Field>
                    {may(Permission::Administer).then(|| view! { <div class="row"><button>"Save the policy"</button></div> })}
                </PostForm>
            </details>
        </Card>
    }
}
