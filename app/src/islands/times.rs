use js_sys::Date;
use leptos::prelude::*;

/// Shows every time on the page in the browser's zone, with UTC on hover.
#[island]
pub fn LocalTimes() -> impl IntoView {
    Effect::new(localize);
}

pub fn localize() {
    while let Ok(Some(time)) = document().query_selector("time[datetime]:not([title])") {
        drop(time.set_attribute("title", &time.text_content().unwrap_or_default()));
        let at = Date::new(&time.get_attribute("datetime").unwrap_or_default().into());
        let ahead = -at.get_timezone_offset() as i32;
        let zone = match (ahead / 60, ahead.abs() % 60) {
            (0, 0) => continue,
            (hours, 0) => format!("{hours:+}"),
            (hours, minutes) => format!("{hours:+}:{minutes:02}"),
        };
        let (year, month, day) = (at.get_full_year(), at.get_month() + 1, at.get_date());
        let (hour, minute, second) = (at.get_hours(), at.get_minutes(), at.get_seconds());
        let text =
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02} UTC{zone}");
        time.set_text_content(Some(&text));
    }
}
