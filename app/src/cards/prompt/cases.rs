//! A suite as a table, and the form that takes a file of cases.

use domain::PromptKey;
use domain::access::Permission;
use domain::evaluation::{Case, Expectation};
use engine::prompt::QUALITY;
use engine::text::excerpt;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};

use crate::components::numbers::grouped;
use crate::components::{Badge, Card, Empty, Field, Pager, Table, Tone, may};
use crate::links::{self, action, href, with_query};

const PATH: &str = "/prompts/tests";
const PAGE_SIZE: usize = 25;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseSearch {
    pub prompt_key: PromptKey,
    #[serde(default)]
    q: String,
    #[serde(default)]
    page: usize,
}

impl CaseSearch {
    pub fn all_of(prompt_key: PromptKey) -> Self {
        Self { prompt_key, q: String::new(), page: 0 }
    }
}

#[component]
pub fn CasesCard(cases: Vec<Case>, search: CaseSearch) -> impl IntoView {
    let key = &search.prompt_key;
    let add = may(Permission::Edit).then(|| view! { <a class="button" href=href(&links::of_prompt("/prompts/case", key))>{t!("add-a-case")}</a> });
    if cases.is_empty() {
        let empty =
            view! { <Empty title=t!("no-cases-yet")>{t!("a-version-gets-traffic-only")}</Empty> };
        return view! { <Card title=t!("cases") aside=add.into_any()>{empty}</Card> }.into_any();
    }
    let wanted = search.q.trim().to_lowercase();
    let is_found = |(_, case): &(usize, &Case)| {
        wanted.is_empty()
            || [case.gist(), expected(&case.expect), case.family.clone()]
                .iter()
                .any(|it| it.to_lowercase().contains(&wanted))
    };
    let mut found = (1..).zip(&cases).filter(is_found).skip(search.page.saturating_mul(PAGE_SIZE));
    let rows: Vec<AnyView> =
        found.by_ref().take(PAGE_SIZE).map(|(number, case)| row(key, number, case)).collect();
    let at = |page: usize| with_query(PATH, CaseSearch { page, ..search.clone() });
    let links = [
        (t!("previous"), search.page.checked_sub(1).map(at)),
        (t!("next"), found.next().map(|_| at(search.page + 1))),
    ];
    let table = match rows.is_empty() {
        true => view! { <p class="muted">{t!("no-case-has-this-text")}</p> }.into_any(),
        false => view! { <Table columns=[t!("case"), t!("input"), t!("expected"), t!("action")] cards=true>{rows}</Table> }.into_any(),
    };
    let aside = view! {
        <form class="beside" role="search" method="get" action=href(PATH)>
            <input type="hidden" name="promptKey" value=key.to_string() />
            <input name="q" type="search" aria-label=t!("find-a-case") placeholder=t!("find-a-case") value=search.q.clone() />
            <button>{t!("search")}</button>
        </form>
        <a class="button" href=href(&links::of_prompt("/prompts/cases.jsonl", key))>{t!("download")}</a>
        {add}
    };
    let title = t!("cases-total", total = grouped(cases.len() as u64));
    view! { <Card title aside=aside.into_any()>{table} <Pager links /></Card> }.into_any()
}

fn row(key: &PromptKey, number: usize, case: &Case) -> AnyView {
    let path = with_query(
        "/prompts/case",
        [("promptKey", key.to_string()), ("case", case.digest().to_string())],
    );
    let edit = may(Permission::Administer).then(
        || view! { <a href=href(&path) aria-label=t!("edit-case-number", number)>{t!("edit")}</a> },
    );
    view! {
        <tr>
            <th scope="row">{number}</th>
            <td data-label=t!("input") class="wrap">{excerpt(&case.gist(), 300)}</td>
            <td data-label=t!("expected") class="wrap">
                <code class="decision">{excerpt(&expected(&case.expect), 160)}</code>
                {(case.family != QUALITY).then(|| view! { " " <Badge tone=Tone::Neutral text=case.family.clone() /> })}
                {case.must_hold().then(|| view! { " " <Badge tone=Tone::Info text=t!("must-hold") /> })}
            </td>
            <td>{edit}</td>
        </tr>
    }
    .into_any()
}

fn expected(expect: &Expectation) -> String {
    let plain = expect.equals.clone().filter(|text| *expect == Expectation::equals(text));
    plain.unwrap_or_else(|| serde_json::json!(expect).to_string())
}

#[component]
pub fn UploadCard(key: PromptKey) -> impl IntoView {
    view! {
        <Card title=t!("upload-cases")>
            <form class="stack" method="post" enctype="multipart/form-data" action=action(&links::of_prompt("/prompts/suite", &key))>
                <Field label=t!("suite-file") hint=t!("csv-or-excel-with-a")>
                    <input type="file" name="cases" accept=".csv,.tsv,.xlsx,.jsonl" required />
                </Field>
                <div class="row">
                    <button>{t!("upload")}</button>
                    <label class="inline"><input type="checkbox" name="replace" /> {t!("replace-the-present-cases")}</label>
                </div>
            </form>
        </Card>
    }
}
