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
use crate::cards::account::{NO_ACTOR, event_name};
use crate::components::numbers::counted;
use crate::components::{
    Badge, Card, FormOutcome, Notice, Pager, PostForm, Table, Time, Tone, may,
};
use crate::links::with_query;
use crate::page::Page;

pub const PATH: &str = "/admin/audit";
const LEAD: &str =
    "Every change of a user, a grant, a token or a key. An export of the evidence proves each.";
const ALTERED: &str =
    "The stored log is not the one that was signed, so none of this can be trusted.";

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
        Ok(_) => page.saying(Notice::new(
            Tone::Good,
            "The keys are rotated. Back the key file up now: an earlier copy cannot read new text.",
        )),
        Err(error) => page.with_error(&error),
    };
    list(&page, None).await
}

async fn list(page: &Page, before: Option<i64>) -> Result<Response> {
    let (log, generations) =
        (page.node.log.changes(before).await?, page.node.keys.generations().await?);
    let is_signed = page.node.evidence.evidence_status().await?.head_verifies;
    let from = |before: Option<i64>| with_query(PATH, [("before", before)]);
    let links =
        [("Newest", before.map(|_| from(None))), ("Older", log.next.map(|next| from(Some(next))))];
    Ok(page.render("Audit", move || {
        let rows = log.changes.into_iter().filter_map(change).collect_view();
        view! {
            <AdminHeading under=PATH title="Audit" lead=LEAD />
            <FormOutcome />
            {(!is_signed).then(|| Notice::new(Tone::Bad, ALTERED).view())}
            <Card title="Changes">
                <Table columns=&["When", "What", "Of", "By", "Log entry"] cards=true>{rows}</Table>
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
        Fact::Key { generation, actor, .. } => {
            ("Keys rotated", format!("generation {generation}"), String::new(), actor, false)
        }
        _ => return None,
    };
    Some(view! {
        <tr>
            <th scope="row"><Time at=leaf.at /></th>
            <td data-label="What" class="wrap">{what} <small class="muted">{detail}</small></td>
            <td data-label="Of" class="wrap">{of}</td>
            <td data-label="By" class="wrap">{actor.unwrap_or_else(|| NO_ACTOR.to_owned())}</td>
            <td data-label="Log entry" class="muted">{counted(index)} {late.then(|| view! { <small>"signed afterwards"</small> })}</td>
        </tr>
    })
}

#[component]
fn KeysCard(generations: Vec<KeyGeneration>) -> impl IntoView {
    let row = |KeyGeneration { generation, id, status, public_key, since }| {
        let (tone, text) = match status {
            KeyStatus::InForce => (Tone::Good, "In force"),
            KeyStatus::Replaced => (Tone::Neutral, "Replaced"),
            KeyStatus::Waiting => (Tone::Warning, "Waiting"),
        };
        view! {
            <tr>
                <th scope="row">{generation} <small class="muted"><code>{id}</code></small></th>
                <td data-label="Status"><Badge tone text /> {since.map(|at| view! { <small class="muted">"from " <Time at /></small> })}</td>
                <td data-label="Public key" class="long"><code class="secret">{public_key}</code></td>
            </tr>
        }
    };
    let rotate = may(Permission::Administer).then(|| view! {
        <details class="confirm">
            <summary>"Rotate"</summary>
            <PostForm path=PATH>
                <p>"This adds a generation to this node's key file. Every node, and your backup, then needs that file."</p>
                <div class="row"><button class="danger">"Yes, rotate"</button></div>
            </PostForm>
        </details>
    });
    view! {
        <Card title="Keys">
            <Table columns=&["Generation", "Status", "Public key"] cards=true>{generations.into_iter().map(row).collect_view()}</Table>
            {rotate}
        </Card>
    }
}
