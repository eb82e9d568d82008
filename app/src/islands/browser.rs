//! What the islands ask of the browser. The server draws all HTML; they only fetch and place it.

use js_sys::{Reflect, Uint8Array};
use leptos::prelude::{document, window};
use wasm_bindgen::{JsCast as _, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortSignal, Element, FormData, Headers, HtmlFormElement, ReadableStreamDefaultReader,
    RequestInit, Response, UrlSearchParams,
};

/// Fails where a session has ended, which redirects to the login page.
async fn fetch(url: &str, init: &RequestInit) -> Result<Response, JsValue> {
    let response = JsFuture::from(window().fetch_with_str_and_init(url, init)).await?;
    Some(response.unchecked_into::<Response>()).filter(|it| !it.redirected()).ok_or(JsValue::NULL)
}

pub fn fields_of(form: &HtmlFormElement) -> Result<UrlSearchParams, JsValue> {
    UrlSearchParams::new_with_str_sequence_sequence(&FormData::new_with_form(form)?.into())
}

/// Posts the fields of the page's form `form`, and shows the answer in `target` as it arrives.
/// Returns its status, if there was one.
pub async fn post_into(
    form: &str,
    url: &str,
    target: &str,
    stop: Option<&AbortSignal>,
) -> Option<u16> {
    let [form, target] = [form, target].map(|id| document().get_element_by_id(id));
    let (form, target) = form.zip(target)?;
    drop(target.set_attribute("aria-busy", "true"));
    let status = stream(form.unchecked_ref(), url, &target, stop).await.ok();
    if status.is_none() && stop.is_some_and(AbortSignal::aborted) {
        drop(target.insert_adjacent_html("beforeend", &words("stopped")));
    } else if status.is_none() {
        target.set_inner_html(&words("offline"));
    }
    drop(target.remove_attribute("aria-busy"));

    status
}

/// The HTML of one of the page's templates.
fn words(id: &str) -> String {
    document().get_element_by_id(id).map(|template| template.inner_html()).unwrap_or_default()
}

async fn stream(
    form: &HtmlFormElement,
    url: &str,
    target: &Element,
    stop: Option<&AbortSignal>,
) -> Result<u16, JsValue> {
    let fields = fields_of(form)?;
    let (init, headers) = (RequestInit::new(), Headers::new()?);
    // A background request does not keep a session alive, but typing should.
    headers.set("x-by-person", "1")?;
    init.set_method("POST");
    init.set_headers(&headers);
    init.set_body(&fields);
    init.set_signal(stop);
    let response = fetch(url, &init).await?;
    let body = response.body().ok_or(JsValue::NULL)?;
    let (reader, mut html) =
        (body.get_reader().unchecked_into::<ReadableStreamDefaultReader>(), Vec::new());
    loop {
        let chunk = Reflect::get(&JsFuture::from(reader.read()).await?, &"value".into())?;
        let Some(bytes) = chunk.dyn_ref::<Uint8Array>() else { return Ok(response.status()) };
        html.extend(bytes.to_vec());
        target.set_inner_html(&String::from_utf8_lossy(&html));
    }
}
