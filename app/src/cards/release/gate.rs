//! The moves that a release can ask for, each with the gate's checklist and its form.

use domain::access::Permission;
use domain::release::{GateCheck, GateReport, GateState, TargetCheck, VersionQuery};
use engine::registry::{Canary, State};
use leptos::prelude::*;

use super::form::ReleaseForm;
use super::proposal::{ExceptionButtons, Exceptions};
use crate::cards::rollout::{GuardFields, GuardMode};
use crate::components::{
    Badge, Card, Field, Notice, PostForm, Prose, ReasonField, Tone, may, may_on,
};
use crate::links::with_query;
use crate::text::said;

#[component]
pub fn Moves(
    release: VersionQuery,
    gate: GateReport,
    canary: Option<Canary>,
    typed: ReleaseForm,
    /// A rollback of the live version would go to this one.
    is_way_back: bool,
) -> impl IntoView {
    let (current, emergencies) = (gate.current_state, gate.emergency_waivers);
    let standstill = match current {
        State::Active => Some(t!("this-version-is-live-it")),
        State::Retired => Some(t!("this-version-is-retired-and")),
        _ => None,
    };
    if let Some(why) = standstill {
        return view! { <Card title=t!("gate")><p class="muted">{why}</p></Card> }.into_any();
    }
    let one = |(index, check): (usize, TargetCheck)| {
        let target = check.target_state;
        let own = Some(typed.clone()).filter(|typed| typed.target == Some(target));
        let open =
            index == 0 || own.is_some() || (current, target) == (State::Canary, State::Canary);
        let (title, effect, button) = wording(current, &check);
        let verdict = match check.blockers.len() {
            0 if check.needs_approval => {
                view! { <Badge tone=Tone::Warning text=t!("needs-a-second-person") /> }
            }
            0 if check.gate_state == GateState::Waived => {
                view! { <Badge tone=Tone::Warning text=t!("waived") /> }
            }
            0 => view! { <Badge tone=Tone::Good text=t!("ready") /> },
            count => view! { <Badge tone=Tone::Bad text=t!("count-to-clear", count) /> },
        };
        let warning = (target == State::Retired && is_way_back)
            .then(|| Notice::new(Tone::Warning, t!("an-emergency-stop-of-the")).view());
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
                t!("ask-for-this-move")
            }
            (true, _) => t!("ask-a-second-admin"),
            (false, true) => t!("resume-the-canary"),
            (false, false) => button,
        };
        let form = may_on(Permission::Edit, &release.prompt_key, Some(&release.registry_scope)).then(|| view! { <MoveForm release=release.clone() target typed button exceptions primary=index == 0 /> });
        view! {
            <details class="card" open=open aria-label=title>
                <summary>{title} {verdict}</summary>
                <p class="muted">{effect}</p>
                {warning}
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
        (_, State::Active) if check.gate_state == GateState::Baseline => {
            (t!("first-release"), t!("nothing-serves-in-this-scope"), t!("make-it-active"))
        }
        (_, State::Active) => {
            (t!("promotion"), t!("it-answers-all-traffic-and"), t!("make-it-active"))
        }
        (State::Canary, State::Canary) => {
            (t!("canary-settings"), t!("users-who-are-in-the"), t!("resize-the-canary"))
        }
        (_, State::Canary) => {
            (t!("canary-settings"), t!("it-answers-a-share-of"), t!("start-the-canary"))
        }
        (_, State::Shadow) => (t!("shadow"), t!("it-can-then-answer-copies"), t!("move-to-shadow")),
        (_, State::Available) => {
            (t!("withdrawal"), t!("it-gets-no-more-copies"), t!("stop-the-shadow"))
        }
        (_, State::Deprecated) => {
            (t!("end-of-the-canary"), t!("its-users-go-back-to"), t!("stop-the-canary"))
        }
        (_, State::Retired) => (t!("retirement"), t!("it-can-never-serve-in"), t!("retire-it")),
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
    let (class, mark, label) = match (&check.remedy, check.waived) {
        (None, _) => ("holds", "✓", t!("holds")),
        (Some(_), true) => ("waived", "!", t!("waived")),
        (Some(_), false) => ("fails", "✕", t!("fails")),
    };
    let remedy = check.remedy.map(|text| view! { <p><Prose text /></p> });
    view! {
        <li class=class title=check.code.to_string()>
            <span class="mark" role="img" aria-label=label>{mark}</span>
            <div><span>{said(&check.code.requirement())}</span> {remedy}</div>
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
                <Field label=t!("share-of-traffic") hint=t!("if-the-guard-grows-it")>
                    <input name="percent" type="number" min="0" max="100" step="0.01" value=percent />
                </Field>
                <Field label=t!("tenants") hint=t!("comma-separated-empty-is-all")><input name="tenants" value=tenants /></Field>
                <Field label=t!("resource-families") hint=t!("path-prefixes-or-ids-empty")><input name="families" value=families /></Field>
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
