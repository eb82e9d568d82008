//! Every change of a user, a grant, a token or a key, as the signed log has it.

use axum::response::Response;
use domain::access::Permission;
use domain::evidence::Fact;
use leptos::prelude::*;
use serde::Deserialize;
use server::Result;
use server::features::keys::{KeyGeneration, KeyStatus};
use server::platform::http::Query;
use server::shared::LoggedAct;

use super::frame::AdminHeading;
use crate::cards::account::{actor_name, event_name};
use crate::components::numbers::counted;
use crate::components::{
    Badge, Card, FormOutcome, Notice, Pager, PostForm, Table, Time, Tone, may,
};
use crate::links::with_query;
use crate::page::Page;

pub const PATH: &str = "/admin/audit";

#[derive(Deserialize)]
pub struct AuditQuery {
    before: Option<i64>,
}

pub async fn show(page: Page, Query(asked): Query<AuditQuery>) -> Result<Response> {
    list(&page, asked.before).await
}

pub async fn rotate(page: Page) -> Result<Response> {
    page.unless_resumed()?;
    let page = match page.node.keys.rotate(Some(&page.viewer()?.user)).await {
        Ok(_) => page.saying(Notice::new(Tone::Good, t!("the-keys-are-rotated-back"))),
        Err(error) => page.with_error(&error),
    };
    list(&page, None).await
}

async fn list(page: &Page, before: Option<i64>) -> Result<Response> {
    let (log, generations) =
        (page.node.log.changes(before).await?, page.node.keys.generations().await?);
    let is_signed = page.node.evidence.evidence_status().await?.head_verifies;
    let from = |before: Option<i64>| with_query(PATH, [("before", before)]);
    let links = [
        (t!("newest"), before.map(|_| from(None))),
        (t!("older"), log.next.map(|next| from(Some(next)))),
    ];
    Ok(page.render(t!("audit"), move || {
        let rows = log.changes.into_iter().filter_map(change).collect_view();
        view! {
            <AdminHeading under=PATH title=t!("audit") lead=t!("every-change-of-a-user") />
            <FormOutcome />
            {(!is_signed).then(|| Notice::new(Tone::Bad, t!("the-stored-log-is-not")).view())}
            <Card title=t!("changes")>
                <Table columns=[t!("when"), t!("what"), t!("of"), t!("by"), t!("log-entry")] cards=true>{rows}</Table>
                <Pager links />
            </Card>
            <KeysCard generations />
        }
    }))
}

fn change(LoggedAct { index, leaf }: LoggedAct) -> Option<impl IntoView> {
    let (what, of, detail, actor, late) = match leaf.fact {
        Fact::Account { user, change, detail, actor, late } => {
            (event_name(change), user, detail, actor, late)
        }
        Fact::Key { generation, actor, .. } => (
            t!("keys-rotated"),
            t!("generation-generation", generation),
            String::new(),
            actor,
            false,
        ),
        _ => return None,
    };
    Some(view! {
        <tr>
            <th scope="row"><Time at=leaf.at /></th>
            <td data-label=t!("what") class="wrap">{what} <small class="muted">{detail}</small></td>
            <td data-label=t!("of") class="wrap">{of}</td>
            <td data-label=t!("by") class="wrap">{actor_name(actor)}</td>
            <td data-label=t!("log-entry") class="muted">{counted(index)} {late.then(|| view! { <small>{t!("signed-afterwards")}</small> })}</td>
        </tr>
    })
}

#[component]
fn KeysCard(generations: Vec<KeyGeneration>) -> impl IntoView {
    let row = |KeyGeneration { generation, id, status, public_key, since }| {
        let (tone, text) = match status {
            KeyStatus::InForce => (Tone::Good, t!("in-force")),
            KeyStatus::Replaced => (Tone::Neutral, t!("replaced")),
            KeyStatus::Waiting => (Tone::Warning, t!("waiting")),
        };
        view! {
            <tr>
                <th scope="row">{generation} <small class="muted"><code>{id}</code></small></th>
                <td data-label=t!("status")><Badge tone text /> {since.map(|at| view! { <small class="muted">{t!("from-inline")} <Time at /></small> })}</td>
                <td data-label=t!("public-key") class="long"><code class="secret">{public_key}</code></td>
            </tr>
        }
    };
    let rotate = may(Permission::Administer).then(|| {
        view! {
            <details class="confirm">
                <summary>{t!("rotate")}</summary>
                <PostForm path=PATH>
                    <p>{t!("this-adds-a-generation-to")}</p>
                    <div class="row"><button class="danger">{t!("yes-rotate")}</button></div>
                </PostForm>
            </details>
        }
    });
    view! {
        <Card title=t!("keys")>
            <Table columns=[t!("generation"), t!("status"), t!("public-key")] cards=true>{generations.into_iter().map(row).collect_view()}</Table>
            {rotate}
        </Card>
    }
}
