//! The moves that a release can ask for, each with the gate's checklist and its form.

use domain::access::Permission;
use domain::release::{GateCheck, GateReport, GateState, TargetCheck, VersionQuery};
use engine::registry::{Canary, State};
use leptos::prelude::*;

use super::form::ReleaseForm;
use super::proposal::{ExceptionButtons, Exceptions};
use crate::cards::rollout::{GuardFields, GuardMode};
use crate::components::{Badge, Card, Field, PostForm, Prose, ReasonField, Tone, may, may_on};
use crate::links::with_query;

#[component]
pub fn Moves(
    release: VersionQuery,
    gate: GateReport,
    canary: Option<Canary>,
    typed: ReleaseForm,
) -> impl IntoView {
    let (current, emergencies) = (gate.current_state, gate.emergency_waivers);
    let standstill = match current {
        State::Active => {
            Some("This version is live. It leaves when another is promoted, or by a rollback.")
        }
        State::Retired => Some("This version is retired, and stays as history."),
        _ => None,
    };
    if let Some(why) = standstill {
        return view! { <Card title="Gate"><p class="muted">{why}</p></Card> }.into_any();
    }
    let one = |(index, check): (usize, TargetCheck)| {
        let target = check.target_state;
        let own = Some(typed.clone()).filter(|typed| typed.target == Some(target));
        let open =
            index == 0 || own.is_some() || (current, target) == (State::Canary, State::Canary);
        let (title, effect, button) = wording(current, &check);
        let verdict = match check.blockers.len() {
            0 if check.needs_approval => {
                view! { <Badge tone=Tone::Warning text="Needs a second person" /> }
            }
            0 if check.gate_state == GateState::Waived => {
                view! { <Badge tone=Tone::Warning text="Waived" /> }
            }
            0 => view! { <Badge tone=Tone::Good text="Ready" /> },
            count => view! { <Badge tone=Tone::Bad text=format!("{count} to clear") /> },
        };
        let typed = own.unwrap_or_else(|| settings_of(canary.as_ref()));
        // Over 50% a canary has more checks than its list shows, so a refused one is offered these too.
        let waivable =
            check.waivable || (check.ready && target == State::Canary && typed.target.is_some());
        let exceptions = Exceptions {
            waiver: waivable,
            emergency: emergencies
                && may(Permission::Administer)
                && (waivable || (check.ready && check.needs_approval)),
        };
        // A canary shrinks without one.
        let is_paused = target == State::Canary && canary.as_ref().is_some_and(|it| it.paused);
        let button = match (check.needs_approval && (current != target || is_paused), is_paused) {
            _ if !may_on(
                Permission::Release,
                &release.prompt_key,
                Some(&release.registry_scope),
            ) =>
            {
                "Ask for this move"
            }
            (true, _) => "Ask a second admin",
            (false, true) => "Resume the canary",
            (false, false) => button,
        };
        let form = may_on(Permission::Edit, &release.prompt_key, Some(&release.registry_scope)).then(|| view! { <MoveForm release=release.clone() target typed button exceptions primary=index == 0 /> });
        view! {
            <details class="card" open=open aria-label=title>
                <summary>{title} {verdict}</summary>
                <p class="muted">{effect}</p>
                <ul class="checklist">{check.checks.into_iter().map(|check| view! { <Requirement check /> }).collect_view()}</ul>
                {form}
            </details>
        }
    };
    gate.targets.into_iter().enumerate().map(one).collect_view().into_any()
}

/// The move's name, what it does, and its button.
fn wording(current: State, check: &TargetCheck) -> (&'static str, &'static str, &'static str) {
    match (current, check.target_state) {
        (_, State::Active) if check.gate_state == GateState::Baseline => (
            "First release",
            "Nothing serves in this scope yet, so this version can start it.",
            "Make it ACTIVE",
        ),
        (_, State::Active) => (
            "Promotion",
            "It answers all traffic, and the live version is kept to roll back to.",
            "Make it ACTIVE",
        ),
        (State::Canary, State::Canary) => (
            "Canary settings",
            "Users who are in the canary stay in it as it grows. Over 50% needs all that ACTIVE needs.",
            "Resize the canary",
        ),
        (_, State::Canary) => (
            "Canary settings",
            "It answers a share of the users. Over 50% needs all that ACTIVE needs.",
            "Start the canary",
        ),
        (_, State::Shadow) => (
            "Shadow",
            "It can then answer copies of real requests, which are sealed and reach nobody.",
            "Move to SHADOW",
        ),
        (_, State::Available) => (
            "Withdrawal",
            "It gets no more copies, and goes back to AVAILABLE to make room for another candidate.",
            "Stop the shadow",
        ),
        (_, State::Deprecated) => {
            ("End of the canary", "Its users go back to the live version.", "Stop the canary")
        }
        (_, State::Retired) => (
            "Retirement",
            "It can never serve in this scope again, not even by a rollback.",
            "Retire it",
        ),
    }
}

fn settings_of(canary: Option<&Canary>) -> ReleaseForm {
    canary.map_or_else(ReleaseForm::default, |canary| ReleaseForm {
        percent: canary.percent.percent().to_string(),
        tenants: canary.tenants.to_string(),
        families: canary.resource_families.to_string(),
        guard: GuardMode::of(canary),
        ..ReleaseForm::default()
    })
}

#[component]
fn Requirement(check: GateCheck) -> impl IntoView {
    let (class, mark, said) = match (&check.remedy, check.waived) {
        (None, _) => ("holds", "✓", "Holds"),
        (Some(_), true) => ("waived", "!", "Waived"),
        (Some(_), false) => ("fails", "✕", "Fails"),
    };
    let remedy = check.remedy.map(|text| view! { <p><Prose text /> " " <code class="code">{check.code.to_string()}</code></p> });
    view! {
        <li class=class>
            <span class="mark" role="img" aria-label=said>{mark}</span>
            <div><span>{check.code.requirement()}</span> {remedy}</div>
        </li>
    }
}

/// Can be sent while the gate is shut too: it answers with its reasons, and records the attempt.
#[component]
fn MoveForm(
    release: VersionQuery,
    target: State,
    typed: ReleaseForm,
    button: &'static str,
    exceptions: Exceptions,
    primary: bool,
) -> impl IntoView {
    let ReleaseForm { reason, percent, tenants, families, guard, assign, .. } = typed;
    let settings = (target == State::Canary).then(|| {
        view! {
            <div class="fields">
                <Field label="Share of traffic (%)" hint="If the guard grows it, empty is its first step">
                    <input name="percent" type="number" min="0" max="100" step="0.01" value=percent />
                </Field>
                <Field label="Tenants" hint="Comma-separated; empty is all"><input name="tenants" value=tenants /></Field>
                <Field label="Resource families" hint="Path prefixes or ids; empty is all"><input name="families" value=families /></Field>
            </div>
            <GuardFields guard assign />
        }
    });
    view! {
        <PostForm path=with_query("/releases/transition", &release)>
            <input type="hidden" name="target" value=target.to_string() />
            {settings}
            <ReasonField typed=reason />
            <div class="row"><button class:primary=primary>{button}</button></div>
            <ExceptionButtons exceptions />
        </PostForm>
    }
}
