use std::net::IpAddr;
use std::time::Duration;

use domain::access::{Password, Role};
use futures::future::join_all;
use server::testing::{PASSWORD, TestApp, TestDatabase};

use crate::support::*;

/// `OK`, or the code of the refusal. The address is only a label for counting.
async fn log_in(node: &TestApp, name: &str, password: &str, address: u8) -> &'static str {
    let from = IpAddr::from([127, 0, 0, address]);
    let login = node.node.logins.check_login(name, password, from).await;
    login.map_or_else(|error| error.code, |_| "OK")
}

#[tokio::test]
async fn five_wrong_passwords_close_an_address_on_every_node_for_fifteen_minutes() {
    let app = TestApp::start().await;
    let second = app.another_node("").await;
    for _ in 0..5 {
        assert_eq!(log_in(&app, "admin", "wrong", 1).await, "WRONG_LOGIN");
    }

    app.advance(Duration::from_mins(14));
    assert_eq!(log_in(&second, " Admin", PASSWORD, 1).await, "LOGIN_THROTTLED");
    assert_eq!(log_in(&second, "admin", PASSWORD, 2).await, "OK");
    assert_eq!(log_in(&second, "admin", PASSWORD, 1).await, "LOGIN_THROTTLED");
    app.advance(Duration::from_mins(1));
    assert_eq!(log_in(&second, "admin", PASSWORD, 1).await, "OK");
}

#[tokio::test]
async fn the_right_password_starts_the_count_again() {
    let app = TestApp::start().await;
    for _ in 0..2 {
        for _ in 0..4 {
            assert_eq!(log_in(&app, "admin", "wrong", 1).await, "WRONG_LOGIN");
        }
        assert_eq!(log_in(&app, "admin", PASSWORD, 1).await, "OK");
    }
}

#[tokio::test]
async fn parallel_guesses_from_many_addresses_cannot_outrun_the_limit() {
    let app = TestApp::start().await;
    let codes = join_all((1..=30).map(|address| log_in(&app, "admin", "wrong", address))).await;

    let count = |code: &str| codes.iter().filter(|&&other| other == code).count();
    assert_eq!((count("WRONG_LOGIN"), count("LOGIN_THROTTLED")), (25, 5));
}

#[tokio::test]
async fn an_unknown_user_is_answered_and_throttled_like_a_known_one() {
    let app = TestApp::start().await;
    for _ in 0..5 {
        assert_eq!(log_in(&app, "nobody", PASSWORD, 1).await, "WRONG_LOGIN");
    }
    assert_eq!(log_in(&app, "nobody", PASSWORD, 1).await, "LOGIN_THROTTLED");
}

#[tokio::test]
async fn the_set_up_code_makes_one_admin_and_then_stops_working() {
    let database = TestDatabase::new().await;
    let node = start_on(&database, "signing.key").await.unwrap();
    let code = node.logins.setup_code().await.unwrap().unwrap();
    let set_up = async |code: &str, name: &str| {
        let password = Password::try_from(PASSWORD.to_owned()).unwrap();
        let user = node.logins.set_up(code, name.parse().unwrap(), password).await;
        user.map(|user| (user.role, user.created_by)).map_err(|error| error.code)
    };

    assert_eq!(set_up("wrong", "eve").await, Err("SETUP_CLOSED"));
    let mut rivals = join_all([set_up(&code, "kim"), set_up(&code, "lee")]).await;
    rivals.sort_by_key(Result::is_err);
    assert_eq!(rivals, [Ok((Role::Admin, None)), Err("SETUP_CLOSED")]);

    assert_eq!(set_up(&code, "eve").await, Err("SETUP_CLOSED"));
    assert_eq!(node.logins.setup_code().await.unwrap(), None);
}
