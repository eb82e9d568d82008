//! How much traffic a SHADOW release sees, and what became of the copies.

use domain::access::Permission;
use domain::release::VersionQuery;
use leptos::prelude::*;
use server::gateway::ShadowStatus;

use super::form::ReleaseForm;
use crate::components::numbers::{FigureList, counted, grouped};
use crate::components::{Badge, Card, Field, PostForm, ReasonField, Tone, may_on, reads_text};
use crate::links::{href, with_query};

/// Why a release in SHADOW is learning nothing, if that is so.
pub fn shadow_trouble(status: &ShadowStatus) -> Option<&'static str> {
    match status {
        _ if status.sample_percent.percent() == 0.0 => Some(t!("gets-no-copies")),
        ShadowStatus { failed, run, .. } if *failed > 0 && failed * 2 >= *run => {
            Some(t!("its-copies-fail"))
        }
        _ => None,
    }
}

/// After the release has left SHADOW, only the counts remain.
#[component]
pub fn ShadowCard(
    release: VersionQuery,
    status: ShadowStatus,
    in_shadow: bool,
    typed: ReleaseForm,
) -> impl IntoView {
    let ShadowStatus { sampled, run, skipped, capped, failed, .. } = status;
    let entries = [
        (t!("sampled"), sampled),
        (t!("run"), run),
        (t!("skipped"), skipped),
        (t!("capped"), capped),
        (t!("failed"), failed),
    ]
    .map(|(name, count)| (name, counted(count), None));
    let state = match status.sample_percent {
        _ if !in_shadow => t!("this-version-is-no-longer").to_owned(),
        share if share.percent() == 0.0 => t!("no-request-is-copied-while").into(),
        share => t!(
            "it-gets-copies-of-of",
            share,
            calls_today = counted(status.calls_today),
            daily_call_cap = grouped(status.daily_call_cap.into())
        ),
    };
    let search = [
        ("promptKey", release.prompt_key.as_str()),
        ("promptVersion", release.prompt_version.as_str()),
        ("stage", "SHADOW"),
    ];
    let aside = reads_text(&release.prompt_key, &release.registry_scope)
        .then(|| view! { <a href=href(&with_query("/evidence", search))>{t!("its-packages")}</a> });
    let trouble = shadow_trouble(&status)
        .filter(|_| in_shadow)
        .map(|text| view! { <p><Badge tone=Tone::Warning text /></p> });
    let form = (in_shadow
        && may_on(Permission::Release, &release.prompt_key, Some(&release.registry_scope)))
    .then(|| view! { <Limits release status typed /> });
    view! {
        <Card title=t!("shadow-runs") aside=aside.into_any()>
            {trouble}
            <p class="muted">{state}</p>
            <div class="counters"><FigureList entries /></div>
            {form}
        </Card>
    }
}

#[component]
fn Limits(release: VersionQuery, status: ShadowStatus, typed: ReleaseForm) -> impl IntoView {
    let text = |own: Option<String>| own.unwrap_or_default();
    let (sample, cap, reason) = match typed.sample {
        Some(sample) => (sample, typed.cap, typed.reason),
        None => (
            text(status.own.sample_percent.map(|share| share.percent().to_string())),
            text(status.own.daily_call_cap.map(|cap| cap.to_string())),
            String::new(),
        ),
    };
    // What is in force is the default only where the release has no limit of its own.
    let defaults = (
        status.own.sample_percent.is_none().then(|| status.sample_percent.percent().to_string()),
        status.own.daily_call_cap.is_none().then(|| status.daily_call_cap.to_string()),
    );
    let hint = t!("empty-follows-the-servers-settings");
    view! {
        <PostForm path=with_query("/releases/shadow", &release)>
            <div class="fields">
                <Field label=t!("sample") hint>
                    <input
                        name="sample"
                        type="number"
                        min="0"
                        max="100"
                        step="0.01"
                        value=sample
                        placeholder=defaults.0
                    />
                </Field>
                <Field label=t!("daily-cap-model-calls") hint>
                    <input name="cap" type="number" min="0" value=cap placeholder=defaults.1 />
                </Field>
            </div>
            <ReasonField typed=reason required=false />
            <div class="row"><button>{t!("save-the-limits")}</button></div>
        </PostForm>
    }
}
