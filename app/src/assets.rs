//! The files that pages load. All are inside the binary, and none comes from another host.

use std::sync::OnceLock;

use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use domain::Digest;
use server::platform::http::Path;

const STYLE: &str = concat!(
    include_str!("../../style/tokens.css"),
    include_str!("../../style/layout.css"),
    include_str!("../../style/components.css"),
    include_str!("../../style/evidence.css"),
    include_str!("../../style/evaluation.css"),
    include_str!("../../public/vendor/uPlot.min.css"),
    include_str!("../../style/chart.css"),
    include_str!("../../style/prompt.css"),
    include_str!("../../style/quality.css"),
    include_str!("../../style/authoring.css"),
    include_str!("../../style/admin.css"),
    include_str!("../../style/inspection.css"),
);
const ICON: &str = include_str!("../../public/icon.svg");
/// Two libraries, and the modules that put them and the browser's own means to use.
const SCRIPTS: [(&str, &str); 7] = [
    ("uplot.js", include_str!("../../public/vendor/uPlot.iife.min.js")),
    ("idiomorph.js", include_str!("../../public/vendor/idiomorph.min.js")),
    ("console.js", include_str!("../../public/console.js")),
    ("charts.js", include_str!("../../public/charts.js")),
    ("forms.js", include_str!("../../public/forms.js")),
    ("live.js", include_str!("../../public/live.js")),
    ("times.js", include_str!("../../public/times.js")),
];
const JAVASCRIPT: &str = "text/javascript; charset=utf-8";

/// This crate compiled to WebAssembly, which only the binary's build script can supply.
#[derive(Debug, Clone, Copy, Default)]
pub struct Islands {
    pub script: &'static str,
    pub wasm: &'static [u8],
}

static INSTALLED: OnceLock<(Islands, String)> = OnceLock::new();

pub(crate) fn install(islands: Islands) {
    INSTALLED.get_or_init(|| {
        let wasm = Digest::of(islands.wasm).to_string();
        let mut all = vec![STYLE, ICON, islands.script, &wasm];
        all.extend(SCRIPTS.map(|(_, script)| script));
        (islands, format!("assets/{}", Digest::of_joined(&all).short()))
    });
}

/// Named after the content, so that browsers may keep the files for good.
pub(crate) fn folder() -> &'static str {
    INSTALLED.get().map_or("assets/none", |(_, folder)| folder)
}

pub(crate) async fn serve(Path((build, name)): Path<(String, String)>) -> Response {
    // During an upgrade, another build's address must not be cached with this build's content.
    let islands =
        INSTALLED.get().filter(|(_, folder)| folder.ends_with(&build)).map(|(islands, _)| islands);
    let (kind, bytes) = match (name.as_str(), islands) {
        ("console.css", Some(_)) => ("text/css; charset=utf-8", STYLE.as_bytes()),
        ("icon.svg", Some(_)) => ("image/svg+xml", ICON.as_bytes()),
        ("app.js", Some(islands)) => (JAVASCRIPT, islands.script.as_bytes()),
        (_, Some(_)) if let Some((_, script)) = SCRIPTS.iter().find(|(own, _)| *own == name) => {
            (JAVASCRIPT, script.as_bytes())
        }
        ("app_bg.wasm", Some(islands)) => ("application/wasm", islands.wasm),
        _ => return StatusCode::NOT_FOUND.into_response(),
    };
    ([(CONTENT_TYPE, kind), (CACHE_CONTROL, "public, max-age=31536000, immutable")], bytes)
        .into_response()
}
