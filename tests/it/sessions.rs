use std::time::Duration;

use server::testing::{Client, PASSWORD};

use crate::support::{browser, console};

async fn is_signed_in(browser: &Client) -> bool {
    browser.get("/releases").await.status == 200
}

#[tokio::test]
async fn the_cookie_is_guarded_and_its_id_is_not_stored() {
    let app = console("public-url: https://prompts.example").await;
    let reply =
        app.anonymous.post_form("/login", &[("username", "Admin"), ("password", PASSWORD)]).await;
    let cookie = reply.header("set-cookie").unwrap();
    for part in ["__Host-promptgate=", "HttpOnly", "Secure", "SameSite=Lax", "Path=/"] {
        assert!(cookie.contains(part), "{cookie}");
    }
    let id = cookie.split(['=', ';']).nth(1).unwrap();
    let stored = app.database.texts("SELECT id_hash || body FROM sessions").await;
    assert!(stored.len() == 1 && !stored[0].contains(id), "{stored:?}");
}

#[tokio::test]
async fn signing_in_gives_a_new_id_and_signing_out_ends_it() {
    let app = console("").await;
    let first = browser(&app, "admin").await;
    let again = first.post_form("/login", &[("username", "admin"), ("password", PASSWORD)]).await;
    let second =
        first.with_header("cookie", again.header("set-cookie").unwrap().split(';').next().unwrap());
    assert!(!is_signed_in(&first).await);
    assert!(is_signed_in(&second).await);

    second.post_form("/logout", &[]).await;
    assert!(!is_signed_in(&second).await);
}

#[tokio::test]
async fn half_an_hour_idle_ends_a_session_however_often_the_page_polls() {
    let app = console("").await;
    let browser = browser(&app, "admin").await;
    app.advance(Duration::from_mins(29));
    let poll = browser
        .with_header("sec-fetch-dest", "empty")
        .post_form("/console/count-waiting", &[])
        .await;
    assert_eq!(poll.status, 200);
    app.advance(Duration::from_mins(1));
    assert!(!is_signed_in(&browser).await);
}

#[tokio::test]
async fn a_busy_session_ends_after_eight_hours() {
    let app = console("").await;
    let browser = browser(&app, "admin").await;
    for step in 1..=24 {
        app.advance(Duration::from_mins(20));
        assert_eq!(is_signed_in(&browser).await, step < 24, "after {step} steps");
    }
}

#[tokio::test]
async fn a_wrong_name_and_a_wrong_password_get_the_same_page() {
    let app = console("").await;
    for name in ["admin", "nobody"] {
        let reply =
            app.anonymous.post_form("/login", &[("username", name), ("password", "wrong")]).await;
        assert_eq!((reply.status, reply.header("set-cookie")), (401, None));
        assert!(reply.text.contains("the user name or the password is wrong"));
    }
}

#[tokio::test]
async fn signing_in_leads_back_to_the_wanted_page_and_never_off_the_site() {
    let app = console("").await;
    let wanted = app.anonymous.get("/history?promptKey=a").await;
    assert_eq!(wanted.header("location"), Some("/login?next=%2Fhistory%3FpromptKey%3Da"));

    let ways = [
        ("%2Fhistory%3FpromptKey%3Da", "/history?promptKey=a"),
        ("//x.example", "/home"),
        ("/%5Cx.example", "/home"),
        ("https://x.example", "/home"),
        ("/%09/x.example", "/home"),
    ];
    for (next, location) in ways {
        let reply = app
            .anonymous
            .post_form(
                &format!("/login?next={next}"),
                &[("username", "admin"), ("password", PASSWORD)],
            )
            .await;
        assert_eq!(reply.header("location"), Some(location));
    }
}
