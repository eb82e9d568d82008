//! The sections that are one click from anywhere.

use domain::access::{Permission, Principal};
use leptos::prelude::*;

use crate::islands::WaitingCount;
use crate::links::{HOME, href};

/// Its path, the other paths that belong to it, its name, and its icon's strokes.
type NavigationEntry = (&'static str, &'static [&'static str], &'static str, &'static str);

fn sections() -> [NavigationEntry; 8] {
    [
        (HOME, &[], t!("home"), "M4,11l8-7l8,7v9h-5v-6H9v6H4z"),
        (
            "/prompts",
            &["/drafts", "/playground", "/quality", "/snippets", "/evaluations"],
            t!("prompts"),
            "M4,5h16v11H10l-4,4v-4H4zM8,9h8M8,12h5",
        ),
        ("/releases", &["/history"], t!("releases"), "M4,4h4v16H4zM10,4h4v11h-4zM16,4h4v7h-4z"),
        ("/rollouts", &[], t!("rollouts"), "M4,20h5v-5h5v-5h6V4"),
        ("/approvals", &[], t!("approvals"), "M4,4h16v16H4zM8,12l3,3l5-6"),
        ("/evidence", &[], t!("evidence"), "M12,3l8,3v6l-3,6l-5,3l-5-3l-3-6V6z"),
        ("/inspector", &[], t!("inspector"), "M4,10a6,6,0,1,0,12,0a6,6,0,1,0-12,0M15,15l5,5"),
        ("/admin", &["/reference"], t!("admin"), "M4,7h16M4,17h16M9,4v6M15,14v6"),
    ]
}

#[component]
pub fn Navigation(viewer: Principal, here: String, waiting: usize) -> impl IntoView {
    let link = |(path, others, name, strokes): NavigationEntry| {
        let current = others.iter().chain([&path]).any(|start| here.starts_with(start));
        let count = (path == "/approvals").then(|| view! { <WaitingCount initial=waiting /> });
        view! {
            <a href=href(path) aria-current=current.then_some("page")>
                <svg viewBox="0 0 24 24" aria-hidden="true"><path d=strokes /></svg> {name} {count}
            </a>
        }
    };
    let is_offered =
        |entry: &NavigationEntry| entry.0 != "/evidence" || viewer.may(Permission::ReadText);
    view! { <nav aria-label=t!("sections")>{sections().into_iter().filter(is_offered).map(link).collect_view()}</nav> }
}
