//! The admin pages as plain forms, and the commands that need no server.

use domain::access::{AccountEdit, Role, UserStatus};
use server::testing::{Client, PASSWORD, Reply, TestDatabase};

use crate::support::{Shell, browser, console};

const NEW_PASSWORD: &str = "quite another set of words";

async fn is_signed_in(browser: &Client) -> bool {
    browser.get("/account").await.status == 200
}

async fn act(by: &Client, name: &str, action: &str) -> Reply {
    let fields = [("action", action), ("password", NEW_PASSWORD)];
    by.post_form(&format!("/admin/users/detail?name={name}"), &fields).await
}

#[tokio::test]
async fn an_auditor_changes_their_password_which_ends_their_other_logins() {
    let app = console("").await;
    app.add_user("kim", Role::Auditor).await;
    let (here, elsewhere) = (browser(&app, "kim").await, browser(&app, "kim").await);
    let change = async |current: &str, repeated: &str| {
        let fields = [("current", current), ("password", NEW_PASSWORD), ("repeated", repeated)];
        here.post_form("/account", &fields).await
    };
    for (reply, says) in [
        (change("not the one", NEW_PASSWORD).await, "current password is wrong"),
        (change(PASSWORD, "a slip").await, "differ"),
    ] {
        assert!(reply.text.contains(says), "{reply:?}");
        assert!(!reply.text.contains(PASSWORD) && !reply.text.contains(NEW_PASSWORD));
    }
    assert!(is_signed_in(&elsewhere).await);

    let done = change(PASSWORD, NEW_PASSWORD).await;
    let cookie = done.header("set-cookie").unwrap().split(';').next().unwrap();
    assert!(is_signed_in(&here.with_header("cookie", cookie)).await);
    assert!(!is_signed_in(&here).await && !is_signed_in(&elsewhere).await);
    let login = [("username", "kim"), ("password", NEW_PASSWORD)];
    assert_eq!(app.anonymous.post_form("/login", &login).await.status, 303);
}

#[tokio::test]
async fn every_change_by_an_admin_ends_the_users_logins() {
    let app = console("").await;
    app.add_user("kim", Role::Auditor).await;
    let admin = browser(&app, "admin").await;
    for actions in [&["admin"][..], &["auditor"], &["disable", "enable"], &["reset"]] {
        let kim = browser(&app, "kim").await;
        assert!(is_signed_in(&kim).await);
        for action in actions {
            assert_eq!(act(&admin, "kim", action).await.status, 303);
        }
        assert!(!is_signed_in(&kim).await, "after {actions:?}");
    }
    let last = act(&admin, "admin", "disable").await;
    assert!(last.status == 409 && last.text.contains("is the last admin"), "{last:?}");
}

#[tokio::test]
async fn a_login_ends_at_once_when_another_node_disables_its_user() {
    let app = console("").await;
    app.add_user("kim", Role::Admin).await;
    let (kim, second) = (browser(&app, "kim").await, app.another_node("").await);
    let [by, name] = ["admin", "kim"].map(|name| name.parse().unwrap());

    second
        .node
        .logins
        .edit_user(&by, &name, AccountEdit::Status(UserStatus::Disabled), Default::default())
        .await
        .unwrap();

    assert!(!is_signed_in(&kim).await);
}

#[tokio::test]
async fn a_refused_form_keeps_what_was_typed_as_text_and_never_the_password() {
    let app = console("").await;
    let admin = browser(&app, "admin").await;

    let user = [("name", "<b>kim"), ("role", "Admin"), ("password", NEW_PASSWORD)];
    let page = admin.post_form("/admin/users", &user).await;
    assert!(page.status == 400 && page.text.contains(r#"value="&lt;b&gt;kim""#), "{page:?}");
    assert!(page.text.contains(r#"value="admin" selected"#), "{page:?}");
    assert!(!page.text.contains(NEW_PASSWORD) && !page.text.contains("<b>"));

    for days in ["0", "-1", "4294967295"] {
        let token =
            [("name", "shop"), ("scope", "runtime"), ("days", days), ("promptKeys", "a, b")];
        let page = admin.post_form("/admin/tokens", &token).await;
        assert!(page.status == 400 && page.text.contains(r#"value="a, b""#), "{page:?}");
    }
}

#[tokio::test]
async fn an_auditor_reads_every_admin_page_and_is_offered_no_form() {
    let app = console("").await;
    app.add_user("kim", Role::Auditor).await;
    let (admin, kim) = (browser(&app, "admin").await, browser(&app, "kim").await);
    for path in ["users", "users/detail?name=kim", "tokens", "providers"] {
        let path = format!("/admin/{path}");
        let has_form = |page: Reply| {
            assert_eq!(page.status, 200, "{path}");
            page.text.contains(r#"action="/admin"#)
        };
        assert!(has_form(admin.get(&path).await) && !has_form(kim.get(&path).await), "{path}");
    }
}

#[tokio::test]
async fn a_locked_out_admin_gets_back_in_by_the_command_line() {
    let (database, mut shell) = (TestDatabase::new().await, Shell::new());
    shell.variables.push(("PROMPTGATE_DATABASE", database.url.clone()));
    let server = shell.serve();
    let log_in = async |password: &str| {
        let login = [("username", "ada"), ("password", password)];
        Client::new(&server.url).post_form("/login", &login).await.status
    };
    shell.run_with_input("user add ada --role admin --password-stdin", PASSWORD).says(0, "ACTIVE");
    for line in ["user disable ada", "user remove ada", "user set-role ada --role auditor"] {
        shell.run(line).says(1, "ada is the last admin");
    }
    for _ in 0..5 {
        log_in("forgotten").await;
    }
    assert_eq!(log_in(PASSWORD).await, 429);

    let reset = "user reset-password ada --password-stdin";
    shell.run_with_input(reset, "short").says(2, "15");
    shell.run_with_input(reset, NEW_PASSWORD).says(0, "ada");
    assert_eq!((log_in(PASSWORD).await, log_in(NEW_PASSWORD).await), (401, 303));

    shell.run_with_input("user add kim --role admin --password-stdin", PASSWORD).says(0, "kim");
    let create = "token create --user ada --scope runtime --name shop --expires-in";
    shell.run(&format!("{create} soon")).says(2, "--expires-in");
    let token = shell.run(&format!("{create} 90d --json")).json();
    assert!(token["expiresAt"].as_str() > token["createdAt"].as_str(), "{token}");
    shell.run("user disable ada").says(0, "DISABLED");
    shell.run("token list").says(0, "shop").says(0, "REVOKED");
    assert_eq!(log_in(NEW_PASSWORD).await, 401);
    shell.run("user enable ada").says(0, "ACTIVE");
    assert_eq!(log_in(NEW_PASSWORD).await, 303);
}
